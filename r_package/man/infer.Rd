\name{infer}
\alias{infer}
\title{Infer a Ranked Gene Network}
\description{
Ranks the edges between genes by their expression. An argument left at \code{NULL} takes Python's default.
}
\usage{
infer(x, method = NULL, ..., regulators = NULL, top = NULL, fdr = NULL,
      prior = NULL, prior_kind = NULL, design = NULL, covariates = NULL,
      time = NULL, series = NULL, perturbed = NULL, layer = NULL,
      genes_in = c("rows", "columns"), verbose = FALSE)
}
\arguments{
  \item{x}{A numeric matrix, data frame, \code{dgCMatrix}, \code{SummarizedExperiment} or \code{Seurat} object with
    gene names. A data frame without row names may keep them in a first column of text.}
  \item{method}{Such as \code{"consensus"} (the default), \code{"clr"}, \code{"aracne"}, \code{"ggm"} or \code{"pc"}.}
  \item{\dots}{Further named options of Python's \code{infer}, such as \code{measure}, \code{alpha}, \code{transform},
    \code{missing}, \code{duplicates}, \code{bootstraps}, \code{seed}, \code{threads} and \code{progress}; and
    \code{gene_column}, the column of \code{rowData} that names the genes. \code{set.seed} has no effect.}
  \item{regulators}{The names of the genes that may be sources.}
  \item{top}{How many edges to keep.}
  \item{fdr}{Keep the edges up to this false discovery rate.}
  \item{prior}{Known edges: a data frame of source, target and perhaps a value; a network; or a named matrix, with the
    regulators in its rows, as igraph has them, unless it has more rows than columns or its \code{dimnames} are named
    \code{target} and \code{source}.}
  \item{prior_kind}{What the prior's values mean, if its column's name leaves that open: \code{"probability"},
    \code{"evidence"}, \code{"score"}, \code{"signed"} or \code{"pvalue"}.}
  \item{design}{A data frame whose row names are the samples; by default the \code{colData} or \code{meta.data}.}
  \item{covariates}{The columns of the design whose effects are removed.}
  \item{time, series, perturbed}{The design's columns for each sample's time, time series and perturbed gene, if they
    are not called so.}
  \item{layer}{The assay or layer of a container, such as \code{"logcounts"} or \code{"RNA/data"}; by default its counts.}
  \item{genes_in}{Whether the genes are the rows or the columns of \code{x}.}
  \item{verbose}{Whether to say, in messages, how the data were read and prepared.}
}
\value{
A list of class \code{\link{grnbridge_network}}. Its \code{edges} are a data frame, best first, of \code{source},
\code{target}, \code{score}, \code{directed}, \code{sign} and what the method adds. \code{genes}, \code{regulators},
\code{method}, \code{options}, \code{seed}, \code{version} and \code{details} record how it was made.
}
\seealso{\code{\link{evaluate}}, \code{\link{activity}}, \code{\link{grnbridge_python}}}
\examples{
set.seed(1)
x <- matrix(rnorm(600), 6, dimnames = list(c("lexA", "recA", "sulA", "uvrA", "dinB", "polB"), NULL))
x[2:4, ] <- x[2:4, ] - rep(x["lexA", ], each = 3)
net <- infer(x, "clr", regulators = "lexA", top = 3)
net
as.matrix(net)["lexA", ]
if (requireNamespace("igraph", quietly = TRUE)) plot(net)
}
