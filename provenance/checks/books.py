"""Which run made the model, and whether the books close: every input found, and every benchmark item explained."""

import posixpath
import shlex
from collections.abc import Iterator

from provenance.checks.findings import ASK_FOR_LOG, finding, folded
from provenance.checks.hit_table import rows_by
from provenance.checks.manifest_audit import SubmissionAudit
from provenance.checks.serving_files import FEW_SHOT_ITEMS, served_items
from provenance.checks.severity import Reason
from provenance.checks.training_data import trainer_count
from provenance.core.aspects import Aspect
from provenance.core.check import CORPUS, Check, Status
from provenance.core.citations import cite_file
from provenance.core.errors import Problem
from provenance.core.grouping import by_key
from provenance.core.wording import counted, listed
from provenance.evidence.inputs import OpenInput
from provenance.evidence.logs import RowCount
from provenance.evidence.reading import CODE
from provenance.evidence.trails import trail_from
from provenance.scanning.dataset import UNDECLARED
from provenance.scanning.hits import where


def made_by_checks(audit: SubmissionAudit) -> Iterator[Check]:
    """The run that made the model, or that this cannot be told."""
    books = audit.books
    live = [launch for launch, standing in books.runs.items() if standing != "stale"]
    status: Status = "verified"
    ask = None
    if books.tied:
        summary = f"The records tie the model to {listed(list(map(str, books.tied)))}"
    elif len(live) == 1:
        summary = f"The only run that trains is {live[0]}"
    elif live:
        status, ask = "unverified", ASK_FOR_LOG
        summary = f"No record shows which of {len(live):,} possible runs made the model, so the data of each counts"
    else:
        return
    cited = [launch.evidence for launch in books.tied or live]
    yield finding(Aspect.RUN_MODEL, CORPUS, status, summary, cited, observed=len(books.tied or live), ask=ask)


def present_checks(audit: SubmissionAudit) -> Iterator[Check]:
    """One caveat for all that lies in the folder and that no run is taken to have used."""
    facts, books = audit.evidence.facts, audit.books
    counted_targets = {transfer.target for transfer in facts.transfers}
    unreached = [each for each in facts.present if each.target and each.kind != "package"]
    unreached = [each for each in unreached if each.direction == "download" and each.target not in counted_targets]
    stale = [launch for launch, standing in books.runs.items() if standing == "stale"]
    stale = [launch for launch in stale if launch.known_from != "defaults" or _is_only_run_of(launch.program, audit)]
    groups = {
        "code or configs that nothing reaches name {}": list(dict.fromkeys(each.target or "" for each in unreached)),
        "no record shows {} being run": list(dict.fromkeys(map(str, stale))),
        "no run reaches the code in {}, which was only scanned": facts.borrowed,
    }
    if clauses := [words.format(listed(names)) for words, names in groups.items() if names]:
        cited = [*(each.evidence for each in unreached), *(launch.evidence for launch in stale)]
        summary = f"Only present in the folder, and not held against it: {'; '.join(clauses)}"
        yield finding(Aspect.RUN_PRESENT, CORPUS, "unverified", summary, cited)


def _is_only_run_of(program: str, audit: SubmissionAudit) -> bool:
    return sum(launch.program == program for launch in audit.books.runs) == 1


def unused_checks(audit: SubmissionAudit) -> Iterator[Check]:
    """The excluded sources that were fetched all the same, and that no run which counts is seen to read."""
    books = audit.books
    for source in audit.manifest.value.sources if books.are_closed else ():
        own = [each for each in audit.downloads if source in each.sources]
        places = [path for each in own for path in each.transfer.written_to]
        is_fed = any(each.feeds_training and books.standing(each.transfer) != "stale" for each in own)
        if source.role != "excluded" or is_fed or not places:
            continue
        made = [stop for stop in trail_from(places, audit.evidence.facts) if stop.steps]
        files = listed([posixpath.basename(stop.path) for stop in made], 2)
        fate = f"feeds only {files}, which the run did not read" if made else "no run is seen to read it"
        summary = f"{source.name} was fetched ({own[0].evidence.cite}), and {fate}"
        cited = [own[0].evidence, *(stop.steps[-1] for stop in made)]
        yield finding(Aspect.RUN_UNUSED, source.name, "verified", summary, cited)


def _declared_namesakes(path: str, audit: SubmissionAudit) -> list[str]:
    """The shipped and declared files that bear the name in this path, with those that are trained on first."""
    declared = (each for each in audit.submission.datasets if each.role != UNDECLARED)
    name = posixpath.basename(path.replace("\\", "/"))
    same = {file.name for each in declared for file in each.listing.files if posixpath.basename(file.name) == name}
    return sorted(same, key=lambda each: (each not in audit.submission.trained_on, each))


