"""Deciding what each column holds: numbers, dates, levels, or nothing that a model can use.

A column is left out only where that is sure, since an omitted confounder is a wrong answer. One
that is in doubt is used as it is, or stops the fit.
"""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from itertools import filterfalse, islice
from math import isnan

from ..inputs.labels import MANY_LABELS
from ..inputs.limits import MAX_HESSIAN
from .cells import (
    BOOLEAN_WORDS,
    NA_WORDS,
    SPREADSHEET_ERRORS,
    cell_word,
    date_readings,
    is_gap_cell,
    is_number_cell,
    match_cell,
    split_quantity,
    unit_key,
)
from .columns import DateColumn, NumberColumn, Reading
from .messages import TableFault, as_settings, quote_cell
from .packing import count_cells

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator, Sequence
    from typing import Any

    from .cells import Cell
    from .table import Table

_SAMPLE_CELLS = 1000  # the different cells, or the first ones, by which a column is judged
_FILE_OF_SOME_SIZE = 20  # rows; in fewer, a category's levels may well not repeat
_FEW_LEVELS = 10
_LONGEST_SCALE = 150  # a shorter run of whole numbers may well be ages or years
_MANY_LEVELS = 100  # with under ten rows each, so many all but always separate the classes

_ID_WORDS = frozenset(["id", "uid", "uuid"])
_SERIAL_WORDS = frozenset(["no", "nr", "num", "number", "key", "code", "index", "idx", "names"])
# What gets a serial number. Not days, trials or visits, whose numbers may be features.
_NUMBERED_THINGS = frozenset(
    "account application case client cust customer emp employee invoice loan member order "  # noqa: SIM905
    "participant passenger patient person policy record ref reference respondent row s sample "
    "serial sl sr student subject ticket transaction user".split()
)
_POSTCODE_WORDS = frozenset(["zip", "zipcode", "postcode", "postal"])

# 3+, 18-25, <18 and "5 or more", with any unit
_BAND_PATTERN = (
    r"([<>≤≥]=?|under|over|less than|more than)\s*\D?\d+\D*"
    r"|\D?\d[\d.,]*\s*(\+|or more|(-|–|to)\s*\D?\d[\d.,]*)\D*"
)
_LIMIT_PATTERN = r"[<>≤≥]=?\s*\d*[.,]\d+"  # what a laboratory could not measure
_SUFFIXED_PATTERN = r"\d+[^\W\d]+"  # 3G and 2nd, but also 12kg
_MONTH_NAME = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# Times, durations, days with no year, and dates in other languages or with no such day.
_TIME_PATTERN = (
    rf"(\d+:\d\d.*|\d+[-/ ]{_MONTH_NAME}|{_MONTH_NAME}[-/ ]\d+|\d\d?\.?[- ][^\W\d]+\.?[- ]\d{{4}}.*"
    r"|(\d\d?|\d{4})[-/.]\d\d?[-/.]\d\d(\d\d)?(\D.*)?)"
)
# 120/80, 1h 20m, and a number among signs alone, such as ~70 or '70
_MEASURE_PATTERN = r".*\d[.,/:'°] ?\d.*|\d+ ?[^\W\d].*|[^\w#]*\d+\W*"
_INTERVAL_PATTERN = r"\(-?[\d.]+,-?[\d.]+\)"  # (0,10)


class LeftOut(Exception):
    """The column is no feature, for the reason given, unless `setting` names it."""

    def __init__(self, reason: str, setting: str) -> None:
        super().__init__(reason)
        self.setting = setting


