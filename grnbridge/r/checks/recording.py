"""Outputs of the reference packages that Debian lacks, stored with their inputs and versions."""

import hashlib
import json
import math
from functools import cache
from typing import NamedTuple

import numpy as np

from grnbridge.r.checks.check import Check, Result
from grnbridge.r.session import REFERENCE
from grnbridge.runtime.atomic import replacing

FILE = REFERENCE / "recorded.npz"


class Answer(NamedTuple):
    """R's result, and if that is known to be wrong, the result of the check's remedy."""

    result: Result
    seconds: float
    remedied: Result | None = None


def _key(check: Check, case: str) -> str:
    """Changed R code has no recording until it is recorded anew."""
    code = repr((check.r, check.remedy and check.remedy.code, check.genes, check.samples))
    return f"{check.name} / {case} / {hashlib.sha256(code.encode()).hexdigest()[:8]}"


def save(
    cases: dict[str, np.ndarray], answers: list[tuple[Check, str, Answer]], versions: dict[str, str | None]
) -> None:
    values: list[np.ndarray] = []
    size = 0

    def store(result: Result | None) -> dict[str, tuple] | None:
        nonlocal size
        places = {}
        for name, array in (result or {}).items():
            places[name], size = (size, array.shape), size + array.size
            values.append(array.ravel())
        return places or None

    index = {
        "versions": versions,
        "cases": store(cases),
        "answers": {
            _key(check, case): [store(answer.result), round(answer.seconds, 5), store(answer.remedied)]
            for check, case, answer in answers
        },
    }
    with replacing(FILE) as draft:
        np.savez_compressed(
            draft, index=np.frombuffer(json.dumps(index).encode(), np.uint8), values=np.concatenate(values)
        )


@cache
def _contents() -> tuple[dict, np.ndarray]:
    with np.load(FILE) as stored:
        return json.loads(stored["index"].tobytes()), stored["values"]


def _arrays(places: dict[str, list]) -> Result:
    values = _contents()[1]
    return {
        name: values[start : start + math.prod(shape)].reshape(shape).copy() for name, (start, shape) in places.items()
    }


def cases() -> dict[str, np.ndarray]:
    return _arrays(_contents()[0]["cases"])


def version(package: str) -> str:
    return _contents()[0]["versions"][package]


def answer(check: Check, case: str) -> Answer | None:
    if stored := _contents()[0]["answers"].get(_key(check, case)):
        return Answer(_arrays(stored[0]), stored[1], stored[2] and _arrays(stored[2]))
    return None
