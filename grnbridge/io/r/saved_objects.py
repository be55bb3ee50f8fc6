"""R's .rds and .RData files, read without R."""

from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.io.r import serialization as r
from grnbridge.io.r.damage import blamed_on, require_declared
from grnbridge.io.r.serialization import Node
from grnbridge.runtime.atomic import FilePath


def strings(node: Node | None) -> list[str]:
    return node.value.to_pylist() if node and node.kind == r.STRINGS else []


def classes(node: Node) -> list[str]:
    return strings(node.attributes.get("class"))


def members(node: Node) -> dict[str, Node]:
    """The named parts of a list, pairlist or environment."""
    if node.kind == r.LIST:
        return dict(zip(strings(node.attributes.get("names")), node.value, strict=False))
    return dict(node.value) if node.kind in (r.PAIRLIST, r.ENVIRONMENT) else {}


def labels(node: Node | None) -> pd.Index | None:
    return pd.Index(node.value.to_numpy(zero_copy_only=False)) if node and node.kind == r.STRINGS else None


def shape(node: Node) -> tuple[int, ...]:
    return tuple(node.attributes["dim"].value) if "dim" in node.attributes else ()


def numbers(node: Node) -> np.ndarray:
    """In its shape, with NaN for NA."""
    values = node.value
    if node.kind in (r.LOGICAL, r.INTEGER) and (missing := values == r.NA_INTEGER).any():
        values = np.where(missing, np.nan, values)
    return values.reshape(shape(node) or -1, order="F")


def is_run_length(node: Node) -> bool:
    """Bioconductor's Rle."""
    return node.kind == r.S4 and {"values", "lengths"} <= node.attributes.keys()


def column(node: Node) -> Any:
    if is_run_length(node):
        lengths = node.attributes["lengths"].value.astype(np.int64)
        require_declared(16 * lengths.sum(dtype=float))
        return column(node.attributes["values"]).repeat(lengths)
    if "factor" in classes(node):
        levels = pd.Categorical(strings(node.attributes["levels"]))
        values = levels.take(np.maximum(node.value, 0) - 1, allow_fill=True).reorder_categories(
            levels.dropna().tolist()
        )
        return values.as_ordered() if "ordered" in classes(node) else values
    if node.kind == r.STRINGS:
        return pd.StringDtype("pyarrow").__from_arrow__(node.value)
    if node.kind == r.INTEGER:
        return pd.arrays.IntegerArray(node.value, node.value == r.NA_INTEGER)
    if node.kind == r.LOGICAL:
        return pd.arrays.BooleanArray(node.value != 0, node.value == r.NA_INTEGER)
    return pd.Series(list(map(_converted, node.value)), dtype=object).array if node.kind == r.LIST else node.value


def row_names(frame: Node) -> pd.Index:
    names = frame.attributes.get("row.names")
    if names is None or names.kind == r.STRINGS:
        return pd.Index(strings(names))
    # R shortens 1:n to c(NA, -n).
    is_short = len(names.value) == 2 and not names.value[0] > r.NA_INTEGER
    if not is_short:
        return pd.Index(names.value)
    require_declared(8 * (count := abs(int(names.value[1]))))
    return pd.RangeIndex(1, count + 1)


def _columns(frame: Node) -> list[tuple[str, Any]]:
    """Matrices and data frames within are spread out, as R prints them."""
    found = []
    for name, part in zip(strings(frame.attributes.get("names")), frame.value, strict=False):
        if len(shape(part)) == 2 or "data.frame" in classes(part):
            inner = pd.DataFrame(_converted(part))
            found += [(f"{name}.{key}" if inner.shape[1] > 1 else name, x.array) for key, x in inner.items()]
        else:
            found.append((name, column(part)))
    return found


def _frame(node: Node) -> pd.DataFrame:
    columns, rows = _columns(node), row_names(node)
    # pandas fills a column that is no vector for as many rows as are declared.
    require_declared(8 * len(rows) * len(columns))
    frame = pd.DataFrame({k: values for k, (_, values) in enumerate(columns)}, rows, copy=False)
    frame.columns = pd.Index([name for name, _ in columns])
    return frame


def _array(node: Node) -> Any:
    if node.kind == r.STRINGS:
        values = node.value.to_numpy(zero_copy_only=False)
        values = values if node.value.null_count else values.astype(str)
    else:
        values = node.value != 0 if node.kind == r.LOGICAL else node.value
        if node.kind in (r.LOGICAL, r.INTEGER) and (missing := node.value == r.NA_INTEGER).any():
            values = np.ma.array(values, mask=missing)
    values = values.reshape(shape(node) or -1, order="F")
    if values.ndim == 1 and "names" in node.attributes:
        return pd.Series(values, labels(node.attributes["names"]))
    if values.ndim == 1 and "tsp" in node.attributes:
        start, end, _ = node.attributes["tsp"].value
        return pd.Series(values, np.linspace(start, end, len(values)))
    if "dimnames" not in node.attributes or values.ndim > 2:
        return values
    return (pd.DataFrame if values.ndim == 2 else pd.Series)(values, *map(labels, node.attributes["dimnames"].value))


def _converted(node: Node, within: tuple[Node, ...] = ()) -> Any:
    # An environment may hold itself.
    if node in within:
        return None
    within = (*within, node)
    if node.kind == r.LIST and "data.frame" in classes(node):
        return _frame(node)
    if node.kind == r.LIST and "names" not in node.attributes:
        return [_converted(part, within) for part in node.value]
    if node.kind in (r.LIST, r.PAIRLIST, r.ENVIRONMENT):
        return {name: _converted(part, within) for name, part in members(node).items()}
    if node.kind == r.S4:
        return SimpleNamespace(**{name: _converted(part, within) for name, part in node.attributes.items()})
    if "factor" in classes(node):
        return column(node)
    return _array(node) if node.kind in (r.LOGICAL, r.INTEGER, r.REAL, r.COMPLEX, r.STRINGS, r.RAW) else None


def readRDS(file: FilePath) -> Any:
    """The object of an .rds file, or those of an .RData file by name. S4 objects become namespaces of their slots."""
    root = r.parse(file)
    with blamed_on(file):
        return _converted(root)
