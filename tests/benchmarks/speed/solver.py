"""The online solver beside a dense refit."""

import itertools

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from coview.hbct.consensus import Consensus, Member
from coview.hbct.kernels import Rbf, gram
from tests.benchmarks.speed.timing import by_turns, ms

VIEWS, CLASSES, WIDTH, NOISE = "abcd", 10, 64, 0.05
KERNEL = Rbf(2 * WIDTH)
RNG = np.random.default_rng(0)


def member(label=None):
    return Member(
        {view: RNG.normal(size=WIDTH) for view in VIEWS}, dict.fromkeys(VIEWS, NOISE), label
    )


def model_of(size):
    members = [(i, member(str(i % CLASSES) if i < size // 5 else None)) for i in range(size)]
    return Consensus(dict.fromkeys(VIEWS, KERNEL), members, rough=True)


def inverse(matrix):
    return cho_solve(cho_factor(matrix), np.eye(len(matrix)))


def rows():
    model, probe, noise = model_of(500), member(), np.full(len(VIEWS), NOISE)
    points = [
        np.array([m.points[view] for m in (*model.members.values(), probe)]) for view in VIEWS
    ]
    grams = [gram(KERNEL, x, x) + NOISE * np.eye(501) for x in points]  # the refit gets these free
    targets, keys = np.eye(CLASSES)[np.arange(100) % CLASSES], itertools.count(100)

    def refit():
        consensus = inverse(sum(map(inverse, grams)))
        return consensus[-1, :100] @ inverse(consensus[:100, :100] + 1e-3 * np.eye(100)) @ targets

    def predict():
        return model.project(probe.points).fuse(noise).scores

    def turn_over():
        model.evict(key := next(keys))
        model.absorb(key + 400, next(spares))
        predict()  # it may have to round the matrices again, which is the change's cost

    spares = itertools.cycle([member() for _ in range(600)])
    np.testing.assert_allclose(predict(), refit(), atol=1e-4)
    yield "error of single precision in a score", f"{abs(predict() - refit()).max():.0e}", "", ""
    dense, one, both = by_turns(refit, predict, turn_over)
    both -= one
    yield (
        "one prediction, N = 500, 4 views",
        ms(one),
        f"a refit, {ms(dense)}",
        f"{dense / one:.0f} times faster",
    )
    yield "evict and absorb", ms(both), "the same", f"{dense / both:.0f} times faster"

    model = model_of(2000)
    matrices, vector = (
        [RNG.normal(size=(2000, 2000)) for _ in range(len(VIEWS) + 1)],
        RNG.normal(size=2000),
    )
    one, floor = by_turns(predict, lambda: [matrix @ vector for matrix in matrices])
    yield (
        "one prediction, N = 2,000",
        ms(one),
        f"a `gemv` over each matrix, {ms(floor)}",
        f"{one / floor:.2f} times as long",
    )
