# R's own answers for offsets, trials, Firth's method, profile limits and clusters. Run by serve.R.

greeting <- list(
  name = "r",
  capabilities = c(
    "coefficients", "weights", "no_intercept", "offset", "trials", "firth", "inference",
    "inference_no_intercept", "profile", "clusters", "covariance"
  ),
  lacks = c("bic", "mcfadden_r2")
)
control <- list(epsilon = 1e-13, maxit = 500)

# Counts are written out as repeated rows, so that nothing is assumed of R's weights.
rows_of <- function(X, y, sample_weight, offset, trials, fit_intercept, counts = FALSE) {
  or <- function(cells, otherwise) if (is.null(cells)) otherwise else as_numbers(cells)
  rows <- data.frame(
    k = as_numbers(y), n = or(trials, 1), w = or(sample_weight, 1), o = or(offset, 0),
    given = seq_along(y)
  )
  rows$X <- cbind(if (fit_intercept) 1, as_matrix(X))
  if (counts) rows <- transform(rows[rep(rows$given, rows$w), ], w = 1)
  rows
}

fitted_glm <- function(rows, firth = FALSE, formula = cbind(k, n - k) ~ X - 1 + offset(o)) {
  fit <- function(...) do.call(glm, list(formula, binomial, rows, weights = quote(w), ...))
  if (firth) return(fit(method = brglm2::brglmFit, control = control))
  fit(control = control, etastart = fit(control = control)$linear.predictors)
}

# Twice the fall of the likelihood, with Firth's penalty if asked, when term j is held at a value.
fall <- function(model, rows, firth, j, value) {
  objective <- function(theta) {
    p <- plogis(drop(rows$X %*% theta) + rows$o)
    penalty <- determinant(crossprod(rows$X * sqrt(rows$n * p * (1 - p))))$modulus[1]
    -2 * sum(dbinom(rows$k, rows$n, p, log = TRUE)) - firth * penalty
  }
  top <- coef(model)
  held <- function(rest) objective(append(rest, value, j - 1))
  start <- (top + vcov(model)[, j] * (value - top[j]) / vcov(model)[j, j])[-j]
  least <- if (length(start)) nlminb(start, held, control = list(rel.tol = 1e-14))$objective
  (if (length(start)) least else held(NULL)) - objective(top)
}

operations <- list()

operations$fit <- function(X, y, X_new, sample_weight, fit_intercept, offset, offset_new, trials,
                           firth) {
  theta <- coef(fitted_glm(rows_of(X, y, sample_weight, offset, trials, fit_intercept), firth))
  theta <- unname(c(if (!fit_intercept) 0, theta))
  z <- drop(cbind(1, as_matrix(X_new)) %*% theta)
  if (length(offset_new)) z <- z + unlist(offset_new)
  fit_result(plogis(z), t(theta))
}

operations$inference <- function(X, y, sample_weight, weight_kind, robust, level, fit_intercept,
                                 offset, trials, firth, ci, cluster, strata) {
  counts <- identical(weight_kind, "counts")
  rows <- rows_of(X, y, sample_weight, offset, trials, fit_intercept, counts)
  model <- fitted_glm(rows, firth)
  sandwiched <- robust || identical(weight_kind, "sampling")
  covariance <- if (sandwiched) sandwich::sandwich(model) else vcov(model)
  df <- Inf
  if (length(cluster) || length(strata)) {
    design <- survey::svydesign(
      ids = if (length(cluster)) unlist(cluster)[rows$given] else ~1,
      strata = unlist(strata)[rows$given], weights = ~w, data = rows, nest = TRUE
    )
    covariance <- vcov(do.call(survey::svyglm, list(
      cbind(k, n - k) ~ X - 1 + offset(o), design, family = quasibinomial(), start = coef(model)
    )))
    df <- survey::degf(design)
  }
  theta <- coef(model)
  errors <- sqrt(diag(covariance))
  q <- qt((1 + level) / 2, df)
  limits <- cbind(theta - q * errors, theta + q * errors, 2 * pt(-abs(theta / errors), df))
  for (j in seq_along(theta)[ci == "profile"]) {
    gap <- function(value) fall(model, rows, firth, j, value) - q^2
    root <- function(to) uniroot(gap, theta[j] + c(0, to * q * errors[j]), tol = 1e-12)$root
    p <- pchisq(fall(model, rows, firth, j, 0), 1, lower.tail = FALSE)
    limits[j, ] <- c(root(-4), root(4), p)
  }
  null <- if (fit_intercept) cbind(k, n - k) ~ offset(o) else cbind(k, n - k) ~ offset(o) - 1
  null_deviance <- deviance(fitted_glm(rows, formula = null))
  gain <- null_deviance - deviance(model)
  list(
    coef = I(theta), std_err = I(errors), covariance = unclass(covariance)[, , drop = FALSE],
    ci_low = I(limits[, 1]), ci_high = I(limits[, 2]), p_value = I(limits[, 3]),
    log_likelihood = as.numeric(logLik(model)), aic = AIC(model), deviance = deviance(model),
    null_deviance = null_deviance, lr_statistic = gain,
    lr_p_value = pchisq(gain, length(theta) - fit_intercept, lower.tail = FALSE)
  )
}
