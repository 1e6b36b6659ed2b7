"""Lessons, where they came from, and the ones that were dropped."""

import re
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from rubric_miner.records.digests import digest

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]

# The letters of `Lesson.probe_results`.
APPLIES, DOES_NOT_APPLY, UNKNOWN = "1", "0", "?"


class Record(BaseModel):
    # Deferred, so that a command builds only the validators it uses.
    model_config = ConfigDict(frozen=True, defer_build=True)

    def but(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return type(self).model_construct(
            **{name: getattr(self, name) for name in type(self).model_fields} | changes
        )


class Source(Record):
    """A failure that a lesson was mined from. `flagged` and `spared` are None until they are checked."""

    attempt: str
    instance_id: str
    task_hash: str
    content_hash: str
    repo: str = ""
    curator: str = ""
    flagged: bool | None = None
    """Whether the lesson flags the failed patch."""
    spared: bool | None = None
    """Whether the lesson lets the accepted patch pass."""

    @property
    def covered(self) -> bool:
        return bool(self.flagged and self.spared)

    @property
    def missed(self) -> bool:
        """Whether a check showed that the lesson passes the failed patch or flags the accepted one."""
        return self.flagged is False or self.spared is False

    def unchecked(self) -> "Source":
        return self.but(flagged=None, spared=None)


class Wording(Record):
    """The text of a lesson."""

    title: Text
    category: Text
    applies_when: Text
    prevents: Text
    check: tuple[Text, ...] = Field(min_length=1)
    exemption: Text

    @cached_property
    def id(self) -> str:
        """Readable, and the same for as long as the text is."""
        words = re.findall(r"[a-z0-9]+", self.title.lower())[:4]
        text = digest(self.title, self.category, self.applies_when, self.prevents, self.check, self.exemption)
        return "-".join([*words, text[:8]])

    @property
    def gist(self) -> str:
        """The text that dedup compares: check steps differ even between two wordings of one lesson."""
        return f"{self.title}\n{self.applies_when}\n{self.prevents}"

    def as_prompt(self) -> str:
        """The lesson as a judge sees it."""
        steps = "\n".join(f"- {step}" for step in self.check)
        return (
            f"{self.title} ({self.category})\n"
            f"Applies when: {self.applies_when}\n"
            f"Failure it prevents: {self.prevents}\n"
            f"Check:\n{steps}\n"
            f"Not a violation when: {self.exemption}"
        )


class Lesson(Wording):
    applicability: float | None = Field(default=None, ge=0, le=1)
    sources: tuple[Source, ...] = ()
    replaces: tuple[str, ...] = ()
    """Ids of the lessons that were rewritten or merged into this one."""
    probe_results: str = ""
    """One letter for each probe of the library, in order; empty when the lesson was never probed."""

    @property
    def probe_counts(self) -> tuple[int, int]:
        """How many probes it applies to, and how many were answered."""
        applies = self.probe_results.count(APPLIES)
        return applies, applies + self.probe_results.count(DOES_NOT_APPLY)

    def probed(self, results: str) -> "Lesson":
        applies, answered = self.but(probe_results=results).probe_counts
        return self.but(probe_results=results, applicability=applies / answered if answered else None)


class Dropped(Record):
    """A lesson that went, or a failure that gave none."""

    stage: str
    reason: str
    lesson: Lesson | None = None
    source: Source | None = None
    into: str | None = None
    """The id of the lesson that took its place."""
