"""What stays open, and does not decide the outcome."""

import re
from collections.abc import Collection, Iterator
from typing import get_args

from provenance.checks.outcome import gravest_first
from provenance.core.aspects import Aspect, Kind
from provenance.core.check import CORPUS, Check
from provenance.core.wording import counted
from provenance.manifest.models import SHAPING_ROLES
from provenance.report.model import Report
from provenance.report.sentences import alike, names, sentence, shortened, told
from provenance.report.verdict.passages import Need, Passage, checks_of
from provenance.report.verdict.reach import rows_with, training_rows, unscanned
from provenance.scanning.dataset import UNDECLARED

_NEEDS = (Need.HIGH, Need.USUAL, Need.USUAL, Need.LOW)
# Remarks on the auditor's own copies of the benchmarks say nothing of the submission.
_ON_BENCHMARKS = (Aspect.OVERLAP_BENCHMARK, Aspect.OVERLAP_ITEMS)
# That a source was not scanned implies all that these would say of it.
_IMPLIED_BY_UNSCANNED = (Aspect.COUNT_ROWS, Aspect.RUN_INPUT, Aspect.ARTIFACT_SOURCE)
_KEPT_OUT = ("evaluation", "decontamination", "holdout")
# A clone of code, or a copy from one of the submitter's machines.
_NO_DATA = re.compile(r"\.git$|^[\w.@-]+:(?!//)[~/]")
# These are mostly matters of housekeeping, and come last.
_SLIGHT = (
    Aspect.RUN_PRESENT,
    Aspect.INPUT_EVIDENCE_AS_TEXT,
    Aspect.INPUT_NOT_TEXT,
    Aspect.ACQUISITION_UPLOAD,
    Aspect.ACQUISITION_FAILED,
    Aspect.ACQUISITION_UNKNOWN_TARGET,
    Aspect.LINEAGE_DRAW,
)


def _place(check: Check) -> tuple[bool, bool, bool]:
    """What tells of test data comes first, and what most folders lack comes late."""
    is_of_tests = check.asks(Aspect.ACQUISITION_KNOWN_CONTAMINATION, Aspect.SPLIT_NAMED) or check.status == "unchecked"
    return check.asks(*_SLIGHT), check.asks(Aspect.COUNT_LOG), not is_of_tests


def open_checks(report: Report) -> list[Check]:
    """What is neither confirmed nor a reason for the outcome, and bears on the submission, the weightiest first."""
    reasons, absent = set(map(id, report.reasons)), {check.subject for check in unscanned(report)}
    not_had = {check.subject for check in report.checks if check.asks(*_ON_BENCHMARKS) and check.status == "unchecked"}
    unstated = {check.subject for check in report.checks if check.asks(Aspect.BASE_MODEL_UNSTATED)}
    told_apart = {check.subject for check in checks_of(report, Aspect.RUN_UNEXPLAINED, Aspect.SERVING_FILES)}
    empty = {each.name for each in report.sources if each.role == UNDECLARED and each.rows == 0}
    empty |= {each.path for each in report.inputs if each.role == UNDECLARED and each.bytes == 0}
    # That a source came with the task cannot be shown, and it matters little how a list of items was fetched.
    self_evident = {each.name for each in report.sources if each.origin == "provided" or each.role in _KEPT_OUT}

    def is_news(check: Check) -> bool:
        if check.asks(Aspect.ACQUISITION_PACKAGES) or (check.asks(*_ON_BENCHMARKS) and check.status == "declared"):
            return False
        if check.subject in empty or (check.asks(Aspect.OVERLAP_ROWS) and check.subject in told_apart):
            return False
        if check.asks(Aspect.BASE_MODEL_FIT) and check.status == "declared":
            return False
        if check.asks(Aspect.ACQUISITION_SOURCE):
            return check.subject not in self_evident
        if check.asks(Aspect.ACQUISITION_UNDECLARED) and check.subject in unstated:
            return False
        if check.asks(Aspect.SPLIT_REMOVAL):
            return check.subject not in not_had and not (absent and check.status == "unverified")
        if check.asks(Aspect.LINEAGE_DRAW, Aspect.LINEAGE_ABSENCE):
            return bool(training_rows(report))
        return not (check.subject in absent and check.asks(*_IMPLIED_BY_UNSCANNED) and check.status != "unchecked")

    checks = [
        c for c in report.checks if c.status != "verified" and not c.waived and id(c) not in reasons and is_news(c)
    ]
    checks.sort(key=lambda check: get_args(Kind).index(check.kind))
    return sorted(gravest_first(checks), key=_place)


