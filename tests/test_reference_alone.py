"""reference.py is short, works alone under any name, and is what the library runs."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from oracles import ROOT, simulate

import minilogreg as mlr
from minilogreg import reference

SOURCE = Path(reference.__file__)


def test_it_has_at_most_600_lines():
    text = SOURCE.read_text(encoding="utf-8")
    assert len(text.splitlines()) <= 600
    assert not re.search("fmt:|noqa", text)


def test_a_copy_passes_the_vectors_with_only_the_standard_library(tmp_path):
    shutil.copy(SOURCE, tmp_path / "logit.py")
    suite = ROOT / "conformance" / "minilogreg_conformance"
    command = [sys.executable, "-I", "-S", suite, "--vectors-only", "--library", "logit.py"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout + result.stderr
    assert int(re.findall(r"minilogreg \S+: (\d+) passed", result.stdout)[-1]) > 600


def functions_run_by(action):
    """Return the code of each Python function that is called."""
    seen, before = set(), sys.getprofile()
    sys.setprofile(lambda frame, *_: seen.add(frame.f_code))
    try:
        action()
    finally:
        sys.setprofile(before)
    return seen


@pytest.mark.parametrize("K", [2, 3])
@pytest.mark.parametrize("solver", ["auto", "newton", "gd"])
def test_small_fits_run_its_steps_loss_sigmoid_and_elimination(solver, K):
    r, (X, y) = reference, simulate(0, 20, 2, K)
    parts = [r.minimise, r.solve, r.Design.times, r.Design.transposed_times, r.Design.gram]
    parts += [r.PenalisedLoss.value_at, r.PenalisedLoss.gradient_at, r.PenalisedLoss.hessian_at]
    parts += [r.GradientDescent.step] if solver == "gd" else [r.Newton.step, r.line_search]
    if K == 2:
        parts += [r.sigmoid, r.sigmoid_derivative, r.binary_cross_entropy]
    else:
        parts += [r.softmax, r.categorical_cross_entropy]
    ran = functions_run_by(lambda: mlr.LogisticRegression(l2=0.5, solver=solver).fit(X, y))
    assert [part.__qualname__ for part in parts if part.__code__ not in ran] == []


def test_a_named_solver_takes_its_steps_on_large_data_too():
    X, y = simulate(0, 1200, 2)
    for solver, step in (("newton", reference.Newton), ("gd", reference.GradientDescent)):
        model = mlr.LogisticRegression(l2=1, solver=solver)
        ran = functions_run_by(lambda model=model: model.fit(X, y))
        assert {reference.minimise.__code__, step.step.__code__, reference.solve.__code__} <= ran
