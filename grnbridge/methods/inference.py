"""`infer`: check the input, run a method, and label its edges."""

import warnings
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grnbridge import __version__
from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges, best, ranked
from grnbridge.core.names import log, name_order
from grnbridge.core.network import Network
from grnbridge.core.prior import Beliefs, match_prior
from grnbridge.errors import DataWarning, InputError, check_count, check_range
from grnbridge.io.objects import check_expression
from grnbridge.io.prior import make_prior
from grnbridge.measures.edge_values import pair_correlations
from grnbridge.measures.table import MEASURES
from grnbridge.methods import prior_support
from grnbridge.methods.bagging import pool, resampled_fits
from grnbridge.methods.table import DEFAULT_METHOD, Method, resolve
from grnbridge.runtime import gpu
from grnbridge.runtime.tasks import current, execution

_DISTANCE_SUBSAMPLE = 0.8


def _weigh_prior(settings: dict[str, Any], data: Dataset, method: Method) -> dict[str, float]:
    """Settle an automatic weight in `settings`, once for all resampled runs. Returns what to report."""
    if settings.get("prior_weight", "auto") != "auto":
        check_range('prior_weight, unless it is "auto",', settings["prior_weight"])
    if settings.get("prior") is None:
        return {}
    sources = settings["prior"].source
    if method.ordered_pairs and len(sources) and sources.min() >= data.n_regulators:
        raise InputError(
            "No edge of the prior starts at a regulator: check its orientation (regulators_in, or its columns)."
        )
    if settings["prior_weight"] != "auto":
        return {"prior_weight": float(settings["prior_weight"])}
    z = prior_support.support_z(data, settings["prior"])
    settings["prior_weight"] = weight = method.full_prior_weight * prior_support.trust(z)
    log.info(f"Prior weight {weight:.2f}: the data fit it {z:.1f} standard deviations better than shuffled copies")
    if not weight:
        message = (
            f"The data do not bear out the prior (z = {z:.1f}), so it has no weight. Set prior_weight to use it anyway."
        )
        warnings.warn(message, DataWarning, 3)
    return {"prior_weight": weight, "prior_z": z}


def _edge_frame(edges: Edges, data: Dataset, prior: Beliefs | None, ordered_pairs: bool) -> pd.DataFrame:
    # A regulator list directs every edge whose other end is no regulator.
    directed = edges.columns.pop("directed", False) | (edges.target >= data.n_regulators)
    if "sign" not in edges.columns:
        correlations = pair_correlations(data, edges.source, edges.target)
        edges.columns["sign"] = (np.sign(correlations) * (np.abs(correlations) > 1e-14)).astype(np.int8)
    edges.columns = {"directed": directed, "sign": edges.columns.pop("sign"), **edges.columns}
    if prior:
        prior_support.mark_support(edges, prior, data.n_genes, ordered_pairs)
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


def infer(
    x: Any,
    method: str = DEFAULT_METHOD,
    *,
    regulators: Iterable[object] | None = None,
    top: int | None = None,
    bootstraps: int | None = None,
    subsample: float | None = None,
    seed: int = 0,
    missing: str = "error",
    duplicates: str = "error",
    threads: int | None = None,
    progress: bool = False,
    scheduler: str | None = None,
    checkpoint: str | Path | None = None,
    device: str = "cpu",
    **options: Any,
) -> Network:
    """Infer a ranked gene network.

    Parameters
    ----------
    x : DataFrame, array, sparse matrix or AnnData, samples x genes
    method : str
        See docs/methods.md for the methods and their `options`.
    regulators : list of gene names, optional
        Only pairs that include a regulator are scored, and edges point away from the regulator.
    top : int, optional
        Keep this many edges. Most methods then never hold all pairs in memory.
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

    Examples
    --------
    >>> from grnbridge import simulate
    >>> infer(simulate(10, 200).expression, "clr", measure="spearman", top=3).edges.columns.tolist()
    ['source', 'target', 'score', 'directed', 'sign']
    """
    entry, settings = resolve(
        method, {name: value for name, value in options.items() if name != "prior" or value is not None}
    )
    n_runs = entry.bootstraps if bootstraps is None else bootstraps
    check_count("bootstraps", n_runs)
    check_count("seed", seed)
    if top is not None:
        check_count("top", top, 1)
    if subsample is not None and not n_runs:
        raise InputError("subsample needs bootstraps, the number of subsamples to draw.")
    if n_runs and (settings.get("p_values") or settings.get("fdr") is not None or settings.get("separating_sets")):
        raise InputError("p-values and separating sets belong to one pass; leave out bootstraps.")
    uses = "dcor" if method == "consensus" else settings.get("measure", settings.get("test"))
    if n_runs and subsample is None and isinstance(uses, str) and uses in MEASURES and MEASURES[uses].hurt_by_repeats:
        subsample = _DISTANCE_SUBSAMPLE
    data, genes = check_expression(x, regulators=regulators, missing=missing, duplicates=duplicates, device=device)
    if settings.get("prior") is not None:
        settings["prior"] = make_prior(settings["prior"])
    origins = getattr(x, "attrs", {}).get("file"), getattr(settings.get("prior"), "file", None)
    inputs = tuple(filter(None, origins))
    record = settings | {
        "top": top,
        "bootstraps": n_runs,
        "subsample": subsample,
        "missing": missing,
        "duplicates": duplicates,
    }
    if settings.get("prior") is not None:
        settings["prior"] = match_prior(
            settings["prior"], data, x.index if isinstance(x, pd.DataFrame) else getattr(x, "obs_names", ())
        )
    with gpu.using(device), execution(threads, progress, scheduler, checkpoint):
        if n_runs and callable(uses) and current().checkpoint:
            raise InputError("A checkpoint cannot tell whether your test function has changed; run without one.")
        weighed = _weigh_prior(settings, data, entry)
        if n_runs:
            # An edge just short of the top in one run may belong there overall.
            fit = partial(entry.fit, top=top and 4 * top, **settings)
            edges = pool(
                resampled_fits(fit, data, n_runs, subsample, seed, serial=callable(uses) or device != "cpu"),
                n_runs,
                data.n_genes,
                entry.selects,
                entry.ordered_pairs,
            )
        else:
            edges = entry.fit(data, top, **settings)
        details = {"n_samples": data.n_samples, "constant_genes": sorted(data.constant), **edges.details, **weighed}
        frame = _edge_frame(best(edges, top, data), data, settings.get("prior"), entry.ordered_pairs)
    in_order = data.genes if regulators is None and not data.constant else genes[name_order(genes)]
    return Network(
        frame,
        genes=tuple(in_order.tolist()),
        regulators=None if regulators is None else tuple(data.genes[: data.n_regulators].tolist()),
        method=method,
        options={name: _for_the_record(value) for name, value in record.items()},
        seed=int(seed),
        version=__version__,
        separating_sets=details.pop("separating_sets", None),
        details=details,
        inputs=inputs,
    )
