"""MEN and BBSR (Greenfield, Hafemeister and Bonneau 2013) on steady states, as comparators for PriorPC.

python -m validation.thesis.regressions DATA --sets DREAM4 --bootstraps 5
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from threadpoolctl import threadpool_limits

import grnbridge as gb
from validation.datasets import markdown
from validation.thesis.chapter4 import Study, real_studies
from validation.thesis.common import score

# From the samples and the prior, genes x regulators, to the share of each gene's error that each regulator removes.
Regression = Callable[[pd.DataFrame, pd.DataFrame], np.ndarray]
FOLDS = 5
RIDGE = 0.1
PENALTIES = np.geomspace(1, 0.02, 15)


def _path(gram: np.ndarray, products: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """The coefficients, regulators x penalties, with the l1 penalty of each regulator multiplied by its factor."""
    from sklearn.linear_model import lars_path_gram

    # An elastic net is a lasso with a larger diagonal, and a lighter l1 penalty is a larger scale.
    scaled = (gram + RIDGE * np.eye(len(gram))) / np.outer(factors, factors)
    knots, _, path = lars_path_gram(products / factors, scaled, n_samples=1, alpha_min=PENALTIES[-1], method="lasso")
    return np.array([np.interp(-PENALTIES, -knots, row) for row in path]) / factors[:, None]


def men(x: pd.DataFrame, known: pd.DataFrame, weight: float) -> np.ndarray:
    """An elastic net whose l1 penalty on a prior edge is multiplied by `weight`."""
    values, regulators = x.to_numpy(), x.columns.get_indexer(known.columns)
    # The copies of a resampled row share a fold, or they would predict each other.
    folds = pd.factorize(x.index)[0] % FOLDS
    parts = [values[folds != fold] for fold in range(FOLDS)] + [values]
    moments = [part[:, regulators].T @ part / len(part) for part in parts]
    shares = np.zeros(known.shape)
    for gene, has_prior in enumerate(known.to_numpy()):
        others = np.flatnonzero(regulators != gene)
        y, design = values[:, [gene]], values[:, regulators[others]]
        factors = np.where(has_prior[others], weight, 1)
        *held_out, full = (_path(m[np.ix_(others, regulators[others])], m[others, gene], factors) for m in moments)
        errors = np.array([((y - design @ path)[folds == k] ** 2).mean(axis=0) for k, path in enumerate(held_out)])
        mean = errors.mean(axis=0)
        # The largest penalty within one standard error of the best.
        beta = full[:, np.argmax(mean <= mean.min() + errors[:, mean.argmin()].std(ddof=1) / FOLDS**0.5)]
        residual, used = y - design @ beta[:, None], np.flatnonzero(beta)
        shares[gene, others[used]] = 1 - residual.var() / (residual + design[:, used] * beta[used]).var(axis=0)
    return shares.clip(0)


def bbsr(x: pd.DataFrame, known: pd.DataFrame, weight: float) -> np.ndarray:
    """The Inferelator's best subset among each gene's prior edges and ten best by CLR; `weight` is a prior edge's g."""
    from inferelator.distributed.inferelator_mp import MPControl
    from inferelator.regression.bbsr_python import BBSR
    from inferelator.regression.mi import context_likelihood_mi
    from inferelator.utils import Debug, InferelatorData

    Debug.set_verbose_level(-1)
    if MPControl.client is None:
        MPControl.set_multiprocess_engine("local")
        MPControl.connect()
    x = x.set_axis([str(row) for row in range(len(x))])
    genes, regulators = InferelatorData(x.copy()), InferelatorData(x[known.columns].copy())
    clr, _ = context_likelihood_mi(genes, regulators)
    _, shares = BBSR(regulators, genes, clr, known.astype(int), prior_weight=weight).run()
    return shares.loc[known.index, known.columns].to_numpy()


REGRESSIONS: dict[str, Regression] = {
    "MEN, low": partial(men, weight=0.5),
    "MEN, high": partial(men, weight=0.01),
    "BBSR, low": partial(bbsr, weight=1.26),
    "BBSR, high": partial(bbsr, weight=2.8),
}


def bagged(regression: Regression, study: Study, prior: gb.Prior, bootstraps: int) -> pd.DataFrame:
    """Edges by their summed rank. As for PriorPC, the prior tells the pair and not its direction."""
    genes = study.x.columns
    pairs = np.zeros((len(genes),) * 2, bool)
    pairs[genes.get_indexer(prior.edges["source"]), genes.get_indexer(prior.edges["target"])] = True
    known = pd.DataFrame(pairs | pairs.T, genes, genes)[study.regulators or genes]
    random, total = np.random.default_rng(0), np.zeros(known.shape)
    for _ in range(bootstraps):
        x = study.x.reset_index(drop=True).sample(frac=1, replace=True, random_state=random)
        with threadpool_limits(1):
            shares = regression(((x - x.mean()) / x.std()).fillna(0), known)
        total += np.where(shares > 0, rankdata(shares).reshape(shares.shape), 0)
    target, source = np.nonzero(total)
    return pd.DataFrame({"source": known.columns[source], "target": genes[target], "score": total[target, source]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with panel/ and raw/")
    parser.add_argument("--sets", nargs="+", choices=("DREAM4", "E. coli", "B. subtilis"), default=["DREAM4"])
    parser.add_argument("--methods", nargs="+", choices=("MEN", "BBSR"), default=["MEN", "BBSR"])
    parser.add_argument("--bootstraps", type=int, default=5)
    arguments = parser.parse_args()
    for study in (study for study in real_studies(arguments.data) if study.name in arguments.sets):
        prior, bootstraps = study.prior(share=0.5, edges_only=True), arguments.bootstraps
        runs = {
            name: partial(bagged, regression, study, prior, bootstraps)
            for name, regression in REGRESSIONS.items()
            if name.split(",")[0] in arguments.methods
        }
        runs |= {f"PriorPC, weight {w}": partial(study.priorpc, w, prior, bootstraps=bootstraps) for w in (1, 0.75)}
        rows = {}
        for name, run in runs.items():
            start = time.process_time()
            network = run()
            seconds = time.process_time() - start
            scores, others = score(network, study.gold), score(network, study.gold, exclude=prior)
            rows[name] = (scores.aupr, scores.auroc, others.aupr, f"{seconds:.1f}")
        table = pd.DataFrame(rows.values(), list(rows), ["AUPR", "AUROC", "AUPR outside the prior", "CPU seconds"])
        print(markdown(table.rename_axis(study.name)), flush=True)


if __name__ == "__main__":
    main()
