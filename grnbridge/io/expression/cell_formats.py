"""10x folders and .h5 files, Matrix Market, and .loom."""

import re
from collections.abc import Collection
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from grnbridge.errors import InputError, MissingDependency, NotEnoughMemory, cut, some
from grnbridge.io.expression.feature_types import gene_rows
from grnbridge.io.expression.hdf5_sizes import require_room, require_room_for_axes
from grnbridge.io.expression.sparse_matrices import check_places
from grnbridge.io.expression.special_formats import Stored
from grnbridge.io.expression.stored_counts import MAIN, counts_instead_of, named_like_counts
from grnbridge.io.tables.unpacking import text_bytes
from grnbridge.runtime.atomic import FilePath, existing

_MATRIX_MARKET = re.compile(r"(.*?)(matrix)?\.mtx(\.gz)?", re.IGNORECASE)


def chosen_layer(layer: str | None, present: Collection[str], *defaults: str) -> str:
    layer = None if layer == MAIN and layer not in present else layer
    wanted = [layer] if layer is not None else present if len(present) == 1 else defaults
    for name in wanted:
        if name in present:
            return name
    absent = defaults[0] if layer is None else layer
    raise InputError(f"there is no layer {absent!r}; set layer (--layer) to one of {some(present, 20)}.")


def other_names(table: pd.DataFrame, genes: pd.Index) -> pd.DataFrame | None:
    text = table.select_dtypes(["object", "string", "category"])
    return text.astype(object).set_axis(genes) if text.shape[1] else None


def sample_table(table: pd.DataFrame, samples: pd.Index) -> pd.DataFrame | None:
    return table.set_axis(samples) if table.shape[1] else None


def genes_only(stored: Stored) -> Stored:
    """Without the features that the annotation gives another type."""
    if stored.gene_names is None:
        return stored
    is_gene, note = gene_rows(stored.gene_names)
    if not note:
        return stored
    values = stored.values if isinstance(stored.values, np.ndarray) else sparse.csr_array(stored.values)
    return stored._replace(
        values=values[is_gene],
        genes=stored.genes[is_gene],
        gene_names=stored.gene_names[is_gene],
        how=f"{stored.how}; {note}",
    )


def _distinct(symbols: pd.Series) -> pd.Index:
    """Genomes give a few symbols to several genes. Later ones become TBCE-1 and so on, as in scanpy."""
    names, taken = symbols.tolist(), set(symbols)
    for k in np.flatnonzero(symbols.duplicated()):
        names[k] = next(name for n in range(1, len(names) + 1) if (name := f"{names[k]}-{n}") not in taken)
        taken.add(names[k])
    return pd.Index(names)


def _from_features(values: Any, features: pd.DataFrame, samples: pd.Index, how: str) -> Stored:
    """The features have a symbol, and perhaps an id and a type."""
    if values.shape != (len(features), len(samples)):
        raise InputError(
            f"the matrix is {values.shape[0]:,} x {values.shape[1]:,}, but there are names "
            f"for {len(features):,} genes (rows) and {len(samples):,} cells (columns)."
        )
    is_gene, note = gene_rows(features)
    if note:
        values, features, how = sparse.csr_array(values)[is_gene], features[is_gene], f"{how}; {note}"
    elif "type" in features and not (features["type"] == "Gene Expression").any():
        raise InputError(f"no feature is of the type Gene Expression; there are {some(features['type'].unique())}.")
    genes = _distinct(features["symbol"])
    if len(renamed := genes[genes != features["symbol"].to_numpy()]):
        how += f"; repeated symbols numbered: {some(renamed, 3)}"
    names = other_names(features.drop(columns="type", errors="ignore").assign(symbol=genes), genes)
    return Stored(values, genes, samples, how, names)


def _names_beside(matrix: Path, *kinds: str) -> pd.DataFrame:
    # GEO puts a sample's accession before each name.
    prefix = _MATRIX_MARKET.sub(r"\1", matrix.name)
    for name in (f"{prefix}{kind}{end}" for kind in kinds for end in (".tsv", ".tsv.gz", ".txt", ".txt.gz")):
        if (file := matrix.with_name(name)).is_file():
            return pd.read_csv(BytesIO(text_bytes(file)), sep="\t", header=None, dtype=str, na_filter=False)
    raise InputError(
        f"a Matrix Market file holds no names. Put {prefix}features.tsv (or {prefix}genes.tsv) and "
        f"{prefix}barcodes.tsv beside it, with a line for each row and for each column."
    )


def _matrix_market(path: Path) -> Stored:
    from scipy.io import mmread

    if path.is_dir():
        found = sorted(file.name for file in path.iterdir() if _MATRIX_MARKET.fullmatch(file.name))
        if len({name.removesuffix(".gz") for name in found}) != 1:
            raise InputError(
                f"this folder holds several matrices; name one of {some(found)}."
                if found
                else "this is a folder, without the matrix.mtx of a 10x folder."
            )
        path /= found[0]
    features, cells = _names_beside(path, "features", "genes").iloc[:, :3], _names_beside(path, "barcodes")
    features.columns = ["symbol"] if features.shape[1] == 1 else ["id", "symbol", "type"][: features.shape[1]]
    values = mmread(BytesIO(text_bytes(path)) if path.suffix.lower() == ".gz" else path)
    values = sparse.csr_array(values) if sparse.issparse(values) else values
    return _from_features(values, features, pd.Index(cells[0].to_numpy()), "Matrix Market")


