"""Evidence from bulk samples: a linear and a distance regression of each gene on the regulators."""

from typing import Any, NamedTuple

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.measures.tiles import Tiles, to_matrix
from grnbridge.methods.consensus import regression
from grnbridge.methods.consensus.matrices import by_rows, favour_hubs, weakness
from grnbridge.methods.consensus.neighbours import nearest_in_bulk, pooled
from grnbridge.runtime.jit import kernel, summing_kernel

# Correlations count for half at this many samples, and for nothing worth computing from ten times as many.
_FEW_SAMPLES = 12
_MOST_HUB_POWER = 3.0
# A target's variance is shrunk as if it had this many more typical regulators, or its best one would always stand out.
_TYPICAL = 10
# A gene with few reads has a coarse pattern, which others match by chance.
_HALF_TRUSTED_READS = 200


class Tuning(NamedTuple):
    """The one set of constants for all data; the accuracy benchmark varies them to check for overfitting."""

    linear_ridge: float = 0.2
    distance_ridge: float = 5.0
    linear_share: float = 0.9
    neighbour_weight: float = 0.25
    hub_slope: float = 7.0
    hub_offset: float = -0.2


TUNING = Tuning()


@summing_kernel
def _fourth_powers(coefficients: np.ndarray) -> np.ndarray:
    positive = negative = 0.0
    for row in coefficients:
        for k in range(len(row)):
            power = np.float64(row[k] * row[k]) ** 2
            positive += power if row[k] > 0 else 0.0
            negative += power if row[k] < 0 else 0.0
    return np.array([positive, negative])


def sizes(matrix: np.ndarray, discount: float) -> np.ndarray:
    """Absolute values, in place, with negative ones counting only `discount` times."""
    by_rows(lambda rows: np.maximum(matrix[rows], -discount * matrix[rows], out=matrix[rows]), matrix)
    return matrix


def _coefficient_sizes(matrix: np.ndarray) -> np.ndarray:
    """If the large coefficients are mostly positive, negative ones count that much less."""
    positive, negative = np.sum(by_rows(lambda rows: _fourth_powers(matrix[rows]), matrix), axis=0).tolist()
    return sizes(matrix, negative / positive if negative < positive else 1.0)


@kernel
def _column_sums(matrix: np.ndarray) -> np.ndarray:
    sums = np.zeros((2, matrix.shape[1]))
    plain, squares = sums[0], sums[1]
    for row in matrix:
        for j in range(len(row)):
            plain[j] += row[j]
            squares[j] += np.float64(row[j]) ** 2
    return sums


def _per_target(matrix: np.ndarray, weight: float) -> np.ndarray:
    """`weight` times the z-scores of each target over the regulators, in place."""
    count, sums = len(matrix), np.zeros((2, matrix.shape[1]))
    for part in by_rows(lambda rows: _column_sums(matrix[rows.start * 16 : rows.stop * 16]), matrix[::16]):
        sums += part
    # One or two regulators say nothing of a target's background, so some imagined ones with strength 0 join them.
    imagined = max(10 - count, 0)
    mean = sums[0] / (count + imagined)
    scatter = sums[1] - 2 * mean * sums[0] + count * mean**2
    variance = (scatter + _TYPICAL * scatter.sum() / matrix.size) / (count + _TYPICAL)
    scale = weight / np.sqrt(np.where(variance > 1e-28, variance, np.inf))
    mean, scale = mean.astype(matrix.dtype), scale.astype(matrix.dtype)
    by_rows(lambda rows: np.multiply(matrix[rows] - mean, scale, out=matrix[rows]), matrix)
    return matrix


def _add_correlations(z: np.ndarray, correlations: Tiles, share: float) -> None:
    """Few samples cannot fit a regression, nor show whether repression is as common as activation."""
    plain = to_matrix(correlations, len(z))
    np.fill_diagonal(plain, 0)
    by_rows(lambda rows: np.arctanh(0.99 * plain[rows], out=plain[rows]), plain)
    sizes(plain, 0.5)
    mean, square = np.sum(by_rows(lambda rows: _column_sums(plain[rows]).sum(axis=1), plain), axis=0) / plain.size
    scale = share / 2 / (float(max(square - mean**2, 0)) ** 0.5 or 1)
    by_rows(lambda rows: np.add((1 - share) * z[rows], scale * (plain[rows] - float(mean)), out=z[rows]), z)
    z += _per_target(plain, share / 2)


def strengths(data: Dataset, correlations: Tiles, distances: Tiles) -> tuple[np.ndarray, dict[str, Any]]:
    """Regulators x genes, larger for likelier edges; and what was estimated."""
    tuning, neighbours = TUNING, nearest_in_bulk(data, correlations)
    weak = weakness(neighbours.mean_square, data.n_effective)
    share = tuning.linear_share * (1 - weak**2) ** 4
    cosines = to_matrix(distances, data.n_regulators, resident=True)
    z = _per_target(regression.from_similarities(cosines, tuning.distance_ridge), 1 - share)
    z += _per_target(_coefficient_sizes(regression.from_correlations(data, correlations, tuning.linear_ridge)), share)
    few = 1 / (1 + (data.n_effective / _FEW_SAMPLES) ** 2) if data.n_effective < 10 * _FEW_SAMPLES else 0.0
    if few:
        _add_correlations(z, correlations, few)
    hubs = min(tuning.hub_offset + tuning.hub_slope * weak**2, _MOST_HUB_POWER) * (1 - few)
    strength = favour_hubs(pooled(z, neighbours, tuning.neighbour_weight), hubs)
    return strength, {
        "samples_are": "bulk",
        "noise_share": weak,
    }
