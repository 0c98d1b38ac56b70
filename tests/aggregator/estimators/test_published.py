"""The paper's noise model and baselines, against its equations."""

import numpy as np
import pytest

import coview
from coview.estimators import search
from coview.estimators.noise_levels import consensus_model
from coview.hbct.confidence import USUAL_SHARPNESS, probabilities, relative
from coview.hbct.kernels import gram
from tests.support.blobs import blobs

Published = coview.PublishedHBCTClassifier
KERNELS = [coview.Rbf(4.0)] * 2


def occluded(rows=90, labels=24):
    """In 6 of 7 rows, one view shows a background. Also returns which."""
    Xs, y, truth = blobs(rows=rows, labels=labels, spread=0.4)
    turn, rng = np.arange(rows) % 7, np.random.default_rng(0)
    blocked = np.column_stack([turn < 3, turn > 3])
    for X, where in zip(Xs, blocked.T, strict=True):
        X[where] = rng.normal(-2, 0.1, X[where].shape)
    return Xs, y, truth, blocked


def test_labelled_occlusions_spread_to_their_neighbours_and_beat_one_level():
    Xs, y, truth, blocked = occluded()
    model = Published().fit(Xs, y, levels=np.where(np.isnan(y)[:, None], np.nan, blocked))
    assert (model.levels_ == blocked).all()
    assert (model.variances_[:, 1] > 10 * model.variances_[:, 0]).all()
    assert (model.transduction_ == truth).mean() > 0.97
    assert model.score(Xs, truth) > 0.97
    assert model.score(Xs, truth) >= coview.BayesianCoTrainingClassifier().fit(Xs, y).score(
        Xs, truth
    )


def test_one_level_is_bayesian_co_training():
    Xs, y, _ = blobs(spread=0.8)
    one = Published().fit(Xs, y, levels=np.zeros((len(y), 2)))
    expected = coview.BayesianCoTrainingClassifier().fit(Xs, y).predict_proba(Xs)
    np.testing.assert_allclose(one.predict_proba(Xs), expected)


@pytest.mark.parametrize("tuning", ["cross-validation", "likelihood"])
def test_with_a_level_for_each_sample_the_wrong_one_is_found(tuning):
    Xs, y, _ = blobs(rows=30, labels=30)
    Xs[1][4] = Xs[1][5]
    model = Published(KERNELS, tuning).fit(Xs, y, levels=np.tile(np.arange(30), (2, 1)).T)
    assert model.variances_.shape == (2, 30)
    assert model.variances_[1, 4] > 10 * np.median(model.variances_[1])


def test_a_full_covariance_gives_equations_6_and_9():
    Xs, y, truth = blobs(rows=21, spread=0.8)
    roots = np.random.default_rng(0).normal(0, 0.2, (2, 21, 40))
    noise = roots @ roots.mT
    noise[:, -1, :-1] = noise[:, :-1, -1] = 0
    inv = np.linalg.inv
    consensus = inv(sum(inv(gram(KERNELS[0], X, X) + A) for X, A in zip(Xs, noise, strict=True)))
    mean = consensus[:, :12] @ inv(consensus[:12, :12] + 1e-3 * np.eye(12)) @ np.eye(3)[truth[:12]]
    assert (Published(KERNELS).fit(Xs, y, noise).transduction_ == mean.argmax(axis=1)).all()
    model = Published(KERNELS).fit([X[:-1] for X in Xs], y[:-1], noise[:, :-1, :-1])
    np.testing.assert_allclose(
        model.predict_proba([X[-1:] for X in Xs], [noise[:, -1, -1]]),
        probabilities(relative(mean[-1:]), USUAL_SHARPNESS),
    )


def test_one_against_one_votes_among_pairs():
    Xs, y, _ = blobs(spread=1.0)
    votes = np.zeros((len(y), 3))
    for other in range(3):
        pair = Published(KERNELS, None).fit(Xs, np.where(y == other, np.nan, y))
        votes[np.arange(len(y)), pair.predict(Xs).astype(int)] += 1
    model, clear = Published(KERNELS, None, "one-against-one").fit(Xs, y), votes.max(axis=1) == 2
    assert clear.mean() > 0.5
    assert (model.predict(Xs) == votes.argmax(axis=1))[clear].all()
    assert (model.transduction_ == model.predict(Xs)).mean() > 0.8


@pytest.mark.parametrize("by_likelihood", [False, True])
def test_the_gradients_are_exact(by_likelihood):
    Xs, y, _, blocked = occluded(rows=30, labels=15)
    Xs[0][[2, 20]] = Xs[1][20] = np.nan
    batch = Published()._batch(Xs, y, None)
    model = consensus_model(batch, np.where(batch.present, 1, np.inf).T, blocked.astype(int))
    criterion = search.cross_validation(batch.truth, batch.groups)
    criterion = search.likelihood(batch.truth) if by_likelihood else criterion
    values = np.array([1.5, 0.7, 0.1, 2, 0.3, 5])
    covariance, chain = model(values)
    losses = [
        [criterion(model(values * np.exp(sign * step))[0])[0] for sign in (-1, 1)]
        for step in 1e-5 * np.eye(6)
    ]
    np.testing.assert_allclose(chain(criterion(covariance)[1]), np.diff(losses)[:, 0] / 2e-5, 1e-4)


def test_near_copies_are_not_used_to_score_each_other():
    truth = np.repeat([0, 1], 4)
    assert search.cross_validation(truth, np.arange(8))
    assert not search.cross_validation(truth, truth)


def test_kernel_combination_weighs_a_useless_view_down():
    Xs, y, _ = blobs(labels=30)
    Xs[1] = np.random.default_rng(0).normal(size=Xs[1].shape)
    assert coview.KernelCombinationClassifier().fit(Xs, y).weights_[0] > 0.9


def test_the_filter_finds_a_background():
    Xs, y, _, blocked = occluded()
    clean = blobs(seed=1, rows=90, spread=0.4)[0]
    Xs = [np.vstack(halves) for halves in zip(Xs, clean, strict=True)]
    model = coview.FilterCoTrainingClassifier().fit(Xs, np.append(y, y * np.nan))
    assert model.foreground_[:90][blocked].mean() < 0.1
    assert model.foreground_[90:].mean() > 0.6


@pytest.mark.parametrize(
    ("options", "given", "message"),
    [
        ({"tuning": "grid"}, {}, "tuning must be"),
        ({"multiclass": "ovo"}, {}, "multiclass must be"),
        ({"variances": 0}, {}, "variances must lie"),
        ({"variances": [1, 2]}, {"levels": np.full((45, 2), 2)}, "each of the 3 levels"),
        ({}, {"levels": np.full((45, 2), 0.5)}, "whole numbers"),
        ({}, {"levels": np.zeros(45)}, r"shape \(45, 2\)"),
        ({}, {"levels": np.zeros((45, 2)), "noise": np.ones((45, 2))}, "not both"),
        ({}, {"noise": -np.ones((2, 45, 45))}, "positive semi-definite"),
        ({}, {"noise": np.full((45, 2), np.inf)}, "finite noise"),
        ({}, {"groups": [1]}, "groups must have"),
    ],
)
def test_bad_settings_are_refused(options, given, message):
    with pytest.raises(ValueError, match=message):
        Published(**options).fit(*blobs()[:2], **given)
