"""Dropping the points of a line that a reader could not see."""

from __future__ import annotations

import math
from itertools import groupby

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    Pixel = tuple[float, float]

_STRAY_PIXELS = 0.2


def thin_line(points: Iterable[Pixel]) -> list[Pixel]:
    """Return some of these points, in pixels, whose line is within a pixel of the whole one.

    >>> thin_line([(0, 0), (1, 1), (2, 2), (3, 0)])
    [(0, 0), (2, 2), (3, 0)]
    """
    kept: list[Pixel] = []
    # Of a run within half a pixel's width, only the ends and the extremes show.
    for _, group in groupby(points, key=lambda point: int(2 * point[0])):
        run = list(group)
        heights = [y for _, y in run]
        shown = {0, heights.index(min(heights)), heights.index(max(heights)), len(run) - 1}
        kept += [run[i] for i in sorted(shown)]
    return _douglas_peucker(kept) if len(kept) > 2 else kept


def _douglas_peucker(points: list[Pixel]) -> list[Pixel]:
    """Replace each stretch by its chord, splitting it at any point that strays too far."""
    kept, ends = [0], [len(points) - 1]
    while ends:
        first, last = kept[-1], ends[-1]
        strays = [_off_chord(p, points[first], points[last]) for p in points[first + 1 : last]]
        if strays and max(strays) > _STRAY_PIXELS:
            ends.append(first + 1 + strays.index(max(strays)))
        else:
            kept.append(ends.pop())
    return [points[i] for i in kept]


def _off_chord(point: Pixel, start: Pixel, end: Pixel) -> float:
    x, y = point[0] - start[0], point[1] - start[1]
    dx, dy = end[0] - start[0], end[1] - start[1]
    along = min(1.0, max(0.0, (x * dx + y * dy) / (dx * dx + dy * dy or 1.0)))
    return math.hypot(x - along * dx, y - along * dy)
