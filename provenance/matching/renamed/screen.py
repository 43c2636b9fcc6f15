"""The compiled screen. An anchor is the shape of the first tokens of a block, which follow a colon at a line's end."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from provenance.compiled import (
    BLOCK,
    at,
    bits_below,
    equal_to,
    in_range,
    inline,
    kernel,
    load8,
    lowest_bit,
    prefetch,
    put,
    without_lowest_bit,
)
from provenance.core.arrays import Bytes, Ints
from provenance.matching.renamed.shapes import FIELD_END, HASH_SIGN, NOTHING, next_token

# About two lines: a longer anchor is more easily broken by an edit, and a shorter one is too often met by chance.
ANCHOR_TOKENS = 20
# The most bytes of docstring and comments that are looked past.
REACH = 4096
COLON, _SPACE, _R, _U, _N = b": run"
_RETURN = int.from_bytes(b"return", "little")
# So few bits of the filter are set that a block of other code is left at the first token that differs.
_BITS_A_PREFIX = 64
# The search waits on memory, and the processor's own prefetching stops at the end of each page.
_AHEAD = 4096


@inline
def _extended(prefix: int, shape: int) -> int:
    """It stays within 63 bits, so Python and compiled code agree."""
    mixed = ((prefix ^ shape ^ shape >> 20) & 0x7FFFFFFF) * 0x9E3779B1
    return mixed >> 16 & 0x7FFFFFFF


def prefixes_of(shapes: Sequence[int]) -> list[int]:
    """The hash of each beginning of an anchor. The last stands for the anchor."""
    return list(accumulate(shapes, _extended.py_func, initial=0))[1:]  # type: ignore[attr-defined]


def filter_of(prefixes: Ints) -> Bytes:
    """A table with a bit set for each of these hashes."""
    bits = np.zeros(1 << max(len(prefixes) * _BITS_A_PREFIX, 8).bit_length() - 3, np.uint8)
    np.bitwise_or.at(bits, prefixes >> 3 & len(bits) - 1, (1 << (prefixes & 7)).astype(np.uint8))
    return bits


@inline
def _anchor_at(data: Bytes, position: int, end: int, known: Bytes) -> int:
    """The anchor that starts here, or -1 as soon as no solution has one that begins so."""
    prefix, shape = 0, NOTHING
    for _ in range(ANCHOR_TOKENS):
        shape, _start, position = next_token(data, position, end, shape)
        prefix = _extended(prefix, shape)
        if shape == NOTHING or not at(known, prefix >> 3 & len(known) - 1) >> (prefix & 7) & 1:
            return -1
    return prefix


@inline
def _is_blank(byte: int) -> bool:
    return (byte <= _SPACE) | (byte == FIELD_END)


@inline
def _has_return(data: Bytes, begin: int, end: int) -> bool:
    """Whether a text has an indented `return`. Prose has many colons and seldom this, so it is asked first."""
    for block in range(begin + 1, end, BLOCK):
        prefetch(data, block + _AHEAD)
        places = -1
        if block + BLOCK + 8 <= len(data):
            places = equal_to(data, block + 1, _R) & equal_to(data, block + 4, _U) & equal_to(data, block + 6, _N)
        while places:
            place, places = block + lowest_bit(places), without_lowest_bit(places)
            is_word = place + 8 <= end and bits_below(load8(data, place) >> 8, 48) == _RETURN
            if is_word and _is_blank(at(data, place)) and _is_blank(at(data, place - 1)):
                return True
    return False


@inline
def _block_openings(data: Bytes, position: int, end: int) -> int:
    """A bit for each colon before two blanks, such as a line feed and an indent, or before a blank and a comment."""
    if position + BLOCK + 2 <= len(data):
        # The range wraps round, from FIELD_END through the control characters.
        second = in_range(data, position + 2, FIELD_END, _SPACE, 0) | equal_to(data, position + 2, HASH_SIGN)
        return equal_to(data, position, COLON) & in_range(data, position + 1, FIELD_END, _SPACE, 0) & second
    colons = 0
    for place in range(position, min(position + BLOCK, end - 2)):
        is_second = _is_blank(at(data, place + 2)) or at(data, place + 2) == HASH_SIGN
        if at(data, place) == COLON and _is_blank(at(data, place + 1)) and is_second:
            colons |= 1 << place - position
    return colons


@kernel
def find_anchors(data: Bytes, begins: Ints, ends: Ints, known: Bytes, found: Ints) -> int:
    """Fill `found` with rows of a text, a position and an anchor. Returns how many there are, even if too many."""
    count = 0
    for text in range(len(begins)):
        begin, end = at(begins, text), at(ends, text)
        if not _has_return(data, begin, end):
            continue
        for block in range(begin, end, BLOCK):
            colons = _block_openings(data, block, end)
            while colons:
                position, colons = block + lowest_bit(colons) + 1, without_lowest_bit(colons)
                anchor = _anchor_at(data, position, min(position + REACH, end), known)
                if anchor >= 0 and count < len(found):
                    put(found, 3 * count, text)
                    put(found, 3 * count + 1, position)
                    put(found, 3 * count + 2, anchor)
                count += anchor >= 0
    return count
