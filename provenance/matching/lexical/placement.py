"""Where a match lies in the original text, and how it stands there."""

import numpy as np

from provenance.compiled import at, inline, kernel
from provenance.core.arrays import Bytes, Ints, Records
from provenance.matching.lexical.folding import Folding
from provenance.matching.lexical.screen import END, START, TEXT, WINDOW_COLUMNS
from provenance.matching.lexical.tokens import ORIGIN_MASK, Tokens, source_end
from provenance.rows.row_text import FIELD_END

# A match is posed if it is a sentence that opens or ends its line, as a question put to a model is. It is asked if `?`
# ends it.
PLACEMENT = np.dtype([("first_byte", int), ("end_byte", int), ("is_posed", bool), ("is_asked", bool)], align=True)
_FULL_WIDTH_QUESTION_MARK_END = 0x9F


@inline
def _is_word_byte(byte: int) -> bool:
    return 97 <= (byte | 32) <= 122 or 48 <= byte <= 57


@kernel
def place(
    windows: Ints, data: Bytes, begins: Ints, ends: Ints, text: Tokens, origins: Ints, table: Folding, out: Records
) -> None:
    """Fill in the PLACEMENT of each window."""
    for index in range(len(windows)):
        base = index * WINDOW_COLUMNS
        row, last = at(windows, base + TEXT), at(windows, base + END) - 1
        start = at(origins, at(windows, base + START)) & ORIGIN_MASK
        length = at(text.starts, last + 1) - at(text.starts, last)
        end = source_end(data, at(origins, last) & ORIGIN_MASK, at(ends, row), length, table)

        before = start
        while before > at(begins, row) and at(data, before - 1) == 32:
            before -= 1
        starts_sentence = before == at(begins, row) or not (
            _is_word_byte(at(data, before - 1)) or at(data, before - 1) == 44
        )
        starts_line = before == at(begins, row) or at(data, before - 1) == 10 or at(data, before - 1) == FIELD_END
        is_last = last + 1 == at(text.first, row + 1)
        following = at(ends, row) if is_last else at(origins, last + 1) & ORIGIN_MASK
        ends_line, is_asked, is_stopped = is_last, False, False
        for position in range(end, following):
            byte = at(data, position)
            ends_line |= byte == 10 or byte == FIELD_END
            is_stopped |= byte == 46 or byte == 63
            is_asked |= byte == 63 or (byte == _FULL_WIDTH_QUESTION_MARK_END and at(data, position - 1) == 0xBC)
        out[index]["first_byte"] = start
        out[index]["end_byte"] = end
        out[index]["is_posed"] = (starts_sentence and ends_line) or (starts_line and is_stopped)
        out[index]["is_asked"] = is_asked
