"""Sparse histograms on the wire: two bytes for a bin's number, low first, and one for its count."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_ENTRY = np.dtype([("bin", "<u2"), ("count", "u1")])


def pack_counts(counts: NDArray[Any]) -> bytes:
    """Only proportions matter, so counts too large for a byte are all scaled down."""
    bins = np.flatnonzero(counts)
    entries = np.empty(len(bins), _ENTRY)
    entries["bin"], entries["count"] = bins, -(-counts[bins] * 255 // max(255, counts.max()))
    return entries.tobytes()


def unpack_counts(data: bytes, bins: int) -> NDArray[Any]:
    """Of data in which `sparse_fault` finds none."""
    entries = np.frombuffer(data, _ENTRY)
    return np.bincount(entries["bin"], entries["count"], bins)


def sparse_fault(data: bytes, bins: int) -> str:
    """What is wrong with a histogram, if anything."""
    if not data or len(data) % _ENTRY.itemsize:
        return f"expected one or more entries of {_ENTRY.itemsize} bytes, got {len(data)} bytes"
    entries = np.frombuffer(data, _ENTRY)
    numbers = entries["bin"]
    if (numbers[1:] <= numbers[:-1]).any() or not entries["count"].all():
        return "expected bins in rising order, each with a count above 0"
    return f"expected bins below {bins}, got {numbers[-1]}" if numbers[-1] >= bins else ""
