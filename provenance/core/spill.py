"""Tables of hits that may be too large for memory. A large one lies in a temporary file, and is used like any other.

Its pages come into memory as they are read. Whatever reads all of it goes by `in_slices`, which lets them go again.
"""

import mmap
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from provenance.core import limits
from provenance.core.arrays import Ints
from provenance.core.errors import UnavailableError

HELD_BYTES = 8 * limits.MIB
# Each spilled table keeps a file open, so the tables of many scanned files share one of at least this size.
SHELF_BYTES = 32 * limits.MIB
SLICE_ROWS = 1 << 15
# What a table of hits takes beside its rows. Below so many rows, that and the time for each chunk outweigh them.
_TABLE_BYTES, _CHUNK_ROWS = 32 * 1024, 256
_mappings: "weakref.WeakSet[mmap.mmap]" = weakref.WeakSet()
_guard = threading.Lock()
_rows_read = 0


def _note_read(rows: int) -> None:
    """Let go of the pages that are in memory, after each slice's worth of rows from any tables."""
    global _rows_read
    with _guard:
        _rows_read += rows
        if _rows_read >= SLICE_ROWS and hasattr(mmap, "MADV_DONTNEED"):
            _rows_read = 0
            for mapping in _mappings:
                mapping.madvise(mmap.MADV_DONTNEED)


def _on_disk(tables: Iterable[pa.Table], schema: pa.Schema) -> pa.Table:
    try:
        with tempfile.TemporaryFile(prefix="provenance-assay-") as file:
            with pa.ipc.new_stream(file, schema) as writer:
                for table in tables:
                    writer.write_table(table)
            file.flush()
            mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        cause = f"so many hits cannot be kept in {tempfile.gettempdir()} ({error.strerror or error})"
        raise UnavailableError(cause, "free some space there, or set TMPDIR") from None
    with _guard:
        _mappings.add(mapping)
    return pa.ipc.open_stream(pa.py_buffer(mapping)).read_all()


def _coalesced(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """The same rows, with neighbouring tables of a few rows made into one."""
    waiting, rows = [], 0
    for table in tables:
        waiting.append(table)
        if (rows := rows + table.num_rows) >= _CHUNK_ROWS:
            yield _as_one(waiting)
            waiting, rows = [], 0
    if waiting:
        yield _as_one(waiting)


def _as_one(tables: list[pa.Table]) -> pa.Table:
    return tables[0] if len(tables) == 1 else pa.concat_tables(tables).combine_chunks()


def joined(tables: Iterable[pa.Table], empty: pa.Table) -> pa.Table:
    """The tables one after another, or `empty` if there is none."""
    remaining, held, size = _coalesced(tables), [], 0
    for table in remaining:
        held.append(table)
        if (size := size + table.nbytes) > HELD_BYTES:
            return _on_disk(chain(held, remaining), table.schema)
    return pa.concat_tables(held) if len(held) > 1 else held[0] if held else empty


def _sharing_one(tables: list[pa.Table]) -> Iterator[pa.Table]:
    filled = [table for table in tables if table.num_rows]
    if len(filled) < 2:
        yield from tables
        return
    shelf, start = joined((part for table in filled for _, part in in_slices(table)), filled[0]), 0
    for table in tables:
        yield shelf.slice(start, table.num_rows) if table.num_rows else table
        start += table.num_rows


def shelved(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """An equal table for each, so kept that however many there are, they take little memory and few open files."""
    waiting, size = list[pa.Table](), 0
    for table in tables:
        own_size = table.nbytes + _TABLE_BYTES if table.num_rows else 0
        if own_size > SHELF_BYTES:
            # It is on disk already, and not worth a copy.
            yield from _sharing_one(waiting)
            waiting, size = [], 0
        waiting.append(table)
        if (size := size + own_size) > SHELF_BYTES:
            yield from _sharing_one(waiting)
            waiting, size = [], 0
    yield from _sharing_one(waiting)


def in_slices(hits: pa.Table) -> Iterator[tuple[slice, pa.Table]]:
    """Its parts in order, each with its place. Neighbouring hits of one row are never parted."""
    start = 0
    while start < hits.num_rows:
        end = min(start + SLICE_ROWS, hits.num_rows)
        while end < hits.num_rows and hits["row"][end] == hits["row"][end - 1]:
            end += 1
        yield slice(start, end), hits.slice(start, end - start)
        _note_read(end - start)
        start = end


def filtered(hits: pa.Table, is_kept: Any) -> pa.Table:
    """The hits that a mask keeps. It may be NumPy's or Arrow's, in which a null keeps none."""
    if hits.num_rows <= SLICE_ROWS:
        return hits.filter(is_kept)
    mask = is_kept if isinstance(is_kept, np.ndarray) else is_kept.fill_null(False).to_numpy()
    if mask.all():
        return hits
    return joined((part.filter(mask[place]) for place, part in in_slices(hits) if mask[place].any()), hits.slice(0, 0))


def taken(hits: pa.Table, order: Ints) -> Iterator[tuple[slice, pa.Table]]:
    """The hits at these places, a part at a time. Arrow would first join all the chunks of each column."""
    for start in range(0, len(order), SLICE_ROWS):
        places = order[start : start + SLICE_ROWS]
        first = int(places.min())
        yield slice(start, start + len(places)), hits.slice(first, int(places.max()) + 1 - first).take(places - first)
        _note_read(len(places))
