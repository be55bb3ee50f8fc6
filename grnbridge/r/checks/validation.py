"""Run the cross-checks on a user's data, or on the grid, and report them."""

import json
import re
import time
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from grnbridge import __version__
from grnbridge.choices import Duplicates, Missing
from grnbridge.errors import InputError, check_count, some
from grnbridge.io.expression.objects import check_expression
from grnbridge.r.checks import (
    compat_checks,
    discrete_checks,
    driver_checks,
    effect_checks,
    fci_checks,
    ges_checks,
    graph_checks,
    limma_checks,
    measure_checks,
    partial_checks,
    random_graph_checks,
    recording,
    size_checks,
    stream_checks,
)
from grnbridge.r.checks.check import RECORDED_PACKAGES, Check, as_result, describe_difference, largest_difference
from grnbridge.r.checks.recording import Answer
from grnbridge.r.convert import timed_call
from grnbridge.r.session import RError, RUnavailable, RWarning, interface, package_version
from grnbridge.runtime.atomic import FilePath, write_text

CHECKS = [
    *measure_checks.CHECKS,
    *limma_checks.CHECKS,
    *driver_checks.CHECKS,
    *size_checks.CHECKS,
    *graph_checks.CHECKS,
    *fci_checks.CHECKS,
    *ges_checks.CHECKS,
    *compat_checks.CHECKS,
    *effect_checks.CHECKS,
    *discrete_checks.CHECKS,
    *partial_checks.CHECKS,
    *stream_checks.CHECKS,
    *random_graph_checks.CHECKS,
]
COLUMNS = [
    "check",
    "data",
    "status",
    "reference",
    "r_function",
    "r_version",
    "difference",
    "tolerance",
    "seconds",
    "r_seconds",
    "note",
    "known_difference",
]
_STAND_IN = "small"
_LEAST_GENES, _LEAST_SAMPLES = 4, 8


@dataclass(frozen=True, eq=False)
class Validation:
    """One row per check in `table`. Its status is "pass", "fail" or "not run"; its reference "live" or "recorded"."""

    table: pd.DataFrame

    @property
    def passed(self) -> bool:
        """Nothing failed, and something was checked against a live R; recordings alone say nothing of your data."""
        live = (self.table["status"] == "pass") & (self.table["reference"] == "live")
        return bool(live.any() and not (self.table["status"] == "fail").any())

    def summary(self) -> str:
        status, recorded = self.table["status"], (self.table["reference"] == "recorded").sum()
        counts = ", ".join(f"{(status == name).sum()} {name}" for name in ("pass", "fail", "not run"))
        verdict = (
            "PASSED" if self.passed else "FAILED" if (status == "fail").any() else "NOTHING CHECKED against a live R"
        )
        return f"{verdict}: {counts}; {recorded} used recorded outputs"

    def readable(self) -> pd.DataFrame:
        formats = {"difference": "{:.1e}", "tolerance": "{:g}", "seconds": "{:.2g}", "r_seconds": "{:.2g}"}
        shown = {name: self.table[name].map(form.format, na_action="ignore") for name, form in formats.items()}
        return self.table.assign(**shown).astype("string").fillna("")

    def __repr__(self) -> str:
        return f"{self.readable()[COLUMNS[:8]].to_string(index=False)}\n{self.summary()}"

    def _repr_html_(self) -> str:
        return f"<p><b>{self.summary()}</b></p>{self.readable().to_html(index=False, border=0)}"

    def write_json(self, path: FilePath) -> None:
        rows = json.loads(self.table.to_json(orient="records", double_precision=15))
        for row, difference in zip(rows, self.table["difference"], strict=True):
            row["difference"] = difference if np.isfinite(difference) else None
        write_text(path, json.dumps({"grnbridge": __version__, "passed": self.passed, "checks": rows}, indent=1))

    def write_html(self, path: FilePath) -> None:
        from grnbridge.plots.pages import render

        rows = self.readable().to_dict("records")
        write_text(path, render("validation.html", summary=self.summary(), passed=self.passed, rows=rows))


@cache
def _version(package: str) -> str | None:
    return package_version(package)


@cache
def _why_no_r() -> str | None:
    try:
        interface()
    except RUnavailable as error:
        return str(error)
    return None


def _absence(check: Check) -> str | None:
    """Why the check cannot run live."""
    if reason := _why_no_r():
        return reason
    absent = [package for package in (check.package, *check.also_needs) if not _version(package)]
    return f"R package {some(absent)} is not installed; `grnbridge doctor` shows how" if absent else None


def ask_r(check: Check, x: np.ndarray, ours: Any = None) -> Answer:
    """R's answer, with the remedy's too if the two would otherwise disagree."""
    inputs = [x, check.given(x)] if check.given else [x]

    def evaluate(code: str) -> tuple[Any, float]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RWarning)
            try:
                value, seconds = timed_call(f"function(x, given) with_seed(1, {{ {code} }})", *inputs)
            except RError:
                if code != check.r or not check.remedy:
                    raise
                return {}, np.nan
        return as_result(value), seconds

    result, seconds = evaluate(check.r)
    ours = as_result(check.native(x)) if ours is None else ours
    if check.remedy is None or largest_difference(ours, result, check.relative) <= check.tolerance:
        return Answer(result, seconds)
    return Answer(result, seconds, evaluate(check.remedy.code.replace("{r}", check.r))[0])


