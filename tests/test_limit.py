"""The limit under separation, against linear programmes and a plain fit of what they leave."""

import pickle
import random
import warnings

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.linalg import null_space
from scipy.optimize import linprog
from scipy.special import softmax

from minilogreg import InputError, LogisticRegression, SeparationError, cross_validate
from minilogreg.model import LimitRegression

pytestmark = pytest.mark.filterwarnings("ignore::minilogreg.AliasWarning")


class Oracle:
    """θ has a row for each class but the first. A has a row for each cell's margin."""

    def __init__(self, X, y, weights, offset, intercept):
        X = np.array(X, float)
        X = np.column_stack([np.ones(len(X)), X]) if intercept else X
        ranks = [np.linalg.matrix_rank(X[:, : j + 1]) for j in range(X.shape[1])]
        self.used = np.flatnonzero(np.diff([0, *ranks]))
        self.X, self.K = X[:, self.used], max(y) + 1
        self.y, self.weights, self.offset = y, np.array(weights), np.array(offset)
        self.E = np.eye(self.K)[:, 1:]
        cells = [(i, k) for i in range(len(y)) for k in range(self.K) if k != y[i]]
        self.A = np.array([np.kron(self.E[y[i]] - self.E[k], self.X[i]) for i, k in cells])
        m, p = self.A.shape
        # The most margins that one direction can raise to 1, while it lowers none.
        best = linprog(
            [0] * p + [-1] * m,
            np.hstack([-self.A, np.eye(m)]),
            np.zeros(m),
            bounds=[(None, None)] * p + [(0, 1)] * m,
        )
        self.is_lost = best.x[p:] > 0.5
        self.lost = [cell for cell, lost in zip(cells, self.is_lost) if lost]
        self.rows = sorted({i for i, _ in self.lost})
        self.null = null_space(np.vstack([self.A[~self.is_lost], np.zeros(p)]))

    def status(self, m):
        if np.allclose(self.null[m], 0, atol=1e-9):
            return "estimated"
        a = np.eye(self.A.shape[1])[m]
        low, high = (
            linprog(sign * a, -self.A, np.zeros(len(self.A)), bounds=(-1, 1)).fun < -1e-9
            for sign in (1, -1)
        )
        return "not_estimable" if low and high else "-inf" if low else "+inf"

    def fit(self):
        """Newton's method with a pseudo-inverse. Return θ, its covariance and the likelihood."""
        theta = np.zeros(self.A.shape[1])
        for _ in range(60):
            z = self.X @ (self.E @ theta.reshape(self.K - 1, -1)).T
            z[:, 1] += self.offset
            for cell in self.lost:
                z[cell] = -np.inf
            P = softmax(z, axis=1)
            g = ((self.E[self.y] - P[:, 1:]).T * self.weights @ self.X).ravel()
            V = P[:, 1:, None] * (np.eye(self.K - 1) - P[:, None, 1:])
            H = np.einsum("i,ikl,ia,ib->kalb", self.weights, V, self.X, self.X)
            inverse = np.linalg.pinv(H.reshape(len(g), -1), 1e-12)
            step = inverse @ g
            theta += step / max(1, np.abs(self.A @ step).max() / 2)
        slopes = np.einsum("ik,ia->ika", self.E[self.y] - P[:, 1:], self.X).reshape(len(P), -1)
        self.sandwich = inverse @ (slopes.T * self.weights @ slopes) @ inverse
        return theta, inverse, self.weights @ np.log(P[range(len(P)), self.y])


def draw_rows(rng, n, levels, numbers):
    rows = []
    for _ in range(n):
        picks = [rng.choices(range(len(shares)), shares)[0] for shares in levels]
        row = [float(p == k) for p, shares in zip(picks, levels) for k in range(1, len(shares))]
        rows.append(row + [rng.choice(values) for values in numbers])
    return rows


def draw_case(seed):
    """Rare levels, the reference among them, and numbers that are mostly 0; then mixed."""
    rng = random.Random(seed)
    K, n = rng.choice([2, 2, 3, 4]), rng.choice([20, 40, 90])
    levels = [rng.choices([1, 1, 12, 25], k=rng.randint(2, 4)) for _ in range(rng.randint(0, 2))]
    kinds = [[0] * 30 + [-2, -1, 1, 3], [0] * 20 + [1, 2], range(-3, 4)]
    rows = np.array(draw_rows(rng, n + 30, levels, rng.choices(kinds, k=rng.randint(1, 4))), float)
    width = rows.shape[1]
    for _ in range(rng.choice([0, 0, 1, 3]) if width > 1 else 0):
        a, b = rng.sample(range(width), 2)
        rows[:, a] += rng.choice([-1, 1, 2]) * rows[:, b] + rng.choice([0, 0, 5])
    if rng.random() < 0.2:
        rows = np.insert(rows, rng.randrange(width + 1), rows[:, 0] - rows[:, -1], axis=1)
    y = [*range(K), *rng.choices(range(K), k=n - K)]
    weights = rng.choices([1, 2, 7], k=n) if rng.random() < 0.3 else [1] * n
    offset = [rng.gauss(0, 1) for _ in y] if K == 2 and rng.random() < 0.3 else None
    units = np.array([rng.choice([1, 1, 0.1, 1e-6, 3e7]) for _ in rows[0]])
    return rows[:n], y, weights, offset, rng.random() < 0.8, rows[n:], units


