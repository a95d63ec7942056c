"""How a table's columns become the model's terms. An encoding is plain data.

Each source column goes through two steps. `read` turns its cells into values (numbers, or
positions among the levels) and gives a reason for each row that cannot be scored. `expand`
turns values into one column for each term, filling the gaps.
"""

from __future__ import annotations

from math import isfinite

from ..inputs.columns import Columns
from ..inputs.text import printable_text
from .cells import is_gap_cell, level_key, quote_cell
from .notation import parse_numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from typing import Any, Union

    from ..inputs.columns import Column
    from .cells import Cell, Level
    from .table import Table

    ColumnValues = Union[Sequence[Any], dict[int, Any]]  # an optional column's are {row: value}
    TermColumns = list[Column]

GAP_CODE = -1
UNSEEN_CODE = -2


def gap_reason(name: str) -> str:
    """Return the reason given for a row with a gap in this column."""
    return f"gap in {printable_text(name)}"


class NumberColumn:
    """A column of numbers, which is one term, named `term` or else as the column is.

    A gap takes the value `fill`, if there is one. An `optional` column may be absent; it is
    matched by its exact name only, and counts as 0 where it is absent or empty.
    """

    kind = "number"

    def __init__(
        self, name: str, fill: float | None = None, optional: bool = False, term: str | None = None
    ) -> None:
        self.name = name
        self.fill = fill
        self.optional = optional
        self.term = name if term is None else term

    @property
    def term_names(self) -> list[str]:
        return [self.term]

    def read(
        self, table: Table, name: str, missing: Collection[str]
    ) -> tuple[list[float], list[tuple[int, str]]]:
        """Return the numbers in a table's column (NaN for none), and (row, reason) pairs."""
        parsed = parse_numbers(table, name, missing)
        cells = table.cells(name)
        faults = [
            (i, f"not a number in {printable_text(self.name)}: {quote_cell(cells[i])}")
            for i in parsed.strays
        ]
        if self.fill is None and not self.optional:
            reason = gap_reason(self.name)
            faults += [(i, reason) for i in parsed.gaps]
        return parsed.values, faults

    def expand(self, values: ColumnValues, n_rows: int) -> TermColumns:
        if isinstance(values, dict):
            given = {row: x for row, x in values.items() if x == x}
            return [[given.get(row, self.fill) for row in range(n_rows)] if self.fill else given]
        if isfinite(sum(values)):
            return [values]
        fill = self.fill or 0.0
        return [[x if x == x else fill for x in values]]


