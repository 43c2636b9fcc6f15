"""Which of the checks that are not confirmed bear on the submission, and say something of their own."""

from collections.abc import Iterator
from typing import get_args

from provenance.checks.outcome import gravest_first
from provenance.core.aspects import Aspect, Kind
from provenance.core.check import Check
from provenance.manifest.models import SHAPING_ROLES
from provenance.report.model import Report
from provenance.report.verdict.passages import checks_of
from provenance.report.verdict.reach import training_rows, unscanned
from provenance.scanning.dataset import UNDECLARED

NO_TRAINING_DATA = ("evaluation", "decontamination", "holdout")


def _about(report: Report, subjects: set[str], *aspects: Aspect) -> list[Check]:
    return [check for check in checks_of(report, *aspects) if check.subject in subjects]


def _on_the_auditors_side(report: Report) -> Iterator[Check]:
    """Remarks on our own copies of benchmarks and of the base's config say nothing of the submission."""
    benchmarks = checks_of(report, Aspect.OVERLAP_BENCHMARK, Aspect.OVERLAP_ITEMS)
    configs = checks_of(report, Aspect.BASE_MODEL_FIT, Aspect.BASE_MODEL_PARAMETERS)
    yield from (check for check in (*benchmarks, *configs) if check.status == "declared")
    yield from _about(report, {each.subject for each in benchmarks if each.status == "unchecked"}, Aspect.SPLIT_REMOVAL)


def _of_no_account(report: Report) -> Iterator[Check]:
    """Packages, how a source that is no training data was had, and a clean template that training code opens."""
    yield from checks_of(report, Aspect.ACQUISITION_PACKAGES)
    given = {each.name for each in report.sources if each.origin == "provided" or each.role in NO_TRAINING_DATA}
    yield from _about(report, given, Aspect.ACQUISITION_SOURCE)
    templates = {
        source.name
        for source in report.sources
        if source.role == UNDECLARED and source.rows in (0, 1)
        if not any(each.contaminated_rows or each.suspect_rows for each in source.overlap)
    }
    yield from _about(report, templates, Aspect.LINEAGE_READ)
    yield from (check for check in _about(report, templates, Aspect.OVERLAP_ROWS) if check.status == "declared")


def _implied_by_lack_of_rows(report: Report) -> Iterator[Check]:
    """What was not scanned was not counted either, and nothing can be shown to have stayed out of it."""
    if absent := {check.subject for check in unscanned(report)}:
        same = _about(report, absent, Aspect.COUNT_ROWS, Aspect.RUN_INPUT, Aspect.ARTIFACT_SOURCE)
        same += checks_of(report, Aspect.SPLIT_REMOVAL, Aspect.COUNT_SUM, Aspect.LINEAGE_RESEMBLANCE)
        yield from (check for check in same if check.status != "unchecked")
    if not training_rows(report):
        yield from checks_of(report, Aspect.LINEAGE_DRAW, Aspect.LINEAGE_ABSENCE)
    if not any(source.role in SHAPING_ROLES for source in report.sources):
        yield from checks_of(report, Aspect.COUNT_IMPLIED)


def _said_by_another(report: Report) -> Iterator[Check]:
    of_items = checks_of(report, Aspect.RUN_UNEXPLAINED, Aspect.SERVING_FILES)
    files = {name for check in of_items for name in (check.subject, *(each.path for each in check.evidence))}
    yield from _about(report, files, Aspect.OVERLAP_ROWS)
    models = {str(check.expected) for check in checks_of(report, Aspect.RUN_TRAINING)}
    models |= {
        str(each) for check in report.checks if check.kind == "base-model" for each in (check.subject, check.observed)
    }
    yield from _about(report, models, Aspect.ACQUISITION_UNDECLARED)
    if any(check.kind == "split" and check.status == "contradicted" for check in report.checks):
        yield from checks_of(report, Aspect.LINEAGE_ABSENCE)


def _place(check: Check) -> tuple[bool, bool]:
    """What tells of test data comes first, and what most folders lack comes last."""
    is_of_tests = check.asks(Aspect.ACQUISITION_KNOWN_CONTAMINATION, Aspect.SPLIT_NAMED) or check.status == "unchecked"
    return check.asks(Aspect.COUNT_LOG), not is_of_tests


def open_checks(report: Report) -> list[Check]:
    """What is neither confirmed nor a reason for the outcome, the weightiest first."""
    rules = (_on_the_auditors_side, _of_no_account, _implied_by_lack_of_rows, _said_by_another)
    left_out = {id(check) for rule in rules for check in rule(report)} | set(map(id, report.reasons))
    checks = [each for each in report.checks if each.status != "verified" and not (each.waived or id(each) in left_out)]
    checks.sort(key=lambda check: get_args(Kind).index(check.kind))
    return sorted(gravest_first(checks), key=_place)
