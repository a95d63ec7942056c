"""Text for pictures and pages: escaped, measured and wrapped; and numbers as readers want them."""

from __future__ import annotations

import math
import re
import unicodedata

# Characters that XML forbids, and the direction overrides, which would reorder what follows.
_UNPRINTABLE = (
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_RTL_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_RTL_PHRASE = f"{_RTL_LETTER}(?:[-_= 0-9\u200c]*{_RTL_LETTER})*(?:[_ ]?[0-9]+\\b)?"
_MARKUP_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})

# Widths in ems, rounded up from those of DejaVu Sans. It is what a host without Helvetica or Arial
# falls back on, and is a seventh wider than they are.
_GLYPH_EMS = {
    character: ems
    for ems, characters in (
        (0.34, " ',./:;Iijl|"),
        (0.42, "!()-[]frt"),
        (0.64, "0123456789_abcdeghknopqsuvxyz"),
        (0.87, "#&+<=>M^w~"),
        (1.02, "%@Wm…"),
    )
    for character in characters
}

NO_FIGURE = "–"


def escape_markup(text: object) -> str:
    """Return text that stays text in XML and HTML, in content and in a quoted attribute.

    >>> escape_markup('<b a="1">')
    '&lt;b a=&quot;1&quot;&gt;'
    """
    return re.sub(_UNPRINTABLE, "\ufffd", str(text)).translate(_MARKUP_ENTITIES)


def isolate_rtl(markup: str, before: str, after: str) -> str:
    """Fence each right-to-left phrase, which would otherwise drag nearby numbers into its order."""
    return re.sub(_RTL_PHRASE, lambda phrase: before + phrase[0] + after, markup)


def _glyph_ems(character: str) -> float:
    if character in _GLYPH_EMS:
        return _GLYPH_EMS[character]
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0.0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.25 if ord(character) > 0xFFFF else 1.02
    return 0.8 if character.isupper() else 0.66


def text_width(text: str, size: float) -> float:
    """Estimate the width in pixels. The reader's font is unknown, so this errs on the wide side."""
    return size * sum(map(_glyph_ems, text))


def _fitting_length(text: str, width: float, size: float) -> int:
    """Return how many leading characters fit, and at least one."""
    for length, character in enumerate(text):
        width -= size * _glyph_ems(character)
        if width < -1e-6:
            return max(length, 1)
    return len(text)


def shorten_text(text: str, width: float, size: float) -> str:
    """Cut out the middle, since related names tend to differ at their ends.

    >>> shorten_text("region=North West", 90, 12)
    'regio…West'
    """
    if _fitting_length(text, width, size) == len(text):
        return text
    half = (width - text_width("…", size)) / 2
    head, tail = _fitting_length(text, half, size), _fitting_length(text[::-1], half, size)
    return text[:head].rstrip() + "…" + text[-tail:].lstrip()


def wrap_text(text: str, width: float, size: float, max_lines: int) -> list[str]:
    """Break text into lines of this width, between words where it can; shorten the last line.

    >>> wrap_text("worst_concave_points", 110, 12, 2)
    ['worst_concave_', 'points']
    """
    rest = " ".join(text.split())
    lines: list[str] = []
    while len(lines) < max_lines - 1:
        length = _fitting_length(rest, width, size)
        if length == len(rest):
            break
        after_word = 1 + max(rest.rfind(mark, 0, length) for mark in " _=/")
        cut = after_word if 2 * after_word > length else length
        lines.append(rest[:cut].rstrip())
        rest = rest[cut:].lstrip()
    return [*lines, shorten_text(rest, width, size)]


def show_figure(value: float | None, digits: int = 4) -> str:
    """Return a number to this many significant digits.

    >>> show_figure(-0.5), show_figure(12345.6), show_figure(2.5e-9, 2), show_figure(None)
    ('-0.5000', '12,346', '2.5e-9', '–')
    """
    if value is None or math.isnan(value):
        return NO_FIGURE
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value == 0:
        return "0"
    mantissa, power = f"{value:.{digits - 1}e}".split("e")
    if -4 <= int(power) < 7:
        return f"{value:,.{max(0, digits - 1 - int(power))}f}"
    return f"{mantissa}e{int(power)}"


def show_p_value(p: float | None) -> str:
    """Return a p-value to two digits, for as long as it has any."""
    return "<1e-300" if p is not None and p < 1e-300 else show_figure(p, 2)


def show_score(value: float | None) -> str:
    """Return a score out of 1, with enough places to keep it from passing for 0 or 1.

    >>> show_score(0.91111), show_score(0.99996), show_score(1.0)
    ('0.911', '0.99996', '1.000')
    """
    return NO_FIGURE if value is None else _short_of_ends(value, 3, 1.0)


def show_share(value: float | None) -> str:
    """Return a share as a percentage that passes for none or all only when it is.

    >>> show_share(0.91111), show_share(3e-5)
    ('91.1%', '0.003%')
    """
    return NO_FIGURE if value is None else _short_of_ends(100 * value, 1, 100.0) + "%"


def _short_of_ends(value: float, places: int, whole: float) -> str:
    for more in range(places, 9):
        if round(value, more) not in (0, whole):
            return f"{value:.{more}f}"
    return f"{value:.{places}f}"


def show_count(value: float) -> str:
    """Return a count, or a total of weights.

    >>> show_count(12000.0), show_count(2.25)
    ('12,000', '2.25')
    """
    return f"{value:,.0f}" if value == round(value) and value < 1e12 else show_figure(value, 3)


def show_odds_ratio(coef: float | None) -> str:
    """Return exp(coef), even past the range of a float, with the digits that tell it from 1.

    >>> [show_odds_ratio(coef) for coef in (0.7, 0.0056, -2e-9, 1000.0)]
    ['2.01', '1.0056', '1 - 2.0e-9', '1.97e434']
    """
    if coef is None or math.isnan(coef):
        return NO_FIGURE
    if coef == 0:
        return "1"
    if abs(coef) < 1e-5:
        return f"1 {'+' if coef > 0 else '-'} {show_figure(abs(coef), 2)}"
    if abs(coef) < 0.1:
        return f"{math.exp(coef):.{1 - math.floor(math.log10(abs(coef)))}f}"
    if abs(coef) < 700:
        return show_figure(math.exp(coef), 3)
    if math.isinf(coef):
        return "∞" if coef > 0 else "0"
    if abs(coef) >= 1e4:
        return f"exp({show_figure(coef, 3)})"
    power, fraction = divmod(coef / math.log(10), 1)
    return f"{10**fraction:.2f}e{power:.0f}"
