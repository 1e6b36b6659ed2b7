"""What a scorecard file may hold."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from rubric_miner.records.lessons import Record, Text

# A text's name becomes a tag in prompts.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]\w{0,39}$")]

# Texts that code adds to each case of an architectural review.
MEASURED = ("architecture", "baselines", "trace")
DEFAULT_GATE = 0.5


class Part(Record):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Calibration(Part):
    text: Text
    verdict: Text
    """yes or no, or a level's number."""
    why: str = ""


class Entry(Part):
    """A yes/no `question`, a scale with `levels`, a `library`'s lesson, or a `check` supplied from Python."""

    id: Text
    title: str = ""
    question: str = ""
    applies_when: str = ""
    levels: tuple[Text, ...] = ()
    pass_line: float | None = None
    gate: float | None = Field(default=None, ge=0, le=1)
    axis: Literal["primary", "secondary"] | None = None
    seen_in: tuple[str, ...] = ()
    library: str = ""
    check: str = ""
    weight: float = Field(default=1, ge=0, le=1e6)
    threshold: float | None = None
    sees: tuple[Name, ...] | None = Field(default=None, min_length=1)
    examples: tuple[Calibration, ...] = Field(default=(), max_length=20)

    @property
    def top(self) -> int:
        """The number of the best level."""
        return len(self.levels) - 1 if self.levels else 1

    @property
    def line(self) -> float:
        """The pass line: halfway, or just above an axis's lowest level."""
        return self.pass_line or (0.5 if self.axis else self.top / 2)

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if sum(map(bool, (self.levels or self.question.strip(), self.library, self.check))) != 1:
            raise ValueError("give one of question, levels, library or check")
        if self.levels and not 2 <= len(self.levels) <= 10:
            raise ValueError(f"a scale has 2 to 10 levels, not {len(self.levels)}")
        if len(set(self.levels)) < len(self.levels):
            raise ValueError("two levels are the same")
        if not self.levels and (self.axis or self.pass_line is not None or self.gate is not None):
            raise ValueError("pass_line, gate and axis need levels")
        if self.axis and (len(self.levels) != 3 or self.pass_line is not None):
            raise ValueError("an axis has three levels (broken, compromised, kept) and no pass_line")
        if self.applies_when and (self.levels or not self.question):
            raise ValueError("only a yes/no question takes applies_when")
        for name, value in (("pass_line", self.pass_line), ("threshold", self.threshold)):
            if value is not None and not 0 < value <= self.top:
                raise ValueError(f"{name} must be above 0 and at most {self.top}, not {value:g}")
        verdicts = [str(level) for level in range(len(self.levels))] or ["yes", "no"]
        if any(example.verdict.lower() not in verdicts for example in self.examples):
            raise ValueError(f"an example's verdict is one of {', '.join(verdicts)}")
        return self


class Baseline(Part):
    """How many lines under `path` contained `text` when the scorecard was written."""

    what: Text
    text: str = Field(min_length=1)
    path: str = ""
    count: int = Field(ge=0)
    method: Text


class Architecture(Part):
    summary: Text
    depth: int = Field(default=2, ge=1, le=4)
    """How many steps of uses the blast radius follows."""
    baselines: tuple[Baseline, ...] = ()
    gaps: tuple[Text, ...] = ()
    explored: tuple[str, ...] = ()
    written_by: str = ""


class Card(Part):
    name: Text
    about: str = ""
    inputs: tuple[Name, ...] = Field(default=("task", "patch"), min_length=1)
    """The texts that come with each case. The last is the work that is graded."""
    context: dict[Name, Text] = Field(default_factory=dict)
    pass_score: float | None = Field(default=None, ge=0, le=1)
    architecture: Architecture | None = None
    criteria: tuple[Entry, ...] = Field(min_length=1, max_length=200)

    @property
    def supplied(self) -> tuple[str, ...]:
        return (*self.context, *self.inputs, *(MEASURED if self.architecture else ()))

    def fault_in_sight(self, entry: Entry) -> str | None:
        """What is wrong with its `sees`. A judge who is not shown the work finds no fault in it."""
        if unknown := [name for name in entry.sees or () if name not in self.supplied]:
            return f"sees {unknown[0]}, which is in neither `inputs` nor `context`."
        if entry.sees and not entry.check and {self.inputs[-1], "patch", "trace"}.isdisjoint(entry.sees):
            return f"cannot see {self.inputs[-1]}, the work that it grades. Add that to `sees`."
        return None

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        for kind, names in (("criteria", [entry.id for entry in self.criteria]), ("texts", self.supplied)):
            if twice := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"two {kind} are called {twice[0]}")
        if not any(entry.weight for entry in self.criteria):
            raise ValueError("every weight is 0")
        if bool(self.architecture) != any(entry.axis for entry in self.criteria):
            raise ValueError("axes and an architecture section need each other")
        if self.architecture and "patch" not in self.inputs:
            raise ValueError("an architectural review needs patch among its inputs")
        return self
