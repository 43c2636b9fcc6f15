"""The lines around each citation, so that a reader can judge it without the file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from provenance.checks.outcome import gravest_first
from provenance.core import limits
from provenance.core.check import Check, Evidence
from provenance.core.citations import EvidenceFile
from provenance.core.errors import UnavailableError
from provenance.core.secrets import MASK, clipped
from provenance.evidence.lines import blocks
from provenance.files.text import decode
from provenance.manifest.document import Document

AROUND = 2
LINE_CHARACTERS = 200
MOST_PLACES = 400
MOST_PLACES_A_CHECK = 10
# A citation that is further into its file, or into all files together, keeps only its quote.
MOST_BYTES_A_FILE = 32 * limits.MIB
MOST_BYTES = 128 * limits.MIB

# Files in which a line beside the cited one is likely to be a secret of no known shape.
_SECRET_FILE = re.compile(r"^\.env|\.env$|netrc$|secret|credential|\.pem$|\.key$", re.I)
# One line of a private key does not show what it is part of.
_KEY_LINE = re.compile(r"""[\s"']*(?=\S*[G-Z])(?=\S*[a-z])(?=\S*\d)[A-Za-z0-9+/=]{40,}(?:\\n)?["',\s]*""")
_FOLDERS = re.compile(r"""(?<![^\s"'\[{,=])(?:file://|[A-Za-z]:|~)?[/\\][^"',\]}]*[/\\]""")

Citable = EvidenceFile | Document[Any]
_FileKey = tuple[str, str]


def _clipped(text: str) -> str:
    text = text.rstrip()
    return MASK if _KEY_LINE.fullmatch(text) else clipped(text, LINE_CHARACTERS)


def _window(line: int) -> range:
    return range(max(line - AROUND, 1), line + AROUND + 1)


def _document_lines(document: Document[Any], wanted: set[int]) -> dict[int, str]:
    texts = document.text_lines[:-1] if document.text_lines[-1:] == ("",) else document.text_lines
    lines = {number: texts[number - 1][: 10 * LINE_CHARACTERS] for number in wanted if number <= len(texts)}
    if document.owner == "auditor":
        # A policy may name folders of the auditor's machine.
        lines = {number: _FOLDERS.sub("…/", text) for number, text in lines.items()}
    return {number: _clipped(text) for number, text in lines.items()}


def _file_lines(file: EvidenceFile, wanted: set[int], most_bytes: int) -> tuple[dict[int, str], int]:
    """The wanted lines within the file's first bytes, and how many bytes were read."""
    lines: dict[int, str] = {}
    read, last = 0, max(wanted)
    # The checks have already reported a file that cannot be read.
    with suppress(UnavailableError):
        for block in blocks(file):
            data = block.data.removesuffix(b"\n")
            end = block.line + data.count(b"\n")
            if here := [number for number in wanted if block.line <= number <= end and number not in lines]:
                texts = data.split(b"\n", max(here) - block.line + 1)
                for number in here:
                    # A progress bar is shown as it was last drawn.
                    drawn = texts[number - block.line].rstrip(b"\r").rpartition(b"\r")[2]
                    lines[number] = _clipped(decode(drawn[: 5 * LINE_CHARACTERS]))
            read += len(block.data)
            if end >= last or read >= most_bytes:
                break
    return lines, read


def _by_name(citable: Iterable[Citable]) -> dict[_FileKey, Citable]:
    """A name that two files share does not say which of them is cited, so neither is used."""
    named = defaultdict(list)
    for file in citable:
        if not _SECRET_FILE.search(PurePosixPath(file.name).name):
            named[file.name, file.owner].append(file)
    return {key: files[0] for key, files in named.items() if all(file == files[0] for file in files)}


def _places(checks: Sequence[Check], files: dict[_FileKey, Citable]) -> dict[_FileKey, set[int]]:
    cited = dict.fromkeys(
        ((evidence.path, str(evidence.owner)), evidence.line)
        for check in gravest_first(checks)
        # The lines beside a key's name may hold its value, in no known shape.
        if check.kind != "credential"
        for evidence in check.evidence[:MOST_PLACES_A_CHECK]
        if evidence.line and (evidence.path, evidence.owner) in files
    )
    places = defaultdict(set)
    for key, line in list(cited)[:MOST_PLACES]:
        places[key].add(line)
    return places


def _contexts(checks: Sequence[Check], files: dict[_FileKey, Citable]) -> dict[tuple[_FileKey, int], list[str]]:
    contexts, bytes_left = {}, MOST_BYTES
    for key, cited in _places(checks, files).items():
        file, wanted = files[key], {number for line in cited for number in _window(line)}
        if isinstance(file, Document):
            lines = _document_lines(file, wanted)
        elif bytes_left > 0:
            lines, read = _file_lines(file, wanted, min(MOST_BYTES_A_FILE, bytes_left))
            bytes_left -= read
        else:
            continue
        for line in cited & lines.keys():
            contexts[key, line] = [lines[number] for number in _window(line) if number in lines]
    return contexts


def with_context(checks: Sequence[Check], citable: Iterable[Citable]) -> list[Check]:
    """Only `citable` is read, each file once. Secrets in the result are still to be masked."""
    contexts = _contexts(checks, _by_name(citable))

    def filled(evidence: Evidence) -> Evidence:
        line = evidence.line or 0
        context = contexts.get(((evidence.path, evidence.owner), line))
        return (
            evidence.model_copy(update={"context": context, "context_line": _window(line)[0]}) if context else evidence
        )

    return [check.model_copy(update={"evidence": list(map(filled, check.evidence))}) for check in checks]
