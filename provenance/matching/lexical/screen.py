"""From hashes that were found in the index to windows of text that deserve a closer look.

A window is a row of WINDOW_COLUMNS numbers. Kernels that make windows return how many there are, which may be more
than fit; the caller then gives them more room.
"""

from provenance.compiled import at, inline, kernel, prefetch, put, subroutine
from provenance.core.arrays import Bytes, Hashes, Ints, Uints
from provenance.matching.lexical import minhash
from provenance.matching.lexical.index import ANCHOR_COLUMNS, ANCHORED, LENGTH, OFFSET, SOURCE, Metadata
from provenance.matching.lexical.keys import ANCHOR_LETTERS, NUMBER, masked
from provenance.matching.lexical.markup import first_at_least
from provenance.matching.lexical.shingles import SHINGLE
from provenance.matching.lexical.sifting import RUN_ON_LETTERS
from provenance.matching.lexical.table import VALUE_BITS, VALUE_MASK, Table
from provenance.matching.lexical.tokens import Tokens, same_letters

# A window has a part, a text and a range of its tokens.
PART, TEXT, START, END = range(4)
COVERED = 4  # How many of those tokens shingles cover.
RUN = 5  # The longest covered run.
WINDOW_COLUMNS = 6
# A part's votes are its window so far. The spare column keeps them within a cache line.
_FIRST, _LAST, _TOTAL, _CURRENT, _LONGEST, _TEXT, _OPEN = range(7)
VOTE_COLUMNS = 8

# Shingles this far apart still count together, so that an item can be spread over chat turns.
_GAP = 300
# A window goes on for this many tokens beyond its shingles, to take in edited ends.
_MARGIN = 48
# A part this long counts even if it starts or ends inside a token.
_UNMISTAKABLE_LETTERS = 40
SET_SLOTS = 4096
# How many turns of a loop ahead memory is prefetched.
_AHEAD = 12
_KEYS_A_LINE = 16
# The share of a part that a window must have, in any order, to be aligned with it. Half of a short one is chance.
_RESEMBLANCE, _SHORT_RESEMBLANCE, _SHORT_TOKENS = 0.5, 0.58, 13


@inline
def _emit(windows: Ints, count: int, part: int, text: int, start: int, end: int, covered: int, run: int) -> int:
    if count < len(windows):
        base = count * WINDOW_COLUMNS
        put(windows, base + PART, part)
        put(windows, base + TEXT, text)
        put(windows, base + START, start)
        put(windows, base + END, end)
        put(windows, base + COVERED, covered)
        put(windows, base + RUN, run)
    return count + 1


@subroutine
def _close(
    votes: Ints, part: int, text: Tokens, items: Tokens, needed: Ints, run: int, windows: Ints, count: int
) -> int:
    base = part * VOTE_COLUMNS
    covered, longest, row = at(votes, base + _TOTAL), at(votes, base + _LONGEST), at(votes, base + _TEXT)
    if covered < at(needed, part) and longest < run:
        return count
    margin = min(at(items.first, part + 1) - at(items.first, part), _MARGIN)
    start = max(at(votes, base + _FIRST) - margin, at(text.first, row))
    end = min(at(votes, base + _LAST) + SHINGLE + margin, at(text.first, row + 1))
    return _emit(windows, count, part, row, start, end, covered, longest)


@inline
def _prefetch_votes(pairs: Ints, index: int, votes: Ints, needed: Ints) -> None:
    if index < len(pairs):
        prefetch(votes, (at(pairs, index) & VALUE_MASK) * VOTE_COLUMNS)
        prefetch(needed, at(pairs, index) & VALUE_MASK)


