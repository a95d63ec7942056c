"""Scores for new rows: offset + coef·(x − centres), for each row of coefficients.

Subtracting the centres first keeps the digits of a column such as 1e12 ± 100.
"""

from __future__ import annotations

from math import isfinite
from operator import sub

from ..reference import InputError, Matrix, Vector
from .columns import Columns, inner
from .text import column_list
from .validation import as_table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence
    from typing import Any

    from .columns import Column


class Scorer:
    """A fitted linear map. If `sparse`, an absent feature is 0, and a new one is ignored."""

    def __init__(
        self,
        coef: Matrix,
        offsets: Vector,
        centres: Vector,
        names: Sequence[Hashable] | None,
        sparse: bool,
    ) -> None:
        self.coef, self.offsets, self.centres = coef, offsets, centres
        self.names, self.sparse = names, sparse
        self.place = {name: j for j, name in enumerate(names or range(len(centres)))}
        self.centred = {name: 0.0 for name, j in self.place.items() if centres[j]}

    def scores(self, X: Any) -> Matrix:
        """Return one list of scores for each row of coefficients."""
        scores = self._unchecked(X) if type(X) is list and X else None
        if scores is not None:
            return scores
        table = as_table(X)
        if isinstance(table, Columns):
            distinct, index = table.distinct_rows()
            scores = self._by_columns(self.matched(distinct), distinct.n_rows)
            scores = [list(map(z.__getitem__, index)) for z in scores] if index else scores
        elif isinstance(table[0], dict):
            scores = [list(z) for z in zip(*map(self._of_mapping, table, range(len(table))))]
        else:
            self._check_width(len(table[0]))
            scores = self._by_rows(table)
        for z in scores:
            if not all(map(isfinite, z)):
                row = next(i for i, score in enumerate(z) if not isfinite(score))
                raise InputError(f"X, row {row}: its score overflows; check the row's units")
        return scores

    def _unchecked(self, rows: list[Any]) -> Matrix | None:
        """Score plain rows at once: any fault in them shows in the sum of their scores."""
        width = len(self.centres)
        for row in rows:
            if (type(row) is not list and type(row) is not tuple) or len(row) != width:
                return None
        try:
            scores = self._by_rows(rows)
            total = sum(scores[0]) if len(scores) == 1 else sum(map(sum, scores))
        except (TypeError, ValueError, OverflowError):
            return None
        return scores if type(total) is float and isfinite(total) else None

    def _by_rows(self, rows: Sequence[Sequence[float]]) -> Matrix:
        centres = self.centres
        if len(self.coef) == 1:
            w, b = self.coef[0], self.offsets[0]
            return [[b + inner(map(sub, row, centres), w) for row in rows]]
        centred = [tuple(map(sub, row, centres)) for row in rows]
        return [[b + inner(x, w) for x in centred] for w, b in zip(self.coef, self.offsets)]

    def _by_columns(self, columns: Sequence[Column], n_rows: int) -> Matrix:
        scores = []
        for w, b in zip(self.coef, self.offsets):
            z = [b] * n_rows
            for column, weight, centre in zip(columns, w, self.centres):
                if not isinstance(column, dict):
                    z = [s + weight * (x - centre) for s, x in zip(z, column)]
                elif centre:
                    z = [s + weight * (column.get(i, 0.0) - centre) for i, s in enumerate(z)]
                else:
                    for i, x in column.items():
                        z[i] += weight * x
            scores.append(z)
        return scores

    def _of_mapping(self, row: dict[Hashable, float], i: int) -> Vector:
        if self.names is None:
            strangers = [name for name in row if not isinstance(name, int)]
            if strangers:
                raise InputError(
                    f"X, row {i}: the model was fitted without names, so it has no "
                    f"{column_list(strangers[:1])}; give rows of numbers"
                )
        elif not self.sparse:
            self._check_names(list(row), f"X, row {i}")
        place = self.place
        known = [(place[name], x) for name, x in {**self.centred, **row}.items() if name in place]
        gaps = [x - self.centres[j] for j, x in known]
        return [b + inner(gaps, [w[j] for j, _ in known]) for w, b in zip(self.coef, self.offsets)]

    def matched(self, table: Columns) -> Sequence[Column]:
        """Return the table's columns in the model's order."""
        if self.names is None or table.names is None or list(table.names) == self.names:
            self._check_width(len(table.columns))
            return table.columns
        if not (self.sparse and table.sparse):
            self._check_names(table.names, "X")
        by_name = dict(zip(table.names, table.columns))
        return [by_name.get(name, {}) for name in self.names]

    def _check_names(self, names: Sequence[Hashable], where: str) -> None:
        given = set(names)
        missing = [name for name in self.place if name not in given]
        extra = [name for name in names if name not in self.place]
        faults = [f"lacks {column_list(missing)}"] if missing else []
        faults += [f"has {column_list(extra)}, which the model has not"] if extra else []
        if faults:
            raise InputError(f"{where} {' and '.join(faults)}; give the columns that were fitted")

    def _check_width(self, width: int) -> None:
        if width != len(self.centres):
            raise InputError(
                f"X, row 0: {width} columns, but the model was fitted on {len(self.centres)}; "
                "give the same columns"
            )
