"""A transcript's records one at a time, from JSON Lines, one JSON document of any size, or an Inspect archive."""

import codecs
import json
import posixpath
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import zstandard

from provenance.core import limits
from provenance.core.errors import UnavailableError
from provenance.evidence.lines import BLOCK_BYTES
from provenance.files.streams import Stream, explaining_failures, open_raw, open_utf8
from provenance.files.text import decode
from provenance.files.types import COMPRESSION_SUFFIXES

_RECORD_BYTES = 32 * limits.MIB
# The keys under which formats keep their steps. Several may hold the same steps.
_STEP_LISTS = ("trajectory", "steps", "events", "history", "messages", "items", "samples")
_SUBAGENTS = "subagent_trajectories"
# A bracket that opens JSON, and not a tag such as `[warn]` or `[12:00:01]`.
_OPENS_LIST = re.compile(rb'\[\s*(?:[\[\]{"]|$)')
_ZSTANDARD = 93
_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s,:\ufeff]*")


class Record(NamedTuple):
    """One JSON value, with its position in its list and the line on which it starts."""

    position: int
    line: int | None
    data: bytes
    # It comes from a second list of steps, which may repeat the first.
    is_repeat: bool = False

    @property
    def is_plain_text(self) -> bool:
        """Whether it is a line that the harness printed among its records, such as a warning."""
        start = self.data[:200].removeprefix(codecs.BOM_UTF8).strip()
        return not start.startswith(b"{") and not _OPENS_LIST.match(start)


def stem_of(name: str) -> str:
    """The name by which a transcript's steps are cited."""
    stem, suffix = posixpath.splitext(posixpath.basename(name))
    return posixpath.splitext(stem)[0] if suffix in COMPRESSION_SUFFIXES else stem


def batches(location: str) -> Iterator[list[Record]]:
    """The records, about a block at a time. Those before a fault are yielded before it is raised."""
    batch: list[Record] = []
    size = 0
    try:
        for record in records(location):
            batch.append(record)
            if (size := size + len(record.data)) > BLOCK_BYTES:
                yield batch
                batch, size = [], 0
    except (ValueError, RecursionError, UnavailableError):
        yield batch
        raise
    yield batch


def steps_of(record: Record) -> Iterator[tuple[int | str, bool, Any]]:
    """Each step's number, whether it may repeat another, and its value. Raises ValueError if the record is no JSON."""
    value = json.loads(decode(record.data).removeprefix("\ufeff"), strict=False)
    return _steps(value, record.position, record.is_repeat)


def _steps(value: Any, position: int, is_repeat: bool) -> Iterator[tuple[int | str, bool, Any]]:
    """A record is one step, unless it holds a whole session's list of steps, or those of its subagents."""
    if not isinstance(value, dict):
        yield position, is_repeat, value
        return
    lists = [key for key in _STEP_LISTS if isinstance(value.get(key), list) and value[key]]
    subagents = value[_SUBAGENTS] if isinstance(value.get(_SUBAGENTS), list) else []
    numbers = [value[key] for key in ("step", "step_id", "step_number", "step_index", "id") if key in value]
    own = next((number for number in numbers if re.fullmatch(r"[0-9]{1,9}", str(number))), position) or 0
    is_call = any(key in value for key in ("action", "command", "tool_calls", "arguments"))
    if is_call or not lists:
        yield own, is_repeat, {key: value[key] for key in value if key not in lists and value[key] is not subagents}
    attachments = value.get("attachments")
    for order, key in enumerate(lists):
        for at, item in enumerate(value[key], 1):
            resolved = _resolved(item, attachments) if attachments and isinstance(attachments, dict) else item
            for step, repeats, node in _steps(resolved, at, is_repeat or is_call or order > 0):
                yield f"{own}.{step}" if is_call else step, repeats, node
    for at, subagent in enumerate(subagents, 1):
        yield from ((f"sub{at}.{step}", repeats, node) for step, repeats, node in _steps(subagent, 1, False))


