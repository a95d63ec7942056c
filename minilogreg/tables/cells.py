"""What one cell holds: a gap, a number or a level."""

from __future__ import annotations

from ..inputs.limits import MAX_MAGNITUDE
from ..inputs.text import printable_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container
    from typing import Union

    Level = Union[str, int, float, bool]
    Cell = Union[Level, None]

# Not "None" or "-", which can mean zero in a number column.
NA_WORDS = frozenset(["na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n", "?", "."])
MATCH_RULES = ("folded", "trimmed", "exact")
_THOUSANDS_MARKS = " \u00a0\u202f\u2009'\u2019"
_INVISIBLE = "\0\u200b\ufeff"
_INVISIBLE_CHARACTERS = str.maketrans("", "", _INVISIBLE)
# The typographic minus, and the full-width minus, point and comma.
_NUMBER_SIGNS = str.maketrans("\u2212\uff0d\uff0e\uff0c", "--.,", _INVISIBLE)


def quote_cell(cell: object) -> str:
    """Return a cell or a name as a message shows it: quoted, printable and short."""
    text = str(cell)
    return f'"{printable_text(text if len(text) <= 60 else text[:57] + "...")}"'


def is_gap_cell(cell: Cell, missing: Container[str] = ()) -> bool:
    """Say whether a cell is empty, or one of the lower-case words in `missing`."""
    if cell is None:
        return True
    word = str(cell).strip().lower()
    return not word or word in missing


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


def trim_text(text: str) -> str:
    """Return text without the spaces around it, and with its accents composed."""
    return _normal_text(text, "NFC").strip()


def fold_text(text: str) -> str:
    """Return text without its differences of case, spacing and Unicode form."""
    return " ".join(_normal_text(text, "NFKC").split()).casefold()


def level_key(cell: Level, match: str = "folded") -> Level:
    """Return what all the spellings of one level share, under one of the MATCH_RULES.

    >>> level_key("MALE "), level_key("1.0"), level_key(" Aa", "trimmed")
    ('male', 1.0, 'Aa')
    """
    if match == "exact":
        return cell
    if match == "trimmed":
        return trim_text(str(cell))
    text = fold_text(str(cell))
    number = written_number(text, ".") if "," not in text else None
    if number is None:
        return text.rstrip(".") or text
    # A float would merge two codes that differ only after their 16th digit.
    return int(text) if abs(number) >= 2**53 and text.isdecimal() else number


def _normal_text(text: str, form: str) -> str:
    if text.isascii() and "\0" not in text:
        return text
    from unicodedata import normalize

    return normalize("NFC" if form == "NFC" else "NFKC", text).translate(_INVISIBLE_CHARACTERS)
