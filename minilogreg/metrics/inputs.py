"""What the metrics share: reading their arguments, and saying when a figure is undefined."""

from __future__ import annotations

import warnings
from itertools import compress, repeat
from math import frexp, fsum, ldexp
from operator import eq, itemgetter, mul

from ..inputs.classes import order_is_in_doubt
from ..inputs.limits import MAX_WEIGHT_RATIO
from ..inputs.validation import check_row_order, read_labels, read_numbers, read_weights
from ..reference import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any


class UndefinedMetricWarning(UserWarning):
    """A figure has no value on these rows: what was returned only stands in for it."""


def warn_undefined(message: str) -> None:
    """Warn on behalf of a public metric, which must be the direct caller."""
    warnings.warn(message, UndefinedMetricWarning, stacklevel=3)


def list_labels(labels: Sequence[object]) -> str:
    """Return a few labels, for a message."""
    return ", ".join(map(repr, labels[:6])) + (", ..." if len(labels) > 6 else "")


def read_truth(
    y_true: Any, sample_weight: Any, n_rows: int, other: str, values: Any
) -> tuple[list[Any], list[float] | None]:
    """Return the true labels and their weights, which go with the `values` of argument `other`."""
    check_row_order(**{"y_true": y_true, other: values, "sample_weight": sample_weight})
    y = read_labels(y_true, "y_true")
    if len(y) != n_rows:
        raise InputError(f"y_true has {len(y)} rows and {other} has {n_rows}; give one for each")
    if not y:
        raise InputError("y_true has no rows; there is nothing to measure")
    weights = read_weights(sample_weight, n_rows)
    if weights is not None and sum(weights) > 1e307:
        raise InputError(
            "sample_weight: the total is too large for a float; scale the weights down"
        )
    if weights is not None and max(weights) / MAX_WEIGHT_RATIO > min(filter(None, weights)):
        raise InputError(
            f"sample_weight: the weights differ by over the limit of {MAX_WEIGHT_RATIO:g} times; "
            "set the smallest to 0"
        )
    return y, weights


def read_class_list(labels: Any, what: str = "labels") -> list[Any]:
    classes = read_labels(labels, what)
    if not classes or len(set(classes)) < len(classes):
        raise InputError(f"{what}: expected each class once, got [{list_labels(classes)}]")
    return classes


class Scored:
    """True labels `y` and their `weights`, beside a column of scores or a column for each class.

    `labels` is the columns' classes if the caller or the rows themselves say, and otherwise None.
    """

    def __init__(
        self, y_true: Any, values: Any, sample_weight: Any, labels: Any, what: str = "y_score"
    ) -> None:
        if hasattr(values, "__next__"):
            values = list(values)
        self.what, self.columns = what, read_score_columns(values, what)
        self.y, self.weights = read_truth(y_true, sample_weight, len(self.columns[0]), what, values)
        own = _classes_of_rows(values, what) if len(self.columns) > 1 else None
        self.labels = own if labels is None else read_class_list(labels)
        if own and self.labels and set(own) == set(self.labels):
            self.columns = [self.columns[own.index(label)] for label in self.labels]

    def as_probabilities(self) -> Scored:
        """Refuse scores that are not probabilities."""
        for column in self.columns:
            if min(column) < 0.0 or max(column) > 1.0:
                row = next(i for i, p in enumerate(column) if not 0.0 <= p <= 1.0)
                raise InputError(
                    f"{self.what}, row {row}: expected a probability from 0 to 1, got "
                    f"{column[row]!r}; pass the output of predict_proba, not of decision_function"
                )
        if len(self.columns) > 1:
            totals = list(map(sum, zip(*self.columns)))
            slack = 0.005 * len(self.columns)  # what rounding to two decimals can lose
            for total in min(totals), max(totals):
                if abs(total - 1.0) > slack:
                    raise InputError(
                        f"{self.what}, row {totals.index(total)}: the probabilities sum to "
                        f"{total:.6g}, not 1; give one column for every class"
                    )
        return self

    def flags(self) -> list[bytes]:
        """Return, for each column, 1 in the rows of its class."""
        return [flag_class(self.y, label) for label in self._classes(len(self.columns))]

    def positive(self, pos_label: Any) -> tuple[bytes, list[float]]:
        """Return the flags of the positive rows and their class's scores, of one column or two."""
        y, columns = self.y, self.columns
        if len(columns) == 1 and self.labels is None:
            return flag_class(y, positive_label(sorted(set(y)), pos_label)), columns[0]
        one_of_two = self.labels is None and set(y) in ({0}, {1}) and len(columns) == 2
        classes = [0, 1] if one_of_two else self._classes(max(len(columns), 2))
        positive = positive_label(classes, classes[1] if pos_label is None else pos_label)
        return flag_class(y, positive), columns[classes.index(positive) if len(columns) > 1 else 0]

    def _classes(self, width: int) -> list[Any]:
        classes = column_classes(self.y, self.labels, width, self.what)
        if self.labels is None and order_is_in_doubt(classes):
            raise InputError(
                f"{self.what}: a TableModel and a LogisticRegression put the classes "
                f"{list_labels(classes)} in different orders; pass labels=model.classes_"
            )
        return classes


