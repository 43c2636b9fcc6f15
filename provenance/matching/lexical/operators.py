"""What stands between two tokens. The tokeniser passes over it, so it is read again where a match needs it."""

from typing import NamedTuple

import numpy as np

from provenance.compiled import at, kernel, put, subroutine
from provenance.core.arrays import Bytes, Ints, Uints
from provenance.matching.lexical.characters import read_character
from provenance.matching.lexical.folding import Folding, folding
from provenance.matching.lexical.keys import NUMBER
from provenance.matching.lexical.markup import SPACE
from provenance.matching.lexical.notation import CAPITAL, MINUS, OVER, POINT, SIGN, STOP, TIMES
from provenance.matching.lexical.tokens import ORIGIN_MASK, Tokeniser, Tokens
from provenance.rows.row_text import FIELD_END

_FULL_STOP, _OPEN_BRACE, _CLOSE_BRACE, _OPEN, _CLOSE, _CAPITAL_A, _CAPITAL_Z = b".{}()AZ"
# At the start of a line, it is Markdown's.
_QUOTING, _LINE_FEED = b">\n"
_SENTENCE_ENDS = tuple(map(ord, "?\n。？"))


class Source(NamedTuple):
    """The bytes that tokens were made from. Text `i` ends at `ends[i]`."""

    data: Bytes
    ends: Ints
    origins: Ints
    folding: Folding


@subroutine
def operators_before(source: Source, tokens: Tokens, text: int, token: int) -> int:
    """The bits of notation.py for what comes between the token and the one before it."""
    end = at(source.origins, token) & ORIGIN_MASK
    bits = CAPITAL if _CAPITAL_A <= at(source.data, end) <= _CAPITAL_Z else 0
    if token == at(tokens.first, text):
        return bits | STOP
    position = at(source.origins, token - 1) & ORIGIN_MASK
    if (
        end - position == at(tokens.starts, token) - at(tokens.starts, token - 1) + 1
        and at(source.data, end - 1) == SPACE
    ):
        return bits
    is_between_numbers = at(tokens.keys, token - 1) & 3 == NUMBER and at(tokens.keys, token) & 3 == NUMBER
    before, is_apart = 0, False
    while position < end:
        is_field_end = at(source.data, position) == FIELD_END
        position, code = read_character(source.data, position, at(source.ends, text), source.folding)
        found = at(source.folding.operators, code)
        if code == _QUOTING and before == _LINE_FEED:
            found = 0
        # Unlike a hyphen, a dash or a bullet, a sign is apart from the word before it and next to what follows.
        if found & MINUS and is_apart and position < len(source.data) and at(source.data, position) > SPACE:
            found |= SIGN
        if code == _FULL_STOP:
            found |= POINT if is_between_numbers else STOP
        if code == _OPEN_BRACE and before == _CLOSE_BRACE:
            found |= OVER
        if code == _OPEN and before == _CLOSE:
            found |= TIMES
        if is_field_end or code in _SENTENCE_ENDS:
            found |= STOP
        bits, before, is_apart = bits | found, code, (found != 0 and not found & MINUS) or code <= SPACE
    return bits


@kernel
def _find_operators(source: Source, tokens: Tokens, operators: Uints) -> None:
    for text in range(len(tokens.first) - 1):
        for token in range(at(tokens.first, text), at(tokens.first, text + 1)):
            put(operators, token, operators_before(source, tokens, text, token))


def operators_in(tokeniser: Tokeniser, tokens: Tokens, data: Bytes, ends: Ints) -> Uints:
    """The operators before each of the tokens that the tokeniser has just made from `data`."""
    operators = np.empty(len(tokens.keys), np.uint16)
    _find_operators(Source(data, ends, tokeniser.flagged_origins, folding()), tokens, operators)
    return operators
