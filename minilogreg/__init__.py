"""Logistic regression in pure Python. A fit is right, or it is refused by name."""

from __future__ import annotations

__version__ = "0.1.0"

# A name's module is imported when the name is first used, so a program pays only for what it
# calls. The imports under TYPE_CHECKING say the same to type checkers and editors.
_HOMES = {
    "reference": "ConvergenceError InputError MinilogregError SeparationError "
    "SingularMatrixError binary_cross_entropy categorical_cross_entropy dot log1pexp "
    "log_sigmoid log_softmax logit logsumexp norm odds sigmoid sigmoid_derivative softmax solve",
    "deploy.from_sklearn": "from_sklearn",
    "fitting.estimates": "AliasWarning",
    "metrics.evaluation": "Evaluation",
    "metrics.decisions": "accuracy_score classification_report confusion_matrix "
    "cost_threshold f1_score precision_score recall_score",
    "metrics.inputs": "UndefinedMetricWarning",
    "metrics.probabilities": "brier_score_loss calibration_bins calibration_curve log_loss",
    "metrics.ranking": "average_precision_score precision_recall_curve roc_auc_score roc_curve",
    "selection.preprocessing": "PolynomialFeatures StandardScaler",
    "selection.search": "choose_penalty cross_validate penalty_path",
    "selection.splits": "stratified_folds train_test_split",
    "model": "LogisticRegression",
    "inference.summary": "Summary Term",
    "deploy.export": "export_scorer",
    "deploy.modelfile": "dumps load loads save",
    "tables.reading": "read_csv",
    "deploy.predicting": "predict_csv",
    "tables.table_model": "TableModel",
    "fitting.textbook": "Objective gradient_descent lbfgs newton",
    "report.boundary": "plot_decision_boundary",
    "report.curves": "plot_curves plot_loss_history plot_odds_ratios plot_penalty_choice "
    "plot_penalty_path",
    "report.page": "evaluation_report fit_report",
    "report.publishing": "format_summary",
    "report.performance": "plot_confusion_matrix plot_precision_recall plot_reliability plot_roc",
    "report.chart": "Picture",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .deploy.export import export_scorer as export_scorer
    from .deploy.from_sklearn import from_sklearn as from_sklearn
    from .deploy.modelfile import dumps as dumps
    from .deploy.modelfile import load as load
    from .deploy.modelfile import loads as loads
    from .deploy.modelfile import save as save
    from .deploy.predicting import predict_csv as predict_csv
    from .fitting.estimates import AliasWarning as AliasWarning
    from .fitting.textbook import Objective as Objective
    from .fitting.textbook import gradient_descent as gradient_descent
    from .fitting.textbook import lbfgs as lbfgs
    from .fitting.textbook import newton as newton
    from .inference.summary import Summary as Summary
    from .inference.summary import Term as Term
    from .metrics.decisions import accuracy_score as accuracy_score
    from .metrics.decisions import classification_report as classification_report
    from .metrics.decisions import confusion_matrix as confusion_matrix
    from .metrics.decisions import cost_threshold as cost_threshold
    from .metrics.decisions import f1_score as f1_score
    from .metrics.decisions import precision_score as precision_score
    from .metrics.decisions import recall_score as recall_score
    from .metrics.evaluation import Evaluation as Evaluation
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
    from .reference import ConvergenceError as ConvergenceError
    from .reference import InputError as InputError
    from .reference import MinilogregError as MinilogregError
    from .reference import SeparationError as SeparationError
    from .reference import SingularMatrixError as SingularMatrixError
    from .reference import binary_cross_entropy as binary_cross_entropy
    from .reference import categorical_cross_entropy as categorical_cross_entropy
    from .reference import dot as dot
    from .reference import log1pexp as log1pexp
    from .reference import log_sigmoid as log_sigmoid
    from .reference import log_softmax as log_softmax
    from .reference import logit as logit
    from .reference import logsumexp as logsumexp
    from .reference import norm as norm
    from .reference import odds as odds
    from .reference import sigmoid as sigmoid
    from .reference import sigmoid_derivative as sigmoid_derivative
    from .reference import softmax as softmax
    from .reference import solve as solve
    from .report.boundary import plot_decision_boundary as plot_decision_boundary
    from .report.chart import Picture as Picture
    from .report.curves import plot_curves as plot_curves
    from .report.curves import plot_loss_history as plot_loss_history
    from .report.curves import plot_odds_ratios as plot_odds_ratios
    from .report.curves import plot_penalty_choice as plot_penalty_choice
    from .report.curves import plot_penalty_path as plot_penalty_path
    from .report.page import evaluation_report as evaluation_report
    from .report.page import fit_report as fit_report
    from .report.performance import plot_confusion_matrix as plot_confusion_matrix
    from .report.performance import plot_precision_recall as plot_precision_recall
    from .report.performance import plot_reliability as plot_reliability
    from .report.performance import plot_roc as plot_roc
    from .report.publishing import format_summary as format_summary
    from .selection.preprocessing import PolynomialFeatures as PolynomialFeatures
    from .selection.preprocessing import StandardScaler as StandardScaler
    from .selection.search import choose_penalty as choose_penalty
    from .selection.search import cross_validate as cross_validate
    from .selection.search import penalty_path as penalty_path
    from .selection.splits import stratified_folds as stratified_folds
    from .selection.splits import train_test_split as train_test_split
    from .tables.reading import read_csv as read_csv
    from .tables.table_model import TableModel as TableModel
else:
    __all__ = sorted(_HOME_OF)

    def __getattr__(name):
        if name not in _HOME_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = __import__(_HOME_OF[name], globals(), fromlist=[name], level=1)
        return globals().setdefault(name, getattr(module, name))

    def __dir__():
        return sorted({*globals(), *__all__})
