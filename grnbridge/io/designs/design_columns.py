"""Turn the columns of a table of samples into a checked Design."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grnbridge.core.design import JOINT, Design
from grnbridge.core.names import as_names, log
from grnbridge.errors import InputError, some
from grnbridge.io.designs.carried import own_table
from grnbridge.io.designs.sample_tables import rows_for
from grnbridge.io.designs.whole_numbers import reading_of

_TIME = r"^([^\W\d]*)[ _]*(-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[ _]*([^\W\d]*)$"
# A control's number needs a mark before it: WT1 is a gene.
_CONTROL = re.compile(
    r"(?i:(sg|sh|si)?[ _-]?((neg(ative)?|non?[ _-]?target(ing)?)[ _-]?)?(control|ctrl)s?|ctl|wt|wild[ _-]?type"
    r"|(sg|sh|si)?[ _-]?(ntc?|non?[ _-]?target(ing)?|scrambled?)|safe[ _-]?(harbou?r|targeting)"
    r"|none|na|nan|n/a|null|mock|untreated|unperturbed|empty([ _-]?vector)?|vehicle|dmso|parental|-|0|)"
    r"([ _.-]+[A-Za-z]*\d+|s?g\d+)?"
)
_GUIDE = re.compile(r"^(sg|sh|si)[_-]?|([ _.-]+[A-Za-z]*\d*|s?g\d+|\(.*\))$")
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
    if len(found) != 1:
        have = f"its columns are {some(table.columns, 12)}" if table.shape[1] else "give one with design (--design)"
        raise InputError(f"{option}: the design has {'more than one' if found else 'no'} column {name!r}; {have}.")
    return table.iloc[:, found[0]]


def labels_of(column: pd.Series) -> np.ndarray:
    """As text, which is empty where nothing is given."""
    codes, distinct = pd.factorize(column)
    return np.array([*(name.strip() for name in as_names(list(distinct), "label")), ""], object)[codes]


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


def _no_gene(column: pd.Series, names: list[str], genes: pd.Index) -> InputError:
    folded = set(genes.str.casefold())
    if not folded.isdisjoint(name.casefold() for name in names):
        cause = "They differ in letter case: write both in the same case."
    elif not folded.isdisjoint(_GUIDE.sub("", name).casefold() for name in names):
        cause = "They look like guides, with a prefix or suffix: give each sample's gene alone."
    else:
        cause = "Use the same identifiers in both; or, if none of them was measured, list them among the regulators."
    return InputError(
        f"No perturbed gene in the column {column.name!r} ({some(names)}) is among the genes "
        f"({some(genes, 3)}). {cause}"
    )


def _perturbed(column: pd.Series, genes: pd.Index, regulators: Iterable[str]) -> np.ndarray:
    known = {*genes, *regulators}
    codes, labels = pd.factorize(labels_of(column))

    def named(label: str) -> list[str]:
        parts = {label} if label in known else {part.strip() for part in re.split(r"[+;,\t]", label)}
        # A file of gene names may list a control's word, so only a measured gene overrules it.
        return sorted(part for part in parts if part in genes or not _CONTROL.fullmatch(part))

    hits = list(map(named, labels))
    names = sorted(set().union(*hits))
    if names and known.isdisjoint(names):
        raise _no_gene(column, names, genes)
    folded = set(genes.str.casefold())
    unknown = [name for name in names if name not in known]
    if near := [name for name in unknown if {name.casefold(), _GUIDE.sub("", name).casefold()} & folded]:
        log.warning(f"Taken as unmeasured genes, though only letter case or an affix sets them apart: {some(near)}")
    return np.array(list(map(JOINT.join, hits)), object)[codes]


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


def design_of(
    table: pd.DataFrame,
    samples: pd.Index,
    genes: pd.Index,
    regulators: Iterable[str],
    asked: DesignOptions,
    names: Any = None,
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
        time, series = np.where(series < 0, np.nan, time), np.where(np.isnan(time), -1, series)
    perturbed = read("perturbed", partial(_perturbed, genes=genes, regulators=regulators))
    if perturbed is not None and (perturbed == "").all():
        perturbed = None
    wanted = [asked.covariates] if isinstance(asked.covariates, str) else asked.covariates
    if isinstance(wanted, pd.DataFrame | pd.Series):
        raise InputError("covariates takes the names of columns; give the table itself as design.")
    chosen = dict(_covariate(table, name, samples) for name in (() if wanted is None else wanted))
    covariates = pd.DataFrame(chosen) if chosen else None
    design = Design(samples, time, series, perturbed, covariates, columns)
    if asked.design is not None and not design.summary():
        log.info(f"The design gives no time, series or perturbed gene; its columns are {some(table.columns, 12)}")
    return design
