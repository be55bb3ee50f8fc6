"""What the default learns from a prior."""

from pathlib import Path

import pandas as pd
from scipy.stats import mannwhitneyu

import grnbridge as gb
from validation.accuracy.baselines import percentile_within
from validation.accuracy.comparison import compared, with_means
from validation.accuracy.published import EARLIER_WITH_PRIOR, INFERELATOR
from validation.accuracy.split import Split
from validation.accuracy.trials import TISSUES, Trial, trials_of, with_prior
from validation.datasets import PanelSet, design_of, folder_of, panel_set


def separation(network: gb.Network, true: pd.DataFrame, false: pd.DataFrame) -> float:
    """The AUROC of true against false edges."""
    a, b = (edges.merge(network.edges)["score"] for edges in (true, false))
    return mannwhitneyu(a, b).statistic / len(a) / len(b)


def _by_the_protocol(data: Path, trial: Trial) -> dict[str, float]:
    split = Split(study := panel_set(data, trial.name))
    alone, both, degree = study.infer(), study.infer(prior=split.prior), split.aupr(split.degree())
    return {
        "Prior degree": degree,
        "Data alone": split.aupr(alone),
        **compared(data, trial, {"degree": degree}, EARLIER_WITH_PRIOR),
        "Percentile": percentile_within(study, both, split.new),
        "Percentile, data alone": percentile_within(study, alone, split.new),
    }


def prior_protocol(data: Path) -> pd.DataFrame:
    return with_means({trial: _by_the_protocol(data, trial) for trial in trials_of(with_prior)})


def new_genes(data: Path) -> pd.DataFrame:
    """The microbes by the same protocol, beside the Inferelator, and with the regulators' own values removed."""
    rows = {}
    for name, peer in INFERELATOR.items():
        split = Split(study := panel_set(data, name))
        unmeasured = study._replace(x=study.x.drop(columns=study.regulators))
        rows[name] = {
            "Data alone": split.aupr(study.infer()),
            "Prior degree": split.aupr(split.degree()),
            "Inferelator": peer,
            "With the prior": (ours := split.aupr(study.infer(prior=split.prior))),
            "Ratio": ours / peer,
            "No regulator measured": split.aupr(unmeasured.infer(prior=split.prior)),
        }
    return pd.DataFrame(rows).T


def poor_priors(data: Path) -> pd.DataFrame:
    """Means of three draws. The first two columns are multiples of the data alone, on the new genes."""
    rows = {}
    for name in (*INFERELATOR, "mhsc_string"):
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


def _with_and_without(study: PanelSet, prior: gb.Prior, **options: object) -> dict[str, float]:
    return {
        "Prior alone": study.score(prior.edges[["source", "target", "belief"]]).aupr,
        "Data alone": study.aupr(**options),
        "Both": study.aupr(prior=prior, **options),
    }


def real_priors(data: Path) -> pd.DataFrame:
    """Priors that are independent of the gold standard, scored on all pairs."""
    knockouts = gb.read_prior(folder_of(data, "yeast") / "knockout_evidence.tsv.gz")
    rows = {"yeast, knockouts": _with_and_without(panel_set(data, "yeast"), knockouts)}
    for name in TISSUES:
        bound = gb.read_prior(folder_of(data, name) / "prior.tsv")
        rows[f"{name}, ChIP-seq"] = _with_and_without(panel_set(data, name), bound)
    name = "yeast_deletions"
    motifs = gb.read_prior(folder_of(data, name) / "prior.tsv", kind="score")
    rows[f"{name}, motifs"] = _with_and_without(panel_set(data, name), motifs, design=design_of(data, name))
    return pd.DataFrame(rows).T
