"""Tables of what is known about the samples: read them, carry them with a frame, and match them to the samples."""

import warnings
from os import PathLike
from typing import Any

import pandas as pd

from grnbridge.core.names import as_names, log, plain
from grnbridge.errors import DataWarning, InputError, some
from grnbridge.io.designs.geo_samples import geo_samples
from grnbridge.io.designs.sample_rows import ROLES, SAMPLE_COLUMN, matched_rows, one_row_each
from grnbridge.io.tables.cells import Table, is_value
from grnbridge.io.tables.table_files import read_table
from grnbridge.runtime.atomic import FilePath, existing

# "None" is left out: among treatments, it is one of them.
_NOT_GIVEN = ("", "NA", "N/A", "n/a", "#N/A", "NaN")
_CHAIN = ["isTs", "prevCol", "del.t"]
_MUTANT = r"^(.+)\([-+]/-\)$"


def _typed(table: Table, column: int) -> pd.Series:
    cells = table.text(column).to_pandas()
    distinct = pd.Series(cells.unique())
    # 007 is a label.
    if all(map(is_value, distinct)) and not distinct.str.match(r"0\d").any():
        try:
            numbers = pd.Series(table.numbers([column])[0])
        except InputError:
            # Such as "7157,4609", two genes. A column that must be numbers is refused where it is used.
            return cells.mask(cells.isin(_NOT_GIVEN))
        return numbers.astype(int) if distinct.str.fullmatch(r"-?\d{1,15}").all() else numbers
    return cells.mask(cells.isin(_NOT_GIVEN))


def _with_series_filled(table: pd.DataFrame) -> pd.DataFrame:
    """In a spreadsheet, a series is often named on its first row alone, or in merged cells."""
    own = {str(name).casefold(): name for name in table.columns}
    if not {"series", "time"} <= set(own) or not table.columns.is_unique:
        return table
    series, time = (table[own[role]].mask(table[own[role]].isin([""])) for role in ("series", "time"))
    named, timed = series.notna().to_numpy(), time.notna().to_numpy()
    if not (timed & ~named).any() or not named[timed.argmax()] or not series[named].is_unique:
        return table
    log.info("Each series is named on one row only, so the rows below it that have a time are taken to belong to it")
    return table.assign(**{own["series"]: series.ffill().where(timed | named).to_numpy()})


def _unchained(table: pd.DataFrame) -> pd.DataFrame:
    """The Inferelator's metadata name each sample's predecessor, and the time since then."""
    if not set(_CHAIN).issubset(table.columns):
        return table
    if "condName" in table:
        table = table.set_index("condName")
    table = table.set_axis(as_names(table.index, "sample")).drop(columns="is1stLast", errors="ignore")
    table = one_row_each(table, needed=(*ROLES, *_CHAIN))
    timed = table[table["isTs"].astype(str).str.upper().isin(["TRUE", "T", "1"])]
    previous = timed["prevCol"].dropna()
    previous = pd.Series(as_names(previous, "sample"), previous.index, object)
    if len(own_past := previous.index[previous == previous.index]):
        message = f"In the design, prevCol names the sample itself for {some(own_past)}; a new series starts there."
        warnings.warn(message, DataWarning, 2)
    previous = previous[previous.isin(table.index)].drop(own_past)
    steps = pd.to_numeric(timed["del.t"], errors="coerce")[previous.index]
    if not (steps >= 0).all():
        raise InputError(f"The design gives no time since prevCol (del.t) for {some(steps.index[~(steps >= 0)])}.")
    following = previous.index.groupby(previous)
    starts = table.index[table.index.isin([*timed.index, *previous]) & ~table.index.isin(previous.index)]
    waiting, time, series = [(name, name, 0.0) for name in starts], {}, {}
    while waiting:
        name, start, time[name] = waiting.pop()
        series[name] = start
        # Where a series forks, the first branch continues it.
        for k, later in enumerate(following.get(name, ())):
            waiting.append((later, later if k else start, time[name] + steps[later]))
    if len(looped := timed.index.difference(list(time))):
        raise InputError(f"In the design, prevCol leads in a circle for {some(looped)}.")
    found = {"series": table.index.map(series), "time": table.index.map(time)} if time else {}
    if (mutants := table.index.str.extract(_MUTANT, expand=False)).notna().any():
        found["perturbed"] = mutants
    own = set(map(plain, map(str, table.columns)))
    return table.drop(columns=_CHAIN).assign(**{role: column for role, column in found.items() if role not in own})


