"""A check, the running of one vector, and the files that hold vectors."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from .answers import Result, Vector, judge_answer
from .conventions import under
from .identities import IDENTITIES
from .implementation import Implementation
from .judge import EXACT, SINGLE, Judge, Wrong
from .levels import level_of
from .protocol import (
    CAPABILITY_OF,
    MODEL_FIGURES,
    TERM_FIGURES,
    Crashed,
    Lost,
    NotAsked,
    Refused,
    TimedOut,
    Unsupported,
    UsageError,
    decode,
    encode,
    needs,
)
from .recipes import expanded, has_recipe, is_recipe
from .specification import CLAUSES

VECTORS = Path(__file__).with_name("vectors")
# The parts of a result that are judged unless the adapter lacks them.
_OPTIONAL = ("coefficients", "labels", "covariance", *TERM_FIGURES, *MODEL_FIGURES)
_NEEDED_BY = {"scores": "scores", "predicted": "decisions"}


class Check(NamedTuple):
    """A vector or a property. `run` takes an implementation, and whether to shrink a failure."""

    id: str
    clause: str
    run: Callable[[Implementation, bool], Result]


def run_vector(vector: Vector, implementation: Implementation, shrink: bool = False) -> Result:
    try:
        result = _attempt(vector, implementation)
    except NotAsked as reason:
        return Result(vector, "unsupported", str(reason))
    except Unsupported as reason:
        result = Result(vector, "unsupported", str(reason), gap=str(reason))
    except Crashed as crash:
        result = Result(vector, "crashed", str(crash), lost=isinstance(crash, Lost))
    except TimedOut as delay:
        result = Result(vector, "timed out", str(delay), lost=True)
    bars = 1 if result.gap else result.bars or result.failed * level_of(vector["id"])
    return result._replace(vector=vector, bars=bars * (CLAUSES[vector["clause"]].level == "MUST"))


def as_asked(vector: Vector, conventions: frozenset[str]) -> Vector:
    """Return a vector with its recipes made, and with the expectation of these conventions."""
    return under({**vector, "args": expanded(vector["args"])}, conventions)


def needs_of(asked: Vector) -> frozenset[str]:
    """Return the capabilities and parts that a vector's clause, call and expectation need."""
    expect = asked.get("expect", {})
    needed = {CLAUSES[asked["clause"]].capability} - {""}
    needed |= needs(asked["op"], asked["args"]) if "op" in asked else set()
    needed |= {_NEEDED_BY[word] for word in expect.get("also", ()) if word in _NEEDED_BY}
    return frozenset({*needed, *asked.get("needs", ()), *["diagnosis"] * ("details" in expect)})


def offered_by(implementation: Implementation, needed: frozenset[str]) -> frozenset[str]:
    return frozenset(part for part in _OPTIONAL if not implementation.excuse(needed | {part}))


def _attempt(vector: Vector, implementation: Implementation) -> Result:
    if has_recipe(vector):  # Most adapters are excused from most of these, which are slow to make.
        given = {name: value for name, value in vector["args"].items() if not is_recipe(value)}
        implementation.require(needs_of({**vector, "args": given}))
    asked = as_asked(vector, implementation.conventions)
    needed = needs_of(asked)
    implementation.require(needed)
    if "identity" in vector:
        return _identity(vector, implementation)
    try:
        answer = implementation.call(asked["op"], **asked["args"])
        if "unchanged" in asked["expect"].get("also", ()):
            answer = implementation.arguments_after()
    except Refused as refusal:
        answer = refusal
    judged = cache(partial(judge_answer, asked, answer, offered_by(implementation, needed)))
    # Whatever digits were asked for, the levels keep their own.
    ordinary = implementation.ordinary
    missed = judged(SINGLE if ordinary == SINGLE else EXACT).failed
    short = missed and not judged(ordinary).failed
    bars = 3 if short else missed * level_of(vector["id"])
    return judged(implementation.precision)._replace(bars=bars, short=short, needed=needed)


def _identity(vector: Vector, implementation: Implementation) -> Result:
    judge = Judge()
    try:
        IDENTITIES[vector["identity"]](implementation.call, judge, **vector["args"])
        judge.finish()
    except Refused as refusal:
        return Result(vector, "refused", f"refused as {refusal}")
    except Wrong as fault:
        return Result(vector, "wrong", str(fault), digits=judge.digits)
    return Result(vector, "passed", digits=judge.digits)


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
