"""What the chapters share: the record of a run, its figures, and the thesis's data sets."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

import grnbridge as gb
from validation.datasets import markdown, panel_set

Methods = Callable[[pd.DataFrame], dict[str, gb.Network]]
# The thesis takes its values as given.
infer = partial(gb.infer, transform="none")


@dataclass
class Run:
    data: Path | None
    output: Path
    repeats: int
    claims: list[tuple[str, str, str]] = field(default_factory=list)

    def claim(self, text: str, measured: str, holds: bool) -> None:
        self.claims.append((text, measured, "yes" if holds else "**no**"))

    def table(self, name: str, table: pd.DataFrame) -> None:
        (self.output / f"{name}.md").write_text(markdown(table))

    def lines(self, name: str, rows: pd.DataFrame, along: str, panels: str, lines: str = "method") -> None:
        """Save the rows, and plot their mean AUPR and AUROC with one column of panels per value of `panels`."""
        rows.to_csv(self.output / f"{name}.csv", index=False)
        figure = Figure((3.6 * rows[panels].nunique() + 1, 6), layout="constrained")
        grid = figure.subplots(2, rows[panels].nunique(), squeeze=False)
        for column, (title, part) in zip(grid.T, rows.groupby(panels, sort=False), strict=True):
            for axes, area in zip(column, ("aupr", "auroc"), strict=True):
                means = part.pivot_table(area, along, lines)
                means.plot(
                    ax=axes, marker=".", legend=False, logx=along == "samples", title=str(title), ylabel=area.upper()
                )
        figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside right upper", title=lines)
        figure.savefig(self.output / f"{name}.png", dpi=110)

    def curves(self, name: str, scores: dict[str, dict[str, gb.Scores]]) -> pd.DataFrame:
        """Plot ROC and precision-recall curves, one row per data set. Returns AUPR, data sets x methods."""
        figure = Figure((10, 3.2 * len(scores)), layout="constrained")
        for (roc, pr), (title, methods) in zip(
            figure.subplots(len(scores), 2, squeeze=False), scores.items(), strict=True
        ):
            for label, result in methods.items():
                result.plot((roc, pr), label)
            roc.set_title(title)
        figure.savefig(self.output / f"{name}.png", dpi=110)
        areas = pd.DataFrame(
            {title: {label: result.aupr for label, result in methods.items()} for title, methods in scores.items()}
        ).T
        self.table(name, areas)
        return areas

    def simulated(self, methods: Methods, settings: list[dict]) -> pd.DataFrame:
        rows = []
        for setting in settings:
            for seed in range(self.repeats):
                sim = gb.simulate(
                    setting["genes"], setting["samples"], margins=setting["margins"], noise=setting["noise"], seed=seed
                )
                rows += [
                    setting | {"method": name} | result.to_dict()
                    for name, result in score_all(methods, sim.expression, sim.truth).items()
                ]
        return pd.DataFrame(rows)

    def dream(self, methods: Methods) -> dict[str, dict[str, gb.Scores]]:
        return {name: score_all(methods, x, gold) for name, x, gold in dream_sets(self.data)}


def score(network: object, gold: gb.Network, **options: object) -> gb.Scores:
    # The thesis scores all pairs, also where a list of regulators was used.
    return gb.evaluate(network, gold, directed=False, regulators=gold.genes, **options)


def score_all(methods: Methods, x: pd.DataFrame, gold: gb.Network) -> dict[str, gb.Scores]:
    return {name: score(network, gold) for name, network in methods(x).items()}


def sweep(along: str, values: tuple, genes: int = 50, samples: int = 1000, margins: str = "gaussian") -> list[dict]:
    return [{"genes": genes, "samples": samples, "margins": margins, "noise": 0.0, along: value} for value in values]


def dream_sets(data: Path) -> Iterator[tuple[str, pd.DataFrame, gb.Network]]:
    raw = data / "raw"
    for size in (10, 50, 100):
        x = gb.read_expression(raw / "dream3" / f"InSilicoSize{size}-Ecoli1-null-mutants.tsv")
        yield (
            f"DREAM3, {size} genes",
            x,
            gb.read_network(raw / "dream3" / f"DREAM3GoldStandard_InSilicoSize{size}_Ecoli1.txt"),
        )
    parts = [
        gb.read_expression(raw / "dream4_size10" / f"insilico_size10_1_{kind}.tsv")
        for kind in ("knockouts", "knockdowns", "multifactorial")
    ]
    yield (
        "DREAM4, 10 genes",
        pd.concat(parts),
        gb.read_network(raw / "dream4_size10" / "DREAM4_GoldStandard_InSilico_Size10_1.tsv"),
    )
    yield "DREAM4, 100 genes", *panel_set(data, "dream4_steady")[:2]


def listing(values: pd.Series, digits: int = 2) -> str:
    return ", ".join(f"{label}: {value:.{digits}f}" for label, value in values.items())
