"""Data held by columns: the form that every kind of X takes once it has been checked."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence
    from typing import Union

    Column = Union[Sequence[float], dict[int, float]]


class Columns:
    """A table of finite numbers, which `fit` and the scoring methods take without checking.

    A column is a sequence with one number a row, or a dict {row: number} of its non-zeros in
    row order. The penalty acts on a column marked in `standardize` as if that column had been
    scaled to unit variance; its coefficient is still reported in the column's own units.
    `sparse` says that it came from {feature: number} rows, where an absent feature is 0.
    `given_rows` may hold the same numbers by row. They are the caller's own, so only a fit that
    is still running may read them.
    """

    def __init__(
        self,
        columns: Sequence[Column],
        n_rows: int,
        names: Sequence[Hashable] | None = None,
        standardize: Sequence[bool] | None = None,
        sparse: bool = False,
    ) -> None:
        self.columns = columns
        self.n_rows = n_rows
        self.names = names
        self.standardize = standardize
        self.sparse = sparse
        self.given_rows: Sequence[Sequence[float]] | None = None

    def __len__(self) -> int:
        return self.n_rows

    def row(self, i: int) -> list[float]:
        """Return one row, with its zeros written out."""
        return [c.get(i, 0.0) if isinstance(c, dict) else c[i] for c in self.columns]

    def take(self, rows: Sequence[int]) -> Columns:
        """Return the table of these rows, which are distinct and ascending."""
        place = {row: i for i, row in enumerate(rows)}
        taken: list[Column] = [
            {place[i]: x for i, x in column.items() if i in place}
            if isinstance(column, dict)
            else [column[i] for i in rows]
            for column in self.columns
        ]
        return Columns(taken, len(rows), self.names, self.standardize, self.sparse)


def dense_column(column: Column, n_rows: int) -> Sequence[float]:
    """Return a column with its zeros written out."""
    if not isinstance(column, dict):
        return column
    values = [0.0] * n_rows
    for i, x in column.items():
        values[i] = x
    return values
