"""Making checks, and keeping their list short."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from provenance.core.aspects import Aspect
from provenance.core.check import Check, Evidence, Status
from provenance.core.citations import MOST_CITED
from provenance.core.errors import Problem
from provenance.core.wording import listed
from provenance.evidence.facts import FileRead, Transfer

_MOST_ALIKE = 5
ASK_FOR_BASE = "which base model was trained, at which revision"
ASK_FOR_LIST = "for a full list of the training data"
ASK_FOR_LOG = "for the log of the run that made the model"


class Judgement(NamedTuple):
    """A status with its words, and what to ask the submitter if that could settle it."""

    status: Status
    words: str
    ask: str | None = None


def finding(
    aspect: Aspect,
    subject: str,
    status: Status,
    summary: str,
    evidence: Iterable[Evidence] = (),
    expected: int | str | None = None,
    observed: int | float | str | None = None,
    *,
    problem: Problem | None = None,
    ask: str | None = None,
    cites_all: bool = False,
) -> Check:
    """A check. A `problem`, and what to `ask` the submitter, end its summary. It cites the first places, or all."""
    if ask and problem:
        problem = Problem(problem.cause, f"ask {ask}")
    elif ask:
        summary = f"{summary.rstrip('.')}. Ask {ask}"
    if not cites_all:
        evidence = list({(each.owner, each.cite, each.quote): each for each in evidence}.values())[:MOST_CITED]
    return Check(
        kind=aspect.kind,
        aspect=aspect.label,
        subject=subject,
        status=status,
        summary=(f"{summary}: {problem}" if problem else summary).rstrip(".") + ".",
        evidence=list(evidence),
        expected=expected,
        observed=observed,
        cause=problem.cause if problem else None,
        remedy=problem.remedy.rstrip(".") if problem and problem.remedy else None,
        ask=ask,
    )


def folded(checks: Sequence[Check], subject: str, summary: Callable[[list[str]], str], ask: str = "") -> list[Check]:
    """Checks of one aspect and status: a few as they are, and many as one, summed up from their subjects.

    In `ask`, `{}` stands for the subjects.
    """
    if len(checks) <= _MOST_ALIKE:
        return list(checks)
    first, subjects = checks[0], [check.subject for check in checks]
    evidence = [cited for check in checks for cited in check.evidence[:1]]
    aspect = next(filter(first.asks, Aspect))
    asked = ask.format(listed(subjects)) or None
    return [finding(aspect, subject, first.status, summary(subjects), evidence, None, len(checks), ask=asked)]


def chain_of(fact: Transfer | FileRead) -> list[Evidence]:
    """Where data is read or fetched, and then the commands that launch the runs which train on it."""
    launches = sorted((launch for launch in fact.trained_by if launch.evidence.line or launch.evidence.quote), key=str)
    return [fact.evidence, *(launch.evidence for launch in launches)]


def by_way_of(fact: Transfer | FileRead) -> str:
    """`, by way of data/mix.jsonl`, or nothing where the trainer is handed it directly."""
    return f", by way of {listed(list(fact.through))}" if fact.through else ""
