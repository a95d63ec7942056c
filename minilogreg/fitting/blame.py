"""Which columns separate the classes, and how to say so."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from .problem import Problem
    from .separation import Separated

FEW_COLUMNS = 8  # each trial is a fit, so the search for a smaller set stops here


def blame_columns(
    problem: Problem, verdict: Separated, separate_as_well: Callable[[list[int]], bool]
) -> list[int]:
    """Return the columns of the separating direction, less those that the others can do without."""
    parts = dict(zip(problem.used, verdict.parts[problem.intercept :]))
    floor = 1e-6 * max(parts.values())
    ranked = sorted((j for j in parts if parts[j] > floor), key=lambda j: -parts[j])
    size = 1
    while size < len(ranked) and not separate_as_well(ranked[:size]):
        size *= 2
        if size > FEW_COLUMNS:
            return sorted(ranked)
    chosen = ranked[:size]
    for j in reversed(chosen):
        others = [k for k in chosen if k != j]
        if others and separate_as_well(others):
            chosen = others
    return sorted(chosen)


def separation_message(problem: Problem, verdict: Separated, columns: Sequence[object]) -> str:
    """Return the refusal: its kind, its columns and the remedies."""
    from ..inputs.text import column_list

    one = len(columns) == 1
    subject = column_list(columns) + (" tells" if one else " together tell")
    if verdict.complete:
        cause = f"complete separation: {subject} the classes apart in every row"
    elif problem.n_classes == 2:
        rows = f"{verdict.growing:,} of the {problem.n_rows:,} rows"
        cause = f"quasi-complete separation: {subject} the classes apart in {rows}"
    else:
        cause = f"quasi-complete separation: {subject} some classes apart in some rows"
    firth = ", use Firth's method (firth)" if problem.n_classes == 2 else ""
    return (
        f"{cause} without error, so the best coefficients are infinite; "
        f"set a penalty (l2){firth}, or leave out {'the column' if one else 'a column'}"
    )
