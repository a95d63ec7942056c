"""The objective and its optimum, in mpmath."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..oracle.fitting import Fit
from ..oracle.functions import Surface, plain_coding
from ..protocol import mapped
from ..rows import weighted_rows
from .functions import mp, softmax

SOLVED_BELOW = 1e-60  # the gradient
MOST_STEPS = 12
# Past this many rows × parameters², steps take the Hessian in doubles. The gradient decides alone.
SLOW_HESSIAN = 20_000


class Objective:
    """A call's objective, on its columns less `centres`. θ has an entry for each of `places`."""

    def __init__(self, args: dict[str, Any], centres: Any = None) -> None:
        self.rows = rows = weighted_rows(args, mp.one)
        self.classes, self.total = len(rows.classes), mp.fsum(rows.weights)
        self.centres = [mp.mpf(float(c)) for c in centres or [0] * len(rows.X[0])]
        self.design = self.centred(rows.X)
        self.columns = list(zip(*self.design))
        fitted = range(not args["fit_intercept"], len(self.columns))
        self.places = [(k, j) for k in range(self.classes == 2, self.classes) for j in fitted]
        self.factors = [0, *(args.get("penalty_factor") or [1] * len(rows.X[0]))]
        self.ridge, self.lasso = (
            [args.get(name, 0) * self.factors[j] for _, j in self.places] for name in ("l2", "l1")
        )
        self.firth = args.get("firth", False)

    def centred(self, X: Any) -> Any:
        return [[mp.one, *(x - c for x, c in zip(row, self.centres))] for row in X]

    def table(self, theta: Any) -> Any:
        """Return (intercept, coefficients…) for every class."""
        table = [[mp.zero] * len(self.columns) for _ in range(self.classes)]
        for (k, j), value in zip(self.places, theta):
            table[k][j] = value
        return table

    def probabilities(self, theta: Any, design: Any = None, offset: Any = None) -> Any:
        *others, last = self.table(theta)
        if design is None:
            design, offset = self.design, self.rows.offset
        return [
            softmax([*(mp.fdot(w, x) for w in others), mp.fdot(last, x) + shift])
            for x, shift in zip(design, offset or [0] * len(design))
        ]

    def residuals(self, p: Any) -> Any:
        """Return s·r, for each class and row."""
        rows = list(zip(self.rows.weights, p, self.rows.y))
        return [[s * (q[k] - (y == k)) for s, q, y in rows] for k in range(self.classes)]

    def log_likelihood(self, p: Any) -> Any:
        return mp.fdot(self.rows.weights, [mp.log(q[y]) for q, y in zip(p, self.rows.y)])

    def information(self, p: Any, chosen: Any) -> Any:
        places, weights = [self.places[a] for a in chosen], self.rows.weights
        matrix = mp.matrix(len(places))
        for a, (k, j) in enumerate(places):
            for c in {c for c, _ in places}:
                terms = zip(weights, p, self.columns[j])
                weighted = [s * q[k] * ((k == c) - q[c]) * x for s, q, x in terms]
                for b in (b for b, place in enumerate(places) if place[0] == c):
                    matrix[a, b] = mp.fdot(weighted, self.columns[places[b][1]])
        return matrix

    def loss(self, theta: Any, kept: Any = ()) -> Any:
        """Return f. Firth's penalty is on the `kept` entries, whose columns are not aliased."""
        p = self.probabilities(theta)
        gain = mp.log(mp.det(self.information(p, kept))) / 2 if self.firth else 0
        penalty = mp.fdot(self.ridge, [t * t for t in theta]) / 2
        return penalty - (self.log_likelihood(p) + gain) / self.total

    def gradient(self, theta: Any, kept: Any = ()) -> Any:
        if self.firth:
            return [self._slope(theta, a, kept) if a in kept else 0 for a in range(len(theta))]
        residuals = self.residuals(self.probabilities(theta))
        return [
            mp.fdot(residuals[k], self.columns[j]) / self.total + l2 * value
            for (k, j), l2, value in zip(self.places, self.ridge, theta)
        ]

    def _slope(self, theta: Any, a: int, kept: Any) -> Any:
        """Return a central difference, which keeps two thirds of the digits."""
        step = mp.cbrt(mp.eps)
        up, down = (self.loss(_moved(theta, a, by), kept) for by in (step, -step))
        return (up - down) / (2 * step)

    def hessian(self, theta: Any, chosen: Any) -> Any:
        ridge = mp.diag([self.ridge[a] for a in chosen])
        return self.information(self.probabilities(theta), chosen) / self.total + ridge

    def _solver(self, theta: Any, free: list[int], kept: Any) -> Callable[[Any], Any]:
        """Return the function that turns a gradient into Newton's step, near this point."""
        if self.firth:
            step, here = mp.cbrt(mp.eps), self.gradient(theta, kept)
            near = [self.gradient(_moved(theta, a, step), kept) for a in free]
            inverse = mp.matrix([[(g[b] - here[b]) / step for b in free] for g in near]) ** -1
        elif len(self.design) * len(free) ** 2 <= SLOW_HESSIAN:
            inverse = self.hessian(theta, free) ** -1
        else:
            rough = np.linalg.inv(self._in_doubles(theta).hessian()[np.ix_(free, free)])
            return lambda slope: rough @ np.array(slope, float)
        return lambda slope: inverse * mp.matrix(slope)

    def _in_doubles(self, theta: Any) -> Surface:
        coding, first = plain_coding(self.classes), self.places[0][1]
        phi = np.array(theta, float).reshape(coding.shape[1], -1)
        shares = np.array([s / self.total for s in self.rows.weights], float)
        design, ridge = np.array(self.design, float)[:, first:], np.array(self.ridge, float)
        offset = np.array(self.rows.offset, float)
        return Surface(design, self.rows.y, shares, coding, ridge[: phi.shape[1]], phi, offset)

    def polished(self, theta: Any, free: list[int], kept: Any) -> Any:
        """Move the free entries of a near optimum until the optimality conditions prove it."""
        theta, solve = list(theta), self._solver(theta, free, kept) if free else None
        for _ in range(MOST_STEPS):
            pulls = zip(self.gradient(theta, kept), self.lasso, theta)
            slope = [g + l1 * mp.sign(t) for g, l1, t in pulls]
            if not solve or all(abs(slope[a]) < SOLVED_BELOW for a in free):
                held = (a for a, l1 in enumerate(self.lasso) if l1 and a not in free)
                assert all(abs(slope[a]) <= self.lasso[a] + SOLVED_BELOW for a in held)
                return theta
            for a, step in zip(free, solve([slope[a] for a in free])):
                theta[a] -= mp.mpf(step)
        raise ArithmeticError("Newton's method did not converge")


