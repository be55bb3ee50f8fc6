"""`infer`: check the input, run a method, and label its edges."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from grnbridge.choices import Duplicates, Missing, Organism, Transform, Values
from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges, best, name_the_evidence, ranked
from grnbridge.core.experiment import Experiment
from grnbridge.core.names import as_names, changed_names, log, name_order
from grnbridge.core.network import Network, with_symbol_columns
from grnbridge.core.prior import UNKNOWN, Beliefs, in_own_names, match_prior
from grnbridge.errors import InputError, some
from grnbridge.genes.housekeeping import warn_if_housekeeping_leads
from grnbridge.measures.edge_values import pair_correlations
from grnbridge.measures.table import listing, measures_help
from grnbridge.methods import prior_support
from grnbridge.methods.bagging import pool, resampled_fits
from grnbridge.methods.plan import Plan
from grnbridge.methods.table import DEFAULT_METHOD, MethodName, methods_help
from grnbridge.preparation.covariates import check_perturbations
from grnbridge.preparation.prepare import as_experiment
from grnbridge.preparation.regulators import default_regulators, with_regulators
from grnbridge.runtime import gpu
from grnbridge.runtime.tasks import current, execution
from grnbridge.version import __version__


def _edge_frame(edges: Edges, data: Dataset, prior: Beliefs | None, ordered_pairs: bool) -> pd.DataFrame:
    # A regulator list directs every edge whose other end is no regulator.
    directed = edges.columns.pop("directed", False) | (edges.target >= data.n_regulators)
    if "sign" not in edges.columns:
        correlations = pair_correlations(data, edges.source, edges.target)
        edges.columns["sign"] = (np.sign(correlations) * (np.abs(correlations) > 1e-14)).astype(np.int8)
    edges.columns = {"directed": directed, "sign": edges.columns.pop("sign"), **edges.columns}
    if prior:
        prior_support.mark_support(edges, prior, data.n_genes, ordered_pairs)
    name_the_evidence(edges)
    edges = ranked(edges, data)
    names = {"source": data.genes.take(edges.source), "target": data.genes.take(edges.target)}
    return pd.DataFrame({**names, "score": edges.score, **edges.columns}, copy=False)


def _for_the_record(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [_for_the_record(item) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    return getattr(value, "__qualname__", None) or str(value).partition("\n")[0]


def _stand_ins(plan: Plan, experiment: Experiment, regulators: pd.Index | None) -> list[str]:
    """The genes that can be sources without values: the perturbed ones, and those with a known, measured target."""
    design, found = experiment.data.design, []
    if plan.method.uses_design:
        check_perturbations(design)
        found += (perturbed := design.perturbations().genes).tolist()
        if regulators is not None and len(unlisted := perturbed.difference(regulators)):
            log.info(f"{len(unlisted):,} perturbed genes are no sources, as the regulators lack them: {some(unlisted)}")
    elif design.time is not None or design.perturbed is not None:
        log.info(f"Only the method {DEFAULT_METHOD} uses time, and only it and ges use perturbations")
    if plan.prior is not None and plan.method.unmeasured_sources:
        known = plan.prior.edges
        sources = known["source"][known["target"].isin(experiment.data.genes) & (known["belief"] > UNKNOWN)].unique()
        found += list(sources[~experiment.gene_names.is_foreign(sources)])
    return found


def _fitted(plan: Plan, data: Dataset, settings: dict[str, Any]) -> Edges:
    if not plan.n_runs:
        return plan.method.fit(data, plan.top, **settings)
    if not plan.portable and current().checkpoint:
        raise InputError("A checkpoint cannot tell whether your test function has changed; run without one.")
    # An edge just short of the top in one run may belong there overall.
    fit = partial(plan.method.fit, top=plan.top and 4 * plan.top, **settings)
    serial = not plan.portable or data.device != "cpu"
    fits = resampled_fits(fit, data, plan.n_runs, plan.subsample, plan.seed, serial)
    edges = pool(fits, plan.n_runs, data.n_genes, plan.method.selects, plan.method.ordered_pairs)
    # Like the q-values that it counts, this belongs to one pass.
    edges.details.pop("n_significant", None)
    return edges


def _network(plan: Plan, experiment: Experiment, regulators: pd.Index | None, device: str) -> Network:
    names, is_listed = experiment.gene_names, regulators is not None
    if regulators is not None:
        regulators = names.match(regulators, "regulators")
    if plan.prior is not None:
        plan = plan._replace(settings=plan.settings | {"prior": in_own_names(plan.prior, names)})
    stand_ins = _stand_ins(plan, experiment, regulators)
    if regulators is None and plan.name == DEFAULT_METHOD:
        regulators = default_regulators(experiment, stand_ins)
    data = replace(with_regulators(experiment, regulators, stand_ins), device=device)
    if plan.prior is not None and plan.method.unmeasured_sources and plan.settings["prior_weight"]:
        data = data.with_unmeasured(
            pd.Index(experiment.left_out["rare_genes"], data.genes.dtype).difference(data.genes)
        )
    settings, weighed = dict(plan.settings), {}
    if plan.prior is not None:
        settings["prior"] = match_prior(plan.prior, data, data.design.names)
        weighed = prior_support.settle_weight(settings, data, plan.method)
    edges = _fitted(plan, data, settings)
    details: dict[str, Any] = experiment.details() | edges.details | weighed
    if plan.prior is not None and plan.settings["prior_weight"] == "auto":
        prior_support.report_weight(details)
    genes = experiment.genes.union(data.genes, sort=False)
    shared = {"top": plan.top, "bootstraps": plan.n_runs, "subsample": plan.subsample}
    table = _edge_frame(best(edges, plan.top, data), data, settings.get("prior"), plan.method.ordered_pairs)
    if is_listed:
        warn_if_housekeeping_leads(table, names)
    elif regulators is not None:
        details["default_regulators"] = f"{names.organism} transcription factors"
    symbols = changed_names(genes, names.symbols(genes))
    return Network(
        with_symbol_columns(table, symbols),
        genes=tuple(genes[name_order(genes)].tolist()),
        regulators=None if regulators is None else tuple(data.genes[: data.n_regulators].tolist()),
        method=plan.name,
        options={
            name: _for_the_record(value) for name, value in {**plan.settings, **shared, **experiment.options}.items()
        },
        seed=plan.seed,
        version=__version__,
        separating_sets=details.pop("separating_sets", None),
        details=details,
        inputs=tuple(filter(None, (*experiment.inputs, getattr(plan.prior, "file", None)))),
        origin=experiment,
        symbols=symbols,
    )


@listing(f"The methods:\n\n{methods_help()}\n\nThe measures:\n\n{measures_help()}")
def infer(
    x: Any,
    method: MethodName = DEFAULT_METHOD,
    *,
    regulators: Iterable[object] | None = None,
    prior: Any = None,
    top: int | None = None,
    values: Values | None = None,
    layer: str | None = None,
    design: pd.DataFrame | None = None,
    time: str | None = None,
    series: str | None = None,
    perturbed: str | None = None,
    controls: str | Iterable[str] | None = None,
    covariates: str | Iterable[str] | None = None,
    organism: Organism | None = None,
    transform: Transform = "auto",
    bootstraps: int | None = None,
    subsample: float | None = None,
    seed: int = 0,
    missing: Missing = "error",
    duplicates: Duplicates = "error",
    threads: int | None = None,
    progress: bool = False,
    scheduler: str | None = None,
    checkpoint: str | Path | None = None,
    device: Literal["cpu", "cuda"] = "cpu",
    **options: Any,
) -> Network:
    """Infer a ranked gene network.

    Parameters
    ----------
    x : Experiment; or DataFrame, array, sparse matrix or AnnData, samples x genes
    method : str
        One of the methods below.
    regulators : list of gene names, optional
        Only pairs that include a regulator are scored, and edges point away from the regulator. For a human
        or mouse genome, the default method otherwise takes the `transcription_factors`.
    prior : Prior, or what `make_prior` takes, optional
        What is known of the edges, for the methods that list it below.
    top : int, optional
        Keep this many edges. Most methods then never hold all pairs in memory.
    values, layer, design, time, series, perturbed, controls, covariates, organism, transform, missing, duplicates
        See `prepare`, which raw data go through first.
    bootstraps : int, optional
        Pool this many runs on resampled data; 0 is one pass. The default is 20 for priorpc, else 0.
    subsample : float, optional
        Draw this share of the samples without replacement. Distance measures always do, 0.8 by default.
    seed : int
        The same seed gives the same network.
    threads, progress, scheduler, checkpoint
        See `execution`.
    device : {"cpu", "cuda"}
        "cuda" forms and inverts the correlation and distance matrices on a GPU, through CuPy.
    **options
        The method's own, and those of its measure; see the notes.

    Returns
    -------
    Network
        Its `edges` are a DataFrame, best first, and its `details` say what was done and estimated.

    Notes
    -----
    {measures}

    Examples
    --------
    >>> from grnbridge import simulate
    >>> infer(simulate(10, 200).expression, "clr", measure="spearman", top=3).edges.columns.tolist()
    ['source', 'target', 'score', 'directed', 'sign']
    """
    plan = Plan.checked(
        method, options if prior is None else options | {"prior": prior}, top, bootstraps, subsample, seed
    )
    regulators = x.regulators if regulators is None and isinstance(x, Experiment) else regulators
    listed = None if regulators is None else as_names(regulators, "regulators")
    columns = {"design": design, "time": time, "series": series, "perturbed": perturbed, "covariates": covariates}
    reading = {"values": values, "layer": layer, "transform": transform, "missing": missing, "duplicates": duplicates}
    with gpu.using(device), execution(threads, progress, scheduler, checkpoint):
        experiment = as_experiment(x, listed, controls=controls, organism=organism, **columns, **reading)
        return _network(plan, experiment, listed, device)
