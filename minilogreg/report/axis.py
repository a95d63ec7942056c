"""An axis: its range and its round-numbered ticks."""

from __future__ import annotations

import math

from .svg import LABEL_SIZE
from .text import text_width

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    Tick = tuple[float, str]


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
