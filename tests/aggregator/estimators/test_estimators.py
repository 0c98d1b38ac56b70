"""The contract that every public estimator keeps."""

import doctest
import pickle
import sys

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import coview
from tests.support.blobs import Cosine, blobs

NAMES = [name for name in coview.__all__ if name.endswith("Classifier")]

WITH_KERNELS = [getattr(coview, name) for name in NAMES if name != "FilterCoTrainingClassifier"]


@pytest.fixture(params=NAMES)
def make(request):
    return getattr(coview, request.param)


def test_it_labels_the_rows_it_was_given_and_new_ones(make):
    (Xs, y, truth), (fresh, _, answers) = blobs(), blobs(seed=1)
    model = make().fit(Xs, y)
    assert model.classes_.tolist() == [0, 1, 2]
    assert (model.transduction_ == truth).all()
    assert model.score(fresh, answers) == 1
    shares = model.predict_proba(fresh)
    assert shares.min() >= 0
    np.testing.assert_allclose(shares.sum(axis=1), 1)


def test_a_clone_and_a_pickle_answer_alike(make):
    Xs, y, _ = blobs(spread=0.6)
    model = make(kernels=[coview.Rbf(4.0), None]).fit(Xs, y)
    assert not hasattr(clone(model), "classes_")
    for twin in (clone(model).fit(Xs, y), pickle.loads(pickle.dumps(model))):
        np.testing.assert_allclose(twin.predict_proba(Xs), model.predict_proba(Xs))


def test_predicting_changes_nothing_and_rows_do_not_affect_each_other(make):
    Xs, y, _ = blobs(spread=0.6)
    model = make().fit(Xs, y)
    before, shares = pickle.dumps(model), model.predict_proba(Xs)
    np.testing.assert_allclose(model.predict_proba([X[-1:] for X in Xs]), shares[-1:], atol=1e-9)
    assert pickle.dumps(model) == before
    np.testing.assert_equal((Xs, y), blobs(spread=0.6)[:2])


def test_views_may_be_missing(make):
    Xs, y, truth = blobs()
    Xs[1][::2] = np.nan
    Xs[0][[0, -2]] = np.nan
    model = make().fit([*Xs, np.full((len(y), 2), np.nan)], y)
    shares = model.predict_proba([*Xs, np.ones((len(y), 2))])
    assert (model.transduction_ == truth)[1:-2].all()
    assert (shares.argmax(axis=1) == truth)[1:-2].all()
    blank = [np.full((1, width), np.nan) for width in model.n_features_]
    np.testing.assert_allclose(model.predict_proba(blank), 1 / 3)


@pytest.mark.parametrize("none", [None, np.nan])
def test_labels_may_be_strings(make, none):
    Xs, y, truth = blobs()
    words = np.array(["pear", "fig", "nan"])[truth]
    model = make().fit(Xs, [none if np.isnan(k) else str(w) for k, w in zip(y, words, strict=True)])
    assert model.classes_.tolist() == ["fig", "nan", "pear"]
    assert (model.predict(Xs) == words).all()


@pytest.mark.parametrize("labels", [1, 3])
def test_one_label_a_class_or_one_class_is_enough(make, labels):
    Xs, y, truth = blobs(labels=labels)
    assert (make().fit(Xs, y).predict(Xs) == truth % labels).all()


def test_one_view_and_constant_columns_are_enough(make):
    Xs, y, truth = blobs()
    X = np.column_stack([Xs[0], np.ones(len(y))])
    assert (make().fit([X], y).transduction_ == truth).all()
    assert np.isfinite(make().fit([X * 0], y).predict_proba([X])).all()