@kernel
def gather_votes(pairs: Ints, text: Tokens, items: Tokens, needed: Ints, run: int, votes: Ints, windows: Ints) -> int:
    """Windows in which a part's shingles are dense, or have a run of `run` tokens. `votes` is left as it was found."""
    count, row = 0, 0
    for index in range(len(pairs)):
        _prefetch_votes(pairs, index + _AHEAD, votes, needed)
        token, part = at(pairs, index) >> VALUE_BITS, at(pairs, index) & VALUE_MASK
        while at(text.first, row + 1) <= token:
            row += 1
        if token + SHINGLE > at(text.first, row + 1):
            continue
        base = part * VOTE_COLUMNS
        step = token - at(votes, base + _LAST)
        if not at(votes, base + _OPEN) or at(votes, base + _TEXT) != row or step > _GAP:
            if at(votes, base + _OPEN):
                count = _close(votes, part, text, items, needed, run, windows, count)
            for column in range(VOTE_COLUMNS):
                put(votes, base + column, 0)
            put(votes, base + _OPEN, 1)
            put(votes, base + _FIRST, token)
            put(votes, base + _TEXT, row)
            step = SHINGLE + 1
        current = at(votes, base + _CURRENT) + step if step <= SHINGLE else SHINGLE
        put(votes, base + _CURRENT, current)
        put(votes, base + _LONGEST, max(current, at(votes, base + _LONGEST)))
        put(votes, base + _TOTAL, at(votes, base + _TOTAL) + min(step, SHINGLE))
        put(votes, base + _LAST, token)
    for index in range(len(pairs)):
        _prefetch_votes(pairs, index + _AHEAD, votes, needed)
        part = at(pairs, index) & VALUE_MASK
        if at(votes, part * VOTE_COLUMNS + _OPEN):
            count = _close(votes, part, text, items, needed, run, windows, count)
            put(votes, part * VOTE_COLUMNS + _OPEN, 0)
    return count


@inline
def _is_edge(text: Tokens, token: int, position: int) -> bool:
    start, end = at(text.starts, token), at(text.starts, token + 1)
    return (position == start) | (position == end) | (end - start >= RUN_ON_LETTERS)


@kernel
def whole_parts(pairs: Ints, text: Tokens, items: Tokens, anchors: Uints, windows: Ints) -> int:
    """Windows that spell a part from end to end, however they are spaced."""
    count, tokens = 0, len(text.keys)
    for index in range(len(pairs)):
        if index + 2 * _AHEAD < len(pairs):
            far, near = at(pairs, index + 2 * _AHEAD), at(pairs, index + _AHEAD)
            prefetch(anchors, (far & VALUE_MASK) * ANCHOR_COLUMNS)
            prefetch(text.letters, near >> VALUE_BITS)
            prefetch(items.letters, at(anchors, (near & VALUE_MASK) * ANCHOR_COLUMNS + SOURCE))
        anchor = (at(pairs, index) & VALUE_MASK) * ANCHOR_COLUMNS
        source, length = at(anchors, anchor + SOURCE), at(anchors, anchor + LENGTH)
        begin = (at(pairs, index) >> VALUE_BITS) - at(anchors, anchor + OFFSET)
        if begin < 0 or begin + max(length, ANCHOR_LETTERS) > at(text.starts, tokens):
            continue
        if not same_letters(text.letters, begin, items.letters, source, length):
            continue
        start = first_at_least(text.starts, begin + 1, 0, tokens) - 1
        end = first_at_least(text.starts, begin + length, start, min(start + length + 1, tokens))
        row = first_at_least(text.first, start + 1, 0, len(text.first)) - 1
        has_edges = _is_edge(text, start, begin) and _is_edge(text, end - 1, begin + length)
        if end <= at(text.first, row + 1) and (has_edges or length >= _UNMISTAKABLE_LETTERS):
            count = _emit(windows, count, at(anchors, anchor + ANCHORED), row, start, end, end - start, end - start)
    return count


@subroutine
def _shared_run(text: Tokens, token: int, end: int, items: Tokens, source: int, source_end: int) -> int:
    run = 0
    while token + run < end and source + run < source_end:
        start, length = at(text.starts, token + run), at(text.starts, token + run + 1) - at(text.starts, token + run)
        if length != at(items.starts, source + run + 1) - at(items.starts, source + run):
            break
        if not same_letters(text.letters, start, items.letters, at(items.starts, source + run), length):
            break
        run += 1
    return run


@kernel
def shared_ngrams(pairs: Ints, text: Tokens, items: Tokens, size: int, reached: Ints, windows: Ints) -> int:
    """Runs of at least `size` tokens that a text shares with a part. `reached` is zero, and is left so."""
    count, row = 0, 0
    for index in range(len(pairs)):
        token, part = at(pairs, index) >> VALUE_BITS, at(pairs, index) & VALUE_MASK
        while at(text.first, row + 1) <= token:
            row += 1
        source, source_end = at(items.first, part), at(items.first, part + 1)
        while source + size <= source_end and token + size > at(reached, part * VOTE_COLUMNS):
            if at(items.keys, source) == at(text.keys, token):
                run = _shared_run(text, token, at(text.first, row + 1), items, source, source_end)
                if run >= size:
                    put(reached, part * VOTE_COLUMNS, token + run)
                    count = _emit(windows, count, part, row, token, token + run, run, run)
            source += 1
    for index in range(len(pairs)):
        put(reached, (at(pairs, index) & VALUE_MASK) * VOTE_COLUMNS, 0)
    return count


