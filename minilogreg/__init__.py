"""Logistic regression in pure Python. A fit is right, or it is refused by name."""

from __future__ import annotations

__version__ = "0.1.0"

# A name's module is imported when the name is first used, so a program pays only for what it
# calls. The imports under TYPE_CHECKING say the same to type checkers and editors.
_HOMES = {
    "errors": "AliasWarning ConvergenceError InputError MinilogregError SeparationError",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .errors import AliasWarning as AliasWarning
    from .errors import ConvergenceError as ConvergenceError
    from .errors import InputError as InputError
    from .errors import MinilogregError as MinilogregError
    from .errors import SeparationError as SeparationError
else:
    __all__ = sorted(_HOME_OF)

    def __getattr__(name):
        if name not in _HOME_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = __import__(_HOME_OF[name], globals(), fromlist=[name], level=1)
        return globals().setdefault(name, getattr(module, name))

    def __dir__():
        return sorted({*globals(), *__all__})
