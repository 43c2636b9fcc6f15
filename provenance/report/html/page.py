"""Filling the templates. Every value passes through `_inert` and is then escaped."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from provenance.core.escaping import printable
from provenance.core.wording import counted
from provenance.report.html import wording
from provenance.report.html.chain import chain_of
from provenance.report.html.figures import figures_of
from provenance.report.html.flow import flow_of
from provenance.report.html.heat_map import heat_map_of
from provenance.report.html.view import Room, numbered_checks, view_of
from provenance.report.model import Report
from provenance.report.sentences import percent, summary_of
from provenance.report.verdict import verdict_paragraphs
from provenance.report.verdict.questions import questions_of

if TYPE_CHECKING:
    from jinja2 import Environment

MOST_BYTES = 9_000_000
_MOST_CHARACTERS = 4000


def _inert(value: object) -> object:
    # The output of a macro is a subclass of str, and has been through here already.
    if type(value) is not str:
        return "" if value is None else value
    left_out = len(value) - _MOST_CHARACTERS
    if left_out > 0:
        value = f"{value[:_MOST_CHARACTERS]}… ({counted(left_out, 'more character')} in report.json)"
    return printable(value)


def _asset(name: str) -> dict[str, str]:
    text = (files(__package__) / name).read_text(encoding="utf-8")
    return {"text": text, "digest": "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        finalize=_inert,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,
    )
    for name, file in (("style", "report.css"), ("script", "report.js")):
        environment.globals[name] = {key: Markup(text) for key, text in _asset(file).items()}
    environment.globals.update(words=wording, summary_of=summary_of)
    environment.filters.update(counted=counted, figure=wording.figure, percent=percent, size=wording.size)
    return environment


def report_html(report: Report) -> str:
    """The text of report.html."""
    template, room = _environment().get_template("page.html"), Room()
    fixed = {
        "report": report,
        "verdict": verdict_paragraphs(report),
        "flow": flow_of(report),
        "figures": figures_of(report),
        "questions": questions_of(report),
        "chain": chain_of(report, numbered_checks(report, Room(checks=0))),
    }
    while True:
        heat_map = heat_map_of(report, room.sources, room.benchmarks)
        page = template.render(fixed, view=view_of(report, room), heat_map=heat_map)
        # Only texts that are all unusually long, or all markup, overfill the usual room.
        if len(page.encode()) <= MOST_BYTES or room == room.halved():
            return page
        room = room.halved()
