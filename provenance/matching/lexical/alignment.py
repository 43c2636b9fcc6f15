"""Confirming a window on its tokens: which of a part's tokens it holds, allowing for edits and reordering."""

from typing import NamedTuple

import numpy as np

from provenance.compiled import at, inline, kernel, put, shift_right, subroutine
from provenance.core.arrays import Bytes, Hashes, Ints, Records
from provenance.matching.lexical.index import Metadata
from provenance.matching.lexical.keys import CHARACTER, MIX, NUMBER, masked
from provenance.matching.lexical.screen import END, PART, START, WINDOW_COLUMNS
from provenance.matching.lexical.tokens import Tokens, same_letters
from provenance.matching.lexical.vocabulary import UNIT

MEASURES = np.dtype(
    [
        ("share", float),  # Of the part that was found, with shared phrases weighted down.
        ("ask_share", float),  # Of the information outside its quoted passage.
        ("found", float),  # The information in what was found.
        ("missing", float),  # The information in the rest.
        ("ngram", float),  # The information in the best exact n-gram, or -1 if there is none.
        ("edits", float),  # For each word, apart from numbers.
        ("gaps", int),  # How many places have an edit.
        ("widest_gap", int),  # The most words lost in one place.
    ]
)

# The places in a part that are tried for each token, which bounds the time that a repetitive part takes.
_TRIED = 24
# A run this long counts wherever it stands; a shorter one only among others.
_STRONG_RUN = 7
# A token between edits is paired up to this far from its neighbour in the part, and `_SLACK` further in the text.
_REACH = 4
_SLACK = 2


class Workspace(NamedTuple):
    """Scratch arrays for aligning one part with one window."""

    heads: Ints
    chain: Ints
    # For each token of the part: the text's token that it is paired with, or -1, and the length of their run.
    partner: Ints
    strength: Ints
    taken: Bytes


def workspace_for(longest_part: int, text_tokens: int) -> Workspace:
    """A workspace for parts and texts of up to so many tokens."""
    heads, chain, partner, strength = (np.empty(4 * longest_part + 16, np.int32) for _ in range(4))
    return Workspace(heads, chain, partner, strength, np.empty(text_tokens + 1, np.uint8))


@inline
def _key(keys: Hashes, token: int, exact: bool) -> int:
    return at(keys, token) if exact else masked(at(keys, token))


@inline
def _slot(keys: Hashes, token: int, exact: bool, bits: int) -> int:
    pair = _key(keys, token, exact) | _key(keys, token + 1, exact) << 32
    return shift_right((pair * MIX[0] ^ _key(keys, token + 2, exact)) * MIX[1], 64 - bits)


@subroutine
def _pair_runs(
    own: Hashes, first: int, length: int, keys: Hashes, start: int, end: int, exact: bool, work: Workspace
) -> None:
    """Walk the window, and pair each run of three or more tokens with the place in the part that gains most by it."""
    bits = 3
    while 1 << bits < 2 * length:
        bits += 1
    for slot in range(1 << bits):
        put(work.heads, slot, -1)
    for place in range(length - 1, -1, -1):
        put(work.partner, place, -1)
        put(work.strength, place, 0)
        if place + 3 <= length:
            slot = _slot(own, first + place, exact, bits)
            put(work.chain, place, at(work.heads, slot))
            put(work.heads, slot, place)
    token, expected = start, 0
    while token + 3 <= end:
        shortest = 4 if at(keys, token) & 3 == CHARACTER else 3
        place, tried, best_gain, best_place, best_run = at(work.heads, _slot(keys, token, exact, bits)), 0, 0, 0, 0
        while place >= 0 and tried < _TRIED:
            run, gain = 0, 0
            while place + run < length and token + run < end:
                if _key(own, first + place + run, exact) != _key(keys, token + run, exact):
                    break
                run += 1
            for offset in range(run if run >= shortest else 0):
                before = at(work.strength, place + offset)
                if before < run:
                    gain += 2 if before else 4
            if gain and expected <= place <= expected + _REACH:
                gain += 1
            if gain > best_gain:
                best_gain, best_place, best_run = gain, place, run
            place, tried = at(work.chain, place), tried + 1
        for offset in range(best_run):
            if best_run > at(work.strength, best_place + offset):
                put(work.partner, best_place + offset, token + offset)
                put(work.strength, best_place + offset, best_run)
        token += max(best_run, 1)
        expected = best_place + best_run if best_run else expected


