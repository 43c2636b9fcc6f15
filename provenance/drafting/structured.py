"""Declarations in JSON, YAML or TOML, of any shape: keys are known by their words, at any depth."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from provenance.drafting import phrases, prose
from provenance.drafting.artifacts import read_artifact
from provenance.drafting.claims import Context, Declared, Entry, Pair, Text
from provenance.drafting.entries import add_entry, role_in
from provenance.drafting.overall import read_base, read_overall, read_training_file
from provenance.drafting.vocabulary import (
    ABOUT_ARTIFACTS,
    ABOUT_DATA,
    ACQUIRED,
    DERIVED,
    GENERATED,
    NEVER_ACQUIRED,
    NOT_ABOUT_DATA,
    NOT_USED,
    PROVIDED,
    meaning_of,
    phrase,
    words,
)
from provenance.manifest.syntax import KeyPath, Tree

_DEEPEST = 20
_SETTING = phrase(
    r"epochs?|steps?|batch|seed|lr|rate|len|length|tokens?|version|date|workers|max|min|threshold|size|ngram|bytes"
    r"|removed|dropped|duplicates|format|fields|columns|schema|filters?|filtering|preprocessing|method|tensors"
)
_WHOLE_CORPUS = phrase(r"(?:(?:final|train|training|sft) ){0,2}(?:data|dataset|corpus|set|mix|mixture)|train|training")
_PARTS = phrase(r"sources|datasets|components|composition|breakdown|mix|mixture|parts|by source|counts")
_IDENTIFYING = {"name", "repo", "url", "path", "rows", "by", "origin", "derived_from", "pypi"}


@dataclass(frozen=True)
class _Node:
    """`key` is the mapping key that it stands under, and is empty in a list."""

    value: Any
    path: KeyPath
    key: Text
    tree: Tree
    first_line: int

    @property
    def is_scalar(self) -> bool:
        return not isinstance(self.value, dict | list)

    @property
    def text(self) -> Text:
        return self.key.saying(" ".join(str(self.value).split()) if self.value is not None else "null")

    def children(self) -> list["_Node"]:
        if self.is_scalar or len(self.path) > _DEEPEST:
            return []
        items = self.value.items() if isinstance(self.value, dict) else enumerate(self.value)
        return [self._child(key, value) for key, value in items]

    def _child(self, key: str | int, value: Any) -> "_Node":
        path = (*self.path, key)
        line = self.tree.lines[path] + self.first_line - 1 if path in self.tree.lines else self.key.line
        name = Text(" ".join(key.split()) if isinstance(key, str) else "", self.key.file, line)
        return _Node(value, path, name, self.tree, self.first_line)

    def pairs(self, key: str = "") -> Iterator[Pair]:
        """Every scalar below, under the nearest key. `generator: {name: X}` names a model, not the source."""
        for child in self.children():
            is_outranked = meaning_of(key) in ("by", "derived_from") and meaning_of(child.key.value) == "name"
            own = key if is_outranked or not child.key else child.key.value
            if child.is_scalar:
                yield own, child.text.part(0, 4000)
            elif not NOT_ABOUT_DATA.search(own):
                yield from child.pairs(own)


def read_tree(tree: Tree, start: Text, declared: Declared) -> None:
    """`start` gives the file, and the line on which the tree's text begins."""
    root = _Node(tree.value, (), start.saying(""), tree, start.line)
    for child in root.children():
        if (
            child.is_scalar
            and child.value
            and re.fullmatch("(?:(?:model|submission|run) )?name", words(child.key.value))
        ):
            declared.state("name", child.text)
    _visit(root, (), declared, in_sources=isinstance(tree.value, list))
    _read_generators(root, declared)


