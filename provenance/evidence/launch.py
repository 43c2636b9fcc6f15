"""A launch: one start of a program, with the flags, environment and working folder that it is given."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from provenance.core.check import Evidence
from provenance.evidence.method import Method

# What shows a launch. A `record` is a log, a transcript, a notebook with outputs, or arguments that a trainer saved.
# With `defaults` and `config`, nothing launches the script or config, and with `nothing` no run reaches the code.
KnownFrom = Literal["record", "script", "document", "manifest", "defaults", "config", "nothing"]


@dataclass(eq=False)
class Launch:
    """`program` is a shipped script's name, an installed program, or the file whose own lines are run."""

    program: str
    evidence: Evidence
    known_from: KnownFrom
    arguments: Sequence[str] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    folder: str = ""
    # The files and folders that it is seen to save a model or data in.
    outputs: set[str] = field(default_factory=set)
    method: Method = field(default_factory=Method)

    def __str__(self) -> str:
        is_its_own = self.evidence.path == self.program and self.evidence.line is None
        return self.program if is_its_own else f"{self.program} at {self.evidence.cite}"


def setting_name(text: str) -> str:
    """A flag or key in lower case, with underscores and no leading dashes."""
    return text.strip("-+").lower().replace("-", "_")


def settings_of(words: Sequence[str]) -> tuple[list[str], dict[str, list[str]]]:
    """The words that belong to no flag, and each flag's values. `a.b=c` is a setting too, as Hydra writes it."""
    plain: list[str] = []
    settings: dict[str, list[str]] = {}
    current = plain
    for word in words:
        if found := re.fullmatch(r"([-+]{0,2}[A-Za-z][\w.-]*)=(.*)", word, re.S):
            values = found[2][1:-1].split(",") if re.fullmatch(r"\[.*\]", found[2]) else [found[2]]
            settings.setdefault(setting_name(found[1]), []).extend(value.strip(" '\"") for value in values)
            current = plain
        elif re.match(r"--?[A-Za-z]", word):
            current = settings.setdefault(setting_name(word), [])
        else:
            current.append(word)
    return plain, settings
