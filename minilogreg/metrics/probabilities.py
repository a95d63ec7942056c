"""Metrics of predicted probabilities: the two proper scores, and calibration."""

from __future__ import annotations

import warnings
from bisect import bisect_left, bisect_right
from itertools import accumulate, compress, repeat
from math import fsum, inf, log, log1p
from operator import mul, sub

from ..fitting.estimates import AliasWarning
from ..inputs.columns import Columns
from ..inputs.settings import check_option, check_whole
from ..model import LogisticRegression
from ..reference import InputError, MinilogregError, SeparationError
from .inputs import Scored, mean_over_rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

MAX_CALIBRATION_BINS = 1_000_000
# An intercept for each fold inflates the slope by about one part in the fold's number of rows.
LEAST_FOLD_FOR_SLOPE = 10


def mean_log_loss(
    flags: Sequence[bytes], columns: Sequence[Sequence[float]], weights: Sequence[float] | None
) -> float:
    """Return the mean of −log p(true class), given flags and probabilities for each class.

    One column is the positive class's, and the other rows have the complement.
    """
    losses = [0.0] * len(columns[0])
    if len(columns) == 1:  # log(1 - p) would lose a small p
        losses = [-log1p(-p) if p < 1 else inf for p in columns[0]]
    for flag, column in zip(flags, columns):
        for row, p in compress(enumerate(column), flag):
            losses[row] = -log(p) if p else inf
    return mean_over_rows(losses, weights)


def mean_squared_gap(
    flag: bytes, column: Sequence[float], weights: Sequence[float] | None
) -> float:
    gaps = list(map(sub, column, flag))
    return mean_over_rows(list(map(mul, gaps, gaps)), weights)


def _read_forecasts(
    y_true: Any, y_proba: Any, sample_weight: Any, pos_label: Any, labels: Any
) -> tuple[list[bytes], list[list[float]], list[float] | None]:
    """Return the flags and the probabilities of each class that has a column, and the weights."""
    data = Scored(y_true, y_proba, sample_weight, labels, "y_proba").as_probabilities()
    flags = [data.positive(pos_label)[0]] if len(data.columns) == 1 else data.flags()
    return flags, data.columns, data.weights


def log_loss(
    y_true: Any,
    y_proba: Any,
    *,
    normalize: bool = True,
    sample_weight: Any = None,
    labels: Any = None,
    pos_label: Any = None,
) -> float:
    """Return the mean of −log p(true class), or the sum if not `normalize`.

    Nothing is clipped: a true class that was given probability 0 makes the loss infinite.

    >>> round(log_loss(["no", "yes"], [[0.5, 0.5], [0.2, 0.8]]), 4)
    0.4581
    """
    flags, columns, weights = _read_forecasts(y_true, y_proba, sample_weight, pos_label, labels)
    mean = mean_log_loss(flags, columns, weights)
    return mean if normalize else mean * (sum(weights) if weights else len(flags[0]))


def brier_score_loss(
    y_true: Any,
    y_proba: Any,
    *,
    sample_weight: Any = None,
    pos_label: Any = None,
    labels: Any = None,
    scale_by_half: bool | str = "auto",
) -> float:
    """Return the mean of Σₖ (pₖ − yₖ)², which by custom is halved for two classes.

    >>> brier_score_loss([0, 1], [0.5, 1.0])
    0.125
    """
    check_option("scale_by_half", scale_by_half, ("auto", True, False))
    flags, columns, weights = _read_forecasts(y_true, y_proba, sample_weight, pos_label, labels)
    total = fsum(map(mean_squared_gap, flags, columns, repeat(weights)))
    if len(columns) == 1:
        total *= 2  # the other class is out by as much
    halve = len(columns) <= 2 if scale_by_half == "auto" else scale_by_half
    return total / 2 if halve else total


