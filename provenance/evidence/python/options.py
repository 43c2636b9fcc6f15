"""Binding a launch's flags, environment and settings files into the code that reads them."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from provenance.evidence.facts import FileRead
from provenance.evidence.folder import SETTINGS_SUFFIXES
from provenance.evidence.launch import setting_name
from provenance.evidence.ledger import Finding
from provenance.evidence.python.values import (
    UNKNOWN,
    UNSET,
    Call,
    CommandLine,
    Load,
    Module,
    Value,
    either,
    elements,
    mapping,
    sequence,
    string_value,
    text_value,
    unsettled,
)
from provenance.evidence.targets import HOLE, is_prose

_WORDS = {"true": text_value("True"), "false": text_value("False"), "null": UNSET, "none": UNSET, "~": UNSET}
_WORDS |= {"yes": _WORDS["true"], "on": _WORDS["true"], "no": _WORDS["false"], "off": _WORDS["false"]}
# Stands for the parser of a subcommand that the launch does not choose.
_OTHER_SUBCOMMAND = "other subcommand"
_PARSES_CLASSES = {"parse_args_into_dataclasses", "parse_args_and_config", "parse_json_file", "parse_yaml_file"}
_PARSES_FILE = re.compile(r"(?:yaml|json|json5|toml|tomllib|tomli|ujson)\.(?:\w+_)?loads?|.*OmegaConf\.load")
# A longer list, or a deeper tree, is data and not a setting.
_SETTING_ITEMS = 200
_SETTING_DEPTH = 8
_SETTING_VALUES = 5000


def _word(text: str) -> Value:
    return _WORDS.get(text.lower()) or text_value(text)


def given(command: CommandLine, *names: str, is_list: bool = False) -> Value | None:
    """The value that the launch gives to a flag of one of these names."""
    found = [name for name in map(setting_name, names) if name in command.settings]
    if not found:
        return None
    command.declared.update(found)
    values = [_word(text) for name in found for text in command.settings[name]]
    if len(values) == 1 and not is_list:
        return values[0]
    return sequence(values) if values else _WORDS["true"]


def as_default(command: CommandLine, value: Value) -> Value:
    """A default holds, unless the launch has arguments that are not known."""
    if command.is_open:
        return unsettled(value)
    return replace(value, is_default=False) if value.texts else UNSET


def _declare(call: Call) -> None:
    command = call.module.command
    flags = [text for value in call.positional for flag in value.texts for text in flag.split("/")[:1]]
    longest = max(flags, key=lambda flag: flag.startswith("--"), default="")
    name = call.get(None, "dest").constant or longest.lstrip("-").replace("-", "_")
    action, default = call.get(None, "action").constant or "", call.get(None, "default")
    is_list = (
        action in ("append", "extend")
        or "multiple" in call.keywords
        or call.get(None, "nargs").constant not in (None, "?")
    )
    if call.get(None, "is_flag").constant == "True" or any(
        "/" in flag for value in call.positional for flag in value.texts
    ):
        # Such a click option is a switch, whichever of its spellings is given.
        command.arguments[name] = given(command, *flags) or unsettled(default)
    elif not longest.startswith("-"):
        taken = command.operands[command.operands_taken :][: None if is_list else 1]
        command.operands_taken += len(taken)
        values = [*map(text_value, taken)] or [default if default.texts else UNKNOWN]
        command.arguments[name] = sequence(values) if is_list else values[0]
    elif value := given(command, *flags, is_list=is_list):
        if action.startswith("store_") and action != "store_const":
            value = text_value(str(action == "store_true"))
        elif action == "store_const" or call.get(None, "type").name == "bool":
            value = unsettled(call.get(None, "const"))
        elif not action or is_list:
            typed = [text for flag in flags for text in command.settings.get(setting_name(flag), ())]
            is_repeated = sum(map(call.module.place.launch.arguments.count, flags)) == len(typed)
            if is_list:
                value = sequence([*((default.items or ()) if action else ()), *map(text_value, typed)])
            elif typed and (len(typed) == 1 or is_repeated):
                is_text = call.get(None, "type").name in ("", "str")
                value = string_value(typed[-1]) if is_text else _word(typed[-1])
        command.arguments[name] = value
    elif (saved := call.module.place.folder.saved_arguments.get(name)) is not None and not command.settings:
        command.arguments[name] = unsettled(either([_tree(saved, frozenset(), iter(range(_SETTING_ITEMS))), default]))
    elif variable := command.environment.get(call.get(None, "envvar").constant or ""):
        command.arguments[name] = variable
    elif "required" in call.keywords and call.keywords["required"].constant != "False":
        command.arguments[name] = UNKNOWN
    else:
        if action in ("store_true", "store_false") and not default.texts:
            default = text_value(str(action == "store_false"))
        # Another flag may have the same `dest`, and a parser may have an action of its own.
        is_plain = name not in command.arguments and ("action" not in call.keywords or bool(action))
        earlier = command.arguments.get(name, default)
        command.arguments[name] = as_default(command, default) if is_plain else unsettled(either([earlier, default]))


def _parsed_arguments(call: Call) -> Value:
    command = call.module.command
    entries = dict(command.arguments)
    for flag in command.settings.keys() - command.declared:
        # argparse takes any unambiguous start of a flag's name.
        longer = [name for name in entries if name.startswith(flag)]
        entries[longer[0] if len(longer) == 1 else flag] = _word(" ".join(command.settings[flag]) or "true")
    if call.arguments or command.settings.keys() - command.declared:
        entries = {name: unsettled(value) for name, value in entries.items()}
    return Value(entries=entries, is_object=True)


def _tree(node: Any, loads: frozenset[Load], budget: Iterator[int], depth: int = 0) -> Value:
    """Only what could be training text still counts as read from the file."""
    is_large = isinstance(node, list | dict) and (len(node) > _SETTING_ITEMS or depth > _SETTING_DEPTH)
    if is_large or next(budget, None) is None:
        return Value(loads=loads)
    if isinstance(node, dict):
        made = mapping({str(key): _tree(value, loads, budget, depth + 1) for key, value in node.items()})
        return made.carrying(loads) if any(is_prose(str(key)) for key in node) else made
    if isinstance(node, list):
        return sequence(_tree(item, loads, budget, depth + 1) for item in node)
    if node is None:
        return UNSET
    return Value((str(node),), loads=loads) if is_prose(str(node)) else _word(str(node))


def _settings_at(module: Module, path: str, loads: frozenset[Load] = frozenset()) -> Value | None:
    place = module.place
    name = place.find(path) if path.endswith(SETTINGS_SUFFIXES) else None
    document = place.folder.document(name) if name else None
    is_paths = isinstance(document, list) and all(isinstance(item, str) and " " not in item for item in document)
    if not name or name in place.folder.edited or not (isinstance(document, dict) or is_paths):
        return None
    place.folder.consumed.add(name)
    place.folder.bound.setdefault(place.launch, set()).add(name)
    return _tree(document, loads, iter(range(_SETTING_VALUES)))


def _merged(base: Value, over: Value) -> Value:
    if base.entries is None or over.entries is None:
        return over
    changed = {key: _merged(base.entries.get(key, UNSET), value) for key, value in over.entries.items()}
    return mapping({**base.entries, **changed})


def _overridden(tree: Value, command: CommandLine) -> Value:
    for dotted in command.settings:
        value = given(command, dotted) or UNKNOWN
        for key in reversed(dotted.split(".")[:_SETTING_DEPTH]):
            value = mapping({key: value})
        tree = _merged(tree, value)
    return tree


def _interpolated(value: Value, top: Value) -> Value:
    def referenced(found: re.Match[str]) -> str:
        target = top
        for key in found[1].split("."):
            target = (target.entries or {}).get(key, UNKNOWN)
        return target.constant if target.constant and "${" not in target.constant else HOLE

    if value.entries is not None:
        return replace(value, entries={key: _interpolated(each, top) for key, each in value.entries.items()})
    if value.items is not None:
        return replace(value, items=tuple(_interpolated(each, top) for each in value.items))
    if not any("${" in text for text in value.texts):
        return value
    return replace(value, texts=tuple(re.sub(r"\$\{([^{}]*)\}", referenced, text) for text in value.texts))


def _hydra(call: Call) -> Value:
    """The primary config over the groups of its defaults list, with the launch's overrides."""
    module, command = call.module, call.module.command
    folder = (given(command, "config_path") or call.get(None, "config_path")).constant or ""
    name = (given(command, "config_name") or call.get(0, "config_name")).constant or "config"

    def config(*parts: str) -> Value:
        path = posixpath.join(folder, *parts).removesuffix(".yaml")
        return _settings_at(module, f"{path}.yaml") or mapping({})

    primary, groups = config(name), mapping({})
    for entry in (primary.entries or {}).get("defaults", UNSET).items or ():
        if entry.constant:
            groups = _merged(groups, config(entry.constant))
        for group, option in (entry.entries or {}).items():
            chosen = command.settings.pop(group, None) or option.strings()
            # A sweep names several options, and each is run.
            swept = either(config(group, option) for each in chosen for option in each.split(","))
            groups = _merged(groups, mapping({group: swept}))
    tree = _overridden(_merged(groups, primary), command)
    return _interpolated(tree, tree)


