"""What the default learns from a prior, on genes that the prior does not cover."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

import grnbridge as gb
from validation.datasets import PanelSet, panel_set

# Average precision of the Inferelator 0.6.4 (BBSR on activities) by the same protocol.
INFERELATOR = {"bsubtilis": 0.2828, "ecoli": 0.2038, "yeast": 0.0432, "mhsc_string": np.nan}


class Split:
    """The genes in name order, in alternating blocks of 25, which keeps most operons on one side."""

    def __init__(self, study: PanelSet) -> None:
        genes = np.sort(study.x.columns.to_numpy(str))
        inside = np.arange(len(genes)) // 25 % 2 == 0
        self.study, self.covered, self.new = study, genes[inside], genes[~inside]
        self.prior = study.gold.edges.loc[study.gold.edges["target"].isin(self.covered), ["source", "target"]]
        self._given = pd.MultiIndex.from_product([study.regulators, self.covered], names=["source", "target"])

    def aupr(self, network: object) -> float:
        return self.study.score(network, exclude=self._given.to_frame(index=False)).aupr

    def degree(self) -> pd.DataFrame:
        counts = self.prior["source"].value_counts().rename("score").reset_index()
        return counts.merge(pd.DataFrame({"target": self.new}), how="cross")

    def false_edges(self, multiple: int, seed: int) -> pd.DataFrame:
        """From the same regulators, to genes of the prior's side."""
        sources = self.prior["source"].repeat(multiple).to_numpy()
        drawn = pd.DataFrame(
            {"source": sources, "target": np.random.default_rng(seed).choice(self.covered, len(sources))}
        )
        drawn = drawn.drop_duplicates().merge(self.study.gold.edges[["source", "target"]], how="left", indicator=True)
        return drawn.query("_merge == 'left_only' and source != target")[["source", "target"]]

    def shuffled(self, seed: int) -> pd.DataFrame:
        return self.prior.assign(target=np.random.default_rng(seed).permutation(self.prior["target"]))


def separation(network: gb.Network, true: pd.DataFrame, false: pd.DataFrame) -> float:
    """The AUROC of true against false edges."""
    a, b = (edges.merge(network.edges)["score"] for edges in (true, false))
    return mannwhitneyu(a, b).statistic / len(a) / len(b)


def new_genes(data: Path) -> pd.DataFrame:
    rows = {}
    for name, peer in INFERELATOR.items():
        split = Split(study := panel_set(data, name))
        unmeasured = study._replace(x=study.x.drop(columns=study.regulators))
        some_left = split.prior["target"].isin(unmeasured.x.columns).any()
        rows[name] = {
            "Data alone": split.aupr(study.infer()),
            "Prior degree": split.aupr(split.degree()),
            "Inferelator": peer,
            "With the prior": (ours := split.aupr(study.infer(prior=split.prior))),
            "Ratio": ours / peer,
            "No regulator measured": split.aupr(unmeasured.infer(prior=split.prior)) if some_left else np.nan,
        }
    return pd.DataFrame(rows).T


def poor_priors(data: Path) -> pd.DataFrame:
    """Means of three draws. The first two columns are multiples of the data alone, on the new genes."""
    rows = {}
    for name in INFERELATOR:
        split = Split(study := panel_set(data, name))
        plain, draws = study.infer(), []
        for seed in range(3):
            few, many = split.false_edges(1, seed), split.false_edges(5, seed)
            half_false = study.infer(prior=pd.concat([split.prior, few]))
            draws.append(
                {
                    "Five false edges for each true": split.aupr(study.infer(prior=pd.concat([split.prior, many])))
                    / split.aupr(plain),
                    "Shuffled targets": split.aupr(study.infer(prior=split.shuffled(seed))) / split.aupr(plain),
                    "True against planted, AUROC": separation(half_false, split.prior, few),
                    "The same, data alone": separation(plain, split.prior, few),
                }
            )
        rows[name] = pd.DataFrame(draws).mean()
    return pd.DataFrame(rows).T


def knockout_prior(data: Path) -> pd.DataFrame:
    study = panel_set(data, "yeast")
    prior = gb.read_prior(data / "panel" / "yeast" / "knockout_evidence.tsv.gz")
    alone = study.score(prior.edges[["source", "target", "belief"]]).aupr
    return pd.DataFrame({"Prior alone": alone, "Data alone": study.aupr(), "Both": study.aupr(prior=prior)}, ["yeast"])
