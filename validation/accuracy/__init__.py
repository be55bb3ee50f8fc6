"""The accuracy benchmark: every figure of the default method, beside its baselines."""