def _bound_classes(call: Call, classes: Value) -> list[Value]:
    """An instance of each dataclass, from the flags and from a settings file that the launch names."""
    command = call.module.command
    paths = [*call.get(0).texts, *command.operands, *command.settings.get("config", ())]
    in_file = next(filter(None, (_settings_at(call.module, path) for path in paths)), UNSET)
    values: Mapping[str, Value] = {**(in_file.entries or {}), **(_overridden(mapping({}), command).entries or {})}
    is_unread = not in_file.entries and any(path.endswith(SETTINGS_SUFFIXES) for path in paths)
    instances = []
    for made in elements(classes) if classes.items else [classes]:
        defaults = {
            name: value if value.function else unsettled(value) if is_unread else as_default(command, value)
            for name, value in (made.entries or {}).items()
        }
        instances.append(Value(entries={**defaults, **values}, is_object=True))
    return instances


def _settings_file(call: Call) -> Value | None:
    source = call.get(0)
    opened = [load.finding.fact for load in source.loads if load.finding]
    paths = [fact.path for fact in opened if isinstance(fact, FileRead)] or list(source.texts)
    # Each line of JSON Lines is parsed by the same call, and such a file has another suffix.
    trees = [_settings_at(call.module, path, source.loads) for path in paths]
    if not trees or not all(trees):
        return None
    for load in source.loads:
        load.is_settings = True
    tree = either(filter(None, trees))
    return _interpolated(tree, tree)


