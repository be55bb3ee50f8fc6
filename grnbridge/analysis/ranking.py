"""Rank regulators by how their activity differs between groups of samples."""

import numpy as np
import pandas as pd
from scipy import stats

from grnbridge.errors import InputError, some
from grnbridge.measures.significance import q_values
from grnbridge.methods.groups import group_members


def rank_regulators(activities: pd.DataFrame, groups: pd.Series, reference: object = None) -> pd.DataFrame:
    """Rank regulators by the difference in their activity between each group and the rest.

    Parameters
    ----------
    activities : DataFrame, samples x regulators
        From `activity`.
    groups : Series
        Each sample's label, indexed by sample name, such as a column of an AnnData's `obs`.
    reference : label, optional
        Compare each other group with this one, in place of the rest.

    Returns
    -------
    DataFrame
        group, regulator, difference (of the means), effect (the difference in standard deviations), p_value (of
        Welch's test) and q_value; within a group, the most raised regulator first. The test takes samples as
        independent, which cells of one donor are not.

    Examples
    --------
    >>> activities = pd.DataFrame({"A": [0.0, 1, 0, 1], "B": [0.0, 1, 5, 6]})
    >>> rank_regulators(activities, pd.Series(["rest", "rest", "heat", "heat"]), "rest")["regulator"].tolist()
    ['B', 'A']
    """
    if not isinstance(groups, pd.Series):
        raise InputError(f"groups takes a Series of labels by sample name; got {type(groups).__name__}.")
    values = activities.to_numpy(float)
    scored = ~np.isnan(values).all(axis=1)
    members = {name: rows[scored[rows]] for name, rows in group_members(None, activities.index, groups, None).items()}
    if reference is not None and reference not in members:
        raise InputError(f"The reference {reference!r} is none of the groups: {some(members)}.")
    tables, everyone = [], np.concatenate(list(members.values()))
    for group, rows in members.items():
        inside, outside = (
            values[rows],
            values[np.setdiff1d(everyone, rows) if reference is None else members[reference]],
        )
        if group == reference or min(len(inside), len(outside)) < 2:
            continue
        (mean, spread), (other_mean, other_spread) = (
            (v.mean(axis=0), v.std(axis=0, ddof=1)) for v in (inside, outside)
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            test = stats.ttest_ind_from_stats(mean, spread, len(inside), other_mean, other_spread, len(outside), False)
            effect = (mean - other_mean) / np.sqrt((spread**2 + other_spread**2) / 2)
        p = np.nan_to_num(test.pvalue, nan=1)
        table = {"group": group, "regulator": activities.columns, "difference": mean - other_mean, "effect": effect}
        table |= {"p_value": p, "q_value": q_values(p)}
        tables.append(pd.DataFrame(table).sort_values("effect", ascending=False, kind="stable"))
    if not tables:
        raise InputError(f"Ranking needs two groups of at least two samples; the groups are {some(members)}.")
    return pd.concat(tables, ignore_index=True)
