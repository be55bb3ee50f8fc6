\name{activity}
\alias{activity}
\title{Estimate the Activity of Regulators}
\description{
Scores each regulator in each sample by the expression of its targets.
}
\usage{
activity(x, network, ..., size = NULL, design = NULL, layer = NULL,
         genes_in = c("rows", "columns"), verbose = FALSE)
}
\arguments{
  \item{x}{A numeric matrix, data frame, \code{dgCMatrix}, \code{SummarizedExperiment} or \code{Seurat} object with
    gene names. A data frame without row names may keep them in a first column of text.}
  \item{network}{A result of \code{\link{infer}}, or a data frame of \code{source}, \code{target} and signed \code{weight}.}
  \item{\dots}{Further named options of Python's \code{activity}, such as \code{method}, \code{fdr}, \code{min_size},
    \code{covariates} and \code{transform}.}
  \item{size}{The most targets to take from a network for each regulator. A data frame is used whole.}
  \item{design}{As in \code{\link{infer}}.}
  \item{layer}{The assay or layer of a container, such as \code{"logcounts"} or \code{"RNA/data"}; by default its counts.}
  \item{genes_in}{Whether the genes are the rows or the columns of \code{x}.}
  \item{verbose}{Whether to say, in messages, how the data were read and prepared.}
}
\value{
A matrix of t-values that lies as \code{x} does: regulators by samples, or samples by regulators if \code{genes_in = "columns"}.
}
\examples{
set.seed(1)
x <- matrix(rnorm(240), 40, dimnames = list(paste0("g", 1:40), paste0("s", 1:6)))
x[1:10, 1:3] <- x[1:10, 1:3] + 3
activity(x, data.frame(source = "lexA", target = paste0("g", 1:10), weight = -1))
}
