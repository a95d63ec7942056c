"""Model files: versioned JSON that holds numbers and names, no rows and no code.

The tables are imported only for a TableModel, so that an estimator can be saved without them.
"""

from __future__ import annotations

import json
import os
from math import isfinite

from ..inputs.text import show_value
from ..model import LogisticRegression
from ..reference import InputError
from .writing import atomic_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import IO, Any, Protocol, Union

    from ..fitting.limit import Constraint
    from ..inference.effects import ScoreErrors
    from ..tables.encoding import Encoding
    from ..tables.table_model import TableModel

    class ModelResource(Protocol):
        """What `importlib.resources` gives, whose own name for it depends on the Python."""

        def read_bytes(self) -> bytes: ...

    FieldCheck = Callable[[Any], bool]
    ModelPlace = Union[str, os.PathLike[str], IO[Any], ModelResource]

MODEL_FORMAT = "minilogreg-model"
MODEL_VERSION = 2
MAX_FILE_NESTING = 120  # room for the deepest expression of a term
# What version 1 meant by the fields that it lacked.
_FIELDS_SINCE_VERSION_2: dict[str, Any] = {
    **dict.fromkeys(["decimal", "unit", "pool", "formula", "trials", "cluster", "strata"]),
    **{"average": None, "response": None, "inputs": [], "unscored": [], "has_offset": False},
    "rules": [],
}


def save(model: TableModel | LogisticRegression, path: ModelPlace) -> None:
    """Write a fitted model to an open file or a resource; or to a path, whole or not at all."""
    text = dumps(model)
    given: Any = path
    if not hasattr(path, "write"):
        with atomic_file(path) if isinstance(path, (str, os.PathLike)) else given.open("w") as file:
            file.write(text)
        return
    try:
        given.write(text)
    except TypeError:  # it is open as binary
        given.write(text.encode())


def dumps(model: TableModel | LogisticRegression) -> str:
    """Return a fitted model's file, as ASCII text. Every float round-trips exactly."""
    if not isinstance(model, LogisticRegression) and not hasattr(model, "training_set"):
        raise InputError(f"cannot save a {type(model).__name__}; convert it with from_sklearn")
    estimator = getattr(model, "estimator_", model)
    if not isinstance(estimator, LogisticRegression) or not hasattr(estimator, "coef_"):
        raise InputError("the model is not fitted; call fit before save")
    document = {"format": MODEL_FORMAT, "version": MODEL_VERSION, **_estimator_fields(estimator)}
    if not isinstance(model, LogisticRegression):
        model.require_portable()
        document.update(classes=model.classes_, table=_table_fields(model))
    elif getattr(model, "constraints_", ()):
        raise InputError("the estimator has infinite terms; save the TableModel that fitted it")
    try:
        text = _json_lines(document)
        _model_from(json.loads(text))  # never write what cannot be read back
    except (TypeError, ValueError) as error:
        raise InputError(
            f"the model cannot be saved ({error}); labels and names must be text, finite numbers, "
            "booleans or tuples of these"
        ) from None
    return text + "\n"


def load(path: ModelPlace) -> TableModel | LogisticRegression:
    """Return the model in a file: a path, an open file, or one of `importlib.resources`."""
    given: Any = path
    if read := getattr(path, "read", None) or getattr(path, "read_bytes", None):
        return _model_in(read, show_value(os.path.basename(str(getattr(path, "name", "file")))))
    with open(given, "rb") as file:
        return load(file)


def loads(text: str | bytes) -> TableModel | LogisticRegression:
    """Return the model in the text that `dumps` gave."""
    return _model_in(lambda: text, "the text")


def _model_in(read: Callable[[], str | bytes], name: str) -> TableModel | LogisticRegression:
    try:
        text = read()
        document = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{name} is damaged, or is not a model file: {error}") from None
    if not isinstance(document, dict) or document.get("format") != MODEL_FORMAT:
        raise InputError(f"{name} is not a model file; make one with fit --save")
    version = document.get("version")
    if type(version) is int and version > MODEL_VERSION:
        raise InputError(
            f"{name} is a version {version} model file, and this minilogreg reads up to "
            f"version {MODEL_VERSION}; use a newer minilogreg"
        )
    try:
        return _model_from(document)
    except InputError as error:
        raise InputError(
            f"{name} is damaged: {error}; restore it, or fit the model again"
        ) from None


