"""A Python script under one launch, followed with its imports so that constants and data pass between them."""

import ast
import operator
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from provenance.core.errors import UnavailableError
from provenance.evidence.facts import ANY_PATH
from provenance.evidence.launch import Launch, settings_of
from provenance.evidence.ledger import Finding
from provenance.evidence.place import Followed, Place
from provenance.evidence.python.flow import TRAINING_BATCHES, WITHOUT_GRADIENTS, note_training
from provenance.evidence.python.frame import Frame
from provenance.evidence.python.parameters import bind_parameters
from provenance.evidence.python.settling import settle
from provenance.evidence.python.syntax import changing_names, names_in, note_code_uses, tree_of
from provenance.evidence.python.values import (
    UNKNOWN,
    Call,
    CommandLine,
    Function,
    Load,
    Module,
    Scopes,
    Value,
    data_loads,
    derived,
    either,
    elements,
    loads_of,
    sequence,
    string_value,
    text_value,
    unsettled,
)
from provenance.evidence.targets import HOLE
from provenance.evidence.uses import use_named
from provenance.files.types import is_data

# Expressions evaluated for one run before loops and calls are no longer followed one by one. Once all runs together
# have taken many, as those of a shipped library do, each further one gets the few that a script of its own needs.
_STEPS = 200_000
_SUBMISSION_STEPS = 400_000
_LATE_STEPS = 10_000
_CALL_DEPTH = 12
_ALIKE_CALLS = 8
_IMPORT_DEPTH = 6
# A function that has loaded, changed and named nothing in this many calls, in any run, is followed only with data.
_IDLE_CALLS = 2
_NEVER = 1 << 40
_ACTS = re.compile(r"open|load|read|get|fetch|data|train|fit|backward|system|run|retrieve|append|extend", re.I)
_ROW_METHODS = ("__post_init__", "setup", "__getitem__", "__iter__", "train_dataloader")
# These call the function that they are given with the command line's arguments.
_COMMAND_LINES = ("fire.Fire", "typer.run", "tyro.cli", "jsonargparse.CLI", "Fire")
# And so do the decorators of click, Typer, Hydra and Modal.
_ENTRY_POINTS = ("command", "group", "main", "local_entrypoint")

_function_of = operator.attrgetter("function")
_Pending = tuple[Module, ast.AST, Callable[[], None]]


