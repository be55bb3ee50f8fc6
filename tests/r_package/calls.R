# Calls the package as a user would, and saves the results for test_r_package.py to compare with Python's.
library(grnbridge)
x <- t(as.matrix(read.csv("x.csv", row.names = 1, check.names = FALSE, encoding = "UTF-8")))
design <- read.csv("design.csv", row.names = 1, check.names = FALSE, stringsAsFactors = TRUE)
gold <- read.csv("gold.csv", stringsAsFactors = TRUE, encoding = "UTF-8")
sparse <- Matrix::Matrix(x, sparse = TRUE)
refusal <- function(call) tryCatch(call, grnbridge_error = conditionMessage)

experiment <- SummarizedExperiment::SummarizedExperiment(list(counts = 0 * x, wanted = x))
SummarizedExperiment::colData(experiment) <- S4Vectors::DataFrame(design, check.names = FALSE)
seurat <- SeuratObject::CreateSeuratObject(sparse, meta.data = design)

net <- infer(experiment, regulators = rownames(x)[1:4], layer = "wanted", covariates = "the batch", time = "hours",
             prior = gold, prior_weight = 0.5, fdr = 0.5)
single <- infer(seurat, "clr", regulators = rownames(x)[1], top = 5)
warned <- NULL
mixed <- withCallingHandlers(
  infer(data.frame(t(x), flat = 1, check.names = FALSE), "pc", genes_in = "columns", covariates = "the batch",
        design = SummarizedExperiment::colData(experiment)[ncol(x):1, ]),
  grnbridge_warning = function(w) {
    warned <<- conditionMessage(w)
    invokeRestart("muffleWarning")
  }
)
saveRDS(file = "results.rds", list(
  experiment = as.data.frame(net), seurat = as.data.frame(single), frame = as.data.frame(mixed),
  matrix = as.matrix(mixed),
  igraph = as.matrix(igraph::as_adjacency_matrix(as_igraph(mixed), attr = "score")),
  graphNEL = as(as_graphNEL(mixed), "matrix"),
  association = association(sparse, "spearman"),
  activity = activity(x, net, size = 8),
  scores = as.data.frame(evaluate(net, as(as_graphNEL(mixed), "matrix"))),
  printed = capture.output(single),
  warned = warned,
  refused = refusal(infer(x, layer = "counts")),
  unnamed = refusal(infer(unname(x))),
  text = refusal(infer(data.frame(x, note = "a"))),
  no_python = local({
    options(grnbridge.python = "no such python")
    refusal(infer(x))
  }),
  left = list.files(tempdir(), "^grnbridge")
))
