"""What the expression values show by themselves, for bulk samples and single cells alike.

Three linear views add up: the correlation, the partial correlation given all genes, and a regression on the regulators.
The data set their weights, and how far a regression on distance correlations takes their place.
"""

from functools import partial

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.measures.tiles import sliced, to_matrix
from grnbridge.methods.consensus import constants, distances, regression
from grnbridge.methods.consensus.associations import AssociationTest
from grnbridge.methods.consensus.evidence import Evidence
from grnbridge.methods.consensus.features import Features
from grnbridge.methods.consensus.matrices import by_rows, favour_hubs, weakness, with_mean_1
from grnbridge.methods.consensus.neighbours import nearest, pooled
from grnbridge.methods.consensus.views import View
from grnbridge.runtime.rows import centred_basis, mid_ranks
from grnbridge.runtime.tasks import run_all


def _moments(data: Dataset, genes: slice) -> np.ndarray:
    block = data.as_measured().block(genes)
    return np.array([block.mean(axis=1), block.var(axis=1), data.design.adjusted(block).var(axis=1)])


def _gene_weights(data: Dataset, varies: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each gene as a source and as a target. They count as far as the genes differ in level more than they vary."""
    weights = np.ones((2, data.n_genes))
    if data.is_prepared and varies.sum() > 1:
        blocks = data.blocks()
        parts = run_all((partial(_moments, data, genes) for genes in blocks), quick=len(blocks) == 1)
        means, variances, adjusted = np.hstack(parts)[:, varies]
        weight = constants.CONSTANTS.level_weight * max(1 - variances.mean() / (means.var() + 1e-300), 0)
        level = (mid_ranks(means[None])[0] - 0.5) / len(means) - 0.5
        spread, trend = np.log(adjusted) / 2, centred_basis(np.array([level, level**2, level**3]))
        excess = spread - spread.mean() - trend @ (spread @ trend)
        weights[:, varies] = np.exp(weight * np.array([level, np.clip(excess, -1, 1)]))
    return weights[0], weights[1]


def _added(views: list[tuple[float, View]]) -> tuple[np.ndarray, np.ndarray]:
    """The weighted sum of the views' z-scores, and the sign of what makes up most of it."""
    shape, dtype = views[0][1].matrix.shape, views[0][1].matrix.dtype
    total, sign = np.zeros(shape, dtype), np.empty(shape, np.int8)

    def add(rows: slice) -> None:
        signed = np.zeros_like(total[rows])
        for weight, view in views:
            view.add_to(total[rows], signed, rows, weight)
        sign[rows] = np.sign(signed)

    by_rows(add, total)
    return total, sign


def _nonlinear_share(data: Dataset, features: Features, unstructured: float) -> float:
    """Few related genes, as often opposed as alike: no tissue is like that, but a sparse network of switches is.

    Distances are between ranks, so they also need values that are spread out, and not clumped as dropouts are.
    """
    if not (share := float(np.clip(unstructured / constants.CONSTANTS.distance_onset - 1, 0, 1))):
        return 0.0
    lowest, low = np.quantile(features.chosen(features.some(data)), [0.05, 0.25], axis=1)
    # For a normal gene this gap is 1 standard deviation.
    return share * float(np.clip(4 * np.median(low - lowest) * data.n_samples**0.5 - 1.5, 0, 1))


def expression_evidence(data: Dataset, features: Features, test: AssociationTest) -> Evidence:
    fixed, size, varies = constants.CONSTANTS, data.n_regulators, features.varies
    correlations = to_matrix(features.correlations, size).copy()
    np.fill_diagonal(correlations, 0)
    plain, partials = View.of(correlations), View.of(regression.partial_correlations(data, features))
    coefficients, predicted, distinct = regression.on_regulators(data, features, correlations)
    # Conditioning on the regulators tells only if they hold the causes and can be told apart, and otherwise adds noise.
    weight = fixed.regression_weight * distinct * (predicted / (1 - predicted)) ** 2
    total, sign = _added([(1.0, plain), (1.0, partials), (weight, View.of(coefficients, per_target=True))])
    steps = test.steps(correlations, sign, sliced(test.genes)(slice(size)), test.genes)
    n_pairs = max(varies[:size].sum() * (varies.sum() - 1), 1)
    weak = weakness(plain.sum_of_squares / n_pairs, data.n_effective)
    nonlinear = _nonlinear_share(data, features, partials.symmetry * weak)
    # The size at which a positive value is as rare as a negative one of size 1.
    repression = partials.repression**0.25
    del correlations, plain, partials, coefficients
    views = [(1 - nonlinear, View.of(total, signed=False))]
    if nonlinear:
        cosines = to_matrix(distances.distance(data), size, resident=True)
        coefficients = regression.from_similarities(cosines, fixed.regression_ridge)[0]
        views.append((nonlinear, View.of(coefficients, signed=False, per_target=True)))
    strength = pooled(_added(views)[0], nearest(data, features.correlations), fixed.neighbour_weight)
    strength = favour_hubs(strength, fixed.hub_power * nonlinear * weak)
    as_source, as_target = ((each * varies).astype(strength.dtype) for each in _gene_weights(data, varies))
    by_rows(lambda rows: np.multiply(strength[rows], as_source[rows, None] * as_target, out=strength[rows]), strength)
    score = with_mean_1(strength)
    # A strength is about a squared z-score, which starts to tell from 2.
    by_rows(lambda rows: np.multiply(np.log1p(score[rows] / 4), fixed.expression_weight, out=score[rows]), score)
    details = {"noise_share": weak, "predicted_share": predicted, "nonlinear_share": nonlinear}
    details["repression_weight"] = repression
    return Evidence(np.arange(size), score, steps, sign, np.ones(size, np.int8), details)
