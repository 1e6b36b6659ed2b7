"""A mini-swe-agent environment in which reading and editing are real, and code never runs."""

from dataclasses import replace
from typing import Any

from minisweagent import Environment

from rubric_miner.integrations.agent.checkouts import NO_HOOKS, Diff
from rubric_miner.integrations.agent.shell import split_command
from rubric_miner.integrations.readiness import require_live
from rubric_miner.judge import Judge, Sheet
from rubric_miner.judge.rules import decided
from rubric_miner.measure.log import LogLine
from rubric_miner.records.digests import digest
from rubric_miner.records.findings import Case
from rubric_miner.records.verdicts import Channel, Verdict


class NeverExecute:
    """Wraps a bash environment that is in a git repository. It is an experimental control, not a sandbox.

    A command that would run code gets the judge's verdict on the current diff or, with no judge, no output.
    """

    def __init__(
        self, shell: Environment, task: str, judge: Judge | None = None, *, channel: Channel = "titles"
    ) -> None:
        if judge:
            require_live(judge.models, "An agent")
        self.config = shell.config
        self._shell = shell
        self._task = task
        self._judge = judge
        self._channel = channel
        self._diff = Diff(shell)
        self._sheet: Sheet | None = None
        self._verdicts: dict[str, Verdict] = {}
        self.log: list[LogLine] = []
        """Every verdict that the agent was given."""

    def execute(self, action: dict[str, Any], cwd: str = "") -> dict[str, Any]:
        real, withheld = split_command(str(action["command"]))
        result: dict[str, Any] = {"output": "", "returncode": 0, "exception_info": ""}
        if real:
            result = self._shell.execute(action | {"command": NO_HOOKS + real}, cwd)
        if not withheld:
            return result
        start = withheld.lstrip("&|; \t\n").partition("\n")[0][:80]
        notice = "This command was not run. It changed no file, and there is no output."
        if real:
            notice = (
                f"The first part of this command ran, with exit status {result['returncode']}. Everything "
                f"from `{start}` onwards was not run, and changed no file."
            )
        advice = "Code cannot be run here. Make edits in a command of their own, with sed, patch or cat."
        review = f"A review of your diff so far:\n{self._review()}" if self._judge else ""
        return result | {"output": "\n".join(filter(None, [result["output"], notice, advice, review]))}

    def get_template_vars(self, **variables: Any) -> dict[str, Any]:
        return self._shell.get_template_vars(**variables)

    def serialize(self) -> dict[str, Any]:
        return self._shell.serialize()

    def _review(self) -> str:
        patch = self._diff.text()
        verdict = self._verdicts.get(patch) or self._grade(patch)
        if not verdict.error:
            free = tuple(finding.but(cost=0) for finding in verdict.findings)
            self._verdicts[patch] = verdict.but(cost=0, findings=free)
        self.log.append(LogLine.of_verdict(verdict, patch_hash=patch_hash(patch), channel=self._channel))
        return verdict.feedback(self._channel)

    def _grade(self, patch: str) -> Verdict:
        """The first real patch chooses the criteria, which then hold still and are paid for once."""
        assert self._judge
        if decided(Case.of_patch("", self._task, patch)):
            return self._judge.grade(self._task, patch)
        sheet = self._sheet or self._judge.sheet_for(self._task, patch)
        if not sheet.error:
            self._sheet = replace(sheet, cost=0)
        return self._judge.grade(self._task, patch, sheet=sheet)


def patch_hash(patch: str) -> str:
    return digest(patch)[:16]
