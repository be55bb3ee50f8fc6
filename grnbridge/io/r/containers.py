"""Expression held in R's matrices and in the containers of Bioconductor and Seurat."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from grnbridge.core.names import as_names
from grnbridge.errors import InputError, some
from grnbridge.io.expression.cell_formats import chosen_layer, genes_only, other_names, sample_table
from grnbridge.io.expression.feature_types import gene_assays
from grnbridge.io.expression.sparse_matrices import check_places
from grnbridge.io.expression.special_formats import Stored
from grnbridge.io.expression.stored_counts import MAIN, counts_instead_of, named_like_counts
from grnbridge.io.r import serialization as r
from grnbridge.io.r.damage import blamed_on, require_declared
from grnbridge.io.r.saved_objects import (
    classes,
    column,
    is_run_length,
    labels,
    members,
    numbers,
    row_names,
    shape,
    strings,
)
from grnbridge.io.r.serialization import Node
from grnbridge.runtime.atomic import FilePath

_ABSENT = Node(r.NULL)
_NUMERIC = (r.INTEGER, r.REAL)
# Row numbers left by taking a subset stay near the number of rows; Entrez ids do not.
_ID_SPREAD = 20


def _slot(node: Node, *names: str) -> Node:
    for name in names:
        node = node.attributes.get(name, _ABSENT)
    return node


def _is_matrix(node: Node) -> bool:
    return (node.kind in _NUMERIC and len(shape(node)) == 2) or {"Dim", "x"} <= node.attributes.keys()


def _is_frame(node: Node) -> bool:
    return "data.frame" in classes(node)


def _dimnames(node: Node) -> list[pd.Index | None]:
    return list(map(labels, _slot(node, "Dimnames" if node.kind == r.S4 else "dimnames").value or (None, None)))


def _values(node: Node) -> np.ndarray | sparse.sparray:
    kind = "".join(classes(node)[:1])
    if _is_frame(node):
        return np.column_stack([numbers(part) for part in node.value])
    if node.kind in _NUMERIC and len(shape(node)) == 2:
        return numbers(node)
    x, i, j, p, size = (_slot(node, name).value for name in ("x", "i", "j", "p", "Dim"))
    # Each row and column gets a name, though the matrix be empty.
    require_declared(0 if size is None else 128 * size.sum(dtype=float))
    if kind == "dgeMatrix":
        return x.reshape(size, order="F")
    if kind == "dgTMatrix":
        return sparse.csc_array((x, (i, j)), shape=tuple(size))
    if kind not in ("dgCMatrix", "dgRMatrix"):
        raise InputError(f'its values are in a {kind or "list"}. In R, save them as(x, "dgCMatrix").')
    matrix = sparse.csc_array((x, i, p), tuple(size)) if j is None else sparse.csr_array((x, j, p), tuple(size))
    check_places(matrix)
    return matrix


def _table(node: Node) -> pd.DataFrame:
    """The plain columns of a data.frame, or of Bioconductor's DataFrame."""
    parts = members(node if _is_frame(node) else _slot(node, "listData"))
    plain = (*_NUMERIC, r.LOGICAL, r.STRINGS)
    columns = {
        name: column(part)
        for name, part in parts.items()
        if is_run_length(part) or (part.kind in plain and not shape(part))
    }
    return pd.DataFrame(columns, row_names(node) if _is_frame(node) else labels(_slot(node, "rownames")))


def _stored(
    matrix: Node,
    how: str,
    genes: pd.Index | None = None,
    samples: pd.Index | None = None,
    gene_table: Node = _ABSENT,
    design: Node = _ABSENT,
) -> Stored:
    values, (own_genes, own_samples) = _values(matrix), _dimnames(matrix)
    genes, samples = own_genes if genes is None else genes, own_samples if samples is None else samples
    if genes is None:
        raise InputError("its rows have no names. In R, set rownames to the genes.")
    require_declared(128 * values.shape[1])
    samples = pd.Index([f"V{k + 1}" for k in range(values.shape[1])]) if samples is None else samples
    genes, samples = as_names(genes, "gene"), as_names(samples, "sample")
    if values.shape != (len(genes), len(samples)):
        raise InputError(f"it has {len(genes):,} genes and {len(samples):,} samples, but values of {values.shape}.")
    return Stored(
        values, genes, samples, how, other_names(_table(gene_table), genes), sample_table(_table(design), samples)
    )


