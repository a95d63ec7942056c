"""The decision boundary of a model of two features, with contours by marching squares."""

from __future__ import annotations

import math
from itertools import groupby

from ..inputs.columns import dense_column
from ..inputs.validation import read_features, read_numbers
from ..metrics.inputs import column_classes, read_score_columns, read_truth
from ..reference import InputError
from .chart import (
    INK,
    MUTED_INK,
    Axis,
    Chart,
    path_data,
    series_ink,
    svg_element,
    svg_stroke,
    svg_text,
    thin_line,
)
from .curves import expect_plottable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from .chart import Picture, Pixel

    Node = tuple[int, int]
    Crossing = tuple[Node, Node]  # A grid edge, from its node inside the region to the other.
    Vertex = tuple[float, float, bool]

_GRID_STEPS = 80
_CONTOUR_PROBABILITIES = (0.75, 0.9)
_MOST_SCATTERED_ROWS = 2000


def _grid_position(axis: Axis, step: float) -> float:
    return axis.low + (axis.high - axis.low) * step / _GRID_STEPS


def _in_the_form_of(X: Any, names: Sequence[Any] | None, rows: list[list[float]]) -> Any:
    """Return rows as a data frame or as mappings, if X is such, for a model that expects names."""
    if hasattr(X, "iloc"):
        return type(X)(rows, columns=X.columns)
    return [dict(zip(names, row)) for row in rows] if names else rows


def _log_ratios(numerators: Sequence[float], denominators: Sequence[float]) -> list[list[float]]:
    """Return the grid of log(a/b), which is nearly linear where a probability is far from it."""
    least = 1e-300  # Only keeps the logarithms finite, far from any contour.
    flat = [math.log((a + least) / (b + least)) for a, b in zip(numerators, denominators)]
    return [flat[i : i + _GRID_STEPS + 1] for i in range(0, len(flat), _GRID_STEPS + 1)]


class _ContourMap:
    """The regions and contours of a chart, kept in layers so that lines lie over every fill."""

    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        self.fills: list[str] = []
        self.lines: list[str] = []
        self.labels: dict[Pixel, str] = {}

    def _pixels(self, vertices: list[Vertex]) -> list[Pixel]:
        chart = self.chart
        return [
            chart.place(_grid_position(chart.x_axis, i), _grid_position(chart.y_axis, j))
            for i, j, _ in vertices
        ]

    def add(self, grid: list[list[float]], level: float, ink: str, label: str = "") -> None:
        """Tint where the grid reaches `level`. With a label it is a contour, else the boundary."""
        loops = contour_loops(grid, level)
        outline = "".join(path_data(thin_line(self._pixels(loop))) + "z" for loop in loops)
        self.fills.append(svg_element("path", d=outline, fill=ink, fill_opacity=0.08))
        style = (ink, 0.8) if label else (INK, 1.6)
        for line in (self._pixels(line) for loop in loops for line in contour_lines(loop)):
            self.lines.append(svg_stroke(thin_line(line), *style))
            if label:
                self._label(line, label)

    def _label(self, line: list[Pixel], label: str) -> None:
        """Label a contour near its top, where the label clears the frame and the others."""
        chart = self.chart
        for x, y in line if line[0][1] < line[-1][1] else line[::-1]:
            framed = chart.left + 16 < x < chart.right - 16 and chart.top + 9 < y < chart.bottom - 9
            if framed and all(abs(x - a) > 45 or abs(y - b) > 16 for a, b in self.labels):
                halo = {"stroke": "#fff", "stroke_width": "3", "paint_order": "stroke"}
                self.labels[x, y] = svg_text(x, y, label, "middle", fill=MUTED_INK, **halo)
                return


def _map_probabilities(chart: Chart, columns: list[list[float]], threshold: float) -> _ContourMap:
    """Map each class's region and contours, from its probability at each point of the grid."""
    contours, two = _ContourMap(chart), len(columns) == 2
    for k, column in enumerate(columns):
        others = list(zip(*columns[:k], *columns[k + 1 :]))
        lead = math.log(threshold / (1 - threshold)) * (2 * k - 1) if two else 0.0
        contours.add(_log_ratios(column, list(map(max, others))), lead, series_ink(k))
        log_odds = _log_ratios(column, list(map(sum, others)))
        for p in _CONTOUR_PROBABILITIES:
            label = f"{1 - p if two and k == 0 else p:.2g}"
            contours.add(log_odds, math.log(p / (1 - p)), series_ink(k), label)
    return contours


def _scatter_classes(chart: Chart, points: list[Pixel], y: list[Any], classes: list[Any]) -> None:
    """Draw the rows, or an even selection from each class that has more than its share."""
    for k, label in enumerate(classes):
        own = [point for point, actual in zip(points, y) if actual == label]
        crowded = len(points) > _MOST_SCATTERED_ROWS
        stride = 1 + len(own) * len(classes) // _MOST_SCATTERED_ROWS if crowded else 1
        chart.scatter(own[::stride], series_ink(k))
        sampled = f" (1 row in {stride} shown)" if stride > 1 else ""
        chart.name_dot(f"{label}{sampled}", series_ink(k))


def plot_decision_boundary(
    model: Any,
    X: Any,
    y: Any,
    *,
    names: Sequence[str] | None = None,
    transform: Callable[[Any], Any] | None = None,
    threshold: float | None = None,
    title: str = "Decision boundary",
) -> Picture:
    """Plot rows of two features over the regions that a fitted model gives to each class.

    `transform` turns such rows into the model's input, if it was fitted on scaled or expanded ones.
    """
    expect_plottable(model, "classes_", "a model that has been fitted")
    table = read_features(X)
    if len(table.columns) != 2:
        raise InputError(f"X has {len(table.columns)} columns; a boundary is drawn for two")
    given = getattr(model, "threshold", 0.5) if threshold is None else threshold
    threshold = read_numbers([given], "threshold")[0]
    if not 0 < threshold < 1:
        raise InputError(f"threshold: expected a probability between 0 and 1, got {threshold!r}")
    if names is not None and len(names) != 2:
        raise InputError(f"names: expected one for each of the two features, got {names!r}")
    labels, _ = read_truth(y, None, len(table), "X", X)
    classes = column_classes(labels, model.classes_, len(model.classes_), "the model")
    xs, ys = (dense_column(column, len(table)) for column in table.columns)
    x_name, y_name = map(str, names or table.names or ("x0", "x1"))
    subtitle = "Black: the boundary. Contours: the probability of the region's own class."
    if len(classes) == 2:
        subtitle = f"Black: threshold {threshold:g}. Contours: the probability of “{classes[1]}”."
    chart = Chart(title, subtitle, Axis(x_name, xs), Axis(y_name, ys))

    across, up = (
        [_grid_position(axis, step) for step in range(_GRID_STEPS + 1)]
        for axis in (chart.x_axis, chart.y_axis)
    )
    grid = _in_the_form_of(X, table.names, [[a, b] for a in across for b in up])
    probabilities = model.predict_proba(transform(grid) if transform else grid)
    contours = _map_probabilities(chart, read_score_columns(probabilities, "grid"), threshold)
    chart.parts += contours.fills
    _scatter_classes(chart, list(zip(xs, ys)), labels, classes)
    chart.parts += [*contours.lines, *contours.labels.values()]
    return chart.picture()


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
    runs = groupby(loop[start:] + loop[: start + 1], key=lambda vertex: vertex[2])
    lines = [list(run) for on_frame, run in runs if not on_frame]
    return [line for line in lines if len(line) > 1]
