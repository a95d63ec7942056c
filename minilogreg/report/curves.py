"""Plots of a fit: its loss history, its penalty and its odds ratios; and of any curves at all."""

from __future__ import annotations

import math
from itertools import cycle, groupby

from ..inference.summary import Term
from ..inputs.limits import MAX_MAGNITUDE
from ..inputs.settings import check_whole
from ..inputs.validation import read_numbers
from ..reference import InputError
from .chart import (
    LABEL_SIZE,
    LINE_HEIGHT,
    MUTED_INK,
    PICTURE_MARGIN,
    Axis,
    Chart,
    Picture,
    path_data,
    series_ink,
    svg_dot,
    svg_element,
    svg_heading,
    svg_lines,
    svg_stroke,
    svg_text,
    svg_tooltip,
    svg_x_axis,
)
from .text import shorten_text, show_odds_ratio, text_width, wrap_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any

    from ..inference.summary import Summary
    from .chart import NamedLine

    Pairs = Mapping[Any, tuple[Iterable[float], Iterable[float]]]

# Objectives closer than this, relative to their size, differ by little more than rounding.
_SMALLEST_GAP = 1e-12
_MOST_PATH_LINES = 200

_TERM_NAME_WIDTH, _FOREST_WIDTH = 200, 250


def expect_plottable(value: object, attribute: str, wanted: str) -> None:
    """Refuse an argument that lacks the attribute by which a plot knows its kind."""
    if not hasattr(value, attribute):
        raise InputError(f"expected {wanted}, got {type(value).__name__}")


def _axis_positions(values: Iterable[float], what: str, log: bool) -> list[float]:
    numbers = read_numbers(values, what)
    if max(map(abs, numbers), default=0) > MAX_MAGNITUDE:
        raise InputError(f"{what}: an axis reaches {MAX_MAGNITUDE:g} at most; rescale the values")
    if log and min(numbers, default=1) <= 0:
        raise InputError(f"{what}: a log axis cannot show {min(numbers)}; leave that point out")
    return list(map(math.log10, numbers)) if log else numbers


def _read_curves(pairs: Pairs, log_x: bool = False, log_y: bool = False) -> list[NamedLine]:
    expect_plottable(pairs, "items", "a mapping of each name to (xs, ys)")
    curves = []
    for name, pair in pairs.items():
        if not hasattr(pair, "__len__") or len(pair) != 2:
            raise InputError(f"{name!r}: expected a pair (xs, ys)")
        xs = _axis_positions(pair[0], f"xs of {name!r}", log_x)
        ys = _axis_positions(pair[1], f"ys of {name!r}", log_y)
        if not xs or len(xs) != len(ys):
            raise InputError(
                f"{name!r} has {len(xs)} xs and {len(ys)} ys; give one of each a point"
            )
        curves.append((str(name), xs, ys))
    return curves


def _extremes(curves: list[NamedLine]) -> tuple[list[float], list[float]]:
    """Return the least and greatest x, and y, of each curve."""
    if not curves:
        raise InputError("there is nothing to plot; give at least one curve")
    return (
        [end(xs) for _, xs, _ in curves for end in (min, max)],
        [end(ys) for _, _, ys in curves for end in (min, max)],
    )


def plot_curves(
    curves: Pairs,
    points: Pairs | None = None,
    *,
    title: str = "",
    x_label: str = "",
    y_label: str = "",
    log_x: bool = False,
    log_y: bool = False,
) -> Picture:
    """Plot lines, and scattered `points`, each given as {name: (xs, ys)}.

    >>> plot_curves({"square": ([0, 1, 2], [0, 1, 4])}, title="A parabola")
    <Picture 'A parabola'>
    """
    lines, clouds = _read_curves(curves, log_x, log_y), _read_curves(points or {}, log_x, log_y)
    xs, ys = _extremes(lines + clouds)
    chart = Chart(title, "", Axis(x_label, xs, log_x), Axis(y_label, ys, log_y))
    chart.series(lines)
    for i, (name, xs, ys) in enumerate(clouds, len(lines)):
        chart.scatter(zip(xs, ys), series_ink(i))
        chart.name_dot(name, series_ink(i))
    return chart.picture()


