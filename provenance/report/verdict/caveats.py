"""What stays open, and does not decide the outcome."""

from collections.abc import Collection, Iterator
from typing import get_args

from provenance.checks.outcome import gravest_first
from provenance.core.aspects import Aspect, Kind
from provenance.core.check import Check
from provenance.core.wording import counted
from provenance.report.model import Report
from provenance.report.sentences import alike, names, sentence, shortened, told
from provenance.report.verdict.passages import Need, Passage, checks_of
from provenance.report.verdict.reach import rows_with, training_rows, unscanned

_NEEDS = (Need.HIGH, Need.USUAL, Need.USUAL, Need.LOW)
# Remarks on the auditor's own copies of the benchmarks say nothing of the submission.
_ON_BENCHMARKS = (Aspect.OVERLAP_BENCHMARK, Aspect.OVERLAP_ITEMS)
# That a source was not scanned implies all that these would say of it.
_IMPLIED_BY_UNSCANNED = (Aspect.COUNT_ROWS, Aspect.RUN_INPUT, Aspect.ARTIFACT_SOURCE)
_KEPT_OUT = ("evaluation", "decontamination", "holdout")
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


def open_checks(report: Report) -> list[Check]:
    """What is neither confirmed nor a reason for the outcome, and bears on the submission, the weightiest first."""
    reasons, absent = set(map(id, report.reasons)), {check.subject for check in unscanned(report)}
    not_had = {check.subject for check in report.checks if check.asks(*_ON_BENCHMARKS) and check.status == "unchecked"}
    unstated = {check.subject for check in report.checks if check.asks(Aspect.BASE_MODEL_UNSTATED)}
    # That a source came with the task cannot be shown, and it matters little how a list of items was fetched.
    self_evident = {each.name for each in report.sources if each.origin == "provided" or each.role in _KEPT_OUT}

    def is_news(check: Check) -> bool:
        if check.asks(Aspect.ACQUISITION_PACKAGES) or (check.asks(*_ON_BENCHMARKS) and check.status == "declared"):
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
    return sorted(gravest_first(checks), key=lambda check: check.asks(*_SLIGHT))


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


def caveats(report: Report, spoken_for: Collection[int]) -> Iterator[Passage]:
    """`spoken_for` has the ids of the checks that other passages cover."""
    yield from (Passage(text, Need.ALWAYS) for text in (*_waivers(report), *_suspects(report), *_narrowing(report)))
    groups = alike(report, [check for check in open_checks(report) if id(check) not in spoken_for])
    for need, group in zip(_NEEDS, groups, strict=False):
        if not group[0].asks(*_SLIGHT):
            yield Passage(told(report, group), need, group)
