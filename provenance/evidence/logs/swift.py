"""ms-swift, which reports on the training set first and on the validation set second."""

from provenance.evidence.logs.draft import Rank
from provenance.evidence.logs.notes import Notes
from provenance.evidence.logs.rule import M, Match, N, Rule, number, sets

_NEAR = 30


def _is_second(notes: Notes, topic: str, rows: int | None) -> bool:
    """Another rank's repeat of the first statement is not the second."""
    first = notes.under(topic, within=_NEAR)
    if first and int(first) > (rows or 0):
        return True
    notes.heading(topic, str(rows or 0))
    return False


def _filtered(notes: Notes, match: Match) -> None:
    if _is_second(notes, "swift filter", number(match)):
        notes.count(number(match, "m"), "evaluation", Rank.NAMED)
    else:
        notes.count(number(match), "unfiltered")
        notes.count(number(match, "m"), "filtered", Rank.NAMED)


def _size(notes: Notes, match: Match) -> None:
    second = _is_second(notes, "swift size", number(match))
    notes.count(number(match), "evaluation" if second else "trained", Rank.TRAINER)


RULES = [
    Rule(rf"Dataset filtered, origin length: {N}, filtered dataset length: {M}", _filtered),
    Rule(rf"Dataset Token Length: [^\n]{{0,120}}size={N}", _size),
    Rule(rf"global_step/max_steps': '\d{{1,19}}/{N}", sets("steps", closing=True), "progress"),
]
