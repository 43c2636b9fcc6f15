"""Which run made the model, and whether the books close: every input found, and every benchmark item explained."""

from collections.abc import Iterator

from provenance.checks.audit import SubmissionAudit
from provenance.checks.base_model import own_weights
from provenance.checks.findings import finding, folded
from provenance.checks.hit_table import rows_by
from provenance.checks.serving_files import served_items
from provenance.checks.severity import Reason
from provenance.checks.training_data import trainer_count
from provenance.core.aspects import Aspect
from provenance.core.check import CORPUS, Check, Status
from provenance.core.citations import cite_file
from provenance.core.errors import Problem
from provenance.core.grouping import by_key
from provenance.core.wording import counted, listed
from provenance.evidence.inputs import OpenInput
from provenance.evidence.reading import CODE
from provenance.scanning.dataset import UNDECLARED
from provenance.scanning.hits import where

# Code that is seen not to train on them may quote this many items: as many as a few-shot prompt has.
_EXAMPLES = 8


def made_by_checks(audit: SubmissionAudit) -> Iterator[Check]:
    """The run that made the model, or that this cannot be told."""
    books = audit.books
    live = [launch for launch, standing in books.runs.items() if standing != "stale"]
    status: Status = "verified"
    if books.tied:
        summary = f"The records tie the model to {listed(list(map(str, books.tied)))}"
    elif len(live) == 1:
        summary = f"The only run that trains is {live[0]}"
    elif live:
        status = "unverified"
        summary = (
            f"It cannot be told which of {len(live):,} runs made the model, so the inputs of each count: "
            f"{listed(list(map(str, live)))}. Ask for the log of the run that did"
        )
    else:
        return
    cited = [launch.evidence for launch in books.tied or live]
    yield finding(Aspect.RUN_MODEL, CORPUS, status, summary, cited, observed=len(books.tied or live))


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


def _open_input_check(same: list[OpenInput], audit: SubmissionAudit) -> Check:
    same, manifest = sorted(same, key=lambda each: each.is_accounted_for), audit.manifest.value
    first = same[0]
    cited, place = [each.fact.evidence for each in same], first.fact.evidence.cite
    subject, what = first.path or CORPUS, first.path or "data whose name cannot be worked out"
    count = trainer_count(audit)
    unshipped = [each for each in manifest.training_sources if not each.path]
    by_count = (each for each in unshipped if count and each.rows and each.rows.low == each.rows.high == count.value)
    if source := first.source or next(by_count, None):
        summary = f"{place} trains on {what}, which is taken to be the declared source {source.name}"
        return finding(Aspect.RUN_INPUT, source.name, "unverified", summary, cited)
    if first.is_accounted_for:
        summary = f"{place} makes training data from {what}, and only what it made was shipped and scanned"
        return finding(Aspect.RUN_INPUT, subject, "unverified", summary, cited)
    if first.path:
        problem = Problem("it is not shipped, declared or downloaded", f"ask for {first.path}, which {place} trains on")
    else:
        problem = Problem(
            "no launch or record names it", f"ask for the command that started {first.fact.evidence.path}"
        )
    return finding(Aspect.RUN_INPUT, subject, "unchecked", f"{place} trains on {what}", cited, problem=problem)


def open_input_checks(audit: SubmissionAudit) -> list[Check]:
    """The inputs of a trainer that resolve to no scanned file and no download."""
    counting = [each for each in audit.books.open_inputs if audit.books.standing(each.fact) != "stale"]
    checks = [_open_input_check(same, audit) for same in by_key(counting, lambda each: each.path).values()]
    unchecked = [check for check in checks if check.status == "unchecked"]
    asked = folded(unchecked, CORPUS, lambda names: f"Runs train on data that cannot be found. Ask for {listed(names)}")
    return asked + [check for check in checks if check.status != "unchecked"]


def unexplained_checks(audit: SubmissionAudit) -> list[Check]:
    """Benchmark items that are not seen to be trained on, and are not seen to be there for any other reason."""
    books, checks = audit.books, []
    hits = audit.hits.because(Reason.NOT_TRAINED_ON)
    lists = {removal.claim.subject for removal in audit.removals} | served_items(audit)
    idle = rows_by(hits, "file")

    def is_example(name: str) -> bool:
        is_code = audit.evidence.kinds.get(name) in CODE
        return is_code and books.are_closed and len(where(hits, file=name)["item"].unique()) <= _EXAMPLES

    is_claim_enough = books.are_closed or not own_weights(audit.manifest.value, audit.artifacts, audit.downloads)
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
            problem = Problem(f"training code opens it at {opened[0].cite}", "ask what that code does with it")
        elif dataset.role == UNDECLARED:
            problem = Problem("nothing shows what they were used for", f"ask what {listed(names)} was used for")
        else:
            cause = f"it is declared as {dataset.role}, but what the weights were trained on cannot be traced"
            problem = Problem(cause, "ask for the code and the command that trained them")
        summary = f"{dataset.name} holds benchmark items in {counted(rows, 'row')}"
        cited = [*opened, *map(cite_file, names)]
        checks.append(finding(Aspect.RUN_UNEXPLAINED, dataset.name, "unchecked", summary, cited, problem=problem))
    return folded(
        checks, CORPUS, lambda names: f"Benchmark items have no explanation. Ask what {listed(names)} are for"
    )