class ColumnSurvey:
    """One column of a table, in all its rows but those `skipped`.

    `asked` says that the user named it, so that it is never left out. `without` says how the user
    can leave it out; the target has no such way. `missing` holds the words that are gaps.
    """

    def __init__(
        self,
        table: Table,
        name: str,
        skipped: Collection[int],
        missing: Collection[str],
        asked: bool,
        without: str | None,
    ) -> None:
        self.table, self.name, self.cells = table, name, table.cells(name)
        self.skipped, self.missing, self.asked, self.without = skipped, missing, asked, without
        self._gap_words = NA_WORDS.union(missing)

    @cached_property
    def counts(self) -> Counter[Cell]:
        """How often each cell occurs, gaps included."""
        counts = count_cells(self.cells)
        if self.skipped:
            counts -= Counter(map(list(self.cells).__getitem__, self.skipped))
        return counts

    def numbers(self, date_order: str | None, alone: bool) -> tuple[NumberColumn, Reading] | None:
        """Return the column as numbers or days, or None if it holds text that may be levels."""
        first = next(self._filled(), None)
        if first is None:
            return None
        if is_number_cell(first) and not isinstance(first, bool):
            column = NumberColumn(self.name)
            reading = column.read(self.table, self.name, self.missing, learning=True)
            if self._first_stray(reading) is None:
                if _are_packed_dates(reading.values):
                    return self._dates(first, date_order)
                if not self.asked:
                    self._check_whole_numbers(reading.values, first, alone)
                return column, reading
        filled = (cell for cell in self.counts if not is_gap_cell(cell, self._gap_words))
        sample = list(islice(filled, _SAMPLE_CELLS))
        booleans = [cell for cell in sample if cell_word(cell) in BOOLEAN_WORDS]
        with_digits = [cell for cell in sample if any(map(str.isdecimal, str(cell)))]
        if not with_digits or not self._most(sample, with_digits + booleans):
            return None
        dates = [cell for cell in with_digits if not is_number_cell(cell) and date_readings(cell)]
        if self._most(sample, dates):
            return self._dates(dates[0], date_order)
        times = [cell for cell in with_digits if match_cell(_TIME_PATTERN, cell)]
        if self._most(sample, times):
            cause = "looks like a time, or a date that cannot be read"
            raise self._stop(times[0], cause, "write it as a number, or like 2024-01-31")
        return self._quantities(sample, booleans)

    def _filled(self) -> Iterator[Cell]:
        cells = (cell for i, cell in enumerate(self.cells) if i not in self.skipped)
        return (cell for cell in cells if not is_gap_cell(cell, self._gap_words))

    def _most(self, sample: Sequence[Cell], some: Sequence[Cell]) -> bool:
        """Say whether `some` cells fill half of the sample's rows, or are most of its cells."""
        rows, all_rows = (sum(map(self.counts.__getitem__, cells)) for cells in (some, sample))
        return 2 * rows >= all_rows or 2 * len(some) > len(sample)

    def _first_stray(self, reading: Reading) -> int | None:
        return next((row for row in reading.strays if row not in self.skipped), None)

    def _stop(self, cell: Cell, cause: str, mend: str = "", **best: Any) -> TableFault:
        """Return a fault with its remedies. The way on is the `best`, or levels if they are few."""
        as_levels = {"categorical": [self.name]}
        if not best and len(self.counts) <= MANY_LABELS:
            best = as_levels
        elif not best and self.without:
            best = {"exclude": [self.name]}
        remedies = [mend, f"take its values as levels with {as_settings(**as_levels)}"]
        remedies.append(self.without or "choose another target")
        row = next(i for i, c in enumerate(self.cells) if c == cell and i not in self.skipped)
        message = f"{quote_cell(cell)} {cause}; {', or '.join(filter(None, remedies))}"
        return self.table.fault(row, self.name, message, **best)

    def _stop_at_stray(self, reading: Reading, row: int, cause: str) -> TableFault:
        """Offer to count the strays as gaps, if they are a few words and say nothing of a size."""
        strays = (str(self.cells[i]).strip() for i in reading.strays if i not in self.skipped)
        words = list(dict.fromkeys(strays))
        bounds = (match_cell(f"{_BAND_PATTERN}|{_LIMIT_PATTERN}", word) for word in words)
        if len(words) > _FEW_LEVELS or any(map(split_quantity, words)) or any(bounds):
            return self._stop(self.cells[row], cause, "correct it")
        mend = f"correct it, or count it as a gap with {as_settings(missing=words)}"
        is_error = cell_word(words[0]) in SPREADSHEET_ERRORS
        best = {"missing": words} if is_error or len(self.counts) > _FEW_LEVELS else {}
        return self._stop(self.cells[row], cause, mend, **best)

    def _dates(self, first: Cell, order: str | None) -> tuple[NumberColumn, Reading]:
        if not self.asked and all(map(_is_season, self._filled())):
            use = f"count it in days with {as_settings(include=[self.name])}"
            raise self._stop(first, "could be a date's month, or a level such as a season", use)
        if not self.asked:
            raise LeftOut("a date", "include")
        column = DateColumn(self.name, order=order or "")
        column.declared = bool(order)
        reading = column.read(self.table, self.name, self.missing, learning=True)
        row = self._first_stray(reading)
        if row is None:
            return column, reading
        orders = list(date_readings(self.cells[row]))
        if order or reading.convention or not orders:
            raise self._stop_at_stray(reading, row, "is not a date as the other cells are")
        choices = " or ".join(as_settings(date_order=each) for each in orders)
        cause = f"{quote_cell(self.cells[row])} leaves day and month in doubt; set {choices}"
        raise self.table.fault(row, self.name, cause, date_order=orders[0])

    def _quantities(
        self, sample: Sequence[Cell], booleans: Sequence[Cell]
    ) -> tuple[NumberColumn, Reading] | None:
        """Read numbers in the unit that they share, unless they are ordinals, bands or codes."""
        units = {cell: parts[1] for cell in sample if (parts := split_quantity(cell))}
        suffixed = [cell for cell in units if units[cell] and match_cell(_SUFFIXED_PATTERN, cell)]
        if len(suffixed) <= _FEW_LEVELS and not any("." in str(cell) for cell in units):
            units = {cell: unit for cell, unit in units.items() if cell not in suffixed}
        others = [cell for cell in sample if cell not in units and cell not in booleans]
        bands = [cell for cell in others if match_cell(_BAND_PATTERN, cell)]
        limits = [cell for cell in others if units and match_cell(_LIMIT_PATTERN, cell)]
        if (
            not self._most(sample, [*units, *booleans, *limits])
            or (bands and len(sample) <= MANY_LABELS and not any("." in str(c) for c in units))
            or all(match_cell(_INTERVAL_PATTERN, cell) for cell in units)
            or all(unit in ("st", "nd", "rd", "th") for unit in units.values())
            or _are_mixed_codes(units, others)
        ):
            return None
        unit = Counter(units.values()).most_common(1)[0][0]
        plain = not unit and not any("(" in str(cell) for cell in self.counts)
        column = NumberColumn(self.name, unit=None if plain else unit)
        reading = column.read(self.table, self.name, self.missing, learning=True)
        mend = "give all one unit"
        for cell in self.counts if unit else ():
            # Scoring takes bare text to be in the column's unit. Here it casts doubt on the unit.
            bare = isinstance(cell, str) and is_number_cell(cell) and cell.strip(" 0.,")
            if bare and not is_gap_cell(cell, self._gap_words):
                raise self._stop(cell, f"lacks the unit {quote_cell(unit)}", mend)
        row = self._first_stray(reading)
        if row is None:
            return column, reading
        _, other = split_quantity(self.cells[row]) or (None, unit)
        if unit_key(other) != unit_key(unit):
            usual = f"are in {quote_cell(unit)}" if unit else "have none"
            raise self._stop(self.cells[row], f"has a unit, and others {usual}", mend)
        raise self._stop_at_stray(reading, row, "is not a number as the other cells are")

    def _check_whole_numbers(self, values: Sequence[float], first: Cell, alone: bool) -> None:
        """Leave out whole numbers that are identifiers, and stop at those that may be."""
        if not all(map(float.is_integer, filterfalse(isnan, values[:_SAMPLE_CELLS]))):
            return
        start = list(filterfalse(isnan, values[:_SAMPLE_CELLS]))
        words = _name_words(self.name)
        named_id = not _ID_WORDS.isdisjoint(words)
        named_serial = set(words) <= _NUMBERED_THINGS | _SERIAL_WORDS
        named_serial &= words[-1] in _SERIAL_WORDS or words == ["row"]
        texts = map(cell_word, set(islice(self.cells, _SAMPLE_CELLS)))
        padded = any(text[:1] == "0" and len(text) > 3 and text.isdecimal() for text in texts)
        is_code = named_id or padded or not _POSTCODE_WORDS.isdisjoint(words)
        if not (is_code or named_serial) and len(set(start)) < len(start):
            return  # the first rows settle it
        filled = [x for x in values if x == x]
        distinct = set(filled)
        if len(distinct) < 3 or not all(map(float.is_integer, distinct)):
            return
        sized = len(filled) >= _FILE_OF_SOME_SIZE
        # Serial numbers, of which some may have been deleted.
        is_run = sized and len(distinct) == len(filled) > (max(distinct) - min(distinct)) / 2
        # "Number" alone may be a count, and so may "employee number" if its values repeat.
        of_things = not _NUMBERED_THINGS.isdisjoint(words) and len(distinct) > 0.9 * len(filled)
        # "id_score" may be a quantity, so a name that does not end in "id" allows no repeat.
        ends_in_id = words[-1] in _ID_WORDS and _seldom_repeat(len(distinct), len(filled))
        is_id = ends_in_id or (named_id and len(distinct) == len(filled))
        if is_id or (named_serial and sized and (is_run or of_things)):
            raise LeftOut("an identifier", "include")
        is_serial = is_run and not alone and (min(distinct) <= 1 or len(filled) > _LONGEST_SCALE)
        if is_code or is_serial:
            use = f"use it as a number with {as_settings(include=[self.name])}"
            raise self._stop(first, "looks like an identifier, not a quantity", use)

    def check_levels(self, sure: bool, pooled: bool, penalised: bool) -> None:
        """Leave out text that seldom repeats. Stop if that is not `sure`, or repeats are few."""
        cells = [cell for cell in self.counts if not is_gap_cell(cell, self._gap_words)]
        size, rows = len(cells), sum(map(self.counts.__getitem__, cells))
        spread = f"{size} different values in {rows} cells"
        sure = sure and not self.asked and len(self.table) >= _FILE_OF_SOME_SIZE and size > 5
        if sure and _seldom_repeat(size, rows) and not self._are_measures(cells[:_SAMPLE_CELLS]):
            raise LeftOut(f"text with {spread}", "categorical")
        like_names = 2 * size > rows and (size > _FEW_LEVELS or size == rows > 5)
        too_many = not penalised and size > min(max(_MANY_LEVELS, rows / 10), MAX_HESSIAN)
        if (like_names or too_many) and not pooled:
            best = {"exclude": [self.name]} if self.without else {}
            pool = "pool the rare ones with rare=10" if self.without else ""
            raise self._stop(cells[0], f"is one of {spread}, as names are", pool, **best)

    def _are_measures(self, sample: Sequence[Cell]) -> bool:
        shapes = {"".join(c for c in str(cell) if not c.isdecimal()) for cell in sample}
        measures = (cell for cell in sample if match_cell(_MEASURE_PATTERN, cell))
        return len(shapes) <= _FEW_LEVELS and self._most(sample, list(measures))

    def text_gaps(self, is_gap_elsewhere: Callable[[str], bool]) -> set[str]:
        """Return the words such as NA in this text, which must be shown to be gaps."""
        doubtful = (NA_WORDS | SPREADSHEET_ERRORS).difference(self.missing)
        cells = {cell_word(cell): cell for cell in self.counts if cell_word(cell) in doubtful}
        for word, cell in cells.items():
            if word not in NA_WORDS or not is_gap_elsewhere(word):
                words = [str(each).strip() for each in cells.values()]
                message = (
                    f"{quote_cell(cell)} could be a gap or a level; set "
                    f"{as_settings(missing=words)} if it is a gap, or "
                    f"{as_settings(keep_na=[self.name])} if it is a level"
                )
                row = list(self.cells).index(cell)
                raise self.table.fault(row, self.name, message, missing=words)
        return set(cells)


