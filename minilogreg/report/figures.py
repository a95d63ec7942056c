"""Numbers as a reader wants them. An undefined figure is a dash, never a number."""

from __future__ import annotations

import math

NO_FIGURE = "–"


def show_figure(value: float | None, digits: int = 4) -> str:
    """Return a number to this many significant digits.

    >>> show_figure(-0.5), show_figure(12345.6), show_figure(2.5e-9, 2), show_figure(None)
    ('-0.5000', '12,346', '2.5e-9', '–')
    """
    if value is None or math.isnan(value):
        return NO_FIGURE
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value == 0:
        return "0"
    mantissa, power = f"{value:.{digits - 1}e}".split("e")
    if -4 <= int(power) < 7:
        return f"{value:,.{max(0, digits - 1 - int(power))}f}"
    return f"{mantissa}e{int(power)}"


def show_score(value: float | None) -> str:
    """Return a score out of 1, with enough places to keep it from passing for 0 or 1.

    >>> show_score(0.91111), show_score(0.99996), show_score(1.0)
    ('0.911', '0.99996', '1.000')
    """
    return NO_FIGURE if value is None else _short_of_ends(value, 3, 1.0)


def show_share(value: float | None) -> str:
    """Return a share as a percentage that passes for none or all only when it is.

    >>> show_share(0.91111), show_share(3e-5)
    ('91.1%', '0.003%')
    """
    return NO_FIGURE if value is None else _short_of_ends(100 * value, 1, 100.0) + "%"


def _short_of_ends(value: float, places: int, whole: float) -> str:
    for more in range(places, 9):
        if round(value, more) not in (0, whole):
            return f"{value:.{more}f}"
    return f"{value:.{places}f}"


def show_count(value: float) -> str:
    """Return a count, or a total of weights.

    >>> show_count(12000.0), show_count(2.25)
    ('12,000', '2.25')
    """
    return f"{value:,.0f}" if value == round(value) and value < 1e12 else show_figure(value, 3)


def show_odds_ratio(coef: float | None) -> str:
    """Return exp(coef), even past the range of a float, with the digits that tell it from 1.

    >>> [show_odds_ratio(coef) for coef in (0.7, 0.0056, -2e-9, 1000.0)]
    ['2.01', '1.0056', '1 - 2.0e-9', '1.97e434']
    """
    if coef is None or math.isnan(coef):
        return NO_FIGURE
    if coef == 0:
        return "1"
    if abs(coef) < 1e-5:
        return f"1 {'+' if coef > 0 else '-'} {show_figure(abs(coef), 2)}"
    if abs(coef) < 0.1:
        return f"{math.exp(coef):.{1 - math.floor(math.log10(abs(coef)))}f}"
    if abs(coef) < 700:
        return show_figure(math.exp(coef), 3)
    if math.isinf(coef):
        return "∞" if coef > 0 else "0"
    if abs(coef) >= 1e4:
        return f"exp({show_figure(coef, 3)})"
    power, fraction = divmod(coef / math.log(10), 1)
    return f"{10**fraction:.2f}e{power:.0f}"
