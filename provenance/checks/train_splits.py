"""Telling of an official train split that was not at hand, where it might have explained a hit."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from benchmarks_registry.store import how_to_sync
from provenance.checks.audit import Audit
from provenance.checks.findings import finding
from provenance.checks.hit_table import rows_by
from provenance.checks.overlap import cite_hits
from provenance.core.aspects import Aspect
from provenance.core.check import Check
from provenance.core.errors import Problem
from provenance.core.spill import filtered
from provenance.core.wording import listed
from provenance.scanning.hits import where

# What every such check says, by which it is told from other remarks on a benchmark.
_TOPIC = "the official train split"


def _lacking(audit: Audit, benchmark: str) -> dict[str, str]:
    """What is wrong with each of the benchmark's train splits that could not be used, by its selector."""
    index, absent = audit.benchmarks.index, audit.benchmarks.resolution.absent_train_splits
    stored = {rows.selector for split in index.splits if split.benchmark == benchmark for rows in split.official}
    states = dict.fromkeys(absent.get(benchmark, ()), "is not on this machine")
    return states | dict.fromkeys(sorted(stored & index.damaged_train_splits), "is damaged")


def train_split_checks(audit: Audit) -> Iterator[Check]:
    """One for each train split that is absent or damaged, of a benchmark with a contaminated hit.

    Only if it may clear a failing data set does the check have a `remedy`. It then cites what that failure does.
    """
    columns = ["source", "file", "row", "severity", "benchmark", "match", "answer_leaked"]
    hits = where(audit.hits.table.select(columns), severity="contaminated")
    lacking = {name: states for name in pc.unique(hits["benchmark"]).to_pylist() if (states := _lacking(audit, name))}
    if not lacking:
        return
    # A train split holds siblings of test items and some of their questions. An item with its answer points to a leak.
    is_whole = pc.and_(pc.equal(hits["match"], "copy"), hits["answer_leaked"])
    is_explicable = pc.and_not(pc.is_in(hits["benchmark"], pa.array(list(lacking))), is_whole)
    rows_left = rows_by(filtered(hits, pc.invert(is_explicable)), "source")
    explicable, limit = filtered(hits, is_explicable), audit.policy.value.max_contaminated_rows
    for name in sorted(lacking):
        sources = pc.unique(where(explicable, benchmark=name)["source"]).to_pylist()
        cleared = [source for source in sources if audit.hits.fail_the_audit and rows_left.get(source, 0) <= limit]
        for selector, state in lacking[name].items():
            yield _check(audit, name, Problem(f"{selector} {state}", how_to_sync(selector)), cleared)


def _check(audit: Audit, benchmark: str, problem: Problem, cleared: Sequence[str]) -> Check:
    if not cleared:
        cause = f"{_TOPIC} {problem.cause}, and a match within its rows would be only suspect"
        return finding(Aspect.OVERLAP_BENCHMARK, benchmark, "declared", str(Problem(cause, problem.remedy)))
    firsts = (where(audit.hits.table, source=source, severity="contaminated").slice(0, 1) for source in cleared)
    cited = [each for first in firsts for each in cite_hits(first, audit.benchmarks.index.gated_benchmarks)]
    summary = f"The hits in {listed(list(cleared))} would be only suspect if they lie in rows of {_TOPIC}"
    return finding(Aspect.OVERLAP_BENCHMARK, benchmark, "declared", summary, cited, problem=problem)


def tells_of_train_split(check: Check) -> bool:
    """Whether it is one of `train_split_checks`."""
    return check.asks(Aspect.OVERLAP_BENCHMARK) and check.status == "declared" and _TOPIC in check.summary


def possible_explanations(failures: Sequence[Check], checks: Sequence[Check]) -> list[Check]:
    """Those of the checks that tell how to get a train split which may clear one of these failures."""
    places = {
        failure.evidence[0].cite
        for failure in failures
        if failure.asks(Aspect.OVERLAP_ROWS) and failure.status == "contradicted" and not failure.waived
    }
    if not places:
        return []
    # Benchmarks that have one parent share its train split.
    by_remedy = {
        check.remedy: check
        for check in checks
        if tells_of_train_split(check) and any(each.cite in places for each in check.evidence)
    }
    return list(by_remedy.values())
