"""The simulation of Ghanbari (2015, section 3.1): a random DAG, a covariance from it, and data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd

from grnbridge.choices import Links, Margins, Model
from grnbridge.core.network import Network
from grnbridge.errors import InputError, check_choice, check_count, check_range
from grnbridge.runtime.linalg import symmetric_root
from grnbridge.runtime.memory import require_memory

LINKS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "quadratic": np.square,
    "sigmoid": lambda x: np.tanh(2 * x),
    "sinusoidal": lambda x: np.sin(2 * x),
}


@dataclass(frozen=True, eq=False)
class Simulation:
    """Simulated data with the network that made it; `simulate` returns it.

    Attributes
    ----------
    expression : DataFrame
        Samples x genes.
    truth : Network
        The DAG; scores and signs are those of the edge weights.
    covariance : DataFrame or None
        Of the Gaussian data, before margins and noise. None with nonlinear links.

    Examples
    --------
    >>> import grnbridge as gb
    >>> gb.simulate(3, 100).truth.genes
    ('G1', 'G2', 'G3')
    """

    expression: pd.DataFrame
    truth: Network
    covariance: pd.DataFrame | None


def _random_weights(n_genes: int, n_edges: int, random: np.random.Generator) -> np.ndarray:
    """W[i, j] is the weight of i -> j, for i < j."""
    chosen = random.choice(n_genes * (n_genes - 1) // 2, n_edges, replace=False)
    child = ((1 + np.sqrt(1 + 8 * chosen)) // 2).astype(int)
    weights = np.zeros((n_genes, n_genes))
    weights[chosen - child * (child - 1) // 2, child] = random.uniform(0.5, 1, n_edges) * random.choice(
        [-1, 1], n_edges
    )
    return weights


def skeleton_covariance(weights: np.ndarray) -> np.ndarray:
    """A correlation matrix whose inverse is zero exactly off the skeleton; diagonal dominance makes it one."""
    links = weights + weights.T
    covariance = np.linalg.inv(np.diag(np.abs(links).sum(axis=1) + 0.1) - links)
    deviation = np.sqrt(covariance.diagonal())
    return (covariance + covariance.T) / 2 / np.outer(deviation, deviation)


def structural_effects(weights: np.ndarray) -> np.ndarray:
    """The matrix that turns each gene's own noise into data: X = E (I - W)^-1."""
    return np.linalg.inv(np.eye(len(weights)) - weights)


def _nonlinear(weights: np.ndarray, noise: np.ndarray, links: Links, random: np.random.Generator) -> np.ndarray:
    """Each gene is a weighted sum of functions of its parents, plus noise; all are kept standardised."""

    def standard(values: np.ndarray) -> np.ndarray:
        return (values - values.mean()) / (values.std() or 1)

    values = noise.T.copy()
    for child in range(len(weights)):
        values[child] /= 2
        for parent in np.flatnonzero(weights[:, child]):
            link = LINKS[random.choice(list(LINKS)) if links == "mixed" else links]
            values[child] += weights[parent, child] * standard(link(values[parent]))
        values[child] = standard(values[child])
    return values.T


def _with_margins(values: np.ndarray, margins: Margins) -> np.ndarray:
    from scipy import special

    lower, upper = special.ndtr(values), special.ndtr(-values)
    return special.betaincinv(2, 5, lower) if margins == "beta" else special.gammainccinv(2, upper)


def simulate(
    n_genes: int = 50,
    n_samples: int = 1000,
    *,
    n_edges: int | None = None,
    model: Model | None = None,
    links: Links = "linear",
    margins: Margins = "gaussian",
    noise: float = 0.0,
    seed: int = 0,
) -> Simulation:
    """Simulate expression data from a random directed acyclic graph.

    Parameters
    ----------
    n_genes, n_samples : int
        The size of the data.
    n_edges : int, optional
        As many as there are genes, by default.
    model : {"skeleton", "structural"}
        With "skeleton", the thesis's model, the inverse covariance is zero exactly off the DAG's skeleton, and the
        data say nothing of direction. With "structural", each gene is a weighted sum of its parents plus noise.
    links : {"linear", "quadratic", "sigmoid", "sinusoidal", "mixed"}
        How a gene responds to a parent. The model is "skeleton" by default, and "structural" for nonlinear links.
    margins : {"gaussian", "beta", "gamma"}
        Each gene's distribution: Beta(2, 5) or Gamma(2), by inverse transform.
    noise : float
        The standard deviation of Gaussian noise that is added last.
    seed : int
        The same seed gives the same graph and data.

    Returns
    -------
    Simulation
        `expression` (samples x genes), `truth` (the DAG) and `covariance`.

    Examples
    --------
    >>> import grnbridge as gb
    >>> sim = gb.simulate(10, 200, n_edges=12, links="sigmoid")
    >>> sim.expression.shape, len(sim.truth)
    ((200, 10), 12)
    """
    check_count("n_genes", n_genes, 2)
    check_count("n_samples", n_samples, 1)
    check_count("seed", seed)
    check_choice("links", links, get_args(Links))
    model = model or ("skeleton" if links == "linear" else "structural")
    check_choice(f"With {links} links, model", model, get_args(Model) if links == "linear" else ("structural",))
    check_choice(f"With {links} links, margins", margins, get_args(Margins) if links == "linear" else ("gaussian",))
    check_range("noise", noise, 0, 1e100)
    n_pairs = n_genes * (n_genes - 1) // 2
    n_edges = min(n_genes, n_pairs) if n_edges is None else n_edges
    check_count("n_edges", n_edges)
    if n_edges > n_pairs:
        raise InputError(f"{n_genes} genes allow at most {n_pairs:,} edges; n_edges is {n_edges:,}.")
    require_memory(8 * n_genes * (6 * n_genes + 3 * n_samples), "This simulation", "Use fewer genes or samples.")
    random = np.random.default_rng(seed)
    weights = _random_weights(n_genes, n_edges, random)
    # Shuffled, so that the column order does not give the directions away.
    shuffle = random.permutation(n_genes)
    values = random.standard_normal((n_samples, n_genes))
    if links != "linear":
        covariance, values = None, _nonlinear(weights, values, links, random)
    elif model == "skeleton":
        covariance = skeleton_covariance(weights)
        values = values @ symmetric_root(covariance)
    else:
        effects = structural_effects(weights)
        covariance, values = effects.T @ effects, values @ effects
    if covariance is not None and margins != "gaussian":
        values = _with_margins(values / np.sqrt(covariance.diagonal()), margins)
    if noise:
        values += noise * random.standard_normal(values.shape)
    genes = pd.Index([f"G{k + 1}" for k in range(n_genes)])
    weights = weights[np.ix_(shuffle, shuffle)]
    source, target = np.nonzero(weights)
    strength = weights[source, target]
    edges = pd.DataFrame(
        {"source": genes[source], "target": genes[target], "score": np.abs(strength), "sign": np.sign(strength)}
    )
    return Simulation(
        pd.DataFrame(values[:, shuffle], index=[f"S{k + 1}" for k in range(n_samples)], columns=genes),
        Network(edges, tuple(genes)),
        None if covariance is None else pd.DataFrame(covariance[np.ix_(shuffle, shuffle)], index=genes, columns=genes),
    )
