"""Which penalties are worth trying, given the units of the columns."""

from __future__ import annotations

from itertools import repeat
from math import ceil, log10, sqrt
from operator import mul, sub, truediv

from ..metrics.inputs import flag_class, unit_weights
from ..reference import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..fitting.training import TrainingSet
    from ..inputs.columns import Column

PATH_LENGTH = 20
MAX_SEARCH_LENGTH = 60


def round_penalty(value: float) -> float:
    """Round to two digits, so that the penalty printed is the penalty used."""
    return float(f"{value:.1e}")


def _column_pull(
    column: Column,
    shares: Sequence[float],
    residuals: Sequence[Sequence[float]],
    standardized: bool,
    centred: bool,
) -> tuple[float, float]:
    """Return a column's unit as the penalty sees it, and its steepest slope at coefficient 0.

    The unit is a quarter of the range: about a standard deviation, but not tiny for a rare flag.
    """
    values: Sequence[float]
    zeros = len(column) < len(shares)
    if isinstance(column, dict):
        values = list(column.values())
        shares = [shares[row] for row in column]
        residuals = [[residual[row] for row in column] for residual in residuals]
    else:
        values = column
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
    values = list(map(truediv, values, repeat(unit)))
    parts = list(map(mul, shares, values))
    deviation = unit * sqrt(max(sum(map(mul, parts, values)) - sum(parts) ** 2, 0.0))
    return 1.0, slope / (deviation or unit)


class PenaltyGrid:
    """The range in which a penalty matters, for these training rows.

    At `top` the coefficients are all zero (L1) or shrunk to about a hundredth (L2). Below
    `released`, even the column in the smallest units has had its chance to enter the model.
    """

    def __init__(self, penalty: str, training: TrainingSet, fit_intercept: bool) -> None:
        self.penalty = penalty
        X = training.data
        weights = unit_weights(training.weights or [1.0] * len(X))
        shares = list(map(truediv, weights, repeat(sum(weights))))
        flags = [flag_class(training.labels, k) for k in range(len(training.classes))]
        rates = [sum(map(mul, flag, shares)) if fit_intercept else 1 / len(flags) for flag in flags]
        residuals = [
            list(map(mul, shares, map(sub, flag, repeat(rate)))) for flag, rate in zip(flags, rates)
        ][1 if len(flags) == 2 else 0 :]
        pulls = [
            _column_pull(column, shares, residuals, standardized, fit_intercept)
            for column, standardized in zip(X.columns, X.standardize or repeat(False))
        ]
        units = [unit for unit, _ in pulls if unit] or [1.0]
        small, large = min(units), max(units)
        curvature = max(rate * (1 - rate) for rate in rates) or 0.25
        if penalty == "l1":
            # The margin outlasts rounding to two digits.
            self.top = 1.06 * max((slope for _, slope in pulls), default=0.0) or 0.01 * large
            self.released = min(0.04 * sqrt(curvature) * small, self.top)
        else:
            self.top = 100 * curvature * large * large
            self.released = 0.1 * curvature * small * small
        if not (self.released > 1e-290 and self.top < 1e290):
            raise InputError(
                f"the columns' units, from {small:.1g} to {large:.1g}, are past the range of a "
                "penalty; standardise them"
            )

    def for_search(self) -> list[float]:
        """Return coarse steps down to where the penalty no longer matters."""
        if self.penalty == "l1":
            top, bottom, per_decade = self.top, self.released * 1e-3, 3
        else:
            top, bottom, per_decade = 10.0 ** ceil(log10(self.top) - 1), self.released * 1e-6, 1
        steps = min(round((log10(top) - log10(bottom)) * per_decade), MAX_SEARCH_LENGTH)
        decades = max(steps / per_decade, log10(top) - log10(bottom) - 0.5)
        return [round_penalty(top * 10 ** (-decades * k / steps)) for k in range(steps + 1)]

    def for_path(self, own: float) -> list[float]:
        """Return even steps that show the coefficients' growth, and the model's `own` penalty."""
        top = max(self.top, own)
        bottom = self.released * (0.02 if self.penalty == "l1" else 0.003)
        if own:
            bottom = min(bottom, own / 2)
        decades = log10(top) - log10(bottom)
        steps = (top * 10 ** (-decades * k / (PATH_LENGTH - 1)) for k in range(PATH_LENGTH))
        return sorted({*map(round_penalty, steps), own} - {0.0}, reverse=True)
