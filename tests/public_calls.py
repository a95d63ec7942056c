"""One ordinary use of each public name, made on whichever copy of the library is given."""

import io
from pathlib import Path

from sklearn import linear_model

X = [[i % 5, i * 7 % 11] for i in range(40)]
Y = [int(i % 5 + i % 3 > 3 or i % 7 == 0) for i in range(40)]
P = [(i * 13 % 40 + 1) / 42 for i in range(40)]
CALLED = [int(p > 0.5) for p in P]
RECORDS = [{"x": a, "g": "ab"[b % 2], "y": y} for (a, b), y in zip(X, Y)]
CSV = "x,g,y\n" + "".join("{x},{g},{y}\n".format(**row) for row in RECORDS)
SAME_ARGUMENTS = {
    "log1pexp log_sigmoid logit odds sigmoid sigmoid_derivative": [0.25],
    "log_softmax logsumexp norm softmax": [P],
    "dot": [P, P],
    "solve": [[[2, 1], [1, 3]], [1, 2]],
    "binary_cross_entropy cost_threshold": [2.0, 1],
    "categorical_cross_entropy": [P, 1],
    "accuracy_score classification_report confusion_matrix f1_score": [Y, CALLED],
    "precision_score recall_score train_test_split": [Y, CALLED],
    "brier_score_loss calibration_bins calibration_curve log_loss": [Y, P],
    "average_precision_score precision_recall_curve roc_auc_score roc_curve": [Y, P],
    "stratified_folds": [Y],
    "plot_curves": [{"line": (P, Y)}],
    "Picture": ["title", 10, 10, []],
    "Term": [1, "x", 0.5],
    "Summary": [[0, 1], True, 40, 0.95],
    "Evaluation": [Y, [[1 - p, p] for p in P], [0, 1]],
}
ARGUMENTS = {name: given for names, given in SAME_ARGUMENTS.items() for name in names.split()}


def use(ml, name):
    """Return what a use of the name gives, as something whose repr shows its figures."""
    thing = getattr(ml, name)

    def model():
        return ml.LogisticRegression(l2=0.1).fit(X, Y)

    def table():
        return ml.TableModel("y").fit(RECORDS)

    def evaluation():
        return ml.Evaluation(*ARGUMENTS["Evaluation"])

    def written(write):
        write(out := io.StringIO())
        return out.getvalue()

    def stored():
        ml.save(ml.LogisticRegression().restore([0, 1], [[1.5, -1]], [0.5], [2, 5]), "model.json")
        return "model.json"

    def solved():
        objective = ml.Objective(X, Y)
        return objective.value(thing(objective, [0.0] * 3).theta)

    calls = {
        "LogisticRegression": lambda: (model().predict(X), thing().fit(X, Y).summary(ci="profile")),
        "TableModel": lambda: (
            table().summary(),
            table().cross_validate().evaluation(),
            table().explain(RECORDS),
        ),
        "StandardScaler PolynomialFeatures": lambda: thing().fit_transform(X),
        "Objective": lambda: thing(X, Y).value([0.1] * 3),
        "gradient_descent lbfgs newton": solved,
        "cross_validate": lambda: thing(model(), X, Y).evaluation(),
        "choose_penalty penalty_path": lambda: vars(thing(model(), X, Y)),
        "from_sklearn": lambda: thing(linear_model.LogisticRegression().fit(X, Y)).predict_proba(X),
        "export_scorer": lambda: [
            thing(model(), to) for to in ("python", "sql", "javascript", "c")
        ],
        "save": lambda: Path(stored()).read_text(),
        "load": lambda: thing("model.json").predict_proba(X),
        "dumps": lambda: thing(ml.LogisticRegression().restore([0, 1], [[1.5]], [0.5], [2])),
        "loads": lambda: thing(Path("model.json").read_text()).predict_proba(X),
        "read_csv": lambda: len(thing(io.StringIO(CSV))),
        "predict_csv": lambda: written(lambda out: thing(table(), io.StringIO(CSV), out)),
        "format_summary": lambda: thing(table(), table().summary(tests=True, margins=True)),
        "fit_report": lambda: thing(table()),
        "evaluation_report": lambda: thing(table(), evaluation()),
        "plot_confusion_matrix plot_precision_recall plot_reliability plot_roc": lambda: thing(
            evaluation()
        ),
        "plot_decision_boundary": lambda: thing(model(), X, Y),
        "plot_loss_history": lambda: thing(model()),
        "plot_odds_ratios": lambda: thing(model().summary()),
        "plot_penalty_choice": lambda: thing(ml.choose_penalty(model(), X, Y)),
        "plot_penalty_path": lambda: thing(ml.penalty_path(model(), X, Y)),
    }
    if name.endswith(("Error", "Warning")):
        return str(thing("a message"))
    if name in ARGUMENTS:
        return str(thing(*ARGUMENTS[name]))
    found = [call for names, call in calls.items() if name in names.split()]
    assert found, f"{name} is public; add a use of it to {Path(__file__).name}"
    return str(found[0]())
