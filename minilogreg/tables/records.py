"""A program's records as a Table: mappings, bare rows or a data frame."""

from __future__ import annotations

from ..reference import InputError
from .cells import quote_cell
from .table import Table, refuse_repeated_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from .cells import Cell


def table_from(records: Any, sparse: bool = False) -> Table:
    """Return a Table, a data frame, or mappings as a Table. Bare rows have columns x0, x1…

    With `sparse`, mappings give a table that can only be scored, and whose size follows theirs.
    """
    if isinstance(records, Table):
        return records
    if hasattr(records, "columns"):
        keys = list(records.columns)
        table = _dense_table(keys, (list(records[key]) for key in keys), len(records))
        kinds = (str(getattr(records[key], "dtype", "")) for key in keys)
        table.categorical = [name for name, kind in zip(table.names, kinds) if kind == "category"]
        return table
    rows = _record_list(records)
    if sparse:
        return _SparseTable(rows)
    keys = list({key: None for row in rows for key in row})
    return _dense_table(keys, ([row.get(key) for row in rows] for key in keys), len(rows))


def _dense_table(keys: Iterable[object], columns: Iterable[list[Any]], n_rows: int) -> Table:
    names = _names_of_keys(keys)
    cells = [_plain_column(name, range(n_rows), values) for name, values in zip(names, columns)]
    return Table(names, cells, n_rows)


def _names_of_keys(keys: Iterable[object]) -> list[str]:
    names = list(map(str, keys))
    refuse_repeated_names(names, "the records")
    return names


class _SparseTable(Table):
    """Mappings that each have a few of many keys. A column holds only the cells given."""

    def __init__(self, rows: Sequence[Any]) -> None:
        given: dict[object, dict[int, Any]] = {}
        for i, row in enumerate(rows):
            for key in row:
                given.setdefault(key, {})[i] = row[key]
        names = _names_of_keys(given)
        self._rows = dict(zip(names, map(list, given.values())))
        cells = [_plain_column(n, c, list(c.values())) for n, c in zip(names, given.values())]
        super().__init__(names, cells, len(rows))

    def cells(self, name: str) -> Sequence[Cell]:
        given = dict(zip(self._rows[name], super().cells(name)))
        return list(map(given.get, range(len(self))))

    def given(self, name: str) -> tuple[Sequence[int], Table]:
        rows = self._rows[name]
        part = Table([name], [super().cells(name)], len(rows), rows)
        part.unit = self.unit
        return rows, part


def _record_list(records: Any) -> list[Any]:
    if isinstance(records, (str, bytes, dict)) or not hasattr(records, "__iter__"):
        raise InputError(
            f"expected records, got a {type(records).__name__}; pass a list of mappings from "
            "column to value, a data frame, or read_csv(path)"
        )
    rows = records.tolist() if hasattr(records, "tolist") else list(records)
    for i, row in enumerate(rows):
        if isinstance(row, (list, tuple)) and len(row) == len(rows[0]):
            rows[i] = dict(zip(getattr(row, "_fields", None) or _position_names(len(row)), row))
        elif not hasattr(row, "keys"):
            raise InputError(
                f"row {i}: expected a mapping from column to value, or a row as long as the "
                f"first; got {quote_cell(row)}"
            )
        elif None in row:  # how csv.DictReader keeps the surplus
            raise InputError(f"row {i} has more cells than the header has names; mend the row")
    return rows


def _position_names(width: int) -> list[str]:
    return [f"x{j}" for j in range(width)]


def _plain_column(name: str, rows: Iterable[int], values: list[Any]) -> list[Cell]:
    for i, value in zip(rows, values):
        if hasattr(value, "__len__") and not isinstance(value, str):
            raise InputError(
                f"row {i}, column {quote_cell(name)}: expected a number or text, got "
                f"{quote_cell(value)}; give each value a column of its own"
            )
    return list(map(_plain_cell, values))


def _plain_cell(value: Any) -> Cell:
    if type(value) is str:
        return value
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas' gaps
        return None
    if getattr(value, "shape", None) == () and hasattr(value, "item"):  # numpy's scalars
        value = value.item()
    if value is None or type(value) in (int, bool):
        cell: Cell = value
        return cell
    if isinstance(value, (int, float)) or hasattr(value, "as_integer_ratio"):
        return float(value) if value == value else None
    return str(value)
