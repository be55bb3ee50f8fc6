"""The table of measures, which the API, the command line, the cross-check and the benchmark all read."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.core.dataset import Dataset
from grnbridge.errors import InputError, check_choice, some
from grnbridge.io.objects import check_expression
from grnbridge.measures import correlation, distance, hhg, information, kendall, mic, partial, partial_distance
from grnbridge.measures.tiles import Tiles, require_matrix, to_matrix
from grnbridge.runtime import gpu
from grnbridge.runtime.tasks import execution


@dataclass(frozen=True)
class Measure:
    tiles: Callable[..., Tiles]
    signed: bool = False
    """Negative values mean repression and rank by size. Otherwise only large values mean dependence."""
    unit_diagonal: bool = True
    hurt_by_repeats: bool = False
    """Repeated samples would bias it, so resampling must not replace."""
    on_gpu: bool = False


MEASURES = {
    "pearson": Measure(correlation.pearson, signed=True, on_gpu=True),
    "spearman": Measure(correlation.spearman, signed=True, on_gpu=True),
    "kendall": Measure(kendall.kendall, signed=True),
    "mi": Measure(information.mi, unit_diagonal=False),
    "hhg": Measure(hhg.hhg, unit_diagonal=False, hurt_by_repeats=True),
    "mic": Measure(mic.mic, unit_diagonal=False, hurt_by_repeats=True),
    "dcor": Measure(distance.dcor, hurt_by_repeats=True, on_gpu=True),
    "bcdcor": Measure(distance.bcdcor, hurt_by_repeats=True, on_gpu=True),
    "pcor": Measure(partial.pcor, signed=True, on_gpu=True),
    "pdcor": Measure(partial_distance.pdcor_inverse, hurt_by_repeats=True, on_gpu=True),
    "pdcor_inverse": Measure(partial_distance.pdcor_inverse, hurt_by_repeats=True, on_gpu=True),
    "pdcor_joint": Measure(partial_distance.pdcor_joint, hurt_by_repeats=True),
    "mpdc": Measure(partial_distance.mpdc, hurt_by_repeats=True, on_gpu=True),
}


@cache
def keyword_defaults(function: Callable[..., Any]) -> dict[str, Any]:
    parameters = inspect.signature(function).parameters.values()
    return {each.name: each.default for each in parameters if each.kind is each.KEYWORD_ONLY}


def refuse_unknown(options: Iterable[str], known: Iterable[str], owner: str) -> None:
    if unknown := sorted(set(options).difference(known)):
        raise InputError(f"{owner} has no option {some(unknown)}. Its options: {some(known, 20) or 'none'}.")


def find_measure(name: str) -> Measure:
    check_choice("measure", name, MEASURES)
    return MEASURES[name]


def measure_tiles(data: Dataset, name: str, **options: Any) -> Tiles:
    measure = find_measure(name)
    refuse_unknown(options, keyword_defaults(measure.tiles), f"The measure {name}")
    if data.device != "cpu" and not measure.on_gpu:
        served = some([name for name, other in MEASURES.items() if other.on_gpu], 20)
        raise InputError(f"The measure {name} runs only on the CPU. Leave out device, or use one of {served}.")
    return measure.tiles(data, **options)


def association(
    x: Any,
    measure: str = "pearson",
    *,
    missing: str = "error",
    duplicates: str = "error",
    threads: int | None = None,
    progress: bool = False,
    scheduler: str | None = None,
    checkpoint: str | Path | None = None,
    device: str = "cpu",
    **options: Any,
) -> pd.DataFrame:
    """Score all pairs of genes.

    Parameters
    ----------
    x : DataFrame, array, sparse matrix or AnnData, samples x genes
    measure : str
        Marginal: pearson, spearman, kendall, mi, dcor, bcdcor, hhg, mic. Given all other genes: pcor, pdcor, mpdc.
    device : {"cpu", "cuda"}
        "cuda" uses a GPU through CuPy, for the correlation and distance measures.
    **options
        The measure's own, such as `shrinkage`, `bins` or `statistic`.

    Returns
    -------
    DataFrame, genes x genes
        Constant genes score 0. An estimated shrinkage intensity is in `attrs["shrinkage"]`.

    Examples
    --------
    >>> association([[1, 2], [2, 4], [3, 6], [4, 8]], "dcor").round(12).loc["G1", "G2"].item()
    1.0
    """
    entry = find_measure(measure)
    data, genes = check_expression(x, missing=missing, duplicates=duplicates, by_name=False, device=device)
    require_matrix(len(genes), len(genes), 1 + bool(data.constant))
    with gpu.using(device), execution(threads, progress, scheduler, checkpoint):
        tiles = measure_tiles(data, measure, **options)
        matrix = to_matrix(tiles)
    if entry.unit_diagonal:
        np.fill_diagonal(matrix, 1)
    frame = pd.DataFrame(matrix, index=data.genes.view(), columns=data.genes, copy=False)
    if data.constant:
        frame = frame.reindex(index=genes, columns=genes, fill_value=0.0)
    frame.attrs.update(tiles.details)
    return frame
