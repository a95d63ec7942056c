"""Cases for the options of a fit and of inference, alone and together."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from math import inf, nan
from typing import Any

from minilogreg_conformance.combinations import (
    FIT_OPTIONS,
    INFERENCE_OPTIONS,
    also_judged,
    call_with,
    go_together,
)

from .cases import Case, sample, weights
from .fits import BINARY, FAMILIES, SIX_ROWS, THREE, column, fit, rows_of

NEW_ROWS = [[0.0, 0.0], [0.7, 0.0], [-1.5, 2.25], [2.5, -0.4]]
_OLDEST = ("softmax", "weights", "l2", "l1", "no_intercept")


def fit_with(clause: str, name: str, options: Any, seed: int = 0, **changes: Any) -> Case:
    args = {**call_with(options, seed), "X_new": NEW_ROWS}
    if "offset" in options:
        args["offset_new"] = [0.0, 1.0, -0.75, 0.5]
    return Case(clause, name, "fit", {**args, **changes}, also=also_judged(options))


def inference_with(clause: str, name: str, options: Any, seed: int = 0, **changes: Any) -> Case:
    needs = ["inference_aliased"] * ("aliased" in options and clause != "INF-8")
    return Case(clause, name, "inference", {**call_with(options, seed), **changes}, needs=needs)


def together() -> Iterator[Case]:
    """Every pair; every larger set of the commonest options; and nearly all options at once."""
    sets: list[Any] = [*combinations(FIT_OPTIONS, 2)]
    sets += [chosen for size in (3, 4, 5) for chosen in combinations(_OLDEST, size)]
    for seed, options in enumerate(filter(go_together, sets)):
        yield fit_with("FIT-24", "+".join(options), options, seed)
    for name, left_out in {"binary": "softmax labels", "softmax": "offset trials"}.items():
        options = set(FIT_OPTIONS) - {"firth", "balanced", *left_out.split()}
        yield fit_with("FIT-24", f"{name}-everything", options)
    # INF-6 has robust errors with counts.
    sets = [pair for pair in combinations(INFERENCE_OPTIONS, 2) if pair != ("counts", "robust")]
    sets += [("clusters", "strata", "sampling"), ("softmax", "clusters", "strata", "sampling")]
    sets += [("firth", "profile", "counts"), ("offset", "trials", "counts")]
    for seed, options in enumerate(filter(go_together, sets)):
        yield inference_with("INF-16", "+".join(options), options, seed)


def scores_and_weights() -> Iterator[Case]:
    for family, data in FAMILIES.items():
        yield fit("FIT-17", family, data, X_new=NEW_ROWS)
        yield fit("FIT-17", f"{family}-tails", data, X_new=[[150.0, -200.0], [-9e3, 9e3]])
        yield fit("FIT-17", f"awkward-{family}-offset", rows_of(data, lambda a, b: [a + 2000, b]))
        many = ["softmax"] * (family == "softmax")
        for clause, option in [("FIT-18", "class_weights"), ("FIT-18", "balanced")]:
            yield fit_with(clause, f"{family}-{option}", [*many, option], 1)
        yield fit_with("FIT-18", f"{family}-all", [*many, "balanced", "weights", "l2"], 2)
        yield fit_with("FIT-19", family, [*many, "sparse"], 3)
        empty = rows_of(data, lambda a, b: [max(a, 0.0), 0.0, min(b, 0.0)])
        yield fit("FIT-19", f"{family}-empty-column", empty, sparse=True, l2=0.1)
        for penalty in ({"l2": 0.2}, {"l1": 0.15}):
            name = f"{family}-unpenalised-column-{next(iter(penalty))}"
            yield fit("FIT-22", name, data, penalty_factor=[0.0, 2.0], **penalty)
    yield fit("FIT-18", "awkward-extreme", BINARY, class_weight=[1e6, 1.0])
    yield fit("FIT-22", "all-zero", BINARY, l2=0.5, penalty_factor=[0.0, 0.0])
    apart = {"X": [[1, 0.5], [2, -1], [3, 2], [4, 0]], "y": [0, 0, 1, 1]}
    yield fit("FIT-22", "awkward-free-column-separates", apart, l2=0.1, penalty_factor=[0, 1])
    yield fit("FIT-22", "penalised-column-separates", apart, l2=0.1, penalty_factor=[1, 0])


def binomial() -> Iterator[Case]:
    yield fit_with("FIT-20", "plain", ["offset"], 4)
    yield fit("FIT-20", "constant", BINARY, offset=[-3.0] * 15)
    yield fit("FIT-20", "awkward-far", BINARY, offset=weights(9, 15, -30.0, -31.5, -28.0))
    yield fit_with("FIT-21", "plain", ["trials"], 5)
    doses = column([0, 1, 2, 3, 4], [0, 3, 11, 17, 40])
    yield fit("FIT-21", "none-and-all", doses, trials=[10, 20, 25, 20, 40])
    yield fit("FIT-21", "zero-or-one", BINARY, trials=weights(3, 15, 1, 2, 4))
    soft = weights(4, 15, 0, 0.1, 0.35, 0.8, 1)
    yield fit("FIT-21", "soft-labels", BINARY, y=soft, trials=[1] * 15)
    yield fit("FIT-21", "awkward-rare", column([0, 1, 2], [2, 9, 4]), trials=[1e8, 3e8, 5e7])
    yield fit("FIT-21", "awkward-separated", column([0, 1, 2], [0, 2, 5]), trials=[4, 5, 5])
    bad = {
        "nan-offset": {"offset": [0, 0, nan, 0, 0, 0]},
        "infinite-offset": {"offset": [0, 0, inf, 0, 0, 0]},
        "too-few-offsets": {"offset": [0.5] * 5},
        "successes-over-trials": {"y": [0, 1, 3, 0, 1, 2], "trials": [2] * 6},
        "negative-successes": {"y": [0, 1, -1, 0, 1, 2], "trials": [2] * 6},
        "negative-factor": {"l2": 0.1, "penalty_factor": [-1.0]},
        "too-many-factors": {"l2": 0.1, "penalty_factor": [1.0, 1.0]},
        "negative-weight-of-a-label": {"class_weight": [1.0, -0.25]},
    }
    for name, change in bad.items():
        yield Case("REF-4", name, "fit", {**SIX_ROWS, **change}, {"refused": ["input"]})


def firth() -> Iterator[Case]:
    data = {
        "plain": BINARY,
        "complete": column([1, 2, 3, 4, 5, 6], [0, 0, 0, 1, 1, 1]),
        "rare-flag": {
            "X": [[a, float(i in (1, 14))] for i, (a, _) in enumerate(BINARY["X"])],
            "y": [1 if i in (1, 14) else label for i, label in enumerate(BINARY["y"])],
        },
        "awkward-units": rows_of(BINARY, lambda a, b: [round(2000 + 10 * a), round(b * 1e-4, 6)]),
    }
    for name, args in data.items():
        yield fit("FIT-23", name, args, firth=True)
        yield Case("INF-12", name, "inference", {**args, "firth": True})
        yield Case("INF-13", f"{name}-firth", "inference", {**args, "firth": True, "ci": "profile"})
    yield fit("FIT-23", "awkward-twins", rows_of(BINARY, lambda a, b: [a, a, b]), firth=True)
    x, y = [-2, -1.5, -1, -0.5, 0, 0, 0.5, 1, 1.5, 2], [0, 0, 0, 1, 0, 1, 0, 1, 1, 1]
    yield fit("FIT-23", "two-maxima-steep", column([*x * 3, 400], [*y * 3, 1]), firth=True)
    yield fit("FIT-23", "two-maxima-flat", column([*x, 400], [*y, 1]), firth=True)


def inference() -> Iterator[Case]:
    clauses = {
        "aliased": "INF-8",
        "no_intercept": "INF-9",
        "offset": "INF-10",
        "trials": "INF-11",
        "profile": "INF-13",
        "clusters": "INF-14",
        "strata": "INF-14",
    }
    for seed, (option, clause) in enumerate(clauses.items(), 100):
        yield inference_with(clause, option, [option], seed)
    for family, data in FAMILIES.items():
        constant = rows_of(data, lambda a, b: [7.0, a, b, round(a + b, 2)])
        yield Case("INF-8", f"{family}-constant-and-total", "inference", constant)
        yield Case("INF-15", family, "inference", data)
        yield Case("INF-15", f"{family}-robust", "inference", {**data, "robust": True})
    doses = {**column([0, 1, 2, 3, 4], [0, 3, 11, 17, 40]), "trials": [10, 20, 25, 20, 40]}
    yield Case("INF-11", "none-and-all", "inference", doses)
    skewed = column([1, 2, 3, 4, 5, 6, 7, 8], [0, 0, 0, 1, 0, 1, 1, 1])
    yield Case("INF-13", "skewed", "inference", {**skewed, "ci": "profile"})
    # The same two names serve as clusters in every stratum, as in public surveys.
    survey = {"strata": [i // 6 for i in range(30)], "cluster": [i % 2 + 1 for i in range(30)]}
    yield Case("INF-14", "nested", "inference", {**sample(61, 30, 2), **survey})
    names = {"cluster": weights(2, 30, 30, 7, 7, 7, 12, 100, 5)}
    yield Case("INF-14", "uneven", "inference", {**sample(61, 30, 2), **names})


def use() -> Iterator[Case]:
    s = weights(2, 15)
    calls = {"y": [1, 0, 1, 1, 0], "sample_weight": s[:5]}
    scores = [0.3, 0.9, 0.1, 1.0, 0.0]
    given: dict[str, tuple[str, dict[str, Any]]] = {
        "fit": ("fit", {**BINARY, "X_new": NEW_ROWS}),
        "weights": ("fit", {**BINARY, "sample_weight": [*s[:-1], 0]}),
        "softmax": ("fit", THREE),
        "penalties": ("fit", {**BINARY, "l2": 0.1}),
        "lasso": ("fit", {**BINARY, "l1": 0.02}),
        "labels": ("fit", call_with(["labels"], 0)),
        "class-weights": ("fit", call_with(["weights", "class_weights"], 0)),
        "offset": ("fit", call_with(["offset"], 0)),
        "trials": ("fit", call_with(["weights", "trials"], 0)),
        "factors": ("fit", call_with(["penalty_factor"], 0)),
        "inference": ("inference", call_with(["counts"], 0)),
        "log-softmax": ("log_softmax", {"scores": [3.0, 1.0, 2.0]}),
        "logsumexp": ("logsumexp", {"scores": [3.0, 1.0, 2.0]}),
        "solve": ("solve", {"A": [[1.0, 2.0], [3.0, 1.0]], "b": [1.0, 5.0]}),
        "gradient": ("gradient", {**BINARY, "theta": [0.5, 1.0, -1.0], "l2": 0.1}),
        "auc": ("roc_auc_score", {**calls, "scores": scores}),
        "average-precision": ("average_precision_score", {"y": calls["y"], "scores": scores}),
        "log-loss": ("log_loss", {**calls, "proba": [[1 - p, p] for p in scores]}),
        "roc": ("roc_curve", {**calls, "scores": scores}),
    }
    for name, (op, args) in given.items():
        yield Case("USE-1", name, op, args, {"also": ["unchanged"]})
    twins = rows_of(BINARY, lambda a, b: [a, a])
    before = {
        "other-rows": (sample(21, 20), BINARY),
        "more-columns": (sample(23, 25, 3), BINARY),
        "fewer-columns": (sample(21, 14, 1), BINARY),
        "more-classes": (THREE, BINARY),
        "fewer-classes": (BINARY, THREE),
        "other-labels": ({**BINARY, "y": [("a", "b")[k] for k in BINARY["y"]]}, BINARY),
        "weights": ({**BINARY, "sample_weight": s}, BINARY),
        "same-rows-other-outcomes": ({**BINARY, "y": BINARY["y"][::-1]}, BINARY),
        "awkward-aliased": (twins, BINARY),
    }
    for name, (earlier, data) in before.items():
        yield fit("USE-2", name, data, earlier=earlier, X_new=NEW_ROWS)
