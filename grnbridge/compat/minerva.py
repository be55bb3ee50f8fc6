"""minerva: the maximal information coefficient and its relatives."""

import warnings
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from grnbridge.compat.docstrings import fill_docstrings
from grnbridge.compat.stream import whole
from grnbridge.compat.values import Fields, positions, unsupported, variables
from grnbridge.core.dataset import Dataset
from grnbridge.errors import DataWarning, InputError, check_choice, check_range
from grnbridge.measures.information import c_log_c
from grnbridge.measures.kendall import dense_ranks
from grnbridge.measures.mic import STATISTICS, Grid, all_statistics, grid_tiles
from grnbridge.measures.tiles import reduce_tiles
from grnbridge.runtime.rows import standardise
from grnbridge.runtime.tasks import execution

__all__ = ["mine", "mine_stat"]
Estimator = Literal["mic_approx", "mic_e"]
Use = Literal["all.obs", "complete.obs", "pairwise.complete.obs"]


def _grid(n: int, alpha: float, clumps: float, est: Estimator, eps: float | None) -> Grid:
    check_choice("est", est, get_args(Estimator))
    if not (0 < alpha <= 1 or alpha >= 4) or not clumps > 0 or n < 2:
        raise InputError("alpha must be in (0, 1] or at least 4, C must be positive, and 2 or more samples are needed.")
    if eps is not None and not np.isnan(eps):
        check_range("eps", eps)
    bound = max(n**alpha if alpha <= 1 else min(alpha, n), 4.0)
    return Grid(float(bound), float(clumps), est == "mic_e", False, np.nan if eps is None else float(eps))


def _cell_count(grid: Grid) -> int:
    return sum(int(grid.bound / rows) - 1 for rows in range(2, int(grid.bound / 2) + 1))


def _one_pair(values: np.ndarray, grid: Grid) -> np.ndarray:
    return all_statistics(dense_ranks(values[:1]), dense_ranks(values[1:]), False, grid, c_log_c(values.shape[1]))