def _moved(theta: Any, a: int, by: Any) -> Any:
    return [*theta[:a], theta[a] + by, *theta[a + 1 :]]


def in_doubles(args: dict[str, Any]) -> dict[str, Any]:
    return dict(mapped(args, lambda x: float(x) if isinstance(x, mp.mpf) else x))


def optimum(args: dict[str, Any]) -> tuple[Objective, Any, list[int], Fit]:
    """Polish the oracle's answer, and return it with the objective on centred columns.

    Also return which entries of θ are free: those not held at 0 by L1, by aliasing, or to fix the
    shift common to the classes.
    """
    start = Fit(**in_doubles(args))
    f = Objective(args, start.centres.tolist())
    table, theta, free = start.centred_theta, [], []
    for a, (k, j) in enumerate(f.places):
        penalised = f.ridge[a] or f.lasso[a]
        theta.append(mp.mpf(float(table[k, j] - (0 if penalised else table[0, j]))))
        if theta[a] if f.lasso[a] else j - 1 not in start.aliased and (k or penalised):
            free.append(a)
    return f, f.polished(theta, free, free), free, start


def uncentred(row: Any, centres: Any) -> Any:
    return [row[0] - mp.fdot(row[1:], centres), *row[1:]]


def _fit(X_new: Any, offset_new: Any, max_iter: Any, **args: Any) -> dict[str, Any]:
    """Return a fit's result, and the `model` that scores any other rows."""
    f, theta, _, start = optimum(args)
    table = f.table(theta)[f.classes == 2 :]
    rows = [uncentred(row, f.centres) for row in table]
    if f.classes > 2:
        means = [mp.fsum(column) / f.classes for column in zip(*rows)]
        shifts = [0 if args["l1"] * factor else mean for mean, factor in zip(means, f.factors)]
        rows = [[value - shift for value, shift in zip(row, shifts)] for row in rows]
    return {
        "classes": start.classes,
        "aliased": start.aliased,
        "intercept": [mp.chop(row[0], 1e-50) for row in rows],
        "coef": [[mp.chop(w, 1e-50) for w in row[1:]] for row in rows],
        "proba": f.probabilities(theta, f.centred(X_new), offset_new),
        "model": {"centres": f.centres, "theta": [[mp.chop(w, 1e-50) for w in r] for r in table]},
    }


OPERATIONS: dict[str, Callable[..., Any]] = {
    "loss": lambda theta, **args: Objective(args).loss(theta),
    "gradient": lambda theta, **args: Objective(args).gradient(theta),
    "hessian": lambda theta, **args: Objective(args).hessian(theta, range(len(theta))).tolist(),
    "fit": _fit,
}
