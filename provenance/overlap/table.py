"""A sorted multimap from hashes to small numbers, behind a Bloom filter that answers most look-ups alone."""

from typing import NamedTuple

import numpy as np

from provenance.compiled import Ints, at, inline, kernel, lowest_bit, prefetch, put, shift_right, without_lowest_bit
from provenance.overlap.tokens import MIX

# An entry is a hash above a value, and never negative.
HASH_BITS, VALUE_BITS = 39, 24
VALUE_MASK = (1 << VALUE_BITS) - 1
_AHEAD = 16


class Table(NamedTuple):
    entries: Ints
    # Where the entries start for each value of the hashes' leading bits.
    directory: Ints
    directory_shift: int
    bloom: Ints
    bloom_shift: int


@inline
def finish_hash(mixed: int) -> int:
    return shift_right((mixed ^ shift_right(mixed, 32)) * MIX[4], 64 - HASH_BITS)


@inline
def _bloom_bits(hashed: int) -> int:
    """Three bits of one word, so that a probe touches one cache line."""
    return 1 << (hashed & 63) | 1 << (hashed >> 6 & 63) | 1 << (hashed >> 12 & 63)


@inline
def may_hold(table: Table, hashed: int) -> bool:
    bits = _bloom_bits(hashed)
    return at(table.bloom, hashed >> table.bloom_shift) & bits == bits


@inline
def entries_of(table: Table, hashed: int) -> tuple[int, int]:
    start, limit = (
        at(table.directory, hashed >> table.directory_shift),
        at(table.directory, (hashed >> table.directory_shift) + 1),
    )
    while start < limit and at(table.entries, start) >> VALUE_BITS < hashed:
        start += 1
    end = start
    while end < limit and at(table.entries, end) >> VALUE_BITS == hashed:
        end += 1
    return start, end


@inline
def note_passed(bits: int, block: int, passed: Ints, count: int) -> int:
    """Probes gather their answers as bits, 64 at a time, so that their loads do not wait on one another."""
    while bits:
        put(passed, count, block + lowest_bit(bits))
        count, bits = count + 1, without_lowest_bit(bits)
    return count


@kernel
def probe(table: Table, hashes: Ints, passed: Ints, passed_hashes: Ints) -> int:
    """The places in `hashes` that get past the filter, and those hashes."""
    count = 0
    for place in range(len(hashes)):
        if may_hold(table, at(hashes, place)):
            put(passed, count, place)
            put(passed_hashes, count, at(hashes, place))
            count += 1
    return count


@kernel
def look_up(table: Table, hashes: Ints, passed: Ints, pairs: Ints) -> int:
    """Each passed place above each value that its hash has. Returns how many there are, which may be more than fit."""
    count = 0
    for index in range(len(passed)):
        if index + 2 * _AHEAD < len(passed):
            prefetch(table.directory, at(hashes, index + 2 * _AHEAD) >> table.directory_shift)
            slot = at(hashes, index + _AHEAD) >> table.directory_shift
            prefetch(table.entries, at(table.directory, slot))
        start, end = entries_of(table, at(hashes, index))
        for entry in range(start, end):
            if count < len(pairs):
                put(pairs, count, at(passed, index) << VALUE_BITS | at(table.entries, entry) & VALUE_MASK)
            count += 1
    return count


@kernel
def _fill(table: Table) -> int:
    """Drop repeats from the sorted entries, and fill the directory and the filter. Returns how many are left."""
    count, slot = 0, 0
    for index in range(len(table.entries)):
        entry = at(table.entries, index)
        if count and entry == at(table.entries, count - 1):
            continue
        hashed = entry >> VALUE_BITS
        while slot <= hashed >> table.directory_shift:
            put(table.directory, slot, count)
            slot += 1
        word = hashed >> table.bloom_shift
        put(table.bloom, word, at(table.bloom, word) | _bloom_bits(hashed))
        put(table.entries, count, entry)
        count += 1
    for rest in range(slot, len(table.directory)):
        put(table.directory, rest, count)
    return count


def table_of(entries: Ints, bloom_bits: int = 10) -> Table:
    """Takes over `entries`, and sorts them in place. The filter gets at least `bloom_bits` for each."""
    entries.sort()
    slots = max(len(entries) // 4, 1).bit_length()
    words = max(len(entries) * bloom_bits // 64, 1).bit_length()
    directory, bloom = np.empty((1 << slots) + 1, np.uint32), np.zeros(1 << words, np.int64)
    table = Table(entries, directory, HASH_BITS - slots, bloom, HASH_BITS - words)
    return table._replace(entries=entries[: _fill(table)])
