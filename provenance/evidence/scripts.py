"""Following a launch into the shipped script or config that it names."""

import posixpath
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from provenance.core import limits
from provenance.core.errors import UnavailableError
from provenance.evidence.configs import read_config
from provenance.evidence.facts import FileKind
from provenance.evidence.folder import Folder
from provenance.evidence.launch import Launch
from provenance.evidence.ledger import Finding
from provenance.evidence.place import FileSearch, Followed, Place
from provenance.evidence.plain_text import read_log
from provenance.evidence.python.loaders import LIBRARIES
from provenance.evidence.python.program import Program
from provenance.evidence.settings import Settings
from provenance.evidence.shell.dialects import read_shell
from provenance.evidence.trainers import Trainer
from provenance.files.streams import open_utf8
from provenance.files.text import decode

# A syntax tree takes over a hundred times the memory of its source.
CODE_BYTES = 2 * limits.MIB
NOTEBOOK_BYTES = 64 * limits.MIB
# A sweep launches one script thousands of times. Later launches are read from their flags alone.
LAUNCHES_FOLLOWED = 50


def search_as_text(search: FileSearch, reason: str) -> None:
    """Search a file that cannot be parsed, and note why."""
    search.note_unparsed(reason)
    read_log(search, is_code=True)


class Scripts:
    """The code and configs of a submission, each opened once and only when it is needed."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.searches: dict[str, FileSearch] = {}
        self._places: dict[FileSearch, Place | None] = {}
        self._modules: dict[str, list[str]] = {}
        self._imports: dict[tuple[str, str], Place | None] = {}
        self._written: dict[str, Place] = {}
        self._followed: dict[tuple[object, ...], tuple[Launch, Followed]] = {}
        self._launches: Counter[str] = Counter()
        self._running: set[str] = set()
        # The scripts whose defaults a launch overrides, and the files that a run has imported.
        self.launched: set[str] = set()
        self.imported: set[str] = set()
        # What each launch starts. A script that is launched twice alike is followed once, under the first launch.
        self.started: dict[Launch, list[Launch]] = {}
        self.same_as: dict[Launch, Launch] = {}
        # The shipped files that each launch runs, and the modules and other code that it takes from elsewhere.
        self.code: dict[Launch, set[str]] = {}
        self.unseen: dict[Launch, set[str]] = {}
        # The pieces of code whose dead code has been listed.
        self.swept: set[tuple[object, ...]] = set()
        # The Python expressions that all runs have evaluated.
        self.steps = 0
        # How often each Python function has been followed to no effect. It is negative once it has had one.
        self.idle_calls: Counter[tuple[str, int, int]] = Counter()

    def add(self, search: FileSearch) -> None:
        """Make a file of the submission known."""
        name = search.file.name
        self.searches[name] = search
        if search.kind == "python":
            stem = posixpath.basename(name.removesuffix(".py").removesuffix("/__init__"))
            self._modules.setdefault(stem, []).append(name)

    def note_written(self, place: Place) -> None:
        """Keep a script that a command writes, for a later command that launches it."""
        self._written[posixpath.basename(place.name)] = place

    def is_opened(self, search: FileSearch) -> bool:
        """Whether anything has needed the file's text."""
        return search in self._places

    def open(self, search: FileSearch) -> Place | None:
        """The file's whole text. None if it cannot be read or is too long, which is then noted."""
        if search not in self._places:
            self._places[search] = None
            most = NOTEBOOK_BYTES if search.kind == "notebook" else CODE_BYTES
            try:
                with open_utf8(search.file.location) as stream:
                    data = stream.read(most + 1)
                if len(data) > most:
                    search_as_text(search, f"it is over {most // limits.MIB} MiB")
                else:
                    text = decode(data).removeprefix("\ufeff").replace("\r\n", "\n")
                    self._places[search] = search.whole(text.replace("\r", "\n") if search.kind == "python" else text)
            except UnavailableError as error:
                search.unread = error.problem
        return self._places[search]

    def module(self, dotted: str, importer: str) -> Place | None:
        """The nearest shipped module of this name. An installed library is known by its name, and is not followed."""
        if (key := (dotted, importer)) not in self._imports:
            self._imports[key] = self._nearest_module(dotted, importer)
        return self._imports[key]

    def _nearest_module(self, dotted: str, importer: str) -> Place | None:
        path = dotted.replace(".", "/")
        home = posixpath.join(posixpath.dirname(importer), path)
        beside = [name for name in (f"{home}.py", f"{home}/__init__.py") if name in self.searches]
        found = [
            name
            for name in beside or self._modules.get(posixpath.basename(path), [])
            if f"/{name}".endswith((f"/{path}.py", f"/{path}/__init__.py"))
            and name != importer
            and not self._is_library(name, dotted)
        ]
        if not found:
            return None
        return self.open(self.searches[max(found, key=lambda name: len(posixpath.commonprefix([name, home])))])

    def is_shipped(self, module: str) -> bool:
        """Whether a shipped module or package has this name."""
        return module in self._modules

    def _is_library(self, name: str, dotted: str) -> bool:
        if "-packages/" in name:
            return True
        return dotted.partition(".")[0] in LIBRARIES and self._folder.borrowed_tree(name) is not None

    def find(self, caller: Place, path: str, *kinds: FileKind) -> Place | None:
        """The script or config, of one of these kinds, that a command names by this path."""
        search = self.searches.get(caller.find(path) or "")
        if search and search.kind in kinds:
            return self.open(search)
        return self._written.get(posixpath.basename(path)) if "python" in kinds else None

    def follow(self, script: Place, launch: Launch, piped: Sequence[Finding] = ()) -> Followed | None:
        """Follow a script under a launch. None if it has been launched too often for that."""
        name = script.name
        environment = tuple((key, value) for key, value in launch.environment.items() if key in script.text)
        fed = tuple(finding.name for finding in piped)
        key = id(script), launch.known_from, tuple(launch.arguments), environment, launch.folder, fed
        self.code.setdefault(launch, set()).add(name)
        if key in self._followed:
            self.same_as[launch], followed = self._followed[key]
            return followed
        if name in self._running:
            return Followed()
        self._launches[name] += 1
        if self._launches[name] > LAUNCHES_FOLLOWED:
            script.search.note_unparsed(f"it is launched in more than {LAUNCHES_FOLLOWED} ways")
            return None
        if launch.known_from in ("record", "script", "defaults"):
            self.launched.add(name)
        place = replace(script, started_by=launch, keep=script.search.ledger.add)
        self._running.add(name)
        try:
            if script.search.kind == "shell" and not script.depth:
                read_shell(place)
                self._followed[key] = launch, Followed()
            else:
                self._followed[key] = launch, Program(place, piped).follow()
        finally:
            self._running.discard(name)
        return self._followed[key][1]

    def configure(self, caller: Place, path: str, overrides: Settings, trainer: Trainer | None) -> bool:
        """Read the shipped config at this path as part of the caller's launch. False if there is none."""
        name = caller.find(path)
        search = self.searches.get(name or "")
        if not search or search.kind != "config" or search.file.name in self._running:
            return False
        if config := self.open(search):
            self._folder.consumed.add(config.name)
            self._running.add(config.name)
            try:
                read_config(replace(config, started_by=caller.launch), overrides, trainer)
            except UnavailableError as error:
                search.unread = error.problem
            finally:
                self._running.discard(config.name)
        return True
