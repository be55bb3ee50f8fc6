import pytest
from scipy.sparse import csc_array

from grnbridge.io.expression.sparse_matrices import check_places
from tests.io.r_mutations import outcomes, sound_files


def test_damaged_files_are_read_or_refused_by_name(tmp_path, needs):
    assert set(outcomes(sound_files(tmp_path, needs("Rscript")), range(150))) == {"read", "refused"}


@pytest.mark.parametrize("offsets", [[0, 1, -1], [0, 9, 0]])
def test_offsets_out_of_order_are_refused(offsets):
    with pytest.raises(ValueError, match=r"out of order|non-decreasing"):
        check_places(csc_array(([1.0, 2.0], [0, 1], offsets), (2, 2)))
