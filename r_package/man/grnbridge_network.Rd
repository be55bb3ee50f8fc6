\name{grnbridge_network}
\alias{grnbridge_network}
\alias{as_igraph}
\alias{as_graphNEL}
\alias{as.data.frame.grnbridge_network}
\alias{as.matrix.grnbridge_network}
\alias{print.grnbridge_network}
\alias{plot.grnbridge_network}
\title{Convert, Print and Plot a Network}
\description{
Turns a result of \code{\link{infer}} into R's usual forms. The graphs and the plot need \pkg{igraph} or \pkg{graph}.
}
\usage{
as_igraph(network)
as_graphNEL(network)
\method{as.data.frame}{grnbridge_network}(x, ...)
\method{as.matrix}{grnbridge_network}(x, values = "score", ...)
\method{print}{grnbridge_network}(x, n = 10, ...)
\method{plot}{grnbridge_network}(x, gene = NULL, top = 50, ...)
}
\arguments{
  \item{network, x}{A result of \code{\link{infer}}.}
  \item{values}{The column of the edges that fills the matrix.}
  \item{n, top}{How many of the best edges to print or to draw.}
  \item{gene}{Draw only the edges of these genes.}
  \item{\dots}{Passed to the data frame's method, or by \code{plot} to \code{plot.igraph}.}
}
\value{
The graphs hold all genes, and are undirected if no edge is directed; otherwise an undirected edge points both ways.
The \code{igraph} has the edges' columns as attributes, and the \code{graphNEL} has the scores as weights.
The matrix has sources in rows and targets in columns; an undirected edge fills both cells.
The plot shows positive edges in blue, negative ones in red, and regulators in yellow.
}
