"""An effect may have passed through another regulator, if both steps are strong and their signs give its own."""

import numpy as np

from grnbridge.methods.consensus import constants
from grnbridge.methods.consensus.evidence import Evidence
from grnbridge.methods.consensus.matrices import by_rows
from grnbridge.runtime.jit import kernel

_LIKELIEST_DETOURS = 16


@kernel
def _best_detours(score: np.ndarray, sign: np.ndarray, first: int, through: np.ndarray) -> np.ndarray:
    """For each pair, the score of the weaker step of its best path."""
    detours = np.full((len(through), score.shape[1]), -np.inf, score.dtype)
    for i in range(len(through)):
        source, detour = first + i, detours[i]
        for middle in through[i]:
            near, onward, turn = score[source, middle], score[middle], sign[source, middle]
            for target in range(len(detour) if middle != source else 0):
                if turn * sign[middle, target] == sign[source, target] and target != middle:
                    detour[target] = max(detour[target], min(near, onward[target]))
    return detours


def without_detours(evidence: Evidence) -> Evidence:
    score, weight = evidence.score, constants.CONSTANTS.detour_weight

    def discount(rows: slice) -> np.ndarray:
        through = np.argsort(-score[rows, : len(score)], axis=1, kind="stable")[:, :_LIKELIEST_DETOURS]
        detours = _best_detours(score, evidence.sign, rows.start, np.ascontiguousarray(through))
        return score[rows] - np.log1p(weight * np.exp(np.minimum(detours - score[rows], 0)))

    return evidence._replace(score=np.concatenate(by_rows(discount, score)))
