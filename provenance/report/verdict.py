"""verdict.md: the outcome in plain sentences."""

from provenance.report.model import Report
from provenance.report.plain import markdown_text

OPENING = {"pass": "Passes.", "fail": "Fails.", "inconclusive": "Inconclusive."}


def verdict_paragraphs(report: Report) -> list[str]:
    """One to three paragraphs of plain text, which the caller escapes for its own format."""
    checks = report.reasons or [check for check in report.checks if check.status == "verified"]
    return [" ".join([OPENING[report.outcome], *(check.summary for check in checks[:5])])]


def verdict_markdown(report: Report) -> str:
    return "\n\n".join(map(markdown_text, verdict_paragraphs(report))) + "\n"
