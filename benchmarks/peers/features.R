# One feature of an analysis. The last line holds the figures that ours are checked against.
arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[2])
plain <- y ~ c0 + c1 + c2 + x0 + x1 + x2
fit <- function(formula) {
  model <- glm(formula, binomial, data)
  print(summary(model))
  model
}
# Average effects with delta-method errors, by matrices: base R has no function for them.
with_error <- function(effect, gradient, model) {
  c(effect, sqrt(gradient %*% vcov(model) %*% gradient))
}
level_effects <- function(name, model) {
  means <- sapply(model$xlevels[[name]], function(level) {
    data[[name]] <- level
    X <- model.matrix(plain, data, xlev = model$xlevels)
    p <- plogis(drop(X %*% coef(model)))
    c(mean(p), colMeans(p * (1 - p) * X))
  })
  apply(means[, -1] - means[, 1], 2, function(gap) with_error(gap[1], gap[-1], model))
}
mean_slope <- function(name, model) {
  p <- fitted(model)
  b <- coef(model)
  gradient <- b[name] * colMeans(p * (1 - p) * (1 - 2 * p) * model.matrix(model))
  gradient[name] <- gradient[name] + mean(p * (1 - p))
  with_error(b[[name]] * mean(p * (1 - p)), gradient, model)
}
figures <- switch(arguments[1],
  formula = deviance(fit(y ~ c0 * x0 + splines::ns(x1, 3) + poly(x2, 2))),
  trials = deviance(fit(cbind(k, n - k) ~ c0 + c1 + c2 + x0 + x1 + x2)),
  separation = deviance(fit(y ~ c0 + c1 + c2 + x0 + x1 + x2 + pure)),
  tests = drop1(fit(plain), test = "LRT")$LRT[-1],
  profile = suppressMessages(confint(fit(plain)))["x0", ],
  clusters = {
    design <- survey::svydesign(~site, probs = ~1, data = data)
    survey::SE(survey::svyglm(plain, design, family = quasibinomial))
  },
  margins = {
    model <- fit(plain)
    print(sapply(c("c0", "c1", "c2"), level_effects, model))
    print(slopes <- sapply(c("x0", "x1", "x2"), mean_slope, model))
    slopes[1, "x0"]
  },
  diagnostics = {
    model <- fit(plain)
    rows <- cbind(fitted(model), resid(model), resid(model, "pearson"), hatvalues(model))
    write.csv(cbind(rows, cooks.distance(model)), "theirs.csv")
    deviance(model)
  },
  lasso = {
    X <- as.matrix(data[names(data) != "y"])
    lambda <- exp(seq(log(0.3), log(0.003), length.out = 20))
    glmnet::glmnet(X, data$y, "binomial", lambda = lambda, thresh = 1e-10)$dev.ratio[20]
  }
)
cat("\n", sprintf("%.17g", figures), "\n")
