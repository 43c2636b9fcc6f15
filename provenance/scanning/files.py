"""Scanning a list of files. Each is digested, cut into shards, and checked for having changed meanwhile."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, tee

from provenance.core.errors import UnavailableError
from provenance.core.progress import Progress
from provenance.core.spill import shelved
from provenance.files.digest import Digests, digests_of
from provenance.files.locate import DataFile
from provenance.files.streams import explaining_failures, file_state, is_url
from provenance.rows.layout import Layout, layout_of
from provenance.rows.reader import SHARD_BYTES, plan_shards
from provenance.rows.token_ids import IMPLAUSIBLE, are_mostly_plausible
from provenance.scanning.executor import Executor
from provenance.scanning.result_cache import ResultCache
from provenance.scanning.scanned import Scanned, combined, renumbered, stopped_by
from provenance.scanning.semantic import small_shard_bytes
from provenance.scanning.shard import ShardTask
from provenance.scanning.side_by_side import digests_side_by_side, groups_of
from provenance.scanning.small_files import BatchTask, SmallScan, State, batches_of


@dataclass(frozen=True)
class FileScan:
    """A file, what it holds, and what it was when it was read."""

    file: DataFile
    scanned: Scanned = field(default_factory=Scanned)
    layout: Layout | None = None
    size: int | None = None
    sha256: str | None = None

    def named_as(self, file: DataFile) -> "FileScan":
        """The same scan, for another data set that has the file."""
        if file is self.file:
            return self
        return replace(self, file=replace(file, tokenizer=self.file.tokenizer))


def _states_of(files: Sequence[DataFile]) -> dict[str, State]:
    """The scan of a file that has none will say why."""
    states = {}
    for file in files:
        with suppress(OSError):
            states[file.location] = file_state(file.location)
    return states


class _Group:
    """Files whose digests are taken side by side, once the first of them is scanned."""

    def __init__(self, states: dict[str, State]) -> None:
        self.states, self._lock = states, threading.Lock()
        self._found: dict[str, Digests] | None = None

    def digests(self, location: str) -> Digests:
        with self._lock:
            if self._found is None:
                self._found = {}
                # Each is then read alone, so that only the file at fault fails.
                with suppress(UnavailableError):
                    self._found = digests_side_by_side(list(self.states))
        return self._found.get(location) or digests_of(location)


class _Reading:
    """A file as it was when reading began, and its digests, each of which is taken at most once."""

    def __init__(
        self, location: str, state: State, digests: Callable[[str], Digests], pool: ThreadPoolExecutor
    ) -> None:
        self.location, self.state, self._take_digests, self._pool = location, state, digests, pool
        self.key: Future[str] | None = None
        self._digests: Future[Digests] | None = None
        self._lock = threading.Lock()

    def digests(self) -> Future[Digests]:
        """Those of a read of their own."""
        with self._lock:
            self._digests = self._digests or self._pool.submit(self._take_digests, self.location)
            return self._digests

    def is_unchanged(self) -> bool:
        with explaining_failures():
            return file_state(self.location) == self.state


class FileScanner:
    """For one call of `scan`. A semantic scan has smaller shards than `shard_bytes`."""

    def __init__(
        self,
        executor: Executor,
        progress: Progress,
        selection: tuple[str, ...] = (),
        cache: ResultCache | None = None,
        shard_bytes: int = SHARD_BYTES,
        *,
        is_semantic: bool = False,
    ) -> None:
        self._executor, self._progress, self._selection = executor, progress, selection
        self._cache, self._shard_bytes, self._is_semantic = cache, shard_bytes, is_semantic
        self._files, self._digests, self._shards = (ThreadPoolExecutor(executor.workers, "read") for _ in range(3))
        self._groups: dict[str, _Group] = {}

    def _scan_shard(self, task: ShardTask, reading: _Reading, shards: int) -> Scanned:
        size, shown = reading.state[0], 0.0

        def advance(share: float) -> None:
            nonlocal shown
            self._progress.advance((share - shown) * size / shards)
            shown = share

        result = self._cache.get(task, size, reading.key.result()) if self._cache and reading.key else None
        if result is None:
            apart = None if task.wants_digest else reading.digests()
            result = self._executor.scan(task, advance)
            # A failure to read may pass, and a result belongs to a digest only if both are of the same bytes.
            if self._cache and not result.problem:
                digests = apart.result() if apart else result.digests
                if digests and reading.is_unchanged():
                    self._cache.put(task, size, digests, result)
        advance(1)
        return result

    def _scan_file(self, file: DataFile) -> FileScan:
        result, group = FileScan(file), self._groups.get(file.location)
        try:
            with explaining_failures():
                size, _ = state = group.states[file.location] if group else file_state(file.location)
            reading = _Reading(file.location, state, (group or self._executor).digests, self._digests)
            try:
                layout = layout_of(file.location, file.name, file.tokenizer)
                result = replace(result, size=size, layout=layout)
                shard_bytes = (
                    min(small_shard_bytes(size), self._shard_bytes) if self._is_semantic else self._shard_bytes
                )
                shards = plan_shards(file, layout, size, shard_bytes)
                if self._cache and self._cache.may_know(size):
                    reading.key = self._digests.submit(self._executor.key, file.location)
                # One read serves both ends where the file is read once from start to end.
                is_one_read = len(shards) == 1 and not (layout.is_read_by_seeking or group)
                tasks = [ShardTask(file, layout, shard, self._selection, is_one_read) for shard in shards]
                futures = [self._shards.submit(self._scan_shard, task, reading, len(tasks)) for task in tasks]
                result = replace(result, scanned=_in_order([future.result() for future in futures]))
            finally:
                result = replace(result, sha256=(result.scanned.digests or reading.digests().result()).sha256)
            if not reading.is_unchanged():
                raise UnavailableError("it changed while it was being read", "scan it again once it is complete")
            if not are_mostly_plausible(result.scanned.decoded_rows, result.scanned.implausible_rows):
                raise UnavailableError(*result.scanned.problem or IMPLAUSIBLE)
        except UnavailableError as error:
            result = replace(result, scanned=stopped_by(error, result.scanned))
        return result

    def _small_scans(self, task: BatchTask) -> list[SmallScan | None]:
        if not self._cache:
            return self._executor.scan_batch(task)
        keys = self._executor.batch_keys(task) if self._cache.may_know(task.size) else None
        if keys and (kept := self._cache.get_batch(task, keys)):
            return kept
        scans = self._executor.scan_batch(task)
        keys = keys or (self._executor.batch_keys(task) if None in scans else [None] * len(scans))
        keys = [scan.digests.blake3 if scan else key for scan, key in zip(scans, keys, strict=True)]
        self._cache.put_batch(task, keys, scans)
        return scans

    def _scan_batch(self, task: BatchTask) -> list[FileScan]:
        """The scans of those of its files that need none of their own."""
        try:
            scans = self._small_scans(task)
        except UnavailableError as error:
            return [FileScan(file, stopped_by(error, Scanned())) for file in task.files]
        done = [
            FileScan(file, scan.scanned, scan.layout, size, scan.digests.sha256)
            for file, (size, _), scan in zip(task.files, task.states, scans, strict=True)
            if scan and are_mostly_plausible(scan.scanned.decoded_rows, scan.scanned.implausible_rows)
        ]
        self._progress.advance(sum(scan.size or 0 for scan in done))
        return done

    def _group_for_hashing(self, files: Sequence[DataFile], states: dict[str, State]) -> None:
        """A file that may be known needs no SHA-256, and one that is far away is not worth a second read."""
        if not self._executor.is_local:
            return
        locations = (file.location for file in files if file.location in states and not is_url(file.location))
        sizes = {location: states[location][0] for location in locations}
        unknown = {
            location: size for location, size in sizes.items() if not (self._cache and self._cache.may_know(size))
        }
        for group in groups_of(unknown):
            self._groups |= dict.fromkeys(group, _Group({location: states[location] for location in group}))

    def scan(self, files: Sequence[DataFile]) -> list[FileScan]:
        """Each file's scan, in order. One that cannot be read has a `problem`."""
        states = _states_of(files)
        self._progress.begin("Scanning", sum(size for size, _ in states.values()))
        # A semantic search is slow enough for any file, and shows its progress within one.
        tasks = (
            BatchTask(tuple(batch), tuple(states[file.location] for file in batch), self._selection)
            for batch in (() if self._is_semantic else batches_of(files, states))
        )
        try:
            scans = dict(_kept(chain.from_iterable(self._files.map(self._scan_batch, tasks))))
            others = [file for file in files if file not in scans]
            self._group_for_hashing(others, states)
            scans.update(_kept(self._files.map(self._scan_file, others)))
            return [scans[file] for file in files]
        finally:
            for pool in (self._files, self._shards, self._digests):
                pool.shutdown(wait=False, cancel_futures=True)


def _kept(scans: Iterable[FileScan]) -> Iterator[tuple[DataFile, FileScan]]:
    """Each scan by its file, as it is kept until the run ends."""
    scans, ahead = tee(scans)
    for scan, hits in zip(scans, shelved(scan.scanned.hits for scan in ahead), strict=True):
        yield scan.file, replace(scan, scanned=replace(scan.scanned, hits=hits)) if hits.num_rows else scan


def _in_order(shards: list[Scanned]) -> Scanned:
    if len(shards) == 1:
        return shards[0]
    rows, lines = (accumulate((getattr(shard, name) for shard in shards), initial=0) for name in ("rows", "lines"))
    return combined(map(renumbered, shards, rows, lines))
