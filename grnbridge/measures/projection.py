"""Conditioning by projection, for values and for distance matrices alike."""

import numpy as np


def project_out(vectors: list[np.ndarray], given: list[np.ndarray]) -> list[np.ndarray]:
    """What is left of each array outside the span of `given`; 0 if that is only rounding."""
    basis: list[np.ndarray] = []

    def remainder(vector: np.ndarray) -> np.ndarray:
        rest = vector
        # A second pass removes what rounding left of the first.
        for unit in basis * min(len(basis), 2):
            rest = rest - np.vdot(rest, unit) * unit
        return rest if np.vdot(rest, rest) > 1e-22 * np.vdot(vector, vector) else np.zeros_like(vector)

    for vector in given:
        rest = remainder(vector)
        if norm := np.sqrt(np.vdot(rest, rest)):
            basis.append(rest / norm)
    return [remainder(vector) for vector in vectors]
