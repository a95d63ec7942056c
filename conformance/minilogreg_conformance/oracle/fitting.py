"""The oracle's fit: Newton's method on an active set, in a well-conditioned basis."""

from __future__ import annotations

import contextlib
from itertools import combinations
from typing import Any

import numpy as np

from ..judge import EPSILON
from ..protocol import Refused
from ..rows import weighted_rows
from .functions import Array, Surface, log_softmax, plain_coding, shares_of, softmax, with_ones
from .likelihood import Likelihood
from .separation import separation

# Between rounding level and 1e-7 the specification leaves aliasing open.
ALIASED_BELOW = 1e-10
# Newton's method squares its error, so a step that moves no score by this much ends at rounding.
LAST_MOVE = 1e-7
FEW_ROWS = 100
# On separated rows each Newton step adds about 1 to some margin, so these steps saturate it.
FEW_STEPS = 40
SATURATED = 25.0


class Fit:
    """The optimum of checked data. `theta` has (intercept, coefficients…) for every class."""

    def __init__(
        self,
        l2: float = 0.0,
        l1: float = 0.0,
        fit_intercept: bool = True,
        max_iter: int | None = None,
        penalty_factor: Any = None,
        firth: bool = False,
        **data: Any,
    ) -> None:
        self.rows = rows = weighted_rows(data)
        self.classes, self.fit_intercept = rows.classes, fit_intercept
        self.X, self.y = np.asarray(rows.X, float), np.array(rows.y)
        self.shares, self.offset = shares_of(rows.weights, 0), np.array(rows.offset, float)
        self._choose_basis(bool(l2 or l1))
        self.coding = plain_coding(len(self.classes))
        if len(self.classes) > 2 and not l1:
            # Orthonormal columns that sum to zero leave the L2 penalty as it is.
            self.coding = np.linalg.svd(self.coding - 1 / len(self.classes))[0][:, :-1]
        factors = np.asarray(penalty_factor or np.ones(self.X.shape[1]), float)
        self.ridge = l2 * factors @ self.basis[1:] ** 2 if l2 else np.zeros(self.basis.shape[1])
        if firth:
            self.optimum = self.surface(self.likelihood(firth=True).highest_maximum())
        else:
            free = [j for j, f in enumerate(factors * (l2 + l1)) if not f and j not in self.aliased]
            self.optimum = self._unless_separated(free, l1 * factors @ self.basis[1:], max_iter)
        self.centred_theta = self.coding @ self.optimum.phi @ self.basis.T
        self.theta = self.uncentred(self.centred_theta)
        if len(self.classes) > 2:
            shifted = np.append(True, factors * l1 == 0)
            self.theta[:, shifted] -= self.theta[:, shifted].mean(axis=0)

    def _choose_basis(self, penalised: bool) -> None:
        self.centres = (self.X[0] + self.shares @ (self.X - self.X[0])) * self.fit_intercept
        centred = with_ones(self.X - self.centres)
        self.scales = np.abs(centred).max(axis=0)
        self.scales[self.scales == 0] = 1.0
        self.aliased = [] if penalised else self._aliased(centred / self.scales)
        columns = range(not self.fit_intercept, len(self.scales))
        # `basis` maps a row of φ to an intercept at the centres and coefficients in raw units.
        self.basis = np.diag(1 / self.scales)[:, [j for j in columns if j - 1 not in self.aliased]]
        self.design = centred @ self.basis
        if not penalised:
            self.design, triangle = np.linalg.qr(self.design)
            self.basis = self.basis @ np.linalg.inv(triangle)

    def _unless_separated(self, free: list[int], lasso: Array, max_iter: int | None) -> Surface:
        """The exact verdict is slow on many rows, where a finished, unsaturated fit stands in."""
        if free and len(self.y) > FEW_ROWS:
            with contextlib.suppress(Refused, np.linalg.LinAlgError), np.errstate(all="ignore"):
                found = self._minimise(lasso, max_iter or FEW_STEPS)
                if found.log_p.min() > -SATURATED:
                    return found
        if free:
            self._refuse_separation(free)
        return self._minimise(lasso, max_iter or 2000)

    def likelihood(self, firth: bool) -> Likelihood:
        return Likelihood(self.design, self.y, np.array(self.rows.weights), self.offset, firth)

    def uncentred(self, rows: Array) -> Array:
        """Move the intercepts, along the last axis, from the centres to the origin."""
        moved = rows.copy()
        moved[..., 0] -= rows[..., 1:] @ self.centres
        return moved

    def reported(self, rows: Array) -> dict[str, Array]:
        """Return `intercept` and `coef` in the protocol's shape, from a row for every class."""
        rows = rows[1:] if len(self.classes) == 2 else rows
        return {"intercept": rows[:, 0], "coef": rows[:, 1:]}

    def result(self, X_new: Any, offset_new: Any = None) -> dict[str, Any]:
        scores = with_ones(np.asarray(X_new, float) - self.centres) @ self.centred_theta.T
        scores[:, -1] += offset_new or 0.0
        return {
            "classes": self.classes,
            "aliased": self.aliased,
            **self.reported(self.theta),
            "proba": softmax(scores),
            "log_proba": log_softmax(scores),
            "scores": scores[:, 1] if len(self.classes) == 2 else scores,
        }

    def _aliased(self, scaled: Array) -> list[int]:
        span = scaled[:, : int(self.fit_intercept)] / np.sqrt(len(scaled))
        aliased = []
        for j, column in enumerate(scaled.T[1:]):
            rest = column - span @ (span.T @ column)
            rest -= span @ (span.T @ rest)
            rounding = 16 * EPSILON * np.linalg.norm(self.X[:, j] / self.scales[j + 1])
            if np.linalg.norm(rest) <= ALIASED_BELOW * np.linalg.norm(column) + rounding:
                aliased.append(j)
            else:
                span = np.column_stack([span, rest / np.linalg.norm(rest)])
        return aliased

    def _refuse_separation(self, columns: list[int]) -> None:
        def verdict(chosen: Any) -> str | None:
            design = with_ones(self.X[:, list(chosen)], self.fit_intercept)
            distinct = dict.fromkeys(zip(map(tuple, design.tolist()), self.y.tolist()))
            rows, labels = zip(*distinct)
            return separation(rows, labels, len(self.classes))

        kind = verdict(columns)
        if kind:
            few = (subset for size in (1, 2) for subset in combinations(columns, size))
            cause = next((subset for subset in few if verdict(subset) == kind), columns)
            raise Refused("separation", separation=kind, columns=list(cause))

    def surface(self, phi: Array) -> Surface:
        phi = phi.reshape(self.coding.shape[1], -1)
        return Surface(self.design, self.y, self.shares, self.coding, self.ridge, phi, self.offset)

    def _minimise(self, lasso: Array, steps: int) -> Surface:
        """Minimise over the non-zero parameters, with their signs fixed; then free one more."""
        lasso = np.tile(lasso, self.coding.shape[1])
        here, signs = self.surface(np.zeros_like(lasso)), np.zeros_like(lasso)
        for _ in range(steps):
            free = (signs != 0) | (lasso == 0)
            step = np.zeros_like(lasso)
            step[free] = _newton_step(here, free, lasso * signs, damped=lasso.any())
            moves = self.design @ (self.coding @ step.reshape(here.phi.shape)).T
            settled = np.all(np.ptp(moves, axis=1) <= LAST_MOVE * (1 + np.ptp(here.scores, axis=1)))
            here = self._descend(here, step, lasso, signs)
            earlier, signs = signs, np.sign(here.phi.ravel()) * (lasso > 0)
            if settled and np.array_equal(earlier, signs):
                slope = here.gradient()
                excess = np.where(free, 0.0, np.abs(slope) - lasso * (1 + 1e-11))
                if not np.any(excess > 0):
                    return here
                signs[excess.argmax()] = -np.sign(slope[excess.argmax()])
        raise Refused("convergence", f"no optimum after {steps} steps")

    def _descend(self, here: Surface, step: Array, lasso: Array, signs: Array) -> Surface:
        """Stop at the first change of sign, and halve until the objective is no worse."""
        phi = here.phi.ravel()
        crossing = step * signs < 0
        reach = np.full_like(phi, np.inf)
        reach[crossing] = -phi[crossing] / step[crossing]
        length = reach.min(initial=1.0)
        ceiling = (here.value + lasso @ np.abs(phi)) * (1 + 1e-11)
        while True:
            trial = np.where(reach <= length, 0.0, phi + length * step)
            there = self.surface(trial)
            if there.value + lasso @ np.abs(trial) <= ceiling or not length:
                return there
            length /= 2


def _newton_step(here: Surface, free: Array, pull: Array, damped: bool) -> Array:
    """Under L1 a shift common to the classes has no curvature, so a little is lent to it."""
    curvature = here.hessian()[np.ix_(free, free)]
    units = np.sqrt(np.diag(curvature))
    balanced = curvature / np.outer(units, units) + 1e-10 * damped * np.eye(len(units))
    return -np.linalg.solve(balanced, (here.gradient() + pull)[free] / units) / units
