"""A few floats that a kernel loads, adds and multiplies as one, which numba does not do for short loops.

LLVM turns them into whatever vector instructions the processor has.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Lanes = tuple[int, ...]
"""Only its length matters: that is part of its type, so a kernel is compiled for it."""


def lanes_for(count: int) -> Lanes:
    """One of a few lengths, as each takes time to compile."""
    return (0,) * next((length for length in (1, 4, 8) if count <= length), 16)


class _Vector(types.Type):
    def __init__(self, length: int) -> None:
        self.length = length
        super().__init__(f"Vector{length}")


@register_model(_Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(ir.DoubleType(), vector.length))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, vector: _Vector) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    first = builder.gep(data, [builder.mul(row, row.type(vector.length))])
    return builder.bitcast(first, context.get_value_type(vector).as_pointer())


def _is_table(table: Any) -> bool:
    return isinstance(table, types.Array) and (table.dtype, table.layout) == (types.float64, "C")


@intrinsic
def load(context: Any, table: Any, row: Any, lanes: Any) -> Any:
    """A row of a contiguous table that has `len(lanes)` columns. Bounds are not checked."""
    vector = _Vector(len(lanes))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments, vector)
        return builder.load(address, align=8, typ=context.get_value_type(vector))

    return (vector(table, row, lanes), generate) if _is_table(table) else None


@intrinsic
def store(context: Any, table: Any, row: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments, vector), align=8)
        return context.get_dummy_value()

    return (types.none(table, row, vector), generate) if _is_table(table) else None


@intrinsic
def add(context: Any, table: Any, row: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments, vector)
        before = builder.load(address, align=8, typ=arguments[2].type)
        builder.store(builder.fadd(before, arguments[2], flags=["contract"]), address, align=8)
        return context.get_dummy_value()

    return (types.none(table, row, vector), generate) if _is_table(table) else None


@intrinsic
def total(context: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        terms = [builder.extract_element(arguments[0], ir.IntType(32)(k)) for k in range(vector.length)]
        while half := len(terms) // 2:
            terms = list(map(builder.fadd, terms[:half], terms[half:]))
        return terms[0]

    return types.float64(vector), generate


@intrinsic
def spread(context: Any, number: Any, lanes: Any) -> Any:
    """A float in every lane."""
    vector = _Vector(len(lanes))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = context.get_value_type(vector)(None)
        for lane in range(vector.length):
            result = builder.insert_element(result, arguments[0], ir.IntType(32)(lane))
        return result

    return vector(types.float64, lanes), generate


def _define(operation: Any, instruction: str) -> None:
    @type_callable(operation)
    def result(context: Any) -> Any:
        return lambda left, right: left if isinstance(left, _Vector) and left == right else None

    @lower_builtin(operation, _Vector, _Vector)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, flags=["contract"])


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
