"""What else of an item stands near a match: its choices, its answer, its passage."""

import numpy as np

from provenance.compiled import at, inline, kernel, load8, subroutine
from provenance.core.arrays import Ints, Records
from provenance.matching.lexical.alignment import Workspace, pair_tokens
from provenance.matching.lexical.index import Metadata
from provenance.matching.lexical.parts import ANSWER, CHOICE, FULL_TEXT, NAME, PASSAGE, QUESTION, SPELLING, TESTS
from provenance.matching.lexical.screen import END, PART, START, TEXT, WINDOW_COLUMNS
from provenance.matching.lexical.tokens import Tokens, same_letters

SUPPORTS = np.dtype(
    [
        ("choices", float),  # The share of the choices that are near, or -1 if the item has none.
        ("choice_information", float),
        ("answer_information", float),
        ("setting_information", float),  # In the passage or the function name.
        ("question_near", bool),
        ("leaked", bool),  # The answer is given away.
        ("list_follows", bool),  # A lettered list follows the match.
    ],
    align=True,
)

# In tokens, beyond the room that the item's other parts need.
_NEAR = 24
# A model's answer comes after its reasoning, so it is sought further on than the other parts.
_REASONING = 400
# A part this long also counts with edits, if this share of it is there.
_EDITABLE_TOKENS = 5
_EDITED_SHARE = 0.7
# An answer this short may be a bare value, and is then sought only this far.
_BARE_TOKENS = 3
_BARE_REACH = 12
_NO_SUPPORT = (FULL_TEXT, SPELLING, TESTS)
_ANSWER_WORD = int.from_bytes(b"answer", "little")


@subroutine
def _occurrences(items: Tokens, part: int, text: Tokens, start: int, end: int) -> tuple[int, int]:
    """How often the part stands whole between two tokens, and where its first occurrence ends."""
    source = at(items.starts, at(items.first, part))
    length = at(items.starts, at(items.first, part + 1)) - source
    count, first_end = 0, 0
    for token in range(start, end if length else start):
        begin = at(text.starts, token)
        if at(text.letters, begin) != at(items.letters, source) or begin + length > at(text.starts, end):
            continue
        if same_letters(text.letters, begin, items.letters, source, length):
            last = token
            while at(text.starts, last) < begin + length:
                last += 1
            if at(text.starts, last) == begin + length:
                count, first_end = count + 1, first_end if count else last
    return count, first_end


@subroutine
def _find(
    items: Tokens, metadata: Metadata, part: int, text: Tokens, start: int, end: int, work: Workspace
) -> tuple[int, int]:
    count, first_end = _occurrences(items, part, text, start, end)
    length = at(items.first, part + 1) - at(items.first, part)
    if count or length < _EDITABLE_TOKENS or end - start < _EDITED_SHARE * length:
        return count, first_end
    same = pair_tokens(items, part, text, start, end, at(metadata.is_numeric, part) != 0, work)
    for place in range(length):
        first_end = max(first_end, at(work.partner, place) + 1)
    return (1, first_end) if same >= _EDITED_SHARE * length else (0, 0)


@subroutine
def _has_answer(
    items: Tokens,
    metadata: Metadata,
    part: int,
    text: Tokens,
    left: int,
    start: int,
    end: int,
    far: int,
    row_end: int,
    work: Workspace,
) -> int:
    """A bare value turns up anywhere by chance, so it counts only just after the question or at the end of the row."""
    if at(items.first, part + 1) - at(items.first, part) > _BARE_TOKENS or metadata.distinctiveness[part] >= 1:
        return (
            _find(items, metadata, part, text, end, far, work)[0]
            or _find(items, metadata, part, text, left, start, work)[0]
        )
    count = _occurrences(items, part, text, end, min(end + _BARE_REACH, row_end))[0]
    return count or _occurrences(items, part, text, max(end, row_end - _BARE_REACH), far)[0]


@inline
def _label(text: Tokens, token: int) -> int:
    """The token's letter if it is a single one, else 0."""
    return at(text.letters, at(text.starts, token)) if at(text.starts, token + 1) - at(text.starts, token) == 1 else 0


