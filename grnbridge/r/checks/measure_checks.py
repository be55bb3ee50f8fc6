"""The cross-checks of measures, pruning and simulation: R code beside the native call."""

from functools import partial
from typing import Any

import numpy as np

import grnbridge as gb
from grnbridge.compat import stream
from grnbridge.measures.table import MeasureName
from grnbridge.methods.table import MethodName
from grnbridge.r.checks.check import Check, Remedy, infer_as_given
from grnbridge.runtime.linalg import symmetric_root
from grnbridge.simulation.data import skeleton_covariance

ENERGY_GUARD = Remedy(
    "energy returns 0 for data in small units, and rounding noise for exact independence",
    "x <- tame(x); m <- { {r} }; m * (abs(m) > 1e-7 * (min(m) >= 0))",
)
CORPCOR_VARIANCE = Remedy("corpcor's variances cancel at large offsets, and count as 0 in small units")
ONE_COUNT = "energy scales up rounding noise for a gene seen in one sample, where the value is exactly 0"
_UNBIASED_GUARD = Remedy(f"energy returns 0 for data in small units; {ONE_COUNT}", "x <- flattened(tame(x)); {r}")
OFFSET = Remedy("R's centring loses digits at large offsets")


def without_diagonal(matrix: Any) -> np.ndarray:
    return np.asarray(matrix) * (1 - np.eye(len(matrix)))


def _pairs(measure: MeasureName, **options: Any) -> Any:
    return partial(gb.association, measure=measure, **options)


def _each_statistic(x: np.ndarray, measure: MeasureName, names: tuple[str, ...], **options: Any) -> list[np.ndarray]:
    return [without_diagonal(gb.association(x, measure, statistic=name, **options)) for name in names]


def _pruned(x: np.ndarray, method: MethodName) -> Any:
    return infer_as_given(x, method, measure="mi", estimator="gaussian").to_matrix()


def ill_conditioned(x: np.ndarray) -> str | None:
    values = np.linalg.svd(np.corrcoef(x.T), compute_uv=False)[: len(x) - 1]
    if values[-1] < 1e-6 * values[0]:
        return "without shrinkage these genes are too collinear for either side to reach the tolerance"
    return None


def _weights(x: np.ndarray) -> np.ndarray:
    return np.triu(np.sin(np.arange(x.shape[1] ** 2).reshape(x.shape[1], -1).T + len(x)), 1).round()


def _consensus(x: np.ndarray, column: str = "score") -> np.ndarray:
    """Regulators x genes, with all genes but the last as regulators."""
    return infer_as_given(x, regulators=[f"G{k}" for k in range(1, x.shape[1])]).to_matrix(column).to_numpy()[:-1]


def _default_tests(x: np.ndarray, column: str) -> np.ndarray:
    """In the order of R's cells, without the diagonal."""
    matrix = _consensus(x, column).T
    return matrix[np.eye(*matrix.shape) == 0]


def _relevance_tests(x: np.ndarray, column: str) -> np.ndarray:
    return infer_as_given(x, "relevance", measure="pearson", p_values=True).edges[column].to_numpy()


def _simulated(x: np.ndarray) -> np.ndarray:
    stream.set_seed(1)
    return stream.rnorm(x.size).reshape(x.shape) @ symmetric_root(skeleton_covariance(_weights(x)))


_WEIGHTS = "w <- diag(ncol(x)); w[] <- round(sin(seq_along(w) - 1 + nrow(x))) * upper.tri(w); "
_GRID = "minerva's grid bound n^0.6 rounds down at n = 32, 243, 1024 and 3125"
_MIC = (
    'lapply(c("mic", "mas", "mev", "mcn", "tic"), function(name) all_pairs(x, function(a, b) '
    "minerva::mine_stat(a, b, alpha = {}, measure = name), 0))"
)
_MIC_E = (
    'e <- function(a, b) minerva::mine_stat(a, b, alpha = {}, est = "mic_e"); '
    "all_pairs(x, function(a, b) max(e(a, b), e(b, a)), 0)"
)
_BOUND = "max(4, nrow(x)^0.6 + 1e-9)"
_HHG = (
    'lapply(c("sum.chisq", "sum.lr", "max.chisq", "max.lr"), function(name) all_pairs(x, function(a, b) '
    "HHG::hhg.test({0}(a), {0}(b), nr.perm = 0, nr.threads = 1)[[name]], 0))"
)

