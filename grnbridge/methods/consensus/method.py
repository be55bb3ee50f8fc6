"""Join the kinds of evidence, and list the best edges with their signs and q-values."""

from functools import partial
from typing import Any

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import EVIDENCE, Edges
from grnbridge.core.prior import UNKNOWN, Beliefs
from grnbridge.methods.consensus import chance, designs, learning
from grnbridge.methods.consensus.matrices import among_the_best, by_rows, number_type, with_mean_1
from grnbridge.methods.consensus.steady import steady_evidence
from grnbridge.methods.method import Fdr, Method, PriorOption, PriorWeight, Resampling, Settings
from grnbridge.methods.selection import Leaders, require_edges
from grnbridge.runtime.memory import require_memory
from grnbridge.runtime.tasks import run, spans

# The data support a pair only if the local false discovery rate of its association is below this.
_UNLIKELY = 0.2


def _scaled(strength: np.ndarray) -> np.ndarray:
    """From 0 to 1, in place."""
    span = float(np.log1p(with_mean_1(strength).max())) or 1.0
    by_rows(lambda rows: np.minimum(np.log1p(strength[rows]) / span, 1, out=strength[rows]), strength)
    return strength


def _taught(
    strength: np.ndarray, lesson: learning.Lesson, tested: chance.Associations, lift: bool
) -> tuple[np.ndarray, np.ndarray, dict[str, Any]]:
    """The strengths after learning, the pairs that fit best without their own listing, and what to report."""
    evidence = with_mean_1(np.sqrt(strength))
    verdict = learning.judge(lesson, evidence)
    details = {"prior_weight": verdict.trust / 2, "prior_z": verdict.z}
    details |= {"learned_share": verdict.weight, "prior_unexplained": verdict.unexplained}
    if not verdict.trust:
        return strength, among_the_best(strength), details
    if verdict.learned_trust:
        chance.include(tested, lesson.rows, lesson.activity, lesson.signed)
    fitting = among_the_best(blend := learning.fit(lesson, verdict, evidence))
    return learning.odds(lesson, verdict, blend, lift), fitting, details


def _weigh_by_hand(scores: np.ndarray, data: Dataset, prior: Beliefs, weight: float) -> None:
    """At weight 0.5, a sure prior outranks any evidence from the data."""
    rows = data.source_rows(prior.source)
    listed = prior.take(rows >= 0)
    scores *= 1 - min(weight, 1 - 1e-3)
    scores[rows[rows >= 0], listed.target] += 2 * weight * (listed.belief - UNKNOWN)
    np.minimum(scores, 1, out=scores)


def _best(scores: np.ndarray, data: Dataset, top: int | None) -> Edges:
    """With each source as its gene's position."""
    leaders, size = Leaders(data, top, -1.0), data.n_regulators
    blocks = [*spans(0, size, max(2**18 // data.n_genes, 1)), *spans(size, len(scores), 64)]

    def pick(rows: slice) -> Edges:
        first = int(data.sources[rows.start])
        return leaders.pick(scores[rows], slice(first, None), slice(0, data.n_genes), upper=False)

    return leaders.gather(run((partial(pick, rows) for rows in blocks), len(blocks), quick=len(blocks) == 1))


def consensus(
    data: Dataset, top: int | None, *, prior: PriorOption = None, prior_weight: PriorWeight = "auto", fdr: Fdr = None
) -> Edges:
    require_edges(len(data.sources) * (data.n_genes - 1), top)
    held = data.n_genes * (3 * len(data.sources) + (0 if data.stays_sparse else 4 * data.n_samples))
    way_out = "Give regulators, keep fewer genes, or use ggm or clr."
    require_memory(np.dtype(number_type(data)).itemsize * held, "consensus", way_out)
    steady = steady_evidence(data)
    lesson = learning.study(data, prior, steady.correlations) if prior and prior_weight else None
    strength, details = steady.strengths()
    strength, tested, support, found = designs.join(data, strength, steady.tested)
    details |= found
    fitting = None
    if lesson:
        strength, fitting, found = _taught(strength, lesson, tested, lift=prior_weight == "auto")
        details |= found
    elif prior:
        fitting, details = among_the_best(strength), details | {"prior_weight": 0.0, "prior_z": 0.0}
    scores = _scaled(strength)
    if prior and prior_weight != "auto":
        _weigh_by_hand(scores, data, prior, prior_weight)
        details["prior_weight"] = prior_weight
    np.fill_diagonal(scores[: data.n_regulators], -np.inf)
    rates = chance.local_rates(tested)
    cuts, edges = chance.Cuts.of(scores, tested, rates), _best(scores, data, top)
    rows, q_values = data.source_rows(edges.source), cuts.at(edges.score)
    steps = tested.steps[rows, edges.target]
    # The order stays, since q-values only rise down the list; but the best of mere noise no longer scores 1.
    edges.score *= np.where(edges.score > 0, 1 - 0.9 * q_values, 1)
    sign = np.sign(steps).astype(np.int8) * tested.has_sign[rows]
    edges.columns = {"directed": np.ones(len(edges), bool), "sign": sign, "q_value": q_values}
    if fitting is not None:
        edges.columns["clear_sign"] = rates[np.abs(steps)] < _UNLIKELY
        edges.columns["in_data"] = fitting[rows, edges.target] & edges.columns["clear_sign"]
    edges.columns |= {f"{EVIDENCE}{kind}": pairs[rows, edges.target] for kind, pairs in support.items()}
    edges.details = details | {"n_significant": cuts.passing(0.05)}
    return edges if fdr is None else edges.take(q_values <= fdr)


def _resampling(settings: Settings) -> Resampling:
    return Resampling(replace=False, refusal=None if settings["fdr"] is None else "q-values belong to one pass")


CONSENSUS = Method(
    consensus,
    "The default: joins what the expression values, a prior and the design show, with q-values.",
    resampling=_resampling,
    ordered_pairs=True,
    full_prior_weight=None,
    unmeasured_sources=True,
    uses_design=True,
)
