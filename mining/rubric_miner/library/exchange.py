"""Lessons out to a file that people can edit, and back in as the next version."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from rubric_miner.library import folders
from rubric_miner.library.dedup import absorb
from rubric_miner.library.folders import ROOT
from rubric_miner.library.library import LESSON_ID, Library, lesson_row, readable_libraries
from rubric_miner.library.markdown import from_markdown, to_markdown
from rubric_miner.library.publishing import model_name, publish
from rubric_miner.records.errors import InputError, first_fault
from rubric_miner.records.files import numbered_lines, read_text, replacing
from rubric_miner.records.lessons import Dropped, Lesson, Wording

log = logging.getLogger(__name__)

Form = Literal["jsonl", "markdown"]
_MARKDOWN_SUFFIXES = {".md", ".markdown"}


def export_library(library: Library, path: str | Path | None = None, *, form: Form | None = None) -> str:
    """The lessons as text, also written to `path` when one is given. Its suffix implies the form."""
    path = Path(path) if path else None
    if form == "markdown" or (form is None and path and path.suffix.lower() in _MARKDOWN_SUFFIXES):
        text = "\n".join(map(to_markdown, library.lessons))
    else:
        text = "".join(f"{json.dumps(lesson_row(lesson))}\n" for lesson in library.lessons)
    if path:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file, such as lessons.md or lessons.jsonl.")
        folder = path.resolve().parent
        if folders.is_version(folder) and (folder / folders.MANIFEST).exists():
            raise InputError(
                f"{path} is inside a published version, which never changes. Write it elsewhere."
            )
        with replacing(path) as file:
            file.write(text)
    return text


def import_library(
    source: str | Path,
    name: str,
    *,
    parent: Library | None = None,
    embedder: str | None = None,
    reason: str = "",
    root: Path = ROOT,
) -> Library:
    """Publishes the lessons of a JSON Lines or Markdown file (`-` is stdin) as the next version of `name`.

    An unchanged lesson keeps all that `parent` knows of it, and an edited one is unmeasured. The parent
    is by default the newest version of `name`, or else the version that the file was exported from.
    """
    folders.check_name(name)
    rows = _read(source)
    parent = parent or _origin(name, {id for id, _ in rows}, root)
    before = {lesson.id: lesson for lesson in parent.lessons} if parent else {}
    copies: dict[str, list[Lesson]] = {}
    for id, lesson in rows:
        copies.setdefault(lesson.id, []).append(_reconciled(lesson, id, before))
    lessons = [absorb(first, others) for first, *others in copies.values()]

    if len(lessons) < len(rows):
        log.warning("%d repeated lessons were imported once.", len(rows) - len(lessons))
    if unmeasured := sum(lesson.applicability is None for lesson in lessons):
        log.info("%d lessons have no applicability until `rubric-miner validate` measures them.", unmeasured)
    edits = {id: lesson.id for id, lesson in reversed(rows)}
    new_model = bool(parent and embedder and model_name(embedder) != parent.embedder.model)
    if new_model and parent and parent.probes:
        log.warning("The probes' vectors cannot follow a new embedder. `validate` brings their results back.")
        lessons = [lesson.but(probe_results="") for lesson in lessons]
    return publish(
        name,
        lessons,
        reason=reason or f"imported {'stdin' if source == '-' else Path(source).name}",
        parent=parent,
        probes=() if new_model else None,
        dropped=[_departure(lesson, edits.get(id)) for id, lesson in before.items() if id not in copies],
        embedder=embedder,
        root=root,
    )


def _read(source: str | Path) -> list[tuple[str, Lesson]]:
    """Each lesson with the id that the file gives it, which an edit has made stale."""
    text, suffix = read_text(source), Path(source).suffix.lower()
    is_json = suffix not in _MARKDOWN_SUFFIXES and (
        suffix == ".jsonl" or text.lstrip().startswith(("{", "["))
    )
    rows = []
    for number, row in (_from_json_lines if is_json else from_markdown)(text, str(source)):
        try:
            rows.append((str(row.get("id") or ""), Lesson.model_validate(row)))
        except ValidationError as error:
            raise InputError(
                f"{source}, line {number}: {first_fault(error)}. "
                f"A lesson needs {', '.join(Wording.model_fields)}, where check is a list of steps."
            ) from error
    if not rows:
        raise InputError(f"{source} holds no lessons. `rubric-miner library export` shows both of the forms.")
    return rows


def _from_json_lines(text: str, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in numbered_lines(text):
        try:
            row = json.loads(line)
        except ValueError as error:
            raise InputError(
                f"{name}, line {number} is not JSON ({error}). Put one lesson a line."
            ) from error
        if not isinstance(row, dict):
            raise InputError(f"{name}, line {number} is not a JSON object. Put one lesson a line.")
        yield number, row


def _origin(name: str, ids: set[str], root: Path) -> Library | None:
    if folder := folders.newest(name, root):
        return Library(folder)
    if not any(map(LESSON_ID.fullmatch, ids)):
        return None

    def likeness(library: Library) -> tuple[int, int]:
        return sum(lesson.id in ids for lesson in library.lessons), -len(library.lessons)

    closest = max(reversed(readable_libraries(root)), key=likeness, default=None)
    return closest if closest and likeness(closest)[0] else None


def _reconciled(lesson: Lesson, id: str, before: dict[str, Lesson]) -> Lesson:
    if lesson.id in before:
        return before[lesson.id]
    lesson = lesson.but(probe_results="")  # A file does not say which probes they are for.
    if id == lesson.id:
        return lesson
    old = before.get(id, lesson)
    replaces = tuple(dict.fromkeys(filter(None, (id, *old.replaces))))
    if not before and not LESSON_ID.fullmatch(id):
        return lesson.but(replaces=replaces)  # Written elsewhere, and taken at its word.
    sources = tuple(source.unchecked() for source in old.sources)
    return lesson.but(applicability=None, sources=sources, replaces=replaces)


def _departure(lesson: Lesson, into: str | None) -> Dropped:
    if into:
        return Dropped(stage="edit", reason="its text was edited", lesson=lesson, into=into)
    return Dropped(stage="import", reason="not in the imported file", lesson=lesson)