@subroutine
def _drop_strays(length: int, start: int, end: int, work: Workspace) -> None:
    """Unpair the short runs outside the densest stretch: they are chance."""
    for token in range(start, end):
        put(work.taken, token, 0)
    for place in range(length):
        if at(work.partner, place) >= 0:
            put(work.taken, at(work.partner, place), 1)
    held, most, since, left, right = 0, 0, start, start, start
    for token in range(start, end):
        held += 4 if at(work.taken, token) else -1
        if held <= 0:
            held, since = 0, token + 1
        elif held > most:
            most, left, right = held, since, token + 1
    for place in range(length):
        token = at(work.partner, place)
        if (
            token >= 0
            and not left <= token < right
            and at(work.strength, place) < min(max(length // 4, 4), _STRONG_RUN)
        ):
            put(work.partner, place, -1)
            put(work.taken, token, 0)


@subroutine
def _fill_gaps(
    own: Hashes, first: int, length: int, keys: Hashes, start: int, end: int, exact: bool, work: Workspace
) -> None:
    """Pair the one or two tokens between edits, going out from each run in both directions."""
    for direction in range(1, -2, -2):
        place, neighbour = 0 if direction > 0 else length - 1, -1
        while 0 <= place < length:
            distance = (place - neighbour) * direction
            if at(work.partner, place) < 0 and neighbour >= 0 and distance <= _REACH:
                for step in range(1, distance + _SLACK + 1):
                    token = at(work.partner, neighbour) + step * direction
                    is_free = start <= token < end and not at(work.taken, token)
                    if is_free and _key(keys, token, exact) == _key(own, first + place, exact):
                        put(work.partner, place, token)
                        put(work.taken, token, 1)
                        break
            if at(work.partner, place) >= 0:
                neighbour = place
            place += direction


@subroutine
def pair_tokens(items: Tokens, part: int, text: Tokens, start: int, end: int, exact: bool, work: Workspace) -> int:
    """Fill `work.partner`, and set `work.strength` to 1 where the pair is the same letter for letter.

    Unless `exact`, two other numbers are a pair too. A collision of hashes is none. Returns how many are the same.
    """
    first = at(items.first, part)
    length, count = at(items.first, part + 1) - first, 0
    _pair_runs(items.keys, first, length, text.keys, start, end, exact, work)
    _drop_strays(length, start, end, work)
    _fill_gaps(items.keys, first, length, text.keys, start, end, exact, work)
    for place in range(length):
        token, is_same = at(work.partner, place), False
        if token >= 0:
            source, begin = at(items.starts, first + place), at(text.starts, token)
            size = at(items.starts, first + place + 1) - source
            is_same = size == at(text.starts, token + 1) - begin
            is_same = is_same and same_letters(items.letters, source, text.letters, begin, size)
            if not is_same and (exact or at(items.keys, first + place) & 3 != NUMBER):
                put(work.partner, place, -1)
        count += is_same
        put(work.strength, place, is_same)
    return count


@inline
def weighted_information(metadata: Metadata, token: int) -> float:
    """In rare words. One other item with the same phrase is a twin, not a template, and costs the phrase nothing."""
    return at(metadata.information, token) * min(at(metadata.weight, token) / 180, 1.0) / UNIT


@inline
def _word_information(items: Tokens, metadata: Metadata, token: int) -> float:
    return 0.0 if at(items.keys, token) & 3 == NUMBER else weighted_information(metadata, token)


@subroutine
def _best_ngram(items: Tokens, metadata: Metadata, first: int, length: int, size: int, work: Workspace) -> float:
    best, run, held = -1.0, 0, 0.0
    for place in range(length):
        token = first + place
        if not at(work.strength, place) or (run and at(work.partner, place) != at(work.partner, place - 1) + 1):
            run, held = 0, 0.0
        if at(work.strength, place):
            run += 1
            held += _word_information(items, metadata, token)
            if run > size:
                held -= _word_information(items, metadata, token - size)
            if run >= size:
                best = max(best, held, 0.0)
    return best


@subroutine
def _count_edits(metadata: Metadata, first: int, length: int, work: Workspace) -> tuple[int, int, int, int]:
    """Words edited, places with an edit, the widest of them, and all words.

    A move or a long insertion counts as two words at most.
    """
    edits, gaps, widest, words, lost, before = 0, 0, 0, 0, 0, -1
    for place in range(length):
        token, starts_word = at(work.partner, place), at(metadata.starts_word, first + place)
        words += starts_word
        if token < 0:
            lost += starts_word or lost == 0
            widest = max(widest, lost)
            continue
        added = 0 if before < 0 else 1 if token <= before else min(token - before - 1, 2)
        edits, gaps, lost, before = edits + max(lost, added), gaps + (lost + added > 0), 0, token
    return edits + lost, gaps + (lost > 0), widest, words


@kernel
def measure(
    windows: Ints, text: Tokens, items: Tokens, metadata: Metadata, size: int, work: Workspace, measures: Records
) -> None:
    """Fill in the MEASURES for each window, and narrow the window to the tokens that matched."""
    for index in range(len(windows)):
        base = index * WINDOW_COLUMNS
        part, start, end = at(windows, base + PART), at(windows, base + START), at(windows, base + END)
        first = at(items.first, part)
        length = at(items.first, part + 1) - first
        pair_tokens(items, part, text, start, end, at(metadata.is_numeric, part) != 0, work)
        total, shared, ask_total, ask_shared, found, missing = 0, 0, 0, 0, 0.0, 0.0
        left, right, before = end, start, -1
        for place in range(length):
            weight, token = at(metadata.weight, first + place), at(work.partner, place)
            is_ask = not at(metadata.context_start, part) <= place < at(metadata.context_end, part)
            asked = weight * at(metadata.information, first + place) if is_ask else 0
            total, ask_total = total + weight, ask_total + asked
            if token < 0:
                missing += weighted_information(metadata, first + place)
                continue
            # A jump costs its token, or text that merely uses the same short phrases would add up to a match.
            if before < 0 or 0 < token - before <= 2 * _REACH:
                shared, ask_shared = shared + weight, ask_shared + asked
            if at(work.strength, place):
                found += weighted_information(metadata, first + place)
            left, right, before = min(left, token), max(right, token + 1), token
        put(windows, base + START, min(left, right))
        put(windows, base + END, right)
        measures[index]["share"] = shared / total
        measures[index]["ask_share"] = ask_shared / ask_total if ask_total else 1.0
        measures[index]["found"] = found
        measures[index]["missing"] = missing
        measures[index]["ngram"] = _best_ngram(items, metadata, first, length, size, work)
        edits, gaps, widest, words = _count_edits(metadata, first, length, work)
        words = max(words, at(metadata.words, part), 1)
        measures[index]["edits"] = edits / words
        measures[index]["gaps"] = gaps
        measures[index]["widest_gap"] = widest
