# Plain R versions of the methods that no package has, written from the formulas.
# They are slow on purpose, and share nothing with the Python code. x is samples x genes.

all_pairs <- function(x, f, diagonal = 1) {
  m <- diag(diagonal, ncol(x))
  for (j in seq_len(ncol(x))) for (i in seq_len(j - 1)) m[i, j] <- m[j, i] <- f(x[, i], x[, j])
  m
}

# Exact changes of origin and units, which steer R's packages clear of their absolute thresholds.
tame <- function(x) {
  x <- sweep(x, 2, x[1, ])
  sweep(x, 2, 2^round(log2(apply(x, 2, sd))), "/")
}

# Distances that differ only by rounding become equal.
tied_distances <- function(v) {
  d <- as.matrix(dist(v))
  sorted <- sort(unique(c(d)))
  kept <- sorted[c(TRUE, diff(sorted) > 16 * .Machine$double.eps * max(abs(v)))]
  array(kept[findInterval(d, kept)], dim(d))
}

# The U-centred distances of v are exactly 0 if all its values but the lowest and the highest are equal.
u_constant <- function(v) diff(sort(v)[c(2, length(v) - 1)]) == 0

flattened <- function(x, genes = seq_len(ncol(x))) {
  x[, Filter(function(gene) u_constant(x[, gene]), genes)] <- 0
  x
}

# Counts a test's replicates again, with those within rounding of the statistic as ties. `size` bounds them all.
with_ties <- function(test, size, power = 1, strict = FALSE) {
  excess <- (test$replicates^power - test$statistic^power) / size
  if (!anyNA(excess)) test$p.value <- (1 + sum(excess > if (strict) 1e-12 else -1e-12)) / (1 + length(excess))
  test
}

# Mutual information -----------------------------------------------------------------------------------------------

bin_by_frequency <- function(v, bins) floor((2 * rank(v) - 1) * bins / (2 * length(v)))

bin_by_width <- function(v, bins) pmin(floor((v - min(v)) / diff(range(v)) * bins + 1e-9), bins - 1)

miller_madow <- function(...) {
  counts <- table(paste(...))
  n <- sum(counts)
  -sum(counts / n * log(counts / n)) + (length(counts) - 1) / (2 * n)
}

conditional_mi <- function(x, y, z = 0 * x) {
  max(0, miller_madow(x, z) + miller_madow(y, z) - miller_madow(x, y, z) - miller_madow(z))
}

# Distance measures given all other genes (thesis, chapter 5) -------------------------------------------------------

shrunk_partial <- function(m, n) {
  ridge <- (sum(abs(m)) - sum(diag(m))) / nrow(m) / n
  corpcor::cor2pcor(m + diag(ridge, nrow(m)))
}

# The thesis's own definition: correlate the residuals of the double-centred distance matrices.
mpdc <- function(x, y, z) {
  centred <- function(v) c(energy::Dcenter(dist(v)))
  residuals <- lm.fit(apply(z, 2, centred), cbind(centred(x), centred(y)))$residuals
  cor(residuals)[1, 2]
}

# PC variants (thesis, chapter 4) -----------------------------------------------------------------------------------

# 0 means independent; a pair of which the set leaves nothing cannot be tested.
fisher_statistic <- function(m, n, i, j, given) {
  left <- m[c(i, j), c(i, j)]
  if (length(given)) {
    across <- m[given, c(i, j), drop = FALSE]
    left <- left - t(across) %*% corpcor::pseudoinverse(m[given, given, drop = FALSE]) %*% across
  }
  if (min(diag(left)) < 1e-12) return(Inf)
  atanh(min(1, abs(left[1, 2]) / sqrt(prod(diag(left))))) * sqrt(n - length(given) - 3)
}

cautious_test <- function(x, y, S, suffStat) 2 * pnorm(-fisher_statistic(suffStat$C, suffStat$n, x, y, S))

# Given a copy of x or y the partial correlation is 0 / 0, which pcalg takes as 0 unless rounding hides it.
noiseless_test <- function(x, y, S, suffStat) {
  if (length(S) == 1 && max(abs(suffStat$C[S, c(x, y)])) > 1 - 1e-14) 1 else pcalg::gaussCItest(x, y, S, suffStat)
}