def check_case(seed):
    """Compare one case with the oracle, and return what kinds of outcome it had."""
    X, y, weights, offset, intercept, new, units = draw_case(seed)
    if not X.any():
        return set()
    oracle = Oracle(X, y, weights, offset or [0] * len(y), intercept)
    model = LimitRegression(fit_intercept=intercept)
    if sum(weights[i] for i in oracle.rows) > sum(weights) / 2:
        with pytest.raises(SeparationError):
            model.fit((X * units).tolist(), y, weights, offset=offset)
        return {"refused"}
    model.fit((X * units).tolist(), y, weights, offset=offset)
    summary = model.summary(weights="counts")
    assert summary.separated_rows == model.separated_rows_ == oracle.rows
    theta, covariance, likelihood = oracle.fit()
    assert summary.log_likelihood == pytest.approx(likelihood, rel=1e-9)
    assert summary.aic == pytest.approx(2 * len(theta) - 2 * likelihood, rel=1e-9)
    scales = np.tile(np.array([1] * intercept + [*units])[oracle.used], oracle.K - 1)
    terms = [term for term in summary.terms if term.status != "aliased"]
    assert [term.status for term in terms] == [oracle.status(m) for m in range(len(theta))]
    robust = [t.std_err for t in model.summary("counts", True).terms if t.status != "aliased"]
    for m, term in enumerate(terms):
        if term.status == "estimated":
            assert term.coef * scales[m] == pytest.approx(theta[m], abs=1e-7)
            assert term.std_err * scales[m] == pytest.approx(covariance[m, m] ** 0.5, rel=1e-7)
            assert (robust[m] * scales[m]) ** 2 == pytest.approx(
                oracle.sandwich[m, m], abs=1e-7 * covariance[m, m]
            )
        else:
            assert term.coef is term.std_err is term.odds_ratio is term.p_value is None

    new = np.vstack([X, new])
    full = (np.column_stack([np.ones(len(new)), new]) if intercept else new)[:, oracle.used]
    moves = full @ oracle.null.reshape(oracle.K - 1, full.shape[1], -1)
    undetermined = np.abs(moves).sum(axis=(0, 2)) > 1e-9
    assert model.undetermined((new * units).tolist()) == undetermined.tolist()
    expected = softmax(full @ (oracle.E @ theta.reshape(oracle.K - 1, -1)).T, axis=1)
    got = model.predict_proba((new * units)[~undetermined], offset and 0)
    assert np.abs(got - expected[~undetermined]).max() < 1e-8
    return {(term.status, oracle.K > 2) for term in summary.terms}


def test_seeded_cases_agree_with_linear_programmes():
    seen = set().union(*map(check_case, range(80)))
    statuses = ["estimated", "aliased", "+inf", "-inf", "not_estimable"]
    assert seen == {"refused", *((status, more) for status in statuses for more in (False, True))}


def with_a_separated_level(n=60):
    rng = random.Random(1)
    X = [[rng.gauss(0, 1), float(i % 10 == 3)] for i in range(n)]
    y = [int(flag or rng.random() < 0.4) for _, flag in X]
    return X, y, [i for i in range(n) if i % 10 != 3]


