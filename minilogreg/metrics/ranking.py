"""Metrics of how scores order the rows. Each comes from one sort."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate, chain, combinations, compress, islice, repeat
from math import fsum, inf, isnan, nan
from operator import add, mul, ne, not_, or_, sub, truediv

from ..inputs.columns import mean_and_deviation
from ..inputs.settings import check_option
from ..inputs.validation import read_numbers
from ..reference import InputError
from .inputs import (
    Scored,
    mean_over_rows,
    refuse_doubtful_positive,
    unit_weights,
    warn_undefined,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any, overload


def _rises(totals: Sequence[float]) -> Iterator[float]:
    """Yield the steps of a running total that starts from 0."""
    return map(sub, totals, chain([0], totals))


def shares_of_last(totals: Sequence[float]) -> list[float]:
    return list(map(truediv, totals, repeat(totals[-1] or nan)))


class Ranking:
    """The true and false positives as the threshold falls through each distinct score.

    Only equal scores tie. Without weights the totals are integers, and so exact.
    """

    def __init__(
        self,
        flags: bytes,
        scores: Sequence[float],
        weights: Sequence[float] | None,
        rows: Sequence[int] | None = None,
    ) -> None:
        if rows is not None:
            flags, scores = bytes(flags[i] for i in rows), [scores[i] for i in rows]
            weights = weights and [weights[i] for i in rows]
        rows = range(len(scores))
        order = list(rows if weights is None else compress(rows, weights))
        order.sort(key=scores.__getitem__, reverse=True)
        falling = list(map(scores.__getitem__, order))
        last_of_tie = bytes(map(ne, falling, islice(falling, 1, None))) + b"\1"
        hits: Sequence[float] = bytes(map(flags.__getitem__, order))
        misses: Sequence[float] = bytes(map(not_, hits))
        if weights is not None:
            ordered = unit_weights(list(map(weights.__getitem__, order)))
            hits, misses = list(map(mul, hits, ordered)), list(map(mul, misses, ordered))
        self.thresholds = list(compress(falling, last_of_tie))
        self.true = list(compress(accumulate(hits), last_of_tie))
        self.false = list(compress(accumulate(misses), last_of_tie))

    def keep(self, changes: Iterator[Any]) -> None:
        """Keep the two ends, and each point between them for which `changes` is true."""
        kept = [True, *islice(changes, max(len(self.true) - 2, 0)), True]
        self.thresholds = list(compress(self.thresholds, kept))
        self.true = list(compress(self.true, kept))
        self.false = list(compress(self.false, kept))

    def auc(self) -> float:
        """Return the share of (positive, negative) pairs in the right order; a tie is half."""
        if not self.true[-1] or not self.false[-1]:
            return nan
        heights = map(add, self.true, chain([0], self.true))
        area: float = sum(map(mul, _rises(self.false), heights))
        return min(area / (2 * self.true[-1] * self.false[-1]), 1.0)

    def auc_variance(self, positives: float, negatives: float) -> float:
        """Return DeLong's estimate, given each class's number of rows; NaN without two of each.

        A row's placement is the share of the other class that outscores it, a tie counting half.
        The AUC is a mean of either class's placements, and each adds the variance of its mean.
        """
        if min(positives, negatives) < 2:
            return nan
        variance = 0.0
        for own, other, n in (self.true, self.false, positives), (self.false, self.true, negatives):
            placements = [total / (2 * other[-1]) for total in map(add, other, chain([0], other))]
            variance += mean_and_deviation(placements, list(_rises(own)))[1] ** 2 / (n - 1)
        return variance

    def partial_auc(self, limit: float) -> float:
        """Return the area up to a false-positive rate, scaled so that chance is ½ and best is 1."""
        x, y = [0.0, *shares_of_last(self.false)], [0.0, *shares_of_last(self.true)]
        if isnan(x[-1] + y[-1]):
            return nan
        end = bisect_right(x, limit)
        height = y[end - 1] + (y[end] - y[end - 1]) * (limit - x[end - 1]) / (x[end] - x[end - 1])
        x, y = [*x[1:end], limit], [*y[1:end], height]
        area = fsum(map(mul, _rises(x), map(add, y, [0.0, *y]))) / 2
        chance = limit * limit / 2
        return (1 + (area - chance) / (limit - chance)) / 2

    def precisions(self) -> Iterator[float]:
        return map(truediv, self.true, map(add, self.true, self.false))

    def average_precision(self) -> float:
        """Return Σ (Rₙ − Rₙ₋₁)·Pₙ over the thresholds, with no interpolation."""
        if not self.true[-1]:
            return nan
        return min(fsum(map(mul, _rises(self.true), self.precisions())) / self.true[-1], 1.0)


def roc_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    sample_weight: Any = None,
    drop_intermediate: bool = True,
    labels: Any = None,
) -> tuple[list[float], list[float], list[float]]:
    """Return the false-positive rates, the true-positive rates and their falling thresholds.

    >>> roc_curve([0, 1, 0, 1], [0.1, 0.3, 0.4, 0.8])
    ([0.0, 0.0, 0.5, 0.5, 1.0], [0.0, 0.5, 0.5, 1.0, 1.0], [inf, 0.8, 0.4, 0.3, 0.1])
    """
    data = Scored(y_true, y_score, sample_weight, labels)
    ranking = Ranking(*data.positive(pos_label), data.weights)
    if drop_intermediate:
        up, along = list(_rises(ranking.true)), list(_rises(ranking.false))
        ranking.keep(map(or_, map(ne, up[1:], up[2:]), map(ne, along[1:], along[2:])))
    if not ranking.true[-1] or not ranking.false[-1]:
        warn_undefined("the ROC curve is undefined with one class; the other's rates are NaN")
    return (
        shares_of_last([0, *ranking.false]),
        shares_of_last([0, *ranking.true]),
        [inf, *ranking.thresholds],
    )


def precision_recall_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    sample_weight: Any = None,
    drop_intermediate: bool = False,
    labels: Any = None,
) -> tuple[list[float], list[float], list[float]]:
    """Return precisions, recalls and their rising thresholds. A last point, (1, 0), has none.

    >>> precision_recall_curve([0, 1], [0.2, 0.7])
    ([0.5, 1.0, 1.0], [1.0, 1.0, 0.0], [0.2, 0.7])
    """
    data = Scored(y_true, y_score, sample_weight, labels)
    ranking = Ranking(*data.positive(pos_label), data.weights)
    if drop_intermediate:
        ranking.keep(map(ne, ranking.true, ranking.true[2:]))
    if not ranking.true[-1]:
        warn_undefined("recall is undefined: no row is positive; it is NaN")
    return (
        [1.0, *ranking.precisions()][::-1],
        [0.0, *shares_of_last(ranking.true)][::-1],
        ranking.thresholds[::-1],
    )


def _class_weights_of(flags: Sequence[bytes], weights: Sequence[float] | None) -> list[float]:
    unit = None if weights is None else unit_weights(weights)
    return [sum(flag) if unit is None else fsum(compress(unit, flag)) for flag in flags]


def _one_against_rest(figure: Callable[[Ranking], float], data: Scored, average: str | None) -> Any:
    flags, columns, weights = data.flags(), data.columns, data.weights
    if average == "micro":
        scores = list(chain.from_iterable(columns))
        return figure(Ranking(b"".join(flags), scores, weights and weights * len(columns)))
    values = [figure(Ranking(flag, column, weights)) for flag, column in zip(flags, columns)]
    if average != "weighted":
        return values if average is None else mean_over_rows(values, None)
    return mean_over_rows(values, _class_weights_of(flags, weights))


def _one_against_one(data: Scored, average: str | None) -> float:
    """Return the mean AUC over the pairs of classes that have rows, taken both ways round."""
    flags, columns, weights = data.flags(), data.columns, data.weights
    check_option("average, with multi_class='ovo'", average, ("macro", "weighted"))
    sizes = _class_weights_of(flags, weights)
    values, pair_sizes = [], []
    for pair in combinations(compress(range(len(flags)), sizes), 2):
        rows = list(compress(range(len(flags[0])), map(or_, flags[pair[0]], flags[pair[1]])))
        for k in pair:
            values.append(Ranking(flags[k], columns[k], weights, rows).auc())
            pair_sizes.append(sizes[pair[0]] + sizes[pair[1]])
    return mean_over_rows(values, pair_sizes if average == "weighted" else None) if values else nan


def _any_nan(value: float | list[float]) -> bool:
    return any(map(isnan, value)) if isinstance(value, list) else isnan(value)


if TYPE_CHECKING:

    @overload
    def roc_auc_score(y_true: Any, y_score: Any, *, average: None, **_: Any) -> Any: ...
    @overload
    def roc_auc_score(
        y_true: Any,
        y_score: Any,
        *,
        average: str = ...,
        sample_weight: Any = None,
        max_fpr: float | None = None,
        multi_class: str = "ovr",
        labels: Any = None,
        pos_label: Any = None,
    ) -> float: ...


def roc_auc_score(  # type: ignore[misc]  # the first form takes any keyword
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    sample_weight: Any = None,
    max_fpr: float | None = None,
    multi_class: str = "ovr",
    labels: Any = None,
    pos_label: Any = None,
) -> Any:
    """Return the chance that a positive row outscores a negative one, a tie counting half.

    With more than two classes, each is set against the rest ("ovr") or each other ("ovo").

    >>> roc_auc_score([0, 0, 1, 1], [0.1, 0.4, 0.4, 0.8])
    0.875
    """
    check_option("average", average, ("macro", "weighted", "micro", None))
    check_option("multi_class", multi_class, ("ovr", "ovo"))
    limit = 1.0 if max_fpr is None else read_numbers([max_fpr], "max_fpr")[0]
    if not 0.0 < limit <= 1.0:
        raise InputError(f"max_fpr: expected a rate above 0 and at most 1, got {max_fpr!r}")
    data = Scored(y_true, y_score, sample_weight, labels)
    columns, weights = data.columns, data.weights
    if len(columns) <= 2:
        ranking = Ranking(*data.positive(pos_label), weights)
        value = ranking.auc() if limit == 1.0 else ranking.partial_auc(limit)
    elif limit < 1.0 or pos_label is not None:
        raise InputError(f"max_fpr and pos_label need two classes; y_score has {len(columns)}")
    elif multi_class == "ovo":
        value = _one_against_one(data, average)
    else:
        value = _one_against_rest(Ranking.auc, data, average)
    if _any_nan(value):
        warn_undefined("AUC is undefined, because a class has no rows; it is NaN")
    return value


if TYPE_CHECKING:

    @overload
    def average_precision_score(y_true: Any, y_score: Any, *, average: None, **_: Any) -> Any: ...
    @overload
    def average_precision_score(
        y_true: Any,
        y_score: Any,
        *,
        average: str = ...,
        pos_label: Any = None,
        sample_weight: Any = None,
        labels: Any = None,
    ) -> float: ...


def average_precision_score(  # type: ignore[misc]  # the first form takes any keyword
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    pos_label: Any = None,
    sample_weight: Any = None,
    labels: Any = None,
) -> Any:
    """Return the mean, over the positive rows, of the precision at that row's score.

    >>> average_precision_score([1, 0, 0, 1], [0.1, 0.3, 0.4, 0.8])
    0.75
    """
    check_option("average", average, ("macro", "weighted", "micro", None))
    data = Scored(y_true, y_score, sample_weight, labels)
    columns, weights = data.columns, data.weights
    if len(columns) <= 2:
        if data.labels is None:
            refuse_doubtful_positive(sorted(set(data.y)), pos_label)
        value = Ranking(*data.positive(pos_label), weights).average_precision()
    elif pos_label is not None:
        raise InputError(f"pos_label needs two classes; y_score has {len(columns)}")
    else:
        value = _one_against_rest(Ranking.average_precision, data, average)
    if _any_nan(value):
        warn_undefined("average precision is undefined, because a class has no rows; it is NaN")
    return value
