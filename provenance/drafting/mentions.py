"""Where a submission's own words name a data set or a model that its code loads, if only loosely."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from provenance.drafting.claims import Text
from provenance.drafting.names import benchmark_at
from provenance.drafting.vocabulary import NEVER_ACQUIRED, NOT_USED, phrase

_MOST_LINES, _LONGEST_LINE = 3000, 1000
# Words of an id or a path that say nothing of which data set or model it is.
_COMMON = phrase(
    r"data|datasets?|train|training|test|valid|validation|raw|main|master|final|full|sft|dpo|rlhf|models?|meta|open"
    r"|openai|instruct|instructions?|chat|code|math|text|tiny|mini|small|base|hf|the|my|new|custom|sample|prompts?"
    r"|finetune|python|files|processed|cleaned|v?\d{1,9}k?"
)


class Mention(NamedTuple):
    """`share` is how much of the name a sentence gives, up to 1, and `position` how many sentences come before it."""

    share: float
    position: int


class Mentions:
    """The sentences of some documents, but for those that deny using something."""

    def __init__(self, documents: Iterable[Text]) -> None:
        lines = (
            Text(sentence, document.file, number)
            for document in documents
            for number, line in enumerate(document.value.split("\n")[:_MOST_LINES], 1)
            for sentence in line[:_LONGEST_LINE].split(". ")
        )
        self.sentences = [line for line in lines if line and not line.find(NOT_USED) and not line.find(NEVER_ACQUIRED)]

    def has(self, pattern: re.Pattern[str]) -> bool:
        """Whether any sentence has a match."""
        return any(pattern.search(line.value) for line in self.sentences)

    def exactly(self, name: str) -> Text | None:
        """The first line that has the whole of a name or a path."""
        pattern = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])", re.A)
        return next((line for line in self.sentences if name in line.value and pattern.search(line.value)), None)

    def loosely(self, reference: str) -> Mention | None:
        """The line that gives most of the start of an id's name: `Qwen2.5 1.5B` for `Qwen/Qwen2.5-1.5B-Instruct`."""
        entry = benchmark_at(reference)
        names = [reference.rpartition("/")[2][:100], *([entry.name] if entry else [])]
        found = (mention for name in names if (mention := self._starting(name)))
        return max(found, key=lambda mention: mention.share, default=None)

    def _starting(self, name: str) -> Mention | None:
        parts = re.findall(r"[a-z]+|\d+", re.sub(r"^(?:meta|openai)[-_]", "", name.lower()))
        for length in range(len(parts), 0, -1):
            start = parts[:length]
            is_common = all(_COMMON.fullmatch(part) or len(part) < 3 for part in start)
            if is_common and (length < len(parts) or length < 2):
                continue
            pattern = re.compile(rf"(?<![a-z]){'[-_. ]{0,2}'.join(start)}(?![a-z])", re.I)
            for position, line in enumerate(self.sentences):
                if pattern.search(line.value):
                    return Mention(len("".join(start)) / len("".join(parts)), position)
        return None
