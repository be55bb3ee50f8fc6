"""Move values between Python and R with their names, missing values and attributes."""

import json
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from grnbridge.compat import pcalg
from grnbridge.compat.graph import Graph, PcAlgo
from grnbridge.compat.pag import FciAlgo
from grnbridge.compat.pcalg_scores import EssGraph, GaussL0penIntScore, GaussL0penObsScore, GaussParDAG, target_mask
from grnbridge.compat.saved import BUILDERS, readRDS
from grnbridge.core.names import make_unique
from grnbridge.core.network import Network
from grnbridge.errors import InputError, check_choice
from grnbridge.r.session import LOCK, interface, invoke

Kind = Literal["matrix", "data.frame", "graph"]
# R's NA is one particular NaN.
_NA_REAL = np.array([0x7FF00000000007A2], np.uint64).view(float)[0]
_STRUCTURE = ("names", "dim", "dimnames", "class", "levels", "row.names", "grnbridge.labels")
_TESTS = (pcalg.gaussCItest, pcalg.disCItest, pcalg.binCItest, pcalg.dsepTest)


def _list(values: Mapping[str, Any] | list[Any] | tuple[Any, ...], names: list[str] | None = None) -> Any:
    if isinstance(values, Mapping):
        values, names = list(values.values()), list(map(str, values))
    made = interface().ListSexpVector([to_r(value) for value in values])
    if names and any(names):
        made.names = interface().StrSexpVector(names)
    return made


def _with(vector: Any, attributes: dict[str, Any]) -> Any:
    return invoke("with_attributes", _list([vector, attributes]))[0]


def _strings(labels: Any) -> Any:
    r = interface()
    return r.StrSexpVector([r.NA_Character if pd.isna(label) else str(label) for label in labels])


def _vector(values: Any) -> Any:
    r = interface()
    if isinstance(values.dtype, pd.CategoricalDtype):
        codes = pd.Series(values.codes + 1, dtype="Int32").mask(values.codes < 0).array
        kind = ["ordered", "factor"] if values.ordered else ["factor"]
        return _with(_vector(codes), {"levels": _strings(values.categories), "class": kind})
    missing, kind = np.asarray(pd.isna(values)), pd.api.types.infer_dtype(values)
    if kind not in ("boolean", "integer", "floating", "mixed-integer-float", "empty"):
        return _strings(values)
    numbers = np.full(len(values), _NA_REAL)
    numbers[~missing] = np.asarray(values[~missing], float)
    made = r.FloatSexpVector.from_memoryview(numbers.data) if len(numbers) else r.FloatSexpVector([])
    if kind == "boolean":
        return r.baseenv["as.logical"](made)
    return r.baseenv["as.integer"](made) if kind == "integer" and (np.abs(numbers[~missing]) < 2**31).all() else made


def _data_frame(frame: pd.DataFrame, attributes: dict[str, Any]) -> Any:
    numbered = frame.index.equals(pd.RangeIndex(len(frame)))
    rows = np.arange(1, len(frame) + 1) if numbered else _strings(make_unique(list(map(str, frame.index))))
    if not frame.index.is_unique:
        # R refuses repeated row names.
        attributes = {**attributes, "grnbridge.labels": _strings(frame.index)}
    columns = _list([_vector(frame.iloc[:, k].array) for k in range(frame.shape[1])])
    return _with(columns, {**attributes, "names": _strings(frame.columns), "class": "data.frame", "row.names": rows})


def _graph(network: Network) -> Any:
    edges = network.edges
    arrows = network.arrows() if edges["directed"].any() else edges
    weights = (arrows["score"] * np.where(arrows["sign"] < 0, -1, 1)).to_numpy()
    parts = [_strings(network.genes), _strings(arrows["source"]), _strings(arrows["target"]), weights]
    return invoke("as_graph", _list([*parts, bool(edges["directed"].any()), True]))[0]


