"""The sections of a report on whole terms, on each column's effect, and on influential lines."""

from __future__ import annotations

from copy import copy
from heapq import nlargest

from ..inference.distributions import critical_value
from ..inputs.columns import dense_column
from ..reference import MinilogregError, logit, norm, sigmoid
from ..tables.analysis import Analysis, require_support
from .chart import LABEL_SIZE, SERIES_INKS, Axis, Chart, path_data, svg_element, svg_stroke
from .markup import html_element, html_figures, html_list, html_table
from .text import shorten_text, show_figure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from ..inference.summary import Summary
    from ..reference import Vector
    from ..tables.table_model import TableModel
    from .chart import Picture, Tick

    Bands = dict[Any, dict[int, Vector]]  # by a column's value and a class: low, mean and high

_MOST_COEFFICIENTS = 200  # with more, these sections would outlast the rest and bury it
_MOST_TEST_WORK = 5_000_000  # rows × coefficients × terms: each term takes a fit or two
_MOST_PICTURES, _MOST_POINTS, _MOST_AVERAGED_ROWS, _MOST_LINES = 12, 15, 1_000, 10


def finding_sections(model: TableModel, summary: Summary) -> list[str]:
    """Return the three sections. One that the fit does not support gives the reason."""
    sections: dict[str, Callable[[TableModel, Summary], list[str]]] = {
        "Tests of whole terms": _tests_section,
        "Effects on the probability": _effects_section,
        "The most influential lines": _influence_section,
    }
    parts = []
    for title, section in sections.items() if model.encoding_.terms.columns else ():
        try:
            if len(summary.terms) > _MOST_COEFFICIENTS and not (summary.tests or summary.margins):
                raise MinilogregError(f": there are over {_MOST_COEFFICIENTS} coefficients")
            body = section(model, summary)
        except MinilogregError as error:
            reason = str(error).partition(": ")[2].partition(";")[0]
            body = [html_element("p", f"Left out: {reason}.", "aside")]
        parts += [html_element("h2", title), *body]
    return parts


def _table_of(feature: str, model: TableModel, summary: Summary) -> list[str]:
    """Return the summary's tests or margins, computed now if it lacks them and that is quick."""
    require_support(model, feature)
    alone, parts = copy(summary), []
    vars(alone).update(
        {"tests": None, "margins": None, "notes": [], feature: getattr(summary, feature)}
    )
    if getattr(summary, feature) is None:
        work = summary.rows_used * len(summary.terms) * len(model.encoding_.terms.terms)
        if work > _MOST_TEST_WORK:
            remark = f"With this much data, the table of {feature} is given only if asked for."
            return [html_element("p", remark, "aside")]
        analysis = Analysis(model, summary.errors == "robust (HC0)")
        analysis.add_to(alone, feature == "tests", feature == "margins")
    for title, rows, words in alone.more_tables():
        head, *body = ([": ".join(row[:words]), *row[words:]] for row in rows)
        parts += [
            html_element("h3", title),
            html_table([c.capitalize() if c != "p" else "p-value" for c in head], body),
        ]
    return [*parts, html_list(alone.notes)]


def _tests_section(model: TableModel, summary: Summary) -> list[str]:
    reading = (
        "Each test asks whether a term, with all its levels or curves, adds to the other terms. "
        "Interactions that contain it are left aside."
    )
    return [html_element("p", reading), *_table_of("tests", model, summary)]


def _effects_section(model: TableModel, summary: Summary) -> list[str]:
    table = _table_of("margins", model, summary)
    stride = summary.rows_used // _MOST_AVERAGED_ROWS | 1  # odd, since rows often alternate
    analysis = Analysis(model, summary.errors == "robust (HC0)", stride)
    sources = list(analysis.sources().items())
    reading = (
        "A picture shows the mean probability if every row had that value, and were otherwise as "
        f"it is{f', with its {100 * summary.level:g}% interval' * bool(summary.errors)}. The table "
        "has the mean change for one more unit, or for a level in place of its reference."
    )
    if stride > 1:
        reading += f" The pictures average over one row in {stride:,}."
    if len(sources) > _MOST_PICTURES:
        reading += f" They show the first {_MOST_PICTURES} of the {len(sources):,} columns."
    shown = sources[:_MOST_PICTURES] if len(model.classes_) <= len(SERIES_INKS) else []
    z = critical_value(summary.level, analysis.inference.df)
    found = {source: _bands(analysis, source, levels, z) for source, levels in shown}
    # One scale for all, so that effects compare.
    highs = (band[2] for bands in found.values() for at in bands.values() for band in at.values())
    label = f"Probability of “{model.classes_[1]}”" if len(model.classes_) == 2 else "Probability"
    chances = Axis(label, [0, *highs])
    pictures = [
        (_effect_picture(model, source, levels, found[source], chances), "")
        for source, levels in shown
        if len(found[source]) > 1
    ]
    return [html_element("p", reading), html_figures(*pictures), *table]