def _stacked(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    if first.shape[1] != second.shape[1]:
        raise InputError(f"x and y must have the same number of samples; got {first.shape[1]} and {second.shape[1]}.")
    return np.concatenate([first, second])


def mine_stat(
    x: Any,
    y: Any,
    alpha: float = 0.6,
    C: float = 15,
    est: Estimator = "mic_approx",
    measure: Literal["mic", "mas", "mev", "mcn", "tic", "gmic"] = "mic",
    eps: float | None = None,
    p: float = -1,
    norm: bool = False,
) -> float:
    """One MINE statistic of two vectors, as `minerva::mine_stat`.

    Unlike in R, missing values are an error.

    Parameters
    ----------
    x, y : vector
    $grid
    measure : {"mic", "mas", "mev", "mcn", "tic", "gmic"}
    p : float
        The exponent of GMIC. Only -1 is supported.
    norm : bool
        Divide TIC by the number of grids.

    Returns
    -------
    float

    Examples
    --------
    >>> x = np.arange(100)
    >>> round(mine_stat(x, (x - 49.5) ** 2), 3)
    1.0
    """
    check_choice("measure", measure, STATISTICS)
    if p != -1:
        raise unsupported("p", p)
    values = _stacked(variables(x), variables(y, "y"))
    if len(values) != 2:
        raise InputError("x and y must be vectors.")
    grid = _grid(values.shape[1], alpha, C, est, eps)
    value = float(_one_pair(values, grid)[0, 0, STATISTICS.index(measure)])
    return value / _cell_count(grid) if norm and measure == "tic" else value


def _table(values: np.ndarray, n_rows: int, grid: Grid, threads: int | None) -> np.ndarray:
    """The statistics of the first `n_rows` variables with all, the earlier one taken as x."""
    table = np.zeros((n_rows, len(values), len(STATISTICS)))

    def place(tile: np.ndarray, rows: slice, columns: slice) -> None:
        table[rows, columns] = tile

    with execution(threads):
        list(reduce_tiles(grid_tiles(Dataset.unlabelled(values), grid, slice(None)), n_rows, place))
    lower, upper = np.tril_indices(n_rows, -1)
    table[lower, upper] = table[upper, lower]
    return table


def mine(
    x: Any,
    y: Any = None,
    master: Any = None,
    alpha: float = 0.6,
    C: float = 15,
    n_cores: int | None = None,
    var_thr: float = 1e-5,
    eps: float | None = None,
    est: Estimator = "mic_approx",
    na_rm: bool = False,
    use: Use = "all.obs",
    normalization: bool = False,
) -> Fields:
    """All MINE statistics of two vectors or of many variables, as `minerva::mine`.

    Unlike in R, all cores are used by default, `alpha` may be 4, and a misspelt `est` is an error.

    Parameters
    ----------
    x : vector, or samples x variables
    y : like x, optional
        What to score `x` against; by default its own variables.
    master : int or list of int, optional
        In place of `y`, positions in `x` from 1. One is scored against all variables; several, among themselves.
    $grid
    n_cores : int, optional
        The number of threads.
    var_thr : float
        As in R, a variable of `x` with a smaller variance scores 0, and all do against such a single `master`.
    na_rm : bool
        Leave out every sample that has a missing value.
    use : {"all.obs", "complete.obs", "pairwise.complete.obs"}
        As in R, both of the last two act like `na_rm`.
    normalization : bool
        Divide TIC by the number of grids.

    Returns
    -------
    Fields
        `MIC`, `MAS`, `MEV`, `MCN`, `MICR2`, `GMIC` and `TIC` as matrices, labelled if `x` is. For two vectors
        they are numbers, and `MICR2` is named "MIC-R2".

    Examples
    --------
    >>> x = np.arange(100)
    >>> round(mine(x, (x - 49.5) ** 2).MIC, 3)
    1.0
    """
    check_choice("use", use, get_args(Use))
    dropping = na_rm or use != "all.obs"
    values = variables(x, "x", dropping)
    size = len(values)
    if y is not None and master is not None:
        raise InputError("Give y or master, not both.")
    if y is not None:
        values = _stacked(values, variables(y, "y", dropping))
    if dropping:
        values = np.ascontiguousarray(values[:, np.isfinite(values).all(axis=0)])
    single = size == 1 and len(values) == 2
    grid = _grid(values.shape[1], alpha, int(C) if single else C, est, eps)
    threads = None if n_cores is None else whole("n_cores", n_cores, 1)
    against = positions("master", master, size) or list(range(size, len(values)))
    if master is not None and len(against) > 1:
        # Several masters are scored among themselves.
        x, values, size, against = (
            x.iloc[:, against] if isinstance(x, pd.DataFrame) else None,
            values[against],
            len(against),
            [],
        )
    if single:
        table = _one_pair(values, grid)
    elif against:
        table = _table(np.concatenate([values[against], values[:size]]), len(against), grid, threads)
        table = table[:, len(against) :].swapaxes(0, 1)
    else:
        table = _table(values, size, grid, threads)
    variance, unit = values.var(axis=1, ddof=1), standardise(values)
    unit[variance == 0] = np.nan
    mic, mas, mev, mcn, tic, gmic = np.moveaxis(table, 2, 0)
    gain = mic - (unit[:size] @ (unit[against] if against else unit).T) ** 2
    results = {"MIC": mic, "MAS": mas, "MEV": mev, "MCN": mcn, "MIC-R2" if single else "MICR2": gain, "GMIC": gmic}
    results["TIC"] = tic / _cell_count(grid) if normalization else tic
    if (variance < var_thr).any():
        warnings.warn("Some variances are below var_thr; as in R, those variables of x score 0.", DataWarning, 2)
        flat = variance[:size, None] < var_thr
        if master is not None and against:
            flat = flat | flat[against]
        results = {name: np.where(flat, 0, value) for name, value in results.items()}
    if single:
        return Fields({name: value.item() for name, value in results.items()})
    if not isinstance(x, pd.DataFrame):
        return Fields(results)
    columns = x.columns[against or slice(None)] if y is None else getattr(y, "columns", None)
    return Fields({name: pd.DataFrame(value, x.columns, columns) for name, value in results.items()})


fill_docstrings(
    __name__,
    grid="""
    alpha : float
        A grid has at most n ** alpha cells for alpha in (0, 1], or alpha cells for alpha from 4.
    C : float
        The most clumps for each column of a grid.
    est : {"mic_approx", "mic_e"}
        The original estimator, or the equicharacteristic one.
    eps : float, optional
        The slack of MCN; by default 1 - MIC.""",
)