def _assay(layer: str | None, assays: dict[str, Node], *defaults: str) -> tuple[str, str | None]:
    """The name of the assay to use; and again, if it stands in for a processed one."""
    candidates = named_like_counts(assays)
    name = chosen_layer(layer, assays, *defaults, *candidates)
    counts = None if layer else counts_instead_of(name, candidates, lambda each: _values(assays[each]))
    return counts or name, counts


def _expression_set(node: Node, layer: str | None) -> Stored:
    assays = members(_slot(node, "assayData"))
    layer, counts = _assay(layer, assays, "exprs")
    genes, design = _slot(node, "featureData", "data"), _slot(node, "phenoData", "data")
    stored = _stored(assays[layer], f"ExpressionSet, layer {layer}", gene_table=genes, design=design)
    return stored._replace(counts_layer=counts)


def _experiment(node: Node, layer: str | None) -> Stored:
    holder, ranges, design = (_slot(node, name) for name in ("assays", "rowRanges", "colData"))
    # Before Bioconductor 3.10 the assays were kept in an environment.
    fields = members(_slot(holder, ".xData")) or holder.attributes
    listed = _slot(fields.get(".->data") or fields["data"], "listData")
    names = strings(_slot(listed, "names")) or [""] * len(listed.value)
    assays = {name or str(k): part for k, (name, part) in enumerate(zip(names, listed.value, strict=True), 1)}
    layer, counts = _assay(layer, assays, "counts", "logcounts")
    places = (node, _slot(ranges, "ranges"), _slot(ranges, "partitioning"))
    genes = next((found for place in places if (found := labels(_slot(place, "NAMES"))) is not None), None)
    gene_table = _slot(node if ranges is _ABSENT else ranges, "elementMetadata")
    how = f"{classes(node)[0]}, layer {layer}"
    stored = _stored(assays[layer], how, genes, labels(_slot(design, "rownames")), gene_table, design)
    return stored._replace(counts_layer=counts)


def _assay5_layer(assay: Node, names: list[str]) -> Stored:
    """Names are kept apart from the layers, and a layer may be split by sample, as counts.a and counts.b."""

    def held(slot: str, wanted: list[str]) -> tuple[pd.Index, np.ndarray]:
        table = _slot(assay, slot)
        rows, columns = (pd.Index(strings(part)) for part in _slot(table, "dimnames").value)
        places = np.flatnonzero((numbers(table)[:, [columns.get_loc(name) for name in wanted]] == 1).any(axis=1))
        return rows[places], places

    layers, (genes, gene_places) = members(_slot(assay, "layers")), held("features", names)
    parts = [_stored(layers[name], "", held("features", [name])[0], held("cells", [name])[0]) for name in names]
    stored = parts[0] if len(parts) == 1 else _joined(parts, genes, held("cells", names)[0])
    table = _table(_slot(assay, "meta.data"))
    return stored._replace(gene_names=other_names(table.iloc[gene_places], genes) if table.size else None)


def _joined(parts: list[Stored], genes: pd.Index, cells: pd.Index) -> Stored:
    """As JoinLayers: in the assay's order, with zeros for the genes that a part lacks."""

    def padded(part: Stored) -> sparse.csc_array:
        x = sparse.csc_array(part.values)
        rows = genes.get_indexer(part.genes).astype(x.indices.dtype)[x.indices]
        return sparse.csc_array((x.data, rows, x.indptr), (len(genes), x.shape[1]))

    values = sparse.hstack(list(map(padded, parts)), "csc")
    samples = parts[0].samples.append([part.samples for part in parts[1:]])
    if samples.equals(cells):
        return Stored(values, genes, samples, "")
    order = cells.get_indexer(samples).argsort(kind="stable")
    return Stored(values[:, order], genes, samples[order], "")


def _assay3_layer(assay: Node, matrix: Node) -> Stored:
    stored, table = _stored(matrix, ""), _table(_slot(assay, "meta.features"))
    # scale.data holds only some of the genes.
    table = table.reindex(stored.genes) if table.index.is_unique else table
    return stored._replace(gene_names=other_names(table, stored.genes))


