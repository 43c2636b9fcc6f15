"""Lightning, which prints no row count. Its epochs are counted from 0."""

from provenance.evidence.logs.draft import Rank
from provenance.evidence.logs.notes import Notes
from provenance.evidence.logs.rule import Match, N, Rule, number, sets


def _stopped(notes: Notes, match: Match) -> None:
    notes.set("epochs" if match["limit"].lower() == "epochs" else "steps", number(match), closing=True)
    notes.finish()


RULES = [
    Rule(rf"`max_(?P<limit>epochs|steps)={N}` reached", _stopped),
    Rule(r"epoch=\d{1,6}-step=(?P<n>\d{1,12})[\w.=-]{0,40}\.ckpt", sets("steps", Rank.MENTION, closing=True)),
    Rule(r"^Epoch \d{1,6}: +\d{1,3}%", lambda notes, _: notes.progress(), "progress"),
]
