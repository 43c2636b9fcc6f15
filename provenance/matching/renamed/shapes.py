"""The compiled lexer of Python, used alike for solutions and for training text, which need not parse.

A token's shape is what renaming and reformatting leave of it. Comments, docstrings, white space, parentheses, commas
and semicolons have none, since formatters add and drop them.
"""

import keyword
from collections.abc import Sequence
from functools import reduce
from itertools import count

import numpy as np

from provenance.compiled import BLOCK, at, equal_to, inline, kernel, lowest_bit, put
from provenance.core.arrays import Bytes, Ints

# An operator's shape is its byte, and that of a keyword, an attribute or a call of a builtin is its hash.
NOTHING, NAME, NUMBER, STRING = range(4)
# The columns of a token.
SHAPE, START, END = range(3)
# It stands between the fields of a row, and ends a line as a line feed does.
FIELD_END = 0xFF

_BUILTINS = """abs all any bin bool chr complex dict divmod enumerate eval filter float format frozenset hex input int
isinstance iter len list map max min next oct open ord pow print range repr reversed round set sorted str sum tuple type
zip"""
_HASH_FACTOR, _HASH_MASK = 131, (1 << 40) - 1
_LINE_FEED, _QUOTE, HASH_SIGN, _APOSTROPHE, _PARENTHESIS, _DOT, _BACKSLASH = b"\n\"#'(.\\"
_IGNORED, _LETTER, _DIGIT, _OTHER = range(4)
_CLASSES = np.full(256, _LETTER, np.uint8)
_CLASSES[list(b"!\"#$%&'*+-./:<=>?@[]^`{|}~")] = _OTHER
_CLASSES[[*range(ord(" ") + 1), *b"(),;\\", FIELD_END]] = _IGNORED
_CLASSES[list(b"0123456789")] = _DIGIT


def _hashes(words: Sequence[str]) -> Ints:
    return np.array(
        [reduce(lambda sum_, byte: sum_ * _HASH_FACTOR + byte & _HASH_MASK, word.encode()) for word in words]
    )


# A table in which each of these words has a slot to itself. A builtin's hash is negated.
_RESERVED = np.concatenate([_hashes(keyword.kwlist), -_hashes(_BUILTINS.split())])
_SLOTS = next(size for size in count(len(_RESERVED)) if len(set((abs(_RESERVED) % size).tolist())) == len(_RESERVED))
_WORDS = np.zeros(_SLOTS, np.int64)
_WORDS[abs(_RESERVED) % _SLOTS] = _RESERVED


@inline
def _is_in_word(byte: int) -> bool:
    kind = at(_CLASSES, byte)
    return (kind == _LETTER) | (kind == _DIGIT)


@inline
def _ends_line(byte: int) -> bool:
    return (byte == _LINE_FEED) | (byte == FIELD_END)


@inline
def _is_tripled(data: Bytes, position: int, end: int, quote: int) -> bool:
    return position + 2 < end and at(data, position + 1) == quote and at(data, position + 2) == quote


@inline
def _read_string(data: Bytes, position: int, end: int) -> tuple[int, int]:
    """One in triple quotes counts as a docstring. One that is left open ends with its line."""
    quote = at(data, position)
    is_long = _is_tripled(data, position, end, quote)
    position += 3 if is_long else 1
    while position < end:
        if is_long and position + BLOCK < end:
            position += lowest_bit(equal_to(data, position, quote) | equal_to(data, position, _BACKSLASH))
        byte = at(data, position)
        if is_long and byte == quote and _is_tripled(data, position, end, quote):
            return NOTHING, position + 3
        if not is_long and (byte == quote or _ends_line(byte)):
            return STRING, position + 1
        position += 2 if byte == _BACKSLASH else 1
    return NOTHING, end


@inline
def _read_word(data: Bytes, start: int, end: int, is_attribute: bool) -> tuple[int, int]:
    position, word = start, 0
    while position < end and _is_in_word(at(data, position)):
        position, word = position + 1, word * _HASH_FACTOR + at(data, position) & _HASH_MASK
    following = at(data, position) if position < end else 0
    reserved = at(_WORDS, word % _SLOTS)
    if reserved == word or is_attribute or (reserved == -word and following == _PARENTHESIS):
        return word, position
    is_prefix = position - start <= 2 and (following == _QUOTE) | (following == _APOSTROPHE)
    return NOTHING if is_prefix else NAME, position


@inline
def next_token(data: Bytes, position: int, end: int, previous: int) -> tuple[int, int, int]:
    """The shape, start and end of the next token, which follows one of shape `previous`; NOTHING if there is none."""
    while position < end:
        start, byte = position, at(data, position)
        kind, shape, position = at(_CLASSES, byte), NOTHING, position + 1
        if kind == _IGNORED:
            continue
        if kind == _LETTER:
            shape, position = _read_word(data, start, end, previous == _DOT)
        elif kind == _DIGIT:
            shape = NUMBER
            while position < end and (_is_in_word(at(data, position)) or at(data, position) == _DOT):
                position += 1
        elif (byte == _QUOTE) | (byte == _APOSTROPHE):
            shape, position = _read_string(data, start, end)
        elif byte == HASH_SIGN:
            while position < end and not _ends_line(at(data, position)):
                position += 1
        else:
            shape = byte
        if shape != NOTHING:
            return shape, start, position
    return NOTHING, end, end


@kernel
def _lex(data: Bytes, position: int, end: int, tokens: Ints) -> int:
    shape = NOTHING
    for token in range(len(tokens)):
        shape, start, position = next_token(data, position, end, shape)
        if shape == NOTHING:
            return token
        put(tokens, 3 * token + SHAPE, shape)
        put(tokens, 3 * token + START, start)
        put(tokens, 3 * token + END, position)
    return len(tokens)


def tokens_of(data: Bytes, start: int, end: int, most: int | None = None) -> Ints:
    """The tokens of `data[start:end]`, or the first `most` of them, one a row."""
    tokens = np.empty((end - start if most is None else most, 3), np.int64)
    return tokens[: _lex(data, start, end, tokens)]