def _json_lines(value: Any, indent: str = "\n") -> str:
    """Return JSON with a line for each field, but for those of the objects in a list."""
    inner = indent + " "
    if type(value) is dict:
        fields = (f'"{key}": {_json_lines(part, inner)}' for key, part in value.items())
        return "{" + inner + f",{inner}".join(fields) + indent + "}"
    encode = json.JSONEncoder(allow_nan=False, default=_json_stand_in).encode
    if type(value) is list and value and type(value[0]) is dict:
        return "[" + inner + f",{inner}".join(map(encode, value)) + indent + "]"
    return encode(value)


def _json_stand_in(value: Any) -> Any:
    if hasattr(value, "tolist"):  # numpy's arrays and scalars
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")


def _estimator_fields(estimator: LogisticRegression) -> dict[str, Any]:
    settings = estimator.get_params()
    if hasattr(settings.get("class_weight"), "items"):  # JSON's keys could only be text
        settings["class_weight"] = list(settings["class_weight"].items())
    return {
        "classes": estimator.classes_,
        "names": getattr(estimator, "feature_names_in_", None),
        "coef": estimator.coef_,
        "centres": estimator.centres_,
        "centred_intercept": estimator.centred_intercept_,
        "aliased": estimator.aliased_,
        "sparse": estimator.sparse_,
        "has_offset": estimator.has_offset_,
        "settings": settings,
    }


def _table_fields(model: TableModel) -> dict[str, Any]:
    errors = model.score_errors()
    return {
        **{key: getattr(model, key) for key in _TABLE_FIELDS},
        "missing": model.encoding_.missing,
        "inputs": model.encoding_.inputs,
        "fingerprint": model.fingerprint(),
        "average": model.average_row(),
        "rules": list(map(_rule_fields, model.level_rules())),
        **_encoding_fields(model.encoding_),
        "response": model.response_ and _encoding_fields(model.response_),
        "errors": errors and {**vars(errors), "rules": list(map(_rule_fields, errors.rules))},
    }


def _rule_fields(rule: Constraint) -> dict[str, Any]:
    return {**vars(rule), "columns": list(rule.weights), "weights": list(rule.weights.values())}


def _encoding_fields(encoding: Encoding) -> dict[str, Any]:
    columns = [
        {key: getattr(column, key) for key in ("kind", *_COLUMN_FIELDS[column.kind])}
        for column in encoding.columns
    ]
    return {"columns": columns, **encoding.terms.to_data()}


def _check_nesting_and_text(value: Any, depth: int = 0) -> None:
    if depth > MAX_FILE_NESTING:
        raise InputError(f"it is nested more than {MAX_FILE_NESTING} deep")
    if type(value) is str and any("\ud800" <= c <= "\udfff" for c in value):
        raise InputError(f"{show_value(value)} is not valid Unicode")
    parts = [*value, *value.values()] if type(value) is dict else value
    for part in parts if type(parts) is list else ():
        if type(part) is not float and not (type(part) is str and part.isascii()):
            _check_nesting_and_text(part, depth + 1)


def _is_json_number(value: Any) -> bool:
    return isfinite(value) if type(value) is float else type(value) is int and abs(value) < 1e308


def _is_json_text(value: Any) -> bool:
    return type(value) is str


def _is_json_flag(value: Any) -> bool:
    return type(value) is bool


def _is_json_object(value: Any) -> bool:
    return type(value) is dict


def _is_json_level(value: Any) -> bool:
    return type(value) in (str, bool) or _is_json_number(value)


def _is_json_label(value: Any) -> bool:
    return all(map(_is_json_label, value)) if type(value) is list else _is_json_level(value)


def _null_or(check: FieldCheck) -> FieldCheck:
    return lambda value: value is None or check(value)


def _list_of(check: FieldCheck, length: int | None = None) -> FieldCheck:
    return lambda v: type(v) is list and length in (None, len(v)) and all(map(check, v))


