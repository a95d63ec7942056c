"""What scikit-learn asks of an estimator, and arrays out for arrays in."""

from __future__ import annotations

import sys

from ..reference import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Estimator = TypeVar("Estimator", bound="Configurable")


def like_input(X: object, values: list[Any]) -> Any:
    """Return the values as an array if X is an array, a data frame or a sparse matrix.

    So too if scikit-learn is asking. Its tools hand on the user's lists but can read only arrays,
    and a search that cannot read a result scores it NaN and carries on.
    """
    numpy = sys.modules.get("numpy")  # the caller's own: it is never imported here
    if numpy is None:
        return values
    is_array = type(X) is not list and (hasattr(X, "__array__") or hasattr(X, "tocsc"))
    return numpy.asarray(values) if is_array or _sklearn_is_asking() else values


def _sklearn_is_asking() -> bool:
    """Say whether the method that called `like_input` was itself called by scikit-learn."""
    caller = sys._getframe(2).f_back if "sklearn" in sys.modules else None
    return caller is not None and str(caller.f_globals.get("__name__")).startswith("sklearn.")


class Configurable:
    """Settings as scikit-learn reads and writes them: the constructor's arguments, by name."""

    def _defaults(self) -> dict[str, Any]:
        constructor: Any = type(self).__init__
        names = constructor.__code__.co_varnames[1 : constructor.__code__.co_argcount]
        return dict(zip(names, constructor.__defaults__))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the settings."""
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self: Estimator, **settings: Any) -> Estimator:
        """Change settings, which the next `fit` checks, and return the estimator."""
        known = self._defaults()
        for name in settings:
            if name not in known:
                raise InputError(f'there is no setting "{name}"; give one of {", ".join(known)}')
        vars(self).update(settings)
        return self

    def __repr__(self) -> str:
        defaults = self._defaults()
        shown = [f"{k}={v!r}" for k, v in self.get_params().items() if repr(v) != repr(defaults[k])]
        return f"{type(self).__name__}({', '.join(shown)})"


class Classifier(Configurable):
    """An estimator that scikit-learn knows for a classifier."""

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(sparse=True, dict=True),
        )
