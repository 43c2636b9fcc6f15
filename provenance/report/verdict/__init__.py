"""verdict.md: the outcome in plain sentences, each made from a check or a field of the report."""

from collections.abc import Iterable, Sequence

from provenance.core.escaping import markdown_text
from provenance.core.wording import counted, listed
from provenance.report.model import Report
from provenance.report.verdict.caveats import caveats
from provenance.report.verdict.data import data
from provenance.report.verdict.open_points import open_checks
from provenance.report.verdict.passages import Need, Passage, covered_by
from provenance.report.verdict.questions import questions
from provenance.report.verdict.reach import reach
from provenance.report.verdict.reasons import reasons
from provenance.report.verdict.searches import searches
from provenance.report.verdict.training import training

OPENING = {"pass": "Passes.", "fail": "Fails.", "inconclusive": "Inconclusive."}
# What fits on a form's page, less room for the sentences that count what was left out.
_MOST_WORDS, _MOST_CHARACTERS = 310, 2400
# Fewer words than this make no paragraph.
_FEWEST_WORDS = 12


def _without_repeats(sections: Sequence[Iterable[Passage]]) -> list[list[Passage]]:
    """A passage goes if earlier ones cover all that it does."""
    kept: list[list[Passage]] = []
    covered: set[int] = set()
    for section in sections:
        kept.append([])
        for passage in section:
            if not passage.covers or not covered_by([passage]) <= covered:
                kept[-1].append(passage)
                covered |= covered_by([passage])
    return kept


def _fitting(passages: Iterable[Passage]) -> list[Passage]:
    words, characters, kept = 0, 0, []
    for passage in sorted(passages, key=lambda passage: passage.need):
        longer = words + len(passage.text.split()), characters + len(passage.text)
        if passage.need is Need.ALWAYS or (longer[0] <= _MOST_WORDS and longer[1] <= _MOST_CHARACTERS):
            words, characters = longer
            kept.append(passage)
    return kept


def _left_out(report: Report, covered: set[int]) -> tuple[list[str], list[str]]:
    """No finding goes unmentioned: the reasons and the open points with no sentence are counted."""
    untold = [check for check in report.reasons if id(check) not in covered]
    kinds = listed(list(dict.fromkeys(check.kind for check in untold)))
    points = sum(id(check) not in covered for check in open_checks(report))
    return (
        [f"The report gives {counted(len(untold), 'more reason')} ({kinds})."] if untold else [],
        [f"The report lists {counted(points, 'lesser open point')}."] if points else [],
    )


def verdict_paragraphs(report: Report) -> list[str]:
    """One to three paragraphs of plain text, which the caller escapes for its own format."""
    sections = _without_repeats([part(report) for part in (reasons, reach, training, data, searches)])
    sections += [list(caveats(report, covered_by(each for section in sections for each in section)))]
    sections += [list(questions(report))]
    kept = _fitting(passage for section in sections for passage in section)
    why, how_far, run, rows, absent, doubts, asked = (
        [passage.text for passage in section if passage in kept] for section in sections
    )
    more_reasons, more_doubts = _left_out(report, covered_by(kept))
    paragraphs = [[OPENING[report.outcome], *why, *more_reasons, *how_far, *run]]
    for texts in ([*rows, *absent], [*doubts, *more_doubts, *asked]):
        if len(" ".join(texts).split()) < _FEWEST_WORDS:
            paragraphs[-1] += texts
        else:
            paragraphs.append(texts)
    return [" ".join(texts) for texts in paragraphs]


def verdict_markdown(report: Report) -> str:
    """The text of verdict.md."""
    return "\n\n".join(map(markdown_text, verdict_paragraphs(report))) + "\n"
