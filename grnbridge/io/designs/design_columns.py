"""Turn the columns of a table of samples into a checked Design."""

import re
import warnings
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from grnbridge.core.design import Design
from grnbridge.core.names import as_names, log, plain
from grnbridge.errors import DataWarning, InputError, some
from grnbridge.io.designs.carried import own_table
from grnbridge.io.designs.perturbed_labels import perturbed_genes
from grnbridge.io.designs.sample_rows import CONTRADICTED
from grnbridge.io.designs.sample_tables import rows_for
from grnbridge.io.designs.whole_numbers import reading_of

if TYPE_CHECKING:
    from grnbridge.genes.matching import GeneNames

_TIME = r"^([^\W\d]*)[ _]*(-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[ _]*([^\W\d]*)$"
# What other people call these columns. Such a column may as well hold drugs or visits, so it is only pointed out.
_LIKE_ROLE = {
    "time": (
        re.compile(r"time(points?|h|hrs?|hours?|min|minutes|d|days?)?|hours?|minutes|days?|[hd]p[ift]"),
        "time (--time)",
    ),
    "series": (re.compile(r"time(series|course)(id)?|seriesid"), "series (--series)"),
    "perturbed": (
        re.compile(
            r"pert(urb(ed|ations?)?)?(genes?|name)?|(ko|kd|knock(ed)?(out|down))(genes?)?|targetgene(name|symbol)?"
            r"|genetarget|(guide|s?grna)s?(id|identity|name|target)?"
        ),
        "perturbed (--perturbed)",
    ),
}
_STATED = re.compile(r"(factor|numeric)\((.+)\)")


class DesignOptions(NamedTuple):
    """The options of `infer` of the same names."""

    design: Any = None
    time: str | None = None
    series: str | None = None
    perturbed: str | None = None
    covariates: str | Iterable[str] | None = None
    controls: str | Iterable[str] | None = None


def column_named(table: pd.DataFrame, name: object, option: str) -> pd.Series:
    if not isinstance(name, str | int):
        raise InputError(f"{option} takes the name of a column of the design; got {type(name).__name__}.")
    alike = [k for k, own in enumerate(table.columns) if str(own).casefold() == str(name).casefold()]
    found = [k for k in alike if table.columns[k] == name] or alike
    if not found and (cause := table.attrs.get(CONTRADICTED, {}).get(str(name).casefold())):
        raise InputError(f"{option}: {cause}")
    if len(found) != 1:
        have = f"its columns are {some(table.columns, 12)}" if table.shape[1] else "give one with design (--design)"
        raise InputError(f"{option}: the design has {'more than one' if found else 'no'} column {name!r}; {have}.")
    return table.iloc[:, found[0]]


def labels_of(column: pd.Series) -> np.ndarray:
    """As text, which is empty where nothing is given."""
    codes, distinct = pd.factorize(column)
    return np.array([*(name.replace("\xa0", " ").strip() for name in as_names(list(distinct), "label")), ""], object)[
        codes
    ]


def tidied(column: pd.Series) -> pd.Series:
    """With text that differs only in spaces at its ends, or in their kind, made one. Categories keep their order."""
    distinct = pd.Series(column.cat.categories if column.dtype == "category" else column.dropna().unique())
    tidy = {old: new if isinstance(old, str) else old for old, new in zip(distinct, labels_of(distinct), strict=True)}
    if all(old == new for old, new in tidy.items()):
        return column
    merged = column.astype(object).map(tidy).astype(object)
    if column.dtype == "category":
        return merged.astype(pd.CategoricalDtype(list(dict.fromkeys(tidy.values()))))
    return merged


