"""From one entry, in whatever form it was written, to a claim about a source."""

import posixpath
import re
from dataclasses import replace

from provenance.core.errors import UnavailableError
from provenance.drafting import phrases
from provenance.drafting.anchors import is_anchored, is_described, settle_role
from provenance.drafting.claims import Declared, Entry, SourceClaim, Text
from provenance.drafting.folder import Folder
from provenance.drafting.names import full_id, known_sets, squeezed
from provenance.drafting.vocabulary import (
    ACQUIRED,
    BY_BASE,
    DERIVED,
    GENERATED,
    NEVER_ACQUIRED,
    NOT_USED,
    NOTHING,
    PROVIDED,
    ROLES,
    TRAINING,
    meaning_of,
    phrase,
    words,
)
from provenance.evidence.uses import use_named
from provenance.files.types import holds_rows

_MOST_MENTIONS = 1000
_LONGEST_CONTEXT = 400
_NO = re.compile(r"\W{0,3}(?:false|no|never)\b", re.I)
_FREE_TEXT = (None, "name", "origin", "note", "role", "url", "repo")
# What was done to some of a source's rows is not the role of the source.
_PARTIAL = re.compile(
    r"\b(?:after|before|then)\s(?:[\w-]{1,20}\s){0,2}?decontam\w{0,8}"
    r"|(?:\d\s?%|\b(?:duplicates|failures|rest|others|remainder))\s(?:\w{1,12}\s){0,4}?"
    r"(?:discarded|excluded|left out|held[- ]out|hold-?out|not used)"
    r"|\bunused (?:fields?|columns?)"
    r"|\b(?:fields?|columns?)\W[^.;]{0,60}?(?:not\W{1,3}(?:used|included)|excluded|discarded)"
    r"|\b(?:test|dev|validation)\s(?:splits?|sets?)\s(?:\w{1,12}\s){0,2}?(?:not|never|excluded)\b[^.;)]{0,60}",
    re.I,
)
_FOR_TRAINING = phrase(r"train|training|sft|(?:used )?(?:for|in) training|trained on")
_GIT = re.compile(r"(?:https://)?(?:github\.com|gitlab\.com)/[\w.-]+/[\w.-]+/?|.+\.git")
_TRAIN_SIZE = re.compile(rf"({phrases.COUNT.pattern})(?=\strain(?:ing)?\s?(?:[+/,;).]|and\b|$))", re.I)
_PARENT = re.compile(r"\b(?:of|from)\s([^,;.()]{1,80})")


def add_entry(entry: Entry, declared: Declared) -> None:
    """Add the source that the entry declares, if any. Raises UnavailableError past the limit on mentions."""
    texts = [text for text in (entry.label, *(text for _, text in entry.pairs)) if text]
    if not texts:
        return
    declared.mentions += 1
    if declared.mentions > _MOST_MENTIONS:
        raise UnavailableError(f"line {texts[0].line} is past the limit of {_MOST_MENTIONS:,} mentions of sources")
    entry = replace(entry, context=tuple(text.part(0, _LONGEST_CONTEXT) for text in entry.context))
    claim = SourceClaim(texts[0], entry.is_listed)
    free = [entry.label] if entry.label else []
    for key, text in entry.pairs:
        meaning = meaning_of(key) if key else "note"
        if meaning is None and text.value.lower() in ("true", "yes"):
            free.append(text.saying(words(key)))
        elif meaning is None and _NO.match(text.value) and re.fullmatch("downloaded|fetched|accessed", words(key)):
            return
        elif meaning == "in training" or not NOTHING.fullmatch(text.value):
            _read_keyed(claim, meaning, text, declared.folder)
            # Under an unknown key, such as `filter` or `prompt`, only a place is of use.
            if meaning in _FREE_TEXT and (meaning or text.find(phrases.URL) or GENERATED.search(key)):
                free.append(text)
    for text in free:
        _read_free(claim, text, declared.folder)
    _read_counts(claim, free)
    _read_context(claim, entry)
    if not _read_role(claim, entry, free):
        return
    if "model" in claim.values and not claim.origin and not claim.shapes_model and not claim.is_in_readme:
        claim.offer("repo", claim.values["model"])
    if not _read_name(claim, entry, free):
        return
    if not claim.is_structured:
        is_only_model = "model" in claim.values and not claim.origin and "path" not in claim.values
        if is_only_model or not (
            is_anchored(claim) if claim.is_in_readme else is_described(claim, [*texts, *entry.context[:1]])
        ):
            return
        settle_role(claim, texts, list(entry.context))
    declared.sources.append(claim)


