"""The compiled tokeniser, used alike for benchmark items and for training text.

It writes the folded letters of all tokens as one run with nothing between them. Tokens can then be compared letter
for letter, and whole texts without regard to their spacing.
"""

from typing import NamedTuple

import numpy as np

from provenance.compiled import (
    BLOCK,
    at,
    below_lowest_bit,
    bit_count,
    bits_below,
    in_range,
    inline,
    kernel,
    load8,
    lowest_bit,
    pick16,
    put,
    store8,
    subroutine,
    without_lowest_bit,
)
from provenance.core.arrays import Bytes, Hashes, Ints, Uints
from provenance.matching.lexical.characters import needs_care, read_character
from provenance.matching.lexical.folding import DIGIT, LETTER, SEPARATOR, STANDALONE, Folding, folding
from provenance.matching.lexical.keys import GROUP, TILE, key_tokens

# Zeros after the last letter, since a key is made from the 16 bytes at a token's start.
PADDING = 16
ORIGIN_MASK = 0x7FFFFFFF
# Few blocks have more tokens than this many groups of four.
_USUAL_GROUPS = 3
_LOWER_CASE = 0x20
_HIGH_BITS = 0x80808080
# For each set of a word's eight bytes, their places in order.
_ORDERS = np.array([sorted(range(8), key=lambda place: ~bits >> place & 1) for bits in range(257)], np.uint8).ravel()
# One ligature, U+FDFA, makes 30 bytes of 3; one squared katakana word makes 6 tokens of 3 bytes.
_LETTERS_A_BYTE = 10
_TOKENS_A_BYTE = 2


class Tokens(NamedTuple):
    """Token `t` is `letters[starts[t]:starts[t + 1]]`. Text `i` has the tokens from `first[i]` to `first[i + 1]`."""

    letters: Bytes
    starts: Uints
    keys: Hashes
    first: Ints


@inline
def _note_heads(
    heads: int, in_words: int, position: int, written: int, starts: Uints, origins: Ints, count: int
) -> int:
    """Note four tokens, whether or not there are so many: a loop of fixed length has no end to mispredict."""
    for step in range(4):
        put(starts, count + step, written + bit_count(in_words & below_lowest_bit(heads)))
        put(origins, count + step, position + lowest_bit(heads))
        heads = without_lowest_bit(heads)
    return heads


@inline
def _gather_letters(data: Bytes, position: int, in_words: int, letters: Bytes, written: int) -> int:
    """Append the bytes of half a block that are in words. Returns the new end of `letters`."""
    for word in range(4):
        chosen = in_words >> 8 * word & 0xFF
        pick16(letters, written, data, position + 8 * word, _ORDERS, 8 * chosen, _LOWER_CASE)
        written += bit_count(chosen)
    return written


@kernel
def _split(
    data: Bytes, begins: Ints, ends: Ints, table: Folding, letters: Bytes, starts: Uints, origins: Ints, first: Ints
) -> int:
    """An origin is where a token starts in `data`, with the sign bit set for a character of an unspaced script."""
    count, written = 0, 0
    for text in range(len(begins)):
        position, end, before = at(begins, text), at(ends, text), SEPARATOR
        put(first, text, count)
        while position < end:
            if position + 2 * BLOCK <= len(data) and not load8(data, position) & _HIGH_BITS:
                # Plain ASCII is taken a block at a time, with the edges of its words read from bit masks.
                alphas, digits = in_range(data, position, 97, 122, 32), in_range(data, position, 48, 57, 0)
                span = min(lowest_bit(needs_care(data, position)), end - position)
                alphas, digits = bits_below(alphas, span), bits_below(digits, span)
                in_words = alphas | digits
                heads = alphas & ~(alphas << 1 | (before == LETTER)) | digits & ~(digits << 1 | (before == DIGIT))
                noted, count = count, count + bit_count(heads)
                for _ in range(_USUAL_GROUPS):
                    heads, noted = _note_heads(heads, in_words, position, written, starts, origins, noted), noted + 4
                while heads:
                    heads, noted = _note_heads(heads, in_words, position, written, starts, origins, noted), noted + 4
                written = _gather_letters(data, position, in_words, letters, written)
                written = _gather_letters(data, position + 32, in_words >> 32, letters, written)
                if span:  # The kind of the last byte, with no branch to mispredict.
                    before = (alphas >> (span - 1) & 1) * LETTER + (digits >> (span - 1) & 1) * DIGIT
                position += span
                if span == BLOCK or position == end:
                    continue
            origin = position
            position, code = read_character(data, position, end, table)
            place = at(table.first_step, code)
            while place >= 0:
                step = at(table.steps, place)
                kind = step >> 36 & 3
                store8(letters, written, step)
                put(starts, count, written)
                put(origins, count, origin | (kind == STANDALONE) << 31)
                count += kind == STANDALONE or (kind != SEPARATOR and kind != before)
                written, before = written + (step >> 32 & 7), kind
                place = place + 1 if step >> 40 else -1
    put(first, len(begins), count)
    for beyond in range(GROUP):
        put(starts, count + beyond, written)
    store8(letters, written, 0)
    store8(letters, written + 8, 0)
    return count


