"""Simulated knockout panels and time series in which the truth is known, for the tests behind `fdr`."""

from typing import NamedTuple

import numpy as np
import pandas as pd

import grnbridge as gb

# Each gene's typical count, and its dispersion as a median and the spread of its log.
_COUNT_NOISE = {"counts": (100, 0.05, 0.7), "low counts": (10, 0.05, 0.0)}
PANEL_NOISES = ("normal", "heavy-tailed", *_COUNT_NOISE)
# The share of its level that a gene keeps from one time to the next; None is another share for each gene.
_MEMORY = {
    "white": 0.0,
    "autoregressive": 0.7,
    "mixed": None,
    "random walks": 1.0,
    "noisy walks": 1.0,
    "offsets": 0.3,
    "trend": 0.0,
    "counts": 0.8,
}
SERIES_NOISES = tuple(_MEMORY)
_FIRST_TARGET = 100


class Findings(NamedTuple):
    planted_passing: int
    others_passing: int
    planted_on_top: int
    """Among as many top ranks as there are planted edges."""


class Experiment(NamedTuple):
    x: pd.DataFrame
    design: pd.DataFrame
    regulators: list[str]
    planted: list[tuple[str, str]]
    covariates: list[str] | None = None

    def infer(self, **options: object) -> gb.Network:
        return gb.infer(self.x, design=self.design, regulators=self.regulators, covariates=self.covariates, **options)

    def has_edge(self, fdr: float = 0.05) -> bool:
        return len(self.infer(fdr=fdr, top=1)) > 0

    def findings(self, fdr: float = 0.05) -> Findings:
        edges = self.infer().edges
        planted = pd.MultiIndex.from_frame(edges[["source", "target"]]).isin(self.planted)
        passing = edges["q_value"].to_numpy() <= fdr
        counted = planted & passing, ~planted & passing, planted[: len(self.planted)]
        return Findings(*(int(each.sum()) for each in counted))


def _genes(count: int, first: int = 0) -> list[str]:
    return [f"G{k}" for k in range(first, first + count)]


def _rates(log_changes: np.ndarray, typical: float, random: np.random.Generator) -> np.ndarray:
    """Genes of very different levels, in samples of unequal depth."""
    n_samples, n_genes = log_changes.shape
    return typical * random.lognormal(0, 1.5, n_genes) * random.lognormal(0, 0.5, (n_samples, 1)) * np.exp(log_changes)


def _measured(log_changes: np.ndarray, noise: str, random: np.random.Generator) -> np.ndarray:
    shape, n_genes = log_changes.shape, log_changes.shape[1]
    if noise in _COUNT_NOISE:
        typical, dispersion, spread = _COUNT_NOISE[noise]
        dispersions = dispersion * random.lognormal(0, spread, n_genes)
        return random.negative_binomial(1 / dispersions, 1 / (1 + dispersions * _rates(log_changes, typical, random)))
    errors = {
        "normal": lambda: random.normal(size=shape) * random.lognormal(0, 0.4, n_genes),
        "heavy-tailed": lambda: random.standard_t(5, shape),
    }[noise]()
    return random.normal(8, 2, n_genes) + log_changes / np.log(2) + 0.3 * errors


def knockout_panel(
    seed: int,
    noise: str = "normal",
    *,
    knockouts: int = 50,
    replicates: int = 3,
    controls: int = 3,
    targets: int = 0,
    donors: int = 0,
    n_genes: int = 1000,
) -> Experiment:
    """Each knockout lowers its own gene. The first also lowers `targets` genes sevenfold, and nothing else happens.

    The samples go to the `donors` in turn, and each donor shifts every gene by more than the noise does.
    """
    random, regulators = np.random.default_rng(seed), _genes(knockouts)
    design = pd.DataFrame({"perturbed": [*np.repeat(regulators, replicates), *[""] * controls]})
    log_changes = np.zeros((len(design), n_genes))
    log_changes[np.arange(knockouts * replicates), np.repeat(np.arange(knockouts), replicates)] = -2
    log_changes[:replicates, _FIRST_TARGET : _FIRST_TARGET + targets] = -np.log(7)
    if donors:
        donor = np.arange(len(design)) % donors
        design["donor"] = [f"donor{k}" for k in donor]
        log_changes += random.normal(0, 0.5, (donors, n_genes))[donor]
    x = pd.DataFrame(_measured(log_changes, noise, random), columns=_genes(n_genes))
    planted = [(regulators[0], target) for target in _genes(targets, _FIRST_TARGET)]
    return Experiment(x, design, regulators, planted, ["donor"] if donors else None)


def time_series(
    seed: int,
    noise: str = "white",
    *,
    series: int = 5,
    times: int = 20,
    lags: int = 0,
    n_regulators: int = 30,
    n_genes: int = 200,
) -> Experiment:
    """Unrelated genes, except that each of the first `lags` regulators drives one target a step later."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(series, times, n_genes))
    memory = random.uniform(0, 0.95, n_genes) if _MEMORY[noise] is None else _MEMORY[noise]
    for time in range(1, times):
        x[:, time] += memory * x[:, time - 1]
        x[:, time, _FIRST_TARGET : _FIRST_TARGET + lags] += 0.8 * x[:, time - 1, :lags]
    if noise == "noisy walks":
        x += 2 * random.normal(size=x.shape)
    elif noise == "offsets":
        x += random.normal(size=(series, 1, n_genes))
    elif noise == "trend":
        x += np.linspace(-2, 2, times)[:, None] * random.normal(size=n_genes)
    x = x.reshape(-1, n_genes)
    if noise == "counts":
        x = random.poisson(_rates(0.3 * x, 50, random))
    design = pd.DataFrame({"series": np.repeat(np.arange(series), times), "time": np.tile(np.arange(times), series)})
    planted = list(zip(_genes(lags), _genes(lags, _FIRST_TARGET), strict=True))
    return Experiment(pd.DataFrame(x, columns=_genes(n_genes)), design, _genes(n_regulators), planted)
