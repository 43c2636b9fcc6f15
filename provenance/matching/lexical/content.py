"""What the words of a match say, and which of it the other side has too."""

from typing import NamedTuple

import numpy as np

from provenance.compiled import at, inline, load8, put, shift_right, subroutine
from provenance.core.arrays import Bytes
from provenance.matching.lexical.alignment import Workspace
from provenance.matching.lexical.formulas import is_term, roles_of
from provenance.matching.lexical.index import Metadata
from provenance.matching.lexical.information import information_in
from provenance.matching.lexical.keys import MIX, NUMBER, WORD
from provenance.matching.lexical.operators import Source
from provenance.matching.lexical.tokens import Tokens
from provenance.matching.lexical.vocabulary import FRAMING, NEGATION, UNIT, Vocabulary, slot_of

# A word that says less is a function word.
CONTENT = 40
# A word with more than a common word's information is no one else's choice.
RARE = 70
# Words that agree in this many letters are taken for forms of one word.
_STEM_LETTERS = 5
_STEM_BITS = 16
# Where a stem occurs. An unpaired one is a word of the window that the part may have elsewhere.
IN_PART, IN_WINDOW, UNPAIRED = 1, 2, 4
_PLURAL = ord("s")


class Context(NamedTuple):
    """What a comparison reads, and its scratch space."""

    items: Tokens
    metadata: Metadata
    text: Tokens
    source: Source
    words: Vocabulary
    work: Workspace
    # For each stem, which of the two sides have it. It is zero between comparisons.
    stems: Bytes


def new_stems() -> Bytes:
    """The scratch table of a Context."""
    return np.zeros(1 << _STEM_BITS, np.uint8)


@inline
def stem_of(tokens: Tokens, token: int, words: Vocabulary) -> int:
    """A slot of `Context.stems`, which the forms of a word share, and words such as "largest" and "maximum"."""
    start, end, stem = at(tokens.starts, token), at(tokens.starts, token + 1), at(tokens.keys, token)
    contrast = at(words.contrasts, slot_of(words, stem))
    if contrast:
        stem = contrast
    elif stem & 3 == WORD and at(tokens.letters, start) < 0x80:
        length = min(end - start - (at(tokens.letters, end - 1) == _PLURAL), _STEM_LETTERS)
        stem = load8(tokens.letters, start) << (64 - 8 * length)
    return shift_right((stem ^ shift_right(stem, 32)) * MIX[0], 64 - _STEM_BITS)


@subroutine
def mark_stems(tokens: Tokens, start: int, end: int, side: int, context: Context) -> None:
    """Note these tokens' stems as being on one side. Side 0 forgets them."""
    for token in range(start, end):
        stem = stem_of(tokens, token, context.words)
        put(context.stems, stem, at(context.stems, stem) | side if side else 0)


@subroutine
def content_of(tokens: Tokens, token: int, words: Vocabulary) -> float:
    """In rare words. A term of a formula, a function word and a word that only frames the task have none."""
    information = information_in(tokens, token, words)
    is_content = information >= CONTENT and not is_term(tokens, token, words)
    return information / UNIT if is_content and not roles_of(tokens, token, words) & FRAMING else 0.0


class Side(NamedTuple):
    """What one side has in a gap."""

    tokens: int
    terms: int
    negations: int
    content: float
    # What the other side has nowhere.
    own_content: float
    own_numbers: int


@subroutine
def survey(tokens: Tokens, start: int, end: int, other_side: int, context: Context) -> Side:
    """What these tokens hold."""
    terms, negations, content, own_content, own_numbers = 0, 0, 0.0, 0.0, 0
    for token in range(start, end):
        said, is_own = (
            content_of(tokens, token, context.words),
            not at(context.stems, stem_of(tokens, token, context.words)) & other_side,
        )
        terms += is_term(tokens, token, context.words)
        negations += roles_of(tokens, token, context.words) & NEGATION != 0
        content, own_content = content + said, own_content + said * is_own
        own_numbers += is_own and at(tokens.keys, token) & 3 == NUMBER
    return Side(end - start, terms, negations, content, own_content, own_numbers)
