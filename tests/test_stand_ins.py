"""Each faster or more precise stand-in, against the part of the reference that it replaces."""

import importlib
import pkgutil
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from oracles import simulate
from problems import NumpyObjective, assert_close, design_of, family_of

from minilogreg import fitting
from minilogreg.fitting import hessians
from minilogreg.fitting.basis import better_basis
from minilogreg.fitting.designs import GRAM_BLOCK, CosineDesign, DenseDesign, SumprodDesign
from minilogreg.fitting.families import family_by_odds
from minilogreg.fitting.hessians import Cholesky, Hessians
from minilogreg.fitting.objective import ElasticNetLoss, UnweightedLoss
from minilogreg.fitting.problem import problem_of
from minilogreg.fitting.routes import objective_in
from minilogreg.fitting.sparse import SparseDesign, fastest_sparse
from minilogreg.fitting.steps import LBFGS, LBFGS_MEMORY, Lasso
from minilogreg.fitting.training import Settings, TrainingSet
from minilogreg.reference import (
    EPSILON,
    Newton,
    Point,
    SingularMatrixError,
    by_elimination,
    independent_basis,
    minimise,
    solve,
)

both_families = pytest.mark.parametrize("K", [2, 3])


def dense(kind):
    return lambda X: kind(list(map(tuple, X.T.tolist())), len(X))


def sparse(kind):
    def design(X):
        places = [np.flatnonzero(column).tolist() for column in X.T]
        return kind([tuple(X[rows, j].tolist()) for j, rows in enumerate(places)], places, len(X))

    return design


DESIGNS = {
    **{kind.__name__: dense(kind) for kind in (DenseDesign, SumprodDesign, CosineDesign)},
    **{kind.__name__: sparse(kind) for kind in (SparseDesign, fastest_sparse)},
}


def mixed_columns(n, number_share=1.0):
    """Return ones, numbers, levels, counts, a column that has one value and one that has none."""
    rng, i = np.random.default_rng(0), np.arange(n)
    numbers = rng.normal(size=(n, 2)) * [0.2, 2] * (rng.random((n, 2)) < number_share)
    counts, signed = rng.poisson(0.7, n), rng.integers(-2, 3, n) * (rng.random(n) < number_share)
    levels = (i[:, None] % 3 == [1, 2]) * [1.5, -0.7]
    return np.c_[
        np.ones(n), numbers[:, 0], levels, signed, counts / 4, numbers[:, 1], i == 1, 0 * i
    ]


def assert_same_products(design, X, r_unit=1.0):
    """The law of cosines errs by roundings of the vectors' norms, so allow any design that."""
    rng, plain, (n, p) = np.random.default_rng(1), design_of(X), X.shape
    w, r, v = (r_unit * rng.normal(size=p)).tolist(), r_unit * rng.normal(size=n), rng.random(n)
    r, v = r.tolist(), v.tolist()
    assert_close(design.times(w), plain.times(w))
    assert_close(design.transposed_times(r), plain.transposed_times(r))
    G = np.array(plain.gram(v))
    norms = np.sqrt(G.diagonal())
    assert (abs(design.gram(v) - G) <= 1000 * EPSILON * np.outer(norms, norms)).all()
    sizes = np.array(design.term_sizes(r))
    assert (sizes >= np.array(plain.term_sizes(r)) * (1 - n * EPSILON)).all()
    assert (sizes <= np.linalg.norm(X, axis=0) * np.hypot.reduce(r) * (1 + n * EPSILON)).all()


@pytest.mark.parametrize("kind", DESIGNS)
class TestDesigns:
    @pytest.mark.parametrize(("n", "share"), [(2, 1), (40, 1), (40, 0.1), (GRAM_BLOCK + 5, 1)])
    def test_products(self, kind, n, share):
        X = mixed_columns(n, share)
        assert_same_products(DESIGNS[kind](X), X)

    @pytest.mark.parametrize("unit", [0.0, 1e-305, 1e-9, 1e9])
    def test_products_with_vectors_of_any_size(self, kind, unit):
        X = mixed_columns(40)
        assert_same_products(DESIGNS[kind](X), X, unit)

    def test_derived_designs(self, kind):
        X, factors, rows = mixed_columns(40), np.linspace(-1, 2, 40), [1, 2, 3, 5, 8, 13, 21, 34]
        design = DESIGNS[kind](X)
        assert [list(design.column(j)) for j in range(X.shape[1])] == X.T.tolist()
        assert_same_products(design.with_cosines(), X)
        assert_same_products(design.squared, X * X)
        assert_same_products(design.with_rows_scaled(factors.tolist()), factors[:, None] * X)
        assert_same_products(design.take(rows), X[rows])
        for columns in ([5, 1, 0, 2], [2, 3], [6]):
            assert_same_products(design.select(columns), X[:, columns])
        assert design.select([]).times([]) == [0] * 40
        A = np.cov(np.random.default_rng(2).normal(size=(X.shape[1], 12)))
        assert_close(design.quadratic_forms(A.tolist()), ((X @ A) * X).sum(axis=1))


