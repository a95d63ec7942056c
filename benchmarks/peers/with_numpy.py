"""A bare numpy script: no checks, and the target in the last column."""

import sys

import numpy as np


def newton(X: "np.ndarray", y: "np.ndarray") -> "tuple[np.ndarray, np.ndarray]":
    """Return the coefficients, intercept first, and their standard errors."""
    Z = np.column_stack([np.ones(len(X)), X])
    theta = np.zeros(Z.shape[1])
    for _ in range(50):
        p = 1 / (1 + np.exp(-(Z @ theta)))
        hessian = Z.T * (p * (1 - p)) @ Z
        step = np.linalg.solve(hessian, Z.T @ (y - p))
        theta += step
        if np.abs(Z @ step).max() < 1e-8:
            break
    return theta, np.sqrt(np.diag(np.linalg.inv(hessian)))


if __name__ == "__main__":
    data = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
    coef, errors = newton(data[:, :-1], data[:, -1])
    print(np.column_stack([coef, errors, coef / errors]))
    print(*coef.tolist())
