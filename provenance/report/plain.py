"""Keeping untrusted text inert, in a terminal and in Markdown."""

import re

# Controls, and the marks that reorder or break text as it is displayed.
_UNPRINTABLE = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
# An underscore inside a word is left alone, since Markdown gives it no meaning there and file names are full of them.
_MARKDOWN = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=\bwww)\.|@", re.I)
# What would open a heading or a list, or a formula once it is pasted into a spreadsheet.
_OPENER = re.compile(r"^([0-9]{1,9}(?=[.)](?: |$))|(?=[#+=-]))")
_HTML = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"}


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def markdown_text(text: str) -> str:
    return _OPENER.sub(r"\1\\", _MARKDOWN.sub(r"\\\g<0>", one_line(text))).translate(_HTML)