def test_every_design_is_among_those():
    for module in pkgutil.iter_modules(fitting.__path__, "minilogreg.fitting."):
        importlib.import_module(module.name)

    def family_tree(kind):
        return {kind}.union(*map(family_tree, kind.__subclasses__()))

    public = {kind for kind in family_tree(DenseDesign) if not kind.__name__.startswith("_")}
    assert public == {type(design(mixed_columns(40))) for design in DESIGNS.values()}


@both_families
@pytest.mark.parametrize("reach", [1, 30, 100, 300, 2000])  # at the last, the odds overflow
def test_the_families_by_odds(K, reach):
    rng, labels = np.random.default_rng(0), [i % K for i in range(30)]
    fast, plain = family_by_odds(labels, K), family_of(labels, K)
    before = None
    for _ in range(3):  # what it remembers of some scores must not serve for the next
        z = rng.uniform(-reach, reach, size=(plain.n_scores, 30)).tolist()
        # A difference of scores is rounded, and exp makes that a relative error.
        near = {"rtol": 8 * reach * EPSILON, "atol": 1e-300}
        for name in ["losses", "slopes"] + ["probabilities"] * (K > 2):
            np.testing.assert_allclose(getattr(fast, name)(z), getattr(plain, name)(z), **near)
        (cs, vs), (plain_cs, plain_vs) = (zip(*each.curvatures(z)) for each in (fast, plain))
        assert cs == plain_cs
        np.testing.assert_allclose(vs, plain_vs, **near)
        if before:
            assert_close(fast.largest_move(before, z), plain.largest_move(before, z))
        before = z


def elastic_net(problem, l1=0.0, kind=ElasticNetLoss, offset=None):
    f, X = problem.f, DESIGNS["SumprodDesign"](problem.X)
    penalties = f.l2[: f.width], [0.0] + [l1] * (f.width - 1)
    return kind(X, f.family, f.weights, *penalties, True, offset)


@both_families
@pytest.mark.parametrize("kind", [ElasticNetLoss, UnweightedLoss])
def test_the_objective_with_l1(K, kind):
    problem = NumpyObjective(K, width=4, l2=0.3)
    problem.f.weights[:] = [1 / 20] * 20
    theta, step = problem.somewhere, problem.somewhere[::-1].copy()
    theta[2] = 0
    f, l1 = elastic_net(problem, 0.2, kind), np.tile([0, 0.2, 0.2, 0.2], problem.n_scores)
    point, plain = problem.at(theta, f), problem.at(theta)
    assert_close(point.value, plain.value + l1 @ abs(theta))
    assert_close(point.gradient, plain.gradient)
    for d in (step, -step):  # at a kink, the slope is that on the side which the step takes
        rise = l1 @ np.where(theta, np.sign(theta) * d, abs(d))
        assert_close(f.slope(point, d.tolist()), plain.gradient @ d + rise)


def test_an_offset_is_a_column_whose_coefficient_is_1():
    problem = NumpyObjective(width=4)
    theta = [0.3, -0.2, 0.5, 1.0]
    f = elastic_net(problem, offset=problem.X[:, 3].tolist())
    point, plain = (
        Point(f.on_design(f.X.select([0, 1, 2]), [0, 1, 2]), theta[:3]),
        problem.at(theta),
    )
    assert_close([point.value, *point.gradient], [plain.value, *plain.gradient[:3]])


