"""A tour of logistic regression in ten lessons. docs/tour.md tells the story.

    python3 examples/tour.py [FOLDER]

Each lesson prints its figures and yields its pictures, which are saved in FOLDER.
"""

import argparse
import csv
import math
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # so that a clone needs no install

import minilogreg as ml

HERE = Path(__file__).parent


def read(name, target, split=None):
    """Return X, y and the names of the features of a file beside this one."""
    with open(HERE / name, newline="", encoding="utf-8") as file:
        records = [row for row in csv.DictReader(file) if split is None or row["split"] == split]
    names = [name for name in records[0] if name not in (target, "split")]
    X = [[float(row[name]) for name in names] for row in records]
    return X, [row[target] for row in records], names


def steps(first, last, count=200):
    """Return evenly spaced numbers."""
    return [first + (last - first) * i / (count - 1) for i in range(count)]


def the_sigmoid():
    for z in (-4, 0, 2, 50):
        print(f"z = {z:2}: sigmoid {ml.sigmoid(z):.4f}, derivative {ml.sigmoid_derivative(z):.3g}")
    zs = steps(-7, 7)
    curves = {
        "sigmoid": (zs, map(ml.sigmoid, zs)),
        "derivative": (zs, map(ml.sigmoid_derivative, zs)),
    }
    yield "sigmoid", ml.plot_curves(curves, title="The sigmoid", x_label="Score z")


def odds_and_log_odds():
    print(f"p = 0.8: odds {ml.odds(0.8):.1f}, log-odds {ml.logit(0.8):.3f}")
    print(f"adding 1.5 to the log-odds multiplies the odds by {math.exp(1.5):.2f}")
    for p in (0.01, 0.5, 0.8):
        print(f"p = {p} becomes {ml.sigmoid(ml.logit(p) + 1.5):.3f}")
    ps = steps(0.02, 0.88)
    curves = {"odds": (ps, map(ml.odds, ps)), "log-odds": (ps, map(ml.logit, ps))}
    yield "odds", ml.plot_curves(curves, title="Odds and log-odds", x_label="Probability")

    features = ["species", "bill_length_mm", "bill_depth_mm"]
    summary = ml.TableModel("sex", features).fit(ml.read_csv(HERE / "penguins.csv")).summary()
    depth = summary.terms[-1]
    print(f"{depth.name}: coefficient {depth.coef:.2f}, odds ratio {depth.odds_ratio:.2f}")
    yield "odds-ratios", ml.plot_odds_ratios(summary, title="Which penguins are male?")


def the_loss():
    def loss(p, y):
        return ml.binary_cross_entropy(ml.logit(p), y)

    for p in (0.9, 0.5, 0.1, 0.001):
        print(f"p = {p}: loss {loss(p, 1):.3f} if y = 1, {loss(p, 0):.3f} if y = 0")
    ps = steps(0.005, 0.995)
    curves = {f"y = {y}": (ps, [loss(p, y) for p in ps]) for y in (1, 0)}
    yield (
        "loss",
        ml.plot_curves(curves, title="The loss of one row", x_label="Probability of y = 1"),
    )


def why_not_a_straight_line():
    def least_squares(x, y):
        gram = [[len(x), sum(x)], [sum(x), ml.dot(x, x)]]
        return ml.solve(gram, [sum(y), ml.dot(x, y)])

    X, labels, _ = read("hours.csv", "passed")
    hours, passed = [row[0] for row in X], [int(label) for label in labels]
    xs, curves = steps(0, 10), {}
    for keen in (0, 3):  # more students, who work for 60 hours and pass
        x, y = hours + [60.0] * keen, passed + [1] * keen
        a, b = least_squares(x, y)
        model = ml.LogisticRegression().fit([[h] for h in x], y)
        logistic = [p for _, p in model.predict_proba([[h] for h in xs])]
        for name, ps in ("line", [a + b * h for h in xs]), ("logistic", logistic):
            print(f"{name}, {len(x)} students: {ps[0]:.3f} at 0 hours, {ps[-1]:.3f} at 10")
            curves[f"{name}, {len(x)} students"] = (xs, ps)
    del curves["logistic, 63 students"]  # it hides behind the first
    points = {"students": (hours, passed)}
    yield "line", ml.plot_curves(curves, points, title="Passing an exam", x_label="Hours of study")


def gradient_descent_against_newton():
    X, y, _ = read("blobs.csv", "y")
    models = {
        "gradient descent": ml.LogisticRegression(solver="gd", tol=None, max_iter=200).fit(X, y),
        "Newton": ml.LogisticRegression(solver="newton").fit(X, y),
    }
    best = models["Newton"].loss_history_[-1]
    print(f"the loss falls from {math.log(2):.4f} to {best:.4f}")
    for name, model in models.items():
        near = [loss - best < 1e-4 for loss in model.loss_history_].index(True)
        print(f"{name} comes within 0.0001 of that in {near} steps")
    yield "solvers", ml.plot_loss_history(models, gap=True, title="Two ways down")


def the_boundary():
    X, y, names = read("blobs.csv", "y")
    model = ml.LogisticRegression().fit(X, y)
    (w1, w2), b = model.coef_[0], model.intercept_[0]
    print(f"z = {b:.2f} + {w1:.2f} x1 + {w2:.2f} x2")
    print(f"accuracy on the training rows {model.score(X, y):.3f}")
    yield "blobs", ml.plot_decision_boundary(model, X, y, names=names, title="Two blobs")


