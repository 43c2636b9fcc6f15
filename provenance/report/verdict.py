"""verdict.md: the outcome in plain sentences."""

from provenance.report.model import Report
from provenance.report.plain import markdown_text

OPENING = {"pass": "Passes.", "fail": "Fails.", "inconclusive": "Inconclusive."}


def verdict_markdown(report: Report) -> str:
    checks = report.reasons or [check for check in report.checks if check.status == "verified"]
    return markdown_text(" ".join([OPENING[report.outcome], *(check.summary for check in checks[:5])])) + "\n"
