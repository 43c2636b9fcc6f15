"""Dropping a match that is really another item of the same benchmark, which stands there whole."""

import numpy as np

from provenance.compiled import at, kernel, put
from provenance.core.arrays import Bytes, Ints, Mask
from provenance.matching.lexical.screen import END, START, TEXT

# The share of a match that must lie within its rival.
_INSIDE = 0.8


@kernel
def _mark(group: Ints, item: Ints, start: Ints, end: Ints, rank: Ints, is_explained: Bytes) -> None:
    """The matches are sorted by group, and within one by falling rank."""
    first = 0
    for match in range(len(group)):
        if at(group, match) != at(group, first):
            first = match
        rival = first
        while at(rank, rival) > at(rank, match) and not at(is_explained, match):
            inside = min(at(end, rival), at(end, match)) - max(at(start, rival), at(start, match))
            if at(item, rival) != at(item, match) and inside >= _INSIDE * (at(end, match) - at(start, match)):
                put(is_explained, match, 1)
            rival += 1


def explained_by_another(windows: Ints, is_certain: Mask, has_choices: Mask, item: Ints, benchmark: Ints) -> Mask:
    """Which matches lie within a certain match of another item.

    `is_certain` must not depend on a threshold, or lowering one could lose a hit.
    """
    # Of two items with one stem, the one whose choices are there is the one that is meant.
    rank = np.select([is_certain & has_choices, is_certain], [2, 1], 0)
    group = windows[:, TEXT] << 24 | benchmark
    order = np.lexsort((-rank, group))
    group, item, start, end, rank = np.array([group, item, windows[:, START], windows[:, END], rank]).take(order, 1)
    marked, is_explained = np.zeros(len(order), np.uint8), np.empty(len(order), bool)
    _mark(group, item, start, end, rank, marked)
    is_explained[order] = marked
    return is_explained
