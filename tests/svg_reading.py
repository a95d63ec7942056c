"""Reading a picture back as a person would: positions are turned into values by its tick labels."""

import re
from xml.etree import ElementTree

import numpy as np

NUMBER = r"-?\d+\.?\d*(?:e[-+]?\d+)?"


def elements(svg, tag):
    return list(ElementTree.fromstring(str(svg)).iterfind(f".//{{*}}{tag}"))


def texts(svg):
    return [element.text or "" for element in elements(svg, "text")]


def path_points(d):
    return np.array(re.findall(NUMBER, d), dtype=float).reshape(-1, 2)


def distances(points, line):
    """Return how far each point lies from a polyline."""
    start, step = line[:-1], np.diff(line, axis=0)
    offset = np.asarray(points)[:, None, :] - start
    along = np.clip((offset * step).sum(2) / np.maximum((step * step).sum(1), 1e-30), 0, 1)
    return np.linalg.norm(offset - along[:, :, None] * step, axis=2).min(1)


class Reading:
    """A chart's marks in pixels, and the pixel of any value. Log axes take base-10 logarithms."""

    def __init__(self, svg, log_x=False, log_y=False):
        self.svg = svg
        ticks = [
            element
            for element in elements(svg, "text")
            if re.fullmatch(NUMBER, element.text or "") and not element.get("stroke")
        ]
        self.x = self._scale([e for e in ticks if e.get("text-anchor") == "middle"], "x", 0, log_x)
        # A baseline lies 4 pixels below the middle of its text.
        self.y = self._scale([e for e in ticks if e.get("text-anchor") == "end"], "y", 4, log_y)

    @staticmethod
    def _scale(ticks, coordinate, offset, log):
        if not ticks:
            return None
        values = np.array([float(tick.text) for tick in ticks])
        pixels = [float(tick.get(coordinate)) - offset for tick in ticks]
        return np.polynomial.Polynomial.fit(np.log10(values) if log else values, pixels, 1)

    def pixels(self, xs, ys):
        return np.column_stack([self.x(np.asarray(xs)), self.y(np.asarray(ys))])

    def _marks(self, tag):
        return ElementTree.fromstring(str(self.svg)).findall(f"{{*}}{tag}")  # not the legend's

    def lines(self, ink):
        paths = [e for e in self._marks("path") if e.get("fill") == "none"]
        return [path_points(e.get("d")) for e in paths if e.get("stroke") == ink]

    def dots(self, ink):
        circles = [e for e in self._marks("circle") if e.get("fill") == ink]
        return np.array([[float(e.get(name)) for name in ("cx", "cy")] for e in circles])
