"""What changed between two versions, and what became of one lesson."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from rubric_miner.library import folders
from rubric_miner.library.folders import ROOT
from rubric_miner.library.library import Library, find_lesson, readable_libraries
from rubric_miner.records.errors import InputError
from rubric_miner.records.lessons import UNKNOWN, Dropped, Lesson
from rubric_miner.stats import rate


@dataclass(frozen=True)
class Change:
    id: str
    title: str
    reason: str = ""
    into: str | None = None


@dataclass(frozen=True)
class Remeasured:
    id: str
    title: str
    before: float | None
    after: float | None


@dataclass(frozen=True)
class Difference:
    old: str
    new: str
    added: list[Change] = field(default_factory=list)
    dropped: list[Change] = field(default_factory=list)
    merged: list[Change] = field(default_factory=list)
    edited: list[Change] = field(default_factory=list)
    remeasured: list[Remeasured] = field(default_factory=list)


@dataclass(frozen=True)
class Event:
    version: str
    what: str


@dataclass(frozen=True)
class Story:
    id: str
    lesson: Lesson
    """As it last stood. Its `sources` are the failures that it came from."""
    events: list[Event]
    fate: str


def lineage(library: Library, root: Path = ROOT) -> list[Library]:
    """Those of its ancestors that are still at hand, oldest first, and then the library itself."""
    places = folders.version_folders(root) | folders.version_folders(library.path.parent, with_shipped=False)
    found = []
    for version, checksum in library.manifest.ancestors.items():
        with suppress(KeyError, InputError):
            if (ancestor := Library(places[version])).checksum == checksum:
                found.append(ancestor)
    return [*found, library]


def parent_of(library: Library, root: Path = ROOT) -> Library:
    parent = library.manifest.parent
    for ancestor in lineage(library, root)[:-1]:
        if ancestor.version == parent:
            return ancestor
    cause = f"its parent, {parent}, is not at hand" if parent else "it has no parent"
    raise InputError(f"There is nothing to compare {library.version} with: {cause}. Name two libraries.")


def diff_libraries(old: Library, new: Library, root: Path = ROOT) -> Difference:
    before, after = ({lesson.id: lesson for lesson in library.lessons} for library in (old, new))
    heirs = {id: lesson.id for lesson in new.lessons for id in lesson.replaces}
    departures = {
        entry.lesson.id: entry
        for library in lineage(new, root)
        if library.version != old.version and library.version not in old.manifest.ancestors
        for entry in library.dropped
        if entry.lesson
    }
    difference = Difference(old.version, new.version)
    for id, lesson in before.items():
        if id in after:
            if _measurement(lesson) != _measurement(after[id]):
                change = Remeasured(id, lesson.title, lesson.applicability, after[id].applicability)
                difference.remeasured.append(change)
            continue
        entry = departures.get(id) or Dropped(stage="", reason=f"not in {new.version}")
        kind = difference.edited if entry.stage == "edit" else difference.merged
        (kind if id in heirs else difference.dropped).append(
            Change(id, lesson.title, entry.reason, heirs.get(id))
        )
    accounted = before.keys() | {change.into for change in difference.edited}
    difference.added.extend(Change(id, lesson.title) for id, lesson in after.items() if id not in accounted)
    return difference


def lesson_story(id: str, library: Library | None = None, root: Path = ROOT) -> Story:
    """From a lesson's source failures to its fate in `library`, by default the latest that knows of it."""
    versions = lineage(library, root) if library else readable_libraries(root)
    seen = {lesson.id: lesson for version in versions for lesson in _mentioned(version)}
    where = f"{library.version} or its ancestors" if library else "any library"
    lesson = find_lesson(id, seen.values(), where)
    if library is None:
        return lesson_story(lesson.id, _latest_heir(lesson.id, versions), root)

    events: list[Event] = []
    fate = f"not in {library.version}"
    previous: Lesson | None = None
    for version in versions:
        happened = []
        for entry in version.dropped:
            if not entry.lesson:
                continue
            why = f"({entry.stage}): {entry.reason}"
            if entry.lesson.id != lesson.id:
                if entry.into == lesson.id or entry.lesson.id in lesson.replaces:
                    happened.append(f"took the place of {entry.lesson.id} {why}")
            elif entry.into != lesson.id:
                went = f"went into {entry.into}" if entry.into else "dropped"
                happened.append(f"{went} {why}")
                fate, previous = f"{went} in {version.version}", None
        if held := next((each for each in version.lessons if each.id == lesson.id), None):
            if previous is None or _measurement(previous) != _measurement(held):
                verb = "re-measured" if previous else "added"
                happened.append(f"{verb}; {_applies(held)} ({version.manifest.reason})")
            previous = held
            if version is library:
                fate = f"kept in {library.version}"
        events += (Event(version.version, what) for what in happened)
    return Story(lesson.id, lesson, events, fate)


def _latest_heir(id: str, versions: list[Library]) -> Library:
    """Of the versions that know the lesson or descend from one that does, that with the longest history."""
    knowing = {each.version for each in versions if any(lesson.id == id for lesson in _mentioned(each))}
    heirs = [each for each in versions if knowing & {each.version, *each.manifest.ancestors}]
    return max(heirs, key=lambda each: len(each.manifest.ancestors))


def _mentioned(library: Library) -> Iterator[Lesson]:
    yield from (entry.lesson for entry in library.dropped if entry.lesson)
    yield from library.lessons


def _measurement(lesson: Lesson) -> tuple[float | None, str]:
    """Unknown cells aside, which a merge adds without measuring anything."""
    return lesson.applicability, lesson.probe_results.replace(UNKNOWN, "")


def _applies(lesson: Lesson) -> str:
    if lesson.applicability is None:
        return "applicability unknown"
    share = rate(*lesson.probe_counts) if lesson.probe_results else f"{lesson.applicability:.0%}"
    return f"applicability {share}"
