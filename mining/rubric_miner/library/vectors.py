"""The vectors of a new version. What an ancestor has embedded is never embedded again."""

from collections.abc import Iterable, Sequence

import numpy as np

from rubric_miner.embedding import Quantised, cosines, embed, quantise
from rubric_miner.library import folders
from rubric_miner.library.cases import embed_cases
from rubric_miner.library.library import Library
from rubric_miner.library.manifest import Embedder, ProbeRef
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.errors import InputError
from rubric_miner.records.lessons import Lesson

Known = dict[str, Quantised]

_SAME_MODEL = 0.999  # Machines differ in the seventh digit, and models in the first or second.


def retrieval_vectors(
    lessons: Sequence[Lesson],
    refs: Sequence[ProbeRef],
    probes: Sequence[Attempt] | None,
    recipe: Embedder,
    parents: Sequence[Library],
) -> dict[str, Quantised]:
    """The vectors of lessons and probes, by file. `probes=None` takes those of `refs` from `parents`."""
    known = _known_vectors(parents, recipe.model)
    if probes or any(lesson.gist not in known for lesson in lessons):
        for library in parents:
            if library.embedder.model == recipe.model:
                check_embedder(library)
    vectors = {folders.LESSON_VECTORS: gist_vectors(lessons, recipe.model, known)}
    files = folders.TASK_VECTORS, folders.PATCH_VECTORS
    if probes is not None:
        cases = embed_cases(recipe, [(probe.problem_statement, probe.model_patch) for probe in probes])
        return vectors | dict(zip(files, map(quantise, cases), strict=True))
    for file in files:
        stored = {
            probe.content_hash: vector
            for library in parents
            for probe, vector in zip(library.probes, library.vectors(file), strict=True)
        }
        vectors[file] = _stack([stored[probe.content_hash] for probe in refs])
    return vectors


def _known_vectors(libraries: Iterable[Library], model: str) -> Known:
    """Retrieval vectors by gist, from those of `libraries` that use `model`."""
    return {
        lesson.gist: vector
        for library in libraries
        if library.embedder.model == model
        for lesson, vector in zip(library.lessons, library.vectors(folders.LESSON_VECTORS), strict=True)
    }


def known_meanings(libraries: Iterable[Library], model: str) -> Known:
    """Dedup vectors by gist, from those of `libraries` that stored them under `model`."""
    return {
        lesson.gist: vector
        for library in libraries
        if library.dedup_model == model and (meanings := library.meanings) is not None
        for lesson, vector in zip(library.lessons, meanings, strict=True)
    }


def gist_vectors(lessons: Sequence[Lesson], model: str, known: Known) -> Quantised:
    missing = [lesson.gist for lesson in lessons if lesson.gist not in known]
    vectors = known | dict(zip(missing, quantise(embed(model, missing)), strict=True))
    return _stack([vectors[lesson.gist] for lesson in lessons])


def _stack(rows: Sequence[Quantised]) -> Quantised:
    return np.stack(rows) if rows else np.zeros((0, 0), np.int16)


def check_embedder(library: Library) -> None:
    """A name or a folder can come to hold other weights, so the model must reproduce a stored vector."""
    model = library.embedder.model
    stored = library.vectors(folders.LESSON_VECTORS)[:1]
    fresh = quantise(embed(model, [lesson.gist for lesson in library.lessons[:1]]))
    if len(stored) and (stored.shape != fresh.shape or cosines(stored, fresh).item() < _SAME_MODEL):
        raise InputError(
            f"{model} does not give the vectors that {library.version} was built with "
            f"({library.manifest.embedder.model}). Use that model, or export the library and import it "
            "with --embedder."
        )