CHECKS: list[Check] = [
    Check("pearson", "stats::cor", "cor(x)", _pairs("pearson"), OFFSET, genes=300, samples=2000),
    Check("spearman", "stats::cor", 'cor(x, method = "spearman")', _pairs("spearman"), genes=300, samples=2000),
    Check("kendall", "stats::cor", 'cor(x, method = "kendall")', _pairs("kendall"), genes=20),
    Check("dcor", "energy::dcor", "all_pairs(x, energy::dcor)", _pairs("dcor"), ENERGY_GUARD),
    Check(
        "bcdcor",
        "energy::bcdcor",
        "all_pairs(x, energy::bcdcor, 0)",
        lambda x: without_diagonal(gb.association(x, "bcdcor")),
        _UNBIASED_GUARD,
        genes=8,
    ),
    Check(
        "dcov, several columns",
        "energy::dcov",
        "energy::dcov(dist(x[, 1:2]), dist(x[, 3:4]))",
        lambda x: gb.dependence(x[:, :2], x[:, 2:4], "dcov"),
        relative=True,
    ),
    Check(
        "dcor t-test",
        "energy::dcorT.test",
        'unlist(energy::dcorT.test(x[, 1:2], x[, 3:4])[c("estimate", "p.value")])',
        lambda x: gb.independence_test(x[:, :2], x[:, 2:4], "dcor", test="dcor_t")[::2],
    ),
    Check(
        "pcor",
        "corpcor::pcor.shrink",
        "corpcor::pcor.shrink(x, verbose = FALSE)",
        _pairs("pcor"),
        CORPCOR_VARIANCE,
        genes=500,
        samples=2000,
    ),
    Check(
        "pcor, pseudoinverse",
        "corpcor::cor2pcor",
        "corpcor::cor2pcor(cor(x))",
        _pairs("pcor", shrinkage=0),
        OFFSET,
        genes=40,
        unfit=ill_conditioned,
    ),
    Check(
        "pdcor_joint",
        "energy::pdcor",
        "z <- scale(x); sapply(2:ncol(x), function(j) energy::pdcor(z[, 1], z[, j], dist(z[, -c(1, j)])))",
        lambda x: gb.association(x, "pdcor_joint").iloc[0, 1:],
        Remedy(
            f"{ONE_COUNT}; {OFFSET.difference}",
            "x <- tame(x); flat <- apply(x, 2, u_constant); { {r} } * !(flat[1] | flat[-1])",
        ),
    ),
    Check(
        "pdcor",
        "shrunk_partial",
        "shrunk_partial(all_pairs(x, energy::bcdcor), nrow(x))",
        _pairs("pdcor"),
        _UNBIASED_GUARD,
        genes=8,
        also_needs=("energy", "corpcor"),
    ),
    Check(
        "mpdc",
        "shrunk_partial",
        "shrunk_partial(all_pairs(x, energy::dcor)^2, nrow(x))",
        _pairs("mpdc"),
        Remedy(ENERGY_GUARD.difference),
        also_needs=("energy", "corpcor"),
    ),
    Check(
        "mpdc, one pair",
        "mpdc",
        "mpdc(x[, 1], x[, 2], x[, 3:4])",
        lambda x: gb.dependence(x[:, 0], x[:, 1], "mpdc", given=x[:, 2:4]),
        also_needs=("energy",),
    ),
    Check(
        "mi",
        "conditional_mi",
        "all_pairs(apply(x, 2, bin_by_frequency, round(nrow(x)^(1/3))), conditional_mi, 0)",
        lambda x: without_diagonal(gb.association(x, "mi")),
    ),
    Check(
        "conditional mi",
        "conditional_mi",
        "b <- apply(x, 2, bin_by_frequency, 3); conditional_mi(b[, 1], b[, 2], paste(b[, 3], b[, 4]))",
        lambda x: gb.dependence(x[:, 0], x[:, 1], "mi", given=x[:, 2:4], bins=3),
    ),
    Check(
        "mi, equal width",
        "minet::build.mim",
        'minet::build.mim(x, "mi.mm", "equalwidth", 4)',
        lambda x: without_diagonal(gb.association(x, "mi", estimator="equal_width", bins=4)),
        Remedy(
            "infotheo lets rounding decide the bin of a value on an edge",
            'minet::build.mim(as.data.frame(apply(x, 2, function(v) as.integer(bin_by_width(v, 4)))), "mi.mm")',
        ),
        genes=30,
    ),
    Check(
        "mi, Gaussian",
        "minet::build.mim",
        'minet::build.mim(x, "pearson")',
        lambda x: without_diagonal(gb.association(x, "mi", estimator="gaussian")),
        OFFSET,
        genes=30,
    ),
    *(
        Check(
            method,
            f"minet::{method}",
            f'minet::{method}(minet::build.mim(x, "pearson"))',
            partial(_pruned, method=method),
            remedy,
            genes=30,
        )
        for method in ("clr", "aracne", "mrnet")
        for remedy in [
            Remedy(
                "minet lets rounding part tied edges, and loses digits at large offsets",
                f'minet::{method}(round(minet::build.mim(tame(x), "pearson"), 13))',
            )
        ]
    ),
    Check(
        "hhg",
        "HHG::hhg.test",
        _HHG.format("(function(v) as.matrix(dist(v)))"),
        partial(_each_statistic, measure="hhg", names=("sum_chisq", "sum_lr", "max_chisq", "max_lr")),
        Remedy(
            "HHG lets rounding part equal distances, so its answer depends on the units", _HHG.format("tied_distances")
        ),
        relative=True,
        genes=5,
        samples=150,
    ),
    Check(
        "mic, mas, mev, mcn, tic",
        "minerva::mine_stat",
        _MIC.format(0.6),
        partial(_each_statistic, measure="mic", names=("mic", "mas", "mev", "mcn", "tic")),
        Remedy(_GRID, _MIC.format(_BOUND)),
        genes=5,
    ),
    Check(
        "mic, estimator e",
        "minerva::mine_stat",
        _MIC_E.format(0.6),
        lambda x: without_diagonal(gb.association(x, "mic", estimator="e")),
        Remedy(_GRID, _MIC_E.format(_BOUND)),
        genes=6,
    ),
    Check("consensus", "consensus", "consensus(tame(x), ncol(x) - 1)", _consensus, genes=40),
    Check(
        "consensus, p-values",
        "consensus_z",
        # Logarithms, since the p-values that matter are smaller than the tolerance.
        "z <- consensus_z(tame(x), ncol(x) - 1); log(stepped_p(z[row(z) != col(z)], given))",
        lambda x: np.log(_default_tests(x, "p_value")),
        genes=40,
        given=partial(_default_tests, column="p_value"),
    ),
    *(
        Check(
            name,
            "stats::p.adjust",
            'p.adjust(given, "BH")',
            partial(tests, column="q_value"),
            genes=40,
            given=partial(tests, column="p_value"),
        )
        for name, tests in (("consensus, q-values", _default_tests), ("q-values of relevance", _relevance_tests))
    ),
    Check(
        "simulated covariance",
        "skeleton_covariance",
        _WEIGHTS + "skeleton_covariance(w)",
        lambda x: skeleton_covariance(_weights(x)),
        genes=40,
    ),
    Check(
        "simulated data",
        "mvtnorm::rmvnorm",
        _WEIGHTS + "mvtnorm::rmvnorm(nrow(x), sigma = skeleton_covariance(w))",
        _simulated,
        genes=40,
    ),
]
