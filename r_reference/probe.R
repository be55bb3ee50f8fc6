# Print what `grnbridge doctor` reports on, as one name and value per line.
#
#   Rscript probe.R [package ...]

cat("R", as.character(getRversion()), "\n")
cat("BLAS", extSoftVersion()[["BLAS"]], "\n")
cat("home", R.home(), "\n")
for (package in commandArgs(trailingOnly = TRUE)) {
  if (requireNamespace(package, quietly = TRUE)) cat(package, packageDescription(package)$Version, "\n")
}
