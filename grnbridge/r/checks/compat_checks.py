"""The cross-checks of `compat`: each R call beside its Python line, both after seeding with 1.

They run on data in ordinary units; the checks of the kernels below them cover R's faults with other units.
"""

import warnings
from collections.abc import Callable
from typing import Any, get_args

import numpy as np

from grnbridge import compat
from grnbridge.compat import corpcor, dist, energy, infotheo, minerva, minet, mvtnorm, pcalg
from grnbridge.errors import DataWarning
from grnbridge.r.checks.check import Check, Remedy
from grnbridge.r.checks.graph_checks import COPIES
from grnbridge.r.checks.measure_checks import ONE_COUNT, ill_conditioned
from grnbridge.r.checks.results import as_numbers

Line = Callable[[np.ndarray], Any]


def _tame(x: np.ndarray) -> np.ndarray:
    return (x - x[0]) / 2 ** np.round(np.log2(x.std(axis=0, ddof=1)))


def _check(
    call: str, line: Line, variant: str = "", setup: str = "", remedy: Remedy | None = None, **more: Any
) -> Check:
    def native(x: np.ndarray) -> Any:
        compat.set_seed(1)
        # Such warnings would be about the check's own small input, not the user's data.
        with warnings.catch_warnings(action="ignore", category=DataWarning):
            return as_numbers(line(_tame(x)))

    function = call.partition("(")[0]
    name = f"compat {function.partition('::')[2]}" + (f", {variant}" if variant else "")
    return Check(name, function, f"x <- tame(x); {setup}as_numbers({call})", native, remedy, **{"samples": 150, **more})


def _cor(x: np.ndarray) -> np.ndarray:
    return np.corrcoef(x.T)


def _ridged(x: np.ndarray) -> np.ndarray:
    return (_cor(x) + np.eye(x.shape[1])) / 2


def _weights(x: np.ndarray) -> np.ndarray:
    return np.arange(len(x)) % 3 + 1


def _statistics(x: np.ndarray) -> dict[str, Any]:
    return {"C": _cor(x), "n": len(x)}


def _pc(x: np.ndarray, function: Any = pcalg.pc, test: Any = pcalg.gaussCItest, **options: Any) -> Any:
    return function(_statistics(x), test, 0.2, p=x.shape[1], **options)


def _band(x: np.ndarray, offset: int) -> np.ndarray:
    return np.abs(np.subtract.outer(*[np.arange(x.shape[1])] * 2)) == offset


def _patchy_test(x: int, y: int, given: list[int], statistics: Any) -> float:
    return np.nan if (x + y + sum(given)) % 7 == 0 else pcalg.gaussCItest(x, y, given, statistics) ** 2


def _dag(x: np.ndarray) -> Any:
    return pcalg.randomDAG(x.shape[1], 0.3)


def _mim(x: np.ndarray) -> np.ndarray:
    """Rounded, so that both sides start from the same ties."""
    return minet.build_mim(x, "pearson").round(6)


def _table(x: np.ndarray) -> Any:
    return minet.validate(_mim(x), _band(x, 1))


_RIDGED = "(cor(x) + diag(ncol(x))) / 2"
_WEIGHTS = "w = (seq_len(nrow(x)) - 1) %% 3 + 1"
_STATISTICS = "list(C = cor(x), n = nrow(x))"
_PC = f"{_STATISTICS}, pcalg::gaussCItest, 0.2, p = ncol(x)"
_BAND = "band <- function(k) abs(row(cor(x)) - col(cor(x))) == k; "
_PATCHY = "function(x, y, S, s) if ((x + y + sum(S)) %% 7 == 0) NA else pcalg::gaussCItest(x, y, S, s)^2"
_DAG = "g <- pcalg::randomDAG(ncol(x), 0.3); "
_OTHER = _DAG + "h <- pcalg::randomDAG(ncol(x), 0.3); "
_MIM = _BAND + 'm <- round(minet::build.mim(x, "pearson"), 6); '
_TABLE = _MIM + "table <- minet::validate(m, 1 * band(1)); "


def _shrinkage(name: str) -> list[Check]:
    function = getattr(corpcor, name.replace(".", "_"))
    return [
        _check(f"corpcor::{name}(x, verbose = FALSE)", lambda x: function(x, verbose=False), relative=True, genes=40),
        _check(
            f"corpcor::{name}(x, {_WEIGHTS}, verbose = FALSE)",
            lambda x: function(x, w=_weights(x), verbose=False),
            "weights",
            relative=True,
            genes=40,
        ),
    ]