def xor():
    X, y, names = read("xor.csv", "y")
    plain = ml.LogisticRegression(l2=0.005).fit(X, y)
    print(f"x1, x2: accuracy {plain.score(X, y):.2f}, predicting only {set(plain.predict(X))}")
    print(f"share of the larger class {y.count('0') / len(y):.2f}")
    yield "xor", ml.plot_decision_boundary(plain, X, y, names=names, title="XOR defeats a line")

    expand = ml.PolynomialFeatures(2, interaction_only=True, include_bias=False).fit(X).transform
    cured = ml.LogisticRegression(l2=0.005).fit(expand(X), y)
    weights = ", ".join(f"{w:.2f}" for w in cured.coef_[0])
    print(f"x1, x2, x1*x2: accuracy {cured.score(expand(X), y):.2f}, coefficients {weights}")
    title = "XOR with a product term"
    picture = ml.plot_decision_boundary(cured, X, y, names=names, transform=expand, title=title)
    yield "xor-product", picture
    try:
        ml.LogisticRegression().fit(expand(X), y)
    except ml.SeparationError as error:
        print(f"without the penalty: {error.kind} separation")


def penalties():
    X, y, names = read("breast_cancer.csv", "diagnosis", "train")
    rows = [dict(zip(names, row)) for row in ml.StandardScaler().fit_transform(X)]
    values = [10 ** (-i / 8) for i in range(17)]  # from 1 down to 0.01
    for penalty, title in (("l2", "L2 shrinks"), ("l1", "L1 selects")):
        path = ml.penalty_path(ml.LogisticRegression(), rows, y, penalty, values)
        for value, (w,) in list(zip(path.values, path.coefs))[::8]:
            print(f"{penalty} = {value:<4g} norm {ml.norm(w):.2f}, zeros {w.count(0)} of {len(w)}")
        yield f"path-{penalty}", ml.plot_penalty_path(path, title=title)


def softmax_on_iris():
    X, y, _ = read("iris.csv", "species", "train")
    X_test, y_test, _ = read("iris.csv", "species", "test")
    scaler = ml.StandardScaler().fit(X)
    model = ml.LogisticRegression(l2=0.02).fit(scaler.transform(X), y)
    probabilities = model.predict_proba(scaler.transform(X_test))
    test = ml.Evaluation(y_test, probabilities, model.classes_)
    first = ", ".join(f"{name} {p:.3f}" for name, p in zip(model.classes_, probabilities[0]))
    print(f"the first test flower: {first}")
    print(f"{test.rows} test rows: accuracy {test.accuracy:.3f}, log-loss {test.log_loss:.4f}")
    print(f"confusion {test.confusion}")
    yield "iris-confusion", ml.plot_confusion_matrix(test, title="Iris, all four features")

    petals, names = [row[2:] for row in X], ["Petal length (cm)", "Petal width (cm)"]
    flat = ml.LogisticRegression(l2=0.02).fit(petals, y)
    yield "iris", ml.plot_decision_boundary(flat, petals, y, names=names, title="Iris, by petals")


def from_scaling_to_a_threshold():
    X, y, _ = read("breast_cancer.csv", "diagnosis", "train")
    X_test, y_test, _ = read("breast_cancer.csv", "diagnosis", "test")
    scaler = ml.StandardScaler().fit(X)  # on the training rows only
    model = ml.LogisticRegression(l2=0.02).fit(scaler.transform(X), y)
    probabilities = model.predict_proba(scaler.transform(X_test))
    usual = ml.Evaluation(y_test, probabilities, model.classes_)
    print(f"{usual.rows} test rows: AUC {usual.auc:.4f}, log-loss {usual.log_loss:.4f}")

    threshold = ml.cost_threshold(false_alarm=1, miss=9)
    tuned = ml.Evaluation(y_test, probabilities, model.classes_, threshold)
    for test in usual, tuned:
        (_, alarms), (misses, _) = test.confusion
        print(f"threshold {test.threshold}: confusion {test.confusion}, cost {alarms + 9 * misses}")
    yield "cancer-roc", ml.plot_roc(tuned)
    yield "cancer-precision-recall", ml.plot_precision_recall(tuned)
    yield "cancer-reliability", ml.plot_reliability(tuned, n_bins=5)
    yield "cancer-confusion", ml.plot_confusion_matrix(tuned)


LESSONS = [
    the_sigmoid,
    odds_and_log_odds,
    the_loss,
    why_not_a_straight_line,
    gradient_descent_against_newton,
    the_boundary,
    xor,
    penalties,
    softmax_on_iris,
    from_scaling_to_a_threshold,
]


def main():
    parser = argparse.ArgumentParser(description="A tour of logistic regression in ten lessons.")
    parser.add_argument("folder", nargs="?", default="build/tour", help="default: %(default)s")
    folder = Path(parser.parse_args().folder)
    folder.mkdir(parents=True, exist_ok=True)
    for number, lesson in enumerate(LESSONS, 1):
        print(f"\n{number}. {lesson.__name__.replace('_', ' ')}")
        for name, picture in lesson():
            picture.save(folder / f"{name}.svg")
    print(f"\nThe pictures are in {folder}.")


if __name__ == "__main__":
    main()
