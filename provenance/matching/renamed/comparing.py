"""Aligning a solution with the code around an anchor."""

import re
from collections import Counter
from contextlib import suppress
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from provenance.core.arrays import Bytes, Ints
from provenance.matching.renamed.screen import REACH
from provenance.matching.renamed.shapes import END, NAME, NUMBER, SHAPE, START, STRING, tokens_of

# Tokens are aligned in runs of at least this many, since any two programs share shorter ones.
_RUN = 5
# How many times the solution's tokens are read on each side of an anchor, to allow for insertions.
_SLACK = 1.5
_BYTES_A_TOKEN = 16
_TRIPLE_QUOTE = re.compile(b"\"\"\"|'''")


class Code(NamedTuple):
    """Tokens, and the bytes that they refer to."""

    data: Bytes
    tokens: Ints

    def runs(self) -> list[tuple[int, ...]]:
        """The shapes of the run that starts at each token."""
        shapes = self.tokens[:, SHAPE].tolist()
        return list(zip(*(shapes[offset:] for offset in range(_RUN)), strict=False))

    def value(self, token: int) -> bytes | float:
        """What a token says, whatever its quotes, its escapes or the notation of its number."""
        shape, start, end = self.tokens[token].tolist()
        text = self.data[start:end].tobytes()
        if shape == NUMBER:
            with suppress(ValueError):
                return float(text)
        return text[1:-1].replace(b"\\", b"") if shape == STRING else text


class Comparison(NamedTuple):
    """`found` of the solution's tokens stand among `spanned` of the text's, from byte `start` to `end`."""

    found: int
    spanned: int
    start: int
    end: int
    # The share of the uses of names that were found in another spelling.
    renamed: float


def window_at(data: Bytes, begin: int, position: int, end: int, before: int, after: int) -> Code:
    """The code of `data[begin:end]` that could hold so many tokens before and after an anchor."""
    start = max(begin, position - REACH - before * _BYTES_A_TOKEN)
    # The anchor is outside any docstring, so reading must start outside them too.
    quotes = list(_TRIPLE_QUOTE.finditer(data[start:position].tobytes()))
    if len(quotes) % 2:
        start += quotes[0].end()
    earlier = tokens_of(data, start, position)[::-1][: int(before * _SLACK)][::-1]
    return Code(data, np.concatenate([earlier, tokens_of(data, position, end, int(after * _SLACK))]))


def _renaming(uses: Counter[tuple[bytes | float, bytes | float]]) -> dict[bytes | float, bytes | float]:
    """The solution's names mapped one to one on the text's, the most used pairs first."""
    renaming: dict[bytes | float, bytes | float] = {}
    for (old, new), _ in uses.most_common():
        if old not in renaming and new not in renaming.values():
            renaming[old] = new
    return renaming


def compare(solution: Code, window: Code) -> Comparison | None:
    """How much of the solution the window holds under one renaming, if any of it."""
    blocks = SequenceMatcher(None, solution.runs(), window.runs(), autojunk=False).get_matching_blocks()[:-1]
    # Blocks of runs can overlap in their tokens, and each token may have one partner.
    partners: dict[int, int] = {}
    taken = -1
    for own, other, size in blocks:
        for step in range(size + _RUN - 1):
            if own + step not in partners and other + step > taken:
                partners[own + step] = taken = other + step
    if not partners:
        return None
    is_name = (solution.tokens[:, SHAPE] == NAME).tolist()
    values = {own: (solution.value(own), window.value(other)) for own, other in partners.items()}
    uses = Counter(pair for own, pair in values.items() if is_name[own])
    names = {pair: uses[pair] for pair in _renaming(uses).items()}
    found = sum(names.values()) + sum(old == new for own, (old, new) in values.items() if not is_name[own])
    renamed = sum(times for (old, new), times in names.items() if old != new) / max(sum(names.values()), 1)
    first, last = min(partners.values()), taken
    return Comparison(found, last - first + 1, int(window.tokens[first, START]), int(window.tokens[last, END]), renamed)
