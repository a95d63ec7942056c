"""Counting repeated rows, and summing levels by cell, change no figure."""

import numpy as np
import pytest
import statsmodels.api as sm
from oracles import optimality_gap

import minilogreg as mlr
from minilogreg.fitting.designs import DenseDesign
from minilogreg.fitting.sparse import SplitDesign, fastest_sparse
from minilogreg.inputs import columns

N = 1500
rng = np.random.default_rng(0)
X = (rng.random((N, 3)) < 0.4) * [1.0, 2.5, 1.0]
CLUSTER, STRATA = rng.integers(6, size=N), rng.integers(3, size=N)


def labels(K):
    chance = np.random.default_rng(K)
    return (X @ chance.normal(size=(3, K)) / 2 + chance.gumbel(size=(N, K))).argmax(axis=1)


def figures(summary):
    found = summary.to_dict()
    terms, covariance = found.pop("terms"), found.pop("covariance")
    found = {key: value for key, value in found.items() if type(value) in (int, float)}
    return found, [[t["coef"], t["std_err"], t["p_value"]] for t in terms], covariance


@pytest.mark.parametrize("K", [2, 3])
def test_the_table_is_that_of_every_row(K):
    model = mlr.LogisticRegression().fit(X.tolist(), labels(K).tolist())
    assert model._estimates.fit.problem.n_rows <= 8 * K
    peer = (sm.Logit if K == 2 else sm.MNLogit)(labels(K), sm.add_constant(X))
    for robust in (False, True):
        want = peer.fit(disp=0, tol=1e-12, cov_type="HC0" if robust else "nonrobust")
        summary = model.summary(robust=robust)
        errors = [term.std_err for term in summary.terms]
        assert errors == pytest.approx(np.ravel(want.bse, order="F"), rel=1e-8)
        assert (summary.rows_used, summary.bic) == (N, pytest.approx(want.bic, rel=1e-12))


@pytest.mark.parametrize(
    ("K", "settings", "asked"),
    [
        (2, {}, {"cluster": CLUSTER}),
        (3, {}, {"cluster": CLUSTER, "strata": STRATA}),
        (2, {}, {"strata": STRATA}),
        (2, {}, {"ci": "profile"}),
        (2, {"firth": True}, {}),
        (2, {"class_weight": "balanced"}, {}),
    ],
)
def test_every_figure_is_as_if_they_were_not_counted(K, settings, asked, monkeypatch):
    counted = figures(mlr.LogisticRegression(**settings).fit(X, labels(K)).summary(**asked))
    monkeypatch.setattr(columns, "COUNT_REPEATS_FROM", N + 1)
    model = mlr.LogisticRegression(**settings).fit(X, labels(K))
    assert model._estimates.fit.problem.n_rows == N
    whole = figures(model.summary(**asked))
    for found in (counted[0], whole[0]) if settings.get("firth") else ():
        del found["objective"]  # its penalty is in standard units
    assert counted[0] == pytest.approx(whole[0], rel=1e-7)
    for part in (1, 2):
        np.testing.assert_allclose(counted[part], whole[part], rtol=1e-6, atol=1e-12)


def test_folds_are_as_if_they_were_not_counted(monkeypatch):
    counted = mlr.cross_validate(mlr.LogisticRegression(l2=0.01), X, labels(2)).probabilities
    monkeypatch.setattr(columns, "COUNT_REPEATS_FROM", N + 1)
    whole = mlr.cross_validate(mlr.LogisticRegression(l2=0.01), X, labels(2)).probabilities
    np.testing.assert_allclose(counted, whole, atol=2e-8)  # each is within 1e-8 of the optimum's


def test_a_refusal_counts_the_rows_that_were_given():
    with pytest.raises(mlr.SeparationError, match=f"in {X[:, 0].sum():.0f} of the 1,500 rows"):
        mlr.LogisticRegression().fit(X, np.where(X[:, 0], 1, labels(2)))


