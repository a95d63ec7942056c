"""Naming the cause of failures: a convention or a catalogued fault that gives the same answers."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from .answers import Result, judge_answer
from .checks import as_asked, offered_by, run_vector
from .conventions import CONVENTIONS, bearing_on
from .implementation import Implementation
from .judge import ORDINARY, SINGLE
from .protocol import NotAsked, Refused
from .recipes import has_recipe
from .runner import Run

NEARER = 100  # A number reproduces a wrong one if it is this much nearer than the right one is.
MOSTLY = 0.75  # The share of its own wrong answers that a fault must reproduce.
SEVERAL = 3  # Fewer agreeing answers than this could be chance.
_COMPARED = {"proba", "coef", "intercept", "std_err"}


class Cause(NamedTuple):
    words: str
    failures: list[Result]


def answered(results: list[Result]) -> list[Result]:
    """Return the results of single calls that were answered or refused."""
    return [r for r in results if "expect" in r.vector and r.got is not None]


def size_of(result: Result) -> tuple[bool, int]:
    """Return a key that puts the shortest call first, and a recipe last."""
    return has_recipe(result.vector), len(repr(result.vector.get("args")))


def _is_right(result: Result) -> bool:
    return result.outcome == "passed" or result.short


def by_convention(run: Run, failures: list[Result]) -> Iterator[Cause]:
    """Judge the same answers again. A convention that makes a right one wrong is ruled out."""
    tested = run.implementation
    # Which penalty is always on cannot be told from stored answers.
    for name in sorted(set(CONVENTIONS) - tested.conventions - {"always_penalised"}):
        judged = [(r, _passes_under(name, r, tested)) for r in answered(run.results)]
        fitting = [result for result, passes in judged if passes]
        clashing = [result for result, passes in judged if passes is False]
        # An answer that is only short of digits is no sign of another formula.
        telling = [r for r in fitting if r.failed and (name == "single_precision" or not r.short)]
        if len(telling) >= max(SEVERAL, len(clashing)) and not any(map(_is_right, clashing)):
            advice = f'If that is meant, declare the convention "{name}"'
            yield Cause(f"These are the answers of {CONVENTIONS[name]}. {advice}", fitting)


def _passes_under(name: str, result: Result, tested: Implementation) -> bool | None:
    """Say whether an answer would pass under one more convention; None if it has no bearing."""
    vector, declared = result.vector, tested.conventions | {name}
    if name == "single_precision":
        bears, precision = bool(result.miss) and _is_single(result.miss[0]), SINGLE
    else:
        bearing = bearing_on(vector["op"], vector["args"], declared) if "under" in vector else []
        bears, precision = name in bearing, tested.ordinary
    if not bears:
        return None
    try:
        asked, offered = as_asked(vector, declared), offered_by(tested, result.needed)
        return not judge_answer(asked, result.got, offered, precision).failed
    except NotAsked:
        return None


def _is_single(x: Any) -> bool:
    """Say whether a number fills a single's digits and no more, which 0.5 and 0 do not."""
    if not (isinstance(x, float) and 1e-30 < abs(x) < 1e30):
        return False
    return struct.unpack("f", struct.pack("f", x))[0] == x and math.frexp(x)[0] * 2**12 % 1 != 0


def by_fault(run: Run, failures: list[Result]) -> Iterator[Cause]:
    """Run the catalogued faults. One that is wrong where the adapter is right is ruled out."""
    try:
        from .faults import FAULTS, faulty
    except ImportError:  # They need numpy and mpmath.
        return
    tested, failing = run.implementation, sorted(answered(failures), key=size_of)
    right = [r for r in answered(run.results) if _is_right(r) and not has_recipe(r.vector)]
    ruled_out = {r.vector.get("catches") for r in right if not r.short}
    for fault in FAULTS.values():
        # The faults are written for the specification's own conventions.
        if fault.name in ruled_out or tested.conventions:
            continue
        suspect = Implementation(faulty(fault.name), digits=tested.digits, level=tested.level)
        ours = [result for result in failing if result.vector["op"] in fault.ops]
        # Most faults are dismissed by a few of the vectors that were chosen to show them.
        named = [r for r in ours if r.vector.get("catches") == fault.name]
        telling = (named or [r for r in ours if r.vector["clause"] == fault.clause])[:SEVERAL]
        if not any(_is_reproduced(r, run_vector(r.vector, suspect)) for r in telling):
            continue
        others = ((r, run_vector(r.vector, suspect)) for r in right if r.vector["op"] in fault.ops)
        if any(its.outcome == "wrong" and not (r.short and its.short) for r, its in others):
            continue
        pairs = [(result, run_vector(result.vector, suspect)) for result in ours]
        explained = [result for result, its in pairs if _is_reproduced(result, its)]
        if len(explained) >= MOSTLY * sum(its.outcome in ("wrong", "refused") for _, its in pairs):
            words = f"These are the answers of the fault {fault.name}. {fault.description}"
            yield Cause(words.rstrip("."), explained)


def _is_reproduced(result: Result, other: Result) -> bool:
    if other.outcome != result.outcome or not _agree(result.got, other.got):
        return False
    if not (result.miss and other.miss):
        return result.miss == other.miss
    (given, right), mimic = result.miss, other.miss[0]
    if result.message.split(" is ")[0] != other.message.split(" is ")[0]:
        return False
    if isinstance(given, float) and isinstance(mimic, float) and math.isfinite(given - right):
        return bool(abs(given - mimic) * NEARER <= abs(given - right))
    return repr(given) == repr(mimic)


def _agree(a: Any, b: Any) -> bool:
    """Say whether two answers are the same to ordinary precision, in the parts that both have."""
    if isinstance(a, Refused) and isinstance(b, Refused):
        return a.kind == b.kind
    if isinstance(a, dict) and isinstance(b, dict):
        return all(_agree(a[key], b[key]) for key in a.keys() & b.keys() & _COMPARED)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_agree, a, b))
    if isinstance(a, (int, float)) and isinstance(b, (int, float)) and a == a:
        return math.isclose(a, b, rel_tol=ORDINARY.tau, abs_tol=ORDINARY.tau)
    return repr(a) == repr(b) or a is None
