"""One embedded R behind a lock.

Only rpy2's low-level interface is used. It has no conversion rules, so there are none to change or to lack in a thread.
"""

import os
import shutil
import signal
import threading
import warnings
from functools import cache
from pathlib import Path
from typing import Any

from grnbridge.errors import MissingDependency

LOCK = threading.RLock()
_PACKAGE = Path(__file__).parents[1]
# A wheel carries this folder inside the package; a checkout has it beside.
REFERENCE = _PACKAGE / "r_reference" if (_PACKAGE / "r_reference").is_dir() else _PACKAGE.parent / "r_reference"


class RError(RuntimeError):
    """An error raised by R code."""


class RWarning(UserWarning):
    """A warning raised by R code."""


class RUnavailable(MissingDependency):
    """R or rpy2 is missing, or the two do not fit."""


def wrong_home() -> str | None:
    """What is wrong with R_HOME, if anything. The R command ignores a wrong one, but an embedded R cannot start."""
    home = os.environ.get("R_HOME")
    if home and not os.path.isdir(Path(home, "library", "base")):  # noqa: PTH112 (Path's raises if access is denied)
        return f"R_HOME is {home!r}, which is not the home folder of an R"
    return None


def find_rscript() -> str | None:
    """The Rscript of the R that rpy2 embeds: that of R_HOME, or else the one on the PATH."""
    home = os.environ.get("R_HOME")
    return shutil.which("Rscript", path=Path(home, "bin") if home and not wrong_home() else None)


@cache
def _start() -> tuple[Any, Any]:
    if problem := wrong_home():
        raise RUnavailable(f"R is not available ({problem}). Run `grnbridge doctor` for the fix.")
    interrupt, environment = signal.getsignal(signal.SIGINT), dict(os.environ)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            from rpy2 import rinterface

            rinterface.initr()
    except Exception as error:
        # A mismatch with R surfaces as cffi's own error, not as an ImportError.
        raise RUnavailable(f"R is not available ({error}). Run `grnbridge doctor` for the fix.") from None
    if threading.current_thread() is threading.main_thread() and interrupt is not None:
        signal.signal(signal.SIGINT, interrupt)
    # R exports its library path, which could send later child processes to the wrong libraries.
    if "LD_LIBRARY_PATH" not in environment:
        os.environ.pop("LD_LIBRARY_PATH", None)
    base = rinterface.baseenv
    private = base["new.env"](parent=rinterface.globalenv)
    for script in ("bridge.R", "methods.R"):
        base["sys.source"](str(REFERENCE / script), envir=private)
    return rinterface, private


def interface() -> Any:
    with LOCK:
        return _start()[0]


def invoke(function: str, arguments: Any) -> tuple[Any, float]:
    """Apply R code that gives a function to an R list. Returns R's value and the seconds that it took."""
    with LOCK:
        value, error, raised, seconds = _start()[1]["guarded"](function, arguments)
        for message in raised:
            warnings.warn(message, RWarning, 4)
        if len(error):
            raise RError(error[0])
        return value, seconds[0]


def package_version(package: str) -> str | None:
    """The version of an R package.

    Parameters
    ----------
    package : str
        Its name, or "base" for R itself.

    Returns
    -------
    str or None
        None if the package does not load.

    Examples
    --------
    >>> package_version("corpcor")  # doctest: +SKIP
    '1.6.10'
    """
    with LOCK:
        version, _ = invoke("version_of", interface().baseenv["list"](package))
        return version[0] if len(version) else None
