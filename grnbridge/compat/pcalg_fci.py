"""pcalg's searches that allow for hidden variables. `pcalg` exports them."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from grnbridge.compat.docstrings import fill_docstrings
from grnbridge.compat.graph import PcAlgo
from grnbridge.compat.pag import FciAlgo
from grnbridge.compat.pag_rules import Pag
from grnbridge.compat.pag_search import (
    Subsets,
    cuts_path,
    possible_d_sep,
    prune_by_d_sep,
    prune_triples,
    vote,
    warn_if_long,
)
from grnbridge.compat.stream import whole
from grnbridge.compat.values import unsupported
from grnbridge.errors import InputError, check_choice
from grnbridge.methods.pc.independence import IndependenceTest
from grnbridge.methods.pc.skeleton import QUICK_TESTS
from grnbridge.runtime.tasks import execution, interruptible

_ALL_RULES = (True,) * 10


def _start(rules: Sequence[bool], both_votes: bool, fixed: Any, search: Any) -> tuple[PcAlgo, IndependenceTest, Pag]:
    # pcalg imports this module.
    from grnbridge.compat.pcalg import _fit

    if np.shape(rules) != (10,):
        raise InputError("rules must be 10 logical values, one for each of Zhang's rules.")
    if both_votes:
        raise InputError("Choose conservative or maj_rule, not both.")
    fit, test = _fit(*search)
    pag = Pag(fit._skeleton, fit._fast)
    if fixed is not None:
        pag.fixed = {(x, y) for x, y in np.argwhere(np.asarray(fixed)).tolist()}
    return fit, test, pag


def _result(fit: PcAlgo, pag: Pag, reached: list[list[int]], log: list[tuple[int, int, int, float, int]]) -> FciAlgo:
    counts = np.zeros(1 + max((order for _, _, order, _, _ in log), default=0), np.int64)
    if log:
        x, y, orders, least, tests = map(np.array, zip(*log, strict=True))
        np.add.at(counts, orders, tests)
        for order in range(1, len(counts)):
            now = (orders == order) & np.isfinite(least)
            np.maximum.at(fit.pMax, (x[now], y[now]), fit._p_value(least[now], order))
        # R reports the order of its last test as the largest, and cuts the counts there.
        counts = counts[: orders[-1] + 1]
    sets = {x + 1: [gene + 1 for gene in reached[x]] if reached else None for x in range(len(pag.mark))}
    amat = pd.DataFrame(pag.matrix(), fit.graph.index, fit.graph.index)
    return FciAlgo(amat, pag.sets, fit.pMax, fit.max_ord, fit.n_edgetests, sets, len(counts) - 1, counts)


def fci(
    suffStat: Any,
    indepTest: Callable[[int, int, list[int], Any], float],
    alpha: float,
    labels: Sequence[str] | None = None,
    p: int | None = None,
    skel_method: Literal["stable", "original", "stable.fast"] = "stable",
    type: Literal["normal", "anytime", "adaptive"] = "normal",
    fixedGaps: Any = None,
    fixedEdges: Any = None,
    NAdelete: bool = True,
    m_max: float = math.inf,
    pdsep_max: float = math.inf,
    rules: Sequence[bool] = _ALL_RULES,
    doPdsep: bool = True,
    biCC: bool = False,
    conservative: bool = False,
    maj_rule: bool = False,
    numCores: int | None = None,
    selectionBias: bool = True,
    jci: Literal["0"] = "0",
    contextVars: None = None,
    verbose: bool = False,
) -> FciAlgo:
    """The partial ancestral graph of the FCI algorithm, which allows for hidden variables, as `pcalg::fci`.

    The search of Possible-D-SEP doubles with each variable in it, and warns at its start if it can take hours.
    The differences of `skeleton` from R apply, each set of `allPdsep` is sorted, and with "stable.fast" `pMax`
    can be larger than R's below the diagonal.

    Parameters
    ----------
    $search
    type : {"normal", "anytime", "adaptive"}
        "anytime" needs `m_max`. "adaptive" bounds the later sets by the largest that the skeleton tried.
    pdsep_max : int
        An edge is not tested from an end whose Possible-D-SEP has more other variables than this.
    doPdsep : bool
        Whether to search Possible-D-SEP at all.
    selectionBias : bool
        If False, rules 5 to 7 are left out.
    biCC, jci, contextVars : False, "0", None
        Only these defaults are supported.

    Returns
    -------
    FciAlgo
        $result

    Examples
    --------
    >>> from grnbridge.compat.pcalg import gaussCItest
    >>> C = [[1, 0, 0.6], [0, 1, 0.6], [0.6, 0.6, 1]]
    >>> fci({"C": C, "n": 500}, gaussCItest, 0.01, labels=["a", "b", "c"]).amat["c"].to_dict()
    {'a': 2.0, 'b': 2.0, 'c': 0.0}
    """
    check_choice("type", type, ("normal", "anytime", "adaptive"))
    for name, value, refused in (("biCC", biCC, biCC), ("jci", jci, str(jci) != "0")):
        if refused:
            raise unsupported(name, value)
    if contextVars is not None:
        raise unsupported("contextVars", contextVars)
    if type == "anytime" and m_max == math.inf:
        raise InputError('type="anytime" needs m_max.')
    if pdsep_max != math.inf:
        whole("pdsep_max", pdsep_max)
    if type == "adaptive" and m_max != math.inf:
        raise InputError('type="adaptive" chooses m_max itself; leave that out.')
    with execution(numCores and whole("numCores", numCores, 1)):
        search = suffStat, indepTest, alpha, labels, p, skel_method, m_max, fixedGaps, fixedEdges, NAdelete, verbose
        fit, test, pag = _start(rules, conservative and maj_rule, fixedEdges, search)
        reached, log = [], []
        if doPdsep:
            pag.orient_colliders()
            reached = possible_d_sep(pag)
            pag.clear_marks()

            def tested(x: int, y: int) -> bool:
                return len(reached[x]) - 1 <= pdsep_max and (x, y) not in pag.fixed

            largest = fit.max_ord if type == "adaptive" else m_max
            sizes = [len(reached[x]) - 1 for x, around in enumerate(pag.mark) for y in around if tested(x, y)]
            quick = warn_if_long(sizes, largest, test) < QUICK_TESTS or test.serial
            log = interruptible(partial(prune_by_d_sep, pag, test, reached, tested, largest), quick)
        if conservative or maj_rule:
            vote(pag, test, maj_rule)
        pag.orient_colliders()
        # FCI finishes each group of rules before the next, while RFCI goes round all ten.
        for group in ((1, 2, 3, 4), (5, 6, 7) if selectionBias else (), (8, 9, 10)):
            pag.orient([wanted and rule in group for rule, wanted in enumerate(rules, 1)])
    return _result(fit, pag, reached, log)


def rfci(
    suffStat: Any,
    indepTest: Callable[[int, int, list[int], Any], float],
    alpha: float,
    labels: Sequence[str] | None = None,
    p: int | None = None,
    skel_method: Literal["stable", "original", "stable.fast"] = "stable",
    fixedGaps: Any = None,
    fixedEdges: Any = None,
    NAdelete: bool = True,
    m_max: float = math.inf,
    rules: Sequence[bool] = _ALL_RULES,
    conservative: bool = False,
    maj_rule: bool = False,
    numCores: int | None = None,
    verbose: bool = False,
) -> FciAlgo:
    """The partial ancestral graph of RFCI, which makes a few local tests in place of FCI's search, as `pcalg::rfci`.

    The differences of `skeleton` from R apply. As in R, the local tests can remove one of the `fixedEdges`.
    Rarely, where the tests contradict each other, a mark differs from R's.

    Parameters
    ----------
    $search

    Returns
    -------
    FciAlgo
        $result

    Examples
    --------
    >>> from grnbridge.compat.pcalg import gaussCItest
    >>> C = [[1, 0, 0.6], [0, 1, 0.6], [0.6, 0.6, 1]]
    >>> rfci({"C": C, "n": 500}, gaussCItest, 0.01, p=3)
    fciAlgo: PAG with 3 nodes and 2 edges
    """
    with execution(numCores and whole("numCores", numCores, 1)):
        search = suffStat, indepTest, alpha, labels, p, skel_method, m_max, fixedGaps, fixedEdges, NAdelete, verbose
        fit, test, pag = _start(rules, conservative and maj_rule, fixedEdges, search)
        subsets = Subsets(test)
        prune_triples(pag, subsets, pag.triples())
        if conservative or maj_rule:
            vote(pag, test, maj_rule)
        pag.orient_colliders()
        pag.cuts_path = partial(cuts_path, pag, subsets)
        pag.orient(rules)
    return _result(fit, pag, [], [])


fill_docstrings(
    __name__,
    search="""
    suffStat, indepTest, alpha, labels, p, m_max, fixedGaps, fixedEdges, NAdelete, numCores, verbose
        As for `skeleton`.
    skel_method : {"stable", "original", "stable.fast"}
        The `method` of `skeleton`.
    rules : 10 bools
        Which of the orientation rules of Zhang (2008) to apply.
    conservative, maj_rule : bool
        Decide each collider by all of its separating sets, or by their majority, and not by the first one found.""",
    result="""
        `amat.loc[a, b]` is the mark at b's end of an edge: 0 for no edge, 1 a circle, 2 an arrowhead, 3 a tail.""",
)
