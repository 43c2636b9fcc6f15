"""The policy's `failing_matches`: a finding of any other kind is at most suspect.

It applies to the findings themselves, before the strongest of a row and an item is picked. So a tolerated kind never
hides a failing one, and cleaning, replay and the checks all go by the same strength.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from provenance.core.arrays import Bytes, Ints, Records
from provenance.core.matches import MATCHES, Match
from provenance.matching.interface import CONTAMINATED, SUSPECT, Matcher, Searcher
from provenance.matching.matchers import ItemIndex


class _TolerantSearcher:
    def __init__(self, searcher: Searcher, tolerated: tuple[Match, ...]) -> None:
        self._searcher, self.longest_part = searcher, searcher.longest_part
        self._is_tolerated = np.array([match in tolerated for match in MATCHES])

    def search(self, data: Bytes, begins: Ints, ends: Ints) -> Records:
        found = self._searcher.search(data, begins, ends)
        found["severity"][self._is_tolerated[found["match"]] & (found["severity"] == CONTAMINATED)] = SUSPECT
        return found


@dataclass(frozen=True)
class _TolerantMatcher:
    matcher: Matcher
    tolerated: tuple[Match, ...]

    @property
    def methods(self) -> tuple[str, ...]:
        return self.matcher.methods

    @property
    def rules(self) -> tuple[str, ...]:
        return self.matcher.rules

    @property
    def cache_key(self) -> str:
        return f"{self.matcher.cache_key} tolerating {self.tolerated}"

    def searcher(self) -> Searcher:
        return _TolerantSearcher(self.matcher.searcher(), self.tolerated)


def failing_only(index: ItemIndex, failing_matches: Collection[Match]) -> ItemIndex:
    """The index with matchers that call nothing contaminated but these kinds of match."""
    if not (tolerated := tuple(match for match in MATCHES if match not in failing_matches)):
        return index
    return replace(index, matchers=[_TolerantMatcher(matcher, tolerated) for matcher in index.matchers])