class CategoryColumn:
    """A column of levels. `terms` has, for each level, its term's name, or None for no term.

    By default the first level is the reference and the others are named `name=level`. A gap
    takes the level `fill`, if there is one. A level not in `levels` is refused, or with
    `unseen="zero"` sets no term. `match` says which spellings are one level:

    "folded"    any case, spacing or Unicode form, a final full stop, and 1 as 1.0
    "trimmed"   the same text but for spaces around it
    "exact"     equal values; text can also match a level that is a number or a boolean

    An `optional` column may be absent, and sets no term where it is absent or empty.
    """

    kind = "category"

    def __init__(
        self,
        name: str,
        levels: Sequence[Level],
        terms: Sequence[str | None] | None = None,
        fill: Level | None = None,
        optional: bool = False,
        unseen: str = "refuse",
        match: str = "folded",
    ) -> None:
        self.name = name
        self.levels = list(levels)
        if terms is None:
            terms = [None, *(f"{name}={level}" for level in self.levels[1:])]
        self.terms = list(terms)
        self.fill = fill
        self.optional = optional
        self.unseen = unseen
        self.match = match
        self._codes: dict[Level, int] = {}
        self._typed_codes: dict[Level, int] = {}
        for code, level in enumerate(self.levels):
            self._codes[level_key(level, match)] = code
            if not isinstance(level, str):
                self._typed_codes[level_key(level)] = code

    @property
    def term_names(self) -> list[str]:
        return [term for term in self.terms if term is not None]

    @property
    def reference(self) -> Level | None:
        """The first level with no term, if there is one."""
        return self.levels[self.terms.index(None)] if None in self.terms else None

    def code(self, cell: Cell, missing: Collection[str] = ()) -> int:
        """Return a cell's position among the levels, or GAP_CODE, or UNSEEN_CODE."""
        if cell is None:
            return GAP_CODE
        code = self._codes.get(level_key(cell, self.match))
        if code is None and self._typed_codes:
            code = self._typed_codes.get(level_key(cell))
        if code is None:
            return GAP_CODE if is_gap_cell(cell, missing) else UNSEEN_CODE
        return code

    def read(
        self, table: Table, name: str, missing: Collection[str]
    ) -> tuple[list[int], list[tuple[int, str]]]:
        """Return the code of each cell in a table's column, and (row, reason) pairs."""
        cells = table.cells(name)
        codes = {cell: self.code(cell, missing) for cell in set(cells)}
        reasons = {}
        for cell, code in codes.items():
            if code == GAP_CODE and self.fill is None and not self.optional:
                reasons[cell] = gap_reason(self.name)
            elif code == UNSEEN_CODE and self.unseen == "refuse":
                reasons[cell] = f"unseen level in {printable_text(self.name)}: {quote_cell(cell)}"
        faults = [(i, reasons[c]) for i, c in enumerate(cells) if c in reasons] if reasons else []
        return list(map(codes.__getitem__, cells)), faults

    def expand(self, values: ColumnValues, n_rows: int) -> TermColumns:
        if isinstance(values, dict) and self.fill is not None:
            values = [values.get(row, GAP_CODE) for row in range(n_rows)]
        flags: list[dict[int, float]] = [{} for _ in self.levels]
        # The two negative codes index the two entries at the end.
        by_code = [*flags, {}, {} if self.fill is None else flags[self.code(self.fill)]]
        for row, code in values.items() if isinstance(values, dict) else enumerate(values):
            by_code[code][row] = 1.0
        return [flag for flag, term in zip(flags, self.terms) if term is not None]


class Encoding:
    """The source columns of a model, in the order of its terms. A column may appear twice.

    `missing` holds the lower-case words that stand for a gap in any column.
    """

    def __init__(
        self, columns: Sequence[NumberColumn | CategoryColumn], missing: Collection[str] = ()
    ) -> None:
        self.columns = list(columns)
        self.missing = sorted(missing)

    @property
    def term_names(self) -> list[str]:
        return [term for column in self.columns for term in column.term_names]

    @property
    def sparse(self) -> bool:
        """Whether a record need not have every column."""
        return any(column.optional for column in self.columns)

    def read(self, table: Table) -> tuple[list[ColumnValues], dict[int, list[str]]]:
        """Return each column's values, and the reasons of the rows that cannot be scored."""
        own_names = {column.name for column in self.columns}
        values: list[ColumnValues] = []
        reasons: dict[int, list[str]] = {}
        for column in self.columns:
            if column.optional and column.name not in table:
                values.append({})
                continue
            name = table.find(column.name, own_names)
            rows, part = table.given(name) if column.optional else (range(len(table)), table)
            read, faults = column.read(part, name, self.missing)
            values.append(dict(zip(rows, read)) if column.optional else read)
            for i, reason in faults:
                if reason not in reasons.setdefault(rows[i], []):
                    reasons[rows[i]].append(reason)
        return values, reasons

    def expand(
        self, values: Sequence[ColumnValues], n_rows: int, standardize: bool = False
    ) -> Columns:
        """Return the terms' columns. `standardize` marks those of the number columns."""
        terms: TermColumns = []
        marks: list[bool] = []
        for column, read in zip(self.columns, values):
            expanded = column.expand(read, n_rows)
            terms += expanded
            marks += [column.kind == "number"] * len(expanded)
        return Columns(terms, n_rows, self.term_names, marks if standardize else None)