def test_cholesky_against_elimination():
    rng = np.random.default_rng(0)
    for n in (1, 2, 7):
        A, b = rng.normal(size=(n + 2, n)), rng.normal(size=n).tolist()
        H = (A.T @ A).tolist()
        assert_close(Cholesky(H, 1e-13).solve(b), solve(H, b), 8 * n * np.linalg.cond(H))


def test_cholesky_skips_dependent_columns():
    a, b, c = np.array([[1, 1, 1, 1], [2, 0, -4, 7], [-3, 5, 2, 1]])
    X, x = np.c_[a, b, a - b, c, 0 * a], [3, -2, 0, 5, 0]
    factor = Cholesky([list(map(Fraction, row)) for row in (X.T @ X).tolist()], 0)
    assert (factor.kept, factor.dependent) == ([0, 1, 3], [2, 4])
    assert_close(factor.solve((X.T @ X @ x).tolist()), x)
    for unit in (1e-100, 1e100):
        for gap, dependent in ((1e-7, [1]), (1e-5, [])):
            assert Cholesky([[1, unit], [unit, unit**2 * (1 + gap)]], 1e-6).dependent == dependent


@both_families
@pytest.mark.parametrize("implicit", [False, True])
def test_the_hessians_against_elimination(K, implicit, monkeypatch):
    monkeypatch.setattr(hessians, "is_wide", lambda f: True)
    problem = NumpyObjective(K, width=5, l2=0.1)
    f = elastic_net(problem)
    point, H = problem.at(problem.somewhere, f), problem.hessian(problem.somewhere)
    b = np.array(f.zero_sum(point.gradient))
    at = Hessians(f, implicit).at(point.scores)
    assert_close(at.times(b.tolist()), H @ b)
    # Conjugate gradients ask for a residual of the square root of the step, and at most a tenth.
    for size, residual in ((1.0, 0.1), (1e-4, 1e-2)):
        x = Hessians(f, implicit).inverse(point, (size * b).tolist())
        roundings = np.linalg.cond(f.invertible_hessian(point.scores)) * 100
        roundings = np.sqrt(roundings / 100) * residual / EPSILON if implicit else roundings
        assert_close(x, by_elimination(point, (size * b).tolist()), roundings)
    start = problem.at(problem.origin, f)
    found = minimise(Newton(Hessians(f, implicit, kept=True).inverse), start, 1e-10, 30)
    assert found.converged
    assert (
        problem.move(
            found.theta, found.theta - np.array(minimise(Newton(), start, 1e-10, 30).theta)
        )
        < 1e-8
    )


@pytest.mark.parametrize("implicit", [False, True])
def test_the_hessian_among_some_coefficients(implicit, monkeypatch):
    monkeypatch.setattr(hessians, "is_wide", lambda f: True)
    problem, free = NumpyObjective(3, width=5, l2=0.1), [1, 4, 8, 9, 11, 13]
    f = elastic_net(problem, 0.1)
    H = Hessians(f, implicit).among(problem.at(problem.somewhere).scores, free)
    want = problem.hessian(problem.somewhere)[np.ix_(free, free)]
    damping = hessians.DAMPING * f.resolution / EPSILON
    assert_close([H.times(v) for v in np.eye(6).tolist()], want, 2 * damping)


def test_a_singular_hessian_is_refused_as_by_elimination():
    problem = NumpyObjective()
    problem.X[:, 2] = problem.X[:, 1]
    point = problem.at(problem.origin, elastic_net(problem))
    for inverse in (by_elimination, Hessians(point.f).inverse):
        with pytest.raises(SingularMatrixError):
            inverse(point, point.gradient)


def test_lbfgs_is_the_bfgs_update_over_the_latest_pairs():
    problem, guess = NumpyObjective(width=12, rows=16, l2=0.002), np.linspace(0.2, 1.0, 12)
    method = LBFGS(by_elimination, lambda v: (guess * v).tolist())
    point, pairs = problem.at(problem.origin), []
    for _ in range(LBFGS_MEMORY + 4):
        B = np.diag(guess)
        for s, y in pairs[-1:]:
            B *= s @ y / (y @ B @ y)
        for s, y in pairs[-LBFGS_MEMORY:]:
            V = np.eye(12) - np.outer(y, s) / (s @ y)
            B = V.T @ B @ V + np.outer(s, s) / (s @ y)
        step = method.step(point)
        assert_close(step, -B @ point.gradient, 1000 * np.linalg.cond(B))
        end, _ = point.after([d / 2 for d in step])
        pairs.append(
            (np.subtract(end.theta, point.theta), np.subtract(end.gradient, point.gradient))
        )
        point = end


