"""A verdict's sentences, each with the checks that it speaks for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from provenance.core.aspects import Aspect
from provenance.core.check import Check
from provenance.report.model import Report


class Need(IntEnum):
    """How much a verdict needs a passage. While there is room, they are kept in this order."""

    ALWAYS = 0
    HIGH = 1
    USUAL = 2
    LOW = 3


@dataclass(frozen=True)
class Passage:
    """One or two sentences. The checks that it `covers` need no other mention."""

    text: str
    need: Need = Need.USUAL
    covers: Sequence[Check] = ()


def covered_by(passages: Iterable[Passage]) -> set[int]:
    """The ids of the checks that these cover."""
    return {id(check) for passage in passages for check in passage.covers}


def checks_of(report: Report, *aspects: Aspect) -> list[Check]:
    """The checks of these aspects, but for waived ones, which have a passage of their own."""
    return [check for check in report.checks if check.asks(*aspects) and not check.waived]


def verified(report: Report, *aspects: Aspect) -> list[Check]:
    """Those that are verified."""
    return [check for check in checks_of(report, *aspects) if check.status == "verified"]


def all_verified(report: Report, *aspects: Aspect) -> list[Check]:
    """Empty if a check of the same sort is in doubt, since a sentence about the others would mislead."""
    checks = [check for check in report.checks if check.asks(*aspects)]
    return checks if all(check.status == "verified" for check in checks) else []


def not_decisive(report: Report, *aspects: Aspect) -> list[Check]:
    """Those that are no reason for the outcome, whatever their status."""
    reasons = set(map(id, report.reasons))
    return [check for check in checks_of(report, *aspects) if id(check) not in reasons]
