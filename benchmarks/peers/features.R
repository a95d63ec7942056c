# One feature of an analysis. The last line holds the figures that ours are checked against.
arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[2])
plain <- y ~ c0 + c1 + c2 + x0 + x1 + x2
fit <- function(formula) {
  model <- glm(formula, binomial, data)
  print(summary(model))
  model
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
    mean(fitted(model) * (1 - fitted(model))) * coef(model)["x0"]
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
