"""Cutting from a question the stock text that says nothing about which problem it is."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

_FIGURE = re.compile(
    r"\[asy\](?:(?!\[asy\]).)*?\[/asy\]|\\begin\{tikzpicture\}(?:(?!\\begin\{tikz).)*?\\end\{tikzpicture\}", re.S
)
_LEAN_COMMENT = re.compile(r"\A/-[-!]?(.*)-/\Z", re.S)
# A wiki link, of which only the label shows.
_LINK_TARGET = re.compile(r"\[\[[\w ]+\|(?=[\w ]+\]\])")
# A sentence ends at its stop, with any brackets and dollars that close there, or with its line.
_SENTENCE = re.compile(r".+?(?:(?<!\.)[.?!。？！](?:[$)\"”’']|\\[\])])*(?:\s+|(?<=[\]$。？！])|\Z)|\n\s*|\Z)", re.S)

ASKING = re.compile(
    r"\b(?:what|which|how (?:many|much|long|far|old)|find|compute|calculate|determine|evaluate|prove that|show that)\b",
    re.I,
)
_ASKS_FOR_A_VALUE = re.compile(rf"\?|{ASKING.pattern}|\b(?:simplify|solve|expand|express|factor|give|write)\b", re.I)
_STATED_ANSWER = re.compile(r"\b(?:Show|Prove) that (?:it|the answer) is\b(.{1,300})\Z", re.S)
_CHOICE_LABEL = re.compile(r"(?:\\(?:text|math)\w{0,4} ?\{ ?)?\( ?([A-E]) ?\)")
_ANSWER_FORMAT = re.compile(
    r"\W{0,9}(?:please )?(?:"
    r"(?:express|enter|give|write|round|leave|put|state|report|type|simplify|provide)\b.{0,25}?"
    r"\b(?:(?:your|the|an) (?:final )?(?:answer|result)s?\b(?! of| to (?!the nearest|\w+ (?:decimal|signif)))"
    r"|separated by commas)"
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
# Each pattern needs one of these. Few questions have any, and looking for them is many times quicker.
_TELLTALES = ("that it is", "answer", "result", "commas", "where", "e)", "e )")
# Stock text closes a question, and only this many characters at its end are searched.
_CLOSING = 500
# Less than this is not a problem, so what looked like stock must be.
_FEWEST_WORDS = 2
_FEWEST_WORDS_OF_SET_UP = 6
# A sentence is a benchmark's prompt if it is in this share of its questions, and in this many at least.
_WRAPPED_SHARE = 0.5
_FEWEST_WRAPPED = 3


class Problem(NamedTuple):
    """A question without its stock text, and the answer and the choices that it had written in."""

    text: str
    answer: str = ""
    choices: tuple[str, ...] = ()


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


def without_prompt(question: str, prompt: Collection[str]) -> str:
    """The question without the sentences of `prompt_sentences`."""
    if not prompt:
        return question
    return "".join(each[0] for each in sentences_of(question) if each[0].strip() not in prompt).strip()


def _closing(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    return pattern.search(text, max(len(text) - _CLOSING, 0))


def _split_choices(text: str) -> tuple[str, tuple[str, ...]]:
    labels = list(_CHOICE_LABEL.finditer(text))[-5:]
    if "".join(label[1] for label in labels) != "ABCDE":
        return text, ()
    ends = [*(label.start() for label in labels[1:]), len(text)]
    return text[: labels[0].start()], tuple(text[label.end() : end] for label, end in zip(labels, ends, strict=True))


def problem_in(question: str) -> Problem:
    """The question less a closing "Show that it is", its choices, and what it says of the answer's format."""
    text, answer = _LINK_TARGET.sub("", _LEAN_COMMENT.sub(r"\1", question)).strip(), ""
    lowered = text.lower()
    if not any(word in lowered for word in _TELLTALES):
        return Problem(text if len(text.split()) >= _FEWEST_WORDS else question)
    # Where nothing has been asked, "Show that it is" is the problem.
    if (stated := _closing(_STATED_ANSWER, text)) and _ASKS_FOR_A_VALUE.search(text, 0, stated.start()):
        text, answer = text[: stated.start()], stated[1].strip(" .")
    text, choices = _split_choices(text)
    parts = _closing(_PARTS_OF_ANSWER, text.rstrip())
    if parts and len(text[: parts.start()].split()) >= _FEWEST_WORDS_OF_SET_UP:
        text = text[: parts.start()]
    text = "".join(each[0] for each in sentences_of(text) if not _ANSWER_FORMAT.match(each[0])).strip()
    return Problem(text, answer, choices) if len(text.split()) >= _FEWEST_WORDS else Problem(question)
