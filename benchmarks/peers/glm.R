data <- read.csv(commandArgs(trailingOnly = TRUE)[1])
model <- glm(y ~ ., family = binomial, data = data)
print(summary(model))
cat(sprintf("%.17g", coef(model)), "\n")
