"""Fits of the same rows at many values of a penalty: which values matter, and the way along."""

from __future__ import annotations

from array import array
from copy import copy
from itertools import repeat
from math import ceil, log, log10, sqrt
from operator import mul, sub, truediv

from ..fitting.estimates import Estimates
from ..fitting.optimum import find_optimum, optimum_of
from ..fitting.problem import problem_of
from ..fitting.separation import Separated
from ..fitting.training import Settings
from ..inputs.columns import Columns, dense_column, mean_and_deviation
from ..metrics.inputs import flag_class, unit_weights
from ..reference import InputError, scaled
from .splits import Sample

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from ..fitting.optimum import Model
    from ..fitting.problem import Problem
    from ..fitting.training import TrainingSet
    from ..inputs.columns import Column
    from ..model import LogisticRegression

PATH_LENGTH = 20
MAX_SEARCH_LENGTH = 60
# A tiny column's standard unit depends on the penalty, and serves down to this share of it.
SAME_UNITS_DOWN_TO = 1e-30


class PathFitter:
    """Fits copies of `model` to the `rows` at any value of the `penalty`.

    The rows are checked and standardised once, and each fit starts from the earlier ones.
    """

    def __init__(self, model: LogisticRegression, penalty: str, rows: Sample) -> None:
        self.model, self.penalty, self.rows = model, penalty, rows
        self.training = rows.training_set(model.class_weight)
        self._standard: tuple[float, Problem] | None = None  # the problem at some value
        self._optima: dict[float, list[array[float]]] = {}  # by log(value); intercepts come last

    def fit(self, value: float) -> LogisticRegression:
        """Return the model at this value, or refuse as its own `fit` would."""
        if not value or self.model.tol is None:  # there is no path to follow
            return self.rows.fit(self.model, None, **{self.penalty: value})
        model = type(self.model)(**{**self.model.get_params(), self.penalty: value})
        settings, data = model.checked_settings(), self.training.data
        problem = self._problem_at(value, settings)
        try:
            fit = optimum_of(problem, settings, self._start_at(log(value), problem))
        except Separated:
            fit = find_optimum(self.training, settings)  # which refuses, and names the columns
        found = Estimates(fit, settings)
        coef, intercepts = found.coef, found.centred_intercept
        self._optima[log(value)] = [array("d", [*w, b]) for w, b in zip(coef, intercepts)]
        layout = data.names, found.aliased, data.sparse, self.rows.offset is not None
        return model.restore(self.training.classes, coef, intercepts, found.centres, *layout)

    def _problem_at(self, value: float, settings: Settings) -> Problem:
        """Return the problem with its penalty scaled, on the same design matrix."""
        if not (self._standard and SAME_UNITS_DOWN_TO < value / self._standard[0] <= 1):
            self._standard = value, problem_of(self.training, settings)
        known_value, known = self._standard
        features, objective = list(map(copy, known.features)), copy(known.objective)
        shrink = value / known_value
        ridge, lasso = (shrink, 1.0) if self.penalty == "l2" else (1.0, shrink)
        for feature in features:
            feature.l2, feature.l1 = ridge * feature.l2, lasso * feature.l1
        objective.l2, objective.l1 = scaled(ridge, objective.l2), scaled(lasso, objective.l1)
        problem = known.with_features(features)
        problem.objective = objective
        return problem

    def _start_at(self, place: float, problem: Problem) -> Model | None:
        """Return the point on the line through the two optima that are nearest in log(value)."""
        nearest = sorted(self._optima, key=lambda known: abs(known - place))[:2]
        if not nearest:
            return None
        first, second = nearest[0], nearest[-1]
        along = (place - first) / (second - first) if second != first else 0.0
        pairs = zip(self._optima[first], self._optima[second])
        rows = [[a + along * (b - a) for a, b in zip(*pair)] for pair in pairs]
        return [row[:-1] for row in rows], [row[-1] for row in rows], problem.centres


def round_penalty(value: float) -> float:
    """Round to two digits, so that the penalty printed is the penalty used."""
    return float(f"{value:.1e}")


def _unit_and_gradient(
    column: Column,
    shares: Sequence[float],
    residuals: Sequence[Sequence[float]],
    standardized: bool,
    centred: bool,
) -> tuple[float, float]:
    """Return a column's unit as the penalty sees it, and the largest gradient at coefficient 0.

    The unit is a quarter of the range: about a standard deviation, but not tiny for a rare flag.
    """
    values = list(column.values()) if isinstance(column, dict) else column
    zeros = len(values) < len(shares)
    if isinstance(column, dict):
        residuals = [[residual[row] for row in column] for residual in residuals]
    ends = [min(values), max(values)] if values else []
    ends += [0.0] if zeros or not centred else []
    unit = max(ends) / 4 - min(ends) / 4
    if not unit:
        return 0.0, 0.0
    if centred and not zeros:  # a large offset would drown the slope in rounding
        values = list(map(sub, values, repeat(ends[0])))
    slope = max(abs(sum(map(mul, values, residual))) for residual in residuals)
    if not standardized:
        return unit, slope
    return 1.0, slope / (mean_and_deviation(dense_column(column, len(shares)), shares)[1] or unit)


