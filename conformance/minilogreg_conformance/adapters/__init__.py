"""The adapters that ship with the suite, by the name that `--adapter` takes."""

# MODULE:OBJECT, with the module relative to this package. It is imported only when asked for.
ADAPTERS = {
    "minilogreg": ".library:Library",
    "oracle": "..oracle.adapter:Oracle",
    "scipy": ".stock:Stock",
    "scikit-learn": ".scikit_learn:ScikitLearn",
    "scikit-learn-tight": ".scikit_learn:TightScikitLearn",
    "scikit-learn-scaled": ".scikit_learn:ScaledScikitLearn",
    "statsmodels": ".stats_models:Statsmodels",
    "statsmodels-tight": ".stats_models:TightStatsmodels",
    "r-glm": ".processes:glm",
    "r-glm-tight": ".processes:tight_glm",
    "r-nnet": ".processes:nnet",
    "r-nnet-tight": ".processes:tight_nnet",
    "r-glmnet-tight": ".processes:tight_glmnet",
    "liblinear-tight": ".lib_linear:Liblinear",
    "glum-tight": ".by_glum:Glum",
    "javascript": ".processes:javascript",
}
