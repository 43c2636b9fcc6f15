"""TRL: bars that name their split, packing, and trainers that count completions."""

from provenance.evidence.logs.draft import Rank
from provenance.evidence.logs.notes import Notes
from provenance.evidence.logs.rule import IS, Match, Rule, bar, marks, number


def _prepared(notes: Notes, match: Match) -> None:
    verb = match["verb"].lower()
    if verb == "packing":
        notes.mark("packing")
    if match["split"].lower() != "train":
        notes.count(number(match), "evaluation", Rank.MENTION)
    elif verb == "filtering":
        notes.count(number(match), "unfiltered")
    else:
        notes.count(number(match), "split", Rank.NAMED)


def _generations(notes: Notes, _: Match) -> None:
    notes.mark("generations", closing=True)
    notes.mark("generations")


_VERB = r"(?P<verb>Tokenizing|Packing|Truncating|Converting|Applying|Adding|Extracting|Filtering)"

RULES = [
    Rule(bar(rf"{_VERB}[a-z ]{{1,30}}?(?P<split>train|eval|test) dataset(?: to ChatML)?"), _prepared),
    Rule(rf"(?:\b|_)packing{IS}true", marks("packing"), "quiet"),
    Rule(r"grpo|rloo|num_generations|completion_length|completions/|\breward", _generations, "quiet"),
]
