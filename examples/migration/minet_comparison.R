# Three pruning methods against a gold standard.
library(minet)
x <- t(read.delim("simulation/expression.tsv", row.names = 1, check.names = FALSE))
gold <- read.delim("simulation/gold.tsv")
truth <- matrix(0, ncol(x), ncol(x), dimnames = list(colnames(x), colnames(x)))
truth[cbind(gold$source, gold$target)] <- 1
truth <- pmax(truth, t(truth))

mim <- build.mim(x, estimator = "pearson")
networks <- list(clr = clr(mim), aracne = aracne(mim), mrnet = mrnet(mim))
for (name in names(networks)) {
  table <- validate(networks[[name]], truth)
  cat(sprintf("%s AUPR %.6f AUROC %.6f\n", name, auc.pr(table), auc.roc(table)))
}
