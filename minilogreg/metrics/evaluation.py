"""The usual metrics of one set of predictions, with a word on where the rows came from."""

from __future__ import annotations

from itertools import compress, repeat
from math import fsum, isfinite, log, nan, sqrt

from ..inference.distributions import critical_value
from ..inputs.classes import with_classes
from ..inputs.columns import mean_and_deviation
from ..inputs.settings import check_option, check_probability, check_switch
from ..inputs.text import printable_lines, text_table
from ..inputs.validation import check_length, check_row_order, read_labels
from ..reference import InputError, categorical_cross_entropy, decide, log1pexp
from .decisions import Confusion
from .inputs import (
    Scored,
    flag_class,
    list_labels,
    mean_over_rows,
    read_class_list,
    read_score_columns,
    rows_by_label,
)
from .probabilities import calibration_intercept, calibration_slope, mean_log_loss, mean_squared_gap
from .ranking import Ranking

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

EVALUATION_HEADINGS = {
    "cross-validated": "Cross-validated on {}",
    "training rows": "Measured on the {} used for training, which flatter the model",
    "new rows": "Measured on {}",
}
EVALUATION_FIGURES = {
    "auc": "ROC AUC",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration in the large",
    "log_loss": "Log-loss",
    "brier": "Brier score",
    "average_precision": "Average precision",
    "accuracy": "Accuracy",
    "recall": "Recall",
    "specificity": "Specificity",
    "precision": "Precision",
    "negative_predictive_value": "Negative predictive value",
    "f1": "F1",
}
_SPREADS = ("auc_low", "auc_high", "folds_averaged", "auc_sd", "average_precision_sd")


def score_losses(y: Sequence[Any], scores: Any, classes: Sequence[Any]) -> list[float]:
    """Return each row's −log p(true class) from a model's `decision_function`."""
    columns = read_score_columns(scores, "scores")
    check_length("scores", len(columns[0]), len(y))
    if len(columns) == 1 and len(classes) == 2:
        return [log1pexp(-z if label == classes[1] else z) for z, label in zip(columns[0], y)]
    if len(columns) != len(classes):
        raise InputError("scores: expected one for each class; pass decision_function's output")
    place = {label: k for k, label in enumerate(classes)}
    return list(map(categorical_cross_entropy, zip(*columns), map(place.__getitem__, y)))


def _mean_if_defined(values: Sequence[float]) -> float | None:
    return fsum(values) / len(values) if values and all(map(isfinite, values)) else None


def _sample_deviation(values: Sequence[float]) -> float | None:
    n = len(values)
    return mean_and_deviation(values)[1] * sqrt(n / (n - 1)) if n > 1 else None


def _four_places(value: float | None) -> str:
    return "see note" if value is None else f"{round(value, 4) + 0.0:.4f}"  # never -0.0000


