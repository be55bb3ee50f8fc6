"""Join the kinds of evidence, and list the best edges with their signs and q-values."""

from functools import partial

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges
from grnbridge.core.prior import UNKNOWN
from grnbridge.methods.consensus import chance
from grnbridge.methods.consensus.matrices import by_rows, number_type, with_mean_1
from grnbridge.methods.consensus.steady import steady_evidence
from grnbridge.methods.method import Fdr, Method, PriorOption, PriorWeight, Resampling, Settings
from grnbridge.methods.selection import Leaders, require_edges
from grnbridge.runtime.memory import require_memory
from grnbridge.runtime.tasks import run, spans

_SUPPORTED = 0.05


def consensus(
    data: Dataset, top: int | None, *, prior: PriorOption = None, prior_weight: PriorWeight = "auto", fdr: Fdr = None
) -> Edges:
    size, n_genes = data.n_regulators, data.n_genes
    require_edges(size * (n_genes - 1), top)
    held = n_genes * (3 * size + (0 if data.stays_sparse else 4 * data.n_samples))
    require_memory(
        np.dtype(number_type(data)).itemsize * held,
        "consensus",
        "Give regulators, keep fewer genes, or use ggm or clr.",
    )
    steady = steady_evidence(data)
    tested, (scores, details) = steady.tested, steady.strengths()
    span = float(np.log1p(with_mean_1(scores).max())) or 1.0
    by_rows(lambda rows: np.minimum(np.log1p(scores[rows]) / span, 1, out=scores[rows]), scores)
    if prior:
        in_data = scores > np.quantile(scores.ravel()[:: 1 + 2 * (scores.size // 2**21)], 1 - _SUPPORTED)
        weight, listed = float(prior_weight), prior.source < size
        scores *= 1 - min(weight, 1 - 1e-6)
        scores[prior.source[listed], prior.target[listed]] += 2 * weight * (prior.belief[listed] - UNKNOWN)
    np.fill_diagonal(scores, -np.inf)
    cuts = chance.Cuts.of(np.minimum(scores, 1), tested)
    leaders, blocks = Leaders(data, top, -1.0), spans(0, size, max(2**18 // n_genes, 1))
    tasks = (partial(leaders.pick, scores[rows], rows, slice(0, n_genes), upper=False) for rows in blocks)
    edges = leaders.gather(run(tasks, len(blocks), quick=len(blocks) == 1))
    q_values = cuts.at(np.minimum(edges.score, 1))
    # The order stays, since q-values only rise down the list; but the best of mere noise no longer scores 1.
    edges.score *= np.where(edges.score > 0, 1 - 0.9 * q_values, 1)
    sign = np.sign(tested.steps[edges.source, edges.target]).astype(np.int8)
    edges.columns = {"directed": np.ones(len(edges), bool), "sign": sign, "q_value": q_values}
    if prior:
        edges.columns["in_data"] = in_data[edges.source, edges.target]
    edges.details = details | {"n_significant": cuts.passing(0.05)}
    return edges if fdr is None else edges.take(q_values <= fdr)


def _resampling(settings: Settings) -> Resampling:
    return Resampling(replace=False, refusal=None if settings["fdr"] is None else "q-values belong to one pass")


CONSENSUS = Method(
    consensus,
    "The default: regressions on the regulators, pooled over related genes, with q-values.",
    resampling=_resampling,
    ordered_pairs=True,
)
