"""Training data that no run is seen to load: what the README says was trained on, or else what plainly was."""

import posixpath
import re
from collections.abc import Iterator

from provenance.core.citations import cite_file
from provenance.drafting import phrases
from provenance.drafting.anchors import EVALUATED, says_trained
from provenance.drafting.claims import Declared, SourceClaim, Text
from provenance.drafting.entries import last_part, role_in
from provenance.drafting.folder import Folder
from provenance.drafting.loaded import MOST_FILES, Loaded, new_claim
from provenance.drafting.mentions import Mentions
from provenance.drafting.names import DATA_FOLDER, NOT_INPUT, PLACEHOLDER, benchmark_at
from provenance.drafting.runs import Runs, target_of, text_at
from provenance.evidence.facts import FileRead
from provenance.evidence.reading import CODE
from provenance.evidence.uses import reaches, use_named
from provenance.files.types import holds_rows, is_kind

_PATH = re.compile(r"(?<![\w./-])[\w.-]{1,100}(?:/[\w.-]{1,100}){1,9}(?<!\.)")
_LINKED = re.compile(r"huggingface\.co/datasets/([\w.-]{1,96}/[\w.-]{1,96})(?<!\.)")
# Advice on using one's own data, a command, or a file that the training data was made from or compared with.
_OTHERWISE = re.compile(r"\b(?:your|e\.g|example|from|against|overlap\w{0,4})\b|\s--\w", re.I)


def _may_be_trained_on(name: str) -> bool:
    is_kept_out = use_named(name) in ("evaluation", "removal") or NOT_INPUT.search(name)
    return holds_rows(name) and not is_kind(name, "text") and not is_kept_out


def _names_benchmark(name: str) -> bool:
    named = phrases.data_sets(Text(re.sub("[_/.]", " ", name), name, 1))
    return bool(benchmark_at(name)) or any(not repo or benchmark_at(repo) for _, repo in named)


def _tables(folder: Folder, runs: Runs) -> list[str]:
    """The submitter's files of rows that neither their name nor the code gives another use."""
    others = [load for load in runs.loads if load.use == "evaluation"]
    return [
        name
        for name in sorted(folder.data)
        if _may_be_trained_on(name) and not runs.is_stock(name) and folder.has_rows(name)
        if use_named(posixpath.basename(name)) == "training" or not any(reaches(target_of(at), name) for at in others)
    ]


def _plainest(names: list[str]) -> list[str]:
    """`train.jsonl` is what its neighbours were merged into."""
    return ([name for name in names if last_part(name) == "train"] or names)[:MOST_FILES]


def _stated(declared: Declared, written: Mentions, tables: list[str]) -> Iterator[SourceClaim]:
    named = list(declared.training_paths)
    for line in (line for line in written.sentences if says_trained(line) and not role_in(line)):
        if not line.find(_OTHERWISE) and not line.find(EVALUATED):
            local = line.without(phrases.URL)
            named += [*local.find_all(phrases.FILE), *local.without(phrases.FILE).find_all(_PATH)]
    for text in named:
        if path := declared.folder.find(text.value, text.file):
            inside = [name for name in tables if f"{name}/".startswith(f"{path}/")]
            yield from (new_claim(text, "path", name) for name in _plainest(inside))
        elif _may_be_trained_on(text.value) and not PLACEHOLDER.search(text.value):
            yield new_claim(text, "unshipped", posixpath.normpath(text.value))


def _likeliest(tables: list[str], said: Mentions, *, is_alone: bool) -> Iterator[SourceClaim]:
    """Only where nothing else is drafted is a file taken that is not named for training."""
    own = [name for name in tables if not _names_benchmark(name)]
    ranks = (
        [name for name in tables if use_named(posixpath.basename(name)) == "training"],
        [name for name in own if use_named(posixpath.dirname(name)) == "training"],
        [name for name in own if said.exactly(posixpath.basename(name))],
        [name for name in own if DATA_FOLDER.search(name) or len(own) == 1],
    )
    for name in _plainest(next(filter(None, ranks if is_alone else ranks[:2]), [])):
        yield new_claim(Text(name, name, 1, "it looks like the training data", cite_file(name)), "path", name)


def _moved(tables: list[str], runs: Runs, folder: Folder) -> Iterator[SourceClaim]:
    """The one file with the name of a trainer's input, in another folder than the code has it."""
    for read in (load for load in runs.loads if isinstance(load, FileRead) and load.trained_by and not load.through):
        same = [name for name in tables if posixpath.basename(name) == posixpath.basename(read.path)]
        if len(same) == 1 and not folder.tree.names.read_by(read):
            yield new_claim(text_at(read.evidence, "").saying("", f"which reads {read.path}"), "path", same[0])


def _linked(written: Mentions, runs: Runs) -> Iterator[SourceClaim]:
    """Data sets that the README links to and the code names, for a trainer whose way of loading them is not known."""
    links = [link for line in written.sentences for link in line.find_all(_LINKED) if not role_in(line)]
    code = Mentions(runs.texts(*CODE, "config") if links else ())
    for link in links:
        line = code.exactly(link.value)
        if not line or _names_benchmark(link.value) or use_named(link.value) == "evaluation":
            continue
        # A config that is not named for training is as often a harness's task.
        if use_named(line.file) == "training" or (use_named(line.file) == "unknown" and runs.kinds[line.file] in CODE):
            yield new_claim(link, "repo", link.value)


def _is_new(claim: SourceClaim, drafted: list[SourceClaim]) -> bool:
    places = {other.get(key).lower() for other in drafted for key in ("path", "repo")}
    names = {name for other in drafted for name in other.names if "path" not in claim.values}
    return (claim.get("path") or claim.get("repo") or None) not in places and names.isdisjoint(claim.names)


def add_untraced(
    sources: list[SourceClaim],
    found: list[Loaded],
    declared: Declared,
    runs: Runs,
    written: Mentions,
    *,
    observed: bool,
) -> None:
    """Add what is stated to `sources`, and what is inferred to the offers or, if `observed`, to `sources` too."""
    if any(source.is_on_a_list for source in sources) or "training file" in declared.values:
        return
    offers = sources if observed else declared.offered

    def add(claims: Iterator[SourceClaim], to: list[SourceClaim]) -> bool:
        before = len(to)
        for claim in claims:
            if _is_new(claim, [*sources, *declared.offered, *(each.claim for each in found if each.is_traced)]):
                to.append(claim)
        return len(to) > before

    traced = [each for each in found if each.is_traced]
    shaping = [source for source in (*sources, *declared.offered) if source.shapes_model]
    tables = _tables(declared.folder, runs)
    if all(each.is_default for each in traced):
        if add(_stated(declared, written, tables), sources):
            # What the README says outranks a script's default.
            for each in (each for each in traced if each.claim in sources):
                if not written.exactly(each.claim.address or each.claim.get("path")):
                    sources.remove(each.claim)
                    offers.append(each.claim)
        elif not traced and not any(source.get("path") for source in shaping):
            add(_likeliest(tables, written, is_alone=not shaping), offers)
    add(_moved(tables, runs, declared.folder), offers)
    add(_linked(written, runs), offers)
