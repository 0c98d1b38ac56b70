"""Picks a varied, class-balanced subset when there are more examples than room."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import chain, islice, zip_longest

import numpy as np

from coview.hbct.arrays import Array
from coview.hbct.kernels import squared_distance

_MOST_AT_ONCE = 2_000


def distance(a: Mapping[str, Array], b: Mapping[str, Array]) -> float:
    """The largest squared distance in any view. A view that only one has counts as 1."""
    apart = [squared_distance(a[view], b[view]) for view in a.keys() & b.keys()]
    return max([*apart, float(a.keys() != b.keys())])


def distances(samples: Sequence[Mapping[str, Array]]) -> Array:
    """`distance` between every two. Equal samples tie exactly."""
    apart = np.zeros((len(samples), len(samples)))
    for view in {view for sample in samples for view in sample}:
        has = np.array([view in sample for sample in samples])
        own = (has[:, None] != has).astype(float)
        x = np.array([sample[view] for sample in samples if view in sample])
        own[has[:, None] & has] = np.ravel([np.vecdot(step := x - row, step) for row in x])
        np.maximum(apart, own, out=apart)
    return apart


def varied(samples: Sequence[Mapping[str, Array]], labels: Sequence[str], room: int) -> list[int]:
    """Indices of at most `room` samples. Classes take turns; each offers its least alike."""
    if len(samples) <= room:
        return list(range(len(samples)))
    by_class: dict[str, list[int]] = {}
    for index, label in enumerate(labels):
        by_class.setdefault(label, []).append(index)
    offers = [
        [indices[i] for i in farthest_first([samples[i] for i in indices], room)]
        for indices in by_class.values()
    ]
    return in_turns(offers, room)


def in_turns(offers: Sequence[Sequence[int]], room: int) -> list[int]:
    """The first of each offer, then the second of each, until there is no room."""
    turns = (index for index in chain.from_iterable(zip_longest(*offers)) if index is not None)
    return sorted(islice(turns, room))


def farthest_first(samples: Sequence[Mapping[str, Array]], most: int) -> list[int]:
    """Starts from the newest."""
    stacks = []
    for view in sorted({view for sample in samples for view in sample}):
        blank = np.zeros_like(next(sample[view] for sample in samples if view in sample))
        x = np.array([sample.get(view, blank) for sample in samples])
        stacks.append((x, (x * x).sum(1), np.array([view in sample for sample in samples])))

    def apart(rows: slice) -> Array:
        each = (
            np.where(
                has[rows, None] & has,
                squares + squares[rows, None] - 2 * (x[rows] @ x.T),
                has[rows, None] != has,
            )
            for x, squares, has in stacks
        )
        return np.asarray(reduce(np.maximum, each))

    # All at once is far quicker, and fits in memory for as many as are usual.
    table = apart(slice(None)) if len(samples) <= _MOST_AT_ONCE else None
    order, nearest = [len(samples) - 1], np.full(len(samples), np.inf)
    while len(order) < min(most, len(samples)):
        last = order[-1]
        row = apart(slice(last, last + 1))[0] if table is None else table[last]
        nearest = np.minimum(nearest, row)
        nearest[last] = -np.inf
        order.append(int(nearest.argmax()))
    return order
