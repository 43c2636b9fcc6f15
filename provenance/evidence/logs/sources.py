"""Where the lines of a log come from: a file, a notebook's outputs, or the tool output in a transcript."""

import re
from collections.abc import Sequence
from dataclasses import replace

from provenance.core.citations import EvidenceFile
from provenance.evidence.excerpts import Excerpts
from provenance.evidence.lines import segments
from provenance.evidence.logs import notebook
from provenance.evidence.logs.notes import Notes
from provenance.evidence.logs.rule import Rule
from provenance.evidence.logs.run import Run
from provenance.evidence.logs.search import apply_rules
from provenance.evidence.transcripts.outputs import outputs

# RE2 syntax. A record with none of these holds nothing that a format reads about a training run.
_RUN_WORDS = (
    r"traceback|memory|killed|"
    r"loss|epoch|train|example|sample|rows|records|dataset|batch|param|sav(?:ed|ing)|\d%|\d [a-z ]+s\b|\\u|[^\x00-\x7f]"
)
_TRIAL_COMMAND = re.compile(r"smoke|dry.?run|sanity|--debug|--limit|max.(?:train.)?samples|max.steps[ =]\d\d?\b", re.I)


def runs_in_file(file: EvidenceFile, rules: Sequence[Rule], extra_patterns: Sequence[str]) -> list[Run]:
    """The runs in a log, a state file or a notebook."""
    cells = Excerpts.of(file) if file.name.lower().endswith(".ipynb") else None
    notes = Notes(cells or file, file.name)
    batches = cells.segments(notebook.outputs(file)) if cells else segments(file)
    apply_rules(file, batches, lambda _: notes, rules, extra_patterns)
    return [replace(run, file=file) for run in notes.runs()]


def runs_in_transcript(file: EvidenceFile, rules: Sequence[Rule], extra_patterns: Sequence[str]) -> list[Run]:
    """The training runs in tool output. Each command's output is a log of its own, unless both show one file."""
    printed = Excerpts.of(file)
    logs: dict[str, Notes] = {}

    def notes_of(line: int) -> Notes:
        origin = printed.origin(line)
        # The log that was shown last goes last.
        notes = logs.pop(origin.log) if origin.log in logs else Notes(printed, origin.name)
        logs[origin.log] = notes
        if _TRIAL_COMMAND.search(origin.command):
            notes.mark("smoke", closing=True)
        if origin.has_failed:
            notes.mark("failed", closing=True)
        return notes

    batches = printed.segments(outputs(file, "" if extra_patterns else _RUN_WORDS))
    apply_rules(file, batches, notes_of, rules, extra_patterns)
    runs = [replace(run, file=file) for notes in logs.values() for run in notes.runs() if not run.is_preparation]
    # An agent often watches a trial whole, and sees only the tail of the real run.
    uncounted = [at for at, run in enumerate(runs) if run.trained and not run.train_rows and not run.is_state_file]
    last = max(uncounted, default=0)
    return [replace(run, traits=run.traits | {"superseded"}) if at < last else run for at, run in enumerate(runs)]