class _LevelAxis(Axis):
    def __init__(self, levels: Sequence[Any]) -> None:
        super().__init__("", [0.5 - len(levels), 0.5])
        self.names = [shorten_text(str(level), 120, LABEL_SIZE) for level in levels]

    def ticks(self, length: float, upright: bool = False) -> list[Tick]:
        return [(-i, name) for i, name in enumerate(self.names)]


def _band(figure: Vector, z: float) -> Vector:
    """Return a mean probability between its limits, which are Wald's on the scale of log-odds."""
    p, *root = figure
    reach = z * norm(root) / (p * (1 - p)) if 0 < p < 1 else 0.0
    return [sigmoid(logit(p) - reach), p, sigmoid(logit(p) + reach)] if reach else [p] * 3


def _bands(analysis: Analysis, source: str, levels: Sequence[Any] | None, z: float) -> Bands:
    """Return the bands at the levels, at a few values, or over the middle 98% of the rows."""
    column: Any = analysis.columns[source]
    values = levels[:_MOST_POINTS] if levels else sorted(set(dense_column(column, analysis.n_rows)))
    if len(values) > _MOST_POINTS:
        ordered, tail = sorted(column), analysis.n_rows // 100
        low, high = ordered[tail], ordered[-1 - tail]
        values = [low + (high - low) * i / (_MOST_POINTS - 1) for i in range(_MOST_POINTS)]
    means = {value: analysis.means_at(source, value) for value in values}
    return {value: {k: _band(at[k], z) for k in at} for value, at in means.items() if at}


def _effect_picture(
    model: TableModel, source: str, levels: Sequence[Any] | None, bands: Bands, chances: Axis
) -> Picture:
    values = list(bands)
    if levels:
        cut = f"{len(values)} of its {len(levels):,} levels" * (len(values) < len(levels))
        chart = Chart(source, cut, chances, _LevelAxis(values))
    else:
        dated = model.encoding_.sources[source].kind == "date"
        chart = Chart(source, "", Axis("Days since 1970" if dated else source, values), chances)
    classes = list(bands[values[0]])
    for i, (k, ink) in enumerate(zip(classes, SERIES_INKS)):
        band = [bands[value][k] for value in values]
        if levels:
            for row, ends in enumerate(band):
                y = 0.6 * (0.5 - (i + 0.5) / len(classes)) - row
                chart.parts.append(svg_stroke([chart.place(end, y) for end in ends], ink, 2))
                chart.dot(ends[1], y, ink)
        else:
            low, middle, high = (list(map(chart.place, values, ys)) for ys in zip(*band))
            area = svg_element("path", d=path_data(low + high[::-1]), fill=ink, fill_opacity=0.18)
            chart.parts += [area, svg_stroke(middle, ink, 2)]
        if len(classes) > 1:
            chart.name_dot(str(model.classes_[k]), ink)
    return chart.picture()


def _influence_section(model: TableModel, summary: Summary) -> list[str]:
    def distance(row: dict[str, Any]) -> float:
        return float("inf" if row["cooks_distance"] is None else row["cooks_distance"])

    head = [model.training_set().account.unit.capitalize(), "Fitted probability"]
    head += ["Deviance residual", "Pearson residual", "Leverage", "Cook’s distance"]
    lines = map(dict.values, nlargest(_MOST_LINES, model.diagnostics(), key=distance))
    rows = [[str(line), *(show_figure(x, 3) for x in figures)] for line, *figures in lines]
    reading = (
        "Cook’s distance says how far the coefficients would move without the line. Check these "
        "for mistakes. A line with a leverage of 1 alone decides a coefficient."
    )
    return [html_element("p", reading), html_table(head, rows)]
