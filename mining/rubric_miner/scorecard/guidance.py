"""A scorecard as a few lines for whoever does the work."""

from pathlib import Path

from rubric_miner.library import Library
from rubric_miner.scorecard.format import Entry
from rubric_miner.scorecard.scorecard import lesson_of
from rubric_miner.scorecard.source import Source


def guidance(path: str | Path) -> str:
    """What earns the top mark, weightiest first. Examples, lower levels and numbers stay with the judge."""
    card = Source.read(path).card
    opening = "Your work will be reviewed on these points:"
    if card.architecture:
        opening = "Read the affected code first. Keep these properties of its design, by any route:"
    entries = sorted(card.criteria, key=lambda entry: -entry.weight)
    return "\n".join([opening, *map(_point, entries)])


def _point(entry: Entry) -> str:
    title = lesson_of(entry, Library.load(entry.library)).title if entry.library else entry.title
    aim = ": ".join(filter(None, (title, entry.levels[-1] if entry.levels else entry.question))) or entry.id
    required = "(required) " if entry.threshold or entry.axis == "primary" else ""
    when = f" Applies when: {entry.applies_when}" if entry.applies_when else ""
    where = f" See {', '.join(entry.seen_in)}." if entry.seen_in else ""
    return " ".join(f"- {required}{aim}{when}{where}".split())
