"""The usual metrics of one set of predictions, with a word on where the rows came from."""

from __future__ import annotations

from itertools import compress, repeat
from math import fsum, isfinite

from ..inputs.classes import with_classes
from ..inputs.settings import check_option, check_probability, check_switch
from ..inputs.text import printable_lines, text_table
from ..inputs.validation import check_length
from ..reference import InputError, categorical_cross_entropy, decide, log1pexp
from .decisions import Tally
from .inputs import (
    Scored,
    list_labels,
    mean_over_rows,
    read_class_list,
    read_score_columns,
)
from .probabilities import mean_log_loss, mean_squared_gap
from .ranking import Ranking

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

EVALUATION_HEADINGS = {
    "cross-validated": "Cross-validated on {}",
    "training rows": "Measured on the {} used for training, which flatter the model",
    "new rows": "Measured on {}",
}
EVALUATION_FIGURES = {
    "accuracy": "Accuracy",
    "log_loss": "Log-loss",
    "brier": "Brier score",
    "auc": "ROC AUC",
    "average_precision": "Average precision",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
}


def _mean_if_defined(values: Sequence[float]) -> float | None:
    return fsum(values) / len(values) if all(map(isfinite, values)) else None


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


class Evaluation:
    """Figures for rows with true labels `y` and a row of `probabilities` in the order of `classes`.

    With two classes the second is the positive one, predicted from `threshold` upwards. With more,
    the likeliest class is predicted, and the figures that belong to a class are averaged over the
    classes that have rows. A figure with no finite value is None, and `notes` says why.

    Give a model's `scores`, its `decision_function`, to take the log-loss from them: it then stays
    finite where a probability rounds to 0. `counts` says that the weights are numbers of rows.

    >>> result = Evaluation(["a", "b", "b"], [[0.9, 0.1], [0.6, 0.4], [0.2, 0.8]], ["a", "b"])
    >>> result.auc, result.recall, result.confusion
    (1.0, 0.5, [[1, 0], [1, 1]])
    """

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
    ) -> None:
        check_option("basis", basis, tuple(EVALUATION_HEADINGS))
        self.basis = basis
        self.threshold = check_probability("threshold", threshold)
        self.counts = check_switch("counts", counts)
        self.classes = read_class_list(classes, "classes")
        data = Scored(y, probabilities, sample_weight, self.classes, "probabilities")
        self.columns = columns = data.as_probabilities().columns
        self.y, self.sample_weight = data.y, data.weights
        if not 2 <= len(self.classes) == len(columns):
            raise InputError(
                f"probabilities: expected a column for each of two or more classes, got "
                f"{len(columns)} for {list_labels(self.classes)}; pass the output of predict_proba"
            )
        flags = data.flags()
        self.rows = len(self.y)
        self.notes: list[str] = []
        self._judge_probabilities(flags, self._judge_decisions(), scores)

    @property
    def probabilities(self) -> list[list[float]]:
        """Return each row's probabilities, in the order of `classes`."""
        return with_classes(zip(*self.columns), self.classes)

    def _judge_decisions(self) -> list[int]:
        """Set the figures of the predicted labels. Return the places of the classes judged."""
        classes = self.classes
        chosen = map(decide, zip(*self.columns), repeat(self.threshold))
        tally = Tally(self.y, list(map(classes.__getitem__, chosen)), self.sample_weight)
        self.confusion = tally.matrix(classes)
        self.accuracy = tally.pooled("recall", classes)
        sizes = [tally.support([label]) for label in classes]
        places = [1] if len(classes) == 2 else list(compress(range(len(classes)), sizes))
        judged = [classes[k] for k in places]
        if len(classes) > 2 and len(judged) < len(classes):
            absent = list_labels([label for label in classes if label not in judged])
            self.notes.append(f"No row is {absent}: the averages are over the other classes.")

        def averaged(figure: str) -> float | None:
            reason = tally.why_undefined(figure, judged)
            if reason:
                self.notes.append(f"{reason[0].upper()}{reason[1:]}.")
            return _mean_if_defined([tally.pooled(figure, [label]) for label in judged])

        self.precision, self.recall, self.f1 = map(averaged, ("precision", "recall", "f1-score"))
        return places

    def _judge_probabilities(self, flags: list[bytes], places: list[int], scores: Any) -> None:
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
        rankings = (Ranking(flags[k], columns[k], weights) for k in places)
        areas, precisions = zip(*((each.auc(), each.average_precision()) for each in rankings))
        self.auc = _mean_if_defined(areas)
        if self.auc is None:
            self.notes.append("ROC AUC is undefined: every row is of one class.")
        self.average_precision = _mean_if_defined(precisions)
        if self.average_precision is None:
            self.notes.append(f"Average precision is undefined: no row is {self.classes[1]!r}.")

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
            **{name: getattr(self, name) for name in EVALUATION_FIGURES},
            "confusion": [list(row) for row in self.confusion],
            "notes": list(self.notes),
        }

    def _confusion_table(self) -> str:
        names = list(map(str, self.classes))
        cells = [["actual \\ predicted", *names]]
        for name, row in zip(names, self.confusion):
            cells.append([name, *(f"{x:.0f}" if 1e5 <= x < 1e15 else f"{x:.6g}" for x in row)])
        return text_table(cells)

    def __str__(self) -> str:
        kind = "" if self.sample_weight is None else "weighted "
        rows = f"{self.rows:,} {kind}row{'' if self.rows == 1 else 's'}"
        lines = [EVALUATION_HEADINGS[self.basis].format(rows) + "."]
        if len(self.classes) == 2:
            lines.append(
                f"The positive class is {self.classes[1]!r}, "
                f"predicted at a probability of {self.threshold:.4g} or more."
            )
        else:
            lines.append("From ROC AUC on, a figure is the mean of each class against the rest.")
        lines.append("")
        for name, title in EVALUATION_FIGURES.items():
            value = getattr(self, name)
            lines.append(f"{title:<18} {'see note' if value is None else format(value, '.4f')}")
        lines += ["", self._confusion_table()]
        return printable_lines("\n".join([*lines, "", *self.notes] if self.notes else lines))

    __repr__ = __str__
