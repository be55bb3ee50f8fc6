"""A disk cache for machine code that notices a change to anything compiled into a kernel.

Numba's own looks only at the kernel's file, and so outlives a change to a helper or a constant in another.
"""

import hashlib
import linecache
import pickle
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum
from functools import cached_property
from numbers import Number
from types import CodeType, FunctionType, ModuleType
from typing import Any, get_args

import numpy as np
from numba import types
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic
from numba.core.sigutils import normalize_signature

_CONSTANTS = (Number, str, bytes, Enum, np.generic, np.dtype, types.Type)


def _package(module: str | None) -> str:
    return str(module).partition(".")[0]


def _names(code: CodeType) -> set[str]:
    """The globals and attributes that code uses, with those of the functions inside it."""
    return set(code.co_names).union(*(_names(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


class _Ingredients:
    """Describes, the same way in every process, all that a kernel reaches."""

    def __init__(self, package: str) -> None:
        self._package = package
        self._seen: set[object] = set()

    def _first_visit(self, item: object) -> bool:
        first = item not in self._seen
        self._seen.add(item)
        return first

    def _source(self, namespace: dict[str, Any]) -> Iterator[str]:
        if (file := namespace.get("__file__")) and self._first_visit(file):
            yield "".join(linecache.getlines(file, namespace))

    def _used(self, namespace: dict[str, Any], names: set[str], within: tuple[ModuleType, ...] = ()) -> Iterator[str]:
        for name in sorted(names & namespace.keys()):
            value = namespace[name]
            yield name
            if not isinstance(value, ModuleType):
                yield from self.of(value)
            elif _package(value.__name__) == self._package and value not in within:
                yield from self._used(vars(value), names, (*within, value))

    def _function(self, function: FunctionType) -> Iterator[str]:
        yield f"{function.__module__}.{function.__qualname__}"
        if self._first_visit(function):
            yield from self._source(function.__globals__)
            # The loaded code counts too, since its file may have been replaced since the import.
            yield from self.of((function.__code__, function.__defaults__, *function.__annotations__.values()))
            yield from self.of(tuple(cell.cell_contents for cell in function.__closure__ or ()))
            yield from self._used(function.__globals__, _names(function.__code__))

    def _class(self, kind: Any) -> Iterator[str]:
        yield f"{kind.__module__}.{kind.__qualname__}"
        if issubclass(kind, tuple) and hasattr(kind, "_fields"):
            if self._first_visit(kind):
                named: Any = kind
                yield from self.of((named._fields, *named._field_defaults.items(), *named.__annotations__.values()))
        elif _package(kind.__module__) == self._package:
            yield from self._source(vars(sys.modules[kind.__module__]))

    def of(self, value: Any) -> Iterator[str]:
        if isinstance(value, Dispatcher):
            yield from self.of(tuple(sorted(value.targetoptions.items())))
            yield from self._function(value.py_func)
        elif isinstance(value, _Intrinsic):
            yield from self._function(value.__wrapped__)
        elif isinstance(value, FunctionType) and _package(value.__module__) == self._package:
            yield from self._function(value)
        elif isinstance(value, CodeType):
            yield from self.of((value.co_code, value.co_names, value.co_consts))
        elif isinstance(value, _CONSTANTS):
            yield repr(value)
        elif isinstance(value, np.ndarray):
            yield f"{value.dtype} {value.shape} {value.tobytes().hex()}"
        elif isinstance(value, set | frozenset):
            yield from sorted(map(repr, value))
        elif isinstance(value, tuple):
            yield from self._class(type(value))
            yield str(len(value))
            for item in value:
                yield from self.of(item)
        elif isinstance(value, type):
            yield from self._class(value)
        else:
            # An annotation such as tuple[A, B] has parts. Anything else is another library's, and goes by name.
            yield getattr(value, "__name__", type(value).__name__)
            yield from self.of(get_args(value))


def fingerprint(kernel: Any) -> str:
    parts = _Ingredients(_package(kernel.py_func.__module__)).of(kernel)
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def _fields(arguments: Iterable[Any]) -> tuple[Any, ...]:
    """The field names of the named tuples among these types, which Numba leaves out when it compares them."""
    tuples = (kind for kind in arguments if isinstance(kind, types.BaseTuple))
    return tuple((getattr(kind, "fields", ()), _fields(kind.types)) for kind in tuples)


class _Files(IndexDataCacheFile):
    """An entry that is damaged, or names a type that is gone, is a miss."""

    def _load_index(self) -> dict[Any, str]:
        try:
            return super()._load_index()
        except Exception:  # Unpickling damaged bytes can raise anything.
            return {}

    def save(self, key: Any, data: Any) -> None:
        packed = self._dump((key, data))
        super().save(key, (zlib.crc32(packed), packed))

    def load(self, key: Any) -> Any:
        with suppress(Exception):
            checksum, packed = super().load(key)
            # Damaged machine code would crash the process, or give wrong numbers.
            if checksum == zlib.crc32(packed):
                saved_key, data = pickle.loads(packed)
                # After a failed write, the index can point to the code for other argument types.
                return data if saved_key == key else None
        return None


class KernelCache(FunctionCache):
    def __init__(self, kernel: Any) -> None:
        super().__init__(kernel.py_func)
        self._kernel = kernel
        # Left to the first call: by then the helpers below the kernel are defined, and the import stays quick.
        del self._cache_file

    @cached_property
    def _cache_file(self) -> _Files:
        stamp = fingerprint(self._kernel)
        # In the files' names, so that processes of two versions never write to the same file.
        return _Files(self._cache_path, f"{self._impl.filename_base}.{stamp}", stamp)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # On a full or read-only disk, the next process compiles again.
        with suppress(OSError):
            super().save_overload(signature, compiled)

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        return *super()._index_key(signature, codegen), _fields(normalize_signature(signature)[0])
