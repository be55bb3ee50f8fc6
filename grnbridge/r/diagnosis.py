"""What is installed, and the command that mends what is not. R and rpy2 are probed in child processes."""

import platform
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from grnbridge import __version__
from grnbridge.r.checks.check import RECORDED_PACKAGES
from grnbridge.r.session import REFERENCE, find_rscript, wrong_home
from grnbridge.runtime.blas import blas_libraries
from grnbridge.runtime.tasks import thread_count

DEBIAN_PACKAGES = {name: f"r-cran-{name}" for name in ("corpcor", "energy", "minerva", "mvtnorm")} | {
    "MASS": "r-cran-mass",
    "DESeq2": "r-bioc-deseq2",
    "decoupleR": "r-bioc-decoupler",
    "limma": "r-bioc-limma",
}


class Finding(NamedTuple):
    item: str
    state: str
    fix: str = ""
    optional: bool = False


def _installed(distribution: str) -> str | None:
    return next((found.version for found in metadata.distributions(name=distribution)), None)


def _pip(*arguments: str) -> str:
    return shlex.join([sys.executable, "-m", "pip", "install", *arguments])


def _rpy2(r_version: str | None, r_home: str | None) -> Finding:
    old_r = r_version and tuple(map(int, r_version.split("."))) < (4, 5)
    requirement = "rpy2>=3.5.17,<3.6" if old_r else "rpy2"
    fix = _pip("--force-reinstall", "--no-cache-dir", requirement)
    if not (version := _installed("rpy2")):
        return Finding("rpy2", "missing", _pip(requirement))
    if not r_home or wrong_home():
        return Finding("rpy2", version)
    probe = subprocess.run(
        [sys.executable, "-c", "import pandas, rpy2.rinterface as r; r.initr()"], capture_output=True, text=True
    )
    if probe.returncode == 0:
        return Finding("rpy2", version)
    if "cannot load library" in probe.stderr:
        # An R from conda needs newer system libraries than those that Python has loaded by then.
        fix = f"export LD_LIBRARY_PATH={shlex.quote(f'{Path(r_home).parent}:{r_home}/lib')}"
    elif _installed("rpy2-rinterface"):
        fix = (
            shlex.join([sys.executable, "-m", "pip", "uninstall", "-y", "rpy2", "rpy2-rinterface", "rpy2-robjects"])
            + f" && {fix}"
        )
    return Finding(
        "rpy2", f"{version} does not load on this R: {(probe.stderr.strip().splitlines() or ['it crashed'])[-1]}", fix
    )


def diagnose() -> Iterator[Finding]:
    yield Finding("grnbridge", f"{__version__} on Python {platform.python_version()}")
    yield Finding(
        "libraries", ", ".join(f"{name} {_installed(name)}" for name in ("numpy", "scipy", "pandas", "numba"))
    )
    yield Finding(
        "BLAS",
        ", ".join(
            f"{each.internal_api} {each.version} ({each.info().get('architecture')})" for each in blas_libraries()
        ),
    )
    yield Finding("threads", str(thread_count()))
    for name, use in (("anndata", ".h5ad"), ("distributed", "clusters")):
        version = _installed(name)
        yield Finding(name, version or f"missing; needed only for {use}", "" if version else _pip(name), optional=True)
    rscript, packages = find_rscript(), (*DEBIAN_PACKAGES, *RECORDED_PACKAGES)
    # A file, since on Windows `Rscript -e` loses all but the first line of its code.
    probe = str(REFERENCE / "probe.R")
    printed = subprocess.run([rscript, probe, *packages], capture_output=True, text=True).stdout if rscript else ""
    found = {name: value.strip() for name, _, value in (line.partition(" ") for line in printed.splitlines())}
    has_apt = bool(shutil.which("apt-get"))
    if "R" in found:
        yield Finding("R", found["R"])
        yield Finding("R's BLAS", found["BLAS"])
    else:
        yield Finding(
            "R",
            "missing",
            "sudo apt-get install r-base-core r-base-dev" if has_apt else "conda install -c conda-forge r-base",
        )
    if problem := wrong_home():
        yield Finding(
            "R_HOME", problem, "unset R_HOME" + (f", or set it to {found['home']}" if "home" in found else "")
        )
    yield _rpy2(found.get("R"), found.get("home"))
    for name in packages:
        recorded = name in RECORDED_PACKAGES
        debian = has_apt and not recorded and found.get("home") in (None, "/usr/lib/R")
        fix = (
            f"sudo apt-get install {DEBIAN_PACKAGES[name]}"
            if debian
            else shlex.join([rscript or "Rscript", str(REFERENCE / "install.R"), name])
        )
        state = "missing; its checks use recorded outputs" if recorded else "missing"
        yield Finding(name, found[name]) if name in found else Finding(name, state, fix, recorded)
