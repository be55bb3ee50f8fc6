"""One matrix of an AnnData, or of an .h5ad file, with its names."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.errors import InputError, MissingDependency, some
from grnbridge.io.expression.feature_types import without_other_features
from grnbridge.io.expression.sparse_matrices import by_gene, loaded
from grnbridge.io.expression.stored_counts import MAIN, counts_instead_of, named_like_counts
from grnbridge.runtime.atomic import FilePath, existing

# As a layer: the `raw` of only those genes that the main matrix has.
RAW_OF_GENES = "raw[var_names]"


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
        return Annotated(self.X.T, pd.DataFrame(index=self.var_names), self.obs_names, self.attrs)

    def take(self, samples: slice | np.ndarray) -> "Annotated":
        obs = self.obs.iloc[samples]
        return self if len(obs) == len(self.obs) else replace(self, X=self.X[samples], obs=obs)


def _place(layer: str | None, layers: Collection[str], has_x: bool, has_raw: bool) -> str:
    """Where the wanted matrix is, as a path in an .h5ad file."""
    if isinstance(layer, str) and layer in layers:
        return f"layers/{layer}"
    if layer in (None, MAIN) and has_x:
        return "X"
    if layer in ("raw", RAW_OF_GENES) and has_raw:
        return "raw/X"
    present = list(dict.fromkeys([*layers, *["raw"] * has_raw]))
    if not present:
        raise InputError("There is no X matrix." if layer is None else f"There is no layer {layer!r}, nor any other.")
    absent = "X matrix" if layer is None else f"layer {layer!r}"
    raise InputError(f"There is no {absent}; set layer (--layer) to one of {some(present, 20)}.")


def _on_disk(matrix: Any) -> bool:
    return type(matrix).__module__.startswith(("h5py", "anndata._core.sparse_dataset"))


def _counts_layer(
    layers: Collection[str], genes: pd.Index, raw_genes: pd.Index | None, matrix_at: Callable[[str], Any]
) -> str | None:
    candidates = named_like_counts(layers)
    if raw_genes is not None and "raw" not in layers:
        if raw_genes.equals(genes):
            candidates.append("raw")
        elif raw_genes.is_unique and genes.isin(raw_genes).all():
            # Selecting genes leaves `raw` whole, and the selection must hold.
            candidates.append(RAW_OF_GENES)
    return counts_instead_of("", candidates, lambda name: matrix_at(_place(name or None, layers, True, True)))


def _annotated(matrix: Any, obs: pd.DataFrame, genes: pd.Index, main_genes: pd.Index, layer: str | None) -> Annotated:
    if layer == RAW_OF_GENES:
        if not (genes.is_unique and main_genes.isin(genes).all()):
            raise InputError('The genes of raw do not match var_names; set layer (--layer) to "raw".')
        matrix, genes = matrix[:, genes.get_indexer(main_genes)], main_genes
    return Annotated(matrix, obs, genes, {} if layer in (None, MAIN) else {"layer": layer})


def chosen_matrix(x: Any, layer: str | None, prefer_counts: bool = False) -> Annotated:
    """From an AnnData, in memory or backed, or from its `raw`. `attrs["layer"]` names it, unless it is X."""
    if isinstance(x, Annotated) and layer in (None, MAIN):
        return x
    backed, layers, raw = getattr(x, "isbacked", False), list(getattr(x, "layers", ())), getattr(x, "raw", None)
    has_x = "X" in x.file if backed and x.file.is_open else backed or layer not in (None, MAIN) or x.X is not None
    # A backed view's own X is read all at once, and anndata has no public name for what a view selects.
    whole = x._adata_ref if backed and x.is_view else x

    def matrix_at(place: str) -> Any:
        return whole.X if place == "X" else whole.raw.X if place == "raw/X" else x.layers[place.removeprefix("layers/")]

    if layer is None and prefer_counts and has_x:
        layer = _counts_layer(layers, x.var_names, None if raw is None else raw.var_names, matrix_at)
    place = _place(layer, layers, has_x, raw is not None)
    matrix, is_raw = matrix_at(place), place == "raw/X"
    if whole is not x and not place.startswith("layers/"):
        matrix = loaded(matrix, x._oidx) if is_raw else loaded(matrix, x._oidx, x._vidx)
    obs = x.obs if hasattr(x, "obs") else pd.DataFrame(index=x.obs_names)
    matrix = loaded(matrix) if _on_disk(matrix) else matrix
    chosen = _annotated(matrix, obs, (x.raw if is_raw else x).var_names, x.var_names, layer)
    var = getattr(x.raw if is_raw and layer != RAW_OF_GENES else x, "var", None)
    return without_other_features(chosen, pd.DataFrame(var))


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
            return chosen_matrix(anndata.read_h5ad(existing(path)), layer, prefer_counts=True)
        layers, genes = list(file.get("layers", ())), read_elem(file["var"]).index
        raw_genes = read_elem(file["raw/var"]).index if "raw/X" in file else None
        if layer is None and "X" in file:
            layer = _counts_layer(layers, genes, raw_genes, file.__getitem__)
        place = _place(layer, layers, "X" in file, raw_genes is not None)
        matrix = loaded(sparse_dataset(file[place]) if isinstance(file[place], h5py.Group) else file[place])
        chosen = _annotated(matrix, read_elem(file["obs"]), raw_genes if place == "raw/X" else genes, genes, layer)
        var = read_elem(file["raw/var" if place == "raw/X" and layer != RAW_OF_GENES else "var"])
        return without_other_features(chosen, var)


def read_h5ad(path: FilePath, layer: str | None) -> Annotated:
    """Without a layer, the counts if X is processed."""
    try:
        stored = _read(path, layer)
    except (OSError, KeyError, TypeError) as error:
        raise InputError(f"{path}: not a readable .h5ad file: {error}") from None
    # Gene by gene already, so that inference shares this copy.
    return stored if isinstance(stored.X, np.ndarray) else replace(stored, X=by_gene(stored.X).T)
