"""One claim for each source, however many times the declarations mention it."""

import posixpath
import re
from functools import lru_cache

from provenance.drafting.claims import Declared, SourceClaim, Text, agree, disagreement
from provenance.drafting.names import squeezed
from provenance.drafting.vocabulary import PROVIDED, ROW_NOUNS, words
from provenance.manifest.counts import parse_count

_PLACES = ("repo", "git", "url", "path")
_FILLER = {*ROW_NOUNS.split("|"), "the", "data", "set", "dataset", "task", "train", "training", "of"}


def settled_sources(declared: Declared) -> list[SourceClaim]:
    """One claim for each source, with its mentions merged and a name of its own."""
    sources: list[SourceClaim] = []
    for claim in sorted(declared.sources, key=lambda claim: (not claim.is_structured, not claim.is_listed)):
        if earlier := _earlier(claim, sources):
            _absorb(earlier, claim)
        elif not claim.is_in_readme and _is_aside(claim, sources):
            declared.todos.append(f"{claim.place.cite} mentions {claim.place.value}; add it if it is one more source")
        elif claim.get("repo").lower() != _base(declared) or not _base(declared):
            sources.append(claim)
    name_uniquely(sources)
    for source in sources:
        _settle_parents(source, sources)
        _match_file(source, sources, declared)
        if (
            source.origin == "generated"
            and "by base" in source.values
            and "by" not in source.lists
            and "/" in _base(declared)
        ):
            source.extend(
                "by", [source.values["by base"].saying(declared.values["base model"].value, "the base model")]
            )
        if source.origin == "repo" and source.get("role") in ("", "train"):
            source.offer("split", declared.values.get("split of all"))
    return sources


def _base(declared: Declared) -> str:
    return declared.values["base model"].value.lower() if "base model" in declared.values else ""


def _both(key: str, one: SourceClaim, other: SourceClaim) -> bool:
    return key in one.values and key in other.values


def _differ(key: str, one: SourceClaim, other: SourceClaim) -> bool:
    if not _both(key, one, other) or one.values[key].remark or other.values[key].remark:
        return False
    return one.get(key).lower() != other.get(key).lower()