def _resolved(value: Any, attachments: dict[str, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _resolved(item, attachments) for key, item in value.items()}
    if isinstance(value, list):
        return [_resolved(item, attachments) for item in value]
    if isinstance(value, str) and value.startswith("attachment://"):
        return attachments.get(value.removeprefix("attachment://"), value)
    return value


def records(location: str) -> Iterator[Record]:
    """Raises ValueError where a document breaks off. A line of JSON Lines is handed over whatever it holds."""
    with explaining_failures(), open_raw(location) as raw:
        if raw.read(4) == b"PK\x03\x04":
            yield from archived_samples(raw)
            return
    with open_utf8(location) as stream:
        first, rest = stream.readline(_RECORD_BYTES), stream.read(4096).strip()
    first = first.removeprefix(codecs.BOM_UTF8).strip()
    starts_document = _OPENS_LIST.match(first) or (first.startswith(b"{") and not first.endswith(b"}"))
    is_lines = bool(rest) and (not starts_document or (first.startswith(b'{"') and rest.startswith(b'{"')))
    with open_utf8(location) as stream:
        yield from _lines(stream) if is_lines and len(first) < _RECORD_BYTES - 8 else _Document(stream).records()


def _lines(stream: Stream) -> Iterator[Record]:
    line = 1
    while data := stream.readline(_RECORD_BYTES):
        if not data.isspace():
            yield Record(line, line, data)
        line += data.count(b"\n")


class _Document:
    """Walks the outer brackets itself and leaves each step to the JSON library."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._text = ""
        self._at = 0
        self._line = 1

    def _read(self, size: int) -> bool:
        data = self._stream.read(size)
        self._text, self._at = self._text[self._at :] + self._decoder.decode(data), 0
        return bool(data)

    def _advance(self, end: int) -> None:
        self._line += self._text.count("\n", self._at, end)
        self._at = end

    def _peek(self) -> str:
        while True:
            if found := _BETWEEN.match(self._text, self._at):
                self._advance(found.end())
            if self._at < len(self._text) or not self._read(limits.MIB):
                return self._text[self._at : self._at + 1]

    def _value(self) -> str | None:
        """The next value's text. None if it is a list or an object that is too large to hold."""
        while True:
            try:
                end = _DECODER.raw_decode(self._text, self._at)[1]
            except ValueError:
                held = len(self._text) - self._at
                if held > _RECORD_BYTES and self._peek() in ("[", "{"):
                    return None
                if held > _RECORD_BYTES or not self._read(max(held, limits.MIB)):
                    raise ValueError(f"its JSON breaks off at line {self._line}") from None
            else:
                text = self._text[self._at : end]
                self._advance(end)
                return text

    def records(self) -> Iterator[Record]:
        while opener := self._peek():
            if opener not in "[{":
                raise ValueError(f"line {self._line} is not JSON")
            yield from self._container(False)

    def _container(self, is_repeat: bool) -> Iterator[Record]:
        opener = self._peek()
        self._advance(self._at + 1)
        yield from self._items(is_repeat) if opener == "[" else self._members(is_repeat)
        self._advance(self._at + 1)

    def _items(self, is_repeat: bool) -> Iterator[Record]:
        position = 0
        while self._peek() != "]":
            position, line = position + 1, self._line
            if (text := self._value()) is None:
                yield from self._container(is_repeat)
            else:
                yield Record(position, line, text.encode(), is_repeat)

    def _members(self, is_repeat: bool) -> Iterator[Record]:
        others: list[str] = []
        line = self._line
        while self._peek() != "}":
            key = self._value() or '""'
            if self._peek() == "[" and key.strip('"') in _STEP_LISTS:
                yield from self._container(is_repeat)
                is_repeat = True
            elif (text := self._value()) is None:
                yield from self._container(is_repeat)
            else:
                others.append(f"{key}:{text}")
                if len(others) > 1000 or len(text) > limits.MIB:
                    yield Record(1, line, f"{{{','.join(others)}}}".encode(), is_repeat)
                    others.clear()
        if others:
            yield Record(1, line, f"{{{','.join(others)}}}".encode(), is_repeat)


def archived_samples(raw: Stream, pattern: str = r"samples/.+\.json") -> Iterator[Record]:
    """The samples of an Inspect `.eval` log, or its other members of these names. Raises UnavailableError."""
    try:
        with zipfile.ZipFile(raw) as archive:
            samples = [info for info in archive.infolist() if re.fullmatch(pattern, info.filename)]
            for position, info in enumerate(samples, 1):
                data = _member(raw, archive, info)
                if len(data) > 2 * _RECORD_BYTES:
                    raise UnavailableError(f"its {info.filename} is over {2 * _RECORD_BYTES // limits.MIB} MiB")
                yield Record(position, None, data)
    except (zipfile.BadZipFile, NotImplementedError, RuntimeError, ValueError, struct.error, zlib.error) as error:
        raise UnavailableError(f"its archive cannot be opened ({error})", "copy it again") from None


def _member(raw: Stream, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.compress_type != _ZSTANDARD:
        with archive.open(info) as member:
            return member.read(2 * _RECORD_BYTES + 1)
    # The standard library cannot read this method before Python 3.14.
    raw.seek(info.header_offset + 26)
    raw.seek(sum(struct.unpack("<HH", raw.read(4))), 1)
    packed = raw.read(min(info.compress_size, 2 * _RECORD_BYTES))
    reader: Any = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
    return bytes(reader.read(min(info.file_size, 2 * _RECORD_BYTES + 1)))
