"""Each method's answers for the rows of a split."""

from functools import cache

import numpy as np

import coview
from tests.benchmarks.cotraining.splits import CLEAN, OCCLUDED

SPLITS = 10


def plain(estimator, **options):
    return lambda s: estimator(kernels=s.kernels, **options).fit(s.Xs, s.y).transduction_


def published(levels=lambda corruption: corruption != CLEAN, **options):
    def answers(s):
        model = coview.PublishedHBCTClassifier(s.kernels, **options)
        return model.fit(s.Xs, s.y, levels=s.known(levels(s.corruption))).transduction_

    return answers


def own_indicators(s):
    """It is told what published HBCT is told: a labelled row's occluded view is left out."""
    blocked = (s.corruption == OCCLUDED) & s.labelled[:, None]
    Xs = [np.where(rows[:, None], np.nan, X) for rows, X in zip(blocked.T, s.Xs, strict=True)]
    return coview.HBCTClassifier(s.kernels).fit(Xs, s.y).transduction_


def filtered(view):
    """The paper reports each view's naive Bayes classifier by itself."""

    def answers(s):
        model = coview.FilterCoTrainingClassifier(s.kernels).fit(s.Xs, s.y)
        return model.predict([X if j == view else X * np.nan for j, X in enumerate(s.Xs)])

    return answers


METHODS = {
    "camera 1": plain(coview.SingleViewGPClassifier, view=0),
    "camera 2": plain(coview.SingleViewGPClassifier, view=1),
    "speech": plain(coview.SingleViewGPClassifier, view=0),
    "gesture": plain(coview.SingleViewGPClassifier, view=1),
    "filter, speech": filtered(0),
    "filter, gesture": filtered(1),
    "kernel combination": plain(coview.KernelCombinationClassifier),
    "summed scores": plain(coview.SummedScoresClassifier),
    "Bayesian co-training": plain(coview.BayesianCoTrainingClassifier),
    "published HBCT": published(),
    "by likelihood": published(tuning="likelihood"),
    "P = 1": plain(coview.BayesianCoTrainingClassifier),
    "P = 2": published(),
    "P = 3": published(lambda corruption: corruption),
    "Coview": own_indicators,
    "Coview, told nothing": plain(coview.HBCTClassifier),
}


@cache
def accuracy(task, method, case):
    """Eq. 10 on the unlabelled rows, as a percentage: its mean and deviation over the splits."""
    splits = (task.split(case, seed) for seed in range(SPLITS))
    rates = [100 * np.mean((METHODS[method](s) == s.truth)[~s.labelled]) for s in splits]
    return np.mean(rates), np.std(rates)
