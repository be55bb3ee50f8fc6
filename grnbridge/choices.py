"""The words that options take. They stand apart so that the command line can offer them without loading NumPy."""

from typing import Literal

Axis = Literal["rows", "columns"]
FileFormat = Literal["tsv", "csv", "xlsx", "parquet", "graphml", "rds", "sif", "gmt", "scenic"]
DecimalMark = Literal[".", ","]
PriorKind = Literal["probability", "evidence", "score", "signed", "pvalue"]
Model = Literal["skeleton", "structural"]
Links = Literal["linear", "quadratic", "sigmoid", "sinusoidal", "mixed"]
Margins = Literal["gaussian", "beta", "gamma"]
Missing = Literal["error", "drop_genes", "drop_samples", "mean"]
ActivityMethod = Literal["specific", "ulm"]
Duplicates = Literal["error", "mean", "sum", "first", "rename"]
Values = Literal["counts", "tpm", "intensities", "logs", "scaled", "ct"]
Transform = Literal["auto", "none", "log", "depth"]
Organism = Literal["human", "mouse", "none"]

REGULON_SIZE = 50
# Every pair of a genome would be about 11 GB of text.
COMMAND_TOP = 1_000_000