def _vector(dataset: Any) -> np.ndarray:
    return dataset.asstr("utf-8")[:] if dataset.dtype.kind in "SO" else dataset[:]


def _is_vector(node: Any) -> bool:
    return getattr(node, "ndim", 0) == 1 and node.dtype.kind != "V"


def _ten_x(file: Any, layer: str | None) -> Stored:
    # Cell Ranger 2 writes a group for each genome, and later versions one called matrix.
    groups = [name for name, group in file.items() if hasattr(group, "keys") and {"barcodes", "indptr"} <= set(group)]
    if not groups:
        raise InputError(f"this HDF5 file is neither a 10x matrix nor a .loom file; it holds {some(list(file))}.")
    group = file[chosen_layer(layer, groups, "matrix")]
    require_room(group)
    places = {"id": "genes", "symbol": "gene_names"}
    if "features" in group:
        places = {"id": "features/id", "symbol": "features/name", "type": "features/feature_type"}
    values = sparse.csc_array(tuple(group[part][:] for part in ("data", "indices", "indptr")), tuple(group["shape"]))
    check_places(values)
    features = pd.DataFrame({name: _vector(group[place]) for name, place in places.items()})
    return _from_features(values, features, pd.Index(_vector(group["barcodes"])), "10x")


def _loom(file: Any, layer: str | None) -> Stored:
    layers = {"matrix": file["matrix"], **file.get("layers", {})}
    require_room(file["row_attrs"], file["col_attrs"])
    for matrix in layers.values():
        require_room_for_axes(matrix)
    counts = None if layer else counts_instead_of("matrix", named_like_counts(layers), layers.__getitem__)
    matrix = layers[layer := chosen_layer(counts or layer, layers, "matrix")]
    require_room(matrix)
    # pySCENIC keeps whole tables, such as its regulons, as attributes of a compound type.
    rows, cells = (
        pd.DataFrame({name: _vector(x) for name, x in file[axis].items() if _is_vector(x)})
        for axis in ("row_attrs", "col_attrs")
    )
    symbol = next(
        (name for name in ("Gene", "var_names", "gene_name", "gene_names", "Accession") if name in rows), None
    )
    if symbol is None:
        raise InputError(f"no row attribute is called Gene; there are {some(list(rows)) or 'none'}.")
    cell = next((name for name in ("CellID", "obs_names", "cell_names") if name in cells), None)
    samples = pd.Index(cells.pop(cell).to_numpy() if cell else np.arange(1, matrix.shape[1] + 1)).astype(str)
    # The file is dense, and may not fit in memory so.
    step = (matrix.chunks or (64,))[0]
    values = sparse.vstack([sparse.csr_array(matrix[k : k + step]) for k in range(0, len(matrix), step)])
    features = pd.DataFrame({"symbol": rows[symbol].astype(str)})
    features = features.join(rows.drop(columns=[symbol, "symbol", "type"], errors="ignore"))
    if "Accession" in rows:
        features = features.drop(columns="Accession", errors="ignore").assign(id=rows["Accession"])
    return _from_features(values, features, samples, f"loom, layer {layer}")._replace(
        design=sample_table(cells, samples), counts_layer=counts
    )


def _hdf5(path: Path, layer: str | None) -> Stored:
    try:
        import h5py
    except ImportError:
        raise MissingDependency(f"{path}: reading {path.suffix} needs the package h5py: pip install h5py") from None
    with h5py.File(path, "r") as file:
        return (_loom if "row_attrs" in file else _ten_x)(file, layer)


def read(path: FilePath, layer: str | None = None) -> Stored | None:
    """None if the file is of none of these formats."""
    given = Path(path).expanduser()
    is_hdf5 = given.suffix.lower() in (".h5", ".hdf5", ".loom")
    if not (is_hdf5 or given.is_dir() or _MATRIX_MARKET.fullmatch(given.name)):
        return None
    given = given if given.is_dir() else existing(path)
    try:
        if not is_hdf5 and layer not in (None, MAIN):
            raise InputError("a Matrix Market file has no layers. Leave out layer (--layer).")
        return _hdf5(given, layer) if is_hdf5 else _matrix_market(given)
    except (MissingDependency, NotEnoughMemory):
        raise
    except InputError as error:
        raise InputError(f"{path}: " + str(error).removeprefix(f"{path}: ")) from None
    except (OSError, KeyError, ValueError, TypeError) as error:
        kind = "HDF5" if is_hdf5 else "Matrix Market"
        raise InputError(f"{path}: not a readable {kind} file: {cut(error, 300)}") from None
