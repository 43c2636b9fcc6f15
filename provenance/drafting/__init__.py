"""Drafting a manifest from the declarations that a submission already holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from provenance.core.check import Evidence
from provenance.core.errors import InputError
from provenance.drafting.anchors import assume_split, take_as_training
from provenance.drafting.base_model import settle_base
from provenance.drafting.claims import Declared, Text
from provenance.drafting.folder import Folder
from provenance.drafting.joining import join_loaded, state_parents
from provenance.drafting.leftovers import unused_lines
from provenance.drafting.loaded import loaded_sources
from provenance.drafting.mentions import Mentions
from provenance.drafting.merging import name_uniquely, settled_sources
from provenance.drafting.precedence import disputed, hold_to_list, structured_list
from provenance.drafting.reading import read_declarations
from provenance.drafting.rendering import render
from provenance.drafting.runs import Runs
from provenance.drafting.untraced import add_untraced
from provenance.evidence.gather import Gathered
from provenance.manifest.syntax import KeyPath
from provenance.manifest.yaml_loader import parse_yaml


@dataclass(frozen=True)
class Draft:
    """A drafted manifest, and what it rests on."""

    text: str
    """A valid manifest in YAML. Comments give each value's file and line, and to-dos for what is not known."""
    places: Mapping[KeyPath, Evidence]
    """The submitter's own line for each key path of the manifest, such as `("sources", 0, "rows")`."""
    inferred: frozenset[KeyPath]
    """The values that no declaration states in so many words."""
    binding: frozenset[str]
    """The structured declarations, whose statements bind as a manifest's do."""
    lists_every_source: bool
    """Whether one of those gives the list of data sources."""
    conflicts: Mapping[str, Sequence[Evidence]]
    """Where two declarations cannot both hold: a sentence that says how, and their lines."""
    unread: Mapping[str, str]
    """The declarations that could not be read to their end, with the cause."""
    gathered: Gathered
    """What the folder's code and records show, for an audit to go on from."""


def draft_manifest(folder: Path, *, observed: bool = False) -> str:
    """The text of `draft`."""
    return draft(folder, observed=observed).text


def draft(folder: Path, *, observed: bool = False, forbidden_patterns: Sequence[str] = ()) -> Draft:
    """A manifest from the folder's declarations. With `observed`, what only its code names is claimed too.

    `forbidden_patterns` are sought on the way, for the audit that follows.
    """
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder", "give the submission's folder")
    declared = Declared(Folder(folder))
    declared.todos += declared.folder.problems
    written = read_declarations(declared)
    stated = Mentions(written)
    runs = Runs(declared.folder, stated, forbidden_patterns)
    read = {document.file for document in written}
    said = Mentions([*written, *declared.tuned_models, *(text for text in runs.prose() if text.file not in read)])
    settle_base(declared, runs, said, observed=observed)
    sources = settled_sources(declared)
    for document in written:
        declared.todos += unused_lines(document, declared)
    found = loaded_sources(declared, runs, said)
    join_loaded(sources, found, declared, observed=observed)
    add_untraced(sources, found, declared, runs, stated, observed=observed)
    conflicts = disputed(sources, declared) + ([] if observed else hold_to_list(sources, declared))
    if not found:
        take_as_training(sources)
    name_uniquely([*sources, *declared.offered])
    state_parents(sources, found)
    for source in (*sources, *declared.offered):
        assume_split(source)
    lines = render(declared, sources)
    text = "".join(f"{line.text}\n" for line in lines)
    origins = {path: lines[line - 1].place for path, line in parse_yaml(text).lines.items() if path}

    def cite(place: Text) -> Evidence:
        return place.evidence or declared.folder.cite(place.file, place.line)

    return Draft(
        text=text,
        places={path: cite(place) for path, place in origins.items() if place is not None},
        inferred=frozenset(path for path, place in origins.items() if place is not None and place.remark),
        binding=frozenset(declared.structured),
        lists_every_source=bool(structured_list(sources)),
        conflicts={conflict.summary: list(map(cite, conflict.places)) for conflict in conflicts},
        unread=declared.unread,
        gathered=runs.gathered,
    )