def _classes_of_rows(rows: Any, what: str) -> list[Any] | None:
    """Return the classes that rows of `ClassProbabilities` know."""
    if not isinstance(rows, (list, tuple)):
        return None
    orders = set(map(getattr, rows, repeat("classes"), repeat(()))) - {()}
    if len(orders) > 1:
        raise InputError(f"{what}: its rows are of models whose classes differ; judge each apart")
    return list(orders.pop()) if orders else None


def read_score_columns(values: Any, what: str) -> list[list[float]]:
    """Return a number a row as one column, or a row of numbers a row as a column a class."""
    if hasattr(values, "columns"):
        values = values.__array__()
    if getattr(values, "ndim", 1) == 2 and values.shape[1]:
        return [read_numbers(column, f"{what}[:, {k}]") for k, column in enumerate(values.T)]
    first = values[0] if isinstance(values, (list, tuple)) and values else None
    if not hasattr(first, "__len__") or isinstance(first, (str, bytes, dict, set)):
        return [read_numbers(values, what)]
    width = len(values[0])
    try:
        if width and set(map(len, values)) == {width}:
            columns = [list(map(itemgetter(k), values)) for k in range(width)]
            return [read_numbers(column, f"{what}[:, {k}]") for k, column in enumerate(columns)]
    except (TypeError, KeyError):
        pass
    raise InputError(f"{what}: its rows differ in form; give every row one number for each class")


def positive_label(classes: Sequence[Any], pos_label: Any) -> Any:
    """Return `pos_label`, or else the second of the sorted `classes`, as a model takes it."""
    if len(classes) > 2:
        raise InputError(
            f"expected two classes, got {len(classes)} ({list_labels(classes)}); "
            "to set one class against the rest, pass [label == that_class for label in y_true]"
        )
    if pos_label is not None:
        # With one class present, the positive one may be the class that is absent.
        same_kind = isinstance(pos_label, str) == isinstance(classes[0], str)
        if pos_label not in classes and (len(classes) == 2 or not same_kind):
            raise InputError(f"pos_label: expected one of {list(classes)}, got {pos_label!r}")
        return pos_label
    if order_is_in_doubt(classes):
        raise InputError(
            f"either label could be the positive one: a TableModel takes {classes[0]!r} and a "
            f"LogisticRegression takes {classes[1]!r}; pass pos_label=model.classes_[1]"
        )
    if len(classes) == 2:
        return classes[1]
    if classes[0] in (-1, 0, 1):
        return 1
    raise InputError(f"the only label is {classes[0]!r}; pass pos_label to say which is positive")


def refuse_doubtful_positive(classes: Sequence[Any], pos_label: Any) -> None:
    """Refuse labels such as 1 and 2, where scikit-learn's default differs from a model's."""
    if pos_label is None and len(classes) == 2 and classes[0] == 1:
        raise InputError(
            f"either label could be the positive one: a model takes {classes[1]!r} and "
            f"scikit-learn's metric takes 1; pass pos_label={classes[1]!r} or pos_label=1"
        )


def column_classes(y: Sequence[Any], labels: Any, width: int, what: str) -> list[Any]:
    """Return the class of each of `width` columns: `labels`, or else the sorted labels of y."""
    seen = set(y)
    classes = sorted(seen) if labels is None else read_class_list(labels)
    if not seen.issubset(classes):
        row = next(i for i, label in enumerate(y) if label not in classes)
        raise InputError(
            f"y_true, row {row}: {y[row]!r} is not among the classes ({list_labels(classes)}); "
            "there is no probability for it"
        )
    if len(classes) != width:
        raise InputError(
            f"{what} covers {width} classes and the labels are {list_labels(classes)}; "
            "give a column for each class, and name them with labels=model.classes_"
        )
    return classes


def flag_class(y: Iterable[Any], label: Any) -> bytes:
    """Return 1 for each row of this class and 0 for the others."""
    return bytes(map(eq, y, repeat(label.item() if hasattr(label, "item") else label)))


def rows_by_label(labels: Sequence[Any], rows: Iterable[int]) -> list[list[int]]:
    """Group rows in order of first appearance, so that renaming the labels changes nothing."""
    groups: dict[Any, list[int]] = {}
    for row in rows:
        groups.setdefault(labels[row], []).append(row)
    return list(groups.values())


def unit_weights(weights: Sequence[float]) -> list[float]:
    """Scale weights exactly so that the largest is near 1, and their sums and products fit."""
    return list(map(ldexp, weights, repeat(-frexp(max(weights))[1])))


def mean_over_rows(values: Sequence[float], weights: Sequence[float] | None) -> float:
    """Return the weighted mean. A value of weight 0 is left out, so it may be infinite or NaN."""
    if weights is None:
        return fsum(values) / len(values)
    kept = unit_weights(list(filter(None, weights)))
    return fsum(map(mul, compress(values, weights), kept)) / fsum(kept)
