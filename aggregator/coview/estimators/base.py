"""What lets every estimator be used with scikit-learn's tools, which split one table by rows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, column_or_1d, validate_data

from coview.estimators.inputs import check_labels, check_views
from coview.estimators.tables import ViewColumns, Views, is_table, split
from coview.hbct.arrays import Array

Marker = int | float | str | None


class MultiViewClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A subclass takes these two parameters, and reads all its input through these methods."""

    view_columns: ViewColumns | None
    unlabelled: Marker

    def score(self, X: Views, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy over the rows that have a label."""
        answers = self.predict(X)
        labelled, labels = check_labels(_flat(y), len(answers), self.unlabelled)
        if not labelled.any():
            raise ValueError("y needs at least one label to score against")
        weights = None if sample_weight is None else np.asarray(sample_weight)[labelled]
        return float(accuracy_score(labels, answers[labelled], sample_weight=weights))

    def _read_views(self, Xs: Views, first: bool = False) -> list[Array]:
        """Unless they are the `first`, they must have the columns that were fitted."""
        if is_table(Xs):
            table = validate_data(self, Xs, reset=first, dtype=float, ensure_all_finite="allow-nan")
            Xs = split(table, self.view_columns)
        elif first:
            for name in ("n_features_in_", "feature_names_in_"):
                self.__dict__.pop(name, None)
        return check_views(Xs, None if first else self.n_features_)

    def _read_labels(self, y: ArrayLike, rows: int) -> tuple[Array, Array]:
        """Which rows have a label, and those labels."""
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None")
        labelled, labels = check_labels(_flat(y), rows, self.unlabelled)
        if hasattr(self, "n_features_in_"):  # with a list of views, any number has always done
            assert_all_finite(labels, input_name="y")
            check_classification_targets(labels)
        return labelled, labels


def _flat(y: Any) -> Any:
    """A list stays one, since an array would turn a NaN among strings into a string."""
    y = y if isinstance(y, list | tuple) else np.asarray(y)
    return column_or_1d(np.asarray(y, object), warn=True) if np.shape(y)[1:] == (1,) else y
