"""`trials`, `offset` and `penalty_factor`, against statsmodels and mpmath."""

import numpy as np
import pytest
import statsmodels.api as sm
from oracles import exact_fit, simulate
from scipy.special import expit

import minilogreg as mlr

PROMISE = 1e-8
X, y = simulate(1, 40, 2)
A = sm.add_constant(X)
OFFSET = np.sin(np.arange(40)) - 1
TRIALS = 1 + np.arange(40) * 7 % 9
SUCCESSES = np.random.default_rng(0).binomial(TRIALS, expit(X @ [1, -0.5] + OFFSET))


def column(summary, name):
    return [getattr(term, name) for term in summary.terms]


def near(want):
    return pytest.approx(want, rel=10 * PROMISE, abs=0)


def glm(outcome, design=A, cov_type="nonrobust", **settings):
    peer = sm.GLM(outcome, design, sm.families.Binomial(), **settings)
    return peer.fit(start_params=peer.fit(tol=1e-13).params, cov_type=cov_type)


@pytest.mark.parametrize("offset", [None, OFFSET], ids=["", "offset"])
@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("counted", [False, True])
def test_the_figures(offset, grouped, counted):
    counts = np.arange(40) % 3 if counted else None
    rows = np.arange(40).repeat(counts if counted else 1)
    k, n = (SUCCESSES, TRIALS) if grouped else (y, None)
    outcome, shift = np.c_[k, n - k] if grouped else k, None if offset is None else offset[rows]
    want, null = (glm(outcome[rows], A[rows, :width], offset=shift) for width in (3, 1))
    model = mlr.LogisticRegression().fit(X, k, counts, offset=offset, trials=n)
    got = model.summary("counts" if counted else None)
    assert column(got, "coef") == near(want.params)
    assert got.covariance == near(want.cov_params())
    assert model.predict_proba(X[rows], shift)[:, 1] == near(want.mu)
    assert [got.deviance, got.null_deviance] == near([want.deviance, null.deviance])
    assert [got.log_likelihood, got.aic, got.bic] == near([want.llf, want.aic, want.bic_llf])
    assert [got.pearson, got.residual_df] == near([want.pearson_chi2, want.df_resid])
    assert got.lr_statistic == near(null.deviance - want.deviance)


def test_the_sandwich_takes_a_row_of_trials_as_one_draw():
    model = mlr.LogisticRegression().fit(X, SUCCESSES, trials=TRIALS)
    want = glm(np.c_[SUCCESSES, TRIALS - SUCCESSES], cov_type="HC0")
    assert model.summary(robust=True).covariance == near(want.cov_params())


def test_fractions_have_a_deviance_but_no_likelihood():
    shares = SUCCESSES / TRIALS
    got, want = mlr.LogisticRegression().fit(X, shares, trials=1).summary(), glm(shares)
    assert column(got, "coef") == near(want.params)
    assert column(got, "std_err") == near(want.bse)
    assert [got.deviance, got.pearson] == near([want.deviance, want.pearson_chi2])
    assert (got.residual_df, got.log_likelihood, got.aic) == (37, None, None)


def test_a_row_of_no_trials_is_no_observation():
    padded = np.r_[X, [[9, 9]]], np.r_[SUCCESSES, 0]
    got = mlr.LogisticRegression().fit(*padded, trials=np.r_[TRIALS, 0]).summary()
    want = glm(np.c_[SUCCESSES, TRIALS - SUCCESSES])
    assert [got.residual_df, got.deviance, got.aic] == near([37, want.deviance, want.aic])


@pytest.mark.parametrize("labels", [[0.3, 0.7], [0, 0.5, 1]])
def test_labels_that_look_like_probabilities_are_refused_unless_they_are_text(labels):
    y = np.resize(labels, 40)
    with pytest.raises(mlr.InputError, match=r"probabilities.*trials.*text"):
        mlr.LogisticRegression().fit(X, y)
    assert len(mlr.LogisticRegression().fit(X, list(map(str, y))).classes_) == len(labels)


def test_ratings_remain_classes():
    model = mlr.LogisticRegression().fit(X, np.resize([1.0, 2.0, 3.0, 4.0, 5.0], 40))
    assert list(model.classes_) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("solver", ["auto", "newton", "lbfgs", "gd"])
def test_an_offset_under_each_solver(solver):
    model = mlr.LogisticRegression(solver=solver).fit(X, y, offset=OFFSET)
    assert model.predict_proba(X, OFFSET)[:, 1] == near(glm(y, offset=OFFSET).mu)


@pytest.mark.parametrize("level", [0, 30, -800, 1e6])
@pytest.mark.parametrize("n", [40, 4000])
def test_the_intercept_absorbs_an_offsets_level(level, n):
    X, y = simulate(2, n, 2)
    offset = np.round(np.sin(np.arange(n)) * 64) / 64
    model = mlr.LogisticRegression().fit(X, y, offset=offset + level)
    want = glm(y, sm.add_constant(X), offset=offset)
    assert model.predict_proba(X, offset + level)[:, 1] == near(want.mu)


