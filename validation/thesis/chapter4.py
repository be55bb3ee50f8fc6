"""PriorPC: its steps, and the weight, amount and errors of its prior."""

from itertools import product
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import grnbridge as gb
from validation.datasets import panel_set
from validation.thesis.common import Run, infer, listing, score

STEPS = ("PC", "PC-lite", "OPC", "OPC-lite", "PriorPC, weight 0", "PriorPC, weight 0.25")
TABLE_4_1 = {
    "DREAM4": ("86 / 678", "80 / 206", "86 / 676", "79 / 208", "84 / 222", "100 / 188"),
    "E. coli": ("314 / 5592", "127 / 369", "284 / 4534", "126 / 366", "146 / 469", "194 / 232"),
    "B. subtilis": ("592 / 6725", "361 / 1154", "561 / 5602", "342 / 1056", "397 / 1199", "492 / 810"),
}
# AUPR / AUROC on DREAM4, E. coli and B. subtilis, from the thesis's tables 4.2 and 4.3.
TABLES_4_2_AND_4_3 = {
    "MEN, low (thesis)": ("0.480 / 0.908", "0.201 / 0.768", "0.218 / 0.828"),
    "MEN, high (thesis)": ("0.571 / 0.912", "0.347 / 0.776", "0.369 / 0.842"),
    "BBSR, low (thesis)": ("0.440 / 0.872", "0.196 / 0.675", "0.269 / 0.791"),
    "BBSR, high (thesis)": ("0.519 / 0.860", "0.359 / 0.719", "0.394 / 0.793"),
    "PriorPC, weight 1 (thesis)": ("0.328 / 0.887", "0.413 / 0.753", "0.392 / 0.835"),
    "PriorPC, weight 0.75 (thesis)": ("0.341 / 0.885", "0.336 / 0.710", "0.303 / 0.801"),
}
THRESHOLDS = (0.001, 0.01, 0.1, 0.5, 1, 2)


class Study(NamedTuple):
    name: str
    x: pd.DataFrame
    gold: gb.Network
    candidates: int
    regulators: list[str] | None = None

    def prior(self, **options: object) -> gb.Prior:
        return gb.synthetic_prior(self.gold, **options)

    def infer(self, method: str, **options: object) -> gb.Network:
        return infer(self.x, method, regulators=self.regulators, **options)

    def priorpc(self, weight: float, prior: gb.Prior | None, **options: object) -> gb.Network:
        return self.infer("priorpc", prior=prior, prior_weight=weight, n_candidates=self.candidates, **options)

    def lite(self, method: str = "pc_lite", **options: object) -> gb.Network:
        return self.infer(method, n_candidates=self.candidates, **options)

    def row(self, network: object, **labels: object) -> dict:
        return {"set": self.name, **labels, **score(network, self.gold).to_dict()}


def counts(scores: gb.Scores) -> str:
    return f"{scores.tp} / {scores.fp}"


def steps(results: Run, studies: list[Study]) -> None:
    table, f1 = {}, {}
    for study in studies:
        networks = {"PC-lite": study.lite(), "OPC-lite": study.lite("opc_lite")}
        networks |= {
            f"PriorPC, weight {weight}": study.priorpc(weight, study.prior(), bootstraps=0) for weight in (0, 0.25)
        }
        networks |= {"PC": study.infer("opc", variant="original"), "OPC": study.infer("opc")}
        scores = {name: score(network, study.gold) for name, network in networks.items()}
        if study.name in TABLE_4_1:
            table[f"{study.name}, thesis"] = TABLE_4_1[study.name]
        table[study.name] = [counts(scores[step]) for step in STEPS]
        f1[study.name] = {name: result.f1 for name, result in scores.items()}
    results.table("4_table_1", pd.DataFrame(table, STEPS))
    f1 = pd.DataFrame(f1)
    gain = f1.loc["PC-lite"] - f1.loc["PC"]
    results.claim("4.3.2: dropping the worst pairs first raises F1", f"gain in {listing(gain)}", (gain > 0).all())
    gain = f1.loc["PriorPC, weight 0.25"] - f1.loc["PriorPC, weight 0"]
    results.claim("4.3.2: a true prior at weight 0.25 raises it further", f"gain in {listing(gain)}", (gain > 0).all())


