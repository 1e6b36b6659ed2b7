"""A scorecard file's entries as criteria for the judge."""

import runpy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from rubric_miner.library import Library
from rubric_miner.records.digests import digest
from rubric_miner.records.errors import InputError
from rubric_miner.records.findings import Criterion, Example
from rubric_miner.records.lessons import Lesson
from rubric_miner.scorecard.format import DEFAULT_GATE, Card, Entry
from rubric_miner.scorecard.source import Source

Checks = Mapping[str, Callable[[Mapping[str, str]], bool]]


@dataclass(frozen=True)
class Scorecard:
    card: Card
    criteria: tuple[Criterion, ...]

    @classmethod
    def load(cls, path: str | Path, checks: Checks | None = None) -> "Scorecard":
        """`checks` holds the functions that `check:` entries name. A scorecard itself never runs code."""
        source = Source.read(path)
        libraries = cache(Library.load)
        criteria = []
        for number, entry in enumerate(source.card.criteria):
            try:
                criteria.append(_criterion(entry, source.card, checks or {}, libraries))
            except InputError as error:
                raise InputError(f"{path}, line {source.line(('criteria', number))}: {error}") from error
        return cls(source.card, tuple(criteria))

    @property
    def checksum(self) -> str:
        return digest(self.card.model_dump(mode="json", exclude_defaults=True))[:16]


def checks_in(path: str | Path) -> Checks:
    """Runs a Python file, and gives what it defines."""
    try:
        return runpy.run_path(str(path))
    except Exception as error:
        raise InputError(f"Cannot load the checks in {path}: {error!r}") from error


def lesson_of(entry: Entry, library: Library) -> Lesson:
    for lesson in library.lessons:
        if lesson.id == entry.id:
            return lesson
    raise InputError(f"{entry.library} has no lesson {entry.id}. `library show` lists their ids.")


def _criterion(entry: Entry, card: Card, checks: Checks, libraries: Callable[[str], Library]) -> Criterion:
    if fault := card.fault_in_sight(entry):
        raise InputError(f"{entry.id} {fault}")
    title = " ".join((entry.title or entry.question or entry.id).split())
    text = "\n".join(filter(None, (entry.title, entry.question))) or title
    criterion = Criterion(id=entry.id, title=title, text=text, category=card.name)
    if entry.library:
        criterion = Criterion.of(lesson_of(entry, libraries(entry.library)))
    elif entry.check:
        if not callable(checks.get(entry.check)):
            raise InputError(f"No function {entry.check} was supplied. Pass --checks FILE, or `checks=`.")
        criterion = replace(criterion, decide=checks[entry.check])
    elif entry.levels:
        gate = entry.gate if entry.gate is not None else 0 if entry.axis else DEFAULT_GATE
        criterion = replace(
            criterion, levels=entry.levels, pass_line=entry.line, gate=gate, axis=bool(entry.axis)
        )
    else:
        situation = f"\nApplies when: {entry.applies_when}" if entry.applies_when else ""
        text += f"{situation}\nIt is met if the answer is yes, and violated if it is no."
        criterion = replace(criterion, text=text, applies_when=entry.applies_when)
    return replace(criterion, sees=entry.sees, examples=_examples(entry, card.inputs[-1]))


def _examples(entry: Entry, work: str) -> tuple[Example, ...]:
    words = {"yes": "The criterion is met", "no": "The criterion is violated"}
    return tuple(
        Example(
            {work: one.text}, f"{words.get(one.verdict.lower(), f'Level {one.verdict}')}. {one.why}".strip()
        )
        for one in entry.examples
    )
