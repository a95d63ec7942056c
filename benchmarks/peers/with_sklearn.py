"""pandas and scikit-learn, which gives no standard errors. It needs scaled columns to converge."""

import sys

import pandas as pd
from sklearn.linear_model import LogisticRegression


def unpenalised() -> LogisticRegression:
    model = LogisticRegression(solver="newton-cholesky", tol=1e-8)
    # Python 3.9 gets a scikit-learn from before `alpha` replaced `C`.
    setting = {"alpha": 0.0} if "alpha" in model.get_params() else {"C": float("inf")}
    return model.set_params(**setting)


if __name__ == "__main__":
    data = pd.read_csv(sys.argv[1])
    X = data.drop(columns="y")
    mean, spread = X.mean(), X.std()
    fitted = unpenalised().fit((X - mean) / spread, data["y"])
    coef = fitted.coef_[0] / spread
    print(coef.to_string())
    print(float(fitted.intercept_[0] - coef @ mean), *coef.tolist())
