"""LLaMA-Factory: a bar for each source and one for their sum, before the Trainer's banner."""

from provenance.evidence.logs.draft import Rank
from provenance.evidence.logs.rule import IS, Rule, bar, counts, marks

RULES = [
    Rule(bar("Converting format of dataset"), counts("loaded", Rank.SOURCE)),
    Rule(bar(r"Running tokenizer on (?:train )?dataset"), counts("prepared", Rank.PREPARED)),
    Rule(rf"""\bstage(?:{IS}| )["']?pt\b""", marks("packing"), "quiet"),
]
