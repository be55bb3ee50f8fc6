"""What all genes of a sample share: its depth, loading or brightness.

A sample's level is also the mean of its genes' own noise. Taking that out whole would make unrelated genes correlate
negatively, the more so the fewer they are. So a level is scaled down to the variance that it has by chance.
"""

import numpy as np

from grnbridge.preparation.survey import Survey
from grnbridge.preparation.values import Kind, least_amount

# With fewer genes, what they share is as likely biology as depth.
_LEAST_GENES = 5
# Depth moves all genes alike, and biology some up and some down. Between these spreads of the genes' slopes on the
# level, whose mean is 1, it counts less and less as depth.
_ALIKE, _UNLIKE = 0.3, 0.6


def _beyond_chance(level: np.ndarray, chance_variance: float) -> np.ndarray:
    return (level - np.median(level)) * max(1 - np.sqrt(chance_variance / (level.var() + 1e-300)), 0)


def _shared_level(logs: np.ndarray, is_sure: bool) -> np.ndarray:
    """A robust mean of each sample's deviations, in which precise genes count more, as in edgeR."""
    deviations = logs - logs.mean(axis=1, keepdims=True)
    level = np.median(deviations, axis=0)
    for _ in range(2):
        squares = np.square(deviations - level)
        noise = squares.mean(axis=1, keepdims=True)
        weights = 1 / (2 * noise + np.median(noise) + squares + 1e-300)
        weights /= weights.sum(axis=0)
        level = np.einsum("ij,ij->j", weights, deviations)
    level -= level.mean()
    slopes = deviations @ level / (level @ level + 1e-300)
    share = 1.0 if is_sure else np.clip((_UNLIKE - slopes.std()) / (_UNLIKE - _ALIKE), 0, 1)
    # Each gene's noise was measured around a level that it had a part in.
    chance = np.square(weights).mean(axis=1) @ noise[:, 0] * len(logs) / (len(logs) - 1)
    return share * _beyond_chance(level, chance)


def _by_totals(survey: Survey) -> np.ndarray:
    totals = np.maximum(survey.totals, 1e-3 * survey.totals.mean())
    shares = survey.probe / totals
    return _beyond_chance(np.log(totals), shares.var(axis=1).sum() / shares.mean(axis=1).sum())


def _well_seen_share(survey: Survey, seen: np.ndarray) -> float:
    """How far the genes that are nearly always seen can speak for all: fully if they are a fifth of them."""
    return min(5 * len(seen) / len(survey.probe), 1) if len(seen) >= _LEAST_GENES else 0.0


def log_sizes(survey: Survey, kind: Kind) -> np.ndarray:
    """Of linear values: by ratios to a typical sample, as in DESeq2, and by totals as far as zeros rule that out."""
    if len(survey.probe) < _LEAST_GENES:
        return np.zeros(len(survey.totals))
    share = _well_seen_share(survey, seen := survey.well_seen())
    sizes = (1 - share) * _by_totals(survey)
    if share:
        sizes += share * _shared_level(np.log(np.maximum(seen, seen[seen > 0].min() / 2)), kind.sized)
    return sizes


def shifts(survey: Survey) -> np.ndarray:
    """Of logs, in their own units."""
    share = _well_seen_share(survey, seen := survey.well_seen())
    return share * _shared_level(seen, False) if share else np.zeros(len(survey.totals))


def offset(survey: Survey, kind: Kind) -> float:
    """What is added before the logarithm: one read to counts, and next to nothing to intensities."""
    probe = survey.probe
    return kind.unit or least_amount(probe) * (1.0 if (probe <= 0).mean() > 0.001 else 0.01)
