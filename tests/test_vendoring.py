"""The folder under another name, and the one file, used with nothing else installed."""

import io
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import tokenize
from types import SimpleNamespace

import pytest
from command_line import PENGUINS, ROOT, run
from public_calls import RECORDS, X, Y, use

import minilogreg
from tools.bundle import LIBRARY, SLOW_IMPORTS, BundleError, bundle, main, read_modules

FOLDER, FULL, LEAN, SMALL = "app/third_party/stats", "full.py", "lean.py", "small.py"
IMPORTS = {FOLDER: "app.third_party.stats", FULL: "full", LEAN: "lean", SMALL: "small"}
WATCHED_IMPORT = """
import importlib, json, sys
sys.path.insert(0, "")
events, before = [], set(sys.modules)
sys.addaudithook(lambda name, args: events.append([name, str(args[0]) if args else ""]))
library = importlib.import_module(sys.argv[1])
loaded = sorted(set(sys.modules) - before)
for name in library.__all__:
    getattr(library, name)
print(json.dumps({"events": list(events), "loaded": loaded, "public": library.__all__}))
"""


def python(folder, *words):
    command = [sys.executable, "-I", "-S", *map(str, words)]
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    shutil.copytree(LIBRARY, folder / FOLDER, ignore=shutil.ignore_patterns("__pycache__"))
    assert main([str(folder / FULL)]) == main(["--lean", str(folder / LEAN)]) == 0
    assert main(["--only", "LogisticRegression", str(folder / SMALL)]) == 0
    return folder


@pytest.mark.parametrize("copy", IMPORTS)
def test_a_copy_passes_the_vectors(host, copy):
    suite = ROOT / "conformance" / "minilogreg_conformance"
    *_, counts, level = python(host, suite, "--vectors-only", "--library", copy).splitlines()
    assert re.fullmatch(r"minilogreg \S+: \d{3,} passed(, \d+ unsupported)?", counts)
    assert " earns level 3 " in level
    assert ("metrics" in level or "every capability" in level) == (copy != SMALL)


@pytest.mark.parametrize("copy", IMPORTS)
def test_importing_reads_no_data_and_starts_nothing(host, copy):
    seen = json.loads(python(host, "-B", "-c", WATCHED_IMPORT, IMPORTS[copy]))
    opened = [path for name, path in seen["events"] if name == "open"]
    assert opened
    assert [path for path in opened if not path.endswith((".py", ".pyc", ".zip"))] == []
    outward = ("socket", "subprocess", "ctypes", "pickle", "_thread", "os", "urllib")
    started = {name for name, _ in seen["events"] if name.split(".")[0] in outward}
    assert started <= {"os.listdir"}  # how Python finds modules
    if copy == LEAN:
        assert {"LogisticRegression", "cross_validate"} < set(seen["public"])
        assert not {"TableModel", "save", "plot_roc", "from_sklearn"} & set(seen["public"])
    elif copy == SMALL:
        assert {"LogisticRegression", "SeparationError"} < set(seen["public"])
        assert not {"cross_validate", "log_loss", "save"} & set(seen["public"])
    else:
        assert seen["public"] == minilogreg.__all__


@pytest.mark.parametrize("copy", [FULL, LEAN])
def test_the_file_starts_without_the_slow_modules(host, copy):
    code = f"import sys; sys.path.insert(0, ''); import {IMPORTS[copy]}; print(*sys.modules)"
    assert SLOW_IMPORTS & set(python(host, "-c", code).split()) == set()


@pytest.fixture(scope="module")
def singles(tmp_path_factory):
    """A folder with each public name's own bundle."""
    folder = tmp_path_factory.mktemp("singles")
    for name in minilogreg.__all__:
        (folder / f"only_{name}.py").write_text(bundle(only=[name]), encoding="utf-8")
    return folder


