import numpy as np
import pytest

import grnbridge as gb


def mean_aupr(method, options, **simulation):
    runs = [gb.simulate(seed=seed, **simulation) for seed in range(4)]
    return np.mean(
        [gb.evaluate(gb.infer(run.expression, method, **options), run.truth, directed=False).aupr for run in runs]
    )


@pytest.mark.parametrize("method", ["mpdc", "pdcor"])
def test_automatic_shrinkage_beats_none_when_genes_outnumber_samples(method):
    size = {"n_genes": 200, "n_samples": 30}
    assert mean_aupr(method, {}, **size) > 1.05 * mean_aupr(method, {"shrinkage": 0}, **size)


def test_mpdc_finds_nonlinear_edges_and_drops_indirect_ones():
    def score(method, links, **options):
        return mean_aupr(method, options, n_genes=30, n_samples=400, links=links)

    assert score("mpdc", "quadratic") > score("ggm", "quadratic") + 0.1
    assert score("mpdc", "sigmoid") > score("relevance", "sigmoid", measure="dcor") + 0.05
