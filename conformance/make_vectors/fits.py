"""Cases for fitting, refusing and deciding."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from math import inf, nan
from pathlib import Path
from typing import Any

from .cases import Case, sample, weights

HARD = Path(__file__).parents[2] / "tests" / "data" / "hard"
HARD_CLAUSES = {
    "FIT-3": "constant_column_l2 wide_l2",
    "FIT-4": "l1_exact_zeros softmax_l1",
    "FIT-5": "count_weights_l2",
    "FIT-7 FIT-8": "softmax_centred_string_labels",
    "FIT-8": "labels_minus_one_plus_one",
    "FIT-9": "money_cents_l2 scales_1e-12_to_1e12 softmax_year_and_spend timestamp_seconds",
    "FIT-12": "far_rows_extreme_logits newton_overshoot rare_outcome_counts separable_tiny_l2",
    "FIT-13 FIT-14": "dummy_trap softmax_duplicate_column",
    "FIT-15": "year_and_year_squared",
    "REF-1 REF-2": "complete_oblique quasi_empty_cell softmax_one_class_apart wide_unpenalised"
    " zero_weights_hide_separation",
    "REF-3": "near_separated_one_swap",
}
BINARY = sample(11, 15)
THREE = sample(12, 21, 2, 3)
SIX_ROWS = {"X": [[0], [0], [0], [1], [1], [1]], "y": [0, 0, 1, 0, 1, 1]}
FAMILIES = {"binary": BINARY, "softmax": THREE}
Row = list[float]


def fit(clause: str, name: str, data: dict[str, Any], **settings: Any) -> Case:
    return Case(clause, name, "fit", {**data, **settings})


def rows_of(data: dict[str, Any], change: Callable[..., Row]) -> dict[str, Any]:
    return {**data, "X": [change(*row) for row in data["X"]]}


def column(values: Row, y: list[Any]) -> dict[str, Any]:
    return {"X": [[x] for x in values], "y": y}


def hard() -> Iterator[Case]:
    for clauses, names in HARD_CLAUSES.items():
        for name in names.split():
            case = json.loads((HARD / f"{name}.json").read_text(encoding="utf-8"))
            args = {key: case[key] for key in ("X", "y", "sample_weight", "l2", "l1") if case[key]}
            for clause in clauses.split():
                yield fit(clause, name, args)


def ordinary() -> Iterator[Case]:
    for seed, (rows, columns) in enumerate([(9, 1), (14, 1), (20, 2), (25, 3), (41, 5)], 20):
        yield fit("FIT-1", "plain", sample(seed, rows, columns))
        yield fit("FIT-2", "plain", sample(seed + 10, rows, columns))
    yield fit("FIT-1", "no-signal", column([1, 1, 1, 2, 2, 2], [0, 0, 1, 0, 0, 1]))
    yield fit("FIT-2", "softmax", THREE)
    for seed, (rows, columns, classes) in enumerate([(14, 1, 3), (25, 2, 4), (36, 1, 6)], 40):
        yield fit("FIT-6", "plain", sample(seed, rows, columns, classes))
    yield fit("FIT-6", "weights-l2", THREE, sample_weight=weights(1, 21), l2=0.1)
    for name, setting in {"plain": {}, "l2": {"l2": 0.1}, "l1": {"l1": 0.03}}.items():
        yield fit("FIT-7", name, THREE, **setting)
        for family, data in FAMILIES.items():
            yield fit("FIT-11", f"{family}-{name}", data, fit_intercept=False, **setting)
    yield fit("FIT-11", "own-ones", rows_of(BINARY, lambda a, b: [a, 1.0, b]), fit_intercept=False)
    for name, labels in {"numbers": (10, 9), "text": ("yes", "no"), "case": ("a", "B")}.items():
        yield fit("FIT-8", name, BINARY, y=[labels[k] for k in BINARY["y"]])
    yield fit("FIT-8", "three", THREE, y=[(20, -3, 100)[k] for k in THREE["y"]])
    for family, data in FAMILIES.items():
        for name, key in {"by-class": lambda row: row[1], "by-column": lambda row: row[0]}.items():
            X, y = map(list, zip(*sorted(zip(data["X"], data["y"]), key=key)))
            yield fit("FIT-10", f"{family}-{name}", {"X": X, "y": y})
        yield fit("FIT-10", f"{family}-columns", rows_of(data, lambda a, b: [b, a]))


def penalised() -> Iterator[Case]:
    apart = column([-2, -1, 0.5, 3, 4], [0, 0, 1, 1, 1])
    yield fit("FIT-3", "separated", apart, l2=0.01)
    yield fit("FIT-3", "twin-columns", rows_of(BINARY, lambda a, b: [a, a, b]), l2=0.1)
    yield fit("FIT-4", "separated", apart, l1=0.01)
    yield fit("FIT-4", "wide", sample(50, 7, 10), l1=0.08)
    yield fit("FIT-4", "even-classes", sample(51, 20, 2, 4), l1=0.02)
    for family, data in FAMILIES.items():
        for l2 in (1e-3, 0.1, 10.0):
            yield fit("FIT-3", family, data, l2=l2)
        for l1 in (1e-3, 0.1, 5.0):
            yield fit("FIT-4", family, data, l1=l1)
        yield fit("FIT-4", f"{family}-elastic-net", data, l1=0.06, l2=0.2)
        n = len(data["y"])
        for name, s in {"fractions": weights(2, n), "zeros": weights(5, n, 0, 1, 1, 2, 5)}.items():
            yield fit("FIT-5", f"{family}-{name}", data, sample_weight=s)
            yield fit("FIT-5", f"{family}-{name}-l2", data, sample_weight=s, l2=0.1)
    for unit in (1e-200, 1e200):
        s = weights(4, 15, unit, 2 * unit, 5 * unit)
        yield fit("FIT-5", "scale", BINARY, sample_weight=s, l2=0.1)
    for name, each in {"all-tiny": 1e-12, "all-large": 1e4}.items():
        yield fit("FIT-5", name, SIX_ROWS, sample_weight=[each] * 6)
    # A solver that freezes a coefficient once a sweep leaves it at 0 gets this one wrong.
    late = {"X": [[4, 4], [0, 4], [4, 1], [2, 2], [3, 2], [0, 4]], "y": [0, 0, 0, 1, 1, 1]}
    yield fit("FIT-4", "enters-late", late, l1=0.05)
    yield fit("FIT-5", "l1", BINARY, sample_weight=weights(2, 15), l1=0.05)


def _in_units(data: dict[str, Any], unit: float = 1.0, offset: float = 0.0) -> dict[str, Any]:
    return rows_of(data, lambda a, b: [float(f"{a * unit + offset:.15g}"), b])


def awkward() -> Iterator[Case]:
    for family, data in FAMILIES.items():
        for unit in (1e-12, 1e-6, 1e6, 1e12):
            yield fit("FIT-9", f"{family}-unit", _in_units(data, unit))
        for offset in (1e6, 1e9, 1e12):
            yield fit("FIT-9", f"{family}-offset", _in_units(data, 100, offset))
        yield fit("FIT-9", f"{family}-offset-l2", _in_units(data, 1, 1e9), l2=0.1)
        yield fit("FIT-9", f"{family}-unit-l1", _in_units(data, 1e6), l1=0.02)
        rare = [1.0 if label else 1e10 for label in data["y"]]
        yield fit("FIT-12", f"{family}-rare", data, sample_weight=rare)
        yield fit("FIT-12", f"{family}-huge-l2", data, l2=1e8)
        yield fit("FIT-16", f"{family}-one-row", data, X_new=[[0.4, -1.2]])
        far = [[60.0, -90.0], [-60.0, 90.0], [300.0, 0.0], [0.0, -300.0]]
        yield fit("FIT-16", f"{family}-tails", data, X_new=far)
        yield fit("FIT-16", f"{family}-overflow", data, X_new=[[1e6, 0.0], [-1e6, 0.0]])
        for gap in (1e-4, 1e-6):
            near = rows_of(data, lambda a, b, gap=gap: [a, round(a + gap * b, 10)])
            yield fit("FIT-15", family, near)
        barely = rows_of(data, lambda a, b: [a, round(a + 2e-7 * b, 10)])
        yield Case(
            "FIT-14", f"{family}-barely-independent", "fit", barely, {"value": {"aliased": []}}
        )
        for name, change in DEPENDENT.items():
            for clause in ("FIT-13", "FIT-14"):
                yield fit(clause, f"{family}-{name}", rows_of(data, change))
    yield fit("FIT-12", "softmax-tiny-l2", column([1, 2, 4, 5, 7, 9], [0, 0, 1, 1, 2, 2]), l2=1e-9)
    everyday = rows_of(BINARY, lambda a, b: [round(45 + 8 * a), round(0.3 + b / 20, 3)])
    yield fit("FIT-9", "everyday-age-and-share", everyday)
    yield fit("FIT-9", "everyday-age-and-share-l2", everyday, l2=0.01)
    yield fit("FIT-9", "offset-dwarfs-spread", rows_of(SIX_ROWS, lambda a: [a + 1e11]))
    yield fit("FIT-12", "outlier", column([-1, 0, 1, 2, 3, 1e6], [0, 1, 0, 1, 1, 1]))
    for overlap in (1e-4, 1e-6, 1e-8):
        x = [0.0, 0.2, 0.4, 0.5 + overlap, 0.5, 0.6, 0.8, 1.0]
        yield fit("REF-3", "binary", column(x, [0] * 4 + [1] * 4))
    x = [0.0, 0.3, 0.50001, 0.5, 0.7, 1.00001, 1.0, 1.4]
    yield fit("REF-3", "softmax", column(x, [0, 0, 0, 1, 1, 1, 2, 2]))


DEPENDENT: dict[str, Callable[..., Row]] = {
    "constant": lambda a, b: [7.0, a, b],
    "zeros": lambda a, b: [a, 0.0, b],
    "rounded-total": lambda a, b: [a, b, round(a + b, 2)],
    "two-units": lambda a, b: [a, round(1.8 * a + 32, 3), b],
}


def separated() -> Iterator[Case]:
    flag: dict[str, Any] = {
        "X": [[a, float(i in (1, 14)), b] for i, (a, b) in enumerate(BINARY["X"])]
    }
    flag["y"] = [1 if row[1] else label for row, label in zip(flag["X"], BINARY["y"])]
    split = {**BINARY, "y": [int(b > 0) for _, b in BINARY["X"]]}
    named = {
        "two-rows": (column([0, 1], [0, 1]), "complete", [0]),
        "tie": (column([1, 2, 3, 3, 4, 5], [0, 0, 0, 1, 1, 1]), "quasi-complete", [0]),
        "narrow-gap": (column([0, 0.5, 0.500001, 1], [0, 0, 1, 1]), "complete", [0]),
        "timestamps": (column([1.7e9 + t for t in (0, 5, 9, 20)], [1, 1, 0, 0]), "complete", [0]),
        "tiny-unit": (column([1e-12, 2e-12, 3e-12], [0, 1, 1]), "complete", [0]),
        "rare-flag": (flag, "quasi-complete", [1]),
        "one-of-two-columns": (split, "complete", [1]),
        "softmax": (column([1, 2, 3, 4, 5, 6], [0, 0, 1, 1, 2, 2]), "complete", [0]),
        "softmax-one-apart": (column([1, 2, 3, 4, 9], [0, 1, 0, 1, 2]), "quasi-complete", [0]),
    }
    for name, (data, kind, columns) in named.items():
        yield fit("REF-1", name, data)
        expect = {"refused": ["separation"], "details": {"separation": kind, "columns": columns}}
        yield Case("REF-2", name, "fit", data, expect)
    yield fit("REF-1", "with-twin-columns", rows_of(split, lambda a, b: [a, a, b]))
    yield fit("REF-1", "no-intercept", column([1, -2, 3], [1, 0, 1]), fit_intercept=False)


def malformed() -> Iterator[Case]:
    good = {"X": [[0.0, 1.0], [0.0, 1.0], [1.0, 3.0], [1.0, 3.0], [2.0, 1.0], [2.0, 1.0]]}
    X, y = good["X"], [0, 1, 0, 1, 0, 1]
    cells = {"nan": nan, "infinite": inf, "null": None, "text": "abc"}
    bad: dict[str, dict[str, Any]] = {
        **{
            f"{name}-cell": {"X": [*X[:5], [2.0, cell]], "X_new": X} for name, cell in cells.items()
        },
        **{f"{name}-new-cell": {"X_new": [[cell, 1.0]]} for name, cell in cells.items()},
        "short-row": {"X": [*X[:5], [2.0]], "X_new": X},
        "long-row": {"X": [*X[:5], [2.0, 1.0, 5.0]], "X_new": X},
        "short-new-row": {"X_new": [[1.0]]},
        "long-new-row": {"X_new": [[1.0, 2.0, 3.0]]},
        "too-few-labels": {"y": y[:5]},
        "too-many-labels": {"y": [*y, 0]},
        "no-rows": {"X": [], "y": []},
        "one-class": {"y": [1] * 6},
        "one-class-l2": {"y": [0] * 6, "l2": 1.0},
        "nan-label": {"y": [*y[:5], nan]},
        "negative-weight": {"sample_weight": [1, 1, 1, 1, 1, -0.5]},
        "nan-weight": {"sample_weight": [1, 1, nan, 1, 1, 1]},
        "infinite-weight": {"sample_weight": [1, 1, inf, 1, 1, 1]},
        "too-few-weights": {"sample_weight": [1, 1, 1, 1, 1]},
        "no-weight": {"sample_weight": [0] * 6},
        "class-without-weight": {"sample_weight": y},
        "negative-l2": {"l2": -0.01},
        "nan-l2": {"l2": nan},
        "negative-l1": {"l1": -0.01},
    }
    for name, change in bad.items():
        yield Case("REF-4", name, "fit", {"X": X, "y": y, **change}, {"refused": ["input"]})


def settings() -> Iterator[Case]:
    for family, data in FAMILIES.items():
        for steps in (1, 2):
            yield fit("REF-5", family, data, max_iter=steps)
    yield fit("REF-5", "l1", BINARY, max_iter=1, l1=0.01)
    for threshold in (0.0, 0.2, 0.4, 0.7, 1.0):
        yield fit("DEC-1", "threshold", BINARY, threshold=threshold)
    yield fit("DEC-1", "tie", column([-1, -1, 1, 1], [0, 1, 0, 1]))
    yield fit("DEC-1", "softmax", THREE)
