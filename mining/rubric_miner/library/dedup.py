"""Merging lessons that say the same thing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from rubric_miner.embedding import Quantised, cosines
from rubric_miner.records.errors import InputError
from rubric_miner.records.lessons import Dropped, Lesson, Source

_BLOCK = 512


def deduplicate(
    lessons: Sequence[Lesson], meanings: Quantised, threshold: float = 0.90
) -> tuple[list[Lesson], list[Dropped]]:
    """Merges each lesson into the closest more applicable one that is kept, at cosine `threshold` or more.

    `meanings` has a row for each lesson. The kept lessons stay in order, and which they are does not
    depend on it. Copies with one id become one lesson.
    """
    check_threshold(threshold)
    if len(meanings) != len(lessons):
        raise ValueError(f"{len(lessons)} lessons, but {len(meanings)} vectors")
    order = sorted(range(len(lessons)), key=lambda row: _precedence(lessons[row]))
    first = {lessons[row].id: row for row in reversed(order)}
    matches = _matches([row for row in order if first[lessons[row].id] == row], meanings, threshold)

    absorbed: dict[int, list[Lesson]] = defaultdict(list)
    dropped = []
    for row in order:
        lesson = lessons[row]
        into, cosine = matches.get(first[lesson.id], (first[lesson.id], 1.0))
        if into != row:
            absorbed[into].append(lesson)
            keeper = lessons[into].id
            reason = "the same text twice" if keeper == lesson.id else f"cosine {cosine:.2f} with {keeper}"
            dropped.append(Dropped(stage="dedup", reason=reason, lesson=lesson, into=keeper))
    kept = sorted(row for row in first.values() if row not in matches)
    return [absorb(lessons[row], absorbed[row]) for row in kept], dropped


def check_threshold(threshold: float) -> None:
    if not 0 < threshold <= 1:
        raise InputError(f"The dedup threshold is {threshold}. Give a cosine above 0 and at most 1.")


def absorb(keeper: Lesson, others: Iterable[Lesson]) -> Lesson:
    """`keeper` with the others' provenance. What was checked of another text is unknown for this one."""
    sources: dict[Source, Source] = {source.unchecked(): source for source in keeper.sources}
    replaces = list(keeper.replaces)
    for other in others:
        for source in other.sources:
            sources.setdefault(source.unchecked(), source if other.id == keeper.id else source.unchecked())
        replaces += [other.id, *other.replaces]
    ids = tuple(id for id in dict.fromkeys(replaces) if id != keeper.id)
    return keeper.but(sources=tuple(sources.values()), replaces=ids)


def _precedence(lesson: Lesson) -> tuple[float, str]:
    return 1 if lesson.applicability is None else -lesson.applicability, lesson.id


def _matches(order: list[int], meanings: Quantised, threshold: float) -> dict[int, tuple[int, float]]:
    """For each row that goes, the kept row that it goes into and their cosine."""
    matches: dict[int, tuple[int, float]] = {}
    kept: list[int] = []
    for start in range(0, len(order), _BLOCK):
        block = order[start : start + _BLOCK]
        columns = kept + block
        is_kept = np.arange(len(columns)) < len(kept)
        similar = cosines(meanings[block], meanings[columns])
        for column, (row, to_all) in enumerate(zip(block, similar, strict=True), len(kept)):
            to_kept = np.where(is_kept, to_all, -1)
            closest = int(to_kept.argmax())
            if to_kept[closest] >= threshold:
                matches[row] = columns[closest], float(to_kept[closest])
            else:
                is_kept[column] = True
                kept.append(row)
    return matches
