# Convert, print and plot networks and scores.

count <- function(n) format(n, big.mark = ",", scientific = FALSE)

need <- function(package, installer) {
  if (!requireNamespace(package, quietly = TRUE)) fail("This needs ", package, ": ", installer, "(\"", package, "\").")
}

edges_of <- function(network) {
  if (!inherits(network, "grnbridge_network")) fail("network must be a result of infer().")
  network$edges
}

# The edges, with each undirected one also listed the other way round.
arrows_of <- function(edges) {
  back <- edges[!edges$directed, ]
  back[c("source", "target")] <- back[c("target", "source")]
  rbind(edges, back, make.row.names = FALSE)
}

as.data.frame.grnbridge_network <- function(x, ...) as.data.frame(x$edges, ...)

as.matrix.grnbridge_network <- function(x, values = "score", ...) {
  choices <- names(Filter(Negate(is.character), x$edges))
  if (!isTRUE(values %in% choices)) fail("values must be one of ", toString(choices), ".")
  arrows <- arrows_of(x$edges)
  cells <- matrix(0, length(x$genes), length(x$genes), dimnames = list(source = x$genes, target = x$genes))
  cells[cbind(match(arrows$source, x$genes), match(arrows$target, x$genes))] <- arrows[[values]]
  cells
}

# By position, since igraph takes a gene called NA for a missing name.
igraph_of <- function(edges, genes, directed) {
  need("igraph", "install.packages")
  graph <- igraph::make_empty_graph(length(genes), directed)
  graph <- igraph::set_vertex_attr(graph, "name", value = genes)
  ends <- rbind(match(edges$source, genes), match(edges$target, genes))
  igraph::add_edges(graph, ends, attr = as.list(edges[setdiff(names(edges), c("source", "target"))]))
}

as_igraph <- function(network) {
  edges <- edges_of(network)
  directed <- any(edges$directed)
  igraph_of(if (directed) arrows_of(edges) else edges, network$genes, directed)
}

as_graphNEL <- function(network) {
  arrows <- arrows_of(edges_of(network))
  need("graph", "BiocManager::install")
  by_source <- factor(arrows$source, network$genes)
  lists <- Map(
    function(targets, scores) list(edges = targets, weights = scores),
    split(match(arrows$target, network$genes), by_source), split(arrows$score, by_source)
  )
  graph::graphNEL(network$genes, lists, if (any(arrows$directed)) "directed" else "undirected")
}

print.grnbridge_network <- function(x, n = 10, ...) {
  cat("Network by ", x$method, ": ", count(nrow(x$edges)), " edges among ", count(length(x$genes)), " genes\n", sep = "")
  if (nrow(x$edges)) print(utils::head(x$edges, n), ...)
  invisible(x)
}

plot.grnbridge_network <- function(x, gene = NULL, top = 50, ...) {
  edges <- x$edges
  if (length(absent <- setdiff(gene, x$genes))) fail("The network has no gene named ", toString(absent), ".")
  if (!is.null(gene)) edges <- edges[edges$source %in% gene | edges$target %in% gene, ]
  edges <- utils::head(edges, top)
  if (!nrow(edges)) fail("There are no edges to draw.")
  genes <- unique(c(edges$source, edges$target))
  graph <- igraph_of(edges, genes, directed = TRUE)
  style <- list(
    edge.arrow.mode = ifelse(edges$directed, 2, 0), edge.arrow.size = 0.4,
    edge.color = c("#D55E00", "grey60", "#0072B2")[edges$sign + 2],
    vertex.color = ifelse(genes %in% x$regulators, "#F0E442", "grey90"), vertex.frame.color = NA,
    vertex.label.color = "black", vertex.label.family = "sans", vertex.label.cex = 0.8
  )
  do.call(igraph::plot.igraph, c(list(graph), utils::modifyList(style, list(...))))
  invisible(x)
}

as.data.frame.grnbridge_scores <- function(x, ...) as.data.frame(unclass(x)[names(x) != "curve"], ...)

print.grnbridge_scores <- function(x, digits = 4, ...) {
  print(as.data.frame(x), digits = digits, row.names = FALSE, ...)
  invisible(x)
}

plot.grnbridge_scores <- function(x, ...) {
  before <- graphics::par(mfrow = c(1, 2))
  on.exit(graphics::par(before))
  panel <- function(across, up, ...) {
    graphics::plot(NA, xlim = 0:1, ylim = 0:1, xlab = across, ylab = up, ...)
  }
  panel("False positive rate", "Recall", main = sprintf("AUROC %.3f", x$auroc))
  graphics::abline(0, 1, lty = 3)
  graphics::lines(c(0, x$curve$fpr), c(0, x$curve$recall), ...)
  panel("Recall", "Precision", main = sprintf("AUPR %.3f", x$aupr))
  graphics::abline(h = x$chance, lty = 3)
  graphics::lines(c(0, x$curve$recall), c(x$curve$precision[1], x$curve$precision), type = "S", ...)
  invisible(x)
}