@lru_cache(maxsize=4096)
def _telling_words(name: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s") for word in words(name).split() if word not in _FILLER)


def _kind(claim: SourceClaim) -> str | None:
    return "derived" if "derived" in claim.values or "derived_from" in claim.lists else claim.origin


def _earlier(claim: SourceClaim, sources: list[SourceClaim]) -> SourceClaim | None:
    possible = [source for source in sources if not _are_apart(source, claim)]
    return next((source for source in possible if _are_one(source, claim)), None) or _renamed(claim, possible)


def _are_apart(source: SourceClaim, claim: SourceClaim) -> bool:
    """Between files, another role or count is a disagreement. Within one, it marks another source."""
    keys = [*_PLACES, "split", "config"]
    if claim.place.file in source.files and not claim.is_in_readme:
        keys += ["role", "rows"] if claim.is_listed else ["role"]
    if claim.is_in_readme and source.shapes_model != claim.shapes_model and source.is_in_readme:
        return True
    return any(_differ(key, source, claim) for key in keys)


def _are_one(source: SourceClaim, claim: SourceClaim) -> bool:
    same_place = any(claim.get(key) and claim.get(key).lower() == source.get(key).lower() for key in _PLACES)
    return same_place or bool(source.names & claim.names)


def _renamed(claim: SourceClaim, sources: list[SourceClaim]) -> SourceClaim | None:
    """Two entries of one list are two sources, however alike. Elsewhere a source may go by another name."""
    name, kind = _telling_words(claim.get("name")), _kind(claim)
    counted, named, provided = [], [], []
    for source in sources:
        in_one_list = claim.is_listed and claim.place.file in source.files
        if in_one_list or _both("repo", source, claim) or _differ("role", source, claim):
            continue
        theirs = _telling_words(source.get("name"))
        # `mutants of provided` are not the provided rows.
        is_kin = (kind == "derived") != (_kind(source) == "derived") and kind and _kind(source)
        if name and theirs and not is_kin and (name <= theirs or theirs <= name):
            named.append(source)
        if _both("rows", source, claim):
            fits = not kind or _kind(source) in (kind, None)
            counted += [source] if fits and agree(source.values["rows"], claim.values["rows"]) else []
        elif _kind(source) == kind == "provided":
            provided.append(source)
    return next((found[0] for found in (counted, named, provided) if len(found) == 1), None)


def _absorb(source: SourceClaim, claim: SourceClaim) -> None:
    if source.is_role_assumed and claim.is_said_to_train:
        del source.values["role"]
    for key, value in claim.values.items():
        if key == "role" and claim.is_role_assumed:
            continue
        known = source.values.setdefault(key, value)
        if key in ("rows", "role", "revision", "seed", "sha256") and not agree(known, value):
            source.todos.append(disagreement(key, known, value))
            source.disagreements.append((key, known, value))
        elif _is_sharper(key, value, known) and claim.is_structured >= source.is_structured:
            source.values[key] = value
    for key, values in claim.lists.items():
        source.lists.setdefault(key, values)
    source.todos += claim.todos
    source.names |= claim.names
    source.files |= claim.files
    source.is_said_to_train |= claim.is_said_to_train
    source.is_under_data |= claim.is_under_data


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


def name_uniquely(sources: list[SourceClaim]) -> None:
    """Add a config, split, role or number to each name that an earlier source has."""
    taken: dict[str, SourceClaim] = {}
    for source in sources:
        name = source.get("name")
        keys = [
            key for key in ("config", "split", "role") if source.get(key) not in ("", taken.get(name, source).get(key))
        ]
        details = [words(source.get(key)).replace(" ", "-") for key in keys]
        suffixes = ["", *(f"-{detail}" for detail in details), f"-{len(taken) + 1}"]
        unique = next((name + suffix for suffix in suffixes if name + suffix not in taken), f"{name} {len(taken)}")
        source.values["name"] = source.values["name"].saying(unique, source.values["name"].remark)
        taken[unique] = source


def _parent(reference: Text, source: SourceClaim, sources: list[SourceClaim]) -> SourceClaim | None:
    others = [other for other in sources if other is not source and source.get("name") not in other.ancestors]
    said = _telling_words(reference.value)
    key, is_provided = squeezed(reference.value), reference.find(PROVIDED)
    fitting = (
        [other for other in others if key in other.names or other.get("path") == reference.value],
        [other for other in others if (name := _telling_words(other.get("name"))) and name <= said],
        [other for other in others if is_provided and _kind(other) == "provided"],
        [sources[sources.index(source) - 1]] if re.match(r"(?:them|these|those)\b", reference.value) else [],
    )
    return next((found[0] for found in fitting if len(found) == 1 and found[0] in others), None)


def _settle_parents(source: SourceClaim, sources: list[SourceClaim]) -> None:
    stated = source.lists.pop("derived_from", [])
    for reference in stated or ([source.values["parent"]] if "parent" in source.values else []):
        if parent := _parent(reference, source, sources):
            name = reference.saying(parent.get("name"))
            source.extend("derived_from", [name])
            for other in sources:
                if other is source or source.get("name") in other.ancestors:
                    other.ancestors |= {name.value, *parent.ancestors}
    said = next(iter(stated), None) or source.values.get("derived")
    if said and source.origin in (None, "provided"):
        # In `mutants of the provided rows` it is the parent that was provided.
        source.values.pop("provided", None)
        source.todos.append(f"{said.cite} says that it is derived; name its parent in `derived_from`")


def _match_file(source: SourceClaim, sources: list[SourceClaim], declared: Declared) -> None:
    if "path" in source.values or source.is_in_readme:
        return
    taken = {other.get("path") for other in sources} | {text.value for text in declared.values.values()}
    name = _telling_words(source.get("name"))
    stems = {
        path: posixpath.basename(path).partition(".")[0] for path in sorted(declared.folder.data) if path not in taken
    }
    same = [
        path
        for path, stem in stems.items()
        if squeezed(stem) in source.names or (name and _telling_words(stem) == name)
    ]
    if len(same) == 1:
        source.values["path"] = source.values["name"].saying(same[0], "the one file with this source's name")
