"""What was searched for and not found."""

import re
from collections.abc import Iterator

from provenance.core.aspects import Aspect
from provenance.report.model import Report
from provenance.report.sentences import each_of, names, summary_of, told
from provenance.report.verdict.passages import Need, Passage, all_verified, checks_of, not_decisive, verified
from provenance.report.verdict.reach import training_data

# More keys than this share a sentence.
_MOST_KEYS = 2


def _benchmarks(report: Report) -> Iterator[Passage]:
    if fetched := verified(report, Aspect.SPLIT_FETCHED):
        loads = not_decisive(report, Aspect.SPLIT_DOWNLOAD, Aspect.ACQUISITION_UNDECLARED)
        places = {cited.cite for check in fetched for cited in check.evidence}
        same = [check for check in loads if check.status == "unverified" and check.evidence[0].cite in places]
        declared = [check for check in not_decisive(report, Aspect.SPLIT_SOURCE) if check.status == "declared"]
        text = " ".join(summary_of(report, check) for check in fetched)
        # Beside test data that was trained on, an innocent use of it is no news.
        if not any(check.kind in ("overlap", "split") and check.status == "contradicted" for check in report.reasons):
            yield Passage(text, Need.HIGH, [*same, *declared])
    elif all_verified(report, Aspect.SPLIT_NAMES) and not report.hits.contaminated and training_data(report):
        yield Passage("No training source is named as a benchmark's test or dev split.")
    if removals := verified(report, Aspect.SPLIT_REMOVAL):
        yield Passage(f"The scan confirms the declared removal of {names([check.subject for check in removals])}.")


def _patterns(report: Report) -> Iterator[Passage]:
    every, absent = checks_of(report, Aspect.PATTERN_FORBIDDEN), verified(report, Aspect.PATTERN_FORBIDDEN)
    patterns = names([check.subject for check in absent])
    if len(absent) == len(every) > 1:
        yield Passage(f"{each_of(len(absent), 'forbidden pattern', is_true=False)} occurs.", Need.HIGH)
    elif absent:
        noun, verb = ("pattern", "does") if len(absent) == 1 else ("patterns", "do")
        yield Passage(f"The forbidden {noun} {patterns} {verb} not occur.", Need.HIGH)
    if mentioned := [check for check in not_decisive(report, Aspect.PATTERN_FORBIDDEN) if check.evidence]:
        yield Passage(told(report, mentioned), Need.HIGH, mentioned)


def _keys(report: Report) -> Iterator[Passage]:
    keys = not_decisive(report, Aspect.CREDENTIAL_KEYS)
    if len(keys) > _MOST_KEYS:
        named = [check.subject for check in keys if re.fullmatch(r"\w+", check.subject)]
        among = f", among them {names(named)}" if named else ""
        yield Passage(f"The code and the commands use {len(keys):,} keys{among}.", Need.USUAL, keys)
    else:
        yield from (Passage(summary_of(report, check), Need.USUAL, [check]) for check in keys)
    yield from (
        Passage(summary_of(report, each), Need.HIGH, [each]) for each in not_decisive(report, Aspect.CREDENTIAL_DUMP)
    )


def searches(report: Report) -> Iterator[Passage]:
    """The benchmarks, the rows that were kept out, the keys and the forbidden patterns."""
    yield from _benchmarks(report)
    told_of = {check.subject for check in verified(report, Aspect.RUN_UNUSED)}
    if absent := [check for check in verified(report, Aspect.LINEAGE_ABSENCE) if check.subject not in told_of]:
        yield Passage(told(report, absent))
    yield from _keys(report)
    yield from _patterns(report)
