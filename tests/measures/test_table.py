import pickle

import numba
import numpy as np
import pytest

import grnbridge as gb
from grnbridge.core.dataset import Dataset
from grnbridge.measures.fisher import fisher_z
from grnbridge.measures.table import MEASURES, PAIR_MEASURES, measure_tiles


@pytest.mark.parametrize("name", PAIR_MEASURES)
def test_the_help_explains_every_measure_and_option(name):
    def words(text):
        return " ".join(text.split())

    measure = PAIR_MEASURES[name]
    pages = [(gb.dependence, measure.pair_options)] + ([(gb.association, measure.options)] if name in MEASURES else [])
    for function, options in pages:
        assert f"{name} {measure.help}" in words(function.__doc__)
        assert all(words(option.numpydoc()) in words(function.__doc__) for option in options.values())


@pytest.mark.parametrize(
    ("measure", "options", "message"),
    [
        ("mi", {"bins": 1}, "bins must be a whole number of at least 2"),
        ("hhg", {"statistic": "sum"}, "statistic must be one of"),
        ("mic", {"exponent": 2}, "exponent must be a number from 0.01 to 1"),
        ("pearson", {"bins": 3}, "has no option bins"),
    ],
)
def test_bad_options_are_named_for_one_pair_and_for_all(x, measure, options, message):
    with pytest.raises(gb.InputError, match=message):
        gb.association(x, measure, **options)
    with pytest.raises(gb.InputError, match=message):
        gb.dependence(x["G1"], x["G2"], measure, **options)


def test_binned_information_is_not_permuted_given_others(x):
    with pytest.raises(gb.InputError, match="no test of conditional independence"):
        gb.independence_test(x["G1"], x["G2"], "mi", given=x["G3"])


@pytest.mark.parametrize("name", MEASURES)
def test_a_tile_survives_pickling(x, name):
    tiles, rows, columns = measure_tiles(Dataset.unlabelled(x.to_numpy().T), name), slice(0, 3), slice(3, 7)
    task = tiles.task((tiles.row_genes or tiles.genes)(rows), rows, columns)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(task))(), gb.association(x, name).iloc[:3, 3:7], atol=1e-12)


def test_fishers_z_serves_arrays_and_kernels():
    correlations = np.array([-0.5, 0, 0.9])
    expected = np.arctanh(correlations) * 4
    compiled = numba.njit(lambda r: fisher_z(r, 20, 1))
    np.testing.assert_allclose([fisher_z(correlations, 20, 1), [compiled(r) for r in correlations]], [expected] * 2)
    assert np.isfinite(fisher_z(1.0, 20, 1)) and fisher_z(0.5, 4, 2) == 0
