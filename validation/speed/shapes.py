"""Every measure and method on wide, tall, count and real data, each beside its fastest peer."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

import grnbridge as gb
from grnbridge import compat
from validation.datasets import panel_set
from validation.speed import headline
from validation.speed.timing import Row, best_time, expression, pairs, r_time, size


def _python_peer(path: str, x: np.ndarray, label: str, peer: str, theirs: Callable[[], Any], scale: float = 1) -> Row:
    seconds = best_time(lambda: gb.association(x, path))[0]
    return Row(path, size(x) + label, seconds, peer, scale * best_time(theirs)[0], "peer on one pair" * (scale > 1))


def _measures(x: np.ndarray, label: str, slow_genes: int) -> Iterator[Row]:
    yield _python_peer("pearson", x, label, "numpy.corrcoef", lambda: np.corrcoef(x.T))
    yield _python_peer("spearman", x, label, "rankdata, corrcoef", lambda: np.corrcoef(stats.rankdata(x.T, axis=1)))
    if x.size < 10_000:
        yield _python_peer("pearson", x, label, "DataFrame.corr", lambda: pd.DataFrame(x).corr())
    yield headline.pcor_row(x, label)
    fewer = x[:, : 10 * slow_genes]
    yield _python_peer(
        "kendall", fewer, label, "scipy kendalltau", lambda: stats.kendalltau(*x.T[:2]), pairs(fewer.shape[1])
    )
    yield headline.dcor_row(fewer, label)
    yield headline.mi_row(fewer, label, bins=5)
    if len(x) < 1000:
        yield headline.mic_row(x[:, :slow_genes], label)
        yield headline.hhg_row(x[:, :slow_genes], label)


def shapes() -> Iterator[Row]:
    yield from _measures(expression(30, 40, 2), ", small", 30)
    yield from _measures(expression(5000, 50, 3), ", wide", 200)
    yield from _measures(expression(200, 20_000, 4), ", tall", 10)
    yield from _measures(expression(1000, 400, 5, counts=True), ", counts", 40)


def methods() -> Iterator[Row]:
    x = expression(20_000, 50, 6)

    def top_by_numpy() -> np.ndarray:
        unit = stats.zscore(x).T
        return np.partition(
            [np.partition(np.abs(rows @ unit.T).ravel(), -(10**5))[-(10**5) :] for rows in np.array_split(unit, 40)],
            -(10**5),
            None,
        )

    ours = best_time(lambda: gb.infer(x, "relevance", top=100_000))[0]
    yield Row("relevance, top 100,000", size(x), ours, "NumPy by blocks", best_time(top_by_numpy)[0])
    for x in (expression(30, 40, 7), expression(1000, 200, 7)):
        for name in ("clr", "aracne", "mrnet"):
            seconds = best_time(partial(gb.infer, x, name, measure="mi", estimator="gaussian"))[0]
            yield Row(
                f"infer {name}",
                size(x),
                seconds,
                "minet::minet",
                r_time(f'minet::minet(x, "{name}", "pearson")', x=x)[0],
            )
    x = expression(200, 20_000, 8)
    yield headline.skeleton_row(x, ", tall")
    x = expression(300, 200, 9)
    peer = r_time(
        "pc(list(C = cor(x), n = nrow(x)), gaussCItest, 0.01, p = ncol(x), "
        'skel.method = "stable.fast", maj.rule = TRUE, solve.confl = TRUE)',
        "library(pcalg)",
        x=x,
    )[0]
    yield Row("infer pc, oriented", size(x), best_time(lambda: gb.infer(x, "pc"))[0], "pcalg::pc", peer)
    x = expression(1000, 500)
    for name, ours, call in (
        (
            "skeleton",
            lambda: compat.pcalg.skeleton(
                {"C": np.corrcoef(x.T), "n": 500}, compat.pcalg.gaussCItest, 0.01, p=1000, method="stable.fast"
            ),
            'pcalg::skeleton(list(C = cor(x), n = 500), pcalg::gaussCItest, 0.01, p = 1000, method = "stable.fast")',
        ),
        (
            "pcor_shrink",
            lambda: compat.corpcor.pcor_shrink(x, verbose=False),
            "corpcor::pcor.shrink(x, verbose = FALSE)",
        ),
        ("cor2pcor", lambda: compat.corpcor.cor2pcor(np.corrcoef(x[:, :400].T)), "corpcor::cor2pcor(cor(x[, 1:400]))"),
        (
            "dcov_test",
            lambda: compat.energy.dcov_test(x[:, 0], x[:, 1], R=999),
            "energy::dcov.test(x[, 1], x[, 2], R = 999)",
        ),
        (
            "pdcor_test",
            lambda: compat.energy.pdcor_test(x[:, 0], x[:, 1], x[:, 2:9], R=199),
            "energy::pdcor.test(x[, 1], x[, 2], x[, 3:9], R = 199)",
        ),
        (
            "rmvnorm",
            lambda: compat.mvtnorm.rmvnorm(5000, sigma=np.eye(100) + 1),
            "mvtnorm::rmvnorm(5000, sigma = diag(100) + 1)",
        ),
    ):
        yield Row(f"compat {name}", size(x), best_time(ours)[0], call.partition("(")[0], r_time(call, x=x)[0])


def blas() -> Iterator[Row]:
    """The ratio here is the share of this machine's syrk rate."""
    from scipy.linalg.blas import dsyrk

    square = np.asfortranarray(np.random.default_rng(0).normal(size=(4000, 2000)))
    rate = 4000**2 * 2000 / best_time(lambda: dsyrk(1, square))[0]
    wide, short = expression(4000, 1000), expression(3000, 100)
    for measure, x, flops in (
        ("pearson", wide, 4000**2 * 1000),
        ("pcor", wide, 4000**2 * 1000 + 3 * 4000 * 1000**2),
        ("dcor", short, 3000**2 * pairs(100)),
    ):
        yield Row(
            measure,
            size(x),
            best_time(partial(gb.association, x, measure))[0],
            "syrk",
            flops / rate,
            f"{rate / 1e9:.0f} GFLOP/s",
        )


