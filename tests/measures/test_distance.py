import numpy as np
import pytest
from hypothesis import given

import grnbridge as gb
from tests.naive import all_pairs, awkward, centred, cosine, fast, off_diagonal


@given(awkward(samples=(4, 450)))
def test_dcor_and_bcdcor_equal_the_direct_sums(x):
    for measure, unbiased, power in (("dcor", False, 2), ("bcdcor", True, 1)):
        matrices = [centred(gene, unbiased) for gene in x.T]
        expected = [[cosine(a, b) for b in matrices] for a in matrices]
        np.testing.assert_allclose(fast(x, measure) ** power, expected, atol=1e-11, rtol=0)


@pytest.mark.parametrize(("n_samples", "n_genes"), [(130, 70), (3100, 2)])
def test_many_genes_and_deep_trees(n_samples, n_genes):
    x = np.random.default_rng(0).poisson(3, (n_samples, n_genes)).astype(float)
    flat = np.array([centred(gene).ravel() for gene in x.T])
    np.testing.assert_allclose(gb.association(x, "dcor") ** 2, np.corrcoef(flat), atol=1e-12, rtol=0)


def test_exact_independence_scores_zero_and_not_rounding_noise():
    design = np.array(list(np.ndindex(12, 12))) * 0.1
    assert gb.association(design, "dcor").iloc[0, 1] == 0


def test_mpdc_is_the_partial_correlation_of_the_centred_distances(x):
    inverse = np.linalg.inv(all_pairs(x.to_numpy(), lambda a, b: cosine(centred(a), centred(b))))
    expected = -inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))
    np.testing.assert_allclose(off_diagonal(gb.association(x, "mpdc", shrinkage=0)), off_diagonal(expected), atol=1e-11)


@pytest.mark.parametrize("repeats", [1, 13, 500])
def test_genes_of_a_balanced_design_are_exactly_independent(repeats):
    design = np.indices((2, 3, 5)).reshape(3, -1).T.repeat(repeats, axis=0) * [0.1, 0.7, 1.3] + 2.2
    np.testing.assert_array_equal(gb.association(design, "dcor"), np.eye(3))


def test_dcor_of_two_valued_genes_is_their_correlation():
    x = np.random.default_rng(0).random((400, 60)) < 0.5
    np.testing.assert_allclose(gb.association(x, "dcor"), np.abs(np.corrcoef(x.T)), rtol=0, atol=1e-11)
