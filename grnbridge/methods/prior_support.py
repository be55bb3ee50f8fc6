"""How far the expression data bear a prior out, with no gold standard; and which source supports each edge."""

import warnings
from typing import Any

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges
from grnbridge.core.names import log
from grnbridge.core.prior import UNKNOWN, Beliefs
from grnbridge.errors import DataWarning, InputError
from grnbridge.measures.edge_values import UnitRows, row_products
from grnbridge.methods.method import Method
from grnbridge.runtime.jit import kernel
from grnbridge.runtime.rows import mid_ranks, standardise

_SHUFFLES = 100
_MOST_PAIRS, _MOST_SAMPLES = 20_000, 500
# Trust rises from none to full between these distances from the shuffled priors, in standard deviations.
_NO_TRUST, _FULL_TRUST = 3.0, 5.0


@kernel
def _rewire(row: np.ndarray, target: np.ndarray, linked: np.ndarray, partners: np.ndarray) -> None:
    """Swap the targets of edges with those of their partners, wherever that repeats no pair."""
    for step in range(len(partners)):
        a, b = step % len(row), partners[step]
        if not linked[row[a], target[b]] and not linked[row[b], target[a]]:
            linked[row[a], target[a]] = linked[row[b], target[b]] = False
            target[a], target[b] = target[b], target[a]
            linked[row[a], target[a]] = linked[row[b], target[b]] = True


def support_z(data: Dataset, prior: Beliefs) -> float:
    """By how many standard deviations the prior's surest pairs beat copies with the targets shuffled.

    Two things count: that the pairs are correlated, and that each regulator's targets move together, which
    also shows regulators whose own expression says little. Shuffling keeps every gene's number of edges,
    so a prior gains nothing by naming hubs or highly responsive genes.
    """
    from scipy.sparse import csr_array

    random = np.random.default_rng(0)
    if (prior.source < data.n_regulators).any():
        # Pairs that end at a regulator have too few possible targets to compare with the others.
        prior = prior.take(prior.source < data.n_regulators)
    # A prior that only doubts is borne out if its pairs are less related than others.
    side = 1 if (prior.belief > UNKNOWN).any() else -1
    lean = side * (prior.belief - UNKNOWN)
    count = min(int((lean > 0).sum()), _MOST_PAIRS, len(np.unique(prior.source)) * data.n_genes // 4)
    if count < 2:
        return 0.0
    used = np.sort(np.lexsort((random.random(len(lean)), -lean))[:count])
    source, target = prior.source[used], prior.target[used]
    regulators, row = np.unique(source, return_inverse=True)
    if data.stays_sparse:
        data = data.resampled(np.arange(0, data.n_samples, -(-data.n_samples // _MOST_SAMPLES)))
    unit = standardise(mid_ranks(data.block(slice(None))))
    degree = np.bincount(row)

    def statistics(target: np.ndarray) -> tuple[float, float]:
        profiles = csr_array((np.ones(count), (row, target)), (len(regulators), data.n_genes)) @ unit
        paired = np.square(row_products(UnitRows(unit), source, target))[source != target].sum()
        return side * paired, side * (np.square(profiles).sum(axis=1) / degree).sum()

    linked = np.zeros((len(regulators), data.n_genes), bool)
    linked[row, target] = linked[np.arange(len(regulators)), regulators] = True
    results = [statistics(target)]
    for _ in range(_SHUFFLES):
        if degree.max() > count / 4:
            # Swaps hardly change a prior that is mostly about one regulator, so that one meets random genes.
            target = random.permutation(data.n_genes)[target]
        else:
            _rewire(row, target, linked, random.integers(count, size=3 * count))
        results.append(statistics(target))
    values = np.array(results)
    spread = values[1:].std(axis=0)
    z = np.divide(values[0] - values[1:].mean(axis=0), spread, out=np.zeros(2), where=spread > 1e-12)
    return float(z.max())


def trust(z: float) -> float:
    return float(np.clip((z - _NO_TRUST) / (_FULL_TRUST - _NO_TRUST), 0, 1))


def settle_weight(settings: dict[str, Any], data: Dataset, method: Method) -> dict[str, float]:
    """Settle an automatic weight in `settings`, once for all resampled runs. Returns what to report."""
    sources = settings["prior"].source
    if method.ordered_pairs and len(sources) and (sources >= data.n_regulators).all():
        raise InputError(
            "No edge of the prior starts at a regulator: check its orientation (regulators_in, or its columns)."
        )
    if settings["prior_weight"] != "auto":
        return {"prior_weight": settings["prior_weight"]}
    if method.full_prior_weight is None:
        return {}
    z = support_z(data, settings["prior"])
    settings["prior_weight"] = method.full_prior_weight * trust(z)
    return {"prior_weight": settings["prior_weight"], "prior_z": z}


def report_weight(details: dict[str, Any]) -> None:
    weight, z = details["prior_weight"], details["prior_z"]
    log.info(f"Prior weight {weight:.2f}: the data fit it {z:.1f} standard deviations better than chance")
    if not weight:
        message = f"The data do not bear out the prior (z = {z:.1f}), so it has no weight."
        warnings.warn(f"{message} Set prior_weight to use it anyway.", DataWarning, 3)


def mark_support(edges: Edges, prior: Beliefs, n_genes: int, ordered_pairs: bool) -> None:
    """Add the columns `prior`, `support`, `prior_sign` and `conflict`. Undirected edges may take the prior's sign."""
    source, target = edges.source.astype(np.int64), edges.target.astype(np.int64)
    if not ordered_pairs:
        prior, source, target = prior.undirected(n_genes), np.minimum(source, target), np.maximum(source, target)
    listed, keys = np.append(prior.source * n_genes + prior.target, n_genes**2), source * n_genes + target
    slot = np.searchsorted(listed, keys)
    slot[listed[slot] != keys] = -1
    belief, sign = np.append(prior.belief, UNKNOWN)[slot], np.append(prior.sign, 0)[slot].astype(np.int8)
    in_data, in_prior = edges.columns.pop("in_data", np.True_), belief > UNKNOWN
    if not ordered_pairs:
        has_sign = in_data & (edges.columns["sign"] != 0)
        edges.columns["sign"] = np.where(in_prior & ~has_sign & (sign != 0), sign, edges.columns["sign"])
    edges.columns["prior"] = belief
    edges.columns["support"] = np.array(["neither", "data", "prior", "both"], object)[in_data + 2 * in_prior]
    if prior.sign.any():
        edges.columns["prior_sign"] = sign
        edges.columns["conflict"] = in_prior & in_data & (sign * edges.columns["sign"] < 0)
