"""What the report says in words: the data, the method, and how far to trust the list."""

from pathlib import PurePath
from typing import Any

import numpy as np

from grnbridge.analysis.scores import Scores
from grnbridge.core.experiment import GENES_LEFT_OUT, SAMPLES_LEFT_OUT, TRANSFORMS
from grnbridge.core.network import Network
from grnbridge.errors import some

_MEANINGS = {
    ("consensus",): "It combines several kinds of evidence that a regulator explains a gene. A higher score is more "
    "evidence, and not a larger effect.",
    ("relevance",): "A score is how closely two genes vary together, directly or through other genes.",
    ("ggm", "mpdc", "pdcor"): "A score is the dependence of two genes that is left once all others are accounted for.",
    ("clr",): "A score is how far the dependence of two genes stands out from what is usual for each of them.",
    ("aracne",): "A score is the dependence of two genes. The weakest edge of each triangle is dropped as indirect.",
    ("mrnet",): "A score is what one gene tells about another, less what better partners already tell.",
    ("pc", "opc", "pc_lite", "opc_lite"): "It drops an edge when other genes explain it. A score is the weakest test "
    "that the edge passed.",
    ("pc_mpdc",): "It drops an edge when other genes explain it. A score is how often the edge stays as the test "
    "gets stricter.",
    ("priorpc",): "It drops an edge when other genes explain it. A score joins the prior belief with the data's fit.",
    ("hill_climb", "mmhc", "ges"): "It searches for the network that fits best. A score is the fit lost without the "
    "edge.",
}
_TERMS = {
    "noise_share": "The share of the correlations that would be noise in 100 samples. Near 1, few genes are related.",
    "predicted_share": "How much of a gene's variation the regulators predict in new samples.",
    "nonlinear_share": "The weight of dependence that is not a straight line, from 0 to 1.",
    "repression_weight": "How much a negative link counts beside a positive one of the same size.",
    "prior_z": "How far the prior agrees with the data, in standard deviations above chance.",
    "prior_ridge": "How strongly the fit that learns from the prior is held back, against overfitting.",
    "data_weight": "How much the evidence from the data counts beside the prior; 1 is the least.",
    "time_weight": "How much the time series count; at 0 they change nothing.",
    "n_perturbed": "How many perturbed genes gave evidence.",
}


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def genes_left_out(network: Network) -> dict[str, str]:
    """The reason for each gene that was in the data, but not used."""
    return {gene: reason for key, reason in GENES_LEFT_OUT.items() for gene in network.details.get(key, ())}


def data_facts(network: Network) -> dict[str, str]:
    details, unused = network.details, genes_left_out(network)
    read = str(details.get("read") or "")
    for file in network.inputs:
        read = read.replace(file, PurePath(file).name)
    used = _counted(sum(gene not in unused for gene in network.genes), "gene")
    if "n_samples" in details:
        used += f" x {_counted(details['n_samples'], 'sample')}"
    regulators = [gene for gene in network.regulators or () if gene not in unused]
    facts = {
        "Files": ", ".join(dict.fromkeys(PurePath(file).name for file in network.inputs)),
        "Read as": read,
        "Values": (f"They look like {details['values']}, and were " if "values" in details else "They were ")
        + f"{TRANSFORMS[details['transform']]}."
        if details.get("transform") in TRANSFORMS
        else "",
        "Left out": "\n".join(
            f"{_counted(len(details[key]), noun)} ({reason}): {some(details[key])}"
            for noun, reasons in (("gene", GENES_LEFT_OUT), ("sample", SAMPLES_LEFT_OUT))
            for key, reason in reasons.items()
            if details.get(key)
        ),
        "Used": used,
        "Organism": details.get("organism", ""),
        "Default regulators": details.get("default_regulators", ""),
        "Design": "\n".join(f"{role}: {_listed(facts)}" for role, facts in details.get("design", {}).items()),
        "Regulators": f"{len(regulators):,}: {some(regulators)}" if regulators else "no list; any gene may regulate",
        "Prior": f"It has the weight {details['prior_weight']:.3g}; at 0 it would change nothing."
        if isinstance(details.get("prior_weight"), int | float)
        else "",
        "Edges": f"{len(network):,}",
    }
    return {label: text for label, text in facts.items() if text}


def _listed(values: dict[str, Any]) -> str:
    return ", ".join(
        f"{name} = {f'{value:.3g}' if isinstance(value, float) else value}"
        for name, value in values.items()
        if value is not None
    )


def method_facts(network: Network) -> dict[str, str]:
    if not network.method:
        return {"Method": "Not on record. A higher score is taken as a better edge."}
    meaning = next((text for names, text in _MEANINGS.items() if network.method in names), "")
    if network.options.get("bootstraps"):
        meaning += f" The scores sum up {network.options['bootstraps']:,} runs on resampled data."
    told = {"read", "values", "transform", "samples_are", "n_samples", "n_significant", "n_tests", "design"}
    told |= {"prior_weight", "signature", "organism", "default_regulators", *GENES_LEFT_OUT, *SAMPLES_LEFT_OUT}
    facts = {
        "Method": f"{network.method}. {meaning}",
        "Options": _listed(network.options | {"seed": network.seed, "grnbridge": network.version}),
        "Estimated": _listed({name: value for name, value in network.details.items() if name not in told}),
    }
    return {label: text for label, text in facts.items() if text}


def terms(network: Network) -> dict[str, str]:
    """What the estimates in `method_facts` mean."""
    return {name: text for name, text in _TERMS.items() if name in network.details}


def passing(network: Network) -> dict[float, int]:
    """How many listed edges pass each false discovery rate; empty without q-values."""
    if "q_value" not in network.edges:
        return {}
    return {rate: int((network.edges["q_value"] <= rate).sum()) for rate in (0.01, 0.05)}


def precisions(scores: Scores) -> dict[int, float]:
    """The known share of the best 100 and 1,000 scored edges, or of all if there are fewer. Ties share their hits."""
    listed, curve = scores.tp + scores.fp, scores.curve
    called, hits = np.append(0, curve["tp"] + curve["fp"]), np.append(0, curve["tp"])
    return {n: float(np.interp(n, called, hits)) / n for n in (min(100, listed), min(1000, listed)) if n}
