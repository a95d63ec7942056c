"""Logistic regression in pure Python. A fit is right, or it is refused by name."""

from __future__ import annotations

__version__ = "0.1.0"

# A name's module is imported when the name is first used, so a program pays only for what it
# calls. The imports under TYPE_CHECKING say the same to type checkers and editors.
_HOMES = {
    "errors": "AliasWarning ConvergenceError InputError MinilogregError SeparationError "
    "SingularMatrixError",
    "bridge.convert": "from_sklearn",
    "core.linalg": "solve",
    "core.special": "binary_cross_entropy categorical_cross_entropy log1pexp log_sigmoid "
    "log_softmax logit logsumexp odds sigmoid sigmoid_derivative softmax",
    "core.vectors": "dot norm",
    "evaluation": "Evaluation",
    "metrics.decisions": "accuracy_score classification_report confusion_matrix "
    "cost_threshold f1_score precision_score recall_score",
    "metrics.inputs": "UndefinedMetricWarning",
    "metrics.probabilities": "brier_score_loss calibration_bins calibration_curve log_loss",
    "metrics.ranking": "average_precision_score precision_recall_curve roc_auc_score roc_curve",
    "preprocessing": "PolynomialFeatures StandardScaler",
    "selection": "choose_penalty cross_validate penalty_path",
    "splits": "stratified_folds train_test_split",
    "model": "LogisticRegression",
    "summary": "Summary Term",
    "tables.export": "export_scorer",
    "tables.modelfile": "load save",
    "tables.reading": "read_csv",
    "tables.scoring": "predict_csv",
    "tables.table_model": "TableModel",
    "textbook": "Objective gradient_descent lbfgs newton",
    "report.boundary": "plot_decision_boundary",
    "report.confusion": "plot_confusion_matrix",
    "report.curves": "plot_curves plot_loss_history plot_penalty_choice plot_penalty_path",
    "report.odds": "plot_odds_ratios",
    "report.page": "evaluation_report fit_report",
    "report.performance": "plot_precision_recall plot_reliability plot_roc",
    "report.svg": "Picture",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .bridge.convert import from_sklearn as from_sklearn
    from .core.linalg import solve as solve
    from .core.special import binary_cross_entropy as binary_cross_entropy
    from .core.special import categorical_cross_entropy as categorical_cross_entropy
    from .core.special import log1pexp as log1pexp
    from .core.special import log_sigmoid as log_sigmoid
    from .core.special import log_softmax as log_softmax
    from .core.special import logit as logit
    from .core.special import logsumexp as logsumexp
    from .core.special import odds as odds
    from .core.special import sigmoid as sigmoid
    from .core.special import sigmoid_derivative as sigmoid_derivative
    from .core.special import softmax as softmax
    from .core.vectors import dot as dot
    from .core.vectors import norm as norm
    from .errors import AliasWarning as AliasWarning
    from .errors import ConvergenceError as ConvergenceError
    from .errors import InputError as InputError
    from .errors import MinilogregError as MinilogregError
    from .errors import SeparationError as SeparationError
    from .errors import SingularMatrixError as SingularMatrixError
    from .evaluation import Evaluation as Evaluation
    from .metrics.decisions import accuracy_score as accuracy_score
    from .metrics.decisions import classification_report as classification_report
    from .metrics.decisions import confusion_matrix as confusion_matrix
    from .metrics.decisions import cost_threshold as cost_threshold
    from .metrics.decisions import f1_score as f1_score
    from .metrics.decisions import precision_score as precision_score
    from .metrics.decisions import recall_score as recall_score
    from .metrics.inputs import UndefinedMetricWarning as UndefinedMetricWarning
    from .metrics.probabilities import brier_score_loss as brier_score_loss
    from .metrics.probabilities import calibration_bins as calibration_bins
    from .metrics.probabilities import calibration_curve as calibration_curve
    from .metrics.probabilities import log_loss as log_loss
    from .metrics.ranking import average_precision_score as average_precision_score
    from .metrics.ranking import precision_recall_curve as precision_recall_curve
    from .metrics.ranking import roc_auc_score as roc_auc_score
    from .metrics.ranking import roc_curve as roc_curve
    from .model import LogisticRegression as LogisticRegression
    from .preprocessing import PolynomialFeatures as PolynomialFeatures
    from .preprocessing import StandardScaler as StandardScaler
    from .report.boundary import plot_decision_boundary as plot_decision_boundary
    from .report.confusion import plot_confusion_matrix as plot_confusion_matrix
    from .report.curves import plot_curves as plot_curves
    from .report.curves import plot_loss_history as plot_loss_history
    from .report.curves import plot_penalty_choice as plot_penalty_choice
    from .report.curves import plot_penalty_path as plot_penalty_path
    from .report.odds import plot_odds_ratios as plot_odds_ratios
    from .report.page import evaluation_report as evaluation_report
    from .report.page import fit_report as fit_report
    from .report.performance import plot_precision_recall as plot_precision_recall
    from .report.performance import plot_reliability as plot_reliability
    from .report.performance import plot_roc as plot_roc
    from .report.svg import Picture as Picture
    from .selection import choose_penalty as choose_penalty
    from .selection import cross_validate as cross_validate
    from .selection import penalty_path as penalty_path
    from .splits import stratified_folds as stratified_folds
    from .splits import train_test_split as train_test_split
    from .summary import Summary as Summary
    from .summary import Term as Term
    from .tables.export import export_scorer as export_scorer
    from .tables.modelfile import load as load
    from .tables.modelfile import save as save
    from .tables.reading import read_csv as read_csv
    from .tables.scoring import predict_csv as predict_csv
    from .tables.table_model import TableModel as TableModel
    from .textbook import Objective as Objective
    from .textbook import gradient_descent as gradient_descent
    from .textbook import lbfgs as lbfgs
    from .textbook import newton as newton
else:
    __all__ = sorted(_HOME_OF)

    def __getattr__(name):
        if name not in _HOME_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = __import__(_HOME_OF[name], globals(), fromlist=[name], level=1)
        return globals().setdefault(name, getattr(module, name))

    def __dir__():
        return sorted({*globals(), *__all__})
