"""Join what time series and perturbations show to the strengths from expression alone."""

from typing import Any, NamedTuple

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.methods.consensus import chance, perturbations, time_series
from grnbridge.methods.consensus.matrices import among_the_best, with_mean_1

# The z-score from which a kind of evidence is said to support an edge.
_SUPPORTING = 3.0
# Effects as far above the noise as those of DREAM's knockouts.
_CLEAR_KURTOSIS = 20.0


class Tuning(NamedTuple):
    """The powers with which each kind of evidence enters the product, beside 1 for a perturbation."""

    steady: float = 0.25
    time: float = 0.5
    hubs: float = 0.5


TUNING = Tuning()


class Joined(NamedTuple):
    strength: np.ndarray
    tested: chance.Associations
    support: dict[str, np.ndarray]
    """For each kind of evidence, the pairs that it supports."""
    details: dict[str, Any]


def _time_strengths(z: np.ndarray, power: float) -> np.ndarray:
    squares = z * z
    return with_mean_1(squares * np.square(squares).mean(axis=1, keepdims=True) ** power)


def _kurtosis(z: np.ndarray) -> float:
    return float(np.mean(z**4) / max(np.mean(z**2) ** 2, 1e-30))


def join(data: Dataset, strength: np.ndarray, tested: chance.Associations) -> Joined:
    lags, effects, tuning = time_series.lags(data), perturbations.effects(data), TUNING
    if not (lags or effects):
        return Joined(strength, tested, {}, {})
    support, details, size = {"expression": among_the_best(strength)}, dict[str, Any](), data.n_regulators
    if lags:
        tested = tested._replace(n_effective=max(tested.n_effective * lags.independent_share, 2.5))
        details["time_weight"] = lags.weight
    if not effects and (lags is None or lags.z is None):
        return Joined(strength, tested, support, details)
    # Effects that hardly stand out from noise, whose kurtosis is 3, leave more to the other evidence.
    noisiness = max(_CLEAR_KURTOSIS / max(_kurtosis(effects.z), 3), 1) if effects else 1.0
    with_mean_1(strength)
    if effects:
        # The experiment shows which of its genes are hubs, so expression has only half its say in that.
        strength[effects.rows] /= np.sqrt(np.maximum(strength[effects.rows].mean(axis=1, keepdims=True), 1e-20))
    strength = (strength + 1) ** (tuning.steady * noisiness)
    if lags and lags.z is not None:
        strength[:size] *= (_time_strengths(lags.z, tuning.hubs) + 1) ** (tuning.time * lags.weight * noisiness**0.5)
        support["time"] = np.zeros(strength.shape, bool)
        support["time"][:size] = shown = np.abs(lags.z) >= _SUPPORTING
        steps = tested.steps[:size]
        steps[shown] = np.maximum(np.abs(steps[shown]), 1) * np.sign(lags.z[shown])
    if not effects:
        return Joined(np.square(strength), tested, support, details)
    squares = np.square(effects.z)
    # For a gene that was not perturbed, each square would be 1 on average.
    # In noise it nears the Bayes factor of a normal test: flat where z is small, and steep beyond.
    slack = 1 + 4 * (noisiness - 1)
    strength[effects.rows] *= ((squares + slack) / (1 + slack)) ** noisiness * squares.mean(
        axis=1, keepdims=True
    ) ** tuning.hubs
    support["perturbation"] = np.zeros(strength.shape, bool)
    support["perturbation"][effects.rows] = np.abs(effects.z) >= _SUPPORTING
    chance.overrule(tested, effects.rows, effects.z, effects.n_samples, effects.group_sizes)
    details["n_perturbed"] = len(effects.rows)
    return Joined(perturbations.discount_indirect(strength, tested.steps, size), tested, support, details)
