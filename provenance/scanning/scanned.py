"""What a chunk, a shard or a file holds, and how those add up."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import starmap
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from provenance.core import citations
from provenance.core.citations import NO_ROW
from provenance.core.errors import NoTokenizerError, Problem, UnavailableError
from provenance.core.spill import in_slices, joined, taken
from provenance.files.digest import Digests
from provenance.rows.chunk import Chunk
from provenance.scanning.hits import HITS, best_of_each, first_of_each_severity, flags

LISTED_BAD_ROWS = 1000
NO_HITS = HITS.empty_table()
_COUNTS = ("rows", "lines", "text_bytes", "unreadable_rows", "documents", "decoded_rows", "implausible_rows")


class BadRow(NamedTuple):
    """A row that could not be read, and why."""

    row: int
    line: int | None
    reason: str
    member: str | None = None

    def within(self, member: str | None, row: int) -> "BadRow":
        """The same, as a row of the archive that has its file as this member."""
        return self._replace(row=row, member=citations.within(member, self.member) or None)


def bad_row(chunk: Chunk, index: int, reason: str) -> BadRow:
    """A row of the chunk as one that could not be read."""
    member, line = chunk.place(index)
    return BadRow(chunk.first_row + index if chunk.counted else NO_ROW, line, reason, member)


@dataclass(frozen=True)
class Scanned:
    """What a chunk, a shard or a whole file holds. `problem` says why reading stopped early."""

    rows: int = 0
    lines: int = 0
    text_bytes: int = 0
    unreadable_rows: int = 0
    bad_rows: tuple[BadRow, ...] = ()
    selected: frozenset[str] = frozenset()
    problem: Problem | None = None
    digests: Digests | None = None
    hits: pa.Table = field(default_factory=lambda: NO_HITS)
    # Of the rows: those that are each a whole member of an archive, those that were decoded from token ids, and of
    # these the ones that are not plausible text.
    documents: int = 0
    decoded_rows: int = 0
    implausible_rows: int = 0
    # Whether it holds, or may hold, token ids that were not decoded.
    lacks_tokenizer: bool = False

    def __reduce__(self) -> tuple[Callable[[], "Scanned"], tuple[()]]:
        """An empty table is slower to send from a cluster than a small file is to scan."""
        sent = {name: value for name, value in vars(self).items() if name != "hits" or value.num_rows}
        return partial(Scanned, **sent), ()


def stopped_by(error: UnavailableError, scanned: Scanned) -> Scanned:
    """What was read before the error, with its problem."""
    lacks_tokenizer = scanned.lacks_tokenizer or isinstance(error, NoTokenizerError)
    return replace(scanned, problem=error.problem, lacks_tokenizer=lacks_tokenizer)


def strongest_hits(hits: pa.Table) -> pa.Table:
    """One hit for each row and item, though two chunks may have shared a row, and excerpts for the first alone."""
    if not hits.num_rows:
        return hits
    row, item, severity, score = (hits[name].to_numpy() for name in ("row", "item", "severity", "score"))
    order = best_of_each(row, item, severity, score, flags(hits, "is_semantic"))
    over_budget, is_quoted = row[flags(hits, "is_over_budget")], first_of_each_severity(severity[order])
    if is_quoted.all() and not over_budget.size and np.array_equal(order, np.arange(hits.num_rows)):
        return hits

    def settled(place: slice, part: pa.Table) -> pa.Table:
        is_over_budget = pa.array(np.isin(part["row"].to_numpy(), over_budget))
        part = part.set_column(HITS.get_field_index("is_over_budget"), "is_over_budget", is_over_budget)
        excerpts = part["excerpt"].take(pa.array(np.arange(part.num_rows), mask=~is_quoted[place]))
        return part.set_column(HITS.get_field_index("excerpt"), "excerpt", excerpts)

    return joined(starmap(settled, taken(hits, order)), NO_HITS)


def combined(parts: Iterable[Scanned]) -> Scanned:
    """The sum of consecutive parts whose rows are already numbered through."""
    total = {name: value for name, value in vars(Scanned()).items() if name != "hits"}

    def tables() -> Iterator[pa.Table]:
        for part in parts:
            for name in _COUNTS:
                total[name] += getattr(part, name)
            for name in ("problem", "digests", "lacks_tokenizer"):
                total[name] = total[name] or getattr(part, name)
            total["bad_rows"] = (total["bad_rows"] + part.bad_rows)[:LISTED_BAD_ROWS]
            total["selected"] |= part.selected
            yield from (hits for _, hits in in_slices(part.hits))

    hits = strongest_hits(joined(tables(), NO_HITS))
    return Scanned(**total, hits=hits)


def renumbered(part: Scanned, rows: int, lines: int) -> Scanned:
    """A shard's result, given how many rows and lines come before it in its file."""
    hits = part.hits
    if hits.num_rows and rows:
        hits = hits.set_column(0, "row", pc.add(hits["row"], rows)).set_column(1, "line", pc.add(hits["line"], lines))
    bad_rows = tuple(bad._replace(row=bad.row + rows, line=bad.line and bad.line + lines) for bad in part.bad_rows)
    return replace(part, hits=hits, bad_rows=bad_rows)