def _times(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in "mM":
        return (column - column.min()).dt.total_seconds().to_numpy()
    if column.dtype.kind in "fiu":
        times = column.to_numpy(float, na_value=np.nan)
        # Trajectory tools give cells off the path an infinite pseudotime.
        return np.where(np.isfinite(times), times, np.nan)
    text = pd.Series(labels_of(column))
    before, number, after = (part for _, part in text.str.extract(_TIME).items())
    if len(words := text[number.isna() & ~text.isin(["", "NA", "nan"])].unique()):
        raise InputError(f"The column {column.name!r} must hold times as numbers, and holds {some(words)}.")
    times = number.astype(float)
    units = (before + after).str.casefold().str.replace(r"(?<=..)s$", "", regex=True)[times.notna() & (times != 0)]
    if units.nunique() > 1:
        examples = text[units.drop_duplicates().index]
        raise InputError(f"The column {column.name!r} mixes units of time ({some(examples)}); write them in one.")
    return times.to_numpy()


def _series(column: pd.Series) -> np.ndarray:
    labels = labels_of(column)
    return pd.factorize(np.where(labels == "", np.nan, labels), sort=True)[0]


def _are_batches(name: str, values: np.ndarray) -> bool:
    if (values % 1).any():
        return False
    counted = f"{len(np.unique(values)):,} whole numbers in {len(values):,} samples"
    as_batches, as_slope = f'"factor({name})"', f'"numeric({name})"'
    if (reading := reading_of(values)) is None:
        raise InputError(
            f"The covariate {name!r} has {counted}, which may label batches or measure something. "
            f"In covariates (--covariate), write {as_batches} for batches or {as_slope} for a slope."
        )
    taken, other = ("batches", as_slope) if reading == "batches" else ("a measurement", as_batches)
    log.info(f"The covariate {name!r} ({counted}) is taken as {taken}; if that is wrong, write {other}")
    return reading == "batches"


def _covariate(table: pd.DataFrame, asked: str, samples: pd.Index) -> tuple[str, Any]:
    """Its name, and its values as floats for a measurement or as categories for batches."""
    stated = _STATED.fullmatch(asked) if isinstance(asked, str) and asked not in table else None
    kind, asked = stated.groups() if stated else (None, asked)
    column = column_named(table, asked, "covariates")
    name, numbers = str(column.name), ("integer", "floating", "mixed-integer-float")
    if kind == "numeric" or (column.dtype == object and pd.api.types.infer_dtype(column) in numbers):
        try:
            column = column.astype(float)
        except (TypeError, ValueError) as error:
            raise InputError(f"The covariate {name!r} must hold numbers: {error}.") from None
    numeric = column.dtype.kind in "fiu"
    values = column.to_numpy(float, na_value=np.nan) if numeric else labels_of(column)
    if (absent := ~np.isfinite(values) if numeric else values == "").any():
        raise InputError(f"The covariate {name!r} has no value for the samples {some(samples[absent])}.")
    batches = kind == "factor" if kind else not numeric or _are_batches(name, values)
    return name, pd.Categorical(labels_of(column)) if batches else values


def sample_table(x: Any, samples: pd.Index, design: Any, needed: bool) -> pd.DataFrame:
    """One row per sample: of the design if one is given, else of what `x` says itself."""
    table = own_table(x, needed) if design is None else design
    if table is not None:
        try:
            return rows_for(table, samples)
        except InputError as error:
            if needed or design is not None:
                raise
            log.info(f"The design that came with the data is not used. {error}")
    return pd.DataFrame(index=samples)


def _point_out_unused(table: pd.DataFrame, roles: Iterable[str], used: Iterable[str]) -> None:
    for role in roles:
        pattern, option = _LIKE_ROLE[role]
        alike = [
            str(name)
            for name, column in table.items()
            if pattern.fullmatch(plain(str(name))) and str(name) not in used and column.nunique(dropna=False) > 1
        ]
        if alike:
            log.warning(f"The design's column {some(map(repr, alike))} is not used as {role}. To use it, set {option}.")


def design_of(
    table: pd.DataFrame,
    samples: pd.Index,
    genes: pd.Index,
    regulators: Iterable[str],
    asked: DesignOptions,
    names: "GeneNames | None" = None,
) -> Design:
    own = {str(name).casefold() for name in table.columns}
    columns: dict[str, str] = {}

    def read(role: str, convert: Callable[[pd.Series], np.ndarray]) -> np.ndarray | None:
        name = getattr(asked, role)
        if name is None and role not in own:
            return None
        try:
            values = convert(column := column_named(table, role if name is None else name, role))
        except InputError as error:
            if name is not None or asked.design is not None:
                raise
            log.info(f"The data's own column {role!r} is not used. {error}")
            return None
        columns[role] = str(column.name)
        return values

    time = read("time", _times)
    if time is not None and np.isnan(time).all():
        time = None
    series = read("series", _series) if time is not None or asked.series is not None else None
    if series is not None and series.max() < 0:
        series = None
    if time is not None and series is not None:
        if np.bincount(series[series >= 0]).max() == 1 and (series[~np.isnan(time)] < 0).any():
            message = f"Each series in the column {columns['series']!r} has one sample. Name it on every row."
            warnings.warn(message, DataWarning, 2)
        time, series = np.where(series < 0, np.nan, time), np.where(np.isnan(time), -1, series)
    stated = [asked.controls] if isinstance(asked.controls, str) else asked.controls
    controls = as_names(() if stated is None else stated, "control").tolist()
    perturbed = read(
        "perturbed",
        lambda column: perturbed_genes(str(column.name), labels_of(column), genes, regulators, controls, names),
    )
    if controls and "perturbed" not in columns:
        raise InputError("controls (--control) needs a column of perturbed genes: name it in perturbed (--perturbed).")
    if perturbed is not None and (perturbed == "").all():
        perturbed = None
    wanted = [asked.covariates] if isinstance(asked.covariates, str) else asked.covariates
    if isinstance(wanted, pd.DataFrame | pd.Series):
        raise InputError("covariates takes the names of columns; give the table itself as design.")
    chosen = dict(_covariate(table, name, samples) for name in (() if wanted is None else wanted))
    covariates = pd.DataFrame(chosen) if chosen else None
    unset = [role for role in _LIKE_ROLE if role not in columns and (role != "series" or time is not None)]
    _point_out_unused(table, unset, [*columns.values(), *chosen])
    design = Design(samples, time, series, perturbed, covariates, columns)
    if asked.design is not None and not design.summary():
        log.info(f"The design gives no time, series or perturbed gene; its columns are {some(table.columns, 12)}")
    return design
