"""The order of classes and levels, and probabilities that carry that order with them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

_BAND = r"""(?x)
    (?: (?P<below> <=? | ≤ | under | below | less\ than | up\ to )
      | (?P<above> >=? | ≥ | over | above | more\ than ) )?
    \s* (?P<bracket> [(\[] )? \s* (?P<minus> [-−] )? [$€£¥]? \s*
    (?: (?P<whole> \d+ (?(bracket) | (?: ,\d{3} (?!\d) )* ) )  # in (0,100] a comma parts the ends
        (?: (?(bracket) \. | [.,] ) (?P<fraction> \d+ ) )?
      | (?(bracket) inf | (?!) ) )
"""


def level_order(label: Any) -> tuple[Any, ...]:
    """Return the key by which a table sorts its classes and levels.

    Numbers come first, then bands by their first number, then other text without regard to case.

    >>> sorted(["120+", "Yes", "20-24", "no", "<20"], key=level_order)
    ['<20', '20-24', '120+', 'no', 'Yes']
    """
    if not isinstance(label, str):
        return (0, label)
    text = label.strip().casefold()
    if text.isdecimal():  # as below, without the time that importing `re` takes
        return (1, float(text), 0, text, label)
    if any(map(str.isdigit, text)):
        import re

        if band := re.match(_BAND, text):
            whole, fraction = band["whole"], band["fraction"] or 0
            number = float(f"{whole.replace(',', '')}.{fraction}" if whole else "inf")
            side = -1 if band["below"] else 1 if band["above"] else 0
            return (1, -number if band["minus"] else number, side, text, label)
    return (2, text, label)


def order_is_in_doubt(classes: Sequence[Any]) -> bool:
    """Say whether a table might order these classes otherwise than they are given, or sorted."""
    if not all(isinstance(label, str) for label in classes):
        return False
    return not list(classes) == sorted(classes) == sorted(classes, key=level_order)


class ClassProbabilities(list[float]):
    """One row's probabilities: a list that also knows its `classes`. Make them by `with_classes`.

    The metrics and `Evaluation` read the order of the columns from it, and take the second of two
    classes as the positive one. Each row knows, so rows can be picked, split and joined.
    """

    __slots__ = ("classes",)
    classes: tuple[Any, ...]


def with_classes(rows: Iterable[Sequence[float]], classes: Iterable[Any]) -> list[list[float]]:
    """Return rows of probabilities, each marked as being in the order of `classes`.

    >>> rows = with_classes([[0.25, 0.75]], ["good", "bad"])
    >>> rows, rows[0].classes
    ([[0.25, 0.75]], ('good', 'bad'))
    """
    marked, order = list(map(ClassProbabilities, rows)), tuple(classes)
    for row in marked:
        row.classes = order
    return list(marked)
