"""The conformance vectors on reference.py, as a test for tools/mutate.py.

The ordinary run has them in another form. Here they are one test, because pytest starts again
for every mutant, and would spend longer collecting a thousand cases than running them.
"""

from __future__ import annotations

from minilogreg_conformance.adapters.library import Library
from minilogreg_conformance.checks import fixed_vectors, run_vector
from minilogreg_conformance.implementation import Implementation

from minilogreg import reference

# The large vectors are there for the fast routes, and would take most of the time.
VECTORS = [
    vector
    for vector in fixed_vectors()
    if isinstance(X := vector["args"].get("X", []), list) and len(X) <= 100
]


def test_the_vectors() -> None:
    alone = Implementation(Library(reference), timeout=120)
    for vector in VECTORS:
        assert not run_vector(vector, alone).failed, vector["id"]
