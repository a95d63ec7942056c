"""The picture, and the few SVG elements that every plot is made of.

Pictures use no ids, style sheets or scripts, so any number of them can share a page.
"""

from __future__ import annotations

from .text import escape_markup, isolate_rtl, wrap_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from os import PathLike

    from .thinning import Pixel

INK, MUTED_INK, RULE_INK, GRID_INK = "#1c2430", "#566170", "#aab2bd", "#e6e9ee"
# The first six are Okabe and Ito's, which stay apart under colour blindness.
SERIES_INKS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"),
    *("#56b4e9", "#5b3a9b", "#8c564b", "#8a9a1b", "#222222"),
)
LABEL_SIZE, LINE_HEIGHT, PICTURE_MARGIN = 12, 15, 10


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
    titles = wrap_text(title, room, 15.5, 2)  # Bold 14 is as wide as this.
    subtitles = wrap_text(subtitle, room, LABEL_SIZE, 4) if subtitle else []
    below = 19 + LINE_HEIGHT * len(titles)
    parts = [
        svg_lines(PICTURE_MARGIN, 16, titles, font_size=14, font_weight="bold"),
        svg_lines(PICTURE_MARGIN, below, subtitles, fill=MUTED_INK),
    ]
    return parts, below + LINE_HEIGHT * len(subtitles) + 6