def _read_generators(root: _Node, declared: Declared) -> None:
    """Generators that are named at the top belong to the file's generated source, if it has just one."""
    generated = [claim for claim in declared.sources if root.key.file in claim.files and claim.origin == "generated"]
    for child in root.children() if len(generated) == 1 else []:
        if meaning_of(child.key.value) == "by" and not re.fullmatch("models?|by", words(child.key.value)):
            pairs = [("by", child.text)] if child.is_scalar else child.pairs("by")
            generated[0].extend("by", [text for key, text in pairs if meaning_of(key) == "by"])


def _is_about_data(key: Text) -> bool:
    plain = key.saying(words(key.value))
    cues = (ABOUT_DATA, GENERATED, PROVIDED, DERIVED, NOT_USED, NEVER_ACQUIRED)
    return any(plain.find(cue) for cue in cues) or bool(role_in(plain)) or meaning_of(key.value) == "pypi"


def _visit(node: _Node, context: Context, declared: Declared, *, in_sources: bool) -> None:
    key = node.key.value
    is_pinned = {"revision", "name"} <= {meaning_of(child.key.value) for child in node.children()}
    if meaning_of(key) == "base" or (node.path == ("model",) and is_pinned):
        _read_base(node, declared)
    elif NOT_ABOUT_DATA.search(words(key)) and not (in_sources and _is_record(node)):
        return
    elif node.is_scalar:
        _read_scalar(node, context, declared, in_sources=in_sources)
    elif not _read_record(node, context, declared, in_sources=in_sources):
        is_setting = _SETTING.search(words(key)) and not _is_about_data(node.key)
        inside = (in_sources or _is_about_data(node.key)) and not is_setting
        below = (node.key.saying(words(key)), *context) if key else context
        packages = [child.text for child in node.children() if child.is_scalar and not child.key]
        if meaning_of(key) == "pypi" and packages:
            add_entry(Entry(node.key, [("pypi", package) for package in packages], context), declared)
            return
        for child in node.children():
            _visit(child, below, declared, in_sources=inside)


def _read_base(node: _Node, declared: Declared) -> None:
    pairs = [("", node.text)] if node.is_scalar else list(node.pairs())
    named = [text for key, text in pairs if meaning_of(key) in ("name", "repo", "base", "url", "by") or "id" in key]
    with_id = [text for text in named or [text for _, text in pairs] if "/" in text.value]
    for text in (with_id or named or [text for key, text in pairs if not key])[:1]:
        read_base(text, declared)
    for key, text in pairs:
        if meaning_of(key) in ("revision", "base revision") and text.value != "null":
            declared.state("base revision", text)


def _read_scalar(node: _Node, context: Context, declared: Declared, *, in_sources: bool) -> None:
    key, text = node.key.value, node.text
    meaning = meaning_of(key)
    is_top = len(node.path) == 1 or bool(context and re.fullmatch("model|architecture|training", context[0].value))
    in_corpus = bool(context and _WHOLE_CORPUS.fullmatch(context[0].value))
    if node.value is None or isinstance(node.value, bool) or text.value.lower() in ("true", "false"):
        return
    is_apart = any(role_in(above) or above.find(GENERATED) for above in context)
    if not (meaning == "total" and is_apart) and read_overall(key, text, declared):
        return
    label = node.key if "." in key else None
    if read_artifact(Entry(label, [("", text)], (node.key.saying(words(key)), *context) if key else context), declared):
        return
    if meaning == "revision" and is_top:
        declared.state("base revision", text if "base model" in declared.values and "git" not in key else None)
    elif meaning == "rows" and (in_corpus or (is_top and words(key) not in ("size", "n", "count"))):
        declared.state("total", phrases.as_count(text))
    elif meaning == "path" and in_corpus:
        read_training_file(text, declared)
    elif meaning == "note":
        prose.read_passage(text, context, declared)
    elif not key and in_sources and context and context[0].find(NOT_USED) and text.find(ACQUIRED):
        add_entry(Entry(text, [], context), declared)
    elif not key and in_sources:
        prose.read_item(text, context, declared)
    elif (in_sources or _is_about_data(node.key)) and not _SETTING.search(words(key)):
        _read_keyed_source(node, context, declared)


