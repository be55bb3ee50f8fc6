"""All pairs of genes, as a labelled matrix."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from grnbridge.choices import Duplicates, Missing
from grnbridge.io.expression.objects import check_expression, unpack
from grnbridge.measures.table import MeasureName, find_measure, listing, measure_tiles, measures_help
from grnbridge.measures.tiles import require_matrix, to_matrix
from grnbridge.runtime import gpu
from grnbridge.runtime.tasks import execution


@listing(measures_help())
def association(
    x: Any,
    measure: MeasureName = "pearson",
    *,
    layer: str | None = None,
    missing: Missing = "error",
    duplicates: Duplicates = "error",
    threads: int | None = None,
    progress: bool = False,
    scheduler: str | None = None,
    checkpoint: str | Path | None = None,
    device: Literal["cpu", "cuda"] = "cpu",
    **options: Any,
) -> pd.DataFrame:
    """Score all pairs of genes.

    Parameters
    ----------
    x : DataFrame, array, sparse matrix or AnnData
        Samples x genes.
    measure : str, default "pearson"
        One of the measures under Notes.
    layer : str, optional
        The layer of an AnnData to use in place of its `X`; "raw" is its `raw`, unless a layer has that name.
    missing : {"error", "drop_genes", "drop_samples", "mean"}, default "error"
        What to do with missing values.
    duplicates : {"error", "mean", "sum", "first", "rename"}, default "error"
        What to do with genes of the same name.
    threads : int, optional
        How many cores to use; all by default.
    progress : bool, default False
        Show a progress bar.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then do the work.
    checkpoint : str or Path, optional
        A folder that keeps finished work, so that an interrupted call can resume.
    device : {"cpu", "cuda"}, default "cpu"
        "cuda" uses a GPU through CuPy, for the correlation and distance measures.
    **options
        The measure's own, listed under Notes.

    Returns
    -------
    DataFrame
        Genes x genes. Constant genes score 0. An estimated shrinkage intensity is in `attrs["shrinkage"]`.

    Notes
    -----
    {measures}

    Examples
    --------
    >>> association([[1, 2], [2, 4], [3, 6], [4, 8]], "dcor").round(12).loc["G1", "G2"].item()
    1.0
    """
    entry = find_measure(measure)
    data, genes = check_expression(
        unpack(x, layer), missing=missing, duplicates=duplicates, by_name=False, device=device
    )
    require_matrix(len(genes), len(genes), 1 + bool(data.constant))
    with gpu.using(device), execution(threads, progress, scheduler, checkpoint):
        tiles = measure_tiles(data, measure, **options)
        matrix = to_matrix(tiles)
    if entry.unit_diagonal:
        np.fill_diagonal(matrix, 1)
    frame = pd.DataFrame(matrix, index=data.genes.copy(), columns=data.genes, copy=False)
    if data.constant:
        frame = frame.reindex(index=genes, columns=genes, fill_value=0.0)
    frame.attrs.update(tiles.details)
    if layer is not None:
        frame.attrs["layer"] = layer
    return frame
