"""Making the next version of a library."""

import io
import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_json, to_jsonable_python

from rubric_miner.embedding import DEDUP_MODEL, RETRIEVAL_MODEL, Quantised
from rubric_miner.library import folders
from rubric_miner.library.folders import ROOT
from rubric_miner.library.library import Library, lesson_row
from rubric_miner.library.manifest import FORMAT, Embedder, Manifest, ProbeRef
from rubric_miner.library.vectors import gist_vectors, known_meanings, retrieval_vectors
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.errors import InputError
from rubric_miner.records.funnel import Funnel
from rubric_miner.records.lessons import Dropped, Lesson, Source

log = logging.getLogger(__name__)


def publish(
    name: str,
    lessons: Sequence[Lesson],
    *,
    reason: str,
    parent: Library | None = None,
    merged: Sequence[Library] = (),
    probes: Sequence[Attempt] | None = None,
    dropped: Sequence[Dropped] = (),
    meanings: Quantised | None = None,
    dedup_model: str = DEDUP_MODEL,
    embedder: str | None = None,
    settings: Mapping[str, Any] = {},
    models: Mapping[str, Any] = {},
    prompts: Mapping[str, str] = {},
    funnel: Funnel | None = None,
    note: str = "",
    root: Path = ROOT,
) -> Library:
    """Writes the next version of `name`, or returns its newest one if that already says the same.

    `probes=None` keeps the probes of `parent` and of the libraries `merged` into it. `meanings` has a row
    for each lesson, under `dedup_model`. `prompts` maps names to hashes. Settings, models, prompts and the
    note add to the parent's.
    """
    folders.check_name(name)
    root = Path(root)
    parents = [library for library in (parent, *merged) if library]
    recipe = _recipe(parents, embedder, keeps_probes=probes is None)
    refs = shared_probes(parents) if probes is None else [ProbeRef.of(probe) for probe in probes]
    _check(lessons, refs, meanings)
    failures = _failures(parents, lessons, dropped)
    files = {
        folders.LESSONS: _json_lines(map(lesson_row, lessons)),
        folders.DROPPED: _json_lines(map(_dropped_row, dropped)),
        folders.PROBES: _json_lines(refs),
        folders.SOURCES: _json_lines(failures),
    }
    if meanings is None and parent:
        dedup_model = parent.dedup_model
    earlier = [library.manifest for library in parents]
    notes = [line for text in (*(each.note for each in earlier), note) for line in text.splitlines()]
    manifest = Manifest(
        format=FORMAT,
        version="",
        parent=parent.version if parent else None,
        reason=reason,
        note="\n".join(dict.fromkeys(notes)),
        model_written=_model_written(lessons, earlier),
        lessons=len(lessons),
        probes=len(refs),
        settings=_portable({**(parent.manifest.settings if parent else {}), **settings}),
        models=_portable({**(parent.manifest.models if parent else {}), **models}),
        prompts={**(parent.manifest.prompts if parent else {}), **prompts},
        embedder=recipe.but(model=_relative(recipe.model, root)),
        dedup_model=_relative(dedup_model, root),
        funnel=funnel,
        ancestors={
            version: checksum
            for each in earlier
            for version, checksum in (*each.ancestors.items(), (each.version, each.checksum))
        },
        source_tasks=_tasks(failures),
        probe_tasks=_tasks(refs, *(each.probe_tasks for each in earlier)),
        files=_checksums(files),
    )
    if same := _already_published(name, manifest, root):
        log.info("%s already holds these lessons, so no version was written.", same.version)
        return same

    vectors = retrieval_vectors(lessons, refs, probes, recipe, parents)
    if meanings is None:
        known = known_meanings(parents, dedup_model)
        if all(lesson.gist in known for lesson in lessons):
            meanings = gist_vectors(lessons, dedup_model, known)
    if meanings is not None:
        vectors[folders.MEANINGS] = meanings
    files |= {file: _npy(rows) for file, rows in vectors.items()}
    manifest = manifest.but(files=_checksums(files))
    return Library(folders.write_version(name, manifest, files, root))


def shared_probes(libraries: Sequence[Library]) -> list[ProbeRef]:
    """The first library's probes, then those that each later one adds."""
    probes: list[ProbeRef] = []
    for library in libraries:
        seen = {probe.content_hash for probe in probes}
        probes += [probe for probe in library.probes if probe.content_hash not in seen]
    return probes


def model_name(model: str) -> str:
    """One spelling for a model's folder."""
    return str(Path(model).resolve()) if Path(model).is_dir() else model


