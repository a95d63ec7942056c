"""Words about a fit: what its figures are relative to, or which levels prevent it."""

from __future__ import annotations

from ..inputs.text import printable_text
from .cells import quote_cell
from .encoding import CategoryColumn
from .table import count_of, list_cells

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .table_model import TableModel
    from .training import TableTraining


def describe_table_fit(model: TableModel, reference_class: object) -> list[str]:
    """Return the class modelled, the reference levels, the penalty and the threshold."""
    target, classes, fitted = model.target, model.classes_, model.estimator_
    if len(classes) == 2:
        lines = [f"Modelling {target}={classes[1]} against {target}={classes[0]}."]
    elif reference_class is not None:
        lines = [f"Modelling each class of {target} against {target}={reference_class}."]
    else:
        lines = [f"Modelling every class of {target}, with no reference class."]
    categories = [c for c in model.encoding_.columns if isinstance(c, CategoryColumn)]
    if categories:
        references = ", ".join(f"{column.name}={column.reference}" for column in categories)
        lines.append(f"Reference levels: {references}.")
    if model.penalty_choice_:
        choice = model.penalty_choice_
        lines.append(f"{choice.penalty}={choice.best:g} was chosen by cross-validated log-loss.")
    if (fitted.l1 or fitted.l2) and model.standardize:
        lines.append(
            "The penalty acts on number columns at unit variance; "
            "coefficients are in the columns' own units."
        )
    if model.threshold != 0.5 or model.costs:
        why = " (a false alarm costs {:g}, a miss {:g})".format(*model.costs) if model.costs else ""
        lines.append(f"{classes[1]} is predicted from a probability of {model.threshold:.4g}{why}.")
    return list(map(printable_text, lines))


def one_sided_levels(data: TableTraining, blamed: Sequence[object]) -> list[str]:
    """Return notes on the levels that lack a class, in the columns of the blamed terms.

    A reference level has no term, so a refusal that names terms cannot point to it.
    """
    notes: list[str] = []
    for column, codes in zip(data.encoding.columns, data.values):
        if not isinstance(column, CategoryColumn) or set(blamed).isdisjoint(column.term_names):
            continue
        pairs = set(zip(codes, data.y))
        for code, level in enumerate(column.levels):
            lacking = [c for k, c in enumerate(data.target.levels) if (code, k) not in pairs]
            if lacking and len(notes) < 5:
                notes.append(
                    f"column {quote_cell(column.name)}: the level {quote_cell(level)} "
                    f"({count_of(codes.count(code), 'row')}, from "
                    f"{data.account.place_of_kept(codes.index(code))}) has no row of class "
                    f"{list_cells(lacking)}"
                )
    return notes
