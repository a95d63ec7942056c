"""The parts of messages about tables.

Users' text stands in double quotes or on an indented line, and a setting is spelt as in Python.
So whoever shows a message can put the settings in other terms, and leave users' text alone.
"""

from __future__ import annotations

from ..inputs.text import printable_text
from ..reference import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

WAY_ON = "To go on, set "  # opens a message's last line, if some settings get past its faults


class TableFault(InputError):
    """A fault in a table, and the settings that get past it, if any do."""

    def __init__(self, message: str, **remedy: Any) -> None:
        super().__init__(message)
        self.remedy = remedy


def with_way_on(message: str, **remedy: Any) -> str:
    """Return a message that ends with the settings that get past its faults."""
    return f"{message}\n{WAY_ON}{as_settings(**remedy)}" if remedy else message


def as_settings(**settings: Any) -> str:
    """Return settings as a program would pass them.

    >>> print(as_settings(exclude=['size (")'], fill=True))
    exclude=["size (\\")"], fill=True
    """
    return ", ".join(f"{name}={_setting_literal(value)}" for name, value in settings.items())


def _setting_literal(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_setting_literal, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(": ".join(map(_setting_literal, kv)) for kv in value.items()) + "}"
    if isinstance(value, str):
        return '"' + printable_text(value.replace("\\", "\\\\").replace('"', '\\"')) + '"'
    return repr(value)


def quote_cell(cell: object) -> str:
    """Return a cell or a name as a message shows it: quoted, printable and short."""
    text = str(cell)
    return _setting_literal(text if len(text) <= 60 else text[:57] + "...")


def list_cells(cells: Sequence[object], most: int = 6) -> str:
    """Return the first few cells for a message."""
    more = f" and {len(cells) - most} more" if len(cells) > most else ""
    return (", ".join(map(quote_cell, cells[:most])) or "none") + more


def count_of(n: int, noun: str) -> str:
    """Return "1 row" or "2 rows"."""
    return f"{n} {noun}{'' if n == 1 else 's'}"


def suggest_among(word: object, choices: Sequence[object]) -> str:
    """Return "did you mean …?" for the choice nearest to a mistyped word, or else list them."""
    from difflib import get_close_matches

    by_key = {str(choice).casefold(): choice for choice in choices}
    nearest = get_close_matches(str(word).casefold(), by_key, n=1)
    if nearest:
        return f"did you mean {quote_cell(by_key[nearest[0]])}?"
    return f"there {'is only' if len(choices) == 1 else 'are'} {list_cells(choices, 12)}"
