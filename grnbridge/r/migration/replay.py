"""Run an R script, replay its calls natively, and report on each call site."""

import contextlib
import io
import json
import os
import subprocess
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, cast

import numpy as np

from grnbridge.compat.energy import Dist
from grnbridge.compat.graph import Graph, PcAlgo
from grnbridge.errors import check_count
from grnbridge.r.checks.check import TOLERANCE, as_result
from grnbridge.r.convert import call, from_r, to_r
from grnbridge.r.migration.differences import describe, difference, known_causes
from grnbridge.r.migration.nearest import nearest_methods
from grnbridge.r.migration.suggestions import PAIRWISE, Line, Loop, restore
from grnbridge.r.migration.translation import (
    FUNCTIONS,
    PACKAGES,
    TRANSLATED_CALLS,
    imports_for,
    key_of,
    names_in,
    python_name,
    variable_name,
)
from grnbridge.r.session import REFERENCE, RError, RUnavailable, find_rscript, interface, invoke
from grnbridge.runtime.atomic import FilePath, existing, write_text


@dataclass
class Site:
    file: str
    line: int
    function: str
    code: str
    python: str | None = None
    left_to_translate: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    """The Python type of each variable with which the line was run."""
    all_pairs: str | None = None
    differences: list[str] = field(default_factory=list)
    known_causes: list[str] = field(default_factory=list)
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
        lines += [f"  differs {text}" for text in self.differences]
        lines += [f"  known   {text}" for text in self.known_causes]
        if self.obstacle:
            return "\n".join([*lines, f"  reason  {self.obstacle}"])
        if self.python:
            lines.append(f"  Python  {self.python}")
        elif self.status == "agrees":
            lines.append("  left to translate: the whole call")
        if self.variables:
            lines.append(f"  run on  {', '.join(f'{name}: {kind}' for name, kind in self.variables.items())}")
        lines += [f"  left to translate: {name} = {code}" for name, code in self.left_to_translate.items()]
        if self.all_pairs:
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
        if not self.sites:
            summary = f"Nothing to replace: the script made no call to {', '.join(PACKAGES)}."
        if self.exit_code:
            summary += f" The script failed with exit code {self.exit_code}, so later calls were not seen."
        imports = imports_for(*(line for site in self.sites for line in (site.python, site.all_pairs) if line))
        ordered = sorted(self.sites, key=lambda site: site.status == "cannot replace")
        return "\n\n".join(["", *["\n".join(imports)] * bool(imports), *map(str, ordered), summary])

    def write_json(self, path: FilePath) -> None:
        sites = [
            asdict(site) | {"status": site.status, "difference": min(site.difference, 1e308)} for site in self.sites
        ]
        write_text(path, json.dumps({"agrees": self.agrees, "exit_code": self.exit_code, "sites": sites}, indent=1))


