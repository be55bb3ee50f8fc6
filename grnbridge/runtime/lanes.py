"""Eight-lane vectors for kernels whose loops are too short for LLVM to vectorise by itself.

LLVM maps the vectors to whatever SIMD the processor has. Loads and stores take a flat index into a
C-contiguous array and are not bounds-checked, so callers pad their arrays with `WIDTH` spare items.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from grnbridge.runtime.jit import inlined

WIDTH = 8


@inlined
def aligned(size: int, like: np.ndarray) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    space = np.zeros(size + 64, like.dtype)
    skip = (-np.int64(space.ctypes.data) % 64) // space.itemsize
    return space[skip : skip + size]


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        item = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(item, WIDTH))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = signature.args[0]
    data = context.make_array(array)(context, builder, args[0]).data
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [index]), context.get_value_type(Lanes(array.dtype)).as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=1)

    return Lanes(array.dtype)(array, index), generate


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=1)

    return types.void(array, index, Lanes(array.dtype)), generate


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """The same number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        empty = ir.Constant(context.get_value_type(signature.return_type), None)
        first = builder.insert_element(empty, args[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None))

    return Lanes(value)(value), generate


@intrinsic
def greater(_: Any, left: Any, right: Any) -> Any:
    """A bit mask of the lanes in which the float `left` exceeds `right`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(builder.fcmp_ordered(">", *args), ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(left, right), generate


@intrinsic
def where_greater(_: Any, left: Any, right: Any, value: Any) -> Any:
    """`value` in the lanes where the float `left` exceeds `right`, and 0 in the others."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *args[:2]), args[2], ir.Constant(args[2].type, None))

    return value(left, right, value), generate


def _lanewise(build: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return left(left, left), lambda context, builder, signature, args: build(builder, *args)

    return apply


maximum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
minimum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


def _define(symbol: Any, instruction: str) -> None:
    def build(builder: Any, left: Any, right: Any) -> Any:
        if isinstance(left.type.element, ir.IntType):
            return getattr(builder, instruction)(left, right)
        return getattr(builder, "f" + instruction)(left, right, flags=("contract",))

    apply = _lanewise(build)

    @overload(symbol, jit_options={"forceinline": True})
    def _(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation if isinstance(left, Lanes) else None


_define(operator.add, "add")
_define(operator.sub, "sub")
_define(operator.mul, "mul")
_define(operator.truediv, "div")
