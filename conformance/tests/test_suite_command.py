"""The command, as its users meet it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import minilogreg_conformance
import pytest
from minilogreg_conformance.cli import main
from minilogreg_conformance.properties import engine
from minilogreg_conformance.pytest_checks import conformance_test
from minilogreg_conformance.runner import all_checks
from minilogreg_conformance.specification import CLAUSES

import minilogreg

SUITE = Path(minilogreg_conformance.__file__).parent
BLACK_BOX = """
import minilogreg

class Box:
    def fit(self, X, y, X_new):
        print("fitting")
        return {"proba": minilogreg.LogisticRegression().fit(X, y).predict_proba(X_new)}
"""
TANH = ["--adapter", "fault:sigmoid-by-tanh", "--only", "NUM-1"]


def adapter(body, capabilities=("special",)):
    Path("mine.py").write_text(
        "from minilogreg_conformance import Refused, Unsupported\n"
        f"class Mine:\n    name = 'mine'\n    capabilities = {capabilities!r}\n    {body}\n"
    )
    return ["--adapter", "mine.py:Mine"]


def test_a_vendored_copy_is_verified_with_nothing_installed(tmp_path):
    copy = shutil.copytree(Path(minilogreg.__file__).parent, tmp_path / "our logit-1.0")
    words = [sys.executable, "-I", "-S", SUITE, "--vectors-only", "--library", copy]
    words += ["--only", "*/example"]
    done = subprocess.run(words, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert f"minilogreg {minilogreg.__version__}: {len(CLAUSES)} passed\n" in done.stdout


def test_it_is_the_vendored_copy_that_is_checked(suite):
    copy = shutil.copytree(Path(minilogreg.__file__).parent, Path("copy"))
    with (copy / "__init__.py").open("a") as file:
        file.write("\ndef odds(p):\n    return p\n")
    status, printed = suite("--library", copy, "--vectors-only", "--only", "NUM-[56]")
    assert status == 1
    assert "Clauses that fail: NUM-6\n" in printed


def test_without_its_libraries_the_suite_says_what_to_do():
    done = subprocess.run([sys.executable, "-I", "-S", SUITE], capture_output=True, text=True)
    assert done.returncode == 2
    assert "install them, or pass --vectors-only" in done.stderr


def test_a_black_box_is_graded_and_its_printing_stays_out_of_the_json(suite, capsys):
    Path("box.py").write_text(BLACK_BOX)
    assert main(["--adapter", "box.py:Box", "--only", "*/example", "--json", "-"]) == 0
    (report,) = json.loads(capsys.readouterr().out)["implementations"]
    graded = {clause for clause, counts in report["clauses"].items() if counts["passed"]}
    assert graded == {f"FIT-{n}" for n in (1, 9, 10, 13, 15, 16, 25)} | {"REF-3"}


def test_a_failure_shows_clause_call_result_and_expectation(suite):
    status, printed = suite(*TANH, "--vectors-only")
    assert status == 1
    assert printed.split("\n", 2)[2].startswith(
        "NUM-1/example: wrong (MUST, level 3: The sigmoid)\n"
        "  call      sigmoid(z=-40)\n"
        "  result    0.0\n"
        "  expected  4.248354255291589e-18\n"
    )
    assert printed.count("  call ") == 1
    assert suite(*TANH, "--vectors-only", "--verbose")[1].count("  call ") > 10


@pytest.mark.parametrize(
    ("body", "outcome", "words"),
    [
        ("return 0.5", "wrong", "the result is 0.5"),
        ("return '0.5'", "wrong", "expected a number"),
        ("return object()", "wrong", "expected a number"),
        ("raise Refused('input', 'no')", "refused", "refused as input: no"),
        ("raise Unsupported('no')", "unsupported", "Nothing was checked"),
        ("raise ValueError('no')", "crashed", "ValueError: no (mine.py, line 6)"),
        ("raise SystemExit(0)", "crashed", "SystemExit"),
        ("while True: pass", "timed out", "no answer in 0.2 s"),
    ],
)
def test_outcomes_are_counted_apart(suite, body, outcome, words):
    mine = adapter(f"def sigmoid(self, z):\n        {body}")
    timeout = 0.2 if outcome == "timed out" else 10
    status, printed = suite(*mine, "--only", "NUM-1/example", "--timeout", timeout, "--json", "o")
    assert status == 1
    assert words in printed
    counts = json.loads(Path("o").read_text())["implementations"][0]["counts"]
    assert {name: n for name, n in counts.items() if n} == {outcome: 1}


def test_a_crash_is_never_a_refusal(suite):
    mine = adapter("def fit(self, **args):\n        raise ValueError('NaN')", ["refusals"])
    assert suite(*mine, "--only", "REF-4/example")[1].endswith("mine: 1 crashed\n")


@pytest.mark.parametrize(
    "result",
    ["None", "[]", "{}", "{'proba': [0.3, 0.6]}", "{'proba': [[0.3], [0.6]]}", "{'proba': 'ab'}"],
)
def test_a_malformed_fit_is_wrong(suite, result):
    mine = adapter(f"def fit(self, **args):\n        return {result}", ["coefficients"])
    assert suite(*mine, "--only", "FIT-1/example")[1].endswith("mine: 1 wrong\n")


def test_a_failing_property_is_shrunk_saved_and_replayed(suite, monkeypatch):
    monkeypatch.setattr(engine, "SHRINK_SECONDS", 600)
    faulty = ["--adapter", "fault:default-penalty"]
    assert suite(*faulty, "--only", "FIT-1/property-*")[0] == 1
    (vector,) = json.loads(Path("conformance-failures.json").read_text())
    assert len(vector["args"]["X"][0]) == 1
    assert len(vector["args"]["X"]) == 5
    suite("--adapter", "fault:sigmoid-by-tanh", "--only", "NUM-4/property-derivative-*")
    assert suite(*faulty, "--replay", "conformance-failures.json")[1].endswith(
        "1 passed, 1 wrong\n"
    )
    assert suite("--replay", "conformance-failures.json")[1].endswith(": 2 passed\n")


def test_known_failures_pass_the_run_and_stale_ones_are_named(suite):
    Path("known").mkdir()
    file = Path("known/sigmoid-by-tanh.txt")
    file.write_text("\ufeff# why\r\nNUM-1: no tail\r\nNUM-2/*: mended\r\n", encoding="utf-8")
    for path in (file, file.parent):
        status, printed = suite(
            *TANH, "--only", "NUM-2", "--vectors-only", "--known-failures", path
        )
        assert status == 0
        assert "known)" in printed
        assert "NUM-2/* is listed as a known failure, but passed." in printed
    file.write_text("NUM-1/example: no tail\n")
    assert suite(*TANH, "--vectors-only", "--known-failures", file)[0] == 1


def test_the_table_has_a_column_for_each_implementation(suite):
    suite(*TANH[:2], *adapter("pass", []), "--only", "NUM-[12]/example", "--table", "table.md")
    assert Path("table.md").read_text(encoding="utf-8").splitlines()[:4] == [
        "| Clause | sigmoid-by-tanh | mine |",
        "| --- | --- | --- |",
        "| NUM-1 The sigmoid | 0/1, **1 wrong** (0) | – |",
        "| NUM-2 Log of one plus an exponential | 1/1 (16) | – |",
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--adapter", "nonesuch"], "give one of minilogreg, oracle"),
        (["--adapter", "nonesuch:Thing"], "No module named 'nonesuch'"),
        (["--adapter", "json:Thing"], "has no attribute 'Thing'"),
        (["--adapter", "absent.py:Thing"], "neither a Python file"),
        (["--adapter", "fault:nonesuch"], "no fault is named"),
        (["--adapter", "mine.py:Mine"], "declares 'sofmax'"),
        (["--library", "."], "neither a Python file nor a folder"),
        (["--library", "mine.py"], "as a copy of minilogreg"),
        (["--command", ""], "--command is empty"),
        (["--command", "'open"], "No closing quotation"),
        (["--command", "./absent"], "cannot start ./absent"),
        (["--level", "1", "--only", "FIT-1"], "drop --only"),
        (["--level", "3", "--digits", "2"], "drop --only"),
        (["--show", "FIT-99/nonesuch"], "cannot show"),
        (["--junit", "list.json", "--replay", "list.json"], "named twice"),
        (["--only", "FIT-99"], "no check matches"),
        (["--replay", "absent.json"], "cannot read vectors"),
        (["--replay", "list.json"], "not a list of vectors"),
        (["--known-failures", "absent.txt"], "cannot read known failures"),
        (["--known-failures", "list.json"], "line 1: no reason"),
        (["--json", "absent/out.json"], "a folder that exists"),
        (["--known-failures", "list.json", "--json", "list.json"], "named twice"),
        (["--adapter", "mine.py:Mine", "--table", "mine.py"], "named twice"),
    ],
)
def test_a_mistake_in_usage_gets_a_message(suite, words, message):
    adapter("pass", ["sofmax"])
    Path("list.json").write_text("[1]")
    status, printed = suite("--vectors-only", *words)
    assert (status, printed[:7]) == (2, "error: ")
    assert message in printed
    assert Path("list.json").read_text() == "[1]"


def test_under_pytest_failures_skips_and_known_failures_are_told_apart(tmp_path):
    (check,) = [check for check in all_checks(None) if check.id == "NUM-1/example"]
    with pytest.raises(pytest.fail.Exception, match=r"sigmoid\(z=-40\)"):
        conformance_test("fault:sigmoid-by-tanh", profile=None)(check)
    with pytest.raises(pytest.skip.Exception, match="does not declare special"):
        conformance_test(object(), profile=None)(check)
    known = tmp_path / "known.txt"
    known.write_text("NUM-1: no tail\n")
    with pytest.raises(pytest.xfail.Exception, match="no tail"):
        conformance_test("fault:sigmoid-by-tanh", profile=None, known_failures=known)(check)
