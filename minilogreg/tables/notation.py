"""Reading a column as numbers, in the notation that its file uses."""

from __future__ import annotations

from itertools import islice
from math import nan

from ..inputs.limits import MAX_MAGNITUDE
from .cells import NA_WORDS, is_gap_cell, plain_number, quote_cell, written_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from typing import Any

    from .cells import Cell
    from .table import Table


class ParsedNumbers:
    """A column's `values`, NaN in the rows listed as `gaps` and as `strays` (not numbers)."""

    def __init__(self, values: list[float], gaps: list[int], strays: list[int]) -> None:
        self.values = values
        self.gaps = gaps
        self.strays = strays


def parse_numbers(table: Table, name: str, missing: Collection[str] = ()) -> ParsedNumbers:
    """Read a column as numbers. NA and its like are gaps, and so is whatever is in `missing`."""
    cells: Sequence[Any] = table.cells(name)
    try:
        text = "".join(getattr(cells, "chunks", cells))
    except TypeError:
        text = "".join(cell for cell in cells if isinstance(cell, str))
    marks = ("." in text) + ("," in text)
    # With both marks there is a vote, so that one slip is the stray cell and not all the others.
    mark = _decimal_mark(table, name, 5 if marks == 2 else 1) if marks else "."
    values = _cell_values(cells, mark, "_" not in text and (mark == "." or "." not in text))
    codes = {written_number(word, mark) for word in missing} - {None}  # such as -999
    if abs(sum(values)) <= MAX_MAGNITUDE and (not codes or codes.isdisjoint(values)):
        return ParsedNumbers(values, [], [])
    odd = [i for i, x in enumerate(values) if not abs(x) <= MAX_MAGNITUDE or x in codes]
    words = NA_WORDS.union(missing)
    odd_cells = list(map(list(cells).__getitem__, odd))
    blanks = {cell for cell in set(odd_cells) if is_gap_cell(cell, words)}
    parsed = ParsedNumbers(values, [], [])
    for i, cell in zip(odd, odd_cells):
        (parsed.gaps if cell in blanks or values[i] in codes else parsed.strays).append(i)
        values[i] = nan
    return parsed


def _cell_values(cells: Sequence[Any], mark: str, trust_float: bool) -> list[float]:
    """Return each cell's number, or NaN. Where it is trusted, float() is right when it succeeds."""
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
            number = written_number(cell, mark)
            known[cell] = nan if number is None else number
        values.append(known[cell])
    return values


def _decimal_mark(table: Table, name: str, voters: int) -> str:
    """Return a column's decimal mark: as declared, or as it or the other columns show it."""
    mark = table.decimal or _shown_mark(table, name, voters)
    if mark:
        return mark
    cells = table.cells(name)
    doubtful = (i for i, cell in enumerate(cells) if len(set(_both_readings(cell))) == 2)
    row = next(doubtful, None)
    if row is None:
        return "."
    cell = cells[row]
    others = {_shown_mark(table, other, 5) for other in table.names if other} - {None}
    if others == {"."}:
        return "."
    if others == {","} and (table.delimiter in (";", "\t") or plain_number(cell) is None):
        return ","
    if others != {","} and table.delimiter != ";" and plain_number(cell) is not None:
        return "."
    by_point, by_comma = _both_readings(cell)
    raise table.fault(
        row,
        name,
        f"{quote_cell(cell)} could be {by_point:g} or {by_comma:g}; say which mark is the decimal "
        "one with --decimal point or --decimal comma",
    )


def _shown_mark(table: Table, name: str, voters: int) -> str | None:
    """Return the mark under which a column's cells are numbers, if only one will do."""
    if name not in table.marks and name not in table.searched:
        table.searched.add(name)
        marked = (c for c in table.cells(name) if isinstance(c, str) and ("." in c or "," in c))
        readings = map(_both_readings, islice(marked, 200))
        votes = list(islice((x is None for x, y in readings if (x is None) != (y is None)), voters))
        if votes:
            table.marks[name] = "," if 2 * sum(votes) > len(votes) else "."
    return table.marks.get(name)


def _both_readings(cell: Cell) -> tuple[float | None, float | None]:
    return written_number(cell, "."), written_number(cell, ",")