subsets <- function(items, size) {
  if (length(items) < size) list() else lapply(combn(length(items), size, simplify = FALSE), function(k) items[k])
}

# Test each ordered pair of `visits` at each order, deleting as it goes.
prune <- function(adjacent, visits, m, n, threshold, orders, stable = FALSE) {
  for (order in orders) {
    frozen <- adjacent
    for (visit in seq_len(nrow(visits))) {
      i <- visits[visit, 1]
      j <- visits[visit, 2]
      if (!adjacent[i, j]) next
      for (given in subsets(setdiff(which(if (stable) frozen[i, ] else adjacent[i, ]), j), order)) {
        if (fisher_statistic(m, n, i, j, given) <= threshold) {
          adjacent[i, j] <- adjacent[j, i] <- FALSE
          break
        }
      }
    }
  }
  adjacent
}

best_pairs <- function(score, count) {
  pairs <- which(upper.tri(score), arr.ind = TRUE)
  head(pairs[order(-score[pairs], pairs[, 1], pairs[, 2]), , drop = FALSE], count)
}

as_adjacency <- function(pairs, p) {
  adjacent <- matrix(FALSE, p, p)
  adjacent[pairs] <- TRUE
  adjacent | t(adjacent)
}

weakest_first <- function(pairs) {
  pairs <- pairs[rev(seq_len(nrow(pairs))), , drop = FALSE]
  matrix(t(cbind(pairs, pairs[, 2:1, drop = FALSE])), ncol = 2, byrow = TRUE)
}

in_column_order <- function(adjacent) which(adjacent, arr.ind = TRUE)[, 2:1, drop = FALSE]

# OPC, PC-lite and OPC-lite.
pc_variant <- function(x, threshold, max_order, ordered, n_candidates = NULL) {
  m <- cor(x)
  pairs <- best_pairs(abs(m), if (is.null(n_candidates)) length(m) else n_candidates)
  adjacent <- as_adjacency(pairs, ncol(x))
  visits <- if (ordered) weakest_first(pairs) else in_column_order(adjacent)
  prune(adjacent, visits, m, nrow(x), threshold, (if (is.null(n_candidates)) 0 else 1):max_order)
}

priorpc <- function(x, prior, weight, n_candidates, threshold, max_order) {
  m <- cor(x)
  typical <- (rowSums(abs(m)) - 1) / (ncol(x) - 1)
  excess <- pmax(abs(m) - typical, 0) / (1 - typical)
  pairs <- best_pairs(weight * prior + (1 - weight) * excess * t(excess), n_candidates)
  adjacent <- as_adjacency(pairs, ncol(x))
  visits <- weakest_first(pairs)
  tier <- rep(sort(rep_len(1:3, nrow(pairs))), each = 2)
  for (k in 1:3) adjacent <- prune(adjacent, visits[tier == k, , drop = FALSE], m, nrow(x), threshold, seq_len(max_order))
  adjacent
}

# How many of the thresholds keep each edge.
pc_mpdc <- function(x, thresholds, max_order) {
  m <- all_pairs(x, energy::dcor)^2
  complete <- !diag(ncol(x))
  Reduce(`+`, lapply(thresholds, function(threshold) {
    prune(complete, in_column_order(complete), m, nrow(x), threshold, 0:max_order, stable = TRUE)
  }))
}

# Score-based search (thesis, section 2.3.2.1) ----------------------------------------------------------------------

acyclic <- function(dag) {
  while (nrow(dag) && any(roots <- colSums(dag) == 0)) dag <- dag[!roots, !roots, drop = FALSE]
  nrow(dag) == 0
}

# The arrows that all DAGs with the same independences share; every other edge goes both ways.
equivalence_class <- function(dag) {
  linked <- dag | t(dag)
  apart <- !linked & !diag(nrow(dag))
  arrow <- dag & (apart %*% dag > 0)
  repeat {
    open <- linked & !arrow & !t(arrow)
    two_chains <- outer(seq_len(nrow(dag)), seq_len(nrow(dag)), Vectorize(function(a, b) {
      between <- open[a, ] & arrow[, b]
      any(apart[between, between])
    }))
    forced <- open & (t(arrow) %*% apart > 0 | arrow %*% arrow > 0 | two_chains)
    if (!any(forced)) return(linked & !t(arrow))
    arrow <- arrow | forced
  }
}

