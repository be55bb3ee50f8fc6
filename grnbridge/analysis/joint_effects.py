"""Total effects of several causes at once, from their parents (Nandy, Maathuis and Richardson 2017)."""

from functools import cache

import numpy as np

from grnbridge.errors import InputError


def slopes(covariance: np.ndarray, predictors: list[int]) -> np.ndarray:
    """Predictors x genes: the coefficients in the regression of each gene."""
    block = covariance[np.ix_(predictors, predictors)]
    scale = np.sqrt(np.abs(block.diagonal()))
    if not scale.all() or np.linalg.cond(block / np.outer(scale, scale)) > 1e14:
        where = ", ".join(str(gene + 1) for gene in sorted(predictors))
        raise InputError(f"The covariance is singular at positions {where}: a gene is constant or follows from others.")
    return np.linalg.solve(block, covariance[predictors])


def single_effects(covariance: np.ndarray, cause: int, parents: list[int]) -> np.ndarray:
    """The effect of one cause on each gene."""
    effects = slopes(covariance, [cause, *parents])[0]
    effects[parents] = 0
    return effects


def _without_parents(rows: list[np.ndarray], parents: list[list[int]]) -> np.ndarray:
    """No cause acts on its own parents, whatever a sample suggests."""
    effects = np.array(rows)
    for row, own in zip(effects, parents, strict=True):
        row[own] = 0
    return effects


def by_recursion(covariance: np.ndarray, causes: list[int], parents: list[list[int]]) -> np.ndarray:
    """RRC, causes x genes: take away what passes through each other cause."""

    @cache
    def effects(i: int, held: tuple[int, ...]) -> np.ndarray:
        if not held:
            return single_effects(covariance, causes[i], parents[i])
        *rest, j = held
        free = effects(i, tuple(rest))
        return free - free[causes[j]] * effects(j, tuple(rest))

    everyone = range(len(causes))
    return _without_parents([effects(i, tuple(j for j in everyone if j != i)) for i in everyone], parents)


def by_cholesky(covariance: np.ndarray, causes: list[int], parents: list[list[int]]) -> np.ndarray:
    """MCD, causes x genes: cut each cause from its parents. That changes the covariance by a term of rank two."""
    for cause, own in zip(causes, parents, strict=True):
        if own:
            passed_on = single_effects(covariance, cause, own)
            weights = slopes(covariance, own)[:, cause]
            shared = weights @ covariance[own]
            change = np.outer(passed_on, shared - passed_on * (shared[own] @ weights) / 2)
            covariance = covariance - change - change.T
    return _without_parents([single_effects(covariance, cause, []) for cause in causes], parents)