class Evaluation:
    """Figures for rows with true labels `y` and a row of `probabilities` in the order of `classes`.

    With two classes the second is the positive one, predicted from `threshold` upwards. With more,
    the likeliest class is predicted, and the figures that belong to a class are averaged over the
    classes that have rows. A figure that is undefined or would mislead is None; `notes` says why.

    Give a model's `scores`, its `decision_function`, to take the log-loss from them: it then stays
    finite where a probability rounds to 0. `counts` says that the weights are numbers of rows.
    `folds` names each row's fold, if different models scored the rows.

    >>> result = Evaluation(["a", "b", "b"], [[0.9, 0.1], [0.6, 0.4], [0.2, 0.8]], ["a", "b"])
    >>> result.auc, result.recall, result.confusion
    (1.0, 0.5, [[1, 0], [1, 1]])
    """

    auc_low: float | None = None
    auc_high: float | None = None
    folds_averaged: int | None = None
    auc_sd: float | None = None
    average_precision_sd: float | None = None
    calibration_slope: float | None = None
    calibration_intercept: float | None = None

    def __init__(
        self,
        y: Any,
        probabilities: Any,
        classes: Any,
        threshold: float = 0.5,
        sample_weight: Any = None,
        basis: str = "new rows",
        *,
        scores: Any = None,
        counts: bool = False,
        folds: Any = None,
    ) -> None:
        check_option("basis", basis, tuple(EVALUATION_HEADINGS))
        check_row_order(y=y, scores=scores, folds=folds)
        self.basis = basis
        self.threshold = check_probability("threshold", threshold)
        self.counts = check_switch("counts", counts)
        self.classes = read_class_list(classes, "classes")
        data = Scored(y, probabilities, sample_weight, self.classes, "probabilities")
        self.columns = data.as_probabilities().columns
        self.y, self.sample_weight, self.rows = data.y, data.weights, len(data.y)
        if not 2 <= len(self.classes) == len(self.columns):
            raise InputError(
                f"probabilities: expected a column for each of two or more classes, got "
                f"{len(self.columns)} for {list_labels(self.classes)}; pass predict_proba's output"
            )
        flags = data.flags()
        self._folds = None if folds is None else self._folds_of_two_classes(folds)
        self.notes: list[str] = []
        self._judge_decisions()
        self._judge_probabilities(flags, scores)
        self._judge_ranking()
        self._judge_calibration(flags[1], scores)

    @property
    def probabilities(self) -> list[list[float]]:
        """Return each row's probabilities, in the order of `classes`."""
        return with_classes(zip(*self.columns), self.classes)

    def judged(self) -> list[int]:
        """Return the place of the positive class or, of more than two, of each that has rows."""
        places = range(len(self.classes))
        return [1] if len(places) == 2 else list(compress(places, map(any, self.confusion)))

    def rankings(self, k: int) -> dict[int, Ranking]:
        """Return how class k ranks against the rest: in each fold that has both, or in all rows."""
        flags, column = flag_class(self.y, self.classes[k]), self.columns[k]
        if self._folds is None:
            return {0: Ranking(flags, column, self.sample_weight)}
        # Each fold's model has its own intercept, so scores of different folds do not compare.
        every = (Ranking(flags, column, self.sample_weight, rows) for rows in self._folds)
        return {fold: ranking for fold, ranking in enumerate(every) if ranking.true[-1]}

    def _folds_of_two_classes(self, folds: Any) -> list[list[int]]:
        names = read_labels(folds, "folds")
        check_length("folds", len(names), self.rows)
        groups = rows_by_label(names, compress(range(self.rows), self.sample_weight or repeat(1)))
        return [rows for rows in groups if len({self.y[row] for row in rows}) > 1]

    def _judge_decisions(self) -> None:
        classes = self.classes
        chosen = map(decide, zip(*self.columns), repeat(self.threshold))
        counts = Confusion(self.y, list(map(classes.__getitem__, chosen)), self.sample_weight)
        self.confusion = counts.matrix(classes)
        self.accuracy = counts.pooled("recall", classes)
        judged = [classes[k] for k in self.judged()]
        if len(classes) > 2 and len(judged) < len(classes):
            absent = list_labels([label for label in classes if label not in judged])
            self.notes.append(f"No row is {absent}: the averages are over the other classes.")

        def averaged(figure: str) -> float | None:
            if reason := counts.why_undefined(figure, judged):
                self.notes.append(f"{reason[0].upper()}{reason[1:]}.")
            return _mean_if_defined([counts.pooled(figure, [label]) for label in judged])

        self.precision, self.recall, self.f1 = map(averaged, ("precision", "recall", "f1-score"))
        self.specificity = self._true_negative_share(self.confusion)
        if self.specificity is None:
            self.notes.append("Specificity is undefined: every row is of one class.")
        self.negative_predictive_value = self._true_negative_share(list(zip(*self.confusion)))
        if self.negative_predictive_value is None:
            self.notes.append("Negative predictive value is undefined: predictions never vary.")

    def _true_negative_share(self, matrix: Sequence[Sequence[float]]) -> float | None:
        """Return, of what lies outside a class's row, the share that is outside its column too."""
        totals, shares = list(map(fsum, matrix)), []
        for k in self.judged():
            others = [i for i in range(len(matrix)) if i != k]
            whole = fsum(totals[i] for i in others)
            shares.append(fsum(totals[i] - matrix[i][k] for i in others) / whole if whole else nan)
        return _mean_if_defined(shares)

    def _judge_probabilities(self, flags: list[bytes], scores: Any) -> None:
        columns, weights = self.columns, self.sample_weight
        if scores is None:
            loss = mean_log_loss(flags, columns, weights)
        else:
            loss = mean_over_rows(score_losses(self.y, scores, self.classes), weights)
        self.log_loss = _mean_if_defined([loss])
        if self.log_loss is None:
            self.notes.append("Log-loss is infinite: a row's true class was given probability 0.")
        scored = [1] if len(columns) == 2 else range(len(columns))
        self.brier = fsum(mean_squared_gap(flags[k], columns[k], weights) for k in scored)

    def _judge_ranking(self) -> None:
        by_fold: dict[int, list[tuple[float, float]]] = {}  # the two figures of each class
        ranking = None
        for k in self.judged():
            for fold, ranking in self.rankings(k).items():
                by_fold.setdefault(fold, []).append((ranking.auc(), ranking.average_precision()))
        areas = [fsum(auc for auc, _ in pairs) / len(pairs) for pairs in by_fold.values()]
        precisions = [fsum(ap for _, ap in pairs) / len(pairs) for pairs in by_fold.values()]
        self.auc, self.average_precision = _mean_if_defined(areas), _mean_if_defined(precisions)
        if self._folds is not None:
            self.folds_averaged = len(areas)
            self.auc_sd, self.average_precision_sd = map(_sample_deviation, (areas, precisions))
        if ranking is None:
            self.notes.append("ROC AUC and average precision need a fold that holds two classes.")
        elif self.auc is None:
            self.notes.append("ROC AUC is undefined: every row is of one class.")
            if self.average_precision is None:
                self.notes.append(f"Average precision is undefined: no row is {self.classes[1]!r}.")
        elif reason := self._set_auc_interval(ranking):
            self.notes.append(f"The AUC has no interval: DeLong's method {reason}.")

    def _set_auc_interval(self, ranking: Ranking) -> str | None:
        """Set DeLong's 95% interval, or return why not."""
        if len(self.classes) > 2:
            return "is for two classes"
        if self.basis == "cross-validated" or self._folds is not None:
            return "is for the scores of one model, and each fold has its own"
        if self.sample_weight is not None and not self.counts:
            return "is for rows or counts of rows, not for sampling weights"
        negatives, positives = map(sum, self.confusion)
        variance = ranking.auc_variance(positives, negatives)
        if not variance > 0:
            return "needs two rows of each class, and scores that vary and overlap"
        auc, reach = ranking.auc(), critical_value(0.95) * sqrt(variance)
        self.auc_low, self.auc_high = max(auc - reach, 0.0), min(auc + reach, 1.0)
        return None

    def _judge_calibration(self, flags: bytes, scores: Any) -> None:
        title, weights = "Calibration", self.sample_weight
        try:
            if len(self.classes) > 2 or not all(map(any, self.confusion)):
                raise InputError("it needs two classes, and rows of both")
            log_odds = self._log_odds(scores)
            self.calibration_intercept = calibration_intercept(flags, log_odds, weights)
            title = "The calibration slope"
            self.calibration_slope = calibration_slope(flags, log_odds, weights, self._folds)
        except InputError as reason:
            self.notes.append(f"{title} is undefined: {reason}.")

    def _log_odds(self, scores: Any) -> list[float]:
        if scores is not None:
            *first, second = read_score_columns(scores, "scores")
            return [b - a for a, b in zip(first[0], second)] if first else second
        weights: Iterable[float] = self.sample_weight or repeat(1.0)
        pairs = [(q, p) if weight else (1, 1) for q, p, weight in zip(*self.columns, weights)]
        if not all(map(all, pairs)):
            raise InputError("a probability of 0 has no log-odds")
        return [log(p) - log(q) for q, p in pairs]

    def spread(self, name: str) -> str:
        """Return the interval or the spread of a figure in words, or "" if it has none."""
        if name == "auc" and self.auc_low is not None:
            return f"95% interval {self.auc_low:.4f} to {self.auc_high:.4f}"
        if name not in ("auc", "average_precision") or not self.folds_averaged:
            return ""
        deviation = getattr(self, f"{name}_sd")
        if deviation is None:
            return "of 1 fold"
        return f"mean of {self.folds_averaged} folds, standard deviation {deviation:.4f}"

    def to_dict(self) -> dict[str, Any]:
        """Return the figures as data that `json.dumps` takes."""
        two = len(self.classes) == 2
        return {
            "basis": self.basis,
            "rows": self.rows,
            "weighted": self.sample_weight is not None,
            "classes": list(self.classes),
            "positive": self.classes[1] if two else None,
            "threshold": self.threshold if two else None,
            **{name: getattr(self, name) for name in (*EVALUATION_FIGURES, *_SPREADS)},
            "confusion": [list(row) for row in self.confusion],
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        kind = "" if self.sample_weight is None else "weighted "
        rows = f"{self.rows:,} {kind}row{'' if self.rows == 1 else 's'}"
        which = (
            f"The positive class is {self.classes[1]!r}, "
            f"predicted at a probability of {self.threshold:.4g} or more."
            if len(self.classes) == 2
            else "A figure that belongs to a class is the mean of each against the rest."
        )
        shown = {title: getattr(self, name) for name, title in EVALUATION_FIGURES.items()}
        table = text_table([[title, _four_places(value)] for title, value in shown.items()])
        figures = zip(table.split("\n"), map(self.spread, EVALUATION_FIGURES))
        confusion = [["actual \\ predicted", *map(str, self.classes)]]
        for label, row in zip(self.classes, self.confusion):
            cells = [f"{x:.0f}" if 1e5 <= x < 1e15 else f"{x:.6g}" for x in row]
            confusion.append([str(label), *cells])
        blocks = [
            f"{EVALUATION_HEADINGS[self.basis].format(rows)}.\n{which}",
            "\n".join(f"{line}  {spread}".rstrip() for line, spread in figures),
            text_table(confusion),
            "\n".join(self.notes),
        ]
        return printable_lines("\n\n".join(filter(None, blocks)))
