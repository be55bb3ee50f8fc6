"""Groups, pairs and covariates as one linear model."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from grnbridge.core.design import Design
from grnbridge.errors import InputError, some
from grnbridge.measures.linear_model import LinearModel, moderated, t_test
from grnbridge.preparation.covariates import named

Members = dict[Hashable, np.ndarray]


class Differences(NamedTuple):
    """Each has a row for each compared group, and a column for each row of values."""

    effects: np.ndarray
    t: np.ndarray
    p_values: np.ndarray
    """NaN without replicates."""
    spreads: np.ndarray
    """One for each row of values: its moderated standard deviation within the groups."""


def known_group(members: Members, reference: object, what: str = "reference") -> Hashable | None:
    """The command line has only text, also for groups that are numbers."""
    found = [group for group in members if group == reference] or [g for g in members if str(g) == str(reference)]
    if reference is not None and not found:
        raise InputError(f"The {what} {reference!r} is none of the groups: {some(members)}.")
    return None if reference is None else found[0]


class GroupModel:
    """Each group against the `reference`, or against all other samples. Every sample of `design` is in one group."""

    def __init__(self, members: Members, reference: object, design: Design) -> None:
        members = {group: rows for group, rows in members.items() if len(rows)}
        if len(members) < 2:
            raise InputError(
                f"A contrast needs two groups with usable samples; there is only {some(members) or 'none'}."
            )
        base, indicators = known_group(members, reference), np.zeros((len(members), len(design.names)))
        for row, samples in zip(indicators, members.values(), strict=True):
            row[samples] = 1
        self.groups = [group for group in members if base is None or group != base]
        self._model = LinearModel(indicators[1:], design.basis)
        if self._model.rank < len(members) - 1:
            raise InputError(
                f"{named(design)} determine the groups ({some(members)}), so their effects cannot be told apart. "
                "Leave out the covariate that follows the group."
            )
        own = np.array([[each == group for each in members] for group in self.groups], float)
        others = (1 - own) * indicators.sum(axis=1) if base is None else np.array([[g == base for g in members]], float)
        self._contrasts = (own - others / others.sum(axis=1, keepdims=True))[:, 1:]
        self._errors = np.einsum("ij,jk,ik->i", self._contrasts, self._model.covariance, self._contrasts)[:, None]
        self.freedom = self._model.freedom

    def differences(self, rows: np.ndarray, levels: np.ndarray | None = None) -> Differences:
        """The variances are drawn towards their trend with `levels`."""
        fit = self._model.fit(rows)[0]
        effects = self._contrasts @ fit.effects
        if not self.freedom:
            return Differences(effects, effects, np.full(effects.shape, np.nan), np.ones(len(rows)))
        variances, freedom = moderated(fit.variances, self.freedom, levels)
        return Differences(effects, *t_test(effects, self._errors * variances, freedom), np.sqrt(variances))

    def null_spreads(self, rows: np.ndarray, levels: np.ndarray) -> list[np.ndarray]:
        """For each compared group, the rows' moderated standard deviations if it did not differ."""
        fit = self._model.fit(rows)[0]
        squares = (self._contrasts @ fit.effects) ** 2 / self._errors + (self.freedom and self.freedom * fit.variances)
        return [np.sqrt(moderated(each / (self.freedom + 1), self.freedom + 1, levels)[0]) for each in squares]
