"""Telling a formula from words, and comparing the operators of two."""

from provenance.compiled import at, inline, subroutine
from provenance.core.arrays import Uints
from provenance.matching.lexical.alignment import Workspace
from provenance.matching.lexical.keys import NUMBER, SINGLE_LETTER, WORD
from provenance.matching.lexical.notation import BANG, IMPLIED, MARK, MINUS, POINT, SIGN, WRITTEN
from provenance.matching.lexical.operators import Source, operators_before
from provenance.matching.lexical.tokens import Tokens
from provenance.matching.lexical.vocabulary import FORMULA, Vocabulary, slot_of

# Beside a word, these two are mostly a hyphen and an exclamation mark.
_BESIDE_WORDS = WRITTEN & ~(MINUS | BANG)
# The letters that are words, or the end of one as in "Ann's".
_WORDS = tuple(b"ais")


@inline
def roles_of(tokens: Tokens, token: int, words: Vocabulary) -> int:
    """The token's bits of vocabulary.py."""
    return at(words.roles, slot_of(words, at(tokens.keys, token)))


@subroutine
def is_term(tokens: Tokens, token: int, words: Vocabulary) -> bool:
    """Whether the token is a number, a variable such as `x` or `ab`, or a function such as `sin`."""
    kind = at(tokens.keys, token) & 3
    if kind != WORD:
        return kind == NUMBER or (kind == SINGLE_LETTER and at(tokens.letters, at(tokens.starts, token)) not in _WORDS)
    slot = slot_of(words, at(tokens.keys, token))
    if at(words.keys, slot):
        return at(words.roles, slot) & FORMULA != 0
    return at(tokens.starts, token + 1) - at(tokens.starts, token) <= 2


@inline
def _is_operand(tokens: Tokens, token: int, words: Vocabulary) -> bool:
    """Next to an operator, "a" and "I" are variables too."""
    return at(tokens.keys, token) & 3 == SINGLE_LETTER or is_term(tokens, token, words)


@subroutine
def _differ(items: Tokens, token: int, own: int, other: int, words: Vocabulary) -> bool:
    """Whether `other` says something else than `own`, which are the operators before a token of an item."""
    if not (own ^ other) & (WRITTEN | IMPLIED | POINT | SIGN):
        return False
    is_operand = _is_operand(items, token, words)
    if is_operand and _is_operand(items, token - 1, words):
        is_replaced = own & IMPLIED and other & IMPLIED and not own & other & IMPLIED
        return bool(is_replaced or (own ^ other) & (WRITTEN | POINT))
    if own & _BESIDE_WORDS and other & _BESIDE_WORDS and (own ^ other) & _BESIDE_WORDS:
        return True
    return bool(is_operand and (own ^ other) & SIGN and (own ^ other) & MINUS)


@inline
def _joins_numbers(tokens: Tokens, token: int, operators: int) -> bool:
    """Whether the operators before a token make it and the one before more than the digits of one number."""
    is_between_numbers = at(tokens.keys, token - 1) & 3 == NUMBER and at(tokens.keys, token) & 3 == NUMBER
    return is_between_numbers and operators & (WRITTEN | POINT) != 0


@subroutine
def changed_operators(
    items: Tokens,
    operators: Uints,
    part: int,
    text: Tokens,
    source: Source,
    row: int,
    end: int,
    work: Workspace,
    is_whole: bool,
    words: Vocabulary,
) -> int:
    """In how many places the text has other operators between the same tokens. None, if it has lost all its marks."""
    first, changed, marks = at(items.first, part), 0, 0
    length = at(items.first, part + 1) - first
    for place in range(1, length):
        token = at(work.partner, place)
        if at(work.strength, place) and (is_whole or 0 <= at(work.partner, place - 1) == token - 1):
            other = operators_before(source, text, row, token)
            marks |= other
            changed += _differ(items, first + place, at(operators, first + place), other, words)
        elif is_whole:
            changed += _joins_numbers(items, first + place, at(operators, first + place))
    # A whole part is matched by its letters, so the text may also cut a number where the part does not.
    for place in range(length if is_whole else 0):
        following = at(work.partner, place + 1) if place + 1 < length else end
        for token in range(at(work.partner, place) + at(work.strength, place), following):
            other = operators_before(source, text, row, token)
            changed, marks = changed + _joins_numbers(text, token, other), marks | other
    return changed if marks & MARK else 0
