"""What a search of code, logs and transcripts finds."""

from dataclasses import dataclass, field
from typing import Literal

from provenance.core.check import Evidence
from provenance.core.citations import EvidenceFile
from provenance.core.errors import Problem
from provenance.evidence.launch import Launch

FileKind = Literal["python", "shell", "code", "notebook", "config", "log", "transcript", "document", "other"]
TargetKind = Literal["dataset", "model", "git", "url", "package", "storage", "unknown"]
# What the code goes on to do with what it loaded. "removal" is building a list of rows to leave out of training.
Use = Literal["training", "removal", "evaluation", "unknown"]


@dataclass(frozen=True)
class Transfer:
    """A download or an upload, with the place that shows it."""

    direction: Literal["download", "upload"]
    kind: TargetKind
    # A Hub id for a data set or a model, even if a URL named it; else a URL or a package's name. None if it could not
    # be worked out.
    target: str | None
    evidence: Evidence
    config: str | None = None
    # The split expressions that the code takes, such as `train[:10%]`. None means all of them.
    splits: tuple[str, ...] | None = None
    revision: str | None = None
    # Files or patterns inside the repository, if only some were asked for, and where they were put.
    files: tuple[str, ...] = ()
    destination: str | None = None
    use: Use = "unknown"
    # True if the use is `training` by a way to the trainer that could not be traced all along.
    is_use_guessed: bool = False
    # False for a mere trace in a log, such as a progress bar or a cache path.
    is_command: bool = True
    # True if the recorded result shows that it did not go through.
    failed: bool = False
    # Local files that what was fetched is saved or written into, as in `FileRead.path`.
    written_to: tuple[str, ...] = ()
    # The launches that train on it, and the written files by which it gets to them, the trainer's own input last.
    trained_by: frozenset[Launch] = frozenset()
    through: tuple[str, ...] = ()
    # True if a run that trains loads it, and nothing is seen of what for.
    is_stray: bool = False


# The path of a read of which nothing is known.
ANY_PATH = "*"


@dataclass(frozen=True, eq=False)
class FileRead:
    """Code opens a local file, folder or glob. `path` is as written, with `*` for any part that is not constant."""

    path: str
    use: Use
    evidence: Evidence
    is_model: bool = False
    # Local files that what was read is written into.
    written_to: tuple[str, ...] = ()
    # True if every `*` in the path is the code's own.
    is_glob: bool = False
    # The text, where it stands in the code itself. `path` is then the code's file.
    literal: str = ""
    # As in `Transfer`.
    is_use_guessed: bool = False
    trained_by: frozenset[Launch] = frozenset()
    through: tuple[str, ...] = ()
    is_stray: bool = False


@dataclass(frozen=True)
class PatternMatch:
    """A place where a forbidden pattern matches."""

    pattern: str
    # False for help text, a comment, prose, a search pattern or a command's output.
    is_use: bool
    evidence: Evidence


@dataclass(frozen=True)
class Searched:
    """A file that was searched, and whether all of it could be."""

    file: EvidenceFile
    kind: FileKind
    # Why it could not be parsed and was searched as plain text, or why it could not be read at all.
    unparsed: str | None = None
    unread: Problem | None = None
    # A transcript's tool calls that could only be searched as text.
    uninterpreted: tuple[Evidence, ...] = ()


@dataclass(frozen=True)
class Facts:
    """Everything that a search found, in the order of the files and their lines."""

    searched: list[Searched] = field(default_factory=list)
    transfers: list[Transfer] = field(default_factory=list)
    reads: list[FileRead] = field(default_factory=list)
    pattern_matches: list[PatternMatch] = field(default_factory=list)
    # Texts in the code that are trained on, evaluated on or filtered against.
    literals: list[FileRead] = field(default_factory=list)
    # The files that code writes out of no data that it has loaded, and where it merges adapters into a model.
    composed: list[str] = field(default_factory=list)
    merges: list[Evidence] = field(default_factory=list)
    # What no run reaches: transfers in dead code and unused configs, and the borrowed trees that were not interpreted.
    present: list[Transfer] = field(default_factory=list)
    borrowed: list[str] = field(default_factory=list)

    @property
    def loads(self) -> list[Transfer | FileRead]:
        """Every transfer, read and text that a run reaches."""
        return [*self.transfers, *self.reads, *self.literals]
