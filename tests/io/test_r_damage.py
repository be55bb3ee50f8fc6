from tests.io.r_mutations import outcomes, sound_files


def test_damaged_files_are_read_or_refused_by_name(tmp_path, needs):
    assert set(outcomes(sound_files(tmp_path, needs("Rscript")), range(150))) == {"read", "refused"}
