"""One agent on one task."""

import threading
import time
from pathlib import Path
from typing import Any, Literal

from minisweagent import Environment
from minisweagent import Model as AgentModel
from minisweagent.agents.default import DefaultAgent

from rubric_miner.integrations.agent.checkouts import Diff
from rubric_miner.integrations.agent.environment import NeverExecute, patch_hash
from rubric_miner.integrations.agent.instances import Instance
from rubric_miner.judge import Judge
from rubric_miner.measure.log import LogLine
from rubric_miner.prompts import fence, masked
from rubric_miner.records.lessons import Record
from rubric_miner.records.verdicts import Channel

Arm = Literal["interpreter", "noexec", "judge"]

PROMPT = Path(__file__).with_name("prompt.txt").read_text(encoding="utf-8")


class Stopped(Exception):
    """The run was interrupted."""


class Settings(Record):
    """What must stay the same for a run's episodes to be one experiment."""

    arm: Arm
    agent: str
    steps: int
    channel: Channel = "titles"
    fingerprint: str = ""
    """Of the prompt, the models' settings, the judge's and its library."""


class Episode(Record):
    instance_id: str
    exit_status: str
    model_patch: str
    log: tuple[LogLine, ...]
    """Its verdicts, and then a line of its totals."""


def play(
    instance: Instance,
    shell: Environment,
    model: AgentModel,
    judge: Judge | None,
    settings: Settings,
    trajectory: Path,
    stop: threading.Event,
) -> Episode:
    started, task, diff = time.monotonic(), instance.problem_statement, Diff(shell)
    control = None
    if settings.arm != "interpreter":
        control = NeverExecute(shell, task, judge, channel=settings.channel)
    system, opening = PROMPT.split("\n=====\n")
    agent = _Agent(
        model,
        control or shell,
        control.log if control else [],
        stop,
        system_template=system,
        instance_template=opening,
        step_limit=settings.steps,
        cost_limit=0,
        output_path=trajectory,
    )
    status = agent.run(fence("task", masked(task)), arm=settings.arm)["exit_status"]
    patch = diff.exact()
    agent.save(trajectory, {"instance_id": instance.instance_id, "info": {"submission": patch}})
    totals = LogLine(
        instance_id=instance.instance_id,
        step=agent.n_calls,
        patch_hash=patch_hash(diff.text()),
        seconds=round(time.monotonic() - started, 3),
        agent_calls=agent.n_calls,
        agent_cost=agent.cost,
    )
    labels = {"id": instance.instance_id, "instance_id": instance.instance_id}
    log = tuple(line.but(**labels) for line in (*agent.verdicts, totals))
    return Episode(instance_id=instance.instance_id, exit_status=status, model_patch=patch, log=log)


class _Agent(DefaultAgent):
    """Notes beside each verdict the step that asked for it, and what the agent said next."""

    def __init__(
        self,
        model: AgentModel,
        env: Environment,
        verdicts: list[LogLine],
        stop: threading.Event,
        **config: Any,
    ) -> None:
        super().__init__(model, env, **config)
        self.verdicts = verdicts
        self._stop = stop

    def query(self) -> dict[str, Any]:
        if self._stop.is_set():
            raise Stopped
        message = super().query()
        said = {"next_message": str(message.get("content") or "")}
        self.verdicts[:] = [line.but(**said) if line.next_message is None else line for line in self.verdicts]
        return message

    def execute_actions(self, message: dict[str, Any]) -> list[dict[str, Any]]:
        try:
            return super().execute_actions(message)
        finally:
            self.verdicts[:] = [line if line.step else line.but(step=self.n_calls) for line in self.verdicts]
