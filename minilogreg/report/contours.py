"""Contours of a function known on a square grid, by marching squares."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    Node = tuple[int, int]
    Crossing = tuple[Node, Node]  # A grid edge, from its node inside the region to the other.
    Vertex = tuple[float, float, bool]


def contour_loops(grid: Sequence[Sequence[float]], level: float) -> list[list[Vertex]]:
    """Return closed loops round the region where grid[i][j] >= level.

    A vertex is (i, j, on_frame), with fractional i and j. Where the region meets the edge of the
    grid its loop follows that edge, so that it can be filled, and `on_frame` is true.

    >>> sorted(contour_loops([[0, 0], [0, 4]], 1)[0])
    [(0.25, 1.0, False), (1.0, 0.25, False), (1, 1, True), (1, 1, True)]
    """
    inside = {(i, j) for i, row in enumerate(grid) for j, x in enumerate(row) if x >= level}
    crossings = {
        ((i, j), other)
        for i, j in inside
        for other in ((i + 1, j), (i, j + 1), (i - 1, j), (i, j - 1))
        if other not in inside
    }
    loops = []
    for crossing in sorted(crossings):
        loop = []
        while crossing in crossings:
            crossings.remove(crossing)
            loop.append(_crossing_vertex(grid, level, crossing))
            crossing = _next_crossing(inside, crossing)
        if loop:
            loops.append(loop)
    return loops


def _next_crossing(inside: set[Node], crossing: Crossing) -> Crossing:
    """Cross the cell on the left of this edge, and return the edge by which the contour leaves."""
    (i, j), (k, m) = inner, outer = crossing
    di, dj = j - m, k - i
    past_inner, past_outer = (i + di, j + dj), (k + di, m + dj)
    if past_inner not in inside:
        return inner, past_inner
    return (past_outer, outer) if past_outer in inside else (past_inner, past_outer)


def _crossing_vertex(grid: Sequence[Sequence[float]], level: float, crossing: Crossing) -> Vertex:
    (i, j), (k, m) = crossing
    if not (0 <= k < len(grid) and 0 <= m < len(grid[0])):
        return i, j, True
    along = (grid[i][j] - level) / (grid[i][j] - grid[k][m])
    return i + along * (k - i), j + along * (m - j), False


def contour_lines(loop: list[Vertex]) -> list[list[Vertex]]:
    """Return the stretches of a loop that do not follow the edge of the grid."""
    start = next((n for n, vertex in enumerate(loop) if vertex[2]), 0)
    lines: list[list[Vertex]] = [[]]
    for vertex in loop[start:] + loop[: start + 1]:
        if vertex[2]:
            lines.append([])
        else:
            lines[-1].append(vertex)
    return [line for line in lines if len(line) > 1]