# Steepest ascent on the BIC; among equal gains the first move wins.
hill_climb <- function(x, max_parents, allowed = !diag(ncol(x))) {
  x <- scale(x)
  local <- function(dag, child) {
    residuals <- .lm.fit(cbind(1, x[, dag[, child]]), x[, child])$residuals
    -nrow(x) / 2 * log(sum(residuals^2)) - log(nrow(x)) / 2 * sum(dag[, child])
  }
  dag <- allowed & FALSE
  repeat {
    now <- sapply(seq_len(ncol(x)), local, dag = dag)
    best <- list(gain = 0)
    for (reverse in c(FALSE, TRUE)) for (cell in which(if (reverse) dag else allowed)) {
      ends <- arrayInd(cell, dim(dag))
      moved <- replace(dag, cell, !dag[cell])
      if (reverse) moved[ends[2], ends[1]] <- TRUE
      gain <- sum(sapply(ends[(2 - reverse):2], function(gene) local(moved, gene) - now[gene]))
      if (gain > best$gain + 1e-7 && max(colSums(moved)) <= max_parents && acyclic(moved)) {
        best <- list(gain = gain, dag = moved)
      }
    }
    if (is.null(best$dag)) return(equivalence_class(dag))
    dag <- best$dag
  }
}

mmhc <- function(x, alpha, max_order, max_parents) {
  m <- cor(x)
  cut <- qnorm(1 - alpha / 2)
  weakest <- function(gene, target, members) {
    sets <- unlist(lapply(0:max_order, subsets, items = members), recursive = FALSE)
    min(sapply(sets, function(given) fisher_statistic(m, nrow(x), gene, target, given)))
  }
  found <- sapply(seq_len(ncol(x)), function(target) {
    members <- integer()
    while (length(left <- setdiff(seq_len(ncol(x)), c(target, members)))) {
      strength <- sapply(left, weakest, target, members)
      if (max(strength) <= cut) break
      members <- c(members, left[which.max(strength)])
    }
    for (gene in rev(members)) if (weakest(gene, target, setdiff(members, gene)) <= cut) members <- setdiff(members, gene)
    seq_len(ncol(x)) %in% members
  })
  hill_climb(x, max_parents, found & t(found))
}

# Simulation (thesis, section 3.1) ----------------------------------------------------------------------------------

skeleton_covariance <- function(weights) {
  links <- weights + t(weights)
  cov2cor(solve(diag(rowSums(abs(links)) + 0.1) - links))
}

# pcalg's results as plain numbers ----------------------------------------------------------------------------------

# Entry [x, y] of `sets` has bit k - 1 set if gene k is in the set that separated x from y.
skeleton_record <- function(fit) {
  adjacent <- methods::as(fit@graph, "matrix")
  sets <- 0 * adjacent
  for (i in seq_along(fit@sepset)) for (j in seq_along(fit@sepset[[i]])) sets[i, j] <- sum(2^(fit@sepset[[i]][[j]] - 1))
  list(adjacent = adjacent, sets = sets, tests = c(fit@n.edgetests, numeric(10))[1:10])
}

# Where no subset of either end's neighbours separates a pair, the vote is empty and the skeleton's set stands.
with_unvoted_sets <- function(fit, skeleton, test, statistics, alpha) {
  adjacent <- methods::as(skeleton@graph, "matrix") != 0
  around <- function(gene) unlist(lapply(0:sum(adjacent[gene, ]), subsets, items = which(adjacent[gene, ])), FALSE)
  for (i in seq_along(skeleton@sepset)) for (j in which(lengths(skeleton@sepset[[i]]) > 0)) {
    p_values <- vapply(c(around(i), around(j)), function(given) test(i, j, given, statistics), 0)
    if (all(p_values < alpha)) fit@sepset[[i]][[j]] <- skeleton@sepset[[i]][[j]]
  }
  fit
}

