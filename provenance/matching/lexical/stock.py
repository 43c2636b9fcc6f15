"""Cutting from a question the stock text that says nothing about which problem it is."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

_FIGURE = re.compile(r"\[asy\].*?\[/asy\]|\\begin\{tikzpicture\}.*?\\end\{tikzpicture\}", re.S)
_LEAN_COMMENT = re.compile(r"\A/-[-!]?(.*)-/\Z", re.S)
# A wiki link, of which only the label shows.
_LINK_TARGET = re.compile(r"\[\[[\w ]+\|(?=[\w ]+\]\])")
# A sentence ends at its stop, with any brackets and dollars that close there, or with its line.
_SENTENCE = re.compile(r".+?(?:(?<!\.)[.?!。？！](?:[$)\"”’']|\\[\])])*(?:\s+|(?<=[\]$。？！])|\Z)|\n\s*|\Z)", re.S)

_STATED_ANSWER = re.compile(r"\b(?:Show|Prove) that (?:it|the answer) is\b(.{1,300})\Z", re.S)
_CHOICE_LABEL = r"(?:\\(?:text|math)\w*\s*\{\s*)?\(\s*{}\s*\)"
_INLINE_CHOICES = re.compile(".{1,200}?".join(_CHOICE_LABEL.replace("{}", label) for label in "ABCDE"), re.S)
_ANSWER_FORMAT = re.compile(
    r"\W*(?:please )?(?:"
    r"(?:express|enter|give|write|round|leave|put|state|report|type|simplify|provide)\b.{0,25}?"
    r"\b(?:(?:your|the|an) (?:final )?(?:answer|result)|separated by commas)"
    r"|(?:your|the) (?:final )?answer (?:should|must|will)\b)",
    re.I | re.S,
)
# Contests want one whole number, so they ask for the sum of the parts of a fraction or a surd.
_PARTS_OF_ANSWER = re.compile(
    r"(?:\b(?:the (?:answer|result) )?(?:is|equals?|(?:can|may) be (?:written|expressed)(?: as| in the form)?)\b"
    r"(?:(?![a-z]{3,} ).){1,80}?)?"
    r"\bwhere\b(?:[^a-z]|\b[a-z]\b|\band\b){3,60}?\bare\b[^.?]{0,40}?\b(?:integers|numbers)\b[^.?]{0,160}[.?,]?\W*"
    r"(?:find|compute|report|enter|determine|what is)(?: the value of)?(?:[^a-z]|\b[a-z]\b){1,40}\Z",
    re.I | re.S,
)
# Stock text closes a question, and only this many characters at its end are searched.
_CLOSING = 500
# Less than this is not a problem, so what looked like stock must be.
_FEWEST_WORDS = 2
# A sentence is a benchmark's prompt if it is in this share of its questions, and in this many at least.
_WRAPPED_SHARE = 0.5
_FEWEST_WRAPPED = 3


class Problem(NamedTuple):
    """A question without its stock text, and the answer if that text gave it away."""

    text: str
    answer: str = ""


def sentences_of(text: str) -> Iterator[re.Match[str]]:
    """The sentences, which add up to the text."""
    return _SENTENCE.finditer(text)


def without_figures(text: str) -> str:
    """Drawing code is much alike from one problem to the next."""
    return _FIGURE.sub(" ", text).strip()


def figure_in(text: str) -> tuple[int, int] | None:
    """The span of the first piece of drawing code."""
    return figure.span() if (figure := _FIGURE.search(text)) else None


def prompt_sentences(questions: Iterable[str]) -> frozenset[str]:
    """The sentences that a benchmark wraps around its items. A question that it repeats is counted once."""
    distinct = {tuple(sentence[0].strip() for sentence in sentences_of(question)) for question in questions}
    counts = Counter(sentence for sentences in distinct for sentence in set(sentences))
    needed = max(_WRAPPED_SHARE * len(distinct), _FEWEST_WRAPPED)
    return frozenset(sentence for sentence, count in counts.items() if count >= needed)


def problem_in(question: str, prompt: Collection[str] = ()) -> Problem:
    """The question less the benchmark's prompt, a closing "Show that it is", inline choices and answer formats."""
    text, answer = _LINK_TARGET.sub("", _LEAN_COMMENT.sub(r"\1", question)).strip(), ""
    for closing in (_STATED_ANSWER, _INLINE_CHOICES, _PARTS_OF_ANSWER):
        if found := closing.search(text, max(len(text) - _CLOSING, 0)):
            text, answer = text[: found.start()].rstrip(), found[1].strip(" .") if found.groups() else answer
    sentences = [sentence[0] for sentence in sentences_of(text)]
    text = "".join(each for each in sentences if each.strip() not in prompt and not _ANSWER_FORMAT.match(each)).strip()
    return Problem(text, answer) if len(text.split()) >= _FEWEST_WORDS else Problem(question)