def _read_keyed_source(node: _Node, context: Context, declared: Declared) -> None:
    """`mutants: 9400`, `org/name: train` or `datasets: org/name`."""
    key, text = node.key, node.text
    if phrases.as_count(text):
        if meaning_of(key.value) is None:
            name = re.sub(r"^(?:n|num)_|_(?:count|rows|examples|samples)$", "", key.value)
            add_entry(Entry(key.saying(name), [("rows", text)], context), declared)
    elif _WHOLE_CORPUS.fullmatch(key.value) and phrases.FILE.fullmatch(text.value):
        read_training_file(text, declared)
    elif _WHOLE_CORPUS.fullmatch(key.value) or _PARTS.search(key.value) or meaning_of(key.value) in ("name", "repo"):
        prose.read_item(text, (key.saying(words(key.value)), *context), declared)
    elif meaning_of(key.value) is None:
        if role_in(key.saying(words(key.value))) and phrases.data_sets(text):
            prose.read_passage(text, (key.saying(words(key.value)), *context), declared, is_listed=True)
        else:
            prose.read_labelled(key, text, context, declared)


def _is_record(node: _Node) -> bool:
    """One source, as against a group of them."""
    if not isinstance(node.value, dict):
        return False
    children = node.children()
    fields = [child for child in children if not any(isinstance(item.value, dict) for item in child.children())]
    meanings = {meaning_of(child.key.value) for child in fields}
    has_parts = any(_PARTS.search(words(child.key.value)) and child.children() for child in children)
    if node.key and _WHOLE_CORPUS.fullmatch(node.key.value):
        has_parts = has_parts or any(map(_is_record_of_rows, children))
    if _IDENTIFYING.isdisjoint(meaning_of(child.key.value) for child in children if child.is_scalar):
        has_parts = has_parts or any(meaning_of(child.key.value) is None and _has_place(child) for child in children)
    is_named = not node.key and bool(node.path) and "name" in meanings
    is_described = bool(meanings & _IDENTIFYING or meanings & {"split", "role", "in training", "sha256", "bytes"})
    return is_named or (
        not has_parts and (is_described or ("total" in meanings and bool(GENERATED.search(node.key.value))))
    )


def _has_place(node: _Node) -> bool:
    return any(meaning_of(child.key.value) in ("url", "repo", "path", "rows") for child in node.children())


def _is_record_of_rows(node: _Node) -> bool:
    return any(meaning_of(child.key.value) == "rows" for child in node.children())


def _read_record(node: _Node, context: Context, declared: Declared, *, in_sources: bool) -> bool:
    if not node.path or not _is_record(node):
        return False
    pairs = list(node.pairs())
    meanings = {meaning_of(key) for key, _ in pairs}
    key = node.key.saying(words(node.key.value))
    is_named = any(meaning_of(child.key.value) == "name" for child in node.children())
    is_generic = bool(_WHOLE_CORPUS.fullmatch(key.value) or _PARTS.fullmatch(key.value))
    has_own_label = node.key and not is_generic and not is_named
    entry = Entry(node.key if has_own_label else None, pairs, (key, *context) if key and not has_own_label else context)
    is_flat = all(child.is_scalar for child in node.children())
    if is_flat and read_artifact(Entry(node.key or None, pairs, (key, *context) if key else context), declared):
        return True
    if key.find(ABOUT_ARTIFACTS) or (is_generic and meanings <= {"path", "rows", "total", "note", "sha256", None}):
        return False
    if in_sources or _is_about_data(node.key):
        if role_in(key) and any(
            len(child.children()) > 1 and phrases.data_sets(child.children()[0].text) for child in node.children()
        ):
            return False
        add_entry(entry, declared)
        return True
    if "rows" in meanings and meanings & {"repo", "url", "path", "by", "origin"} and "base" not in meanings:
        add_entry(entry, declared)
        return True
    return False
