"""Checks as sentences of bounded length."""

import re
from collections.abc import Sequence

from provenance.core.aspects import Aspect
from provenance.core.check import CORPUS, Check
from provenance.core.escaping import one_line
from provenance.core.wording import listed
from provenance.manifest import parse_count
from provenance.report.model import Report

_WORD_CHARACTERS, _CHARACTERS_A_WORD = 80, 10
_NAME_WORDS, _SENTENCE_WORDS = 6, 60


def _short_word(word: str) -> str:
    if len(word) <= _WORD_CHARACTERS:
        return word
    # An address or a path is known by its two ends.
    ends = re.fullmatch(r"((?:\w+://)?[^/]{0,35}/).*(/[^/]{1,40})", word)
    return f"{ends[1]}…{ends[2]}" if ends else f"{word[:30]}…{word[-30:]}"


def shortened(text: str, most_words: int) -> str:
    """The text on one line, cut to so many words, and with the middle taken out of any very long one."""
    words = list(map(_short_word, one_line(text).split(" ")))
    whole = " ".join(words)
    kept = " ".join(words[:most_words])[: max(most_words * _CHARACTERS_A_WORD, _WORD_CHARACTERS)]
    return whole if kept == whole else f"{kept.rstrip(' .,;:')}…"


def name(text: str) -> str:
    """A name, short enough for a sentence."""
    return shortened(text, _NAME_WORDS)


def _is_word(text: str) -> bool:
    """Names such as `provided` and `model` would read as words of the sentence, unless they are quoted."""
    return text.isalpha() and text.islower()


def quoted(text: str) -> str:
    """A name, in quotes if it would read as a word of the sentence."""
    return names([text], quote=True)


def names(texts: Sequence[str], *, quote: bool = False) -> str:
    """The first few of these names, and how many more there are."""
    distinct = list(dict.fromkeys(texts))
    # A fourth name is no longer than "1 more".
    shown = [name(text) for text in distinct[: 4 if len(distinct) == 4 else 3]]
    shown = shown if len(" ".join(shown).split()) <= _NAME_WORDS else shown[:1]
    if quote and any(map(_is_word, shown)):
        shown = [f'"{text}"' for text in shown]
    return listed([*shown, *distinct[len(shown) :]], len(shown))


def each_of(count: int, noun: str, *, is_true: bool) -> str:
    """`Each of the 3 sources` or `None of the 3 sources`, as the subject of a sentence about two or more."""
    if count == 2:
        return f"Each of the two {noun}s" if is_true else f"Neither {noun}"
    return f"{'Each' if is_true else 'None'} of the {count:,} {noun}s"


def percent(share: float) -> str:
    """Never rounded to none or to all."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def sentence(text: str, most_words: int = _SENTENCE_WORDS) -> str:
    """The text, shortened, with a full stop."""
    short = shortened(text, most_words)
    return short if short.endswith((".", "…")) else f"{short}."


def _noun_for(report: Report, check: Check) -> str:
    """What the subject is, for a summary that would open with a bare name."""
    if check.asks(Aspect.OVERLAP_BENCHMARK, Aspect.OVERLAP_ITEMS, Aspect.SPLIT_REMOVAL):
        return "The benchmark "
    if check.kind == "artifact":
        return "The path " if check.asks(Aspect.ARTIFACT_REQUIRED, Aspect.ARTIFACT_DECLARED) else ""
    if check.asks(Aspect.RUN_TRAINING):
        return ""
    if check.kind == "base-model":
        return "The base model "
    if report.flow in ("scan", "decontaminate"):
        return ""
    roles = {source.name: source.role for source in report.sources}
    return {None: "", "undeclared": "The file ", CORPUS: "The "}.get(roles.get(check.subject), "The source ")


def summary_of(report: Report, check: Check) -> str:
    """The check's summary as a verdict has it."""
    subject = name(check.subject)
    # What to do about an error is for the terminal. The reader of a verdict cannot do it.
    text = check.summary if check.status == "contradicted" else check.summary_without_remedy
    if check.kind == "count" and isinstance(check.expected, str) and " + " in check.expected:
        # A sum of approximate counts is long, and its range says the same.
        bounds = parse_count(check.expected).bounds
        text = text.replace(f"{check.expected} ({bounds})", bounds)
    text = text.replace(check.subject, subject) if check.subject else text
    if text.startswith(f"{subject} ") and (noun := _noun_for(report, check)):
        text = noun + (subject if subject == CORPUS else quoted(subject)) + text.removeprefix(subject)
    elif any(source.name == check.subject for source in report.sources):
        shown = f"the {CORPUS}" if subject == CORPUS else quoted(subject)
        text = re.sub(rf"(?<=\bof ){re.escape(subject)}(?=[ ,])", lambda _: shown, text, count=1)
    return sentence(text)


