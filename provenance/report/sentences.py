"""Checks as sentences of bounded length."""

import re
from collections.abc import Sequence

from provenance.checks.record import CORPUS, Check, listed
from provenance.report.model import Report
from provenance.report.plain import one_line

_WORD_CHARACTERS, _CHARACTERS_A_WORD = 80, 10
_NAME_WORDS, _SENTENCE_WORDS = 6, 45
# What to do about an error is for the terminal. The reader of a verdict cannot do it.
_REMEDY = re.compile(r"\b((?:was not|could not be) [^:;]{1,200}: [^;]{1,500}); .*")


def shortened(text: str, most_words: int) -> str:
    words = [
        word if len(word) <= _WORD_CHARACTERS else f"{word[:30]}…{word[-30:]}" for word in one_line(text).split(" ")
    ]
    whole = " ".join(words)
    kept = " ".join(words[:most_words])[: max(most_words * _CHARACTERS_A_WORD, _WORD_CHARACTERS)]
    return whole if kept == whole else f"{kept.rstrip(' .,;:')}…"


def name(text: str) -> str:
    return shortened(text, _NAME_WORDS)


def names(texts: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(texts))
    shown = [*map(name, distinct[:3]), *distinct[3:]]
    return listed(shown, 3 if len(" ".join(shown[:3]).split()) <= _NAME_WORDS else 1)


def sentence(text: str, most_words: int = _SENTENCE_WORDS) -> str:
    short = shortened(text, most_words)
    return short if short.endswith((".", "…")) else f"{short}."


def _noun_for(report: Report, check: Check) -> str:
    """What the subject is, for a summary that would open with a bare name."""
    if check.aspect in ("benchmark", "items", "removal"):
        return "The benchmark "
    if check.kind == "artifact":
        return "The path " if check.aspect in ("required", "declared") else ""
    if check.kind == "base-model":
        return "The base model "
    if report.flow in ("scan", "decontaminate"):
        return ""
    roles = {source.name: source.role for source in report.sources}
    return {None: "", "undeclared": "The file ", CORPUS: "The "}.get(roles.get(check.subject), "The source ")


def summary_of(report: Report, check: Check) -> str:
    text = check.summary.replace(check.subject, name(check.subject)) if check.subject else check.summary
    if text.startswith(f"{(subject := name(check.subject))} ") and (noun := _noun_for(report, check)):
        # Names such as `provided` and `model` would otherwise read as words of the sentence.
        shown = f'"{subject}"' if subject.isalpha() and subject != CORPUS else subject
        text = noun + shown + text.removeprefix(subject)
    return sentence(text if check.status == "contradicted" else _REMEDY.sub(r"\1", text))


def alike(report: Report, checks: Sequence[Check]) -> list[list[Check]]:
    """Groups that one sentence can stand for, in the order of their first members."""
    origins = {source.name: source.origin for source in report.sources}
    groups: dict[tuple[object, ...], list[Check]] = {}
    for check in checks:
        origin = origins.get(check.subject) if (check.kind, check.status) == ("acquisition", "declared") else None
        groups.setdefault((check.kind, check.aspect, check.status, origin), []).append(check)
    return list(groups.values())


def _cited(text: str, check: Check) -> str:
    if not check.evidence or check.evidence[0].cite in check.summary:
        return text
    first = "first at " if check.kind == "overlap" and len(check.evidence) > 1 else ""
    return f"{text.removesuffix('.')} ({first}{name(check.evidence[0].cite)})."


def told(report: Report, group: Sequence[Check], *, with_citation: bool = False) -> str:
    """The first check in full, and the others by their subjects."""
    first, others = group[0], group[1:]
    text = summary_of(report, first)
    if with_citation:
        text = _cited(text, first)
    if not others:
        return text
    subjects = [check.subject for check in others]
    if len({first.subject, *subjects}) < len(group):
        return f"{text} The report has {len(others):,} more like it."
    is_same = len({check.summary.replace(check.subject, "") for check in group}) == 1
    if is_same or (first.kind, first.aspect, first.status) == ("acquisition", "source", "declared"):
        return f"{text} The same holds for {names(subjects)}."
    return (
        f"{text} {'A similar finding concerns' if len(others) == 1 else 'Similar findings concern'} {names(subjects)}."
    )
