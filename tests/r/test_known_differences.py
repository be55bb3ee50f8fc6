"""Where R and grnbridge part, exact arithmetic says which is right."""

from decimal import Decimal
from itertools import combinations

import numpy as np
import pytest

import grnbridge as gb
from grnbridge import compat
from grnbridge.compat import energy, pcalg
from grnbridge.compat.stream import running_shuffles, supply
from grnbridge.measures.skewed import unskewed
from grnbridge.r.checks.grid import make_cases

CASES = make_cases()


def whole_centred(counts, unbiased):
    """Centred distances, scaled so that they stay integers."""
    distances = np.abs(counts[:, None] - counts).astype(int)
    sums, inner, outer = distances.sum(axis=0), len(counts) - 2 * unbiased, len(counts) - unbiased
    centred = inner * outer * distances - outer * (sums + sums[:, None]) + sums.sum()
    return centred * (1 - unbiased * np.eye(len(counts), dtype=int))


@pytest.mark.parametrize("seed", range(20))
def test_permutation_ties_are_those_of_integer_arithmetic(seed):
    x, y = np.random.default_rng(seed).binomial(1, [[0.3], [0.1]], (2, 150))
    a, b = whole_centred(x, False), whole_centred(y, False)
    compat.set_seed(1)
    orders = running_shuffles(supply.take(49 * 149), 49, 150)
    exact = (1 + sum((a * b[np.ix_(order, order)]).sum() >= (a * b).sum() for order in orders)) / 50
    for test in (energy.dcov_test, energy.dcor_test):
        compat.set_seed(1)
        assert test(x, y, R=49).p_value == exact


def test_a_gene_with_one_count_has_no_unbiased_dependence():
    x = CASES["a gene with one count"]
    assert not whole_centred(x[:, 1], True).any()
    assert not gb.association(x, "pdcor_joint").iloc[1].drop("G2").any()
    assert energy.dcorT(x[:, 0], x[:, 1]) == 0


def test_an_empty_vote_leaves_a_set_that_separates():
    x = CASES["shared factors"]
    statistics = {"C": np.corrcoef(x.T), "n": len(x)}
    sets, voted = (
        function(statistics, pcalg.gaussCItest, 0.2, p=12, **options).sepset
        for function, options in ((pcalg.skeleton, {}), (pcalg.pc, {"conservative": True}))
    )
    adjacent = pcalg.skeleton(statistics, pcalg.gaussCItest, 0.2, p=12).graph.weights != 0
    unvoted = [
        (i, j)
        for i, row in sets.items()
        for j, given in row.items()
        if any(adjacent[i - 1, k - 1] and adjacent[j - 1, k - 1] for k in given)
        and all(
            pcalg.gaussCItest(i, j, list(subset), statistics) < 0.2
            for end in (i, j)
            for size in range(12)
            for subset in combinations(np.flatnonzero(adjacent[end - 1]) + 1, size)
        )
    ]
    assert unvoted
    assert all(pcalg.gaussCItest(i, j, voted[i][j], statistics) >= 0.2 for i, j in unvoted)


def test_little_skew_costs_no_digits():
    size, skew = Decimal("1.7"), Decimal("0.000002")
    exact = 6 / skew * ((1 + skew * size / 2) ** (Decimal(1) / 3) - 1) + skew / 600
    assert abs(unskewed(float(size), float(skew), 100) - float(exact)) < 1e-15
