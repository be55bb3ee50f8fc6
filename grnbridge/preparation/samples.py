"""Find the samples that would mislead: empty ones, those on another scale, and copies.

A knockout or a rare condition changes which genes are high, but hardly the distribution of a sample's values. So only
that distribution is judged.
"""

import numpy as np
import pandas as pd

from grnbridge.preparation.values import Kind, Survey, log_factors

# Fewer genes say too little of a sample's distribution.
_LEAST_GENES = 20
_EMPTY_SHARE = 0.05
_OUTLYING = 8
# Between log ratios, a strong treatment alone can make the spread tenfold.
_SPREAD_OF_LEVELS, _SPREAD_OF_RATIOS = 3, 30


def _outlying(values: np.ndarray, least: float) -> np.ndarray:
    gaps = np.abs(values - np.median(values))
    return gaps > max(least, _OUTLYING * np.median(gaps))


def _on_another_scale(survey: Survey, kind: Kind) -> np.ndarray:
    values = survey.probe[(survey.probe != 0).mean(axis=1) > 0.9]
    # Cells of a rare type may lack the few genes that all others show.
    if len(values) < max(_LEAST_GENES, len(survey.probe) / 5):
        return np.zeros(values.shape[1], bool)
    if kind.linear:
        values = np.log1p(np.maximum(values, 0) * log_factors(survey, kind, kind.sized))
    # Another scale moves most genes, where biology may take a few of them very far.
    most = np.clip(values, *np.quantile(values, [0.15, 0.85], axis=0))
    spread, log_spread = values.std(axis=0), np.log(np.maximum(most.std(axis=0), 1e-300))
    typical = np.median(most, axis=1, keepdims=True)
    has_levels = typical.std() > np.median(np.abs(most - typical).mean(axis=0))
    found = _outlying(np.log(np.maximum(spread, 1e-300)), np.log(_SPREAD_OF_RATIOS))
    negative = (values < 0).mean(axis=0)
    if has_levels and np.median(negative) < 0.3:
        found |= _outlying(log_spread, np.log(_SPREAD_OF_LEVELS)) | _outlying(most.mean(axis=0), np.median(spread))
    # Ratios that were not logged.
    return found | ((negative == 0) & _outlying(negative, 0.3))


def spoilt(survey: Survey, kind: Kind) -> np.ndarray:
    usual = np.median(survey.detected)
    empty = (survey.detected <= _EMPTY_SHARE * usual) & (survey.detected.max() >= _LEAST_GENES / 2)
    found = empty.copy()
    filled = np.flatnonzero(~empty)
    survey = survey.take(filled)
    # A named batch may well be on a scale of its own. It takes three samples to tell which one is odd.
    for batch in survey.batches(3):
        found[filled[batch]] = _on_another_scale(survey.take(batch), kind)
    return found


def copies(survey: Survey) -> np.ndarray:
    """Samples that repeat an earlier one, where the values are too varied for that to be chance."""
    probe = survey.probe
    mixed = np.einsum("i,ij->j", np.random.default_rng(0).random(len(probe)), np.ascontiguousarray(probe))
    repeated = pd.DataFrame({"mixed": mixed, "total": survey.totals}).duplicated().to_numpy(copy=True)
    repeated[repeated] = [len(np.unique(sample)) >= _LEAST_GENES / 2 for sample in probe.T[repeated]]
    # A few copies change next to nothing.
    return repeated & (repeated.mean() > 0.05)
