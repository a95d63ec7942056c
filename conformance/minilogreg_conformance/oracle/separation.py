"""The verdict on separation, by linear programming in exact integers.

A solver in floating point has a tolerance, and so cannot tell a slight overlap from none.
"""

from __future__ import annotations

from collections.abc import Sequence


def separation(design: Sequence[Sequence[float]], y: Sequence[int], n_classes: int) -> str | None:
    """Return "complete", "quasi-complete", or None if an optimum exists.

    Let A hold the margins, as linear forms in θ. No direction separates if and only if Aᵀλ = 0 for
    some λ ≥ 1 (Stiemke). None raises every margin if and only if it does for some λ ≥ 0 that sums
    to 1 (Gordan).

    >>> separation([[1, 0], [1, 1], [1, 1]], [0, 0, 1], 2)
    'quasi-complete'
    """
    columns = [_as_integers(column) for column in zip(*design)]
    pairs = [(i, other) for i, own in enumerate(y) for other in range(n_classes) if other != own]
    forms = [
        [column[i] * ((y[i] == k) - (other == k)) for i, other in pairs]
        for k in range(1, n_classes)
        for column in columns
    ]
    if _has_non_negative_solution([[*form, -sum(form)] for form in forms]):
        return None
    sums_to_one = [1] * (len(pairs) + 1)
    tied = _has_non_negative_solution([*([*form, 0] for form in forms), sums_to_one])
    return "quasi-complete" if tied else "complete"


def _as_integers(column: Sequence[float]) -> list[int]:
    ratios = [float(x).as_integer_ratio() for x in column]
    common = max(denominator for _, denominator in ratios)
    return [numerator * (common // denominator) for numerator, denominator in ratios]


def _has_non_negative_solution(system: list[list[int]]) -> bool:
    """Run the first phase of the simplex method on rows [coefficients…, right side].

    Pivoting is fraction-free, and Bland's rule ensures that it ends.
    """
    rows = [row if row[-1] >= 0 else [-x for x in row] for row in system]
    shortfall = [sum(column) for column in zip(*rows)]
    basis = [len(shortfall) + i for i in range(len(rows))]
    divisor = 1
    while rows and shortfall[-1]:
        entering = next((j for j, gain in enumerate(shortfall[:-1]) if gain > 0), None)
        if entering is None:
            return False
        leaving, *others = (i for i, row in enumerate(rows) if row[entering] > 0)
        for i in others:
            gap = rows[i][-1] * rows[leaving][entering] - rows[leaving][-1] * rows[i][entering]
            if (gap, basis[i]) < (0, basis[leaving]):
                leaving = i
        pivot_row, pivot = rows[leaving], rows[leaving][entering]
        for row in [*rows, shortfall]:
            if row is not pivot_row:
                factor = row[entering]
                row[:] = [(x * pivot - factor * p) // divisor for x, p in zip(row, pivot_row)]
        basis[leaving], divisor = entering, pivot
    return True