def _compat_graph(graph: Graph) -> Any:
    """As R makes a graph of a matrix: undirected if that is symmetric."""
    directed = not np.array_equal(graph.weights, graph.weights.T) or not graph.weights.any()
    source, target = np.nonzero(graph.weights if directed else np.triu(graph.weights))
    ends = [_strings(graph.index[end]) for end in (source, target)]
    return invoke("as_graph", _list([_strings(graph.nodes), *ends, graph.weights[source, target], directed]))[0]


def _new(kind: str, parts: Mapping[str, Any]) -> Any:
    return invoke("new_in_pcalg", _list([kind, parts]))[0]


def _sets(sets: Mapping[int, list[int] | None], size: int) -> Any:
    r = interface()
    return r.ListSexpVector([r.NULL if (s := sets.get(k + 1)) is None else r.IntSexpVector(s) for k in range(size)])


def _compat_fit(fit: PcAlgo | FciAlgo) -> Any:
    size = len(fit.as_amat())
    slots = {
        "max.ord": fit.max_ord,
        "n.edgetests": np.array(fit.n_edgetests, float),
        "sepset": [_sets(fit.sepset.get(x + 1, {}), size) for x in range(size)],
        "pMax": fit.pMax,
    }
    if isinstance(fit, PcAlgo):
        slots |= {"graph": fit.graph, "zMin": np.full((1, 1), np.nan)}
    else:
        slots |= {
            "amat": fit.amat.astype(float),
            "allPdsep": _sets(fit.allPdsep, size),
            "max.ordPDSEP": fit.max_ordPDSEP,
            "n.edgetestsPDSEP": np.array(fit.n_edgetestsPDSEP, float),
        }
    return _new("pcAlgo" if isinstance(fit, PcAlgo) else "fciAlgo", slots)


def _compat_essential(graph: EssGraph) -> Any:
    fields = {"nodes": _strings(graph.nodes), "in.edges": list(map(interface().IntSexpVector, graph.in_edges))}
    if isinstance(graph, GaussParDAG):
        return _new("GaussParDAG", {**fields, "params": graph.params})
    return _new("EssGraph", fields)


def _compat_score(score: GaussL0penIntScore) -> Any:
    fields = {"data": score.data, "nodes": _strings(score.nodes), "lambda": score.lambda_, "intercept": score.intercept}
    if isinstance(score, GaussL0penObsScore):
        return _new("GaussL0penObsScore", fields)
    kinds = target_mask(score.targets, len(score.nodes)).T
    fields["targets"] = [interface().IntSexpVector(np.flatnonzero(kind) + 1) for kind in kinds]
    position = {kind.tobytes(): k for k, kind in enumerate(kinds, 1)}
    fields["target.index"] = [position[sample.tobytes()] for sample in score.perturbed.T]
    return _new("GaussL0penIntScore", fields)


