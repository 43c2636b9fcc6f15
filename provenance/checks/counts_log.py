"""The corpus total against the training log."""

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from provenance.checks.counts_runs import Choice, is_trial, later_checkpoint
from provenance.checks.counts_totals import Total, as_expected
from provenance.checks.findings import finding
from provenance.core.aspects import Aspect
from provenance.core.check import CORPUS, Check, Evidence, Status
from provenance.core.citations import MOST_CITED
from provenance.core.wording import counted, listed
from provenance.evidence.logs import RowCount, Run
from provenance.files.types import ROWS, suffix_pattern
from provenance.manifest.counts import Count

DATA_FILE = re.compile(rf"\S+{suffix_pattern(*ROWS)}")
_AT_STAGE = {
    "loaded": "{} loaded",
    "filtered": "{} left after filtering",
    "prepared": "{} prepared for training",
    "packed": "{} after packing",
    "seen": "{} seen over all passes",
}


@dataclass(frozen=True)
class Target:
    """What the log should show. `agreement` and `difference` end a sentence that says it does, or does not."""

    total: Total
    agreement: str
    difference: str
    evidence: list[Evidence]


@dataclass(frozen=True)
class _Reading:
    status: Status
    clause: str
    evidence: list[Evidence] = field(default_factory=list)


def log_check(
    targets: Sequence[Target],
    file_rows: int | None,
    most_rows: int | None,
    choice: Choice,
    runs: Sequence[Run],
    shipped: Sequence[str],
) -> Check:
    """The first target is the claim; any others are readings of it that are just as honest.

    `file_rows` are those of the shipped training file, and `most_rows` the most that the sources can give.
    """
    counts = {run.train_rows.value: run.train_rows for run in reversed(choice.runs) if run.train_rows}
    if not counts:
        return _check(targets[0], "unverified", *_no_count(runs, choice))
    if not choice.is_decided:
        cited = [count.evidence for count in reversed(counts.values())]
        shown = listed([f"{count.value:,} at {count.evidence.cite}" for count in reversed(counts.values())])
        summary = f"The runs differ in their training examples ({shown}), and none is tied to the shipped model alone."
        return _check(targets[0], "unverified", summary, cited)
    run, (rows,) = choice.runs[0], counts.values()
    readings = [(_compare(run, rows, target), target) for target in targets]
    reading, target = min(readings, key=lambda pair: ("verified", "unverified", "contradicted").index(pair[0].status))
    if reading.status != "contradicted" and file_rows is not None and not target.total.possible.is_exact:
        reading = _against_file(run, rows, file_rows, reading)
    elif reading.status != "contradicted" and most_rows is not None and rows.value > most_rows:
        reading = _Reading("contradicted", f"but the training sources give at most {counted(most_rows, 'row')}")
    if reading.status == "contradicted" and (parts := _parts(run, target)):
        shown = " + ".join(f"{part.value:,}" for part in parts)
        summary = f"{run.file.name} shows {shown} examples loaded from {len(parts)} files, {target.agreement}."
        return _check(target, "verified", summary, [part.evidence for part in parts], sum(p.value for p in parts))
    reading = _weighed(_among_rivals(reading, run, rows, target), run, later_checkpoint(choice.runs, shipped))
    others = list({count.value: count for other in choice.others if (count := other.train_rows)}.values())
    stages = [rows.value, *(other.train_rows.value for other in choice.others if other.train_rows and other.finished)]
    if reading.status == "contradicted" and len(stages) > 1 and target.total.expected.contains(sum(stages)):
        reading = _Reading("unverified", f"{reading.clause}, which the runs reach only if they are stages of one model")
    which = " in the run that saved the shipped model" if choice.made_checkpoint and others else ""
    summary = f"{rows.evidence.cite} shows {_described(rows)}{which}, {reading.clause}"
    if others:
        shown = listed([f"{count.value:,} at {count.evidence.cite}" for count in others])
        summary += f" ({'another run shows' if len(others) == 1 else 'other runs show'} {shown})"
    cited = [rows.evidence, *reading.evidence, *(count.evidence for count in others)]
    return _check(target, reading.status, f"{summary}.", cited, rows.value)


