"""A piece of code under search: how its lines are cited, and where its findings go."""

import posixpath
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from provenance.core.check import Evidence
from provenance.core.citations import EvidenceFile
from provenance.core.errors import Problem
from provenance.evidence.facts import ANY_PATH, CallKind, FileKind, FileRead, OutsideCall, TargetKind, Transfer, Use
from provenance.evidence.folder import Folder
from provenance.evidence.keys import may_be_secret
from provenance.evidence.launch import KnownFrom, Launch
from provenance.evidence.ledger import Finding, Ledger
from provenance.evidence.patterns import Pattern
from provenance.evidence.references import names_benchmark
from provenance.evidence.targets import FETCHED, Target, is_known, is_local, is_url, known, local_path, locate

if TYPE_CHECKING:
    from provenance.evidence.scripts import Scripts

# Code inside code, such as Python in a heredoc in an ssh command.
_EMBEDDING = 12


@dataclass(frozen=True)
class Followed:
    """What following a script has shown: the flags that it reads, and the paths and names that it loads."""

    flags: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()
    trains: bool = False
    # The answers of models that it prints, which a shell may write to a file.
    printed: tuple[Finding, ...] = ()
    # True if it trains on data of which nothing is known, as when a library loads what its settings name.
    has_untraced_data: bool = False


@dataclass(eq=False)
class FileSearch:
    """What all the pieces of one file share."""

    file: EvidenceFile
    kind: FileKind
    known_from: KnownFrom
    ledger: Ledger
    # Both are passed in, because each language can hold and launch the others.
    readers: Mapping[FileKind, Callable[["Place"], None]]
    scripts: "Scripts"
    unparsed: str | None = None
    unread: Problem | None = None
    uninterpreted: list[Evidence] = field(default_factory=list)
    # The patterns and lines already cited as a use, which are then no mention.
    used: set[tuple[str, int | None, str | None]] = field(default_factory=set)

    @cached_property
    def launch(self) -> Launch:
        """The run of the file's own lines, where nothing else launches it."""
        return Launch(self.file.name, self.file.cite(), self.known_from)

    def note_unparsed(self, reason: str) -> None:
        """Note why the file was not fully parsed. The first reason is kept."""
        self.unparsed = self.unparsed or reason

    def whole(self, text: str) -> "Place":
        """The place for the file's whole text."""
        return Place(self, text, self.file.name, lambda line: line, self.ledger.add)

    def mention(self, pattern: Pattern, line: int | None, quote: str, step: str | None = None) -> None:
        """Cite a mention of the pattern, unless that line is cited as a use."""
        if (pattern.source, line, step) not in self.used:
            self.ledger.match(pattern, False, self.file.cite(line, quote, cite=step))

    def may_cite(self, pattern: Pattern, is_use: bool) -> bool:
        """Whether this file may cite one more use, or mention, of the pattern."""
        return not self.ledger.has_enough(pattern, is_use, self.file.name, self.file.owner)

    def is_sought(self, pattern: Pattern) -> bool:
        """Whether this file may still cite the pattern, as a use or as a mention."""
        return self.may_cite(pattern, is_use=True) or self.may_cite(pattern, is_use=False)


@dataclass(frozen=True)
class Place:
    """Methods take lines of `text`, counted from 1. `name` is the file that the text is, or is written to."""

    search: FileSearch
    text: str
    name: str
    file_line: Callable[[int], int | None]
    keep: Callable[[list[Finding]], None]
    step: str | None = None
    depth: int = 0
    # The source line to quote, where `text` is a value that the code computed.
    quote: str | None = None
    started_by: Launch | None = None
    # In a document, a forbidden pattern is only ever mentioned.
    is_prose: bool = False

    @property
    def launch(self) -> Launch:
        """The launch under which this text is run."""
        return self.started_by or self.search.launch

    @property
    def folder(self) -> Folder:
        """The submission's files."""
        return self.search.ledger.folder

    def find(self, path: str) -> str | None:
        """The shipped file that this code means by a path."""
        written = local_path(path)
        return self.folder.find(written, self.launch.folder, posixpath.dirname(self.name)) if written else None

    def showing(self, lines: list[str]) -> "Place":
        """This place, whose text is a rewriting, with the lines to quote as they were typed."""
        vars(self)["lines"] = lines
        return self

    def unreached(self) -> "Place":
        """This place as code that no run reaches."""
        return replace(self, started_by=Launch(self.name, self.search.launch.evidence, "nothing")).showing(self.lines)

    @cached_property
    def lines(self) -> list[str]:
        """The lines that are quoted."""
        return self.text.split("\n")

    @property
    def base_name(self) -> str:
        """The file's name without its folders."""
        return posixpath.basename(self.name)

    def source(self, line: int, last: int | None = None) -> str:
        """The quote for these lines, as one line."""
        lines = self.lines[line - 1 : min(last or line, line + 20)]
        return self.quote or " ".join(text[:1000].strip().removesuffix("\\").strip() for text in lines)

    def cite(self, line: int, last: int | None = None) -> Evidence:
        """The citation of these lines."""
        cited = self.search.file.cite(self.file_line(line), self.source(line, last), cite=self.step)
        # That a record shows a script being written does not show that it ran.
        is_written = self.name not in ("", self.search.file.name)
        grade = "ran" if self.search.launch.known_from == "record" and not is_written else "reached"
        return cited.model_copy(update={"grade": "present" if self.launch.known_from == "nothing" else grade})

    def inner(self, text: str, line: int, *, in_place: bool = False) -> "Place":
        """Embedded code. `in_place` says that its lines are this text's own, from `line` on."""
        if in_place:
            return replace(self, text=text, file_line=lambda at: self.file_line(line + at - 1), depth=self.depth + 1)
        return replace(self, text=text, file_line=lambda _: self.file_line(line), depth=self.depth + 1)

    def may_descend(self) -> bool:
        """Whether this text is shallow enough to be read. If not, its file is noted as unparsed."""
        if self.depth > _EMBEDDING:
            self.search.note_unparsed(f"it has code embedded more than {_EMBEDDING} levels deep")
        return self.depth <= _EMBEDDING

    def read_as(self, kind: FileKind) -> None:
        """Search the text as code of this kind, if the kind has a reader."""
        if self.may_descend() and (reader := self.search.readers.get(kind)):
            reader(self)

    def note_use(self, text: str, line: int, last: int | None = None) -> None:
        """`text` is run, or handed to something that runs."""
        for pattern in self.search.ledger.patterns:
            if pattern.find(text) is not None:
                span = range(line, min(last or line, len(self.lines)) + 1)
                shown = [at for at in span if pattern.find(self.lines[at - 1]) is not None]
                for at in shown or [line]:
                    self.cite_use(pattern, at)

    def cite_use(self, pattern: Pattern, line: int) -> None:
        """Cite a use of the pattern on this line."""
        if self.search.is_sought(pattern) and not self.is_prose:
            self.search.used.add((pattern.source, self.file_line(line), self.step))
            self.search.ledger.match(pattern, True, self.cite(line))

    def note_mentions(self) -> None:
        """Call this last: every match that was not found to be a use is a mention."""
        for pattern in self.search.ledger.patterns:
            for line, quote in pattern.lines_in(self.text):
                if not self.search.may_cite(pattern, is_use=False):
                    break
                self.search.mention(pattern, self.file_line(line), quote, self.step)

    def at(self, line: int, last: int | None = None) -> "Site":
        """The site of a call or command on these lines."""
        return Site(self, line, last)