def weight_and_amount(results: Run, studies: list[Study], baseline: pd.DataFrame) -> None:
    weights = pd.DataFrame(
        study.row(study.priorpc(weight, prior), weight=weight, method="PriorPC")
        for study in studies
        for prior in [study.prior()]
        for weight in (0, 0.25, 0.5, 1)
    )
    results.lines(
        "4_weight",
        pd.concat(
            [
                weights,
                weights.assign(
                    method="PC-lite", **{area: weights["set"].map(baseline[area]) for area in ("aupr", "auroc")}
                ),
            ]
        ),
        "weight",
        "set",
    )
    by_weight = weights.pivot_table("aupr", "weight", "set")
    results.claim(
        "4.3.3: with a true prior, more weight is better",
        listing(by_weight.mean(axis=1)),
        by_weight.mean(axis=1).is_monotonic_increasing,
    )
    rows, neutral = [], []
    for study, share in product(studies, (0.05, 0.4, 0.8)):
        prior = study.prior(share=share)
        network = study.priorpc(1, prior)
        rows += [
            study.row(network, share=share, method="PriorPC"),
            study.row(prior.edges.query("belief > 0.5").iloc[:, :3], share=share, method="prior alone"),
        ]
        for method, ranked in (("PriorPC", network), ("PC-lite", baseline["network"][study.name])):
            neutral.append(
                {
                    "set": study.name,
                    "share": share,
                    "method": method,
                    **score(ranked, study.gold, exclude=prior).to_dict(),
                }
            )
    amounts, neutral = pd.DataFrame(rows), pd.DataFrame(neutral)
    results.lines("4_amount", amounts, "share", "set")
    results.lines("4_neutral_edges", neutral, "share", "set")
    by_share = amounts.pivot_table("aupr", "share", "method")
    results.claim(
        "4.3.4: more prior is better",
        f"{listing(by_share['PriorPC'])}; the prior alone {listing(by_share['prior alone'])}",
        by_share["PriorPC"].is_monotonic_increasing,
    )
    ratio = neutral.pivot_table("aupr", "set", "method").pipe(lambda areas: areas["PriorPC"] / areas["PC-lite"])
    results.claim(
        "4.3.5: pairs without a prior do not suffer (within 10% of PC-lite)",
        f"ratio {listing(ratio)}",
        (ratio > 0.9).all(),
    )


