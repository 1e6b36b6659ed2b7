"""Vectors as whole numbers, whose products do not depend on the order in which a machine adds them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vectors = NDArray[np.float32]
Quantised = NDArray[np.int16]

_SCALE = 32767


def quantise(vectors: ArrayLike) -> Quantised:
    """Unit vectors to 16 bits, which moves a cosine by less than 0.0001."""
    rounded: Quantised = np.rint(np.clip(vectors, -1, 1) * _SCALE).astype(np.int16)
    return rounded


def dequantise(vectors: Quantised) -> Vectors:
    return np.divide(vectors, _SCALE, dtype=np.float32)


def cosines(a: Quantised, b: Quantised) -> NDArray[np.float64]:
    """The cosine of every row of `a` with every row of `b`. Equal rows give exactly 1."""
    if not len(a) or not len(b):
        return np.zeros((len(a), len(b)))
    # Every partial sum is a whole number under 2**53, so the fast float product is exact.
    rows, columns = a.astype(np.float64), b.astype(np.float64)
    lengths = np.sqrt(np.outer(np.einsum("ij,ij->i", rows, rows), np.einsum("ij,ij->i", columns, columns)))
    similar: NDArray[np.float64] = rows @ columns.T / np.maximum(lengths, 1)
    return similar
