# The ten strongest shrunk partial correlations.
library(corpcor)
x <- t(read.delim("simulation/expression.tsv", row.names = 1, check.names = FALSE))

partial <- pcor.shrink(x, verbose = FALSE)
cat(sprintf("lambda %.8f\n", attr(partial, "lambda")))

pairs <- which(upper.tri(partial), arr.ind = TRUE)
edges <- data.frame(a = colnames(x)[pairs[, 1]], b = colnames(x)[pairs[, 2]], pcor = partial[pairs])
edges <- head(edges[order(-abs(edges$pcor)), ], 10)
cat(sprintf("%s %s %.8f\n", edges$a, edges$b, edges$pcor), sep = "")
