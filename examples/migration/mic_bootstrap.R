# A bootstrap interval for the MIC of a simulated quadratic relation.
library(minerva)
library(mvtnorm)
set.seed(2015)

z <- rmvnorm(120, sigma = matrix(c(1, 0.3, 0.3, 1), 2))
x <- z[, 1]
y <- x^2 + z[, 2] / 2

resampled <- replicate(50, {
  rows <- sample(120, replace = TRUE)
  mine(x[rows], y[rows])$MIC
})
cat(sprintf("MIC %.8f, from %.8f to %.8f\n", mine(x, y)$MIC, quantile(resampled, 0.05), quantile(resampled, 0.95)))
