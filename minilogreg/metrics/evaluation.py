"""The usual metrics of one set of predictions, with a word on where the rows came from."""

from __future__ import annotations

from itertools import compress, repeat
from math import fsum, isfinite
from operator import ge

from ..inputs.validation import read_numbers
from ..reference import InputError
from .decisions import Tally
from .inputs import (
    check_option,
    column_classes,
    flag_class,
    list_labels,
    read_class_list,
    read_probability_columns,
    read_truth,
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


class Evaluation:
    """Figures for rows with true labels `y` and a row of `probabilities` in the order of `classes`.

    With two classes the second is the positive one, predicted from `threshold` upwards. With more,
    the likeliest class is predicted, and the figures that belong to a class are averaged over the
    classes that have rows. A figure with no finite value is None, and `notes` says why.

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
    ) -> None:
        check_option("basis", basis, tuple(EVALUATION_HEADINGS))
        self.basis = basis
        self.threshold = read_numbers([threshold], "threshold")[0]
        if not 0.0 <= self.threshold <= 1.0:
            raise InputError(f"threshold: expected a probability from 0 to 1, got {threshold!r}")
        if hasattr(probabilities, "__next__"):
            probabilities = list(probabilities)
        self.probabilities = probabilities
        columns = read_probability_columns(probabilities, "probabilities")
        self.y, self.sample_weight = read_truth(y, sample_weight, len(columns[0]), "probabilities")
        self.classes = read_class_list(classes, "classes")
        if not 2 <= len(self.classes) == len(columns):
            raise InputError(
                f"probabilities: expected a column for each of two or more classes, got "
                f"{len(columns)} for {list_labels(self.classes)}; pass the output of predict_proba"
            )
        column_classes(self.y, self.classes, len(columns), "probabilities")
        self.rows = len(self.y)
        self.notes: list[str] = []
        self._judge_probabilities(columns, self._judge_decisions(columns))

    def _judge_decisions(self, columns: Sequence[Sequence[float]]) -> list[int]:
        """Set the figures of the predicted labels. Return the places of the classes judged."""
        classes = self.classes
        if len(classes) == 2:
            chosen = map(ge, columns[1], repeat(self.threshold))
        else:
            chosen = map(tuple.index, zip(*columns), map(max, *columns))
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

    def _judge_probabilities(self, columns: Sequence[Sequence[float]], places: list[int]) -> None:
        weights = self.sample_weight
        flags = [flag_class(self.y, label) for label in self.classes]
        self.log_loss = _mean_if_defined([mean_log_loss(flags, columns, weights)])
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

    def _confusion_lines(self) -> list[str]:
        names = list(map(str, self.classes))
        cells = [["actual \\ predicted", *names]]
        for name, row in zip(names, self.confusion):
            cells.append([name, *(f"{x:.0f}" if 1e5 <= x < 1e15 else f"{x:.6g}" for x in row)])
        widths = [max(map(len, column)) for column in zip(*cells)]
        return [
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])
            for row in cells
        ]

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
        lines += ["", *self._confusion_lines()]
        return "\n".join([*lines, "", *self.notes] if self.notes else lines)

    __repr__ = __str__