@subroutine
def _list_follows(text: Tokens, start: int, end: int) -> bool:
    """Whether labels A, B, C or 1, 2, 3, 4 follow, the first of them at once."""
    for first in range(start, min(start + 3, end)):
        wanted, seen = _label(text, first) + 1, 1
        if wanted == 98 or wanted == 50:
            for token in range(first + 2, end):
                if _label(text, token) == wanted:
                    wanted, seen = wanted + 1, seen + 1
            if seen >= (3 if wanted > 97 else 4):
                return True
    return False


@subroutine
def _names_a_choice(text: Tokens, start: int, end: int, row_end: int) -> bool:
    """Whether a label follows the word "answer", or is all that follows the choices."""
    for token in range(start, end):
        label = _label(text, token)
        if 97 <= label <= 106 or 48 <= label <= 57:
            if token == row_end - 1 and token - start <= 1:
                return True
            for before in range(max(start, token - 2), token):
                is_long_enough = at(text.starts, before + 1) - at(text.starts, before) == 6
                is_answer = is_long_enough and load8(text.letters, at(text.starts, before)) << 16 == _ANSWER_WORD << 16
                # In "answer with a letter", the "a" is an article.
                if is_answer and (before == token - 1 or at(text.letters, at(text.starts, token - 1)) == 105):
                    return True
    return False


@kernel
def look_around(
    windows: Ints, text: Tokens, items: Tokens, metadata: Metadata, work: Workspace, supports: Records
) -> None:
    """Fill in the SUPPORTS of each window, which are zero to begin with."""
    for index in range(len(windows)):
        base, near = index * WINDOW_COLUMNS, supports[index]
        matched, start, end = at(windows, base + PART), at(windows, base + START), at(windows, base + END)
        row_start, row_end = at(text.first, at(windows, base + TEXT)), at(text.first, at(windows, base + TEXT) + 1)
        item = at(metadata.item, matched)
        first_part, end_part = at(metadata.first_part, item), at(metadata.first_part, item + 1)
        reach = _NEAR
        for part in range(first_part, end_part):
            if part != matched and at(metadata.kind, part) not in _NO_SUPPORT:
                reach += (at(items.first, part + 1) - at(items.first, part)) * 5 // 4 + 2
        left, right = max(row_start, start - reach), min(row_end, end + reach)
        far = min(row_end, right + _REASONING)
        choices, choices_found, right_found, choices_end = 0, 0, 0, end
        for part in range(first_part, end_part):
            kind, count, first_end = at(metadata.kind, part), 1, end
            if kind in _NO_SUPPORT or (kind == QUESTION and at(metadata.kind, matched) == QUESTION):
                continue
            if kind == ANSWER and part != matched:
                count = _has_answer(items, metadata, part, text, left, start, end, far, row_end, work)
            elif part != matched:
                count, first_end = _find(items, metadata, part, text, end, right, work)
                if not count:
                    count, first_end = _find(items, metadata, part, text, left, start, work)
            information = metadata.distinctiveness[part] if count else 0.0
            if kind == CHOICE:
                choices, choices_found = choices + 1, choices_found + min(count, 1)
                choices_end = max(choices_end, first_end)
                near["choice_information"] += information
                if at(metadata.is_right_choice, part):
                    right_found = max(right_found, count)
            if kind == ANSWER or at(metadata.is_right_choice, part):
                near["answer_information"] = max(near["answer_information"], information)
            if kind == ANSWER and count:
                near["leaked"] = True
            if kind == PASSAGE or kind == NAME:  # noqa: SIM109
                near["setting_information"] += information
            if kind == QUESTION and count:
                near["question_near"] = True
        near["choices"] = choices_found / choices if choices else -1
        if choices:
            near["list_follows"] = _list_follows(text, end, min(row_end, right + _NEAR))
            is_singled_out = right_found > 1 or (right_found == 1 and choices_found == 1)
            if is_singled_out or (2 * choices_found > choices and _names_a_choice(text, choices_end, far, row_end)):
                near["leaked"] = True
