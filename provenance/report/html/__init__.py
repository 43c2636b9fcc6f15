"""report.html: one file that needs no network and no script to be read."""

from provenance.report.html.page import report_html

__all__ = ["report_html"]
