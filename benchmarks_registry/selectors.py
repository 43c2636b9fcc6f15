"""What a word after `--against` stands for."""

import difflib
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks_registry.catalog import Catalog
from benchmarks_registry.entry import Entry, name_key
from benchmarks_registry.file_benchmark import FileBenchmark, file_benchmark
from provenance.core.errors import InputError
from provenance.files.globs import is_glob


@dataclass(frozen=True)
class Wanted:
    """`whole` asks for the test and dev splits; `named` are the splits that were asked for one by one."""

    entry: Entry
    whole: bool = False
    named: frozenset[str] = frozenset()
    # The benchmark that it is drawn from, whose train splits are official for it too.
    parent: Entry | None = None

    @property
    def splits(self) -> list[str]:
        """The names of the splits that were asked for, in the entry's order."""
        implied = self.entry.evaluation_splits if self.whole else []
        return [name for name in self.entry.splits if name in self.named or name in implied]


@dataclass(frozen=True)
class Selection:
    """The registry's benchmarks and the files that were asked for."""

    wanted: list[Wanted]
    files: list[FileBenchmark]


def _split_of(entry: Entry, label: str) -> str:
    if split := entry.split_called(label):
        return split
    raise InputError(f"{entry.name} has no split {label!r}", f"choose from {', '.join(entry.splits)}")


def _unknown(selector: str, catalog: Catalog) -> InputError:
    if any(mark in selector for mark in "/\\."):
        return InputError(
            f"the benchmark {selector} does not exist", "check the path, or see `flow registry` for names"
        )
    known = {name_key(alias): entry.name for entry in catalog.entries for alias in entry.aliases}
    known |= {name_key(name): name for name in (*catalog.suites, *(entry.name for entry in catalog.entries))}
    near = difflib.get_close_matches(name_key(selector.partition(":")[0]), known, n=1)
    hint = f"did you mean {known[near[0]]}? " if near else ""
    return InputError(f"{selector!r} is not a benchmark, a suite or a file", f"{hint}`flow registry` lists the names")


def _by_name(selector: str, catalog: Catalog) -> list[tuple[Entry, str | None]]:
    """A suite wins over an alias: `math` is the suite, and `math:test` a split of the benchmark."""
    name, colon, label = selector.partition(":")
    entry = catalog.named(name)
    suite = {name_key(title): members for title, members in catalog.suites.items()}.get(name_key(name), [])
    if entry and (colon or not suite or name_key(entry.name) == name_key(name)):
        return [(entry, _split_of(entry, label) if colon else None)]
    if not colon:
        return [(member, None) for member in suite]
    return [(member, split) for member in suite if (split := member.split_called(label))]


def _by_reference(selector: str, catalog: Catalog) -> list[tuple[Entry, str | None]]:
    if found := catalog.entries_for(selector):
        return [(entry, None) for entry in found]
    reference, _, label = selector.rpartition(":")
    return [(entry, _split_of(entry, label)) for entry in catalog.entries_for(reference)]


def select(catalog: Catalog, selectors: Sequence[str], base: Path | None) -> Selection:
    """What the words stand for. Paths are relative to `base`; with none, only names are understood.

    Raises InputError for an unknown name or a missing path. Uses no network and reads no rows.
    """
    wanted: dict[str, Wanted] = {}
    files: dict[tuple[str, ...], FileBenchmark] = {}
    for selector in selectors:
        if not selector.strip():
            raise InputError("a benchmark's name is blank", "give a name, a suite or a path")
        found = _by_name(selector, catalog)
        is_path = base and (os.path.lexists(base / os.path.expanduser(selector)) or is_glob(selector))  # noqa: PTH111
        if not found and base and is_path:
            benchmark = file_benchmark(selector, base)
            files.setdefault(tuple(os.path.realpath(file.location) for file in benchmark.files), benchmark)
        elif not found and not (found := _by_reference(selector, catalog)):
            raise _unknown(selector, catalog)
        for entry, split in found:
            before = wanted.get(entry.name) or Wanted(entry, parent=catalog.named(entry.parent or ""))
            wanted[entry.name] = replace(before, named=before.named | {split}) if split else replace(before, whole=True)
    return Selection(list(wanted.values()), list(files.values()))
