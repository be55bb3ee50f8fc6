"""`infer_groups`: one network for each cell type or condition."""

import warnings
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.core.dataset import MIN_SAMPLES, Dataset
from grnbridge.core.names import as_names, log, name_order
from grnbridge.core.network import Network, Origin
from grnbridge.errors import DataWarning, InputError, some
from grnbridge.io.designs.design_columns import DesignOptions, column_named, labels_of, sample_table
from grnbridge.io.designs.sample_tables import rows_for
from grnbridge.io.expression.objects import Labelled, check_expression, with_design
from grnbridge.methods.inference import infer, whole_group
from grnbridge.methods.table import DEFAULT_METHOD, MethodName
from grnbridge.preparation.prepare import kind_of, prepare
from grnbridge.preparation.values import Kind


def group_members(x: Any, samples: pd.Index, by: str | pd.Series, design: Any) -> dict[Hashable, np.ndarray]:
    """The positions of each group's samples. Groups are in the order of their categories, or of their names."""
    if isinstance(by, pd.Series):
        column = rows_for(by.to_frame("group"), samples)["group"]
    elif isinstance(by, str):
        column = column_named(sample_table(x, samples, design, needed=True), by, "by (--group-by)")
    else:
        raise InputError(f"by takes a column's name, or a Series of labels by sample name; got {type(by).__name__}.")
    codes, labels = pd.factorize(column.mask(labels_of(column) == ""), sort=column.dtype != object)
    if not len(labels):
        raise InputError("No sample has a group.")
    order, keys = name_order(labels) if column.dtype == object else range(len(labels)), labels.tolist()
    return {keys[k]: np.flatnonzero(codes == k) for k in order}


def _checks(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in ("missing", "duplicates") if name in options}


def _shared_kind(whole: Labelled, options: dict[str, Any]) -> Kind | None:
    """Recognised on all samples, so that every group is prepared alike."""
    return None if options.get("transform") == "none" else kind_of(whole, **_checks(options))


def infer_groups(
    x: Any, by: str | pd.Series, method: MethodName = DEFAULT_METHOD, **options: Any
) -> dict[Hashable, Network]:
    """Infer one network for each group of samples, such as a cell type or a condition.

    What kind of values `x` holds is recognised once, so all groups are prepared alike.

    Parameters
    ----------
    x : DataFrame, array, sparse matrix or AnnData, samples x genes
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
    asked = DesignOptions.taken_from(options)
    if options.get("regulators") is not None:
        options["regulators"] = as_names(options["regulators"], "regulators")
    given = whole_group(x, asked, options.get("regulators"), options.pop("layer", None))
    whole = given.labelled
    members = group_members(x, whole.design.names, by, asked.design)
    if len(others := whole.design.names.delete(np.concatenate(list(members.values())))):
        warnings.warn(f"Left out samples that have no group: {some(others)}.", DataWarning, 2)
    kind = _shared_kind(whole, options)
    networks, skipped = dict[Hashable, Network](), dict[Hashable, str]()
    for group, samples in members.items():
        if len(samples) < MIN_SAMPLES:
            skipped[group] = f"It has too few samples: {len(samples)}, and at least {MIN_SAMPLES} are needed."
            continue
        log.info(f"Group {group}: {len(samples):,} samples")
        try:
            network = infer(given._replace(labelled=whole.take(samples), kind=kind), method, **options)
        except InputError as error:
            # Memory, a cluster or a missing package are no fault of one group.
            if type(error) is not InputError:
                raise
            skipped[group] = str(error)
            continue
        network.details["group"] = str(group)
        network.options["group_by"] = str(getattr(by, "name", by) or "labels")
        network.origin = Origin(x, asked.design, by)
        networks[group] = network
    if not networks:
        largest = max(members, key=lambda group: len(members[group]))
        raise InputError(f"No group gives a network. For the largest, {largest}: {skipped[largest]}")
    for group, cause in skipped.items():
        warnings.warn(f"Skipped the group {group}. {cause}", DataWarning, 2)
    return networks


def prepared_again(network: Network, origin: Origin) -> Dataset:
    """The values that a network was inferred from, by the options on its record."""
    options, kind = network.options, None
    # A table has no layers, and a reader has chosen one already.
    has_layers = hasattr(origin.x, "obs") and not getattr(origin.x, "attrs", {}).get("layer")
    layer = options.get("layer") if has_layers else None
    asked = DesignOptions(origin.design, *(options.get(role) for role in ("time", "series", "perturbed", "covariates")))
    # `infer` has given these warnings.
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        labelled = with_design(origin.x, asked, network.regulators, layer)
        if origin.group_by is not None:
            members = group_members(origin.x, labelled.design.names, origin.group_by, origin.design)
            samples = {str(group): rows for group, rows in members.items()}.get(network.details["group"])
            if samples is None:
                raise InputError(f"These data have no group {network.details['group']!r}, only {some(members)}.")
            kind = _shared_kind(labelled, options)
            labelled = labelled.take(samples)
        data, _ = prepare(check_expression(labelled, **_checks(options))[0], options.get("transform", "auto"), kind)
    if data.n_samples != (expected := network.details.get("n_samples", data.n_samples)):
        raise InputError(f"The network is of {expected:,} samples, but its data now have {data.n_samples:,}.")
    return data
