"""Firth's method and profile likelihood, against closed forms and a brute-force search."""

import numpy as np
import pytest
import statsmodels.api as sm
from oracles import simulate
from scipy import optimize, special, stats

import minilogreg as mlr

PROMISE = 1e-8
X, y = simulate(1, 80, 3)
X = X * [1, 1e3, 1e-2] + [0, 5e3, 1]
A = sm.add_constant(X)


def column(summary, name):
    return np.array([getattr(term, name) for term in summary.terms])


def log_likelihood(theta, A, y, firth):
    z = A @ theta
    information = A.T @ (A * (special.expit(z) * special.expit(-z))[:, None])
    plain = special.log_expit(np.where(y, z, -z)).sum()
    return plain + np.linalg.slogdet(information)[1] / 2 if firth else plain


@pytest.mark.parametrize(
    ("firth", "x", "labels"),
    [
        (False, X[:, 0], y),
        (False, [1, 2, 3, 4, 4.001, 5, 6, 9], [0, 0, 0, 1, 0, 1, 1, 1]),
        (True, X[:, 0], y),
        (True, [1, 2, 3, 4, 5, 6, 7, 8], [0, 0, 0, 0, 1, 1, 1, 1]),
    ],
)
def test_profile_limits_are_where_the_likelihood_has_fallen_by_the_quantile(firth, x, labels):
    A = sm.add_constant(np.array(x, float))
    summary = mlr.LogisticRegression(firth=firth).fit(A[:, 1:], labels).summary(ci="profile")
    best = column(summary, "coef")
    for j, term in enumerate(summary.terms):
        for limit in (term.ci_low, term.ci_high):

            def fall(other, j=j, limit=limit):
                at_limit = log_likelihood(np.insert([other], j, limit), A, labels, firth)
                return 2 * (log_likelihood(best, A, labels, firth) - at_limit)

            grid = np.linspace(-1, 1, 801) * (5 * abs(limit) + 1)
            k = np.argmin([fall(other) for other in grid])
            least = optimize.minimize_scalar(fall, grid[k - 1 : k + 2], tol=1e-12).fun
            assert least == pytest.approx(stats.chi2.ppf(0.95, 1), rel=1e-7)


@pytest.mark.parametrize("far", [[1e6, 0], [1e5, 1e5], [1e8, 1e8]])
def test_firth_is_not_held_by_one_far_out_row(far):
    near, labels = simulate(2, 150, 2, strength=3)
    rest = sm.Logit(labels, sm.add_constant(near)).fit(disp=False).params
    rows = [*near.tolist(), far], [*labels, int(rest[1:] @ far > 0)]
    model = mlr.LogisticRegression(firth=True).fit(*rows)
    # That row is certain at this maximum, so it adds nothing to the likelihood or to XᵀWX.
    best = optimize.minimize(
        lambda theta: -log_likelihood(theta, sm.add_constant(near), labels, True),
        rest,
        method="Nelder-Mead",
        options={"xatol": 1e-7, "fatol": 1e-13},
    )
    assert [*model.intercept_, *model.coef_[0]] == pytest.approx(best.x, abs=1e-6)


def test_firth_with_a_far_out_row_among_separated_ones():
    rows = [[-3, 1], [-2, 0], [-1, 2], [1, 1], [2, 0], [3, 2], [1e8, 1e8]]
    model = mlr.LogisticRegression(firth=True).fit(rows, [0, 0, 0, 1, 1, 1, 1])
    # It alone sets one direction, so its leverage is 1 and it gets (1 + ½) / (1 + 1).
    assert model.predict_proba(rows)[-1][1] == pytest.approx(0.75, abs=1e-6)


def test_firth_adds_a_half_to_each_cell_of_a_two_by_two_table():
    model = mlr.LogisticRegression(firth=True).fit([[0], [0], [1]], [0, 1, 1], [7, 2, 5])
    assert model.intercept_[0] == pytest.approx(np.log(2.5 / 7.5), abs=1e-9)
    assert model.coef_[0][0] == pytest.approx(np.log(5.5 / 0.5) - np.log(2.5 / 7.5), abs=1e-9)


@pytest.mark.parametrize("labels", [y, X[:, 0] > 0])
def test_firth_solves_the_modified_score_equations(labels):
    p = mlr.LogisticRegression(firth=True).fit(X, labels).predict_proba(X)[:, 1]
    leverage = (np.linalg.qr(A * np.sqrt(p * (1 - p))[:, None])[0] ** 2).sum(axis=1)
    assert np.abs(np.linalg.qr(A)[0].T @ (labels - p + leverage * (0.5 - p))).max() < 1e-8


def test_firth_on_many_rows_solves_the_modified_score_equations():
    X, y = simulate(16, 3000, 4, strength=3)
    p = mlr.LogisticRegression(firth=True).fit(X, y).predict_proba(X)[:, 1]
    A, v = np.c_[np.ones(3000), X], p * (1 - p)
    covariance = np.linalg.inv(A.T @ (A * v[:, None]))
    leverage = v * ((A @ covariance) * A).sum(axis=1)
    assert np.abs(A @ covariance @ A.T @ (y - p + leverage * (0.5 - p))).max() <= PROMISE
