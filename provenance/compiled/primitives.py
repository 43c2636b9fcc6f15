"""Loads, stores and bit operations that numba lacks. They are plain LLVM, which picks each processor's instructions."""

from collections.abc import Callable, Iterable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from provenance.compiled.decorators import inline

Bytes = NDArray[np.uint8]
Ints = NDArray[Any]
Floats = NDArray[Any]
BLOCK = 64
_WORD = ir.IntType(64)
_INT = numba.types.int64


def _address(context: Any, builder: Any, signature: Any, arguments: Any, first: int = 0) -> Any:
    array = context.make_array(signature.args[first])(context, builder, arguments[first])
    return builder.gep(array.data, [arguments[first + 1]])


def _at(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = builder.load(_address(context, builder, signature, arguments))
        return context.cast(builder, value, array.dtype, _INT)

    return _INT(array, _INT), generate


def _put(_: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        narrowed = context.cast(builder, arguments[2], _INT, array.dtype)
        builder.store(narrowed, _address(context, builder, signature, arguments))

    return numba.types.void(array, _INT, _INT), generate


def _load8(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(
            builder.bitcast(_address(context, builder, signature, arguments), _WORD.as_pointer()), align=1
        )

    return _INT(array, _INT), generate


def _store8(_: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, arguments), _WORD.as_pointer())
        builder.store(arguments[2], address, align=1)

    return numba.types.void(array, _INT, _INT), generate


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], shape)
        address = builder.bitcast(_address(context, builder, signature, arguments), pointer)
        builder.call(function, [address, flag(0), flag(3), flag(1)])

    return numba.types.void(array, _INT), generate


def _spread(builder: Any, value: Any, size: int) -> Any:
    vector = ir.VectorType(ir.IntType(8), size)
    single = builder.insert_element(vector(None), builder.trunc(value, vector.element), ir.IntType(32)(0))
    return builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), size)(None))


def _in_range(_: Any, array: Any, index: Any, low: Any, high: Any, set_bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), BLOCK)
        address = builder.bitcast(_address(context, builder, signature, arguments), vector.as_pointer())
        lowest, highest, bits = (_spread(builder, value, BLOCK) for value in arguments[2:])
        above = builder.sub(builder.or_(builder.load(address, align=1), bits), lowest)
        return builder.bitcast(builder.icmp_unsigned("<=", above, builder.sub(highest, lowest)), _WORD)

    return _INT(array, _INT, _INT, _INT, _INT), generate


