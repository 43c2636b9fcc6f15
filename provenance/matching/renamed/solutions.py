"""The index: the answers that are long Python programs, and the anchors that lead to them."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from provenance.core.arrays import Bytes, Ints
from provenance.core.items import BenchmarkSplit
from provenance.matching.lexical.array_cache import cached_arrays
from provenance.matching.renamed.screen import ANCHOR_TOKENS, COLON, filter_of, prefixes_of
from provenance.matching.renamed.shapes import SHAPE, tokens_of

# Shorter code than this, about four lines, is often written alike by people who never saw the benchmark.
LONG_TOKENS = 30
# An anchor that more solutions of a split have is an idiom, and would nominate them all wherever it stands.
_MOST_SHARERS = 3
_STATEMENT = re.compile(r"\b(?:def|return|for|while)\b")
_FENCED = re.compile(r"^```\w*\s*\n(.*?)^```", re.S | re.M)


class Solutions(NamedTuple):
    """Solution `i` is `code[offsets[i]:offsets[i + 1]]`, and answers `item[i]`."""

    code: Bytes
    offsets: Ints
    item: Ints
    # Sorted. For each, `places` has its solution and the number of tokens before it there.
    anchors: Ints
    places: Ints
    prefix_filter: Bytes


def _program_in(answer: str) -> bytes:
    """The Python that the answer is, or has in fences. It may be the body of a function. Empty if there is none."""
    code = "\n".join(_FENCED.findall(answer)) or answer
    if _STATEMENT.search(code):
        # A solution's invalid escapes are not the user's to mend.
        with warnings.catch_warnings(action="ignore"):
            for module in (code, f"def f():\n{code}", f"def f():\n    {code}"):
                try:
                    ast.parse(module)
                except (SyntaxError, ValueError, RecursionError, MemoryError):
                    continue
                return code.encode()
    return b""


def _anchors_of(code: bytes) -> dict[int, tuple[int, list[int]]]:
    """Each anchor with its first place and its prefixes. A short solution has none."""
    shapes = tokens_of(np.frombuffer(bytearray(code), np.uint8), 0, len(code))[:, SHAPE].tolist()
    anchors: dict[int, tuple[int, list[int]]] = {}
    for place in range(len(shapes) - ANCHOR_TOKENS + 1 if len(shapes) >= LONG_TOKENS else 0):
        if place == 0 or shapes[place - 1] == COLON:
            prefixes = prefixes_of(shapes[place : place + ANCHOR_TOKENS])
            anchors.setdefault(prefixes[-1], (place, prefixes))
    return anchors


def _build(splits: Sequence[BenchmarkSplit]) -> Solutions:
    numbers, codes, items, rows, known = count(), list[bytes](), [], [], set()
    for split in splits:
        answers = (
            (number, answer) for item, number in zip(split.items(), numbers, strict=False) for answer in item.answers
        )
        programs = [(number, code, _anchors_of(code)) for number, answer in answers if (code := _program_in(answer))]
        sharers = Counter(anchor for _, _, anchors in programs for anchor in anchors)
        for number, code, anchors in programs:
            if anchors:
                # A solution that has only idioms keeps the rarest.
                most = max(_MOST_SHARERS, min(sharers[anchor] for anchor in anchors))
                for anchor, (place, prefixes) in anchors.items():
                    if sharers[anchor] <= most:
                        rows.append((anchor, len(codes), place))
                        known.update(prefixes)
                codes.append(code)
                items.append(number)
    table = np.array(sorted(rows), np.int64).reshape(-1, 3)
    return Solutions(
        code=np.frombuffer(bytearray().join(codes), np.uint8),
        offsets=np.cumsum([0, *map(len, codes)]),
        item=np.array(items, np.int64),
        anchors=table[:, 0].copy(),
        places=table[:, 1:].copy(),
        prefix_filter=filter_of(np.fromiter(known, np.int64)),
    )


def load_solutions(key: str, splits: Sequence[BenchmarkSplit]) -> Solutions:
    """The solutions of these splits, built or cached under their lexical index's key."""
    return Solutions(**cached_arrays("solutions", key, lambda: _build(splits)._asdict()))
