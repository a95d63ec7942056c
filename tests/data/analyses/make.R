# Writes visits.csv, which is synthetic, and R's figures for it. Run in this folder: Rscript make.R
for (name in c("brglm2", "car", "jsonlite", "nnet", "numDeriv", "sandwich", "splines", "survey"))
  suppressMessages(library(name, character.only = TRUE))
set.seed(1)
N <- 160
d <- data.frame(
  x = round(rnorm(N, 50, 10), 1), u = round(runif(N, 1, 9), 2), flag = rbinom(N, 1, 0.4),
  g = sample(c("a", "b", "c"), N, TRUE), n = sample(1:6, N, TRUE), w = round(runif(N, 50, 400)),
  site = rep(1:16, each = 10), region = rep(1:4, each = 40)
)
z <- with(d, (x - 50) / 15 * (1 + (g == "b")) + log(u) - 2 + flag + rnorm(16, 0, 0.5)[site])
d$y <- rbinom(N, 1, plogis(z))
d$k <- rbinom(N, d$n, plogis(z))
d$grade <- as.character(cut(z + rlogis(N), c(-Inf, -1, 1, Inf), c("p", "q", "r")))
d$h <- ifelse(d$g == "c", "s", sample(c("s", "t"), N, TRUE))  # no row has both c and t
d$twice <- 2 * d$u + 1
d$ward <- ifelse(d$y == 0 & seq_len(N) %% 9 == 0, "z", sample(c("m", "n"), N, TRUE))  # z has no y
write.csv(d, "visits.csv", row.names = FALSE, quote = FALSE)

tight <- glm.control(1e-14, 200)
fit <- function(formula, ...) do.call(glm, list(formula, binomial, d, control = tight, ...))
set_to <- function(name, value) replace(d, name, list(value))
design <- function(m, rows) {
  frame <- model.frame(delete.response(terms(m)), rows, xlev = m$xlevels)
  list(X = model.matrix(terms(frame), frame), offset = c(model.offset(frame), 0 * rows$x)[1:N])
}

# Mean probabilities and their differences, with every derivative taken numerically.
margins <- function(m, beta, V, sizes = rep(1, N), names = c("x", "g=b", "g=c", "u", "flag")) {
  mean_p <- function(b, rows) {
    odds <- exp(cbind(0, rows$X %*% matrix(b, ncol(rows$X)) + rows$offset))
    p <- colSums(sizes * odds / rowSums(odds)) / sum(sizes)
    if (length(p) == 2) p[2] else p
  }
  sapply(names, simplify = FALSE, function(name) {
    parts <- strsplit(name, "=")[[1]]
    values <- if (name == "flag") list(1, 0) else list(parts[2], min(d[[parts[1]]]))
    factors <- c(1, -1)
    if (name %in% c("x", "u")) {  # a five-point derivative
      values <- lapply(c(-2, -1, 1, 2) / 500, function(step) d[[name]] + step)
      factors <- c(1, -8, 8, -1) * 500 / 12
    }
    moved <- lapply(values, function(value) design(m, set_to(parts[1], value)))
    by_class <- function(f) Reduce(`+`, Map(function(a, rows) a * f(rows), factors, moved))
    J <- by_class(function(rows) jacobian(mean_p, beta, method.args = list(d = 0.01), rows = rows))
    list(effect = I(unname(by_class(function(rows) mean_p(beta, rows)))),
         std_err = I(sqrt(diag(J %*% V %*% t(J)))))
  })
}
interval <- function(m, V, df = Inf, rows = 1:5) {
  X <- model.matrix(m)[rows, colnames(V)]
  reach <- qt(0.975, df) * sqrt(rowSums(X %*% V * X))
  unname(plogis(m$linear.predictors[rows] + cbind(-reach, reach)))
}
diagnostics <- function(m) lapply(list(
  fitted = fitted(m), deviance_residual = residuals(m), pearson_residual = residuals(m, "pearson"),
  leverage = hatvalues(m), cooks_distance = cooks.distance(m)
), function(values) unname(values[1:5]))
tests <- function(table) {
  table <- table[rownames(table) != "Residuals", ]
  list(name = rownames(table), df = table$Df, statistic = table[[grep("^(LR )?Chisq", names(table))]],
       p_value = table[[ncol(table)]])
}
likelihood <- function(m, sizes = rep(1, N)) list(
  tests = tests(Anova(m)), margins = margins(m, coef(m), vcov(m), sizes),
  interval = interval(m, vcov(m)), diagnostics = diagnostics(m)
)
wald <- function(m, V, sizes = rep(1, N), df = Inf) {
  found <- tests(car:::Anova.default(m, vcov. = V, test.statistic = "Chisq"))
  left <- df - found$df + 1
  adjusted <- found$statistic * left / df / found$df
  if (df < Inf) found$p_value <- pf(adjusted, found$df, left, lower.tail = FALSE)
  list(tests = found, margins = margins(m, coef(m), V, sizes), interval = interval(m, V, df))
}
surveyed <- function(...) {
  plan <- svydesign(..., data = d)
  m <- svyglm(usual, plan, family = quasibinomial, control = tight)
  wald(m, vcov(m), weights(plan), degf(plan))
}

