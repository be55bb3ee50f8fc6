"""Tell whether whole numbers label batches, or measure something.

Batches nest a slope, so they are the safe reading wherever they are cheap. They are dear for a measurement, which is
known by its ties: they come by chance, so a number is about as frequent as the next one, and some occur only once.
"""

from typing import Literal

import numpy as np

# Up to these many values, batches are cheap: in any case, if every value repeats, and at all.
_FEW, _SEVERAL, _MOST = 12, 100, 1000


def _beyond_chance(steps: np.ndarray, counts: np.ndarray) -> int:
    """By chance, the samples at two adjacent numbers split as coins fall. 1 if they clump more, and -1 if less."""
    from scipy.special import chdtr

    # Longer gaps are shortened, as empty pairs say nothing.
    tally = np.bincount(np.append(0, np.cumsum(np.minimum(steps, 3))), counts)
    both, difference = tally[1:] + tally[:-1], np.diff(tally)
    squares = difference[both > 1] ** 2 / both[both > 1]
    # With thousands of pairs, any small departure would be significant.
    if 0.01 < chdtr(len(squares), squares.sum()) < 0.99 or abs(squares.mean() - 1) < 1 / 3:
        return 0
    return int(np.sign(squares.mean() - 1))


def reading_of(values: np.ndarray) -> Literal["batches", "measurement"] | None:
    """None if both remain."""
    levels, counts = np.unique(values, return_counts=True)
    if (values % 1).any() or np.abs(levels).max() > 2**53 or counts.max() == 1:
        return "measurement"
    if len(levels) <= min(_FEW, len(values) / 2) or len(levels) <= min(_SEVERAL, len(values) ** 0.5):
        return "batches"
    steps, of_size = np.diff(levels).astype(np.int64), np.bincount(counts)
    steps //= np.gcd.reduce(steps)
    # From the start, with few left out.
    numbered = levels[0] in (0, 1) and levels[-1] < 1.2 * len(levels)
    clumping = _beyond_chance(steps, counts)
    if 2 * of_size[1] > len(levels):
        return None if numbered or clumping > 0 else "measurement"
    balanced = 2 * of_size[2:].max() > len(levels)
    # Chance that skips some numbers also leaves others with a single sample.
    all_repeat = not of_size[1] and (steps.max() > 1 or len(levels) <= _SEVERAL)
    if not (numbered or clumping or balanced or all_repeat):
        return "measurement"
    return "batches" if len(levels) <= _MOST else None
