"""The special functions against their formulas in mpmath, and at their limits."""

from math import copysign, inf, isnan, nan, ulp

import mpmath as mp
import pytest

from minilogreg import reference as special

SCORES = [
    sign * z for z in (0.0, 1e-20, 0.3, 0.9, 1.5, 20.0, 50.0, 700.0, 800.0) for sign in (1, -1)
]
SHARES = [1e-300, 0.1, 0.25, 0.4, 0.5 - 1e-12, 0.5 + 1e-9, 0.75, 0.9, 1 - 2**-53]
ROWS = [[2.0], [0.0, -50.0], [1.0, 3.0, 2.0], [1000.0, 1000.0, 999.0], [-900.0, -inf, -901.0]]


@pytest.fixture(autouse=True)
def _enough_digits_for_the_naive_formulas():
    with mp.workdps(400):
        yield


def close(got, exact):
    """No function here makes more than four roundings, of at most an ulp each."""
    return got == exact or abs(got - exact) <= 4 * ulp(float(exact))


def sigma(z):
    return 1 / (1 + mp.exp(-z))


def test_functions_of_a_score():
    for z in SCORES:
        assert close(special.sigmoid(z), sigma(z))
        assert close(special.sigmoid_derivative(z), sigma(z) * (1 - sigma(z)))
        assert close(special.log1pexp(z), mp.log(1 + mp.exp(z)))
        assert close(special.log_sigmoid(z), mp.log(sigma(z)))
        for y in (0, 0.25, 1):
            exact = -y * mp.log(sigma(z)) - (1 - y) * mp.log(1 - sigma(z))
            assert close(special.binary_cross_entropy(z, y), exact)


def test_functions_of_a_probability():
    for p in SHARES:
        exact = p / (1 - mp.mpf(p))
        assert close(special.odds(p), exact)
        assert close(special.logit(p), mp.log(exact))


def test_logit_is_odd_about_a_half():
    for k in range(16, 33):
        assert special.logit(k / 64) == -special.logit(1 - k / 64)


def test_functions_of_several_scores():
    for row in ROWS:
        total = sum(map(mp.exp, row))
        assert close(special.logsumexp(row), mp.log(total))
        for k, z in enumerate(row):
            p = mp.exp(z) / total
            assert close(special.softmax(row)[k], p)
            assert close(special.log_softmax(row)[k], mp.log(p))
            assert close(special.categorical_cross_entropy(row, k), -mp.log(p))


def test_limits():
    assert [special.odds(0.0), special.odds(1.0)] == [0.0, inf]
    assert [special.logit(0.0), special.logit(1.0)] == [-inf, inf]
    assert [special.binary_cross_entropy(inf, y) for y in (0, 1)] == [inf, 0.0]
    assert [special.logsumexp(row) for row in ([], [-inf, -inf], [inf, inf])] == [-inf, -inf, inf]
    assert special.softmax([inf, 0.0]) == [1.0, 0.0]
    assert copysign(1.0, special.categorical_cross_entropy([3.0], 0)) == 1.0


def test_outside_the_domain_is_nan():
    for p in (-0.1, 1.1, nan):
        assert isnan(special.odds(p))
        assert isnan(special.logit(p))
        assert isnan(special.binary_cross_entropy(1.0, p))
    for label in (-1, 2):
        assert isnan(special.categorical_cross_entropy([0.0, 1.0], label))
    assert isnan(special.logsumexp([nan, inf]))
    assert all(map(isnan, special.softmax([inf, inf])))
