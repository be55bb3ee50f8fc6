"""The method "ges"."""

from typing import Annotated

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges, oriented
from grnbridge.core.options import About
from grnbridge.errors import InputError, some
from grnbridge.measures.tiles import require_matrix
from grnbridge.methods.ges.essential import as_mask, without_edges
from grnbridge.methods.ges.score import gains_of, score_of
from grnbridge.methods.ges.search import search
from grnbridge.methods.hill_climb import MaxParents, prior_log_odds
from grnbridge.methods.method import Method, PriorOption, PriorWeight

Penalty = Annotated[float, About("What an edge costs, as a multiple of the BIC's; more gives fewer edges.", low=0)]


def _perturbed(data: Dataset) -> np.ndarray:
    """A mask of genes x samples."""
    genes, members = data.design.perturbations()
    if len(unknown := genes.difference(data.genes[data.measured]).difference(data.constant)):
        raise InputError(
            f"The design perturbs genes that the data lack: {some(unknown)}. Correct their names, name them in "
            "controls if they are no perturbation, or leave out their samples."
        )
    mask, places = np.zeros((data.n_genes, data.n_samples), bool), data.genes.get_indexer(genes)
    mask[places[places >= 0]] = members.toarray()[places >= 0]
    return mask


def ges(
    data: Dataset,
    top: int | None,
    *,
    penalty: Penalty = 1.0,
    max_parents: MaxParents = 10,
    prior: PriorOption = None,
    prior_weight: PriorWeight = "auto",
) -> Edges:
    size, n_regulators, n = data.n_genes, data.n_regulators, data.n_effective
    require_matrix(n_regulators, size, 5)
    # In the order of their names, so that the order of the columns decides no tie.
    order = np.lexsort((data.name_rank, np.arange(size) >= n_regulators))
    perturbed = _perturbed(data)[order]
    # The likelihood counts every sample, also those that the covariates have used up.
    cost = penalty * np.log(n) / 2 * data.n_samples / n
    score = score_of(data.block(order), perturbed, n_regulators, cost, True)
    believed = prior_log_odds(data, prior, prior_weight)[np.ix_(order, order[:n_regulators])]
    # Equivalent DAGs must score alike, so a pair has the stronger of the beliefs stated for it.
    log_odds, ahead = believed.astype(float), believed[:n_regulators]
    log_odds[:n_regulators] = np.where(ahead * ahead.T == 0, ahead + ahead.T, np.maximum(ahead, ahead.T))
    graph, most = without_edges(perturbed, n_regulators), np.clip(score.counts - data.design.spent - 3, 0, max_parents)
    search(score, graph, log_odds, most, np.full(size, size), "A lower max_parents or a higher penalty")
    is_parent = as_mask(graph.parents)
    target, source = np.nonzero(is_parent)
    families = (np.flatnonzero(row) for row in is_parent)
    fit = -np.concatenate([gains_of(score, child, parents, parents[:0]) for child, parents in enumerate(families)])
    edges = Edges(order[source].astype(np.int32), order[target].astype(np.int32), fit + log_odds[target, source])
    if prior:
        edges.columns["in_data"] = fit > 0
    is_line = as_mask(graph.lines)[target, source]
    lean = is_line * (believed[target, source] - believed[source, np.where(is_line, target, 0)])
    flip = np.where(lean == 0, is_line & (edges.source > edges.target), lean < 0)
    return oriented(edges, ~is_line | (lean != 0), flip)


GES = Method(
    ges,
    "Greedy search over classes of equivalent Bayesian networks; with perturbed samples in the design, GIES.",
    selects=True,
    full_prior_weight=1.0,
    uses_design=True,
)
