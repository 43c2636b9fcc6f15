"""The lexical search as a Matcher."""

from collections.abc import Sequence

from provenance.compiled import scanner_version
from provenance.core.items import BenchmarkSplit
from provenance.matching.lexical.index import Index
from provenance.matching.lexical.rules import RULES
from provenance.matching.lexical.searcher import METHODS, Searcher
from provenance.matching.settings import Settings


class LexicalMatcher:
    """Finds items by their words: whole, by shared n-grams, and by MinHash."""

    methods = METHODS
    rules = tuple(rule.name for rule in RULES)

    def __init__(self, index: Index, splits: Sequence[BenchmarkSplit], settings: Settings) -> None:
        self._index, self._settings = index, settings
        self.cache_key = f"{scanner_version()} {index.key} {settings}"

    def searcher(self) -> Searcher:
        """A searcher with scratch space of its own."""
        return Searcher(self._index, self._settings)
