# How well PC recovers random DAGs, and one causal effect in each.
suppressMessages(library(pcalg))
set.seed(42)

for (n in c(50, 200, 1000)) {
  dag <- randomDAG(12, prob = 0.2)
  x <- rmvDAG(n, dag)
  fit <- pc(list(C = cor(x), n = n), gaussCItest, alpha = 0.05, p = 12, maj.rule = TRUE, solve.confl = TRUE)
  truth <- dag2cpdag(dag)
  rates <- compareGraphs(fit@graph, dag)
  effects <- ida(2, 12, cov(x), truth)
  cat(sprintf("n %d shd %d tpr %.6f effect %.6f\n", n, shd(fit@graph, truth), rates["tpr"], max(abs(effects))))
}
