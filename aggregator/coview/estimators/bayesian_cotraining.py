"""The baseline of one noise level a view."""

from typing import Self

from numpy.typing import ArrayLike

from coview.estimators.published import PublishedHBCTClassifier
from coview.estimators.tables import Views


class BayesianCoTrainingClassifier(PublishedHBCTClassifier):
    """Bayesian co-training, after Yu and others (2007): published HBCT with P = 1.

    Its parameters and attributes are those of `PublishedHBCTClassifier`.

    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> truth = np.arange(60) % 3
    >>> Xs = [rng.normal(truth[:, None], 0.1, (60, 4)) for view in range(2)]
    >>> y = np.where(np.arange(60) < 12, truth, np.nan)
    >>> BayesianCoTrainingClassifier().fit(Xs, y).transduction_[-3:]
    array([0., 1., 2.])
    """

    def fit(  # type: ignore[override]
        self, Xs: Views, y: ArrayLike, *, groups: ArrayLike | None = None
    ) -> Self:
        """Rows that share a value in `groups` are near copies, and are held out together."""
        return super().fit(Xs, y, groups=groups)
