"""Reading past HTML, Markdown links and escapes, to the character that they stand for."""

from provenance.compiled import at, equal_to, escaped_code_point, hex_digit, in_range, inline, subroutine
from provenance.core.arrays import Bytes, Ints, Uints
from provenance.matching.lexical.folding import Folding

SPACE, _LESS_THAN = b" <"
_INVISIBLE = 0x200B

# An attribute or a link target with more than this could hide a question, so it stays text.
_MOST_WORDS = 8
_MOST_SPACES = 2
# In bytes. They bound how far one mark makes the tokeniser look ahead.
_LONGEST_NAME = 32
_LONGEST_TAG = 400


@subroutine
def first_at_least(values: Ints | Uints, wanted: int, low: int, high: int) -> int:
    """The first place from `low` at which the sorted `values` reach `wanted`, or else `high`."""
    while low < high:
        middle = (low + high) >> 1
        if at(values, middle) < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@inline
def place_of(values: Ints | Uints, wanted: int) -> int:
    """The place of `wanted` among the sorted `values`, or -1."""
    place = first_at_least(values, wanted, 0, len(values))
    return place if place < len(values) and at(values, place) == wanted else -1


@inline
def longer_name(code: int, letter: int) -> int:
    """The `name_code` of a name with one more letter."""
    return ((code << 7) ^ (code >> 49) ^ letter) & ((1 << 56) - 1)


@inline
def _is_letter(byte: int) -> bool:
    return 97 <= (byte | 32) <= 122


@subroutine
def _named(data: Bytes, position: int, end: int, names: Ints, case_bit: int) -> tuple[int, int]:
    """Where the name at `position` ends, and its place among `names` or -1."""
    code, end = 0, min(end, position + _LONGEST_NAME)
    while position < end and (_is_letter(at(data, position)) or 48 <= at(data, position) <= 57):
        code = longer_name(code, at(data, position) | case_bit)
        position += 1
    return position, place_of(names, code)


@subroutine
def _entity(data: Bytes, start: int, end: int, table: Folding) -> tuple[int, int]:
    """From just after an ampersand. `&amp;lt;` was escaped twice, and is undone twice."""
    while True:
        position, code = start, -1
        if position + 2 < end and at(data, position) == 35:
            base = 16 if at(data, position + 1) | 32 == 120 else 10
            position += 2 if base == 16 else 1
            while position < end and 0 <= hex_digit(at(data, position)) < base and code < 0x110000:
                code = max(code, 0) * base + hex_digit(at(data, position))
                position += 1
        else:
            position, place = _named(data, position, end, table.entity_names, 0)
            code = at(table.entity_codes, place) if place >= 0 else -1
        if not 0 <= code < 0x110000 or position >= end or at(data, position) != 59:
            return start, SPACE
        if code != 38:
            return position + 1, code
        start = position + 1


@subroutine
def _end_of_trivia(data: Bytes, position: int, end: int, closer: int) -> int:
    """Where `closer` stands, if what comes before it is too short to hide anything; else -1."""
    words, spaces, before = 0, 0, SPACE
    while position < end and words <= _MOST_WORDS and spaces <= _MOST_SPACES:
        byte = at(data, position)
        if byte == closer:
            return position
        if byte >= 0x80 or byte == 38:
            break
        words += _is_letter(byte) and not _is_letter(before)
        spaces += byte <= SPACE and before != 58 and before != 59
        before, position = byte, position + 1
    return -1


@subroutine
def _tag(data: Bytes, start: int, end: int, table: Folding) -> tuple[int, int]:
    """From just after `<`. A tag with only trivial attributes goes whole; of any other, only the name goes."""
    end = min(end, start + _LONGEST_TAG)
    name_start = start + 1 if start < end and at(data, start) == 47 else start
    name_end, place = _named(data, name_start, end, table.tag_names, SPACE)
    if (
        place < 0
        or name_end >= end
        or not (at(data, name_end) <= SPACE or at(data, name_end) == 47 or at(data, name_end) == 62)
    ):
        return start, _LESS_THAN
    position = name_end
    while True:
        while position < end and (at(data, position) <= SPACE or at(data, position) == 47):
            position += 1
        if position < end and at(data, position) == 62:
            return position + 1, _INVISIBLE if at(table.tag_is_inline, place) else SPACE
        attribute = position
        while position < end and (_is_letter(at(data, position)) or at(data, position) == 45):
            position += 1
        # Without a quoted value this is mathematics, such as `a<b and c>d`.
        if position == attribute or position + 1 >= end or at(data, position) != 61:
            return start, _LESS_THAN
        quote = at(data, position + 1)
        if quote != 34 and quote != 39:
            return start, _LESS_THAN
        position = _end_of_trivia(data, position + 2, end, quote) + 1
        if position == 0:
            return name_end, SPACE


@subroutine
def _link_target(data: Bytes, start: int, end: int) -> int:
    """From just after `]`: the end of a Markdown link's `(address)`."""
    if start + 2 < end and at(data, start) == 40:
        first = at(data, start + 1)
        if first == 35 or first == 47 or (first == 104 and at(data, start + 2) == 116):
            return max(start, _end_of_trivia(data, start + 1, min(end, start + _LONGEST_TAG), 41) + 1)
    return start


@subroutine
def _escape(data: Bytes, position: int, end: int) -> tuple[int, int]:
    """From a backslash, for JSON inside a string."""
    code = escaped_code_point(data, position, end)
    if code >= 0:
        return position + (12 if code > 0xFFFF else 6), code
    after = position + 1
    if after + 2 < end and at(data, after) == 114 and at(data, after + 1) == 92:
        return after + 1, SPACE
    if after < end and at(data, after) == 33:  # LaTeX's thin space, which is no factorial.
        return after + 1, SPACE
    if after < end and at(data, after) | 32 == 110:
        after += 1
        while after + 1 < end and at(data, after) == 92 and at(data, after + 1) == 116:
            after += 2
    return after, SPACE


@subroutine
def may_start_markup(data: Bytes, position: int) -> int:
    """A bit for each byte of a block that `read_markup` could read as more than a separator, going by the next byte."""
    after, letters = position + 1, in_range(data, position + 1, 97, 122, 32)
    return (
        equal_to(data, position, 38) & (letters | equal_to(data, after, 35))
        | equal_to(data, position, 60) & (letters | equal_to(data, after, 47))
        | equal_to(data, position, 93) & equal_to(data, after, 40)
        | equal_to(data, position, 37) & equal_to(data, after, 50)
        | equal_to(data, position, 92) & letters
    )


@subroutine
def read_markup(data: Bytes, position: int, end: int, table: Folding) -> tuple[int, int]:
    """The position after the markup that starts with an ASCII mark at `position`, and the code point it stands for."""
    mark, after = at(data, position), position + 1
    if mark == 38:
        return _entity(data, after, end, table)
    if mark == 60:
        return _tag(data, after, end, table)
    if mark == 93:
        return _link_target(data, after, end), SPACE
    if mark == 37:
        is_escape = after + 1 < end and at(data, after) == 50 and hex_digit(at(data, after + 1)) >= 0
        return after + 2 if is_escape else after, SPACE
    return _escape(data, position, end) if mark == 92 else (after, mark)
