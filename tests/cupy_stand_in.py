"""Enough of CuPy, on NumPy, to run the GPU's code paths on a machine without one.

Like CuPy's arrays, these refuse to mix with NumPy's and to enter a Numba kernel. They say nothing of CUDA's rounding.
"""

from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from scipy.linalg import solve_triangular


def _unwrapped(value, index=False):
    if isinstance(value, list | tuple):
        return type(value)(_unwrapped(item, index) for item in value)
    if isinstance(value, np.ndarray) and value.ndim and not index:
        raise TypeError("a NumPy array was mixed with a device array")
    return value.values if isinstance(value, DeviceArray) else value


def _wrapped(value):
    if isinstance(value, tuple):
        return tuple(map(_wrapped, value))
    return DeviceArray(np.asarray(value)) if isinstance(value, np.ndarray | np.generic) else value


def _on_device(function):
    def call(*arguments, **named):
        return _wrapped(function(*_unwrapped(arguments), **{name: _unwrapped(value) for name, value in named.items()}))

    return call


class DeviceArray(NDArrayOperatorsMixin):
    _MEMBERS = (
        "T",
        "shape",
        "dtype",
        "strides",
        "astype",
        "clip",
        "copy",
        "diagonal",
        "min",
        "reshape",
        "sum",
        "trace",
    )

    def __init__(self, values):
        self.values = values

    def __getattr__(self, name):
        if name not in self._MEMBERS:
            raise AttributeError(name)
        member = getattr(self.values, name)
        return _on_device(member) if callable(member) else _wrapped(member)

    def __array_ufunc__(self, ufunc, method, *arguments, **named):
        return _on_device(getattr(ufunc, method))(*arguments, **named)

    def __array_function__(self, function, types, arguments, named):
        return _on_device(function)(*arguments, **named)

    def __array__(self, *_, **__):
        raise TypeError("a device array was used as a NumPy array")

    def __getitem__(self, index):
        return _wrapped(self.values[_unwrapped(index, True)])

    def __setitem__(self, index, value):
        self.values[_unwrapped(index, True)] = _unwrapped(value)

    def __len__(self):
        return len(self.values)

    def __float__(self):
        return float(self.values)

    def __bool__(self):
        return bool(self.values)

    def get(self, out=None):
        out = np.empty_like(self.values) if out is None else out
        out[...] = self.values
        return out


MODULES = {
    "cupy": SimpleNamespace(
        asarray=lambda array: DeviceArray(array.copy()),
        empty=lambda shape, dtype: DeviceArray(np.full(shape, np.nan, dtype)),
        eye=_on_device(np.eye),
        abs=np.abs,
        fuse=lambda **_: lambda formula: formula,
        get_default_memory_pool=lambda: SimpleNamespace(free_bytes=lambda: 0),
        lib=SimpleNamespace(stride_tricks=SimpleNamespace(as_strided=_on_device(np.lib.stride_tricks.as_strided))),
        cuda=SimpleNamespace(
            Device=nullcontext,
            Stream=SimpleNamespace(null=nullcontext()),
            runtime=SimpleNamespace(getDeviceCount=lambda: 1, memGetInfo=lambda: (2**34, 2**34)),
        ),
    ),
    "cupyx": SimpleNamespace(empty_pinned=np.empty, errstate=lambda **_: nullcontext()),
    "cupyx.scipy.linalg": SimpleNamespace(solve_triangular=_on_device(solve_triangular)),
}
