"""Find the samples that would mislead: empty ones, those on another scale, and copies.

A knockout or a rare condition changes which genes are high, but hardly the distribution of a sample's values. So only
that distribution is judged.
"""

import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd

from grnbridge.core.dataset import MIN_SAMPLES, Dataset
from grnbridge.errors import DataWarning, InputError, some
from grnbridge.preparation import depth
from grnbridge.preparation.survey import Sums, Survey, outlying
from grnbridge.preparation.values import LARGEST_LOG, Kind

# Fewer genes say too little of a sample's distribution.
_LEAST_GENES = 20
# Between log ratios, a strong treatment alone can make the spread tenfold.
_SPREAD_OF_LEVELS, _SPREAD_OF_RATIOS = 3, 30


def _empty(sums: Sums) -> np.ndarray:
    """As in Cell Ranger, those an order of magnitude below the full ones, which may be a small minority."""
    totals, detected = sums
    if detected.max() < _LEAST_GENES / 2:
        return np.zeros(len(totals), bool)
    usual = np.quantile(detected, 0.5, weights=detected**2, method="inverted_cdf")
    full = detected >= usual / 2
    return (detected <= usual / 20) | (~full & (totals < np.median(totals[full]) / 10))


def _on_another_scale(survey: Survey, kind: Kind) -> np.ndarray:
    top = survey.probe.max(axis=0)
    unlogged = (top > LARGEST_LOG) & (survey.probe.min(axis=0) >= 0) & outlying(top) & (not kind.linear)
    values = survey.probe[(survey.probe != 0).mean(axis=1) > 0.9]
    # Cells of a rare type may lack the few genes that all others show.
    if len(values) < max(_LEAST_GENES, len(survey.probe) / 5):
        return unlogged
    if kind.linear:
        values = np.log1p(np.maximum(values, 0) / np.exp(depth.log_sizes(survey, kind)) / depth.offset(survey, kind))
    # Another scale moves most genes, where biology may take a few of them very far.
    most = np.clip(values, *np.quantile(values, [0.15, 0.85], axis=0))
    spread, log_spread = values.std(axis=0), np.log(np.maximum(most.std(axis=0), 1e-300))
    typical = np.median(most, axis=1, keepdims=True)
    has_levels = typical.std() > np.median(np.abs(most - typical).mean(axis=0))
    found = unlogged | outlying(np.log(np.maximum(spread, 1e-300)), np.log(_SPREAD_OF_RATIOS))
    negative = (values < 0).mean(axis=0)
    if has_levels and np.median(negative) < 0.3:
        found |= outlying(log_spread, np.log(_SPREAD_OF_LEVELS)) | outlying(most.mean(axis=0), np.median(spread))
    # Ratios that were not logged.
    return found | ((negative == 0) & outlying(negative, 0.3))


def _spoilt(survey: Survey, kind: Kind) -> np.ndarray:
    found = np.zeros(len(survey.totals), bool)
    # A named batch may well be on a scale of its own. It takes three samples to tell which one is odd.
    for batch in survey.batches(3):
        found[batch] = _on_another_scale(survey.take(batch), kind)
    return found


def _copies(survey: Survey) -> np.ndarray:
    """Samples that repeat an earlier one, where the values are too varied for that to be chance."""
    probe = survey.probe
    mixed = np.einsum("i,ij->j", np.random.default_rng(0).random(len(probe)), np.ascontiguousarray(probe))
    repeated = pd.DataFrame({"mixed": mixed, "total": survey.totals}).duplicated().to_numpy(copy=True)
    repeated[repeated] = [len(np.unique(sample)) >= _LEAST_GENES / 2 for sample in probe.T[repeated]]
    # A few copies change next to nothing.
    return repeated & (repeated.mean() > 0.05)


def check_enough(count: int) -> None:
    if count < MIN_SAMPLES:
        raise InputError(f"It has too few samples: {count}, and at least {MIN_SAMPLES} are needed.")


def _check_left(names: pd.Index, left_out: np.ndarray, too_many: bool = False) -> None:
    if too_many or (~left_out).sum() < MIN_SAMPLES:
        raise InputError(
            f"Only {(~left_out).sum():,} of {len(names):,} samples are distinct and on one scale; the others are "
            f"{some(names[left_out])}. Bring them to one scale, or set transform (--transform) to "
            '"none" to use them as they are.'
        )


def usable(
    data: Dataset, kind_of: Callable[[Survey], Kind]
) -> tuple[Dataset, Survey, Kind, dict[str, tuple[str, ...]]]:
    """The usable samples with their survey and kind of values, and the names of the others."""
    names, sums = data.design.names, Sums.of(data)
    spoilt, copies = _empty(sums), np.zeros(data.n_samples, bool)
    _check_left(names, spoilt)
    filled = np.flatnonzero(~spoilt)
    data = data.resampled(filled) if spoilt.any() else data
    survey = Survey.of(data, Sums(*(each[filled] for each in sums)))
    kind = kind_of(survey)
    spoilt[filled] = odd = _spoilt(survey, kind)
    copies[filled] = _copies(survey) & ~odd & (data.design.time is None and data.design.perturbed is None)
    _check_left(names, spoilt | copies, 3 * odd.sum() > len(odd))
    if len(kept := np.flatnonzero(~(spoilt | copies)[filled])) < len(filled):
        data, survey = data.resampled(kept), survey.take(kept)
        kind = kind_of(survey)
    for marked, cause in ((spoilt, "are empty or on another scale"), (copies, "repeat others exactly")):
        if marked.any():
            warnings.warn(f"Left out samples that {cause}: {some(names[marked])}.", DataWarning, 5)
    left_out = {"spoilt_samples": spoilt, "repeated_samples": copies}
    return data, survey, kind, {key: tuple(map(str, names[marked].tolist())) for key, marked in left_out.items()}
