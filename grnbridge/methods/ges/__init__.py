"""Greedy equivalence search, on observational samples (GES) or with perturbed ones (GIES)."""
