"""Sources that the runs load: claims where a command, a config or the README names them, and offers where none does."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from provenance.drafting import phrases
from provenance.drafting.claims import Declared, SourceClaim, Text
from provenance.drafting.entries import last_part, slug
from provenance.drafting.folder import Folder
from provenance.drafting.mentions import Mentions
from provenance.drafting.names import (
    DATA_FOLDER,
    NOT_INPUT,
    PLACEHOLDER,
    benchmark_at,
    full_id,
    is_model,
    is_test,
    squeezed,
)
from provenance.drafting.runs import Load, Runs, loads_model, target_of, text_at
from provenance.evidence.facts import FileRead, Transfer, Use
from provenance.evidence.reads import is_written_out
from provenance.evidence.targets import is_local
from provenance.evidence.uses import PathIndex, use_named
from provenance.files.types import holds_rows, is_data, is_kind

_ROLES = {"training": "train", "evaluation": "evaluation", "removal": "decontamination", "unknown": "train"}
_ORIGINS = {"dataset": "repo", "git": "git", "url": "url", "storage": "url"}
_PLAIN_NAME = re.compile(r"(?:train|test|valid|data)(?:-\d|$)")
# A folder or glob with more files than this is one source, and not one for each file.
MOST_FILES = 3


@dataclass(eq=False)
class Loaded:
    """A source as the runs show it. `is_named` is whether a command, a config or the README names it."""

    claim: SourceClaim
    load: Load
    is_named: bool

    @property
    def is_trained_on(self) -> bool:
        """Whether it is seen to reach a trainer."""
        return self.load.use == "training"

    @property
    def is_default(self) -> bool:
        """Whether only a script that nothing launches trains on it."""
        return all(launch.known_from == "defaults" for launch in self.load.trained_by)

    @property
    def is_traced(self) -> bool:
        """Whether it reaches a trainer, and its rows are in the folder or at an address."""
        return self.is_trained_on and "unshipped" not in self.claim.values


def new_claim(place: Text, key: str, value: str, use: Use = "training") -> SourceClaim:
    """A source that is known by its place alone. `key` is an origin, `path` or `unshipped`."""
    name = last_part(value) if key != "repo" else value.rpartition("/")[2]
    if _PLAIN_NAME.match(name) and key != "repo":
        name = f"{posixpath.basename(posixpath.dirname(value))} {name.partition('-')[0]}"
    claim = SourceClaim(place, is_listed=False, is_loaded=True)
    claim.offer("name", place.saying(slug(name) or "source"))
    claim.offer("role", place.saying(_ROLES[use]) if _ROLES[use] != "train" else None)
    claim.offer(key, place.saying(value, place.remark))
    if key == "unshipped":
        claim.todos.append(f"{place.cite} names {value}, which is not in the folder; ship it and give its `path`")
    claim.names = {squeezed(claim.get("name"))}
    return claim


def _fetched(load: Transfer, place: Text, runs: Runs, folder: Folder) -> Iterator[SourceClaim]:
    target, key = target_of(load), _ORIGINS.get(load.kind)
    if key == "repo":
        target = full_id(target)
        # A bare word outside code is a trainer's alias or a harness's task, and one that names a folder is that.
        is_in_code = runs.kinds.get(load.evidence.path) in ("python", "notebook")
        if "/" not in target and (not is_in_code or target in map(posixpath.basename, folder.folders)):
            yield from [new_claim(place, "unshipped", target)] if load.use == "training" else []
            return
    # A clone or a download is as often a trainer's code, a wheel or an installer as it is data.
    is_data_address = key == "repo" or is_data(target.partition("?")[0]) or benchmark_at(target)
    if not key or not is_data_address or PLACEHOLDER.search(target):
        return
    for split in load.splits or ("",):
        # Where the way to the trainer is a guess, a test split that is loaded beside the training data is not on it.
        if not (is_test(split) and load.use == "training" and load.is_use_guessed):
            claim = new_claim(place, key, target, load.use)
            for detail, value in (("split", split), ("config", load.config), ("revision", load.revision)):
                claim.offer(detail, text_at(load.evidence, value) if value and "*" not in value else None)
            yield claim


def _is_in_test(name: str) -> bool:
    return is_test(" ".join(name.split("/")[-2:]))


def _shipped(read: FileRead, folder: Folder, said: Mentions) -> list[str]:
    """The files of rows that the read opens, or their folder."""
    opened = folder.tree.names.read_by(read)
    if not opened and "/" in read.path and holds_rows(read.path):
        # What is shipped may be the same rows before they were converted.
        opened = folder.tree.names.meant(f"{posixpath.splitext(read.path)[0]}.*")[:1]
    names = [name for name in opened if folder.has_rows(name)]
    if len(names) > 1 or read.is_use_guessed:
        names = [name for name in names if not _is_in_test(name)]
    if len(names) > 1 and not is_written_out(read):
        # A variable chooses among them: take those that the README names, or else the latest in a folder of data.
        latest = sorted(name for name in names if DATA_FOLDER.search(name))[-1:]
        return [name for name in names if said.exactly(name)][:MOST_FILES] or latest
    if len(names) > MOST_FILES or (len(names) > 1 and all(is_kind(name, "arrow", "parquet") for name in names)):
        home = posixpath.commonpath(names)
        has_test = any(_is_in_test(name) for name in folder.data if name.startswith(f"{home}/"))
        return [home] if home and not has_test else names[:MOST_FILES]
    return names


def _is_input(name: str, read: FileRead) -> bool:
    """Code also reads its prompts and its own results."""
    if read.use == "training" and read.through and NOT_INPUT.search(name):
        return False
    if read.use == "training":
        return not is_kind(name, "text") or bool(DATA_FOLDER.search(name)) or use_named(name) == "training"
    is_named_so = is_test(name) or (read.use == "unknown" and use_named(posixpath.basename(name)) == "training")
    # Training files that are deduplicated against each other are no lists of what to leave out.
    is_removal_list = read.use == "removal" and not is_kind(name, "text") and use_named(name) != "training"
    return not NOT_INPUT.search(name) and (is_named_so or is_removal_list)


def _read(read: FileRead, place: Text, folder: Folder, said: Mentions) -> Iterator[SourceClaim]:
    path = read.path
    if shipped := _shipped(read, folder, said):
        yield from (new_claim(place, "path", name, read.use) for name in shipped if _is_input(name, read))
    elif read.use != "training" or read.is_use_guessed or PLACEHOLDER.search(path) or is_test(path):
        return
    elif phrases.REPO.fullmatch(path) and not is_local(path, folder.files) and path.split("/")[0] not in folder.folders:
        if not is_model(path):
            yield new_claim(place, "repo", path)
    elif (holds_rows(path) or "." not in posixpath.basename(path)) and not folder.tree.names.read_by(read):
        yield new_claim(place, "unshipped", path)


def _is_mentioned(claim: SourceClaim, said: Mentions) -> bool:
    if path := claim.get("path") or claim.get("unshipped"):
        named = said.exactly(posixpath.basename(path))
        references = [last_part(path), posixpath.basename(posixpath.dirname(path))]
    else:
        named, references = None, [claim.address, last_part(claim.address)]
    return bool(named) or any(map(said.loosely, references))


def _identity(claim: SourceClaim) -> tuple[str, ...]:
    # Two addresses of one file are mirrors, and two folders with it are two machines.
    where = claim.get("repo").lower() or claim.get("path") or claim.get("git")
    where = where or posixpath.basename(claim.get("url") or claim.get("unshipped"))
    # A harness goes through every subject of a benchmark.
    return where, claim.get("split").partition("[")[0], claim.get("config") if claim.shapes_model else ""


def _is_made(each: Loaded, written: PathIndex[str], placed: set[str]) -> bool:
    """Whether it is an intermediate file, which the project's own code writes from something else that it loads."""
    # It is the rows that the trainer gets that are to be scanned and counted.
    if not isinstance(each.load, FileRead) or (each.is_trained_on and not each.load.through):
        return False
    origins = (origin for origin in written.reaching(each.load.path) if origin != each.load.path)
    # Shipped rows stand in for what they were made from, unless that has a place of its own.
    return any(origin in placed or "path" not in each.claim.values for origin in origins)


