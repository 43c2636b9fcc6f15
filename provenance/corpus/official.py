"""Telling whether a fetched source is a benchmark's own training split.

It matters where the registry lacks that split, as after an import of the test split alone. Otherwise
matching/official.py knows the rows themselves, wherever they come from.
"""

from collections.abc import Sequence

from benchmarks_registry.entry import Entry
from provenance.remote.fetched import Fetched
from provenance.remote.hub import Hub


def official_benchmarks(hub: Hub, fetched: Fetched, entries: Sequence[Entry]) -> frozenset[str]:
    """The benchmarks whose own training data was fetched. Raises UnavailableError if the Hub cannot be asked.

    Anyone can put a commit into a Hub repository through a pull request, so only its owner's revision counts.
    """
    repo, revision, split_names = fetched.place, fetched.revision, fetched.split_names
    in_repo = [entry for entry in entries if entry.hub and entry.hub.repo.lower() == repo.lower()]
    own = [
        entry
        for entry in in_repo
        if all(split in entry.splits and entry.splits[split].role == "train" for split in split_names)
    ]
    pinned = {entry.hub.revision for entry in own if entry.hub}
    if not (split_names and own) or (revision not in pinned and revision != hub.snapshot(repo).revision):
        return frozenset()
    names = {entry.name for entry in own}
    return frozenset(names.union(entry.name for entry in entries if entry.parent in names))
