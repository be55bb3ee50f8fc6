"""The cross-checks of methods that return graphs, which must be equal exactly."""

from functools import partial
from typing import Any

import numpy as np

import grnbridge as gb
from grnbridge.methods.table import MethodName
from grnbridge.r.checks.check import Check, Remedy, Result, infer_as_given
from grnbridge.r.convert import call

_ALPHA = 0.1
_ORDER = "min(4, nrow(x) - 4)"
_STATISTICS = f"list(C = cor(x), n = nrow(x)), {{}}, {_ALPHA}, p = ncol(x)"
COPIES = "pcalg deletes edges that it cannot test, such as those of a gene with an exact copy"


def _max_order(x: np.ndarray) -> int:
    return min(4, len(x) - 4)


def _adjacency(network: Any) -> np.ndarray:
    return network.to_matrix(values=None).to_numpy()


def _skeleton(x: np.ndarray, variant: str) -> Result:
    network = infer_as_given(
        x, "pc", alpha=_ALPHA, max_order=_max_order(x), variant=variant, orientation=None, separating_sets=True
    )
    sets = np.zeros((x.shape[1],) * 2)
    for pair, members in (network.separating_sets or {}).items():
        ends = [network.genes.index(gene) for gene in pair]
        # stable.fast files every set under the later gene.
        sets[tuple(sorted(ends, reverse=True) if variant == "stable.fast" else ends)] = sum(
            2 ** network.genes.index(gene) for gene in members
        )
    return {
        "adjacent": _adjacency(network),
        "sets": sets,
        "tests": np.array((network.details["n_tests"] + [0] * 10)[:10]),
    }


def first_differing_test(x: np.ndarray, ours: Result, theirs: Result, live: bool) -> str:
    """The earliest deletion, by order and then by position, that only one side made."""

    def deletions(result: Result) -> set[tuple[int, int, int, tuple[int, ...]]]:
        found = set()
        for i, j in np.argwhere((result["adjacent"] == 0) & ~np.eye(x.shape[1], dtype=bool)).tolist():
            given = tuple(k for k in range(x.shape[1]) if int(result["sets"][i, j]) >> k & 1)
            if given or (i < j and not result["sets"][j, i]):
                found.add((len(given), i, j, given))
        return found

    if not (differing := deletions(ours) ^ deletions(theirs)):
        return f"the same edges and sets, but the tests per order are {ours['tests']} and R's {theirs['tests']}"
    _, i, j, given = first = min(differing)
    p_values = f"native p = {gb.independence_test(x[:, i], x[:, j], given=x[:, given]).p_value:.6g}"
    if live:
        code = "function(x, i, j, S) pcalg::gaussCItest(i, j, S, list(C = cor(x), n = nrow(x)))"
        p_values += f", R p = {call(code, x, i + 1, j + 1, np.array(given, int) + 1):.6g}"
    members = ", ".join(f"G{k + 1}" for k in given)
    who = "grnbridge" if first in deletions(ours) else "R"
    return f"first differing test: G{i + 1} against G{j + 1} given {{{members}}}, where only {who} deleted ({p_values})"


def _pcalg(name: str, function: str, template: str, native: Any, **more: Any) -> Check:
    usual, cautious = (template.format(_STATISTICS.format(test)) for test in ("pcalg::gaussCItest", "cautious_test"))
    return Check(name, f"pcalg::{function}", usual, native, Remedy(COPIES, cautious), exact=True, **more)


def _oriented(x: np.ndarray, orientation: str) -> np.ndarray:
    return _adjacency(infer_as_given(x, "pc", alpha=_ALPHA, orientation=orientation))


def _plain(name: MethodName, code: str, genes: int = 12, needs: tuple[str, ...] = (), **options: Any) -> Check:
    def native(x: np.ndarray) -> np.ndarray:
        settings = {key: value(x) if callable(value) else value for key, value in options.items()}
        network = infer_as_given(x, name, **settings)
        if name == "pc_mpdc":
            return np.rint(3 * network.to_matrix("frequency").to_numpy())
        return _adjacency(network)

    return Check(
        name,
        code.partition("(")[0],
        f"x <- tame(x); {code}",
        native,
        exact=True,
        network="value",
        genes=genes,
        also_needs=("corpcor", *needs),
    )


def _prior(x: np.ndarray) -> Any:
    pairs = zip(*np.triu_indices(x.shape[1], 1), strict=True)
    return gb.make_prior(
        [(f"G{i + 1}", f"G{j + 1}", np.sin((i + 1) * (j + 1) + i + j + 2) ** 2) for i, j in pairs], "probability"
    )


_PRIOR = "outer(1:ncol(x), 1:ncol(x), function(i, j) sin(i * j + i + j)^2)"
_LITE: dict[str, Any] = {"threshold": 0.5, "max_order": _max_order, "n_candidates": 25}

CHECKS: list[Check] = [
    Check(
        "Fisher's z",
        "pcalg::gaussCItest",
        "pcalg::gaussCItest(1, 2, 3:4, list(C = cor(x), n = nrow(x)))",
        lambda x: gb.independence_test(x[:, 0], x[:, 1], given=x[:, 2:4]).p_value,
        Remedy("R's centring loses digits at large offsets"),
    ),
    *(
        _pcalg(
            f"pc skeleton, {variant}",
            "skeleton",
            f'skeleton_record(pcalg::skeleton({{}}, method = "{variant}", m.max = {_ORDER}))',
            partial(_skeleton, variant=variant),
            network="adjacent",
            genes=30,
            explain=first_differing_test,
        )
        for variant in ("stable", "original", "stable.fast")
    ),
    *(
        _pcalg(
            f"pc, {orientation}",
            "pc",
            f'methods::as(pcalg::pc({{}}, solve.confl = TRUE{argument})@graph, "matrix") != 0',
            partial(_oriented, orientation=orientation),
            network="value",
            genes=16,
        )
        for orientation, argument in (
            ("majority", ", maj.rule = TRUE"),
            ("conservative", ", conservative = TRUE"),
            ("separating_set", ""),
        )
    ),
    _plain("opc", f"pc_variant(x, 0.5, {_ORDER}, TRUE)", threshold=0.5, max_order=_max_order),
    _plain("pc_lite", f"pc_variant(x, 0.5, {_ORDER}, FALSE, 25)", **_LITE),
    _plain("opc_lite", f"pc_variant(x, 0.5, {_ORDER}, TRUE, 25)", **_LITE),
    _plain(
        "priorpc",
        f"priorpc(x, {_PRIOR}, 0.25, 25, 0.5, {_ORDER})",
        prior=_prior,
        prior_weight=0.25,
        bootstraps=0,
        **_LITE,
    ),
    _plain("pc_mpdc", "pc_mpdc(x, c(0.5, 1, 2), 2)", 10, ("energy",), threshold=(0.5, 1, 2), max_order=2),
    _plain("hill_climb", "hill_climb(x, 3)", 8, max_parents=3),
    _plain("mmhc", "mmhc(x, 0.05, 3, 3)", 10, max_parents=3),
]