@pytest.mark.parametrize(("K", "width", "l2"), [(2, 6, 0.0), (3, 4, 0.01), (2, 30, 0.0)])
def test_the_lasso_meets_the_optimality_conditions(K, width, l2):
    problem = NumpyObjective(K, width, l2=l2)
    f = elastic_net(problem, 0.04)
    for start in (problem.origin, problem.somewhere):
        found = minimise(Lasso(Hessians(f)), problem.at(start, f), 1e-9, 15)
        theta, l1 = np.array(found.theta), np.array(f.l1)
        g, zero = problem.gradient(theta), theta == 0
        assert found.converged
        assert 0 < zero.sum() < len(theta) - 1
        assert (abs(g) <= l1)[zero].all()
        assert abs(g + l1 * np.sign(theta))[~zero].max() < 1e-9


def test_with_the_signs_settled_a_lasso_step_is_newtons():
    problem = NumpyObjective()
    f, theta = elastic_net(problem, 0.001), problem.newton_step(problem.origin)
    point = problem.at(theta, f)
    want = by_elimination(point, point.gradient + f.l1 * np.sign(theta))
    damping = hessians.DAMPING * f.resolution * np.linalg.cond(problem.hessian(theta))
    assert_close(Lasso(Hessians(f)).step(point), np.negative(want), damping / EPSILON)


def standard_problem(X, y, **settings):
    return problem_of(TrainingSet(X, y), Settings(**settings))


@pytest.mark.parametrize("rest", [1e-3, 1e-6, 1e-10])
@pytest.mark.parametrize("n", [30, 700])
def test_the_better_basis_against_gram_schmidt(rest, n):
    Z, y = simulate(0, n, 4)
    a, b, c, d = Z.T
    problem = standard_problem(np.c_[a, b, a - 2 * b, a + rest * c, d, b + d], y)
    X = np.transpose([problem.objective.X.column(j) for j in range(7)])
    basis = independent_basis(design_of(X), np.eye(7).tolist())
    assert list(basis) == ([0, 1, 2, 4, 5] if rest > 1e-7 else [0, 1, 2, 5])
    better = better_basis(problem).problem
    assert [0, *(j + 1 for j in better.used)] == list(basis)
    for column, v in zip(better.objective.X.columns, basis.values()):
        column, want = (u / np.linalg.norm(u) for u in (np.array(column), X @ v))
        # It leaves out of a direction what is smaller than the rest, so it may lean a little.
        assert column @ want > 0.5
    assert np.linalg.cond(better.objective.X.columns) < 10 < np.linalg.cond(X)


def test_the_better_basis_leaves_a_good_one_alone():
    problem = standard_problem(*simulate(0, 30, 4))
    assert better_basis(problem).problem is problem


@both_families
def test_the_decimal_objective(K):
    X, y = simulate(0, 12, 2, K)
    offset = np.linspace(-1, 1, 12) if K == 2 else None
    training = TrainingSet(X, y, np.linspace(1, 2, 12), offset=offset)
    problem = problem_of(training, Settings(l2=0.3, l1=0.1))
    theta = np.linspace(-1, 2, problem.size).tolist()
    plain = Point(problem.objective, theta)
    with objective_in(problem, 50) as f:
        point = Point(f, list(map(f.number, theta)))
        gradient, H = point.gradient, f.hessian_at(point.scores)
        error = f.rounding_error(point)
    assert_close(point.value, plain.value)
    assert_close(gradient, plain.gradient)
    assert_close(H, plain.f.hessian_at(plain.scores))
    assert_close(error, np.array(plain.f.rounding_error(plain)) * 1e-49 / EPSILON)
    with mp.workdps(60):  # the last intercept's slope has all its digits
        odds = [[mp.exp(mp.mpf(str(z))) for z in row] for row in zip(*point.scores)]
        slopes = [e[-1] / (sum(e) + (K == 2)) - (k == K - 1) for e, k in zip(odds, y.tolist())]
        assert abs(mp.fdot(plain.f.weights, slopes) - mp.mpf(str(gradient[-3]))) < 1e-47
