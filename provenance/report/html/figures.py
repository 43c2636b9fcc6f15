"""The few numbers on the first screen."""

from typing import NamedTuple

from provenance.core.check import CORPUS
from provenance.manifest.models import SHAPING_ROLES
from provenance.report.model import Report
from provenance.report.verdict.reach import training_rows


class Figure(NamedTuple):
    """A headline number."""

    value: int
    label: str
    # Empty unless it calls for attention. Nothing is coloured as good, since zero may mean not checked.
    state: str = ""


def figures_of(report: Report) -> list[Figure]:
    """The numbers for the first screen."""
    rows, items = training_rows(report), sum(split.items for split in report.benchmarks)
    figures = [Figure(rows, "training rows read"), Figure(items, "benchmark items")]
    # No hits is no news if nothing was compared.
    if (rows and items) or report.hits.total:
        for state, count in (("contaminated", report.hits.contaminated), ("suspect", report.hits.suspect)):
            label = f"{state} {'hit' if count == 1 else 'hits'}{' in the input' * bool(report.cleaning)}"
            figures.append(Figure(count, label, state * bool(count)))
    training = [source for source in report.sources if source.role in (*SHAPING_ROLES, CORPUS)]
    pairs = [overlap.checked for source in training for overlap in source.overlap]
    if unchecked := pairs.count(False):
        label = f"of {len(pairs):,} pairs of a training source and a benchmark not checked"
        figures.append(Figure(unchecked, label, "unchecked"))
    return figures
