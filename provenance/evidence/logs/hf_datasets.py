"""The `datasets` library: its progress bars and printed objects."""

from provenance.evidence.logs.draft import Rank
from provenance.evidence.logs.notes import Notes
from provenance.evidence.logs.rule import Match, N, Rule, bar, counts, marks, names_evaluation, number

_SPLIT = r"Generating (?P<split>[\w.-]{1,40}) split"


def _generated(notes: Notes, match: Match) -> None:
    # Any local file is called "train", so this is the weakest of statements.
    notes.retract(Rank.SOURCE)
    notes.count(number(match), "loaded", Rank.NONE if names_evaluation(match["split"]) else Rank.SOURCE)


def _object(notes: Notes, match: Match) -> None:
    notes.heading("dataset", match.string[max(0, match.start() - 30) : match.start()].lower())


def _rows(notes: Notes, match: Match) -> None:
    label = notes.under("dataset", within=6).rpartition("]")[2].rpartition(",")[2]
    if names_evaluation(label):
        notes.count(number(match), "evaluation", Rank.NONE if "test" in label else Rank.MENTION)
    elif "train" in label:
        notes.count(number(match), "split", Rank.NAMED)
    else:
        notes.count(number(match), "loaded", Rank.MENTION)


RULES = [
    Rule(rf"{_SPLIT}: {N} examples \[", _generated),
    Rule(bar(_SPLIT), _generated),
    Rule(bar(r"\bMap"), counts("prepared", Rank.BAR)),
    Rule(bar(r"\bFilter"), counts("unfiltered")),
    Rule(bar(r"Saving the dataset \(\d+/\d+ shards\)"), counts("prepared", Rank.PREPARED)),
    Rule(r"Grouping texts in chunks", marks("packing"), "quiet"),
    Rule(r"Dataset\(\{", _object),
    Rule(rf"\bnum_rows: {N}", _rows),
]
