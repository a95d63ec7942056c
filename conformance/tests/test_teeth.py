"""The checks fail what is wrong."""

import random
import re

import numpy as np
import pytest
from minilogreg_conformance.checks import VECTORS, run_vector
from minilogreg_conformance.faults import FAULTS, faulty
from minilogreg_conformance.identities import IDENTITIES
from minilogreg_conformance.implementation import Implementation, import_path
from minilogreg_conformance.oracle.adapter import Oracle
from minilogreg_conformance.oracle.separation import separation
from minilogreg_conformance.protocol import mapped, plain
from minilogreg_conformance.recipes import has_recipe
from minilogreg_conformance.runner import all_checks, chosen, run_checks
from minilogreg_conformance.specification import CLAUSES
from scipy.optimize import linprog


def test_every_must_has_a_fault():
    assert len(FAULTS) >= 40
    musts = {clause.id for clause in CLAUSES.values() if clause.level == "MUST"}
    assert musts - {fault.clause for fault in FAULTS.values()} == set()


@pytest.mark.parametrize("fault", FAULTS.values(), ids=list(FAULTS))
def test_a_fault_fails_every_vector_that_names_it(fault, vectors):
    naming = [vector for vector in vectors if vector["catches"] == fault.name]
    assert fault.clause in {vector["clause"] for vector in naming}
    # The script that makes the vectors tries every large one. Here one stands for the rest.
    naming = [v for v in naming if not has_recipe(v)] + list(filter(has_recipe, naming))[-1:]
    tested = Implementation(faulty(fault.name))
    assert [vector["id"] for vector in naming if not run_vector(vector, tested).failed] == []


def test_the_faults_that_vectors_name_are_described(vectors):
    lines = (VECTORS / "faults.txt").read_text(encoding="utf-8").splitlines()
    assert {vector["catches"] for vector in vectors} == {line.split()[0] for line in lines}


class Jittery:
    """The oracle, with an error of its own in every number."""

    capabilities = Oracle.capabilities

    def __init__(self, size):
        self.size, self.rng = size, random.Random(0)

    def __getattr__(self, op):
        right = getattr(Oracle(), op)
        return lambda **args: mapped(plain(right(**args)), self.spoil)

    def spoil(self, x):
        return x + self.size * self.rng.uniform(-1, 1) * (1 + abs(x)) if isinstance(x, float) else x


def test_every_property_that_judges_numbers_can_fail():
    properties = [check for check in all_checks() if "/property-" in check.id]
    tested = Implementation(Jittery(1.0))
    results = [check.run(tested, False) for check in properties]
    assert {r.vector["clause"] for r in results if r.outcome != "wrong"} == {"LIN-4", "REF-4"}
    assert {r.vector["identity"] for r in results if "identity" in r.vector} == set(IDENTITIES)


@pytest.mark.parametrize(
    ("fault", "clause"), [("least-squares-for-solve", "LIN-4"), ("no-input-checks", "REF-4")]
)
def test_the_properties_of_refusal_can_fail(fault, clause):
    (check,) = [check for check in all_checks() if check.id.startswith(f"{clause}/property-")]
    assert check.run(Implementation(faulty(fault)), False).failed


def test_an_error_of_a_millionth_fails_every_fit_unless_fewer_digits_are_asked():
    class Slightly(Oracle):
        def fit(self, **args):
            result = super().fit(**args)
            return {**result, "proba": result["proba"] * (1 + 1e-6)}

    checks = [check for check in all_checks(None) if check.clause.startswith("FIT-1")][::3]
    checks = [check for check in checks if not re.search("barely|batch|large", check.id)]
    strict = run_checks(checks, Implementation(Slightly())).results
    assert {(result.outcome, round(result.digits)) for result in strict} == {("wrong", 6)}
    assert run_checks(checks, Implementation(Slightly(), digits=5)).ok


def verdict_by_scipy(design, y, classes):
    """Maximise the sum of the margins, each held to [0, 1]; then ask for all to be at least 1."""
    eye = np.eye(classes)
    margins = np.array(
        [
            np.kron(eye[own] - eye[k], x)
            for x, own in zip(design, y)
            for k in range(classes)
            if k != own
        ]
    )
    ones, free = np.ones(len(margins)), (None, None)
    best = linprog(-ones @ margins, np.vstack([margins, -margins]), [*ones, *0 * ones], bounds=free)
    if best.fun > -0.5:
        return None
    strict = linprog(0 * margins[0], -margins, -ones, bounds=free)
    return "complete" if strict.success else "quasi-complete"


def test_the_exact_verdict_on_separation_is_that_of_scipy():
    rng, seen = random.Random(0), set()
    for _ in range(200):
        classes, width = rng.randint(2, 4), rng.randint(1, 3)
        y = [*range(classes), *rng.choices(range(classes), k=rng.randint(0, 4 * classes))]
        design = [[1.0, *(rng.randint(-2, 2) / 4 for _ in range(width))] for _ in y]
        verdict = separation(design, y, classes)
        assert verdict == verdict_by_scipy(design, y, classes), (design, y)
        seen.add((classes > 2, verdict))
    assert len(seen) == 6


def test_the_draws_depend_on_the_seed_alone(tmp_path):
    class Recorder(Oracle):
        def sigmoid(self, z):
            drawn.append(z)
            return Oracle().sigmoid(z)

    def draws(seed):
        (check,) = chosen(all_checks("deep", seed), ["NUM-1/property-accurate"])
        assert check.run(Implementation(Recorder()), False).outcome == "passed"
        return [drawn.pop() for _ in list(drawn)]

    drawn = []
    first = draws(1)
    (tmp_path / "numbers.py").write_text(f"NUMBERS = {[n + 0.5 for n in range(200, 900)]}")
    import_path(tmp_path / "numbers.py", "numbers")
    assert draws(1) == first != draws(2)
