"""Judging a fit: against the expected optimum, and by conditions recomputed from its result."""

from __future__ import annotations

import math
from typing import Any

from .judge import EPSILON, TAU, Judge, Wrong, budget, entry, numbers, sized


def judge_fit(
    judge: Judge,
    got: Any,
    args: dict[str, Any],
    expect: dict[str, Any],
    capabilities: frozenset[str],
    tau: float,
) -> None:
    want, also = expect["value"], expect.get("also", ())
    if "classes" in want and "labels" in capabilities:
        judge.equal("classes", entry(got, "classes"), want["classes"])
    if "aliased" in want:
        judge.equal("aliased", entry(got, "aliased"), want["aliased"])
    if "proba" not in want:
        return
    floor = 1e-300 if "tails" in also else 1e-6
    proba = _judge_probabilities(judge, entry(got, "proba"), want["proba"], floor, tau)
    if "predicted" in also:
        _judge_labels(judge, entry(got, "predicted"), proba, args)
    if "coefficients" not in capabilities:
        return
    # The digits of a fit are those of its probabilities, so these count none.
    judge.finish()
    theta = _reported_rows(got, args)
    if "coef" in want:
        _judge_coefficients(theta, want, expect["tolerance"], tau / TAU)
    problem = _Problem(args, tau)
    if "optimal" in also:
        problem.judge_optimality(theta)
    if "centred" in also:
        problem.judge_zero_sums(theta)


def _judge_probabilities(
    judge: Judge, got: Any, want: list[list[float]], floor: float, tau: float
) -> list[list[float]]:
    rows = []
    for i, row in enumerate(sized(got, len(want), "proba")):
        rows.append(numbers(row, len(want[i]), f"proba[{i}]"))
        for k, p in enumerate(want[i]):
            q = max(p, floor)
            judge.close(f"proba[{i}][{k}]", row[k], p, q * budget(q, tau), scale=q)
    return rows


def _judge_labels(judge: Judge, got: Any, proba: list[list[float]], args: dict[str, Any]) -> None:
    classes = sorted(set(args["y"]))
    for i, (label, row) in enumerate(zip(sized(got, len(proba), "predicted"), proba)):
        if len(classes) == 2:
            right = [classes[row[1] >= args["threshold"]]]
        else:
            right = [name for name, p in zip(classes, row) if p == max(row)]
        if label not in right:
            judge.equal(f"predicted[{i}], beside the probabilities {row},", label, right[0])


def _reported_rows(got: Any, args: dict[str, Any]) -> list[list[float]]:
    """Return (intercept, coefficients…) for each row of the model."""
    classes = len(set(args["y"]))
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

    def __init__(self, args: dict[str, Any], tau: float) -> None:
        weights = args["sample_weight"] or [1.0] * len(args["y"])
        kept = [i for i, s in enumerate(weights) if s > 0]
        classes = sorted(set(args["y"]))
        relative = [weights[i] / max(weights) for i in kept]
        total = math.fsum(relative)
        self.shares = [s / total for s in relative]
        self.rows = [[1.0, *args["X"][i]] for i in kept]
        self.labels = [classes.index(args["y"][i]) for i in kept]
        self.l2, self.l1, self.tau = args["l2"], args["l1"], tau
        self.has_intercept = args["fit_intercept"]
        self.columns = [list(column) for column in zip(*self.rows)]
        for column in self.columns[1:] if self.has_intercept else ():
            # Measured from a member of the column, a constant column is exactly 0.
            offsets = [x - column[0] for x in column]
            mean = math.fsum(s * x for s, x in zip(self.shares, offsets))
            column[:] = [x - mean for x in offsets]

    def leeway(self, j: int, w: float) -> float:
        """Return Δ: a change in one coefficient that is within the budget of every score."""
        return self.tau * (abs(w) + 1 / (max(map(abs, self.columns[j])) or 1.0))

    def residuals(self, theta: list[list[float]], i: int) -> list[tuple[float, float]]:
        """Return row i's residual for each row of the model, with the error that it may have."""
        products = [[w * x for w, x in zip(row, self.rows[i])] for row in theta]
        size = max(sum(map(abs, terms)) for terms in products)
        if not math.isfinite(size):
            raise Wrong(f"the coefficients give row {i} an infinite score")
        scores = [0.0] * (len(theta) == 1) + [math.fsum(terms) for terms in products]
        powers = [math.exp(z - max(scores)) for z in scores]
        total = math.fsum(powers)
        powers[self.labels[i]] = 0.0
        powers[self.labels[i]] = -math.fsum(powers)
        rounding = 2 * (len(theta[0]) + 1) * EPSILON * size
        found = [power / total for power in powers[-len(theta) :]]
        return [(r, abs(r) * (budget(abs(r), self.tau) + rounding)) for r in found]

    def judge_optimality(self, theta: list[list[float]]) -> None:
        by_class = list(zip(*(self.residuals(theta, i) for i in range(len(self.rows)))))
        for k, row in enumerate(theta):
            if not self.has_intercept and row[0] != 0:
                raise Wrong(f"intercept[{k}] is {row[0]!r}, where none is fitted")
            for j in range(0 if self.has_intercept else 1, len(row)):
                terms = list(zip(self.shares, by_class[k], self.columns[j]))
                slope = math.fsum(s * r * x for s, (r, _), x in terms)
                allowed = math.fsum(s * error * abs(x) for s, (_, error), x in terms)
                if j:
                    slope = _least_subgradient(slope + self.l2 * row[j], row[j], self.l1)
                    allowed += self.tau * self.l1 + self.l2 * self.leeway(j, row[j])
                if abs(slope) > allowed:
                    raise Wrong(
                        f"not optimal: at {_name(k, j)} = {row[j]!r} the objective's slope is"
                        f" {slope:.3g}, expected 0 ± {allowed:.2g}"
                    )

    def judge_zero_sums(self, theta: list[list[float]]) -> None:
        for j, column in enumerate(zip(*theta)):
            allowed = self.leeway(j, max(map(abs, column)))
            if (j == 0 or not self.l1) and abs(sum(column)) > allowed:
                what = f"the coefficients of column {j - 1}" if j else "the intercepts"
                raise Wrong(f"{what} sum to {sum(column)!r}, expected 0 ± {allowed:.2g}")


def _least_subgradient(slope: float, w: float, l1: float) -> float:
    """Return the slope of the objective with its L1 term, where at a kink it is nearest to 0."""
    if w:
        return slope + math.copysign(l1, w)
    return math.copysign(max(0.0, abs(slope) - l1), slope)
