"""Deciding what each column of a table holds, and which rows a fit can use."""

from __future__ import annotations

from collections import Counter

from ..reference import InputError
from .cells import NA_WORDS, is_gap_cell, quote_cell
from .encoding import GAP_CODE, CategoryColumn, NumberColumn, gap_reason
from .levels import merge_spellings, pick_level, settle_na_words
from .lookalikes import is_totals_row, refuse_false_category, refuse_false_numbers, repeated_headers
from .notation import parse_numbers
from .roles import Roles, as_name_list
from .rows import RowAccount, read_row_weights
from .table import list_cells

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .cells import Cell, Level
    from .notation import ParsedNumbers
    from .table import Table
    from .table_model import TableModel

_MOST_NUMBERED_CLASSES = 20


class TableSurvey:
    """Decides each column's kind and leaves out rows. Levels come from the rows that remain."""

    def __init__(
        self, model: TableModel, table: Table, account: RowAccount, notes: list[str]
    ) -> None:
        self.table, self.account, self.notes = table, account, notes
        self.roles = roles = Roles(model, table, notes)
        self.declared = {word.strip().lower() for word in as_name_list(model.missing)}
        self.missing = set(self.declared)
        self.numbers: dict[str, list[float]] = {}
        self.gap_cells: dict[str, set[Cell]] = {}
        parsed = {
            name: parse_numbers(table, name, self.declared)
            for name in [roles.target, *roles.features]
            if name not in roles.categorical
        }
        headers = repeated_headers(table, roles.target, roles.features[0])
        account.leave_out(headers, "the header again")
        if is_totals_row(table, [p.values for p in parsed.values() if len(p.strays) < 2]):
            account.leave_out([len(table) - 1], "a row of totals")
        account.leave_out(
            self._gaps(roles.target, parsed, set(account.out)), gap_reason(roles.target)
        )
        # A row with no target may be a footnote or a row of units: its text is no fault.
        unlabelled = set(account.out)
        for name in roles.features:
            gaps = self._gaps(name, parsed, unlabelled)
            if not model.fill:
                account.leave_out(gaps, gap_reason(name))
        self.weights = None
        if roles.weight is not None:
            counts = model.counts is not None
            self.weights = read_row_weights(table, roles.weight, counts, self.declared, account)
        account.require_rows()

    def _gaps(self, name: str, parsed: dict[str, ParsedNumbers], unlabelled: set[int]) -> list[int]:
        """Decide whether a column holds numbers or categories, and return the rows of its gaps."""
        first = next((cell for cell in self.table.cells(name) if cell is not None), None)
        column = None if isinstance(first, bool) else parsed.get(name)
        if column and unlabelled.issuperset(column.strays):
            self.numbers[name], gaps = column.values, column.gaps
        else:
            gaps = self._text_gaps(name, unlabelled)
        if len(gaps) == len(self.table):
            raise InputError(f"column {quote_cell(name)} has only gaps; leave it out")
        return gaps

    def _text_gaps(self, name: str, unlabelled: set[int]) -> list[int]:
        """Check that a column holds categories, and return the rows of its gaps."""
        cells = self.table.cells(name)
        blanks = self.gap_cells[name] = set()
        counts = Counter([c for i, c in enumerate(cells) if i not in unlabelled])
        keeps_na = name in self.roles.keep_na
        declared = self.declared - NA_WORDS if keeps_na else self.declared
        if name not in self.roles.categorical:
            sure = Counter(
                {c: n for c, n in counts.items() if not is_gap_cell(c, declared | NA_WORDS)}
            )
            out = "choose another target" if name == self.roles.target else "pass --exclude {0}"
            remedy = f"{out}, or --categorical {{0}} if its values are categories"
            refuse_false_category(self.table, name, sure, remedy.format(quote_cell(name)))
        if not keeps_na:
            doubtful = (cell for cell in counts if not is_gap_cell(cell, declared))
            self.missing |= settle_na_words(self.table, name, doubtful)
        blanks.update(
            c for c in set(cells) if is_gap_cell(c, declared if keeps_na else self.missing)
        )
        return [i for i, cell in enumerate(cells) if cell in blanks] if blanks else []

    def _category(self, name: str, last: Level | None = None) -> tuple[CategoryColumn, list[int]]:
        """Return a column as categories, the reference first and `last` last, with its codes."""
        cells = self.account.kept(self.table.cells(name))
        blanks = self.gap_cells.get(name, ())
        counts: Counter[Any] = Counter(cells)
        codes = {cell: GAP_CODE for cell in blanks if counts.pop(cell, 0)}
        match = "trimmed" if name in self.roles.keep_case else "folded"
        by_key = merge_spellings(name, counts, match, self.notes)
        levels = list(by_key.values())
        for wanted, place in ((self.roles.reference.get(name), 0), (last, len(levels))):
            if wanted is not None:
                level = pick_level(name, by_key, wanted, match)
                levels.remove(level)
                levels.insert(place, level)
        column = CategoryColumn(name, levels, match=match)
        codes.update((cell, column.code(cell)) for cell in counts)
        return column, list(map(codes.__getitem__, cells))

    def feature_column(self, name: str) -> tuple[NumberColumn | CategoryColumn, Sequence[Any]]:
        if name not in self.numbers:
            column, codes = self._category(name)
            if len(column.levels) == 1:
                level = quote_cell(column.levels[0])
                self.notes.append(f"column {quote_cell(name)} is always {level}, so it has no term")
            return column, codes
        if name in self.roles.reference:
            raise InputError(
                f"column {quote_cell(name)} holds numbers, so it has no reference level; "
                f"add --categorical {quote_cell(name)}"
            )
        if not self.roles.named:
            refuse_false_numbers(
                self.table, name, self.numbers[name], len(self.roles.features) == 1
            )
        return NumberColumn(name), self.account.kept(self.numbers[name])

    def target_column(self, positive: Level | None) -> tuple[CategoryColumn, list[int]]:
        name = self.roles.target
        distinct = set(self.account.kept(self.numbers.get(name, ())))
        whole = all(map(float.is_integer, distinct))
        if len(distinct) > (_MOST_NUMBERED_CLASSES if whole else 2):
            raise InputError(
                f"column {quote_cell(name)} has {len(distinct)} different numbers, so the target "
                "looks continuous; logistic regression predicts classes, so choose another "
                f"target, or pass --categorical {quote_cell(name)} if these are classes"
            )
        column, codes = self._category(name, positive)
        if len(column.levels) < 2:
            dropped = f"; {self.account}" if self.account.dropped else ""
            raise InputError(
                f"column {quote_cell(name)}: every row used is {quote_cell(column.levels[0])}, "
                f"and a fit needs two classes{dropped}"
            )
        if positive is not None and len(column.levels) > 2:
            raise InputError(
                f"--positive needs two classes, and column {quote_cell(name)} has "
                f"{list_cells(column.levels)}; to compare the others with one of them, pass "
                f"--reference {quote_cell(f'{name}={positive}')}"
            )
        return column, codes
