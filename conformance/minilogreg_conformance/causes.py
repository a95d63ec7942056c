"""Grouping failures by cause. A cause is named only if it gives the same wrong answers."""

from __future__ import annotations

import contextlib
import math
import re
import struct
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any, NamedTuple

from .answers import Result, judge_answer
from .checks import as_asked, offered_by, run_vector
from .conventions import CONVENTIONS, bearing_on
from .implementation import Implementation
from .judge import ORDINARY, SINGLE
from .protocol import CAPABILITY_OF, NotAsked, Refused
from .recipes import has_recipe
from .runner import Run
from .specification import CLAUSES

# A wrong number is reproduced by one that is this much nearer to it than the right one is.
NEARER = 100
# A fault must give this share of its wrong answers, and an option fail this share of its checks.
MOSTLY = 0.75
SEVERAL = 3  # Fewer agreeing answers than this could be chance.
_COMPARED = {"proba", "coef", "intercept", "std_err"}


class Cause(NamedTuple):
    words: str
    failures: list[Result]


def causes_of(run: Run) -> list[Cause]:
    """Return the run's failures in groups, those that withhold the lowest level first."""
    left, causes = run.failures, []
    for finder in (_by_convention, _by_fault, _by_symptom, _by_option, _by_clause):
        candidates = list(finder(run, left)) if left else []
        while True:
            ids = set(map(id, left))
            candidates = [
                Cause(c.words, [r for r in c.failures if id(r) in ids]) for c in candidates
            ]
            best = max(candidates, key=lambda cause: len(cause.failures), default=None)
            if not (best and best.failures):
                break
            causes.append(best)
            ids -= set(map(id, best.failures))
            left = [result for result in left if id(result) in ids]
    return sorted(causes, key=lambda cause: min(r.bars or 4 for r in cause.failures))


def _answered(results: list[Result]) -> list[Result]:
    """Return the results of single calls that were answered or refused."""
    return [r for r in results if "expect" in r.vector and r.got is not None]


def _by_convention(run: Run, failures: list[Result]) -> Iterator[Cause]:
    """Judge the same answers again, under each convention that bears on them."""
    tested, answered = run.implementation, _answered(run.results)
    # Which penalty is always on cannot be told from stored answers.
    for name in sorted(set(CONVENTIONS) - tested.conventions - {"always_penalised"}):
        single, declared = name == "single_precision", tested.conventions | {name}
        fitting: list[Result] = []
        clashing: list[Result] = []
        for result in answered:
            vector = result.vector
            if single:
                bears = bool(result.miss) and _is_single(result.miss[0])
            else:
                bears = "under" in vector and name in bearing_on(
                    vector["op"], vector["args"], declared
                )
            if bears:
                with contextlib.suppress(NotAsked):
                    asked, offered = as_asked(vector, declared), offered_by(tested, result.needed)
                    again = judge_answer(asked, result.got, offered, SINGLE if single else ORDINARY)
                    (clashing if again.failed else fitting).append(result)
        telling = [result for result in fitting if result.failed and (single or not result.short)]
        if len(telling) >= max(SEVERAL, len(clashing)) and (
            single or not any(map(_is_right, clashing))
        ):
            advice = f'If that is meant, declare the convention "{name}"'
            yield Cause(f"These are the answers of {CONVENTIONS[name]}. {advice}", fitting)


def _is_right(result: Result) -> bool:
    return result.outcome == "passed" or result.short


def _is_single(x: Any) -> bool:
    """Say whether a number fills a single's digits and no more, which 0.5 and 0 do not."""
    if not (isinstance(x, float) and 1e-30 < abs(x) < 1e30):
        return False
    return struct.unpack("f", struct.pack("f", x))[0] == x and math.frexp(x)[0] * 2**12 % 1 != 0


def _by_fault(run: Run, failures: list[Result]) -> Iterator[Cause]:
    """Run the catalogued faults. One that is wrong where the adapter is right is ruled out."""
    try:
        from .faults import FAULTS, faulty
    except ImportError:  # They need numpy and mpmath.
        return
    tested, failing = run.implementation, sorted(_answered(failures), key=size_of)
    right = [r for r in _answered(run.results) if _is_right(r) and not has_recipe(r.vector)]
    ruled_out = {r.vector.get("catches") for r in right if not r.short}
    for fault in FAULTS.values():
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


def size_of(result: Result) -> tuple[bool, int]:
    """Return a key that puts the shortest call first, and a recipe last."""
    return has_recipe(result.vector), len(repr(result.vector.get("args")))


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


def _grouped(failures: list[Result], words: Callable[[Result], str]) -> Iterator[Cause]:
    for said in filter(None, dict.fromkeys(map(words, failures))):
        yield Cause(said, [result for result in failures if words(result) == said])


def _by_symptom(run: Run, failures: list[Result]) -> Iterator[Cause]:
    def symptom(result: Result) -> str:
        expect = result.vector.get("expect", {})
        if result.outcome == "timed out":
            return "It does not answer in time"
        if result.outcome == "crashed":
            return "It crashes" + "".join(re.findall(r" \([^()]+, line \d+\)$", result.message))
        if result.outcome == "wrong" and "separation" in expect.get("refused", ()):
            return "" if isinstance(result.got, Refused) else "It fits separated rows"
        # A lost tail is short by the same tolerances, but has no digits at all.
        if result.short and (result.digits or 0) > 4:
            return "It has the digits of levels 1 and 2, but not those of level 3"
        return ""

    return _grouped(failures, symptom)


def _by_option(run: Run, failures: list[Result]) -> Iterator[Cause]:
    asked = [r for r in _answered(run.results) if "value" in r.vector["expect"]]
    names = sorted({name for r in failures for name in r.needed} - set(CAPABILITY_OF.values()))
    for chosen in (set(group) for size in (1, 2) for group in combinations(names, size)):
        using = [result for result in asked if chosen <= result.needed]
        failing = [result for result in using if result.failed and not result.short]
        clauses = {result.vector["clause"] for result in failing}
        if len(clauses) > 1 and len(failing) >= max(SEVERAL, MOSTLY * len(using)):
            words = f"Of the {len(using)} checks with {' and '.join(sorted(chosen))}"
            yield Cause(f"{words}, {len(failing)} fail", failing)


def _by_clause(run: Run, failures: list[Result]) -> Iterator[Cause]:
    def title(result: Result) -> str:
        clause = CLAUSES[result.vector["clause"]]
        return f"It breaks {clause.id} ({clause.title})"

    return _grouped(failures, title)
