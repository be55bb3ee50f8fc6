"""The simulation of Ghanbari (2015, section 3.1): a random DAG, a covariance from it, and data."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pandas as pd

from grnbridge.choices import Links, Margins, Model
from grnbridge.core.network import Network
from grnbridge.errors import InputError, check_choice, check_count, check_range
from grnbridge.runtime.linalg import symmetric_root
from grnbridge.runtime.memory import require_memory
from grnbridge.simulation import structural
from grnbridge.simulation.experiment import TIME_POINTS, Experiment

_REFERENCE_SAMPLES = 2000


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
        Of the unperturbed steady state, before batches, margins and noise. None with nonlinear links.
    design : DataFrame or None
        By sample name, those that apply of `perturbed` (empty for controls), `series` and `time` (empty and NaN at
        steady state) and `batch`. None without knockouts, series or batches.

    Examples
    --------
    >>> import grnbridge as gb
    >>> gb.simulate(3, 100).truth.genes
    ('G1', 'G2', 'G3')
    """

    expression: pd.DataFrame
    truth: Network
    covariance: pd.DataFrame | None
    design: pd.DataFrame | None = None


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


def _structural_genes(weights: np.ndarray, links: Links, random: np.random.Generator) -> list[structural.Gene]:
    if links == "linear":
        return structural.linear_genes(weights)
    # Scaled on samples of their own, so that no knockout changes a link; limited, or a chain of squares overflows.
    noise = random.standard_normal((len(weights), _REFERENCE_SAMPLES))
    return structural.nonlinear_genes(weights, links, noise, random, structural.KNOCKOUT_DEPTH)[0]


