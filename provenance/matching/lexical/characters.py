"""Reading one character of a text, which markup or a LaTeX command may stand for."""

from provenance.compiled import at, equal_to, in_range, inline, load8, subroutine, utf8_length
from provenance.core.arrays import Bytes
from provenance.matching.lexical.folding import FIRST_COMMAND, Folding, name_code
from provenance.matching.lexical.markup import SPACE, longer_name, may_start_markup, place_of, read_markup

_BACKSLASH, _A, _E, _Q, _Z, _OPEN_BRACE, _CLOSE_BRACE = b"\\aeqz{}"
# JSON and Python read `\frac` as a form feed and "rac". These are the letters behind the controls from the bell on.
_BELL, _TAB, _NEWLINE, _RETURN = 7, 9, 10, 13
_ESCAPE_LETTERS = int.from_bytes(b"abtnvfr", "little")
# Tabs are common before words, so they are looked at only before what is left of \times, \text, \theta, \tan,
# \triangle, \tfrac and \to.
_AFTER_TAB = tuple(int.from_bytes(pair, "little") for pair in (b"im", b"ex", b"he", b"an", b"ri", b"fr", b"o "))
_BEGIN, _END, _TAN, _TO, _NE, _NEQ = map(name_code, ("begin", "end", "tan", "to", "ne", "neq"))
# In bytes, with room for an invisible character after each letter.
_LONGEST_COMMAND = 64
_LONGEST_ENVIRONMENT = 16


@inline
def _decode(data: Bytes, position: int, end: int) -> tuple[int, int]:
    lead = at(data, position)
    if lead < 0x80:
        return position + 1, lead
    if position + 8 <= end:
        word = load8(data, position)
        if word & 0xC0E0 == 0x80C0 and word & 0x1E:
            return position + 2, (word & 0x1F) << 6 | word >> 8 & 0x3F
        if word & 0xC0C0F0 == 0x8080E0 and word & 0x200F:
            return position + 3, (word & 0x0F) << 12 | word >> 2 & 0xFC0 | word >> 16 & 0x3F
    length = utf8_length(data, position, end)
    if length == 0:
        return position + 1, SPACE
    code = lead & (0xFF >> (length + 1))
    for offset in range(1, length):
        code = code << 6 | at(data, position + offset) & 0x3F
    return position + length, code


@subroutine
def _name_at(data: Bytes, position: int, end: int, name: int, table: Folding) -> tuple[int, int]:
    """Where a command's name ends, and its code. It is read as it folds, so look-alike letters do not hide it."""
    end = min(end, position + _LONGEST_COMMAND)
    while position < end:
        after, code = _decode(data, position, end)
        place = at(table.first_step, code)
        if place >= 0 or code < SPACE:
            letter = at(table.steps, max(place, 0)) & 0xFFFFFFFF
            if not _A <= letter <= _Z:
                break
            name = longer_name(name, letter)
        position = after
    return position, name


@subroutine
def _after_environment(data: Bytes, position: int, end: int) -> int:
    if position < end and at(data, position) == _OPEN_BRACE:
        for last in range(position, min(end, position + _LONGEST_ENVIRONMENT)):
            if at(data, last) == _CLOSE_BRACE:
                return last + 1
    return position


@inline
def _may_be_eaten(data: Bytes, position: int, name: int) -> bool:
    """Whether a control character and the letters after it are more likely a command than white space and a word."""
    if at(data, position) == _NEWLINE:
        return name in (_NE, _NEQ)
    if at(data, position) != _TAB:
        return True
    if position < 2 or _TAB <= at(data, position - 1) <= _RETURN:
        return False
    # "an" and "o" are words, where they follow a word or a gap.
    low, high = min(at(data, position - 2), at(data, position - 1)), max(at(data, position - 2), at(data, position - 1))
    if name in (_TAN, _TO) and (high <= SPACE or (low | SPACE >= _A and high | SPACE <= _Z)):
        return False
    return position + 2 < len(data) and at(data, position + 1) | at(data, position + 2) << 8 in _AFTER_TAB


@subroutine
def _read_command(data: Bytes, position: int, end: int, table: Folding) -> tuple[int, int]:
    """From a backslash, or from the control character that one has become. Anything else there is read as markup."""
    lead = at(data, position)
    first_letter = 0 if lead == _BACKSLASH else _ESCAPE_LETTERS >> 8 * (lead - _BELL) & 0xFF
    after, name = _name_at(data, position + 1, end, first_letter, table)
    place = place_of(table.command_names, name)
    if place < 0 or not (lead == _BACKSLASH or _may_be_eaten(data, position, name)):
        return read_markup(data, position, end, table)
    return _after_environment(data, after, end) if name in (_BEGIN, _END) else after, FIRST_COMMAND + place


@inline
def read_character(data: Bytes, position: int, end: int, table: Folding) -> tuple[int, int]:
    """The position after the character at `position`, and its code point."""
    lead = at(data, position)
    if lead >= 0x80:
        return _decode(data, position, end)
    if lead == _BACKSLASH or (_BELL <= lead <= _RETURN and position + 1 < end and _A <= at(data, position + 1) <= _Z):
        return _read_command(data, position, end, table)
    return read_markup(data, position, end, table)


@subroutine
def _may_start_eaten_command(data: Bytes, position: int) -> int:
    after = position + 1
    found = in_range(data, position, _NEWLINE + 1, _RETURN, 0) & in_range(data, after, _A, _Z, 0)
    is_short = equal_to(data, after + 1, _Q) | ~in_range(data, after + 1, _A, _Z, 32)
    found |= equal_to(data, position, _NEWLINE) & equal_to(data, after, _E) & is_short
    tabs = equal_to(data, position, _TAB)
    if tabs:
        for pair in _AFTER_TAB:
            found |= tabs & equal_to(data, after, pair & 0xFF) & equal_to(data, after + 1, pair >> 8)
    return found


@inline
def needs_care(data: Bytes, position: int) -> int:
    """The bytes of a block that are not plain ASCII: controls, other scripts, and the start of what may be markup."""
    spaces = in_range(data, position, _TAB, _RETURN, 0)
    doubts = ~(in_range(data, position, 32, 126, 0) | spaces)
    if in_range(data, position, 37, 38, 0) | equal_to(data, position, 60) | in_range(data, position, 92, 93, 0):
        doubts |= may_start_markup(data, position)
    newlines = equal_to(data, position, _NEWLINE)
    indents = equal_to(data, position, _TAB) & spaces << 1
    if (spaces & ~newlines & ~indents) | (newlines & equal_to(data, position + 1, _E)):
        doubts |= _may_start_eaten_command(data, position)
    return doubts
