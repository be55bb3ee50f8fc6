"""Infer gene regulatory networks from expression data.

>>> import grnbridge as gb
>>> sim = gb.simulate(n_genes=20, n_samples=500, seed=0)
>>> gb.evaluate(gb.infer(sim.expression, "ggm"), sim.truth, directed=False).auroc > 0.9
True
"""

import lazy_loader

from grnbridge.version import __version__ as __version__

# The names in __init__.pyi load on first use, which keeps the import and `grnbridge --help` quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