def _distinct_list_of(check: FieldCheck, length: int | None = None) -> FieldCheck:
    return lambda v: _list_of(check, length)(v) and len(set(_as_tuples(v))) == len(v)


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if type(value) is list else value


_TABLE_FIELDS: dict[str, FieldCheck] = {
    "target": _is_json_text,
    "threshold": _is_json_number,
    "costs": _null_or(_list_of(_is_json_number, 2)),
    **dict.fromkeys(
        ["formula", "trials", "counts", "weights", "cluster", "strata"], _null_or(_is_json_text)
    ),
    "standardize": _is_json_flag,
}
_COLUMN_FIELDS: dict[str, dict[str, FieldCheck]] = {
    "number": {
        "name": _is_json_text,
        "fill": _null_or(_is_json_number),
        "optional": _is_json_flag,
        "decimal": (None, "", ".", ",").__contains__,
        "unit": _null_or(_is_json_text),
    },
    "date": {
        "name": _is_json_text,
        "fill": _null_or(_is_json_number),
        "order": ("", "dmy", "mdy", "ymd").__contains__,
    },
    "category": {
        "name": _is_json_text,
        "levels": _distinct_list_of(_is_json_level),
        "fill": _null_or(_is_json_level),
        "optional": _is_json_flag,
        "unseen": ("refuse", "zero", "pooled").__contains__,
        "match": ("spelling", "trimmed", "exact", "pandas", "folded").__contains__,
        "pool": _null_or(_is_json_level),
        "unscored": _list_of(_is_json_level),
    },
}


def _checked_field(parent: Any, key: str, check: FieldCheck) -> Any:
    if not isinstance(parent, dict) or key not in parent:
        raise InputError(f'"{key}" is missing')
    if not check(parent[key]):
        raise InputError(f'"{key}" has the wrong type, length or value')
    return parent[key]


def _model_from(document: dict[str, Any]) -> TableModel | LogisticRegression:
    _check_nesting_and_text(document)
    version = _checked_field(document, "version", range(1, MODEL_VERSION + 1).__contains__)
    lacking = _FIELDS_SINCE_VERSION_2 if version == 1 else {}
    classes = _checked_field(
        document, "classes", lambda v: _distinct_list_of(_is_json_label)(v) and len(v) > 1
    )
    centres = _checked_field(document, "centres", _list_of(_is_json_number))
    height, width = 1 if len(classes) == 2 else len(classes), len(centres)
    coef = _checked_field(document, "coef", _list_of(_list_of(_is_json_number, width), height))
    intercept = _checked_field(document, "centred_intercept", _list_of(_is_json_number, height))
    names = _checked_field(document, "names", _null_or(_list_of(_is_json_label, width)))
    aliased = _checked_field(document, "aliased", _list_of(range(width).__contains__))
    known = LogisticRegression().get_params().keys()
    settings = _checked_field(document, "settings", lambda v: type(v) is dict and v.keys() <= known)
    for key in settings.keys() & {"l1", "l2"}:
        _checked_field(settings, key, _is_json_number)
    if type(settings.get("class_weight")) is list:
        pairs = _checked_field(settings, "class_weight", _list_of(_list_of(_is_json_label, 2)))
        settings["class_weight"] = dict(_as_tuples(pairs))
    estimator = LogisticRegression(**settings).restore(
        list(_as_tuples(classes)),
        coef,
        intercept,
        centres,
        names and list(_as_tuples(names)),
        aliased,
        _checked_field(document, "sparse", _is_json_flag),
        _checked_field({**document, **lacking}, "has_offset", _is_json_flag),
    )
    if "table" not in document:
        return estimator
    _checked_field(document, "classes", _list_of(_is_json_level))
    fields = {**_checked_field(document, "table", _is_json_object), **lacking}
    encoding = _encoding_from(fields, lacking)
    terms = encoding.terms
    if len(terms.names) != width or names not in (None, terms.names):
        raise InputError('the terms are not those of "names" and "coef"')
    if bool(terms.offsets) != estimator.has_offset_:
        raise InputError('"offsets" and "has_offset" disagree')
    model = _table_model_from(fields, encoding, estimator)
    if response := _checked_field(fields, "response", _null_or(lambda v: v and type(v) is dict)):
        model.response_ = _encoding_from({"missing": [], "inputs": [], **response}, {})
        if len(model.response_.terms.names) not in (1, 2) or len(classes) > 2:
            raise InputError('"response" must have one or two terms, and two classes')
    return model