def _waivers(report: Report) -> Iterator[str]:
    if waived := [check for check in report.checks if check.waived]:
        first = min(waived, key=lambda check: check.status != "contradicted")
        others = f" It also waives {counted(len(waived) - 1, 'other finding')}." if len(waived) > 1 else ""
        reason, finding = shortened(first.waived or "", 12).rstrip("."), sentence(first.summary, 25)
        yield f'The policy waives this finding, for the reason "{reason}": {finding}{others}'


def _suspects(report: Report) -> Iterator[str]:
    """Items in data that is kept out of training are where they belong, and await no review."""
    sources = [source for source in report.sources if source.role not in _KEPT_OUT]
    # These have a sentence of their own on the items that they hold.
    told_of = {check.subject for check in checks_of(report, Aspect.OVERLAP_ROWS) if check.status == "unverified"}
    sources = [source for source in sources if source.name not in told_of]
    sources.sort(key=lambda source: not source.trained_on)
    if rows := [rows_of for source in sources if (rows_of := rows_with(source, "suspect"))]:
        more = f" and rows of {counted(len(rows) - 1, 'more source')}" if len(rows) > 1 else ""
        scan = "scan of the input" if report.cleaning else "scan"
        yield f"The {scan} marked {rows[0]}{more} as suspect, for review in hits.parquet."


def _narrowing(report: Report) -> Iterator[str]:
    if fields := report.settings.fields:
        yield f"The scan covered only the {'field' if len(fields) == 1 else 'fields'} {names(fields)}."
    if report.settings.exclude:
        yield f"Files matching {names(report.settings.exclude)} were left out."


def _idle_items(report: Report, checks: list[Check]) -> Iterator[Passage]:
    """Files with benchmark items that are no training data."""
    apart = {
        each.name for each in report.sources if not each.trained_on and each.role not in (*SHAPING_ROLES, "upstream")
    }
    idle = [each for each in checks if each.asks(Aspect.OVERLAP_ROWS) and each.subject in apart and not each.cause]
    if idle:
        places = names([check.subject for check in idle], quote=True)
        yield Passage(f"Benchmark items lie in {places}, which nothing shows to have been trained on.", Need.HIGH, idle)


def _idle_downloads(report: Report, checks: list[Check]) -> Iterator[Passage]:
    """Undeclared downloads that hold no benchmark."""
    with_items = [check.evidence[0] for check in checks_of(report, Aspect.SPLIT_DOWNLOAD)]
    idle = [each for each in checks if each.asks(Aspect.ACQUISITION_UNDECLARED) and each.status == "unverified"]
    idle = [check for check in idle if check.evidence[0] not in with_items and check.subject != CORPUS]
    if subjects := [check.subject for check in idle if not _NO_DATA.search(check.subject)]:
        which = f"download of {names(subjects)} is" if len(subjects) == 1 else f"downloads of {names(subjects)} are"
        yield Passage(f"The {which} not declared, and not seen to feed training.", Need.USUAL, idle)


def caveats(report: Report, spoken_for: Collection[int]) -> Iterator[Passage]:
    """`spoken_for` has the ids of the checks that other passages cover."""
    yield from (Passage(text, Need.ALWAYS) for text in (*_waivers(report), *_suspects(report), *_narrowing(report)))
    checks = [check for check in open_checks(report) if id(check) not in spoken_for]
    summed_up = [*_idle_items(report, checks), *_idle_downloads(report, checks)]
    told_of = {id(check) for passage in summed_up for check in passage.covers}
    rest = [
        each for each in checks if not (id(each) in told_of or each.asks(*_SLIGHT) or _NO_DATA.search(each.subject))
    ]
    # Beside a failure, only the weightiest doubts matter.
    needs = _NEEDS[:2] if report.outcome == "fail" else _NEEDS
    yield from (
        Passage(told(report, group), need, group) for need, group in zip(needs, alike(report, rest), strict=False)
    )
    yield from summed_up