def test_sandwiches_and_profiles_are_those_of_the_other_rows():
    X, y, kept = with_a_separated_level()
    model = LimitRegression().fit(X, y)
    plain = LogisticRegression().fit([X[i][:1] for i in kept], [y[i] for i in kept])
    for groups in (None, [i // 4 for i in range(60)], [i % 10 for i in range(60)]):
        for options in [{"robust": True}] if groups else [{"robust": True}, {"ci": "profile"}]:
            got = model.summary(cluster=groups, **options).terms
            want = plain.summary(cluster=groups and [groups[i] for i in kept], **options).terms
            for a, b in zip(got, want):
                for key in ("coef", "std_err", "p_value", "ci_low", "ci_high"):
                    assert getattr(a, key) == pytest.approx(getattr(b, key), rel=1e-6)
            assert got[2].ci_low is got[2].ci_high is None


def test_repeated_rows_keep_their_places():
    X, y, kept = with_a_separated_level()
    summary = LimitRegression().fit(X * 20, y * 20).summary(robust=True)
    assert summary.separated_rows == list(range(3, 1200, 10))
    want = sm.Logit([y[i] for i in kept] * 20, [[1, X[i][0]] for i in kept] * 20)
    errors = want.fit(cov_type="HC0", disp=False).bse
    assert [term.std_err for term in summary.terms[:2]] == pytest.approx(errors, rel=1e-7)


def test_trials_and_offsets_give_the_figures_of_a_glm():
    X = [[0, 0], [1, 0], [2, 1], [2, 0], [3, 0], [4, 1], [5, 0], [9, 1]]
    k, n = np.array([1, 2, 0, 5, 4, 0, 7, 0]), np.array([8, 7, 3, 9, 6, 2, 7, 0])
    offset = np.linspace(-1, 1, 8)
    got = LimitRegression().fit(X, k, offset=offset, trials=n).summary()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        counts, family = np.column_stack([k, n - k])[:7], sm.families.Binomial()
        want = sm.GLM(counts, sm.add_constant(X[:7]), family, offset[:7]).fit(tol=1e-13)
        figures = [want.llf, want.deviance, want.null_deviance, want.aic, want.bic_llf]
    assert [got.log_likelihood, got.deviance, got.null_deviance, got.aic, got.bic] == (
        pytest.approx(figures, rel=1e-8)
    )
    assert (got.pearson, got.residual_df) == pytest.approx((want.pearson_chi2, want.df_resid))
    assert (got.rows_used, got.separated_rows, got.lr_df) == (7, [2, 5], 2)


def test_the_table_and_its_json_give_no_number_for_an_infinite_term():
    summary = LimitRegression().fit(*with_a_separated_level()[:2]).summary()
    assert ["x1", "+inf"] in [line.split() for line in str(summary).splitlines()]
    assert "in 6 of the rows" in str(summary)
    figures = summary.to_dict()
    assert (figures["terms"][2]["status"], figures["terms"][2]["coef"]) == ("+inf", None)
    assert figures["covariance"][2] == [None] * 3
    with pytest.raises(InputError, match="has no estimate"):
        summary.combination({"x1": 1})


def test_an_undetermined_row_is_never_scored():
    X, y, _ = with_a_separated_level()
    model = pickle.loads(pickle.dumps(LimitRegression().fit(X, y)))
    for method in ("predict", "predict_proba", "predict_log_proba", "decision_function"):
        with pytest.raises(InputError, match="row 1: its score rests on an infinite term"):
            getattr(model, method)([[0, 0], [0, 1]])
    assert model.fit([row[:1] for row in X], y).undetermined([[5]]) == [False]
    assert sorted(cross_validate(model, X, y).unscored) == [i for i, row in enumerate(X) if row[1]]


@pytest.mark.parametrize("K", [2, 3])
def test_separated_levels_give_constraints_within_one_category(K):
    rng = random.Random(K)
    X = draw_rows(rng, 400, [[1, 8, 8, 1], [1, 9, 9]], [range(50)])
    ruled_out = [not any(row[:3]) or row[2] or not any(row[3:5]) for row in X]
    model = LimitRegression().fit(X, [rng.randrange(bool(out), K) for out in ruled_out])
    assert model.undetermined(X) == list(map(bool, ruled_out))
    assert all({*c.weights} <= {0, 1, 2} or {*c.weights} <= {3, 4} for c in model.constraints_)


@pytest.mark.parametrize("solver", ["auto", "lbfgs", "gd"])
def test_a_threshold_among_timestamps(solver):
    """Rows on either side of one instant are separated, and a millisecond tells them from it."""
    X = [[1.7e9 + t] for t in (0, 0, 0, 0, 0, 60, -3600)]
    model = LimitRegression(solver=solver).fit(X, [0, 0, 0, 1, 1, 1, 0])
    assert [term.status for term in model.summary().terms] == ["-inf", "+inf"]
    assert model.undetermined([[1.7e9], [1.7e9 + 1e-3]]) == [False, True]
    assert model.predict_proba([[1.7e9]])[0][1] == pytest.approx(2 / 5, abs=1e-8)


def test_what_is_still_refused():
    X, y, _ = with_a_separated_level()
    for model in (LogisticRegression(), LimitRegression(l2=1, penalty_factor=[1, 0])):
        with pytest.raises(SeparationError, match="quasi-complete"):
            model.fit(X, y)
    with pytest.raises(SeparationError, match=r"^complete"):
        LimitRegression().fit([[0], [1], [2], [3]], [0, 0, 1, 1])
