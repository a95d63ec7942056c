# Confirm what the suite finds in R's glm and nnet, without the suite.
#
#     Rscript conformance/peers/direct_calls.R
#
# The rows that it prints are like those of direct_calls.py, which explains them and the data.

library(nnet)

group <- c(0, 0, 0, 1, 1, 1)
outcome <- c(0, 0, 1, 0, 1, 1)
year <- c(2000, 2000, 2001, 2001, 2001, 2002, 2002)
pairs <- c(0, 0, 1, 1)
pairs_y <- c(0, 1, 0, 1)

# `call` is an expression, evaluated once for each value of `tight`.
cell <- function(call, is_tight, right) {
  tight <<- is_tight
  warned <- FALSE
  note <- function(warning) {
    warned <<- TRUE
    invokeRestart("muffleWarning")
  }
  got <- withCallingHandlers(eval(call, globalenv()), warning = note)
  near <- isTRUE(abs(got - right) <= 0.01 * abs(right))
  sprintf(if (warned) "%.4g, warned" else if (near) "%.4g" else "**%.4g**", got)
}

show <- function(name, what, right, call) {
  cells <- vapply(c(FALSE, TRUE), cell, "", call = substitute(call), right = right)
  shown <- if (is.na(right)) "none" else sprintf("%.4g", right)
  cat("|", paste(c(name, what, shown, cells), collapse = " | "), "|\n")
}

by_glm <- function(x, y, w = NULL) {
  control <- if (tight) list(epsilon = 1e-11, maxit = 200) else list()
  # The warning of "non-integer #successes" says nothing about the fit.
  family <- if (any(w %% 1 != 0)) quasibinomial else binomial
  glm(y ~ x, family, weights = w, control = control)
}

by_nnet <- function(fitter, ...) {
  settings <- if (tight) list(reltol = 0, abstol = 0, maxit = 10000)
  model <- do.call(fitter, c(list(..., trace = FALSE), settings))
  if (model$convergence != 0) warning("stopped after the last iteration allowed")
  model
}

by_multinom <- function(x, y, w = rep(1, length(y))) by_nnet(multinom, y ~ x, weights = w)

by_decay <- function(x, y, decay) {
  by_nnet(nnet, x, y, size = 0, skip = TRUE, rang = 0, entropy = TRUE, decay = c(0, decay))
}

slope <- function(model) coef(model)[[2]]

show("glm-separation", "slope, where a group has no failure", NA,
     slope(by_glm(c(0, 0, 1, 1), c(0, 1, 1, 1))))
show("glm-one-class", "slope, with one class", NA, slope(by_glm(group, rep(1, 6))))
show("glm-small-weights", "slope, with every weight 1e-12", log(4),
     slope(by_glm(group, outcome, rep(1e-12, 6))))
show("glm-large-weights", "slope, with every weight 1e4", log(4),
     slope(by_glm(group, outcome, rep(1e4, 6))))
show("glm-tail", "p, far from the data", 4^-40 / 2,
     predict(by_glm(group, outcome), list(x = -40), type = "response"))
show("r-plogis", "`plogis(-710)`", exp(-710), plogis(-710))
show("r-qlogis", "`qlogis(0.5 - 2^-54)`", -2^-52, qlogis(0.5 - 2^-54))

show("nnet-offset", "p at the later of two timestamps", 2 / 3,
     fitted(by_multinom(1.7e9 + 60 * group, outcome))[4])
show("nnet-units", "p, with a column of 0 or 1e-12", 2 / 3,
     fitted(by_multinom(group / 1e12, outcome))[4])
show("nnet-square", "p, from a year and its square", 2 / 3,
     fitted(by_multinom(cbind(year, year^2), c(0, 1, 0, 1, 1, 0, 1)))[3])
show("nnet-rare", "slope, for 1 and 3 events in 1e9", log(3),
     slope(by_multinom(pairs, pairs_y, c(1e9, 1, 1e9, 3))))
show("nnet-overlap", "slope, where classes overlap by 2e-6",
     uniroot(function(w) plogis(-w) - 1e-6 * plogis(1e-6 * w), c(0, 100))$root,
     slope(by_multinom(c(-1, 1e-6, -1e-6, 1), c(0, 0, 1, 1))))
show("nnet-small-weights", "slope, with every weight 1e-20", log(4),
     slope(by_multinom(group, outcome, rep(1e-20, 6))))
show("nnet-large-decay", "p, under a decay of 1e9", 1 / 3,
     fitted(by_decay(group, c(0, 0, 0, 0, 1, 1), 1e9))[1])
show("nnet-separation", "slope of separated rows", NA, slope(by_multinom(c(0, 1), c(0, 1))))
show("nnet-no-weight", "slope, where a class has no weight", NA,
     slope(by_multinom(pairs, pairs_y, pairs_y)))
show("nnet-negative-decay", "slope, under a decay of -0.01", NA,
     slope(by_decay(group, outcome, -0.01)))
show("nnet-tail", "p, at a score of -16", plogis(-11 * log(4) - log(2)),
     predict(by_multinom(group, outcome), data.frame(x = -11), type = "probs"))
