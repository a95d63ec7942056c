"""The rules that let the library be vendored and audited, read off its source."""

import ast
from graphlib import TopologicalSorter

import pytest

from tools.bundle import LIBRARY, Module, name_clashes, outside_imports, read_modules

# A module imports only from its own line and those above it.
LAYERS = [
    "reference",
    "inputs",
    "fitting",
    "inference",
    "model",
    "metrics",
    "selection",
    "tables",
    "deploy",
    "report",
    "cli",
    "__main__ __init__",
]
# All are in the standard library of 3.9, and none loads code or opens a connection.
ALLOWED_IMPORTS = {
    *["__future__", "array", "bisect", "codecs", "collections", "contextlib", "csv", "decimal"],
    *["difflib", "errno", "functools", "getopt", "heapq", "io", "itertools", "json", "math"],
    *["numbers", "operator", "os", "random", "re", "stat", "struct", "sys", "time", "unicodedata"],
    *["copy", "signal", "types", "warnings", "zlib"],
}
ALLOWED_IN_ANNOTATIONS = {"collections.abc", "typing"}
FORBIDDEN_NAMES = {"eval", "exec", "compile", "__import__", "__builtins__", "__file__"}
FORBIDDEN_IN_OS = ("system", "popen", "exec", "spawn", "fork", "posix_spawn", "startfile")
MAY_DO_IO = {"tables", "deploy", "report", "cli"}
MODULES = [Module(path, LIBRARY) for path in sorted(LIBRARY.rglob("*.py"))]


def layer_of(name):
    ranks = {part: rank for rank, line in enumerate(LAYERS) for part in line.split()}
    return ranks[name.split(".")[0]]


def running_nodes(node):
    """Walk a tree, but not what only a type checker reads."""
    yield node
    children = ast.iter_child_nodes(node)
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        children = node.orelse
    for child in children:
        yield from running_nodes(child)


def siblings_of(module):
    return set(filter(None, map(module.sibling, running_nodes(module.tree))))


def upward_imports(module):
    return [name for name in siblings_of(module) if layer_of(name) > layer_of(module.name)]


def foreign_imports(module):
    def imported(nodes):
        return {name for node in nodes for name, _ in outside_imports(node)}

    named = imported(ast.walk(module.tree)) - ALLOWED_IN_ANNOTATIONS
    return sorted((imported(running_nodes(module.tree)) | named) - ALLOWED_IMPORTS)


def imports_that_cannot_be_bundled(module):
    imports = [n for n in ast.walk(module.tree) if isinstance(n, (ast.Import, ast.ImportFrom))]
    return [
        ast.unparse(node)
        for node in imports
        for alias in node.names
        if alias.name == "*"
        or (alias.asname not in (None, alias.name) and module.sibling(node) is None)
        or (getattr(node, "module", "") is None and alias.name != "__version__")
    ]


def ways_to_run_code(module):
    nodes = list(ast.walk(module.tree))
    names = [node.id for node in nodes if isinstance(node, ast.Name)]
    if module.name == "__init__":
        names.remove("__import__")  # its one use: a public name's own module, when first asked for
    of_os = [n.attr for n in nodes if isinstance(n, ast.Attribute) and ast.unparse(n.value) == "os"]
    of_os += [name for node in nodes for home, name in outside_imports(node) if home == "os"]
    return [*(FORBIDDEN_NAMES & set(names)), *(n for n in of_os if n.startswith(FORBIDDEN_IN_OS))]


def input_and_output(module):
    calls = (node.func for node in ast.walk(module.tree) if isinstance(node, ast.Call))
    found = {"open", "print", "input"} & {call.id for call in calls if isinstance(call, ast.Name)}
    return [] if module.name.split(".")[0] in MAY_DO_IO else sorted(found)


def syntax_newer_than_3_9(module):
    try:
        ast.parse("\n".join(module.lines), feature_version=(3, 9))
    except SyntaxError as error:
        return [str(error)]
    return []


BREACHES = [
    (upward_imports, "def f():\n    from ..model import LogisticRegression"),
    (foreign_imports, "def f():\n    import numpy"),
    (foreign_imports, "from minilogreg.reference import InputError"),
    (foreign_imports, "import pickle"),
    (foreign_imports, "from urllib.request import urlopen"),
    (foreign_imports, "from typing import Any"),
    (imports_that_cannot_be_bundled, "from . import special"),
    (imports_that_cannot_be_bundled, "from math import log as g"),
    (ways_to_run_code, "f = eval"),
    (ways_to_run_code, "import os\nf = os.system"),
    (input_and_output, "open('table.txt')"),
]
RULES = [*dict(BREACHES), syntax_newer_than_3_9]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.__name__)
def test_no_module_has(rule):
    assert {module.name: found for module in MODULES if (found := rule(module))} == {}


@pytest.mark.parametrize(("rule", "source"), BREACHES)
def test_each_rule_sees_a_breach(rule, source, tmp_path):
    path = tmp_path / "fitting" / "sample.py"
    path.parent.mkdir()
    path.write_text(source)
    assert rule(Module(path, tmp_path))


def test_no_imports_run_in_a_circle():
    TopologicalSorter({module.name: siblings_of(module) for module in MODULES}).prepare()


def test_top_level_names_are_unique():
    assert name_clashes(read_modules()) == []


def test_the_files_that_the_bundle_leaves_out_hold_no_logic():
    for module in MODULES:
        if module.name.endswith(".__init__"):
            statements = [ast.unparse(node) for node in module.tree.body[1:]]
            assert statements in ([], ["from .entry import main", "__all__ = ['main']"])


def test_there_are_no_data_files():
    files = [p for p in LIBRARY.rglob("*") if p.is_file() and "__pycache__" not in p.parts]
    assert [path.name for path in files if path.suffix != ".py"] == ["py.typed"]
