# Distance correlation and its permutation test for each pair of six genes.
x <- t(read.delim("simulation/expression.tsv", row.names = 1, check.names = FALSE))
set.seed(7)

for (i in 1:5) {
  for (j in (i + 1):6) {
    strength <- energy::dcor(x[, i], x[, j])
    test <- energy::dcov.test(x[, i], x[, j], R = 199)
    cat(sprintf("%s %s dcor %.8f p %.3f\n", colnames(x)[i], colnames(x)[j], strength, test$p.value))
  }
}
