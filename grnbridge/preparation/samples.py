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
    spread = np.maximum(values.std(axis=0), 1e-300)
    typical = np.median(values, axis=1, keepdims=True)
    has_levels = typical.std() > np.median(np.abs(values - typical).mean(axis=0))
    widest = _SPREAD_OF_LEVELS if has_levels else _SPREAD_OF_RATIOS
    return _outlying(np.log(spread), np.log(widest)) | _outlying(values.mean(axis=0), float(np.median(spread)))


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
