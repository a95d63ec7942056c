# R's nnet package: multinom, and for a penalty nnet with no hidden layer. Run by serve.R.

greeting <- list(
  name = "r-nnet",
  version = packageDescription("nnet")$Version,
  capabilities = c(
    "coefficients", "softmax", "weights", "l2", "no_intercept", "refusals", "step_limit",
    "inference"
  ),
  lacks = c(
    "robust", "diagnosis", "p_value", "ci_low", "ci_high", "null_deviance", "bic", "mcfadden_r2",
    "lr_statistic", "lr_p_value"
  )
)

settings <- if (tight) list(reltol = 0, abstol = 0, maxit = 10000) else list()

converged <- function(fitter, arguments, max_iter) {
  force(arguments)
  if (!is.null(max_iter)) settings$maxit <- max_iter
  model <- refusing(do.call(fitter, c(arguments, settings, trace = FALSE)))
  # Its trace, which is on by default, prints these words.
  if (model$convergence != 0) refuse("convergence", "stopped after the last iteration allowed")
  model
}

fitted_multinom <- function(variables, fit_intercept = TRUE, max_iter = NULL, ...) {
  arguments <- list(model_formula(fit_intercept), variables, quote(w), na.action = on_missing, ...)
  converged(nnet::multinom, arguments, max_iter)
}

unpenalised <- function(variables, new_rows, fit_intercept, max_iter) {
  model <- fitted_multinom(variables, fit_intercept, max_iter)
  new_frame <- data.frame(X = I(new_rows))
  p <- matrix(refusing(predict(model, new_frame, type = "probs")), nrow(new_rows))
  theta <- rbind(if (ncol(p) > 1) 0, coef(model))
  fit_result(p, cbind(if (!fit_intercept) 0, theta))
}

# multinom's own decay acts on the intercepts too, and against a reference class. nnet takes one
# decay for each weight, and adds decay * weight^2 to the summed loss.
penalised <- function(variables, new_rows, l2, fit_intercept, max_iter) {
  w <- if (is.null(variables$w)) rep(1, length(variables$y)) else variables$w
  many <- length(unique(variables$y)) > 2
  targets <- if (many) nnet::class.ind(variables$y) else variables$y
  is_slope <- rep(c(FALSE, rep(TRUE, ncol(variables$X))), NCOL(targets))
  model <- converged(nnet::nnet, max_iter = max_iter, c(
    list(variables$X, targets, w, size = 0, skip = TRUE, rang = 0),
    list(decay = is_slope * l2 * sum(w) / 2, mask = is_slope | fit_intercept),
    if (many) list(softmax = TRUE) else list(entropy = TRUE)
  ))
  fit_result(refusing(predict(model, new_rows)), matrix(model$wts, NCOL(targets), byrow = TRUE))
}

operations <- list()

operations$fit <- function(X, y, X_new, sample_weight, l2, fit_intercept, max_iter) {
  variables <- as_variables(X, y, sample_weight)
  new_rows <- as_matrix(X_new)
  l2 <- as_numbers(l2)
  if (isTRUE(l2 == 0)) {
    unpenalised(variables, new_rows, fit_intercept, max_iter)
  } else {
    penalised(variables, new_rows, l2, fit_intercept, max_iter)
  }
}

operations$inference <- function(X, y, sample_weight, weight_kind, robust, level) {
  model <- fitted_multinom(as_variables(X, y, sample_weight), Hess = TRUE)
  list(
    coef = I(c(t(coef(model)))), std_err = I(sqrt(diag(vcov(model)))),
    log_likelihood = as.numeric(logLik(model)), deviance = deviance(model), aic = AIC(model)
  )
}
