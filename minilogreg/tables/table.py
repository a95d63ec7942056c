"""A table of cells as they were given, held by columns, and a program's records as one."""

from __future__ import annotations

from itertools import islice

from ..inputs.validation import column_names, named_cells
from ..reference import InputError
from .cells import SECONDS_A_DAY, fold_text
from .messages import TableFault, as_settings, quote_cell, suggest_among, with_way_on

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Iterator, Sequence
    from typing import Any

    from .cells import Cell

HEADER_DEPTH = 20  # rows among which a header is looked for
NO_HEADER_HINT = "if the file has no header, header=False names its columns x0, x1 and so on"


class Conventions:
    """How a source writes its cells. The batches of one file share this, and add to it."""

    def __init__(self, delimiter: str | None = None, decimal: str | None = None) -> None:
        self.delimiter = delimiter  # None for records
        self.decimal = decimal  # the decimal mark, if it was declared
        self.header_line: int | None = None
        self.header_looks_like_data = False
        self.trimmed = False  # whether cells have lost their leading spaces
        self.shown: dict[str, str] = {}  # the decimal mark that a column has shown
        self.orders: dict[str, str] = {}  # the order that a column of dates has shown
        self.assumed: dict[str, str] = {}  # the model's mark or order, used for want of those


class Table:
    """Named columns of cells: text, numbers, or None for a gap. Iterating gives its records.

    `lines` holds each row's line in its file, and `notes` what the reader passed over. A column
    whose header cell was empty has the name "". `categories` has an entry for each column that a
    frame declares to be one: its levels, if their order was declared too.
    """

    def __init__(
        self,
        names: Sequence[str],
        columns: Sequence[Sequence[Cell]],
        n_rows: int,
        lines: Sequence[int] | None = None,
        conventions: Conventions | None = None,
    ) -> None:
        self.names, self.columns, self.n_rows = list(names), columns, n_rows
        self.lines = range(n_rows) if lines is None else lines
        self.conventions = conventions or Conventions()
        self.is_file = self.conventions.delimiter is not None
        self.unit = "line" if self.is_file else "row"
        self.notes: list[str] = []
        self.categories: dict[str, list[Cell]] = {}
        self.searched: set[str] = set()  # the columns already searched for a decimal mark
        self._by_name = dict(zip(names, columns))

    def __len__(self) -> int:
        return self.n_rows

    def __iter__(self) -> Iterator[dict[str, Cell]]:
        for row in zip(*self.columns):
            yield {name: cell for name, cell in zip(self.names, row) if name}

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __repr__(self) -> str:
        return f"<Table of {self.n_rows} rows: {', '.join(filter(None, self.names))}>"

    def cells(self, name: str) -> Sequence[Cell]:
        """Return the column of exactly this name."""
        return self._by_name[name]

    def given(self, name: str) -> tuple[Sequence[int], Table]:
        """Return the rows that may have a cell in this column, and a table of those rows."""
        return range(self.n_rows), self

    def place(self, row: int) -> str:
        """Return where a row is: its line in a file, or its position among records."""
        return f"{self.unit} {self.lines[row]}"

    def fault(self, row: int, name: str, message: str, **remedy: Any) -> TableFault:
        """Return the error for a fault in one cell."""
        return TableFault(f"{self.place(row)}, column {quote_cell(name)}: {message}", **remedy)

    def matches(self, name: str, taken: Container[str] = ()) -> list[str]:
        """Return the column of this name, or else those not `taken` with the same words."""
        return [name] if name and name in self else self.namesakes(name, taken)

    def namesakes(self, name: str, taken: Container[str] = ()) -> list[str]:
        """Return the columns not `taken` whose names have the same words."""
        key = _name_key(name)
        return [n for n in self.names if n and n not in taken and _name_key(n) == key]

    def find(self, name: str, taken: Container[str] = ()) -> str:
        """Return the table's own spelling of a column's name, or refuse with a suggestion."""
        found = self.matches(name, taken)
        if len(found) > 1:
            choices = " or ".join(map(quote_cell, found))
            raise InputError(f"{quote_cell(name)} could be the column {choices}; spell it exactly")
        if not found:
            raise InputError(self._lack_of(name))
        return found[0]

    def _lack_of(self, name: str) -> str:
        line = self.conventions.header_line
        where = f" in the header on line {line}" if line else ""
        hint = suggest_among(name, list(filter(None, self.names)))
        message = f"no column {quote_cell(name)}{where}; {hint}"
        depth = HEADER_DEPTH if line and not self.conventions.header_looks_like_data else 0
        for row, cells in enumerate(islice(zip(*self.columns), depth)):
            if _name_key(name) in (_name_key(str(cell)) for cell in cells):
                lower = as_settings(header_line=self.lines[row])
                message += f"; if the header is {self.place(row)}, which has it, set {lower}"
                return with_way_on(message, header_line=self.lines[row])
        if not self.conventions.header_looks_like_data:
            return message
        message += f"; {NO_HEADER_HINT}"
        is_position = name in position_names(len(self.names))
        return with_way_on(message, header=False) if is_position else message


def _name_key(name: str) -> str:
    return fold_text(name.replace("_", " "))


def position_names(width: int) -> list[str]:
    """Return the names of columns that have none."""
    return [f"x{j}" for j in range(width)]


