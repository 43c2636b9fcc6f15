"""torchtune. Its settings are plain `key: value` lines, and it prints no row count of its own."""

from provenance.evidence.logs.notes import Notes
from provenance.evidence.logs.rule import PATH, Match, Rule, saves


def _step(notes: Notes, match: Match) -> None:
    notes.progress(int(match["epoch"]), int(match["step"]))


RULES = [
    Rule(r"\b(?P<epoch>\d{1,6})\|(?P<step>\d{1,12})\|Loss: ", _step, "progress"),
    Rule(rf"checkpoint of size [\d.]{{1,10}} \w{{1,3}} saved to {PATH}", saves),
]
