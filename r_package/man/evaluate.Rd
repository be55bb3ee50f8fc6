\name{evaluate}
\alias{evaluate}
\alias{as.data.frame.grnbridge_scores}
\alias{print.grnbridge_scores}
\alias{plot.grnbridge_scores}
\title{Score a Network Against a Gold Standard}
\description{
Says how well a ranking of edges recovers the true ones.
}
\usage{
evaluate(network, gold, directed = TRUE, regulators = NULL, top = NULL,
         exclude = NULL)
\method{as.data.frame}{grnbridge_scores}(x, ...)
\method{print}{grnbridge_scores}(x, digits = 4, ...)
\method{plot}{grnbridge_scores}(x, ...)
}
\arguments{
  \item{network, gold}{The ranked edges and the true ones, in any form that \code{\link{infer}} takes as its \code{prior}.}
  \item{directed}{Whether to score ordered pairs, where an undirected edge counts both ways.}
  \item{regulators}{Score only the pairs that start at these genes.}
  \item{top}{Use only this many of the best edges.}
  \item{exclude}{Pairs to leave out, such as those of a prior.}
  \item{x}{A result of \code{evaluate}.}
  \item{digits}{How many digits to print.}
  \item{\dots}{Passed to the data frame's method, or by \code{plot} to \code{lines}.}
}
\value{
A list of \code{aupr}, \code{auroc}, \code{chance} (a random ranking's \code{aupr}), \code{tp}, \code{fp}, \code{fn},
\code{tn}, \code{precision}, \code{recall}, \code{f1} and the data frame \code{curve}. \code{as.data.frame} gives the
numbers as one row, and \code{plot} draws the ROC and precision-recall curves.
}
\examples{
found <- data.frame(source = c("a", "c"), target = c("b", "a"), score = c(0.9, 0.4))
scores <- evaluate(found, data.frame(source = c("a", "b"), target = c("b", "c")))
scores
plot(scores)
}
