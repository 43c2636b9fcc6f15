"""Where a file goes next: through the copies and the programs that read one path and write another."""

from collections.abc import Iterable
from typing import NamedTuple

from provenance.core.check import Evidence
from provenance.evidence.facts import Facts, FileRead, Transfer
from provenance.evidence.targets import is_url
from provenance.evidence.uses import PathIndex, reaches


class Stop(NamedTuple):
    """A path on a trail, and the lines that lead to it."""

    path: str
    steps: tuple[Evidence, ...] = ()


def _source_of(fact: Transfer | FileRead) -> str:
    if isinstance(fact, FileRead):
        return fact.path
    # `gpu1:~/out` is the path `~/out` on the machine that trained.
    target = fact.target or ""
    return target.partition(":")[2] if fact.kind == "storage" and not is_url(target) else ""


def trail_from(paths: Iterable[str], facts: Facts) -> list[Stop]:
    """These paths and all that is written from them, the nearest first."""
    loads: list[Transfer | FileRead] = [*facts.reads, *facts.transfers]
    by_source = PathIndex((_source_of(fact), fact) for fact in loads if fact.written_to)
    trail = [Stop(path) for path in dict.fromkeys(paths)]
    seen = {stop.path for stop in trail}
    for stop in trail:
        for source, fact in by_source.near(stop.path):
            if reaches(stop.path, source):
                trail += [Stop(path, (*stop.steps, fact.evidence)) for path in fact.written_to if path not in seen]
                seen.update(fact.written_to)
    return trail