def _is_step(each: Loaded, steps: set[str]) -> bool:
    return each.claim.get("path") in steps and not holds_rows(target_of(each.load))


def loaded_sources(declared: Declared, runs: Runs, said: Mentions) -> list[Loaded]:
    """Each body of data that a run fetches or reads, once, with those that are trained on first."""
    found, folder = [], declared.folder
    for load in runs.loads:
        if loads_model(load):
            continue
        naming = runs.naming(load)
        place = naming or text_at(load.evidence, target_of(load))
        claims = _fetched(load, place, runs, folder) if isinstance(load, Transfer) else _read(load, place, folder, said)
        is_named = bool(naming) or runs.names_product_of(load)
        found += [Loaded(claim, load, is_named or _is_mentioned(claim, said)) for claim in claims]
    # Of a folder that is handed to a trainer, not the files that others in it are made from.
    steps = {each.claim.get("path") for each in found if each.is_trained_on and each.load.through} - {""}
    written = PathIndex((to, target_of(load)) for load in runs.loads if not loads_model(load) for to in load.written_to)
    placed = {target_of(each.load) for each in found if "unshipped" not in each.claim.values}
    found = [each for each in found if not _is_made(each, written, placed)]
    found = [each for each in found if each.load.through or not _is_step(each, steps)]
    if traced := [each for each in found if each.is_traced]:
        # A file that a launch names outranks a script's default, though it is not shipped.
        are_defaults = all(each.is_default for each in traced)
        missing = {each for each in found if "unshipped" in each.claim.values}
        named = {each for each in missing if are_defaults and not each.is_default and holds_rows(target_of(each.load))}
        found = [each for each in found if each not in missing or each in named]
    distinct: dict[tuple[str, ...], Loaded] = {}
    order: tuple[Use, ...] = ("training", "removal", "evaluation", "unknown")
    for each in sorted(
        found, key=lambda each: (order.index(each.load.use), each.load.is_use_guessed, not each.is_named)
    ):
        first = distinct.setdefault(_identity(each.claim), each).claim
        if first.get("config") != each.claim.get("config"):
            first.values.pop("config", None)
    # A load that takes no split is followed by the code's choice of one.
    split = {(where, each.load.use) for (where, part, _), each in distinct.items() if part}
    split |= {(where, use) for where, stronger in split for use in order if stronger != "evaluation"}
    return [each for (where, part, _), each in distinct.items() if part or (where, each.load.use) not in split]
