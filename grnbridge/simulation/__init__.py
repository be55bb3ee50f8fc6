"""Simulated expression data and priors with a known network."""
