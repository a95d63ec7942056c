"""Directions in θ along which chosen rows' scores stay put: found by algebra, checked by row."""

from __future__ import annotations

from ..reference import Vector, inner, minus

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..core.matrix import Design


def null_direction(
    inverse: Callable[[Vector], Vector], times: Callable[[Vector], Vector], start: Vector
) -> Vector:
    """Return d with Ad = 0 that agrees with `start` on A's dependent columns.

    `inverse` solves over the other columns. `times` computes Ad from the rows, so the
    second round recovers what forming A lost.
    """
    for _ in range(2):
        start = minus(start, inverse(times(start)))
    return start


class Magnitudes:
    """The size of the terms in each row's score, against which a change counts as small."""

    def __init__(self, X: Design) -> None:
        self.absolute = X.mapped(abs)
        self.typical = []  # a median, which a far-away row does not inflate
        for column in self.absolute.columns:
            values = list(filter(None, column)) or [0]
            sample = sorted(values[:: len(values) // 64 | 1])
            self.typical.append(sample[(len(sample) - 1) // 2])

    def of(self, direction: Vector) -> Vector:
        """Return Σⱼ |dⱼ|·(|xᵢⱼ| + the typical |xⱼ|), for each row i."""
        sizes = list(map(abs, direction))
        base = inner(sizes, self.typical)
        return [float(base + own) for own in self.absolute.times(sizes)]


def has_far_rows(X: Design) -> bool:
    """Say whether some value is over twenty times its column's typical one."""
    sizes = Magnitudes(X)
    columns = zip(sizes.absolute.columns, sizes.typical)
    return any(max(column, default=0) > 20 * typical for column, typical in columns)