# Consensus (docs/consensus.md), without preparation, a prior or a design -------------------------------------------

# A constant column becomes 0.
unit_columns <- function(m) {
  m <- sweep(m, 2, colMeans(m))
  sweep(m, 2, ifelse(apply(m, 2, sd) > 0, sqrt(colSums(m^2)), Inf), "/")
}

softened <- function(x) {
  draw_in <- function(units) unit_columns(units / sqrt(1 + nrow(x) * units^2 / 8^2))
  draw_in(draw_in(unit_columns(x)))
}

# Regulators x genes, from a genes x genes similarity. No gene is regressed on itself.
ridge_coefficients <- function(m, n_regulators) sapply(seq_len(ncol(m)), function(target) {
  used <- setdiff(seq_len(n_regulators), target)
  replace(numeric(n_regulators), used, solve(m[used, used] + diag(0.2, length(used)), m[used, target]))
})

ridge_hat <- function(m, penalty) m %*% solve(m + diag(penalty, nrow(m)))

# The z-scores of a matrix's sizes, and its sizes with their signs in the same units.
view <- function(m, signed = TRUE, per_target = FALSE) {
  size <- if (signed) pmax(m, -m * min(1, sum(pmin(m, 0)^4) / sum(pmax(m, 0)^4))) else m
  centred <- if (per_target) sweep(size, 2, colSums(size) / max(nrow(m), 10)) else size - mean(size)
  variance <- mean(centred^2)
  if (per_target) variance <- rep((colSums(centred^2) + 10 * variance) / (nrow(m) + 10), each = nrow(m))
  list(z = centred / sqrt(variance), signed = sign(m) * size / sqrt(variance))
}

symmetry <- function(m) {
  normal <- 1.5 * sum(m^2)^2 / length(m)
  min(max(sum(pmin(m, 0)^4) - normal, 0) / max(sum(pmax(m, 0)^4) - normal, normal / 2), 1)
}

linear_views <- function(units, n_regulators) {
  regulators <- seq_len(n_regulators)
  rows_of <- function(m) (m * !diag(ncol(m)))[regulators, ]
  r <- crossprod(units)
  hat <- ridge_hat(crossprod(units - rowSums(units) / (ncol(units) + 10)), max(4, ncol(units) / nrow(units) / 4))
  partial <- rows_of(hat / outer(diag(hat), diag(hat))^0.25)
  coefficients <- ridge_coefficients(r, n_regulators)
  spent <- sum(diag(ridge_hat(r[regulators, regulators], 0.2)))
  left <- 1 - spent / (nrow(units) - 1)
  predicted <- min(max(1 - median(colSums((units - units[, regulators] %*% coefficients)^2)) / left^2, 0), 0.99)
  weight <- 0.3 * spent / n_regulators * (predicted / (1 - predicted))^2
  added <- Map(function(a, b, c) a + b + weight * c, view(rows_of(r)), view(partial), view(coefficients, TRUE, TRUE))
  mean_square <- sum(rows_of(r)^2) / n_regulators / (ncol(units) - 1)
  c(added, symmetry = symmetry(partial), weak = 0.01 / (0.01 + max(mean_square - 1 / (nrow(units) - 1), 0)))
}

distance_cosines <- function(x) {
  scores <- qnorm((apply(x, 2, rank) - 0.5) / nrow(x))
  a <- unit_columns(tanh(0.85 * scores))
  b <- unit_columns(-exp(-0.3 * scores^2))
  b <- b - sweep(a, 2, colSums(a * b), "*")
  b <- sweep(b, 2, ifelse(colSums(b^2) > 1e-9, sqrt(colSums(b^2)), Inf), "/")
  cosines <- (crossprod(a)^2 + 0.3 * (crossprod(a, b)^2 + crossprod(b, a)^2) + 0.09 * crossprod(b)^2) / 1.09
  `diag<-`(cosines, 1)
}

