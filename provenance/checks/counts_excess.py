"""Signs that a run had more rows than are declared, beside any count that its trainer states."""

import math
from collections.abc import Sequence
from pathlib import PurePosixPath

from provenance.checks.counts_log import DATA_FILE, Target
from provenance.checks.counts_runs import Choice, is_trial
from provenance.checks.counts_totals import as_expected
from provenance.checks.findings import finding
from provenance.core.aspects import Aspect
from provenance.core.check import CORPUS, Check, Evidence, Status
from provenance.core.wording import counted, listed
from provenance.evidence.logs import RowCount, Run
from provenance.files.types import WEIGHTS, is_kind

# Long rows may be cut into sequences, and no one trains on sequences of less text than this.
_SHORTEST_SEQUENCE_BYTES = 128
# Trainers round the epoch to two decimals.
_EPOCH_ROUNDING = 0.005


def _most(targets: Sequence[Target]) -> int | None:
    highs = [target.total.possible.high for target in targets]
    return None if None in highs else max(high or 0 for high in highs)


def loaded_check(targets: Sequence[Target], choice: Choice, log: Check) -> Check | None:
    """The rows that the run loaded, from one file or from several, where they exceed the declared total."""
    most = _most(targets)
    if most is None or log.status == "contradicted" or not choice.is_decided or choice.runs[0].is_preparation:
        return None
    run = choice.runs[0]
    rows = run.train_rows
    # The log goes on to say how many of the loaded rows were trained on, or what became of the rest.
    if log.status == "verified" and rows and (rows.stage != "loaded" or rows.value > most):
        return None
    evaluated = {count.value for count in run.counts if count.stage == "evaluation"}
    loads = [
        count
        for count in run.counts
        if count.stage == "loaded" and count.value not in evaluated and _loads_training_rows(count)
    ]
    by_file = {found[0]: count for count in loads if (found := DATA_FILE.search(count.evidence.quote))}
    parts = max([list(by_file.values()), *([count] for count in loads)], key=_total)
    if _total(parts) <= most:
        return None
    shown = " + ".join(f"{part.value:,}" for part in parts)
    files = f" from {listed(list(by_file))}" if len(parts) > 1 else ""
    summary = (
        f"{parts[0].evidence.cite} shows {shown} examples loaded{files}, "
        f"which is {_total(parts) - most:,} more than the declared training rows."
    )
    cited, expected = [part.evidence for part in parts], as_expected(targets[0].total.expected)
    return finding(Aspect.COUNT_LOADED, CORPUS, "unverified", summary, cited, expected, _total(parts))


def _loads_training_rows(count: RowCount) -> bool:
    quote = count.evidence.quote
    return "train split" in quote or DATA_FILE.search(quote) is not None


def _total(counts: Sequence[RowCount]) -> int:
    return sum(count.value for count in counts)


def implied_check(
    targets: Sequence[Target], choice: Choice, runs: Sequence[Run], shipped: Sequence[str], text_bytes: int | None
) -> Check | None:
    """The fewest rows that a run's steps, batch and epochs need, where that is more than the declared total.

    `text_bytes` is the most text that the training rows hold, if that is known.
    """
    folders = {PurePosixPath(path).parent for path in shipped if is_kind(path, *WEIGHTS)}
    states = [run for run in runs if run.is_state_file and run.steps and _folders_of(run) & folders]
    uncounted = [] if choice.runs else [run for run in runs if run.trained and not is_trial(run, runs)]
    # Of several runs, any may be the one that made the model.
    needs = [(_least_rows(run), run) for run in states or uncounted]
    known = [(need, run) for need, run in needs if need]
    most = _most(targets)
    if most is None or not known:
        return None
    (least, plan, cited), run = min(known, key=lambda pair: pair[0][0])
    if least <= most or any(other.traits & {"generations", "packing", "streaming"} for other in (run, *choice.runs)):
        return None
    is_tied = len(known) == len(needs) and folders <= {folder for each in states for folder in _folders_of(each)}
    cannot_be_cut = text_bytes is not None and least > most + text_bytes // _SHORTEST_SEQUENCE_BYTES
    status: Status = "contradicted" if run.is_state_file and is_tied and cannot_be_cut else "unverified"
    summary = f"{cited[0].cite} shows {plan}, which takes at least {least:,} examples, but {targets[0].difference}"
    if status == "unverified":
        summary += "; however, rows may have been cut up or repeated, or this may be another run"
    return finding(Aspect.COUNT_IMPLIED, CORPUS, status, summary, cited, as_expected(targets[0].total.expected), least)


def _folders_of(run: Run) -> set[PurePosixPath]:
    """The folders whose weights a state file may describe: its own, and the one above a checkpoint's."""
    folder = PurePosixPath(run.file.name).parent
    return {folder, folder.parent} if folder.name.startswith("checkpoint-") else {folder}


def _least_rows(run: Run) -> tuple[int, str, list[Evidence]] | None:
    """More devices or accumulation than the log shows would only make it more."""
    batch = run.global_batch or run.device_batch
    if not (run.steps and run.epochs and batch):
        return None
    size = batch.value * (run.accumulation.value if run.accumulation and not run.global_batch else 1)
    epochs = run.epochs.value
    # An epoch's last batch may hold a single row.
    least = (math.floor(run.steps.value / (epochs + _EPOCH_ROUNDING)) - 1) * size + 1
    plan = f"{counted(run.steps.value, 'step')} in batches of {size:,} over {counted(round(epochs, 2), 'epoch')}"
    if len(run.losses) > 1:
        plan += f" (loss {run.losses[0].value:.3g} to {run.losses[-1].value:.3g})"
    return least, plan, [run.steps.evidence, batch.evidence, run.epochs.evidence]
