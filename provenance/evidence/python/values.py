"""What is known of a Python value: the texts that it may be, its parts, and the loads that it was made from."""

import ast
import itertools
import re
from collections import ChainMap
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import Literal

from provenance.evidence.facts import Use
from provenance.evidence.ledger import Finding
from provenance.evidence.place import Place
from provenance.evidence.shell.script import Shell
from provenance.evidence.targets import HOLE, is_known

# Loops and concatenation multiply values. Past these sizes, the rest is unknown.
_ITEMS = 1000
_TEXTS = 256
_CHARACTERS = 20_000

# Remembers a test of a name: a few thousand names make up nearly all calls and conditions.
by_name = lru_cache(maxsize=8192)

# What a value brings to an outside call: a key's name, a host, a model's name, or the kind of client that it is.
Access = frozenset[tuple[Literal["key", "host", "model", "client"], str]]


@dataclass(eq=False)
class CommandLine:
    """What a launch gives to a script, and what the script has made of it so far."""

    operands: list[str]
    settings: dict[str, list[str]]
    environment: dict[str, "Value"]
    piped: Sequence[Finding]
    # Whether it has arguments of which nothing is known, such as a script's own `"$@"`.
    is_open: bool
    # The value of each argument that the script declares, and the flags that it has taken up.
    arguments: dict[str, "Value"] = field(default_factory=dict)
    declared: set[str] = field(default_factory=set)
    operands_taken: int = 0
    # The functions of the subcommands that the launch does not choose.
    ruled_out: set[ast.AST] = field(default_factory=set)
    # The config that Hydra hands to the script.
    composed: "Value | None" = None
    # The answers of models that it prints.
    printed: set[Finding] = field(default_factory=set)
    # Where the run trains, and on data or not.
    sinks: list[tuple["Call", bool]] = field(default_factory=list)


@dataclass(eq=False)
class Module:
    """A Python file or an embedded piece of one, with its globals."""

    place: Place
    command: CommandLine
    # What is run, which for a notebook is not the place's text.
    code: str
    # The names whose values change in ways that are not followed: in loops, or from other scopes.
    changing: Container[str] = ()
    variables: dict[str, "Value"] = field(default_factory=dict)

    @cached_property
    def shell(self) -> Shell:
        """The shell that its commands run in."""
        return Shell()

    @property
    def identity(self) -> tuple[object, ...]:
        """What is the same in every run of this piece of code."""
        place = self.place
        return (place.search, place.name, place.step, place.file_line(1), self.code) if place.depth else (place.name,)


@dataclass(eq=False)
class Load:
    """One download or read, and all that the code is seen to do with it."""

    finding: Finding | None
    module: Module
    # What the names around it suggest, nearest first.
    hints: list[Use] = field(default_factory=list)
    flows: set[Use] = field(default_factory=set)
    written: list[str] = field(default_factory=list)
    # For a data set loaded with all its splits: those taken from it, and whether it is also used whole.
    parts: dict[str, "Load"] = field(default_factory=dict)
    is_used_whole: bool = False
    is_named: bool = False
    is_batched: bool = False
    # A model that could be the trained one: no tokenizer, pipeline or inference engine.
    is_trainable: bool = False
    # Tensors that are taken for weights, unless they reach a trainer as its data.
    may_be_rows: bool = False
    # A mere candidate, such as a path that is handed to unknown code. It is a fact only if it is seen to be used.
    is_tentative: bool = False
    # It is read as settings, or hashed, which is not training.
    is_settings: bool = False
    is_hashed: bool = False
    # A model in an inference engine or a pipeline.
    is_engine: bool = False

    @cached_property
    def is_answer(self) -> bool:
        """Whether it is what a model returned."""
        return self.finding is not None and self.finding.is_call

    @cached_property
    def is_literal(self) -> bool:
        """Whether it is text in the code itself."""
        return bool(self.finding and getattr(self.finding.fact, "literal", ""))

    @property
    def is_model(self) -> bool:
        """Whether what is loaded is a model."""
        return self.finding is not None and self.finding.is_model


class Scopes(ChainMap[str, "Value"]):
    """The variables that code can see, innermost first."""

    def find(self, name: str) -> "Value | None":
        """As `get`, which goes through the scopes twice and raises an exception in each that lacks the name."""
        for scope in self.maps:
            if name in scope:
                return scope[name]
        return None


@dataclass(eq=False)
class Function:
    """A function or lambda, with the scope that it was defined in."""

    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    module: Module
    closure: Scopes
    # For a method, the instance that was made last.
    owner: "Value | None" = None
    # For a method, the members of its class's bases.
    inherited: Mapping[str, "Value"] = field(default_factory=dict)

    @property
    def identity(self) -> tuple[str, int, int]:
        """What is the same in every run that defines it, and does not keep its tree in memory."""
        return self.module.code, self.node.lineno, self.node.col_offset

    def is_decorated(self, *names: str) -> bool:
        """Whether the last name of one of its decorators is among these."""
        if not (decorators := getattr(self.node, "decorator_list", None)):
            return False
        named = (each.func if isinstance(each, ast.Call) else each for each in decorators)
        return any(getattr(each, "id", None) in names or getattr(each, "attr", None) in names for each in named)


