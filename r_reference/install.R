# Install the reference packages that are missing, from the repositories that this R is configured to use.
#
#   Rscript install.R [package ...]

bioconductor <- c("limma", "DESeq2", "decoupleR", "minet")
wanted <- commandArgs(trailingOnly = TRUE)
if (!length(wanted)) {
  wanted <- c("corpcor", "energy", "minerva", "mvtnorm", "MASS", "pcalg", "HHG", "GeneNet", "ppcor", bioconductor)
}
absent <- function(packages) packages[!vapply(packages, requireNamespace, TRUE, quietly = TRUE)]
needed <- absent(wanted)

if (length(needed)) {
  if (!length(getOption("repos")) || "@CRAN@" %in% getOption("repos")) {
    stop("No CRAN mirror is set. Put options(repos = c(CRAN = \"<your mirror>\")) in your .Rprofile.", call. = FALSE)
  }
  if (file.access(.libPaths()[1], 2) != 0) {
    own <- strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][1]
    dir.create(own, recursive = TRUE, showWarnings = FALSE)
    .libPaths(own)
  }
  repositories <- getOption("repos")
  # Two of pcalg's dependencies are on Bioconductor too. BiocManager honours options(BioC_mirror).
  if (any(c(bioconductor, "pcalg", "graph") %in% needed) && !any(startsWith(c(names(repositories), ""), "BioC"))) {
    if (length(absent("BiocManager"))) install.packages("BiocManager")
    repositories <- BiocManager::repositories()
  }
  install.packages(needed, repos = repositories)
}
if (length(absent(wanted))) stop("Still missing: ", toString(absent(wanted)), call. = FALSE)
cat("Installed:", toString(wanted), "\n")
