"""Every public estimator, inside scikit-learn's own tools."""

import pickle

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import coview
from tests.support.blobs import blobs

WIDTHS = [4, 3]


@pytest.fixture(params=[name for name in coview.__all__ if name.endswith("Classifier")])
def make(request):
    return getattr(coview, request.param)


def marked(y):
    return np.nan_to_num(y, nan=-1).astype(int)


@pytest.mark.slow
def test_it_passes_scikit_learns_checks(make):
    outcomes = check_estimator(make(), on_skip=None)
    assert sum(outcome["status"] == "passed" for outcome in outcomes) > 40


def test_minus_one_is_a_class_unless_it_is_said_to_mean_unlabelled(make):
    Xs, y, truth = blobs(spread=0.6)
    assert make().fit(Xs, marked(y)).classes_.tolist() == [-1, 0, 1, 2]
    model, usual = make(unlabelled=-1).fit(Xs, marked(y)), make().fit(Xs, y)
    assert model.classes_.tolist() == [0, 1, 2]
    assert model.transduction_.dtype == truth.dtype
    np.testing.assert_allclose(model.predict_proba(Xs), usual.predict_proba(Xs))


@pytest.mark.parametrize("kind", [object, str])
def test_minus_one_may_stand_among_strings(make, kind):
    Xs, y, truth = blobs()
    words = np.array(["pear", "fig", "lime", -1], object)
    model = make(unlabelled=-1).fit(Xs, words[marked(y)].astype(kind))
    assert (model.transduction_ == words[truth]).all()


@pytest.mark.parametrize(
    "columns", [WIDTHS, np.array(WIDTHS), [slice(4), slice(4, None)], [range(4), [4, 5, -1]]]
)
def test_one_table_is_as_good_as_a_list_of_views(make, columns):
    Xs, y, _ = blobs(spread=0.6)
    Xs[1][::5] = np.nan
    model, shares = make(view_columns=columns).fit(np.hstack(Xs), y), make().fit(Xs, y)
    assert (model.n_features_in_, model.n_features_) == (7, WIDTHS)
    for given in (np.hstack(Xs), Xs):
        np.testing.assert_allclose(model.predict_proba(given), shares.predict_proba(Xs), atol=1e-4)


def test_a_table_is_one_view_by_default_and_a_stack_is_several(make):
    (X, _), y, _ = blobs()
    model = make().fit(X, y)
    assert model.n_features_ == [4]
    assert model.fit(np.stack([X, X]), y).n_features_ == [4, 4]
    assert not hasattr(model, "n_features_in_")


@pytest.mark.parametrize(
    "columns",
    [[4, 4], [8, -1], [], 7, "ab", [4, [4, 5]], [[0], [7]], [[0], []], [slice(4), slice(4, 9)]],
)
def test_columns_that_do_not_fit_are_refused(make, columns):
    Xs, y, _ = blobs()
    with pytest.raises(ValueError, match="view_columns"):
        make(view_columns=columns).fit(np.hstack(Xs), y)


def test_the_score_leaves_out_unlabelled_rows(make):
    Xs, y, _ = blobs()
    model, wrong = make(unlabelled=-1).fit(Xs, y), marked(y)
    wrong[:3] = 0
    assert model.score(Xs, y) == 1
    assert model.score(Xs, wrong) == pytest.approx(10 / 12)
    assert model.score(Xs, wrong, np.arange(len(y)) > 1) == pytest.approx(9 / 10)
    with pytest.raises(ValueError, match="at least one label"):
        model.score(Xs, y * np.nan)


def test_it_is_cross_validated_in_a_pipeline_with_missing_views_and_labels(make):
    Xs, y, _ = blobs()
    Xs[1][::4] = np.nan
    pipeline = make_pipeline(StandardScaler(), make(view_columns=WIDTHS, unlabelled=-1))
    scores = cross_val_score(pipeline, np.hstack(Xs), marked(y), cv=2, error_score="raise")
    assert scores.tolist() == [1, 1]


def test_a_grid_search_finds_the_columns_that_tell(make):
    Xs, y, truth = blobs(labels=24)
    X = np.hstack([np.random.default_rng(1).normal(size=(len(y), 2)), *Xs])
    grid = {"view_columns": [[[0], [1]], [slice(2, 6), slice(6, 9)]]}
    search = GridSearchCV(make(unlabelled=-1), grid, cv=2, error_score="raise").fit(X, marked(y))
    assert search.best_index_ == 1
    assert (search.predict(X) == truth).all()


def test_declared_classes_have_columns_before_they_have_examples():
    Xs, y, truth = blobs()
    X, y, early = np.hstack(Xs), marked(y), truth != 1
    model = coview.HBCTClassifier(view_columns=WIDTHS, unlabelled=-1)
    model.partial_fit(X[early], y[early], classes=np.unique(y))
    assert model.classes_.tolist() == [0, 1, 2]
    shares = model.predict_proba(X[early])
    assert not shares[:, 1].any()
    assert (shares.argmax(axis=1) == truth[early]).all()
    assert (model.partial_fit(X[~early], y[~early]).predict(X) == truth).all()


def test_declared_classes_are_kept_to_until_the_next_fit():
    Xs, _, truth = blobs()
    model = coview.HBCTClassifier().partial_fit(Xs, truth, classes=[2, 1, 0])
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match="the label 3 is not in classes"):
        model.partial_fit(Xs, truth + 1)
    with pytest.raises(ValueError, match=r"classes must stay \[0, 1, 2\]"):
        model.partial_fit(Xs, truth, classes=[0, 1, 2, 3])
    assert pickle.dumps(model) == before
    assert model.fit(Xs, truth + 1).classes_.tolist() == [1, 2, 3]
    with pytest.raises(ValueError, match="the label 1 is not in classes"):
        model.partial_fit(Xs, truth + 2, classes=[2, 3, 4])