def _read_keyed(claim: SourceClaim, meaning: str | None, text: Text, folder: Folder) -> None:
    bare = text.saying(text.value.strip("` "))
    if meaning in ("rows", "total"):
        found = [count for count, _ in phrases.counts(text)]
        rows = phrases.as_count(text) or (found[0] if len(found) == 1 else phrases.final_count(text))
        claim.offer("rows", rows)
        if not rows:
            claim.todos.append(f"{text.cite} gives its size as {text.value}, which is no count of rows")
    elif meaning == "path":
        _read_path(claim, text.find(phrases.FILE) or bare, folder)
    elif meaning == "repo" and phrases.REPO.fullmatch(bare.value):
        claim.offer("repo", bare)
    elif meaning == "split":
        claim.offer("split", bare if " " not in bare.value else _split_in(text))
    elif meaning in ("config", "revision", "license"):
        claim.offer(meaning, bare if meaning == "license" or " " not in bare.value else text.find(phrases.REVISION))
    elif meaning == "sha256":
        claim.offer(meaning, text.find(phrases.SHA256))
    elif meaning == "in training":
        claim.offer("role", text.saying("excluded") if _NO.match(text.value) else None)
    elif meaning == "seed" and re.fullmatch("[0-9]{1,18}", bare.value):
        claim.offer(meaning, bare)
    elif meaning == "script":
        _read_script(claim, text, folder)
    elif meaning in ("by", "derived_from", "pypi"):
        parts = text.split(re.compile(r",\s|\s(?:and|\+)\s"))
        claim.extend(meaning, [part.saying(part.value.strip("` ")) for part in parts])
        claim.offer("generated", text if meaning == "by" else None)


def _split_in(text: Text) -> Text | None:
    names = list(text.find_all(phrase(r"auxiliary_train|train|test|validation|dev")))
    return None if not names or text.find(NOT_USED) else text.saying("+".join(name.value.lower() for name in names))


def _read_path(claim: SourceClaim, named: Text, folder: Folder) -> None:
    if path := folder.find(named.value, named.file):
        if claim.values.setdefault("path", named.saying(path)).value != path:
            claim.todos.append(f"{named.cite} also names {path}; if its rows are there too, widen `path` to a glob")
    elif named.find(phrases.URL) or phrases.repos(named, folder):
        _read_place(claim, named, folder)
    else:
        claim.offer("unshipped", named if holds_rows(named.value) else None)
        claim.todos.append(f"{named.cite} names {named.value}, which is not in the folder; ship it and give its `path`")


def _read_script(claim: SourceClaim, text: Text, folder: Folder) -> None:
    for named in text.find_all(phrases.FILE):
        if named.value.endswith((".py", ".sh")) and (path := folder.find(named.value, named.file)):
            claim.offer("script", named.saying(path))


def _read_place(claim: SourceClaim, text: Text, folder: Folder) -> None:
    for url in text.find_all(phrases.URL):
        if repo := url.find(phrases.HUB_URL):
            claim.offer("model" if url.find(phrases.MODEL_URL) and not claim.is_structured else "repo", repo)
        else:
            whole = url if "://" in url.value else url.saying(f"https://{url.value}")
            claim.offer("git" if _GIT.fullmatch(url.value) else "url", whole)
    for repo in phrases.repos(text, folder):
        if claim.get("git").endswith(repo.value):
            continue
        if re.search(r"\bgithub\b(?!\.)", text.value, re.I):
            claim.offer("git", repo.saying(f"https://github.com/{repo.value}"))
        else:
            is_a_model = phrases.names_model(repo) or repo.value == claim.get("model")
            claim.offer("model" if is_a_model and not claim.is_structured else "repo", repo)


