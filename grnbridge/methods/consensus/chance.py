"""Each edge's p-value and q-value, from the steps of its test."""

from typing import NamedTuple

import numpy as np

from grnbridge.measures.significance import q_values, two_sided
from grnbridge.methods.consensus.evidence import MOST_STEPS, STEPS_PER_Z, Evidence
from grnbridge.runtime.jit import kernel


@kernel
def _counts(steps: np.ndarray, n_tests: np.ndarray, is_target: np.ndarray) -> np.ndarray:
    counts = np.zeros((n_tests.max() + 1, MOST_STEPS + 1), np.int64)
    for source in range(len(steps)):
        row, tally = steps[source], counts[n_tests[source]]
        for target in range(len(row)):
            tally[row[target]] += is_target[target] and target != source
    return counts


class Chances(NamedTuple):
    """Tables by a source's number of tests and an edge's steps."""

    p_values: np.ndarray
    q_values: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, evidence: Evidence, is_target: np.ndarray) -> "Chances":
        counts = _counts(evidence.steps, evidence.n_tests, is_target)
        p, q = np.ones((2, *counts.shape))
        n_tests, steps = np.nonzero(counts)
        # The best of several tests has had several chances.
        p[n_tests, steps] = np.minimum(two_sided(steps / STEPS_PER_Z) * np.maximum(n_tests, 1), 1)
        # Experiments are a family of their own, so that a wealth of mere associations cannot carry them.
        for family in (n_tests == 0, n_tests > 0):
            cells = n_tests[family], steps[family]
            q[cells] = q_values(p[cells], repeats=counts[cells])
        return cls(p, q, counts)

    def passing(self, fdr: float) -> int:
        return int(self.counts[self.q_values <= fdr].sum())
