"""Sorting one place where a text differs from an item: a slip, other words, other terms, or the opposite."""

from typing import NamedTuple

import numpy as np

from provenance.compiled import at, inline, load8, subroutine
from provenance.matching.lexical.content import (
    CONTENT,
    IN_PART,
    IN_WINDOW,
    RARE,
    Context,
    Side,
    stem_of,
    survey,
)
from provenance.matching.lexical.formulas import roles_of
from provenance.matching.lexical.keys import WORD
from provenance.matching.lexical.notation import CAPITAL, POINT
from provenance.matching.lexical.operators import operators_before
from provenance.matching.lexical.tokens import Tokens, same_letters
from provenance.matching.lexical.vocabulary import FRAMING, GROUPS_A_LINE, NUMERAL, UNIT, Vocabulary, slot_of

# A gap of more tokens than this is a rewording, in which no one word stands in for another.
_PHRASE = 3
# In letters. Shorter words are often a letter away from other words.
_LONG_WORD = 5
_NEGATING_PREFIXES = tuple(int.from_bytes(prefix, "little") for prefix in (b"un", b"in", b"im", b"ir", b"non", b"dis"))
_ZERO = ord("0")


class Gap(NamedTuple):
    """A range of a part's tokens that found no partner, and the range of the text's in their place."""

    lost: int
    lost_end: int
    added: int
    added_end: int


@subroutine
def _negates(longer: Tokens, token: int, shorter: Tokens, other: int) -> bool:
    """Whether one word is the other with a prefix such as "un"."""
    start, other_start = at(longer.starts, token), at(shorter.starts, other)
    length = at(shorter.starts, other + 1) - other_start
    extra = at(longer.starts, token + 1) - start - length
    if not 2 <= extra <= 3 or length < 4 or load8(longer.letters, start) & ~(-1 << 8 * extra) not in _NEGATING_PREFIXES:
        return False
    return same_letters(longer.letters, start + extra, shorter.letters, other_start, length)


@inline
def _contrast(tokens: Tokens, token: int, words: Vocabulary) -> int:
    return at(words.contrasts, slot_of(words, at(tokens.keys, token)))


@subroutine
def _opposed_word(context: Context, gap: Gap) -> int:
    """A token of the part whose opposite stands in the gap, or -1."""
    items, text = context.items, context.text
    for own in range(gap.lost, gap.lost_end):
        contrast, is_opposed, is_kept = _contrast(items, own, context.words), False, False
        for token in range(gap.added, gap.added_end):
            other = _contrast(text, token, context.words)
            is_kept |= (contrast != 0 and other == contrast) or at(items.keys, own) == at(text.keys, token)
            is_opposed |= contrast != 0 and other // GROUPS_A_LINE == contrast // GROUPS_A_LINE
            is_opposed |= _negates(items, own, text, token) or _negates(text, token, items, own)
        if is_opposed and not is_kept:
            return own
    return -1


@subroutine
def _is_typo(items: Tokens, own: int, text: Tokens, token: int) -> bool:
    """Whether two long words differ in one letter, or in the order of two."""
    start, end = at(items.starts, own), at(items.starts, own + 1)
    other, other_end = at(text.starts, token), at(text.starts, token + 1)
    if at(items.keys, own) & 3 != WORD or min(end - start, other_end - other) < _LONG_WORD:
        return False
    while start < end and other < other_end and at(items.letters, start) == at(text.letters, other):
        start, other = start + 1, other + 1
    while start < end and other < other_end and at(items.letters, end - 1) == at(text.letters, other_end - 1):
        end, other_end = end - 1, other_end - 1
    if end - start == other_end - other == 2:
        is_crossed = at(items.letters, start) == at(text.letters, other + 1)
        return is_crossed and at(items.letters, start + 1) == at(text.letters, other)
    return max(end - start, other_end - other) <= 1


@subroutine
def _rephrases(context: Context, gap: Gap) -> bool:
    """Whether each word has its like on the other side: "Write" and "Create", "five" and "5", "root" and "roots"."""
    items, text, words = context.items, context.text, context.words
    if gap.lost_end - gap.lost != gap.added_end - gap.added:
        return False
    for own, token in zip(range(gap.lost, gap.lost_end), range(gap.added, gap.added_end)):  # noqa: B905 (numba)
        is_framing = roles_of(items, own, words) & roles_of(text, token, words) & FRAMING
        if not (
            is_framing or _is_typo(items, own, text, token) or stem_of(items, own, words) == stem_of(text, token, words)
        ):
            return False
    return True