def _check(target: Target, status: Status, summary: str, cited: list[Evidence], observed: int | None = None) -> Check:
    expected, cited = as_expected(target.total.expected), [*cited[:MOST_CITED], *target.evidence]
    return finding(Aspect.COUNT_LOG, CORPUS, status, summary, cited, expected, observed, cites_all=True)


def _described(rows: RowCount) -> str:
    if rows.stage in _AT_STAGE:
        return _AT_STAGE[rows.stage].format(counted(rows.value, "sequence" if rows.stage == "packed" else "example"))
    return counted(rows.value, "training example")


def _no_count(runs: Sequence[Run], choice: Choice) -> tuple[str, list[Evidence]]:
    if choice.others:
        cited = [run.train_rows.evidence for run in choice.others if run.train_rows]
        return "The run that saved the shipped model does not log its training examples; only other runs do.", cited
    for count in (count for run in runs for count in run.counts if count.stage in ("packed", "seen")):
        return f"{count.evidence.cite} shows {_described(count)}, which does not give the rows.", [count.evidence]
    files = list({run.file.name: run.file for run in runs}.values())
    if files:
        names = listed([file.name for file in files])
        return f"No count of training examples was found in {names}.", [file.cite() for file in files]
    return "No log shows how many examples the run trained on.", []


def _compare(run: Run, rows: RowCount, target: Target) -> _Reading:
    total = target.total
    status = total.judge(Count.exactly(rows.value))
    if status == "verified":
        return _Reading(status, target.agreement)
    if status == "unverified" and (total.expected.low, total.expected.high) == (0, None):
        return _Reading(status, "and no total is declared to compare that with")
    if status == "unverified" and total.expected.contains(rows.value):
        return _Reading(status, f"but {target.difference}, which is too wide to verify")
    if total.expected.is_verifiable and (explained := _explanation(run, rows, total.expected)):
        return _Reading("unverified", explained.clause, explained.evidence) if total.too_wide else explained
    if status == "unverified":
        return _Reading(status, f"while {target.difference}, and the declared steps may explain the difference")
    return _Reading(status, f"but {target.difference}")


def _parts(run: Run, target: Target) -> list[RowCount]:
    """Where a log states no total: the counts of the files that it loads, if they come to the claim.

    Each must name a file of its own, so that the shares of several ranks are never added up.
    """
    loaded = [count for count in run.counts if count.stage == "loaded"]
    files = {found[0] for count in loaded if (found := DATA_FILE.search(count.evidence.quote))}
    is_whole = target.total.judge(Count.exactly(sum(count.value for count in loaded))) == "verified"
    is_open = run.certainty == "unclear" and run.train_rows in loaded and not is_trial(run)
    return loaded if is_open and is_whole and len(files) == len(loaded) else []


def _against_file(run: Run, rows: RowCount, file_rows: int, reading: _Reading) -> _Reading:
    if rows.value == file_rows or _explanation(run, rows, Count.exactly(file_rows)):
        return reading
    return _Reading("contradicted", f"but the shipped training file holds {counted(file_rows, 'row')}")


def _among_rivals(reading: _Reading, run: Run, rows: RowCount, target: Target) -> _Reading:
    """An unlabelled count verifies nothing beside another that may be the training set's."""
    rivals = [
        rival
        for rival in run.rivals
        if rival.evidence not in reading.evidence and not _loss(run, rival.value, Count.exactly(rows.value))
    ]
    if reading.status == "contradicted":
        rivals = [rival for rival in rivals if target.total.possible.contains(rival.value)]
    if not rivals or reading.status == "unverified" or run.certainty == "unclear":
        return reading
    shown = listed([f"{rival.value:,} at {rival.evidence.cite}" for rival in rivals])
    clause = f"{reading.clause}; however, the log does not say whether these or the {shown} are the rows trained on"
    return _Reading("unverified", clause, [*reading.evidence, *(rival.evidence for rival in rivals)])


