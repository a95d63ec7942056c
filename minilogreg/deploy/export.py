"""A fitted model as source code that scores rows where the library cannot run."""

from __future__ import annotations

from ..inputs.text import show_value
from ..model import LogisticRegression
from ..reference import InputError
from ..tables.table_model import TableModel, as_table_model
from .plan import ScoringPlan
from .to_c import c_scorer
from .to_javascript import javascript_scorer
from .to_python import python_scorer
from .to_sql import sql_scorer


def export_scorer(
    model: TableModel | LogisticRegression, to: str = "python", name: str | None = None
) -> str:
    """Return source in "python", "sql", "javascript" or "c" that scores rows as the model does.

    `name` is the table that the SQL reads ("data"), or what the C's names start with ("model").
    """
    if to not in ("python", "sql", "javascript", "c"):
        raise InputError(f"cannot export to {show_value(to)}; give python, sql, javascript or c")
    if name is not None and (to not in ("sql", "c") or not isinstance(name, str)):
        raise InputError("a name is text, for SQL's table or C's functions; otherwise leave it out")
    if not isinstance(model, (TableModel, LogisticRegression)):
        raise InputError(f"cannot export a {type(model).__name__}; convert it with from_sklearn")
    if not hasattr(model, "classes_"):
        raise InputError("the model is not fitted; call fit before export_scorer")
    given = getattr(model, "feature_names_in_", ())
    if len(set(map(str, given))) < len(given):
        raise InputError('two columns have the same name as text, as 1 and "1" do; rename one')
    plan = ScoringPlan(as_table_model(model))
    if to == "python":
        tuples = {str(key): key for key in given if isinstance(key, tuple)}
        return python_scorer(plan, [tuples.get(c.name, c.name) for c in plan.encoding.columns])
    if to == "javascript":
        return javascript_scorer(plan)
    write, default = (sql_scorer, "data") if to == "sql" else (c_scorer, "model")
    return write(plan, default if name is None else name)