def plot_loss_history(models: Any, *, gap: bool = False, title: str = "Loss history") -> Picture:
    """Plot the objective at each step of a fitted model, or of each of {name: model}.

    With `gap`, plot how far it lies above the lowest value that any of them reached, on a log
    axis, which shows the rate of convergence. The models must then share one objective.
    """
    histories = {}
    for name, model in models.items() if hasattr(models, "items") else [("objective", models)]:
        fitted = getattr(model, "estimator_", model)
        wanted = "a model fitted by this program, not a loaded one"
        expect_plottable(fitted, "loss_history_", wanted)
        histories[name] = (range(len(fitted.loss_history_)), fitted.loss_history_)
    curves = _read_curves(histories)
    if gap:
        lowest = min(_extremes(curves)[1])
        curves = [_gap_curve(curve, lowest) for curve in curves]
    steps, heights = _extremes(curves)
    label = "Objective above the lowest reached" if gap else "Objective"
    chart = Chart(title, "", Axis("Step", steps, whole=True), Axis(label, heights, log=gap))
    chart.series(curves)
    for i, (_, xs, ys) in enumerate(curves):
        for x, y in zip(xs, ys) if len(xs) <= 30 else ():
            chart.dot(x, y, series_ink(i), 3)
    return chart.picture()


def _gap_curve(curve: NamedLine, lowest: float) -> NamedLine:
    """Return log10(objective − lowest), ending where the gap first sinks into the rounding."""
    name, steps, objectives = curve
    floor = _SMALLEST_GAP * (lowest or 1.0)
    gaps = [max(objective - lowest, floor) for objective in objectives]
    end = gaps.index(floor) + 1 if floor in gaps else len(gaps)
    return name, steps[:end], list(map(math.log10, gaps[:end]))


def _penalty_chart(
    title: str,
    subtitle: str,
    penalty: str,
    label: str,
    curves: list[NamedLine],
    chosen: float | None,
) -> Picture:
    xs, ys = _extremes(curves)
    marked = [] if chosen is None else _axis_positions([chosen], "chosen", log=True)
    x_axis = Axis(f"{penalty.upper()} penalty, stronger to the right", xs + marked, log=True)
    chart = Chart(title, subtitle, x_axis, Axis(label, ys))
    chart.series(curves)
    for x in marked:
        name = f"{penalty.upper()} = {chosen:.3g}"
        chart.guide((x, chart.y_axis.low), (x, chart.y_axis.high), name)
    return chart.picture()


def plot_penalty_path(
    path: Any, chosen: float | None = None, *, title: str = "Penalty path"
) -> Picture:
    """Plot each coefficient against the penalty, from what `penalty_path` returns.

    The ten coefficients that are largest at `chosen`, or else anywhere on the path, are named.
    """
    expect_plottable(path, "coefs", "the result of penalty_path")
    fits = sorted((value, coef) for value, coef in zip(path.values, path.coefs) if value > 0)
    if not fits:
        raise InputError("the path has no penalty above 0, which its log axis needs")
    xs = [math.log10(value) for value, _ in fits]
    curves = []
    for k, rows in enumerate(zip(*(coef for _, coef in fits))):
        prefix = f"{path.classes[k]}: " if len(fits[0][1]) > 1 else ""
        curves += [(f"{prefix}{name}", xs, list(ys)) for name, ys in zip(path.names, zip(*rows))]
    curves.sort(key=lambda curve: -max(map(abs, curve[2])))
    if chosen is not None:
        nearest = min(range(len(fits)), key=lambda i: abs(fits[i][0] - chosen))
        curves.sort(key=lambda curve: -abs(curve[2][nearest]))
    cut = len(curves) > _MOST_PATH_LINES
    subtitle = f"The {_MOST_PATH_LINES} largest of {len(curves):,} coefficients" if cut else ""
    shown = curves[:_MOST_PATH_LINES]
    return _penalty_chart(title, subtitle, path.penalty, "Coefficient", shown, chosen)


