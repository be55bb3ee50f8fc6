"""Answer one call of the R package: `python -m grnbridge.cli.exchange FOLDER`.

R leaves request.rds and, for expression, x.rds in the folder. The answer is reply.json, with table.rds for a data
frame, or matrix.bin for a matrix's doubles by column.
"""

import gc
import json
import logging
import re
import sys
import warnings
from collections.abc import Callable
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import grnbridge as gb
from grnbridge.io.expression.stored_counts import MAIN, wants_counts
from grnbridge.io.r.rds_writer import write_rds
from grnbridge.io.r.saved_objects import readRDS

Reply = dict[str, Any]
_FLAG = re.compile(r" \(--[a-z-]+\)")


def _whole(value: Any) -> Any:
    """R's 100 is a double."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _argument(given: dict[str, Any]) -> Any:
    """The inverse of `encode` in the R package."""
    kind, value = given["kind"].item(), given["value"]
    if kind == "network":
        return gb.Network.from_record(value, json.loads(given["record"].item()))
    if kind == "matrix":
        return value.rename_axis(index=given["axes"][0] or None, columns=given["axes"][1] or None)
    if kind == "table":
        return value
    values = [_whole(item) for item in value.tolist()]
    return values[0] if kind == "scalar" else values


def _names_in(value: Any) -> list[Any]:
    """Whatever may name a gene, in a list, a network, an edge list or a matrix."""
    if isinstance(value, pd.DataFrame):
        cells = value.select_dtypes(["object", "string", "category"])
        labels = [name for axis in value.axes for name in axis if isinstance(name, str)]
        return labels + [name for _, column in cells.items() for name in column.dropna().unique()]
    if isinstance(value, gb.Network):
        return list(value.genes)
    return [name for name in (value if isinstance(value, list) else [value]) if pd.notna(name)]


def _expression(folder: Path, genes_in: Any, arguments: dict[str, Any]) -> pd.DataFrame:
    reading = {name: arguments.pop(name, None) for name in ("layer", "gene_column")}
    # These choose among the genes' ids and the symbols in their annotation.
    known = [name for key in ("regulators", "prior", "network") for name in _names_in(arguments.get(key))]
    return gb.read_expression(folder / "x.rds", genes_in, regulators=known, samples="all", **reading)


def _matrix(frame: pd.DataFrame, folder: Path) -> Reply:
    (folder / "matrix.bin").write_bytes(np.asfortranarray(frame.to_numpy(float)).T.data)
    names = {"rows": list(map(str, frame.index)), "columns": list(map(str, frame.columns))}
    return names | {"shrinkage": frame.attrs.get("shrinkage")}


def _infer(folder: Path, prior: Any = None, prior_kind: Any = None, **arguments: Any) -> Reply:
    if prior is None and prior_kind is not None:
        raise gb.InputError("prior_kind needs a prior.")
    network = gb.infer(prior=None if prior is None else gb.make_prior(prior, prior_kind), **arguments)
    write_rds(network.edges, folder / "table.rds")
    # R hands the text back untouched, so that the network is whole when it returns.
    return {"record": network.record(), "text": json.dumps(network.record())}


def _association(folder: Path, **arguments: Any) -> Reply:
    return _matrix(gb.association(**arguments), folder)


def _activity(folder: Path, x: pd.DataFrame, network: Any, **arguments: Any) -> Reply:
    return _matrix(gb.activity(x, network, **arguments), folder)


def _evaluate(folder: Path, **arguments: Any) -> Reply:
    scores = gb.evaluate(**arguments)
    write_rds(scores.curve, folder / "table.rds")
    return scores.to_dict()


_COMMANDS: dict[str, Callable[..., Reply]] = {
    "infer": _infer,
    "association": _association,
    "activity": _activity,
    "evaluate": _evaluate,
}


def _run(folder: Path) -> Reply:
    request = readRDS(folder / "request.rds")
    arguments = {name: _argument(given) for name, given in request["arguments"].items()}
    command = request["command"].item()
    if "genes_in" in arguments:
        if command == "association" or not wants_counts(arguments):
            arguments.setdefault("layer", MAIN)
        arguments["x"] = _expression(folder, arguments.pop("genes_in"), arguments)
    return _COMMANDS[command](folder, **arguments)


def answer(folder: Path) -> None:
    def for_r(message: object) -> str:
        return _FLAG.sub("", str(message)).replace(str(folder / "x.rds"), "x")

    log, notes = logging.getLogger("grnbridge"), BufferingHandler(sys.maxsize)
    log.setLevel(logging.INFO)
    log.addHandler(notes)
    reply: Reply = {}
    with warnings.catch_warnings(record=True, action="always", category=gb.DataWarning) as caught:
        try:
            reply["value"] = _run(folder)
        except (gb.InputError, OSError, MemoryError) as error:
            reply["error"] = for_r(error) or "out of memory"
    reply["warnings"] = [for_r(warning.message) for warning in caught]
    reply["notes"] = [for_r(record.getMessage()) for record in notes.buffer]
    # Strict JSON, which R's parser wants, has no NaN or Infinity.
    strict = json.loads(json.dumps(reply), parse_constant=lambda _: None)
    (folder / "reply.json").write_text(json.dumps(strict))


if __name__ == "__main__":
    answer(Path(sys.argv[1]))
    # Collecting Numba's many objects at exit would take longer than a small run's work.
    gc.freeze()