def to_r(value: Any, kind: Kind | None = None) -> Any:
    """Make an R object, keeping names and missing values.

    Parameters
    ----------
    value : DataFrame, Series, array, scalar, list, dict, Network or NetworkX graph
        A DataFrame of floats becomes a labelled matrix and any other a data frame; a `Network` becomes a data
        frame of edges, and a NetworkX graph a graphNEL. The graphs, fits, scores and tests of independence
        of `compat.pcalg` become R's own.
    kind : {"matrix", "data.frame", "graph"}, optional
        Chooses otherwise for a DataFrame or a network.

    Returns
    -------
    R object
        For `call`, or for rpy2.

    Examples
    --------
    >>> frame = to_r(pd.DataFrame({"G1": [0.5, 1.5]}), "data.frame")  # doctest: +SKIP
    >>> call("class", frame)  # doctest: +SKIP
    'data.frame'
    """
    check_choice("kind", kind, (None, *get_args(Kind)))
    with LOCK:
        r = interface()
        if value is None or isinstance(value, r.Sexp | r.NULL.__class__):
            return r.NULL if value is None else value
        if isinstance(value, EssGraph | GaussL0penIntScore):
            return _compat_essential(value) if isinstance(value, EssGraph) else _compat_score(value)
        if isinstance(value, Graph | PcAlgo | FciAlgo):
            return _compat_graph(value) if isinstance(value, Graph) else _compat_fit(value)
        if any(value is test for test in _TESTS):
            return invoke("getExportedValue", _list(["pcalg", value.__name__]))[0]
        if hasattr(value, "is_multigraph"):
            value, kind = Network.from_networkx(value), kind or "graph"
        if isinstance(value, Network):
            if kind == "matrix":
                return to_r(value.to_matrix())
            return (
                _graph(value)
                if kind == "graph"
                else _data_frame(value.edges, {"grnbridge": json.dumps(value.record())})
            )
        if isinstance(value, pd.DataFrame):
            if kind == "data.frame" or (kind is None and not all(dtype.kind == "f" for dtype in value.dtypes)):
                return _data_frame(value, value.attrs)
            labels = [
                None if isinstance(axis, pd.RangeIndex) and axis.start == 0 else _strings(axis) for axis in value.axes
            ]
            return _with(
                _vector(value.to_numpy().ravel("F")), {**value.attrs, "dim": value.shape, "dimnames": _list(labels)}
            )
        if isinstance(value, pd.Series):
            made = _vector(value.array)
            if not isinstance(value.index, pd.RangeIndex):
                made.names = _strings(value.index)
            return made
        if isinstance(value, np.ndarray | pd.Index):
            made = _vector(np.asarray(value).ravel("F"))
            return _with(made, {"dim": value.shape}) if value.ndim > 1 else made
        if np.isscalar(value):
            return _vector(np.array([value]))
        if isinstance(value, list | tuple) and value and all(map(np.isscalar, value)):
            return _vector(np.array(value, object))
        if isinstance(value, list | tuple | Mapping):
            return _list(value)
    raise InputError(f"A {type(value).__name__} has no counterpart in R.")


def _cells(vector: Any) -> Any:
    """A copy of an atomic vector's cells; integers and logicals with NA get a nullable type."""
    r = interface()
    if vector.typeof == r.RTYPES.STRSXP:
        return np.array([None if cell is r.NA_Character else cell for cell in vector], object)
    plain = r.baseenv["as.double"](r.baseenv["unclass"](vector))
    values = np.array(plain.memoryview()) if len(plain) else np.zeros(0)
    missing = np.isnan(values)
    values[missing] = np.nan
    if vector.typeof == r.RTYPES.REALSXP:
        return values
    logical = vector.typeof == r.RTYPES.LGLSXP
    return (
        pd.array(values, "boolean" if logical else "Int64")
        if missing.any()
        else values.astype(bool if logical else int)
    )


def _attributes(value: Any) -> dict[str, Any]:
    found = interface().baseenv["attributes"](value)
    return {} if found.typeof == interface().RTYPES.NILSXP else dict(zip(found.names, found, strict=True))


def _column(vector: Any) -> Any:
    attributes = _attributes(vector)
    if "levels" not in attributes:
        return (
            pd.array([from_r(item) for item in vector], object)
            if vector.typeof == interface().RTYPES.VECSXP
            else _cells(vector)
        )
    codes = pd.Series(_cells(vector)).fillna(0).to_numpy(int) - 1
    return pd.Categorical.from_codes(codes, _cells(attributes["levels"]), "ordered" in attributes.get("class", ()))


def _from_graph(graph: Any) -> Network:
    parts = from_r(invoke("arrows_of", _list([graph]))[0])
    return Network.from_arrows(parts["edges"], parts["nodes"])


