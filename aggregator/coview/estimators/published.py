"""HBCT as Christoudias, Urtasun, Kapoor and Darrell (2009) published it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from coview.estimators import search
from coview.estimators.base import Marker
from coview.estimators.batch import Batch, BatchClassifier, Says
from coview.estimators.inputs import check_covariances, check_levels, check_noise, present
from coview.estimators.noise_levels import consensus_model, from_nearest
from coview.estimators.tables import ViewColumns, Views
from coview.hbct.arrays import Array
from coview.hbct.dense import consensus_kernel, posterior
from coview.hbct.kernels import Kernel
from coview.hbct.solver import LEAST_NOISE, MOST_NOISE, Solver
from coview.types.explanations import RowExplanation

Tuning = Literal["cross-validation", "likelihood"] | None
Multiclass = Literal["one-against-all", "one-against-one"]


class PublishedHBCTClassifier(BatchClassifier):
    """Heteroscedastic Bayesian co-training, with noise levels that somebody has labelled.

    Each view of each row has one of P levels, and each level of each view has a variance (Eq. 8).
    A row whose level is not given copies that of its nearest neighbour, in each view separately.

    Parameters:
        kernels: one for each view, or None for an RBF kernel of the standardised columns, whose
            width is chosen by cross-validation.
        tuning: how the variances and widths are chosen. "likelihood" starts from the outcome of
            "cross-validation". None keeps them as they start.
        multiclass: "one-against-all" or "one-against-one".
        variances: where they start: one number, (P) or (views, P).
        view_columns: where the views lie if `Xs` is one 2-D array: each one's width, or columns.
        unlabelled: a value of `y`, such as -1, that marks an unlabelled row as NaN does.

    Attributes:
        levels_: (rows, views), given or estimated; -1 for a missing view.
        variances_: (views, P).

    >>> rng = np.random.default_rng(0)
    >>> truth = np.arange(60) % 3
    >>> Xs = [rng.normal(truth[:, None], 0.1, (60, 4)) for view in range(2)]
    >>> y = np.where(np.arange(60) < 12, truth, np.nan)
    >>> blocked = np.arange(60) % 4 == 3
    >>> Xs[0][blocked] = rng.normal(9, 0.1, (15, 4))
    >>> levels = np.column_stack([blocked, np.zeros(60)])
    >>> levels[12:] = np.nan
    >>> model = PublishedHBCTClassifier().fit(Xs, y, levels=levels)
    >>> model.transduction_[-3:], model.levels_[-3:, 0]
    (array([0., 1., 2.]), array([0, 0, 1]))
    """

    def __init__(
        self,
        kernels: Sequence[Kernel | None] | None = None,
        tuning: Tuning = "cross-validation",
        multiclass: Multiclass = "one-against-all",
        variances: ArrayLike = search.USUAL_NOISE,
        *,
        view_columns: ViewColumns | None = None,
        unlabelled: Marker = None,
    ) -> None:
        super().__init__(kernels, view_columns=view_columns, unlabelled=unlabelled)
        self.tuning, self.multiclass, self.variances = tuning, multiclass, variances

    def fit(
        self,
        Xs: Views,
        y: ArrayLike,
        noise: ArrayLike | None = None,
        *,
        levels: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Give `levels` or `noise`. With neither, P is 1, and this is Bayesian co-training.

        `levels` (rows, views) holds whole numbers from 0 to P - 1, or NaN for one to estimate.
        A labelled row's NaN is level 0. `noise` is known: variances (rows, views) as in Eq. 7, or
        full covariances (views, rows, rows) as in Eq. 4. Rows that share a value in `groups` are
        held out together.
        """
        if self.tuning not in ("cross-validation", "likelihood", None):
            raise ValueError('tuning must be "cross-validation", "likelihood" or None')
        if self.multiclass not in ("one-against-all", "one-against-one"):
            raise ValueError('multiclass must be "one-against-all" or "one-against-one"')
        if noise is not None and levels is not None:
            raise ValueError("give levels or noise, not both")
        batch = self._batch(Xs, y, groups)
        noises = _noises(batch, noise)
        has = np.column_stack([np.isfinite(_diagonal(each)) for each in noises])
        if not has[batch.labelled].any(axis=1).all():
            raise ValueError("a labelled row needs finite noise in a view that it has")
        batch = replace(batch, present=has)
        indicators = self._indicate(batch, levels)
        self._tune(batch, noises, indicators, known=noise is not None)
        if noise is not None:
            self._known = has
        self._noises = [
            each * self.variances_[j, indicators[:, j]] for j, each in enumerate(noises)
        ]
        self._matrices = [
            gram**power for gram, power in zip(batch.grams, self._powers, strict=True)
        ]
        self._truth = np.full(len(has), -1)
        self._truth[batch.labelled] = batch.truth
        return self._transduce(batch, self._learn(batch))

    def predict_proba(self, Xs: Views, noise: ArrayLike | None = None) -> Array:
        """(rows, classes): Eq. 9, with each row added by itself to those that were fitted.

        `noise` (rows, views) holds known variances. Without it, they are the nearest neighbour's.
        """
        views = self._checked(Xs)
        known = None if noise is None else check_noise(noise, views)
        return self._probabilities(self._scores(views, known))

    def predict(self, Xs: Views, noise: ArrayLike | None = None) -> Array:
        best = self.predict_proba(Xs, noise).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def explain(self, Xs: Views, noise: ArrayLike | None = None) -> list[RowExplanation]:
        """Why each row gets its label: the classes' scores, and each view's say."""
        views = self._checked(Xs)
        known = None if noise is None else check_noise(noise, views)
        return self._explained(views, *self._fused(views, known))

    def _indicate(self, batch: Batch, levels: ArrayLike | None) -> Array:
        given = check_levels(levels, batch.present.shape)
        given[batch.labelled] = np.nan_to_num(given[batch.labelled])
        self._known = batch.present & ~np.isnan(given)
        copied = [
            from_nearest(gram, self._known[:, j], given[:, j], 0)
            for j, gram in enumerate(batch.grams)
        ]
        indicators = np.where(self._known, given, np.transpose(copied)).astype(int)
        self.levels_ = np.where(batch.present, indicators, -1)
        return indicators

    def _tune(self, batch: Batch, noises: list[Array], indicators: Array, known: bool) -> None:
        count, start = len(noises), np.asarray(1 if known else self.variances, float)
        shape = (count, max([indicators.max() + 1, *start.shape[-1:]]))
        within = (start >= LEAST_NOISE) & (start <= MOST_NOISE)
        if start.shape not in ((), shape[1:], shape) or not within.all():
            raise ValueError(
                f"variances must lie from {LEAST_NOISE} to {MOST_NOISE:g}: "
                f"one number, or one for each of the {shape[1]} levels, or of {count} views' levels"
            )
        values = np.concatenate([np.ones(count), np.broadcast_to(start, shape).ravel()])
        ranges = [search.power_range(view.tunable) for view in self._views]
        ranges += [(1, 1) if known else search.NOISE_RANGE] * (len(values) - count)
        model = consensus_model(batch, noises, indicators)
        if self.tuning:
            criterion = search.cross_validation(batch.truth, batch.groups)
            values = search.search(model, criterion, values, ranges)
        if self.tuning == "likelihood":
            values = search.search(model, search.likelihood(batch.truth), values, ranges)
        self._powers, self.variances_ = values[:count], values[count:].reshape(shape)

    def _learn(self, batch: Batch) -> Array:
        rows = np.asarray(batch.present.any(axis=1))
        consensus = consensus_kernel(
            [_part(matrix, rows) for matrix in self._matrices],
            [_part(noise, rows) for noise in self._noises],
        )
        scores = np.zeros((len(rows), len(self.classes_)))
        for columns, targets, label_noise in self._problems():
            mean, _ = posterior(consensus, targets[rows], label_noise[rows])
            scores[np.ix_(rows, columns)] += self._votes(mean)
        return scores

    def _scores(self, Xs: list[Array], noise: Array | None = None) -> Array:
        return self._fused(Xs, noise)[0]

    def _fused(self, Xs: list[Array], noise: Array | None) -> tuple[Array, Says]:
        grams = self._grams(Xs)
        if noise is None:
            noise = np.column_stack(
                [
                    from_nearest(gram, self._known[:, j], _diagonal(own), self.variances_[j, 0])
                    for j, (gram, own) in enumerate(zip(grams, self._noises, strict=True))
                ]
            )
        usable = np.column_stack([present(X) for X in Xs]) & np.isfinite(noise)
        rows = np.flatnonzero(usable.any(axis=1))
        grams = [gram**power for gram, power in zip(grams, self._powers, strict=True)]
        matrices, noises = (
            {str(j): each for j, each in enumerate(views)}
            for views in (self._matrices, self._noises)
        )
        scores = np.zeros((len(usable), len(self.classes_)))
        own, weights = np.zeros((*usable.shape, len(self.classes_))), np.zeros(usable.shape)
        for columns, targets, label_noise in self._problems():
            solver = Solver.fitted(matrices.items(), noises, targets, label_noise)
            for i in rows:
                views = np.flatnonzero(usable[i])
                projection = solver.project({str(j): grams[j][i] for j in views})
                fused = projection.fuse(noise[i, views])
                scores[i, columns] += self._votes(fused.scores)
                own[i][np.ix_(views, columns)] += self._votes(projection.answers)
                weights[i, views] += fused.weights
        return scores, Says(own, weights, np.flatnonzero(self._truth >= 0))

    def _problems(self) -> Iterator[tuple[Array, Array, Array]]:
        """Each regression's classes, targets and label noise. Other classes go unlabelled."""
        classes = range(len(self.classes_))
        size = len(classes) if self.multiclass == "one-against-all" else 2
        for columns in combinations(classes, size):
            targets = self._truth[:, None] == columns
            yield (
                np.array(columns),
                1.0 * targets,
                np.where(targets.any(axis=1), LEAST_NOISE, np.inf),
            )

    def _votes(self, means: Array) -> Array:
        """A pair's winner has one vote. Margins add up to less than a half, and so break ties."""
        if self.multiclass == "one-against-all":
            return means
        margins = means - means[..., ::-1]
        return np.asarray((margins > 0) + np.tanh(margins) / (2 * len(self.classes_)))


def _noises(batch: Batch, noise: ArrayLike | None) -> list[Array]:
    """For each view, variances (N) or a covariance (N, N), infinite where it is missing."""
    absent = np.where(batch.present, 0, np.inf).T
    if noise is None:
        return list(1 + absent)
    if np.ndim(noise) == 3:
        covariances = check_covariances(noise, batch.Xs)
        return [each + np.diag(gaps) for each, gaps in zip(covariances, absent, strict=True)]
    return list(check_noise(noise, batch.Xs).T + absent)


def _diagonal(noise: Array) -> Array:
    return noise if noise.ndim == 1 else noise.diagonal()


def _part(array: Array, rows: Array) -> Array:
    return np.asarray(array[np.ix_(*[rows] * array.ndim)])
