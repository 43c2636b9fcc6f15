"""Axolotl, whose counts are only in bars. Its `data_loader_len` and `gather_len_batches` are not rows."""

from provenance.evidence.logs.draft import Rank
from provenance.evidence.logs.rule import N, Rule, bar, counts, marks, sets

RULES = [
    Rule(bar("Tokenizing Prompts"), counts("prepared", Rank.BAR)),
    Rule(bar(r"Dropping Long Sequences(?: \(>\d+\))?|Drop Samples with Zero Trainable Tokens"), counts("unfiltered")),
    Rule(r"\(Sample Packing\)|gather_len_batches", marks("packing"), "quiet"),
    Rule(rf"\btotal_num_steps: {N}", sets("steps", Rank.NAMED)),
]
