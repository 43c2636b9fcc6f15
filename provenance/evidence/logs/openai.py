"""OpenAI's fine-tuning events, which never give the rows trained on."""

from provenance.evidence.logs.notes import Notes
from provenance.evidence.logs.rule import IS, Match, N, Rule, counts, finishes, marks, number


def _batch(notes: Notes, match: Match) -> None:
    if "openai" in notes.current.traits:
        notes.set("global_batch", number(match), closing=True)


RULES = [
    # This describes a file that is being prepared, before any split.
    Rule(rf"Your file contains {N} prompt", counts("loaded")),
    Rule(r"Created fine-tun|Fine-tun\w{1,3} (?:job )?started", marks("openai")),
    Rule(rf"\bbatch_size{IS}{N}", _batch, "quiet"),
    Rule(r"Fine-tune succeeded|The job has successfully completed", finishes),
]
