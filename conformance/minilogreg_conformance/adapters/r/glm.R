# R's glm, and its logistic distribution for the special functions. Run by serve.R.

greeting <- list(
  name = "r-glm",
  version = as.character(getRversion()),
  capabilities = c(
    "coefficients", "weights", "no_intercept", "aliasing", "refusals", "step_limit",
    "special", "inference"
  ),
  lacks = list(
    "odds()", "logsumexp()", "softmax()", "log_softmax()", "binary_cross_entropy()",
    "categorical_cross_entropy()", "robust", "mcfadden_r2", "diagnosis",
    c("weights", "bic") # Its weights are trials, so its BIC counts rows.
  )
)

# glm's test of rank is epsilon / 1000, so under a smaller epsilon it misses dependent columns.
settings <- if (tight) list(epsilon = 1e-11, maxit = 200) else list()

fitted_glm <- function(variables, fit_intercept = TRUE, max_iter = NULL) {
  force(variables)
  if (!is.null(max_iter)) settings$maxit <- max_iter
  run <- function(start) {
    variables$start <- start
    refusing(glm(
      model_formula(fit_intercept), binomial, variables,
      weights = w, etastart = start, na.action = on_missing, control = settings
    ))
  }
  model <- run(NULL)
  # Standard errors come from the step before the last. A restart takes them at the optimum.
  if (tight && model$converged) model <- run(model$linear.predictors)
  # This is R's only sign of separation, though it also appears where an optimum exists.
  saturated <- grep("numerically 0 or 1", warned, value = TRUE)
  if (length(saturated)) refuse("separation", saturated[1])
  if (!model$converged) refuse("convergence", "glm.fit: algorithm did not converge")
  model
}

operations <- list(
  sigmoid = function(z) plogis(as_numbers(z)),
  sigmoid_derivative = function(z) dlogis(as_numbers(z)),
  log_sigmoid = function(z) plogis(as_numbers(z), log.p = TRUE),
  log1pexp = function(z) -plogis(as_numbers(z), lower.tail = FALSE, log.p = TRUE),
  logit = function(p) qlogis(as_numbers(p))
)

operations$fit <- function(X, y, X_new, sample_weight, fit_intercept, max_iter) {
  new_rows <- list(X = as_matrix(X_new))
  model <- fitted_glm(as_variables(X, y, sample_weight), fit_intercept, max_iter)
  on_gap <- if (tight) na.fail else na.pass
  p <- refusing(predict(model, new_rows, type = "response", na.action = on_gap))
  theta <- unname(c(if (!fit_intercept) 0, coef(model)))
  aliased <- which(is.na(theta))
  c(fit_result(p, t(replace(theta, aliased, 0))), list(aliased = I(aliased - 2)))
}

operations$inference <- function(X, y, sample_weight, weight_kind, robust, level) {
  model <- fitted_glm(as_variables(X, y, sample_weight))
  terms <- coef(summary(model))
  interval <- confint.default(model, level = level)
  test <- anova(model, test = "Chisq")["X", ]
  list(
    coef = I(terms[, 1]), std_err = I(terms[, 2]), p_value = I(terms[, 4]),
    ci_low = I(interval[, 1]), ci_high = I(interval[, 2]),
    log_likelihood = as.numeric(logLik(model)), aic = AIC(model), bic = BIC(model),
    deviance = model$deviance, null_deviance = model$null.deviance,
    lr_statistic = test[["Deviance"]], lr_p_value = test[["Pr(>Chi)"]]
  )
}