def _read_free(claim: SourceClaim, text: Text, folder: Folder) -> None:
    plain = text.without(phrases.URL).without(phrases.FILE)
    maker = phrases.GENERATED_BY.search(plain.value)
    if maker and "repo" not in claim.values:
        after = plain.part(maker.end())
        models = list(after.find_all(phrases.MODEL))
        claim.extend("by", models or ([] if maker[0].strip().endswith("from") else phrases.repos(after, folder)))
    elif plain.find(GENERATED) or "generated" in claim.values:
        claim.extend(
            "by", [model for model in plain.find_all(phrases.MODEL) if not plain.value.startswith(model.value)]
        )
    _read_place(claim, text.part(0, maker.start()) if maker else text, folder)
    _read_script(claim, text, folder)
    for named in text.without(phrases.URL).find_all(phrases.FILE):
        if holds_rows(named.value):
            _read_path(claim, named, folder)
    patterns = {"split": phrases.SPLIT, "config": phrases.CONFIG, "seed": phrases.SEED, "license": phrases.LICENCE}
    for key, pattern in patterns.items():
        claim.offer(key, plain.without(_PARTIAL).find(pattern))
    if phrases.LICENCE.fullmatch(claim.get("config")):
        del claim.values["config"]
    if claim.get("split").istitle():
        claim.values["split"] = claim.values["split"].saying(claim.get("split").lower())
    claim.offer("revision", text.find(phrases.REVISION))
    claim.offer("sha256", text.find(phrases.SHA256))
    claim.offer("generated", plain.find(GENERATED) or next(iter(claim.lists.get("by", [])), None))
    claim.offer("by base", plain.find(BY_BASE))
    claim.offer("provided", plain.find(PROVIDED))
    claim.extend("pypi", list(plain.find_all(phrases.PIN)))
    if derived := DERIVED.search(plain.value):
        claim.offer("derived", plain.part(*derived.span()))
        claim.offer("parent", text.part(derived.end()).find(_PARENT))


def _read_counts(claim: SourceClaim, free: list[Text]) -> None:
    for text in free:
        # In `9.4k mutants of the 526 provided rows` the second count is the parent's.
        own = text.without(re.compile(r"\b(?:of|from) the\s[\d,.]{1,12}"))
        counted = phrases.counts(own)
        found = [count for count, _ in counted]
        if any(use_named(noun) == "evaluation" for _, noun in counted):
            # In `900 train + 120 test samples`, the noun may be found for the second alone.
            found += filter(None, map(phrases.as_count, own.find_all(_TRAIN_SIZE)))
        if "rows" in claim.values or not found:
            continue
        claim.offer("rows", found[0] if len({count.value for count in found}) == 1 else phrases.final_count(own))
        if "rows" not in claim.values:
            several = "; ".join(dict.fromkeys(count.value for count in found))
            claim.todos.append(f"{text.cite} has several counts ({several})")


def _read_context(claim: SourceClaim, entry: Entry) -> None:
    for text in entry.context:
        if split := text.without(_PARTIAL).find(phrases.SPLIT):
            claim.offer("split", split if split.value != text.value else None)
    if entry.context and not claim.origin and "derived" not in claim.values:
        nearest = entry.context[0]
        generated, provided = nearest.find(GENERATED), nearest.find(PROVIDED)
        if not (generated and provided):
            claim.offer("generated", generated)
            claim.offer("provided", provided)


def role_in(text: Text) -> Text | None:
    """The role that the words name, or None."""
    plain = text.without(phrases.URL).without(phrases.FILE).without(_PARTIAL)
    return next((word.saying(role) for role, pattern in ROLES.items() if (word := plain.find(pattern))), None)


