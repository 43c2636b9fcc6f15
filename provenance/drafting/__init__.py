"""Drafting a manifest from the declarations that a submission already holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from provenance.core.check import Evidence
from provenance.core.errors import InputError, UnavailableError
from provenance.drafting.claims import Declared, Text
from provenance.drafting.folder import Folder, read_declaration
from provenance.drafting.leftovers import unused_lines
from provenance.drafting.markdown import read_markdown
from provenance.drafting.merging import settled_sources
from provenance.drafting.rendering import render
from provenance.drafting.structured import read_tree
from provenance.manifest.syntax import KeyPath, LineError, parse_json, parse_toml
from provenance.manifest.yaml_loader import parse_yaml

_PARSERS = {".json": parse_json, ".yaml": parse_yaml, ".yml": parse_yaml, ".toml": parse_toml}


@dataclass(frozen=True)
class Draft:
    """A drafted manifest, and what it rests on."""

    text: str
    """A valid manifest in YAML. Comments give each value's file and line, and to-dos for what is not known."""
    places: Mapping[KeyPath, Evidence]
    """The submitter's own line for each key path of the manifest, such as `("sources", 0, "rows")`."""
    binding: frozenset[str]
    """The structured declarations, whose statements bind as a manifest's do."""
    lists_every_source: bool
    """Whether one of those gives the list of data sources."""


def draft_manifest(folder: Path, *, observed: bool = False) -> str:
    """The text of `draft`."""
    return draft(folder, observed=observed).text


def draft(folder: Path, *, observed: bool = False) -> Draft:
    """A manifest from the folder's declarations. With `observed`, what only its code names is claimed too."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder", "give the submission's folder")
    declared = Declared(Folder(folder))
    declared.todos += declared.folder.problems
    written: list[Text] = []
    for file in declared.folder.declarations:
        try:
            text = read_declaration(file)
            if parse := _PARSERS.get(Path(file.name).suffix.lower()):
                read_tree(parse(text), Text("", file.name, 1), declared)
            else:
                written.append(Text(text, file.name, 1))
                read_markdown(written[-1], declared)
        except LineError as error:
            declared.todos.append(f"{file.name}:{error.line} could not be read: {error}")
        except UnavailableError as error:
            declared.todos.append(f"{file.name} could not be read to its end: {error}")
    sources = settled_sources(declared)
    for document in written:
        declared.todos += unused_lines(document, declared)
    lines = render(declared, sources)
    text = "".join(f"{line.text}\n" for line in lines)
    origins = {path: lines[line - 1].place for path, line in parse_yaml(text).lines.items() if path}
    places = {
        path: declared.folder.cite(place.file, place.line) for path, place in origins.items() if place is not None
    }
    stating = {place.path for path, place in places.items() if path != ("name",)}
    binding = frozenset(name for name in stating if Path(name).suffix.lower() in _PARSERS)
    return Draft(text, places, binding, any(source.is_listed and source.place.file in binding for source in sources))
