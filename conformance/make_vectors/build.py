"""From cases to vectors: the value from mpmath, and the fault that each vector catches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np
from minilogreg_conformance.answers import Vector, judge_answer
from minilogreg_conformance.checks import as_asked, format_vectors, needs_of, offered_by, run_vector
from minilogreg_conformance.expectations import (
    EVERY_CONVENTION,
    vector_for,
    with_conventions,
    without_negative_zeros,
)
from minilogreg_conformance.faults import FAULTS, faulty
from minilogreg_conformance.implementation import Implementation
from minilogreg_conformance.judge import SINGLE, Precision
from minilogreg_conformance.levels import level_of
from minilogreg_conformance.protocol import Crashed, Refused, mapped
from minilogreg_conformance.specification import CLAUSES

from . import coincidences, fits, functions, large, options, statistics
from .cases import Case

SOURCES = [
    *(functions.special, functions.special_values, functions.linear_algebra, functions.objective),
    *(fits.hard, fits.ordinary, fits.penalised, fits.awkward),
    *(fits.separated, fits.malformed, fits.settings, statistics.inference, statistics.metrics),
    *(statistics.edges, statistics.averages, options.scores_and_weights, options.binomial),
    *(options.firth, options.inference, options.use, options.together),
    *(large.many_rows, large.repeated_rows, large.many_classes_and_columns, large.many_new_rows),
    *(large.inference, large.metrics, coincidences.labels, coincidences.shapes_and_types),
    *(coincidences.special_values, coincidences.metrics, large.with_options, large.functions),
]


def examples() -> Iterator[Case]:
    """Yield the specification's examples. Where one prints no number, the print is the rule."""
    for clause in CLAUSES.values():
        op, args, printed = clause.example()
        expect = None
        if clause.id in ("LIN-4", "REF-2", "REF-4"):
            kind = printed.pop("refused")
            expect = {"refused": [kind], **({"details": printed} if printed else {})}
        elif clause.id in ("NUM-12", "MET-7"):
            expect = {"value": printed, **({"refused": ["input"]} if clause.id == "MET-7" else {})}
        elif clause.id == "USE-1":
            expect = {"also": ["unchanged"]}
        yield Case(clause.id, "example", op, args, expect)


def named_cases() -> dict[str, Case]:
    """Return the cases by id. Those that share a name are numbered in order."""
    cases = list(chain(examples(), *(source() for source in SOURCES)))
    ids = [f"{case.clause}/{case.name}" for case in cases]
    total, seen = Counter(ids), Counter[str]()
    named = {}
    for name, case in zip(ids, cases):
        seen[name] += 1
        if case.name != "signed-zeros":
            case = case._replace(args=without_negative_zeros(case.args))
        named[f"{name}-{seen[name]}" if total[name] > 1 else name] = case
    return named


def build(case: Case) -> Vector:
    if case.expect is None:
        vector = vector_for(case.clause, case.op, case.args, polish=True, also=case.also)
    else:
        vector = {"clause": case.clause, "op": case.op, "args": case.args, "expect": case.expect}
    needs = {"needs": list(case.needs)} if case.needs else {}
    return {**needs, **with_conventions(vector, EVERY_CONVENTION, polish=True)}


def needs_doubles(vector: Vector) -> bool:
    """Say whether rounding the input to single precision uses a hundredth of its tolerance."""
    oracle, asked = Implementation("oracle", timeout=600), as_asked(vector, frozenset())
    with np.errstate(all="ignore"):
        args = mapped(asked["args"], lambda x: float(np.float32(x)) if isinstance(x, float) else x)
    if "unchanged" in asked["expect"].get("also", ()):
        return False
    try:
        got = oracle.call(asked["op"], **args)
    except Refused as refusal:
        got = refusal
    except Crashed:
        return True
    closer = Precision(*(bound / 100 for bound in SINGLE))
    return judge_answer(asked, got, offered_by(oracle, needs_of(asked)), closer).failed


def caught_by(vector: Vector) -> list[str]:
    """Return the faults that fail this vector: its own clause's, else general ones, else any."""
    candidates = [fault for fault in FAULTS.values() if vector["op"] in fault.ops]
    nearest = [[f for f in candidates if f.clause == c] for c in (vector["clause"], "FIT-1")]
    for group in (*nearest, candidates):
        tried = {fault.name: Implementation(faulty(fault.name), timeout=600) for fault in group}
        caught = [name for name, tested in tried.items() if run_vector(vector, tested).failed]
        if caught:
            return caught
    return []


def files() -> dict[str, str]:
    """Return the text of every file in vectors/, by name."""
    vectors = {name: {"id": name, **build(case)} for name, case in named_cases().items()}
    caught = {name: caught_by(vector) for name, vector in vectors.items()}
    rarity = Counter(fault for faults in caught.values() for fault in faults)
    named: Counter[tuple[str, str]] = Counter()
    areas: dict[str, list[Vector]] = {}
    for clause in CLAUSES:
        for name, vector in vectors.items():
            if vector["clause"] == clause:
                if not caught[name]:
                    raise SystemExit(f"{name} catches no fault; add one, or drop the case")
                # Every fault is named once, and after that a vector names its subtlest catch.
                fault = min(caught[name], key=lambda f: (named[f, clause] > 0, rarity[f]))
                named[fault, clause] += 1
                head = {"id": name, "clause": clause, "level": level_of(name), "catches": fault}
                if level_of(name) < 3 and needs_doubles(vector):
                    head["double"] = True
                areas.setdefault(clause.split("-")[0].lower(), []).append({**head, **vector})
    listing = [f"{f.name} ({f.clause}): {f.description}\n" for f in FAULTS.values()]
    texts = {f"{area}.json": format_vectors(group) for area, group in areas.items()}
    return {**texts, "faults.txt": "".join(sorted(listing))}
