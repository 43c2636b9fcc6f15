"""The names that a submission gives to models in Ollama's store, where any other name is fetched on first use."""

import re
from dataclasses import replace

from provenance.evidence.facts import LOOPBACK, FileRead, OutsideCall, Transfer
from provenance.evidence.launch import Launch

_FROM = re.compile(r"""^[ \t]*FROM[ \t]+["']?([^\s"']+)""", re.I | re.M)


def starting_point(modelfile: str) -> str | None:
    """The model or the path that the text of a Modelfile starts from."""
    return found[1] if (found := _FROM.search(modelfile)) else None


def _key(name: str) -> str:
    """Ollama ignores case, and takes a name without a tag for its `latest`."""
    return name.lower().removesuffix(":latest")


class MadeModels:
    """What the commands of all files make and fetch. A name may be made in one file and used in another."""

    def __init__(self) -> None:
        # What each name was made from, or None if that names no model.
        self._sources: dict[str, str | None] = {}
        self._fetched: set[str] = set()
        self._used_unmade: set[tuple[str, Launch]] = set()
        # The starting points of the Modelfiles that commands write, by path.
        self.written: dict[str, str] = {}

    def note_fetch(self, name: str) -> None:
        """Note a name that is fetched, whatever else is made under it."""
        self._fetched.add(_key(name))

    def note_use(self, name: str, launch: Launch) -> None:
        """Note a name that is used in a launch whose commands run in order."""
        if _key(name) not in self._sources:
            self._used_unmade.add((_key(name), launch))

    def note_making(self, name: str, source: str | None, launch: Launch) -> None:
        """Note that a model is made under this name. That excuses no earlier use in the same launch."""
        if (_key(name), launch) in self._used_unmade:
            self.note_fetch(name)
        self._sources[_key(name)] = source or self._sources.get(_key(name))

    def _origin(self, name: str) -> str | None:
        """What a name stands for, through any copies. One that is made from itself was fetched."""
        origin: str | None = name
        seen: set[str] = set()
        while origin and (key := _key(origin)) in self._sources and key not in self._fetched and key not in seen:
            seen.add(key)
            origin = self._sources[key]
        return origin

    def settled(self, fact: Transfer | FileRead | OutsideCall) -> Transfer | FileRead | OutsideCall | None:
        """None for the supposed download of a made model. A call to one is a call to what it was made from."""
        if isinstance(fact, Transfer) and fact.is_for_inference and fact.target:
            return fact if _key(self._origin(fact.target) or "") == _key(fact.target) else None
        if isinstance(fact, OutsideCall) and fact.kind == "model" and (fact.is_local or fact.host == LOOPBACK):
            return replace(fact, name=self._origin(fact.name) or fact.name) if fact.name else fact
        return fact
