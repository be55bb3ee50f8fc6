"""Machine code on disk is used again until something that was compiled into it changes."""

import os
import shutil
import subprocess
import sys

import pytest

HELPERS = """
from numba.extending import intrinsic
from grnbridge.runtime.jit import inlined

@inlined
def shifted(x):
    return x + 100

@intrinsic
def answer(_):
    from numba import types
    return types.int64(), lambda context, *_: context.get_constant(types.int64, 200)
"""
VALUES = """
from typing import NamedTuple

STEP = 300
FIXED = 7

class Pair(NamedTuple):
    low: int
    high: int

class Span(NamedTuple):
    start: int
    stop: int

class Gone(NamedTuple):
    value: int

def arguments():
    return {"unannotated": [Span(1, 2)], "first": [Gone(5)]}
"""
KERNELS = """
from grnbridge.runtime.jit import inlined, kernel
from tiny import values
from tiny.helpers import answer, shifted
from tiny.values import FIXED, Pair

@kernel
def helper():
    return below()

@inlined
def below():
    return shifted(1)

@kernel
def built_in():
    return answer()

@kernel
def constant():
    def inner():
        return values.STEP
    return inner()

@kernel
def field():
    return Pair(1, 2).low

@kernel
def unannotated(span):
    return span.start

@kernel
def first(items):
    return items[0]

@kernel
def unrelated():
    return FIXED
"""
PROGRAM = """
from tiny import kernels, values
for name in "helper built_in constant field unannotated first unrelated".split():
    kernel = getattr(kernels, name)
    print(name, kernel(*values.arguments().get(name, [])), len(kernel.stats.cache_hits))
"""


def run(folder):
    """Each kernel's result, and the kernels that were loaded from disk."""
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-B", "-c", PROGRAM]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    rows = [line.split() for line in done.stdout.splitlines()]
    return {name: int(value) for name, value, _ in rows}, {name for name, _, hits in rows if int(hits)}


def edit(file, changes):
    text = file.read_text()
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    file.write_text(text)


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compiled")
    (folder / "tiny").mkdir()
    for name, text in {"__init__": "", "helpers": HELPERS, "values": VALUES, "kernels": KERNELS}.items():
        (folder / "tiny" / f"{name}.py").write_text(text)
    results, loaded = run(folder)
    assert not loaded
    return folder, results


def test_a_changed_helper_or_intrinsic_in_another_file_recompiles_only_its_users(compiled, tmp_path):
    folder, before = compiled
    shutil.copytree(folder / "tiny", tmp_path / "tiny")
    edit(tmp_path / "tiny" / "helpers.py", {"100": "110", "200": "220"})
    results, loaded = run(tmp_path)
    assert results == before | {"helper": 111, "built_in": 220}
    assert loaded == before.keys() - {"helper", "built_in"}


def test_changed_constants_and_named_tuples_recompile_only_their_users(compiled, tmp_path):
    folder, before = compiled
    shutil.copytree(folder / "tiny", tmp_path / "tiny")
    swapped = {f"{a}: int\n    {b}: int": f"{b}: int\n    {a}: int" for a, b in (("low", "high"), ("start", "stop"))}
    edit(tmp_path / "tiny" / "values.py", {"300": "330", "Gone": "Renamed", **swapped})
    results, loaded = run(tmp_path)
    assert results == before | {"constant": 330, "field": 2, "unannotated": 2}
    assert loaded == {"helper", "built_in", "unrelated"}


def test_a_damaged_or_unwritable_cache_means_recompiling(compiled, tmp_path):
    folder, before = compiled
    shutil.copytree(folder / "tiny", tmp_path / "tiny")

    def file(kernel, suffix):
        return next(tmp_path.rglob(f"kernels.{kernel}-*.{suffix}"))

    code = bytearray(file("helper", "nbc").read_bytes())
    code[200:400] = bytes(200)
    file("helper", "nbc").write_bytes(code)
    file("built_in", "nbi").write_bytes(b"\x80\x63 no pickle")
    file("constant", "nbc").write_bytes(b"")
    shutil.copy(file("unrelated", "nbc"), file("field", "nbc"))
    # Unlike a file's permissions, a folder in its place stops root too.
    blocked = file("first", "nbi")
    blocked.unlink()
    blocked.mkdir()
    assert run(tmp_path) == (before, {"unannotated", "unrelated"})
    assert run(tmp_path) == (before, before.keys() - {"first"})
