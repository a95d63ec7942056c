"""A chart with two axes, a heading above and a legend below."""

from __future__ import annotations

import math

from .svg import (
    GRID_INK,
    LABEL_SIZE,
    LINE_HEIGHT,
    MUTED_INK,
    PICTURE_MARGIN,
    RULE_INK,
    SERIES_INKS,
    Picture,
    path_data,
    svg_dot,
    svg_element,
    svg_heading,
    svg_lines,
    svg_stroke,
    svg_text,
    svg_tooltip,
)
from .text import shorten_text, text_width, wrap_text
from .thinning import thin_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from .axis import Axis
    from .thinning import Pixel

    NamedLine = tuple[str, list[float], list[float]]

# Two fit side by side on a page, and one can still be read on a phone.
CHART_WIDTH = 430
_PLOT_HEIGHT, _SWATCH_WIDTH = 270, 24


def series_ink(position: int) -> str:
    """Return the colour of the series at this position. Past the tenth they are all grey."""
    return SERIES_INKS[position] if position < len(SERIES_INKS) else RULE_INK


def svg_x_axis(axis: Axis, left: float, right: float, top: float, bottom: float) -> list[str]:
    """Return the upright grid lines, and the ticks and one line of label under them."""
    parts = []
    for value, label in axis.ticks(right - left):
        x = left + (right - left) * axis.share(value)
        parts.append(svg_stroke([(x, top), (x, bottom)], GRID_INK))
        if x + text_width(label, LABEL_SIZE) / 2 <= right + 16:
            parts.append(svg_text(x, bottom + 12, label, "middle", fill=MUTED_INK))
    label = shorten_text(axis.label, right - left + 20, LABEL_SIZE)
    return [*parts, svg_text((left + right) / 2, bottom + 30, label, "middle")]


class Chart:
    """Lines and marks, given in the axes' own positions and drawn in the order added."""

    def __init__(self, title: str, subtitle: str, x_axis: Axis, y_axis: Axis) -> None:
        self.title, self.x_axis, self.y_axis = title, x_axis, y_axis
        self.parts, self.top = svg_heading(title, subtitle, CHART_WIDTH)
        self.legend: list[tuple[str, str]] = []
        ticks = y_axis.ticks(_PLOT_HEIGHT, upright=True)
        self.left = 36 + max((text_width(label, LABEL_SIZE) for _, label in ticks), default=0)
        self.right, self.bottom = CHART_WIDTH - 18, self.top + _PLOT_HEIGHT
        self.parts += svg_x_axis(x_axis, self.left, self.right, self.top, self.bottom)
        for value, label in ticks:
            _, y = self.place(x_axis.low, value)
            self.parts.append(svg_stroke([(self.left, y), (self.right, y)], GRID_INK))
            self.parts.append(svg_text(self.left - 6, y, label, "end", fill=MUTED_INK))
        label = shorten_text(y_axis.label, _PLOT_HEIGHT, LABEL_SIZE)
        turn = f"translate(16 {self.top + _PLOT_HEIGHT / 2:g}) rotate(-90)"
        self.parts.append(svg_text(0, 0, label, "middle", transform=turn))

    def place(self, x: float, y: float) -> Pixel:
        """Return the pixel at which a position is drawn."""
        return (
            self.left + (self.right - self.left) * self.x_axis.share(x),
            self.bottom - _PLOT_HEIGHT * self.y_axis.share(y),
        )

    def trace(self, xs: Iterable[float], ys: Iterable[float]) -> list[Pixel]:
        """Return the pixels of a line, thinned to those that show."""
        return thin_line(map(self.place, xs, ys))

    def guide(self, start: Pixel, end: Pixel, name: str) -> None:
        """Draw a dashed line to compare with, and name it in the legend."""
        self.parts.append(svg_stroke([self.place(*start), self.place(*end)], MUTED_INK, 1, True))
        self.legend.append((svg_stroke([(0, 0), (18, 0)], MUTED_INK, 1, True), name))

    def dot(self, x: float, y: float, ink: str, radius: float = 4.5) -> None:
        """Draw one mark."""
        self.parts.append(svg_dot(self.place(x, y), ink, radius))

    def scatter(self, points: Iterable[Pixel], ink: str) -> None:
        """Draw many small marks, as one path of round-capped lines with no length."""
        marks = dict.fromkeys(path_data([self.place(x, y)]) + "h0" for x, y in points)
        style = {"stroke_linecap": "round", "stroke_width": "5", "stroke_opacity": "0.8"}
        self.parts.append(svg_element("path", "", d="".join(marks), stroke=ink, **style))

    def name_dot(self, name: str, ink: str) -> None:
        """Add a mark's colour to the legend."""
        self.legend.append((svg_dot((9, 0), ink, 4.5), name))

    def series(self, curves: Iterable[NamedLine], width: float = 2) -> None:
        """Draw (name, xs, ys) lines."""
        self.traced_series([(name, self.trace(xs, ys)) for name, xs, ys in curves], width)

    def traced_series(self, lines: Sequence[tuple[str, list[Pixel]]], width: float = 2) -> None:
        """Draw (name, pixels) lines: the first ten named and in colour, over the rest in grey."""
        named = len(SERIES_INKS)
        for i, (_, pixels) in reversed(list(enumerate(lines))):
            ink = series_ink(i)
            line = svg_stroke(pixels, ink, width if i < named else 0.7)
            visible = any(math.dist(pixel, pixels[0]) > 1 for pixel in pixels)
            self.parts.append(line if visible else svg_dot(pixels[0], ink))
        names = [name for name, _ in lines[:named]]
        if len(lines) > named:
            names.append(f"{len(lines) - named:,} more")
        for i, name in enumerate(names):
            self.legend.append((svg_stroke([(0, 0), (18, 0)], series_ink(i), 3), name))

    def picture(self) -> Picture:
        """Return the finished picture."""
        corners = [(self.left, self.top), (self.left, self.bottom), (self.right, self.bottom)]
        legend, height = _svg_legend(self.legend, self.bottom + 54)
        parts = [*self.parts, svg_stroke(corners, RULE_INK), *legend]
        return Picture(self.title, CHART_WIDTH, height, parts)


def _svg_legend(entries: Sequence[tuple[str, str]], y: float) -> tuple[list[str], float]:
    """Set (swatch, name) entries in as many equal columns as fit; return them and their foot."""
    room = CHART_WIDTH - 2 * PICTURE_MARGIN
    widths = [_SWATCH_WIDTH + text_width(name, LABEL_SIZE) + 10 for _, name in entries]
    one_row = sum(widths) <= room
    columns = max(1, len(entries) if one_row else int(room // max(widths)))
    parts = []
    for first in range(0, len(entries), columns):
        x, n_lines = float(PICTURE_MARGIN), 1
        for i, (swatch, name) in enumerate(entries[first : first + columns], first):
            lines = wrap_text(name, room - _SWATCH_WIDTH, LABEL_SIZE, 2)
            entry = swatch + svg_lines(_SWATCH_WIDTH, 0, lines)
            entry = svg_element("g", entry, transform=f"translate({x:.1f} {y:g})")
            parts.append(entry if lines == [name] else svg_tooltip(entry, name))
            x += widths[i] if one_row else room / columns
            n_lines = max(n_lines, len(lines))
        y += LINE_HEIGHT * n_lines + 3
    return parts, y - 4
