"""Accounting for every row of a table: used, or left out with the reason."""

from __future__ import annotations

from math import isfinite

from ..inputs.text import printable_text
from ..reference import InputError
from .cells import cell_word, fold_text, is_number_cell
from .columns import NumberColumn, gap_reason
from .messages import as_settings, count_of, quote_cell
from .packing import count_cells, keep_cells

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence
    from typing import Any

    from .table import Table

_REASONS_SHOWN = 20


class RowAccount:
    """The rows of a table that are left out. `reasons` maps each reason to its rows' places.

    A place is a line of the file, or a position among the records; `unit` says which. A row can
    have two reasons.
    """

    def __init__(self, table: Table) -> None:
        if not len(table):
            raise InputError("there are no rows of data")
        self.unit, self.n_rows, self._places = table.unit, len(table), table.lines
        self.out: set[int] = set()
        self.reasons: dict[str, list[int]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_places": ()}  # a pickle needs nothing of the rows used

    @property
    def used(self) -> int:
        return self.n_rows - len(self.out)

    @property
    def dropped(self) -> int:
        return len(self.out)

    def leave_out(self, rows: Iterable[int], reason: str) -> None:
        for row in rows:
            self.out.add(row)
            self.reasons.setdefault(reason, []).append(self._places[row])

    def kept(self, values: Sequence[Any]) -> Sequence[Any]:
        """Return a column without the rows that are left out."""
        if not self.out:
            return values
        keeps = bytearray([1]) * self.n_rows
        for row in self.out:
            keeps[row] = 0
        return keep_cells(values, keeps)

    def places_of_kept(self, rows: Iterable[int]) -> list[int]:
        """Return these rows' places, given their positions among the rows used."""
        return list(map(self.kept(self._places).__getitem__, rows))

    def place_of_kept(self, row: int) -> str:
        """Return where a row is, given its position among the rows used."""
        return f"{self.unit} {self.places_of_kept([row])[0]}"

    def require_rows(self, remedy: str) -> None:
        if not self.used:
            raise InputError(f"no row is left: {self}\n{remedy}")

    def __str__(self) -> str:
        lines = [f"{self.dropped} of {count_of(self.n_rows, 'row')} left out"]
        reasons = list(self.reasons.items())
        for reason, places in reasons[:_REASONS_SHOWN]:
            some = ", ".join(map(str, places[:5])) + (", ..." if len(places) > 5 else "")
            unit = self.unit + ("s" if len(places) > 1 else "")
            lines.append(f"  {reason}: {count_of(len(places), 'row')} ({unit} {some})")
        if len(reasons) > _REASONS_SHOWN:
            lines.append(f"  and {count_of(len(reasons) - _REASONS_SHOWN, 'more reason')}")
        return "\n".join(lines)


def repeated_headers(table: Table, first: str) -> list[int]:
    """Return the rows whose every cell is its column's name, as when files were joined."""
    if all(map(is_number_cell, filter(None, table.names))):  # such a row may well be data
        return []
    rows = None
    for name, cells in [(first, table.cells(first)), *zip(table.names, table.columns)]:
        echoes = {c for c in count_cells(cells) if fold_text(cell_word(c)) == fold_text(name)}
        if not echoes:
            return []
        found = {row for row, cell in enumerate(cells) if cell in echoes}
        rows = found if rows is None else rows & found
    return sorted(rows or ())


def ends_in_totals(table: Table) -> bool:
    """Say whether the last row, and no other, has a cell such as "Total"."""
    for cells in table.columns:
        label = cell_word(cells[-1]).strip(" :")
        if label in ("total", "totals", "grand total", "sum") and list(cells).count(cells[-1]) == 1:
            return True
    return False


def ends_in_its_sum(values: Sequence[float]) -> bool:
    """Say whether a column's last number is the sum of the others, which are over ten."""
    above = values[:-1] if isfinite(sum(values)) else [x for x in values[:-1] if x == x]
    # A spreadsheet may round what it shows; a sum of one non-zero term proves nothing.
    is_sum = abs(sum(above) - values[-1]) <= 1e-4 * abs(values[-1]) and values[-1] not in above
    return is_sum and len(values) > 10


def read_row_weights(
    table: Table, name: str, counts: bool, missing: Collection[str], account: RowAccount
) -> list[float]:
    """Return a column of counts or weights, leaving out the rows where it is empty or 0."""
    reading = NumberColumn(name).read(table, name, missing, learning=True)
    weights = reading.values
    bad = [i for i, x in enumerate(weights) if x < 0 or (counts and x % 1 > 0)]
    row = min({*bad, *reading.strays} - account.out, default=None)
    if row is not None:
        wanted = "a count is a whole number" if counts else "a weight is a number"
        sampling = f"for sampling weights use {as_settings(weights=name)}"
        fault = f"{wanted}, 0 or more, not {quote_cell(table.cells(name)[row])}"
        if counts and weights[row] > 0:
            raise table.fault(row, name, f"{fault}; {sampling}", counts=None, weights=name)
        raise table.fault(row, name, f"{fault}; correct it")
    account.leave_out(reading.gaps, gap_reason(name))
    account.leave_out((i for i, x in enumerate(weights) if x == 0), f"0 in {printable_text(name)}")
    return weights
