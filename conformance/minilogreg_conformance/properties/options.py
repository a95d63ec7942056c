"""Properties of options that are set together."""

from __future__ import annotations

from collections.abc import Iterator

from hypothesis import strategies as st

from ..answers import Vector
from ..combinations import FIT_OPTIONS, INFERENCE_OPTIONS, also_judged, call_with, go_together
from ..expectations import vector_for
from .engine import Draw, holds

SEEDS = st.integers(0, 10**6)


def _some_of(draw: Draw, options: dict[str, str], capabilities: frozenset[str]) -> list[str]:
    chosen: list[str] = []
    for name in draw(st.permutations([name for name in options if options[name] in capabilities])):
        if go_together([*chosen, name]) and draw(st.booleans()):
            chosen.append(name)
    return chosen


@holds("FIT-24", factor=3)
def any_options_of_a_fit(draw: Draw, capabilities: frozenset[str]) -> Iterator[Vector]:
    options = _some_of(draw, FIT_OPTIONS, capabilities)
    yield vector_for("FIT-24", "fit", call_with(options, draw(SEEDS)), also=also_judged(options))


@holds("INF-16", "inference", factor=2)
def any_options_of_inference(draw: Draw, capabilities: frozenset[str]) -> Iterator[Vector]:
    options = _some_of(draw, INFERENCE_OPTIONS, capabilities)
    yield vector_for("INF-16", "inference", call_with(options, draw(SEEDS)))