def errors(results: Run, studies: list[Study], baseline: pd.DataFrame) -> None:
    noisy, flipped = [], []
    for study in studies:
        for noise in (0.05, 0.15, 0.25):
            prior = study.prior(noise=noise)
            noisy += [study.row(study.priorpc(weight, prior), noise=noise, weight=weight) for weight in (0.25, 1)]
        for ratio in (1, 5, 10):
            prior = study.prior(share=0.5, edges_only=True, flipped=ratio * len(study.gold) // 2)
            flipped += [study.row(study.priorpc(weight, prior), ratio=ratio, weight=weight) for weight in (0.25, 1)]
    for name, rows, along, level, text in (
        ("4_noise", noisy, "noise", 0.15, "4.3.6: PriorPC beats PC-lite up to a prior noise of 0.15"),
        ("4_flipped", flipped, "ratio", 5, "4.3.6: and up to five false priors for each true one"),
    ):
        table = pd.DataFrame(rows)
        results.lines(name, table, along, "set", "weight")
        at_level = table[table[along] == level].pivot_table("aupr", "set", "weight").div(baseline["aupr"], axis=0)
        results.claim(
            text,
            "; ".join(f"ratio at weight {weight}, {listing(at_level[weight])}" for weight in at_level),
            (at_level > 1).all(axis=None),
        )


def against_regressions(results: Run, studies: list[Study]) -> None:
    table = pd.DataFrame(TABLES_4_2_AND_4_3, list(TABLE_4_1)).T
    for study in studies:
        prior = study.prior(share=0.5, edges_only=True)
        networks = {f"PriorPC, weight {weight}": study.priorpc(weight, prior) for weight in (1, 0.75)}
        frequencies = networks["PriorPC, weight 1"].edges.assign(score=lambda edges: edges["frequency"])
        networks["PriorPC, weight 1, by frequency"] = frequencies
        for name, network in (networks | {"The prior alone": prior.edges.iloc[:, :3]}).items():
            scores = score(network, study.gold)
            table.loc[name, study.name] = f"{scores.aupr:.3f} / {scores.auroc:.3f}"
    results.table("4_tables_2_and_3", table)
    means = table.map(lambda cell: float(cell.split()[0])).mean(axis=1)[
        ["MEN, high (thesis)", "BBSR, high (thesis)", "PriorPC, weight 1", "The prior alone"]
    ]
    results.claim(
        "4.3.7: on average PriorPC matches MEN and BBSR (within 0.05)",
        listing(means),
        means.iloc[2] > means.iloc[:2].max() - 0.05,
    )


def thresholds(results: Run, study: Study) -> None:
    """Each method ranks an edge by how many of the thresholds keep it."""
    prior = study.prior()
    runs = {
        # At the smallest thresholds the full graph stays nearly complete, so PC stops at order 3.
        "PC": lambda cut: study.infer("opc", variant="original", threshold=cut, max_order=5 if cut >= 0.1 else 3),
        "PC-lite": lambda cut: study.lite(threshold=cut),
        **{
            f"PriorPC, weight {weight}": lambda cut, weight=weight: study.priorpc(
                weight, prior, threshold=cut, bootstraps=0
            )
            for weight in (0, 0.25, 1)
        },
    }
    scores = {}
    for name, fit in runs.items():
        kept = pd.concat([fit(cut).edges for cut in THRESHOLDS]).groupby(["source", "target"]).size()
        scores[name] = score(kept.rename("score").reset_index().assign(directed=False), study.gold)
    areas = results.curves("4_thresholds", {study.name: scores}).iloc[0]
    results.claim("4.3.8: across thresholds, PC-lite and PriorPC beat PC", listing(areas), areas.idxmin() == "PC")


def real_studies(data: Path) -> list[Study]:
    dream4, ecoli, subtilis = (panel_set(data, name) for name in ("dream4_steady", "ecoli", "bsubtilis"))
    meta = pd.read_csv(data / "raw" / "greenfield2013_bsubtilis" / "meta_data.tsv", sep="\t")
    steady = subtilis.x[subtilis.x.index.isin(meta.loc[~meta["isTs"], "condName"])]
    return [
        Study("DREAM4", dream4.x, dream4.gold, 600),
        Study("E. coli", ecoli.x, ecoli.gold, 7000, ecoli.regulators),
        Study("B. subtilis", steady, subtilis.gold, 7000, subtilis.regulators),
    ]


def run(results: Run) -> None:
    if results.data:
        studies = real_studies(results.data)
        against_regressions(results, studies)
    else:
        sim = gb.simulate(100, 200, n_edges=170, model="structural", noise=2.0)
        studies = [Study("simulated", sim.expression, sim.truth, 600)]
    networks = {study.name: study.lite(bootstraps=20) for study in studies}
    baseline = (
        pd.DataFrame([study.row(networks[study.name]) for study in studies])
        .set_index("set")
        .assign(network=pd.Series(networks))
    )
    steps(results, studies)
    weight_and_amount(results, studies, baseline)
    errors(results, studies, baseline)
    thresholds(results, studies[0])
