"""The list of faults, and the adapter that commits one."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..oracle.adapter import Oracle
from ..protocol import CAPABILITIES

# A mistake takes the oracle's operation, then the call's arguments.
Mistake = Callable[..., Any]
ORACLE = Oracle()


class Fault(NamedTuple):
    name: str
    clause: str
    ops: list[str]
    description: str
    mistake: Mistake


FAULTS: dict[str, Fault] = {}


def fault(name: str, clause: str, ops: str, description: str, mistake: Mistake) -> None:
    FAULTS[name] = Fault(name, clause, ops.split(), description, mistake)


def formula_fault(name: str, clause: str, op: str, description: str, formula: Mistake) -> None:
    """Register a formula that stands in for the operation altogether."""
    fault(name, clause, op, description, lambda _, **args: formula(**args))


def faulty_function(clause: str, ops: str) -> Callable[[Mistake], Mistake]:
    """Register a function as a fault, under its own name and described by its docstring."""

    def register(mistake: Mistake) -> Mistake:
        fault(mistake.__name__.replace("_", "-"), clause, ops, mistake.__doc__ or "", mistake)
        return mistake

    return register


def changing(**changes: Callable[[dict[str, Any]], Any]) -> Mistake:
    """Return the mistake of answering another call: each argument named is worked out anew."""

    def mistake(right: Mistake, **args: Any) -> Any:
        return right(**{**args, **{name: change(args) for name, change in changes.items()}})

    return mistake


def when(condition: Callable[[dict[str, Any]], Any], mistake: Mistake) -> Mistake:
    """Return the same mistake, made only on the calls that meet a condition."""
    return lambda right, **call: mistake(right, **call) if condition(call) else right(**call)


class Faulty:
    version = ""
    capabilities = CAPABILITIES

    def __init__(self, committed: Fault) -> None:
        self.name = committed.name
        self._fault = committed

    def __getattr__(self, op: str) -> Any:
        right = getattr(ORACLE, op)
        if op not in self._fault.ops:
            return right
        return np.errstate(all="ignore")(partial(self._fault.mistake, right))
