from collections import Counter
from itertools import combinations, groupby, pairwise, permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

import grnbridge as gb
from grnbridge.measures import hhg
from tests.naive import all_pairs, awkward, distances, fast, off_diagonal


@given(awkward(samples=(4, 120)))
def test_kendall_equals_pandas(x):
    expected = pd.DataFrame(x).corr("kendall").fillna(0)
    np.testing.assert_allclose(off_diagonal(fast(x, "kendall")), off_diagonal(expected), atol=1e-13)


def entropy(*labels, corrected=False):
    shares = np.array(list(Counter(zip(*labels, strict=True)).values())) / len(labels[0])
    return -shares @ np.log(shares) + corrected * (len(shares) - 1) / 2 / len(labels[0])


def binned(gene, estimator):
    if estimator == "equal_width":
        return np.digitize(gene, np.linspace(gene.min(), gene.max(), 5)[1:-1])
    return [int(4 * ((gene < value).sum() + (gene == value).sum() / 2) / len(gene)) for value in gene]


@pytest.mark.parametrize("estimator", ["equal_width", "equal_frequency"])
@pytest.mark.parametrize("corrected", [False, True])
@given(x=awkward())
def test_binned_information_equals_the_entropies(estimator, corrected, x):
    def information(a, b, c=0 * x[:, 0]):
        a, b, c = (binned(gene, estimator) for gene in (a, b, c))
        ac, bc, abc, alone = (entropy(*parts, corrected=corrected) for parts in ((a, c), (b, c), (a, b, c), (c,)))
        return max(ac + bc - abc - alone, 0)

    options = {"estimator": estimator, "bins": 4, "miller_madow": corrected}
    np.testing.assert_allclose(fast(x, "mi", **options), all_pairs(x, information), atol=1e-12)
    conditional = gb.dependence(x[:, 0], x[:, 1], "mi", given=x[:, 2], **options)
    assert conditional == pytest.approx(information(*x.T[:3]), abs=1e-12)


def naive_hhg(a, b):
    dx, dy, n = distances(a), distances(b), len(a)
    chisq, lr, largest = [0], [0], [0]
    for i, j in permutations(range(n), 2):
        table = np.bincount(np.delete(2 * (dx[i] <= dx[i, j]) + (dy[i] <= dy[i, j]), [i, j]), minlength=4).reshape(2, 2)
        expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / (n - 2)
        if expected.all():
            chisq.append(((table - expected) ** 2 / expected).sum())
            lr.append((table * np.log(np.maximum(table, 1) / expected)).sum())
            largest.append(chisq[-1] * (expected.min() > 2))
    return sum(chisq), sum(lr), max(largest), max(lr)


@settings(max_examples=8)
@given(awkward(samples=(4, 24)))
def test_hhg_equals_the_tables(x):
    found = np.stack([fast(x, "hhg", statistic=name) for name in hhg.STATISTICS], axis=2)
    np.testing.assert_allclose(found, all_pairs(x, naive_hhg), atol=1e-10)
    several = [gb.dependence(x[:, :2], x[:, 2:4], "hhg", statistic=name) for name in hhg.STATISTICS]
    np.testing.assert_allclose(several, naive_hhg(x[:, :2], x[:, 2:4]), atol=1e-10)


def even_bins(values, count):
    label, size, placed, wanted, labels = 0, 0, 0, len(values) / count, {}
    for value, group in groupby(sorted(values)):
        tied = len(list(group))
        if size and abs(size + tied - wanted) >= abs(size - wanted):
            label, size = label + 1, 0
            wanted = (len(values) - placed) / (count - label)
        labels[value], size, placed = label, size + tied, placed + tied
    return [labels[value] for value in values]


def best_grid(even, free, rows, columns):
    """Every way to cut `free`; with so few samples no clumps are merged, so the programme is exact."""
    labels, gaps = even_bins(even, rows), [(a + b) / 2 for a, b in pairwise(np.unique(free))]
    if len(set(labels)) < 2:
        return 0
    cuts = (np.digitize(free, chosen) for chosen in combinations(gaps, min(columns - 1, len(gaps))))
    information = max(entropy(labels) + entropy(cut) - entropy(labels, cut) for cut in cuts)
    return information / np.log(min(columns, len(set(labels))))


@pytest.mark.parametrize("estimator", ["approx", "e"])
@settings(max_examples=6)
@given(x=awkward(samples=(4, 11)))
def test_mic_equals_an_exhaustive_search(estimator, x):
    def statistics(a, b):
        matrix = {
            (r, c): max(
                best_grid(a, b, r, c) * (estimator != "e" or r >= c),
                best_grid(b, a, c, r) * (estimator != "e" or c >= r),
            )
            for r in range(2, 6)
            for c in range(2, len(a) // r + 1)
        }
        mic = max(matrix.values())
        mas = max(abs(value - matrix[c, r]) for (r, c), value in matrix.items())
        mev = max(value for cell, value in matrix.items() if 2 in cell)
        mcn = min(np.log2(r * c) for (r, c), value in matrix.items() if value + 1e-4 >= mic * mic)
        return mic, mas, mev, mcn, sum(matrix.values())

    names = ("mic", "mas", "mev", "mcn", "tic")
    found = np.stack([fast(x, "mic", statistic=name, estimator=estimator, exponent=1) for name in names], axis=2)
    np.testing.assert_allclose(found, all_pairs(x, statistics), atol=1e-12)
