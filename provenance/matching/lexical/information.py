"""How much each token says about where a text came from, in hundredths of a rare word."""

import numpy as np

from provenance.compiled import at, kernel, put, subroutine
from provenance.core.arrays import Bytes, Ints, Uints
from provenance.matching.lexical.keys import CHARACTER, NUMBER, SINGLE_LETTER, WORD
from provenance.matching.lexical.notation import IMPLIED, WRITTEN
from provenance.matching.lexical.tokens import Tokens
from provenance.matching.lexical.vocabulary import UNIT, Vocabulary, slot_of, vocabulary

# Slots for the words that a text has already used.
_RECENT = 1 << 12
# An operator is one of a few, as a single letter is. It is counted with the token after it.
_SYMBOL = 15


@subroutine
def information_in(tokens: Tokens, token: int, words: Vocabulary) -> int:
    """What a token says by itself."""
    key, start = at(tokens.keys, token), at(tokens.starts, token)
    length = at(tokens.starts, token + 1) - start
    if key & 3 == NUMBER:
        return min(10 + 15 * length, 80)
    if key & 3 == CHARACTER:
        # A Han character is half a word; kana and Thai letters are much less.
        return 45 if at(tokens.letters, start) >= 0xE4 else 16
    by_shape = _SYMBOL if key & 3 == SINGLE_LETTER else 30 if length <= 2 else 70 if length == 3 else UNIT
    return min(by_shape, at(words.information, slot_of(words, key)))


@kernel
def _rate(tokens: Tokens, operators: Uints, words: Vocabulary, recent: Ints, information: Bytes) -> None:
    for text in range(len(tokens.first) - 1):
        for token in range(at(tokens.first, text), at(tokens.first, text + 1)):
            key, level = at(tokens.keys, token), information_in(tokens, token, words)
            # A word said again adds little. Letters and digits are few, so their order is what carries information.
            slot = key >> 8 & (_RECENT - 1)
            if at(recent, slot) == key | text << 32 and level > 16:
                level = max(level // 3, 10)
            put(recent, slot, key | text << 32)
            has_operator = key & 3 != WORD and at(operators, token) & (WRITTEN | IMPLIED) != 0
            put(information, token, level + _SYMBOL * has_operator)


def information_of(tokens: Tokens, operators: Uints) -> Bytes:
    """The information in each token where it stands, given the operators before each."""
    information = np.empty(len(tokens.keys), np.uint8)
    _rate(tokens, operators, vocabulary(), np.zeros(_RECENT, np.int64), information)
    return information
