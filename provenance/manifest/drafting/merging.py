"""One claim for each source, however many times the declarations mention it."""

import posixpath
import re

from provenance.manifest.counts import parse_count
from provenance.manifest.drafting.claims import Declared, SourceClaim, Text, agree, disagreement
from provenance.manifest.drafting.phrases import squeezed
from provenance.manifest.drafting.vocabulary import PROVIDED, ROW_NOUNS, words

_MOST_MENTIONS = 1000
_PLACES = ("repo", "git", "url", "path")
_FILLER = {*ROW_NOUNS.split("|"), "the", "data", "set", "dataset", "task", "train", "training", "of"}


def settled_sources(declared: Declared) -> list[SourceClaim]:
    if unread := declared.sources[_MOST_MENTIONS:]:
        declared.todos.append(f"{len(unread):,} more mentions of sources were left out, from {unread[0].place.cite} on")
    sources: list[SourceClaim] = []
    for claim in sorted(declared.sources[:_MOST_MENTIONS], key=lambda claim: not claim.is_listed):
        if earlier := _earlier(claim, sources):
            _absorb(earlier, claim)
        elif _is_aside(claim, sources):
            declared.todos.append(f"{claim.place.cite} mentions {claim.place.value}; add it if it is one more source")
        elif claim.get("repo").lower() != _base(declared) or not _base(declared):
            sources.append(claim)
    _name_uniquely(sources)
    for source in sources:
        _settle_parents(source, sources)
        _match_file(source, sources, declared)
    return sources


def _base(declared: Declared) -> str:
    return declared.values["base model"].value.lower() if "base model" in declared.values else ""


def _both(key: str, one: SourceClaim, other: SourceClaim) -> bool:
    return key in one.values and key in other.values


def _differ(key: str, one: SourceClaim, other: SourceClaim) -> bool:
    if not _both(key, one, other) or one.values[key].remark or other.values[key].remark:
        return False
    return one.get(key).lower() != other.get(key).lower()


def _telling_words(name: str) -> set[str]:
    return {word.removesuffix("s") for word in words(name).split() if word not in _FILLER}


def _kind(claim: SourceClaim) -> str | None:
    return "derived" if "derived" in claim.values or "derived_from" in claim.lists else claim.origin


def _earlier(claim: SourceClaim, sources: list[SourceClaim]) -> SourceClaim | None:
    possible = [
        source
        for source in sources
        if not any(_differ(key, source, claim) for key in (*_PLACES, "split", "config"))
        and not (claim.place.file in source.files and _differ("role", source, claim))
    ]
    for source in possible:
        is_twin = claim.is_listed and claim.place.file in source.files and _differ("rows", source, claim)
        same_place = any(_both(key, source, claim) and not _differ(key, source, claim) for key in _PLACES[1:])
        if not is_twin and (
            source.names & claim.names
            or same_place
            or (_both("repo", source, claim) and agree(source.values["repo"], claim.values["repo"]))
        ):
            return source
    # Two entries of one list are two sources, however alike. Elsewhere a source may go by another name.
    possible = [source for source in possible if not claim.is_listed or claim.place.file not in source.files]
    possible = [
        source for source in possible if not _both("repo", source, claim) and not _differ("role", source, claim)
    ]
    counted = [s for s in possible if _both("rows", s, claim) and agree(s.values["rows"], claim.values["rows"])]
    mine = _telling_words(claim.get("name"))
    named = [
        s for s in possible if mine and (theirs := _telling_words(s.get("name"))) and (mine <= theirs or theirs <= mine)
    ]
    alike = [s for s in possible if _kind(s) == _kind(claim) == "provided" and not _both("rows", s, claim)]
    counted = [s for s in counted if _kind(s) == _kind(claim) or not (_kind(s) and _kind(claim))] or [
        s for s in counted if s in named
    ]
    return next((found[0] for found in (counted, named, alike) if len(found) == 1), None)


