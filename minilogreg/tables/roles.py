"""Which column of a table plays which part in a model."""

from __future__ import annotations

from ..reference import InputError
from .cells import NA_WORDS, is_gap_cell, quote_cell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from .table import Table
    from .table_model import TableModel

_RESAVED_INDEX_NAMES = ("Unnamed: 0", "...1")  # what pandas and readr call an unnamed index


def as_name_list(names: str | Iterable[object] | None) -> list[str]:
    """Return a setting that is one name, several or none as a list."""
    return [names] if isinstance(names, str) else [] if names is None else list(map(str, names))


class Roles:
    """A model's settings that name columns, in the table's own spelling."""

    def __init__(self, model: TableModel, table: Table, notes: list[str]) -> None:
        def find_all(names: str | Iterable[object] | None) -> list[str]:
            return list(dict.fromkeys(map(table.find, as_name_list(names))))

        if model.counts is not None and model.weights is not None:
            raise InputError("give --counts or --weights, not both")
        if model.features is not None and model.exclude is not None:
            raise InputError("give --features or --exclude, not both")
        self.target = table.find(str(model.target))
        weight = model.weights if model.counts is None else model.counts
        self.weight = None if weight is None else table.find(str(weight))
        self.keep_case = find_all(model.keep_case)
        self.keep_na = find_all(model.keep_na)
        self.reference = {table.find(str(k)): v for k, v in (model.reference or {}).items()}
        self.categorical = [*find_all(model.categorical), *table.categorical]
        self.named = model.features is not None
        if self.named:
            self.features = find_all(model.features)
        else:
            others = {self.target, self.weight, *find_all(model.exclude)}
            self.features = _usable_columns(table, others, notes)
        if self.weight == self.target:
            raise InputError(f"column {quote_cell(self.target)} is both the target and the weights")
        for name, role in ((self.target, "the target"), (self.weight, "the weights")):
            if name in self.features:
                raise InputError(f"column {quote_cell(name)} is {role}; take it out of --features")
        if not self.features:
            raise InputError(f"no column is left to predict {quote_cell(self.target)} from")
        for name in self.reference:
            if name != self.target and name not in self.features:
                raise InputError(f"--reference names {quote_cell(name)}, which is not in the model")


def _usable_columns(table: Table, others: set[str | None], notes: list[str]) -> list[str]:
    """Return every column but the `others`, the index and the empty ones."""
    usable = []
    for j, (name, cells) in enumerate(zip(table.names, table.columns)):
        if name in others:
            continue
        row = next((i for i, cell in enumerate(cells) if not is_gap_cell(cell, NA_WORDS)), None)
        if row is None:
            if name:
                notes.append(f"column {quote_cell(name)} is empty, and is left out")
        elif (not name and not any(table.names[:j])) or name in _RESAVED_INDEX_NAMES:
            notes.append(f"column {j + 1} is an unnamed index, and is left out")
        elif not name:
            raise InputError(
                f"{table.place(row)}, column {j + 1}: {quote_cell(cells[row])} is in a column with "
                "no name in the header; name it, remove it, or choose the columns with --features"
            )
        else:
            usable.append(name)
    return usable