def _seurat_layers(assay: Node) -> dict[str, Callable[[], Stored]]:
    if "layers" not in assay.attributes:
        slots = {name: _slot(assay, name) for name in ("counts", "data", "scale.data")}
        return {name: partial(_assay3_layer, assay, x) for name, x in slots.items() if _dimnames(x)[0] is not None}
    groups = {name: [name] for name in members(_slot(assay, "layers"))}
    for whole in ("counts", "data"):
        if parts := [name for name in groups if name.startswith(f"{whole}.")]:
            groups.setdefault(whole, parts)
    return {name: partial(_assay5_layer, assay, parts) for name, parts in groups.items()}


def _seurat(node: Node, layer: str | None) -> Stored:
    assays, active = members(_slot(node, "assays")), "".join(strings(_slot(node, "active.assay")))
    layers = {f"{key}/{name}": read for key, assay in assays.items() for name, read in _seurat_layers(assay).items()}
    of_genes = gene_assays(list(assays), active)
    # Integrated assays have no counts.
    defaults = [f"{assay}/{name}" for name in ("counts", "data") for assay in of_genes]
    spellings = (*(f"{assay}/{layer}" for assay in (*of_genes, active)), f"{layer}/counts", f"{layer}/data")
    layer = chosen_layer(next((name for name in spellings if layer and name in layers), layer), layers, *defaults)
    stored, design = layers[layer](), _table(_slot(node, "meta.data"))
    design = design.reindex(stored.samples) if design.index.is_unique else design
    how = f"Seurat, layer {layer}" + ("" if active in of_genes else f"; the active assay is {active}")
    return stored._replace(how=how, design=sample_table(design, stored.samples))


def _dge_list(node: Node, layer: str | None) -> Stored:
    parts = members(node)
    layer = chosen_layer(layer, [name for name, part in parts.items() if _is_matrix(part)], "counts", "E")
    genes, design = parts.get("genes", _ABSENT), parts.get("samples") or parts.get("targets", _ABSENT)
    return _stored(parts[layer], f"{classes(node)[0]}, layer {layer}", gene_table=genes, design=design)


def _container(node: Node) -> Callable[[Node, str | None], Stored] | None:
    """Told by its slots, because a file does not say which classes a class extends."""
    for slot, reader in (("assayData", _expression_set), ("colData", _experiment), ("active.assay", _seurat)):
        if slot in node.attributes:
            return reader
    return _dge_list if {"DGEList", "EList"}.intersection(classes(node)) else None


def _plain(node: Node) -> Stored | None:
    if not _is_frame(node):
        is_dense = node.kind != r.S4
        if is_dense and _dimnames(node)[0] is None:
            return None
        return _stored(node, "an R matrix")._replace(either_way=is_dense)
    ids = row_names(node)
    if ids.dtype.kind != "i" or ids.empty or ids.max() <= _ID_SPREAD * len(ids):
        return None
    if not all(part.kind in _NUMERIC and not part.attributes for part in node.value):
        return None
    return _stored(node, "genes in rows: ids as row names", ids.astype(str), labels(_slot(node, "names")))


def _chosen_object(root: Node, name: str | None) -> Node:
    objects = {name or "": root} if _is_frame(root) or _container(root) else members(root) or {name or "": root}
    usable = {key: x for key, x in objects.items() if _container(x) or _is_matrix(x) or _is_frame(x)}
    if not usable and root.kind == r.S4:
        raise InputError(f"cannot read an R object of the class {some(classes(root))}. Save its matrix.")
    if len(chosen := [x for key, x in usable.items() if name in (None, key)]) != 1:
        choice = f" Set sheet (--sheet) to one of {some(usable, 20)}." if usable else ""
        raise InputError(f"expected one matrix or data frame, and found {len(chosen)}.{choice}")
    return chosen[0]


def read(path: FilePath, name: str | None = None, layer: str | None = None) -> Stored | None:
    """None if this is no R file, or if it holds a plain table."""
    if Path(path).suffix.lower() not in (".rds", ".rdata", ".rda"):
        return None
    root = r.parse(path)
    with blamed_on(path):
        node = _chosen_object(root, name)
        problem = f"not a valid {some(classes(node)) or 'matrix'}"
    with blamed_on(path, problem):
        if reader := _container(node):
            return genes_only(reader(node, layer))
        if layer not in (None, MAIN):
            raise InputError("a single matrix or data frame has no layers. Leave out layer (--layer).")
        return _plain(node)
