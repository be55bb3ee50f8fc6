"""How far an edge stands out in the data. Surviving PC's tests does not show that: a lone pair meets few of them."""

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges
from grnbridge.core.prior import UNKNOWN, Beliefs
from grnbridge.methods.clr import Background, reciprocal
from grnbridge.runtime.rows import standardise
from grnbridge.runtime.tasks import check_stop, spans

# Longer lists of genes are sampled evenly, which keeps the time linear in the edges.
_MOST_GENES = 500


def among_pairs(edges: Edges, strength: np.ndarray, usual: Background) -> np.ndarray:
    """The length of the pair's positive z-scores among the other pairs of its two genes, as in CLR."""
    scale = reciprocal(usual.deviation)
    return np.hypot(*(np.maximum(strength - usual.mean[end], 0) * scale[end] for end in (edges.source, edges.target)))


def _likeness(data: Dataset, genes: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean, deviation and number of each gene's r^4 with the others; the power lets only close genes count."""
    most = min(_MOST_GENES, max(2**23 // data.n_samples, 50))
    others = others[np.argsort(data.name_rank[others])][:: -(-len(others) // most)]
    unit, moments = standardise(data.block(others)), np.zeros((2, len(genes)))
    for part in spans(0, len(genes), most):
        check_stop()
        likeness = np.square(np.square(standardise(data.block(genes[part])) @ unit.T))
        likeness[genes[part, None] == others] = 0
        moments[:, part] = likeness.sum(axis=1), np.square(likeness).sum(axis=1)
    count = len(others) - np.isin(genes, others)
    mean, square = moments * reciprocal(count)
    return mean, np.sqrt(np.maximum(square - mean**2, 0)), count


def among_targets(edges: Edges, data: Dataset, prior: Beliefs) -> np.ndarray:
    """For a listed edge, the positive z-score of its target's likeness to the regulator's other listed targets.

    They show the regulator's activity where its own transcript does not. Other edges get 0.
    """
    believed = (prior.belief > UNKNOWN) & (prior.source < data.n_regulators) & (prior.source != prior.target)
    source, target = prior.source[believed], prior.target[believed]
    keys = np.minimum(source, target) * data.n_genes + np.maximum(source, target)
    own_keys = edges.source.astype(np.int64) * data.n_genes + edges.target
    kept = np.isin(keys, own_keys)
    genes, by_key, z = np.unique(target[kept]), np.argsort(own_keys), np.zeros(len(edges))
    mean, deviation, _ = _likeness(data, genes, np.arange(data.n_genes))
    scale = reciprocal(deviation)
    for regulator in np.unique(source[kept]):
        listed = slice(*np.searchsorted(source, [regulator, regulator + 1]))
        asked = target[listed][kept[listed]]
        found, _, count = _likeness(data, asked, target[listed])
        gene = np.searchsorted(genes, asked)
        edge = by_key[np.searchsorted(own_keys, keys[listed][kept[listed]], sorter=by_key)]
        z[edge] = np.maximum(z[edge], (found - mean[gene]) * scale[gene] * np.sqrt(count))
    return z
