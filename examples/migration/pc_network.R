# A PC network from an expression table with genes in rows.
suppressMessages(library(pcalg))
x <- t(read.delim("simulation/expression.tsv", row.names = 1, check.names = FALSE))

fit <- pc(list(C = cor(x), n = nrow(x)), gaussCItest, alpha = 0.01, labels = colnames(x))
arrows <- as(fit@graph, "matrix")

cat("tests per order:", fit@n.edgetests, "\n")
for (from in rownames(arrows)) for (to in colnames(arrows)) {
  if (arrows[from, to] != 0) cat(from, if (arrows[to, from] != 0) "--" else "->", to, "\n")
}