def _table_model_from(fields: Any, encoding: Encoding, estimator: LogisticRegression) -> TableModel:
    from ..tables.explaining import distinct_factors
    from ..tables.table_model import TableModel

    settings = {key: _checked_field(fields, key, check) for key, check in _TABLE_FIELDS.items()}
    costs = settings.pop("costs")
    model = TableModel(**settings, l2=estimator.l2, l1=estimator.l1, firth=estimator.firth)
    model.costs = costs
    fingerprint = _checked_field(fields, "fingerprint", _null_or(_is_json_number))
    errors = fields.get("errors") and _errors_from(fields["errors"], estimator.n_features_in_)
    model.restore(encoding, estimator, None, fingerprint, errors or None)
    means = _list_of(_is_json_number, len(distinct_factors(encoding)))
    model.average_ = _checked_field(fields, "average", _null_or(means))
    model.rules_ = _rules_from(fields, estimator.n_features_in_)
    return model


def _errors_from(fields: Any, width: int) -> ScoreErrors:
    from ..inference.effects import ScoreErrors

    centres = _checked_field(fields, "centres", _list_of(_is_json_number, width))
    df = _checked_field(fields, "df", _null_or(lambda v: _is_json_number(v) and 1 <= v < 1e300))
    roots = _checked_field(fields, "roots", _list_of(_list_of(_is_json_number), width + 1))
    _checked_field(fields, "roots", lambda v: len(set(map(len, v))) == 1)
    return ScoreErrors(centres, roots, df, _rules_from(fields, width))


def _rules_from(fields: Any, width: int) -> list[Constraint]:
    rules = []
    for rule in _checked_field(fields, "rules", _list_of(_is_json_object)):
        from ..fitting.limit import Constraint

        columns = _checked_field(rule, "columns", _list_of(range(width).__contains__))
        weights = _checked_field(rule, "weights", _list_of(_is_json_number, len(columns)))
        value, slack = (_checked_field(rule, key, _is_json_number) for key in ("value", "slack"))
        rules.append(Constraint(dict(zip(map(int, columns), weights)), value, slack))
    return rules


def _encoding_from(table: dict[str, Any], lacking: dict[str, Any]) -> Encoding:
    from ..tables.columns import CategoryColumn, DateColumn, NumberColumn
    from ..tables.encoding import Encoding, keyed_sources, plain_terms
    from ..tables.terms import terms_from_data

    kinds = {"number": NumberColumn, "date": DateColumn, "category": CategoryColumn}
    columns, names = [], []
    for given in _checked_field(table, "columns", _list_of(_is_json_object)):
        fields = {**given, **lacking}
        kind = _checked_field(fields, "kind", list(kinds).__contains__)
        checks = _COLUMN_FIELDS[kind].items()
        columns.append(kinds[kind](**{k: _checked_field(fields, k, check) for k, check in checks}))
        if kind == "category":
            levels = fields["levels"]
            _checked_field(fields, "fill", _null_or(levels.__contains__))
            _checked_field(fields, "unscored", _list_of(levels.__contains__))
            pools = levels if fields["unseen"] == "pooled" else [None]
            _checked_field(fields, "pool", pools.__contains__)
        if lacking and kind == "category":  # version 1 named the terms beside their columns
            each_level = _list_of(_null_or(_is_json_text), len(levels))
            names.append(_checked_field(fields, "terms", each_level))
        elif lacking:
            names.append([_checked_field(fields, "term", _is_json_text)])
    known = {key: getattr(c, "levels", None) for key, c in keyed_sources(columns).items()}
    terms = plain_terms(columns, names) if lacking else terms_from_data(table, known)
    missing = _checked_field(table, "missing", _list_of(_is_json_text))
    inputs = _checked_field(table, "inputs", _list_of(_is_json_text))
    return Encoding(columns, missing, terms, inputs)
