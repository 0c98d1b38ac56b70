import pickle

import numpy as np
import pytest

from coview.hbct import dense
from coview.hbct.tuning import view_grams
from tests.support.week import THINGS, days


@pytest.mark.slow
def test_after_a_week_memory_is_flat_and_the_solver_is_exact():
    sizes = [len(pickle.dumps((rig := day).core)) for day in days(7)]
    assert sum(sizes[-3:]) < 1.05 * sum(sizes[:3])  # single days differ, as the window does
    learner = rig.zone.fitted_model().learner
    assert (len(learner.window), rig.visit(THINGS[3]).label) == (100, THINGS[3])

    learner, count = rig.zone.fitted_model().learner, len(learner.examples)
    samples = [*learner.examples.values(), *learner.window.values()]
    grams = view_grams(learner.parameters.kernels, [sample.points for sample in samples])
    loose = learner.looseness * (np.arange(len(samples)) >= count)
    noises = [
        np.where(present, learner.parameters.noise[view] + loose, np.inf)
        for view, (_, present) in grams.items()
    ]
    labels = [getattr(sample, "label", None) or sample.hunch for sample in samples]
    targets = np.array([[label == name for name in learner.classes] for label in labels], float)
    consensus = dense.consensus_kernel([kernel for kernel, _ in grams.values()], noises)
    mean, _ = dense.posterior(
        consensus, targets, np.where(np.arange(len(samples)) < count, 1e-3, 1)
    )
    np.testing.assert_allclose(
        [learner.scores_of(key) for key in learner.window], mean[count:], rtol=0, atol=1e-6
    )