pooled_strengths <- function(z, similarity) {
  own <- row(z) == col(z)
  strength <- (z + sqrt(z^2 + 0.25))^2 / 4 * !own
  candidates <- pmax(round(similarity, 11), 0) * !diag(ncol(z))
  near <- apply(candidates, 2, function(v) v * (rank(-v, ties.method = "first") <= 5))
  sweep(strength + strength %*% near / 4, 2, 1 + colSums(near) / 4, "/") * !own
}

consensus <- function(x, n_regulators) {
  units <- softened(x)
  linear <- linear_views(units, n_regulators)
  nonlinear <- min(max(linear$symmetry * linear$weak / 0.2 - 1, 0), 1)
  gaps <- apply(units, 2, function(gene) diff(quantile(gene, c(0.05, 0.25))))
  nonlinear <- nonlinear * min(max(4 * median(gaps) * sqrt(nrow(x)) - 1.5, 0), 1)
  distance <- view(ridge_coefficients(distance_cosines(x), n_regulators), FALSE, TRUE)
  strength <- pooled_strengths((1 - nonlinear) * view(linear$z, FALSE)$z + nonlinear * distance$z, crossprod(units))
  strength <- strength * pmax(rowMeans(strength) / mean(strength), 1e-3)^(3 * nonlinear * linear$weak)
  excess <- 0.5 * log1p(strength / mean(strength) / 4) - 2
  (1 + excess / (1 + abs(excess))) / 2 * (row(excess) != col(excess))
}

# The normal score of each edge's test.
consensus_z <- function(x, n_regulators) {
  n <- nrow(x)
  units <- softened(x)
  basis <- function(m) {
    parts <- qr(unit_columns(m), tol = 1e-6)
    qr.Q(parts)[, seq_len(parts$rank), drop = FALSE]
  }
  shown <- unit_columns(cbind(apply(units, 1, median), rowMeans(units), rowMeans(units^2)))
  depth <- basis(cbind(shown, shown^2, shown^3)[, seq_len(min(1 + n %/% 12, 9)), drop = FALSE])
  slopes <- crossprod(depth, units)
  common <- function(loadings, error) {
    usual <- apply(abs(loadings), 1, median)
    bound <- 3 * usual * pmax((usual / (0.6745 * error))^2 - 2, 0)
    pmax(pmin(loadings, bound), -bound)
  }
  rest <- units - depth %*% common(slopes, 1 / sqrt(n)) * ncol(x) / (ncol(x) + 10)
  rest <- sweep(rest, 2, sqrt(pmax(colSums(rest^2), 0.25)), "/")
  uneven <- common(sqrt(n) * crossprod(basis(cbind(rowMeans(units^2), depth)), rest^2), sqrt(2 / n))
  size <- (n - ncol(depth)) / (1 + pmax(crossprod(uneven), 0))
  tails <- sqrt(pmax(n * cbind(colSums(pmax(rest, 0)^4), colSums(pmin(rest, 0)^4)) - 1.5, 0))
  bias <- 2 * max(1 - ncol(x) * sum(rowMeans(units)^2), 0) / (ncol(x) - 1)
  signs <- sign(linear_views(units, n_regulators)$signed)
  top <- function(m) m[seq_len(n_regulators), ]
  r <- pmax(pmin(signs * top(crossprod(units)) - bias * (signs < 0), signs * top(crossprod(rest)), 1 - 1e-7), 0)
  skew <- pmax(ifelse(signs < 0, top(tcrossprod(tails, tails[, 2:1])), top(tcrossprod(tails))), 1e-6)
  r <- ifelse(r^2 * top(size) > 1, pmin(r, 6 / skew * expm1(log1p(skew * r / 2) / 3) + skew / 6 / top(size)), r)
  pmin(sqrt(pmax(top(size) - 2.5, 0) * -log1p(-r^2)), -qnorm(-lfactorial(n), log.p = TRUE), 37)
}

# Normal scores are rounded down to steps of 1/1024. At a step's very edge, the side nearer to `given` counts.
stepped_p <- function(z, given) {
  sides <- lapply(c(-1e-4, 1e-4), function(slack) 2 * pnorm(-floor(pmax(1024 * z + slack, 0)) / 1024))
  ifelse(abs(sides[[1]] - given) < abs(sides[[2]] - given), sides[[1]], sides[[2]])
}