@subroutine
def same_letters(left: Bytes, left_start: int, right: Bytes, right_start: int, length: int) -> bool:
    """Whether two runs of `length` bytes are equal. It reads whole words, so both must be padded."""
    while length >= 8:
        if load8(left, left_start) != load8(right, right_start):
            return False
        left_start, right_start, length = left_start + 8, right_start + 8, length - 8
    return length == 0 or (load8(left, left_start) ^ load8(right, right_start)) << (64 - 8 * length) == 0


@kernel
def source_end(data: Bytes, position: int, end: int, length: int, table: Folding) -> int:
    """Where in `data` the token that starts at `position` and has `length` bytes of letters ends, with its accents."""
    while position < end:
        after, code = read_character(data, position, end, table)
        place = at(table.first_step, code)
        if length <= 0 and (place >= 0 or at(data, position) < 0x80):
            break
        while place >= 0:
            length -= at(table.steps, place) >> 32 & 7
            place = place + 1 if at(table.steps, place) >> 40 else -1
        length, position = max(length, 0), after
    return position


class Tokeniser:
    """Splits texts into tokens. What it returns is valid until its next call, and one thread may use it."""

    def __init__(self) -> None:
        self._capacity = -1
        self._tile = np.empty(4 * TILE, np.uint32), np.empty(TILE, np.uint32)

    def _reserve(self, size: int) -> None:
        # Pages that are never written cost nothing, so the worst case can be allowed for.
        if size > self._capacity:
            self._capacity = size = size + size // 4
            self._letters = np.empty(size * _LETTERS_A_BYTE + 2 * BLOCK, np.uint8)
            self.flagged_origins = np.empty(size * _TOKENS_A_BYTE + BLOCK, np.int32)
            self.padded_starts = np.empty(len(self.flagged_origins), np.uint32)
            self._keys = np.empty(len(self.flagged_origins), np.uint32)

    def split(self, data: Bytes, begins: Ints, ends: Ints) -> Tokens:
        """The tokens, with their keys still to be filled in."""
        self._reserve(int((ends - begins).sum()))
        first = np.empty(len(begins) + 1, np.int64)
        count = _split(data, begins, ends, folding(), self._letters, self.padded_starts, self.flagged_origins, first)
        letters = self._letters[: int(self.padded_starts[count]) + PADDING]
        return Tokens(letters, self.padded_starts[: count + 1], self._keys[:count], first)

    def __call__(self, data: Bytes, begins: Ints, ends: Ints) -> Tokens:
        tokens = self.split(data, begins, ends)
        key_tokens(tokens.letters, self.padded_starts, self.flagged_origins, tokens.keys, *self._tile)
        return tokens

    def of_texts(self, texts: list[str]) -> tuple[Tokens, Ints]:
        """The tokens, and where each text starts among the bytes that `origins` refers to."""
        encoded = [text.encode("utf-8", "replace") for text in texts]
        offsets = np.cumsum([0, *map(len, encoded)])
        return self(np.frombuffer(bytearray().join(encoded), np.uint8), offsets[:-1], offsets[1:]), offsets

    def origins(self, tokens: Ints | slice) -> Ints:
        """The byte at which each of these tokens of the last call starts."""
        return self.flagged_origins[tokens] & ORIGIN_MASK


def words_of(text: str) -> list[tuple[str, int, int]]:
    """Each token with its span of characters, for showing a match."""
    tokeniser, data = Tokeniser(), np.frombuffer(bytearray(text.encode("utf-8", "replace")), np.uint8)
    tokens = tokeniser(data, np.array([0]), np.array([len(data)]))
    characters_before = np.concatenate([[0], np.cumsum(data & 0xC0 != 0x80)])
    words = []
    for token, origin in enumerate(tokeniser.origins(slice(len(tokens.keys))).tolist()):
        letters = tokens.letters[tokens.starts[token] : tokens.starts[token + 1]].tobytes()
        end = source_end(data, origin, len(data), len(letters), folding())
        words.append((letters.decode(), int(characters_before[origin]), int(characters_before[end])))
    return words
