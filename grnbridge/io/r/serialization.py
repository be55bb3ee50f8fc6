"""R's serialization format (R Internals, section 1.8), parsed into plain nodes. Code is stepped over, never run."""

import codecs
import struct
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from grnbridge.errors import InputError, NotEnoughMemory, cut
from grnbridge.io.tables.unpacking import blocks, joined
from grnbridge.runtime.atomic import FilePath, existing
from grnbridge.runtime.jit import kernel

SYMBOL, PAIRLIST, ENVIRONMENT, CHARACTERS, LOGICAL, INTEGER, REAL, COMPLEX = 1, 2, 4, 9, 10, 13, 14, 15
STRINGS, LIST, EXPRESSION, BYTE_CODE, POINTER, WEAK_REFERENCE, RAW, S4 = 16, 19, 20, 21, 22, 23, 24, 25
_ALTREP, _SHARED_CALL, _NEW_SHARED_CALL, NULL, _REFERENCE = 238, 243, 244, 254, 255
_CELLS = (PAIRLIST, 3, 5, 6, 17)  # With closures, promises, calls and dots.
_CELLS_WITH_ATTRIBUTES = (239, 240)
_PRIMITIVES = (7, 8)
_SINGLETONS = (241, 242, 250, 251, 252, 253, NULL)
_NAMED_ENVIRONMENTS = (247, 248, 249)
_HAS_ATTRIBUTES, _HAS_TAG, _LATIN1 = 1 << 9, 1 << 10, 1 << 14
_NUMBERS = {LOGICAL: "i4", INTEGER: "i4", REAL: "f8", COMPLEX: "c16", RAW: "u1"}
_COMPRESSION = {b"\x1f\x8b": "gzip", b"BZ": "bz2", b"\xfd7": "xz"}
NA_INTEGER = -(2**31)


@dataclass(eq=False, repr=False)
class Node:
    kind: int
    value: Any = None
    """A NumPy or Arrow array, a list of nodes, (tag, node) pairs, an environment's dict, or a symbol's name."""
    attributes: dict[str, "Node"] = field(default_factory=dict)


@kernel
def _scan_strings(data: np.ndarray, at: int, ends: np.ndarray, flags: np.ndarray, text: np.ndarray) -> int:
    """Gather the strings into `text`; a missing one gets the flags -1. Returns where they end, or -1."""
    for k in range(len(flags)):
        if at + 8 > len(data) or data[at + 3] != CHARACTERS:
            return -1
        flags[k], size = np.int64(data[at + 2]) << 8, 0
        for j in range(4, 8):
            size = size * 256 + int(np.int64(data[at + j]))
        at += 8
        if size == 0xFFFFFFFF:
            flags[k], size = -1, 0
        if at + size > len(data):
            return -1
        for j in range(size):
            text[ends[k] + j] = data[at + j]
        ends[k + 1] = ends[k] + size
        at += size
    return at


def _as_character(number: float) -> str:
    if not np.isfinite(number):
        return str(number).replace("inf", "Inf")
    fixed = np.format_float_positional(number, 15, fractional=False, trim="-")
    return min(fixed, np.format_float_scientific(number, 14, trim="-"), key=len)


def _expanded(kind: str, state: Node) -> Node:
    """The ordinary vector that one of base R's ALTREP classes stands for."""
    if kind in ("compact_intseq", "compact_realseq"):
        count, first, step = state.value
        values = first + step * np.arange(int(count))
        return Node(INTEGER, values.astype(np.int32)) if kind == "compact_intseq" else Node(REAL, values)
    if kind != "deferred_string" and not kind.startswith("wrap_"):
        raise ValueError(f"it holds a vector of the class {kind}, which only R can expand")
    inner = state.value[0][1] if state.kind == PAIRLIST else state.value[0]
    if kind != "deferred_string":
        return Node(inner.kind, inner.value)
    if inner.kind == INTEGER:
        return Node(STRINGS, pa.array(inner.value, mask=inner.value == NA_INTEGER).cast(pa.large_string()))
    return Node(STRINGS, pa.array([None if np.isnan(x) else _as_character(x) for x in inner.value], pa.large_string()))


