"""R's serialization format (R Internals, section 1.8), parsed into plain nodes. Code is stepped over, never run."""

import codecs
import struct
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from grnbridge.errors import InputError, NotEnoughMemory
from grnbridge.io.r.damage import blamed_on, require_declared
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
_HAS_CLASS, _HAS_ATTRIBUTES, _HAS_TAG, _LATIN1 = 1 << 8, 1 << 9, 1 << 10, 1 << 14
_NUMBERS = {LOGICAL: "i4", INTEGER: "i4", REAL: "f8", COMPLEX: "c16", RAW: "u1"}
_ZSTD = "grnbridge-zstd"
_COMPRESSION = {b"\x1f\x8b": "gzip", b"BZ": "bz2", b"\xfd7": "xz", b"\x28\xb5": _ZSTD}
# Numbers are held twice, as the file has them and as NumPy does.
_BYTES_PER_ITEM = {kind: 2 * np.dtype(code).itemsize for kind, code in _NUMBERS.items()} | {STRINGS: 32, LIST: 128}
_CUT_SHORT = "it is cut short or damaged"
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
        require_declared(16 * count)
        values = first + step * np.arange(int(count))
        return Node(INTEGER, values.astype(np.int32)) if kind == "compact_intseq" else Node(REAL, values)
    if kind != "deferred_string" and not kind.startswith("wrap_"):
        raise ValueError(f"it holds a vector of the class {kind}, which only R can expand")
    inner = state.value[0][1] if state.kind == PAIRLIST else state.value[0]
    if kind != "deferred_string":
        return Node(inner.kind, inner.value)
    require_declared(_BYTES_PER_ITEM[STRINGS] * len(inner.value))
    if inner.kind == INTEGER:
        return Node(STRINGS, pa.array(inner.value, mask=inner.value == NA_INTEGER).cast(pa.large_string()))
    return Node(STRINGS, pa.array([None if np.isnan(x) else _as_character(x) for x in inner.value], pa.large_string()))


class _Binary:
    """The content is unpacked only as it is needed, so that a declared size is seen before what it declares."""

    def __init__(self, data: bytes, at: int, rest: Iterator[bytes]) -> None:
        self.data, self.at, self.rest, self.encoding = data, at, rest, "utf-8"
        self.references: list[Node] = []

    def pieces(self, size: int) -> Iterator[bytes]:
        yield (piece := self.data[self.at :])
        while (size := size - len(piece)) > 0 and (piece := next(self.rest, b"")):
            yield piece

    def need(self, size: int, wanted: int = 0) -> None:
        """Have `size` unread bytes at hand, or `wanted` if the file has as many."""
        if self.at + size > len(self.data):
            self.data, self.at = joined(self.pieces(max(size, wanted))), 0
        if not 0 <= size <= len(self.data):
            raise ValueError(_CUT_SHORT)

    def need_more(self) -> None:
        unread = len(self.data) - self.at
        self.need(unread + 1, 2 * unread)

    def integer(self) -> int:
        self.need(4)
        self.at += 4
        return struct.unpack_from(">i", self.data, self.at - 4)[0]

    def characters(self, size: int) -> bytes:
        self.need(size)
        self.at += size
        return self.data[self.at - size : self.at]

    def numbers(self, code: str, count: int) -> np.ndarray:
        self.need(count * np.dtype(code).itemsize)
        values = np.frombuffer(self.data, ">" + code, count, self.at)
        self.at += values.nbytes
        return values.astype(code)

    def strings(self, count: int) -> pa.Array:
        self.need(8 * count, 32 * count)
        ends, flags = np.zeros(count + 1, np.int64), np.empty(count, np.int64)
        while True:
            # Pages that are never written take no memory.
            text = np.empty(len(self.data) - self.at, np.uint8)
            if (end := _scan_strings(np.frombuffer(self.data, np.uint8), self.at, ends, flags, text)) >= 0:
                break
            self.need_more()
        self.at = end
        present = np.packbits(flags >= 0, bitorder="little")
        raw = pa.Array.from_buffers(
            pa.large_binary(), count, [*map(pa.py_buffer, (present, ends, text[: ends[-1]].copy()))]
        )
        if self.encoding.lower() == "utf-8" and not (flags[flags >= 0] & _LATIN1).any():
            with suppress(pa.ArrowInvalid):
                return raw.cast(pa.large_string())
        return pa.array(map(self.decoded, raw.to_pylist(), flags.tolist()), pa.large_string())

    def decoded(self, text: bytes | None, flags: int) -> str | None:
        declared = "latin-1" if flags & _LATIN1 else "utf-8" if flags & _LATIN1 << 1 else self.encoding
        if text is None:
            return None
        try:
            return text.decode(declared)
        except UnicodeDecodeError:
            # R keeps the bytes of a table that it read in the wrong encoding, which is mostly this one.
            return text.decode("cp1252", "replace")

    def length(self, kind: int) -> int:
        count = self.integer()
        count = (self.integer() << 32) + self.integer() % 2**32 if count == -1 else count
        if count < 0:
            raise ValueError(_CUT_SHORT)
        require_declared(count * _BYTES_PER_ITEM[kind])
        return count

    def parts(self, count: int, has_class: bool) -> list[Node]:
        parts = [self.item() for _ in range(min(count, 3))]
        lengths = {len(part.value) if part.kind in (*_NUMBERS, STRINGS) else 0 for part in parts}
        if has_class and len(lengths) == 1 and not any("dim" in part.attributes for part in parts):
            # A data frame declares its rows only after its columns, so the first of these must speak for the rest.
            require_declared((count - len(parts)) * lengths.pop() * _BYTES_PER_ITEM[INTEGER])
        return parts + [self.item() for _ in range(count - len(parts))]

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
            node.value = self.numbers(_NUMBERS[kind], self.length(kind))
        elif kind == STRINGS:
            node.value = self.strings(self.length(kind))
        elif kind in (LIST, EXPRESSION, POINTER):
            node.value = self.parts(2 if kind == POINTER else self.length(LIST), bool(flags & _HAS_CLASS))
        elif kind in _NAMED_ENVIRONMENTS:
            self.integer()
            self.strings(self.length(STRINGS))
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
        while (end := self.data.find(b"\n", self.at)) < 0:
            self.need_more()
        start, self.at = self.at, end + 1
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


def _unpacked(path: FilePath) -> Iterator[bytes]:
    with existing(path).open("rb") as file:
        compression = _COMPRESSION.get(file.read(2))
    if compression == _ZSTD:
        from fsspec.compression import register_compression

        # fsspec's own zstd needs one more package.
        register_compression(_ZSTD, lambda file, mode: pa.CompressedInputStream(file, "zstd"), [], force=True)
    return blocks(path, compression)


def parse(path: FilePath) -> Node:
    """The object of an .rds file, or the pairlist of a workspace's objects."""
    content = _unpacked(path)
    with blamed_on(path):
        try:
            data = next(content, b"")
            start = data.index(b"\n") + 1 if data[:3] in (b"RDX", b"RDA") else 0
            if not data.startswith((b"X\n", b"A\n", b"A\r\n"), start):
                raise ValueError("it does not begin as the files of saveRDS and save do")
            reader = _Binary if data.startswith(b"X", start) else _Text
            root = reader(data, data.index(b"\n", start) + 1, content).root()
            # The checksum comes last.
            deque(content, 0)
        except NotEnoughMemory:
            raise
        except InputError as error:
            raise ValueError(str(error).removeprefix(f"{path}: ")) from None
    return root
