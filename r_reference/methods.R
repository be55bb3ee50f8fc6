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

# Consensus (docs/consensus.md), without preparation, a prior, a design or q-values ---------------------------------

unit_columns <- function(m) {
  m <- sweep(m, 2, colMeans(m))
  sweep(m, 2, sqrt(colSums(m^2)), "/")
}

pooled_strengths <- function(z, similarity) {
  own <- row(z) == col(z)
  strength <- (z + sqrt(z^2 + 0.25))^2 / 4 * !own
  candidates <- pmax(round(similarity, 11), 0) * !diag(ncol(z))
  near <- apply(candidates, 2, function(v) v * (rank(-v, ties.method = "first") <= 5))
  sweep(strength + strength %*% near / 4, 2, 1 + colSums(near) / 4, "/") * !own
}

bulk_strengths <- function(x, n_regulators) {
  regulators <- seq_len(n_regulators)
  ridge <- function(m, penalty) sapply(seq_len(ncol(x)), function(target) {
    used <- setdiff(regulators, target)
    replace(numeric(n_regulators), used, solve(m[used, used] + diag(penalty, length(used)), m[used, target]))
  })
  per_target <- function(m) {
    imagined <- max(10 - n_regulators, 0)
    m <- sweep(m, 2, colSums(m) / (n_regulators + imagined))
    sweep(m, 2, sqrt((colSums(m^2) + 10 * mean(m^2)) / (n_regulators + 10)), "/")
  }
  r <- cor(x)
  weak <- 0.01 / (0.01 + max(mean(r[upper.tri(r)]^2) - 1 / (nrow(x) - 1), 0))
  linear <- ridge(r, 0.2)
  linear <- pmax(linear, -linear * min(1, sum(pmin(linear, 0)^4) / sum(pmax(linear, 0)^4)))
  scores <- qnorm((apply(x, 2, rank) - 0.5) / nrow(x))
  a <- unit_columns(tanh(0.85 * scores))
  b <- unit_columns(-exp(-0.3 * scores^2))
  b <- b - sweep(a, 2, colSums(a * b), "*")
  b <- sweep(b, 2, ifelse(is.finite(colSums(b)) & colSums(b^2) > 1e-9, sqrt(colSums(b^2)), Inf), "/")
  b[!is.finite(b)] <- 0
  cosines <- (crossprod(a)^2 + 0.3 * (crossprod(a, b)^2 + crossprod(b, a)^2) + 0.09 * crossprod(b)^2) / 1.09
  diag(cosines) <- 1
  share <- 0.9 * (1 - weak^2)^4
  z <- share * per_target(linear) + (1 - share) * per_target(ridge(cosines, 5))
  few <- if (nrow(x) < 120) 1 / (1 + (nrow(x) / 12)^2) else 0
  plain <- atanh(0.99 * (r * !diag(ncol(x)))[regulators, , drop = FALSE])
  plain <- pmax(plain, -plain / 2)
  overall <- (plain - mean(plain)) / sqrt(mean((plain - mean(plain))^2))
  strength <- pooled_strengths((1 - few) * z + few * (overall + per_target(plain)) / 2, abs(r))
  strength * pmax(rowMeans(strength) / mean(strength), 1e-3)^(min(7 * weak^2 - 0.2, 3) * (1 - few))
}

cell_strengths <- function(x, n_regulators) {
  n <- nrow(x)
  p <- ncol(x)
  regulators <- seq_len(n_regulators)
  ranks <- unit_columns(apply(x, 2, rank))
  scatter <- rowSums((ranks - rowMeans(ranks))^2)
  r <- crossprod(unit_columns((ranks - rowSums(ranks) / (p + 10)) / sqrt(scatter + 10 / n)))
  hat <- r %*% solve(r + diag(4 + 2 * p / n, p))
  z <- (hat / outer(diag(hat), diag(hat))^0.25 * !diag(p))[regulators, , drop = FALSE]
  z <- z / sqrt(mean(z^2))
  detected <- log1p(rowSums(sweep(x, 2, apply(x, 2, min), ">")))
  skewness <- abs(colSums(unit_columns(qr.resid(qr(outer(scale(detected)[, 1], 0:3, "^")), ranks))^3)) * sqrt(n)
  skew <- pmax(outer(skewness[regulators], skewness) / sqrt(n), 1e-6)
  unskewed <- pmin(z, 6 / skew * expm1(log1p(pmax(skew * z / 2, -1)) / 3) + skew / 6)
  pooled_strengths(ifelse(z < 0, -z / 2, ifelse(z > 1, unskewed, z)), r)
}

consensus <- function(x, n_regulators) {
  dropouts <- (colSums(sweep(x, 2, apply(x, 2, min), "==")) - 1) / nrow(x)
  are_cells <- nrow(x) >= 50 && mean(dropouts > 0.01) > 0.8 && mean(dropouts) > 0.1
  strength <- if (are_cells) cell_strengths(x, n_regulators) else bulk_strengths(x, n_regulators)
  score <- log1p(strength / mean(strength))
  score / max(score)
}
