"""A check, its outcome, and the running of one vector."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from .fits import judge_fit
from .identities import IDENTITIES
from .implementation import Implementation
from .judge import TAU, Judge, Wrong, entry
from .protocol import (
    CAPABILITY_OF,
    Crashed,
    Lost,
    Refused,
    TimedOut,
    Unsupported,
    UsageError,
    decode,
    encode,
    mapped,
    plain,
    with_defaults,
)
from .specification import CLAUSES

VECTORS = Path(__file__).with_name("vectors")
FAILURES = ("wrong", "refused", "crashed", "timed out")
OUTCOMES = ("passed", *FAILURES, "unsupported")

Vector = dict[str, Any]


class Result(NamedTuple):
    vector: Vector
    outcome: str
    message: str = ""
    got: Any = None
    digits: float | None = None
    lost: bool = False  # The adapter hung, or its process had to be stopped.
    known: str = ""  # The reason given for a known failure.

    @property
    def failed(self) -> bool:
        return self.outcome in FAILURES


class Check(NamedTuple):
    """A vector or a property. `run` takes an implementation, and whether to shrink a failure."""

    id: str
    clause: str
    run: Callable[[Implementation, bool], Result]


def run_vector(vector: Vector, implementation: Implementation, shrink: bool = False) -> Result:
    judge, got = Judge(), None
    try:
        implementation.require({CLAUSES[vector["clause"]].capability} - {""})
        implementation.require({"diagnosis"} if vector["clause"] == "REF-2" else set())
        if "identity" in vector:
            IDENTITIES[vector["identity"]](implementation.call, judge, **vector["args"])
        else:
            got = implementation.call(vector["op"], **vector["args"])
            _judge_answer(judge, got, vector, implementation)
        judge.finish()
    except Refused as refusal:
        return _judge_refusal(refusal, vector)
    except Unsupported as reason:
        return Result(vector, "unsupported", str(reason))
    except Wrong as fault:
        return Result(vector, "wrong", str(fault), got, judge.digits)
    except Crashed as crash:
        return Result(vector, "crashed", str(crash), lost=isinstance(crash, Lost))
    except TimedOut as delay:
        return Result(vector, "timed out", str(delay), lost=True)
    return Result(vector, "passed", digits=judge.digits)


def _judge_answer(judge: Judge, got: Any, vector: Vector, implementation: Implementation) -> None:
    op, expect = vector["op"], vector["expect"]
    tau = 10.0**-implementation.digits
    if "value" not in expect:
        raise Wrong(f"answered, expected a refusal of kind {expect['refused'][0]}")
    want = expect["value"]
    if op == "fit":
        args = with_defaults(op, vector["args"])
        judge_fit(judge, got, args, expect, implementation.capabilities, tau)
    elif op == "inference":
        given = [key for key in want if not isinstance(got, dict) or key in got]
        for key in given:
            allowed = mapped(expect["tolerance"][key], lambda bound: bound * tau / TAU)
            judge.nested(key, entry(got, key), want[key], allowed)
        if not given:
            raise Unsupported(f"gives no {', '.join(want)}")
    elif "ulps" in expect:
        judge.close("the result", got, want, expect["ulps"] * math.ulp(want))
    else:
        judge.nested("the result", got, want, expect.get("tolerance", 0.0))


def _judge_refusal(refusal: Refused, vector: Vector) -> Result:
    expect = vector.get("expect", {})
    if refusal.kind not in expect.get("refused", ()):
        return Result(vector, "refused", f"refused as {refusal}")
    for key, want in expect.get("details", {}).items():
        if key not in refusal.details:
            return Result(vector, "unsupported", f"its refusal gives no {key}")
        if plain(refusal.details[key]) != want:
            said = f"{key} is {refusal.details[key]!r}, expected {want!r}"
            return Result(vector, "wrong", said, refusal.details)
    return Result(vector, "passed")


def read_vectors(path: Path) -> list[Vector]:
    try:
        vectors = decode(json.loads(path.read_text(encoding="utf-8-sig")))
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read vectors from {path}: {error}") from None
    if not (isinstance(vectors, list) and all(map(_is_vector, vectors))):
        raise UsageError(f"{path} is not a list of vectors; give a file that --save wrote")
    return vectors


def _is_vector(item: Any) -> bool:
    if not (isinstance(item, dict) and "id" in item and isinstance(item.get("args"), dict)):
        return False
    is_call = item.get("op") in ["fit", *CAPABILITY_OF] and isinstance(item.get("expect"), dict)
    return item.get("clause") in [*CLAUSES] and (is_call or item.get("identity") in [*IDENTITIES])


def format_vectors(vectors: list[Vector]) -> str:
    """Return JSON with a short vector on one line, and a long one on a line for each part."""
    return "[\n" + ",\n".join(_laid_out(encode(vector), "") for vector in vectors) + "\n]\n"


def _laid_out(value: Any, indent: str) -> str:
    line = json.dumps(value, ensure_ascii=False)
    if len(line) < 240 or not isinstance(value, dict):
        return line
    inner = indent + " "
    parts = [f'{inner}"{key}": {_laid_out(item, inner)}' for key, item in value.items()]
    return "{\n" + ",\n".join(parts) + f"\n{indent}}}"


def fixed_vectors() -> list[Vector]:
    """Return the suite's vectors, in the order of the clauses."""
    vectors = [vector for path in sorted(VECTORS.glob("*.json")) for vector in read_vectors(path)]
    order = list(CLAUSES)
    return sorted(vectors, key=lambda vector: order.index(vector["clause"]))


def vector_checks(vectors: list[Vector]) -> list[Check]:
    return [Check(v["id"], v["clause"], partial(run_vector, v)) for v in vectors]
