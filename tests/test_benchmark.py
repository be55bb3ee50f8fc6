from grnbridge.measures.table import MEASURES
from grnbridge.methods.table import METHODS
from validation.speed import measures, methods


def test_every_measure_and_method_has_a_peer():
    assert {MEASURES[name].tiles for name in measures.COMPARISONS} == {each.tiles for each in MEASURES.values()}
    assert set(methods.COMPARISONS) == set(METHODS)
