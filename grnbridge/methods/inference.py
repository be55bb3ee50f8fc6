"""`infer`: check the input, run a method, and label its edges."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from grnbridge.choices import Duplicates, Missing, Transform
from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges, best, name_the_evidence, ranked
from grnbridge.core.names import as_names, log, name_order
from grnbridge.core.network import Network, Origin
from grnbridge.core.prior import Beliefs, match_prior
from grnbridge.errors import InputError, check_count, check_range, some
from grnbridge.io.designs.design_columns import DesignOptions
from grnbridge.io.expression.objects import Labelled, check_expression, with_design
from grnbridge.measures.edge_values import pair_correlations
from grnbridge.measures.table import listing, measures_help
from grnbridge.methods import prior_support
from grnbridge.methods.bagging import Fit, pool, resampled_fits
from grnbridge.methods.method import Method, Resampling
from grnbridge.methods.table import DEFAULT_METHOD, MethodName, find_method, methods_help
from grnbridge.preparation.covariates import check_perturbations
from grnbridge.preparation.prepare import prepare
from grnbridge.preparation.values import Kind
from grnbridge.runtime import gpu
from grnbridge.runtime.tasks import current, execution
from grnbridge.version import __version__

_DISTANCE_SUBSAMPLE = 0.8


class Group(NamedTuple):
    """The samples of one network, with what is known from the whole of the data."""

    labelled: Labelled
    kind: Kind | None
    files: tuple[str, ...]
    layer: str | None


def input_files(*tables: Any) -> tuple[str, ...]:
    return tuple(filter(None, (getattr(table, "attrs", {}).get("file") for table in tables)))


def whole_group(x: Any, asked: DesignOptions, regulators: Iterable[str] | None, layer: str | None) -> Group:
    labelled = with_design(x, asked, regulators, layer)
    return Group(labelled, None, input_files(x, asked.design), layer or getattr(x, "attrs", {}).get("layer"))


def _edge_frame(edges: Edges, data: Dataset, prior: Beliefs | None, ordered_pairs: bool) -> pd.DataFrame:
    # A regulator list directs every edge whose other end is no regulator.
    directed = edges.columns.pop("directed", False) | (edges.target >= data.n_regulators)
    if "sign" not in edges.columns:
        correlations = pair_correlations(data, edges.source, edges.target)
        edges.columns["sign"] = (np.sign(correlations) * (np.abs(correlations) > 1e-14)).astype(np.int8)
    edges.columns = {"directed": directed, "sign": edges.columns.pop("sign"), **edges.columns}
    if prior:
        prior_support.mark_support(edges, prior, len(data.names), ordered_pairs)
    name_the_evidence(edges)
    edges = ranked(edges, data)
    names = {"source": data.names.take(edges.source), "target": data.genes.take(edges.target)}
    return pd.DataFrame({**names, "score": edges.score, **edges.columns}, copy=False)


def _for_the_record(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [_for_the_record(item) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    return getattr(value, "__qualname__", None) or str(value).partition("\n")[0]


def _design_used(data: Dataset, method: Method) -> dict[str, Any]:
    """Log what the run takes from the design, and return it for the details."""
    summary = data.design.summary()
    for role, facts in summary.items():
        log.info(f"Design, {role}: {', '.join(f'{name} {value}' for name, value in facts.items())}")
    if not method.uses_design and summary.keys() & {"time", "perturbed"}:
        log.info(f"Only the method {DEFAULT_METHOD} draws evidence from time and perturbations; this one does not")
    elif "perturbed" in summary and len(
        absent := data.names[data.n_genes :].intersection(data.design.perturbations().genes)
    ):
        log.info(
            f"{len(absent):,} perturbed genes have no usable values, and are known by their effects: {some(absent)}"
        )
    return {"design": summary} if summary else {}


def _resampled(
    fit: Fit, data: Dataset, method: Method, how: Resampling, n_runs: int, subsample: float | None, seed: int
) -> Edges:
    if not how.portable and current().checkpoint:
        raise InputError("A checkpoint cannot tell whether your test function has changed; run without one.")
    fits = resampled_fits(fit, data, n_runs, subsample, seed, serial=not how.portable or data.device != "cpu")
    return pool(fits, n_runs, len(data.names), method.selects, method.ordered_pairs)


@listing(f"The methods:\n\n{methods_help()}\n\nThe measures:\n\n{measures_help()}")
def infer(
    x: Any,
    method: MethodName = DEFAULT_METHOD,
    *,
    regulators: Iterable[object] | None = None,
    top: int | None = None,
    layer: str | None = None,
    design: pd.DataFrame | None = None,
    time: str | None = None,
    series: str | None = None,
    perturbed: str | None = None,
    covariates: str | Iterable[str] | None = None,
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
    x : DataFrame, array, sparse matrix or AnnData, samples x genes
    method : str
        One of the methods below.
    regulators : list of gene names, optional
        Only pairs that include a regulator are scored, and edges point away from the regulator.
    top : int, optional
        Keep this many edges. Most methods then never hold all pairs in memory.
    layer : str, optional
        The layer of an AnnData to use in place of its `X`; "raw" is its `raw`, unless a layer has that name.
    design : DataFrame, optional
        What is known about the samples, indexed by sample name; see `read_design`. Without it, an AnnData's `obs`
        serves, or what `read_expression` found in the file.
    time, series, perturbed : str, optional
        The design's columns for each sample's time, its time series and its perturbed gene, if they are not called
        so. A control's gene is empty or a word such as "control". Only the default method draws evidence from them.
    covariates : list of str, optional
        Columns of the design whose effects are removed from every gene. Text, categories, truth values and whole
        numbers with up to 12 values name batches; other numbers are measurements.
    transform : {"auto", "none", "log", "depth"}
        How the values are prepared. "auto" recognises what they are, and "none" takes them as given.
    bootstraps : int, optional
        Pool this many runs on resampled data; 0 is one pass. The default is 20 for priorpc, else 0.
    subsample : float, optional
        Draw this share of the samples without replacement. Distance measures always do, 0.8 by default.
    seed : int
        The same seed gives the same network.
    missing : {"error", "drop_genes", "drop_samples", "mean"}
    duplicates : {"error", "mean", "sum", "first", "rename"}
        What to do about missing or infinite values, and about repeated gene names.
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
    entry = find_method(method)
    given = {name: value for name, value in options.items() if name != "prior" or value is not None}
    settings = entry.settings(given, f"The method {method}")
    n_runs, how = entry.bootstraps if bootstraps is None else bootstraps, entry.resampling(settings)
    check_count("bootstraps", n_runs)
    check_count("seed", seed)
    check_range("subsample", subsample or 0)
    if top is not None:
        check_count("top", top, 1)
    if subsample is not None and not n_runs:
        raise InputError("subsample needs bootstraps, the number of subsamples to draw.")
    if n_runs and how.refusal:
        raise InputError(f"{how.refusal}; leave out bootstraps.")
    if n_runs and subsample is None and not how.replace:
        subsample = _DISTANCE_SUBSAMPLE
    shared = {"top": top, "transform": transform, "bootstraps": n_runs, "subsample": subsample}
    record = settings | shared | {"missing": missing, "duplicates": duplicates}
    prior = settings.get("prior")
    stand_ins = prior.edges["source"].unique() if prior and entry.unmeasured_sources else ()
    regulators = None if regulators is None else as_names(regulators, "regulators")
    asked = DesignOptions(design, time, series, perturbed, covariates)
    group = x if isinstance(x, Group) else whole_group(x, asked, regulators, layer)
    if group.layer is not None:
        record["layer"] = group.layer
    data, genes = check_expression(
        group.labelled,
        regulators=regulators,
        stand_ins=stand_ins,
        perturbed_sources=entry.uses_design,
        missing=missing,
        duplicates=duplicates,
        device=device,
    )
    kind, files = group.kind, group.files
    # Frees the values in their input order.
    del group
    with gpu.using(device), execution(threads, progress, scheduler, checkpoint):
        data, done = prepare(data, transform, kind)
        if entry.uses_design:
            check_perturbations(data.design)
        done |= _design_used(data, entry)
        for role, facts in done.get("design", {}).items():
            record[role] = list(facts) if role == "covariates" else facts["column"]
        if prior is not None:
            data = prior_support.with_informed_stand_ins(data, prior)
            settings["prior"] = match_prior(prior, data, data.design.names)
            done |= prior_support.settle_weight(settings, data, entry)
        if n_runs:
            # An edge just short of the top in one run may belong there overall.
            fit = partial(entry.fit, top=top and 4 * top, **settings)
            edges = _resampled(fit, data, entry, how, n_runs, subsample, seed)
            # Like the q-values that it counts, this belongs to one pass.
            edges.details.pop("n_significant", None)
        else:
            edges = entry.fit(data, top, **settings)
        details = {"n_samples": data.n_samples, "constant_genes": sorted(data.constant), **edges.details, **done}
        if prior is not None and record["prior_weight"] == "auto":
            prior_support.report_weight(details)
        frame = _edge_frame(best(edges, top, data), data, settings.get("prior"), entry.ordered_pairs)
    genes = genes.union(data.names, sort=False)
    return Network(
        frame,
        genes=tuple(genes[name_order(genes)].tolist()),
        regulators=None if regulators is None else tuple(data.names[data.sources].tolist()),
        method=method,
        options={name: _for_the_record(value) for name, value in record.items()},
        seed=int(seed),
        version=__version__,
        separating_sets=details.pop("separating_sets", None),
        details=details,
        inputs=tuple(filter(None, (*files, prior and prior.file))),
        origin=Origin(x, design),
    )
