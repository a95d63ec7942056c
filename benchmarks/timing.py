"""Clocks: interleaved repeats, the pass that fits are measured in, and whole processes."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from operator import mul
from time import perf_counter
from typing import Any, NamedTuple

from .checks import require
from .rows import Row

Work = Callable[[], Any]


class Timed(NamedTuple):
    seconds: float
    answer: Any


@dataclass
class Trial:
    seed: int
    effort: float

    def race(self, *works: Work, seconds: float, rounds: int = 3) -> list[Timed]:
        """Run the works in turn, round after round. Return each one's least time and last answer.

        Taking turns gives them the same share of any disturbance, and a disturbance only adds time.
        """
        results = [Timed(float("inf"), None)] * len(works)
        deadline = perf_counter() + seconds * self.effort
        done = 0
        while done < max(rounds * self.effort, 1) or perf_counter() < deadline:
            for k, work in enumerate(works):
                start = perf_counter()
                answer = work()
                results[k] = Timed(min(perf_counter() - start, results[k].seconds), answer)
            done += 1
        return results


Case = Callable[[Trial], list[Row]]


def dense_pass(X: Any) -> Work:
    """Return the work of Xw by rows and Xᵀr by columns.

    The columns have floats of their own, in order in memory. Sharing the rows' floats would make
    the pass slower on large data, and so flatter every figure.
    """
    rows, columns = X.tolist(), X.T.tolist()
    w = [1 / (j + 1) for j in range(len(columns))]

    def work() -> list[float]:
        r = [sum(map(mul, row, w)) for row in rows]
        return [sum(map(mul, column, r)) for column in columns]

    return work


def sparse_pass(X: Any) -> Work:
    """Return the work of Xw and Xᵀr over the non-zeros."""
    rows, columns = (list(zip(M.rows, M.data)) for M in (X.tolil(), X.T.tolil()))
    columns = [(places, values) for places, values in columns if places]
    w = [1 / (j + 1) for j in range(X.shape[1])]

    def work() -> list[float]:
        r = [sum(map(mul, values, map(w.__getitem__, places))) for places, values in rows]
        return [sum(map(mul, values, map(r.__getitem__, places))) for places, values in columns]

    return work


def process(*command: object, status: int = 0) -> Work:
    """Return the work of running a program. Its answer is standard output, or error if it fails."""

    def work() -> str:
        done = subprocess.run(list(map(str, command)), capture_output=True, check=False)
        errors = done.stderr.decode()
        require(done.returncode == status, f"exit status {done.returncode}: {errors[-300:]}")
        return errors if status else done.stdout.decode()

    return work


def our_command(*arguments: object, status: int = 0) -> Work:
    return process(sys.executable, "-m", "minilogreg", *arguments, status=status)
