"""From a table to what a fit needs: the rows used, their classes, and an encoding."""

from __future__ import annotations

from math import fsum

from ..reference import InputError
from .cells import quote_cell
from .encoding import GAP_CODE, CategoryColumn, Encoding, NumberColumn
from .rows import RowAccount
from .survey import TableSurvey
from .table import count_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .table import Table
    from .table_model import TableModel


class TableTraining:
    """The rows that a model is fitted to.

    `values` holds each source column of `encoding` as its `read` gives it, gaps unfilled, and
    `y` each row's position among the levels of `target`, which are the classes.
    """

    def __init__(self, model: TableModel, table: Table) -> None:
        self.notes = list(table.notes)
        self.account = RowAccount(table)
        self.account.require_rows()
        survey = TableSurvey(model, table, self.account, self.notes)
        self.fills_gaps = model.fill
        self.weights: list[float] | None = (
            None if survey.weights is None else list(self.account.kept(survey.weights))
        )
        if self.weights and model.firth and model.counts is None:
            # Firth's method takes the weights' sum as the sample size.
            mean = fsum([weight / len(self.weights) for weight in self.weights])
            self.weights = [weight / mean for weight in self.weights]
        self.target, self.y = survey.target_column(model.positive)
        columns, self.values = map(list, zip(*map(survey.feature_column, survey.roles.features)))
        self.encoding = Encoding(columns, survey.missing)
        if self.account.dropped:
            self.notes.append(str(self.account))
        self.encoding = self.filled(self.values, self.weights)
        for column, values in zip(self.encoding.columns, self.values):
            if model.fill and (gaps := len(values) - len(_present(column, values, None))):
                fill = f"{column.fill:.6g}" if column.kind == "number" else quote_cell(column.fill)
                name = quote_cell(column.name)
                self.notes.append(f"column {name}: {count_of(gaps, 'gap')} filled with {fill}")

    def labels(self) -> list[str]:
        """Return each row's class for the estimator: text that sorts in the classes' order."""
        names = list(map(str, self.target.levels))
        if names != sorted(set(names)):
            names = [f"{k:0{len(str(len(names)))}}: {name}" for k, name in enumerate(names, 1)]
        return list(map(names.__getitem__, self.y))

    def filled(self, values: Sequence[Sequence[Any]], weights: Sequence[float] | None) -> Encoding:
        """Return the encoding with its fills learned from these rows, if gaps are filled."""
        if not self.fills_gaps:
            return self.encoding
        columns: list[NumberColumn | CategoryColumn] = []
        for column, read in zip(self.encoding.columns, values):
            present = _present(column, read, weights)
            if not present:
                raise InputError(f"column {quote_cell(column.name)} has only gaps in the rows used")
            if isinstance(column, NumberColumn):
                total = fsum(w for _, w in present)
                columns.append(NumberColumn(column.name, fsum(w / total * x for x, w in present)))
                continue
            sizes = [0.0] * len(column.levels)
            for code, weight in present:
                sizes[code] += weight
            fill = column.levels[sizes.index(max(sizes))]
            columns.append(
                CategoryColumn(column.name, column.levels, fill=fill, match=column.match)
            )
        return Encoding(columns, self.encoding.missing)


def _present(
    column: NumberColumn | CategoryColumn, values: Sequence[Any], weights: Sequence[float] | None
) -> list[tuple[Any, float]]:
    """Return (value, weight) for the rows that have no gap."""
    gap = GAP_CODE if column.kind == "category" else None
    return [(x, w) for x, w in zip(values, weights or [1.0] * len(values)) if x == x and x != gap]
