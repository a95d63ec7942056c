"""A table's predictions, row by row, with a reason for each row that has none."""

from __future__ import annotations

from ..reference import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .cells import Level
    from .table import Table
    from .table_model import TableModel


class RowScores:
    """Each row's prediction and probabilities, or None for both and an entry in `reasons`."""

    def __init__(
        self,
        predictions: list[Level | None],
        probabilities: list[list[float] | None],
        reasons: dict[int, str],
    ) -> None:
        self.predictions = predictions
        self.probabilities = probabilities
        self.reasons = reasons


def score_table(model: TableModel, table: Table) -> RowScores:
    """Score every row that can be scored, and give the reason for each of the others."""
    if not len(table) and not table.names:
        return RowScores([], [], {})
    values, faults = model.encoding_.read(table)
    X = model.encoding_.expand(values, len(table))
    rows = model.estimator_.predict_proba(X) if len(table) else []
    classes, threshold = model.classes_, model.threshold
    if len(classes) == 2:
        picks = [classes[p >= threshold] for _, p in rows]
    else:
        picks = [classes[row.index(max(row))] for row in rows]
    scores = RowScores(list(picks), list(rows), {})
    for row in sorted(faults):
        scores.predictions[row] = scores.probabilities[row] = None
        scores.reasons[row] = "; ".join(faults[row])
    return scores


def score_whole_table(model: TableModel, table: Table) -> RowScores:
    """Score every row, or refuse the first that cannot be scored."""
    scores = score_table(model, table)
    for row, reason in scores.reasons.items():
        raise InputError(
            f"{table.place(row)}: {reason}; correct the row, or call score_rows, which gives "
            "such a row a reason and scores the others"
        )
    return scores
