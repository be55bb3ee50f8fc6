"""What a user's type checker sees. mypy checks this file, and objects to an `ignore` that is not needed."""

from typing import assert_type

import grnbridge as gb


def results_have_real_types() -> None:
    sim = assert_type(gb.simulate(links="sigmoid"), gb.Simulation)
    network = assert_type(gb.infer(sim.expression), gb.Network)
    assert_type(gb.evaluate(network, sim.truth).aupr, float)
    assert_type(gb.make_prior(network, "score"), gb.Prior)
    assert_type(gb.dependence([1, 2, 3, 4], [1, 3, 2, 4]), float)
    assert_type(gb.__version__, str)


def mistakes_are_rejected(network: gb.Network) -> None:
    gb.simulate(links="nonsense")  # type: ignore[arg-type]
    gb.read_prior("prior.tsv", "nonsense")  # type: ignore[arg-type]
    gb.read_expression("expression.tsv", "nonsense")  # type: ignore[arg-type]
    network.write("network", format="nonsense")  # type: ignore[arg-type]
    gb.simulat()  # type: ignore[attr-defined]
