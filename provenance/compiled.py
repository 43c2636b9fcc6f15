"""The numba decorator and the memory primitives that every compiled loop is written with.

Kernels hold no GIL and allocate nothing: callers pass in their scratch arrays. That lets them run with numba's
reference counting off, whose atomic counters on a shared index would make threads fight over cache lines.
"""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from provenance.storage import cache_folder

Bytes = NDArray[np.uint8]
Ints = NDArray[Any]
Floats = NDArray[Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent
_KERNELS = ("provenance/compiled.py", "provenance/limits.py", "provenance/rows/*.py", "provenance/overlap/*.py")
BLOCK = 64
_WORD = ir.IntType(64)
_INT = numba.types.int64


def _digest_of(*patterns: str) -> str:
    digest = hashlib.sha256()
    for source in sorted(source for pattern in patterns for source in _PACKAGE.parent.glob(pattern)):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


@cache
def scanner_version() -> str:
    """A digest of the code that decides what a scan finds. Indexes and results are cached under it."""
    return _digest_of(*_KERNELS, "provenance/overlap/*.*", "provenance/scanning/*.py", "benchmarks_registry/*.py")


@cache
def _machine_code_folder() -> str:
    # numba notices a change to a kernel's own file only, not to the files it calls into, hence the version in the name.
    # Beside the bytecode, it is compiled once for each installation, however many FLOW_HOME folders use it.
    parent = _PACKAGE / "__pycache__" if os.access(_PACKAGE, os.W_OK) else cache_folder("compiled")
    return str(parent / f"kernels-{_digest_of(*_KERNELS)}")


def _compile(function: _Function, **options: Any) -> _Function:
    hosts_choice = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = hosts_choice or _machine_code_folder()
    try:
        compiler = numba.njit(nogil=True, _nrt=False, error_model="numpy", no_cfunc_wrapper=True, **options)
        return cast(_Function, compiler(function))
    finally:
        numba.config.CACHE_DIR = hosts_choice


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls, and keep its machine code on disk."""
    return _compile(function, cache=True)


def subroutine(function: _Function) -> _Function:
    """Compile a function that only other compiled code calls."""
    return _compile(function, no_cpython_wrapper=True)


def inline(function: _Function) -> _Function:
    """A small subroutine of a hot loop."""
    return _compile(function, no_cpython_wrapper=True, forceinline=True)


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


def _copier(size: int) -> Any:
    def copy(_: Any, target: Any, place: Any, source: Any, position: Any, set_bits: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            pointer = ir.VectorType(ir.IntType(8), size).as_pointer()
            block = builder.load(builder.bitcast(_address(context, builder, signature, arguments, 2), pointer), align=1)
            block = builder.or_(block, _spread(builder, arguments[4], size))
            builder.store(block, builder.bitcast(_address(context, builder, signature, arguments), pointer), align=1)

        return numba.types.void(target, _INT, source, _INT, _INT), generate

    return intrinsic(copy)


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


def _without_lowest_bit(_: Any, value: Any) -> Any:
    # Not `value & value - 1`: numba lets the optimiser assume that signed subtraction never overflows.
    return _INT(_INT), lambda context, builder, signature, values: builder.and_(
        values[0], builder.sub(values[0], _WORD(1))
    )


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
without_lowest_bit: Callable[[int], int] = intrinsic(_without_lowest_bit)
# A bit for each of BLOCK bytes that, with `set_bits` set, lies from `low` to `high`. LLVM picks the vector instructions.
in_range: Callable[[Bytes, int, int, int, int], int] = intrinsic(_in_range)
# These copy BLOCK or 16 bytes, with the bits of their last argument set in each.
copy_block: Callable[[Bytes, int, Bytes, int, int], None] = _copier(BLOCK)
copy16: Callable[[Ints, int, Bytes, int, int], None] = _copier(16)
# Arithmetic on 32 bits. numba widens all else to 64, of which a vector holds half as many and cannot multiply any.
times32: Callable[[int, int], int] = _narrow(ir.IRBuilder.mul)
plus32: Callable[[int, int], int] = _narrow(ir.IRBuilder.add)
left32: Callable[[int, int], int] = _narrow(ir.IRBuilder.shl)
right32: Callable[[int, int], int] = _narrow(ir.IRBuilder.lshr)
without32: Callable[[int, int], int] = _narrow(lambda builder, a, b: builder.and_(a, builder.not_(b)))
min32: Callable[[int, int], int] = _narrow(lambda builder, a, b: builder.select(builder.icmp_signed("<", a, b), a, b))
max32: Callable[[int, int], int] = _narrow(lambda builder, a, b: builder.select(builder.icmp_signed(">", a, b), a, b))


@inline
def equal_to(data: Bytes, position: int, byte: int) -> int:
    return in_range(data, position, byte, byte, 0)


@inline
def flagged(flags: Bytes, position: int, end: int) -> int:
    """A bit for each 1 in the block of `flags` at `position`, up to `end`."""
    return equal_to(flags, position, 1) & shift_right(-1, max(position + BLOCK - end, 0))


@inline
def utf8_length(data: Bytes, position: int, end: int) -> int:
    """The length of the well-formed multi-byte character at `position`, or 0."""
    lead = at(data, position)
    length = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    if lead < 0xC2 or lead > 0xF4 or position + length > end:
        return 0
    second = at(data, position + 1)
    lowest = 0xA0 if lead == 0xE0 else 0x90 if lead == 0xF0 else 0x80
    highest = 0x9F if lead == 0xED else 0x8F if lead == 0xF4 else 0xBF
    if second < lowest or second > highest:
        return 0
    if length > 2 and at(data, position + 2) & 0xC0 != 0x80:
        return 0
    if length > 3 and at(data, position + 3) & 0xC0 != 0x80:
        return 0
    return length


@inline
def doubtful_bytes(data: Bytes, position: int) -> int:
    """A bit for each byte of a block that is neither ASCII nor in a whole, well-formed character of 2 or 3 bytes."""
    beyond_ascii = in_range(data, position, 0x80, 0xFF, 0)
    if not beyond_ascii:
        return 0
    follows, is_high = in_range(data, position, 0x80, 0xBF, 0), shift_right(in_range(data, position, 0xA0, 0xBF, 0), 1)
    refused = equal_to(data, position, 0xE0) & ~is_high | equal_to(data, position, 0xED) & is_high
    pairs = in_range(data, position, 0xC2, 0xDF, 0) & shift_right(follows, 1)
    triples = in_range(data, position, 0xE0, 0xEF, 0) & ~refused & shift_right(follows, 1) & shift_right(follows, 2)
    return beyond_ascii & ~(pairs | pairs << 1 | triples | triples << 1 | triples << 2)


@inline
def hex_digit(byte: int) -> int:
    if 48 <= byte <= 57:
        return byte - 48
    return (byte | 32) - 87 if 97 <= (byte | 32) <= 102 else -1


@subroutine
def escaped_code_point(data: Bytes, position: int, end: int) -> int:
    r"""The value of a `\uXXXX` at `position`, or -1. A surrogate pair, twelve bytes long, is joined."""
    value = 0
    for half in range(2):
        start = position + 6 * half
        unit = 0 if start + 6 <= end and at(data, start) == 92 and at(data, start + 1) == 117 else -1
        for offset in range(2, 6):
            digit = hex_digit(at(data, start + offset)) if unit >= 0 else -1
            unit = unit * 16 + digit if digit >= 0 else -1
        if half == 1:
            return 0x10000 + ((value - 0xD800) << 10) + unit - 0xDC00 if 0xDC00 <= unit < 0xE000 else value
        value = unit
        if not 0xD800 <= value < 0xDC00:
            break
    return value
