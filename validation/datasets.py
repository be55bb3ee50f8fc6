"""The benchmark data, which is not part of this project: a folder with panel/ and raw/."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

import grnbridge as gb

# The average precision of GENIE3, GRNBoost2 (arboreto 0.1.6) and PORTIA (0.0.21) that comes with the panel.
PEERS = {
    "dream4_multifactorial_1": (0.1608, 0.1385, 0.1386),
    "dream4_multifactorial_2": (0.1520, 0.1325, 0.1477),
    "dream4_multifactorial_3": (0.2384, 0.1929, 0.2318),
    "ecoli": (0.0860, 0.0605, 0.0862),
    "bsubtilis": (0.1421, 0.1064, 0.1270),
    "yeast": (0.0201, 0.0190, 0.0203),
    "mdc_single_cell": (0.0490, 0.0469, 0.0484),
}


class PanelSet(NamedTuple):
    x: pd.DataFrame
    gold: gb.Network
    regulators: list[str]

    def infer(self, method: str = "consensus", **options: object) -> gb.Network:
        return gb.infer(self.x, method, regulators=self.regulators, **options)

    def score(self, network: object, **options: object) -> gb.Scores:
        return gb.evaluate(network, self.gold, regulators=self.regulators, **options)


def panel_set(data: Path, name: str) -> PanelSet:
    folder = data / "panel" / name
    x = gb.read_expression(folder / "expression.tsv.gz")
    gold = gb.Network(gb.read_network(folder / "gold.tsv").edges, tuple(x.columns))
    return PanelSet(x, gold, gb.read_regulators(folder / "regulators.txt"))


def markdown(table: pd.DataFrame, digits: int = 3) -> str:
    rows = [[table.index.name or "", *map(str, table.columns)], ["---", *["--:"] * table.shape[1]]]
    for label, *cells in table.itertuples():
        rows.append([str(label), *(f"{cell:.{digits}f}" if isinstance(cell, float) else str(cell) for cell in cells)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows) + "\n"
