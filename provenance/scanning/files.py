"""Scanning a list of files. Each is digested, cut into shards, and checked for having changed meanwhile."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from provenance.errors import UnavailableError
from provenance.progress import Progress
from provenance.rows.layout import Layout, layout_of
from provenance.rows.locate import DataFile
from provenance.rows.reader import SHARD_BYTES, plan_shards
from provenance.rows.streams import explaining_failures, file_state, sha256_of
from provenance.scanning.shard import Scanned, ShardScanner, ShardTask, combined, renumbered

_CHANGED = "it changed while it was being read; scan it again once it is complete"


@dataclass(frozen=True)
class FileScan:
    file: DataFile
    scanned: Scanned = field(default_factory=Scanned)
    layout: Layout | None = None
    size: int | None = None
    sha256: str | None = None

    def named(self, file: DataFile) -> "FileScan":
        return replace(self, file=file)


def _size_of(file: DataFile) -> int:
    try:
        return file_state(file.location)[0]
    except OSError:
        return 0


class FileScanner:
    def __init__(
        self, scanner: ShardScanner, progress: Progress, selection: tuple[str, ...] = (), shard_bytes: int = SHARD_BYTES
    ) -> None:
        self._scanner, self._progress, self._selection, self._shard_bytes = scanner, progress, selection, shard_bytes
        self._files, self._digests, self._shards = (ThreadPoolExecutor(scanner.workers, "read") for _ in range(3))

    def _scan_shard(self, task: ShardTask, weight: float, digest: Future[str]) -> Scanned:
        shown = 0.0

        def advance(share: float) -> None:
            nonlocal shown
            self._progress.advance((share - shown) * weight)
            shown = share

        result = self._scanner.scan(task, advance)
        advance(1)
        return result

    def _scan_file(self, file: DataFile) -> FileScan:
        result = FileScan(file)
        try:
            with explaining_failures():
                size, _ = state = file_state(file.location)
            digest = self._digests.submit(sha256_of, file.location)
            try:
                result = replace(result, size=size, layout=(layout := layout_of(file.location, file.name)))
                tasks = [
                    ShardTask(file, layout, shard, self._selection)
                    for shard in plan_shards(file, layout, size, self._shard_bytes)
                ]
                futures = [self._shards.submit(self._scan_shard, task, size / len(tasks), digest) for task in tasks]
                result = replace(result, scanned=_in_order([future.result() for future in futures]))
            finally:
                result = replace(result, sha256=digest.result())
            with explaining_failures():
                if file_state(file.location) != state:
                    raise UnavailableError(_CHANGED)
        except UnavailableError as error:
            result = replace(result, scanned=replace(result.scanned, problem=str(error)))
        return result

    def scan(self, files: Sequence[DataFile]) -> list[FileScan]:
        self._progress.begin("Scanning", sum(map(_size_of, files)))
        try:
            return list(self._files.map(self._scan_file, files))
        finally:
            for pool in (self._files, self._shards, self._digests):
                pool.shutdown(wait=False, cancel_futures=True)


def _in_order(shards: list[Scanned]) -> Scanned:
    placed, rows, lines = [], 0, 0
    for shard in shards:
        placed.append(renumbered(shard, rows, lines))
        rows, lines = rows + shard.rows, lines + shard.lines
    return combined(placed)
