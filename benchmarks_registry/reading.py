"""From a benchmark's files to a stream of items with unique ids."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import Any

from benchmarks_registry.entry import Fields
from benchmarks_registry.row_items import QUESTION_NAMES, as_row, items_in, own_id, stock_instructions
from benchmarks_registry.values import Row, value_at
from provenance.core.errors import InputError, UnavailableError
from provenance.core.items import Item
from provenance.files.locate import DataFile, files_at
from provenance.files.types import data_suffix, without_compression

_FIELDS_SHOWN, _SAMPLED_ROWS = 30, 200
_BETWEEN_QUESTIONS = re.compile(r"^#{1,6} .*$|^(?:[-*+]|\d+[.)]) +|\n\s*\n", re.M)


@dataclass
class Tally:
    """What a reading has met so far."""

    rows: int = 0
    items: int = 0
    without_question: int = 0
    fields_seen: dict[str, None] = field(default_factory=dict)
    entry_fields_seen: set[str] = field(default_factory=set)


def stem_of(name: str) -> str:
    """A file's name without its folder, its suffix and any compression."""
    return PurePosixPath(without_compression(name)).stem


def data_files(pattern: str) -> list[DataFile]:
    """The files at a path that hold rows. Raises InputError if there are none, or if one cannot be opened."""
    listing = files_at(pattern)
    for name, problem in listing.problems:
        raise InputError(f"the benchmark file {name} cannot be read: {problem}")
    files = [file for file in listing.files if not file.descriptive]
    if not files:
        raise InputError(f"{pattern} holds no data file", "name the benchmark's own file or folder")
    return files


def short_names(files: Sequence[DataFile]) -> list[str]:
    """Names below the folder that all the files share."""
    shared = os.path.commonpath([PurePosixPath(file.name).parent for file in files])
    return [PurePosixPath(file.name).relative_to(shared).as_posix() for file in files]


def _id_prefixes(files: Sequence[DataFile]) -> list[str]:
    stems = [stem_of(file.name) for file in files]
    if len(set(stems)) < len(stems):
        stems = [str(PurePosixPath(name).with_name(stem)) for name, stem in zip(short_names(files), stems, strict=True)]
    return [f"{stem}/" for stem in stems] if len(files) > 1 else [""] * len(files)


def _records(file: DataFile, is_alone: bool) -> Iterator[Any]:
    """One Markdown file is a list of questions. In a folder of them, each is one."""
    from provenance.rows.reader import read_records

    for record in read_records(file):
        if is_alone and data_suffix(file.name) in (".md", ".markdown"):
            yield from filter(str.strip, _BETWEEN_QUESTIONS.split(str(record.get("text", ""))))
        else:
            yield record


def _rows(file: DataFile, tally: Tally, is_alone: bool) -> Iterator[Row]:
    try:
        for record in _records(file, is_alone):
            if isinstance(record, dict) and len(tally.fields_seen) < _FIELDS_SHOWN:
                tally.fields_seen |= dict.fromkeys(map(str, record))
            yield as_row(record)
    except UnavailableError as error:
        raise InputError(f"the benchmark file {error}") from None


def _without_instructions(rows: Iterator[Row]) -> Iterator[Row]:
    sample = list(islice(rows, _SAMPLED_ROWS))
    stock = stock_instructions(sample)
    for row in chain(sample, rows):
        yield {key: value for key, value in row.items() if not (isinstance(value, str) and (key, value) in stock)}


def _unique(wanted: str, uses: dict[str, int]) -> str:
    chosen = wanted
    while chosen in uses:
        uses[wanted] += 1
        chosen = f"{wanted}#{uses[wanted]}"
    uses[chosen] = 1
    return chosen


def read_items(
    files: Sequence[DataFile], fields: Fields, tally: Tally, keep: Callable[[DataFile, Row], bool] | None = None
) -> Iterator[Item]:
    """Raises InputError at a broken row, and at the end if there were rows and none had a question."""
    uses: dict[str, int] = {}
    expected = fields.question + fields.answer + fields.tests
    for file, prefix in zip(files, _id_prefixes(files), strict=True):
        for number, row in enumerate(_without_instructions(_rows(file, tally, len(files) == 1))):
            if keep and not keep(file, row):
                continue
            tally.rows += 1
            tally.entry_fields_seen.update(path for path in expected if value_at(row, path) is not None)
            row_id = own_id(row, fields) or f"{prefix}{number}"
            for item in items_in(row, fields):
                tally.items += 1
                tally.without_question += not item.questions
                item_id = _unique(f"{row_id}/{item.id}" if item.id else row_id, uses)
                yield replace(item, id=item_id)
    if tally.items and tally.items == tally.without_question:
        understood = ", ".join([*fields.question, *QUESTION_NAMES.split(), "formal_statement", "messages"])
        raise InputError(
            f"no row of the benchmark file {files[0].name} has a question. Its fields are: "
            f"{', '.join(tally.fields_seen) or 'none'}. Rename the question's field to one of: {understood}; "
            "or name it in a registry entry of your own"
        )
