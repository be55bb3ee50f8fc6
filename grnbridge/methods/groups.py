"""`infer_groups`: one network for each cell type or condition."""

import warnings
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.core.experiment import Experiment, has_signature
from grnbridge.core.names import log, name_order
from grnbridge.core.network import Network
from grnbridge.errors import DataWarning, InputError, some
from grnbridge.io.designs.design_columns import column_named, labels_of, sample_table, tidied
from grnbridge.io.designs.sample_tables import rows_for
from grnbridge.io.expression.stored_counts import MAIN
from grnbridge.methods.inference import infer
from grnbridge.methods.table import DEFAULT_METHOD, MethodName
from grnbridge.preparation.prepare import as_experiment, part_of, preparation_options


def group_members(x: Any, samples: pd.Index, by: str | pd.Series, design: Any) -> dict[Hashable, np.ndarray]:
    """The positions of each group's samples. Groups are in the order of their categories, or of their names."""
    if isinstance(by, pd.Series):
        column = rows_for(by.to_frame("group"), samples)["group"]
    elif isinstance(by, str):
        table = x.table if isinstance(x, Experiment) else sample_table(x, samples, design, needed=True)
        column = column_named(table, by, "by (--group-by)")
    else:
        raise InputError(f"by takes a column's name, or a Series of labels by sample name; got {type(by).__name__}.")
    column = tidied(column)
    codes, labels = pd.factorize(column.mask(labels_of(column) == ""), sort=column.dtype != object)
    if not len(labels):
        raise InputError("No sample has a group.")
    order, keys = name_order(labels) if column.dtype == object else range(len(labels)), labels.tolist()
    return {keys[k]: np.flatnonzero(codes == k) for k in order}


def infer_groups(
    x: Any, by: str | pd.Series, method: MethodName = DEFAULT_METHOD, **options: Any
) -> dict[Hashable, Network]:
    """Infer one network for each group of samples, such as a cell type or a condition.

    The values are prepared once, so all groups are on one scale.

    Parameters
    ----------
    x : Experiment; or DataFrame, array, sparse matrix or AnnData, samples x genes
    by : str or Series
        A column of the design or of an AnnData's `obs`, or each sample's label, indexed by sample name.
    method : str
        As in `infer`.
    **options
        Those of `infer`, such as `layer`, `design`, `regulators` and `covariates`.

    Returns
    -------
    dict
        Each group's Network. A group that cannot give one, as with too few samples, is left out with a warning.

    Examples
    --------
    >>> import pandas as pd
    >>> from grnbridge import simulate
    >>> x = simulate(10, 200).expression
    >>> networks = infer_groups(x, pd.Series(["B", "T"] * 100, x.index), "ggm", top=5)
    >>> {group: network.details["n_samples"] for group, network in networks.items()}
    {'B': 100, 'T': 100}
    """
    preparation = preparation_options(options)
    whole = as_experiment(x, **preparation)
    regulators = preparation.get("regulators") if x is whole else whole.regulators
    regulators = None if regulators is None else list(regulators)
    members = group_members(x, whole.samples, by, preparation.get("design"))
    if len(others := whole.samples.delete(np.concatenate(list(members.values())))):
        warnings.warn(f"Left out samples that have no group: {some(others)}.", DataWarning, 2)
    networks, skipped = dict[Hashable, Network](), dict[Hashable, str]()
    for group, samples in members.items():
        log.info(f"Group {group}: {len(samples):,} samples")
        try:
            network = infer(part_of(whole, samples), method, regulators=regulators, **options)
        except InputError as error:
            # Memory, a cluster or a missing package are no fault of one group.
            if type(error) is not InputError:
                raise
            skipped[group] = str(error)
            continue
        network.details["group"] = str(group)
        network.options["group_by"] = str(getattr(by, "name", by) or "labels")
        networks[group] = network
    if not networks:
        largest = max(members, key=lambda group: len(members[group]))
        raise InputError(f"No group gives a network. For the largest, {largest}: {skipped[largest]}")
    for group, cause in skipped.items():
        warnings.warn(f"Skipped the group {group}. {cause}", DataWarning, 2)
    return networks


def experiment_of(network: Network, x: Any, design: pd.DataFrame | None) -> Experiment:
    """The experiment that a stored network was inferred from, by the options on its record."""
    options = preparation_options(dict(network.options))
    # A table has no layers, and a reader has chosen one already.
    has_layers = hasattr(x, "obs") and not getattr(x, "attrs", {}).get("layer")
    options["layer"] = options.get("layer", MAIN) if has_layers else None
    # `infer` has given these warnings.
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        experiment = x if isinstance(x, Experiment) else as_experiment(x, network.regulators, design=design, **options)
        if (group := network.details.get("group")) is not None:
            members = group_members(x, experiment.samples, network.options["group_by"], design)
            if (samples := {str(name): rows for name, rows in members.items()}.get(group)) is None:
                raise InputError(f"These data have no group {group!r}, only {some(members)}.")
            experiment = part_of(experiment, samples)
    count, signature = experiment.data.n_samples, network.details.get("signature")
    if count != (expected := network.details.get("n_samples", count)):
        raise InputError(f"The network is of {expected:,} samples, but its data now have {count:,}.")
    if signature is not None and not has_signature(experiment, signature):
        raise InputError(
            "These are not the values that the network was inferred from. Check that they have not changed, and that "
            "two data sets are in the order of their networks."
        )
    return experiment
