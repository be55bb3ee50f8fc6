"""The Python to suggest for a call site. Each part is run at every replayed call, and dropped unless it matches R."""

import contextlib
import re
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.compat.stream import set_state
from grnbridge.r.checks.check import TOLERANCE, Result
from grnbridge.r.migration.differences import difference, gap, same_argument
from grnbridge.r.migration.translation import Translator, Tree, evaluate, names_in, python_name, qualified

_MEASURES = {"energy::dcor": "dcor", "energy::bcdcor": "bcdcor", "energy::dcor2d": "dcor"}
PAIRWISE = (*_MEASURES, "minerva::mine", "minerva::mine_stat")
_MIC_OPTIONS = {"alpha": "exponent", "C": "clumps"}
_MIC_FIELDS = ("MIC", "MAS", "MEV", "MCN", "TIC", "GMIC")
# A loop over fewer of a table's pairs than this is not an all-pairs loop.
_LEAST_SHARE = 0.1


def restore(seed: Any) -> None:
    if seed is not None:
        # An NA among the state's words is R's smallest integer.
        set_state(np.nan_to_num(np.asarray(seed, float), nan=-(2**31)).tolist())


class Line:
    """One call in Python, with `...` for each argument that is left to translate."""

    def __init__(self, function: str, written: dict[str, Tree]) -> None:
        self.function = function
        self.written = {python_name(name): tree for name, tree in written.items()}
        self.codes: dict[str, str] = {}
        self.tried = self.failed = False

    @property
    def left(self) -> dict[str, str]:
        return {name: tree["text"] for name, tree in self.written.items() if name not in self.codes}

    def text(self, filler: str = "...") -> str:
        parts = (f"{name}={self.codes.get(name) or filler.format(name)}" for name in self.written)
        return f"{qualified(self.function)}({', '.join(parts)})"

    def _gives(self, expected: Result, variables: dict[str, Any], arguments: dict[str, Any], seeds: list[Any]) -> bool:
        with contextlib.suppress(Exception):
            # R's value of an argument left to translate has already drawn its random numbers.
            restore(seeds[bool(self.left)])
            value = evaluate(self.text("__from_r[{!r}]"), variables | {"__from_r": arguments})
            return difference(self.function, value, expected) <= TOLERANCE
        return False

    def prove(self, expected: Result, variables: dict[str, Any], arguments: dict[str, Any], seeds: list[Any]) -> None:
        """`seeds` are R's random states before and after it worked out the arguments."""
        if not all(name.isidentifier() for name in self.written):
            self.failed = True
        if self.failed:
            return
        # Any error in a translation only means that it is wrong.
        for name, tree in self.written.items() if not self.tried else ():
            with contextlib.suppress(Exception):
                self.codes[name] = Translator(variables)(tree)
        self.tried = True
        with contextlib.suppress(ValueError):  # Another RNGkind leaves the random arguments to translate.
            restore(seeds[0])
        candidates, self.codes = self.codes, {}
        for name, code in candidates.items():
            with contextlib.suppress(Exception):
                if same_argument(evaluate(code, variables), arguments[name]):
                    self.codes[name] = code
        if not self._gives(expected, variables, arguments, seeds):
            self.codes = {name: code for name, code in self.codes.items() if not names_in(code)}
            self.failed = not self._gives(expected, variables, arguments, seeds)


def _loop_calls(function: str, statement: str, arguments: dict[str, Any]) -> dict[str, str]:
    """For each field of the result that the loop uses, the call for all pairs of a table `{}`."""
    if function in _MEASURES:
        if arguments.get("type") == "U":
            return {"value": "gb.association({}, 'bcdcor')"}
        return {"value": f"gb.association({{}}, {_MEASURES[function]!r})" + " ** 2" * function.endswith("2d")}
    if function == "minerva::mine":
        used = [field for field in _MIC_FIELDS if re.search(rf"[$\"']{field}\b", statement)]
        statistics = {field: field.lower() for field in used or _MIC_FIELDS[:1]}
    elif function == "minerva::mine_stat":
        statistics = {"value": arguments.get("measure", "mic")}
    else:
        return {}
    options = "".join(
        f", {ours}={float(arguments[name])!r}" for name, ours in _MIC_OPTIONS.items() if name in arguments
    )
    options += ", estimator='e'" * (arguments.get("est") == "mic_e")
    return {
        field: f"gb.association({{}}, 'mic'{f', statistic={name!r}' * (name != 'mic')}{options})"
        for field, name in statistics.items()
        if name.upper() in _MIC_FIELDS
    }


class Loop:
    """The calls that replace a loop over pairs of one table's columns or rows."""

    def __init__(self, function: str, statement: str, calls: int) -> None:
        self.function, self.statement, self.calls = function, statement, calls
        self.lines: dict[str, str] = {}
        self._matrices: dict[str, np.ndarray] = {}
        self._positions: dict[bytes, int] = {}
        self._seen: set[tuple[int, int]] = set()
        self._over = calls < 2

    @property
    def proven(self) -> dict[str, str]:
        return self.lines if len(self._seen) > 1 and not self._over else {}

    def _start(self, variables: dict[str, Any], arguments: dict[str, Any], pair: list[bytes]) -> None:
        calls = _loop_calls(self.function, self.statement, arguments)
        tables = (name for name, value in variables.items() if isinstance(value, np.ndarray | pd.DataFrame))
        for code in (name + turn for name in tables if calls and name.isidentifier() for turn in ("", ".T")):
            table = np.asarray(evaluate(code, variables))
            if table.ndim < 2 or table.dtype.kind not in "fi" or self.calls < _LEAST_SHARE * sum(range(table.shape[1])):
                continue
            self._positions = {column.tobytes(): k for k, column in enumerate(table.astype(float).T)}
            if all(column in self._positions for column in pair):
                self.lines = {field: line.format(code) for field, line in calls.items()}
                self._matrices = {field: evaluate(line, variables).to_numpy() for field, line in self.lines.items()}
                return

    def prove(self, expected: Result, variables: dict[str, Any], arguments: dict[str, Any]) -> None:
        if self._over:
            return
        self._over = True
        with contextlib.suppress(ValueError, TypeError, KeyError):
            pair = [np.asarray(arguments[name], float).tobytes() for name in "xy"]
            if not self._seen:
                self._start(variables, arguments, pair)
            i, j = (self._positions[column] for column in pair)
            self._seen.add((i, j))
            ours = {field: np.asarray(matrix[i, j]) for field, matrix in self._matrices.items()}
            self._over = gap(self.function, ours, {field: expected[field] for field in ours}) > TOLERANCE
