# The protocol, for an adapter written in R:  Rscript serve.R ADAPTER.R default|tight
#
# The adapter's file defines `greeting` and `operations`. It may use the names defined here.

if (!requireNamespace("jsonlite", quietly = TRUE)) {
  stop("the R adapters need the package jsonlite; on Debian, install r-cran-jsonlite")
}

give_up <- function(...) stop(errorCondition("no result", answer = list(...), class = "answer"))
refuse <- function(kind, message) give_up(refused = list(kind = kind, message = message))
unsupported <- function(reason) give_up(unsupported = reason)

# R has one class of error, so any that the implementation raises is taken as a refusal of input.
# Only the implementation's own calls go in here: an error in the adapter stays a crash.
# Their warnings are kept in `warned` until the next request.
refusing <- function(call) {
  withCallingHandlers(
    tryCatch(call, error = function(error) refuse("input", conditionMessage(error))),
    warning = function(warning) warned <<- union(warned, conditionMessage(warning))
  )
}

as_numbers <- function(cells) {
  spelled <- c("NaN" = NaN, "Infinity" = Inf, "-Infinity" = -Inf, "-0" = -0)
  vapply(cells, USE.NAMES = FALSE, FUN.VALUE = 0, function(cell) {
    if (is.null(cell)) return(NA_real_)
    if (!is.character(cell)) return(cell)
    if (!cell %in% names(spelled)) refuse("input", "a numeric matrix holds no text")
    spelled[[cell]]
  })
}

as_matrix <- function(rows) {
  if (length(unique(lengths(rows))) != 1) refuse("input", "these rows make no matrix")
  do.call(rbind, lapply(rows, as_numbers))
}

# The variables of a model's formula. `w` is NULL when there are no weights.
as_variables <- function(X, y, sample_weight) {
  w <- if (!is.null(sample_weight)) as_numbers(sample_weight)
  list2env(list(X = as_matrix(X), y = as_numbers(y), w = w))
}

model_formula <- function(fit_intercept) if (fit_intercept) y ~ X else y ~ X - 1

# `theta` has a row for each modelled class: its intercept, then its coefficients.
fit_result <- function(p, theta) {
  list(
    # Fractional weights draw a warning that says nothing about the fit.
    warnings = I(grep("non-integer #successes", warned, value = TRUE, invert = TRUE)),
    proba = if (NCOL(p) == 1) cbind(1 - p, p) else p,
    coef = theta[, -1, drop = FALSE],
    intercept = I(theta[, 1])
  )
}

# jsonlite would round to 15 digits. A number is a list only if it is wrapped in I().
encoded <- function(value) {
  if (is.list(value)) return(lapply(value, encoded))
  if (!is.numeric(value)) return(value)
  if (is.matrix(value)) return(lapply(seq_len(nrow(value)), function(i) encoded(I(value[i, ]))))
  text <- sprintf("%.17g", value)
  spelled <- c("NA" = '"NaN"', "NaN" = '"NaN"', "Inf" = '"Infinity"', "-Inf" = '"-Infinity"')
  text[!is.finite(value)] <- spelled[text[!is.finite(value)]]
  if (inherits(value, "AsIs")) text <- paste0("[", paste(text, collapse = ","), "]")
  structure(text, class = "json")
}

result_of <- function(op, args) {
  if (op == "hello") {
    greeting$name <- paste0(greeting$name, if (tight) "-tight")
    return(c(list(protocol = 1), greeting))
  }
  if (is.null(operations[[op]])) unsupported(paste("has no", op))
  do.call(operations[[op]], args)
}

arguments <- commandArgs(trailingOnly = TRUE)
tight <- arguments[2] == "tight"
on_missing <- if (tight) na.fail else na.omit
invisible(Sys.setLanguage("en")) # Warnings are told apart by their words.
source(arguments[1])

input <- file("stdin", open = "r", encoding = "UTF-8")
while (length(line <- readLines(input, n = 1))) {
  request <- jsonlite::parse_json(line)
  warned <- character()
  answer <- tryCatch(
    list(result = suppressWarnings(result_of(request$op, request$args))),
    answer = function(condition) condition$answer,
    error = function(error) list(error = conditionMessage(error))
  )
  answer <- encoded(c(list(id = request$id), answer))
  writeLines(jsonlite::toJSON(answer, auto_unbox = TRUE, json_verbatim = TRUE))
  flush(stdout())
}