def _from_saved(value: Any) -> Any:
    """By way of a file, so that `compat.readRDS` alone knows the slots. It is also faster than a call for each part."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "value.rds")
        invoke("save_for_compat", _list([value, str(file)]))
        return readRDS(file)


def _from_data_frame(value: Any, attributes: dict[str, Any], extra: dict[str, Any]) -> Any:
    rows = _cells(attributes.get("grnbridge.labels", attributes["row.names"]))
    index = pd.RangeIndex(len(rows)) if np.array_equal(rows, np.arange(1, len(rows) + 1)) else pd.Index(rows)
    frame = pd.DataFrame(dict(enumerate(map(_column, value))), index).set_axis(_cells(attributes["names"]), axis=1)
    if "grnbridge" in extra:
        return Network.from_record(frame.reset_index(drop=True), json.loads(extra["grnbridge"]))
    frame.attrs.update(extra)
    return frame


def from_r(value: Any) -> Any:
    """Copy an R object into Python.

    Parameters
    ----------
    value : R object
        From `to_r`, or from rpy2.

    Returns
    -------
    object
        Values with names or attributes become a Series or DataFrame, with the attributes in `attrs`, and other
        vectors an array or a scalar. A list becomes a dict or list. A graphNEL and pcalg's fits become those of
        `compat.pcalg`; an igraph, or a graphNEL that was made of a network, becomes a `Network`.
        Anything else stays an R object.

    Examples
    --------
    >>> from_r(to_r({"alpha": 0.05}))  # doctest: +SKIP
    {'alpha': 0.05}
    """
    with LOCK:
        types = interface().RTYPES
        if value.typeof == types.NILSXP:
            return None
        if {"graphNEL", "igraph"}.intersection(value.rclass) and invoke("is_network", _list([value]))[0][0]:
            return _from_graph(value)
        if BUILDERS.keys() & set(value.rclass):
            return _from_saved(value)
        if value.typeof not in (types.LGLSXP, types.INTSXP, types.REALSXP, types.STRSXP, types.VECSXP):
            return value
        attributes = _attributes(value)
        extra = {name: from_r(item) for name, item in attributes.items() if name not in _STRUCTURE}
        if "data.frame" in value.rclass:
            return _from_data_frame(value, attributes, extra)
        names = list(_cells(attributes["names"])) if "names" in attributes else None
        if value.typeof == types.VECSXP:
            items = [from_r(item) for item in value]
            if names is None:
                return items
            return (
                dict(zip(names, items, strict=True))
                if len(set(names)) == len(names)
                else pd.Series(items, names, object)
            )
        cells, shape = _column(value), tuple(attributes.get("dim", ()))
        if len(shape) > 1:
            array = np.asarray(cells).reshape(shape, order="F")
            if len(shape) > 2 or not (extra or "dimnames" in attributes):
                return array
            labels = [None if axis.typeof == types.NILSXP else _cells(axis) for axis in attributes.get("dimnames", ())]
            labelled = pd.DataFrame(array, *labels)
        elif names or extra:
            labelled = pd.Series(cells, names)
        else:
            return cells.tolist()[0] if len(cells) == 1 else cells
        labelled.attrs.update(extra)
        return labelled


def timed_call(function: str, *args: Any, **kwargs: Any) -> tuple[Any, float]:
    with LOCK:
        value, seconds = invoke(function, _list([*args, *kwargs.values()], [""] * len(args) + list(kwargs)))
        return from_r(value), seconds


def call(function: str, /, *args: Any, **kwargs: Any) -> Any:
    """Call an R function, and convert both ways.

    R's errors become `RError` and its warnings `RWarning`. Without R it raises `RUnavailable`.

    Parameters
    ----------
    function : str
        A name ("energy::dcor") or code that gives a function. It is run as R code; the arguments never are.
    *args, **kwargs
        Converted by `to_r`. Underscores in names stand for dots; write ``**{"`a_b`": 1}`` for a real underscore.

    Returns
    -------
    object
        R's value, converted by `from_r`.

    Examples
    --------
    >>> call("mean", [1, 3, np.nan], na_rm=True)  # doctest: +SKIP
    2.0
    """
    names = (name.strip("`") if name.startswith("`") else name.replace("_", ".").removesuffix(".") for name in kwargs)
    return timed_call(function, *args, **dict(zip(names, kwargs.values(), strict=True)))[0]