@inline
def _is_zeros(tokens: Tokens, token: int) -> bool:
    for position in range(at(tokens.starts, token), at(tokens.starts, token + 1)):
        if at(tokens.letters, position) != _ZERO:
            return False
    return True


@subroutine
def _without_zeros(context: Context, row: int, gap: Gap) -> Gap:
    """27.0 is 27."""
    lost_end, added_end = gap.lost_end, gap.added_end
    if gap.lost < lost_end and _is_zeros(context.items, lost_end - 1):
        lost_end -= at(context.metadata.operators, lost_end - 1) & POINT != 0
    if gap.added < added_end and _is_zeros(context.text, added_end - 1):
        added_end -= operators_before(context.source, context.text, row, added_end - 1) & POINT != 0
    return Gap(gap.lost, lost_end, gap.added, added_end)


@subroutine
def _significant_letters(tokens: Tokens, first: int, end: int, operators: int) -> int:
    """How many letters these tokens have, given the operators before the last. 2.50 is 2.5."""
    last = at(tokens.starts, end)
    while operators & POINT and last > at(tokens.starts, end - 1) and at(tokens.letters, last - 1) == _ZERO:
        last -= 1
    return last - at(tokens.starts, first)


@subroutine
def _is_respaced(context: Context, row: int, gap: Gap) -> bool:
    items, text = context.items, context.text
    if gap.lost == gap.lost_end or gap.added == gap.added_end:
        return gap.lost == gap.lost_end and gap.added == gap.added_end
    own = at(context.metadata.operators, gap.lost_end - 1)
    other = operators_before(context.source, text, row, gap.added_end - 1)
    length = _significant_letters(items, gap.lost, gap.lost_end, own)
    if (own ^ other) & POINT or length != _significant_letters(text, gap.added, gap.added_end, other):
        return False
    return same_letters(items.letters, at(items.starts, gap.lost), text.letters, at(text.starts, gap.added), length)


@subroutine
def _classify(context: Context, row: int, gap: Gap, old: Side, new: Side, found: np.void) -> None:
    opposed = _opposed_word(context, gap) if not (old.negations and new.negations) else -1
    is_numeral = opposed >= 0 and roles_of(context.items, opposed, context.words) & NUMERAL != 0
    is_formula = old.own_numbers or new.own_numbers or (old.terms == old.tokens and new.terms == new.tokens)
    is_negated = (old.negations + new.negations) % 2 == 1
    is_narrow = max(old.tokens, new.tokens) <= _PHRASE
    if is_numeral or (is_formula and old.terms and new.terms):
        found["changed_terms"] += 1
    elif opposed >= 0 or (is_negated and is_narrow and new.negations):
        found["opposites"] += 1
    elif is_negated:
        found["lost_negations"] += 1
    elif old.negations and new.negations:
        found["slips"] += 1
    elif is_formula:
        found["added_terms"] += new.terms > 0
        found["lost_terms"] += new.terms == 0
    elif (old.own_content and new.own_content) or (old.content and new.content and old.tokens == new.tokens == 1):
        capitals = at(context.metadata.operators, gap.lost) & operators_before(
            context.source, context.text, row, gap.added
        )
        is_name = capitals & CAPITAL != 0 and min(old.own_content, new.own_content) * UNIT >= RARE
        found["changed_names"] += is_name
        found["swaps"] += not is_name
        # Two words that have changed places are both still there, and neither where it mattered.
        found["lost"] += 0.0 if old.own_content or new.own_content else old.content
    else:
        found["slips"] += 1


@subroutine
def note_gap(context: Context, part: int, row: int, gap: Gap, found: np.void) -> None:
    """Add the gap to the DIFFERENCES in `found`."""
    gap = _without_zeros(context, row, gap)
    if _is_respaced(context, row, gap):
        return
    found["places"] += 1
    if _rephrases(context, gap):
        return
    old = survey(context.items, gap.lost, gap.lost_end, IN_WINDOW, context)
    new = survey(context.text, gap.added, gap.added_end, IN_PART, context)
    found["lost"] += old.own_content
    found["added"] += new.own_content
    found["new_numbers"] += new.own_numbers
    first = at(context.items.first, part)
    if at(context.metadata.ask_start, part) < gap.lost_end - first and gap.lost - first <= at(
        context.metadata.ask_end, part
    ):
        found["ask_added"] += new.own_content + new.own_numbers * CONTENT / UNIT
    else:
        found["other_givens"] += old.own_numbers + new.own_numbers
    _classify(context, row, gap, old, new, found)
