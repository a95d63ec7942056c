"""Judging a fit: against the expected optimum, and by conditions recomputed from its result."""

from __future__ import annotations

import math
from itertools import repeat
from operator import mul, sub
from typing import Any

from .judge import TAU, Judge, Precision, Wrong, budget, entry, numbers, sized
from .rows import classes_of, weighted_rows


def judge_fit(
    judge: Judge,
    got: Any,
    args: dict[str, Any],
    expect: dict[str, Any],
    offered: frozenset[str],
    precision: Precision,
) -> None:
    want, also = expect["value"], expect.get("also", ())
    if "classes" in want and "labels" in offered:
        judge.equal("classes", entry(got, "classes"), want["classes"])
    if "aliased" in want:
        judge.equal("aliased", entry(got, "aliased"), want["aliased"])
    if "model" in expect:
        logs = _log_probabilities(expect["model"], args)
        want = {**want, "proba": [list(map(math.exp, row)) for row in logs]}
    if "proba" not in want:
        return
    proba = _judge_probabilities(judge, entry(got, "proba"), want["proba"], also, precision)
    if "predicted" in also:
        _judge_labels(judge, entry(got, "predicted"), proba, args)
    # The digits of a fit are those of its probabilities, so the rest count none.
    judge.finish()
    if "scores" in also:
        _judge_scores(got, logs, precision.tau)
    if "coefficients" not in offered:
        return
    theta = _reported_rows(got, args)
    if "coef" in want:
        _judge_coefficients(theta, want, expect["tolerance"], precision.tau / TAU)
    if "optimal" in also:
        _Problem(args, precision, "penalised_intercept" in also).judge_optimality(theta)
    if "centred" in also:
        _Problem(args, precision, False).judge_zero_sums(theta)


def _log_probabilities(model: dict[str, Any], args: dict[str, Any]) -> list[list[float]]:
    """Score the new rows by the optimum that a vector stores."""
    logs = []
    for row, offset in zip(args["X_new"], args["offset_new"] or repeat(0.0)):
        x = [1.0, *map(sub, row, model["centres"])]
        scores = [math.fsum([offset, *map(mul, w, x)]) for w in model["theta"]]
        scores = [0.0] * (len(scores) == 1) + scores
        top = max(scores)
        total = math.log(math.fsum([math.exp(z - top) for z in scores]))
        logs.append([z - top - total for z in scores])
    return logs


def _judge_probabilities(
    judge: Judge, got: Any, want: list[list[float]], also: Any, precision: Precision
) -> list[list[float]]:
    floor = 1e-300 if "tails" in also and not precision.slack else 1e-6
    rows = []
    for i, row in enumerate(sized(got, len(want), "proba")):
        rows.append(numbers(row, len(want[i]), f"proba[{i}]"))
        for k, p in enumerate(want[i]):
            q = max(p, floor)
            allowed = q * budget(q, precision.tau) + precision.complement
            judge.close(f"proba[{i}][{k}]", row[k], p, allowed, scale=q)
    return rows


def _judge_scores(got: Any, logs: list[list[float]], tau: float) -> None:
    judge = Judge()
    allowed = [[tau * max(1.0, -log) for log in row] for row in logs]
    judge.nested("log_proba", entry(got, "log_proba"), logs, allowed)
    for i, given in enumerate(sized(entry(got, "scores"), len(logs), "scores")):
        many = len(logs[i]) > 2
        scores = numbers(given if many else [0.0, given], len(logs[i]), f"scores[{i}]")
        for k in range(1, len(scores)):
            place = f"scores[{i}]" + (f"[{k}], less the first class's," if many else "")
            bound = allowed[i][k] + allowed[i][0]
            judge.close(place, scores[k] - scores[0], logs[i][k] - logs[i][0], bound)
    judge.finish()


def _judge_labels(judge: Judge, got: Any, proba: list[list[float]], args: dict[str, Any]) -> None:
    classes = classes_of(args)
    for i, (label, row) in enumerate(zip(sized(got, len(proba), "predicted"), proba)):
        if len(classes) == 2:
            right = [classes[row[1] >= args["threshold"]]]
        else:
            right = [name for name, p in zip(classes, row) if p == max(row)]
        if label not in right:
            judge.equal(f"predicted[{i}], beside the probabilities {row},", label, right[0])


def _reported_rows(got: Any, args: dict[str, Any]) -> list[list[float]]:
    """Return (intercept, coefficients…) for each row of the model."""
    classes = len(classes_of(args))
    count = classes if classes > 2 else 1
    intercepts = numbers(entry(got, "intercept"), count, "intercept")
    return [
        [intercepts[k], *numbers(row, len(args["X"][0]), f"coef[{k}]")]
        for k, row in enumerate(sized(entry(got, "coef"), count, "coef"))
    ]


def _name(k: int, j: int) -> str:
    return f"coef[{k}][{j - 1}]" if j else f"intercept[{k}]"


