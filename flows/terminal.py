"""What a person sees: progress on stderr, and a short table of findings on stdout."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TextIO, get_args

from flows.progress_log import ProgressLog
from provenance.checks.outcome import gravest_first
from provenance.checks.train_splits import possible_explanations, tells_of_train_split
from provenance.core.check import Check, Severity
from provenance.core.escaping import one_line
from provenance.core.progress import NOTICES, Progress
from provenance.core.wording import counted
from provenance.report.model import Report

_ROWS = 15
_COLOURS = {
    "contradicted": "red",
    "fail": "red",
    "unchecked": "yellow",
    "inconclusive": "yellow",
    "verified": "green",
    "pass": "green",
}


class _Telling(logging.Handler):
    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self._progress = progress

    def emit(self, record: logging.LogRecord) -> None:
        self._progress.tell(record.getMessage())


def _is_terminal(stream: TextIO) -> bool:
    """rich is loaded only if it may say so."""
    if not (stream.isatty() or os.environ.keys() & {"FORCE_COLOR", "TTY_COMPATIBLE"}):
        return False
    from rich.console import Console

    return Console(file=stream).is_terminal


@contextmanager
def progress_bar(quiet: bool) -> Iterator[Progress]:
    """Progress on stderr: a bar on a terminal, and otherwise a line now and then."""
    with ExitStack() as stack:
        if quiet or not _is_terminal(sys.stderr):
            progress = Progress() if quiet else ProgressLog(partial(print, file=sys.stderr, flush=True))
        else:
            from flows.progress_bar import shown_progress

            progress = stack.enter_context(shown_progress())
        notices = logging.getLogger(NOTICES)
        notices.setLevel(logging.INFO)
        notices.propagate = False
        notices.addHandler(handler := _Telling(progress))
        stack.callback(notices.removeHandler, handler)
        yield progress


def show_table(columns: list[str], rows: list[list[str]]) -> None:
    """Cells are shown as they are, never as markup. Into a pipe, each row is one line that can be searched."""
    if not _is_terminal(sys.stdout):
        widths = [max(len(one_line(row[place])) for row in [columns, *rows]) for place in range(len(columns) - 1)]
        for row in [columns, *rows]:
            print(
                "  ".join(one_line(cell).ljust(width) for cell, width in zip(row, [*widths, 0], strict=True)).rstrip()
            )
        return
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*(Text(one_line(cell), style=_COLOURS.get(cell, "")) for cell in row))
    Console(highlight=False).print(table)


def print_json(text: str) -> None:
    """Print in UTF-8, whatever the locale."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())


def _hits_by_kind(report: Report) -> str:
    """`3 contaminated (2 copy, 1 variant), 1 suspect (1 variant)`."""
    counts = [
        f"{sum(kinds.values()):,} {severity} ({', '.join(f'{hits:,} {match}' for match, hits in kinds.items())})"
        for severity in get_args(Severity)
        if (kinds := report.hits.matches(severity))
    ]
    unexamined = [f"{counted(report.hits.over_budget, 'passage')} not examined"] if report.hits.over_budget else []
    return ", ".join([*counts, *unexamined])


def _in_order(report: Report) -> list[Check]:
    """The gravest first. A train split that is lacking is told of only right below a failure that it may clear."""
    ordered: dict[int, Check] = {}
    for check in gravest_first(report.checks):
        # A cleaning does not fail for the rows that it removes, which the split might have spared.
        if report.cleaning or not tells_of_train_split(check):
            ordered |= {id(each): each for each in (check, *possible_explanations([check], report.checks))}
    return list(ordered.values())


def show_report(report: Report, out: str | None, *, as_json: bool, quiet: bool) -> None:
    """Print the gravest checks, the hits' counts and the outcome, or the whole report as JSON."""
    if as_json:
        print_json(report.as_json())
    if as_json or quiet:
        return
    checks = _in_order(report)
    rows = [["waived" if check.waived else check.status, check.kind, check.summary] for check in checks[:_ROWS]]
    show_table(["Status", "Check", "Finding"], rows)
    if unshown := len(report.checks) - len(rows):
        print(f"... and {counted(unshown, 'more check')}")
    if hits := _hits_by_kind(report):
        print(f"\nHits{' in the input' if report.cleaning else ''}: {hits}")
    outcome, place = f"\n{report.outcome.upper()}", one_line(f"The report is in {out}")
    if not _is_terminal(sys.stdout):
        print(outcome, place)
        return
    from rich.console import Console
    from rich.text import Text

    Console(highlight=False, soft_wrap=True).print(Text(outcome, f"bold {_COLOURS[report.outcome]}"), Text(place))
