"""fairseq, which loads its validation set first, in the same words as its training set."""

from provenance.evidence.logs.draft import Rank
from provenance.evidence.logs.notes import Notes
from provenance.evidence.logs.rule import Match, N, Rule, finishes, names_evaluation, number, sets


def _loaded(notes: Notes, match: Match) -> None:
    path = (match["path"] or "").rpartition("/")[2]
    if notes.under("fairseq", within=20) and not names_evaluation(path):
        notes.count(number(match), "trained", Rank.TRAINER)
    elif "fairseq" in match.string or not path:
        notes.count(number(match), "evaluation", Rank.TRAINER)


RULES = [
    Rule(r"loading train data for epoch", lambda notes, _: notes.heading("fairseq", "train")),
    Rule(rf"\bloaded {N}(?:, skipped \d+ samples| examples from: (?P<path>\S+))", _loaded),
    Rule(r"begin training epoch (?P<n>\d{1,6})", lambda notes, match: notes.progress(int(match["n"])), "progress"),
    Rule(rf"\bmax_update(?:': |=){N}", sets("steps")),
    Rule(rf"\bmax_epoch(?:': |=){N}", sets("epochs")),
    Rule(r"done training in", finishes),
]
