# R's glmnet package. Run by serve.R.

greeting <- list(
  name = "r-glmnet",
  version = packageDescription("glmnet")$Version,
  capabilities = c(
    "coefficients", "softmax", "weights", "l2", "l1", "no_intercept", "refusals", "wide",
    "sparse", "offset", "trials", "penalty_factor"
  )
)

settings <- list(thresh = 1e-20, maxit = 1e6)
# By default it keeps probabilities 1e-9 from 0 and 1, and may end a path early.
glmnet::glmnet.control(pmin = 1e-15, fdev = 0, devmax = 1)

operations <- list()

operations$fit <- function(X, y, X_new, sample_weight, l2, l1, fit_intercept, sparse, offset,
                           offset_new, trials, penalty_factor) {
  given <- function(cells) if (!is.null(cells)) as_numbers(cells)
  # It takes no fewer than two columns, and gives a constant one the coefficient 0.
  lone <- length(X) && length(X[[1]]) == 1
  form <- function(rows) {
    x <- as_matrix(rows)
    if (lone) x <- cbind(x, 0)
    if (sparse) as(x, "CsparseMatrix") else x
  }
  loadNamespace("Matrix")
  x <- form(X)
  y <- as_numbers(y)
  # A matrix of counts is its documented form for y that takes a class with a single row.
  counts <- if (is.null(trials)) {
    1 * outer(y, sort(unique(y)), "==")
  } else {
    cbind(as_numbers(trials) - y, y)
  }
  factors <- if (is.null(penalty_factor)) rep(1, ncol(x) - lone) else given(penalty_factor)
  if (lone) factors <- c(factors, factors[1])
  # It scales the factors to a mean of 1, so their mean goes into lambda.
  total <- as_numbers(l2) + as_numbers(l1)
  lambda <- total * mean(factors)
  if (isTRUE(lambda == 0)) factors[] <- 1
  # Its manual asks for a falling sequence of penalties, and not for a single one.
  path <- lambda + c(2^(2:-10), 0)
  many <- ncol(counts) > 2
  model <- refusing(do.call(glmnet::glmnet, c(settings, list(
    x, counts, if (many) "multinomial" else "binomial",
    weights = given(sample_weight), offset = given(offset), penalty.factor = factors,
    alpha = if (isTRUE(total != 0)) as_numbers(l1) / total else 0, lambda = path,
    standardize = FALSE, intercept = fit_intercept
  ))))
  last <- length(path)
  if (model$jerr != 0 || length(model$lambda) < last) refuse("convergence", warned[1])
  p <- refusing(predict(model, form(X_new), type = "response", newoffset = given(offset_new)))
  rows <- if (many) coef(model) else list(coef(model))
  theta <- do.call(rbind, lapply(rows, function(row) row[seq_len(length(X[[1]]) + 1), last]))
  fit_result(if (many) matrix(p[, , last], length(X_new)) else p[, last], theta)
}
