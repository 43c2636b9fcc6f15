"""How a window differs from the part that it matches, and whether the differences are ones that change a problem."""

import numpy as np

from provenance.compiled import at, kernel, put, subroutine
from provenance.core.arrays import Ints, Records
from provenance.matching.lexical.alignment import pair_tokens, weighted_information
from provenance.matching.lexical.content import (
    CONTENT,
    IN_PART,
    IN_WINDOW,
    RARE,
    UNPAIRED,
    Context,
    content_of,
    mark_stems,
    stem_of,
    survey,
)
from provenance.matching.lexical.formulas import changed_operators, is_term, roles_of
from provenance.matching.lexical.gaps import Gap, note_gap
from provenance.matching.lexical.keys import NUMBER
from provenance.matching.lexical.notation import CAPITAL, STOP
from provenance.matching.lexical.operators import operators_before
from provenance.matching.lexical.screen import END, PART, START, TEXT, WINDOW_COLUMNS
from provenance.matching.lexical.vocabulary import FIELD, UNIT

# Content is what words say, other than those that only frame a task. It is counted in rare words.
DIFFERENCES = np.dtype(
    [
        ("places", int),  # Where the two differ at all. Those that only rephrase are in none of the counts below.
        ("changed_terms", int),  # Places where other numbers, operators or formulas stand in for the part's.
        ("lost_terms", int),  # Places where a number or a piece of a formula is only missing.
        ("added_terms", int),  # Places where one is only added.
        ("opposites", int),  # Places where a word stands in for its opposite, or a negation is added.
        ("lost_negations", int),  # Places where a negation is missing.
        ("changed_names", int),  # Places where one name stands in for another.
        ("swaps", int),  # Places where other content stands in for the part's.
        ("slips", int),  # Places with any other difference, such as a word dropped.
        ("moves", int),  # Places where the text goes on somewhere else.
        ("new_numbers", int),  # The window's numbers that are nowhere in the part.
        ("other_givens", int),  # The numbers outside what is asked that only one side has.
        ("content", float),  # Of the part.
        ("lost", float),  # The part's content that is nowhere in the window.
        ("added", float),  # The window's content that is nowhere in the part.
        ("continuation", float),  # The new content in the rest of the sentence, where the part's own has ended.
        ("ask", float),  # The content and terms of what the part asks.
        ("ask_lost", float),
        ("ask_added", float),
        ("own_wording", float),  # The content found, other than the common stock of textbook exercises.
        ("terms", int),  # The part's numbers and variables.
        ("terms_found", int),
        ("variables", int),
    ]
)

# What stands in for lost words is at most this many tokens longer. More is another passage, such as a chat's turn.
_LONGER_BY = 12


@subroutine
def _sentence_edge(context: Context, row: int, token: int, step: int, most: int) -> int:
    """From the edge before `token`, the nearest edge in that direction at which a sentence ends."""
    low, high = at(context.text.first, row), at(context.text.first, row + 1)
    for _ in range(most):
        if not low < token < high or operators_before(context.source, context.text, row, token) & STOP:
            break
        token += step
    return token


@subroutine
def _note_gaps(context: Context, part: int, row: int, start: int, end: int, found: np.void) -> None:
    """`start` and `end` take in what stands in for the part's opening and its close."""
    first, last, partner = at(context.items.first, part), at(context.items.first, part + 1), context.work.partner
    lost, added = first, start
    for own in range(first, last + 1):
        # Two other numbers are a gap too, for they may be one that is cut differently, as 1,000 and 1000 are.
        if own < last and not at(context.work.strength, own - first):
            continue
        token = at(partner, own - first) if own < last else end
        if not 0 <= token - added <= own - lost + _LONGER_BY:
            found["places"] += 1
            found["moves"] += 1
            added = token
        if own > lost or token > added:
            note_gap(context, part, row, Gap(lost, own, added, token), found)
        lost, added = own + 1, token + 1


@subroutine
def _note_what_is_found(context: Context, part: int, is_whole: bool, found: np.void) -> None:
    items, metadata, first = context.items, context.metadata, at(context.items.first, part)
    for token in range(first, at(items.first, part + 1)):
        is_found = is_whole or at(context.work.strength, token - first) != 0
        content, is_formula = content_of(items, token, context.words), is_term(items, token, context.words)
        found["content"] += content
        found["terms"] += is_formula
        found["variables"] += is_formula and at(items.keys, token) & 3 != NUMBER
        found["terms_found"] += is_formula and is_found
        is_rare = content * UNIT >= RARE or at(items.letters, at(items.starts, token)) >= 0x80
        if is_found and is_rare and not is_formula and not roles_of(items, token, context.words) & FIELD:
            found["own_wording"] += weighted_information(metadata, token)
        if at(metadata.ask_start, part) <= token - first < at(metadata.ask_end, part):
            asked = at(metadata.information, token) / UNIT if is_formula else content
            is_elsewhere = not is_formula and at(context.stems, stem_of(items, token, context.words)) & UNPAIRED
            found["ask"] += asked
            found["ask_lost"] += 0.0 if is_found or is_elsewhere else asked


