"""The verdict log: JSON Lines in time order, which any agent loop can write."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Self

from filelock import FileLock
from pydantic import BeforeValidator, ConfigDict, Field, SerializeAsAny, ValidationError, model_validator

from rubric_miner.records.errors import InputError, first_fault
from rubric_miner.records.files import numbered_lines, read_text, replacing
from rubric_miner.records.findings import Finding, Rating
from rubric_miner.records.verdicts import Verdict

Share = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0)]

EPISODE_FACTS = ("resolved", "seconds", "agent_calls", "agent_cost")

_ODDS: dict[str, dict[str, Any]] = {
    "met": {"applies": 1, "levels": (0, 1)},
    "violated": {"applies": 1, "levels": (1, 0)},
    "unsettled": {"applies": 1, "levels": (1, 0), "unsettled": True},
    "not applicable": {"applies": 0},
    "failed": {},
}


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _spelled_out(finding: Any) -> Any:
    """A finding that is written by hand gives its status in place of probabilities."""
    if not isinstance(finding, dict):
        return finding
    if "pass_line" in finding and len(finding.get("levels") or ()) > 1:
        return Rating.model_validate(finding)
    if finding.get("applies") is None:
        if str(finding.get("status")) not in _ODDS:
            raise ValueError(f'a finding needs a "status", one of {", ".join(_ODDS)}')
        finding = finding | _ODDS[finding["status"]]
    elif finding["applies"] and not finding.get("levels"):
        raise ValueError('a finding with "applies" needs "levels" too; or give only its "status"')
    return {"case": "", **_without_nulls(finding)}


class LogLine(Verdict):
    """A verdict, what the agent loop knows at that moment, or both."""

    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)

    id: str = ""
    reward: Share | None = None
    score: Share | None = None
    findings: tuple[Annotated[SerializeAsAny[Finding], BeforeValidator(_spelled_out)], ...] = ()
    run: str = ""
    """The run or arm; by default the file's name."""
    scorecard: str | None = None
    channel: str | None = None
    """What the agent is told of a verdict."""
    step: int | None = None
    patch_hash: str | None = None
    """Anything that changes when the diff does."""
    next_message: str | None = None
    """What the agent wrote after it saw this verdict."""
    resolved: bool | None = None
    seconds: Amount | None = None
    """Like `agent_calls` and `agent_cost`, the episode's total so far."""
    agent_calls: Annotated[int, Field(ge=0)] | None = None
    agent_cost: Amount | None = None

    @classmethod
    def of_verdict(cls, verdict: Verdict, **extras: Any) -> Self:
        return cls(**dict(verdict) | extras)

    @property
    def is_verdict(self) -> bool:
        return self.reward is not None or self.error is not None

    @property
    def from_agent(self) -> bool:
        """Whether it is one moment of an agent's loop, rather than about a pool's finished attempt."""
        return not self.id or self.step is not None or self.patch_hash is not None

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, line: Any) -> Any:
        return _without_nulls(line) if isinstance(line, dict) else line

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.instance_id or self.id):
            raise ValueError('it needs an "instance_id"')
        has_facts = any(getattr(self, fact) is not None for fact in EPISODE_FACTS)
        if not self.is_verdict and (self.findings or self.score is not None or not has_facts):
            raise ValueError('a verdict needs a "reward", or an "error" if it is unscored')
        statuses = {finding.status for finding in self.findings}
        if (self.error is not None or "failed" in statuses) and (self.reward, self.score) != (None, None):
            raise ValueError(
                'a verdict with an "error" or a failed finding is unscored, and has no "reward" or "score"'
            )
        if self.reward == 1 and statuses & {"violated", "unsettled"}:
            raise ValueError('a verdict with a "reward" of 1 cannot have a violation')
        return self


def is_lesson(finding: Finding) -> bool:
    """Whether its criterion comes from a library."""
    built_in = ("task criterion", "written criterion", "rule")
    return finding.category not in built_in and finding.criterion not in ("task", "rule")


def lessons_applied(verdict: Verdict) -> list[bool]:
    """For each lesson that the judge answered, whether it applied."""
    statuses = (finding.status for finding in verdict.findings if is_lesson(finding))
    return [status != "not applicable" for status in statuses if status != "failed"]


def read_log(source: str | Path) -> list[LogLine]:
    """The lines of a file, or of stdin for `-`."""
    lines = []
    # Logs that were joined into one may each bring a byte order mark.
    for number, text in numbered_lines(re.sub("(?m)^\ufeff", "", read_text(source))):
        try:
            lines.append(LogLine.model_validate_json(text.strip()))
        except ValidationError as error:
            raise InputError(
                f"{source}, line {number} is no line of a verdict log ({first_fault(error)})."
            ) from None
    if not lines:
        raise InputError(f"{source} holds no verdicts. `rubric-miner judge --json` writes some.")
    return lines


def append_log(path: str | Path, line: LogLine) -> None:
    """Several threads or processes may append to one log."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock")), path.open("a", encoding="utf-8") as file:
        file.write(_text(line))


def write_log(path: str | Path, lines: Iterable[LogLine]) -> None:
    with replacing(Path(path)) as file:
        file.writelines(map(_text, lines))


def _text(line: LogLine) -> str:
    return line.model_dump_json(exclude_defaults=True) + "\n"
