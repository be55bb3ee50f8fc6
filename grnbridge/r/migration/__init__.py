"""Replay an R script's calls natively, and suggest their Python."""
