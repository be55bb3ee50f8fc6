"""Relevance networks and graphical models against sample size and noise."""

import numpy as np
import pandas as pd

import grnbridge as gb
from grnbridge.compat import minet
from validation.thesis.common import Run, infer, listing, sweep

MEASURES = ("pearson", "spearman", "mi", "dcor", "hhg", "mic")
PRUNING = {"relevance": lambda matrix: matrix, "clr": minet.clr, "aracne": minet.aracne, "mrnet": minet.mrnet}
SIZES, NOISE = (10, 20, 50, 100, 350, 1000), (0.5, 1.0, 2.0)


def _as_network(matrix: pd.DataFrame) -> gb.Network:
    source, target = np.triu_indices(len(matrix), 1)
    edges = {"source": matrix.index[source], "target": matrix.index[target], "score": matrix.to_numpy()[source, target]}
    return gb.Network(pd.DataFrame(edges).assign(directed=False))


def methods(x: pd.DataFrame) -> dict[str, gb.Network]:
    """Each measure is computed once and pruned in every way."""
    networks = {"ggm shrinkage": infer(x, "ggm"), "ggm pseudoinverse": infer(x, "ggm", shrinkage=0)}
    for measure in MEASURES:
        matrix = gb.association(x, measure).abs()
        networks |= {f"{name} {measure}": _as_network(prune(matrix)) for name, prune in PRUNING.items()}
    return networks


def run(results: Run) -> None:
    settings = [
        each
        for margins in ("gaussian", "gamma")
        for each in sweep("samples", SIZES, margins=margins) + sweep("noise", NOISE, margins=margins)
    ]
    rows = results.simulated(methods, settings)
    rows[["network", "method"]] = rows["method"].str.split(expand=True)
    for margins, part in rows.groupby("margins"):
        for name, along, chosen in (
            ("samples", "samples", part["noise"] == 0),
            ("noise", "noise", part["samples"] == 1000),
        ):
            results.lines(f"3_{name}_{margins}", part[chosen & (part["network"] != "ggm")], along, "network")
    ggm = rows[rows["network"] == "ggm"]
    results.lines("3_ggm_samples", ggm[ggm["noise"] == 0], "samples", "margins")
    results.lines("3_ggm_noise", ggm[ggm["samples"] == 1000], "noise", "margins")

    def mean(query: str, by: str | list[str]) -> pd.Series:
        return rows.query(query).groupby(by)["aupr"].mean()

    plain, ideal = "network == 'relevance'", "samples == 1000 and noise == 0"
    best = mean(f"{plain} and {ideal}", "method")
    results.claim(
        "3.3.1: with 1,000 clean samples all measures are comparable (within 0.1)", listing(best), np.ptp(best) < 0.1
    )
    pruned = mean(f"network != 'ggm' and {ideal}", "network")
    results.claim(
        "3.3.1: CLR and MRNET then improve on plain relevance",
        listing(pruned),
        min(pruned["clr"], pruned["mrnet"]) > pruned["relevance"],
    )
    margins = mean(f"{plain} and {ideal}", "margins")
    results.claim("3.3.1: non-Gaussian data do as well (within 0.1)", listing(margins), np.ptp(margins) < 0.1)
    by_size = mean(f"{plain} and noise == 0", "samples")
    results.claim("3.3.1: fewer samples are worse", listing(by_size), by_size.is_monotonic_increasing)
    few = mean("network in ['relevance', 'clr', 'mrnet'] and samples <= 20", "network")
    results.claim(
        "3.3.1: at 10 and 20 samples pruning makes no difference (within 0.05)", listing(few), np.ptp(few) < 0.05
    )
    by_noise = mean(f"{plain} and samples == 1000", "noise")
    results.claim("3.3.2: more noise is worse", listing(by_noise), by_noise.is_monotonic_decreasing)
    noisy = mean(f"{plain} and noise == 1", "method")
    results.claim("3.3.2: MIC suffers most from noise (sd 1)", listing(noisy), noisy.idxmin() == "mic")
    both = mean(f"network == 'ggm' and {ideal}", "method")
    results.claim("3.4.1: with 1,000 samples both graphical models are near 1", listing(both), both.min() > 0.95)
    scarce = mean("network == 'ggm' and samples <= 50", "method")
    results.claim(
        "3.4.1: with few samples shrinkage beats the pseudoinverse", listing(scarce), scarce.idxmax() == "shrinkage"
    )
    robust = mean("method == 'shrinkage' and samples == 1000", "noise")
    results.claim(
        "3.4.2: noise has little effect on them (under 0.1 up to sd 1)", listing(robust), robust[0] - robust[1] < 0.1
    )
    if results.data:
        scores = results.dream(lambda x: {measure: infer(x, "relevance", measure=measure) for measure in MEASURES})
        areas = results.curves("3_dream", scores).mean()
        results.claim(
            "3.3.3: on DREAM, correlation and dcor are best",
            listing(areas),
            set(areas.nlargest(2).index) == {"pearson", "dcor"},
        )
        roc = pd.Series({name: methods["mic"].auroc for name, methods in scores.items()})
        results.claim(
            "3.3.3: there MIC is worst, and no better than random",
            f"mean AUROC {roc.mean():.2f}",
            areas.idxmin() == "mic" and roc.mean() < 0.55,
        )
