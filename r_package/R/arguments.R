# Put the user's objects in the few shapes that the Python side reads.

table_arguments <- c("design", "prior", "network", "gold", "exclude")
list_arguments <- c("regulators", "covariates", "controls")

encode <- function(value, name) {
  if (name %in% table_arguments) return(encode_table(value, name))
  if (!is.atomic(value) || anyNA(value)) fail(name, " must be a vector of text, numbers or truth values, without NA.")
  if (name == "regulators" && is.logical(value)) fail("regulators must be gene names, such as rownames(x)[chosen].")
  is_scalar <- length(value) == 1 && !name %in% list_arguments
  list(kind = if (is_scalar) "scalar" else "vector", value = as.vector(unname(value)))
}

# R's graph packages put sources in rows. Only a tall matrix is one of targets by regulators.
axis_names <- function(value) {
  axes <- c(names(dimnames(value)), "", "")[1:2]
  if (any(nzchar(axes)) || nrow(value) > ncol(value)) axes else c("source", "target")
}

encode_table <- function(value, name) {
  if (inherits(value, "grnbridge_network")) {
    return(list(kind = "network", value = value$edges, record = attr(value, "record")))
  }
  if (length(dim(value)) != 2) fail(name, " must be a data frame or a matrix; got ", class(value)[1], ".")
  if (inherits(value, "Matrix")) value <- as.matrix(value)
  if (name != "design" && is.matrix(value) && !is.character(value)) {
    if (is.null(rownames(value)) || is.null(colnames(value))) fail(name, " needs gene names on its rows and columns.")
    return(list(kind = "matrix", value = value + 0, axes = axis_names(value)))
  }
  # Without `optional`, a column "cell type" of Bioconductor's DataFrame would become "cell.type".
  list(kind = "table", value = as.data.frame(value, optional = isS4(value)))
}

frame_as_matrix <- function(x) {
  x <- as.data.frame(x)
  is_number <- vapply(x, is.numeric, NA)
  # A tibble or data.table has no row names, and keeps them in its first column.
  is_labelled <- length(x) > 1 && .row_names_info(x) < 0 && (is.character(x[[1]]) || is.factor(x[[1]]))
  if (length(text <- setdiff(which(!is_number), which(is_labelled)))) {
    fail("x has columns that are not numbers: ", toString(names(x)[text], width = 80), ".")
  }
  values <- as.matrix(x[is_number])
  colnames(values) <- names(x)[is_number]
  if (is_labelled) rownames(values) <- as.character(x[[1]])
  values
}

as_expression <- function(x, genes_in, design = NULL) {
  if (is.data.frame(x)) x <- frame_as_matrix(x)
  if (!isS4(x) && !inherits(x, c("DGEList", "EList")) && !(is.matrix(x) && is.numeric(x))) {
    fail("x must be a numeric matrix, data frame, dgCMatrix, SummarizedExperiment or Seurat object.")
  }
  if (!is.matrix(x) && !inherits(x, "Matrix")) return(x)
  genes <- match(genes_in, c("rows", "columns"))
  samples <- 3 - genes
  names <- list(rownames(x), colnames(x))
  if (is.null(names[[genes]])) {
    fail("The ", genes_in, " of x have no gene names. Name them, or set genes_in if the genes lie the other way.")
  }
  if (is.null(names[[samples]])) {
    n <- dim(x)[samples]
    if (!is.null(design) && NROW(design) != n) fail("design has ", NROW(design), " rows for ", n, " unnamed samples.")
    # As a design's rows are numbered.
    names[[samples]] <- as.character(seq_len(n))
    dimnames(x) <- names
  }
  x
}