def _native(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if ".graph" in value:
        return Graph.from_matrix(value[".graph"])
    if ".fit" in value:
        # A suggested line reads only a fit's graph.
        return PcAlgo(Graph.from_matrix(value[".fit"]), cast(Any, None), None, False)
    return Dist(value[".dist"]) if ".dist" in value else {name: _native(part) for name, part in value.items()}


def _argument(name: str, value: Any) -> Any:
    if name != "indepTest":
        return _native(value)
    if isinstance(value, str):
        return FUNCTIONS[key_of(value)]
    return lambda x, y, given, _: np.asarray(
        call("function(f, ...) f(...)", value, x, y, np.array(given, int)), float
    ).item()


def _variable(value: Any) -> Any:
    """R keeps counts and positions as doubles, where a Python script has integers."""
    is_plain = isinstance(value, float) or (isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype == float)
    if is_plain and np.all(np.abs(value) < 2**31) and not np.any(value % 1):
        return int(value) if isinstance(value, float) else value.astype(int)
    return _native(value)


class _Replay:
    """The replays of one call site."""

    def __init__(self, seen: dict[str, Any], calls: int) -> None:
        self.site = Site(seen["file"], seen["line"], seen["name"], seen["code"], calls=calls)
        self.line = Line(seen["name"], seen["written"] or {})
        self.loop = Loop(seen["name"], seen["statement"], calls)
        self.variables: dict[str, Any] = {}
        if key_of(seen["name"]) not in FUNCTIONS:
            self.site.obstacle = "grnbridge.compat has no such function; grnbridge.r.call can still run it in R."

    def add(self, recorded: dict[str, Any]) -> None:
        site, function = self.site, FUNCTIONS[key_of(self.site.function)]
        if site.function == "pcalg::udag2pdag":
            raise ValueError(
                "compat has this function, but it takes only compat's own skeleton, so it was not replayed."
            )
        arguments = {python_name(name): _argument(name, value) for name, value in (recorded["arguments"] or {}).items()}
        # The watcher saves a variable only when it has changed.
        self.variables |= {variable_name(name): _variable(x) for name, x in (recorded["variables"] or {}).items()}
        seeds = recorded["seeds"]
        for _ in range(1 if site.replayed else 2):  # The first call may compile.
            restore(seeds[1])
            start = time.perf_counter()
            value = function(**arguments)
            seconds = time.perf_counter() - start
        expected = as_result(recorded["result"])
        gap = difference(site.function, value, expected)
        if gap > max(site.difference, TOLERANCE):
            site.differences, site.known_causes = describe(site.function, value, expected), known_causes(site.function)
        site.difference, site.replayed = max(site.difference, gap), site.replayed + 1
        site.seconds, site.r_seconds = site.seconds + seconds, site.r_seconds + recorded["seconds"]
        if site.status == "agrees":
            self.line.prove(expected, self.variables, arguments, seeds)
            self.loop.prove(expected, self.variables, arguments)

    def finish(self) -> Site:
        site = self.site
        site.obstacle = site.obstacle or (None if site.replayed else "the call failed in R.")
        if site.status == "agrees":
            site.all_pairs = "; ".join(self.loop.proven.values()) or None
            if not self.line.failed:
                site.python, site.left_to_translate = self.line.text(), self.line.left
                used = names_in(site.python)
                site.variables = {name: type(x).__name__ for name, x in self.variables.items() if name in used}
        return site


def _saved(folder: Path, kind: str) -> Iterator[Any]:
    for file in sorted(folder.glob(f"{kind}*")):
        yield from invoke("read_calls", to_r({"file": str(file)}))[0]


def _replayed_sites(folder: Path) -> list[Site]:
    counts = Counter(line for file in folder.glob("counts*") for line in file.read_text("utf-8").split("\n"))
    replays = {seen["site"]: _Replay(seen, counts[seen["site"]]) for seen in map(from_r, _saved(folder, "sites"))}
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for saved in _saved(folder, "calls"):
            replay = replays[saved[0][0]]
            try:
                replay.add(call("for_replay", saved))
            except (ValueError, TypeError, LookupError, AttributeError, RError) as error:
                replay.site.obstacle = str(error)
    return [replay.finish() for replay in replays.values()]


def _nearest_sites(script: Path) -> Iterator[Site]:
    for line, function, method in nearest_methods(script):
        reason = f'our nearest method is "{method}" in grnbridge.infer; its results are not those of this call.'
        yield Site(str(script), line, function, f"{function}(...)", obstacle=reason)


def shadow_run(script: FilePath, arguments: Sequence[str] = (), max_replays: int = 1000) -> Migration:
    """Run the script with Rscript, with all its effects, and replay its calls."""
    check_count("max_replays", max_replays, 1)
    path = existing(script)
    if not (rscript := find_rscript()):
        raise RUnavailable("Rscript was not found. Run `grnbridge doctor` for the fix.")
    environment = dict(os.environ)
    interface()
    with tempfile.TemporaryDirectory() as folder:
        settings = {
            "SCRIPT": path,
            "FOLDER": folder,
            "MAX_REPLAYS": max_replays,
            "PACKAGES": " ".join([*PACKAGES, "HHG"]),
            "PAIRWISE": " ".join(PAIRWISE),
            "TRANSLATED": " ".join(TRANSLATED_CALLS),
            "FUNCTIONS": " ".join(FUNCTIONS),
        }
        environment |= {f"GRNBRIDGE_{name}": str(value) for name, value in settings.items()}
        done = subprocess.run([rscript, REFERENCE / "watch.R", *arguments], env=environment)
        sites = [*_replayed_sites(Path(folder)), *_nearest_sites(Path(path))]
    return Migration(sorted(sites, key=lambda site: (site.file, site.line)), done.returncode)
