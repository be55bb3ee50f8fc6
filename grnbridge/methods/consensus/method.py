"""Add up the kinds of evidence, and list the best edges with their signs and tests."""

from functools import partial

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import EVIDENCE, Edges
from grnbridge.core.prior import UNKNOWN, Beliefs
from grnbridge.methods.consensus.associations import AssociationTest
from grnbridge.methods.consensus.chance import Chances
from grnbridge.methods.consensus.detours import without_detours
from grnbridge.methods.consensus.evidence import STEPS_PER_Z, Evidence, add_up
from grnbridge.methods.consensus.expression import expression_evidence
from grnbridge.methods.consensus.features import features_of
from grnbridge.methods.consensus.matrices import number_type
from grnbridge.methods.consensus.perturbations import Effects, perturbation_effects
from grnbridge.methods.consensus.prior import prior_evidence
from grnbridge.methods.consensus.time_series import time_evidence
from grnbridge.methods.method import Fdr, Method, PriorOption, PriorWeight, Resampling, Settings
from grnbridge.methods.selection import Leaders, require_edges
from grnbridge.runtime.memory import require_memory
from grnbridge.runtime.tasks import run, spans

# A kind of evidence is said to support an edge from this normal score of its own test.
_SUPPORTING = 3 * STEPS_PER_Z
# These log odds score a half. The best edges of mere noise stay below them.
_MIDDLE = 2.0


def _best(
    data: Dataset, top: int | None, total: Evidence, passes: np.ndarray | None, prior: Beliefs | None, weight: float
) -> Edges:
    """With scores from 0 to 1. At a `weight` of 0.5, a sure prior outranks any evidence from the data."""
    leaders, blocks = Leaders(data, top, -1.0), spans(0, data.n_regulators, max(2**18 // data.n_genes, 1))

    def pick(rows: slice) -> Edges:
        excess = total.score[rows] - _MIDDLE
        scores = (1 + excess / (1 + np.abs(excess))) / 2
        if prior and weight:
            listed = prior.take((prior.source >= rows.start) & (prior.source < rows.stop))
            scores *= 1 - min(weight, 1 - 1e-3)
            scores[listed.source - rows.start, listed.target] += 2 * weight * (listed.belief - UNKNOWN)
            np.minimum(scores, 1, out=scores)
        if passes is not None:
            scores[~passes[total.n_tests[rows, None], total.steps[rows]]] = -np.inf
        scores[:, np.flatnonzero(~data.measured[: data.n_regulators])] = -np.inf
        np.fill_diagonal(scores[:, rows], -np.inf)
        return leaders.pick(scores, rows, slice(0, data.n_genes), upper=False)

    return leaders.gather(run((partial(pick, rows) for rows in blocks), len(blocks), quick=len(blocks) == 1))


def _widened(evidence: Evidence, count: int) -> Evidence:
    """With further targets, each with its source's mean score and no test."""
    score, more = evidence.score, ((0, 0), (0, count))
    score = np.hstack([score, np.repeat(score.mean(axis=1, keepdims=True), count, axis=1)])
    return evidence._replace(score=score, steps=np.pad(evidence.steps, more), sign=np.pad(evidence.sign, more))


def _of_edges(matrix: np.ndarray, sources: np.ndarray, edges: Edges, absent: float) -> np.ndarray:
    """From a matrix that has rows for some of the sources, and columns for the first genes."""
    place = np.full(max(sources.max(), edges.source.max(initial=0)) + 1, -1)
    place[sources] = np.arange(len(sources))
    row, column = place[edges.source], np.minimum(edges.target, matrix.shape[1] - 1)
    return np.where((row >= 0) & (column == edges.target), matrix[row, column], absent)


def _columns(data: Dataset, edges: Edges, total: Evidence, chances: Chances, effects: Effects | None) -> dict:
    cells = total.n_tests[edges.source], total.steps[edges.source, edges.target]
    columns = {"directed": np.ones(len(edges), bool), "sign": total.sign[edges.source, edges.target]}
    columns |= {"q_value": chances.q_values[cells], "p_value": chances.p_values[cells]}
    if effects:
        changes = _of_edges(effects.fold_changes, effects.evidence.sources, edges, np.nan)
        columns["log2_fold_change"] = changes if data.log_factors is None else changes / np.log(2)
    return columns | ({} if data.measured.all() else {"source_measured": data.measured[edges.source]})


def consensus(
    data: Dataset, top: int | None, *, prior: PriorOption = None, prior_weight: PriorWeight = "auto", fdr: Fdr = None
) -> Edges:
    require_edges(data.n_regulators * (data.n_genes - 1), top if fdr is None else 0)
    held = data.n_genes * (5 * data.n_regulators + (0 if data.stays_sparse else 3 * data.n_samples))
    way_out = "Give regulators, keep fewer genes, or use ggm or clr."
    require_memory(np.dtype(number_type(data)).itemsize * held, "consensus", way_out)
    # Rare genes come last. They have no evidence of their own, but a prior ranks their regulators all the same.
    whole, count = data, max(data.n_regulators, int(np.flatnonzero(data.measured).max()) + 1)
    data = whole.with_genes(np.arange(count), whole.n_regulators)
    features = features_of(data)
    test, by_hand = AssociationTest(data, features), prior_weight != "auto"
    expression, (lags, time_details) = expression_evidence(data, features, test), time_evidence(data, features)
    effects = perturbation_effects(data, expression.details["repression_weight"])
    found = {"expression": expression, "time": lags, "perturbation": effects and effects.evidence}
    kinds = {kind: each for kind, each in found.items() if each}
    total = add_up(*kinds.values())
    total = without_detours(total) if effects else total
    if prior and prior_weight and (learned := prior_evidence(data, features, test, prior, total, not by_hand)):
        total = add_up(total, learned)
    chances = Chances.of(total, data.measured)
    if count < whole.n_genes:
        total, data = _widened(total, whole.n_genes - count), whole
    passes = None if fdr is None else chances.q_values <= fdr
    edges = _best(data, top, total, passes, prior, float(prior_weight) if by_hand else 0.0)
    edges.columns = _columns(data, edges, total, chances, effects)
    if prior:
        edges.columns["in_data"] = total.steps[edges.source, edges.target] >= _SUPPORTING
    for kind, each in kinds.items() if len(kinds) > 1 else ():
        edges.columns[EVIDENCE + kind] = _of_edges(each.steps, each.sources, edges, 0) >= _SUPPORTING
    unweighed = {"prior_weight": 0.0, "prior_z": 0.0} if prior else {}
    edges.details = unweighed | total.details | time_details | {"n_significant": chances.passing(0.05)}
    return edges


def _resampling(settings: Settings) -> Resampling:
    return Resampling(replace=False, refusal=None if settings["fdr"] is None else "q-values belong to one pass")


CONSENSUS = Method(
    consensus,
    "The default: adds up what the expression values, a prior and the design show, and tests each edge.",
    resampling=_resampling,
    ordered_pairs=True,
    full_prior_weight=None,
    unmeasured_sources=True,
    uses_design=True,
)
