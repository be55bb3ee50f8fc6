"""Rank regulators by how their activity differs between groups of samples."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from grnbridge.analysis import replicates
from grnbridge.analysis.group_model import GroupModel
from grnbridge.analysis.regulon_weights import LEARNED_HERE
from grnbridge.analysis.set_test import among_regulators
from grnbridge.core.names import log
from grnbridge.errors import InputError
from grnbridge.io.designs.design_columns import DesignOptions, column_named, design_of, sample_table
from grnbridge.measures.significance import q_values
from grnbridge.methods.groups import group_members


def rank_regulators(
    activities: pd.DataFrame,
    groups: pd.Series,
    reference: object = None,
    *,
    replicate: str | None = None,
    design: pd.DataFrame | None = None,
    covariates: str | Iterable[str] | None = None,
) -> pd.DataFrame:
    """Rank regulators by the difference in their activity between each group and the rest.

    Where the expression values are at hand, `drivers` tells more.

    Parameters
    ----------
    activities : DataFrame, samples x regulators
        From `activity`.
    groups : Series
        Each sample's label, indexed by sample name, such as a column of an AnnData's `obs`.
    reference, replicate, design, covariates
        As in `drivers`. A replicate's cells are averaged.

    Returns
    -------
    DataFrame
        group, regulator, difference (of the means), effect (the difference in standard deviations), p_value and
        q_value; within a group, the most raised regulator first. To pass, a regulator must differ by more than
        replicates do, and by more than most regulators do.

    Examples
    --------
    >>> activities = pd.DataFrame({"A": [0.0, 1, 0, 1], "B": [0.0, 1, 5, 6]})
    >>> rank_regulators(activities, pd.Series(["rest", "rest", "heat", "heat"]), "rest")["regulator"].tolist()
    ['B', 'A']
    """
    if not isinstance(groups, pd.Series):
        raise InputError(f"groups takes a Series of labels by sample name; got {type(groups).__name__}.")
    values, samples = activities.to_numpy(float), activities.index
    scored = ~np.isnan(values).all(axis=1)
    members = {name: rows[scored[rows]] for name, rows in group_members(None, samples, groups, None).items()}
    table = sample_table(None, samples, design, needed=False)
    known = design_of(table, samples, pd.Index([]), (), DesignOptions(design, covariates=covariates))
    if replicate is None:
        units = replicates.as_given(known, members)
    else:
        units = replicates.by_replicate(known, members, column_named(table, replicate, "replicate"))
    model = GroupModel(units.members, reference, units.design)
    if not model.freedom:
        raise InputError("Ranking needs replicates: these groups and covariates leave no sample to estimate the noise.")
    found = model.differences((units.parts @ np.nan_to_num(values)).T / units.parts.sum(axis=1))
    p = np.maximum(found.p_values, [among_regulators(t) for t in found.t])
    if learned := activities.attrs.get("note") == LEARNED_HERE:
        log.info(LEARNED_HERE)
    tables = []
    for group, difference, own_p in zip(model.groups, found.effects, p, strict=True):
        columns = {"group": group, "regulator": activities.columns, "difference": difference}
        columns |= {"effect": difference / np.maximum(found.spreads, 1e-300)}
        columns |= {"p_value": np.nan if learned else own_p, "q_value": np.nan if learned else q_values(own_p)}
        tables.append(pd.DataFrame(columns).sort_values("effect", ascending=False, kind="stable"))
    return pd.concat(tables, ignore_index=True)
