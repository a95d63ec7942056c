"""Columns that would pass for categories or numbers and give a wrong model: refused by name."""

from __future__ import annotations

from collections import Counter
from itertools import islice

from .cells import is_number_cell, quote_cell, trim_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .cells import Cell
    from .table import Table

_MONTH_PATTERN = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE_PATTERN = (
    r"([a-z]{3,9},? )?(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?\d\d(\d\d)?"
    rf"|\d\d?(st|nd|rd|th|\.)?[-/ ]?{_MONTH_PATTERN}([-/, ]*\d\d(\d\d)?)?"
    rf"|\d\d?\.?[- ][^\W\d]{{3,9}}\.?[- ]\d{{4}}"
    rf"|{_MONTH_PATTERN}[-/ ]\d\d?(st|nd|rd|th)?(,? \d{{4}})?"
    r"|\d{4}年\d\d?月\d\d?日|\d\d?:\d\d)([T,: ].*)?"
    rf"|(19|20)\d\d[-/](0\d|1[012])|\d\d?/(19|20)\d\d|{_MONTH_PATTERN}[-/ ]\d{{4}}"
)
# 12 kg, 5%, $1,200, (7.25), 7.25-, <0.1 and 1,23,456, but not 1st, 18-25, <18 or 65+.
_QUANTITY_PATTERN = (
    r"(?!\d+(st|nd|rd|th)\b)[-+−('~]?"
    r"(([a-z]{0,2}[$£¥¢฿\u20a0-\u20c0]|usd|eur|gbp|chf|jpy|kr\.?|rs\.?|%|[<>]=?(?=\s*\d+[.,]))\s*)?"
    r"[-−]?[.,]?\d[\d.,'\s]*(([%‰°$£¥¢\u20a0-\u20c0]|[^\W\d])[^\s\d]{0,11}[23]?)?[-)]?"
)
_IDENTIFIER_WORDS = frozenset(["no", "nr", "num", "number", "key", "code", "index", "idx", "row"])
_RUN_IS_IDENTIFIER = 30  # rows; a shorter run of whole numbers may well be doses or days


def refuse_false_category(table: Table, name: str, counts: Counter[Cell], remedy: str) -> None:
    """Refuse a text column that holds dates, numbers or identifiers. `counts` omits its gaps."""
    cells = table.cells(name)

    def fault(cell: Cell, cause: str, mend: str = "") -> Exception:
        advice = f"{mend}; or {remedy}" if mend else remedy
        return table.fault(cells.index(cell), name, f"{quote_cell(cell)} {cause}; {advice}")

    def dominate(some: Sequence[Cell]) -> bool:
        rows = sum(map(counts.__getitem__, some))
        return bool(some) and (2 * rows >= sum(counts.values()) or 2 * len(some) > len(counts))

    with_digits = [cell for cell in counts if any(map(str.isdecimal, str(cell)))]
    if dominate(with_digits):
        numbers = dict.fromkeys(filter(is_number_cell, with_digits))
        others = [cell for cell in with_digits if cell not in numbers]
        dates = _matching(_DATE_PATTERN, others)
        if dominate(dates):
            raise fault(dates[0], "is a date or a time", "turn it into a number, such as days")
        quantities = _matching(_QUANTITY_PATTERN, others)
        if dominate([*numbers, *quantities]):
            stray = next((cell for cell in counts if cell not in numbers), next(iter(counts)))
            if stray in quantities:
                advice = "write it like 12.5 or -12.5, with no unit, symbol or brackets"
                raise fault(stray, "is not a plain number", advice)
            advice = f"correct it, or count it as a gap with --missing {quote_cell(stray)}"
            raise fault(stray, "is not a number, but other cells are", advice)
    rows = sum(counts.values())
    if 2 * len(counts) > rows and (len(counts) > 10 or len(counts) == rows > 5):
        raise fault(
            next(iter(counts)),
            f"is one of {len(counts)} different values in {rows} rows, "
            "so the column looks like an identifier or free text",
        )


