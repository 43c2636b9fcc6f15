"""Following a call, and the changes that it makes to what it is given."""

import ast
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from provenance.evidence.ledger import Finding
from provenance.evidence.python.effects import is_message, note_strings, run_command
from provenance.evidence.python.environment import with_key
from provenance.evidence.python.expressions import Expressions, put
from provenance.evidence.python.flow import note_training, outside_result
from provenance.evidence.python.loaders import Loaders
from provenance.evidence.python.options import bound_result, given
from provenance.evidence.python.outside import Outside
from provenance.evidence.python.plain import plain_result
from provenance.evidence.python.training import note_method
from provenance.evidence.python.values import (
    NONE,
    UNKNOWN,
    Call,
    Function,
    Load,
    Module,
    Scopes,
    Value,
    derived,
    either,
    elements,
    loads_of,
    sequence,
    text_value,
    truth,
    unsettled,
)
from provenance.evidence.targets import HOLE, is_known, is_local

if TYPE_CHECKING:
    from provenance.evidence.python.program import Program

_GROWS = {"append", "extend", "add", "update", "insert", "setdefault", "put", "appendleft"}
_COPIES = re.compile(r"shutil\.(?:copy(?!fileobj$)|move)\w*")
# A reward model is trained beside the model, and is no other base.
_TRAINS_POLICY = re.compile(r"trl\.(?:\w+\.)*(?!Reward|PRM)\w+Trainer")
_LOADS_WITH = "model_init_kwargs"
_SWITCHES = ("True", "False", "0", "1", "")