_TIES = "energy lets rounding decide whether a permutation ties with the observed value"
_FLAT = "x <- flattened(tame(x), 1:2); "


def _ties(name: str, how: str) -> Remedy:
    test = f"test <- energy::{name}(x[, 1], x[, 2], R = 19)"
    return Remedy(_TIES, f"x <- tame(x); {test}; as_numbers(with_ties(test, {how}))")


def _partial_ties(name: str, size: str) -> Remedy:
    test = f"test <- energy::{name}(x[, 1], x[, 2], x[, 3:4], R = 19)"
    return Remedy(f"{_TIES}; {ONE_COUNT}", f"{_FLAT}{test}; as_numbers(with_ties(test, {size}, strict = TRUE))")


def _if_one_count(right: str) -> Remedy:
    return Remedy(
        ONE_COUNT, f"r <- {{ {{r}} }}; if (any(apply(x[, 1:2], 2, u_constant))) modifyList(r, {right}) else r"
    )


_ENERGY_REMEDIES = {
    **dict.fromkeys(("bcdcor", "dcor2d, type=U", "dcorT", "pdcor"), _if_one_count("list(value = 0)")),
    "dcorT.test": _if_one_count("list(statistic = 0, estimate = 0, p_value = 0.5)"),
    "dcov.test": _ties("dcov.test", "nrow(x) * prod(test$estimates[3:4])"),
    "dcor.test": _ties("dcor.test", "1, power = 2"),
    "pdcor.test": _partial_ties("pdcor.test", "1"),
    "pdcov.test": _partial_ties("pdcov.test", "test$statistic / test$estimate"),
}


def _energy(name: str, columns: int = 2, r_arguments: str = "", **options: Any) -> Check:
    function = getattr(energy, name.replace(".", "_"))
    data = ", ".join(["x[, 1]", "x[, 2]", "x[, 3:4]"][:columns])
    variant = ", ".join(f"{key}={value}" for key, value in options.items() if key != "R")
    return _check(
        f"energy::{name}({data}{r_arguments})",
        lambda x: function(*[x[:, 0], x[:, 1], x[:, 2:4]][:columns], **options),
        variant,
        remedy=_ENERGY_REMEDIES.get(f"{name}, {variant}" if variant else name),
    )


def _mine(variant: str, r_arguments: str, line: Line) -> Check:
    return _check(f"minerva::mine({r_arguments})", line, variant, genes=4, samples=80)


def _with_test(test: str, difference: str, code: str) -> Remedy:
    return Remedy(difference, "x <- tame(x); " + code.replace("pcalg::gaussCItest", test))


def _orientation(variant: str, r_arguments: str, **options: Any) -> Check:
    call = f"pcalg::pc({_PC}{r_arguments})"
    remedy = _with_test("cautious_test", COPIES, f"as_numbers({call})")
    return _check(call, lambda x: _pc(x, **options), variant, remedy=remedy)


def _vote(rule: str, method: str) -> Check:
    arguments = f', {rule} = TRUE, skel.method = "{method}"'
    remedy = _with_test(
        "cautious_test",
        f"where no set votes, pcalg shortens the separating set to one that does not separate; {COPIES}",
        f'skeleton <- pcalg::skeleton({_PC}, method = "{method}"); fit <- pcalg::pc({_PC}{arguments}); '
        f"as_numbers(with_unvoted_sets(fit, skeleton, pcalg::gaussCItest, {_STATISTICS}, 0.2))",
    )
    options: dict[str, Any] = {rule.replace(".", "_"): True, "skel_method": method}
    return _check(f"pcalg::pc({_PC}{arguments})", lambda x: _pc(x, **options), rule, remedy=remedy)


def _skeleton(method: str) -> Check:
    call = f'pcalg::skeleton({_PC}, method = "{method}", m.max = 3, fixedGaps = band(3), fixedEdges = band(5))'
    return _check(
        call,
        lambda x: _pc(x, pcalg.skeleton, method=method, m_max=3, fixedGaps=_band(x, 3), fixedEdges=_band(x, 5)),
        method,
        _BAND,
        _with_test("cautious_test", COPIES, f"{_BAND}as_numbers({call})"),
    )


def _build_mim(estimator: minet.Estimator, disc: minet.Discretisation) -> Check:
    return _check(
        f'minet::build.mim(x, "{estimator}", "{disc}")', lambda x: minet.build_mim(x, estimator, disc), estimator
    )


def _discretize(disc: infotheo.Binning) -> Check:
    return _check(
        f'infotheo::discretize(x, "{disc}", 5)', lambda x: infotheo.discretize(x, disc, 5), disc, exact=True, genes=4
    )


