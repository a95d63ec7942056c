"""What tools/hosts.py runs on each host, in a folder of vendored copies and the suite."""

from __future__ import annotations

import importlib
import json
import os
import sys


def fitted_probabilities() -> list[float]:
    """Return the probabilities of fits that between them take every solver, and the reference."""
    library = importlib.import_module("some_folder")
    cases: list[tuple[str, str, dict[str, object]]] = [
        ("penguins", "sex", {}),
        ("penguins", "sex", {"firth": True}),
        ("penguins", "species", {"l2": 0.01, "fill": True}),
        ("penguins", "species", {"l1": 0.01}),
        ("hours", "passed", {"l2": "auto"}),
    ]
    found: list[list[float]] = []
    for name, target, settings in cases:
        table = library.read_csv(f"examples/{name}.csv")
        model = library.TableModel(target, **settings).fit(table)
        found += filter(None, model.score_rows(table).probabilities)
    words = [{f"w{i * j % 41}": 1.0 for j in range(1, 7)} for i in range(120)]
    labels = [i * i % 7 < 2 for i in range(120)]
    for solver in ("auto", "newton", "lbfgs", "gd"):
        model = library.LogisticRegression(l2=0.1, solver=solver).fit(words, labels)
        found += model.predict_proba(words)
    alone = importlib.import_module("alone").LogisticRegression
    rows = [[i % 5, i * i % 11] for i in range(40)]
    for n_classes in (2, 3):
        found += alone().fit(rows, [i % 7 % n_classes for i in range(40)]).predict_proba(rows)
    return [p for row in found for p in row]


if __name__ == "__main__":
    sys.path.insert(0, os.getcwd())
    if sys.argv[1] == "fits":
        print(json.dumps(fitted_probabilities()))
    else:
        suite = importlib.import_module("minilogreg_conformance.cli")
        sys.exit(suite.main(["--vectors-only", "--library", sys.argv[2]]))
