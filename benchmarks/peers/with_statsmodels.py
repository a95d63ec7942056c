"""pandas and statsmodels."""

import sys

import pandas as pd
import statsmodels.api as sm

data = pd.read_csv(sys.argv[1])
result = sm.Logit(data["y"], sm.add_constant(data.drop(columns="y"))).fit(disp=False)
print(result.summary())
print(*result.params.tolist())
