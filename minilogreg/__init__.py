"""Logistic regression in pure Python. A fit is right, or it is refused by name."""

from __future__ import annotations

__version__ = "0.1.0"

# A name's module is imported when the name is first used, so a program pays only for what it
# calls. The imports under TYPE_CHECKING say the same to type checkers and editors.
_HOMES = {
    "errors": "AliasWarning ConvergenceError InputError MinilogregError SeparationError",
    "report.boundary": "plot_decision_boundary",
    "report.confusion": "plot_confusion_matrix",
    "report.curves": "plot_curves plot_loss_history plot_penalty_choice plot_penalty_path",
    "report.odds": "plot_odds_ratios",
    "report.performance": "plot_precision_recall plot_reliability plot_roc",
    "report.svg": "Picture",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .errors import AliasWarning as AliasWarning
    from .errors import ConvergenceError as ConvergenceError
    from .errors import InputError as InputError
    from .errors import MinilogregError as MinilogregError
    from .errors import SeparationError as SeparationError
    from .report.boundary import plot_decision_boundary as plot_decision_boundary
    from .report.confusion import plot_confusion_matrix as plot_confusion_matrix
    from .report.curves import plot_curves as plot_curves
    from .report.curves import plot_loss_history as plot_loss_history
    from .report.curves import plot_penalty_choice as plot_penalty_choice
    from .report.curves import plot_penalty_path as plot_penalty_path
    from .report.odds import plot_odds_ratios as plot_odds_ratios
    from .report.performance import plot_precision_recall as plot_precision_recall
    from .report.performance import plot_reliability as plot_reliability
    from .report.performance import plot_roc as plot_roc
    from .report.svg import Picture as Picture
else:
    __all__ = sorted(_HOME_OF)

    def __getattr__(name):
        if name not in _HOME_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = __import__(_HOME_OF[name], globals(), fromlist=[name], level=1)
        return globals().setdefault(name, getattr(module, name))

    def __dir__():
        return sorted({*globals(), *__all__})
