"""Weighting down the phrases that many items of a benchmark share, and choosing the hashes that find each part."""

import math

import numpy as np

from provenance.compiled import at, inline, kernel, put, shift_right
from provenance.core.arrays import Bytes, Ints, Uints
from provenance.matching.lexical.keys import ANCHOR_LETTERS, MIX, NUMBER, WORD, masked
from provenance.matching.lexical.shingles import SHINGLE, shingle_at
from provenance.matching.lexical.table import VALUE_BITS, Table, entries_of
from provenance.matching.lexical.tokens import Tokens

# A shingle in more items than this points at none of them, and is kept only for a part that has nothing rarer.
_COMMON = 8
# The share of a part's shingles that a window must cover.
_COVER_NEEDED = 0.2
# A shingle with no more information than this is in any text.
_COMMONPLACE = 45
# A part with this many shingles keeps more than one of them through its edits. One alone is mostly chance.
_SEVERAL = 9
# An opening with less weight than this is a template's, and makes no anchor.
_RARE_OPENING = 64
# Counts are kept in 16 bits.
_MOST_COUNTED = 10_000


@kernel
def summarise(tokens: Tokens, information: Bytes, exact: Ints, shape: Ints, numbers: Ints, total: Ints) -> None:
    """For each text: a hash of it, a hash with its numbers masked, how many numbers it has, and its information."""
    for text in range(len(tokens.first) - 1):
        whole, form, count, held = 0, 0, 0, 0
        for token in range(at(tokens.first, text), at(tokens.first, text + 1)):
            key = at(tokens.keys, token)
            whole = (whole ^ shift_right(whole, 29) ^ key) * MIX[0]
            form = (form ^ shift_right(form, 29) ^ masked(key)) * MIX[0]
            count, held = count + (key & 3 == NUMBER), held + at(information, token)
        put(exact, text, whole)
        put(shape, text, form)
        put(numbers, text, count)
        put(total, text, held)


@kernel
def shingle_entries(tokens: Tokens, parts: Ints, values: Ints, entries: Ints) -> int:
    """Write a table entry for every shingle of each part, with that part's value. Returns how many there are."""
    count = 0
    for index in range(len(parts)):
        part = at(parts, index)
        for token in range(at(tokens.first, part), at(tokens.first, part + 1) - SHINGLE + 1):
            put(entries, count, shingle_at(tokens.keys, token) << VALUE_BITS | at(values, index))
            count += 1
    return count


@kernel
def count_sharers(tokens: Tokens, parts: Ints, by_item: Table, sharers: Uints) -> None:
    """Fill `sharers` with the number of items in which the shingle at each token occurs."""
    for index in range(len(parts)):
        part = at(parts, index)
        for token in range(at(tokens.first, part), at(tokens.first, part + 1) - SHINGLE + 1):
            start, end = entries_of(by_item, shingle_at(tokens.keys, token))
            put(sharers, token, min(max(end - start, 1), _MOST_COUNTED))


@kernel
def weigh(tokens: Tokens, parts: Ints, sharers: Uints, weight: Bytes) -> None:
    """Fill in each token's `weight`, which falls with the root of the most items that share a shingle over it."""
    for index in range(len(parts)):
        first, end = at(tokens.first, at(parts, index)), at(tokens.first, at(parts, index) + 1)
        for token in range(first, end):
            most = 1
            for shingle in range(max(first, token - SHINGLE + 1), min(token, end - SHINGLE) + 1):
                most = max(most, at(sharers, shingle))
            put(weight, token, max(int(255 / math.sqrt(most)), 1))


@inline
def _is_commonplace(tokens: Tokens, information: Bytes, token: int) -> bool:
    """A shingle such as "is one of the" or "1 2 3 4", which any text is full of."""
    keys, held, has_word, digits = tokens.keys, 0, False, 0
    for inside in range(token, token + SHINGLE):
        held += at(information, inside) if at(keys, inside) & 3 != NUMBER else 10
        has_word |= at(keys, inside) & 3 == WORD
        digits += at(keys, inside) & 3 == NUMBER and at(tokens.starts, inside + 1) - at(tokens.starts, inside) == 1
    return (has_word and held <= _COMMONPLACE) or digits == SHINGLE


@kernel
def seed_entries(tokens: Tokens, parts: Ints, sharers: Uints, information: Bytes, needed: Ints, entries: Ints) -> int:
    """Write a table entry for each part's rarer shingles, and fill in `needed`. Returns how many entries there are."""
    count = 0
    for index in range(len(parts)):
        part, before = at(parts, index), count
        first, end = at(tokens.first, part), at(tokens.first, part + 1) - SHINGLE + 1
        logarithms = 0.0
        for token in range(first, end):
            logarithms += math.log(at(sharers, token))
        ceiling = max(_COMMON, math.exp(logarithms / (end - first)) + 0.5)
        for token in range(first, end):
            if at(sharers, token) <= ceiling and not _is_commonplace(tokens, information, token):
                put(entries, count, shingle_at(tokens.keys, token) << VALUE_BITS | part)
                count += 1
        fewest = SHINGLE + 1 if count - before >= _SEVERAL else SHINGLE
        put(needed, part, max(fewest, int(_COVER_NEEDED * (count - before))))
    return count


@kernel
def _place_anchors(tokens: Tokens, parts: Ints, information: Bytes, weight: Bytes, offsets: Ints) -> None:
    for index in range(len(parts)):
        first, end = at(tokens.first, at(parts, index)), at(tokens.first, at(parts, index) + 1)
        best_early, best_late = -1, -1
        if at(weight, first) >= _RARE_OPENING:
            put(offsets, 3 * index, 0)
        for token in range(first, end):
            start, value = at(tokens.starts, token), 0
            if start + ANCHOR_LETTERS > at(tokens.starts, end):
                break
            inside = token
            while at(tokens.starts, inside) < start + ANCHOR_LETTERS - 2:
                value += at(information, inside) * at(weight, inside)
                inside += 1
            if 2 * (token - first) < end - first:
                if value > best_early:
                    best_early = value
                    put(offsets, 3 * index + 1, start - at(tokens.starts, first))
            elif value > best_late:
                best_late = value
                put(offsets, 3 * index + 2, start - at(tokens.starts, first))


def anchor_offsets(tokens: Tokens, parts: Ints, information: Bytes, weight: Bytes) -> tuple[Ints, Ints]:
    """The opening letters of each part, and its most informative ones in each half. Any one may have lost its space."""
    offsets = np.full(3 * len(parts), -1, np.int32)
    _place_anchors(tokens, parts, information, weight, offsets)
    return np.repeat(parts, 3)[offsets >= 0].astype(np.int32), offsets[offsets >= 0]
