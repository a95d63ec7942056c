"""Metrics of predicted labels, and the threshold that turns probabilities into labels."""

from __future__ import annotations

from collections import Counter
from itertools import compress
from math import isnan, nan
from operator import eq

from ..inputs.settings import check_option, check_whole
from ..inputs.text import text_table
from ..inputs.validation import read_labels, read_numbers
from ..reference import InputError
from .inputs import (
    list_labels,
    mean_over_rows,
    positive_label,
    read_class_list,
    read_truth,
    refuse_doubtful_positive,
    warn_undefined,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, Literal, Protocol, overload

    class ClassMetric(Protocol):
        """Precision, recall or F1: one number or, with `average=None`, one for each class."""

        @overload
        def __call__(self, y_true: Any, y_pred: Any, *, average: None, **_: Any) -> list[float]: ...
        @overload
        def __call__(self, y_true: Any, y_pred: Any, *, average: str = ..., **_: Any) -> float: ...


MAX_CONFUSION_CLASSES = 5000
UNDEFINED_BECAUSE = {
    "precision": "no row was predicted to be",
    "recall": "no row is",
    "f1-score": "no row is, or was predicted to be,",
}
_COUNTED_AS_ZERO = "counted as 0 (zero_division= chooses another value)"


def cost_threshold(false_alarm: float, miss: float) -> float:
    """Return the probability from which predicting the positive class costs least.

    An alarm costs (1 − p)·false_alarm on average and silence costs p·miss; they are equal at
    p = false_alarm / (false_alarm + miss).

    >>> cost_threshold(false_alarm=1, miss=9)
    0.1
    """
    alarm, silence = read_numbers([false_alarm, miss], "the costs (false_alarm, miss)")
    if min(alarm, silence) < 0.0 or alarm == silence == 0.0:
        raise InputError(
            f"expected costs of 0 or more, not both 0; got false_alarm={alarm:g}, miss={silence:g}"
        )
    if max(alarm, silence) > 1e300:  # their sum could overflow
        alarm, silence = alarm / 2, silence / 2
    return alarm / (alarm + silence)


class Confusion:
    """The weight of each pair of true and predicted label, and the figures that follow from it."""

    def __init__(
        self, y: Sequence[Any], predicted: Sequence[Any], weights: Sequence[float] | None
    ) -> None:
        self.pairs: dict[tuple[Any, Any], float] = {}
        if weights is None:
            self.pairs.update(Counter(zip(y, predicted)))
        else:
            for pair, weight in zip(zip(y, predicted), weights):
                self.pairs[pair] = self.pairs.get(pair, 0.0) + weight
        self.actual: dict[Any, float] = {}
        self.predicted: dict[Any, float] = {}
        for (truth, guess), weight in self.pairs.items():
            self.actual[truth] = self.actual.get(truth, 0) + weight
            self.predicted[guess] = self.predicted.get(guess, 0) + weight

    def classes(self, labels: Any = None) -> list[Any]:
        seen = {*self.actual, *self.predicted}
        if labels is None:
            return sorted(seen)
        classes = read_class_list(labels)
        if isinstance(classes[0], str) != isinstance(min(seen), str):
            raise InputError(f"labels: expected labels like {min(seen)!r}, got {classes[0]!r}")
        return classes

    def matrix(self, classes: Sequence[Any]) -> list[list[float]]:
        return [[self.pairs.get((truth, guess), 0) for guess in classes] for truth in classes]

    def support(self, classes: Sequence[Any]) -> float:
        return sum(self.actual.get(label, 0) for label in classes)

    def pooled(self, figure: str, classes: Sequence[Any], undefined: float = nan) -> float:
        """Return the precision, recall or F1 of these classes, with their rows pooled."""
        right = sum(self.pairs.get((label, label), 0) for label in classes)
        predicted = sum(self.predicted.get(label, 0) for label in classes)
        actual = self.support(classes)
        wholes = {"precision": predicted, "recall": actual, "f1-score": (predicted + actual) / 2}
        return right / wholes[figure] if wholes[figure] else undefined

    def averaged(self, figure: str, classes: Sequence[Any], average: Any, undefined: float) -> Any:
        if average in ("binary", "micro"):
            return self.pooled(figure, classes, undefined)
        values = [self.pooled(figure, [label], undefined) for label in classes]
        if average is None:
            return values
        known = [not isnan(value) for value in values]
        sizes = [self.support([label]) if ok else 0 for label, ok in zip(classes, known)]
        weights = sizes if average == "weighted" and any(sizes) else known
        return mean_over_rows(values, weights) if any(known) else nan

    def why_undefined(self, figure: str, classes: Sequence[Any]) -> str | None:
        absent = [label for label in classes if isnan(self.pooled(figure, [label]))]
        if not absent:
            return None
        return f"{figure} is undefined: {UNDEFINED_BECAUSE[figure]} {list_labels(absent)}"


def _read_decisions(
    y_true: Any, y_pred: Any, sample_weight: Any
) -> tuple[list[Any], list[Any], list[float] | None]:
    predicted = read_labels(y_pred, "y_pred")
    y, weights = read_truth(y_true, sample_weight, len(predicted), "y_pred", y_pred)
    try:
        sorted([y[0], predicted[0]])
    except TypeError:
        raise InputError(
            f"y_true has labels like {y[0]!r} and y_pred like {predicted[0]!r}; "
            "give both the same type"
        ) from None
    fractions = [x for x in set(predicted) if isinstance(x, float) and x % 1]
    if fractions and not any(isinstance(x, float) and x % 1 for x in set(y)):
        raise InputError(
            f"y_pred, row {predicted.index(fractions[0])}: expected a label, got "
            f"{fractions[0]!r}; pass the output of predict, not of predict_proba"
        )
    return y, predicted, weights


def _read_zero_division(zero_division: Any) -> float:
    if not (isinstance(zero_division, float) and isnan(zero_division)):
        check_option("zero_division", zero_division, ("warn", 0, 1, nan))
    return 0.0 if zero_division == "warn" else float(zero_division)


def accuracy_score(
    y_true: Any, y_pred: Any, *, normalize: bool = True, sample_weight: Any = None
) -> float:
    """Return the share of rows predicted rightly, or their number if not `normalize`.

    >>> accuracy_score(["a", "b", "b", "c"], ["a", "b", "c", "c"])
    0.75
    """
    y, predicted, weights = _read_decisions(y_true, y_pred, sample_weight)
    right = list(map(eq, y, predicted))
    if normalize:
        return mean_over_rows(right, weights)
    return float(sum(right if weights is None else compress(weights, right)))


def confusion_matrix(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    sample_weight: Any = None,
    normalize: str | None = None,
) -> list[list[float]]:
    """Return the counts with a row for each true class and a column for each predicted one.

    `normalize` divides by the total of each row ("true"), each column ("pred") or "all".

    >>> confusion_matrix([0, 0, 1, 1], [0, 1, 1, 1])
    [[1, 1], [0, 2]]
    """
    check_option("normalize", normalize, (None, "true", "pred", "all"))
    counts = Confusion(*_read_decisions(y_true, y_pred, sample_weight))
    classes = counts.classes(labels)
    if len(classes) > MAX_CONFUSION_CLASSES:
        raise InputError(
            f"{len(classes)} classes is past the limit of {MAX_CONFUSION_CLASSES} for a "
            "confusion matrix; choose some with labels="
        )
    matrix = counts.matrix(classes)
    if normalize is None:
        return matrix
    lines = [list(column) for column in zip(*matrix)] if normalize == "pred" else matrix
    totals = [sum(line) for line in lines]
    if normalize == "all":
        totals = [sum(totals)] * len(classes)
    if not all(totals):
        empty = [label for label, total in zip(classes, totals) if not total]
        warn_undefined(f"the shares of {list_labels(empty)} are undefined, for want of rows; 0")
    lines = [[x / total if total else 0.0 for x in line] for line, total in zip(lines, totals)]
    return [list(row) for row in zip(*lines)] if normalize == "pred" else lines


def _class_metric(name: str, figure: str, doc: str) -> ClassMetric:
    """Make precision, recall or F1, which differ only in their denominator."""

    def metric(
        y_true: Any,
        y_pred: Any,
        *,
        labels: Any = None,
        pos_label: Any = None,
        average: str | None = "binary",
        sample_weight: Any = None,
        zero_division: str | float = "warn",
    ) -> Any:
        check_option("average", average, ("binary", "macro", "weighted", "micro", None))
        undefined = _read_zero_division(zero_division)
        counts = Confusion(*_read_decisions(y_true, y_pred, sample_weight))
        classes = counts.classes(labels)
        if average == "binary":
            classes = [_binary_positive(counts.classes(), pos_label)]
        elif pos_label is not None:
            raise InputError(f"pos_label needs average='binary'; use labels=[{pos_label!r}]")
        reason = counts.why_undefined(figure, classes)
        if average == "micro" and not isnan(counts.pooled(figure, classes)):
            reason = None
        if reason and zero_division == "warn":
            warn_undefined(f"{reason}; {_COUNTED_AS_ZERO}")
        return counts.averaged(figure, classes, average, undefined)

    metric.__name__ = metric.__qualname__ = name
    metric.__doc__ = doc
    return metric  # type: ignore[return-value]  # the protocol takes any keyword


def _binary_positive(classes: Sequence[Any], pos_label: Any) -> Any:
    if len(classes) > 2:
        raise InputError(
            f"average='binary' needs two classes, got {len(classes)} ({list_labels(classes)}); "
            "pass average='macro', 'weighted', 'micro' or None"
        )
    refuse_doubtful_positive(classes, pos_label)
    return positive_label(classes, pos_label)


precision_score = _class_metric(
    "precision_score",
    "precision",
    "Return TP / (TP + FP): the share of the rows predicted positive that are.",
)
recall_score = _class_metric(
    "recall_score",
    "recall",
    "Return TP / (TP + FN): the share of the positive rows that are found.",
)
f1_score = _class_metric(
    "f1_score",
    "f1-score",
    "Return 2·TP / (2·TP + FP + FN): the harmonic mean of precision and recall.",
)


if TYPE_CHECKING:

    @overload
    def classification_report(
        y_true: Any, y_pred: Any, *, output_dict: Literal[True], **_: Any
    ) -> dict[str, Any]: ...
    @overload
    def classification_report(
        y_true: Any,
        y_pred: Any,
        *,
        labels: Any = None,
        target_names: Sequence[str] | None = None,
        sample_weight: Any = None,
        digits: int = 2,
        output_dict: Literal[False] = ...,
        zero_division: str | float = "warn",
    ) -> str: ...


def classification_report(  # type: ignore[misc]  # the first form takes any keyword
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    target_names: Sequence[str] | None = None,
    sample_weight: Any = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: str | float = "warn",
) -> Any:
    """Return each class's precision, recall, F1 and support, as text or as a dict."""
    undefined = _read_zero_division(zero_division)
    counts = Confusion(*_read_decisions(y_true, y_pred, sample_weight))
    classes = counts.classes(labels)
    names = list(map(str, classes if target_names is None else target_names))
    if len(names) != len(classes):
        raise InputError(f"target_names: expected {len(classes)} names, got {len(names)}")

    def line(some: Sequence[Any], average: str) -> dict[str, float]:
        figures = {f: counts.averaged(f, some, average, undefined) for f in UNDEFINED_BECAUSE}
        return {**figures, "support": counts.support(some)}

    by_class = [(name, line([label], "micro")) for name, label in zip(names, classes)]
    overall = [(f"{kind} avg", line(classes, kind)) for kind in ("micro", "macro", "weighted")]
    if set(counts.classes()).issubset(classes):  # then all three micro averages are the accuracy
        overall[0] = ("accuracy", {f: overall[0][1][f] for f in ("f1-score", "support")})
    for figure in UNDEFINED_BECAUSE:
        reason = counts.why_undefined(figure, classes)
        if reason and zero_division == "warn":
            warn_undefined(f"{reason}; {_COUNTED_AS_ZERO}")
    if not output_dict:
        form, table = f".{check_whole('digits', digits, 0)}f", [["", *UNDEFINED_BECAUSE, "support"]]
        for name, row in by_class + overall:
            cells = [format(row[f], form) if f in row else "" for f in UNDEFINED_BECAUSE]
            table.append([name, *cells, f"{row['support']:.9g}"])
        heading, *lines = (text + "\n" for text in text_table(table, left=0).split("\n"))
        return "\n".join([heading, "".join(lines[: len(names)]), "".join(lines[len(names) :])])
    totals = {name: row["f1-score"] if name == "accuracy" else row for name, row in overall}
    report = {**dict(by_class), **totals}
    if len(report) < len(by_class) + len(overall):
        raise InputError("two lines of the report have one name; pass distinct target_names")
    return report
