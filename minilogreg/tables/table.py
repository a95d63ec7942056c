"""A table of cells as they were given, held by columns, which knows where each row came from."""

from __future__ import annotations

from ..reference import InputError
from .cells import fold_text, quote_cell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator, Sequence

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
        self.unit = "row" if lines is None else "line"
        self.notes: list[str] = []
        self.categorical: list[str] = []  # the columns that a data frame declares so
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

    def given(self, name: str) -> tuple[Sequence[int], Table]:
        """Return the rows that may have a cell in this column, and a table of those rows."""
        return range(self.n_rows), self

    def place(self, row: int) -> str:
        """Return where a row is: its line in a file, or its position among records."""
        return f"{self.unit} {row if self.lines is None else self.lines[row]}"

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
        hint = suggest_among(name, [n for n in self.names if n])
        if where and not hint.endswith("?"):
            hint += "; if that is not the header, name its line with --header-line"
        raise InputError(f"no column {quote_cell(name)}{where}; {hint}")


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
