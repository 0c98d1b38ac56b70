"""`HBCTClassifier` beside mvlearn's co-training, which takes two classes and two views.

Needs: pip install --no-deps mvlearn seaborn pandas
"""

import time
from itertools import combinations

import numpy as np
from mvlearn.semi_supervised import CTClassifier

from coview import HBCTClassifier
from tests.benchmarks.data import data_folder


def rows():
    tables = [
        np.loadtxt(data_folder() / f"mfeat/mfeat-{name}.csv", delimiter=",", skiprows=1)
        for name in ("fou", "fac")
    ]
    rng, labels = np.random.default_rng(0), tables[0][:, -1]
    for taught in (2, 10):
        marks = []
        for pair in combinations(range(10), 2):
            chosen = np.column_stack(
                [rng.permutation(np.flatnonzero(labels == digit))[:100] for digit in pair]
            ).ravel()
            Xs, truth = [table[chosen, :-1] for table in tables], np.arange(200) % 2
            y = np.where(np.arange(200) < 2 * taught, truth, np.nan)
            for model in (HBCTClassifier(), CTClassifier(random_state=0)):
                began = time.thread_time()
                model.fit(Xs, y)
                answers = model.predict([X[2 * taught :] for X in Xs])
                marks.append((np.mean(answers == truth[2 * taught :]), time.thread_time() - began))
        (ours, our_time), (theirs, their_time) = np.reshape(marks, (-1, 2, 2)).mean(axis=0)
        yield (
            f"all 45 pairs of digits, {taught} labels a class",
            f"{ours:.1%} in {our_time:.2f} s",
            f"`CTClassifier`, {theirs:.1%} in {their_time:.2f} s",
            f"{our_time / their_time:.1f} times the CPU",
        )
