"""One view's points, a slot each, ready to be compared with a new one."""

import numpy as np

from coview.hbct.arrays import Array
from coview.hbct.kernels import Kernel


class Slots:
    def __init__(self, kernel: Kernel, count: int, first: Array, rough: bool) -> None:
        """`first` is any of its points, and `rough` says whether any column may be."""
        # Rounding costs little if the points lie around zero, where only some kernels let them be.
        self._kernel, self._stationary = kernel, rough and getattr(kernel, "stationary", False)
        self._origin = first * self._stationary
        self._embedded = np.zeros((count, len(kernel.embed(first))))
        self._single: Array | None = None  # a rounded copy, made when it is first needed

    def grow(self, count: int) -> None:
        self._embedded, self._single = np.pad(self._embedded, ((0, count), (0, 0))), None

    def put(self, slots: list[int], points: Array) -> None:
        self._embedded[slots] = embedded = self._kernel.embed(points - self._origin)
        if self._single is not None:
            self._single[slots] = embedded

    def gram(self) -> Array:
        return self._kernel.compare(self._embedded, self._embedded)

    def column(self, point: Array, rough: bool) -> Array:
        """The kernel between the point and each slot; if `rough`, in single precision."""
        probe, known = self._kernel.embed(point - self._origin)[None], self._embedded
        if rough and self._stationary:
            if self._single is None:
                self._single = np.asfortranarray(known, np.float32)
            probe, known = probe.astype(np.float32), self._single
        column: Array = self._kernel.compare(probe, known)[0]
        return column