# Values and calls are shared and never changed. Frozen, they would take five times as long to make, millions of times.
@dataclass(eq=False, slots=True)
class Value:
    """All that an expression may evaluate to. HOLE stands for an unknown part of a text."""

    # Empty for None.
    texts: tuple[str, ...] = (HOLE,)
    items: tuple["Value", ...] | None = None
    # A dict's entries, or an object's attributes.
    entries: Mapping[str, "Value"] | None = None
    loads: frozenset[Load] = frozenset()
    # The loads whose splits a subscript chooses from.
    bundles: frozenset[Load] = frozenset()
    # The dotted name of something imported, or of what was called to make this.
    name: str = ""
    function: Function | None = None
    # The other functions that it may be.
    alternatives: tuple[Function, ...] = ()
    module: Module | None = None
    is_class: bool = False
    is_object: bool = False
    # A default that the command line or the environment can replace.
    is_default: bool = False
    # The files that match `texts`.
    is_glob: bool = False
    # The paths that an open file writes to.
    writes: tuple[str, ...] = ()
    # The arguments that `functools.partial` has given to the outside function in `name`.
    bound: "Call | None" = None
    access: Access = frozenset()

    @property
    def constant(self) -> str | None:
        """Its text, if there is only one and all of it is known."""
        texts = self.texts
        return texts[0] if len(texts) == 1 and is_known(texts[0]) else None

    @property
    def candidates(self) -> tuple[str, ...]:
        """Its texts, or one unknown text where it is None."""
        return self.texts or (HOLE,)

    def strings(self, depth: int = 3) -> list[str]:
        """Its own texts, or those of its items or entries."""
        if (self.items is None and self.entries is None) or not depth:
            return list(self.texts)
        parts = (self.entries or {}).values() if self.items is None else self.items
        found: list[str] = []
        for part in parts:
            found += part.texts if part.items is None and part.entries is None else part.strings(depth - 1)
            if len(found) >= _ITEMS:
                return found[:_ITEMS]
        return found

    def carrying(self, loads: frozenset[Load]) -> "Value":
        """This value, made from these loads as well."""
        if loads <= self.loads:
            return self
        made = self.copy()
        made.loads = self.loads | loads
        return made

    def replaceable(self) -> "Value":
        """This value as a default."""
        made = self.copy()
        made.is_default = True
        return made

    def copy(self) -> "Value":
        """A value to change before it is shared. The commonest are made so: `replace` takes four times as long."""
        return Value(*_fields_of(self))


_fields_of = attrgetter(*(each.name for each in fields(Value)))

_is_default = attrgetter("is_default")
UNKNOWN = Value()
NONE = Value(())
# None beyond doubt, as an option that was not given is. NONE also stands for what was not seen.
UNSET = Value(())


def unsettled(value: Value) -> Value:
    """The value as one that may have been replaced, so that no branch on it is ruled out."""
    return value.replaceable() if value.texts else UNKNOWN


def truth(value: Value) -> bool | None:
    """Whether the value is true, if that is certain."""
    if value is UNSET:
        return False
    is_plain = value.items is None and value.entries is None and not (value.is_default or value.is_glob)
    constant = value.constant if is_plain else None
    return None if constant is None else constant not in ("", "0", "False")


def data_loads(loads: Iterable[Load]) -> frozenset[Load]:
    """Those that are neither models, their answers nor the code's own text."""
    return frozenset([load for load in loads if not (load.is_literal or load.is_model or load.is_answer)])


def text_value(text: str) -> Value:
    """The value of a constant."""
    return Value((text,))


def string_value(text: str) -> Value:
    """The value of a string. `0` and `False` are true as strings, which a constant cannot show."""
    return Value((text,), is_default=text in ("0", "False"))


def loads_of(values: Iterable[Value]) -> frozenset[Load]:
    """The loads that any of the values was made from."""
    made_from = [value.loads for value in values if value.loads]
    return made_from[0] if len(made_from) == 1 else frozenset().union(*made_from)


def access_of(values: Iterable[Value]) -> Access:
    """The keys, hosts and models that the values bring."""
    return frozenset([each for value in values for each in value.access])


def derived(values: Iterable[Value]) -> Value:
    """An unknown value that was made from these."""
    loads = loads_of(values)
    return Value(loads=loads) if loads else UNKNOWN


def sequence(items: Iterable[Value]) -> Value:
    """The value of a list, tuple or set."""
    kept = tuple(items)
    return Value(items=kept if len(kept) <= _ITEMS else (*kept[:_ITEMS], derived(kept)), loads=loads_of(kept))


def mapping(entries: Mapping[str, Value]) -> Value:
    """The value of a dict."""
    return Value(entries=entries, loads=loads_of(entries.values()))


def _bounded(texts: Iterable[str]) -> tuple[str, ...]:
    kept = tuple({text if len(text) <= _CHARACTERS else HOLE: None for text in texts})
    return kept if len(kept) <= _TEXTS else (*kept[: _TEXTS - 1], HOLE)