def test_an_offset_neither_makes_nor_hides_separation():
    tells_all = 4.0 * y - 2
    model = mlr.LogisticRegression().fit(X, y, offset=tells_all)
    assert model.coef_[0] == near(glm(y, offset=tells_all).params[1:])
    with pytest.raises(mlr.SeparationError):
        mlr.LogisticRegression().fit(np.c_[X, y], y, offset=-tells_all)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"trials": 0.5}, "y, row .* 1 successes in 0.5 trials"),
        ({"trials": [1, 2]}, "trials"),
        ({"y": -y, "trials": 1}, "y, row .* -1 successes"),
        ({"y": 0 * y, "trials": 3}, "same outcome"),
        ({"offset": OFFSET[1:]}, "offset"),
        ({"offset": np.r_[np.nan, OFFSET[1:]]}, "offset"),
        ({"y": np.arange(40) % 3, "offset": OFFSET}, "offset: it needs two classes"),
    ],
)
def test_bad_input(arguments, words):
    with pytest.raises(mlr.InputError, match=words):
        mlr.LogisticRegression().fit(X, **{"y": y, **arguments})


def test_a_model_with_an_offset_is_not_scored_without_one():
    with pytest.raises(mlr.InputError, match="offset: the model was fitted with one"):
        mlr.LogisticRegression().fit(X, y, offset=OFFSET).predict(X)


class TestPenaltyFactor:
    X, y = simulate(5, 40, 4)
    flag = (y == 1) & (np.arange(40) % 5 == 0)

    @pytest.mark.parametrize("K", [2, 3])
    @pytest.mark.parametrize(("l2", "l1"), [(0.1, 0), (0, 0.03), (0.1, 0.03)])
    def test_each_column_has_its_own_penalty(self, K, l2, l1):
        (X, y), factors = simulate(5, 40, 4, K), [0, 0.25, 1, 4]
        X = X.tolist()
        model = mlr.LogisticRegression(l2, l1, penalty_factor=factors).fit(X, y)
        proba, coef, _ = exact_fit(model, X, y, digits=50)
        assert model.predict_proba(X) == near(proba)
        assert np.array(model.coef_)[:, 1:] == near(coef[:, 1:])

    def test_against_statsmodels(self):
        model = mlr.LogisticRegression(l1=0.03, penalty_factor=[0, 0.25, 1, 4]).fit(self.X, self.y)
        peer = sm.Logit(self.y, sm.add_constant(self.X))
        want = peer.fit_regularized(
            alpha=40 * 0.03 * np.array([0, 0, 0.25, 1, 4]), acc=1e-14, disp=0
        )
        # It stops by the objective's value, which gives the coefficients to about √acc.
        assert model.coef_[0] == pytest.approx(want.params[1:], abs=1e-6)

    def test_factors_of_zero_give_the_plain_fit_with_its_tests(self):
        model = mlr.LogisticRegression(l2=5, penalty_factor=[0, 0]).fit(X, y)
        assert column(model.summary(), "std_err") == near(glm(y).bse)

    @pytest.mark.parametrize("penalty", [{"l2": 0.1}, {"l1": 0.01}])
    def test_only_a_column_without_a_penalty_can_separate(self, penalty):
        X = np.c_[self.X[:, :2], self.flag].tolist()
        with pytest.raises(mlr.SeparationError) as caught:
            mlr.LogisticRegression(**penalty, penalty_factor=[0, 1, 0]).fit(X, self.y)
        assert (caught.value.kind, caught.value.columns) == ("quasi-complete", [2])
        model = mlr.LogisticRegression(**penalty, penalty_factor=[0, 0, 1]).fit(X, self.y)
        assert model.predict_proba(X) == near(exact_fit(model, X, self.y, digits=50)[0])

    @pytest.mark.parametrize("penalty", [{"l2": 0.1}, {"l1": 0.01}])
    def test_only_a_column_without_a_penalty_is_aliased(self, penalty):
        a, b = self.X.T[:2]
        X = np.c_[4 * a, a, 2 * a, b].tolist()
        with pytest.warns(mlr.AliasWarning, match="column 2"):
            model = mlr.LogisticRegression(**penalty, penalty_factor=[1, 0, 0, 1]).fit(X, self.y)
        assert model.aliased_ == [2]
        assert model.coef_[0][0] == pytest.approx(0, abs=PROMISE)  # the free copy costs nothing
        assert model.predict_proba(X) == near(exact_fit(model, X, self.y, digits=50)[0])

    @pytest.mark.parametrize("factors", [[1], [1, -1], [1, np.nan], [1, np.inf], "ab"])
    def test_bad_factors(self, factors):
        with pytest.raises(mlr.InputError, match="penalty_factor"):
            mlr.LogisticRegression(l2=1, penalty_factor=factors).fit(X, y)
