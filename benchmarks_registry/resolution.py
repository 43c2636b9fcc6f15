"""From the words after `--against` to the splits that a scan reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from benchmarks_registry import store, train_splits
from benchmarks_registry.entry import Entry
from benchmarks_registry.file_benchmark import as_splits
from benchmarks_registry.selectors import Selection, Wanted
from benchmarks_registry.sources import Copies, split_warnings
from benchmarks_registry.store import StoredSplit
from benchmarks_registry.sync import lacking, sync_one
from provenance.core.errors import AssayError, Problem
from provenance.core.items import BenchmarkSplit
from provenance.remote.hub import Hub


@dataclass(frozen=True)
class Resolution:
    """The splits that could be had, the benchmarks that could not, and remarks that each go with a benchmark's name."""

    splits: tuple[BenchmarkSplit, ...] = ()
    unavailable: Mapping[str, Problem] = field(default_factory=dict)
    notes: tuple[tuple[str, str], ...] = ()
    # For each benchmark, the selectors of its official train splits that this machine lacks.
    absent_train_splits: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


def _to_fetch(wanted: Wanted, held: dict[str, StoredSplit]) -> Wanted | None:
    entry = wanted.entry
    missing = frozenset(wanted.splits).difference(held)
    is_imported = any(held[name].origin == "local" for name in entry.evaluation_splits if name in held)
    if entry.path:
        return wanted if missing & wanted.named or (missing and not is_imported) else None
    # Whoever imports a copy has no network, or wants none used.
    return replace(wanted, whole=False, named=missing) if missing and not is_imported else None


def _problem_in_syncing(wanted: Wanted, hub: Hub) -> Problem | None:
    try:
        sync_one(wanted, None, hub)
    except AssayError as error:
        return error.problem
    return None


def _notes_on_tests(entry: Entry, held: dict[str, StoredSplit]) -> list[str]:
    in_use = (held[name] for name in entry.evaluation_splits if name in held)
    if all(split.test_fields == entry.fields.tests for split in in_use) or not entry.fields.tests:
        return []
    cause = "its copy was synced without its test code, so that is not searched for"
    return [str(Problem(cause, f"sync it again: {store.how_to_sync(entry.name)}"))]


def _resolved(wanted: Wanted, hub: Hub) -> Resolution:
    entry, splits, notes, problem = wanted.entry, [], [], None
    absent: tuple[str, ...] = ()
    try:
        copies = Copies(entry)
        held = copies.synced()
        if request := _to_fetch(wanted, held):
            problem = _problem_in_syncing(request, hub)
            copies = Copies(entry)
            held = copies.synced()
        official, absent = train_splits.official_rows(copies, wanted.parent)
        for name in wanted.splits:
            if split := held.get(name):
                items = store.stored_items(entry.name, split)
                items.check()
                found = BenchmarkSplit(entry.name, name, split.digest, items, split.revision, entry.gated)
                # Whoever names a train split wants its rows found, so it excuses nothing against itself.
                splits.append(found if name in entry.train_splits else replace(found, official=official))
                notes += split_warnings(entry, name, split)
            elif name in wanted.named or (request and not entry.path):
                problem = problem or lacking(entry, name)
            elif not problem:
                notes.append(str(lacking(entry, name)))
        notes += _notes_on_tests(entry, held)
    except AssayError as error:
        problem = error.problem
    unavailable = {entry.name: problem} if problem else {}
    return Resolution(tuple(splits), unavailable, tuple((entry.name, note) for note in notes), {entry.name: absent})


def resolve(selection: Selection, hub: Hub) -> Resolution:
    """The registry's splits and then the files, each in the order named. Fetches what has not been synced.

    A file's `items` raises InputError if it turns out to be broken or to have no question.
    """
    parts = [_resolved(wanted, hub) for wanted in selection.wanted]
    files = as_splits(selection.files, {wanted.entry.name for wanted in selection.wanted})
    return Resolution(
        (*(split for part in parts for split in part.splits), *files),
        {name: problem for part in parts for name, problem in part.unavailable.items()},
        tuple(note for part in parts for note in part.notes),
        {name: absent for part in parts for name, absent in part.absent_train_splits.items() if absent},
    )
