import pytest

import grnbridge as gb


def test_regulons_come_back_with_their_signs(tmp_path):
    edges = gb.Network([("STAT1", "a", 0.9), ("STAT1", "b", 0.8), ("E(spl)", "a", 0.7), ("STAT1", "c", 0.6)]).edges
    network = gb.Network(edges.assign(sign=[1, -1, -1, 1]))
    network.write(tmp_path / "regulons.gmt")
    assert (tmp_path / "regulons.gmt").read_text().splitlines() == [
        "STAT1(+)\tactivated\ta\tc",
        "STAT1(-)\trepressed\tb",
        "E(spl)(-)\trepressed\ta",
    ]
    back = gb.read_network(tmp_path / "regulons.gmt")
    signed = [sorted(net.edges[["source", "target", "sign"]].to_numpy().tolist()) for net in (network, back)]
    assert signed[0] == signed[1]
    assert set(back.genes) == set(network.genes)
    assert sorted(gb.read_prior(tmp_path / "regulons.gmt").edges["sign"]) == [-1, -1, 1, 1]


def test_a_name_that_would_break_the_format_is_refused(tmp_path):
    with pytest.raises(gb.InputError, match="tabs or line breaks"):
        gb.Network([("a", "b\tc", 0.9)]).write(tmp_path / "regulons.gmt")
    assert not list(tmp_path.iterdir())
