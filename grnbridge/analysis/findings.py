"""The result of `drivers`."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from grnbridge.analysis.group_model import known_group
from grnbridge.errors import InputError, some

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Drivers:
    """Which regulators drive a contrast, and through which targets; see `drivers`.

    Parameters
    ----------
    regulators : DataFrame
        group, regulator, score, p_value, q_value, direction, n_targets, ulm, own_change, own_p_value, detected,
        leading_targets and shared_with. Within a group, from the most raised to the most lowered.
    genes : DataFrame
        group, gene, statistic, log2_fold_change and p_value, for every gene that was used.
    regulons : DataFrame
        source, target and weight, as they were used.
    activities : DataFrame or None
        Samples, or sums of cells, x regulators. None for a result table.
    groups : Series or None
        The group of each row of `activities`.
    reference : label or None
        What the groups were compared with; None for the rest.
    notes : tuple of str
        What limits the conclusions.
    symbols : dict
        Of the genes that are named by an id.

    Examples
    --------
    >>> import grnbridge as gb
    >>> statistics = pd.Series(range(20), [f"G{k}" for k in range(20)])
    >>> gb.drivers(statistics, [("R", f"G{k}") for k in range(15, 20)]).regulators["direction"].tolist()
    ['raised']
    """

    regulators: pd.DataFrame
    genes: pd.DataFrame
    regulons: pd.DataFrame
    activities: pd.DataFrame | None
    groups: pd.Series | None
    reference: Hashable | None
    notes: tuple[str, ...]
    symbols: dict[str, str]

    def of_group(self, group: object = None) -> pd.DataFrame:
        """The rows of `regulators` for one group.

        Parameters
        ----------
        group : label, optional
            The first by default.

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> import grnbridge as gb
        >>> statistics = pd.Series(range(20), [f"G{k}" for k in range(20)])
        >>> len(gb.drivers(statistics, [("R", f"G{k}") for k in range(15, 20)]).of_group())
        1
        """
        groups = dict.fromkeys(self.regulators["group"], np.zeros(0))
        chosen = next(iter(groups)) if group is None else known_group(groups, group, "group")
        return self.regulators[self.regulators["group"] == chosen]

    def label(self, gene: str) -> str:
        """A gene's symbol, or else its name."""
        return self.symbols.get(gene, gene)

    def targets(self, regulator: str, group: object = None) -> pd.DataFrame:
        """A regulator's targets, those that carry its score first.

        Parameters
        ----------
        regulator : str
            Its name or its symbol.
        group : label, optional
            The first by default.

        Returns
        -------
        DataFrame
            target, weight, statistic, log2_fold_change, p_value, and contribution: the weight times the statistic,
            positive where it speaks for the regulator's direction.

        Examples
        --------
        >>> import grnbridge as gb
        >>> statistics = pd.Series(range(20), [f"G{k}" for k in range(20)])
        >>> gb.drivers(statistics, [("R", f"G{k}") for k in range(15, 20)]).targets("R")["target"][0]
        'G19'
        """
        rows = self.of_group(group)
        for names in (rows["regulator"], rows["regulator"].map(self.label).str.casefold()):
            if len(row := rows[names.isin([str(regulator), str(regulator).casefold()])]):
                break
        else:
            raise InputError(
                f"{regulator!r} is not among the scored regulators: {some(rows['regulator'].map(self.label))}."
            )
        return self._targets_of(row[:1]).drop(columns=["group", "regulator"])

    def plot(
        self, regulator: str | None = None, group: object = None, top: int = 10, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw the most raised and most lowered regulators, or one regulator's targets as a volcano.

        Parameters
        ----------
        regulator : str, optional
        group : label, optional
            The first by default.
        top : int
            How many regulators of each direction to draw, or how many targets to name.
        ax : matplotlib Axes, optional

        Returns
        -------
        matplotlib Axes
            `ax.figure.savefig("drivers.pdf")` saves it, as SVG too.

        Examples
        --------
        >>> import grnbridge as gb
        >>> from matplotlib.figure import Figure
        >>> statistics = pd.Series(range(20), [f"G{k}" for k in range(20)])
        >>> gb.drivers(statistics, [("R", f"G{k}") for k in range(15, 20)]).plot(ax=Figure().subplots()).get_xlabel()
        'Score'
        """
        from grnbridge.plots import driver_figures

        if regulator is None:
            return driver_figures.ranked(self, group, top, ax)
        return driver_figures.volcano(self, regulator, group, top, ax)

    def plot_samples(self, group: object = None, top: int = 10, ax: "Axes | None" = None) -> "Axes":
        """Draw the leading regulators' activity in each sample as a heat map.

        Parameters
        ----------
        group, top, ax
            As in `plot`.

        Returns
        -------
        matplotlib Axes

        Examples
        --------
        >>> import grnbridge as gb
        >>> from matplotlib.figure import Figure
        >>> x = gb.simulate(20, 8).expression
        >>> found = gb.drivers(x, [("R", f"G{k}") for k in range(1, 6)], group_by=pd.Series([*"aaaabbbb"], x.index))
        >>> found.plot_samples(ax=Figure().subplots()).images[0].get_array().shape
        (1, 8)
        """
        from grnbridge.plots import driver_figures

        return driver_figures.heat_map(self, group, top, ax)

    def leaders(self, group: object = None, top: int = 10) -> pd.DataFrame:
        """The most raised and the most lowered regulators of one group.

        Parameters
        ----------
        group : label, optional
            The first by default.
        top : int
            How many of each.

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> import grnbridge as gb
        >>> statistics = pd.Series(range(20), [f"G{k}" for k in range(20)])
        >>> gb.drivers(statistics, [("R", f"G{k}") for k in range(15, 20)]).leaders()["regulator"].tolist()
        ['R']
        """
        rows = self.of_group(group)
        raised = rows["direction"] == "raised"
        return pd.concat([rows[raised].head(top), rows[~raised].tail(top)])

    def leading_targets(self) -> pd.DataFrame:
        """The `targets` of each group's `leaders`, and of the other regulators that pass 5%.

        Returns
        -------
        DataFrame
            With the columns group and regulator first.

        Examples
        --------
        >>> import grnbridge as gb
        >>> statistics = pd.Series(range(20), [f"G{k}" for k in range(20)])
        >>> len(gb.drivers(statistics, [("R", f"G{k}") for k in range(15, 20)]).leading_targets())
        5
        """
        rows, leaders = self.regulators, pd.concat(map(self.leaders, self.regulators["group"].unique()))
        return self._targets_of(rows[rows.index.isin(leaders.index) | (rows["q_value"] <= 0.05)])

    def _targets_of(self, rows: pd.DataFrame) -> pd.DataFrame:
        table = rows[["group", "regulator", "direction"]].assign(place=range(len(rows)))
        table = table.merge(self.regulons.rename(columns={"source": "regulator"}))
        table = table.merge(self.genes.rename(columns={"gene": "target"}))
        table["contribution"] = table["weight"] * table["statistic"] * np.where(table["direction"] == "raised", 1, -1)
        if self.symbols:
            table["symbol"] = table["target"].map(self.label)
        table = table.sort_values(["place", "contribution", "target"], ascending=[True, False, True], ignore_index=True)
        return table.drop(columns=["place", "direction"])

    def __repr__(self) -> str:
        return "\n".join([self.summary(), *self.notes])

    def summary(self) -> str:
        """The most raised and most lowered regulators of each group, as text.

        Returns
        -------
        str

        Examples
        --------
        >>> import grnbridge as gb
        >>> statistics = pd.Series(range(20), [f"G{k}" for k in range(20)])
        >>> gb.drivers(statistics, [("R", f"G{k}") for k in range(15, 20)]).summary().splitlines()[1]
        '  Most raised: R'
        """
        lines = []
        for group, rows in self.regulators.groupby("group", sort=False):
            passing = "" if rows["q_value"].isna().all() else f"; {(rows['q_value'] <= 0.05).sum():,} pass 5%"
            against = (
                "" if self.groups is None else f" against {'the rest' if self.reference is None else self.reference}"
            )
            lines.append(f"Drivers of {group}{against}: {len(rows):,} regulators{passing}")
            leaders = self.leaders(group)
            for direction, step in (("raised", 1), ("lowered", -1)):
                names = leaders["regulator"][leaders["direction"] == direction][::step].map(self.label)
                lines += [f"  Most {direction}: {', '.join(names)}"] * bool(len(names))
        return "\n".join(lines)
