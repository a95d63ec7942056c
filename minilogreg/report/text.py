"""Text for pictures and pages: made safe, measured and wrapped."""

from __future__ import annotations

import re
import unicodedata

# Characters that XML forbids, and the direction overrides, which would reorder what follows.
_UNPRINTABLE = (
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_RTL_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_RTL_PHRASE = f"{_RTL_LETTER}(?:[-_= 0-9\u200c]*{_RTL_LETTER})*(?:[_ ]?[0-9]+\\b)?"
_MARKUP_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})

# Widths in ems, rounded up from Helvetica's.
_GLYPH_EMS = {
    character: ems
    for ems, characters in (
        (0.29, " !'(),-./:;I[]fijlt|"),
        (0.36, '"r'),
        (0.57, "0123456789_abcdeghknopqsuvxyz"),
        (0.87, "Mmw"),
        (1.02, "%@W…"),
    )
    for character in characters
}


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

    >>> shorten_text("region=North West", 80, 12)
    'regio…West'
    """
    if _fitting_length(text, width, size) == len(text):
        return text
    half = (width - text_width("…", size)) / 2
    head, tail = _fitting_length(text, half, size), _fitting_length(text[::-1], half, size)
    return text[:head].rstrip() + "…" + text[-tail:].lstrip()


def wrap_text(text: str, width: float, size: float, max_lines: int) -> list[str]:
    """Break text into lines of this width, between words where it can; shorten the last line.

    >>> wrap_text("worst_concave_points", 100, 12, 2)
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
