"""What scikit-learn, from 1.6 on, asks of an estimator; and lists or arrays as results.

numpy and scikit-learn are the caller's own. They are looked up, and never imported here.
"""

from __future__ import annotations

import sys

from ..reference import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn, TypeVar

    Self = TypeVar("Self", bound="Estimator")

_NO_DEFAULT = object()
_TAKES_ANY_KEYWORD = 0x08  # the flag of a code object that has **kwargs


def _parameters(kind: type, method: str) -> dict[str, Any]:
    """Return a method's parameters and their defaults, with its bases' if it has **kwargs."""
    found: dict[str, Any] = {}
    for function in (vars(base).get(method) for base in kind.__mro__):
        while hasattr(function, "__wrapped__"):
            function = function.__wrapped__  # type: ignore[union-attr]
        if function is None or not hasattr(function, "__code__"):
            continue
        code = function.__code__
        positional = code.co_varnames[: code.co_argcount]
        defaults = dict(zip(positional[::-1], (function.__defaults__ or ())[::-1]))
        defaults.update(function.__kwdefaults__ or {})
        for name in code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]:
            found.setdefault(name, defaults.get(name, _NO_DEFAULT))
        if not code.co_flags & _TAKES_ANY_KEYWORD:
            break
    return found


class Estimator:
    """Settings as scikit-learn reads, copies and routes them, and the form of the results."""

    _is_clone = False
    _requests: tuple[tuple[str, str, Any], ...] = ()  # (method, argument, request), oldest first

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the settings: the constructor's arguments, by name."""
        return {name: getattr(self, name) for name in _parameters(type(self), "__init__")}

    def set_params(self: Self, **settings: Any) -> Self:
        """Change settings, which the next `fit` checks, and return the estimator."""
        known = self.get_params()
        for name in settings:
            if name not in known:
                raise InputError(f'there is no setting "{name}"; give one of {", ".join(known)}')
        vars(self).update(settings)
        return self

    def __repr__(self) -> str:
        defaults = _parameters(type(self), "__init__")
        shown = [f"{k}={v!r}" for k, v in self.get_params().items() if repr(v) != repr(defaults[k])]
        return f"{type(self).__name__}({', '.join(shown)})"

    def _result(self, X: object, values: list[Any]) -> Any:
        """Return an array if X is an array, a frame or a sparse matrix, and otherwise the list.

        A copy made by scikit-learn's `clone` always returns arrays. Its tools hand on the user's
        lists but read only arrays, and a search scores what it cannot read as NaN and carries on.
        """
        is_array = type(X) is not list and (hasattr(X, "__array__") or hasattr(X, "tocsc"))
        numpy = sys.modules.get("numpy")
        return numpy.asarray(values) if numpy and (is_array or self._is_clone) else values

    def __sklearn_clone__(self: Self) -> Self:
        clone = sys.modules["sklearn.base"].clone
        copy = type(self)(**{k: clone(v, safe=False) for k, v in self.get_params(False).items()})
        copy._is_clone, copy._requests = True, self._requests
        return copy

    def set_fit_request(self: Self, **requests: bool | str | None) -> Self:
        """Say which arguments, such as `sample_weight=True`, scikit-learn is to route to `fit`."""
        return self._request("fit", requests)

    def get_metadata_routing(self) -> Any:
        """Return the requests. Routing an argument that has none is an error, not a silent loss."""
        routing = sys.modules["sklearn.utils"].metadata_routing.MetadataRequest(type(self).__name__)
        unset = [(m, name, None) for m in ("fit", "score") for name in self._routable(m)]
        for method, name, request in (*unset, *self._requests):
            getattr(routing, method).add_request(param=name, alias=request)
        return routing

    def _routable(self, method: str) -> list[str]:
        return [name for name in _parameters(type(self), method) if name not in ("X", "y")]

    def _request(self: Self, method: str, requests: dict[str, Any]) -> Self:
        for name in requests:
            if name not in self._routable(method):
                raise InputError(f'{method} has no argument "{name}"; request one that it has')
        self._requests += tuple((method, *request) for request in requests.items())
        return self


class Classifier(Estimator):
    """An estimator that scikit-learn knows for a classifier."""

    _estimator_type = "classifier"  # without it, versions before 1.6 would not stratify their folds

    def set_score_request(self: Self, **requests: bool | str | None) -> Self:
        """Say which arguments scikit-learn is to route to `score`."""
        return self._request("score", requests)

    def __sklearn_tags__(self) -> Any:
        utils = sys.modules["sklearn.utils"]
        return utils.Tags(
            estimator_type="classifier",
            target_tags=utils.TargetTags(required=True),
            classifier_tags=utils.ClassifierTags(),
            input_tags=utils.InputTags(sparse=True, dict=True),
        )


def refuse_edit(*_: object, **__: object) -> NoReturn:
    """Refuse a change to what a fit has learnt."""
    raise InputError(
        "a fitted model's attributes cannot be edited; edit a copy.deepcopy of the attribute, and "
        "pass it to model.restore(classes, coef, centred_intercept, centres)"
    )


class ReadOnlyList(list):  # type: ignore[type-arg]
    """A list that cannot be edited. Its copies can."""

    __slots__ = ()
    __setitem__ = __delitem__ = __iadd__ = __imul__ = refuse_edit
    append = extend = insert = pop = remove = clear = reverse = sort = refuse_edit

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def read_only(values: Any) -> Any:
    """Return a list, a list of lists or an array in a form that refuses to be edited."""
    if isinstance(values, list):
        nested = values and isinstance(values[0], list)
        return ReadOnlyList(map(ReadOnlyList, values) if nested else values)
    if hasattr(values, "setflags"):
        values.setflags(write=False)
    return values
