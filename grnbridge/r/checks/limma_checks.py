"""The cross-checks of the linear model and its moderated t-tests, against limma's lmFit and eBayes."""

from functools import partial

import numpy as np

from grnbridge.measures.linear_model import Fit, LinearModel, knot_count, moderated, t_test
from grnbridge.r.checks.check import Check, Remedy
from grnbridge.runtime.rows import centred_basis

_FIT = (
    "position <- seq_len(nrow(x)) - 1; "
    "fit <- limma::lmFit(t(x), model.matrix(~ factor(position %% 3) + sqrt(position))); "
)
# Later versions of limma have a second estimator, and `legacy` asks for that of Smyth (2004).
_TESTS = (
    'legacy <- list(legacy = TRUE)["legacy" %in% names(formals(limma::eBayes))]; '
    "fit <- do.call(limma::eBayes, c(list(fit, trend = {}), legacy)); "
    "list(coefficients = fit$coefficients[, 2:3], t = fit$t[, 2:3], p = fit$p.value[, 2:3], df = fit$df.total)"
)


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


def _tied_knots(x: np.ndarray, trend: bool) -> str | None:
    means = x.mean(axis=0)
    knots = np.quantile(means, np.linspace(0, 1, max(knot_count(means), 2)))
    if trend and np.diff(knots).min() <= 1e-9 * np.median(x.std(axis=0)):
        return "so many genes have the same mean that the trend's knots coincide, which grnbridge counts as one"
    return None


CHECKS: list[Check] = [
    Check(
        name,
        "limma::eBayes",
        _FIT + tests,
        partial(_moderated_tests, trend=trend),
        # Means are rounded at large offsets, so the trend must start from the same ones.
        Remedy(
            "limma loses digits at large offsets",
            f"x <- sweep(x, 2, x[1, ]); {_FIT}fit$Amean <- given - min(given); {tests}",
        ),
        relative=True,
        genes=2000,
        unfit=partial(_tied_knots, trend=trend),
        given=lambda x: _fitted(x)[1].means,
    )
    for name, trend in (("moderated t", False), ("moderated t, trend", True))
    for tests in [_TESTS.format(str(trend).upper())]
]
