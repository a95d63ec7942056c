"""The summed likelihood of two classes, for Firth's method and for profile limits."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..protocol import Refused
from .functions import Array

MOST_STEPS = 200
STARTS = 25  # Steps towards the plain fit, which take a separated row's score to about 25.


class Likelihood(NamedTuple):
    design: Array
    y: Array
    weights: Array
    offset: Array
    firth: bool

    def value(self, phi: Array) -> float:
        margins = (self.design @ phi + self.offset) * (2 * self.y - 1)
        penalty = np.linalg.slogdet(self._terms(phi)[2])[1] / 2 if self.firth else 0.0
        return float(penalty - self.weights @ np.logaddexp(0.0, -margins))

    def _terms(self, phi: Array) -> tuple[Array, Array, Array]:
        """Return each row's p and s·p·(1 − p), and the information."""
        z = self.design @ phi + self.offset
        up, down = np.logaddexp(0.0, -z), np.logaddexp(0.0, z)
        w = self.weights * np.exp(-up - down)
        return np.exp(-up), w, self.design.T * w @ self.design

    def _derivatives(self, phi: Array) -> tuple[Array, Array]:
        """Return the gradient, and a positive curvature: minus the Hessian, where that is one."""
        X, (p, w, information) = self.design, self._terms(phi)
        slope = self.weights * (self.y - p) @ X
        if not self.firth:
            return slope, information
        # With these rows, uᵢ·uⱼ = xᵢᵀI⁻¹xⱼ.
        U = np.linalg.solve(np.linalg.cholesky(information), X.T).T
        leverages = w * (U * U).sum(axis=1)
        moves = np.einsum("i,ia,ib,ij->jab", w * (1 - 2 * p), U, U, X)
        bend = X.T * (leverages * (1 - 6 * p * (1 - p))) @ X - np.einsum("jab,kab", moves, moves)
        curvature = information - bend / 2
        concave = np.linalg.eigvalsh(curvature)[0] > 0
        return slope + leverages * (0.5 - p) @ X, curvature if concave else information

    def _step(self, phi: Array, directions: Array) -> tuple[Array, bool]:
        """Take Newton's step within these directions, halved as needed. Say if it was the last."""
        slope, curvature = self._derivatives(phi)
        within = directions.T @ curvature @ directions
        step = directions @ np.linalg.solve(within, slope @ directions)
        move, here = np.abs(self.design @ step).max(), self.value(phi)
        while not self.value(phi + step) >= here - 1e-12 * abs(here) and step.any():
            step /= 2
        return phi + step, bool(move < 1e-10 * (1 + np.abs(self.design @ phi).max()))

    def maximum(self, phi: Array, directions: Array) -> Array:
        for _ in range(MOST_STEPS):
            phi, last = self._step(phi, directions)
            if last:
                return phi
        raise Refused("convergence")

    def highest_maximum(self) -> Array:
        """Firth's objective is not concave, so climb from each step towards the plain fit."""
        every = np.eye(self.design.shape[1])
        start, found = np.zeros(len(every)), []
        for _ in range(STARTS):
            try:
                found.append(self.maximum(start, every))
                start, last = self._replace(firth=False)._step(start, every)
            except (Refused, np.linalg.LinAlgError):
                break
            if last:
                break
        return max(found, key=self.value)

    def held(self, phi: Array, contrast: Array, value: float) -> Array:
        """Return the maximum among the points where contrast·φ = value, starting near `phi`."""
        ridge = np.linalg.solve(self._terms(phi)[2], contrast)
        start = phi + ridge * (value - contrast @ phi) / (contrast @ ridge)
        return self.maximum(start, np.linalg.svd(contrast[None])[2][1:].T)

    def limit(self, top: Array, contrast: Array, reach: float, drop: float) -> Array:
        """Return where the profile has fallen by `drop`. `reach` is Wald's guess, with its sign."""
        phi, floor = top, self.value(top) - drop
        for _ in range(MOST_STEPS):
            phi = self.held(phi, contrast, contrast @ phi + reach)
            slope = self._derivatives(phi)[0] @ contrast / (contrast @ contrast)
            reach = (floor - self.value(phi)) / slope
            if abs(reach) < 1e-11 * abs(contrast @ (phi - top)):
                return phi
        raise Refused("convergence")
