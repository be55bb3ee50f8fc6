"""Run an R script, replay its calls natively, and report on each call site."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from grnbridge import compat
from grnbridge.compat.energy import Dist
from grnbridge.compat.graph import Graph
from grnbridge.compat.stream import set_state
from grnbridge.errors import check_count
from grnbridge.r.check import TOLERANCE, as_result, largest_difference
from grnbridge.r.convert import call, from_r, to_r
from grnbridge.r.results import as_numbers
from grnbridge.r.session import REFERENCE, RError, RUnavailable, interface, invoke
from grnbridge.r.translation import all_pairs_line, python_line, python_name
from grnbridge.runtime.atomic import FilePath, existing, write_text

_PACKAGES = ("pcalg", "corpcor", "energy", "minerva", "mvtnorm", "minet", "infotheo")
FUNCTIONS = {
    f"{package}::{name if name == 'mine_stat' else name.replace('_', '.')}": getattr(getattr(compat, package), name)
    for package in _PACKAGES
    for name in getattr(compat, package).__all__
    if name != "Graph"
}
# Their results carry the data's units, so however small they are, differences count against their size.
_IN_DATA_UNITS = ("cov.shrink", "var.shrink", "dcov", "dcovU", "dcov2d", "pseudoinverse", "dmvnorm")


@dataclass
class Site:
    file: str
    line: int
    function: str
    code: str
    python: str | None = None
    all_pairs: str | None = None
    calls: int = 0
    replayed: int = 0
    difference: float = 0.0
    r_seconds: float = 0.0
    seconds: float = 0.0
    obstacle: str | None = None

    @property
    def status(self) -> str:
        return "differs" if self.difference > TOLERANCE else "cannot replace" if self.obstacle else "agrees"

    def __str__(self) -> str:
        calls = f", {self.calls:,} calls" * (self.calls > 1)
        lines = [f"{self.file}:{self.line}  {self.function}{calls}: {self.status}", f"  R       {self.code}"]
        if self.obstacle:
            return "\n".join([*lines, f"  reason  {self.obstacle}"])
        lines.append(f"  Python  {self.python}")
        if self.all_pairs and self.calls > 1:
            lines.append(f"  The whole loop is one call: {self.all_pairs}")
        share = f" on the first {self.replayed:,}" * (self.replayed < self.calls)
        lines.append(
            f"  largest difference {self.difference:.1e}; R {self.r_seconds:.3g} s, Python {self.seconds:.3g} s{share}"
        )
        return "\n".join(lines)


@dataclass
class Migration:
    sites: list[Site]
    exit_code: int

    @property
    def agrees(self) -> bool:
        """The script finished, and some calls were replayed, all with R's result."""
        return not self.exit_code and {site.status for site in self.sites} - {"cannot replace"} == {"agrees"}

    def __str__(self) -> str:
        counts = Counter(site.status for site in self.sites)
        summary = "{agrees} call sites agree, {differs} differ, {cannot replace} cannot be replaced.".format_map(counts)
        if self.exit_code:
            summary += f" The script failed with exit code {self.exit_code}, so later calls were not seen."
        modules = sorted({site.function.partition("::")[0] for site in self.sites if not site.obstacle})
        imports = [f"from grnbridge.compat import {', '.join(modules)}"] * bool(modules)
        ordered = sorted(self.sites, key=lambda site: site.status == "cannot replace")
        return "\n\n".join(["", *imports, *map(str, ordered), summary])

    def write_json(self, path: FilePath) -> None:
        sites = [
            asdict(site) | {"status": site.status, "difference": min(site.difference, 1e308)} for site in self.sites
        ]
        write_text(path, json.dumps({"agrees": self.agrees, "exit_code": self.exit_code, "sites": sites}, indent=1))


def _argument(name: str, value: Any) -> Any:
    if name == "indepTest":
        if isinstance(value, str):
            return compat.pcalg.gaussCItest
        return lambda x, y, given, _: np.asarray(
            call("function(f, ...) f(...)", value, x, y, np.array(given, int)), float
        ).item()
    if isinstance(value, dict) and ".graph" in value:
        return Graph.from_matrix(value[".graph"])
    return Dist(value[".dist"]) if isinstance(value, dict) and ".dist" in value else value


def _replay(site: Site, recorded: dict[str, Any]) -> None:
    arguments = {python_name(name): _argument(name, value) for name, value in (recorded["arguments"] or {}).items()}

    def run() -> tuple[Any, float]:
        if recorded["seed"] is not None:
            # An NA among the state's words is R's smallest integer.
            set_state(np.nan_to_num(np.asarray(recorded["seed"], float), nan=-(2**31)).tolist())
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            start = time.perf_counter()
            return FUNCTIONS[site.function](**arguments), time.perf_counter() - start

    if not site.replayed:
        run()  # The first call may compile.
    value, seconds = run()
    ours, theirs = as_result(as_numbers(value)), as_result(recorded["result"])
    difference = largest_difference(ours, theirs, relative=True)
    if not site.function.endswith(_IN_DATA_UNITS):
        difference = min(difference, largest_difference(ours, theirs))
    site.difference, site.replayed = max(site.difference, difference), site.replayed + 1
    site.seconds, site.r_seconds = site.seconds + seconds, site.r_seconds + recorded["seconds"]


def _saved(folder: Path, kind: str) -> Iterator[Any]:
    for file in sorted(folder.glob(f"{kind}*")):
        yield from invoke("read_calls", to_r({"file": str(file)}))[0]


def _sites(folder: Path) -> dict[str, Site]:
    sites = {}
    for seen in map(from_r, _saved(folder, "sites")):
        site = sites[seen["site"]] = Site(seen["file"], seen["line"], seen["name"], seen["code"])
        if site.function in FUNCTIONS:
            site.python = python_line(site.function, seen["written"] or {}, list(FUNCTIONS))
            site.all_pairs = all_pairs_line(site.function, seen["written"] or {})
        else:
            site.obstacle = "grnbridge.compat has no such function; grnbridge.r.call can still run it in R."
    counts = Counter(line for file in folder.glob("counts*") for line in file.read_text("utf-8").split("\n"))
    for key, site in sites.items():
        site.calls = counts[key]
    return sites


def shadow_run(script: FilePath, arguments: Sequence[str] = (), max_replays: int = 1000) -> Migration:
    """Run the script with Rscript, with all its effects, and replay its calls."""
    check_count("max_replays", max_replays, 1)
    path = existing(script)
    if not (rscript := shutil.which("Rscript")):
        raise RUnavailable("Rscript was not found. Run `grnbridge doctor` for the fix.")
    environment = dict(os.environ)
    interface()
    with tempfile.TemporaryDirectory() as folder:
        settings = {
            "SCRIPT": path,
            "FOLDER": folder,
            "MAX_REPLAYS": max_replays,
            "PACKAGES": " ".join([*_PACKAGES, "HHG"]),
            "FUNCTIONS": " ".join(FUNCTIONS),
        }
        environment |= {f"GRNBRIDGE_{name}": str(value) for name, value in settings.items()}
        done = subprocess.run([rscript, REFERENCE / "watch.R", *arguments], env=environment)
        sites = _sites(Path(folder))
        for saved in _saved(Path(folder), "calls"):
            site = sites[saved[0][0]]
            try:
                _replay(site, call("for_replay", saved))
            except (ValueError, TypeError, RError) as error:
                site.obstacle = str(error)
    for site in sites.values():
        site.obstacle = site.obstacle or (None if site.replayed else "the call failed in R.")
    return Migration(sorted(sites.values(), key=lambda site: (site.file, site.line)), done.returncode)
