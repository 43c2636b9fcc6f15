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
# A `model` is asked for an answer, at a host or in the process. To `listen` is to start a server, and a `dump` is of
# the whole environment.
CallKind = Literal["model", "weights", "network", "subprocess", "listen", "key", "new-key", "dump"]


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
    # The launches under which it is made.
    launches: frozenset[Launch] = frozenset()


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
    launches: frozenset[Launch] = frozenset()


# The `host` of every address on the machine itself.
LOOPBACK = "localhost"


@dataclass(frozen=True)
class OutsideCall:
    """Code reaches outside itself: to a model, its weights, a host, another program or the environment."""

    kind: CallKind
    evidence: Evidence
    # The model, the weights, the program or the key's name, if that could be worked out. Never a key's value.
    name: str | None = None
    host: str | None = None
    # The names of the keys that go with it.
    keys: tuple[str, ...] = ()
    # True for a model that runs in the process.
    is_local: bool = False
    # True if the names around it, or its prompt, say that the model is asked to grade.
    is_judge: bool = False
    # True if a setting that is not known chooses between this and something else.
    is_optional: bool = False
    # What becomes of a model's answer, as in `Transfer`.
    use: Use = "unknown"
    written_to: tuple[str, ...] = ()
    is_use_guessed: bool = False
    trained_by: frozenset[Launch] = frozenset()
    through: tuple[str, ...] = ()
    launches: frozenset[Launch] = frozenset()


@dataclass(frozen=True, eq=False)
class Server:
    """A program that serves a model, with all that it starts."""

    name: str
    evidence: Evidence
    launches: frozenset[Launch]
    # Whether the manifest names it, and whether it is that or else the folder's one entry point.
    is_declared: bool = False
    is_entry_point: bool = False
    # Whether it is a page to try the model on, or an app that has no model and no server's name.
    is_demo: bool = False
    # The shipped files of its code, and the scripts that it starts and that were not shipped.
    code: frozenset[str] = frozenset()
    unshipped: tuple[Launch, ...] = ()
    # The programs and modules that it runs and of which nothing is known.
    unknown: tuple[str, ...] = ()
    # The long texts that its code looks a request up among.
    lookups: tuple[FileRead, ...] = ()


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
    # With those of dead code, whose evidence has the grade `present`.
    calls: list[OutsideCall] = field(default_factory=list)
    servers: list[Server] = field(default_factory=list)
    # The values that code gives to keys, so that a report can mask them whatever their shape.
    secrets: frozenset[str] = field(default=frozenset(), repr=False)

    @property
    def loads(self) -> list[Transfer | FileRead]:
        """Every transfer, read and text that a run reaches."""
        return [*self.transfers, *self.reads, *self.literals]
