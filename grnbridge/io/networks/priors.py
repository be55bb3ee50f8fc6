"""Priors from files and from users' objects: what their values mean, and how sources combine."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd

from grnbridge.choices import Axis, DecimalMark, PriorKind
from grnbridge.core.names import log
from grnbridge.core.prior import UNKNOWN, Prior
from grnbridge.errors import InputError, check_choice, check_range
from grnbridge.io.networks.edge_files import read_edge_table
from grnbridge.io.networks.edge_table import EdgeTable, as_edge_table
from grnbridge.runtime.atomic import FilePath, existing


def _kind_of(table: EdgeTable, values: np.ndarray, origin: str) -> PriorKind:
    if table.kind:
        return table.kind
    if ((values < 0) | (values > 1)).any():
        return "evidence"
    if table.matrix is None:
        if values.all():
            return "evidence"
    elif not values.all() or np.isin(values, 1).all():
        zeros, halves = (values == 0).mean(), (values == UNKNOWN).mean()
        if zeros >= 0.5 and halves < 0.25:
            return "evidence"
        if halves >= 0.5:
            return "probability"
    else:
        return "probability"
    raise InputError(
        f'{origin}: a 0 here may mean "unknown" or "absent". Set kind (--prior-kind) to "evidence" if it means '
        'unknown, or to "probability" if it means absent and 0.5 means unknown.'
    )


def _beliefs(values: np.ndarray, kind: PriorKind, origin: str) -> np.ndarray:
    if kind == "score" and (values < 0).any():
        raise InputError(f'{origin}: scores must not be negative. If the sign means repression, use kind="signed".')
    if kind in ("score", "signed"):
        # Ranks, because scores have no common scale.
        strength = pd.Series(np.abs(values)).where(values != 0).rank(method="max", pct=True).fillna(0).to_numpy()
        return UNKNOWN + strength / 2
    if ((values < 0) | (values > 1)).any():
        raise InputError(
            f"{origin}: a prior must lie in [0, 1], but its values run from {values.min():g} to {values.max():g}. "
            'Set kind (--prior-kind) to "score" to convert scores or counts by rank, or to "signed" for signed weights.'
        )
    if kind == "pvalue":
        # The largest Bayes factor that a p-value allows (Sellke, Bayarri and Berger 2001), from even odds.
        p = np.clip(values, 1e-300, 1 / math.e)
        return np.where(values < 1 / math.e, 1 / (1 - math.e * p * np.log(p)), UNKNOWN)
    return values if kind == "probability" else UNKNOWN + values / 2


def _surest_of_each_pair(listed: pd.DataFrame) -> pd.DataFrame:
    """Highest belief first, and without the rows that say nothing. A pair keeps a sign that no row contradicts."""
    (source, sources), (target, targets) = (pd.factorize(listed[end]) for end in ("source", "target"))
    belief, sign = listed["belief"].to_numpy(), listed["sign"].to_numpy()
    rows = np.lexsort((-sign, -belief))
    rows = rows[((belief != UNKNOWN) & (targets.get_indexer(sources)[source] != target))[rows]]
    keys = (source * len(targets) + target)[rows]
    # Sorting is several times quicker than hashing, and usually shows that no pair repeats.
    if np.diff(np.sort(keys)).all():
        return listed.take(rows).set_axis(pd.RangeIndex(len(rows)))
    pair = pd.factorize(keys)[0]
    # Pairs are numbered as they first appear, so a row with a new highest number is the surest of its pair.
    surest = rows[np.diff(np.maximum.accumulate(pair), prepend=-1) > 0]
    up, down = (np.bincount(pair, side[rows]) > 0 for side in (sign > 0, sign < 0))
    return listed.take(surest).set_axis(pd.RangeIndex(len(surest))).assign(sign=up.astype(np.int8) - down)


def _interpret(table: EdgeTable, kind: PriorKind | None, origin: str) -> Prior:
    check_choice("kind", kind, (None, *get_args(PriorKind)))
    edges = table.edges if "score" in table.edges else table.edges.assign(score=1.0)
    if table.curated:
        kind = "probability"
    elif table.matrix is None:
        kind = kind or _kind_of(table, edges["score"].to_numpy(), origin)
    else:
        cells = table.matrix.to_numpy(float)
        kind = kind or _kind_of(table, cells[~np.isnan(cells)], origin)
        if kind in ("probability", "pvalue"):
            rows, columns = np.nonzero(cells == 0)
            zeros = pd.DataFrame(
                {"source": table.matrix.index[rows], "target": table.matrix.columns[columns], "score": 0.0}
            )
            edges = pd.concat([edges, zeros], ignore_index=True) if len(zeros) else edges
    values = edges["score"].to_numpy(float) if table.values is None else table.values
    # Sizes beside a column of signs do not all mean activation.
    signed = kind == "signed" and ("sign" not in edges or (values < 0).any())
    sign = values if signed else edges.get("sign", np.zeros(len(edges)))
    ends = {end: edges[end].array for end in ("source", "target")}
    listed = pd.DataFrame(ends | {"belief": _beliefs(values, kind, origin)}, copy=False)
    listed["sign"] = np.sign(np.nan_to_num(sign)).astype(np.int8)
    if "directed" in edges:
        reverse = listed[~edges["directed"].to_numpy(bool)].rename(columns={"source": "target", "target": "source"})
        listed = pd.concat([listed, reverse])
    prior = Prior(_surest_of_each_pair(listed))
    log.info(f"{prior} (values read as {'grades and references' if table.curated else kind})")
    return prior


def read_prior(
    path: FilePath,
    kind: PriorKind | None = None,
    *,
    regulators_in: Axis | None = None,
    regulators: Iterable[str] | None = None,
    column: str | None = None,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
) -> Prior:
    """Read prior knowledge from an edge list or a labelled matrix.

    Parameters
    ----------
    path : path
        Text (compressed or not), a workbook, Parquet, SIF, .gmt, GraphML or an R data file.
    kind : {"probability", "evidence", "score", "signed", "pvalue"}, optional
        What the values mean. For "probability", 0 is absent and 0.5 unknown. For "evidence" (0 to 1),
        "score" (0 upwards) and "signed", 0 is unknown. By default the column name and the share of
        zeros decide, and unclear values are refused. Grades and references need no kind.
    regulators_in : {"columns", "rows"}, optional
        For a matrix. By default an axis named source, regulator, TF or target decides, then `regulators`, and then
        the shape: the regulators are in the columns of a tall matrix. A square one that leaves it open is refused.
    regulators : list of str, optional
        Known regulators, which only serve to tell which way round a matrix is.
    column : str, optional
        For an edge list, the column that ranks the edges, if its name does not say so; "none" for no column.
    decimal : {".", ","}, optional
        The decimal mark, if the file leaves it open.
    sheet : str, optional
        Which sheet of a workbook, or which object of an .RData file, if there are several.

    Returns
    -------
    Prior

    Examples
    --------
    >>> import grnbridge as gb
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> file = pathlib.Path(folder.name, "prior.csv")
    >>> _ = file.write_text("TF,target,probability\\na,b,0.9\\na,c,0.1\\n")
    >>> gb.read_prior(file).edges["belief"].tolist()
    [0.9, 0.1]
    >>> folder.cleanup()
    """
    table = read_edge_table(
        path,
        regulators_in=regulators_in,
        column=column,
        decimal=decimal,
        sheet=sheet,
        has_values=kind is not None,
        regulators=regulators,
    )
    return replace(_interpret(table, kind, str(path)), file=str(existing(path).resolve()))


def make_prior(
    edges: object,
    kind: PriorKind | None = None,
    *,
    regulators_in: Axis | None = None,
    regulators: Iterable[str] | None = None,
    column: str | None = None,
) -> Prior:
    """Build a prior from pairs in memory.

    Parameters
    ----------
    edges : DataFrame, Network, Prior, or (source, target[, value]) tuples
        A DataFrame is an edge list or a labelled matrix. A Prior is returned as it is.
    kind : {"probability", "evidence", "score", "signed", "pvalue"}, optional
        What the values mean. For "probability", 0 is absent and 0.5 unknown. For "evidence" (0 to 1),
        "score" (0 upwards) and "signed", 0 is unknown. By default the column name and the share of
        zeros decide, and unclear values are refused. Grades and references need no kind.
    regulators_in : {"columns", "rows"}, optional
        For a matrix. By default an axis named source, regulator, TF or target decides, then `regulators`, and then
        the shape: the regulators are in the columns of a tall matrix. A square one that leaves it open is refused.
    regulators : list of str, optional
        Known regulators, which only serve to tell which way round a matrix is.
    column : str, optional
        For an edge list, the column that ranks the edges, if its name does not say so; "none" for no column.

    Returns
    -------
    Prior

    Examples
    --------
    >>> import grnbridge as gb
    >>> gb.make_prior([("a", "b", 1.0), ("a", "c", 0.5)], "evidence").edges["belief"].tolist()
    [1.0, 0.75]
    """
    if isinstance(edges, Prior):
        return edges
    frame = getattr(edges, "edges", None)
    given = frame if isinstance(frame, pd.DataFrame) else edges
    return _interpret(
        as_edge_table(given, regulators_in, column, has_values=kind is not None, regulators=regulators), kind, "prior"
    )


def combine_priors(priors: Sequence[object], reliabilities: Sequence[float] | None = None) -> Prior:
    """Combine independent sources of prior knowledge.

    A source's support for a pair is its reliability times how far its belief lies above 0.5. Supports combine
    as 1 - (1 - a)(1 - b), doubts likewise, and doubt is taken from support.

    Parameters
    ----------
    priors : list of Prior
        Or of anything that `make_prior` takes.
    reliabilities : list of float, optional
        One for each, from 0 (ignored) to 1 (the default).

    Returns
    -------
    Prior

    Examples
    --------
    >>> import grnbridge as gb
    >>> gb.combine_priors([[("a", "b")], [("a", "b")]], [0.5, 0.5]).edges["belief"].item()
    0.875
    """
    shares = [1.0] * len(priors) if reliabilities is None else list(reliabilities)
    if not shares or len(shares) != len(priors):
        raise InputError(f"Give one reliability for each prior; got {len(shares)} for {len(priors)}.")
    parts = []
    for prior, share in zip(priors, shares, strict=True):
        check_range("A reliability", share)
        edges = make_prior(prior).edges
        lean = 2 * share * (edges["belief"] - UNKNOWN)
        parts.append(
            edges.assign(
                unsupported=1 - lean.clip(lower=0), undoubted=1 + lean.clip(upper=0), sign=edges["sign"] * lean.abs()
            )
        )
    pooled = (
        pd.concat(parts)
        .groupby(["source", "target"], as_index=False)
        .agg({"unsupported": "prod", "undoubted": "prod", "sign": "sum"})
    )
    belief = UNKNOWN + (pooled["undoubted"] - pooled["unsupported"]) / 2
    return make_prior(pooled[["source", "target", "sign"]].assign(belief=belief), "probability")
