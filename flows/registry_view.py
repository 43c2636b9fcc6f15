"""The registry and its syncs, as the terminal shows them."""

import sys
from dataclasses import asdict

import yaml
from pydantic_core import to_json

from benchmarks_registry.status import Status
from benchmarks_registry.sync import SyncResult
from flows.terminal import print_json, show_table
from provenance.core.escaping import one_line, printable
from provenance.core.wording import counted


def _print_as_json(value: object) -> None:
    print_json(to_json(value, indent=2).decode() + "\n")


def show_sync(results: list[SyncResult], *, as_json: bool, quiet: bool) -> None:
    """Print what was stored, with warnings and errors on stderr."""
    if as_json:
        _print_as_json([asdict(result) for result in results])
    elif not quiet and (splits := [(result, split) for result in results for split in result.splits]):
        rows = [
            [result.name, split.name, f"{split.rows:,}", result.revision or "local copy"] for result, split in splits
        ]
        show_table(["Benchmark", "Split", "Rows", "Revision"], rows)
        for result in results:
            for split in result.train_splits:
                print(f"{result.name} has its official train split: {split.name}, {counted(split.rows, 'row')}")
    for result in results:
        for warning in result.warnings:
            print(one_line(f"warning: {warning}"), file=sys.stderr)
        if result.error:
            print(one_line(f"error: {result.name} was not synced: {result.error}"), file=sys.stderr)


def _row(status: Status) -> list[str]:
    synced = ", ".join(f"{name} {split.rows:,}" for name, split in status.synced.items())
    state = "damaged" if status.problem else f"synced: {synced}" if synced else "not synced"
    access = "gated" if status.entry.gated else "open"
    return [status.entry.name, ", ".join(status.entry.suites), access, "yes" if status.checked else "never", state]


def show_statuses(statuses: list[Status], *, as_json: bool) -> None:
    """Print a line for each benchmark, or all about a single one."""
    if as_json:
        _print_as_json(
            [{"name": status.entry.name, "checked": status.checked, **asdict(status)} for status in statuses]
        )
        return
    show_table(["Benchmark", "Suites", "Access", "Checked on real data", "Here"], [_row(status) for status in statuses])
    if len(statuses) == 1:
        details = statuses[0].entry.model_dump(mode="json", exclude_defaults=True)
        details["pinned_revision"] = statuses[0].pinned_revision or "none yet; the first sync pins one"
        if trains := statuses[0].train_splits:
            details["official_train_rows"] = {selector: split.rows for selector, split in trains.items()}
        print(
            "\n" + printable(yaml.safe_dump(details, sort_keys=False, allow_unicode=True, default_flow_style=None)),
            end="",
        )
    for status in statuses:
        for remark in filter(None, [status.problem, *status.warnings]):
            print(one_line(f"warning: {remark}"))
