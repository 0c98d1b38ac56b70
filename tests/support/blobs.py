"""Arrays for the estimators."""

import numpy as np


def blobs(seed=0, rows=45, labels=12, spread=0.1):
    """Two views of three classes, which take turns. The first rows are labelled."""
    rng, truth = np.random.default_rng(seed), np.arange(rows) % 3
    Xs = [rng.normal(np.eye(3, width)[truth] * 2, spread) for width in (4, 3)]
    return Xs, np.where(np.arange(rows) < labels, truth, np.nan), truth


class Cosine:
    def embed(self, points):
        return points / np.linalg.norm(points, axis=-1, keepdims=True)

    def compare(self, a, b):
        return a @ b.T