class Program:
    """A script under one launch, with the shipped modules that it imports."""

    def __init__(self, place: Place, piped: Sequence[Finding] = ()) -> None:
        self.steps = 0
        # Whether the code that is followed runs without gradients.
        self.is_scoring = False
        # How many branches around the code that is followed rest on a setting that is not known.
        self.open_choices = 0
        # The calls that have led to the code that is followed, outermost first.
        self.callers: list[tuple[Module, ast.Call]] = []
        self._place, self._scripts, launch = place, place.search.scripts, place.launch
        # Code that is embedded in a launched script has not that script's arguments.
        arguments = launch.arguments if launch.program == place.name else ()
        environment = {name: string_value(value) for name, value in launch.environment.items()}
        is_open = HOLE in arguments or any(word.startswith("@") for word in arguments)
        self._command = CommandLine(*settings_of(arguments), environment, piped, is_open)
        self._most_steps = _STEPS if self._scripts.steps < _SUBMISSION_STEPS else _LATE_STEPS
        self._modules: dict[str, Module] = {}
        self._functions: dict[ast.AST, Function] = {}
        self._referenced: set[ast.AST] = set()
        # How many functions there were when code last could have named any of them.
        self._all_referenced = 0
        self._called: set[ast.AST] = set()
        self._running: list[Function] = []
        self._skipped: dict[ast.stmt, tuple[Frame, list[ast.stmt]]] = {}
        self._taken: set[ast.stmt] = set()
        self._loads: list[Load] = []
        self._literals: dict[ast.AST, Load] = {}
        self._results: dict[tuple[object, ...], list[Value]] = {}
        self._imports = 0
        # Counts whatever could make a call matter: data that is loaded or named, and code that is ruled out.
        self._effects = 0

    @property
    def running(self) -> Function | None:
        """The innermost function that is being followed."""
        return self._running[-1] if self._running else None

    @property
    def running_names(self) -> list[str]:
        """The names of the functions that are being followed, outermost first."""
        return [getattr(function.node, "name", "") for function in self._running]

    def follow(self, code: str | None = None) -> Followed:
        """Follow the run and keep its findings, and then list the dead code. `code` stands in for the text."""
        script = self._start(self._place, self._place.text if code is None else code, "__main__")
        if not self._command.sinks and not self._called and self._place.launch.known_from != "nothing":
            # Whatever calls into a file of definitions was not shipped, or is not seen.
            self._referenced.update(node for node, function in self._functions.items() if function.module is script)
        ruled_out = self._command.ruled_out | self._other_subcommands()
        self._follow_pending(lambda: self._uncalled(lambda node: node in self._referenced and node not in ruled_out))
        found, trains = self._keep(script), bool(self._command.sinks)
        printed = tuple(sorted(self._command.printed, key=lambda each: (each.fact.evidence.cite, each.name)))
        self._sweep(script)
        self._scripts.steps += self.steps
        names = frozenset(each.name for each in found if not each.is_call)
        data = {each.name for each in found if each.fact.use == "training" and not (each.is_model or each.is_call)}
        self._break_cycles()
        return Followed(frozenset(self._command.declared), names, trains, printed, data == {ANY_PATH})

    def _break_cycles(self) -> None:
        """Most of what a run has made is then freed at once. The collector is slow to get to it, and slow about it."""
        for module in self._modules.values():
            module.variables.clear()
        for function in self._functions.values():
            function.owner = None
        for held in (self._skipped, self._command.arguments, self._command.sinks):
            held.clear()

    def _other_subcommands(self) -> set[ast.AST]:
        commands = {
            getattr(node, "name", ""): node for node, each in self._functions.items() if each.is_decorated("command")
        }
        chosen = "".join(self._command.operands[:1]).replace("-", "_")
        return {node for name, node in commands.items() if name != chosen} if chosen in commands else set()

    def _start(self, place: Place, code: str, name: str) -> Module:
        body, problem, _ = tree_of(code)
        module = self._modules[place.name] = Module(place, self._command, code, changing_names(code))
        self._scripts.code.setdefault(place.launch, set()).add(place.name)
        module.variables["__name__"] = text_value(name)
        if problem and not place.depth:
            place.search.note_unparsed(problem)
        note_code_uses(place, code)
        frame = Frame(self, module, Scopes(module.variables))
        for statement in body:
            self._follow_guarded(module, statement, partial(frame.run, [statement]))
        return module

    def _keep(self, script: Module) -> list[Finding]:
        settled = list(settle(self._loads, script))
        for module, finding in settled:
            try:
                module.place.keep([finding])
            except UnavailableError as error:
                module.place.search.unread = error.problem
        return [finding for _, finding in settled]

    def _sweep(self, script: Module) -> None:
        """Follow what the run does not reach, once for each file, so that its downloads can be named as present."""
        fresh = {module for module in self._modules.values() if module.identity not in self._scripts.swept}
        if not fresh:
            return
        self._scripts.swept.update(module.identity for module in fresh)
        self._loads, self._command.sinks = [], []
        self._place = self._place.unreached()
        for module in self._modules.values():
            module.place = module.place.unreached()

        def pending() -> list[_Pending]:
            if functions := self._uncalled(lambda node: self._functions[node].module in fresh):
                return functions
            skipped = [(node, *rest) for node, rest in self._skipped.items() if node not in self._taken]
            self._taken.update(node for node, _, _ in skipped)
            return [
                (frame.module, node, partial(frame.resume, body))
                for node, frame, body in skipped
                if frame.module in fresh
            ]

        self._follow_pending(pending)
        self._keep(script)

    def _follow_pending(self, pending: Callable[[], list[_Pending]]) -> None:
        while batch := pending():
            for module, node, follow in batch:
                self._follow_guarded(module, node, follow)

    def _uncalled(self, is_wanted: Callable[[ast.AST], bool]) -> list[_Pending]:
        functions = [each for node, each in self._functions.items() if node not in self._called and is_wanted(node)]
        # Entry points first: they give the other functions their arguments.
        # A lambda has no name, and is no entry point.
        named = {""}.union(*(names_in(function.node) for function in functions))
        first = [function for function in functions if getattr(function.node, "name", "") not in named]
        return [(each.module, each.node, partial(self._call_unreached, each)) for each in first or functions]

    def _call_unreached(self, function: Function) -> None:
        if function.node not in self._called:
            self.call(function, [function.owner] if function.owner else [], {}, is_seen=False)

    def _follow_guarded(self, module: Module, node: ast.AST, follow: Callable[[], None]) -> None:
        running = len(self._running)
        try:
            follow()
        except UnavailableError as error:
            module.place.search.unread = error.problem
        except RecursionError:
            module.place.search.note_unparsed(f"its code at line {getattr(node, 'lineno', 1)} is nested too deeply")
            del self._running[running:]
            self._follow_calls(module, node)

    def _follow_calls(self, module: Module, node: ast.AST) -> None:
        """Each innermost call by itself."""
        frame, last = Frame(self, module, Scopes({}, module.variables)), self.steps + _LATE_STEPS
        for call in ast.walk(node):
            is_innermost = isinstance(call, ast.Call) and not any(isinstance(each, ast.Call) for each in call.args)
            if is_innermost and self.steps <= last:
                with suppress(RecursionError):
                    frame.value(call)

    def may_repeat(self, module: Module) -> bool:
        """Whether a loop or call may be followed again. If not, the file is noted as unparsed."""
        if self.steps > self._most_steps:
            module.place.search.note_unparsed("it has too many loops and calls to follow each one")
        return self.steps <= self._most_steps

    def note_skipped(self, frame: Frame, skipped: list[ast.stmt]) -> None:
        """Remember statements that were ruled out, to list them at the end unless they are taken later."""
        if skipped:
            self._skipped.setdefault(skipped[0], (frame, skipped))
            self._effects += any(_ACTS.search(name) for statement in skipped for name in names_in(statement))

    def note_effect(self) -> None:
        """Note that the running functions start a command, or change something outside them."""
        self._effects += 1

    def note_taken(self, statement: ast.stmt) -> None:
        """Note that the run gets to this statement."""
        self._taken.add(statement)

    def note_reference(self, value: Value) -> None:
        """A function or class that the run names may be called by code that is not seen."""
        if value.loads:
            self._effects += any(not (load.is_literal or load.is_model) for load in value.loads)
        if value.is_class:
            self._referenced.update(each.function.node for each in (value.entries or {}).values() if each.function)
        elif value.function:
            self._referenced.add(value.function.node)

    def note_import(self, importer: Module, dotted: str) -> None:
        """Note a module that the run imports, if it is not shipped."""
        package = dotted.partition(".")[0]
        if not (self._scripts.is_shipped(package) or self._scripts.module(dotted, importer.place.name)):
            self._scripts.unseen.setdefault(importer.place.launch, set()).add(package)

    def sibling(self, importer: Module, dotted: str) -> Module | None:
        """The nearest shipped module of this name, followed first if need be, or None."""
        is_blocked = self._imports >= _IMPORT_DEPTH or self._place.launch.known_from == "nothing"
        place = self._scripts.module(dotted, importer.place.name)
        if place is None or place.name in self._modules or is_blocked:
            return self._modules.get(place.name) if place else None
        self._scripts.imported.add(place.name)
        self._imports += 1
        try:
            return self._start(replace(place, started_by=self._place.launch).showing(place.lines), place.text, dotted)
        finally:
            self._imports -= 1

    def define(self, function: Function) -> Function:
        """Remember and return the function, so that it is followed even if nothing is seen to call it."""
        self._functions[function.node] = function
        if isinstance(function.node, ast.Lambda):
            self._referenced.add(function.node)
        return function

    def literal(self, module: Module, node: ast.Constant) -> Load:
        """The load that stands for a long text in the code."""
        if node not in self._literals:
            finding = module.place.at(node.lineno, node.end_lineno).literal(str(node.value))
            self._literals[node] = self.register(Load(finding, module))
        return self._literals[node]

    def register(self, load: Load) -> Load:
        """Remember and return the load, with the names of the running functions as hints."""
        load.hints += [use_named(getattr(function.node, "name", "")) for function in reversed(self._running)]
        self._loads.append(load)
        self._effects += not load.is_literal
        return load

    def call(
        self,
        function: Function,
        positional: list[Value],
        keywords: dict[str, Value],
        *,
        is_seen: bool = True,
        is_entry: bool = False,
    ) -> tuple[Value, list[Value]]:
        """The result, and what the positional parameters hold afterwards."""
        if not (positional or keywords) and function.is_decorated(*_ENTRY_POINTS):
            composed = self._command.composed
            positional, is_seen, is_entry = (
                [composed] if composed and function.is_decorated("main") else [],
                False,
                True,
            )
        node, inputs = function.node, [*positional, *keywords.values()]
        idle_calls, identity = self._scripts.idle_calls, function.identity
        is_blocked = len(self._running) >= _CALL_DEPTH or node in [each.node for each in self._running]
        if is_blocked or (node in self._called and not self.may_repeat(function.module)):
            self._effects += idle_calls[identity] < 0
            return derived(inputs), positional
        if idle_calls[identity] >= _IDLE_CALLS and not any(map(_function_of, inputs)):
            self._called.add(node)
            if not (data_loads(loads_of(inputs)) or any(is_data(text) for each in inputs for text in each.texts[:9])):
                return derived(inputs), positional
        effects = self._effects
        earlier = self._results.setdefault((node, *keywords, *[tuple(value.strings()) for value in inputs]), [])
        if self._running and len(earlier) >= _ALIKE_CALLS:
            self._effects += idle_calls[identity] < 0
            # The same constants lead to the same targets, so only the data that is passed in is new.
            return earlier[-1].carrying(loads_of(inputs)), positional
        self._called.add(node)
        frame = Frame(self, function.module, function.closure.new_child())
        names = bind_parameters(frame, node.args, positional, keywords, is_seen, is_entry)
        self._running.append(function)
        was_scoring = self.is_scoring
        self.is_scoring |= function.is_decorated(*WITHOUT_GRADIENTS)
        if isinstance(node, ast.Lambda):
            frame.results.append(frame.value(node.body))
        else:
            frame.run(node.body)
        self._running.pop()
        self.is_scoring = was_scoring
        result = either(frame.results)
        passed = loads_of(inputs)
        after = [frame.variables[name] for name in names]
        is_idle = effects == self._effects and _says_nothing(result) and all(map(operator.is_, after, positional))
        idle_calls[identity] += 1 if is_idle else -_NEVER
        earlier.append(Value(result.texts, loads=result.loads - passed) if passed else result)
        return result, after

    def construct(self, made: Value, call: Call) -> Value:
        """The instance that calling the class `made` gives."""
        members = dict(made.entries or {})
        if "__init__" not in members:
            fields = [name for name, member in members.items() if not member.function]
            members |= {name: unsettled(members[name]) for name in fields if HOLE in call.keywords}
            members |= dict(zip(fields, call.positional, strict=False)) | call.keywords
        instance = replace(made, entries=members, is_class=False, is_object=True)
        for name in ("__init__", *_ROW_METHODS):
            if function := members.get(name, UNKNOWN).function:
                positional, keywords = (call.positional, call.keywords) if name == "__init__" else ([], {})
                result, after = self.call(function, [instance, *positional], keywords)
                instance = (after[0] if after else instance).carrying(result.loads)
                if name == "train_dataloader":
                    instance = replace(instance, entries={**(instance.entries or {}), TRAINING_BATCHES: result})
        for member in members.values():
            if member.function and member.function.owner:
                member.function.owner = instance
        if made.name.endswith("Trainer"):
            note_training(replace(call, name=made.name))
            return instance
        return instance.carrying(derived(call.arguments).loads) if "__init__" not in members else instance

    def _reference_all(self) -> None:
        if self._all_referenced < len(self._functions):
            self._referenced.update(self._functions)
            self._all_referenced = len(self._functions)

    def with_callbacks(self, call: Call) -> Call:
        """Run the functions that are handed to unseen code, as `map` and `filter` would, and pass on their results."""
        if call.name in _COMMAND_LINES and (function := call.get(0).function):
            operands = [text_value(word) for word in self._command.operands]
            self.call(function, operands, {}, is_seen=False, is_entry=True)
            return call
        if call.name in _COMMAND_LINES or (call.name == "getattr" and call.get(0).module):
            self._reference_all()
        if not any(map(_function_of, call.arguments)):
            return call
        others = [value for value in call.positional if not value.function]
        extra = dict(call.get(None, "fn_kwargs", "gen_kwargs").entries or {})
        if call.method in ("submit", "partial"):
            rounds, extra = [others], call.keywords
        elif others and call.method in ("map", "imap", "imap_unordered", "filter", "thread_map"):
            rounds = [[item] for item in elements(others[0])]
        else:
            rounds = [[derived([call.receiver])] if call.receiver.loads else []]

        def result(value: Value) -> Value:
            function = value.function
            if function is None or (call.method == "partial" and not others and not extra):
                return value
            bound = [function.owner] if function.owner else []
            results = [self.call(function, bound + row, extra, is_seen=False)[0] for row in rounds]
            return sequence(results) if call.name == "map" or "default_factory" in call.keywords else derived(results)

        keywords = {name: result(value) for name, value in call.keywords.items() if name != "fn_kwargs"}
        return replace(call, positional=list(map(result, call.positional)), keywords=keywords)


def _says_nothing(value: Value) -> bool:
    is_bare = not (value.entries or value.function or value.writes or value.access or data_loads(value.loads))
    return is_bare and all(text == HOLE for text in value.strings())


def read_python(place: Place, code: str | None = None) -> None:
    """Search one piece of Python by itself. `code` stands in for the place's text, line for line."""
    if place.depth and place.name.endswith(".py") and place.name != place.search.file.name:
        # A file that a command writes is a script like any other: writing it is no record that it ran.
        place.search.scripts.note_written(place)
        place = replace(place, started_by=Launch(place.name, place.cite(1), "defaults"))
    Program(place).follow(code)