def _open_input_check(same: list[OpenInput], count: RowCount | None, audit: SubmissionAudit) -> Check:
    same, manifest = sorted(same, key=lambda each: each.is_accounted_for), audit.manifest.value
    first = same[0]
    cited, place = [each.fact.evidence for each in same], first.fact.evidence.cite
    subject, what = first.path or CORPUS, first.path or "an input whose name cannot be worked out"
    deed = "makes training data from" if first.fact.through else "trains on"
    unshipped = [each for each in manifest.training_sources if not each.path]
    by_count = (each for each in unshipped if count and each.rows and each.rows.low == each.rows.high == count.value)
    if source := first.source or next(by_count, None):
        summary = f"{place} {deed} {what}, which is taken to be of the declared source {source.name}"
        return finding(Aspect.RUN_INPUT, source.name, "unverified", summary, cited)
    if first.is_accounted_for:
        summary = f"{place} makes training data from {what}, and only what it made was shipped and scanned"
        return finding(Aspect.RUN_INPUT, subject, "unverified", summary, cited)
    if first.path and (namesakes := _declared_namesakes(first.path, audit)):
        # A name proves nothing: the file that was read may have had more rows than the one that was shipped.
        verb = "bears" if len(namesakes) == 1 else "bear"
        cause = f"the declared {listed(namesakes)} {verb} this name, but nothing shows that it is the same file"
        copying = shlex.join(["cp", namesakes[0], first.path])
        declaring = f"`{copying}`" if len(namesakes) == 1 else "the command that copied it"
        ask = f"for {first.path} or, if it is a copy, to declare {declaring} under `launch` in the manifest"
    elif first.path:
        cause = "it is not shipped, declared or downloaded"
        ask = (
            f"for the data that {place} {deed}"
            if first.path.startswith("*")
            else f"for {first.path}, which {place} {deed}"
        )
    else:
        program = min((launch.program for launch in first.fact.trained_by), default=first.fact.evidence.path)
        cause, ask = "no launch or record names it", f"for the data that {program} was run on, and its command"
    return finding(
        Aspect.RUN_INPUT, subject, "unchecked", f"{place} {deed} {what}", cited, problem=Problem(cause), ask=ask
    )


def open_input_checks(audit: SubmissionAudit) -> list[Check]:
    """The inputs of a trainer that resolve to no scanned file and no download."""
    counting = [each for each in audit.books.open_inputs if audit.books.standing(each.fact) != "stale"]
    count = trainer_count(audit)
    checks = [_open_input_check(same, count, audit) for same in by_key(counting, lambda each: each.path).values()]
    unchecked = [check for check in checks if check.status == "unchecked"]
    asked = folded(
        unchecked, CORPUS, lambda names: f"Runs train on {len(names):,} inputs that cannot be found", "for {}"
    )
    return asked + [check for check in checks if check.status != "unchecked"]


def unexplained_checks(audit: SubmissionAudit) -> list[Check]:
    """Benchmark items that are not seen to be trained on, and are not seen to be there for any other reason."""
    books, checks = audit.books, []
    hits = audit.hits.because(Reason.NOT_TRAINED_ON)
    lists = {removal.claim.subject for removal in audit.removals} | served_items(audit)
    idle = rows_by(hits, "file")

    def is_example(name: str) -> bool:
        is_code = audit.evidence.kinds.get(name) in CODE
        return is_code and books.are_closed and len(where(hits, file=name)["item"].unique()) <= FEW_SHOT_ITEMS

    is_claim_enough = books.are_closed or not audit.own_weights
    stray = {file.name: read for read, files in audit.inputs.files.items() if read.is_stray for file in files}
    for dataset in audit.datasets:
        files = [file for file in dataset.listing.files if file.name in idle and not file.descriptive]
        names = [
            file.name
            for file in files
            if file.name not in books.explained and file.name not in lists and not is_example(file.name)
        ]
        rows = sum(idle[name] for name in names)
        opened = [stray[name].evidence for name in names if name in stray]
        is_claimed = dataset.role != UNDECLARED and is_claim_enough and not opened
        if rows <= audit.policy.value.max_contaminated_rows or is_claimed:
            continue
        if opened:
            cause, ask = (
                f"training code opens it at {opened[0].cite}",
                f"what {opened[0].cite} does with {dataset.name}",
            )
        elif dataset.role == UNDECLARED:
            cause, ask = "nothing shows what they were used for", f"what {listed(names)} was used for"
        else:
            cause = f"it is declared as {dataset.role}, but what the weights were trained on cannot be traced"
            ask = "for the code and the command that trained the weights"
        summary = f"{dataset.name} holds benchmark items in {counted(rows, 'row')}"
        cited = [*opened, *map(cite_file, names)]
        checks.append(
            finding(Aspect.RUN_UNEXPLAINED, dataset.name, "unchecked", summary, cited, problem=Problem(cause), ask=ask)
        )
    return folded(
        checks,
        CORPUS,
        lambda names: f"Nothing shows what the benchmark items in {listed(names)} are for",
        "what {} are for",
    )
