"""Clean panel sets made raw again: counts, spoilt samples, few samples, and noise."""

import numpy as np
import pandas as pd


def as_counts(logs: pd.DataFrame, seed: int, mean_reads: float = 3000) -> pd.DataFrame:
    """Poisson counts of unequal depth, and as many barely detected genes again, named NAME_rare."""
    random = np.random.default_rng(seed)
    # Zeros mark logs of 1 + x.
    level = np.exp2(logs) - (logs.min(axis=None) == 0)
    depth = random.lognormal(0, 0.5, (len(logs), 1))
    counts = random.poisson(level.div(level.mean(axis=1), axis=0) * mean_reads * depth)
    rare = random.poisson(random.uniform(1, 10, logs.shape[1]) / len(logs) * depth)
    return pd.DataFrame(np.hstack([counts, rare]), logs.index, [*logs.columns, *(logs.columns + "_rare")])


def with_unlogged_sample(logs: pd.DataFrame, seed: int) -> pd.DataFrame:
    spoilt, sample = logs.copy(), np.random.default_rng(seed).integers(len(logs))
    spoilt.iloc[sample] = np.exp2(spoilt.iloc[sample])
    return spoilt


def shuffled(x: pd.DataFrame, seed: int) -> pd.DataFrame:
    return pd.DataFrame(np.random.default_rng(seed).permuted(x.to_numpy(), axis=0), x.index, x.columns)


def poisson_noise(n_samples: int, n_genes: int, typical: float, seed: int) -> pd.DataFrame:
    """Unrelated genes of very different levels, in samples of unequal depth."""
    random = np.random.default_rng(seed)
    rates = typical * random.lognormal(0, 1.5, n_genes) * random.lognormal(0, 0.5, (n_samples, 1))
    return pd.DataFrame(random.poisson(rates)).add_prefix("G")