def _judge_coefficients(
    theta: list[list[float]], want: dict[str, Any], allowed: dict[str, Any], slack: float
) -> None:
    judge = Judge()
    many = len(theta) > 1
    shifts = [sum(column) / len(theta) if many else 0.0 for column in zip(*theta)]
    for k, row in enumerate(theta):
        right = [want["intercept"][k], *want["coef"][k]]
        bounds = [allowed["intercept"][k], *allowed["coef"][k]]
        for j, value in enumerate(row):
            place = _name(k, j) + (", less the classes' mean," if many else "")
            judge.close(place, value - shifts[j], right[j], slack * bounds[j])
    judge.finish()


class _Problem:
    """The rows of a fit that have weight, with the columns centred as the tolerances need."""

    def __init__(self, args: dict[str, Any], precision: Precision, penalised_ones: bool) -> None:
        rows = weighted_rows(args)
        heaviest = max(rows.weights)
        total = math.fsum(s / heaviest for s in rows.weights)
        self.shares = [s / heaviest / total for s in rows.weights]
        self.rows = [[1.0, *row] for row in rows.X]
        self.labels, self.offset = rows.y, rows.offset
        factors = [penalised_ones, *(args["penalty_factor"] or [1.0] * len(rows.X[0]))]
        self.l2, self.l1 = ([args[name] * f for f in factors] for name in ("l2", "l1"))
        self.tau, self.epsilon = precision.tau, precision.epsilon
        self.has_intercept = args["fit_intercept"]
        self.columns = [list(column) for column in zip(*self.rows)]
        for column in self.columns[1:] if self.has_intercept and not penalised_ones else ():
            # Measured from a member of the column, a constant column is exactly 0.
            offsets = [x - column[0] for x in column]
            mean = math.fsum(s * x for s, x in zip(self.shares, offsets))
            column[:] = [x - mean for x in offsets]

    def leeway(self, j: int, w: float) -> float:
        """Return Δ: a change in one coefficient that is within the budget of every score."""
        return self.tau * (abs(w) + 1 / (max(map(abs, self.columns[j])) or 1.0))

    def residuals(self, theta: list[list[float]], i: int) -> list[tuple[float, float]]:
        """Return row i's residual for each row of the model, with the error that it may have."""
        products = [[self.offset[i], *map(mul, row, self.rows[i])] for row in theta]
        size = max(sum(map(abs, terms)) for terms in products)
        if not math.isfinite(size):
            raise Wrong(f"the coefficients give row {i} an infinite score")
        scores = [0.0] * (len(theta) == 1) + [math.fsum(terms) for terms in products]
        top = max(scores)
        powers = [math.exp(z - top) for z in scores]
        total = math.fsum(powers)
        powers[self.labels[i]] = 0.0
        powers[self.labels[i]] = -math.fsum(powers)
        rounding = 2 * (len(theta[0]) + 1) * self.epsilon * size
        found = [power / total for power in powers[-len(theta) :]]
        return [(r, abs(r) * (budget(abs(r), self.tau) + rounding)) for r in found]

    def judge_optimality(self, theta: list[list[float]]) -> None:
        by_class = list(zip(*(self.residuals(theta, i) for i in range(len(self.rows)))))
        for k, row in enumerate(theta):
            if not self.has_intercept and row[0] != 0:
                raise Wrong(f"intercept[{k}] is {row[0]!r}, where none is fitted", row[0], 0.0)
            residuals, errors = (list(map(mul, self.shares, part)) for part in zip(*by_class[k]))
            for j in range(0 if self.has_intercept else 1, len(row)):
                slope = math.fsum(map(mul, residuals, self.columns[j])) + self.l2[j] * row[j]
                slope = _least_subgradient(slope, row[j], self.l1[j])
                allowed = math.fsum(map(mul, errors, map(abs, self.columns[j])))
                allowed += self.tau * self.l1[j] + self.l2[j] * self.leeway(j, row[j])
                if abs(slope) > allowed:
                    raise Wrong(
                        f"{_name(k, j)} is not optimal: at {row[j]!r} the objective's slope is"
                        f" {slope:.3g}, expected 0 ± {allowed:.2g}",
                        slope,
                        0.0,
                    )

    def judge_zero_sums(self, theta: list[list[float]]) -> None:
        for j, column in enumerate(zip(*theta)):
            allowed = self.leeway(j, max(map(abs, column)))
            if not self.l1[j] and abs(sum(column)) > allowed:
                what = f"the coefficients of column {j - 1}" if j else "the intercepts"
                said = f"the sum of {what} is {sum(column)!r}, expected 0 ± {allowed:.2g}"
                raise Wrong(said, sum(column), 0.0)


def _least_subgradient(slope: float, w: float, l1: float) -> float:
    """Return the slope of the objective with its L1 term, where at a kink it is nearest to 0."""
    if w:
        return slope + math.copysign(l1, w)
    return math.copysign(max(0.0, abs(slope) - l1), slope)