def _read_role(claim: SourceClaim, entry: Entry, free: list[Text]) -> bool:
    """False where the entry says that the data was never had."""
    texts = [text.without(_PARTIAL) for text in (*free, *entry.context)]
    was_acquired = any(text.without(NEVER_ACQUIRED).find(ACQUIRED) for text in texts) or "path" in claim.values
    if any(text.find(NEVER_ACQUIRED) for text in texts) and not was_acquired and "rows" not in claim.values:
        return False
    stated = [text for key, text in entry.pairs if meaning_of(key) == "role" and text]
    for text in (*stated, *texts):
        role = role_in(text)
        if unused := None if role else text.find(NOT_USED):
            has_details = entry.is_listed and (claim.origin or "rows" in claim.values)
            if not was_acquired and not has_details:
                return False
            role = unused.saying("excluded")
        if not role and (_FOR_TRAINING.fullmatch(text.value) or (text in stated and text.find(TRAINING))):
            role = text.saying("train")
        if role:
            if claim.get("role") == "excluded" and role.value in ("decontamination", "holdout", "asset", "calibration"):
                del claim.values["role"]
            claim.offer("role", role)
            return True
    if claim.origin == "pypi" and "rows" not in claim.values:
        claim.offer("role", claim.lists["pypi"][0].saying("asset", "packages with no rows"))
    if stated and "role" not in claim.values and not claim.is_in_readme:
        claim.todos.append(f"{stated[0].cite} gives its use as {stated[0].value}; set `role` unless it was trained on")
    return True


def _read_name(claim: SourceClaim, entry: Entry, free: list[Text]) -> bool:
    keyed = [text for key, text in entry.pairs if meaning_of(key) == "name" and text]
    keyed += [text for key, text in entry.pairs if words(key) == "source" and len(text.value.split()) < 6]
    given = entry.label or next(iter(keyed), None)
    named = phrases.data_sets(given) if given else []
    if not given or claim.is_in_readme:
        named += [found for text in (*keyed, *free[:2]) for found in phrases.data_sets(text)]
    is_placed = claim.address if claim.is_in_readme and not claim.get("url") else claim.origin
    if claim.is_in_readme and not is_anchored(claim):
        # A link beside a data set's name is as often to its paper.
        claim.values.pop("url", None)
        claim.values.pop("git", None)
        is_placed = None
    if given and (old := full_id(given.value.strip("` "))) in known_sets().values() and old:
        named.append((given, old))
    if named and not is_placed and "derived" not in claim.values:
        mention, repo = named[0]
        claim.offer("repo", mention.saying(repo, f"the usual repository for {mention.value}"))
        given = mention if claim.is_in_readme else given or mention
    places = [claim.values[key] for key in ("repo", "git", "url", "path") if key in claim.values]
    tails = [place.saying(last_part(place.value)) for place in places]
    nouns = [count.saying(noun) for text in free for count, noun in phrases.counts(text) if noun]
    is_repo = given and claim.get("repo") in re.split(r"`| \(", given.value)
    if given and (given.find(phrases.URL) or given.find(phrases.FILE) or is_repo):
        given = None if tails else given.saying(last_part(given.value.strip("`")))
    candidates = [name for name in (given, *tails, *nouns, *free, *claim.lists.get("pypi", [])) if name]
    slugs = [name.saying(short) for name in candidates if (short := slug(name.value))]
    claim.offer("name", next(iter(slugs), None))
    claim.names = {squeezed(name.value) for name in (*slugs[:1], *tails[:1])}
    claim.files = {claim.place.file}
    if not slugs and (claim.origin or "rows" in claim.values):
        claim.offer("name", claim.place.saying("source", "it has no name there"))
    return "name" in claim.values


def last_part(place: str) -> str:
    """The end of an id, URL or path, without its suffixes."""
    last = posixpath.basename(place.partition("?")[0].rstrip("/"))
    return re.sub(r"(?:\.[a-z]{2,11}){1,2}$", "", last)


def slug(name: str) -> str:
    """A source's name from the first words that describe it."""
    head = re.split(r"\s\(|[,:;]\s|\s[—–-]\s", name.strip("( "), maxsplit=1)[0]
    parts = re.findall(r"\w(?:[\w.+-]{0,60}[\w+])?", re.sub(r"['’]s\b", "", head).lower())
    return "-".join([part for part in parts if part not in ("the", "a", "an")][:5])