def _quantile_edges(p: list[float], weights: list[float] | None, n_bins: int) -> list[float]:
    """Return the inner edges of bins of equal weight.

    Each edge is the value at position k·(n − 1)/n_bins of the sorted rows. Interpolating towards
    the next value, as a percentile does, would leave the same rows in each bin.
    """
    if weights is None:
        ordered = sorted(p)
        return [ordered[k * (len(p) - 1) // n_bins] for k in range(1, n_bins)]
    order = sorted(compress(range(len(p)), weights), key=p.__getitem__)
    # Whole weights act as repeated rows. Others have no unit, so the lightest row stands for one.
    unit = 1.0 if all(map(float.is_integer, weights)) else min(filter(None, weights))
    ends = list(accumulate(map(weights.__getitem__, order)))
    places = (bisect_right(ends, k * (ends[-1] - unit) / n_bins) for k in range(1, n_bins))
    return [p[order[place]] for place in places]


def calibration_bins(
    y_true: Any,
    y_prob: Any,
    n_bins: int = 10,
    strategy: str = "uniform",
    pos_label: Any = None,
    sample_weight: Any = None,
    labels: Any = None,
) -> tuple[list[float], list[float], list[float]]:
    """Return each bin's share of positive rows, its mean probability, and its count or weight.

    Bins have equal widths ("uniform") or equal counts ("quantile"), and include their upper edge.
    Empty bins are left out.

    >>> calibration_bins([0, 1, 1, 1], [0.25, 0.25, 0.75, 1.0], n_bins=2)
    ([0.5, 1.0], [0.25, 0.875], [2, 2])
    """
    check_option("strategy", strategy, ("uniform", "quantile"))
    if check_whole("n_bins", n_bins, 1) > MAX_CALIBRATION_BINS:
        raise InputError(f"n_bins: {n_bins} is past the limit of {MAX_CALIBRATION_BINS}")
    data = Scored(y_true, y_prob, sample_weight, labels, "y_prob").as_probabilities()
    (flags, p), weights = data.positive(pos_label), data.weights
    if strategy == "uniform":
        edges = [k * (1 / n_bins) for k in range(1, n_bins)]  # rounded as scikit-learn's are
    else:
        edges = _quantile_edges(p, weights, n_bins)
    positives, forecasts = [0.0] * n_bins, [0.0] * n_bins
    counts: list[float] = [0] * n_bins
    places = map(bisect_left, repeat(edges), p)
    for place, flag, forecast, weight in zip(places, flags, p, weights or repeat(1)):
        counts[place] += weight
        forecasts[place] += weight * forecast
        if flag:
            positives[place] += weight
    used = [place for place in range(n_bins) if counts[place]]
    return (
        [positives[place] / counts[place] for place in used],
        [forecasts[place] / counts[place] for place in used],
        [counts[place] for place in used],
    )


def calibration_curve(
    y_true: Any,
    y_prob: Any,
    *,
    pos_label: Any = None,
    n_bins: int = 5,
    strategy: str = "uniform",
    sample_weight: Any = None,
    labels: Any = None,
) -> tuple[list[float], list[float]]:
    """Return `calibration_bins` without the counts, as scikit-learn does."""
    return calibration_bins(y_true, y_prob, n_bins, strategy, pos_label, sample_weight, labels)[:2]


def _calibration_fit(X: Columns, flags: bytes, weights: Any, offset: Any) -> LogisticRegression:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", AliasWarning)
            return LogisticRegression().fit(X, list(flags), weights, offset=offset)
    except SeparationError:
        raise InputError("the scores separate the classes") from None
    except MinilogregError as error:
        raise InputError(f"its regression was refused ({error})") from None


def calibration_intercept(
    flags: bytes, log_odds: list[float], weights: list[float] | None
) -> float:
    """Return the intercept of a logistic regression of the outcome with the log-odds as offset."""
    return float(_calibration_fit(Columns([], len(flags)), flags, weights, log_odds).intercept_[0])


def calibration_slope(
    flags: bytes, log_odds: list[float], weights: list[float] | None, folds: list[list[int]] | None
) -> float:
    """Return the coefficient of the log-odds in a logistic regression of the outcome on them.

    Each of the `folds` has an intercept of its own, as its model had.
    """
    indicators = [dict.fromkeys(fold, 1.0) for fold in (folds or [])[1:]]
    X = Columns([*indicators, log_odds], len(flags))
    if folds is not None:
        rows = sorted(row for fold in folds for row in fold)
        if len(rows) < LEAST_FOLD_FOR_SLOPE * max(len(folds), 1):
            raise InputError(f"it needs folds of both classes and {LEAST_FOLD_FOR_SLOPE} rows each")
        X, flags = X.take(rows), bytes(flags[i] for i in rows)
        weights = weights and [weights[i] for i in rows]
    model = _calibration_fit(X, flags, weights, None)
    if len(indicators) in model.aliased_:
        raise InputError("the scores do not vary")
    return float(model.coef_[0][-1])