@dataclass(frozen=True)
class Site:
    """One call, command or setting. It makes findings, which the caller keeps once it knows their use."""

    place: Place
    line: int
    last: int | None = None

    @cached_property
    def evidence(self) -> Evidence:
        """The citation of this site."""
        return self.place.cite(self.line, self.last)

    def transfer(
        self, target: Target | None, direction: Literal["download", "upload"] = "download", **fields: Any
    ) -> list[Finding]:
        """The finding of a transfer, or none without a target. `fields` that are not empty override the target's."""
        if target is None:
            return []
        named = {"revision": target.revision, "files": target.files, "config": target.config, "splits": target.splits}
        named |= {name: value for name, value in fields.items() if value}
        destination = local_path(str(named.pop("destination", "")))
        fact = Transfer(direction, target.kind, target.name, self.evidence, destination=destination)
        finding = Finding(fact, launches={self.place.launch})
        finding.change(**named)
        if destination:
            finding.write_to(destination)
        return [finding]

    def read(self, text: str, use: Use = "unknown", *, is_model: bool = False) -> list[Finding]:
        """A local path, or a URL where a reader takes one."""
        if is_url(text):
            return self.transfer(locate(text), use=use)
        path, is_glob = local_path(text), "*" in text and is_known(text)
        return [self._finding(FileRead(path, use, self.evidence, is_model, is_glob=is_glob))] if path else []

    def unknown_read(self, use: Use = "unknown") -> Finding:
        """A read of data whose name cannot be worked out."""
        return self._finding(FileRead(ANY_PATH, use, self.evidence))

    def literal(self, text: str) -> Finding:
        """Text that stands here in the code."""
        return self._finding(FileRead(self.evidence.path, "unknown", self.evidence, literal=text))

    def _finding(self, read: FileRead) -> Finding:
        return Finding(read, launches={self.place.launch})

    def load(self, kind: TargetKind, text: str, use: Use = "unknown", **fields: Any) -> list[Finding]:
        """A name that may be a Hub id, a path or a URL."""
        if FETCHED in text or not text:
            return []
        if is_url(text) or is_local(text, self.place.folder.folders):
            return self.read(text, use, is_model=kind == "model")
        findings = self.transfer(Target(kind, known(text)), use=use, **fields)
        findings[0].may_be_local = True
        return findings

    def call(self, kind: CallKind, name: str | None = None, **fields: Any) -> Finding:
        """The finding of an outside call."""
        return Finding(OutsideCall(kind, self.evidence, name, **fields), launches={self.place.launch})

    def note_call(self, kind: CallKind, name: str | None = None, **fields: Any) -> None:
        """Keep an outside call whose result need not be followed."""
        self.place.search.ledger.add([self.call(kind, name, **fields)])

    def names_benchmark(self, reference: str) -> bool:
        """Whether a name or an address is that of a benchmark."""
        return names_benchmark(self.place.search.ledger.catalog, reference)

    def note_secret(self, text: str) -> bool:
        """Note a text that is given as a key's value. False if it is none, as a placeholder is."""
        if is_secret := may_be_secret(text):
            self.place.search.ledger.secrets.add(text)
        return is_secret

    def note_output(self, text: str) -> None:
        """Note a folder that the code saves in, so that its name is not taken for a Hub id."""
        if path := known(text) and local_path(text):
            self.place.search.ledger.outputs.add(path)
        if path := local_path(text):
            self.place.launch.outputs.add(path)
