"""A report's files, as their readers get them."""

import html

from markdown_it import MarkdownIt

from provenance import Report
from tests.samples import hits_in

EXAMPLE_NAMES = ("svg", "svg-leaked", "screenshot", "diffusion", "lean")


def report_in(out):
    return Report.model_validate_json((out / "report.json").read_bytes())


def verdict_in(out):
    return (out / "verdict.md").read_text(encoding="utf-8")


def everything_in(out):
    """The text of all the files. The page's marks are taken out, since they may split a phrase."""
    names = ("report.json", "verdict.md", "report.html", "attestation.json")
    text = "\n".join((out / name).read_text(encoding="utf-8") for name in names)
    return html.unescape(text.replace("<mark>", "").replace("</mark>", "")) + repr(hits_in(out))


def rendered(markdown):
    """The text of each paragraph. Any other construct, a code span apart, is a failure."""
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    assert {block.type for block in blocks} <= {"paragraph_open", "inline", "paragraph_close"}
    paragraphs = [block.children for block in blocks if block.type == "inline"]
    assert {part.type for parts in paragraphs for part in parts} <= {"text", "code_inline"}
    return ["".join(part.content for part in parts) for parts in paragraphs]
