"""Text to unit vectors, and comparisons of them that come out the same on every machine."""

from rubric_miner.embedding.encoders import DEDUP_MODEL, RETRIEVAL_MODEL, embed
from rubric_miner.embedding.exact import Quantised, Vectors, cosines, dequantise, quantise

__all__ = [
    "DEDUP_MODEL",
    "RETRIEVAL_MODEL",
    "Quantised",
    "Vectors",
    "cosines",
    "dequantise",
    "embed",
    "quantise",
]