class Calls(Expressions):
    """Follows the calls in one scope."""

    def __init__(self, program: "Program", module: Module, variables: Scopes) -> None:
        super().__init__(module, variables)
        self.program = program

    def _store(self, target: ast.expr, value: Value) -> None:
        """Replace a value where it lives, which may be an outer scope or the inside of another value."""
        if isinstance(target, ast.Name):
            scope = next((scope for scope in self.variables.maps if target.id in scope), self.variables.maps[0])
            before, scope[target.id] = scope.get(target.id, NONE), value
            if not value.loads <= before.loads and (before.items is not None or before.entries is not None):
                # A container that is filled is filled under all its names.
                for each in self.variables.maps:
                    each.update({name: value for name, held in each.items() if held is before})
            if scope is not self.variables.maps[0]:
                self.program.note_effect()
        elif isinstance(target, ast.Attribute | ast.Subscript) and _is_path(target.value):
            owner = self.value(target.value)
            key = text_value(target.attr) if isinstance(target, ast.Attribute) else self.value(target.slice)
            self._note_key(target, owner, key)
            # The store may be repeated, or made through another name, in ways that are not followed.
            value = value.replaceable() if value.constant in _SWITCHES or not value.texts else value
            if owner.name.endswith("environ") and key.constant:
                site = self.module.place.at(target.lineno)
                self.module.command.environment[key.constant] = with_key(site, key, value)
            if owner.module and key.constant:
                owner.module.variables[key.constant] = value
            if owner.module or owner.name.endswith("environ"):
                return
            if owner.entries is None and isinstance(target, ast.Subscript):
                self._store(target.value, owner.carrying(value.loads))
                return
            entries, changed = dict(owner.entries or {}), owner.copy()
            put(entries, key, value)
            changed.entries, changed.is_object = entries, isinstance(target, ast.Attribute) and not owner.is_class
            self._store(target.value, changed.carrying(value.loads))

    def _call(self, node: ast.Call) -> Value:
        receiver = NONE
        if isinstance(node.func, ast.Attribute):
            if inherited := self._inherited_call(node, node.func):
                return inherited
            receiver = self.value(node.func.value)
            callee = self.attribute_of(receiver, node.func.attr)
            self.program.note_reference(callee)
            written = getattr(node.func.value, "id", "") or getattr(node.func.value, "attr", "")
            name = f"{receiver.name[-200:] or written}.{node.func.attr}"
            if receiver.is_object and node.func.attr in (receiver.entries or ()) and not callee.function:
                # A model that an object holds is not made of all else that it holds.
                receiver = derived([callee])
        else:
            callee = self.value(node.func)
            name = callee.name
            receiver = derived([callee]) if callee.loads else NONE
        arguments = self.values(node.args), self._keywords(node)
        call = Call(name, receiver, *arguments, self.module, node.lineno, node.end_lineno or 0, callee.access)
        if bound := callee.bound:
            call = replace(call, positional=bound.positional + call.positional, keywords=bound.keywords | call.keywords)
        if callee.is_class:
            return self.program.construct(callee, call)
        if functions := callee.alternatives or (callee.function and (callee.function,)):
            return either([self._call_function(function, call, node) for function in functions])
        if callee.is_object and (function := (callee.entries or {}).get("__call__", NONE).function):
            return self.program.call(function, [callee, *call.positional], call.keywords)[0]
        return Outside(call, node, self.program).result(self._call_outside(call, node))

    def _inherited_call(self, node: ast.Call, method: ast.Attribute) -> Value | None:
        """The value of `super().method(...)`, if a shipped class has that method."""
        running = self.program.running
        if not (isinstance(method.value, ast.Call) and getattr(method.value.func, "id", "") == "super" and running):
            return None
        function = running.inherited.get(method.attr, NONE).function
        if not function or not running.node.args.args:
            return None
        own = ast.Name(running.node.args.args[0].arg)
        call = Call("", self.value(own), self.values(node.args), self._keywords(node), self.module, node.lineno, 0)
        return self._call_function(function, call, ast.Call(ast.Attribute(own, method.attr), node.args, []))

    def _keywords(self, node: ast.Call) -> dict[str, Value]:
        keywords: dict[str, Value] = {}
        for keyword in node.keywords:
            value = self.value(keyword.value)
            if keyword.arg:
                keywords[keyword.arg] = value
            else:
                keywords |= value.entries or {}
                keywords[HOLE] = Value(loads=value.loads - loads_of((value.entries or {}).values()))
        return keywords

    def _call_function(self, function: Function, call: Call, node: ast.Call) -> Value:
        sources, positional = node.args, call.positional
        if function.owner and isinstance(node.func, ast.Attribute) and not function.is_decorated("staticmethod"):
            sources, positional = [node.func.value, *sources], [call.receiver, *positional]
        self.program.callers.append((self.module, node))
        try:
            result, after = self.program.call(function, positional, call.keywords)
        finally:
            self.program.callers.pop()
        # A function may fill a list or an object that it is handed.
        for source, before, now in zip(sources, positional, after, strict=False):
            if now is not before and _is_path(source) and (before.items is not None or before.entries is not None):
                self._store(source, now if before.is_object and now.is_object else before.carrying(now.loads))
        return result

    def _call_outside(self, call: Call, node: ast.Call) -> Value:
        if run_command(call, self.variables):
            self.program.note_effect()
            return UNKNOWN
        if call.name in ("exec", "eval") and call.get(0).constant:
            self.module.place.inner(call.get(0).texts[0], call.line).read_as("python")
        if call.name in ("importlib.import_module", "__import__") and call.get(0).constant:
            return Value(name=call.get(0).texts[0], module=self.program.sibling(self.module, call.get(0).texts[0]))
        if call.name in ("sys.exit", "exit", "quit"):
            return Value(name=call.name)
        if call.method == "partial" and call.get(0).name and not call.get(0).function:
            return Value(name=call.get(0).name, bound=replace(call, positional=call.positional[1:]))
        if call.name == "getattr" and call.get(0).name and call.get(1).constant:
            return self.attribute_of(call.get(0), call.get(1).texts[0])
        if call.method in _GROWS and isinstance(node.func, ast.Attribute) and "environ" not in call.name:
            self._grow(node.func.value, call)
        if call.name in ("exec", "globals", "locals", "setattr") or call.name.endswith("__dict__.update"):
            self._unsettle(call, node)
        bound = bound_result(call)
        if bound or call.method in ("backward", "fit", "train") or call.method.endswith("Trainer"):
            self.program.note_effect()
        if result := bound or plain_result(call):
            if "environ" in call.name or call.method in ("getenv", "Path", "Request"):
                note_strings(call)
            return result
        if _TRAINS_POLICY.fullmatch(call.name):
            call = self._with_model_loaded(call)
        note_method(call)
        if is_message(call):
            return UNKNOWN
        note_strings(call)
        maps = call.name == "map" and call.get(0).function
        call = self.program.with_callbacks(call)
        if maps:
            return call.get(0)
        if "default_factory" in call.keywords and call.method in ("field", "Field"):
            made = call.keywords["default_factory"]
            return unsettled(made.items[0]) if made.items else UNKNOWN
        if _COPIES.fullmatch(call.name):
            source = Loaders(replace(call, name="open", receiver=NONE, positional=call.positional[:1]), self._load)
            call = replace(call, positional=[source.result() or UNKNOWN, *call.positional[1:]])
        loaders = Loaders(call, self._load)
        if result := loaders.result():
            note_training(call)
            return result
        result = outside_result(call).carrying(loaders.tentative())
        if _LOADS_WITH in call.keywords and call.method.endswith("Config"):
            return replace(result, entries={_LOADS_WITH: call.keywords[_LOADS_WITH]}, is_object=True)
        return result

    def _with_model_loaded(self, call: Call) -> Call:
        """TRL's trainers take a model's id in place of the model, and load it with their config's arguments."""
        model, folders = call.get(0, "model"), self.module.place.folder.folders
        # A name without an owner is as often the folder of an earlier stage.
        if model.loads or not any(
            "/" in text and is_known(text) and not is_local(text, folders) for text in model.texts
        ):
            return call
        settings = {**(call.get(1, "args").entries or {}), **call.keywords}
        given = dict(settings.get(_LOADS_WITH, NONE).entries or {})
        loaded = Loaders(replace(call, name="from_pretrained", positional=[model], keywords=given), self._load).result()
        return replace(call, keywords=call.keywords | {"model": loaded or model})

    def _unsettle(self, call: Call, node: ast.Call) -> None:
        """Code that sets variables by name may have set any, as it does from a launch's flags."""
        if call.name in ("exec", "globals", "locals"):
            for name, value in list(self.module.variables.items()):
                self.program.note_reference(value)
                if truth(value) is not None:
                    self.module.variables[name] = given(self.module.command, name) or unsettled(value)
            return
        target = node.args[0] if call.name == "setattr" and node.args else node.func
        while isinstance(target, ast.Attribute) and target.attr in ("update", "__dict__"):
            target = target.value
        if _is_path(target) and (owner := self.value(target)).entries:
            entries = {name: unsettled(value) for name, value in (owner.entries or {}).items()}
            if call.name == "setattr" and call.get(1).constant:
                entries[call.get(1).texts[0]] = unsettled(call.get(2))
            self._store(target, replace(owner, entries=entries).carrying(loads_of(call.arguments)))

    def _load(self, finding: Finding | None) -> Load:
        return self.program.register(Load(finding, self.module))

    def _grow(self, target: ast.expr, call: Call) -> None:
        owner, added = call.receiver, call.get(len(call.positional) - 1 if call.positional else None)
        if owner.items is not None:
            new = elements(added) if call.method in ("extend", "update") else [added]
            owner = unsettled(sequence([*owner.items, *new]).carrying(owner.loads))
        elif owner.entries is not None and call.method == "update":
            is_known = added.entries is not None or not call.positional
            earlier = owner.entries if is_known else {key: unsettled(value) for key, value in owner.entries.items()}
            owner = replace(owner, entries={**earlier, **(added.entries or {}), **call.keywords})
        while isinstance(target, ast.Call) and isinstance(target.func, ast.Attribute) and _is_path(target.func.value):
            target = target.func.value
            owner = self.value(target)
        if _is_path(target):
            self._store(target, owner.carrying(loads_of(call.arguments)))


def _is_path(node: ast.expr) -> bool:
    """A name with attributes and subscripts, which can be evaluated again with no effect."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return isinstance(node, ast.Name)
