"""The cross-checks of the linear model and its moderated t-tests, against limma's lmFit and eBayes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.analysis.group_model import GroupModel
from grnbridge.core.design import Design
from grnbridge.measures.linear_model import Fit, LinearModel, knot_count, moderated, t_test
from grnbridge.r.checks.check import Check, Remedy
from grnbridge.runtime.rows import centred_basis

_FIT = (
    "position <- seq_len(nrow(x)) - 1; "
    "fit <- limma::lmFit(t(x), model.matrix(~ factor(position %% 3) + sqrt(position))); "
)
# Later versions of limma have a second estimator, and `legacy` asks for that of Smyth (2004).
_MODERATE = (
    'legacy <- list(legacy = TRUE)["legacy" %in% names(formals(limma::eBayes))]; '
    "fit <- do.call(limma::eBayes, c(list(fit, trend = {}), legacy)); "
)
_TESTS = _MODERATE + (
    "list(coefficients = fit$coefficients[, 2:3], t = fit$t[, 2:3], p = fit$p.value[, 2:3], df = fit$df.total)"
)
_PAIRED_FIT = (
    "position <- seq_len(nrow(x)) - 1; group <- factor(position %% 3); n <- tabulate(group); "
    "design <- model.matrix(~ 0 + group + factor(position %/% 3)); contrasts <- {}; "
    "contrasts <- rbind(contrasts, matrix(0, ncol(design) - 3, ncol(contrasts))); "
    "fit <- limma::contrasts.fit(limma::lmFit(t(x), design), contrasts); "
)
_PAIRED_TESTS = _MODERATE.format("TRUE") + "list(coefficients = fit$coefficients, t = fit$t, p = fit$p.value)"


def _fitted(x: np.ndarray) -> tuple[LinearModel, Fit]:
    """The samples take turns in three groups, of which the first is the baseline, and drift with their position."""
    position = np.arange(len(x))
    groups = (position % 3 == np.array([[1], [2]])).astype(float)
    model = LinearModel(groups, centred_basis(np.sqrt(position)[None]))
    return model, model.fit(x.T)[0]


def _moderated_tests(x: np.ndarray, trend: bool) -> dict[str, np.ndarray]:
    model, fit = _fitted(x)
    variances, freedom = moderated(fit.variances, model.freedom, fit.means if trend else None)
    t, p = t_test(fit.effects, np.outer(model.covariance.diagonal(), variances), freedom)
    return {"coefficients": fit.effects.T, "t": t.T, "p": p.T, "df": np.full(len(variances), freedom)}


def _paired_tests(x: np.ndarray, reference: int | None) -> dict[str, np.ndarray]:
    """Each donor gives three samples in a row, one to each group; the last may give fewer."""
    position = np.arange(len(x))
    design = Design(pd.Index(position), covariates=pd.DataFrame({"donor": (position // 3).astype(str)}))
    model = GroupModel({group: position[group::3] for group in range(3)}, reference, design)
    found = model.differences(x.T, _fitted(x)[1].means)
    return {"coefficients": found.effects.T, "t": found.t.T, "p": found.p_values.T}


def _tied_knots(x: np.ndarray, trend: bool) -> str | None:
    means = x.mean(axis=0)
    knots = np.quantile(means, np.linspace(0, 1, max(knot_count(means), 2)))
    if trend and np.diff(knots).min() <= 1e-9 * np.median(x.std(axis=0)):
        return "so many genes have the same mean that the trend's knots coincide, which grnbridge counts as one"
    return None


def _check(name: str, fit: str, tests: str, native: Callable[[np.ndarray], Any], trend: bool) -> Check:
    return Check(
        name,
        "limma::eBayes",
        fit + tests,
        native,
        # Means are rounded at large offsets, so the trend must start from the same ones.
        Remedy(
            "limma loses digits at large offsets",
            f"x <- sweep(x, 2, x[1, ]); {fit}fit$Amean <- given - min(given); {tests}",
        ),
        relative=True,
        genes=2000,
        unfit=partial(_tied_knots, trend=trend),
        given=lambda x: _fitted(x)[1].means,
    )


CHECKS: list[Check] = [
    *(
        _check(name, _FIT, _TESTS.format(str(trend).upper()), partial(_moderated_tests, trend=trend), trend)
        for name, trend in (("moderated t", False), ("moderated t, trend", True))
    ),
    *(
        _check(name, _PAIRED_FIT.format(contrasts), _PAIRED_TESTS, partial(_paired_tests, reference=reference), True)
        for name, reference, contrasts in (
            ("paired groups, against a reference", 1, "cbind(c(1, -1, 0), c(0, -1, 1))"),
            ("paired groups, against the rest", None, "sapply(1:3, function(k) replace(-n / sum(n[-k]), k, 1))"),
        )
    ),
]