def repeated_name(names: Sequence[str]) -> str | None:
    """Return the fault, if one name is given to two columns."""
    first: dict[str, int] = {}
    for j, name in enumerate(names, 1):
        if name and first.setdefault(name, j) != j:
            return f"columns {first[name]} and {j} are both named {quote_cell(name)}; rename one"
    return None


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
        return rows, Table([name], [super().cells(name)], len(rows), rows)


def table_from(records: Any, sparse: bool = False, order: Sequence[str] = ()) -> Table:
    """Return a Table, a data frame, an Arrow table or a sequence of records as a Table.

    Columns that have only positions take the names in `order`, or else x0, x1… With `sparse`,
    records give a table that can only be scored, and whose size follows theirs.
    """
    if isinstance(records, Table):
        return records
    if (keys := column_names(records)) is not None:
        return _frame_table(records, keys, order)
    if isinstance(records, (str, bytes, dict)) or not hasattr(records, "__iter__"):
        raise InputError(
            f"expected records, got a {type(records).__name__}; pass a list of mappings from "
            "column to value, a data frame, or read_csv(path)"
        )
    given = records.tolist() if hasattr(records, "tolist") else list(records)
    rows = [_as_mapping(row, i, given[0], order) for i, row in enumerate(given)]
    if sparse:
        return _SparseTable(rows)
    keys = list({key: None for row in rows for key in row})
    return _dense_table(keys, ([row.get(key) for row in rows] for key in keys), len(rows))


def _as_mapping(row: Any, i: int, first: Any, order: Sequence[str]) -> Any:
    if cells := None if type(row) is dict else named_cells(row):
        return dict(zip(_names_of_keys(cells[0]), cells[1]))
    if hasattr(row, "keys"):
        if None in row:  # how csv.DictReader keeps the surplus
            raise InputError(f"row {i} has more cells than the header has names; mend the row")
        return row
    row = row.tolist() if hasattr(row, "tolist") else row
    if isinstance(row, (list, tuple)) and hasattr(first, "__len__") and len(row) == len(first):
        return dict(zip(_names_in_order(len(row), order), row))
    raise InputError(
        f"row {i}: expected a mapping from column to value, or a row as long as the first; "
        f"got {quote_cell(row)}"
    )


def _names_in_order(width: int, order: Sequence[str]) -> Sequence[str]:
    if order and width != len(order):
        fault = f"{width} values, but the model was fitted on {len(order)}"
        raise InputError(f"row 0: {fault}; give the same columns")
    return order or position_names(width)


def _frame_table(frame: Any, keys: Sequence[Any], order: Sequence[str]) -> Table:
    _names_of_keys(keys)
    series = [frame[key] for key in keys]
    if order and not any(isinstance(key, str) for key in keys):
        keys = _names_in_order(len(keys), order)
    values = (each.to_pylist() if hasattr(each, "to_pylist") else list(each) for each in series)
    table = _dense_table(keys, values, len(frame))
    for name, each in zip(table.names, series):
        if (levels := _declared_levels(each)) is not None:
            table.categories[name] = list(map(_plain_cell, levels))
    return table


def _declared_levels(series: Any) -> list[Any] | None:
    """Return a category's levels in their declared order, [] if there is none, or else None."""
    kind: Any = series.dtype if hasattr(series, "dtype") else series.type
    if hasattr(kind, "index_type") or hasattr(getattr(kind, "pyarrow_dtype", None), "index_type"):
        # Arrow's dictionary lists its values as they were first seen, unless it is ordered.
        chunks = getattr(series, "chunks", [series]) if getattr(kind, "ordered", False) else []
        return [level for chunk in chunks for level in chunk.dictionary.to_pylist()]
    name = type(kind).__name__
    if name == "CategoricalDtype":  # pandas' default is to sort them
        is_default = not kind.ordered and kind.categories.is_monotonic_increasing
        return [] if is_default else list(kind.categories)
    return list(kind.categories) if name == "Enum" else [] if name == "Categorical" else None


def _dense_table(keys: Iterable[object], columns: Iterable[list[Any]], n_rows: int) -> Table:
    names = _names_of_keys(keys)
    cells = [_plain_column(name, range(n_rows), values) for name, values in zip(names, columns)]
    return Table(names, cells, n_rows)


def _names_of_keys(keys: Iterable[object]) -> list[str]:
    names = list(map(str, keys))
    if fault := repeated_name(names):
        raise InputError(f"the records: {fault}")
    return names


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
    kind = type(value).__name__
    if kind in ("NAType", "NaTType"):  # pandas' gaps
        return None
    if kind == "timedelta64":
        value = value.astype("timedelta64[us]")
    if kind == "datetime64":  # whose item() may be a count of nanoseconds
        return str(value) if value == value else None
    if getattr(value, "shape", None) == () and hasattr(value, "item"):  # numpy's scalars
        value = value.item()
    if hasattr(value, "total_seconds"):  # a duration counts in days, as a date does
        return float(value.total_seconds()) / SECONDS_A_DAY
    if value is None or type(value) in (int, bool):
        return value  # type: ignore[no-any-return]
    if isinstance(value, (int, float)) or hasattr(value, "as_integer_ratio"):
        return float(value) if value == value else None
    return str(value)
