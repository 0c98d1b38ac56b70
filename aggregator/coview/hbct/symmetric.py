"""A symmetric matrix, kept so that using it reads and writes little memory.

Only its upper half is kept, and with no gaps between the columns, which would defeat prefetching.
Updates wait beside it in low-rank form, and are added many at a time. Rough products read a copy in
single precision. That copy is never updated itself: with near copies among the samples, its
rounding errors would grow without bound.
"""

from functools import lru_cache
from typing import Self

import numpy as np
from scipy.linalg import blas, lapack

from coview.hbct.arrays import Array

_MOST_WAITING = 24  # updates


class Symmetric:
    def __init__(self, size: int) -> None:
        self._size, self._packed = size, np.zeros(size * (size + 1) // 2)
        self._single: Array | None = None  # made when it is first needed
        self._vectors, self._weights = np.zeros((0, size)), np.zeros(0)

    @classmethod
    def of(cls, square: Array) -> Self:
        matrix = cls(len(square))
        matrix._packed = lapack.dtrttp(square.T)[0]
        return matrix

    def grow(self, rows: int) -> None:
        self._size += rows
        added = self._size * (self._size + 1) // 2 - len(self._packed)
        self._packed, self._single = np.pad(self._packed, (0, added)), None
        self._vectors = np.pad(self._vectors, ((0, 0), (0, rows)))

    def times(self, vector: Array, rough: bool = False) -> Array:
        product: Array
        if rough:
            if self._single is None:
                self._single = self._packed.astype(np.float32)
            product = blas.sspmv(self._size, 1, self._single, vector)
        else:
            product = blas.dspmv(self._size, 1, self._packed, vector)
        if len(self._weights):
            product = product + (self._weights * self._vectors.dot(vector)).dot(self._vectors)
        return product

    def add(self, weights: Array | float, vectors: Array) -> None:
        """The outer product of each row with itself, so weighted."""
        self._vectors = np.concatenate([self._vectors, vectors.reshape(-1, self._size)])
        self._weights = np.append(self._weights, weights)
        if len(self._weights) >= _MOST_WAITING:
            self._settle()

    def column(self, index: int) -> Array:
        waiting = (self._weights * self._vectors[:, index]).dot(self._vectors)
        return np.asarray(self._packed[_places(self._size, index)] + waiting)

    def set_column(self, index: int, column: Array | float) -> None:
        self._vectors[:, index] = 0
        self._packed[_places(self._size, index)] = column
        if self._single is not None:
            self._single[_places(self._size, index)] = column

    def _settle(self) -> None:
        upper = lapack.dtpttr(self._size, self._packed)[0]
        roots = self._vectors * np.sqrt(abs(self._weights))[:, None]
        for sign in (1, -1):
            if len(alike := roots[sign * self._weights > 0]):
                blas.dsyrk(sign, alike.T, beta=1, c=upper, overwrite_c=True)
        self._packed, self._single = lapack.dtrttp(upper)[0], None
        self._vectors, self._weights = np.zeros((0, self._size)), np.zeros(0)


@lru_cache(maxsize=4)
def _places(size: int, index: int) -> Array:
    """Of a column."""
    rows = np.arange(size)
    later = np.maximum(rows, index)
    return np.asarray(later * (later + 1) // 2 + np.minimum(rows, index))