def _copy_block(_: Any, target: Any, place: Any, source: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = ir.VectorType(ir.IntType(8), BLOCK).as_pointer()
        block = builder.load(builder.bitcast(_address(context, builder, signature, arguments, 2), pointer), align=1)
        builder.store(block, builder.bitcast(_address(context, builder, signature, arguments), pointer), align=1)

    return numba.types.void(target, _INT, source, _INT), generate


def _transpose(_: Any, target: Any, place: Any, positions: Any, index: Any, source: Any, stride: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        lane = ir.IntType(32)
        data = context.make_array(signature.args[4])(context, builder, arguments[4]).data
        first_position, first_word = (_address(context, builder, signature, arguments, first) for first in (2, 0))

        def row(number: int) -> Any:
            position = builder.zext(builder.load(builder.gep(first_position, [_WORD(number)])), _WORD)
            address = builder.bitcast(builder.gep(data, [position]), ir.VectorType(lane, 4).as_pointer())
            return builder.load(address, align=1)

        def shuffled(left: Any, right: Any, order: Iterable[int]) -> Any:
            return builder.shuffle_vector(left, right, ir.VectorType(lane, 8)(list(order)))

        # Each step keeps within the halves of a vector, where shuffles are cheap.
        a, b, c, d = (shuffled(row(number), row(number + 4), range(8)) for number in range(4))
        for word in range(4):
            order = [lane + word // 2 * 2 for lane in (0, 8, 1, 9, 4, 12, 5, 13)]
            pairs = shuffled(a, b, order), shuffled(c, d, order)
            column = shuffled(*pairs, (lane + word % 2 * 2 for lane in (0, 1, 8, 9, 4, 5, 12, 13)))
            address = builder.gep(first_word, [builder.mul(arguments[5], _WORD(word))])
            builder.store(column, builder.bitcast(address, column.type.as_pointer()), align=1)

    return numba.types.void(target, _INT, positions, _INT, source, _INT), generate


def _pick16(_: Any, target: Any, place: Any, source: Any, position: Any, orders: Any, row: Any, set_bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.IntType(8), 16)
        written, given, order = (
            builder.bitcast(_address(context, builder, signature, arguments, first), vector.as_pointer())
            for first in (0, 2, 4)
        )
        given, order, picked = builder.load(given, align=1), builder.load(order, align=1), vector(None)
        for index in map(ir.IntType(32), range(16)):
            byte = builder.extract_element(given, builder.extract_element(order, index))
            picked = builder.insert_element(picked, byte, index)
        builder.store(builder.or_(picked, _spread(builder, arguments[6], 16)), written, align=1)

    return numba.types.void(target, _INT, source, _INT, orders, _INT, _INT), generate


def _shift_right(_: Any, value: Any, bits: Any) -> Any:
    return _INT(_INT, _INT), lambda context, builder, signature, arguments: builder.lshr(*arguments)


def _lowest_bit(_: Any, value: Any) -> Any:
    return _INT(_INT), lambda context, builder, signature, arguments: builder.cttz(arguments[0], ir.IntType(1)(0))


def _bit_count(_: Any, value: Any) -> Any:
    return _INT(_INT), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


def _narrow(operation: Callable[[Any, Any, Any], Any]) -> Any:
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            operands = (builder.trunc(argument, ir.IntType(32)) for argument in arguments)
            return builder.zext(operation(builder, *operands), _WORD)

        return _INT(_INT, _INT), generate

    return intrinsic(apply)


def _less_one(_: Any, value: Any) -> Any:
    # Not `value - 1`: numba lets the optimiser assume that signed subtraction never overflows.
    return _INT(_INT), lambda context, builder, signature, arguments: builder.sub(arguments[0], _WORD(1))


# Indexing through these skips numba's test for a negative index, and always yields int64: mixing in a uint64 would
# silently make floats.
at: Callable[[Ints, int], int] = intrinsic(_at)
put: Callable[[Ints, int, int], None] = intrinsic(_put)
load8: Callable[[Bytes, int], int] = intrinsic(_load8)
store8: Callable[[Bytes, int, int], None] = intrinsic(_store8)
prefetch: Callable[[Ints, int], None] = intrinsic(_prefetch)
shift_right: Callable[[int, int], int] = intrinsic(_shift_right)
lowest_bit: Callable[[int], int] = intrinsic(_lowest_bit)
bit_count: Callable[[int], int] = intrinsic(_bit_count)
_decremented: Callable[[int], int] = intrinsic(_less_one)
# A bit for each of BLOCK bytes that, with `set_bits` set, lies from `low` to `high`.
in_range: Callable[[Bytes, int, int, int, int], int] = intrinsic(_in_range)
copy_block: Callable[[Bytes, int, Bytes, int], None] = intrinsic(_copy_block)
# Reads four 32-bit words at each of eight positions, and writes them as four rows of eight, `stride` apart.
transpose: Callable[[Ints, int, Ints, int, Bytes, int], None] = intrinsic(_transpose)
# Copies 16 bytes in the order that 16 bytes of a table give, with `set_bits` set in each.
pick16: Callable[[Bytes, int, Bytes, int, Bytes, int, int], None] = intrinsic(_pick16)
# Arithmetic on 32 bits. numba widens all else to 64, of which a vector holds half as many and cannot multiply any.
times32: Callable[[int, int], int] = _narrow(ir.IRBuilder.mul)
plus32: Callable[[int, int], int] = _narrow(ir.IRBuilder.add)
left32: Callable[[int, int], int] = _narrow(ir.IRBuilder.shl)
right32: Callable[[int, int], int] = _narrow(ir.IRBuilder.lshr)
without32: Callable[[int, int], int] = _narrow(lambda builder, a, b: builder.and_(a, builder.not_(b)))
# Unlike `left32`, it is defined for 32 places and more.
clearing_left32: Callable[[int, int], int] = _narrow(
    lambda builder, a, b: builder.select(builder.icmp_unsigned("<", b, b.type(32)), builder.shl(a, b), b.type(0))
)
max32: Callable[[int, int], int] = _narrow(lambda builder, a, b: builder.select(builder.icmp_signed(">", a, b), a, b))


@inline
def equal_to(data: Bytes, position: int, byte: int) -> int:
    return in_range(data, position, byte, byte, 0)


@inline
def without_lowest_bit(bits: int) -> int:
    return bits & _decremented(bits)


@inline
def below_lowest_bit(bits: int) -> int:
    return ~bits & _decremented(bits)


@inline
def bits_below(bits: int, count: int) -> int:
    return bits if count >= 64 else bits & ~(-1 << count)


@inline
def flagged(flags: Bytes, position: int, end: int) -> int:
    """A bit for each 1 in the block of `flags` at `position`, up to `end`."""
    return bits_below(equal_to(flags, position, 1), end - position)