@inline
def _slot(keys: Hashes, token: int) -> int:
    return masked(at(keys, token)) >> 8 & (SET_SLOTS - 1)


@inline
def _fill_set(keys: Hashes, start: int, end: int, members: Ints) -> None:
    """The slots that hold the stamp in the last place are the set, so a new stamp empties it."""
    stamp = at(members, SET_SLOTS) + 1
    put(members, SET_SLOTS, stamp)
    for token in range(start, end):
        put(members, _slot(keys, token), stamp)


@inline
def _is_member(keys: Hashes, token: int, members: Ints) -> int:
    return int(at(members, _slot(keys, token)) == at(members, SET_SLOTS))


@subroutine
def _resembles(items: Tokens, information: Bytes, part: int, members: Ints) -> bool:
    """Whether enough of the part's information is among the members, in any order."""
    found, total, count = 0, 0, 0
    for token in range(at(items.first, part), at(items.first, part + 1)):
        value = at(information, token) if at(items.keys, token) & 3 != NUMBER else 1
        is_member = _is_member(items.keys, token, members)
        found, total, count = found + value * is_member, total + value, count + is_member
    length = at(items.first, part + 1) - at(items.first, part)
    needed = _SHORT_RESEMBLANCE if length < _SHORT_TOKENS else _RESEMBLANCE
    return found >= needed * total and count >= _RESEMBLANCE * length


@subroutine
def _densest(keys: Hashes, start: int, end: int, width: int, members: Ints) -> tuple[int, int]:
    """The stretch of at most `width` tokens with the most members, trimmed to start and end on one."""
    held, most, best = 0, -1, start
    for token in range(start, end):
        held += _is_member(keys, token, members)
        if token - width >= start:
            held -= _is_member(keys, token - width, members)
        if held > most:
            most, best = held, token + 1
    first = max(start, best - width)
    while first < best and not _is_member(keys, first, members):
        first += 1
    return first, best


@inline
def _prefetch_window(windows: Ints, base: int, text: Tokens, items: Tokens, metadata: Metadata) -> None:
    first = at(items.first, at(windows, base + PART))
    prefetch(metadata.information, first)
    for line in range(3):
        prefetch(items.keys, first + _KEYS_A_LINE * line)
        prefetch(text.keys, at(windows, base + START) + _KEYS_A_LINE * line)


@kernel
def near_duplicates(
    dense: Ints,
    text: Tokens,
    items: Tokens,
    metadata: Metadata,
    bands: Table,
    factors: Uints,
    signature: Hashes,
    members: Ints,
    found: Ints,
    windows: Ints,
) -> int:
    """Sketch each dense window, cut to the size of the part that it may hold, and ask the LSH index what it is like."""
    count = 0
    for slot in range(SET_SLOTS + 1):
        put(members, slot, 0)
    for index in range(len(dense)):
        if index + 2 * _AHEAD < len(dense):
            prefetch(items.first, at(dense, (index + 2 * _AHEAD) * WINDOW_COLUMNS + PART))
            _prefetch_window(dense, (index + _AHEAD) * WINDOW_COLUMNS, text, items, metadata)
        base = index * WINDOW_COLUMNS
        suggested, start, end = at(dense, base + PART), at(dense, base + START), at(dense, base + END)
        _fill_set(text.keys, start, end, members)
        if not _resembles(items, metadata.information, suggested, members):
            continue
        first, last = at(items.first, suggested), at(items.first, suggested + 1)
        _fill_set(items.keys, first, last, members)
        left, right = _densest(text.keys, start, end, (last - first) * 5 // 4 + 1, members)
        minhash.sketch(text, left, right, factors, signature)
        _fill_set(text.keys, start, end, members)
        neighbours = minhash.neighbours(bands, signature, suggested, found)
        for neighbour in range(neighbours):
            prefetch(items.keys, at(items.first, at(found, neighbour)))
            prefetch(metadata.information, at(items.first, at(found, neighbour)))
        for neighbour in range(neighbours):
            part = at(found, neighbour)
            if part == suggested or _resembles(items, metadata.information, part, members):
                count = _emit(windows, count, part, at(dense, base + TEXT), start, end, 0, 0)
    return count
