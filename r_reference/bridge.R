# The R half of grnbridge.r. It is loaded into a private environment.

guarded <- function(code, arguments) {
  raised <- error <- character()
  seconds <- 0
  value <- tryCatch(
    withCallingHandlers({
      f <- eval(parse(text = code, encoding = "UTF-8"), parent.env(environment()))
      # Arguments go by symbol: functions that deparse theirs would be slow on the values.
      symbols <- sprintf("arg%d", seq_along(arguments))
      call <- as.call(c(f, stats::setNames(lapply(symbols, as.name), names(arguments))))
      scope <- list2env(stats::setNames(arguments, symbols), parent = globalenv())
      start <- Sys.time()
      result <- eval(call, scope)
      seconds <- as.numeric(Sys.time() - start, units = "secs")
      result
    }, warning = function(w) {
      raised <<- c(raised, conditionMessage(w))
      invokeRestart("muffleWarning")
    }),
    error = function(e) error <<- conditionMessage(e),
    interrupt = function(e) error <<- "interrupted"
  )
  list(value, error, unique(raised), seconds)
}

version_of <- function(package) {
  if (!suppressMessages(requireNamespace(package, quietly = TRUE))) return(character())
  utils::packageDescription(package)$Version
}

# The user's own random stream is put back afterwards.
with_seed <- function(seed, code) {
  before <- globalenv()$.Random.seed
  on.exit(if (is.null(before)) rm(".Random.seed", envir = globalenv()) else assign(".Random.seed", before, globalenv()))
  set.seed(seed, "Mersenne-Twister", "Inversion", "Rejection")
  code
}

with_attributes <- function(x, attributes) {
  attributes(x) <- attributes
  x
}

# `network` marks a graph that is to come back as a Network.
as_graph <- function(nodes, from, to, weights, directed, network = FALSE) {
  g <- graph::graphNEL(as.character(nodes), edgemode = if (directed) "directed" else "undirected")
  if (network) g@graphData$grnbridge <- TRUE
  if (length(from)) graph::addEdge(from, to, g, weights) else g
}

new_in_pcalg <- function(class, parts) {
  definition <- methods::getClass(class, where = asNamespace("pcalg"))
  if ("call" %in% names(definition@slots)) parts$call <- quote(grnbridge())
  do.call(methods::new, c(definition, parts), quote = TRUE)
}

is_network <- function(g) inherits(g, "igraph") || (inherits(g, "graphNEL") && isTRUE(g@graphData$grnbridge))

# A fit's call may hold all of its data.
save_for_compat <- function(value, file) {
  if (methods::.hasSlot(value, "call")) value@call <- quote(grnbridge())
  saveRDS(value, file, compress = FALSE)
}

# A graph as its arrows: an undirected edge is listed both ways.
arrows_of <- function(g) {
  if (inherits(g, "igraph")) {
    nodes <- igraph::vertex_attr(g, "name")
    if (is.null(nodes)) nodes <- as.character(seq_len(igraph::vcount(g)))
    ends <- igraph::as_edgelist(g, names = FALSE)
    weight <- igraph::edge_attr(g, "weight")
    if (!igraph::is_directed(g)) ends <- rbind(ends, ends[, 2:1, drop = FALSE])
    from <- nodes[ends[, 1]]
    to <- nodes[ends[, 2]]
    weight <- rep_len(if (is.null(weight)) 1 else weight, nrow(ends))
  } else {
    nodes <- graph::nodes(g)
    weights <- graph::edgeWeights(g)
    from <- rep(nodes, lengths(weights))
    to <- unlist(lapply(weights, names), use.names = FALSE)
    weight <- unlist(weights, use.names = FALSE)
  }
  list(nodes = as.list(nodes), edges = data.frame(source = from, target = as.character(to), weight = as.numeric(weight)))
}

# Any result of the reference packages as a flat list of numbers, as grnbridge.r.checks.results does for Python's.
as_numbers <- function(value) {
  if (inherits(value, "pcAlgo")) {
    sets <- lapply(seq_along(value@sepset), function(x) lapply(which(!vapply(value@sepset[[x]], is.null, TRUE)), function(y) {
      c(x, y, sort(value@sepset[[x]][[y]]), 0)
    }))
    return(list(graph = methods::as(value@graph, "matrix"), pMax = value@pMax, max_ord = value@max.ord,
                n_edgetests = value@n.edgetests, sepset = c(0, unlist(sets))))
  }
  if (inherits(value, "graph")) value <- methods::as(value, "matrix")
  # A one-row table with text, such as a test's result, is a list of fields.
  if (is.data.frame(value) && !(nrow(value) == 1 && !is.numeric(as.matrix(value)))) value <- as.matrix(value)
  if (is.list(value) && inherits(value[["graph"]], "graph")) value$graph <- methods::as(value$graph, "matrix")
  if (identical(names(value), c("tpr", "fpr", "tdr"))) value <- as.list(value)
  if (!is.list(value)) value <- c(list(value = value), attributes(value)[intersect(c("lambda", "lambda.var", "spv"), names(attributes(value)))])
  value <- Filter(function(part) is.numeric(part) || is.logical(part), unclass(value))
  stats::setNames(lapply(value, function(part) with_attributes(as.double(part), list(dim = dim(part)))), gsub(".", "_", names(value), fixed = TRUE))
}

# Replaying a watched script -----------------------------------------------------------------------------------------

read_calls <- function(file) {
  connection <- file(file, "rb")
  on.exit(close(connection))
  calls <- list()
  while (!is.null(call <- tryCatch(unserialize(connection), error = function(e) NULL))) calls[[length(calls) + 1]] <- call
  calls
}

for_replay <- function(call) {
  portable <- function(value) {
    if (inherits(value, "pcAlgo")) return(list(.fit = methods::as(value@graph, "matrix")))
    if (is.list(value) && !is.object(value)) return(lapply(value, portable))
    if (inherits(value, "graph")) return(list(.graph = methods::as(value, "matrix")))
    if (inherits(value, "dist")) return(list(.dist = unname(as.matrix(value))))
    if (is.atomic(value) && length(value) == 1) return(as.vector(value))
    if (inherits(value, "amat")) unclass(value) else value
  }
  arguments <- lapply(call$arguments, portable)
  if (is.function(test <- arguments$indepTest)) {
    # The user's own test stays in R, and keeps its statistics there.
    for (package in rev(call$packages)) suppressMessages(library(package, character.only = TRUE))
    statistics <- call$arguments$suffStat
    arguments$indepTest <- function(x, y, S) test(x, y, S, statistics)
    arguments$suffStat <- "kept in R"
  }
  list(site = call$site, arguments = arguments, variables = lapply(call$variables, portable), seeds = call$seeds,
       seconds = call$seconds, result = as_numbers(call$result))
}
