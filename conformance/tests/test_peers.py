"""The adapters for other implementations, and the scripts that publish their results.

These test our translations on easy problems, which any version of a peer solves. What a peer gets
wrong changes with its version, so conformance/peers/publish.py checks that instead.
"""

import contextlib
import functools
import re
import runpy
import shutil
import subprocess
import warnings
from pathlib import Path

import pytest
from minilogreg_conformance.adapters.peers import objections
from minilogreg_conformance.checks import Result
from minilogreg_conformance.implementation import Implementation
from minilogreg_conformance.known import KnownFailures, matches
from minilogreg_conformance.output import summary
from minilogreg_conformance.protocol import Refused
from minilogreg_conformance.runner import all_checks, chosen, run_checks

ROOT = Path(__file__).parents[2]
PEERS = ROOT / "conformance" / "peers"
VECTORS = all_checks(None)

FITS = "FIT-[125]/example FIT-5/binary-fractions FIT-11/binary-plain REF-5/example"
RIDGE = "FIT-3/example FIT-5/binary-fractions-l2 FIT-11/binary-l2"
LASSO = "FIT-4/binary-elastic-net FIT-5/l1"
SOFTMAX = "FIT-6/example FIT-6/weights-l2"
MUST_PASS = {
    "scikit-learn": f"{FITS} {RIDGE} {LASSO} {SOFTMAX} FIT-8/text DEC-1/example MET-*/example"
    " NUM-[138]/example REF-4/nan-cell",
    "statsmodels": f"{FITS} {RIDGE} {LASSO} FIT-6/example OBJ-[23]/example INF-*/example"
    " REF-1/two-rows REF-4/nan-cell",
    "r-glm": f"{FITS} FIT-14/example NUM-[1-4]/example INF-[1-4]/example REF-1/complete_oblique"
    " REF-4/infinite-cell",
    "r-nnet": f"{FITS} {RIDGE} {SOFTMAX} FIT-11/softmax-l2 INF-[13]/example REF-4/one-class",
}


@functools.cache
def lacking(name):
    """Return what must be installed before this adapter can run, or None."""
    if name == "javascript":
        return None if shutil.which("node") else "Node"
    if name.startswith("r-"):
        probe = ["Rscript", "--default-packages=NULL", "-e", "library(jsonlite); library(nnet)"]
        found = (
            shutil.which("Rscript") and not subprocess.run(probe, capture_output=True).returncode
        )
        return None if found else "R, with the packages jsonlite and nnet"
    return None


def require(name):
    missing = lacking("r-glm" if name.startswith("r-") else name)
    if missing:
        pytest.skip(f"needs {missing}")


def run(name, checks, digits=8):
    require(name)
    with contextlib.closing(Implementation(name, digits=digits)) as tested:
        assert tested.name == name  # Known failures are found by this name.
        return run_checks(checks, tested)


@pytest.mark.parametrize(("settings", "digits"), [("", 2), ("-tight", 6)])
@pytest.mark.parametrize("peer", MUST_PASS)
def test_a_peers_conventions_are_translated(peer, settings, digits):
    done = run(peer + settings, chosen(VECTORS, MUST_PASS[peer].split()), digits)
    assert {result.outcome for result in done.results} == {"passed"}, summary(done, verbose=True)


def test_the_javascript_passes_every_vector_that_it_supports():
    done = run("javascript", VECTORS)
    assert done.ok, summary(done)
    passed = {result.vector["clause"] for result in done.results if result.outcome == "passed"}
    assert passed >= {"NUM-1", "NUM-3", "FIT-2", "FIT-3", "FIT-5", "FIT-9", "FIT-13", "REF-3"}


def test_the_javascript_refuses_separated_rows():
    require("javascript")
    with contextlib.closing(Implementation("javascript")) as tested, pytest.raises(Refused):
        tested.call("fit", X=[[1], [2], [3], [4]], y=[0, 0, 1, 1])


def test_the_tutorial_lists_the_adapter_that_ships():
    adapter = ROOT / "conformance/minilogreg_conformance/adapters/javascript/adapter.mjs"
    tutorial = (ROOT / "docs/adapter-tutorial.md").read_text(encoding="utf-8")
    assert f"```js\n{adapter.read_text(encoding='utf-8')}```" in tutorial


def test_a_warning_is_a_refusal_only_if_it_is_listed():
    kinds = {FutureWarning: "separation", ValueError: "input"}
    with objections(kinds) as said:
        warnings.warn("slow", RuntimeWarning, stacklevel=1)
    assert said == ["RuntimeWarning: slow"]
    with pytest.raises(Refused, match="separation: FutureWarning: apart"), objections(kinds):
        warnings.warn("apart", FutureWarning, stacklevel=1)
        raise ValueError("what followed from it")
    with pytest.raises(KeyError), objections(kinds):
        raise KeyError("a crash")


@pytest.fixture(scope="module")
def publish():
    return runpy.run_path(str(PEERS / "publish.py"))


@pytest.mark.parametrize("name", [peer + end for peer in MUST_PASS for end in ("", "-tight")])
def test_each_known_failure_names_a_check_a_kind_and_for_a_fault_its_call(name, publish):
    scripts = "".join(path.read_text(encoding="utf-8") for path in PEERS.glob("direct_calls.*"))
    ids = [check.id for check in all_checks()]
    reasons = KnownFailures(PEERS / "known" / f"{name}.txt").reasons
    assert reasons
    for pattern, reason in reasons.items():
        assert any(matches(pattern, check) for check in ids), pattern
        kind, call = publish["REASON"].fullmatch(reason).groups()
        assert f'show("{call}"' in scripts if call else kind != "fault", pattern


@pytest.mark.parametrize(
    ("reason", "warned", "expected"),
    [
        ("fault: stops early [seen]", [], None),
        ("loud: warns", ["overflow"], None),
        ("", [], "no reason"),
        ("fault: stops early", [], "not confirmed"),
        ("fault: stops early [unseen]", [], "not confirmed"),
        ("fault: stops early [seen]", ["overflow"], "was loud"),
        ("loud: warns", [], "was silent"),
        ("precision: rounding", [], "0.2 wrong"),
    ],
)
def test_a_reason_must_fit_what_happened(reason, warned, expected, publish):
    vector = {"op": "fit", "expect": {"value": {"proba": [[0.3, 0.7]]}}}
    result = Result(vector, "wrong", got={"proba": [[0.5, 0.5]], "warnings": warned}, known=reason)
    objection = publish["objection"](result, {"seen"})
    assert objection is None if expected is None else expected in objection


def assert_published(printed, script):
    """Every call of the script gave a row, and the page has a row for the same question."""
    rows = [line.split(" | ") for line in printed.splitlines()]
    assert len(rows) == len(re.findall(r'show\("', script.read_text(encoding="utf-8"))) > 0
    page = (ROOT / "docs/implementations.md").read_text(encoding="utf-8")
    for name, question, right, _default, _tight in rows:
        assert f"{name} | {question} | {right} |" in page


def test_the_direct_calls_in_python_run(capsys):
    from sklearn.linear_model import LogisticRegression

    if "alpha" not in LogisticRegression().get_params():
        pytest.skip("needs scikit-learn 1.10 or later")
    runpy.run_path(str(PEERS / "direct_calls.py"), run_name="__main__")
    assert_published(capsys.readouterr().out, PEERS / "direct_calls.py")


def test_the_direct_calls_in_r_run():
    require("r-glm")
    script = PEERS / "direct_calls.R"
    assert_published(subprocess.check_output(["Rscript", script], encoding="utf-8"), script)
