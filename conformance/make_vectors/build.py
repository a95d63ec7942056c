"""From cases to vectors: the value from mpmath, and the fault that each vector catches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from minilogreg_conformance.checks import Vector, format_vectors, run_vector
from minilogreg_conformance.expectations import vector_for
from minilogreg_conformance.faults import FAULTS, faulty
from minilogreg_conformance.implementation import Implementation
from minilogreg_conformance.specification import CLAUSES

from . import fits, functions, statistics
from .cases import Case

SOURCES = [
    *(functions.special, functions.special_values, functions.linear_algebra, functions.objective),
    *(fits.hard, fits.ordinary, fits.penalised, fits.awkward),
    *(fits.separated, fits.malformed, fits.settings, statistics.inference, statistics.metrics),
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
        yield Case(clause.id, "example", op, args, expect)


def named_cases() -> dict[str, Case]:
    """Return the cases by id. Those that share a name are numbered in order."""
    cases = list(chain(examples(), *(source() for source in SOURCES)))
    ids = [f"{case.clause}/{case.name}" for case in cases]
    total, seen = Counter(ids), Counter[str]()
    named = {}
    for name, case in zip(ids, cases):
        seen[name] += 1
        named[f"{name}-{seen[name]}" if total[name] > 1 else name] = case
    return named


def build(case: Case) -> Vector:
    if case.expect is None:
        return vector_for(case.clause, case.op, case.args, polish=True)
    return {"clause": case.clause, "op": case.op, "args": case.args, "expect": case.expect}


def caught_by(vector: Vector) -> list[str]:
    """Return the faults that fail this vector: its own clause's, else general ones, else any."""
    candidates = [fault for fault in FAULTS.values() if vector["op"] in fault.ops]
    nearest = [[f for f in candidates if f.clause == c] for c in (vector["clause"], "FIT-1")]
    for group in (*nearest, candidates):
        caught = [
            f.name for f in group if run_vector(vector, Implementation(faulty(f.name))).failed
        ]
        if caught:
            return caught
    return []


def files() -> dict[str, str]:
    """Return the text of every file in vectors/, by name."""
    vectors = {name: build(case) for name, case in named_cases().items()}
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
                head = {"id": name, "clause": clause, "catches": fault}
                areas.setdefault(clause.split("-")[0].lower(), []).append({**head, **vector})
    listing = [f"{f.name} ({f.clause}): {f.description}\n" for f in FAULTS.values()]
    texts = {f"{area}.json": format_vectors(group) for area, group in areas.items()}
    return {**texts, "faults.txt": "".join(sorted(listing))}