def _probabilities_at_the_top(
    model: LogisticRegression, rows: Sample, training: TrainingSet, factors: Sequence[float]
) -> Any:
    """Return the probabilities that the offset and the unpenalised columns give by themselves."""

    def only_free(X: Columns) -> Columns:
        return Columns([{} if f else column for column, f in zip(X.columns, factors)], len(X))

    free = Sample(only_free(rows.X), rows.y, rows.weights, rows.offset, rows.trials)
    fitted = free.fit(model, l2=1.0, l1=0.0)
    return fitted.predict_proba(only_free(training.data), training.offset)


class PenaltyGrid:
    """The range in which a penalty matters, for these training rows.

    At `top` the coefficients are all zero (L1) or shrunk to about a hundredth (L2). Below
    `all_entered`, even the column in the smallest units has had its chance to enter the model.
    """

    def __init__(self, model: LogisticRegression, penalty: str, rows: Sample) -> None:
        training = rows.training_set(model.class_weight)
        self.penalty, X, fit_intercept = penalty, training.data, model.fit_intercept
        factors = Settings(l2=1, penalty_factor=model.penalty_factor).factors_for(len(X.columns))
        weights = unit_weights(training.weights or [1.0] * len(X))
        shares = list(map(truediv, weights, repeat(sum(weights))))
        flags = [flag_class(training.labels, k) for k in range(len(training.classes))]
        rates = [sum(map(mul, flag, shares)) if fit_intercept else 1 / len(flags) for flag in flags]
        fitted: Iterable[Iterable[float]] = map(repeat, rates)
        if training.offset or not all(factors):
            fitted = zip(*_probabilities_at_the_top(model, rows, training, factors))
        residuals = [list(map(mul, shares, map(sub, flag, p))) for flag, p in zip(flags, fitted)]
        residuals = residuals[1:] if len(flags) == 2 else residuals
        units, slopes = [], []
        for column, factor, standard in zip(X.columns, factors, X.standardize or repeat(False)):
            if factor:  # which acts as a change of the column's units would
                unit, slope = _unit_and_gradient(column, shares, residuals, standard, fit_intercept)
                units.append(unit / (factor if penalty == "l1" else sqrt(factor)))
                slopes.append(slope / factor)
        units = list(filter(None, units)) or [1.0]
        small, large = min(units), max(units)
        curvature = max(rate * (1 - rate) for rate in rates) or 0.25
        if penalty == "l1":
            # The margin outlasts rounding to two digits.
            self.top = 1.06 * max(slopes, default=0.0) or 0.01 * large
            self.all_entered = min(0.04 * sqrt(curvature) * small, self.top)
        else:
            self.top = 100 * curvature * large * large
            self.all_entered = 0.1 * curvature * small * small
        if not (self.all_entered > 1e-290 and self.top < 1e290):
            raise InputError(
                f"the columns' units, from {small:.1g} to {large:.1g}, are past the range of a "
                "penalty; standardise them"
            )

    def for_search(self) -> list[float]:
        """Return coarse steps down to where the penalty no longer matters."""
        if self.penalty == "l1":
            top, bottom, per_decade = self.top, self.all_entered * 1e-3, 3
        else:
            top, bottom, per_decade = 10.0 ** ceil(log10(self.top) - 1), self.all_entered * 1e-6, 1
        steps = min(round((log10(top) - log10(bottom)) * per_decade), MAX_SEARCH_LENGTH)
        decades = max(steps / per_decade, log10(top) - log10(bottom) - 0.5)
        return [round_penalty(top * 10 ** (-decades * k / steps)) for k in range(steps + 1)]

    def for_path(self, own: float) -> list[float]:
        """Return even steps that show the coefficients' growth, and the model's `own` penalty."""
        top = max(self.top, own)
        bottom = self.all_entered * (0.02 if self.penalty == "l1" else 0.003)
        if own:
            bottom = min(bottom, own / 2)
        decades = log10(top) - log10(bottom)
        steps = (top * 10 ** (-decades * k / (PATH_LENGTH - 1)) for k in range(PATH_LENGTH))
        return sorted({*map(round_penalty, steps), own} - {0.0}, reverse=True)
