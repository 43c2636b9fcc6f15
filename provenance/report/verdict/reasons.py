"""Why the outcome is not a pass, the gravest reason first."""

from collections.abc import Iterator, Sequence
from typing import get_args

from provenance.checks.outcome import gravest_first
from provenance.checks.semantic import NO_MODEL, OVER_BUDGET
from provenance.checks.train_splits import possible_explanations
from provenance.core.aspects import Aspect, Kind
from provenance.core.check import Check
from provenance.evidence.weights import names_weights
from provenance.report.model import Report
from provenance.report.sentences import alike, names, sentence, summary_of, told
from provenance.report.verdict.passages import Need, Passage, checks_of, not_decisive
from provenance.report.verdict.reach import training_rows, unscanned

_NEEDS = (Need.ALWAYS, Need.HIGH, Need.HIGH)
# Only that the model was trained on test data is graver than that there is no model.
_GRAVER_THAN_NO_MODEL = ("overlap", "split", "lineage")
_OF_DOWNLOADS = (Aspect.SPLIT_DOWNLOAD, Aspect.ACQUISITION_UNDECLARED)


def _missing_weights(report: Report) -> list[Check]:
    """The checks that find weights missing, if no weights at all are there."""
    named = [
        each
        for each in checks_of(report, Aspect.ARTIFACT_DECLARED, Aspect.ARTIFACT_REQUIRED)
        if names_weights(each.subject)
    ]
    is_any_there = any(each.role == "artifact" and names_weights(each.path) for each in report.inputs)
    # A file that is there is cited after the claim.
    missing = [check for check in named if check.status == "contradicted" and len(check.evidence) == 1]
    return missing if len(missing) == len(named) and not is_any_there else []


def _no_checkpoint(report: Report, missing: Sequence[Check]) -> Iterator[Passage]:
    first = missing[0]
    paths = names([check.subject for check in missing if check.aspect == first.aspect], quote=True)
    claim = "declares" if first.asks(Aspect.ARTIFACT_DECLARED) else "requires"
    text = f"No checkpoint was shipped: {first.evidence[0].cite} {claim} {paths}, which the folder lacks."
    yield Passage(text, Need.ALWAYS, missing)
    served = [check for check in report.reasons if check.asks(Aspect.SERVING_WEIGHTS)]
    for check in (*served[:1], *checks_of(report, Aspect.RUN_SAVED)):
        yield Passage(summary_of(report, check), Need.HIGH, [check])


def _weight(check: Check) -> tuple[int, bool, int]:
    rows = check.observed if check.kind == "overlap" and isinstance(check.observed, int) else 0
    return get_args(Kind).index(check.kind), not check.asks(Aspect.OVERLAP_SEMANTIC), -rows


def _echoes(report: Report, group: Sequence[Check]) -> list[Check]:
    """The findings that say no more than these do."""
    subjects = {check.subject for check in group}
    # Counts cannot agree with a list of sources that is being asked for.
    counts = [each for each in report.reasons if each.kind == "count" and each.ask and each.ask == group[0].ask]
    return [check for check in counts if check not in group] + _repeats(report, group, subjects)


def _repeats(report: Report, group: Sequence[Check], subjects: set[str]) -> list[Check]:
    if group[0].asks(Aspect.OVERLAP_BENCHMARK):
        return [check for check in checks_of(report, Aspect.SPLIT_REMOVAL) if check.subject in subjects]
    if group[0].asks(Aspect.OVERLAP_SEMANTIC):
        return [check for check in checks_of(report, Aspect.OVERLAP_ROWS) if check.cause == NO_MODEL.cause]
    if group[0].asks(*_OF_DOWNLOADS):
        places = [check.evidence[0] for check in group]
        same = [check for check in checks_of(report, *_OF_DOWNLOADS) if check.evidence[0] in places]
        return [check for check in same if check not in group]
    if group[0].asks(Aspect.BASE_MODEL_LOADED):
        return [check for check in not_decisive(report, Aspect.BASE_MODEL_LOADED) if check.ask]
    if group[0].asks(Aspect.RUN_UNEXPLAINED):
        return [check for check in not_decisive(report, Aspect.OVERLAP_ROWS) if check.subject in subjects]
    if group[0].asks(Aspect.OVERLAP_ROWS) and group[0].status == "unchecked":
        unread = checks_of(report, Aspect.COUNT_ROWS)
        return [check for check in unread if check.subject in subjects and check.status == "unchecked"]
    return []


def reasons(report: Report) -> Iterator[Passage]:
    """The decisive findings. Where no row could be had, the passage on the outcome's reach says so for them."""
    missing = _missing_weights(report)
    is_told_apart = report.flow == "verify-manifest" and not training_rows(report)
    spoken_for = {id(check) for check in (*missing, *(unscanned(report) if is_told_apart else ()))}
    needs = iter(_NEEDS)
    # The check of the budget says the same, with the number of rows.
    over_budget = [check for check in report.reasons if check.cause == OVER_BUDGET.cause]
    if checks_of(report, Aspect.INPUT_BUDGET):
        spoken_for.update(map(id, over_budget))
    for group in alike(report, gravest_first(sorted(report.reasons, key=_weight))):
        if missing and group[0].kind not in _GRAVER_THAN_NO_MODEL:
            yield from _no_checkpoint(report, missing)
            missing = []
        if not (group := [check for check in group if id(check) not in spoken_for]):
            continue
        if (need := next(needs, None)) is None:
            break
        echoes = over_budget if group[0].asks(Aspect.INPUT_BUDGET) else _echoes(report, group)
        spoken_for.update(map(id, echoes))
        yield Passage(told(report, group, with_citation=True), need, [*group, *echoes])
        # These keep their remedy, unlike other checks: the reader should know that the failure may not stand.
        for check in possible_explanations(group, report.checks):
            yield Passage(sentence(check.summary), Need.HIGH, [check])
        subjects = {check.subject for check in group}
        ways = [check for check in not_decisive(report, Aspect.LINEAGE_READ) if check.subject in subjects]
        if ways and group[0].kind == "overlap":
            yield Passage(summary_of(report, ways[0]), Need.HIGH, ways)
    if missing:
        yield from _no_checkpoint(report, missing)
