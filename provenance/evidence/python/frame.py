"""Following the statements of one module or one call of a function."""

import ast
import itertools
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from provenance.evidence.python.calls import Calls
from provenance.evidence.python.flow import WITHOUT_GRADIENTS, mark
from provenance.evidence.python.options import piped_findings
from provenance.evidence.python.syntax import names_in
from provenance.evidence.python.values import (
    NONE,
    UNKNOWN,
    Function,
    Module,
    Scopes,
    Value,
    by_name,
    data_loads,
    either,
    elements,
    sequence,
    text_value,
)
from provenance.evidence.uses import use_named

if TYPE_CHECKING:
    from provenance.evidence.python.program import Program

_METHODS = {kind: f"_run_{kind.__name__.lower()}" for kind in ast.stmt.__subclasses__()}
_SETTING = re.compile(r"provider|backend|model|engine|api|^args$|^use_|environ|getenv|config|cfg", re.I)


@by_name
def _is_setting(name: str) -> bool:
    return _SETTING.search(name) is not None


class Frame(Calls):
    """Follows statements in one scope. A node of the type `X` goes to the method `_run_x`."""

    def __init__(self, program: "Program", module: Module, variables: Scopes) -> None:
        super().__init__(program, module, variables)
        self.results: list[Value] = []
        self._globals: set[str] = set()
        # Whether every way through the statements so far has left the block.
        self._has_left = False
        self._is_repeating = False

    def count_step(self) -> None:
        """Count one expression against the file's limit."""
        self.program.steps += 1

    def literal(self, node: ast.Constant) -> Value:
        """The value of a long text, which is followed as data."""
        load = self.program.literal(self.module, node)
        return Value((str(node.value),), loads=frozenset([load]))

    def named(self, value: Value, owner: Value = NONE) -> Value:
        """Note that the code refers to this value, and return it or what a launch makes of it."""
        if not (value.loads or value.function or value.is_class or value.name.startswith("sys.")):
            return value
        self.program.note_reference(value)
        if owner.is_object and value.function and value.function.is_decorated("property", "cached_property"):
            return self.program.call(value.function, [owner], {})[0]
        if self.program.is_scoring and value.loads and not value.is_object:
            mark(data_loads(value.loads), "evaluation")
        if value.name == "sys.argv" and value.items is None:
            arguments = self.module.place.launch.arguments
            return replace(
                sequence(map(text_value, [self.module.place.name, *arguments])), name=value.name, is_default=True
            )
        if value.name == "sys.stdin" and not value.loads:
            piped = piped_findings(self.module) or [self.module.place.at(1).unknown_read()]
            return Value(loads=frozenset(map(self._load, piped)))
        return value

    def iterations(self, value: Value) -> list[Value]:
        """Each item, or past the limit one value that stands for all."""
        items = list(dict.fromkeys(elements(value)))
        return items if len(items) == 1 or self.program.may_repeat(self.module) else [either(items)]

    def run(self, body: list[ast.stmt]) -> None:
        """Follow the statements in order."""
        for position, node in enumerate(body):
            if self._has_left:
                self.program.note_skipped(self, body[position:])
                return
            self.program.note_taken(node)
            if handler := getattr(self, _METHODS[type(node)], None):
                handler(node)
            else:
                self._run_parts(node)

    def _run_parts(self, node: ast.AST) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.value(child)
            elif isinstance(child, ast.stmt):
                self.run([child])
                self._has_left = False
            else:
                self._run_parts(child)

    def _branches(self, bodies: list[list[ast.stmt]]) -> None:
        scope = self.variables.maps[0]
        before, have_left = dict(scope), []
        changes: list[dict[str, Value]] = []
        for body in bodies:
            if not body:
                have_left.append(False)
                changes.append({})
                continue
            scope.update(before)
            self.run(body)
            have_left.append(self._has_left)
            self._has_left = False
            changes.append({name: value for name, value in scope.items() if before.get(name) is not value})
            for name in changes[-1].keys() - before.keys():
                del scope[name]
        for name in dict.fromkeys(itertools.chain(*changes)):
            scope[name] = either(filter(None, [changed.get(name) or before.get(name) for changed in changes]))
        self._has_left = all(have_left)

    def _run_if(self, node: ast.If) -> None:
        holds = self.decide(node.test)
        if holds is None:
            is_choice = any(map(_is_setting, names_in(node.test)))
            self.program.open_choices += is_choice
            self._branches([node.body, node.orelse])
            self.program.open_choices -= is_choice
        else:
            self.run(node.body if holds else node.orelse)
            self.program.note_skipped(self, node.orelse if holds else node.body)

    def _run_try(self, node: ast.Try) -> None:
        self._branches([node.body + node.orelse, *(handler.body for handler in node.handlers)])
        self._has_left = False
        self.run(node.finalbody)

    def _run_match(self, node: ast.Match) -> None:
        self.value(node.subject)
        self._branches([*(case.body for case in node.cases), []])

    def _run_for(self, node: ast.For) -> None:
        items = self.iterations(self.value(node.iter))
        for item in items:
            self.bind(node.target, item)
            self._loop_body(node.body, stands_for_all=len(items) == 1)
        self._loop_body(node.orelse, stands_for_all=False)

    def _run_while(self, node: ast.While) -> None:
        self.value(node.test)
        self._loop_body(node.body, stands_for_all=True)
        self._loop_body(node.orelse, stands_for_all=False)

    def _loop_body(self, body: list[ast.stmt], *, stands_for_all: bool) -> None:
        """Data that one turn puts in a variable may be used by the next."""
        scope = self.variables.maps[0]
        before = {name: value.loads for name, value in scope.items() if name in self.module.changing}
        self.run(body)
        self._has_left = False
        gained = (scope[name].loads - loads for name, loads in before.items() if name in scope)
        if (
            stands_for_all
            and not self._is_repeating
            and any(map(data_loads, gained))
            and self.program.may_repeat(self.module)
        ):
            self._is_repeating = True
            self.run(body)
            self._is_repeating = self._has_left = False

    def _run_with(self, node: ast.With) -> None:
        was_scoring = self.program.is_scoring
        for item in node.items:
            value = self.value(item.context_expr)
            self.program.is_scoring |= value.name.endswith(WITHOUT_GRADIENTS)
            if item.optional_vars:
                self.bind(item.optional_vars, value)
        self.run(node.body)
        self.program.is_scoring = was_scoring

    def _run_assign(self, node: ast.Assign | ast.AnnAssign) -> None:
        value = self.value(node.value) if node.value else UNKNOWN
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            self.bind(target, value)

    def _run_augassign(self, node: ast.AugAssign) -> None:
        left, right = self.value(node.target), self.value(node.value)
        self.bind(node.target, self.operate(node.op, left, right, node.target, node.value))

    def _run_return(self, node: ast.Return) -> None:
        self.results.append(self.value(node.value))
        self._has_left = True

    def _run_continue(self, node: ast.Continue) -> None:
        self._has_left = True

    def _run_raise(self, node: ast.Raise) -> None:
        self.value(node.exc)
        self._has_left = True

    def _run_expr(self, node: ast.Expr) -> None:
        if isinstance(node.value, ast.Constant):
            # A docstring flows nowhere, so it need not be cited and followed as data.
            self.count_step()
        else:
            self._has_left |= self.value(node.value).name in ("sys.exit", "exit", "quit")

    def resume(self, body: list[ast.stmt]) -> None:
        """Follow statements whatever came before them."""
        self._has_left = False
        self.run(body)

    def _yield(self, node: ast.Yield | ast.YieldFrom) -> Value:
        value = self.value(node.value)
        self.results.append(sequence([value]) if isinstance(node, ast.Yield) else value)
        return UNKNOWN

    def _run_global(self, node: ast.Global) -> None:
        self._globals.update(node.names)

    def _run_import(self, node: ast.Import) -> None:
        for alias in node.names:
            self.program.note_import(self.module, alias.name)
            name = alias.name if alias.asname else alias.name.partition(".")[0]
            value = Value(name=alias.name, module=self.program.sibling(self.module, alias.name))
            while value.name != name:
                package, _, inner = value.name.rpartition(".")
                held = (
                    {**(self.variables.get(package, NONE).entries or {}), inner: value}
                    if value.module or value.entries
                    else None
                )
                value = Value(name=package, module=self.program.sibling(self.module, package), entries=held)
            self.variables[alias.asname or name] = value

    def _run_importfrom(self, node: ast.ImportFrom) -> None:
        source = self.program.sibling(self.module, node.module or "")
        self.program.note_import(self.module, node.module or node.names[0].name)
        for alias in node.names:
            name = ".".join(filter(None, (node.module, alias.name)))
            if source and alias.name == "*":
                self.variables.update(source.variables)
            elif source and alias.name in source.variables:
                self.variables[alias.asname or alias.name] = source.variables[alias.name]
            else:
                module = self.program.sibling(self.module, name)
                self.variables[alias.asname or alias.name] = Value(name=name, module=module)

    def _lambda(self, node: ast.FunctionDef | ast.Lambda) -> Value:
        return Value(function=self.program.define(Function(node, self.module, self.variables)))

    def _run_functiondef(self, node: ast.FunctionDef) -> None:
        self.values(node.decorator_list)
        self.variables[node.name] = self._lambda(node)
        if node.decorator_list:
            self.program.note_reference(self.variables[node.name])

    def _run_classdef(self, node: ast.ClassDef) -> None:
        inherited = {name: value for base in self.values(node.bases) for name, value in (base.entries or {}).items()}
        frame = Frame(self.program, self.module, self.variables.new_child())
        frame.run(node.body)
        made = Value(entries={**inherited, **frame.variables.maps[0]}, is_class=True, name=node.name)
        for member in frame.variables.maps[0].values():
            if member.function and member.function.closure is frame.variables:
                member.function.owner = replace(made, is_class=False, is_object=True)
                member.function.closure = self.variables
                member.function.inherited = inherited
        self.variables[node.name] = made
        if node.decorator_list:
            self.program.note_reference(made)

    _yieldfrom = _yield
    _run_annassign = _run_assign
    _run_asyncfor = _run_for
    _run_asyncwith = _run_with
    _run_asyncfunctiondef = _run_functiondef
    _run_nonlocal = _run_global

    def bind(self, target: ast.expr, value: Value) -> None:
        """Assign the value, and take the name as a hint of what its loads are for."""
        if isinstance(target, ast.Name):
            _name_loads(value, target.id)
            if target.id in self._globals:
                self._store(target, either([self.variables.get(target.id, NONE), value]))
            else:
                self.variables[target.id] = value
        elif isinstance(target, ast.Tuple | ast.List):
            fits = value.items is not None and len(value.items) == len(target.elts)
            parts = elements(value) if fits else [either(elements(value))] * len(target.elts)
            for element, part in zip(target.elts, parts, strict=False):
                self.bind(element, part)
        elif isinstance(target, ast.Starred):
            self.bind(target.value, sequence([value]))
        else:
            if isinstance(target, ast.Attribute):
                _name_loads(value, target.attr)
                mark(value.loads if target.attr == "train_dataset" else (), "training")
            self._store(target, value)


def _name_loads(value: Value, name: str) -> None:
    """Of the names that a load is given, the first that suggests a use is a hint of it."""
    if value.loads and (use := use_named(name)) != "unknown":
        for load in value.loads:
            if not load.is_named:
                load.hints.insert(0, use)
                load.is_named = True
