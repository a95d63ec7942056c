"""What one cell holds: a gap, a number, a quantity, a date or a level."""

from __future__ import annotations

from ..inputs.limits import MAX_MAGNITUDE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container
    from re import Match
    from typing import Literal, Union

    Level = Union[str, int, float, bool]
    Cell = Union[Level, None]

# Gaps among numbers. Not "None" or "-", which can mean zero there.
NA_WORDS = frozenset(["na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n", "?", "."])
GAPS_ANYWHERE = frozenset(["?", "#n/a", "#null!"])
# Excel's and its kin's, with the commonest in German, French, Spanish, Italian and Portuguese.
SPREADSHEET_ERRORS = frozenset(
    "#div/0! #value! #ref! #name? #num! #spill! #calc! #error! #field! #blocked! #connect! #busy! "  # noqa: SIM905
    "#unknown! #python! #getting_data #nv #wert! #bezug! #zahl! #valeur! #nom? #nombre! #n/d "
    "#¡div/0! #¡valor! #¡ref! #¿nombre? #valore! #rif! #nome? #valor! err:502 err:504".split()
)
BOOLEAN_WORDS = {"false": 0.0, "true": 1.0}
DATE_ORDERS = ("dmy", "mdy", "ymd")
SECONDS_A_DAY = 86400

_LONGEST_VALUE = 60  # characters: longer text is no quantity and no date
_THOUSANDS_MARKS = " \u00a0\u202f\u2009'\u2019"
_INVISIBLE = "\0\u200b\ufeff"
_INVISIBLE_CHARACTERS = str.maketrans("", "", _INVISIBLE)
# The typographic minus, the en dash, and the full-width minus, point and comma.
_NUMBER_SIGNS = str.maketrans("\u2212\u2013\uff0d\uff0e\uff0c", "---.,", _INVISIBLE)

_UNIT_SIGN = r"[%‰°$£¥¢฿\u20a0-\u20c0]"
_QUANTITY_PATTERN = rf"""(?x) (?P<sign> [-+]? ) \s*
    (?P<before> [a-z]{{0,2}}{_UNIT_SIGN} | kr\.?|rs\.?|zł | usd|eur|gbp|chf|jpy|cny|inr|cad|aud
        | nzd|sgd|hkd|krw|sek|nok|dkk|pln|czk|huf|rub|brl|mxn|zar|aed )? \s*
    (?P<digits> -? [.,]?\d (?: [\d.,'’\s]*\d )? (?: e[-+]?\d+ )? )
    (?P<after> \s* (?: {_UNIT_SIGN} | sq\.?\s | [^\W\d_] ) [^\s\d]{{0,15}} (?: (?<=m) [23] )? )?
"""
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {m[:n]: k for k, m in enumerate(_MONTHS.split(), 1) for n in (3, 4, len(m))}
_DATE_PATTERN = r"""(?x) (?: (?:mon|tue|wed|thu|fri|sat|sun) [a-z]* [.,\s]+ )?
    (?P<date> \d{8} | \d+ [-/.年]\s? \d+ (?: [-/.月]\s? \d+ 日? )?
      | (?: \d+ (?:st|nd|rd|th)? [-/.\s]* )? [a-z]{3,9} [-/.,\s]* \d+
      | [a-z]{3,9} [-/.,\s]* \d+ (?:st|nd|rd|th)? [-/,\s]+ \d+ )
    (?: [t,:\s]+ (?P<hour> \d\d? ) (?: : | (?<=t\d\d) ) (?P<minute> \d\d )
        (?: :? (?P<second> \d\d (?:\.\d+)? ) )? \s* (?P<half> [ap]m )?
        \s* (?: z|utc|gmt )? (?P<zone> [+-]\d\d (?: :?\d\d )? )?
        (?P<year> \s\d{4} )? )?  # last in C's ctime
"""


def cell_word(cell: Cell) -> str:
    """Return a cell as it is compared with words such as NA: trimmed, and in lower case."""
    return "" if cell is None else str(cell).strip().lower()


def is_gap_cell(cell: Cell, missing: Container[str] = ()) -> bool:
    """Say whether a cell is empty, or one of the words in `missing`."""
    word = cell_word(cell)
    return not word or word in missing


