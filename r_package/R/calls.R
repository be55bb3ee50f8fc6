# An argument left at NULL is not sent, so that the defaults stand in Python alone.

infer <- function(x, method = NULL, ..., regulators = NULL, top = NULL, fdr = NULL, prior = NULL, prior_kind = NULL,
                  design = NULL, covariates = NULL, time = NULL, series = NULL, perturbed = NULL, layer = NULL,
                  genes_in = c("rows", "columns"), verbose = FALSE) {
  genes_in <- match.arg(genes_in)
  arguments <- list(
    method = method, regulators = regulators, top = top, fdr = fdr, prior = prior, prior_kind = prior_kind,
    design = design, covariates = covariates, time = time, series = series, perturbed = perturbed, layer = layer,
    genes_in = genes_in, ...
  )
  reply <- call_python("infer", arguments, as_expression(x, genes_in, design), verbose)
  record <- reply$record[names(reply$record) != "format"]
  structure(c(list(edges = reply$table), record), record = reply$text, class = "grnbridge_network")
}

association <- function(x, measure = NULL, ..., layer = NULL, genes_in = c("rows", "columns"), verbose = FALSE) {
  genes_in <- match.arg(genes_in)
  arguments <- list(measure = measure, layer = layer, genes_in = genes_in, ...)
  reply <- call_python("association", arguments, as_expression(x, genes_in), verbose)
  structure(reply$matrix, shrinkage = reply$shrinkage)
}

activity <- function(x, network, ..., size = NULL, design = NULL, layer = NULL, genes_in = c("rows", "columns"),
                     verbose = FALSE) {
  genes_in <- match.arg(genes_in)
  arguments <- list(network = network, size = size, design = design, layer = layer, genes_in = genes_in, ...)
  values <- call_python("activity", arguments, as_expression(x, genes_in, design), verbose)$matrix
  if (genes_in == "rows") t(values) else values
}

evaluate <- function(network, gold, directed = TRUE, regulators = NULL, top = NULL, exclude = NULL) {
  arguments <- list(
    network = network, gold = gold, directed = directed, regulators = regulators, top = top, exclude = exclude
  )
  scores <- call_python("evaluate", arguments)
  names(scores)[names(scores) == "table"] <- "curve"
  structure(scores, class = "grnbridge_scores")
}
