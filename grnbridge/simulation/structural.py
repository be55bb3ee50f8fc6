"""The structural model gene by gene: at steady state, under knockouts and in time. Arrays are genes x samples."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from grnbridge.choices import Links

Curve = Callable[[np.ndarray], np.ndarray]
LINKS: dict[str, Curve] = {
    "quadratic": np.square,
    "sigmoid": lambda x: np.tanh(2 * x),
    "sinusoidal": lambda x: np.sin(2 * x),
}
KNOCKOUT_DEPTH = 4
"""In standard deviations of the gene."""
_RELAXATION = 0.5
"""The share of the way to the level set by its regulators that a gene moves in one step."""


class Gene(NamedTuple):
    inputs: list[tuple[int, float, Curve]]
    """Each regulator, its weight and the response to it."""
    own_noise: float = 1.0
    scale: Curve = np.positive

    def level(self, values: np.ndarray, noise: np.ndarray) -> np.ndarray:
        total = self.own_noise * noise
        for parent, weight, response in self.inputs:
            total += weight * response(values[parent])
        return self.scale(total)


def linear_genes(weights: np.ndarray) -> list[Gene]:
    return [Gene([(int(k), column[k], np.positive) for k in np.flatnonzero(column)]) for column in weights.T]


def _standardised(curve: Curve, usual: np.ndarray, limit: float = np.inf) -> Curve:
    """The curve, flat beyond the limit, and scaled to mean 0 and variance 1 on the usual values."""
    outputs = curve(usual.clip(-limit, limit))
    mean, deviation = outputs.mean(), outputs.std() or 1
    return lambda x: (curve(x.clip(-limit, limit)) - mean) / deviation


def nonlinear_genes(
    weights: np.ndarray, links: Links, noise: np.ndarray, random: np.random.Generator, limit: float = np.inf
) -> tuple[list[Gene], np.ndarray]:
    """Genes and their steady states under this noise, on which every gene and response is standardised."""
    genes, values = [], noise.copy()
    for child, column in enumerate(weights.T):
        gene = Gene([], own_noise=0.5)
        for parent in np.flatnonzero(column):
            link = LINKS[random.choice(list(LINKS)) if links == "mixed" else links]
            gene.inputs.append((int(parent), column[parent], _standardised(link, values[parent], limit)))
        total = gene.level(values, noise[child])
        genes.append(gene._replace(scale=_standardised(np.positive, total)))
        values[child] = genes[child].scale(total)
    return genes, values


def steady_states(
    genes: list[Gene], deviation: np.ndarray, knocked_out: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """One sample for each entry of `knocked_out`: the number of a gene, or -1 for a control."""
    values = random.standard_normal((len(genes), len(knocked_out)))
    for k, gene in enumerate(genes):
        values[k] = np.where(knocked_out == k, -KNOCKOUT_DEPTH * deviation[k], gene.level(values, values[k]))
    return values


def time_series(
    genes: list[Gene], deviation: np.ndarray, series: int, time_points: int, random: np.random.Generator
) -> np.ndarray:
    """One series after another. Stable, since no gene feeds back and each forgets its own past."""
    values = random.standard_normal((time_points, len(genes), series))
    values[0] *= deviation[:, None]
    # With this much noise, a gene without regulators varies as it does at steady state.
    values[1:] *= np.sqrt(2 / _RELAXATION - 1)
    for before, now in pairwise(values):
        levels = np.array([gene.level(before, noise) for gene, noise in zip(genes, now, strict=True)])
        now[:] = before + _RELAXATION * (levels - before)
    return values.transpose(1, 2, 0).reshape(len(genes), -1)