def is_gap_among_numbers(table: Table, word: str) -> bool:
    """Say whether some column of numbers has this word, which can only be a gap there."""
    for cells in map(count_cells, table.columns):
        if word in map(cell_word, cells):
            filled = (cell for cell in cells if not is_gap_cell(cell, NA_WORDS))
            others = list(islice(filled, _SAMPLE_CELLS))
            if 2 * sum(map(is_number_cell, others)) > len(others):
                return True
    return False


def _seldom_repeat(distinct: int, filled: int) -> bool:
    return 3 * distinct > 2 * filled


def _are_mixed_codes(numbers: Collection[Cell], others: Sequence[Cell]) -> bool:
    """Say whether bare digits are mixed with many codes, as tickets 17463 and PC 17599 are."""
    codes = [cell for cell in others if match_cell(r"[^\W\d].*\d{3}.*", cell)]
    many = len(codes) > max(MANY_LABELS, len(numbers) / 10)
    return many and all(str(cell).strip().isalnum() for cell in numbers)


def _is_season(cell: Cell) -> bool:
    years = match_cell(r"(\d{4})[-/](\d\d)", cell)
    return bool(years and (int(years[1]) + 1) % 100 == int(years[2]))


def _are_packed_dates(values: Sequence[float]) -> bool:
    """Say whether the numbers all read as dates, as 20240131 does."""
    in_range = all(19e6 < x < 21e6 for x in values if x == x)
    return in_range and all(map(date_readings, {x for x in values if x == x}))


def _name_words(name: str) -> list[str]:
    """Split "PassengerId", "patient_no" or "CUSTOMERID" into lower-case words."""
    spaced = (
        " " if not c.isalnum() else " " + c if c.isupper() and before.islower() else c
        for before, c in zip(" " + name, name)
    )
    *words, last = "".join(spaced).lower().split() or [""]
    for ending in _ID_WORDS | _SERIAL_WORDS:
        thing = last.removesuffix(ending)
        if thing != last and len(thing) > 2 and thing in _NUMBERED_THINGS:
            return [*words, thing, ending]
    return [*words, last]