def alike(report: Report, checks: Sequence[Check]) -> list[list[Check]]:
    """Groups that one sentence can stand for, in the order of their first members."""
    origins = {source.name: source.origin for source in report.sources}
    groups: dict[tuple[object, ...], list[Check]] = {}
    for check in checks:
        origin = origins.get(check.subject) if (check.kind, check.status) == ("acquisition", "declared") else None
        groups.setdefault((check.kind, check.aspect, check.status, origin), []).append(check)
    return list(groups.values())


def _cited(text: str, check: Check) -> str:
    if not check.evidence or text.endswith(")."):
        return text
    if check.evidence[0].cite in check.summary:
        # These hold a record against a claim, which they cite last.
        claim = check.evidence[-1].cite if check.asks(Aspect.COUNT_LOG, Aspect.BASE_MODEL_LOADED) else ""
        return f"{text.removesuffix('.')} ({name(claim)})." if claim not in check.summary and not check.ask else text
    first = "first at " if check.kind == "overlap" and len(check.evidence) > 1 else ""
    return f"{text.removesuffix('.')} ({first}{name(check.evidence[0].cite)})."


def _in_the_plural(check: Check) -> str | None:
    """What is said of several subjects at once, for the findings that come by the dozen."""
    if check.asks(Aspect.ARTIFACT_REQUIRED) and check.status == "contradicted" and len(check.evidence) == 1:
        return "are required by the policy, but are not in the submission"
    # A cause that speaks of "it" does not go with a plural.
    if not check.cause or re.search(r"\bits?\b", check.cause):
        return None
    if check.asks(Aspect.OVERLAP_ROWS):
        return f"were not scanned{'' if check.observed is None else ' whole'}: {check.cause}"
    return f"were not checked: {check.cause}" if check.asks(Aspect.OVERLAP_BENCHMARK) else None


def _for_all(report: Report, group: Sequence[Check]) -> str | None:
    """One sentence in the plural, for checks that say the same of different subjects."""
    first, subjects = group[0], names([check.subject for check in group], quote=True)
    origin = next((source.origin for source in report.sources if source.name == first.subject), None)
    if (first.kind, first.status, origin) == ("acquisition", "declared", "generated"):
        return f"The generated text of {subjects} cannot be verified."
    if first.asks(Aspect.LINEAGE_ABSENCE) and first.status == "verified":
        return f"No row of {subjects}, which are declared as kept out, is in what was trained on."
    noun, said = _noun_for(report, first), _in_the_plural(first)
    if said and noun not in ("", "The ") and _say_the_same(group):
        return f"{noun.rstrip()}s {subjects} {sentence(said)}"
    return None


def _say_the_same(group: Sequence[Check]) -> bool:
    """Apart from their subjects, and from the remedies that name them."""
    return len({check.summary_without_remedy.replace(check.subject, "", 1) for check in group}) == 1


def told(report: Report, group: Sequence[Check], *, with_citation: bool = False) -> str:
    """All in one sentence if they can be. Else the first check in full, and the others by their subjects."""
    first, others = group[0], [check.subject for check in group[1:]]
    is_distinct = len({first.subject, *others}) == len(group) and not (first.kind == "run" and CORPUS in others)
    together = _for_all(report, group) if others and is_distinct else None
    text = together or summary_of(report, first)
    if with_citation:
        text = _cited(text, first)
    if together or not others:
        return text
    if not is_distinct:
        return (
            f"{text} The report has {len(others):,} more {'finding' if len(others) == 1 else 'findings'} of this kind."
        )
    if _say_the_same(group):
        return f"{text} The same holds for {names(others, quote=True)}."
    if first.asks(Aspect.OVERLAP_ROWS) and first.status == "contradicted":
        return f"{text} Benchmark items are also in {names(others, quote=True)}."
    if len(others) == 1:
        return f"{text} {summary_of(report, group[1])}"
    return f"{text} Similar findings concern {names(others, quote=True)}."
