"""The core's doctests and the conformance vectors, as tests for tools/mutate.py.

The ordinary run has both in another form. Here they are two tests, because pytest starts again
for every mutant, and would spend longer collecting a thousand cases than running them.
"""

from __future__ import annotations

import doctest
import importlib
import pkgutil

from minilogreg_conformance.implementation import Implementation
from minilogreg_conformance.known import KnownFailures
from minilogreg_conformance.runner import all_checks, run_check

import minilogreg.core

VECTORS = all_checks(profile=None)
DOCTESTS = [
    test
    for module in pkgutil.iter_modules(minilogreg.core.__path__, "minilogreg.core.")
    for test in doctest.DocTestFinder().find(importlib.import_module(module.name))
    if test.examples and "mutmut" not in test.name  # each mutant has a copy of the docstring
]


def test_the_doctests() -> None:
    assert DOCTESTS
    for test in DOCTESTS:
        assert not doctest.DocTestRunner().run(test, clear_globs=False).failed, test.name


def test_the_vectors() -> None:
    library = Implementation("minilogreg", timeout=120)
    for check in VECTORS:
        assert run_check(check, library, KnownFailures()).outcome == "passed", check.id
