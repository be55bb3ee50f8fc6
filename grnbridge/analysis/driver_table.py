"""One contrast's table of regulators, from the genes' statistics."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import stdtr

from grnbridge.analysis.regulon_weights import Weights
from grnbridge.analysis.set_test import Regulons
from grnbridge.measures.significance import q_values, robust_spread
from grnbridge.measures.skewed import normal_scores

_NAMED_TARGETS, _NAMED_REGULATORS = 5, 3
# Another regulator is named if it has this share of the targets that carry a score.
_SHARED = 0.5


class Contrast(NamedTuple):
    group: object
    genes: pd.DataFrame
    """By gene: statistic, log2_fold_change and p_value."""
    detected: np.ndarray
    """For each regulator."""
    sample_p: np.ndarray | None
    """For each regulator, of the test across samples: NaN if it cannot be trusted, and None without samples."""


def _carriers(weights: sparse.csr_array, statistics: np.ndarray, direction: np.ndarray) -> list[np.ndarray]:
    """For each regulator, the fewest targets that make up half of what speaks for its direction, best first."""
    shares = weights.data * statistics[weights.indices] * np.repeat(direction, np.diff(weights.indptr))
    found = []
    for first, last in zip(weights.indptr[:-1].tolist(), weights.indptr[1:].tolist(), strict=True):
        order = np.argsort(-shares[first:last], kind="stable")
        sums = np.maximum(shares[first:last][order], 0).cumsum()
        found.append(weights.indices[first:last][order[: np.searchsorted(sums, sums[-1] / 2) + 1]])
    return found


def _sharers(weights: sparse.csr_array, carriers: list[np.ndarray], strength: np.ndarray) -> list[np.ndarray]:
    """For each regulator, the others that have most of those targets, the strongest first."""
    sizes = np.array(list(map(len, carriers)))
    carried = sparse.csr_array(
        (np.repeat(1 / sizes, sizes), np.concatenate(carriers), np.append(0, sizes.cumsum())), weights.shape
    )
    shares = (carried @ (weights != 0).T).toarray()
    np.fill_diagonal(shares, 0)
    order = np.argsort(-strength, kind="stable")
    return [order[row][:_NAMED_REGULATORS] for row in shares[:, order] > _SHARED - 1e-9]


def regulator_table(
    contrast: Contrast, weights: Weights, regulons: Regulons, gene_labels: pd.Index, regulator_labels: pd.Index
) -> pd.DataFrame:
    genes, statistics = contrast.genes, contrast.genes["statistic"].to_numpy()
    t = regulons.against_other_genes(statistics[None])[0]
    if contrast.sample_p is None:
        # Whatever moves most regulons at once, such as the mix of cell types, is no regulator's doing.
        t /= robust_spread(t[None])[0]
    p = 2 * stdtr(max(len(genes) - 2, 1), -np.abs(t))
    # The targets must move more than other genes do, and more than they do between replicates.
    p = p if contrast.sample_p is None else np.maximum(p, contrast.sample_p)
    own = genes.assign(normal=normal_scores(statistics[None])[0]).reindex(weights.regulators)
    # Among regulators with the same targets, the one that moves itself is the likelier cause.
    # That cannot turn a score round.
    score = np.copysign(np.maximum(np.abs(t) + np.sign(t) * own["normal"].fillna(0).to_numpy(), np.abs(t) / 2), t)
    carriers = _carriers(weights.matrix, statistics - np.median(statistics), np.where(t < 0, -1, 1))
    genes_named, regulators_named = gene_labels.to_numpy(object), regulator_labels.to_numpy(object)
    table = {
        "group": contrast.group,
        "regulator": weights.regulators,
        "score": score,
        "p_value": p,
        "q_value": p if np.isnan(p).any() else q_values(p),
        "direction": np.where(t < 0, "lowered", "raised").astype(object),
        "n_targets": np.diff(weights.matrix.indptr).astype(int),
        "ulm": Regulons(weights.matrix).t_values(statistics[:, None])[:, 0],
        "own_change": own["log2_fold_change"].to_numpy(),
        "own_p_value": own["p_value"].to_numpy(),
        "detected": contrast.detected,
        "leading_targets": [", ".join(genes_named[each[:_NAMED_TARGETS]]) for each in carriers],
        "shared_with": [
            ", ".join(regulators_named[each]) for each in _sharers(weights.matrix, carriers, np.abs(score))
        ],
    }
    return pd.DataFrame(table).sort_values("score", ascending=False, kind="stable")