@subroutine
def _unpair_stray_close(context: Context, first: int, length: int) -> None:
    """A lone small word that ends the match early is more likely from the row's next sentence."""
    partner, last = context.work.partner, length - 1
    while last > 0 and at(partner, last) < 0:
        last -= 1
    is_lone = 0 < last < length - 1 and at(partner, last - 1) != at(partner, last) - 1
    if is_lone and not content_of(context.items, first + last, context.words):
        put(context.work.taken, at(partner, last), 0)
        put(context.work.strength, last, 0)
        put(partner, last, -1)


@subroutine
def _starts_sentence(context: Context, row: int, token: int) -> bool:
    """A capital shows a new sentence even where the stop has been left out."""
    if token >= at(context.text.first, row + 1):
        return True
    is_capital = operators_before(context.source, context.text, row, token) & CAPITAL != 0
    return is_capital and not is_term(context.text, token, context.words)


@subroutine
def _compare_edited(context: Context, part: int, row: int, start: int, end: int, found: np.void) -> None:
    items, text, partner = context.items, context.text, context.work.partner
    first, length = at(items.first, part), at(items.first, part + 1) - at(items.first, part)
    # Where numbers were dropped, masking them pairs the rest wrongly. Where they were changed, only masking pairs them.
    same = pair_tokens(items, part, text, start, end, at(context.metadata.is_numeric, part) != 0, context.work)
    paired = 0
    for place in range(length):
        paired += at(partner, place) >= 0
    if same < paired < length and pair_tokens(items, part, text, start, end, True, context.work) <= same:
        pair_tokens(items, part, text, start, end, False, context.work)
    _unpair_stray_close(context, first, length)
    opening, close = 0, length
    while opening < length and at(partner, opening) < 0:
        opening += 1
    while close > opening and at(partner, close - 1) < 0:
        close -= 1
    if opening == length:
        found["places"] = 1
        return
    before = _sentence_edge(context, row, at(partner, opening), -1, opening + _LONGER_BY if opening else 0)
    after = _sentence_edge(
        context, row, at(partner, close - 1) + 1, 1, length - close + _LONGER_BY if close < length else 0
    )
    left = max(min(start, before) - opening, at(text.first, row))
    right = min(max(end, after) + 2 * (length - close), at(text.first, row + 1))
    mark_stems(items, first, first + length, IN_PART, context)
    mark_stems(text, left, right, IN_WINDOW, context)
    for token in range(left, right):
        if not (start <= token < end and at(context.work.taken, token)):
            mark_stems(text, token, token + 1, UNPAIRED, context)
    _note_gaps(context, part, row, before, after, found)
    if close == length and at(context.metadata.ends_sentence, part) and not _starts_sentence(context, row, after):
        rest = survey(text, after, _sentence_edge(context, row, after, 1, _LONGER_BY), IN_PART, context)
        found["continuation"] = rest.own_content + rest.own_numbers * CONTENT / UNIT
    _note_what_is_found(context, part, False, found)
    mark_stems(items, first, first + length, 0, context)
    mark_stems(text, left, right, 0, context)


@subroutine
def _pair_whole(context: Context, part: int, start: int, end: int) -> None:
    """Pair the tokens that start at the same letter, of a part that the window spells from end to end."""
    items, text, first = context.items, context.text, at(context.items.first, part)
    token = start
    for own in range(first, at(items.first, part + 1)):
        letter = at(text.starts, start) + at(items.starts, own) - at(items.starts, first)
        while token < end and at(text.starts, token) < letter:
            token += 1
        put(context.work.partner, own - first, token)
        put(context.work.strength, own - first, token < end and at(text.starts, token) == letter)


@kernel
def compare(windows: Ints, whole: int, context: Context, differences: Records) -> None:
    """Fill in the DIFFERENCES of each window, which start at zero. The first `whole` hold their parts whole."""
    for index in range(len(windows)):
        base, found = index * WINDOW_COLUMNS, differences[index]
        part, row = at(windows, base + PART), at(windows, base + TEXT)
        start, end = at(windows, base + START), at(windows, base + END)
        if index < whole:
            _pair_whole(context, part, start, end)
        else:
            _compare_edited(context, part, row, start, end, found)
        sides = (context.items, context.metadata.operators, part, context.text, context.source, row, end)
        changed = changed_operators(*sides, context.work, index < whole, context.words)
        found["places"] += changed
        found["changed_terms"] += changed
        # No rule asks what a copy holds.
        if index < whole and changed:
            _note_what_is_found(context, at(context.metadata.stands_for, part), True, found)
