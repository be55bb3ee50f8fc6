"""Infer gene regulatory networks from expression data.

>>> import grnbridge as gb
>>> sim = gb.simulate(n_genes=20, n_samples=500, seed=0)
>>> gb.evaluate(gb.infer(sim.expression, "ggm"), sim.truth, directed=False).auroc > 0.9
True
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Public names load on first use, which keeps the import and `grnbridge --help` quick.
_HOMES = {
    "errors": ("DataWarning", "InputError"),
    "runtime.tasks": ("execution",),
    "io.expression": ("read_expression",),
    "io.edge_tables": ("read_regulators",),
    "core.prior": ("Prior",),
    "io.prior": ("combine_priors", "make_prior", "read_prior"),
    "measures.table": ("association",),
    "measures.pair": ("dependence",),
    "measures.significance": ("independence_test",),
    "methods.aggregation": ("aggregate",),
    "analysis.graphs": ("d_separated", "shd", "to_cpdag"),
    "methods.inference": ("infer",),
    "core.network": ("Network",),
    "io.networks": ("read_network",),
    "analysis.scores": ("Scores", "evaluate"),
    "r.validation": ("validate",),
    "plots.figures": ("plot_edge", "plot_matrix"),
    "plots.report": ("report",),
    "simulation.data": ("Simulation", "simulate"),
    "simulation.priors": ("synthetic_prior",),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"grnbridge.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'grnbridge' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