def combined(values: list[Value], join: Callable[..., str]) -> Value:
    """Every text that `join` makes from one text of each value."""
    choices = itertools.islice(itertools.product(*[value.candidates for value in values]), _TEXTS + 1)
    is_default = any(map(_is_default, values))
    texts = _bounded(itertools.starmap(join, choices))
    return Value(texts, loads=loads_of(values), is_default=is_default, access=access_of(values))


def either(values: Iterable[Value], depth: int = 2) -> Value:
    """A value that may be any of these."""
    every = list(dict.fromkeys(values))
    if len(every) == 1 and every[0].texts:
        return every[0]
    given = [value for value in every if value.texts]
    if not given:
        return UNSET if every == [UNSET] else NONE
    if len(given) == 1:
        # It may be None as well, so no branch on it can be ruled out.
        return given[0].replaceable()
    lists = [value.items for value in given if value.items is not None]
    dicts = [value.entries for value in given if value.entries is not None]
    items = entries = None
    if lists and depth:
        if len(set(map(len, lists))) == 1:
            items = tuple(either(column, depth - 1) for column in zip(*lists, strict=True))
        else:
            items = sequence(dict.fromkeys(itertools.chain(*lists))).items
    if dicts and depth:
        keys = dict.fromkeys(itertools.chain(*dicts))
        entries = {key: either([each[key] for each in dicts if key in each], depth - 1) for key in keys}
    functions = {each: None for value in given for each in (value.function, *value.alternatives) if each}
    made = next((value for value in given if value.function or value.name or value.is_object), given[0]).replaceable()
    made.texts = _bounded([text for value in given for text in value.texts])
    made.items, made.entries, made.loads, made.access = items, entries, loads_of(given), access_of(given)
    made.bundles = frozenset([load for value in given for load in value.bundles])
    made.writes = _bounded([path for value in given for path in value.writes])
    made.alternatives = tuple(functions)[:_TEXTS] if len(functions) > 1 else ()
    return made


def each_of(value: Value) -> Value:
    """An item that is drawn from a list, as each of them is in the end. No setting chooses among them."""
    item = either(elements(value))
    is_fixed = len(item.texts) > 1 and item.items is None and all(each.constant for each in value.items or ())
    return replace(item, is_default=False) if is_fixed else item


def used_whole(values: Iterable[Value]) -> None:
    """Note that data sets among the values are used with all their splits."""
    for value in values:
        for load in value.bundles:
            load.is_used_whole = True


def elements(value: Value) -> list[Value]:
    """What a loop over it gives: each item of a literal, or else one value that stands for all."""
    if value.items:
        unlisted = value.loads - loads_of(value.items)
        return [item.carrying(unlisted) for item in value.items]
    if value.entries and not value.is_object:
        return [text_value(key) for key in value.entries]
    used_whole([value])
    return [Value(value.texts if value.is_glob else (HOLE,), loads=value.loads)]


def subscript(value: Value, key: Value) -> Value:
    """The value of `value[key]`: a split, an entry or an item."""
    if value.bundles and key.texts and all(map(is_known, key.texts)):
        parts = {_part(load, split) for load in value.bundles for split in key.texts}
        return Value(loads=(value.loads - value.bundles) | parts)
    used_whole([value])
    if value.entries:
        unlisted = value.loads - loads_of(value.entries.values())
        if all(text in value.entries and is_known(text) for text in key.texts):
            return either(value.entries[text] for text in key.texts).carrying(unlisted)
        if not key.constant or HOLE in value.entries:
            return either(value.entries.values()).carrying(unlisted)
    if value.items:
        index = key.constant or ""
        if re.fullmatch(r"\d{1,5}|-\d{1,4}", index) and -len(value.items) <= int(index) < len(value.items):
            return value.items[int(index)].carrying(value.loads - loads_of(value.items))
        return each_of(value)
    return derived([value])


def _part(load: Load, split: str) -> Load:
    if split not in load.parts:
        load.parts[split] = Load(load.finding and replace(load.finding), load.module)
    return load.parts[split]


@dataclass(eq=False, slots=True)
class Call:
    """`name` is dotted, with import aliases undone. `receiver` is what stands before the last dot."""

    name: str
    receiver: Value
    positional: list[Value]
    keywords: dict[str, Value]
    module: Module
    line: int
    last: int
    # That of what is called, such as a client's method.
    access: Access = frozenset()
    # The last part of the name.
    method: str = field(init=False)
    # The positional arguments, then the keyword ones.
    arguments: list[Value] = field(init=False)

    def __post_init__(self) -> None:
        self.method = self.name.rpartition(".")[2]
        self.arguments = [*self.positional, *self.keywords.values()]

    def get(self, position: int | None, *names: str) -> Value:
        """The argument with one of these names or else at this position, or NONE."""
        for name in names:
            if name in self.keywords:
                return self.keywords[name]
        return self.positional[position] if position is not None and position < len(self.positional) else NONE