def _weighed(reading: _Reading, run: Run, later: str | None) -> _Reading:
    """A reading is only as good as the tie between this count and the shipped model."""
    doubt = None
    if is_trial(run):
        doubt = "this is a smoke run"
    elif run.is_preparation:
        doubt = "this log shows no training"
    elif "failed" in run.traits and not run.checkpoints:
        doubt = "this run failed"
    elif "superseded" in run.traits and reading.status == "contradicted":
        doubt = "a later run does not show its count"
    elif later and reading.status == "verified":
        doubt = f"this run ends before the shipped {later}"
    elif run.certainty == "unclear" or (run.certainty == "inferred" and reading.status == "contradicted"):
        doubt = "the log does not say that these are the rows trained on"
    return _Reading("unverified", f"{reading.clause}; however, {doubt}", reading.evidence) if doubt else reading


def _explanation(run: Run, rows: RowCount, claim: Count) -> _Reading | None:
    """A difference that the log itself accounts for, by a filter or a split between the two counts."""
    filters = [count for count in run.counts if count.stage == "unfiltered" and count.value > rows.value]
    for count in filters:
        if claim.contains(count.value):
            clause = f"which is what a filter left of the expected {count.value:,} at {count.evidence.cite}"
            return _Reading("verified", clause, [count.evidence])
    earlier = [count for count in run.counts if count.stage in ("loaded", "filtered", "prepared", "split", "trained")]
    for count, left in itertools.combinations(earlier, 2):
        is_filter = left.stage == "filtered" and claim.contains(count.value) and count.value > left.value
        if is_filter and (left.value == rows.value or _loss(run, left.value, Count.exactly(rows.value))):
            clause = f"after a filter left {left.value:,} of the expected {count.value:,} at {count.evidence.cite}"
            return _Reading("verified", clause, [count.evidence, left.evidence])
    for count in earlier:
        if claim.contains(count.value) and count.value > rows.value:
            for left in (rows, *filters):
                if loss := _loss(run, count.value, Count.exactly(left.value)):
                    how = loss.clause if left is rows else f"{loss.clause} and a filter"
                    clause = f"which is the expected {count.value:,} at {count.evidence.cite} less {how}"
                    return _Reading("verified", clause, [count.evidence, *loss.evidence])
    if rows.stage in ("loaded", "prepared", "filtered") and (loss := _loss(run, rows.value, claim, after=rows)):
        return _Reading("verified", f"which less {loss.clause} is the expected {claim.bounds}", loss.evidence)
    for left in (rows, *filters):
        for held in (count for count in run.counts if count.stage == "evaluation"):
            if claim.contains(left.value + held.value):
                clause = (
                    f"and the expected {claim.bounds} is reached only with the {held.value:,} evaluation examples at "
                    f"{held.evidence.cite}, which the log does not show to be from the same rows"
                )
                return _Reading("unverified", clause, [held.evidence])
    return None


def _loss(run: Run, before: int, left: Count, after: RowCount | None = None) -> _Reading | None:
    """The logged removals and evaluation split that take `before` rows down to `left`."""
    counts = run.counts[run.counts.index(after) :] if after in run.counts else run.counts
    removals = [count for count in counts if count.stage == "removed"]
    for removed in ([], removals, *([count] for count in removals)):
        dropped = sum(count.value for count in removed)
        cited = [count.evidence for count in removed]
        if dropped and left.contains(before - dropped):
            return _Reading("verified", f"{dropped:,} that were dropped", cited)
        splits = [(count.value, count.evidence) for count in counts if count.stage == "evaluation"]
        if len(splits) > 1:
            # A validation and a test split may both have come out of the same rows.
            splits.append((splits[0][0] + splits[1][0], splits[0][1]))
        if run.eval_fraction:
            share = round((before - dropped) * run.eval_fraction.value, 6)
            splits += [(rounded(share), run.eval_fraction.evidence) for rounded in (math.ceil, math.floor)]
        for held, evidence in splits:
            if held and left.contains(before - dropped - held):
                also = f"{dropped:,} that were dropped and " if dropped else ""
                return _Reading("verified", f"{also}{held:,} held out for evaluation", [*cited, evidence])
    return None
