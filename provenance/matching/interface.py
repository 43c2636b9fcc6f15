"""What a way of matching offers to the scan, and what it finds."""

from typing import Protocol

import numpy as np

from provenance.core.arrays import Bytes, Ints, Records

# How strong a match is. What it means for an audit is decided in checks/severity.py.
CLEAN = 0
SUSPECT = 1
CONTAMINATED = 2

# `start` and `end` are bytes of the data that was searched. `item` counts through the splits in their order, and
# `method` and `rule` are places in the matcher's `methods` and `rules`, `match` in MATCHES and `part` in ITEM_PARTS.
FINDING = np.dtype(
    [
        *[(name, np.int64) for name in ("text", "item", "start", "end", "method", "severity")],
        ("score", np.float64),
        ("answer_leaked", bool),
        *[(name, np.int8) for name in ("match", "part", "rule")],
    ]
)


class Searcher(Protocol):
    """A matcher at work on one thread. `longest_part` is the most tokens that a match can span."""

    longest_part: int

    def search(self, data: Bytes, begins: Ints, ends: Ints) -> Records:
        """FINDING records for the texts `data[begins[i]:ends[i]]`, possibly several for one text and item."""


class Matcher(Protocol):
    """A way of finding items, loaded for some benchmarks. It is shared by threads, and pickled for a cluster."""

    @property
    def methods(self) -> tuple[str, ...]:
        """What reports call its findings."""

    @property
    def rules(self) -> tuple[str, ...]:
        """The names of the rules that give its findings their severity."""

    @property
    def cache_key(self) -> str:
        """A digest of its code, its settings and the items: of all that its findings depend on but the text."""

    def searcher(self) -> Searcher:
        """A searcher with scratch space of its own."""
