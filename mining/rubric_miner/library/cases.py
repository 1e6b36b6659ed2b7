"""A task and its patch as vectors. Published probe vectors came from this recipe, so it is part of the format."""

import re
from collections.abc import Sequence

import numpy as np

from rubric_miner.embedding import Vectors, embed
from rubric_miner.library.manifest import Embedder

_FILE_START = re.compile(r"^(?=diff --git )", re.MULTILINE)
_CHANGED_LINE = re.compile(r"^(?!\+\+\+ |--- )[+-](.*)", re.MULTILINE)
_SIDE_FILE = re.compile(r"[/_.](tests?|testing|docs?|md|rst|txt|lock)[/_.\s]")
_WORD = re.compile(r"[^\W_]+")
_ENOUGH = 20_000  # Characters: far more than any window holds.


def embed_cases(embedder: Embedder, pairs: Sequence[tuple[str, str]]) -> tuple[Vectors, Vectors]:
    """Task vectors and patch vectors. A text with nothing to read gives a row of zeros."""
    tasks = _embed(embedder.model, [task_words(task) for task, _ in pairs], embedder.task_tokens)
    patches = _embed(embedder.model, [patch_words(patch) for _, patch in pairs], embedder.patch_tokens)
    return tasks, patches


def task_words(task: str) -> str:
    return _words(task)


def patch_words(patch: str) -> str:
    """The words of the changed lines: edits to source files first, then tests, documents and new files."""
    files = sorted(_FILE_START.split(patch), key=_is_aside)
    return _words(" ".join(_CHANGED_LINE.findall("".join(files)[: 10 * _ENOUGH])) or patch)


def _is_aside(file: str) -> bool:
    return "\nnew file mode " in file[:1000] or bool(_SIDE_FILE.search(file, 0, file.find("\n") + 1))


def _words(text: str) -> str:
    """Without punctuation, which would take half of the tokens of code."""
    return " ".join(_WORD.findall(text, 0, _ENOUGH))


def _embed(model: str, texts: list[str], max_tokens: int) -> Vectors:
    vectors = embed(model, texts, max_tokens=max_tokens)
    vectors[np.array([not text for text in texts], bool)] = 0
    return vectors
