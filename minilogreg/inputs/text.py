"""Users' values as text, in messages and in tables."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# ASCII's and Latin-1's controls, Unicode's line breaks and changes of direction, and surrogates.
_CONTROLS = [(0, 0x1F), (0x7F, 0x9F), (0x2028, 0x202E), (0x2066, 0x2069), (0xD800, 0xDFFF)]


def printable_text(text: str) -> str:
    """Return text with line breaks and terminal control codes spelled out."""
    if text.isprintable():
        return text
    return "".join(
        repr(c)[1:-1] if any(a <= ord(c) <= b for a, b in _CONTROLS) else c for c in text
    )


def printable_lines(text: str) -> str:
    """Return text with every control code but the line break spelled out."""
    return "\n".join(map(printable_text, text.split("\n")))


def show_value(value: object) -> str:
    """Return a value as a message shows it: text in double quotes, and nothing too long."""
    text = f'"{value}"' if isinstance(value, str) and value.isprintable() else repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def column_list(columns: Sequence[object]) -> str:
    """Return 'column 3' or 'columns "a" and "b"', naming at most twelve."""
    shown = [show_value(column) for column in columns[:12]]
    if len(columns) == 1:
        return f"column {shown[0]}"
    last = f"{len(columns) - 12:,} more" if len(columns) > 12 else shown.pop()
    return f"columns {', '.join(shown)} and {last}"


def text_table(rows: Sequence[Sequence[str]], left: int = 1) -> str:
    """Return rows of cells in aligned columns: the first `left` to the left, the others right."""
    rows = [list(map(printable_text, row)) for row in rows]
    widths = [max(map(_terminal_width, column)) for column in zip(*rows)]
    lines = []
    for row in rows:
        gaps = [" " * (width - _terminal_width(cell)) for cell, width in zip(row, widths)]
        padded = [c + gap if j < left else gap + c for j, (c, gap) in enumerate(zip(row, gaps))]
        lines.append("  ".join(padded).rstrip())
    return "\n".join(lines)


def _terminal_width(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)
