"""The adapters for other implementations, and the scripts that publish their results.

These test our translations on easy problems, which any version of a peer solves. What a peer gets
wrong changes with its version, so conformance/peers/publish.py checks that instead.
"""

import contextlib
import functools
import shutil
import subprocess
import warnings
from pathlib import Path

import pytest
from minilogreg_conformance.adapters.peers import objections
from minilogreg_conformance.causes import causes_of
from minilogreg_conformance.command import Command
from minilogreg_conformance.implementation import Implementation
from minilogreg_conformance.known import KnownFailures, matches
from minilogreg_conformance.levels import level_of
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
    " FIT-1[79]/binary FIT-24/l2+class_weights REF-4/nan-cell",
    "statsmodels": f"{FITS} {RIDGE} {LASSO} FIT-6/example OBJ-[23]/example INF-[1-7]/example"
    " REF-1/two-rows REF-4/nan-cell",
    "r-glm": f"{FITS} FIT-14/example NUM-[1-4]/example INF-[1-4]/example REF-1/complete_oblique"
    " REF-4/infinite-cell",
    "r-nnet": f"{FITS} {RIDGE} {SOFTMAX} FIT-11/softmax-l2 INF-[13]/example REF-4/one-class",
}


@functools.cache
def has_r(*packages):
    probe = "; ".join(f"invisible(find.package('{name}'))" for name in ("jsonlite", *packages))
    return shutil.which("Rscript") and not subprocess.run(["Rscript", "-e", probe]).returncode


def require_r(*packages):
    if not has_r(*packages):
        pytest.skip(f"needs R, with the packages jsonlite, {', '.join(packages)}")


def require(name):
    if name.startswith("r-"):
        require_r("glmnet" if "glmnet" in name else "nnet")
    if name == "javascript" and not shutil.which("node"):
        pytest.skip("needs Node")


def shown(done):
    return summary(done, causes_of(done), verbose=True)


def run(name, checks, digits=8):
    require(name)
    with contextlib.closing(Implementation(name, digits=digits)) as tested:
        assert tested.name == name  # Known failures are found by this name.
        return run_checks(checks, tested)


@pytest.mark.parametrize(("settings", "digits"), [("", 2), ("-tight", 6)])
@pytest.mark.parametrize("peer", MUST_PASS)
def test_a_peers_conventions_are_translated(peer, settings, digits):
    done = run(peer + settings, chosen(VECTORS, MUST_PASS[peer].split()), digits)
    assert {result.outcome for result in done.results} == {"passed"}, shown(done)


@pytest.mark.parametrize(
    ("name", "module", "patterns"),
    [
        ("r-glmnet-tight", "", f"FIT-5/example {RIDGE} {LASSO} {SOFTMAX} FIT-2[0-2]/example"),
        ("liblinear-tight", "liblinear", "FIT-[1-4]/example FIT-11/binary-l? FIT-19/binary"),
        ("glum-tight", "glum", f"{FITS} {RIDGE} {LASSO} FIT-2[02]/example"),
    ],
)
def test_a_peer_with_tight_settings_alone_is_translated(name, module, patterns):
    if module:
        pytest.importorskip(module)
    done = run(name, chosen(VECTORS, patterns.split()), digits=5)
    assert {result.outcome for result in done.results} == {"passed"}, shown(done)


def test_r_agrees_on_offsets_trials_firth_profile_limits_and_clusters():
    require_r("brglm2", "sandwich", "survey")
    serve = ROOT / "conformance/minilogreg_conformance/adapters/r/serve.R"
    clauses = ["FIT-20", "FIT-21", "FIT-23", "FIT-24", "INF-9", "INF-1[0-6]"]
    checks = [check for check in chosen(VECTORS, clauses) if level_of(check.id) == 1]
    adapter = Command(["Rscript", serve, Path(__file__).with_name("cross_check.R"), "tight"])
    with contextlib.closing(Implementation(adapter, timeout=120, digits=6)) as tested:
        done = run_checks(checks, tested)
    assert done.ok, shown(done)
    assert sum(result.outcome == "passed" for result in done.results) > 80


def test_the_javascript_passes_every_vector_that_it_supports():
    done = run("javascript", [check for check in VECTORS if check.clause != "FIT-25"])
    assert done.ok, shown(done)
    passed = {result.vector["clause"] for result in done.results if result.outcome == "passed"}
    assert passed >= {"FIT-2", "FIT-3", "FIT-5", "FIT-9", "FIT-13", "REF-3"}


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


@pytest.mark.parametrize("path", sorted((PEERS / "known").glob("*.txt")), ids=lambda p: p.stem)
def test_each_known_failure_names_a_check_and_is_on_the_page(path):
    page = (ROOT / "docs/implementations.md").read_text(encoding="utf-8")
    for pattern, reason in KnownFailures(path).reasons.items():
        assert any(matches(pattern, check.id) for check in VECTORS), pattern
        assert reason in page
