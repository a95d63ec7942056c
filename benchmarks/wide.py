"""Every other feature, small and large, through the library and through the command.

A feature is a function of the seed and a size. It returns the work to time, and a check of the
work's answer that returns the error.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from . import wide_command as command
from . import wide_library as library
from .rows import Row
from .timing import Case, Trial

TABLES = ((600, 10), (10_000, 20))
SEARCHES = ((600, 10), (3000, 20))
SHAPE = "{:,} × {}"

# Name, what a size means, sizes, and the feature in the library and in the command.
FEATURES: list[tuple[str, str, tuple[tuple[int, ...], ...], Any, Any]] = [
    (
        "categories",
        "{:,} rows, {} levels",
        ((1000, 20), (20_000, 300)),
        library.categories,
        command.categories,
    ),
    ("digits", "{:,} × 64, 10 classes", ((300,), (1797,)), library.digits, command.digits),
    ("cross-validation", SHAPE, TABLES, library.cross_validation, command.cross_validation),
    ("l2-auto", SHAPE, SEARCHES, partial(library.choice, "l2"), partial(command.choice, "l2")),
    ("l1-auto", SHAPE, SEARCHES, partial(library.choice, "l1"), partial(command.choice, "l1")),
    ("l2-path", SHAPE, SEARCHES, partial(library.path, "l2"), None),
    ("l1-path", SHAPE, SEARCHES, partial(library.path, "l1"), None),
    ("profile", SHAPE, SEARCHES, library.profile, command.profile),
    ("firth", SHAPE, TABLES, library.firth, command.firth),
    ("separated", SHAPE, TABLES, partial(library.refusal, True), command.refusal),
    ("quasi-separated", SHAPE, TABLES, partial(library.refusal, False), None),
    *(
        (name, "{:,} rows", ((1000,), (1_000_000,)), partial(library.metric, name), None)
        for name in library.METRICS
    ),
    ("predict", SHAPE, ((600, 10), (100_000, 20)), library.predict, command.predict),
    ("evaluate", SHAPE, ((600, 10), (100_000, 20)), library.evaluate, command.evaluate),
    ("report", SHAPE, TABLES, None, command.report),
    ("suite-vectors", "all", ((),), None, partial(command.suite, ["--vectors-only"])),
    ("suite-quick", "all", ((),), None, partial(command.suite, [])),
]


def measure(
    title: str, feature: Callable[..., library.Job], size: tuple[int, ...], trial: Trial
) -> list[Row]:
    work, check = feature(trial.seed, *size)
    [timed] = trial.race(work, seconds=0.3, rounds=1)
    return [Row(title, timed.seconds, "seconds", error=check(timed.answer))]


CASES: dict[str, Case] = {
    f"{name}-{way}{scale}": partial(measure, f"{name}, {way}: {form.format(*size)}", feature, size)
    for name, form, sizes, *features in FEATURES
    for way, feature in zip(("library", "command"), features)
    if feature
    for scale, size in zip(("-small", "-large") if len(sizes) > 1 else ("",), sizes)
}