class _Binary:
    def __init__(self, data: bytes, at: int) -> None:
        self.data, self.at, self.encoding = data, at, "utf-8"
        self.references: list[Node] = []

    def integer(self) -> int:
        self.at += 4
        return struct.unpack_from(">i", self.data, self.at - 4)[0]

    def characters(self, size: int) -> bytes:
        self.at += size
        return self.data[self.at - size : self.at]

    def numbers(self, code: str, count: int) -> np.ndarray:
        values = np.frombuffer(self.data, ">" + code, count, self.at)
        self.at += values.nbytes
        return values.astype(code)

    def strings(self, count: int) -> pa.Array:
        ends, flags = np.zeros(count + 1, np.int64), np.empty(count, np.int64)
        # Pages that are never written take no memory.
        text = np.empty(len(self.data) - self.at, np.uint8)
        self.at = _scan_strings(np.frombuffer(self.data, np.uint8), self.at, ends, flags, text)
        if self.at < 0:
            raise ValueError("it is cut short or damaged")
        present = np.packbits(flags >= 0, bitorder="little")
        raw = pa.Array.from_buffers(
            pa.large_binary(), count, [*map(pa.py_buffer, (present, ends, text[: ends[-1]].copy()))]
        )
        if self.encoding.lower() == "utf-8" and not (flags[flags >= 0] & _LATIN1).any():
            return raw.cast(pa.large_string())
        return pa.array(map(self.decoded, raw.to_pylist(), flags.tolist()), pa.large_string())

    def decoded(self, text: bytes | None, flags: int) -> str | None:
        declared = "latin-1" if flags & _LATIN1 else "utf-8" if flags & _LATIN1 << 1 else self.encoding
        return None if text is None else text.decode(declared)

    def length(self) -> int:
        count = self.integer()
        count = (self.integer() << 32) + self.integer() % 2**32 if count == -1 else count
        if not 0 <= count <= len(self.data) - self.at:
            raise ValueError("it is cut short or damaged")
        return count

    def root(self) -> Node:
        version, _, _ = self.integer(), self.integer(), self.integer()
        if version not in (2, 3):
            raise ValueError(f"its format has the version {version}")
        # R in the C locale writes the bytes that it was given.
        if version == 3 and (native := codecs.lookup(self.characters(self.integer()).decode()).name) != "ascii":
            self.encoding = native
        return self.item()

    def tagged(self) -> dict[str, Node]:
        return dict(self.item().value or ())

    def cells(self, flags: int) -> Node:
        node = Node(flags & 255, [])
        while flags & 255 in _CELLS:
            node.attributes |= self.tagged() if flags & _HAS_ATTRIBUTES else {}
            tag = self.item().value if flags & _HAS_TAG else ""
            node.value.append((tag, self.item()))
            flags = self.integer()
        self.item(flags)
        return node

    def skip_byte_code(self) -> None:
        self.item()
        for _ in range(self.integer()):
            if (kind := self.integer()) == BYTE_CODE:
                self.skip_byte_code()
            else:
                self.skip_constant(kind)

    def skip_constant(self, kind: int) -> None:
        while kind in (PAIRLIST, 6, _NEW_SHARED_CALL, *_CELLS_WITH_ATTRIBUTES):
            if kind == _NEW_SHARED_CALL:
                _, kind = self.integer(), self.integer()
            if kind in _CELLS_WITH_ATTRIBUTES:
                self.item()
            self.item()
            self.skip_constant(self.integer())
            kind = self.integer()
        if kind == _SHARED_CALL:
            self.integer()
        else:
            self.item()

    def item(self, flags: int | None = None) -> Node:
        flags = self.integer() if flags is None else flags
        node = Node(kind := flags & 255)
        if kind == _REFERENCE:
            return self.references[(flags >> 8 or self.integer()) - 1]
        if kind in _CELLS:
            return self.cells(flags)
        if kind == _ALTREP:
            node = _expanded(self.item().value[0][1].value, self.item())
            node.attributes = self.tagged()
            return node
        if kind in (SYMBOL, ENVIRONMENT, POINTER, WEAK_REFERENCE, *_NAMED_ENVIRONMENTS):
            self.references.append(node)
        if kind == ENVIRONMENT:
            _locked, _parent, node.value = self.integer(), self.item(), self.tagged()
            for bucket in self.item().value or ():
                node.value.update(bucket.value or ())
            node.attributes = self.tagged()
            return node
        if kind == SYMBOL:
            node.value = self.item().value
        elif kind == CHARACTERS or kind in _PRIMITIVES:
            node.value = None if (size := self.integer()) < 0 else self.decoded(self.characters(size), flags)
        elif kind in _NUMBERS:
            node.value = self.numbers(_NUMBERS[kind], self.length())
        elif kind == STRINGS:
            node.value = self.strings(self.length())
        elif kind in (LIST, EXPRESSION, POINTER):
            node.value = [self.item() for _ in range(2 if kind == POINTER else self.length())]
        elif kind in _NAMED_ENVIRONMENTS:
            self.integer()
            self.strings(self.length())
        elif kind == BYTE_CODE:
            self.integer()
            self.skip_byte_code()
        elif kind not in (S4, WEAK_REFERENCE, *_SINGLETONS):
            raise ValueError(f"it holds an item of the unknown type {kind}")
        if flags & _HAS_ATTRIBUTES:
            node.attributes = self.tagged()
        return node


class _Text(_Binary):
    """What `ascii = TRUE` writes: one value to a line."""

    def word(self) -> bytes:
        start, self.at = self.at, self.data.index(b"\n", self.at) + 1
        return self.data[start : self.at].strip()

    def integer(self) -> int:
        return NA_INTEGER if (word := self.word()) == b"NA" else int(word)

    def characters(self, size: int) -> bytes:
        return self.word().replace(b"\\?", b"?").decode("unicode_escape").encode("latin-1")

    def numbers(self, code: str, count: int) -> np.ndarray:
        if code in ("i4", "u1"):
            return np.array([self.integer() if code == "i4" else int(self.word(), 16) for _ in range(count)], code)
        words = (self.word().decode().replace("NA", "nan") for _ in range(count * (2 if code == "c16" else 1)))
        return np.array([float.fromhex(word) if "x" in word else float(word) for word in words]).view(code)

    def strings(self, count: int) -> pa.Array:
        return pa.array([self.item().value for _ in range(count)], pa.large_string())


def parse(path: FilePath) -> Node:
    """The object of an .rds file, or the pairlist of a workspace's objects."""
    with existing(path).open("rb") as file:
        content = blocks(path, _COMPRESSION.get(file.read(2)))
    try:
        data = next(content, b"")
        start = data.index(b"\n") + 1 if data[:3] in (b"RDX", b"RDA") else 0
        if not data.startswith((b"X\n", b"A\n", b"A\r\n"), start):
            raise ValueError("it does not begin as the files of saveRDS and save do with gzip, bzip2, xz or none")
        data = joined(chain([data], content))
        return (_Binary if data.startswith(b"X", start) else _Text)(data, data.index(b"\n", start) + 1).root()
    except NotEnoughMemory:
        raise
    except (ValueError, LookupError, TypeError, RecursionError, struct.error) as error:
        cause = cut(str(error).removeprefix(f"{path}: "), 300)
        raise InputError(f"{path}: not a readable R data file: {cause}") from None
