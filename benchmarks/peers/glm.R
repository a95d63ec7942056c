data <- read.csv(commandArgs(trailingOnly = TRUE)[1])
data$id <- NULL
model <- glm(y ~ ., family = binomial, data = data)
print(summary(model))
cat(sprintf("%.17g", coef(model)), "\n")