def _compare(check: Check, x: np.ndarray, recorded: Answer | None) -> dict[str, Any]:
    check.native(x)  # The first call may compile.
    start = time.perf_counter()
    value = check.native(x)
    seconds, ours = time.perf_counter() - start, as_result(value)
    answer = recorded or ask_r(check, x, ours)
    difference = largest_difference(ours, answer.result, check.relative)
    row: dict[str, Any] = {"seconds": seconds, "r_seconds": answer.seconds}
    if (
        check.remedy
        and answer.remedied
        and (remedied := largest_difference(ours, answer.remedied, check.relative)) <= check.tolerance
    ):
        row["known_difference"], difference = f"{check.remedy.difference} (by {difference:.1e} here)", remedied
    passed = difference <= check.tolerance
    if not passed:
        row["note"] = describe_difference(check, ours, answer.result or answer.remedied or {}, x.shape[1])
        if check.explain and answer.result:
            row["note"] += f"; {check.explain(x, ours, answer.result, recorded is None)}"
    return row | {"status": "pass" if passed else "fail", "difference": difference}


def run_check(
    check: Check, x: np.ndarray, case: str | None = None, seed: int = 0, genes: pd.Index | None = None
) -> dict[str, Any]:
    """One row of the report, for the user's data or for a named case of the grid."""
    row: dict[str, Any] = {
        "check": check.name,
        "r_function": check.function,
        "tolerance": check.tolerance,
        "status": "not run",
    }
    notes, recorded = [], None
    if absence := _absence(check):
        recorded = recording.answer(check, case or _STAND_IN) if check.package in RECORDED_PACKAGES else None
        if recorded is None:
            return row | {"data": case or "yours", "note": absence}
        if case is None:
            notes.append(f"{check.package} is not installed, so this says nothing of your data")
            case, x, genes = _STAND_IN, recording.cases()[_STAND_IN], None
    part, columns = check.subset(x, 0 if case else seed)
    row["data"] = f"{case or 'yours'}, {part.shape[1]} x {len(part)}"
    if part.shape != x.shape:
        notes.append(f"a seeded subset of {x.shape[1]:,} genes x {len(x):,} samples")
    if part.shape[1] < _LEAST_GENES or len(part) < _LEAST_SAMPLES:
        return row | {"note": f"the checks need {_LEAST_GENES} genes that vary and {_LEAST_SAMPLES} samples"}
    if reason := check.unfit(part):
        return row | {"note": reason}
    row["reference"] = "recorded" if recorded else "live"
    row["r_version"] = recording.version(check.package) if recorded else _version(check.package)
    try:
        row |= _compare(check, part, recorded)
    except RError as error:
        row |= {"reference": None, "note": f"R could not do it: {error}"}
    except InputError as error:
        row |= {"status": "fail", "note": f"grnbridge refused: {error}"}
    if genes is not None and "note" in row:
        row["note"] = re.sub(r"\bG(\d+)\b", lambda label: genes[columns[int(label[1]) - 1]], row["note"])
    return row | {"note": "; ".join(filter(None, [row.get("note"), *notes]))}


def validate(
    x: Any = None,
    *,
    only: Iterable[str] = (),
    seed: int = 0,
    missing: Missing = "error",
    duplicates: Duplicates = "error",
) -> Validation:
    """Compare grnbridge's results with R's.

    Parameters
    ----------
    x : samples x genes, optional
        Your data; large data is cut to a seeded subset. Without it, the whole grid of awkward data sets is run.
    only : list of str
        Run just the checks whose name or R function contains one of these.
    seed : int
        Chooses the subset.
    missing : {"error", "drop_genes", "drop_samples", "mean"}
        What to do with missing values.
    duplicates : {"error", "mean", "sum", "first", "rename"}
        What to do with repeated gene names.

    Returns
    -------
    Validation
        One row for each check in `table`, the verdict in `passed`, and `write_html` and `write_json`. A check
        whose R package is absent uses recorded outputs or is not run, and says so.

    Examples
    --------
    >>> import grnbridge as gb
    >>> x = gb.simulate(n_genes=10, n_samples=50, seed=0).expression
    >>> gb.validate(x, only=["pearson"]).passed  # doctest: +SKIP
    True
    """
    check_count("seed", seed)
    words = [only] if isinstance(only, str) else list(only)
    checks = [check for check in CHECKS if not words or any(word in f"{check.name} {check.function}" for word in words)]
    if not checks:
        raise InputError(f"No check matches {some(words)}.")
    if x is None:
        rows = [run_check(check, values, case) for check in checks for case, values in recording.cases().items()]
    else:
        data, _ = check_expression(x, missing=missing, duplicates=duplicates)
        count = min(data.n_genes, max(check.genes for check in checks)) if data.stays_sparse else data.n_genes
        genes = np.sort(np.random.default_rng(seed).choice(data.n_genes, count, replace=False))
        values = data.block(genes).T
        rows = [run_check(check, values, seed=seed, genes=data.genes[genes]) for check in checks]
    return Validation(pd.DataFrame(rows, columns=COLUMNS))