def _with_margins(values: np.ndarray, margins: Margins) -> np.ndarray:
    from scipy import special

    # Further out, as under a huge batch effect, the tail underflows and the quantile is infinite.
    values = values.clip(-37, 37)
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
    knockouts: int | Literal["all"] = 0,
    replicates: int = 1,
    series: int = 0,
    time_points: int = TIME_POINTS,
    batches: int = 0,
    batch_effect: float = 1.0,
    seed: int = 0,
) -> Simulation:
    """Simulate expression data from a random directed acyclic graph.

    Parameters
    ----------
    n_genes, n_samples : int
        The numbers of genes and of unperturbed steady-state samples, which may be 0 with knockouts or series.
    n_edges : int, optional
        As many as there are genes, by default.
    model : {"skeleton", "structural"}
        With "skeleton", the thesis's model, the inverse covariance is zero exactly off the DAG's skeleton, and the
        data say nothing of direction. With "structural", each gene is a weighted sum of its parents plus noise.
    links : {"linear", "quadratic", "sigmoid", "sinusoidal", "mixed"}
        How a gene responds to a parent. The model is "skeleton" by default, and "structural" for nonlinear links,
        knockouts, series or batches.
    margins : {"gaussian", "beta", "gamma"}
        Each gene's distribution: Beta(2, 5) or Gamma(2), by inverse transform.
    noise : float
        The standard deviation of Gaussian noise that is added last.
    knockouts : int or "all"
        How many genes are knocked out, one at a time: held 4 standard deviations below their usual level.
    replicates : int
        The number of samples of each knockout.
    series, time_points : int
        The number of time series, each from a random start, and the number of samples in each.
    batches : int
        The number of batches. A series lies within one.
    batch_effect : float
        The standard deviation of a batch's shift of a gene, in standard deviations of that gene.
    seed : int
        The same seed gives the same graph and data.

    Returns
    -------
    Simulation
        `expression` (samples x genes), `truth` (the DAG), `covariance` and `design`.

    Examples
    --------
    >>> import grnbridge as gb
    >>> sim = gb.simulate(10, 200, n_edges=12, links="sigmoid")
    >>> sim.expression.shape, len(sim.truth)
    ((200, 10), 12)
    >>> design = gb.simulate(10, 5, knockouts="all", replicates=2, series=3).design
    >>> len(design), list(design)
    (55, ['perturbed', 'series', 'time'])
    """
    check_count("n_genes", n_genes, 2)
    n_knockouts = n_genes if knockouts == "all" else knockouts
    plan = Experiment(n_genes, n_samples, n_knockouts, replicates, series, time_points, batches, batch_effect)
    designed = bool(knockouts or series or batches)
    check_count("seed", seed)
    check_choice("links", links, get_args(Links))
    model = model or ("skeleton" if links == "linear" and not designed else "structural")
    if designed:
        check_choice("With knockouts, series or batches, model", model, ("structural",))
    check_choice(f"With {links} links, model", model, get_args(Model) if links == "linear" else ("structural",))
    check_choice(f"With {links} links, margins", margins, get_args(Margins) if links == "linear" else ("gaussian",))
    check_range("noise", noise, 0, 1e100)
    n_pairs = n_genes * (n_genes - 1) // 2
    n_edges = min(n_genes, n_pairs) if n_edges is None else n_edges
    check_count("n_edges", n_edges)
    if n_edges > n_pairs:
        raise InputError(f"{n_genes} genes allow at most {n_pairs:,} edges; n_edges is {n_edges:,}.")
    held = 3 * plan.n_samples + (2 * _REFERENCE_SAMPLES if links != "linear" and (knockouts or series) else 0)
    require_memory(8 * n_genes * (6 * n_genes + held), "This simulation", "Use fewer genes or samples.")
    random = np.random.default_rng(seed)
    weights = _random_weights(n_genes, n_edges, random)
    # Shuffled, so that the column order does not give the directions away.
    shuffle = random.permutation(n_genes)
    covariance, deviation = None, np.ones(n_genes)
    if links == "linear":
        if model == "skeleton":
            covariance = skeleton_covariance(weights)
            effects = symmetric_root(covariance)
        else:
            effects = structural_effects(weights)
            covariance = effects.T @ effects
        deviation = np.sqrt(covariance.diagonal())
    knocked_out = batch = np.empty(0, int)
    if knockouts or series:
        system = _structural_genes(weights, links, random)
        knocked_out = plan.draw_knockouts(random)
        values = structural.steady_states(
            system, deviation, np.where(knocked_out < 0, -1, shuffle[knocked_out]), random
        )
        if series:
            values = np.hstack([values, structural.time_series(system, deviation, series, time_points, random)])
        values = values.T
    else:
        values = random.standard_normal((n_samples, n_genes))
        values = (
            values @ effects if links == "linear" else structural.nonlinear_genes(weights, links, values.T, random)[1].T
        )
    if batches:
        # A stream of their own, so that batches change nothing else that a seed gives.
        batch_random = np.random.default_rng([seed, 1])
        batch = plan.draw_batches(batch_random)
        values += (batch_effect * deviation * batch_random.standard_normal((batches, n_genes)))[batch]
    if margins != "gaussian":
        values = _with_margins(values / deviation, margins)
    if noise:
        values += noise * random.standard_normal(values.shape)
    genes = pd.Index([f"G{k + 1}" for k in range(n_genes)])
    samples = pd.Index([f"S{k + 1}" for k in range(plan.n_samples)])
    weights = weights[np.ix_(shuffle, shuffle)]
    source, target = np.nonzero(weights)
    strength = weights[source, target]
    edges = pd.DataFrame(
        {"source": genes[source], "target": genes[target], "score": np.abs(strength), "sign": np.sign(strength)}
    )
    return Simulation(
        pd.DataFrame(values[:, shuffle], index=samples, columns=genes),
        Network(edges, tuple(genes)),
        None if covariance is None else pd.DataFrame(covariance[np.ix_(shuffle, shuffle)], index=genes, columns=genes),
        plan.table(samples, genes, knocked_out, batch) if designed else None,
    )