def _naming_column(table: Table) -> int:
    if "condName" in table.first:
        return table.first.index("condName")
    names = list(map(plain, table.first))
    likely = [k for k, name in enumerate(names) if SAMPLE_COLUMN.fullmatch(name)]
    runs = [k for k, name in enumerate(names) if name in ("run", "runaccession")]
    others = [] if likely else [k for k in range(len(names)) if not is_value(table.text(k, 1)[0].as_py())]
    # A column `sample` may say which donor each cell is from.
    for k in (*likely, 0, *runs, *others):
        cells = table.text(k).unique().to_pylist()
        if names[k] not in ROLES and len(cells) == len(table.columns[k]) and "" not in cells:
            return k
    if not likely and names[0] in ROLES:
        raise table.error(f"no column names the samples: add one called sample to {some(table.first)}.")
    return [*likely, 0][0]


def read_design(path: FilePath, *, sheet: str | None = None) -> pd.DataFrame:
    """Read a table with one row per sample, for the `design` of `infer`.

    Parameters
    ----------
    path : path
        Delimited text, .xlsx, .parquet or .rds, with a header. The samples are named in a column such as `sample`,
        or else in the first; `infer` finds them in any other too. A GEO series matrix gives its samples'
        characteristics. The Inferelator's meta_data.tsv becomes the columns `series`, `time` and `perturbed`.
    sheet : str, optional
        Which sheet of a workbook, if there are several.

    Returns
    -------
    DataFrame
        Indexed by sample name. Empty cells are NaN. Rows of one sample become one, less the columns that differ.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> file = pathlib.Path(folder.name, "samples.csv")
    >>> _ = file.write_text("sample,time,batch\\ns1,0,a\\ns2,30,b\\n")
    >>> read_design(file).loc["s2"].to_dict()
    {'time': 30, 'batch': 'b'}
    >>> folder.cleanup()
    """
    table = geo_samples(path) or read_table(path, sheet)
    if not len(table.columns[0]):
        raise table.error("a design needs a header, and a row for each sample.")
    if len(repeated := pd.Index(table.first)[pd.Index(table.first).duplicated()]):
        raise table.error(f"column names repeat: {some(repeated)}.")
    labels = _naming_column(table)
    frame = pd.DataFrame(
        {name: _typed(table, k) for k, name in enumerate(table.first) if k != labels}, range(len(table.columns[0]))
    )
    try:
        frame = one_row_each(_with_series_filled(_unchained(frame.set_axis(pd.Index(table.names(labels).to_pandas())))))
    except InputError as error:
        raise table.error(str(error).removeprefix(f"{path}: ")) from None
    frame.attrs["file"] = str(existing(path).resolve())
    return frame.rename_axis("sample")


def timed_rows(time: pd.Series) -> pd.DataFrame:
    """The design of a file that lists its series one after another."""
    numbers = pd.to_numeric(time, errors="coerce")
    if numbers.count() < time.count():
        return time.to_frame("time")
    series = (numbers.ffill().diff().le(0) & numbers.notna()).cumsum() + 1
    # Rows in the order of time, with replicates, are one series; and so are rows in no order.
    in_turn = not numbers.dropna().is_monotonic_increasing and 3 * series.max() <= numbers.count()
    return pd.DataFrame({"time": numbers} | ({"series": series} if in_turn else {}))


def time_column(table: Table, column: int) -> pd.DataFrame:
    return timed_rows(_typed(table, column))


def rows_for(table: Any, samples: pd.Index) -> pd.DataFrame:
    """The table's row for each sample, in their order."""
    if isinstance(table, str | PathLike):
        raise InputError(f"The design must be a table, not a path: pass read_design({str(table)!r}).")
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"The design must be a DataFrame indexed by sample name; got {type(table).__name__}.")
    return matched_rows(_with_series_filled(_unchained(table)), samples)
