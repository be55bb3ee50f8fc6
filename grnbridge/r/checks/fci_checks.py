"""The cross-checks of pcalg's searches that allow for hidden variables."""

from functools import partial
from typing import Any

import numpy as np

from grnbridge.compat import pcalg
from grnbridge.r.checks.check import Check, Remedy, Result
from grnbridge.r.checks.graph_checks import COPIES

_CODE = """fit <- pcalg::{0}(list(C = cor(x), n = nrow(x)), {1}, 0.1, p = ncol(x), m.max = min(3, nrow(x) - 4){2})
code <- function(set) if (is.null(set)) -1 else sum(2^(set - 1))
list(amat = fit@amat, sets = t(sapply(fit@sepset, sapply, code)), tests = fit@n.edgetestsPDSEP,
     reached = sapply(fit@allPdsep, function(set) max(code(set), 0)))"""


def _code(members: list[int] | None) -> int:
    return -1 if members is None else sum(2 ** (gene - 1) for gene in members)


def _search(name: str, options: dict[str, Any], x: np.ndarray) -> Result:
    statistics, genes = {"C": np.corrcoef(x.T), "n": len(x)}, range(1, x.shape[1] + 1)
    fit = getattr(pcalg, name)(statistics, pcalg.gaussCItest, 0.1, p=len(genes), m_max=min(3, len(x) - 4), **options)
    return {
        "amat": fit.amat.to_numpy(),
        "sets": np.array([[_code(fit.sepset[a][b]) for b in genes] for a in genes]),
        "tests": fit.n_edgetestsPDSEP,
        "reached": np.array([_code(fit.allPdsep[a] or []) for a in genes]),
    }


def _check(name: str, variant: str, arguments: str = "", **options: Any) -> Check:
    usual, cautious = (_CODE.format(name, test, arguments) for test in ("pcalg::gaussCItest", "cautious_test"))
    native = partial(_search, name, options)
    return Check(
        f"{name}, {variant}", f"pcalg::{name}", usual, native, Remedy(COPIES, cautious), exact=True, network="amat"
    )


CHECKS: list[Check] = [
    _check("fci", "separating sets"),
    _check("fci", "majority", ", maj.rule = TRUE, pdsep.max = 5", maj_rule=True, pdsep_max=5),
    _check("rfci", "separating sets"),
    _check("rfci", "conservative", ", conservative = TRUE", conservative=True),
]