def _matching(pattern: str, cells: Sequence[Cell]) -> list[Cell]:
    if not cells:
        return []
    import re

    match = re.compile(pattern, re.IGNORECASE).fullmatch
    return [cell for cell in cells if len(text := str(cell).strip()) < 60 and match(text)]


def refuse_false_numbers(table: Table, name: str, values: Sequence[float], alone: bool) -> None:
    """Refuse whole numbers that are identifiers or dates. `alone`: there is no other feature."""
    first = [x for x in values[:1000] if x == x]
    words = _name_words(name)
    first_cells = (str(cell).strip() for cell in islice(table.cells(name), 1000))
    if not all(map(float.is_integer, first)):
        return
    is_code = words[-1] in ("id", "uid", "zip", "zipcode", "postcode") or any(
        cell[:1] == "0" and len(cell) > 3 and cell.isdecimal() for cell in first_cells
    )
    if not is_code and len(set(first)) < len(first) and not all(map(_is_packed_date, first)):
        return  # the first rows settle it
    distinct = {x for x in set(values) if x == x}
    if len(distinct) < 3 or not all(map(float.is_integer, distinct)):
        return
    unique = 2 * len(distinct) > len(values) and len(distinct) == sum(x == x for x in values)
    row = next(i for i, x in enumerate(values) if x == x)
    # Serial numbers, of which some may have been deleted. Unix times are larger.
    is_run = unique and max(distinct) - min(distinct) < 2 * len(distinct) and max(distinct) < 1e9
    if all(map(_is_packed_date, distinct)):
        what = "a date"
    elif (
        is_code
        or (unique and (words[0] == "id" or words[-1] in _IDENTIFIER_WORDS))
        or (is_run and len(distinct) >= _RUN_IS_IDENTIFIER and not alone)
    ):
        what = "an identifier"
    else:
        return
    raise table.fault(
        row,
        name,
        f"{quote_cell(table.cells(name)[row])} looks like {what}, not a quantity; leave it out "
        f"with --exclude {quote_cell(name)}, or name it in --features or --categorical to use it",
    )


def _is_packed_date(number: float) -> bool:
    """Say whether a number reads as a date, as 20240131 does."""
    return 19e6 < number < 21e6 and 1 <= number // 100 % 100 <= 12 and 1 <= number % 100 <= 31


def _name_words(name: str) -> list[str]:
    """Split "PassengerId" or "patient_no" into lower-case words."""
    spaced = (
        " " if not c.isalnum() else " " + c if c.isupper() and before.islower() else c
        for before, c in zip(" " + name, name)
    )
    return "".join(spaced).lower().split() or [""]


def repeated_headers(table: Table, name: str, other: str) -> list[int]:
    """Return the rows where two columns hold their own names, as when files were joined."""
    cells = table.cells(name)
    echoes = {cell for cell in set(cells) if trim_text(str(cell)) == name}
    rows = enumerate(zip(cells, table.cells(other))) if echoes else ()
    return [i for i, (one, two) in rows if one in echoes and trim_text(str(two)) == other]


def is_totals_row(table: Table, numbers: Sequence[Sequence[float]]) -> bool:
    """Say whether the last row is labelled as totals, or holds the sum of every number column."""
    for cells in table.columns:
        label = str(cells[-1]).strip(" :").lower()
        if label in ("total", "totals", "grand total", "sum") and cells.count(cells[-1]) == 1:
            return True
    return len(table) > 10 and bool(numbers) and all(map(_ends_in_its_sum, numbers))


def _ends_in_its_sum(values: Sequence[float]) -> bool:
    above = [x for x in values[:-1] if x == x]
    # A spreadsheet may round what it shows; a sum of one non-zero term proves nothing.
    return abs(sum(above) - values[-1]) <= 1e-4 * abs(values[-1]) and values[-1] not in above
