"""An agent on many tasks, in a folder from which the run can be resumed."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import cast, get_args

from minisweagent import Model as AgentModel

from rubric_miner.integrations.agent.checkouts import Commit, container_of, copy_of
from rubric_miner.integrations.agent.episode import PROMPT, Arm, Episode, Settings, play
from rubric_miner.integrations.agent.folder import RunFolder
from rubric_miner.integrations.agent.instances import Instance, refuse_repeats
from rubric_miner.integrations.agent.transcript import Resuming
from rubric_miner.integrations.readiness import require_live
from rubric_miner.judge import Judge
from rubric_miner.models import Model, OutOfCredit
from rubric_miner.records.digests import digest
from rubric_miner.records.errors import InputError, Paused, RubricMinerError
from rubric_miner.records.verdicts import Channel

log = logging.getLogger(__name__)

_GIVE_UP = 3
"""So many failed episodes in a row mean that the set-up is at fault."""


def run_agent(
    instances: Sequence[Instance],
    agent: Model | str | Callable[[], AgentModel],
    output: Path | str,
    *,
    repo: Path | str | None = None,
    docker: bool = False,
    arm: Arm = "judge",
    judge: Judge | None = None,
    channel: Channel = "titles",
    steps: int = 100,
    workers: int = 1,
) -> list[Episode]:
    """Runs mini-swe-agent on a copy of `repo`, or in each instance's image. A later call resumes it.

    `agent` is a model, or a function that makes one of mini-swe-agent's own for each episode.
    """
    if (repo is None) != docker:
        raise InputError("Give either --repo DIR, to work on a copy of it, or --docker.")
    if arm not in get_args(Arm) or (arm == "judge") != (judge is not None):
        raise InputError("The arm must be judge, with a judge, or interpreter or noexec, without one.")
    if steps < 1 or workers < 1:
        raise InputError(f"steps and workers must be at least 1, not {steps} and {workers}.")
    refuse_repeats(instances)
    if isinstance(agent, str):
        agent = Model.of(agent, judge.models[0].workspace if judge else None)
    models = [*(judge.models if judge else ()), *([agent] if isinstance(agent, Model) else ())]
    require_live(models, "An agent")
    stop = threading.Event()
    make_model = _maker(agent, stop) if isinstance(agent, Model) else agent
    name = agent.name if isinstance(agent, Model) else make_model().config.model_name
    settings = Settings(
        arm=arm, agent=name, steps=steps, channel=channel, fingerprint=_fingerprint(models, judge)
    )
    commits = {each: Commit.of(each, Path(repo)) for each in instances} if repo is not None else {}
    folder = RunFolder(Path(output), settings)

    def episode(instance: Instance) -> Episode:
        keys, transcript = [model.key_variable for model in models], folder.transcript(instance)
        model = cast(AgentModel, Resuming(make_model(), transcript))
        with (
            container_of(instance) if docker else copy_of(commits[instance], transcript.place, keys) as shell
        ):
            played = play(instance, shell, model, judge, settings, folder.trajectory(instance), stop)
        folder.keep(instance, played)
        return played

    with folder.opened():
        waiting = [each for each in instances if not folder.episode(each)]
        if waiting and not docker:
            log.warning(
                "The agent's commands run as you, in a copy of the repository. This is not a sandbox."
            )
        _play_all(waiting, episode, workers, stop)
        return [played for each in instances if (played := folder.episode(each))]


def _play_all(
    instances: list[Instance], episode: Callable[[Instance], Episode], workers: int, stop: threading.Event
) -> None:
    errors: list[RubricMinerError] = []
    done = in_a_row = 0
    pool = ThreadPoolExecutor(workers)
    try:
        futures = {pool.submit(episode, each): each.instance_id for each in instances}
        for future in as_completed(futures):
            try:
                status = future.result().exit_status
                done, in_a_row = done + 1, 0
                log.info("[%d/%d] %s: %s", done, len(instances), futures[future], status)
            except CancelledError:
                pass
            except RubricMinerError as error:
                errors.append(error)
                in_a_row += 1
                if len(instances) > 1:
                    log.warning("%s is unfinished: %s", futures[future], error)
                if isinstance(error, Paused | InputError | OutOfCredit) or in_a_row >= _GIVE_UP:
                    for other in futures:
                        other.cancel()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
    if errors:
        left = f"{len(instances) - done} episode(s) are unfinished, and the same command resumes them."
        raise type(errors[0])(f"{errors[0]} {left}")


def _maker(model: Model, stop: threading.Event) -> Callable[[], AgentModel]:
    if not model.url:
        raise InputError(f"An agent needs tool calls, which {model.name} lacks. Use openai: or anthropic:.")
    if model.workspace.offline:
        raise InputError("An agent needs a live model, so it cannot run --offline.")
    from rubric_miner.integrations.agent.policy import Policy  # LiteLLM takes seconds to import

    return lambda: Policy(model, stop)


def _fingerprint(models: list[Model], judge: Judge | None) -> str:
    options: dict[str, object] = {}
    if judge:
        options = {name: value for name, value in vars(judge).items() if isinstance(value, int)}
        options["texts"] = [criterion.text for criterion in judge.criteria], repr(judge.examples)
        options["library"] = judge.library and judge.library.checksum
    return digest(PROMPT, [model.identity for model in models], options)[:16]
