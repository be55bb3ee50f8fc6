"""Possible causal effects in an equivalence class: local IDA (Maathuis, Kalisch and Buhlmann 2009)."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from grnbridge.analysis.joint_effects import single_effects


def parent_sets(arrows: np.ndarray, gene: int) -> Iterator[list[int]]:
    """The parents that a gene can have without a new collider; `arrows[i, j]` allows i -> j."""
    linked = arrows | arrows.T
    parents = np.flatnonzero(arrows[:, gene] & ~arrows[gene]).tolist()
    siblings = np.flatnonzero(arrows[:, gene] & arrows[gene]).tolist()
    # Only an invalid CPDAG has such siblings; making one a child would add a collider there.
    needed = {other for other in siblings if (arrows[:, other] & ~arrows[other] & ~linked[gene]).any()}
    for size in range(len(siblings) + 1):
        for chosen in combinations(siblings, size):
            if needed.issubset(chosen) and all(linked[a, b] for a in chosen for b in (*chosen, *parents) if a != b):
                yield [*chosen, *parents]


def local_effects(covariance: np.ndarray, arrows: np.ndarray, cause: int, outcomes: list[int]) -> np.ndarray:
    """One row per outcome and one column per set of parents: the cause's regression coefficient."""
    effects = []
    for parents in parent_sets(arrows, cause):
        effects.append(single_effects(covariance, cause, parents)[outcomes])
    return np.array(effects or [np.full(len(outcomes), np.nan)]).T
