"""A task and its patch as two vectors.

Published libraries hold probe vectors from this recipe, so a query must keep to it.
"""

import re
from collections.abc import Sequence

import numpy as np

from rubric_miner.embedding import Vectors, embed
from rubric_miner.library.manifest import Embedder
from rubric_miner.records.diffs import split_diff

_ISSUE_FORM = re.compile(r"<!--.{0,2000}?-->|https?://\S+|^ *[-*] \[[ xX]\][^\n]*", re.MULTILINE | re.DOTALL)
_CHANGED_LINE = re.compile(r"^(?!\+\+\+ |--- )[+-](?!\s*(?:import|from) )(.*)", re.MULTILINE)
_WORD = re.compile(r"[^\W_]+")
_ENOUGH = 10_000  # Characters: far more than is embedded.


def embed_cases(embedder: Embedder, pairs: Sequence[tuple[str, str]]) -> tuple[Vectors, Vectors]:
    """Task vectors and patch vectors. A text with nothing to read gives a row of zeros."""
    texts = [text for task, patch in pairs for text in (task_words(task), patch_words(patch))]
    vectors = embed(embedder.model, texts, max_tokens=embedder.case_tokens)
    vectors[np.array([not text for text in texts], bool)] = 0
    return vectors[0::2], vectors[1::2]


def task_words(task: str) -> str:
    """The task without an issue form's comments, links and tick boxes."""
    return _words(_ISSUE_FORM.sub(" ", task[:_ENOUGH])) or _words(task)


def patch_words(patch: str) -> str:
    """The changed lines other than imports, beginning with edits to the project's source files."""
    files = sorted(split_diff(patch), key=lambda file: (file.kind != "source", file.is_new))
    changes = (line for file in files[:20] for line in _CHANGED_LINE.findall(file.text, 0, _ENOUGH))
    return _words(" ".join(changes)) or _words(patch)


def _words(text: str) -> str:
    """Without punctuation, which would take half of the tokens of code."""
    return " ".join(_WORD.findall(text, 0, _ENOUGH))
