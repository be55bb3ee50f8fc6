\name{association}
\alias{association}
\title{Score All Pairs of Genes}
\description{
Gives one measure of dependence for every pair of genes.
}
\usage{
association(x, measure = NULL, ..., layer = NULL,
            genes_in = c("rows", "columns"), verbose = FALSE)
}
\arguments{
  \item{x}{A numeric matrix, data frame, \code{dgCMatrix}, \code{SummarizedExperiment} or \code{Seurat} object with
    gene names. A data frame without row names may keep them in a first column of text.}
  \item{measure}{Such as \code{"pearson"} (the default), \code{"spearman"}, \code{"mi"}, \code{"dcor"} or \code{"mic"}.}
  \item{\dots}{Further named options of Python's \code{association}, such as \code{missing} and \code{threads}.}
  \item{layer}{The assay or layer of a container, such as \code{"logcounts"} or \code{"RNA/data"}; by default its counts.}
  \item{genes_in}{Whether the genes are the rows or the columns of \code{x}.}
  \item{verbose}{Whether to say, in messages, how the data were read and prepared.}
}
\value{
A genes by genes matrix. An estimated shrinkage intensity is its attribute \code{shrinkage}.
}
\examples{
set.seed(1)
x <- matrix(rnorm(600), 6, dimnames = list(c("lexA", "recA", "sulA", "uvrA", "dinB", "polB"), NULL))
x[2:4, ] <- x[2:4, ] - rep(x["lexA", ], each = 3)
round(association(x, "spearman"), 2)
}
