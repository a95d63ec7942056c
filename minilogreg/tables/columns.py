"""Typed columns: how a model reads cells as numbers, as days, or as positions among levels.

A column is plain data, which a model file holds. `read` gives its values, gaps and strays, and
`filled` closes the gaps.
"""

from __future__ import annotations

from itertools import islice
from math import isfinite, nan

from ..inputs.limits import MAX_MAGNITUDE
from ..inputs.text import printable_text
from .cells import (
    BOOLEAN_WORDS,
    DATE_ORDERS,
    NA_WORDS,
    SPREADSHEET_ERRORS,
    cell_word,
    date_readings,
    is_gap_cell,
    level_key,
    plain_number,
    split_quantity,
    unit_key,
    written_number,
)
from .messages import quote_cell
from .packing import convert_cells

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence
    from typing import Any, Union

    from .cells import Cell, Level
    from .table import Table

    ColumnValues = Union[Sequence[Any], dict[int, Any]]  # an optional column's are {row: value}
    Readings = Callable[[Cell], tuple[Any, Any]]  # under a decimal point, and under a comma
    TypedColumn = Union["NumberColumn", "CategoryColumn"]

GAP_CODE, UNSEEN_CODE = -1, -2
# What pandas.read_csv takes for a gap by default.
PANDAS_GAPS = frozenset(
    ["", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN"]
).union(["<NA>", "N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"])
PANDAS_GAP_WORDS = frozenset(map(str.lower, PANDAS_GAPS)) - {""}
_MARKED_CELLS = 200  # among which a column shows its mark, unless a wrong one would be assumed
_VOTERS = 5  # cells that vote on the mark, so that one slip is the stray and not all the others
_MARK_NAMES = {".": "point", ",": "comma"}


def gap_reason(name: str) -> str:
    """Return the reason given for a row with a gap in this column."""
    return f"gap in {printable_text(name)}"


def cell_reason(cause: str, name: str, cell: Cell) -> str:
    """Return the reason given for a row with this cell in this column."""
    return f"{cause} in {printable_text(name)}: {quote_cell(cell)}"


class Reading:
    """A column's `values`, the rows of its `gaps`, and a reason for each of its `strays`.

    `unseen` holds the rows whose level was new and was taken all the same. `convention` is the
    decimal mark or the order of a date that the cells were read by, or "" if it made no odds.
    """

    def __init__(self, values: list[Any], convention: str = "") -> None:
        self.values, self.convention = values, convention
        self.gaps: list[int] = []
        self.strays: dict[int, str] = {}
        self.unseen: list[int] = []


class NumberColumn:
    """A column of numbers. A gap takes the value `fill`, if there is one.

    An `optional` column may be absent. It is matched by its exact name only, and counts as 0
    where it is absent or empty. `unit` may stand beside a number; with any unit, "" too, brackets
    are a minus. `decimal` is the mark seen in training, or "" if none was. Model files of
    version 1 have None: records then show their mark as a file does, and True is no number.
    """

    kind = "number"
    is_flag = False  # whether it was 0 or 1 in all the training rows

    def __init__(
        self,
        name: str,
        fill: float | None = None,
        optional: bool = False,
        decimal: str | None = "",
        unit: str | None = None,
    ) -> None:
        self.name, self.fill, self.optional = name, fill, optional
        self.decimal, self.unit = decimal, unit

    def read(
        self, table: Table, name: str, missing: Collection[str], learning: bool = False
    ) -> Reading:
        """Read the table's column `name`. Records can show a convention only while `learning`."""
        cells: Sequence[Any] = table.cells(name)
        try:
            text = "".join(getattr(cells, "chunks", cells))
        except TypeError:
            text = "".join(cell for cell in cells if isinstance(cell, str))
        if not (table.is_file or learning or self.decimal is None):
            shown = self.decimal
        elif "." in text or "," in text:
            voters = _VOTERS if "." in text and "," in text else 1
            shown = _decimal_mark(table, name, voters, self.decimal)
        else:
            shown = ""
        mark = shown or "."
        trust_float = self.unit is None and "_" not in text and (mark == "." or "." not in text)
        reading = Reading(convert_cells(lambda c: self._values(c, mark, trust_float), cells), shown)
        codes = {written_number(word, mark) for word in missing} - {None}  # such as -999
        values = reading.values
        if abs(sum(values)) <= MAX_MAGNITUDE and (not codes or codes.isdisjoint(values)):
            return reading
        words = NA_WORDS.union(missing)
        for i, (x, cell) in enumerate(zip(values, cells)):
            if not abs(x) <= MAX_MAGNITUDE or x in codes:
                values[i] = nan
                if x in codes or is_gap_cell(cell, words):
                    reading.gaps.append(i)
                else:
                    reading.strays[i] = self._stray_reason(cell, mark)
        return reading

    def _values(self, cells: Sequence[Any], mark: str, trust_float: bool) -> list[float]:
        """Return each cell's number, or NaN. A trusted float() is right whenever it succeeds."""
        if trust_float:
            try:
                plain = cells if mark == "." else [cell.replace(",", ".") for cell in cells]
                return list(map(float, plain))
            except (ValueError, TypeError, OverflowError, AttributeError):
                pass
        values = []
        known: dict[Cell, float] = {}
        for cell in cells:
            if cell not in known:
                if trust_float:
                    try:
                        values.append(float(cell))
                        continue
                    except (ValueError, TypeError, OverflowError):
                        pass
                number = self._number(cell, mark)
                known[cell] = nan if number is None else number
            values.append(known[cell])
        return values

    def _number(self, cell: Cell, mark: str) -> float | None:
        if self.unit is None or not isinstance(cell, str):
            number = written_number(cell, mark)
            reads_words = number is None and self.decimal is not None
            return BOOLEAN_WORDS.get(cell_word(cell)) if reads_words else number
        digits, unit = split_quantity(cell) or (None, "")
        number = written_number(digits, mark)
        if unit:
            return number if unit == self.unit or unit_key(unit) == unit_key(self.unit) else None
        return None if number and self.unit == "%" else number  # 0.07 may mean 7%

    def _stray_reason(self, cell: Cell, mark: str) -> str:
        cause = "not a number"
        if self._number(cell, "," if mark == "." else ".") is not None:
            cause = f"not a number with a decimal {_MARK_NAMES[mark]}"
        elif self.unit:
            cause = f"not a number with {printable_text(self.unit)}"
        return cell_reason(cause, self.name, cell)

    def filled(self, values: ColumnValues, n_rows: int) -> ColumnValues:
        """Return the values with `fill`, or else 0, for each gap or stray."""
        if isinstance(values, dict):
            given = {row: x for row, x in values.items() if x == x}
            return [given.get(row, self.fill) for row in range(n_rows)] if self.fill else given
        if isfinite(sum(values)):
            return values
        fill = self.fill or 0.0
        return [x if x == x else fill for x in values]


def _decimal_mark(table: Table, name: str, voters: int, trained: str | None) -> str:
    """Return a column's decimal mark: as declared, as the file shows it, or as it was trained."""
    source = table.conventions
    readings = _both_readings if trained is None else _both_readings_in_any_unit
    mark = source.decimal or _shown_mark(table, name, voters, readings, bool(trained))
    if mark:
        return _as_assumed(table, name, mark)
    doubtful = ((i, c) for i, c in enumerate(table.cells(name)) if len(set(readings(c))) == 2)
    row, cell = next(doubtful, (0, None))
    if cell is None:
        return ""
    others = {_shown_mark(table, n, _VOTERS, readings) for n in table.names if n} - {None}
    # 1.234 may be a programmer's number, whatever the rest of the file does. €1.234 is not.
    is_plain = plain_number(str(cell).rstrip("% ")) is not None
    if others == {"."} or (others == {","} and (source.delimiter in (";", "\t") or not is_plain)):
        return _as_assumed(table, name, "." if others == {"."} else ",")
    if trained and len(others) != 1:
        source.assumed[name] = trained
        return trained
    is_dollars = str(cell).lstrip("(- ")[:1] in "$£" and "," in str(cell)
    if (is_plain or is_dollars) and others != {","} and source.delimiter != ";":
        return "."
    by_point, by_comma = readings(cell)
    likely_comma = source.delimiter == ";" or ("." in str(cell) and not is_plain)
    cause = f"{quote_cell(cell)} could be {by_point:g} or {by_comma:g}"
    remedy = 'say which mark is the decimal one, with decimal="point" or decimal="comma"'
    raise table.fault(row, name, f"{cause}; {remedy}", decimal="comma" if likely_comma else "point")


def _shown_mark(
    table: Table, name: str, voters: int, readings: Readings, throughout: bool = False
) -> str | None:
    """Return the mark under which a column's cells are numbers, if only one will do."""
    shown = table.conventions.shown
    if name not in shown and (throughout or name not in table.searched):
        table.searched.add(name)
        marked = (c for c in table.cells(name) if isinstance(c, str) and ("." in c or "," in c))
        pairs = map(readings, islice(marked, None if throughout else _MARKED_CELLS))
        votes = list(islice((x is None for x, y in pairs if (x is None) != (y is None)), voters))
        if votes:
            shown[name] = "," if 2 * sum(votes) > len(votes) else "."
    return shown.get(name)


def _both_readings(cell: Cell) -> tuple[float | None, float | None]:
    return written_number(cell, "."), written_number(cell, ",")


def _both_readings_in_any_unit(cell: Cell) -> tuple[float | None, float | None]:
    return _both_readings((split_quantity(cell) or (None,))[0])


def _as_assumed(table: Table, name: str, shown: str) -> str:
    """Return the mark or date order that a file shows, unless earlier batches had another."""
    if table.conventions.assumed.get(name, shown) != shown:
        setting = "decimal" if shown in _MARK_NAMES else "date_order"
        remedy = f"score the file again with {setting}={quote_cell(_MARK_NAMES.get(shown, shown))}"
        cause = "the cells from here on show that those above were not written as in training"
        raise table.fault(0, name, f"{cause}; {remedy}")
    return shown


class DateColumn(NumberColumn):
    """A column of dates, as days since 1970-01-01.

    `order` is the one of DATE_ORDERS that 01/02/2024 had in training, or "" if none was needed.
    A file's own order wins where it shows one, unless the order is `declared`.
    """

    kind = "date"
    declared = False

    def __init__(self, name: str, fill: float | None = None, order: str = "") -> None:
        super().__init__(name, fill)
        self.order = order

    def read(
        self, table: Table, name: str, missing: Collection[str], learning: bool = False
    ) -> Reading:
        cells, words = table.cells(name), NA_WORDS.union(missing)
        readings = {cell: date_readings(cell) for cell in set(cells)}
        order = self.order
        if (table.is_file or learning) and not self.declared:
            order = self._order_in(table, name, readings.values())
        days = {}
        for cell, by_order in readings.items():
            chosen = [by_order.get(order, nan)] if order else list(set(by_order.values()))
            days[cell] = chosen[0] if len(chosen) == 1 and not is_gap_cell(cell, words) else nan
        reading = Reading(list(map(days.__getitem__, cells)), order)
        for i, (day, cell) in enumerate(zip(reading.values, cells)):
            if day != day and is_gap_cell(cell, words):
                reading.gaps.append(i)
            elif day != day:
                cause = "day and month in doubt" if readings[cell] else "not a date"
                reading.strays[i] = cell_reason(cause, self.name, cell)
        return reading

    def _order_in(self, table: Table, name: str, readings: Collection[dict[str, float]]) -> str:
        """Return the one order in which all the dates can be read, or else the model's."""
        source = table.conventions
        possible = set(DATE_ORDERS).intersection(*filter(None, readings))
        if len(possible) == 1:
            return _as_assumed(table, name, source.orders.setdefault(name, possible.pop()))
        if name in source.orders or (possible and self.order not in possible):
            return source.orders.get(name, "")
        if self.order and any(len(set(by_order.values())) > 1 for by_order in readings):
            source.assumed[name] = self.order
        return self.order


class CategoryColumn:
    """A column of levels, of which the first is the reference.

    A gap takes the level `fill`, if there is one. An `optional` column may be absent, and has no
    level where it is absent or empty. A cell that is none of the levels is refused; or with
    `unseen="zero"` has no level; or with `unseen="pooled"` has the level `pool`. A row with one of
    the `unscored` levels gets no score. `match` says which spellings are one level:

    "spelling"  any case, spacing or Unicode form, a final full stop, and 1, 1.0 or True
    "trimmed"   the same text but for spaces around it
    "exact"     equal values; text can also match a level that is a number or a boolean
    "pandas"    equal values, once pandas.read_csv has read the text
    "folded"    version 1's default: as "spelling", but numbers by value and Rr as RR
    """

    kind = "category"

    def __init__(
        self,
        name: str,
        levels: Sequence[Level],
        fill: Level | None = None,
        optional: bool = False,
        unseen: str = "refuse",
        match: str = "spelling",
        pool: Level | None = None,
        unscored: Sequence[Level] = (),
    ) -> None:
        self.name, self.levels, self.fill, self.optional = name, list(levels), fill, optional
        self.unseen, self.match, self.pool, self.unscored = unseen, match, pool, list(unscored)
        self.codes = {level_key(level, match): k for k, level in enumerate(self.levels)}
        typed = [(k, level) for k, level in enumerate(self.levels) if not isinstance(level, str)]
        self._typed_codes = {self._typed_key(level): k for k, level in typed}

    @property
    def reference(self) -> Level:
        return self.levels[0]

    @property
    def spaced_levels(self) -> list[str]:
        """The levels that can be told apart only by cells that keep their leading spaces."""
        levels = self.levels if self.match == "pandas" else ()
        return [level for level in levels if isinstance(level, str) and level[:1] == " "]

    def _typed_key(self, cell: Level) -> Level | None:
        """Return the key by which text finds a level that is a number or a boolean."""
        if self.match != "pandas":
            return level_key(cell, "spelling" if self.match == "spelling" else "folded")
        if isinstance(cell, str) and cell.strip().isdecimal() and len(cell) < 100:
            return int(cell)
        number = BOOLEAN_WORDS.get(cell_word(cell))
        return number if number is not None else plain_number(cell) if type(cell) is str else cell

    def code(self, cell: Cell, missing: Collection[str] = ()) -> int:
        """Return a cell's position among the levels, or GAP_CODE, or UNSEEN_CODE."""
        if cell is None:
            return GAP_CODE
        code = self.codes.get(level_key(cell, self.match))
        if code is None and self._typed_codes:
            code = self._typed_codes.get(self._typed_key(cell))
        if code is not None:
            return code
        if self.match == "pandas":
            word = cell_word(cell)
            is_gap = cell in PANDAS_GAPS or (word in missing and word not in PANDAS_GAP_WORDS)
        else:
            is_gap = is_gap_cell(cell, missing)
        return GAP_CODE if is_gap else UNSEEN_CODE

    def read(self, table: Table, name: str, missing: Collection[str]) -> Reading:
        """Read the table's column `name` as codes."""
        cells: Sequence[Any] = table.cells(name)
        if not table.is_file and self.match not in ("exact", "pandas"):
            cells = [cell if cell is None else str(cell) for cell in cells]  # as keys, 1 is True
        codes = {cell: self.code(cell, missing) for cell in set(cells)}
        refused = self._restore_spaces(codes) if table.conventions.trimmed else set()
        new = {cell for cell, code in codes.items() if code == UNSEEN_CODE}
        if self.unseen == "refuse":
            refused |= new
        elif self.pool is not None:
            refused |= {cell for cell in new if is_gap_cell(cell, NA_WORDS | SPREADSHEET_ERRORS)}
            codes.update(dict.fromkeys(new - refused, self.levels.index(self.pool)))
        reading = Reading(list(map(codes.__getitem__, cells)))
        if new or refused or GAP_CODE in codes.values():
            for i, cell in enumerate(cells):
                if cell in refused:
                    cause = "unseen level" if cell in new else "leading spaces lost"
                    reading.strays[i] = cell_reason(cause, self.name, cell)
                elif cell in new or codes[cell] == GAP_CODE:
                    (reading.unseen if cell in new else reading.gaps).append(i)
        return reading

    def _restore_spaces(self, codes: dict[Cell, int]) -> set[Cell]:
        """Match trimmed cells with levels that have leading spaces. Return those in doubt."""
        doubtful: set[Cell] = set()
        for level in self.spaced_levels:
            cell = level.lstrip(" ")
            if codes.get(cell) == UNSEEN_CODE:
                codes[cell] = self.codes[level]
            elif cell in codes:
                doubtful.add(cell)
        return doubtful

    def filled(self, codes: ColumnValues, n_rows: int) -> ColumnValues:
        """Return the codes with that of `fill` for each gap, if there is one."""
        if self.fill is None:
            return codes
        if isinstance(codes, dict):
            codes = [codes.get(row, GAP_CODE) for row in range(n_rows)]
        fill = self.levels.index(self.fill)
        return [fill if code == GAP_CODE else code for code in codes]