def plot_penalty_choice(choice: Any, *, title: str = "Choice of the penalty") -> Picture:
    """Plot the cross-validated log-loss of each penalty, from what `choose_penalty` returns."""
    expect_plottable(choice, "log_losses", "the result of choose_penalty")
    tried = sorted((math.log10(v), loss) for v, loss in zip(choice.values, choice.log_losses) if v)
    curves = [("log-loss", [x for x, _ in tried], [y for _, y in tried])] if tried else []
    label = "Cross-validated log-loss"
    return _penalty_chart(title, "", choice.penalty, label, curves, choice.best or None)


def odds_terms(summary: Summary) -> list[Term]:
    """Return the terms but the intercepts, each as a log odds ratio against the first class."""
    terms = [
        term
        for _, of_class in groupby(summary.terms, key=lambda term: term.label)
        for j, term in enumerate(of_class)
        if j or term.name != "(intercept)"
    ]
    if summary.reference_class is not None:
        return terms
    # A penalised softmax scores every class, and only the differences between classes are odds.
    first = terms[: len(terms) // len(summary.classes)]
    return [
        Term(term.label, term.name, term.coef - base.coef)
        for term, base in zip(terms[len(first) :], cycle(first))
    ]


def _scaled_term(term: Term, scale: float) -> Term:
    if term.coef is None:
        return term
    scaled = Term(term.label, term.name, scale * term.coef, term.aliased)
    scaled.z = term.z
    if term.ci_low is not None and term.ci_high is not None:
        scaled.ci_low, scaled.ci_high = scale * term.ci_low, scale * term.ci_high
    return scaled


def odds_ratio_meaning(summary: Summary) -> str:
    """Say which odds an odds ratio multiplies."""
    modelled = f"“{summary.classes[1]}”" if len(summary.classes) == 2 else "each class"
    return f"the odds of {modelled} against “{summary.classes[0]}”"


def _strongest_terms(terms: list[Term], most: int) -> tuple[list[Term], str]:
    """Return at most `most` terms, in their order, and a sentence on how they were chosen."""
    if len(terms) <= most:
        return terms, ""
    tested = any(term.z is not None for term in terms)
    strengths = [abs((term.z if tested else term.coef) or 0.0) for term in terms]
    kept = sorted(sorted(range(len(terms)), key=lambda i: -strengths[i])[:most])
    which = "with the smallest p-values" if tested else "furthest from 1"
    return [terms[i] for i in kept], f" The {most:,} of {len(terms):,} {which}."


def _log_span(term: Term) -> list[float]:
    """Return log10 of the interval's low end, the odds ratio and the high end."""
    coef = term.coef
    return [(coef if x is None else x) / math.log(10) for x in (term.ci_low, coef, term.ci_high)]


def _odds_axis(terms: list[Term]) -> Axis:
    """Span every interval, unless a few extreme ones would squeeze the others into a dot."""
    ends = [end for term in terms for end in _log_span(term) if math.isfinite(end)]
    reaches = sorted(max(map(abs, _log_span(term))) for term in terms if term.coef)
    usual = reaches[(len(reaches) - 1) // 2] if reaches else 0.0
    limit = max(8.0, 4 * usual)
    spanned = [end for end in ends if abs(end) <= limit]
    return Axis("Odds ratio (log scale)", [-0.002, 0.002, *spanned], log=True)


def _interval_marks(term: Term, axis: Axis, left: float, y: float, ink: str) -> str:
    """Return the interval and its dot, with an arrowhead wherever they run off the axis."""
    low, middle, high = shares = [axis.share(end) for end in _log_span(term)]
    xs = [left + _FOREST_WIDTH * max(0.0, min(1.0, share)) for share in shares]
    marks = [svg_stroke([(xs[0], y), (xs[2], y)], ink, 2)] if xs[0] < xs[2] else []
    for x, back, beyond in (xs[0], 7, low < 0), (xs[2], -7, high > 1):
        if beyond:
            head = path_data([(x, y), (x + back, y - 4.5), (x + back, y + 4.5)])
            marks.append(svg_element("path", d=head + "z", fill=ink))
    if 0 <= middle <= 1:
        marks.append(svg_dot((xs[1], y), ink, 4))
    return "".join(marks)


def _odds_caption(term: Term) -> str:
    if term.status != "estimated":
        limits = {"+inf": "tends to infinity", "-inf": "tends to 0"}
        return limits.get(term.status, term.status.replace("_", " "))
    if term.ci_low is None or term.ci_high is None:
        return show_odds_ratio(term.coef)
    ratio, low, high = map(show_odds_ratio, (term.coef, term.ci_low, term.ci_high))
    return f"{ratio} ({low} to {high})"


def _forest_rows(
    summary: Summary, terms: list[Term], axis: Axis, left: float, top: float
) -> tuple[list[str], float]:
    """Return a row for each term, under its class's name if there are several, and their foot."""
    parts, y = [], top + 2
    for i, term in enumerate(terms):
        if len(summary.classes) > 2 and (i == 0 or term.label != terms[i - 1].label):
            width = left + _FOREST_WIDTH - PICTURE_MARGIN
            name = shorten_text(str(term.label), width - 8, LABEL_SIZE + 1.5)
            parts += [
                svg_element("rect", x=PICTURE_MARGIN, y=y, width=width, height=20, fill="#eef1f5"),
                svg_text(PICTURE_MARGIN + 4, y + 10, name, font_weight="bold"),
            ]
            y += 22
        lines = wrap_text(str(term.name), _TERM_NAME_WIDTH, LABEL_SIZE, 3)
        height = 7 + LINE_HEIGHT * len(lines)
        label = svg_lines(left - 8, y + 11, lines, "end")
        parts.append(label if len(lines) < 3 else svg_tooltip(label, str(term.name)))
        if term.status == "estimated":
            parts.append(_interval_marks(term, axis, left, y + height / 2, series_ink(0)))
        caption_x = left + _FOREST_WIDTH + 10
        parts.append(svg_text(caption_x, y + height / 2, _odds_caption(term), fill=MUTED_INK))
        y += height
    return parts, y + 2


def plot_odds_ratios(
    summary: Summary,
    max_terms: int = 40,
    *,
    scales: Sequence[float] | None = None,
    title: str = "Odds ratios",
) -> Picture:
    """Plot the odds ratios of `model.summary()`, with their intervals where it has them.

    Past `max_terms`, those with the smallest p-values are shown, or without tests the largest.
    `scales` gives each column's standard deviation, to plot ratios that compare across units.
    """
    expect_plottable(summary, "terms", "the result of model.summary()")
    terms, unit = odds_terms(summary), "unit of each term"
    if scales is not None:
        sizes, columns = read_numbers(scales, "scales"), len(terms) // (len(summary.classes) - 1)
        if len(sizes) != columns or min(sizes, default=0) < 0:
            raise InputError(f"scales: expected {columns} standard deviations, one a column")
        terms = list(map(_scaled_term, terms, cycle(sizes)))
        unit = "standard deviation of a number column"
    terms, chosen = _strongest_terms(terms, check_whole("max_terms", max_terms, 1))
    if not terms:
        raise InputError("the model has only an intercept, and so no odds ratio to plot")
    names = (wrap_text(str(term.name), _TERM_NAME_WIDTH, LABEL_SIZE, 3) for term in terms)
    left = PICTURE_MARGIN + 8 + max(text_width(x, LABEL_SIZE) for lines in names for x in lines)
    right = left + _FOREST_WIDTH
    captions = max(text_width(_odds_caption(term), LABEL_SIZE) for term in terms)
    width = right + 10 + captions + PICTURE_MARGIN

    bounded = any(term.ci_low is not None for term in terms)
    intervals = f", with {100 * summary.level:g}% intervals" if bounded else ""
    subtitle = f"Per {unit}{intervals}.{chosen} They multiply {odds_ratio_meaning(summary)}."
    heading, top = svg_heading(title, subtitle, min(width, 490))
    axis = _odds_axis([term for term in terms if term.status == "estimated"])
    rows, bottom = _forest_rows(summary, terms, axis, left, top)
    one = left + _FOREST_WIDTH * axis.share(0.0)
    no_effect = svg_stroke([(one, top), (one, bottom)], MUTED_INK, dashed=True)
    grid = svg_x_axis(axis, left, right, top, bottom)
    return Picture(title, width, bottom + 44, [*heading, *grid, no_effect, *rows])
