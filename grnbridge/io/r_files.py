"""R's .rds and .RData files, read without R."""

import lzma
import warnings
import zlib
from typing import Any

import pandas as pd

from grnbridge.errors import InputError, MissingDependency
from grnbridge.runtime.atomic import FilePath, existing


def _rdata() -> Any:
    try:
        import rdata
    except ImportError:
        raise MissingDependency("R's files need the package rdata: pip install rdata") from None
    return rdata


def _plain(value: Any) -> Any:
    """rdata gives labelled matrices as xarray objects, and names as NumPy strings."""
    if hasattr(value, "to_pandas") and value.ndim <= 2:
        value = value.to_pandas()
    if isinstance(value, pd.DataFrame):
        return value.rename_axis(index=None, columns=None).rename(
            columns=lambda name: str(name) if isinstance(name, str) else name
        )
    return {str(name): _plain(item) for name, item in value.items()} if isinstance(value, dict) else value


def readRDS(file: FilePath) -> Any:
    """Read an .rds file, as `base::readRDS`. It needs the package rdata, and not R.

    Parameters
    ----------
    file : path

    Returns
    -------
    object
        Labelled matrices and data frames become DataFrames, and named lists dicts.

    Examples
    --------
    >>> x = readRDS("expression.rds")  # doctest: +SKIP
    """
    rdata, path = _rdata(), existing(file)
    try:
        with warnings.catch_warnings():
            # It warns of each class that it has no converter for, such as corpcor's, and returns the plain value.
            warnings.simplefilter("ignore", UserWarning)
            return _plain(rdata.read_rds(path))
    except (NotImplementedError, ValueError, EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{file}: not a readable R data file: {error}") from None


def load(file: FilePath) -> dict[str, Any]:
    """Read an .RData file, as `base::load`. It needs the package rdata, and not R.

    Unlike R, it returns the objects and sets no variables.

    Parameters
    ----------
    file : path

    Returns
    -------
    dict
        The objects by name, converted as by `readRDS`.

    Examples
    --------
    >>> x = load("workspace.RData")["x"]  # doctest: +SKIP
    """
    return readRDS(file)
