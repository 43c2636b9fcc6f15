"""Whether a row states a final answer after a match, and whether that is the item's."""

import numpy as np

from provenance.compiled import at, inline, kernel, load8, subroutine
from provenance.core.arrays import Bytes, Ints, Records
from provenance.matching.lexical.index import Metadata
from provenance.matching.lexical.keys import NUMBER
from provenance.matching.lexical.operators import Source
from provenance.matching.lexical.parts import ANSWER
from provenance.matching.lexical.screen import END, PART, TEXT, WINDOW_COLUMNS
from provenance.matching.lexical.tokens import ORIGIN_MASK, Tokens, same_letters
from provenance.rows.row_text import FIELD_END

# Both are false unless each side has a final answer.
ANSWERS = np.dtype([("is_same", bool), ("is_other", bool)])

# In tokens. A longer answer is a worked solution.
_FINAL_TOKENS = 10
# A model's answer comes after its reasoning, within this many tokens.
_REASONING = 2000
_LINE_FEED = ord("\n")
_BOXED, _ANSWER, _IS, _HASHES = (int.from_bytes(word, "little") for word in (b"boxed", b"answer", b"is", b"### "))


@inline
def _spelling(text: Tokens, token: int) -> int:
    """The letters of a short token as a number."""
    length = at(text.starts, token + 1) - at(text.starts, token)
    return load8(text.letters, at(text.starts, token)) & ~(-1 << 8 * length) if length < 8 else 0


@inline
def _is_field(data: Bytes, start: int, end: int, row_end: int) -> bool:
    return at(data, start - 1) == FIELD_END and end < row_end and at(data, end) == FIELD_END


@inline
def _ends_line(data: Bytes, start: int, end: int) -> bool:
    for position in range(start, end):  # noqa: SIM110 (numba has no generators)
        if at(data, position) in (_LINE_FEED, FIELD_END):
            return True
    return False


@subroutine
def _starts_answer(text: Tokens, source: Source, row: int, token: int) -> bool:
    """After `\\boxed`, "answer is" or `####`, or as a field of its own. At least two tokens come before it."""
    before = _spelling(text, token - 1)
    if at(text.keys, token) & 3 != NUMBER:
        return False
    if before == _BOXED or (before == _IS and _spelling(text, token - 2) == _ANSWER):
        return True
    start = at(source.origins, token) & ORIGIN_MASK
    end = start + at(text.starts, token + 1) - at(text.starts, token)
    is_marked = before == _ANSWER or (start >= 8 and load8(source.data, start - 8) >> 32 == _HASHES)
    # With words after it on its line, the number is that of a heading or a step.
    if is_marked and token + 1 < at(text.first, row + 1) and at(text.keys, token + 1) & 3 != NUMBER:
        is_marked = _ends_line(source.data, end, at(source.origins, token + 1) & ORIGIN_MASK)
    return is_marked or _is_field(source.data, start, end, at(source.ends, row))


@subroutine
def _stands_at(items: Tokens, part: int, text: Tokens, token: int, row_end: int) -> bool:
    source = at(items.starts, at(items.first, part))
    length, begin = at(items.starts, at(items.first, part + 1)) - source, at(text.starts, token)
    while token < row_end and at(text.starts, token) < begin + length:
        token += 1
    return at(text.starts, token) == begin + length and same_letters(text.letters, begin, items.letters, source, length)


@kernel
def compare_answers(
    windows: Ints, text: Tokens, source: Source, items: Tokens, metadata: Metadata, answers: Records
) -> None:
    """Fill in the ANSWERS of each window, which are false to begin with."""
    for index in range(len(windows)):
        base, is_stated, is_same = index * WINDOW_COLUMNS, False, False
        row, item = at(windows, base + TEXT), at(metadata.item, at(windows, base + PART))
        after, row_end = max(at(windows, base + END), at(text.first, row) + 2), at(text.first, row + 1)
        for part in range(at(metadata.first_part, item), at(metadata.first_part, item + 1)):
            is_answer = at(metadata.kind, part) == ANSWER or at(metadata.is_right_choice, part)
            length = at(items.first, part + 1) - at(items.first, part)
            if is_answer and 0 < length <= _FINAL_TOKENS and at(items.keys, at(items.first, part)) & 3 == NUMBER:
                for token in range(after, min(after + _REASONING, row_end)):
                    if _starts_answer(text, source, row, token):
                        is_stated, is_same = True, is_same or _stands_at(items, part, text, token, row_end)
        answers[index]["is_same"] = is_same
        answers[index]["is_other"] = is_stated and not is_same
