# Answers requests of the form "tool genes samples file", since loading DESeq2 takes longer than most of them do.
# The file holds the counts as doubles, and is overwritten with the result.

vst <- function(counts, size_factors) {
  storage.mode(counts) <- "integer"
  data <- DESeq2::DESeqDataSetFromMatrix(counts, data.frame(row.names = seq_len(ncol(counts))), ~1)
  data <- DESeq2::estimateSizeFactors(data, type = size_factors)
  SummarizedExperiment::assay(DESeq2::varianceStabilizingTransformation(data))
}

tools <- list(
  log_cpm = function(counts) edgeR::cpm(edgeR::calcNormFactors(edgeR::DGEList(counts)), log = TRUE),
  vst = function(counts) vst(counts, "ratio"),
  vst_poscounts = function(counts) vst(counts, "poscounts")
)

requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  request <- strsplit(line, "\t")[[1]]
  shape <- as.integer(request[2:3])
  counts <- matrix(readBin(request[4], "double", prod(shape)), shape[1])
  writeBin(as.vector(suppressMessages(tools[[request[1]]](counts))), request[4])
  cat("done\n")
  flush(stdout())
}
