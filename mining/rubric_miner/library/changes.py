"""The changes that make a next version from published ones."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

from rubric_miner.library.dedup import check_threshold, deduplicate
from rubric_miner.library.folders import ROOT, check_name
from rubric_miner.library.library import Library
from rubric_miner.library.manifest import ProbeRef
from rubric_miner.library.publishing import publish, shared_probes
from rubric_miner.library.vectors import gist_vectors, known_meanings
from rubric_miner.records.arguments import listed
from rubric_miner.records.errors import InputError
from rubric_miner.records.lessons import UNKNOWN, Dropped, Lesson

log = logging.getLogger(__name__)


def drop_lessons(
    library: Library,
    *,
    categories: Iterable[str] = (),
    ids: Iterable[str] = (),
    below: float | None = None,
    name: str | None = None,
    reason: str = "",
    root: Path = ROOT,
) -> Library:
    """Drops each lesson that is in one of `categories`, has one of `ids`, or applies less than `below`.

    A lesson whose applicability is unknown is below nothing. A dropped category also leaves the list that
    curators choose from, so that growing the library does not bring it back.
    """
    if below is not None and not 0 <= below <= 1:
        raise InputError(f"Applicability runs from 0 to 1, and {below:g} is outside that. For 30%, give 0.3.")
    unwanted = library.categories(categories)
    named = {library.lesson(id).id for id in listed(ids)}
    rules = [*(f"category {each!r}" for each in sorted(unwanted)), *sorted(named)]
    if below is not None:
        rules.append(f"applicability below {below:g}")
    if not rules:
        raise InputError("Say what to drop, with --category, --id or --below.")

    def cause(lesson: Lesson) -> str | None:
        if lesson.id in named:
            return "named by id"
        if lesson.category in unwanted:
            return f"category {lesson.category!r}"
        if below is not None and lesson.applicability is not None and lesson.applicability < below:
            return f"applicability {lesson.applicability:.3g}, below {below:g}"
        return None

    dropped = [
        Dropped(stage="drop", reason=_because(why, reason), lesson=lesson)
        for lesson in library.lessons
        if (why := cause(lesson))
    ]
    offered = library.manifest.categories
    still_offered = {category: meaning for category, meaning in offered.items() if category not in unwanted}
    if not dropped and not name and still_offered == offered:
        log.info("No lesson matched, so no version was written.")
        return library
    return publish(
        name or library.name,
        [lesson for lesson in library.lessons if not cause(lesson)],
        reason=_because(f"dropped {', '.join(rules)}", reason),
        settings={"categories": still_offered} if offered else {},
        parent=library,
        dropped=dropped,
        root=root,
    )


def dedup_library(
    library: Library,
    *,
    threshold: float = 0.90,
    model: str | None = None,
    name: str | None = None,
    root: Path = ROOT,
) -> Library:
    """Merges lessons at cosine `threshold` or more under `model`, by default the library's dedup model."""
    reason = f"merged lessons at cosine {threshold:g} or more"
    return _combine([library], name or library.name, reason, threshold, model, root)


def merge_libraries(
    libraries: Sequence[Library], *, threshold: float = 0.90, name: str | None = None, root: Path = ROOT
) -> Library:
    """All the lessons and probes of `libraries`, deduplicated. The first is the parent and gives the name."""
    if len({library.checksum for library in libraries}) < 2:
        raise InputError("A merge needs at least two different libraries.")
    reason = f"merged {' and '.join(library.version for library in libraries)}"
    return _combine(libraries, name or libraries[0].name, reason, threshold, None, root)


def _combine(
    libraries: Sequence[Library], name: str, reason: str, threshold: float, model: str | None, root: Path
) -> Library:
    check_name(name)
    check_threshold(threshold)
    parent, *others = libraries
    model = model or parent.dedup_model
    lessons = _on_probes(libraries, shared_probes(libraries)) if others else parent.lessons
    meanings = gist_vectors(lessons, model, known_meanings(libraries, model))
    kept, dropped = deduplicate(lessons, meanings, threshold)
    if not dropped and not others and name == parent.name:
        log.info("No two lessons are at cosine %g or more, so no version was written.", threshold)
        return parent
    row_of = {lesson.id: row for row, lesson in enumerate(lessons)}
    return publish(
        name,
        kept,
        reason=reason,
        parent=parent,
        merged=others,
        dropped=[entry for entry in dropped if entry.lesson and entry.lesson.id != entry.into],
        meanings=meanings[[row_of[lesson.id] for lesson in kept]],
        dedup_model=model,
        settings={"dedup_threshold": threshold},
        root=root,
    )


def _on_probes(libraries: Sequence[Library], probes: Sequence[ProbeRef]) -> list[Lesson]:
    """Every lesson with a result for each of `probes`: the first library's that has one, or else unknown."""
    cells: dict[str, dict[str, str]] = {}
    for library in reversed(libraries):
        for lesson in library.lessons:
            for probe, result in zip(library.probes, lesson.probe_results, strict=False):
                if result != UNKNOWN:
                    cells.setdefault(lesson.id, {})[probe.content_hash] = result
    return [
        lesson.probed("".join(cells[lesson.id].get(probe.content_hash, UNKNOWN) for probe in probes))
        if lesson.id in cells
        else lesson.but(probe_results="")
        for library in libraries
        for lesson in library.lessons
    ]


def _because(what: str, reason: str) -> str:
    return f"{what}: {reason}" if reason else what
