"""The three kinds of hash by which items are found: short shingles, anchors of letters, and exact n-grams."""

from provenance.compiled import Bytes, Ints, at, inline, kernel, load8, put, shift_right
from provenance.overlap.table import HASH_BITS, Table, finish_hash, may_hold, note_passed
from provenance.overlap.tokens import MIX, NUMBER, Tokens

# With one word in five edited, some four in a row always survive.
SHINGLE = 4
ANCHOR_LETTERS = 12


@inline
def shingle_at(keys: Ints, token: int) -> int:
    """Numbers are masked, unless the shingle has no word: there, as in an SVG path, the numbers are the content."""
    a, b, c, d = at(keys, token), at(keys, token + 1), at(keys, token + 2), at(keys, token + 3)
    # Adding one leaves bit 1 set for just the two kinds that are no word: single letters and numbers.
    has_word = (a + 1) & (b + 1) & (c + 1) & (d + 1) & 2 == 0
    a = NUMBER if has_word & (a & 3 == NUMBER) else a
    b = NUMBER if has_word & (b & 3 == NUMBER) else b
    c = NUMBER if has_word & (c & 3 == NUMBER) else c
    d = NUMBER if has_word & (d & 3 == NUMBER) else d
    return finish_hash((a | b << 32) * MIX[0] ^ (d | c << 32) * MIX[1] ^ b << 13 ^ c)


@kernel
def probe_shingles(table: Table, keys: Ints, passed: Ints, hashes: Ints) -> int:
    """The tokens whose shingle gets past the filter, and those shingles' hashes."""
    count, total = 0, len(keys) - SHINGLE + 1
    for block in range(0, total, 64):
        bits = 0
        for offset in range(min(64, total - block)):
            bits |= may_hold(table, shingle_at(keys, block + offset)) << offset
        count = note_passed(bits, block, passed, count)
    for index in range(count):
        put(hashes, index, shingle_at(keys, at(passed, index)))
    return count


@inline
def anchor_at(letters: Bytes, position: int) -> int:
    return shift_right(
        load8(letters, position) * MIX[0] ^ load8(letters, position + ANCHOR_LETTERS - 8) * MIX[1], 64 - HASH_BITS
    )


@kernel
def probe_anchors(table: Table, letters: Bytes, positions: Ints, passed: Ints, hashes: Ints) -> int:
    count = 0
    for block in range(0, len(positions), 64):
        bits = 0
        for offset in range(min(64, len(positions) - block)):
            bits |= may_hold(table, anchor_at(letters, at(positions, block + offset))) << offset
        count = note_passed(bits, block, passed, count)
    for index in range(count):
        put(hashes, index, anchor_at(letters, at(positions, at(passed, index))))
    return count


@kernel
def hash_anchors(letters: Bytes, positions: Ints, hashes: Ints) -> None:
    for index in range(len(positions)):
        put(hashes, index, anchor_at(letters, at(positions, index)))


@kernel
def hash_ngrams(tokens: Tokens, size: int, hashes: Ints) -> int:
    count = max(len(tokens.keys) - size + 1, 0)
    for token in range(count):
        mixed = 0
        for offset in range(size):
            mixed = (mixed ^ shift_right(mixed, 29) ^ at(tokens.keys, token + offset)) * MIX[0]
        put(hashes, token, finish_hash(mixed))
    return count