def _json_lines(rows: Iterable[object]) -> bytes:
    return b"".join(to_json(row) + b"\n" for row in rows)


def _checksums(files: Mapping[str, bytes]) -> dict[str, str]:
    return {file: folders.sha256(content) for file, content in files.items()}


def _dropped_row(entry: Dropped) -> dict[str, Any]:
    return entry.model_dump() | {"lesson": entry.lesson and lesson_row(entry.lesson)}


def _check(lessons: Sequence[Lesson], probes: Sequence[ProbeRef], meanings: Quantised | None) -> None:
    if len({lesson.id for lesson in lessons}) < len(lessons):
        raise ValueError("two lessons have the same id: deduplicate them first")
    if any(len(lesson.probe_results) not in (0, len(probes)) for lesson in lessons):
        raise ValueError(f"a lesson's probe results are not for these {len(probes)} probes")
    if meanings is not None and (len(meanings) != len(lessons) or meanings.dtype != np.int16):
        raise ValueError("meanings needs one quantised row for each lesson")


def _recipe(parents: Sequence[Library], model: str | None, keeps_probes: bool) -> Embedder:
    model = model and model_name(model)
    if parents and model in (None, parents[0].embedder.model):
        recipe = parents[0].embedder
    else:
        recipe = Embedder(model=model or RETRIEVAL_MODEL)
    for library in parents:
        if keeps_probes and library.probes and library.embedder != recipe:
            raise InputError(
                f"The probes of {library.version} were embedded with {library.embedder.model} and their "
                f"text is not stored, so they cannot serve {recipe.model}. Export that library, then import "
                "it with --embedder."
            )
    return recipe


def _failures(
    parents: Sequence[Library], lessons: Sequence[Lesson], dropped: Sequence[Dropped]
) -> list[Source]:
    drafts = [entry.lesson for entry in dropped if entry.lesson]
    named = [source for library in parents for source in library.sources]
    named += [source for lesson in (*lessons, *drafts) for source in lesson.sources if source.attempt]
    named += [entry.source for entry in dropped if entry.source]
    distinct = {(each.attempt, each.content_hash, each.curator): each for each in named}
    return [distinct[key].unchecked() for key in sorted(distinct)]


def _tasks(cases: Iterable[Source | ProbeRef], *inherited: Iterable[str]) -> tuple[str, ...]:
    names = {name for case in cases for name in (case.instance_id, case.task_hash) if name}
    return tuple(sorted(names.union(*inherited)))


def _model_written(lessons: Sequence[Lesson], earlier: Sequence[Manifest]) -> tuple[str, ...]:
    parts = {
        "lessons": any(source.curator for lesson in lessons for source in lesson.sources),
        "probe results": any(lesson.probe_results for lesson in lessons),
    }
    inherited = {part for manifest in earlier for part in manifest.model_written}
    return tuple(part for part, by_model in parts.items() if by_model or part in inherited)


def _portable(value: Any) -> Any:
    """JSON data in which an absolute path has become its last part."""
    match value := to_jsonable_python(value):
        case dict():
            return {key: _portable(item) for key, item in value.items()}
        case list():
            return [_portable(item) for item in value]
        case str() if Path(value).is_absolute():
            return Path(value).name
    return value


def _relative(model: str, root: Path) -> str:
    """A model's folder as a version in `root` sees it; a name stays as it is."""
    if not (Path(model).is_absolute() or Path(model).is_dir()):
        return model
    return "../" + Path(os.path.relpath(Path(model).resolve(), root.resolve())).as_posix()


def _already_published(name: str, new: Manifest, root: Path) -> Library | None:
    """The newest version, if it is this one, or is a parent to which this one would add nothing."""
    folder = folders.newest(name, root)
    if folder is None:
        return None
    with suppress(InputError):  # A damaged version is no reason to lose a new one.
        last = Library(folder)
        old = last.manifest
        changed = {file for file, checksum in new.files.items() if old.files[file] != checksum}
        if new.ancestors == old.ancestors | {old.version: old.checksum}:
            drops_nothing = new.files[folders.DROPPED] == folders.sha256(b"")
            same = not changed or (changed == {folders.DROPPED} and drops_nothing)
        else:
            same = not changed and new.ancestors == old.ancestors
        if same and (new.embedder, new.note, new.categories) == (old.embedder, old.note, old.categories):
            return last
    return None


def _npy(rows: Quantised) -> bytes:
    file = io.BytesIO()
    np.save(file, np.ascontiguousarray(rows, "<i2"), allow_pickle=False)
    return file.getvalue()
