"""A picture, the SVG elements that it is made of, and a chart with two axes and a legend.

Pictures use no ids, style sheets or scripts, so any number of them can share a page.
"""

from __future__ import annotations

import math
from itertools import groupby

from .text import escape_markup, isolate_rtl, shorten_text, text_width, wrap_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from os import PathLike

    Tick = tuple[float, str]
    NamedLine = tuple[str, list[float], list[float]]
    Pixel = tuple[float, float]

INK, MUTED_INK, RULE_INK, GRID_INK = "#1c2430", "#566170", "#aab2bd", "#e6e9ee"
# The first six are Okabe and Ito's, which stay apart under colour blindness.
SERIES_INKS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"),
    *("#56b4e9", "#5b3a9b", "#8c564b", "#8a9a1b", "#222222"),
)
LABEL_SIZE, LINE_HEIGHT, PICTURE_MARGIN = 12, 15, 10

# Two fit side by side on a page, and one can still be read on a phone.
CHART_WIDTH = 430
_PLOT_HEIGHT, _SWATCH_WIDTH = 270, 24

_STRAY_PIXELS = 0.2


class Picture:
    """An SVG picture. A notebook shows it inline; `str` gives its source, and `save` a file."""

    def __init__(self, title: str, width: float, height: float, parts: Iterable[str]) -> None:
        self.title, self.width, self.height = title, round(width), round(height)
        box = f'width="{self.width}" height="{self.height}"'
        self.svg = "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" {box} '
                f'viewBox="0 0 {self.width} {self.height}" role="img" fill="{INK}" '
                f'font-family="Helvetica,Arial,sans-serif" font-size="{LABEL_SIZE}">',
                f"<title>{escape_markup(title)}</title>",
                f'<rect {box} fill="#fff"/>',
                *parts,
                "</svg>\n",
            ]
        )

    def __str__(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Picture {self.title!r}>"

    def _repr_svg_(self) -> str:
        return self.svg

    def save(self, path: str | PathLike[str]) -> None:
        """Write the picture as an SVG file."""
        with open(path, "w", encoding="utf-8", newline="\n") as file:
            file.write(self.svg)


def svg_element(tag: str, content: str = "", **attributes: float | str) -> str:
    """Return an element. `content` is markup; `font_size=` is written as `font-size`."""
    written = "".join(
        f' {name.replace("_", "-")}="{format(value, "" if isinstance(value, str) else "g")}"'
        for name, value in attributes.items()
    )
    return f"<{tag}{written}>{content}</{tag}>" if content else f"<{tag}{written}/>"


def svg_text(x: float, y: float, text: str, anchor: str = "start", **style: float | str) -> str:
    """Return one line of text, centred vertically on y."""
    if anchor != "start":
        style["text_anchor"] = anchor
    content = isolate_rtl(escape_markup(text), "", "\u200e")
    return svg_element("text", content, x=round(x, 1), y=round(y + 4, 1), **style)


def svg_lines(
    x: float, y: float, lines: Sequence[str], anchor: str = "start", **style: float | str
) -> str:
    """Return lines of text, the first of them centred on y."""
    return "".join(
        svg_text(x, y + LINE_HEIGHT * i, line, anchor, **style) for i, line in enumerate(lines)
    )


def svg_tooltip(markup: str, text: str) -> str:
    """Give part of a picture a text that shows on hover, such as a shortened name in full."""
    return f"<g><title>{escape_markup(text)}</title>{markup}</g>"


def path_data(points: Iterable[Pixel]) -> str:
    """Return the `d` attribute of a line through these points."""
    return "M" + " ".join(f"{round(x, 1):g},{round(y, 1):g}" for x, y in points)


def svg_stroke(points: Iterable[Pixel], ink: str, width: float = 1, dashed: bool = False) -> str:
    """Return a line through these points."""
    dashes = {"stroke_dasharray": "4 3"} if dashed else {"stroke_linejoin": "round"}
    return svg_element(
        "path", "", d=path_data(points), fill="none", stroke=ink, stroke_width=width, **dashes
    )


def svg_dot(point: Pixel, ink: str, radius: float = 3.5) -> str:
    """Return a round mark."""
    x, y = point
    return svg_element(
        "circle", cx=round(x, 1), cy=round(y, 1), r=round(radius, 1), fill=ink, stroke="#fff"
    )


def svg_heading(title: str, subtitle: str, width: float) -> tuple[list[str], float]:
    """Return a picture's title and subtitle, and the height that they take."""
    room = width - 2 * PICTURE_MARGIN
    titles = wrap_text(title, room, 16, 2)  # Bold 14 is as wide as this.
    subtitles = wrap_text(subtitle, room, LABEL_SIZE, 4) if subtitle else []
    below = 19 + LINE_HEIGHT * len(titles)
    parts = [
        svg_lines(PICTURE_MARGIN, 16, titles, font_size=14, font_weight="bold"),
        svg_lines(PICTURE_MARGIN, below, subtitles, fill=MUTED_INK),
    ]
    return parts, below + LINE_HEIGHT * len(subtitles) + 6


class Axis:
    """A labelled range. On a `log` axis every position is a base-10 logarithm.

    That lets an axis reach odds ratios that no float can hold. A `whole` axis counts steps.
    """

    def __init__(
        self, label: str, values: Sequence[float], log: bool = False, whole: bool = False
    ) -> None:
        self.label, self.log, self.whole = label, log, whole
        low, high = min(values), max(values)
        # The margin keeps marks off the frame, and gives a constant something to lie within.
        margin = 0.03 * high - 0.03 * low
        if margin <= 1e-15 * abs(high):
            margin = 1.0 if log or whole else 0.1 * abs(high) or 1.0
        self.low, self.high = low - margin, high + margin

    def share(self, value: float) -> float:
        """Return how far along the axis a value lies, from 0 to 1."""
        return (value - self.low) / (self.high - self.low)

    def ticks(self, length: float, upright: bool = False) -> list[Tick]:
        """Return as many (position, label) as fit in `length` pixels without crowding."""
        for most in range(8, 0, -1):
            ticks = (
                _log_ticks(self.low, self.high, most)
                if self.log
                else _linear_ticks(self.low, self.high, most, self.whole)
            )
            widest = max((text_width(label, LABEL_SIZE) for _, label in ticks), default=0)
            gaps = [self.share(b[0]) - self.share(a[0]) for a, b in zip(ticks, ticks[1:])]
            if length * min(gaps, default=1) >= (30 if upright else widest + 12):
                break
        return ticks


def _round_step(least: float) -> float:
    """Return the smallest of 1, 2 or 5 times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= least)


def _linear_ticks(low: float, high: float, most: int, whole: bool = False) -> list[Tick]:
    step = _round_step(max((high - low) / most, whole))
    values = [i * step for i in range(math.ceil(low / step), math.floor(high / step) + 1)]
    last_place = math.floor(math.log10(step) + 1e-9)
    size = max(abs(low), abs(high))
    if 1e-3 <= size < 1e7 or size > 1e4 * step > 1e-9:
        return [(value, f"{value:.{max(0, -last_place)}f}") for value in values]
    digits = 1 + math.floor(math.log10(size)) - last_place
    labels = [f"{value:.{digits}g}".replace("e+", "e") for value in values]
    return list(zip(values, [label.replace("e0", "e").replace("e-0", "e-") for label in labels]))


def _log_ticks(low: float, high: float, most: int) -> list[Tick]:
    if high - low < 0.9:
        return [(math.log10(x), label) for x, label in _linear_ticks(10**low, 10**high, most)]
    step = round(_round_step(max((high - low) / most, 1)))
    factors = (1, 2, 5) if 3 * (high - low) <= most else (1,)
    ticks = [
        (power + math.log10(factor), _power_label(factor, power))
        for power in range(step * math.floor(low / step), math.ceil(high) + 1, step)
        for factor in factors
    ]
    return [tick for tick in ticks if low <= tick[0] <= high]


def _power_label(factor: int, power: int) -> str:
    return f"{factor * 10.0**power:g}" if -3 <= power <= 3 else f"{factor}e{power}"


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
