"""The search for renamed solutions as a Matcher: screen, compare, judge."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from provenance.compiled import scanner_version
from provenance.core.arrays import Bytes, Ints, Records
from provenance.core.items import BenchmarkSplit
from provenance.core.matches import ITEM_PARTS, MATCHES
from provenance.matching.interface import CLEAN, CONTAMINATED, FINDING, SUSPECT
from provenance.matching.lexical.index import Index
from provenance.matching.renamed.comparing import Code, Comparison, compare, window_at
from provenance.matching.renamed.screen import find_anchors
from provenance.matching.renamed.shapes import tokens_of
from provenance.matching.renamed.solutions import LONG_TOKENS, load_solutions
from provenance.matching.settings import Settings

# With fewer of its names' uses changed, a solution is still there in its own words, for the lexical matcher to judge.
_LEAST_RENAMED = 0.1
# Textbook code is passed around token for token up to nearly this length: MBPP's LCS table of three strings has 213.
_SURE_TOKENS = 250
# A score of 1 means a copy.
_HIGHEST_SCORE = 0.99
_USUAL_ANCHORS = 256


def _judged(comparison: Comparison, length: int, settings: Settings) -> tuple[int, float]:
    """The severity and the score, for a solution of `length` tokens."""
    score = min(round(comparison.found / length, 4), _HIGHEST_SCORE)
    if comparison.renamed < _LEAST_RENAMED or comparison.found < LONG_TOKENS:
        return CLEAN, score
    is_sure = comparison.found == comparison.spanned == length >= _SURE_TOKENS
    if is_sure and score >= settings.threshold:
        return CONTAMINATED, score
    # Programs of one kind, such as two that fill a table, share much of their shape. So half as much may be missing.
    is_close = 1 - score <= (1 - min(settings.suspect_threshold, settings.threshold)) / 2
    return SUSPECT if is_close else CLEAN, score


class RenamedMatcher:
    """Finds long Python solutions by their structure. It keeps no scratch space, so it is its own searcher."""

    methods = ("structure",)
    rules = ("renamed-code",)

    def __init__(self, index: Index, splits: Sequence[BenchmarkSplit], settings: Settings) -> None:
        self._solutions, self._settings = load_solutions(index.key, splits), settings
        self.cache_key = f"{scanner_version()} {index.key} {settings}"
        # A solution has no more tokens than bytes.
        self.longest_part = int(np.diff(self._solutions.offsets).max(initial=0))

    def searcher(self) -> Self:
        """The matcher itself."""
        return self

    def _nominations(self, data: Bytes, begins: Ints, ends: Ints) -> Iterator[tuple[int, int, int, int]]:
        """A text and a position in it, with a solution and the token of it that may stand there."""
        solutions, found = self._solutions, np.empty((_USUAL_ANCHORS, 3), np.int64)
        while (count := find_anchors(data, begins, ends, solutions.prefix_filter, found)) > len(found):
            found = np.empty((count, 3), np.int64)
        for text, position, anchor in found[:count].tolist():
            first, last = solutions.anchors.searchsorted([anchor, anchor + 1])
            for solution, place in solutions.places[first:last].tolist():
                yield text, position, solution, place

    def search(self, data: Bytes, begins: Ints, ends: Ints) -> Records:
        """FINDING records for the texts `data[begins[i]:ends[i]]`, possibly several for one text and item."""
        solutions, rows = self._solutions, []
        if not len(solutions.item):
            return np.empty(0, FINDING)
        # A solution has several anchors, and one comparison does for them all.
        compared_until: dict[tuple[int, int], int] = {}
        for text, position, solution, place in self._nominations(data, begins, ends):
            if position < compared_until.get((text, solution), 0):
                continue
            tokens = tokens_of(solutions.code, *solutions.offsets[solution : solution + 2].tolist())
            window = window_at(data, int(begins[text]), position, int(ends[text]), place, len(tokens) - place)
            if comparison := compare(Code(solutions.code, tokens), window):
                compared_until[text, solution] = comparison.end
                severity, score = _judged(comparison, len(tokens), self._settings)
                if severity > CLEAN:
                    rows.append((text, solutions.item[solution], comparison.start, comparison.end, severity, score))
        findings = np.zeros(len(rows), FINDING)
        if rows:
            findings[["text", "item", "start", "end", "severity", "score"]] = rows
            findings[["match", "part", "answer_leaked"]] = MATCHES.index("reworded"), ITEM_PARTS.index("answer"), True
        return findings
