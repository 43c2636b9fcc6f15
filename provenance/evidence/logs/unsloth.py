"""Unsloth's banner, which has several values on a line and no heading."""

from provenance.evidence.logs.rule import N, Rule, number, sets

RULES = [
    Rule(rf"\bNum examples = {N} \| Num Epochs", lambda notes, match: notes.banner(number(match))),
    Rule(rf"\bTotal steps = {N}", sets("steps")),
    Rule(rf"\bTotal batch size(?: \([\d x]{{1,30}}\))? = {N}", sets("global_batch")),
]
