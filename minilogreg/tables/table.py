"""A table of cells as they were given, held by columns, which knows where each row came from."""

from __future__ import annotations

from ..errors import InputError
from .cells import fold_text, quote_cell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Iterator, Sequence
    from typing import Any

    from .cells import Cell


class Table:
    """Named columns of cells: text, numbers, or None for a gap. Iterating gives its records.

    `lines` holds each row's line in its file, and `notes` what the reader passed over. A column
    whose header cell was empty has the name "".
    """

    def __init__(
        self,
        names: Sequence[str],
        columns: Sequence[Sequence[Cell]],
        n_rows: int,
        lines: Sequence[int] | None = None,
    ) -> None:
        self.names = list(names)
        self.columns = columns
        self.n_rows = n_rows
        self.lines = lines
        self.notes: list[str] = []
        self.header_line: int | None = None
        self.delimiter: str | None = None
        self.decimal: str | None = None  # the decimal mark, if it was declared
        self.marks: dict[str, str] = {}  # the decimal mark that each column has shown
        self.searched: set[str] = set()  # the columns already searched for one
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

    def place(self, row: int) -> str:
        """Return where a row is: its line in a file, or its position among records."""
        return f"row {row}" if self.lines is None else f"line {self.lines[row]}"

    def fault(self, row: int, name: str, message: str) -> InputError:
        """Return the error for a fault in one cell."""
        return InputError(f"{self.place(row)}, column {quote_cell(name)}: {message}")

    def matches(self, name: str, taken: Container[str] = ()) -> list[str]:
        """Return the column of this name, or else those not `taken` with the same words."""
        if name and name in self:
            return [name]
        key = _name_key(name)
        return [n for n in self.names if n and n not in taken and _name_key(n) == key]

    def find(self, name: str, taken: Container[str] = ()) -> str:
        """Return the table's own spelling of a column's name, or refuse with a suggestion."""
        found = self.matches(name, taken)
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(
                f"{quote_cell(name)} could be the column {' or '.join(map(quote_cell, found))}; "
                "spell it exactly"
            )
        where = f" in the header on line {self.header_line}" if self.header_line else ""
        choices = [n for n in self.names if n]
        raise InputError(f"no column {quote_cell(name)}{where}; {suggest_among(name, choices)}")


def _name_key(name: str) -> str:
    return fold_text(name.replace("_", " "))


def suggest_among(word: object, choices: Sequence[object]) -> str:
    """Return "did you mean …?" for the choice nearest to a mistyped word, or else list them."""
    from difflib import get_close_matches

    by_key = {fold_text(str(choice)): choice for choice in choices}
    nearest = get_close_matches(fold_text(str(word)), by_key, n=1)
    if nearest:
        return f"did you mean {quote_cell(by_key[nearest[0]])}?"
    return f"there {'is only' if len(choices) == 1 else 'are'} {list_cells(choices, 12)}"


def list_cells(cells: Sequence[object], most: int = 6) -> str:
    """Return the first few cells for a message."""
    more = f" and {len(cells) - most} more" if len(cells) > most else ""
    return (", ".join(map(quote_cell, cells[:most])) or "none") + more


def count_of(n: int, noun: str) -> str:
    """Return "1 row" or "2 rows"."""
    return f"{n} {noun}{'' if n == 1 else 's'}"


def refuse_repeated_names(names: Sequence[str], place: str) -> None:
    """Refuse a header that gives one name to two columns."""
    first: dict[str, int] = {}
    for j, name in enumerate(names, 1):
        if name and first.setdefault(name, j) != j:
            raise InputError(
                f"{place}: columns {first[name]} and {j} are both named {quote_cell(name)}; "
                "rename or remove one"
            )


def table_from(records: Any) -> Table:
    """Return a Table, a data frame, or mappings as a Table. Bare rows have columns x0, x1…"""
    if isinstance(records, Table):
        return records
    if hasattr(records, "columns"):
        keys, n_rows = list(records.columns), len(records)
        columns: Iterable[list[Any]] = (list(records[key]) for key in keys)
    else:
        rows = _record_list(records)
        keys, n_rows = list({key: None for row in rows for key in row}), len(rows)
        columns = ([row.get(key) for row in rows] for key in keys)
    names = list(map(str, keys))
    refuse_repeated_names(names, "the records")
    return Table(names, list(map(_plain_column, names, columns)), n_rows)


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


def _plain_column(name: str, values: list[Any]) -> list[Cell]:
    for i, value in enumerate(values):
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
