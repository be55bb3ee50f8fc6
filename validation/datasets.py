"""The benchmark data, which is not part of this project.

It is a folder with panel/, cells/, mammals/, designs/, perturbations/ and raw/.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import grnbridge as gb


class PanelSet(NamedTuple):
    x: pd.DataFrame
    gold: gb.Network
    regulators: list[str]

    def infer(self, method: str = "consensus", **options: object) -> gb.Network:
        return gb.infer(self.x, method, regulators=self.regulators, **options)

    def score(self, network: object, **options: object) -> gb.Scores:
        return gb.evaluate(network, self.gold, regulators=self.regulators, **options)

    def aupr(self, method: str = "consensus", **options: object) -> float:
        return self.score(self.infer(method, **options)).aupr


def geometric_mean(values: pd.Series | pd.DataFrame) -> float | pd.Series:
    return np.exp(np.log(values).mean())


def with_mean(rows: dict[str, dict[str, float]]) -> pd.DataFrame:
    table = pd.DataFrame(rows).T
    table.loc["geometric mean"] = geometric_mean(table)
    return table


def folder_of(data: Path, name: str) -> Path:
    return next(data.glob(f"*/{name}/gold.tsv")).parent


def design_of(data: Path, name: str) -> pd.DataFrame:
    return gb.read_design(folder_of(data, name) / "samples.tsv")


def panel_set(data: Path, name: str) -> PanelSet:
    folder = folder_of(data, name)
    x = gb.read_expression(folder / "expression.tsv.gz", "rows")
    gold = gb.Network(gb.read_network(folder / "gold.tsv").edges, tuple(x.columns))
    return PanelSet(x, gold, gb.read_regulators(folder / "regulators.txt"))


def markdown(table: pd.DataFrame, digits: int | None = 3) -> str:
    """Without `digits`, small numbers get four decimals and the others two."""

    def text(cell: object, column: object) -> str:
        if not isinstance(cell, float):
            return str(cell)
        small = pd.to_numeric(table[column], errors="coerce").abs().median() < 0.7
        return "" if np.isnan(cell) else f"{cell:.{digits or (4 if small else 2)}f}"

    rows = [[table.index.name or "", *map(str, table.columns)], ["---", *["--:"] * table.shape[1]]]
    rows += [[str(label), *map(text, cells, table.columns)] for label, *cells in table.itertuples()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows) + "\n"
