"""One published version, checked and read."""

import io
import logging
import os
import re
from collections.abc import Collection, Iterable
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, TypeVar

from pydantic_core import from_json

from rubric_miner.library import folders
from rubric_miner.library.folders import ROOT
from rubric_miner.library.manifest import Embedder, ProbeRef
from rubric_miner.records.arguments import listed
from rubric_miner.records.errors import InputError
from rubric_miner.records.lessons import Dropped, Lesson, Record, Source, Wording

if TYPE_CHECKING:
    from rubric_miner.embedding import Quantised
    from rubric_miner.library.retrieval import Hit, Retriever

log = logging.getLogger(__name__)

LESSON_ID = re.compile(r"(?:[a-z0-9]+-){0,4}[0-9a-f]{8}")

Mode = Literal["probes", "cosine"]
R = TypeVar("R", bound=Record)


class Headline(NamedTuple):
    id: str
    applicability: float | None
    category: str
    title: str


class Library:
    """An immutable version of a library. Loading one imports neither NumPy nor a model."""

    def __init__(self, path: Path, embedder: str | None = None) -> None:
        self.path = path.resolve()
        self.manifest = folders.read_manifest(path)
        self.version = self.manifest.version
        self.name = folders.split(self.version)[0]
        self.checksum = self.manifest.checksum
        self._files = folders.read_files(path, self.manifest)
        self._embedder = embedder

    @classmethod
    def load(cls, ref: str | Path, root: Path = ROOT, *, embedder: str | None = None) -> Self:
        """Loads a path, a version (`starter-v2`) or a name's newest version, from `root` or the shipped ones.

        `embedder` says where the library's own embedding model is now, if it has moved.
        """
        return cls(folders.find(ref, root), embedder)

    @classmethod
    def of(cls, library: "Library | str | Path", root: Path = ROOT) -> "Library":
        """A library as it is, or the one that a name or path means."""
        return cls.load(library, root) if isinstance(library, str | Path) else library

    def __repr__(self) -> str:
        return f"<Library {self.version}: {self.manifest.lessons} lessons>"

    @cached_property
    def lessons(self) -> tuple[Lesson, ...]:
        return self._records(folders.LESSONS, Lesson)

    @cached_property
    def headlines(self) -> list[Headline]:
        """Enough to list the lessons, and several times quicker to read."""
        rows = map(from_json, self._files[folders.LESSONS].splitlines())
        return [Headline(*values) for values in map(itemgetter(*Headline._fields), rows)]

    @cached_property
    def dropped(self) -> tuple[Dropped, ...]:
        """What went in the making of this version."""
        return self._records(folders.DROPPED, Dropped)

    @cached_property
    def probes(self) -> tuple[ProbeRef, ...]:
        return self._records(folders.PROBES, ProbeRef)

    @cached_property
    def sources(self) -> tuple[Source, ...]:
        """Every failure that it or an ancestor was mined from, whether or not a lesson came of it."""
        return self._records(folders.SOURCES, Source)

    @cached_property
    def source_tasks(self) -> frozenset[str]:
        """The instance ids and task hashes of `sources`."""
        return frozenset(self.manifest.source_tasks)

    @cached_property
    def probe_tasks(self) -> frozenset[str]:
        """The instance ids and task hashes of every probe that it or an ancestor was measured on."""
        return frozenset(self.manifest.probe_tasks)

    @property
    def embedder(self) -> Embedder:
        return self.manifest.embedder.but(model=self._embedder or self._locate(self.manifest.embedder.model))

    @property
    def dedup_model(self) -> str:
        return self._locate(self.manifest.dedup_model)

    @property
    def meanings(self) -> "Quantised | None":
        """The lessons' vectors under `dedup_model`, when they were stored."""
        return self.vectors(folders.MEANINGS) if folders.MEANINGS in self._files else None

    def vectors(self, file: str) -> "Quantised":
        import numpy as np

        vectors: Quantised = np.load(io.BytesIO(self._files[file]), allow_pickle=False)
        return vectors

    def lesson(self, id: str) -> Lesson:
        """The lesson with this id, or the only one whose id begins or ends so."""
        return find_lesson(id, self.lessons, self.version)

    def categories(self, names: Iterable[str]) -> set[str]:
        """The library's spellings of these categories. Case, spaces, hyphens and underscores don't matter."""
        found: set[str] = set()
        for name in listed(names):
            spellings = {category for category in self._categories if _plain(category) == _plain(name)}
            if not spellings:
                real = ", ".join(map(repr, self._categories)) or "none"
                raise InputError(f"{self.version} has no category {name!r}. Its categories: {real}.")
            found |= spellings
        return found

    def retrieve(
        self,
        task: str,
        patch: str = "",
        k: int = 12,
        *,
        categories: Iterable[str] = (),
        mode: Mode = "probes",
    ) -> "list[Hit]":
        """The `k` lessons likeliest to apply to this task and patch, best first."""
        return self.retrieve_many([(task, patch)], k, categories=categories, mode=mode)[0]

    def retrieve_many(
        self,
        pairs: Iterable[tuple[str, str]],
        k: int = 12,
        *,
        categories: Iterable[str] = (),
        mode: Mode = "probes",
    ) -> "list[list[Hit]]":
        """`retrieve` for each (task, patch), on all cores."""
        wanted = self.categories(categories)
        return self.retriever.retrieve(list(pairs), k, wanted, mode)

    @cached_property
    def retriever(self) -> "Retriever":
        from rubric_miner.library.retrieval import Retriever

        return Retriever(self)

    @cached_property
    def _categories(self) -> list[str]:
        return sorted({each.category for each in self.headlines}.union(self.manifest.categories))

    def _records(self, file: str, kind: type[R]) -> tuple[R, ...]:
        return tuple(map(kind.model_validate_json, self._files[file].splitlines()))

    def _locate(self, model: str) -> str:
        return os.path.normpath(self.path / model) if model.startswith("../") else model


def readable_libraries(root: Path = ROOT) -> list[Library]:
    """Every version in `root` or shipped, by name and number. One that cannot be read gets a warning."""
    libraries = []
    for folder in folders.version_folders(root).values():
        try:
            libraries.append(Library(folder))
        except InputError as error:
            log.warning("%s", error)
    return libraries


def find_lesson(id: str, lessons: Collection[Lesson], where: str) -> Lesson:
    found = (
        [lesson for lesson in lessons if lesson.id == id]
        # An imported lesson still answers to the id that its file gave it.
        or [lesson for lesson in lessons if id in lesson.replaces and not LESSON_ID.fullmatch(id)]
        or [
            lesson
            for lesson in lessons
            if len(id) > 5 and (lesson.id.startswith(id) or lesson.id.endswith(id))
        ]
    )
    if len(found) > 1:
        raise InputError(f"{id!r} fits several lessons: {', '.join(lesson.id for lesson in found[:10])}.")
    if not found:
        raise InputError(
            f"No lesson has the id {id!r} in {where}. `rubric-miner library show` lists the ids."
        )
    return found[0]


def lesson_row(lesson: Lesson, *, provenance: bool = True) -> dict[str, Any]:
    """A lesson as JSON data, with its id."""
    fields = None if provenance else {*Wording.model_fields, "applicability"}
    return {"id": lesson.id, **lesson.model_dump(include=fields)}


def _plain(category: str) -> str:
    return "".join(category.casefold().replace("-", " ").replace("_", " ").split())
