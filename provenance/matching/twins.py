"""The few rows of official train splits that match an item: its twins. They are found once, and cached."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from provenance.core.arrays import Ints
from provenance.core.errors import UnavailableError
from provenance.core.items import BenchmarkSplit, Item, OfficialRows
from provenance.matching.interface import Matcher, Searcher
from provenance.matching.lexical.array_cache import Arrays, cached_arrays
from provenance.rows.row_text import FIELD_END

# It bounds the memory: a row of APPS, with all its solutions, can have a megabyte.
_ROWS_A_SEARCH = 256


@dataclass(frozen=True)
class Twins:
    """An item, and the official rows in which a matcher finds it."""

    item: Item
    rows: tuple[Item, ...]


def _layouts(row: Item) -> Iterator[bytes]:
    """The row whole, and its questions and answers apart, since a matcher weighs each by what stands beside it."""
    whole = (row.passage, *row.questions, *row.choices, *row.answers, row.tests)
    for texts in (whole, row.questions, row.answers):
        yield b"".join(text.encode("utf-8", "replace") + bytes([FIELD_END]) for text in texts if text) or b" "


def _matches(searcher: Searcher, rows: Iterable[Item]) -> Iterator[tuple[int, Item]]:
    """Each item's number with each row that matches it. A weak match counts, as another formatting may be strong."""
    remaining = iter(rows)
    while batch := list(islice(remaining, _ROWS_A_SEARCH)):
        places, texts = zip(*((place, text) for place, row in enumerate(batch) for text in _layouts(row)), strict=True)
        offsets = np.cumsum([0, *map(len, texts)])
        found = searcher.search(np.frombuffer(bytearray().join(texts), np.uint8), offsets[:-1], offsets[1:])
        for item, place in sorted({(item, places[text]) for item, text in found[["item", "text"]].tolist()}):
            yield item, batch[place]


def _search(matcher: Matcher, official: OfficialRows, splits: Sequence[BenchmarkSplit], split_of: Ints) -> Arrays:
    rows: dict[int, list[tuple[Any, ...]]] = defaultdict(list)
    counts_for = [official in split.official for split in splits]
    for number, row in _matches(matcher.searcher(), official.items()):
        if counts_for[split_of[number]]:
            rows[number].append(astuple(row))
    found = []
    for place in sorted({int(split_of[number]) for number in rows}):
        numbered = enumerate(splits[place].items(), int(np.searchsorted(split_of, place)))
        found += [(number, astuple(item), rows[number]) for number, item in numbered if number in rows]
    return {"json": np.frombuffer(json.dumps(found).encode(), np.uint8)}


def _item(values: list[Any]) -> Item:
    name, questions, passage, choices, answers, tests = values
    return Item(name, tuple(questions), passage, tuple(choices), tuple(answers), tests)


def find_twins(
    matcher: Matcher, splits: Sequence[BenchmarkSplit], split_of: Ints
) -> tuple[dict[int, Twins], frozenset[str]]:
    """The twins of the items that have any, by number, and the selectors of the train splits that cannot be read."""
    twins: dict[int, Twins] = {}
    damaged = set()
    for official in dict.fromkeys(rows for split in splits for rows in split.official):
        identity = matcher.cache_key, official.digest, [official in split.official for split in splits]
        key = f"twins-{hashlib.sha256(repr(identity).encode()).hexdigest()}"
        try:
            stored = cached_arrays("indexes", key, partial(_search, matcher, official, splits, split_of))
        except UnavailableError:
            damaged.add(official.selector)
            continue
        for number, item, rows in json.loads(stored["json"].tobytes()):
            earlier = twins[number].rows if number in twins else ()
            twins[number] = Twins(_item(item), (*earlier, *map(_item, rows)))
    return twins, frozenset(damaged)
