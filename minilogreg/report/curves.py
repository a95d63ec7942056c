"""Plots of curves: any at all, a fit's loss history, and a penalty path."""

from __future__ import annotations

import math

from ..inputs.limits import MAX_MAGNITUDE
from ..inputs.validation import read_numbers
from ..reference import InputError
from .axis import Axis
from .chart import Chart, series_ink

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    from .chart import NamedLine
    from .svg import Picture

    Pairs = Mapping[Any, tuple[Iterable[float], Iterable[float]]]

# Objectives closer than this, relative to their size, differ by little more than rounding.
_SMALLEST_GAP = 1e-12
_MOST_PATH_LINES = 200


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
        expect_plottable(
            fitted, "loss_history_", "a model fitted by this program, not a loaded one"
        )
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
        chart.guide(
            (x, chart.y_axis.low), (x, chart.y_axis.high), f"{penalty.upper()} = {chosen:.3g}"
        )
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
        for j, ys in enumerate(zip(*rows)):
            curves.append((f"{prefix}{path.names[j] if path.names else f'x{j}'}", xs, list(ys)))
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
    tried = sorted(
        (math.log10(value), loss)
        for value, loss in zip(choice.values, choice.log_losses)
        if value > 0 and loss is not None and math.isfinite(loss)
    )
    curves = [("log-loss", [x for x, _ in tried], [y for _, y in tried])] if tried else []
    label = "Cross-validated log-loss"
    return _penalty_chart(title, "", choice.penalty, label, curves, choice.best or None)