@pytest.mark.parametrize("density", [0.05, 1.0])
def test_counts_beside_other_columns_have_the_products_of_the_plain_matrix(density):
    chance = np.random.default_rng(1)
    counts = chance.poisson(0.3, size=(60, 5)) * [0.5, -2.0, 3.0, 0.25, 1.0]
    others = chance.normal(size=(60, 2)) * (chance.random((60, 2)) < density)
    A = np.c_[counts[:, :2], others[:, 0], counts[:, 2:], others[:, 1]]
    places = [np.flatnonzero(column).tolist() for column in A.T]
    design = fastest_sparse([tuple(c[p].tolist()) for c, p in zip(A.T, places)], places, 60)
    assert isinstance(design, SplitDesign)
    plain, w, r = DenseDesign(A.T.tolist(), 60), chance.normal(size=7), chance.normal(size=60)
    for ours, theirs in [
        (design, plain),
        (design.select([0, 2, 4]), plain.select([0, 2, 4])),
        (design.take(range(0, 60, 3)), plain.take(range(0, 60, 3))),
    ]:
        u, v = w[: len(ours.columns)].tolist(), r[: ours.n_rows].tolist()
        for product, vector in [
            ("times", u),
            ("transposed_times", v),
            ("term_sizes", v),
            ("gram", v),
        ]:
            got, want = (getattr(each, product)(vector) for each in (ours, theirs))
            np.testing.assert_allclose(got, want, atol=1e-12)


@pytest.mark.parametrize("K", [2, 3])
def test_levels_beside_numbers_reach_the_optimum(K):
    chance = np.random.default_rng(K)
    codes, x = chance.integers([4, 7], size=(6000, 2)), chance.normal(size=6000) + 1e6
    rows = [{"x": v, f"a{a}": 1, f"b{b}": 1} for v, (a, b) in zip(x.tolist(), codes.tolist())]
    y = (np.c_[codes / 4, x - 1e6][:, :K] + chance.gumbel(size=(6000, K))).argmax(axis=1)
    model = mlr.LogisticRegression(l2=1e-4).fit(rows, y)
    fit = model._estimates.fit
    assert (fit.route, type(fit.problem.objective.X)) == ("sampled L-BFGS", SplitDesign)
    dense = [[row.get(name, 0) for name in model.feature_names_in_] for row in rows]
    assert optimality_gap(model, dense, y) <= 1e-8


def shop_file(path, rows=3000):
    """Write two categories, a gap on every 500th line, and a column that outgrows a byte late."""
    chance = np.random.default_rng(5)
    a, b = chance.integers([3, 4], size=(rows, 2)).T
    y = chance.random(rows) < 0.2 + 0.1 * a + 0.08 * b
    late = np.where(np.arange(rows) < rows - 300, 0, np.arange(rows))
    cells = [
        f"{'' if i % 500 == 0 else 'xyz'[a[i]]},{'pqrs'[b[i]]},{late[i]},{'ny'[int(y[i])]}\n"
        for i in range(rows)
    ]
    path.write_text("a,b,late,y\n" + "".join(cells))
    kept = np.arange(rows) % 500 > 0
    return np.c_[np.eye(3)[a, 1:], np.eye(4)[b, 1:], late][kept], y[kept]


@pytest.mark.parametrize("features", [["a", "b"], ["a", "b", "late"]])
def test_a_file_of_few_distinct_lines(features, tmp_path, monkeypatch):
    monkeypatch.setattr("minilogreg.tables.reading._BATCH_CHARACTERS", 2000)
    A, y = shop_file(tmp_path / "shops.csv")
    model = mlr.TableModel("y", features).fit(mlr.read_csv(tmp_path / "shops.csv"))
    want = sm.Logit(y, sm.add_constant(A[:, : 3 + len(features)])).fit(disp=0, tol=1e-12)
    assert [term.std_err for term in model.summary().terms] == pytest.approx(want.bse, rel=1e-8)
    assert model.rows_.reasons == {"gap in a": [2, 502, 1002, 1502, 2002, 2502]}
    scores = model.score_rows(mlr.read_csv(tmp_path / "shops.csv"))
    assert [p for _, p in filter(None, scores.probabilities)] == pytest.approx(want.predict())
    assert model.estimator_._estimates.fit.problem.n_rows < 400
