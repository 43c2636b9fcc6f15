"""What the declarations state, each value with its place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from provenance.core.check import Evidence
from provenance.drafting.folder import Folder, is_general, is_structured
from provenance.manifest.counts import parse_count
from provenance.manifest.models import SHAPING_ROLES


@dataclass(frozen=True)
class Text:
    """Words from a declaration. `line` is that of the first, and `remark` says how a value follows from them."""

    value: str
    file: str
    line: int
    remark: str = ""
    # The citation, where a search of the runs has made one: a notebook's cell has no line.
    evidence: Evidence | None = None

    def __bool__(self) -> bool:
        return bool(self.value.strip())

    @property
    def cite(self) -> str:
        """The place, as `file:line`."""
        return self.evidence.cite if self.evidence else f"{self.file}:{self.line}"

    def saying(self, value: str, remark: str = "") -> "Text":
        """Other words at the same place."""
        return replace(self, value=value, remark=remark)

    def part(self, start: int, end: int | None = None) -> "Text":
        """A slice, stripped, at its own line."""
        piece = self.value[start:end]
        start += len(piece) - len(piece.lstrip())
        return Text(piece.strip(), self.file, self.line + self.value.count("\n", 0, start))

    def find_all(self, pattern: re.Pattern[str]) -> Iterator["Text"]:
        """Each match's last group that took part, or else the whole of it."""
        return (self.part(*match.span(match.lastindex or 0)) for match in pattern.finditer(self.value))

    def find(self, pattern: re.Pattern[str]) -> "Text | None":
        """The first of `find_all`, or None."""
        return next(self.find_all(pattern), None)

    def without(self, pattern: re.Pattern[str]) -> "Text":
        """Matches become spaces, so that the rest keeps its place."""
        return self.saying(pattern.sub(lambda match: re.sub(r"\S", " ", match[0]), self.value))

    def split(self, separator: re.Pattern[str]) -> list["Text"]:
        """The parts between the separators that stand outside brackets."""
        masked = re.sub(r"\([^()]{0,400}\)", lambda match: f"({'x' * (len(match[0]) - 2)})", self.value)
        cuts = [0, *(edge for match in separator.finditer(masked) for edge in match.span()), len(masked)]
        return [part for start, end in zip(cuts[::2], cuts[1::2], strict=True) if (part := self.part(start, end))]


Pair = tuple[str, Text]
Context = tuple[Text, ...]


@dataclass
class Entry:
    """One source as written: a JSON object, a table row, a list item or part of a sentence.

    A pair's key is empty for free text. `context` holds the headings or keys above it, the nearest first.
    """

    label: Text | None
    pairs: list[Pair]
    context: Context = ()
    is_listed: bool = True


@dataclass(eq=False)
class SourceClaim:
    """`values` has the manifest's keys, with `repo`, `split`, `seed` and the like lifted out of their origin."""

    place: Text
    is_listed: bool
    values: dict[str, Text] = field(default_factory=dict)
    lists: dict[str, list[Text]] = field(default_factory=dict)
    todos: list[str] = field(default_factory=list)
    disagreements: list[tuple[str, Text, Text]] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)
    ancestors: set[str] = field(default_factory=set)
    # Whether its own words say that it was trained on, and whether they stand under a heading such as `Data`.
    is_said_to_train: bool = False
    is_under_data: bool = False
    # True if it is known from a run, and not from a declaration's words.
    is_loaded: bool = False

    @property
    def is_structured(self) -> bool:
        """Whether a structured declaration states it, and not prose or a run."""
        return not self.is_loaded and is_structured(self.place.file)

    @property
    def is_in_readme(self) -> bool:
        """Whether it comes from a document that speaks of many things besides data."""
        return not self.is_loaded and is_general(self.place.file)

    @property
    def is_on_a_list(self) -> bool:
        """Whether it is training data in a declaration of data. What that leaves out is for the audit to find."""
        return self.shapes_model and not self.is_loaded and not self.is_in_readme

    @property
    def shapes_model(self) -> bool:
        """Whether its role is one that the weights depend on."""
        return (self.get("role") or "train") in SHAPING_ROLES

    @property
    def is_role_assumed(self) -> bool:
        """Whether it is taken for evaluation data only because nothing says otherwise."""
        return self.get("role") == "evaluation" and bool(self.values["role"].remark)

    @property
    def address(self) -> str:
        """Its Hub id or URL, or an empty string."""
        return self.get("repo") or self.get("url") or self.get("git")

    def get(self, key: str) -> str:
        """The words under a key, or an empty string."""
        return self.values[key].value if key in self.values else ""

    def offer(self, key: str, value: Text | None) -> None:
        """Set a key, unless the value is blank or the key is set."""
        if value:
            self.values.setdefault(key, value)

    def extend(self, key: str, values: list[Text]) -> None:
        """Add to the list under a key the values that it lacks."""
        for value in values:
            if all(value.value != known.value for known in self.lists.get(key, [])):
                self.lists.setdefault(key, []).append(value)

    @property
    def origin(self) -> str | None:
        """A manifest allows one. A place outranks a description: a Hub data set may well be synthetic."""
        ranked = ("repo", "git", "url", "pypi", "derived_from", "generated", "provided")
        return next((key for key in ranked if key in self.values or key in self.lists), None)


@dataclass
class Declared:
    """All that a folder's declarations state, gathered as they are read."""

    folder: Folder
    values: dict[str, Text] = field(default_factory=dict)
    sources: list[SourceClaim] = field(default_factory=list)
    artifacts: dict[str, dict[str, Text]] = field(default_factory=dict)
    todos: list[str] = field(default_factory=list)
    disagreements: list[tuple[str, Text, Text]] = field(default_factory=list)
    # The declarations that could not be read to their end, with the cause.
    unread: dict[str, str] = field(default_factory=dict)
    mentions: int = 0
    # The structured declarations that were read.
    structured: set[str] = field(default_factory=set)
    # The models that prose names, and those of them that it says were fine-tuned.
    models: list[Text] = field(default_factory=list)
    tuned_models: list[Text] = field(default_factory=list)
    # Those that it names without an id, as `Llama 3.2 3B`, and again those that were fine-tuned.
    model_names: list[Text] = field(default_factory=list)
    tuned_names: list[Text] = field(default_factory=list)
    # The data that an adapter's saved settings name.
    training_paths: list[Text] = field(default_factory=list)
    # What only code names.
    offered: list[SourceClaim] = field(default_factory=list)
    offered_base: Text | None = None

    def state(self, key: str, value: Text | None) -> None:
        """`key` is `name`, `base model`, `base revision`, `total`, `training file`, `holdout` or `split of all`.

        The first stands.
        """
        if value:
            first = self.values.setdefault(key, value)
            if key != "name" and not agree(first, value):
                self.todos.append(disagreement(key, first, value))
                self.disagreements.append((key, first, value))


def agree(first: Text, second: Text) -> bool:
    """Whether two values can both be true: the same words, a commit and its short form, or counts that overlap."""
    one, other = sorted((first.value.lower(), second.value.lower()), key=len)
    if one == other or (re.fullmatch("[0-9a-f]{7,}", one) and len(other) == 40 and other.startswith(one)):
        return True
    try:
        return parse_count(one).overlaps(parse_count(other))
    except ValueError:
        return False


def disagreement(key: str, first: Text, second: Text) -> str:
    """The to-do for two values of one key that do not agree."""
    return f"{first.cite} gives the {key} as {first.value}, but {second.cite} as {second.value}; keep the true one"
