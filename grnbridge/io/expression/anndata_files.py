"""One matrix of an AnnData, or of an .h5ad file, with its names."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.errors import InputError, MissingDependency, some
from grnbridge.io.expression.sparse_matrices import by_gene, loaded
from grnbridge.runtime.atomic import FilePath, existing


@dataclass(frozen=True)
class Annotated:
    """A matrix in memory. The fields are named as in an AnnData, so that it serves wherever one does."""

    X: Any
    obs: pd.DataFrame
    var_names: pd.Index
    attrs: dict[str, Any] = field(default_factory=dict)

    @property
    def obs_names(self) -> pd.Index:
        return self.obs.index

    def transposed(self) -> "Annotated":
        return Annotated(self.X.T, pd.DataFrame(index=self.var_names), self.obs_names)

    def take(self, samples: slice | np.ndarray) -> "Annotated":
        obs = self.obs.iloc[samples]
        return self if len(obs) == len(self.obs) else replace(self, X=self.X[samples], obs=obs)


def _place(layer: str | None, layers: Collection[str], has_x: bool, has_raw: bool) -> str:
    """Where the wanted matrix is, as a path in an .h5ad file."""
    if layer is None and has_x:
        return "X"
    if isinstance(layer, str) and layer in layers:
        return f"layers/{layer}"
    if layer == "raw" and has_raw:
        return "raw/X"
    present = list(dict.fromkeys([*layers, *["raw"] * has_raw]))
    if not present:
        raise InputError("There is no X matrix." if layer is None else f"There is no layer {layer!r}, nor any other.")
    absent = "X matrix" if layer is None else f"layer {layer!r}"
    raise InputError(f"There is no {absent}; set layer (--layer) to one of {some(present, 20)}.")


def _on_disk(matrix: Any) -> bool:
    return type(matrix).__module__.startswith(("h5py", "anndata._core.sparse_dataset"))


def chosen_matrix(x: Any, layer: str | None) -> Annotated:
    """From an AnnData, in memory or backed, or from its `raw`."""
    backed = getattr(x, "isbacked", False)
    has_x = "X" in x.file if backed and x.file.is_open else backed or layer is not None or x.X is not None
    place = _place(layer, list(getattr(x, "layers", ())), has_x, getattr(x, "raw", None) is not None)
    is_raw = place == "raw/X"
    if place.startswith("layers/"):
        matrix = x.layers[layer]
    elif backed and x.is_view:
        # A view's own X is read all at once, and anndata has no public name for what a view selects.
        parent = x._adata_ref
        matrix = loaded(parent.raw.X, x._oidx) if is_raw else loaded(parent.X, x._oidx, x._vidx)
    else:
        matrix = (x.raw if is_raw else x).X
    obs = x.obs if hasattr(x, "obs") else pd.DataFrame(index=x.obs_names)
    return Annotated(loaded(matrix) if _on_disk(matrix) else matrix, obs, (x.raw if is_raw else x).var_names)


def _read(path: FilePath, layer: str | None) -> Annotated:
    try:
        import anndata
        import h5py
        from anndata.io import read_elem, sparse_dataset
    except ImportError:
        raise MissingDependency(f"{path}: reading .h5ad needs anndata 0.11 or later: pip install anndata") from None
    with h5py.File(existing(path), "r") as file:
        if "encoding-type" not in file.attrs:
            # Files from before anndata 0.8 can only be read whole.
            return chosen_matrix(anndata.read_h5ad(existing(path)), layer)
        place = _place(layer, list(file.get("layers", ())), "X" in file, "raw/X" in file)
        matrix = loaded(sparse_dataset(file[place]) if isinstance(file[place], h5py.Group) else file[place])
        return Annotated(
            matrix, read_elem(file["obs"]), read_elem(file["raw/var" if place == "raw/X" else "var"]).index
        )


def read_h5ad(path: FilePath, layer: str | None) -> Annotated:
    try:
        stored = _read(path, layer)
    except (OSError, KeyError, TypeError) as error:
        raise InputError(f"{path}: not a readable .h5ad file: {error}") from None
    # Gene by gene already, so that inference shares this copy.
    return stored if isinstance(stored.X, np.ndarray) else replace(stored, X=by_gene(stored.X).T)
