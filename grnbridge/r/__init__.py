"""The bridge to R, and the only code that imports rpy2. R starts on first use.

from grnbridge import r
r.call("corpcor::pcor.shrink", x, verbose=False)      # a labelled DataFrame; .attrs["lambda"]
r.call("function(a, b) cor(a, b)", x["G1"], x["G2"])
"""

from grnbridge.r.convert import call, from_r, to_r
from grnbridge.r.session import RError, RUnavailable, RWarning, package_version

__all__ = ["RError", "RUnavailable", "RWarning", "call", "from_r", "package_version", "to_r"]