def match_cell(pattern: str, cell: Cell) -> Match[str] | None:
    """Match a pattern, in any case, with the whole of a short cell."""
    import re  # here, since most files never need it

    text = str(cell).strip()
    return re.fullmatch(pattern, text, re.IGNORECASE) if len(text) <= _LONGEST_VALUE else None


def plain_number(cell: Cell) -> float | None:
    """Return the number that a cell holds in a programmer's notation, or None."""
    # float() alone would read the code "1_2" as 12.
    if cell is None or (isinstance(cell, str) and "_" in cell):
        return None
    try:
        number = float(cell)
    except (ValueError, OverflowError):
        return None
    return number if abs(number) <= MAX_MAGNITUDE else None


def written_number(cell: Cell, mark: str) -> float | None:
    """Return the number in a cell whose decimal mark is `mark`, or None.

    >>> written_number("1.234,5", ","), written_number("1,234", "."), written_number("12,5", ".")
    (1234.5, 1234.0, None)
    """
    if not isinstance(cell, str):
        return plain_number(cell)
    whole, point, fraction = cell.translate(_NUMBER_SIGNS).strip().partition(mark)
    for separator in ("," if mark == "." else ".") + _THOUSANDS_MARKS:
        if separator in whole:
            first, *groups = whole.lstrip("+-").split(separator)
            leads = first.isdecimal() and len(first) <= 3 and first[0] != "0"
            if not leads or not all(len(group) == 3 and group.isdecimal() for group in groups):
                return None
            whole = whole.replace(separator, "")
            break
    return plain_number(f"{whole}.{fraction}" if point else whole)


def is_number_cell(cell: Cell) -> bool:
    """Say whether a cell is a number under either decimal mark."""
    return written_number(cell, ".") is not None or written_number(cell, ",") is not None


def split_quantity(cell: Cell) -> tuple[Cell, str] | None:
    """Return a number as it is written and its unit, or None. Brackets stand for a minus.

    >>> split_quantity("($1,200.50)"), split_quantity("36 months"), split_quantity("20-24")
    (('-1,200.50', '$'), ('36', 'months'), None)
    """
    if is_number_cell(cell):
        return cell, ""
    text = str(cell).translate(_NUMBER_SIGNS)
    if not any(map(str.isdecimal, text)):
        return None
    if "(" in text and (parts := match_cell(r"([^\d(]*)\(([^()]*)\)([^\d)]*)", text)):
        text = "-" + "".join(parts.groups())
    found = match_cell(_QUANTITY_PATTERN, text)
    if not found or not is_number_cell(number := found["sign"] + found["digits"]):
        return None
    return number, f"{found['before'] or ''} {(found['after'] or '').strip()}".strip()


def unit_key(unit: str) -> str:
    """Return what the spellings of one unit share: "Years" is "year", but "MW" is not "mW"."""
    key = fold_text(unit).rstrip(".")
    key = key.removesuffix("s") if len(key) > 2 else key
    return "M" + key[1:] if len(key) == 2 and unit[0] == "M" else key


def date_readings(cell: Cell) -> dict[str, float]:
    """Return a date as days since 1970-01-01, under each of the DATE_ORDERS in which it is one.

    >>> date_readings("01/02/1970"), set(date_readings("2 Jan 1970 18:00").values())
    ({'dmy': 31.0, 'mdy': 1.0}, {1.75})
    """
    text = cell_word(cell).removesuffix(".0")  # a frame may hold 20240131 as a float
    found = match_cell(_DATE_PATTERN, text)
    if not found or (time := _time_of_day(found)) is None:
        return {}
    parts = _date_parts(found["date"] + (found["year"] or ""))
    days = {order: _day_number(*ymd) for order, ymd in parts.items()}
    return {order: day + time for order, day in days.items() if day is not None}