def environment_value(module: Module, key: Value, default: Value) -> Value:
    """A variable that the launch does not set may still have been set outside it."""
    name = key.constant or ""
    in_files = [text_value(text) for text in module.place.folder.dotenv.get(name, ())]
    return module.command.environment.get(name) or unsettled(either([*in_files, default]))


def piped_findings(module: Module) -> list[Finding]:
    """What the launch hands over on standard input."""
    return [Finding(each.fact, each.may_be_local, {module.place.launch}) for each in module.command.piped]


def bound_result(call: Call) -> Value | None:
    """The value of a call that reads the command line, the environment or a settings file, or else None."""
    method, command = call.method, call.module.command
    if (
        method in ("add_argument", "add_option", "option", "argument")
        and call.positional
        and call.receiver.name != _OTHER_SUBCOMMAND
    ):
        _declare(call)
        return UNKNOWN
    if method == "add_subparsers" and command.operands:
        command.arguments[call.get(None, "dest").constant or HOLE] = text_value(command.operands[0])
        command.operands_taken += 1
        return UNKNOWN
    if method == "add_parser" and command.operands and "aliases" not in call.keywords and call.get(0).constant:
        return UNKNOWN if call.get(0).constant in command.operands else Value(name=_OTHER_SUBCOMMAND)
    if call.receiver.name == _OTHER_SUBCOMMAND:
        command.ruled_out.update(value.function.node for value in call.arguments if value.function)
        return UNKNOWN
    if method == "set_defaults":
        unset = {name: value for name, value in call.keywords.items() if name not in command.settings}
        if HOLE in call.keywords:
            unset = command.arguments | unset
        command.arguments |= {
            name: unsettled(either([value, command.arguments.get(name, value)])) for name, value in unset.items()
        }
        return UNKNOWN
    if method in _PARSES_CLASSES or (method in ("parse_args", "parse") and call.receiver.items):
        return sequence(_bound_classes(call, call.receiver))
    if method in ("cli", "CLI", "parse") and call.get(0, "config_class").is_class:
        return _bound_classes(call, call.get(0, "config_class"))[0]
    if method in ("parse_args", "parse_known_args"):
        parsed = _parsed_arguments(call)
        return parsed if method == "parse_args" else sequence([parsed, UNKNOWN])
    if call.name.endswith(("environ.get", "getenv", "environ.setdefault")):
        return environment_value(call.module, call.get(0, "key"), call.get(1, "default"))
    if method in ("field", "Field", "Option", "Argument"):
        if "default_factory" in call.keywords:
            return None
        is_stated = bool(call.positional) or "default" in call.keywords
        return call.get(0, "default").replaceable() if is_stated else UNKNOWN
    if call.name in ("hydra.main", "hydra.compose"):
        command.composed = _hydra(call)
        return command.composed
    if call.name.endswith("OmegaConf.from_cli"):
        return _overridden(mapping({}), command)
    if call.name.endswith("OmegaConf.merge") and call.positional:
        tree = mapping({})
        for layer in call.positional:
            tree = _merged(tree, layer if layer.entries is not None else mapping({HOLE: layer}))
        return tree
    return _settings_file(call) if _PARSES_FILE.fullmatch(call.name) else None