def _rmvnorm(method: mvtnorm.Root) -> Check:
    call = f'mvtnorm::rmvnorm(5, x[2, ], {_RIDGED} * outer(1:ncol(x), 1:ncol(x)), "{method}")'
    return _check(
        call,
        lambda x: mvtnorm.rmvnorm(5, x[1], _ridged(x) * np.outer(*[np.arange(1, x.shape[1] + 1)] * 2), method),
        method,
    )


_ESTIMATORS = ("cor", "cov", "invcor", "invcov", "pcor", "var", "pvar")

CHECKS: list[Check] = [
    _check("stats::runif(nrow(x), -1, 3)", lambda x: compat.runif(len(x), -1, 3), exact=True),
    _check("stats::rnorm(50 * nrow(x), 1, 2)", lambda x: compat.rnorm(50 * len(x), 1, 2)),
    _check("base::sample(nrow(x))", lambda x: compat.sample(len(x)), exact=True),
    _check(
        "base::sample(1000 * nrow(x), 20, TRUE)",
        lambda x: compat.sample(1000 * len(x), 20, True),
        "replace",
        exact=True,
    ),
    _check("stats::rbinom(500, 2 * nrow(x), 0.7)", lambda x: compat.rbinom(500, 2 * len(x), 0.7), exact=True),
    *(check for name in _ESTIMATORS for check in _shrinkage(f"{name}.shrink")),
    *_shrinkage("estimate.lambda"),
    *_shrinkage("estimate.lambda.var"),
    _check(
        "corpcor::cov.shrink(x, 0.3, 2, verbose = FALSE)",
        lambda x: corpcor.cov_shrink(x, 0.3, 2, verbose=False),
        "given",
    ),
    _check("corpcor::cor2pcor(cov(x))", lambda x: corpcor.cor2pcor(np.cov(x.T)), unfit=ill_conditioned),
    _check(
        f"corpcor::pcor2cor(corpcor::cor2pcor({_RIDGED}))", lambda x: corpcor.pcor2cor(corpcor.cor2pcor(_ridged(x)))
    ),
    _check("corpcor::pseudoinverse(x, 0.5)", lambda x: corpcor.pseudoinverse(x, 0.5)),
    _check(
        "corpcor::is.positive.definite(cor(x), 0.02)", lambda x: corpcor.is_positive_definite(_cor(x), 0.02), exact=True
    ),
    _check(
        f"corpcor::make.positive.definite(cor(x) - {_RIDGED})",
        lambda x: corpcor.make_positive_definite(_cor(x) - _ridged(x)),
    ),
    *map(_energy, ("dcov", "dcor", "bcdcor", "dcovU", "dcor2d", "dcov2d", "dcorT", "dcorT.test")),
    _energy("dcor", 2, ", index = 0.5", index=0.5),
    _energy("dcor2d", 2, ', type = "U"', type="U"),
    _check("energy::dcor(dist(x[, 1:2]), x[, 3:4])", lambda x: energy.dcor(dist(x[:, :2]), x[:, 2:4]), "dist"),
    *(_energy(name, 3) for name in ("pdcor", "pdcov")),
    *(_energy(name, 2, ", R = 19", R=19) for name in ("dcov.test", "dcor.test")),
    *(_energy(name, 3, ", R = 19", R=19) for name in ("pdcov.test", "pdcor.test")),
    _mine("pair", "x[, 1], x[, 2], C = 5.5, eps = 0.1", lambda x: minerva.mine(x[:, 0], x[:, 1], C=5.5, eps=0.1)),
    _mine(
        "matrix", 'x, est = "mic_e", normalization = TRUE', lambda x: minerva.mine(x, est="mic_e", normalization=True)
    ),
    _mine("masters", 'x, master = c(3, 1), est = "mic_e"', lambda x: minerva.mine(x, master=[3, 1], est="mic_e")),
    _mine("master", 'x, master = 2, est = "mic_e"', lambda x: minerva.mine(x, master=2, est="mic_e")),
    _mine("x and y", 'x[, 1:3], x[, 4], est = "mic_e"', lambda x: minerva.mine(x[:, :3], x[:, 3], est="mic_e")),
    _check(
        'minerva::mine_stat(x[, 1], x[, 2], 9, 2, "mic_e", "tic", norm = TRUE)',
        lambda x: minerva.mine_stat(x[:, 0], x[:, 1], 9, 2, "mic_e", "tic", norm=True),
    ),
    *map(_rmvnorm, get_args(mvtnorm.Root)),
    _check(
        f"mvtnorm::dmvnorm(x, x[2, ], {_RIDGED}, log = TRUE)", lambda x: mvtnorm.dmvnorm(x, x[1], _ridged(x), log=True)
    ),
    *map(_discretize, get_args(infotheo.Binning)),
    *(_build_mim(name, "none") for name in ("spearman", "kendall")),
    *(_build_mim(name, "equalfreq") for name in ("mi.empirical", "mi.mm", "mi.sg", "mi.shrink")),
    _check("minet::clr(m)", lambda x: minet.clr(_mim(x)), setup=_MIM),
    _check("minet::clr(m, 0)", lambda x: minet.clr(_mim(x), 0), "with the diagonal", _MIM),
    _check("minet::aracne(m, 0.0123456789)", lambda x: minet.aracne(_mim(x), 0.0123456789), setup=_MIM),
    _check("minet::mrnet(m)", lambda x: minet.mrnet(_mim(x)), setup=_MIM),
    _check('minet::minet(x, "clr")', lambda x: minet.minet(x, "clr")),
    _check("minet::validate(m, 1 * band(1))", _table, setup=_MIM, genes=8),
    _check("minet::auc.pr(table)", lambda x: minet.auc_pr(_table(x)), setup=_TABLE),
    _check("minet::auc.roc(table)", lambda x: minet.auc_roc(_table(x)), setup=_TABLE),
    _check("pcalg::pcorOrder(1, 2, 3, cor(x))", lambda x: pcalg.pcorOrder(1, 2, 3, _cor(x))),
    _check("pcalg::zStat(1, 2, NULL, cor(x), nrow(x))", lambda x: pcalg.zStat(1, 2, None, _cor(x), len(x))),
    _check(f"pcalg::gaussCItest(1, 2, 3:4, {_STATISTICS})", lambda x: pcalg.gaussCItest(1, 2, [3, 4], _statistics(x))),
    _check(
        "pcalg::condIndFisherZ(1, 2, 4, cor(x), nrow(x), 0.7)",
        lambda x: pcalg.condIndFisherZ(1, 2, [4], _cor(x), len(x), 0.7),
        exact=True,
    ),
    *map(_skeleton, ("stable", "original", "stable.fast")),
    _check(
        f"pcalg::skeleton({_STATISTICS}, {_PATCHY}, 0.2, p = ncol(x))",
        lambda x: _pc(x, pcalg.skeleton, _patchy_test),
        "own test",
        remedy=_with_test(
            "noiseless_test",
            "given a gene's exact copy, pcalg's p-value is 1 less rounding noise of 1e-8",
            f"as_numbers(pcalg::skeleton({_STATISTICS}, {_PATCHY}, 0.2, p = ncol(x)))",
        ),
    ),
    _orientation("", ""),
    _vote("conservative", "stable"),
    _vote("maj.rule", "original"),
    _orientation(
        "solve.confl", ', solve.confl = TRUE, skel.method = "stable.fast"', solve_confl=True, skel_method="stable.fast"
    ),
    _check("pcalg::randomDAG(ncol(x), 0.3)", _dag),
    _check("pcalg::rmvDAG(5, g)", lambda x: pcalg.rmvDAG(5, _dag(x)), setup=_DAG),
    _check("pcalg::trueCov(g)", lambda x: pcalg.trueCov(_dag(x)), setup=_DAG),
    _check("pcalg::wgtMatrix(g)", lambda x: pcalg.wgtMatrix(_dag(x)), setup=_DAG),
    _check("pcalg::dag2cpdag(g)", lambda x: pcalg.dag2cpdag(_dag(x)), setup=_DAG, exact=True),
    _check(
        "pcalg::shd(pcalg::dag2cpdag(g), h)",
        lambda x: pcalg.shd(pcalg.dag2cpdag(_dag(x)), _dag(x)),
        setup=_OTHER,
        exact=True,
    ),
    _check("pcalg::compareGraphs(g, h)", lambda x: pcalg.compareGraphs(_dag(x), _dag(x)), setup=_OTHER),
    _check(
        "pcalg::ida(1, 4, cov(x), pcalg::dag2cpdag(g))",
        lambda x: pcalg.ida(1, 4, np.cov(x.T), pcalg.dag2cpdag(_dag(x))),
        setup=_DAG,
    ),
    _check(
        "pcalg::idaFast(2, c(1, 3, 4), cov(x), pcalg::dag2cpdag(g))",
        lambda x: pcalg.idaFast(2, [1, 3, 4], np.cov(x.T), pcalg.dag2cpdag(_dag(x))),
        setup=_DAG,
    ),
]