def _absorb(source: SourceClaim, claim: SourceClaim) -> None:
    for key, value in claim.values.items():
        known = source.values.setdefault(key, value)
        if key in ("rows", "role", "revision", "seed", "sha256") and not agree(known, value):
            source.todos.append(disagreement(key, known, value))
        elif _is_sharper(key, value, known):
            source.values[key] = value
    for key, values in claim.lists.items():
        source.lists.setdefault(key, values)
    source.todos += claim.todos
    source.names |= claim.names
    source.files |= claim.files


def _is_sharper(key: str, value: Text, known: Text) -> bool:
    if key == "rows":
        return parse_count(value.value).is_exact and not parse_count(known.value).is_exact
    return key == "repo" and bool(known.remark) and not value.remark


def _is_aside(claim: SourceClaim, sources: list[SourceClaim]) -> bool:
    """Beside a list of sources, a count in a sentence is most often a detail of one of them."""
    if claim.is_listed or claim.values.keys() & {*_PLACES, "role", "split"}:
        return False
    if "rows" in claim.values and _kind(claim) is None:
        return not any(other.place.line == claim.place.line and other.files == claim.files for other in sources)
    return any(source.is_listed and _kind(source) == _kind(claim) for source in sources)


def _name_uniquely(sources: list[SourceClaim]) -> None:
    taken: set[str] = set()
    for source in sources:
        name = source.get("name")
        details = [words(source.get(key)).replace(" ", "-") for key in ("config", "split", "role") if source.get(key)]
        suffixes = ["", *(f"-{detail}" for detail in details), f"-{len(taken) + 1}"]
        unique = next((name + suffix for suffix in suffixes if name + suffix not in taken), f"{name} {len(taken)}")
        source.values["name"] = source.values["name"].saying(unique, source.values["name"].remark)
        taken.add(unique)


def _parent(reference: Text, source: SourceClaim, sources: list[SourceClaim]) -> SourceClaim | None:
    others = [other for other in sources if other is not source and not _descends(other, source)]
    said = _telling_words(reference.value)
    guesses = (
        [other for other in others if squeezed(reference.value) in other.names or other.get("path") == reference.value],
        [other for other in others if (name := _telling_words(other.get("name"))) and name <= said],
        [other for other in others if reference.find(PROVIDED) and _kind(other) == "provided"],
        [sources[sources.index(source) - 1]] if re.match(r"(?:them|these|those)\b", reference.value) else [],
    )
    return next((found[0] for found in guesses if len(found) == 1 and found[0] in others), None)


def _descends(source: SourceClaim, ancestor: SourceClaim) -> bool:
    return any(name.value == ancestor.get("name") for name in source.lists.get("ancestors", []))


def _settle_parents(source: SourceClaim, sources: list[SourceClaim]) -> None:
    stated = source.lists.pop("derived_from", [])
    for reference in stated or ([source.values["parent"]] if "parent" in source.values else []):
        if parent := _parent(reference, source, sources):
            name = reference.saying(parent.get("name"))
            source.extend("derived_from", [name])
            line = [source, *(other for other in sources if _descends(other, source))]
            for descendant in line:
                descendant.extend("ancestors", [name, *parent.lists.get("ancestors", [])])
    said = next(iter(stated), None) or source.values.get("derived")
    if said and source.origin in (None, "provided"):
        # In `mutants of the provided rows` it is the parent that was provided.
        source.values.pop("provided", None)
        source.todos.append(f"{said.cite} says that it is derived; name its parent in `derived_from`")


def _match_file(source: SourceClaim, sources: list[SourceClaim], declared: Declared) -> None:
    if "path" in source.values:
        return
    taken = {other.get("path") for other in sources} | {text.value for text in declared.values.values()}
    name = _telling_words(source.get("name"))
    stems = {path: posixpath.basename(path).partition(".")[0] for path in declared.folder.data if path not in taken}
    same = [
        path
        for path, stem in stems.items()
        if squeezed(stem) in source.names or (name and _telling_words(stem) == name)
    ]
    if len(same) == 1:
        source.values["path"] = source.values["name"].saying(same[0], "the one file with this source's name")
