"""Properties of inference and of the metrics."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from hypothesis import strategies as st

from ..answers import Vector
from ..expectations import vector_for
from ..protocol import CAPABILITY_OF
from .engine import Draw, holds, identity_of
from .strategies import WEIGHTS, class_count, exactly, grid, problem, weights_for

# Few distinct values, so that ties are common, or any at all, so that near-ties are.
RANKS = grid(1) | st.floats(-1e6, 1e6)
CHANCES = st.integers(1, 1023).map(lambda n: n / 1024)


def _inference(clause: str, kind: str = "", **settings: st.SearchStrategy[Any]) -> None:
    @holds(clause, "inference weights" if kind else "inference", name="agrees-with-the-oracle")
    def body(draw: Draw, capabilities: frozenset[str]) -> Iterator[Vector]:
        args = problem(draw, class_count(draw, capabilities))
        args.update({name: draw(source) for name, source in settings.items()})
        if kind:
            each = st.integers(1, 9) if kind == "counts" else WEIGHTS
            args.update(sample_weight=draw(exactly(len(args["y"]), each)), weight_kind=kind)
        yield vector_for(clause, "inference", args)


_inference("INF-1")
_inference("INF-2", level=st.sampled_from([0.95, 0.5, 0.9, 0.99]))
_inference("INF-3")
_inference("INF-4")
_inference("INF-5", robust=st.just(True))
_inference("INF-6", "counts", robust=st.booleans())
_inference("INF-7", "sampling")


def _labels(draw: Draw, classes: int = 2) -> list[int]:
    more = draw(st.lists(st.integers(0, classes - 1), max_size=10))
    return list(draw(st.permutations([*range(classes), *more])))


def _metrics(clause: str, ops: str, argument: str, values: Any = None, many: bool = False) -> None:
    """Without `values`, the second argument is another list of labels, each of which occurs."""

    @holds(clause, CAPABILITY_OF[ops.split()[0]], name="accurate")
    def body(draw: Draw, capabilities: frozenset[str]) -> Iterator[Vector]:
        classes = class_count(draw, capabilities) if many else 2
        y = _labels(draw, classes)
        if values is None:
            more = draw(exactly(len(y) - classes, st.integers(0, classes - 1)))
            other = [*range(classes), *more]
        else:
            other = draw(exactly(len(y), values))
        args = {"y": y, argument: other, **weights_for(draw, y, capabilities)}
        for op in ops.split():
            yield vector_for(clause, op, args)


_metrics("MET-1", "confusion_matrix accuracy_score", "predicted", many=True)
_metrics("MET-2", "precision_score recall_score f1_score", "predicted")
_metrics("MET-3", "log_loss", "proba", CHANCES.map(lambda p: [1 - p, p]))
_metrics("MET-4", "brier_score_loss", "p", CHANCES)
_metrics("MET-5", "roc_auc_score", "scores", RANKS)
_metrics("MET-6", "average_precision_score", "scores", RANKS)
_metrics("MET-9", "roc_curve", "scores", RANKS)
_metrics("MET-10", "precision_recall_curve", "scores", RANKS)


@holds("MET-5", "metrics")
def negation_gives_the_complement(draw: Draw, _: frozenset[str]) -> Iterator[Vector]:
    y = _labels(draw)
    scores = draw(exactly(len(y), RANKS))
    yield identity_of("auc_of_negated_scores_is_complement", y=y, scores=scores)
