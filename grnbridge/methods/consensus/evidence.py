"""What every kind of evidence returns, and how they add up."""

from typing import Any, NamedTuple

import numpy as np

# Normal scores are kept in whole steps, which makes them small, and their q-values a matter of counting.
STEPS_PER_Z, MOST_STEPS = 1024, 37 * 1024


class Evidence(NamedTuple):
    """Its matrices have a row for each of its sources, and a column for each gene."""

    sources: np.ndarray
    score: np.ndarray
    """What it adds to each edge's log odds."""
    steps: np.ndarray
    """The size of the normal score of each edge's own test."""
    sign: np.ndarray
    """0 where it cannot tell."""
    n_tests: np.ndarray
    """For each source, of how many tests `steps` is the best; 0 for an experiment's, which overrules the rest."""
    details: dict[str, Any]


def in_steps(z: np.ndarray) -> np.ndarray:
    return np.minimum(np.abs(z) * STEPS_PER_Z, MOST_STEPS).astype(np.uint16)


def add_up(whole: Evidence, *parts: Evidence) -> Evidence:
    """Scores add, and the strongest test gives the sign. `whole` has a row for every regulator."""
    if not parts:
        return whole
    score, steps, sign, n_tests = (each.copy() for each in (whole.score, whole.steps, whole.sign, whole.n_tests))
    details = dict(whole.details)
    for part in parts:
        rows = part.sources
        by_experiment, was_by_experiment = part.n_tests == 0, n_tests[rows] == 0
        takes_over = by_experiment[:, None] | (~was_by_experiment[:, None] & (part.steps > steps[rows]))
        score[rows] += part.score
        steps[rows] = np.where(takes_over, part.steps, steps[rows])
        sign[rows] = np.where(takes_over & (part.sign != 0), part.sign, sign[rows])
        n_tests[rows] = np.where(by_experiment | was_by_experiment, 0, n_tests[rows] + part.n_tests)
        details |= part.details
    return Evidence(whole.sources, score, steps, sign, n_tests, details)
