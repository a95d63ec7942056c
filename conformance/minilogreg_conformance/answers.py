"""The outcome of a check, and the judging of one answer against one vector."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from .fits import judge_fit
from .judge import TAU, Judge, Precision, Wrong, entry, number
from .protocol import NotAsked, Refused, mapped, plain, with_defaults

FAILURES = ("wrong", "refused", "crashed", "timed out")
OUTCOMES = ("passed", *FAILURES, "unsupported")

Vector = dict[str, Any]


class Result(NamedTuple):
    vector: Vector
    outcome: str
    message: str = ""
    got: Any = None  # What the adapter returned, or its `Refused`.
    digits: float | None = None
    lost: bool = False  # The adapter hung, or its process had to be stopped.
    known: str = ""  # The reason given for a known failure.
    bars: int = 0  # The lowest level that this result withholds, if any.
    short: bool = False  # The answer is right by the tolerances of levels 1 and 2 alone.
    gap: str = ""  # What the adapter left unanswered, without having declared that it would.
    miss: tuple[Any, ...] = ()  # The first value that was wrong, and the right one.
    needed: frozenset[str] = frozenset()  # The capabilities and parts that the call used.

    @property
    def failed(self) -> bool:
        return self.outcome in FAILURES


def judge_answer(vector: Vector, got: Any, offered: frozenset[str], precision: Precision) -> Result:
    """Judge a result or a refusal. Of a result's optional parts, those `offered` are due."""
    if isinstance(got, Refused):
        return _judge_refusal(got, vector)
    op, expect = vector["op"], vector["expect"]
    judge = Judge(0.0 if op in ("fit", "inference") else precision.slack)
    result = Result(vector, "passed", got=got)
    try:
        if "unchanged" in expect.get("also", ()):
            for name, value in vector["args"].items():
                if isinstance(value, list):
                    judge.equal(f"after the call, {name}", entry(got, name), value)
        elif "at_least" in expect:
            if not number(got, "the result") >= expect["at_least"]:
                raise Wrong(f"the result is {got!r}, expected at least {expect['at_least']!r}")
        elif "value" not in expect:
            raise Wrong(f"answered, expected a refusal of kind {expect['refused'][0]}")
        elif op == "fit":
            judge_fit(judge, got, with_defaults(op, vector["args"]), expect, offered, precision)
        elif op == "inference":
            result = _judge_figures(judge, result, offered, precision)
        else:
            _judge_value(judge, got, expect)
        judge.finish()
    except Wrong as fault:
        result = result._replace(outcome="wrong", message=str(fault), miss=fault.miss)
    return result._replace(digits=judge.digits)


def _judge_value(judge: Judge, got: Any, expect: dict[str, Any]) -> None:
    want = expect["value"]
    if "ulps" in expect:
        judge.close("the result", got, want, expect["ulps"] * math.ulp(want))
    elif isinstance(want, dict):
        for key in want:
            judge.nested(key, entry(got, key), want[key], expect["tolerance"])
    else:
        judge.nested("the result", got, want, expect.get("tolerance", 0.0))


def _judge_figures(
    judge: Judge, result: Result, offered: frozenset[str], precision: Precision
) -> Result:
    got, expect = result.got, result.vector["expect"]
    due = [key for key in expect["value"] if key in offered]
    if not due:
        raise NotAsked(f"declares that it lacks {', '.join(expect['value'])}")
    missing = [key for key in due if isinstance(got, dict) and key not in got]
    for key in due:
        if key not in missing:
            allowed = _scaled(expect["tolerance"][key], key.endswith("p_value"), precision)
            judge.nested(key, entry(got, key), expect["value"][key], allowed)
    gap = f"gives no {', '.join(missing)}" if missing else ""
    if missing == due:
        return result._replace(outcome="unsupported", message=gap, gap=gap)
    return result._replace(gap=gap)


def _scaled(bounds: Any, is_chance: bool, precision: Precision) -> Any:
    return mapped(bounds, lambda b: b * precision.tau / TAU + precision.complement * is_chance)


def _judge_refusal(refusal: Refused, vector: Vector) -> Result:
    expect = vector["expect"]
    if refusal.kind not in expect.get("refused", ()):
        return Result(vector, "refused", f"refused as {refusal}", refusal)
    for key, want in expect.get("details", {}).items():
        if key not in refusal.details:
            return Result(vector, "unsupported", f"its refusal gives no {key}", refusal)
        if plain(refusal.details[key]) != want:
            said = f"{key} is {refusal.details[key]!r}, expected {want!r}"
            return Result(vector, "wrong", said, refusal, miss=(refusal.details[key], want))
    return Result(vector, "passed", got=refusal)