def _grnboost2_gene(regulators: np.ndarray, target: np.ndarray) -> None:
    from arboreto.core import SGBM_KWARGS, fit_model

    fit_model("GBM", SGBM_KWARGS, regulators, target, seed=1)


def real(data: Path) -> Iterator[Row]:
    from joblib import Parallel, delayed

    with Parallel(2) as parallel:
        for name in ("ecoli", "bsubtilis", "yeast"):
            study = panel_set(data, name)
            x, targets = study.x, [gene for gene in study.x.columns if gene not in study.regulators][::12]
            fits = [delayed(_grnboost2_gene)(x[study.regulators].to_numpy(), x[gene].to_numpy()) for gene in targets]
            parallel(fits[:4])
            start = time.perf_counter()
            parallel(fits)
            peer = (time.perf_counter() - start) * x.shape[1] / len(targets)
            yield Row(
                "consensus",
                f"{size(x)}, {name}",
                best_time(study.infer)[0],
                "GRNBoost2",
                peer,
                f"peer on {len(targets)} targets, two processes",
            )
    yield headline.skeleton_row(x.to_numpy()[:, :400], ", yeast", max_order=3)


def priorpc(data: Path) -> Iterator[Row]:
    x = panel_set(data, "ecoli").x
    kept = (
        gb.infer(x, "priorpc", n_candidates=7000, max_order=0, bootstraps=0).to_matrix(None).loc[x.columns, x.columns]
    )
    seconds = best_time(lambda: gb.infer(x, "priorpc", n_candidates=7000, bootstraps=20))[0]
    call = """skeleton(list(C = cor(x), n = nrow(x)), gaussCItest, 2 * pnorm(-0.1), p = ncol(x), method = "stable.fast",
        m.max = 5, fixedGaps = kept == 0, numCores = 2)"""
    peer, _ = r_time(call, "library(pcalg)", x=x.to_numpy(), kept=kept.to_numpy())
    yield Row(
        "PriorPC, 20 bootstraps",
        f"{size(x)}, ecoli",
        seconds,
        "one stable.fast pass",
        peer,
        "the same 7,000 candidates",
    )
