"""The submission's files: which are declarations, and which one a declaration means."""

import posixpath
import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

from provenance.core import limits
from provenance.core.check import Evidence
from provenance.core.citations import EvidenceFile
from provenance.core.errors import UnavailableError
from provenance.evidence.artifacts import ADAPTER_CONFIG
from provenance.evidence.folder import Folder as Tree
from provenance.files.globs import is_glob, matches_name
from provenance.files.locate import DataFile, files_in_submission
from provenance.files.streams import explaining_failures, open_raw
from provenance.files.text import decode_file
from provenance.files.types import COMPRESSION_SUFFIXES, holds_rows, is_kind, without_compression

_LARGEST_DECLARATION = limits.MIB
_MOST_DECLARATIONS = 50
# A JSON object that is shorter than this holds settings.
_SHORTEST_JSON_DATA = 20_000
_STRUCTURED = (".json", ".yaml", ".yml", ".toml")
_WRITTEN = (".md", ".markdown", ".txt", ".rst", "")
_DECLARING = re.compile(
    r"(?:data|dataset|training|model)[-_ ]?(?:manifest|lineage)|provenance"
    r"|(?:data|dataset|training)[-_ ]?(?:sources?|card|statement)|data(?:set)?[-_ ]?summary"
)
# Deeper in a folder, a file of such a name is about one run, one build of the data or someone else's package.
_DECLARING_NEAR_TOP = re.compile(
    r"manifest|lineage|^(?:model[-_ ]?)?architecture$|declaration|disclosure|attribution|^sources$"
)
_DECLARING_IF_WRITTEN = re.compile(r"(?:training[-_ ]?)?data(?:sets)?")
_BOOKKEEPING = re.compile(
    r"(?<![a-z])(?:state|results?|metrics|config|args|stats|report|history|info|summary|meta(?:data)?|manifest|vocab|tokenizer|index)\.json$",
    re.I,
)
_GENERAL = re.compile(r"readme|model[-_ ]?card|datasheet")
_FOREIGN_FOLDERS = {"node_modules", "site-packages", ".venv", "venv", ".cache", "third_party", "vendor", "snapshots"}
_MODEL_FOLDERS = re.compile(r"(?:final|merged)?[-_]?(?:model|adapter|weights|final|submission|output|docs|evidence)s?")


def is_general(name: str) -> bool:
    """A README or model card speaks of many things besides data."""
    return bool(_GENERAL.fullmatch(PurePosixPath(name.lower()).stem))


def is_structured(name: str) -> bool:
    """Whether the file is JSON, YAML or TOML."""
    return name.lower().endswith(_STRUCTURED)


def _is_declaration(name: str, wrapper: str) -> bool:
    path = PurePosixPath(name.removeprefix(wrapper).lower())
    is_near_top = all(map(_MODEL_FOLDERS.fullmatch, path.parts[:-1]))
    if path.suffix not in (*_STRUCTURED, *_WRITTEN):
        return False
    if is_general(name):
        # Deeper ones come with cloned repositories and downloaded data sets, and are not the submitter's words.
        return path.suffix in _WRITTEN and is_near_top
    if path.name == ADAPTER_CONFIG:
        return not path.parent.name.startswith("checkpoint-")
    if path.suffix in (".md", ".markdown") and _DECLARING_IF_WRITTEN.fullmatch(path.stem):
        return True
    return bool(_DECLARING.search(path.stem) or (is_near_top and _DECLARING_NEAR_TOP.search(path.stem)))


def _precedence(file: DataFile) -> tuple[bool, bool, int, str]:
    return is_general(file.name), not is_structured(file.name), file.name.count("/"), file.name


def read_declaration(file: DataFile) -> str:
    """The file's text. Raises UnavailableError if it is too large or cannot be read."""
    with explaining_failures(), open_raw(file.location) as raw:
        content = raw.read(_LARGEST_DECLARATION + 1)
        if len(content) > _LARGEST_DECLARATION:
            raise UnavailableError("it is larger than 1 MiB", "copy what it declares by hand")
        return decode_file(content, "replace")


class Folder:
    """A submission's files, sorted into declarations and data."""

    def __init__(self, root: Path) -> None:
        listing = files_in_submission(".", root)
        files = [file for file in listing.files if _FOREIGN_FOLDERS.isdisjoint(file.name.split("/"))]
        self.files = {file.name: file for file in files}
        self.tree = Tree({file.name: file.location for file in files})
        # An unpacked archive has all its files in one folder.
        self._wrapper = posixpath.commonprefix(list(self.files)).partition("/")[0] + "/"
        declaring = [file for file in files if _is_declaration(file.name, self._wrapper)]
        own = [file for file in declaring if not self.is_borrowed(file.name)]
        declarations = sorted(own, key=_precedence)
        self.name = root.resolve().name
        self.declarations = declarations[:_MOST_DECLARATIONS]
        self.problems = [f"{name} was not read: {reason}" for name, reason in listing.problems]
        if unread := declarations[_MOST_DECLARATIONS:]:
            self.problems.append(f"{len(unread):,} more declarations were not read, from {unread[0].name} on")
        self.data = {name for name in self.files if holds_rows(name) and not _BOOKKEEPING.search(name)}
        self.data -= {file.name for file in declaring}
        self._lines: dict[str, list[str]] = {}
        self.folders = self.tree.folders
        self._by_last_part: dict[str, list[str]] = defaultdict(list)
        for file in files:
            self._by_last_part[posixpath.basename(file.name)].append(file.name)

    def is_borrowed(self, name: str) -> bool:
        """Whether the file lies in a vendored tree, an installed package or a suite of unit tests."""
        tree = self.tree.borrowed_tree(name)
        return tree is not None and not self._wrapper.startswith(f"{tree}/")

    def has_rows(self, name: str) -> bool:
        """Whether the file is data, and not settings or a prompt's template."""
        text = self.tree.text(name) if is_kind(name, "json") else None
        is_short = text is not None and len(text) < _SHORTEST_JSON_DATA
        return name in self.data and not (is_short and isinstance(self.tree.document(name), dict))

    def cite(self, name: str, line: int) -> Evidence:
        """A citation that quotes a line of a short file."""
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
