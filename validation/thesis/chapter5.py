"""Partial distance correlation against partial correlation."""

import pandas as pd

import grnbridge as gb
from validation.thesis.common import Run, infer, listing, score_all, sweep


def methods(x: pd.DataFrame) -> dict[str, gb.Network]:
    """As in the thesis, the distance measures are not shrunk, and pdcor conditions on the joint distance."""
    return {
        "cor": infer(x, "relevance"),
        "dcor": infer(x, "relevance", measure="dcor"),
        "pcor": infer(x, "ggm"),
        "pdcor": infer(x, "relevance", measure="pdcor_joint"),
        "mpdc": infer(x, "mpdc", shrinkage=0),
    }


def _pc_and_full(x: pd.DataFrame) -> dict[str, gb.Network]:
    return {"mpdc": infer(x, "mpdc", shrinkage=0), "PC-mpdc": infer(x, "pc_mpdc")}


def run(results: Run) -> None:
    sims = {f"{genes} genes": gb.simulate(genes, 300, noise=0.5) for genes in (10, 50)}
    results.curves("5_gaussian", {name: score_all(methods, sim.expression, sim.truth) for name, sim in sims.items()})
    sizes = results.simulated(
        methods, [each for genes in (10, 50) for each in sweep("samples", (10, 20, 50, 100, 300), genes)]
    )
    noise = results.simulated(
        methods, sweep("noise", (0.5, 1.0, 2.0), 10, 500) + sweep("noise", (0.5, 1.0, 2.0), 50, 300)
    )
    results.lines("5_samples", sizes, "samples", "genes")
    results.lines("5_noise", noise, "noise", "genes")
    low, high = (noise[noise["noise"] == level].groupby("method")["aupr"].mean() for level in (0.5, 2.0))
    results.claim("5.3.1: on Gaussian data mpdc beats pdcor", listing(low), low["mpdc"] > low["pdcor"])
    results.claim(
        "5.3.1: and matches partial correlation (within 0.05)",
        listing(low[["mpdc", "pcor"]]),
        abs(low["mpdc"] - low["pcor"]) < 0.05,
    )
    results.claim("5.4: and beats dcor", listing(low[["mpdc", "dcor"]]), low["mpdc"] > low["dcor"])
    few = sizes[sizes["samples"] <= 20].groupby("method")["aupr"].mean()
    results.claim(
        "5.3.2: with very few samples pdcor, cor and pcor beat mpdc",
        listing(few),
        few["mpdc"] < few[["pdcor", "cor", "pcor"]].min(),
    )
    results.claim("5.3.3: with much noise pcor beats mpdc", listing(high), high["pcor"] > high["mpdc"])
    sim = gb.simulate(50, 50)
    results.curves("5_pc_mpdc", {"50 genes x 50 samples": score_all(_pc_and_full, sim.expression, sim.truth)})
    both = results.simulated(_pc_and_full, sweep("samples", (50,))).groupby("method")["aupr"].mean()
    results.claim(
        "5.3.5: PC-mpdc is slightly better than full-order mpdc", listing(both), both["PC-mpdc"] > both["mpdc"]
    )
    if results.data:
        areas = results.curves("5_dream", results.dream(methods))
        lead = areas["mpdc"] - areas["pdcor"]
        results.claim("5.3.4: on every DREAM set mpdc beats pdcor", f"lead on {listing(lead)}", (lead > 0).all())
        means = areas.mean()[["mpdc", "pcor"]]
        results.claim(
            "5.3.4: there mpdc and pcor are comparable (within 0.05)",
            listing(means),
            abs(means["mpdc"] - means["pcor"]) < 0.05,
        )