@pytest.mark.parametrize("make", WITH_KERNELS)
def test_a_kernel_of_ones_own_is_used(make):
    """The class lies in the direction. Lengths vary a thousandfold, and cosines are negative."""
    Xs, y, truth = blobs()
    rng = np.random.default_rng(0)
    Xs = [(X - X.mean(axis=0)) * 10 ** rng.uniform(-2, 1, (len(X), 1)) for X in Xs]
    assert (make(kernels=[Cosine(), Cosine()]).fit(Xs, y).predict(Xs) == truth).all()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda Xs, y: ([], y), "list of 2-D arrays"),
        (lambda Xs, y: ([Xs[0][:, 0], Xs[1]], y), "list of 2-D arrays"),
        (lambda Xs, y: (Xs[0][:, 0], y), "Expected 2D array"),
        (lambda Xs, y: ([Xs[0], Xs[1][1:]], y), "same number of rows"),
        (lambda Xs, y: ([Xs[0], Xs[1] * [1, np.nan, 1]], y), "view 1, row 0"),
        (lambda Xs, y: ([Xs[0], Xs[1] * np.inf], y), "view 1, row 0"),
        (lambda Xs, y: (Xs, y[1:]), "y must have the shape"),
        (lambda Xs, y: (Xs, y * np.nan), "at least one label"),
    ],
)
def test_bad_arrays_are_refused(make, spoil, message):
    with pytest.raises(ValueError, match=message):
        make().fit(*spoil(*blobs()[:2]))


def test_misuse_is_refused(make):
    Xs, y, _ = blobs()
    with pytest.raises(NotFittedError):
        make().predict(Xs)
    with pytest.raises(ValueError, match="columns"):
        make().fit(Xs, y).predict(Xs[:1])
    for kernels in ([None], ["rbf", "rbf"], coview.Rbf()):
        with pytest.raises(ValueError, match="each of 2 views"):
            make(kernels=kernels).fit(Xs, y)


def test_its_docstring_example_runs(make):
    outcome = doctest.testmod(sys.modules[make.__module__])
    assert outcome.attempted
    assert not outcome.failed


def test_partial_fit_learns_from_batches_and_takes_new_classes():
    Xs, y, truth = blobs()
    model, old = coview.HBCTClassifier(), truth > 0
    assert model.partial_fit([X[old] for X in Xs], y[old]).classes_.tolist() == [1, 2]
    model.partial_fit([X[~old] for X in Xs], y[~old])
    assert model.classes_.tolist() == [0, 1, 2]
    assert (model.transduction_ == 0).all()
    fresh, _, answers = blobs(seed=1)
    assert (model.partial_fit(fresh, y * np.nan).transduction_ == answers).all()
    assert (model.predict(Xs) == truth).all()


@pytest.mark.parametrize("name", ["HBCTClassifier", "PublishedHBCTClassifier"])
@pytest.mark.parametrize("high", [100, np.inf])
def test_known_noise_decides_which_view_is_trusted(name, high):
    Xs, y, truth = blobs()
    model = getattr(coview, name)
    torn = [Xs[0], np.roll(Xs[1], 1, axis=0)]
    fitted = model().fit(Xs, y)
    assert (fitted.predict(torn, np.tile([0.01, high], (len(y), 1))) == truth).all()
    assert (fitted.predict(torn, np.tile([high, 0.01], (len(y), 1))) == np.roll(truth, 1)).all()

    wrong = (np.arange(len(y)) // 3 % 2 == 1)[:, None]  # labelled rows among them
    noise = np.where(wrong, [0.01, high], 0.01)
    fitted = model().fit([Xs[0], np.where(wrong, torn[1], Xs[1])], y, noise)
    assert (fitted.transduction_ == truth).all()
    with pytest.raises(ValueError, match="noise must be variances"):
        fitted.predict(Xs, -noise)


def test_among_many_weak_views_the_weakest_are_not_taken_for_spoiled():
    rng, truth = np.random.default_rng(0), np.arange(200) % 5
    Xs = [rng.normal(size=(5, 6))[truth] + rng.normal(0, 1.6, (200, 6)) for _ in range(6)]
    y = np.where(np.arange(200) < 25, truth, np.nan)
    wary, trusting = (
        np.mean(coview.HBCTClassifier(indicators=on).fit(Xs, y).transduction_ == truth)
        for on in (True, False)
    )
    assert wary > trusting - 0.025 > 0.8
