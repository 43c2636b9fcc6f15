"""Training configs and lists of requirements."""

import configparser
import json
import posixpath
import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from provenance.core import limits
from provenance.evidence.facts import Use
from provenance.evidence.kinds import is_requirements, plain_name
from provenance.evidence.launch import setting_name
from provenance.evidence.ledger import Finding
from provenance.evidence.method import tells_of_method
from provenance.evidence.place import Place, Site
from provenance.evidence.settings import (
    DATASET_INFO,
    Settings,
    first,
    names_output,
    sets_training,
    sources_named,
    trainer_sources,
)
from provenance.evidence.shell.script import Shell
from provenance.evidence.targets import HOLE, Target, requirement
from provenance.evidence.trainers import Trainer
from provenance.evidence.uses import use_named
from provenance.manifest.yaml_loader import load_yaml

_COMMAND_KEYS = {"run", "command", "cmd", "commands", "script", "setup", "entrypoint"}
_WORD = re.compile(r"[\w./-]+")
_PROSE_KEYS = {"description", "help", "notes", "comment", "prompt", "system_prompt"}

# The dotted name of a mapping, and its settings.
Section = tuple[str, dict[str, list[str]]]


def read_config(
    place: Place, overrides: Settings | None = None, trainer: Trainer | None = None, *, needs_training: bool = False
) -> None:
    """Search a config or a list of requirements. One that does not parse is searched for `key: value` lines.

    `overrides` are a launch's flags. With `needs_training`, a config that sets up no training is only present.
    """
    if is_requirements(place.name):
        for line, text in enumerate(place.lines, 1):
            text = re.sub(r"^-e +|(?:^| )#.*", "", text.strip())
            place.keep(place.at(line).transfer(requirement(text)))
            place.note_use(text, line)
        return
    try:
        sections = list(_sections(_parse(place)))
    except (ValueError, configparser.Error, RecursionError) as error:
        if not place.depth:
            place.search.note_unparsed(f"it cannot be parsed ({str(error).partition(chr(10))[0][:100]})")
        pairs = re.findall(r"""^[ \t-]*+"?([\w.-]++)"? *+[:=] *+["']?([^\s"',]+)""", place.text, re.M)
        sections = [("", {setting_name(key): [value]}) for key, value in pairs]
    purpose: Use = "training" if trainer else _purpose(place, sections)
    is_unused = (needs_training and purpose != "training") or place.base_name == DATASET_INFO
    _read_sections(place.unreached() if is_unused else place, sections, purpose, overrides or {}, trainer)


def _parse(place: Place) -> Any:
    suffix = posixpath.splitext(plain_name(place.name))[1]
    if suffix == ".toml":
        return tomllib.loads(place.text)
    if suffix == ".json":
        return json.loads(place.text)
    if suffix in (".cfg", ".ini"):
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        parser.read_string(place.text)
        return {name: dict(section) for name, section in parser.items()}
    return load_yaml(place.text, as_text=True)


def _sections(tree: Any) -> Iterator[Section]:
    pending: list[tuple[str, Any]] = [("", tree)]
    seen: set[tuple[int, str]] = set()
    while pending:
        name, node = pending.pop()
        # An alias is the same object again, so each is read once for each key that it stands under.
        identity = id(node), name.rpartition(".")[2]
        if identity in seen or not isinstance(node, list | dict):
            continue
        seen.add(identity)
        if len(seen) > limits.DOCUMENT_NODES or name.count(".") > limits.NESTING:
            raise ValueError("it has too many values, or is nested too deeply")
        if isinstance(node, list):
            pending += [(name, item) for item in reversed(node)]
            continue
        settings = {setting_name(str(key)): _texts(value) for key, value in node.items()}
        if name.endswith("dataset_mixer"):
            settings = {"path": list(map(str, node))}
        yield name, {key: values for key, values in settings.items() if values}
        pending += [(f"{name}.{setting_name(str(key))}".lstrip("."), node[key]) for key in reversed(node)]


def _texts(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [str(item) for item in items if isinstance(item, str | int | float) and item != ""]


class _Lines:
    """Finds a setting's line by its words, since the parsers keep no positions."""

    def __init__(self, place: Place) -> None:
        self._lines = place.lines
        self._by_word: dict[str, list[int]] = {}
        for line, text in enumerate(place.lines, 1):
            for word in _WORD.findall(re.sub(r"(?:^|\s)#.*", "", text)):
                self._by_word.setdefault(word, []).append(line)

    def of(self, key: str, value: str) -> int:
        shown = value.strip().partition("\n")[0]
        candidates = min((self._by_word.get(word, []) for word in _WORD.findall(shown)), key=len, default=[])
        lines = [line for line in candidates[:50] if shown in self._lines[line - 1]] or candidates[:1] or [1]
        return next((line for line in lines if key in self._lines[line - 1].lower()), lines[0])


def _purpose(place: Place, sections: list[Section]) -> Use:
    keys = (key for name, settings in sections for key in (name, *settings))
    purpose: Use = "training" if any(map(sets_training, keys)) else use_named(place.base_name)
    has_base = any("base_model" in settings for _, settings in sections)
    return "training" if purpose == "unknown" and has_base else purpose


def _read_sections(
    place: Place, sections: list[Section], purpose: Use, overrides: Settings, trainer: Trainer | None
) -> None:
    top = next((settings for name, settings in sections if not name), {})
    lines = _Lines(place)

    def referenced(found: re.Match[str]) -> str:
        return top.get(found[1], [HOLE])[0]

    for name, settings in sections:
        prefix = f"{name}." if name else ""
        given = {flag.removeprefix(prefix): values for flag, values in overrides.items() if flag.startswith(prefix)}
        for key, values in settings.items():
            for value in values if key not in given else ():
                site = place.at(lines.of(key, value))
                if key in _COMMAND_KEYS:
                    text = " ".join(values) if key in ("command", "cmd", "entrypoint") else value
                    # A job's commands are run whether or not its config sets up training.
                    job = replace(place, started_by=None) if place.launch.known_from == "nothing" else place
                    Shell().run(job.inner(text.strip(), site.line, in_place=True))
                    continue
                if key not in _PROSE_KEYS and " " not in value:
                    place.note_use(f"{key.upper()}\n{key}: {value}", site.line)
                value = re.sub(r"\$\{([^{}]*)\}", referenced, value)
                if names_output(prefix + key, trainer):
                    site.note_output(value)
                if tells_of_method(key):
                    place.launch.method.note_setting(key, value, site.evidence)
                place.keep(_setting(site, prefix + key, value, {**settings, **given}, purpose, trainer))


def _setting(
    site: Site, name: str, value: str, beside: Settings, purpose: Use, trainer: Trainer | None
) -> list[Finding]:
    key = name.rpartition(".")[2]
    if key in ("dependencies", "pip"):
        return site.transfer(requirement(value))
    if key == "hub_model_id":
        return site.transfer(Target("model", first(beside, key)), "upload")
    if key in ("hf_hub_url", "ms_hub_url"):
        return site.load("dataset", value, config=first(beside, "subset"), splits=tuple(beside.get("split", ())))
    # Beside a repository, `data_files` names files inside it.
    repository = first(beside, "path", "source", "dataset_name", "dataset_path") or ""
    if key == "data_files" and "/" in repository and "://" not in value:
        return []
    named = trainer_sources(site, name, value, beside, trainer)
    return sources_named(site, name, value, beside, purpose) if named is None else named