usual <- y ~ x * g + log(u) + flag
plain <- fit(usual)
weighted <- suppressWarnings(fit(usual, weights = d$w / mean(d$w)))
firth <- glm(usual, binomial, d, method = brglmFit, type = "AS_mean", epsilon = 1e-13, maxit = 500)
aliased <- glm(y ~ x + g * h + u + twice, binomial, d)  # tighter, glm would miss the aliasing
without_twice <- fit(y ~ x + g * h + u)
V_aliased <- vcov(without_twice)
infinite <- suppressWarnings(fit(y ~ x + ward + flag))
open_rows <- glm(y ~ x + ward + flag, binomial, d[d$ward != "z", ], control = tight)
classes <- multinom(update(usual, grade ~ .), d, reltol = 1e-16, maxit = 5000, trace = FALSE)

# multinom stops short of the optimum, so Newton's steps finish its work.
X <- model.matrix(plain)
beta <- c(t(coef(classes)))
for (step in 1:4) {
  odds <- exp(cbind(0, X %*% matrix(beta, ncol(X))))
  P <- (odds / rowSums(odds))[, -1]
  scores <- cbind(((d$grade == "q") - P[, 1]) * X, ((d$grade == "r") - P[, 2]) * X)
  V <- solve(Reduce(`+`, lapply(1:N, function(i) (diag(P[i, ]) - P[i, ] %o% P[i, ]) %x% (X[i, ] %o% X[i, ]))))
  beta <- beta + c(V %*% colSums(scores))
}
robust_V <- V %*% crossprod(scores) %*% V
statistic_of <- function(term) {
  own <- rep(attr(X, "assign") %in% term, 2)
  if (any(own)) c(beta[own] %*% solve(robust_V[own, own], beta[own])) else 0
}
by_term <- c(statistic_of(c(1, 5)), statistic_of(c(2, 5)), sapply(3:5, statistic_of))
by_term <- by_term - c(1, 1, 0, 0, 0) * statistic_of(5)
class_tests <- tests(Anova(classes, reltol = 1e-16))
class_df <- class_tests$df

cases <- list(
  plain = likelihood(plain),
  spline = likelihood(fit(y ~ ns(x, 3) + g * flag + poly(u, 2))),
  no_intercept = likelihood(fit(y ~ g + x:g + u + flag - 1)),
  counts = likelihood(fit(usual, weights = d$n), d$n),
  trials = likelihood(fit(update(usual, cbind(k, n - k) ~ .)), d$n),
  offset = likelihood(fit(y ~ x * g + u + flag + offset(log(u) - n / 4))),
  robust = c(wald(plain, sandwich(plain)), list(diagnostics = diagnostics(plain))),
  weights = wald(weighted, sandwich(weighted), d$w),
  clusters = c(surveyed(~site, weights = rep(1, N)), list(diagnostics = diagnostics(plain))),
  survey = surveyed(~site, strata = ~region, weights = ~w),
  firth = list(margins = margins(firth, coef(firth), vcov(firth)),
               interval = interval(firth, vcov(firth)), diagnostics = diagnostics(firth)),
  aliased = list(
    tests = tests(suppressMessages(Anova(aliased))), diagnostics = diagnostics(without_twice),
    interval = interval(without_twice, V_aliased[-8, -8]),
    margins = margins(without_twice, replace(coef(without_twice), 8, 0),
                      replace(V_aliased, is.na(V_aliased), 0), names = c("x", "g=b"))
  ),
  infinite = list(tests = tests(suppressWarnings(Anova(infinite))),
                  interval = interval(open_rows, vcov(open_rows))),
  classes = list(tests = class_tests, margins = margins(plain, beta, V)),
  robust_classes = list(
    tests = list(name = class_tests$name, df = class_df, statistic = by_term,
                 p_value = pchisq(by_term, class_df, lower.tail = FALSE)),
    margins = margins(plain, beta, robust_V)
  )
)
lines <- sprintf('"%s": %s', names(cases), sapply(cases, toJSON, digits = I(11), auto_unbox = TRUE, na = "null"))
writeLines(c("{", paste(lines, collapse = ",\n"), "}"), "expected.json")
