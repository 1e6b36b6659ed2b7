"""The embedding models. Each is loaded at its first use, from disk when it is there."""

import logging
import os
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Protocol

import numpy as np

from rubric_miner.embedding.exact import Vectors
from rubric_miner.records.errors import InputError, RubricMinerError
from rubric_miner.records.progress import Tally

log = logging.getLogger(__name__)

DEDUP_MODEL = "sentence-transformers/all-mpnet-base-v2"
RETRIEVAL_MODEL = "sentence-transformers/all-MiniLM-L6-v2"

# The same weights as RETRIEVAL_MODEL, in a form that runs without importing torch.
_ONNX_REPO, _ONNX_REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
_MINILM_TOKENS = 256
_SLOW_BATCH = 100

_loading = Lock()


class Encoder(Protocol):
    def encode(self, texts: list[str], max_tokens: int | None) -> Vectors: ...


def embed(model: str, texts: Iterable[str], *, max_tokens: int | None = None) -> Vectors:
    """One unit row for each text, of which the first `max_tokens` (by default the model's limit) are read.

    `model` is any sentence-transformers name or folder. No texts give an array of shape (0, 0).
    """
    row_of: dict[str, int] = {}
    rows = [row_of.setdefault(text, len(row_of)) for text in texts]
    if not rows:
        return np.zeros((0, 0), np.float32)
    with _loading:
        encoder = _encoder(model)
    # Tokenizers refuse the lone surrogates that JSON lets into a log or a diff.
    vectors = encoder.encode([text.encode(errors="replace").decode() for text in row_of], max_tokens)
    units: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return units[rows]


@cache
def _encoder(model: str) -> Encoder:
    return OnnxMiniLM() if model == RETRIEVAL_MODEL else SentenceTransformer(model)


class OnnxMiniLM:
    """Runs one text a core: nothing is padded, and a vector never depends on its batch."""

    def __init__(self) -> None:
        # Read on import; without it, the runtime reports usage to its makers.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(_onnx_file("tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # The last level takes longer to apply than a cold query runs, and gains this model nothing.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            _onnx_file("onnx/model.onnx"), options, providers=["CPUExecutionProvider"]
        )

    def encode(self, texts: list[str], max_tokens: int | None) -> Vectors:
        limit = min(max_tokens or _MINILM_TOKENS, _MINILM_TOKENS)
        vectors, tally = [], Tally("Embedding texts", len(texts))
        with ThreadPoolExecutor(os.cpu_count()) as cores:
            for vector in cores.map(lambda text: self._encode(text, limit), texts):
                vectors.append(vector)
                tally.advance()
        return np.stack(vectors)

    def _encode(self, text: str, limit: int) -> Vectors:
        words = text.split(maxsplit=limit)[
            :limit
        ]  # Each is at least a token, so the rest would be cut anyway.
        *tokens, end = self._tokenizer.encode(" ".join(words)).ids
        ids = np.array([[*tokens[: limit - 1], end]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: Vectors = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean


def _onnx_file(name: str) -> str:
    from huggingface_hub.constants import HF_HUB_CACHE

    # The hub's documented layout, read directly: importing its client would double a cold start.
    snapshots = Path(HF_HUB_CACHE, f"models--{_ONNX_REPO.replace('/', '--')}", "snapshots")
    if (path := snapshots / _ONNX_REVISION / name).is_file():
        return str(path)
    from huggingface_hub import hf_hub_download

    log.info("Downloading %s of %s, once.", name, _ONNX_REPO)
    try:
        with _quiet():
            return hf_hub_download(_ONNX_REPO, name, revision=_ONNX_REVISION)
    except OSError as error:
        raise RubricMinerError(
            f"Could not download the embedding model {_ONNX_REPO}: {error}\n"
            "Run this once with a network connection, or set HF_HOME to a cache that holds the model."
        ) from error


class SentenceTransformer:
    def __init__(self, model: str) -> None:
        log.info("Loading the embedding model %s.", model)
        with _quiet():
            from sentence_transformers import SentenceTransformer as load
            from transformers.utils.logging import disable_progress_bar, set_verbosity_error

            disable_progress_bar()
            set_verbosity_error()
            try:
                try:
                    self._model = load(model, local_files_only=True)
                except OSError:
                    log.info("Downloading %s, once.", model)
                    self._model = load(model)
            except (OSError, ValueError) as error:
                raise InputError(
                    f"Could not load the embedding model {model}: {error}\n"
                    "Name a sentence-transformers model or folder; a first use needs a network connection."
                ) from error
        self._limit = self._model.max_seq_length
        self._encoding = Lock()

    def encode(self, texts: list[str], max_tokens: int | None) -> Vectors:
        with self._encoding:
            if self._limit < float("inf"):
                self._model.max_seq_length = min(max_tokens or self._limit, self._limit)
            if len(texts) >= _SLOW_BATCH:
                log.info("Embedding %d texts.", len(texts))
            return np.asarray(self._model.encode(texts, show_progress_bar=False), np.float32)


@contextmanager
def _quiet() -> Iterator[None]:
    import huggingface_hub.utils.logging  # noqa: F401  Its first import sets the level that is lowered here.

    for package in ("huggingface_hub", "sentence_transformers"):
        logging.getLogger(package).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        yield
