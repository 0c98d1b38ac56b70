"""Estimators that the released code fitted and pickled answer alike today."""

import pickle

import numpy as np
import pytest

import coview
from tests.release.released import RELEASES
from tests.support.blobs import blobs

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("release", RELEASES[1:], indirect=True)]

ESTIMATORS = [
    "BayesianCoTrainingClassifier",
    "FilterCoTrainingClassifier",
    "HBCTClassifier",
    "KernelCombinationClassifier",
    "PublishedHBCTClassifier",
    "SingleViewGPClassifier",
    "SummedScoresClassifier",
]
CASES = [
    *((name, case) for name in ESTIMATORS for case in ("default kernels", "given kernels")),
    ("HBCTClassifier", "partial_fit"),
]

# Each model is pickled apart, so that one which cannot be loaded does not hide the others.
FIT_AND_PICKLE = """
import copy, pathlib, pickle, sys
import coview

path = pathlib.Path(sys.argv[1])
first, second, third, fresh = pickle.loads(path.read_bytes())
saved = {}
for name in (name for name in coview.__all__ if name.endswith("Classifier")):
    make = getattr(coview, name)
    models = {
        "default kernels": make().fit(*first),
        "given kernels": make(kernels=[coview.Rbf(4.0), coview.PyramidMatch()]).fit(*first),
    }
    if hasattr(make, "partial_fit"):
        models["partial_fit"] = make().partial_fit(*first).partial_fit(*second)
    for case, model in models.items():
        saved[name, case] = facts = {
            "pickle": pickle.dumps(model),
            "transduction": model.transduction_,
            "labels": model.predict(fresh),
            "shares": model.predict_proba(fresh),
        }
        if hasattr(model, "partial_fit"):
            facts["later labels"] = copy.deepcopy(model).partial_fit(*third).predict(fresh)
path.write_bytes(pickle.dumps(saved))
"""


def rows(seed):
    """The second view suits a histogram kernel, and some rows lack it or have it spoiled."""
    (first, second), y, _ = blobs(seed, spread=0.3)
    second = np.abs(second)
    second[20:23], second[30:33] = np.nan, 1
    return [first, second / np.linalg.norm(second, axis=1, keepdims=True)], y


FRESH = rows(3)[0]


def right(labels):
    return np.mean(labels == blobs(3, spread=0.3)[2])


@pytest.fixture(scope="module")
def saved(release, tmp_path_factory):
    path = tmp_path_factory.mktemp("pickles") / "exchange.pickle"
    path.write_bytes(pickle.dumps([rows(0), rows(1), rows(2), FRESH]))
    release.python(FIT_AND_PICKLE, path)
    return pickle.loads(path.read_bytes())


def test_every_released_estimator_is_covered(saved):
    assert saved.keys() == set(CASES)


@pytest.mark.parametrize(("name", "case"), CASES)
def test_it_loads_and_answers_alike(saved, name, case):
    facts = saved[name, case]
    model = pickle.loads(facts["pickle"])
    assert type(model) is getattr(coview, name)
    np.testing.assert_array_equal(model.transduction_, facts["transduction"])
    if name == "HBCTClassifier":  # it weighs the views as today's zones do
        assert right(model.predict(FRESH)) >= right(facts["labels"]) - 0.02
    else:
        np.testing.assert_allclose(model.predict_proba(FRESH), facts["shares"], atol=1e-9)


@pytest.mark.parametrize("case", [case for name, case in CASES if name == "HBCTClassifier"])
def test_it_goes_on_learning(saved, case):
    facts = saved["HBCTClassifier", case]
    model = pickle.loads(facts["pickle"]).partial_fit(*rows(2))
    assert right(model.predict(FRESH)) >= right(facts["later labels"]) - 0.02
