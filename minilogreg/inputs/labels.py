"""Whether numbers that were given as labels are classes at all."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

MANY_LABELS = 20


def why_not_classes(numbers: Collection[float], n_rows: int | None = None) -> str | None:
    """Return what these distinct labels look like and the remedy, unless it is classes.

    A program may number many classes, so with `n_rows` it takes two signs of a measurement. In a
    table, where the target is chosen by its name alone, one is enough.
    """
    fractions = any(number % 1 for number in numbers)
    if fractions and all(0 <= number <= 1 for number in numbers):
        return "the labels look like probabilities, not classes; fit them with trials=1"
    signs = fractions + (len(numbers) > MANY_LABELS) + (2 * len(numbers) > (n_rows or 0))
    if len(numbers) > 2 and signs >= 2:
        return (
            f"its {len(numbers):,} different numbers look continuous, not like classes; "
            "if they count successes, give their trials"
        )
    return None
