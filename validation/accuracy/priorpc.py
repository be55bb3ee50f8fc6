"""PriorPC with a regulator list: alone, and as the judge of a prior that is half false."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from validation.accuracy.ranking import bulk_sets
from validation.datasets import PanelSet, panel_set

PAIR = ["source", "target"]


def half_false(study: PanelSet, count: int | None, seed: int) -> pd.DataFrame:
    """`count` true edges, or all, and for each a planted one from the same regulator to a gene it does not regulate."""
    random, gold = np.random.default_rng(seed), study.gold.edges[PAIR].query("source != target")
    true, planted = gold.sample(count or len(gold), random_state=seed), []
    for source, size in true.groupby("source").size().items():
        free = study.x.columns.difference([source, *gold["target"][gold["source"] == source]])
        planted += [(source, target) for target in random.choice(free, size, replace=False)]
    return pd.concat([true.assign(true=True), pd.DataFrame(planted, columns=PAIR).assign(true=False)])


def _looked_up(prior: pd.DataFrame, edges: pd.DataFrame) -> pd.DataFrame:
    """The prior's pairs with their edges; an undirected edge counts both ways."""
    back = edges[~edges["directed"]].rename(columns={"source": "target", "target": "source"})
    return prior.merge(pd.concat([edges, back]), "left", PAIR)


def _auroc(judged: pd.DataFrame) -> float:
    true, planted = (judged["score"].fillna(-1)[judged["true"] == kind] for kind in (True, False))
    return mannwhitneyu(true, planted).statistic / (len(true) * len(planted))


def priorpc_alone(data: Path) -> pd.DataFrame:
    """AUPR without a prior."""
    methods = {"Pearson": "relevance", "PC-lite": "pc_lite", "PriorPC": "priorpc"}
    rows = {
        name: {label: study.aupr(method) for label, method in methods.items()}
        for name, study in bulk_sets(data).items()
    }
    return pd.DataFrame(rows).T


def _judged(study: PanelSet, prior: pd.DataFrame, pearson: pd.DataFrame) -> dict[str, float]:
    network = study.infer("priorpc", prior=prior[PAIR])
    judged = _looked_up(prior, network.edges)
    supported = (judged["support"] == "both").groupby(judged["true"]).mean()
    return {
        "AUROC, Pearson": _auroc(_looked_up(prior, pearson)),
        "AUROC, PriorPC": _auroc(judged),
        "True, supported": supported[True],
        "Planted, supported": supported[False],
        "AUPR, prior alone": study.score(prior[PAIR].assign(score=1.0)).aupr,
        "AUPR, PriorPC": study.score(network).aupr,
    }


def priorpc_half_false(data: Path) -> pd.DataFrame:
    """AUROC of true against planted edges, the shares that the data support, and AUPR; means of three priors."""
    rows = {}
    for name in ("ecoli", "bsubtilis", "yeast"):
        study = panel_set(data, name)
        pearson = study.infer("relevance").edges
        for count in (500, None):
            draws = [_judged(study, half_false(study, count, seed), pearson) for seed in range(3)]
            rows[f"{name}, {count or 'all'} true edges"] = pd.DataFrame(draws).mean()
    return pd.DataFrame(rows).T