def test_no_file_has_an_undefined_name(host, singles):
    pytest.importorskip("ruff")
    check = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F82"]
    result = subprocess.run([*check, FULL, LEAN, singles], cwd=host, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("name", minilogreg.__all__)
def test_a_name_works_in_its_own_bundle_as_in_the_package(singles, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    alone = runpy.run_path(str(singles / f"only_{name}.py"))
    assert name in alone["__all__"]
    minilogreg.save(minilogreg.LogisticRegression().fit(X, Y), "model.json")
    # What the bundle lacks, such as a model to plot, comes from the package.
    mixed = SimpleNamespace(**{n: alone.get(n) for n in alone["__all__"]})
    vars(mixed).update({n: getattr(minilogreg, n) for n in minilogreg.__all__ if n not in alone})
    assert repr(use(mixed, name)) == repr(use(minilogreg, name))


def test_model_files_come_without_the_tables(tmp_path):
    text = bundle(only=["LogisticRegression", "save", "load", "dumps", "loads"])
    assert "class TableModel" not in text
    (tmp_path / "files.py").write_text(text, encoding="utf-8")
    small = runpy.run_path(str(tmp_path / "files.py"))
    model, table = small["LogisticRegression"]().fit(X, Y), minilogreg.TableModel("y").fit(RECORDS)
    small["save"](model, tmp_path / "model.json")
    for load in small["load"], minilogreg.load:
        assert load(tmp_path / "model.json").predict_proba(X) == model.predict_proba(X)
    assert small["loads"](small["dumps"](model)).predict_proba(X) == model.predict_proba(X)
    minilogreg.save(table, tmp_path / "table.json")
    with pytest.raises(small["MinilogregError"], match="add TableModel"):
        small["load"](tmp_path / "table.json")
    assert "class TableModel" in bundle(only=["TableModel", "load"])


TYPED_PROGRAM = """
import io
from importlib import resources
from pathlib import Path

from typing_extensions import assert_type

import {} as ml

X, y = [[0.0], [1.0]], [0, 1]
model = ml.LogisticRegression(l2=1).fit(X, y)
assert_type(model.predict_proba(X), list[list[float]])
assert_type(ml.dumps(model), str)
ml.save(model, io.BytesIO())
assert_type(ml.f1_score(y, y), float)
assert_type(ml.f1_score(y, y, average=None), list[float])
assert_type(ml.roc_auc_score(y, y), float)
for loaded in [ml.loads(b""), ml.load(Path()), ml.load(resources.files("app") / "model.json")]:
    loaded.predict_proba(X)
    loaded.predict_probability(X)  # type: ignore[union-attr]
"""
TYPED_EXTRAS = """
assert_type(ml.load("a.json").predict_proba(X), list[list[float]])
assert_type(ml.classification_report(y, y), str)
assert_type(ml.StandardScaler().fit_transform(X), list[list[float]])
assert_type(ml.from_sklearn(None).predict_proba(X), list[list[float]])
assert_type(ml.TableModel("y").explain([])[0].contributions, dict[str, float])
"""


def test_each_copy_and_a_program_on_it_pass_mypy_with_nothing_installed(host):
    pytest.importorskip("mypy")
    only = "LogisticRegression,save,load,dumps,loads,f1_score,roc_auc_score"
    assert main(["--only", only, str(host / "part.py")]) == 0
    shutil.copy(LIBRARY / "reference.py", host / "alone.py")
    programs = {
        "on_folder.py": TYPED_PROGRAM.format(IMPORTS[FOLDER]) + TYPED_EXTRAS,
        "on_full.py": TYPED_PROGRAM.format("full") + TYPED_EXTRAS,
        "on_part.py": TYPED_PROGRAM.format("part"),
    }
    for name, text in programs.items():
        (host / name).write_text(text)
    check = [sys.executable, "-m", "mypy", "--strict", "--no-site-packages", "--config-file="]
    check += ["--explicit-package-bases", f"--cache-dir={os.devnull}", FOLDER, "alone.py"]
    result = subprocess.run([*check, *programs], cwd=host, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_name_that_is_not_public_is_refused(tmp_path, capsys):
    assert main(["--only", "sigmoid,fit", str(tmp_path / "a.py")]) == 1
    assert '"fit" is not a public name' in capsys.readouterr().err


def test_the_file_runs_every_command_as_the_package_does(host, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for words in [
        ["fit", PENGUINS, "--target", "sex", "--save", "model.json", "--report", "fit.html"],
        ["predict", "model.json", PENGUINS],
        ["evaluate", "model.json", PENGUINS, "--json"],
        *(["export", "model.json", "--to", to] for to in ("python", "sql", "javascript", "c")),
    ]:
        assert python(host, FULL, *words) == run(*words).out
    assert (host / "fit.html").read_bytes() == (tmp_path / "fit.html").read_bytes()


def test_the_folder_runs_as_the_command(host):
    code = (
        f"import runpy, sys; sys.path.insert(0, ''); runpy._run_module_as_main({IMPORTS[FOLDER]!r})"
    )
    words = ["fit", PENGUINS, "--target", "sex"]
    assert python(host, "-c", code, *words) == run(*words).out


def test_the_lean_file_says_that_it_has_no_command(host):
    with pytest.raises(AssertionError, match="has no command; import it"):
        python(host, LEAN, "fit")


def test_another_run_writes_the_same_bytes(host, tmp_path):
    python(tmp_path, ROOT / "tools" / "bundle.py", "again.py")  # with another seed for hashes
    assert (tmp_path / "again.py").read_bytes() == (host / FULL).read_bytes()


def test_the_file_keeps_the_comments_the_version_and_the_licence(host):
    text = (host / FULL).read_text(encoding="utf-8")
    assert text.startswith(f"# minilogreg {minilogreg.__version__}.")
    kept = {line.partition("#")[2].strip() for line in text.split("\n")}
    assert set((ROOT / "LICENSE").read_text(encoding="utf-8").split("\n")) <= kept
    for module in read_modules().values():
        tokens = tokenize.generate_tokens(io.StringIO("\n".join(module.lines)).readline)
        comments = [t for t in tokens if t.type == tokenize.COMMENT and " import " not in t.line]
        assert [t.string for t in comments if t.string not in text] == []


def sample_library(folder, **sources):
    (folder / "LICENSE").write_text("A licence.")
    library = folder / "sample"
    library.mkdir()
    sources["__init__"] = '"""A sample."""\n__version__ = "1"\n_HOMES = {"a": "f"}\n'
    for name, source in sources.items():
        (library / f"{name}.py").write_text(source, encoding="utf-8")
    return library


def test_awkward_imports_keep_their_meaning(tmp_path):
    library = sample_library(
        tmp_path,
        a="import json\nimport re\nfrom .b import TWO\n\nFOUR = 2 * TWO\n\n"
        "def f(pattern=re.compile('x')):\n    if FOUR:\n        from .b import g\n"
        "    return json.dumps([FOUR, g(), pattern.pattern])\n",
        b='TWO = 2\n\ndef g():\n    return """\nfrom .a import f\n\n\n"""\n',
    )
    (tmp_path / "one.py").write_text(bundle(library=library))
    printed = python(tmp_path, "-c", "import runpy; print(runpy.run_path('one.py')['f']())")
    assert json.loads(printed) == [4, "\nfrom .a import f\n\n\n", "x"]


@pytest.mark.parametrize("only", [[], ["f"]])
def test_the_reference_keeps_its_own_meaning_of_a_name_that_is_defined_again(tmp_path, only):
    library = sample_library(
        tmp_path,
        reference="def f():\n    return 'θ'\n\ndef g():\n    return 'é' + f()\n\n"
        "class C:\n    def f(self):\n        return f()\n",
        a="from .b import h\nfrom .reference import C as Base, f as plain, g as twice\n\n"
        "class C(Base): ...\n\ndef f():\n    return [plain(), twice(), C().f(), h()]\n",
        b="from .reference import f\n\ndef h():\n    return f()\n\ndef unused(): ...\n",
    )
    (tmp_path / "one.py").write_text(bundle(library=library, only=only), encoding="utf-8")
    one = runpy.run_path(str(tmp_path / "one.py"))
    assert one["f"]() == ["θ", "éθ", "θ", "θ"]
    assert ("unused" in one) == (not only)


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        ("def f(): ...", "f = 1", r"f \(a.py, b.py\)"),
        ("from math import log", "from cmath import log", r"log \(cmath, math\)"),
        ("def sum(): ...", "", r"sum \(a.py, builtins\)"),
        ("from .b import g as h\ndef f(g): h()", "def g(): ...", "variable g hides"),
        ("from .b import g", "from .a import f", "a > b > a"),
    ],
)
def test_what_would_change_meaning_is_refused(tmp_path, a, b, message):
    with pytest.raises(BundleError, match=message):
        bundle(library=sample_library(tmp_path, a=a, b=b))


def test_no_other_file_is_overwritten(tmp_path, capsys):
    mine = tmp_path / "mine.py"
    mine.write_text("work = 1\n")
    assert main([str(mine)]) == 1
    assert "is not a bundle" in capsys.readouterr().err
    assert mine.read_text() == "work = 1\n"


def test_the_sizes_on_the_vendoring_page(host):
    page = (ROOT / "docs" / "vendoring.md").read_text(encoding="utf-8")
    stated = re.findall(r"\| about ([\d,]+) \|$", page, re.MULTILINE)
    assert len(stated) == 3
    for lines, copy in zip(stated, [SMALL, LEAN, FULL]):
        found = (host / copy).read_bytes().count(b"\n")
        assert found == pytest.approx(int(lines.replace(",", "")), rel=0.2)
