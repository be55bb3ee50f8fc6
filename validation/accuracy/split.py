"""The prior protocol: the gold edges into half of the genes are the prior, and the other genes are scored."""

import numpy as np
import pandas as pd

from validation.datasets import PanelSet


class Split:
    """The genes in name order, in alternating blocks of 25, which keeps most operons on one side."""

    def __init__(self, study: PanelSet) -> None:
        genes = np.sort(study.x.columns.to_numpy(str))
        inside = np.arange(len(genes)) // 25 % 2 == 0
        self.study, self.covered, self.new = study, genes[inside], genes[~inside]
        self.prior = study.gold.edges.loc[study.gold.edges["target"].isin(self.covered), ["source", "target"]]
        given = pd.MultiIndex.from_product([study.regulators, self.covered], names=["source", "target"])
        self.given = given.to_frame(index=False)

    def aupr(self, network: object) -> float:
        return self.study.score(network, exclude=self.given).aupr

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
