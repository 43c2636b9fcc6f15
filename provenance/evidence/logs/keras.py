"""Keras, whose loaders use the same words for every split."""

from provenance.evidence.logs.draft import Rank
from provenance.evidence.logs.notes import Notes
from provenance.evidence.logs.rule import M, Match, N, Rule, names_evaluation, number


def _found(notes: Notes, match: Match) -> None:
    label = notes.under("keras", within=1)
    if label.startswith("train"):
        notes.count(number(match), "split", Rank.NAMED)
    elif names_evaluation(label):
        notes.count(number(match), "evaluation", Rank.MENTION)
    else:
        notes.count(number(match), "loaded", Rank.BAR)


def _train_on(notes: Notes, match: Match) -> None:
    notes.count(number(match), "trained", Rank.TRAINER)
    notes.count(number(match, "m"), "evaluation", Rank.TRAINER)


RULES = [
    Rule(r"^(?:train|test|val)\w{0,7} \w{1,10}:\s*$", lambda notes, match: notes.heading("keras", match[0].lower())),
    Rule(rf"Found {N} (?:images|files|validated image filenames) belonging to", _found),
    Rule(rf"^Train on {N} samples, validate on {M} samples", _train_on),
]