def _date_parts(date: str) -> dict[str, tuple[str, str, str]]:
    """Return (year, month, day) under each order that the spelling allows."""
    import re

    parts = re.findall(r"\d+|[a-z]{3,}", date)
    if len(parts) == 1:
        parts = [date[:4], date[4:6], date[6:]]
    if len(parts) == 2:  # a month, which counts from its first day; Dec-11 might be a day
        year, month = parts if parts[0].isdecimal() and len(parts[0]) == 4 else parts[::-1]
        return dict.fromkeys(DATE_ORDERS, (year, month, "1")) if len(year) == 4 else {}
    if len(parts) > 3:
        return {}
    a, b, c = parts
    if not a.isdecimal():
        return dict.fromkeys(DATE_ORDERS, (c, a, b))
    if len(a) == 4 or not b.isdecimal():
        return dict.fromkeys(DATE_ORDERS, (a, b, c) if len(a) == 4 else (c, b, a))
    return {"dmy": (c, b, a), "mdy": (c, a, b), **({"ymd": (a, b, c)} if "-" in date else {})}


def _day_number(year: str, month: str, day: str) -> int | None:
    m = int(month) if month.isdecimal() else _MONTH_NUMBERS.get(month, 0)
    if len(year) not in (2, 4) or len(day) > 2 or not (year + day).isdecimal() or not 1 <= m <= 12:
        return None
    y = int(year)
    if len(year) == 2:  # spreadsheets put 30 to 68 in the 1900s, and POSIX in the 2000s
        y += 2000 if y < 30 else 1900 if y > 68 else 0
    days = _first_of_month(y, m) + int(day) - 1
    in_month = _first_of_month(y, m) <= days < _first_of_month(y, m + 1)
    return days - _first_of_month(1970, 1) if in_month and 1600 <= y < 2400 else None


def _first_of_month(year: int, month: int) -> int:
    """Count Gregorian days in years that start in March, so that a leap day comes last."""
    year, month = divmod(12 * year + month - 3, 12)
    leap_days = year // 4 - year // 100 + year // 400
    return 365 * year + leap_days + (153 * month + 2) // 5  # each five months have 153 days


def _time_of_day(found: Match[str]) -> float | None:
    """Return the part of a day since midnight, in UTC if there is a zone."""
    hour, minute, second = (float(found[part] or 0) for part in ("hour", "minute", "second"))
    if hour > (12 if found["half"] else 24) or minute >= 60 or second >= 61:
        return None
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] == "pm")
    if zone := found["zone"]:
        hour -= int(zone[:3])
        minute -= int(zone[0] + (zone[3:].lstrip(":") or "0"))
    return (3600 * hour + 60 * minute + second) / SECONDS_A_DAY


def trim_text(text: str) -> str:
    """Return text without the spaces around it, and with its accents composed."""
    return _normal_text(text, "NFC").strip()


def fold_text(text: str) -> str:
    """Return text without its differences of case, spacing and Unicode form."""
    return " ".join(_normal_text(text, "NFKC").split()).casefold()


def _normal_text(text: str, form: Literal["NFC", "NFKC"]) -> str:
    if text.isascii() and "\0" not in text:
        return text
    from unicodedata import normalize

    return normalize(form, text).translate(_INVISIBLE_CHARACTERS)


def level_key(cell: Level, match: str) -> Level:
    """Return what all the spellings of one level share, under a rule of `CategoryColumn`.

    >>> [level_key(cell, "spelling") for cell in ("MALE ", "1.0", True, "250.10", "Rr")]
    ['male', '1', '1', '250.10', 'Rr']
    """
    if match in ("exact", "pandas"):
        return cell
    if match == "trimmed":
        return trim_text(str(cell))
    text = fold_text(str(cell))
    if match == "folded":
        number = written_number(text, ".") if "," not in text else None
        if number is not None:
            # A float would merge two codes that differ only after their 16th digit.
            return int(text) if abs(number) >= 2**53 and text.isdecimal() else number
        return text.rstrip(".") or text
    if text.isalpha() and text[::2] == text[1::2]:  # a genotype, whose case is its meaning
        return trim_text(str(cell))
    whole, _, fraction = text.partition(".")
    if whole.lstrip("+-").isdecimal() and not fraction.strip("0"):
        return whole.lstrip("+")
    return {"false": "0", "true": "1"}.get(text, text.rstrip(".") or text)
