"""What the metrics share: reading their arguments, and saying when a figure is undefined."""

from __future__ import annotations

import warnings
from itertools import repeat
from math import frexp, fsum, ldexp
from operator import eq, itemgetter, mul

from ..inputs.validation import read_labels, read_numbers, read_weights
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


def check_option(name: str, value: object, options: Sequence[object]) -> None:
    if value not in options:
        raise InputError(f"{name}: expected one of {list(options)}, got {value!r}")


def check_whole(name: str, value: Any, least: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise InputError(f"{name}: expected a whole number of at least {least}, got {value!r}")
    return int(value)


def list_labels(labels: Sequence[object]) -> str:
    """Return a few labels, for a message."""
    return ", ".join(map(repr, labels[:6])) + (", ..." if len(labels) > 6 else "")


def read_truth(
    y_true: Any, sample_weight: Any, n_rows: int, other: str
) -> tuple[list[Any], list[float] | None]:
    """Return the true labels and their weights, which go with `n_rows` of the argument `other`."""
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
    return y, weights


def read_class_list(labels: Any, what: str = "labels") -> list[Any]:
    classes = read_labels(labels, what)
    if not classes or len(set(classes)) < len(classes):
        raise InputError(f"{what}: expected each class once, got [{list_labels(classes)}]")
    return classes


def read_score_columns(values: Any, what: str) -> list[list[float]]:
    """Return a number a row as one column, or a row of numbers a row as a column a class."""
    if hasattr(values, "to_numpy"):
        values = values.to_numpy()
    if getattr(values, "ndim", 1) == 2 and values.shape[1]:
        return [read_numbers(column, f"{what}[:, {k}]") for k, column in enumerate(values.T)]
    if hasattr(values, "__next__"):
        values = list(values)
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


def read_probability_columns(values: Any, what: str) -> list[list[float]]:
    columns = read_score_columns(values, what)
    for column in columns:
        if column and (min(column) < 0.0 or max(column) > 1.0):
            row = next(i for i, p in enumerate(column) if not 0.0 <= p <= 1.0)
            raise InputError(
                f"{what}, row {row}: expected a probability from 0 to 1, got {column[row]!r}; "
                "pass the output of predict_proba, not of decision_function"
            )
    if len(columns) > 1 and columns[0]:
        totals = list(map(sum, zip(*columns)))
        slack = 0.005 * len(columns)  # what rounding to two decimals can lose
        for total in min(totals), max(totals):
            if abs(total - 1.0) > slack:
                raise InputError(
                    f"{what}, row {totals.index(total)}: the probabilities sum to {total:.6g}, "
                    "not 1; give one column for every class"
                )
    return columns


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


def positive_column(
    y: Sequence[Any], columns: Sequence[list[float]], pos_label: Any, labels: Any, what: str
) -> tuple[bytes, list[float]]:
    """Return the flags of the positive rows and their class's scores, from one column or two."""
    if len(columns) == 1 and labels is None:
        return flag_class(y, positive_label(sorted(set(y)), pos_label)), columns[0]
    if labels is None and set(y) in ({0}, {1}) and len(columns) == 2:
        labels = [0, 1]
    classes = column_classes(y, labels, max(len(columns), 2), what)
    positive = positive_label(classes, pos_label)
    return flag_class(y, positive), columns[classes.index(positive) if len(columns) > 1 else 0]


def unit_weights(weights: Sequence[float]) -> list[float]:
    """Scale weights exactly so that the largest is near 1, and their sums and products fit."""
    return list(map(ldexp, weights, repeat(-frexp(max(weights))[1])))


def mean_over_rows(values: Sequence[float], weights: Sequence[float] | None) -> float:
    if weights is None:
        return fsum(values) / len(values)
    weights = unit_weights(weights)
    return fsum(map(mul, values, weights)) / fsum(weights)
