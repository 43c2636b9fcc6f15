"""Megatron, whose rows are documents and whose samples are packed sequences."""

from provenance.evidence.logs.draft import Rank
from provenance.evidence.logs.notes import Notes
from provenance.evidence.logs.rule import PATH, Match, N, Rule, counts, finishes, number, saves, sets


def _split(notes: Notes, match: Match) -> None:
    split = match["split"].lower()
    notes.heading("megatron split", split)
    if match["n"] and notes.under("megatron targets", within=3):
        notes.count(number(match) if split == "train" else None, "seen")


def _documents(notes: Notes, match: Match) -> None:
    split = notes.under("megatron split", within=2)
    if split == "train":
        notes.heading("megatron first", "train")
        # A blend prints one such block for each source, so this need not be the whole.
        notes.count(number(match), "trained", Rank.NAMED)
    else:
        notes.count(number(match), "evaluation", Rank.TRAINER if split == "validation" else Rank.NONE)


def _samples(notes: Notes, match: Match) -> None:
    notes.count(number(match) if notes.under("megatron first", within=30) else None, "packed")


def _epochs(notes: Notes, match: Match) -> None:
    if notes.under("megatron first", within=30):
        notes.set("epochs", number(match))
        notes.heading("megatron first", "")


RULES = [
    Rule(r"datasets target sizes", lambda notes, _: notes.heading("megatron targets", "targets")),
    Rule(rf"^ {{2,8}}(?P<split>train|validation|test):(?: +{N})?\s*$", _split),
    Rule(rf"^ +number of documents: {N}", counts("loaded")),
    Rule(rf"document indices in \[\d+, \d+\) total of {N} documents", _documents),
    Rule(rf"^ +total number of samples: {N}", _samples),
    Rule(rf"^ +total number of epochs: {N}", _epochs),
    Rule(rf"^ +global_batch_size \.+ {N}", sets("global_batch")),
    Rule(rf"^ +train_iters \.+ {N}", sets("steps")),
    Rule(rf"successfully saved checkpoint (?:at|from) iteration +\d+ to {PATH}", saves),
    Rule(r"\[after training is done\]", finishes),
]
