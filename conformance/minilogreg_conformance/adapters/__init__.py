"""The adapters that ship with the suite, by the name that `--adapter` takes."""

# MODULE:OBJECT, with the module relative to this package. It is imported only when asked for.
ADAPTERS = {
    "minilogreg": ".library:Library",
    "oracle": "..oracle.adapter:Oracle",
    "scikit-learn": ".scikit_learn:ScikitLearn",
    "scikit-learn-tight": ".scikit_learn:TightScikitLearn",
    "statsmodels": ".stats_models:Statsmodels",
    "statsmodels-tight": ".stats_models:TightStatsmodels",
    "r-glm": ".processes:glm",
    "r-glm-tight": ".processes:tight_glm",
    "r-nnet": ".processes:nnet",
    "r-nnet-tight": ".processes:tight_nnet",
    "javascript": ".processes:javascript",
}
