"""Firth's method and profile likelihood, against closed forms and a brute-force search."""

import numpy as np
import pytest
import statsmodels.api as sm
from firth_search import SHAPES, Case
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


def coefficients(model):
    return [*model.intercept_, *model.coef_[0]]


def test_the_higher_of_two_maxima():
    x, labels = [1, 1, 11, 0, 1, 8, 0, 1, 2, 1, 1, 0, 2, 1, 4], np.isin(range(15), [3, 10, 11])
    A = sm.add_constant(np.array(x, float))
    ends = [
        -optimize.minimize(lambda theta: -log_likelihood(theta, A, labels, True), start).fun
        for start in ([-1, 0], [1, -3])
    ]
    assert ends[0] < ends[1] - 0.1
    for start in (None, mlr.LogisticRegression(l2=100).fit(A[:, 1:], labels)):
        model = mlr.LogisticRegression(firth=True).fit(A[:, 1:], labels, start=start)
        assert log_likelihood(coefficients(model), A, labels, True) == pytest.approx(ends[1])


# In these, one climb from θ = 0 ends on a lower maximum.
DECEPTIVE = [("skewed", seed) for seed in (72, 112, 197, 250, 289, 500, 509, 526)] + [
    (shape, seed, 40, 5)
    for shape, seed in [("far rows", 80), ("rare flags", 22), ("offset", 119), ("trials", 116)]
]


@pytest.mark.parametrize("draw", DECEPTIVE + [(s, i) for s in SHAPES for i in range(3)], ids=str)
def test_no_search_finds_a_higher_maximum(draw):
    case = Case(*draw)
    model = mlr.LogisticRegression(firth=True).fit(**case.arguments)
    assert case.value(coefficients(model))[0] >= case.highest(starts=60) - 1e-9


@pytest.mark.parametrize("draw", [("skewed", 112), ("skewed", 250), ("separated", 0)], ids=str)
def test_profile_figures_are_those_of_the_highest_branch(draw):
    case = Case(*draw)
    terms = mlr.LogisticRegression(firth=True).fit(**case.arguments).summary(ci="profile").terms
    values, places = case.search()
    top, quantile = values.max(), stats.chi2.ppf(0.95, 1)
    for j, (term, inside) in enumerate(zip(terms, places[2 * (top - values) < quantile].T)):
        assert term.ci_low < inside.min() <= inside.max() < term.ci_high
        falls = [2 * (top - case.highest((j, c))) for c in (term.ci_low, term.ci_high, 0)]
        assert falls == pytest.approx([quantile, quantile, stats.chi2.isf(term.p_value, 1)])


@pytest.mark.parametrize("code", [1e4, 99_999_999])
def test_many_rows_with_a_missing_code_do_not_hold_a_slope_at_zero(code):
    near, labels = simulate(3, 3000, 2, strength=3)
    rest = mlr.LogisticRegression(firth=True).fit(near, labels)
    rows = np.r_[near, np.c_[np.full(30, code), near[:30, 1]]]
    labels = np.r_[labels, np.full(30, rest.coef_[0][0] > 0)]
    model = mlr.LogisticRegression(firth=True, solver="newton").fit(rows, labels)
    assert coefficients(model) == pytest.approx(coefficients(rest), abs=1e-7)


def test_profile_p_values_are_likelihood_ratio_tests():
    summary = mlr.LogisticRegression().fit(X, y).summary(ci="profile")
    full = sm.Logit(y, A).fit(disp=0).llf
    falls = [2 * (full - sm.Logit(y, np.delete(A, j, 1)).fit(disp=0).llf) for j in range(4)]
    assert column(summary, "p_value") == pytest.approx(stats.chi2.sf(falls, 1), rel=1e-6)
    assert "likelihood-ratio p-values" in str(summary)


def test_a_p_value_agrees_with_its_interval_where_walds_does_not():
    model = mlr.LogisticRegression(firth=True).fit([[0], [1], [1]], [0, 0, 1], [20, 14, 6])
    term = model.summary("counts", ci="profile").terms[1]
    assert term.p_value < 0.05 < model.summary("counts").terms[1].p_value
    edge = model.summary("counts", ci="profile", level=1 - term.p_value).terms[1]
    assert edge.ci_low == pytest.approx(0, abs=1e-7)
