"""Accounting for every row of a table: used, or left out with the reason."""

from __future__ import annotations

from ..inputs.text import printable_text
from ..reference import InputError
from .cells import quote_cell
from .encoding import gap_reason
from .notation import parse_numbers
from .table import count_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence
    from typing import TypeVar

    from .table import Table

    RowValue = TypeVar("RowValue")

_GAPS_REMEDY = "leave out the columns at fault, or fit with --fill"


class RowAccount:
    """The rows of a table that are left out. `reasons` maps each reason to its rows' places.

    A place is a line of the file, or a position among the records. A row can have two reasons.
    `unit` says which: "line" or "row".
    """

    def __init__(self, table: Table) -> None:
        self._places = table.lines or range(len(table))
        self.unit = table.unit
        self.out: set[int] = set()
        self.reasons: dict[str, list[int]] = {}

    @property
    def used(self) -> int:
        return len(self._places) - len(self.out)

    @property
    def dropped(self) -> int:
        return len(self.out)

    def leave_out(self, rows: Iterable[int], reason: str) -> None:
        for row in rows:
            self.out.add(row)
            self.reasons.setdefault(reason, []).append(self._places[row])

    def kept(self, values: Sequence[RowValue]) -> Sequence[RowValue]:
        """Return a column without the rows that are left out."""
        out = self.out
        return [x for i, x in enumerate(values) if i not in out] if out else values

    def place_of_kept(self, row: int) -> str:
        """Return where a row is, given its position among the rows used."""
        return f"{self.unit} {self.kept(self._places)[row]}"

    def require_rows(self, remedy: str = _GAPS_REMEDY) -> None:
        if not self._places:
            raise InputError("there are no rows of data")
        if not self.used:
            raise InputError(f"no row is left: {self}\n{remedy}")

    def __str__(self) -> str:
        lines = [f"{self.dropped} of {count_of(len(self._places), 'row')} left out"]
        reasons = list(self.reasons.items())
        for reason, places in reasons[:20]:
            some = ", ".join(map(str, places[:5])) + (", ..." if len(places) > 5 else "")
            unit = self.unit + ("s" if len(places) > 1 else "")
            lines.append(f"  {reason}: {count_of(len(places), 'row')} ({unit} {some})")
        if len(reasons) > 20:
            lines.append(f"  and {count_of(len(reasons) - 20, 'more reason')}")
        return "\n".join(lines)


def read_row_weights(
    table: Table, name: str, counts: bool, missing: Collection[str], account: RowAccount
) -> list[float]:
    """Return a column of counts or weights, leaving out the rows where it is empty or 0."""
    parsed = parse_numbers(table, name, missing)
    bad = [i for i, x in enumerate(parsed.values) if x < 0 or (counts and x % 1 > 0)]
    row = min(set(bad + parsed.strays) - account.out, default=None)
    if row is not None:
        wanted = "a count is a whole number" if counts else "a weight is a number"
        fraction = counts and parsed.values[row] > 0
        raise table.fault(
            row,
            name,
            f"{wanted}, 0 or more, not {quote_cell(table.cells(name)[row])}; "
            + ("for sampling weights use --weights" if fraction else "correct it"),
        )
    account.leave_out(parsed.gaps, gap_reason(name))
    account.leave_out(
        (i for i, x in enumerate(parsed.values) if x == 0), f"0 in {printable_text(name)}"
    )
    return parsed.values
