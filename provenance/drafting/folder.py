"""The submission's files: which are declarations, which are evidence, and which one a declaration means."""

import posixpath
import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

from provenance.core import limits
from provenance.core.check import Evidence
from provenance.core.citations import EvidenceFile
from provenance.core.errors import UnavailableError
from provenance.files.globs import is_glob, matches_name
from provenance.files.locate import DataFile, files_in_submission
from provenance.files.streams import explaining_failures, open_raw
from provenance.files.text import decode_file
from provenance.files.types import COMPRESSION_SUFFIXES, holds_rows, is_kind, without_compression

_LARGEST_DECLARATION = limits.MIB
_MOST_DECLARATIONS = 50
_STRUCTURED = (".json", ".yaml", ".yml", ".toml")
_WRITTEN = (".md", ".markdown", ".txt", ".rst", "")
_DECLARING = re.compile(
    r"manifest|provenance|lineage|architecture|datasheet|declaration|disclosure|attribution"
    r"|(?:data|dataset|training)[-_ ]?(?:sources?|card|statement|summary)|^sources$"
)
_DECLARING_IF_WRITTEN = re.compile(r"(?:training[-_ ]?)?data(?:sets)?")
_GENERAL = re.compile(r"readme|model[-_ ]?card")
_FOREIGN_FOLDERS = {"node_modules", "site-packages", ".venv", "venv", ".cache", "third_party", "vendor", "snapshots"}
_MODEL_FOLDERS = re.compile(r"(?:final|merged)?[-_]?(?:model|adapter|weights|final|submission|output|docs)s?")
_TRANSCRIPT = re.compile(r"trajector|transcript|rollout-|agent[-_]?(?:log|trace)")
_STATE_FILES = {"trainer_state.json", "train_results.json", "all_results.json"}


def is_general(name: str) -> bool:
    """A README or model card speaks of many things besides data."""
    return bool(_GENERAL.fullmatch(PurePosixPath(name.lower()).stem))


def _is_declaration(name: str) -> bool:
    path = PurePosixPath(name.lower())
    if path.suffix in _STRUCTURED:
        # A manifest in our own format is what is being drafted, perhaps into this very file.
        is_ours = path.stem.startswith("manifest") and path.suffix != ".json"
        return bool(_DECLARING.search(path.stem)) and not is_ours
    if is_general(name):
        # Deeper ones come with cloned repositories and downloaded data sets, and are not the submitter's words.
        return path.suffix in _WRITTEN and all(map(_MODEL_FOLDERS.fullmatch, path.parts[:-1]))
    if path.suffix in (".md", ".markdown") and _DECLARING_IF_WRITTEN.fullmatch(path.stem):
        return True
    return path.suffix in _WRITTEN and bool(_DECLARING.search(path.stem))


def _precedence(file: DataFile) -> tuple[bool, bool, int, str]:
    return is_general(file.name), not file.name.lower().endswith(_STRUCTURED), file.name.count("/"), file.name


def _evidence_kind(name: str) -> str | None:
    path = PurePosixPath(name.lower())
    if is_kind(name, "python", "shell", "notebook"):
        return "code"
    if is_kind(name, "transcript") or (_TRANSCRIPT.search(str(path)) and is_kind(name, "json", "jsonl", "text")):
        return "transcripts"
    is_text_log = is_kind(name, "text") and re.search(r"(?<![a-z])(?:logs?|stdout|stderr)(?![a-z])", str(path))
    return "logs" if is_kind(name, "log") or is_text_log or path.name in _STATE_FILES else None


def read_declaration(file: DataFile) -> str:
    """The file's text. Raises UnavailableError if it is too large or cannot be read."""
    with explaining_failures(), open_raw(file.location) as raw:
        content = raw.read(_LARGEST_DECLARATION + 1)
        if len(content) > _LARGEST_DECLARATION:
            raise UnavailableError("it is larger than 1 MiB", "copy what it declares by hand")
        return decode_file(content, "replace")


class Folder:
    """A submission's files, sorted into declarations, evidence and data."""

    def __init__(self, root: Path) -> None:
        listing = files_in_submission(".", root)
        files = [file for file in listing.files if _FOREIGN_FOLDERS.isdisjoint(file.name.split("/"))]
        declarations = sorted((file for file in files if _is_declaration(file.name)), key=_precedence)
        self.name = root.resolve().name
        self.declarations = declarations[:_MOST_DECLARATIONS]
        self.problems = [f"{name} was not read: {reason}" for name, reason in listing.problems]
        if unread := declarations[_MOST_DECLARATIONS:]:
            self.problems.append(f"{len(unread):,} more declarations were not read, from {unread[0].name} on")
        self.evidence: dict[str, list[str]] = {"logs": [], "code": [], "transcripts": []}
        self.data: list[str] = []
        self.files = {file.name: file for file in files}
        self._lines: dict[str, list[str]] = {}
        self.folders = {str(parent) for name in self.files for parent in PurePosixPath(name).parents} - {"."}
        self._by_last_part: dict[str, list[str]] = defaultdict(list)
        for file in files:
            self._by_last_part[posixpath.basename(file.name)].append(file.name)
            if kind := _evidence_kind(file.name):
                self.evidence[kind].append(file.name)
            elif holds_rows(file.name) and not _is_declaration(file.name):
                self.data.append(file.name)

    def cite(self, name: str, line: int) -> Evidence:
        """A citation that quotes a line of a declaration."""
        if name not in self._lines:
            self._lines[name] = read_declaration(self.files[name]).split("\n")
        return EvidenceFile(self.files[name].location, name).cite(line, "".join(self._lines[name][line - 1 : line]))

    def find(self, named: str, declaration: str) -> str | None:
        """The file, folder or glob that a declaration means. It may give the path on the machine that trained."""
        path = posixpath.normpath(named.strip("` ").replace("\\", "/"))
        for candidate in (path, posixpath.normpath(posixpath.join(posixpath.dirname(declaration), path))):
            if candidate in self.files or candidate in self.folders:
                return candidate
        if is_glob(path):
            return path if len(path) < 200 and any(matches_name(name, path) for name in self.files) else None
        last = posixpath.basename(path)
        alike = [name for suffix in ("", *COMPRESSION_SUFFIXES) for name in self._by_last_part.get(last + suffix, [])]
        ends = [
            name for name in alike if f"/{path}".endswith(f"/{without_compression(name)}") or f"/{path}" in f"/{name}"
        ]
        return ends[0] if len(ends) == 1 else None
