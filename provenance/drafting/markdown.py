"""Declarations in Markdown: front matter, tables, lists, sections of `key: value` lines, and prose."""

import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from provenance.drafting import phrases, prose
from provenance.drafting.artifacts import read_artifact
from provenance.drafting.claims import Context, Declared, Entry, Pair, Text
from provenance.drafting.entries import add_entry, role_in
from provenance.drafting.folder import is_general
from provenance.drafting.overall import read_base, read_models, read_overall, read_training_file
from provenance.drafting.structured import read_tree
from provenance.drafting.vocabulary import (
    ABOUT_DATA,
    FURTHER_READING,
    NEVER_ACQUIRED,
    NOT_ABOUT_DATA,
    NOT_USED,
    TRAINING,
    meaning_of,
    phrase,
    words,
)
from provenance.manifest.syntax import LineError
from provenance.manifest.yaml_loader import parse_yaml

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|$)", re.S)
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\(([^\s()]{1,500})\)")
_NUMBERING = re.compile(r"^(?:(?:source|dataset) )?\d{1,2}[.):]\s", re.I)
_COLUMNS = re.compile(r"^ {0,8}([A-Za-z][\w./ -]{0,60}?):?[ \t]{2,40}([~≈]?\d[\d,.]{0,14}[kKM]?)((?:[ \t].*)?)$", re.M)
_SCORES = phrase(r"results?|metrics?|scores?|accuracy|hyper ?param\w{0,6}|hardware|optimi[sz]er|lora|baselines")
_COMPARISON = phrase(r"benchmarks?|contam\w{0,8}|loss|acc|params")
_ABOUT_TRAINING = phrase(
    r"(?:trained|tuned) (?:on|from)|base model|fine ?tun(?:ed?|ing)|training data|datasets/\S{1,100}"
)
_SOURCE_FIELDS = {"rows", "repo", "url", "path", "split", "by", "origin", "derived_from", "role", "license"}


@dataclass
class _Section:
    headings: Context
    blocks: list[SyntaxTreeNode] = field(default_factory=list)


def read_markdown(document: Text, declared: Declared) -> None:
    """Add what a Markdown document declares, in its front matter and its sections."""
    body = document.value
    if front := _FRONT_MATTER.match(body):
        try:
            read_tree(parse_yaml(front[1]), Text("", document.file, 2), declared)
        except LineError as error:
            declared.todos.append(f"{document.file}:{error.line + 1} could not be read: {error}")
        body = "\n" * front[0].count("\n") + body[front.end() :]
    read_models(document.saying(body), declared)
    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    reader = _Reader(document.file, declared)
    for section in reader.sections(SyntaxTreeNode(parser.parse(body))):
        reader.read(section)


class _Reader:
    def __init__(self, file: str, declared: Declared) -> None:
        self._file, self._declared = file, declared

    def _text(self, node: SyntaxTreeNode) -> Text:
        """The words of a heading, paragraph or cell."""
        content = node.children[0].content if node.children else ""
        placed = node if node.map else node.parent
        line = placed.map[0] + 1 if placed and placed.map else 1
        linked = _LINK.sub(lambda link: f"{link[1]} ({link[2]})", content)
        return Text(re.sub(r"<br ?/?>", ", ", linked), self._file, line)

    def _plain(self, node: SyntaxTreeNode) -> Text:
        text = self._text(node)
        return text.saying(text.value.replace("**", "")).part(0, 4000)

    def sections(self, root: SyntaxTreeNode) -> list[_Section]:
        sections, above = [_Section(())], dict[str, Text]()
        for block in root.children:
            if block.type == "heading":
                above = {level: text for level, text in above.items() if level < block.tag}
                above[block.tag] = self._plain(block).without(_NUMBERING).part(0)
                sections.append(_Section(tuple(reversed(above.values()))))
            else:
                sections[-1].blocks += block.children if block.type == "blockquote" else [block]
        return sections

    def read(self, section: _Section) -> None:
        headings = section.headings
        if headings and NOT_ABOUT_DATA.search(headings[0].value) and not headings[0].find(ABOUT_DATA):
            return
        if any(heading.find(FURTHER_READING) for heading in headings[:-1] or headings):
            return
        if headings and meaning_of(headings[0].value) == "base":
            self._read_base(section)
            return
        # The title speaks of the whole document, so a role in it, as in `Data and decontamination`, is no source's.
        context = tuple(text for text in headings[:-1] or headings if not re.search(r"\sand\s|&", text.value))
        is_about_data = any(text.find(ABOUT_DATA) or role_in(text) for text in headings)
        in_sources = is_about_data or not is_general(self._file)
        if not (in_sources and len(headings) > 1 and self._read_as_source(section, context[1:])):
            self._read_blocks(section.blocks, context, in_sources=in_sources)

    def _lines(self, blocks: list[SyntaxTreeNode]) -> list[Text]:
        """The paragraphs at any depth, with one that is all `key: value` lines taken apart."""
        found = []
        for text in (self._text(node) for block in blocks for node in block.walk() if node.type == "paragraph"):
            lines = [text.part(*line.span()) for line in re.finditer(".+", text.value[:4000])]
            found += lines if all(self._pair(line)[0] for line in lines) else [text]
        return found

    def _pair(self, line: Text) -> Pair:
        label, rest = prose.labelled(line.part(0, 4000))
        if label and meaning_of(label.value):
            return label.value, rest
        return "", line.saying(line.value[:4000].replace("**", ""))

    def _read_base(self, section: _Section) -> None:
        lines = self._lines(section.blocks)
        named = [line for line in lines if phrases.repos(line, self._declared.folder) or line.find(phrases.HUB_URL)]
        for line in (named or lines)[:1]:
            read_base(self._pair(line)[1], self._declared)
        for line in lines:
            self._declared.state("base revision", line.find(phrases.REVISION))

    def _read_as_source(self, section: _Section, context: Context) -> bool:
        """A section whose heading names one source, and whose body describes it."""
        heading, pairs = section.headings[0], [self._pair(line) for line in self._lines(section.blocks)]
        if any(block.type == "table" for block in section.blocks):
            return False
        meanings = [meaning_of(key) for key, _ in pairs if key]
        has_fields = len(_SOURCE_FIELDS.intersection(meanings)) > 1 and len(set(meanings)) == len(meanings)
        if has_fields and "name" in meanings and ABOUT_DATA.fullmatch(heading.value):
            add_entry(Entry(None, pairs, (heading, *context)), self._declared)
            return True
        is_named = (
            phrases.repos(heading, self._declared.folder) or heading.find(phrases.FILE) or phrases.counts(heading)
        )
        if has_fields or is_named:
            add_entry(Entry(heading, pairs, context), self._declared)
        return bool(has_fields or is_named)

    def _read_blocks(self, blocks: list[SyntaxTreeNode], context: Context, *, in_sources: bool) -> None:
        lead: Context = ()
        for block in blocks:
            is_led = bool(lead and (lead[0].find(TRAINING) or lead[0].find(ABOUT_DATA)))
            if block.type == "table":
                self._read_table(block, (*lead, *context), in_sources=in_sources or is_led)
            elif block.type in ("fence", "code_block") and not is_general(self._file):
                self._read_columns(block, (*lead, *context))
            elif block.type in ("bullet_list", "ordered_list"):
                for item in block.children:
                    self._read_item(item, (*lead, *context), in_sources=in_sources or is_led)
            lead = ()
            if block.type == "paragraph" and not (in_sources and self._read_stanza(self._text(block), context)):
                for line in self._lines([block]):
                    self._read_paragraph(line, context, in_sources=in_sources)
                text = self._plain(block)
                if text.value.endswith(":"):
                    lead = tuple(text.split(re.compile(r"\.\s"))[-1:])

    def _read_columns(self, block: SyntaxTreeNode, context: Context) -> None:
        """A table laid out with spaces: a name, a count and perhaps a remark on each line."""
        first = (block.map[0] if block.map else 0) + 1 + (block.type == "fence")
        text = Text(block.content[:4000], self._file, first)
        for row in _COLUMNS.finditer(text.value):
            name, count, remark = (text.part(*row.span(group)) for group in (1, 2, 3))
            if not read_overall(name.value, count, self._declared):
                add_entry(Entry(name, [("rows", count), ("", remark)], context), self._declared)

    def _read_stanza(self, text: Text, context: Context) -> bool:
        """A line that names a source, above `key: value` lines that describe it."""
        head, *lines = [text.part(*line.span()) for line in re.finditer(".+", text.value[:4000])] or [text]
        pairs = [self._pair(line) for line in lines]
        if len(_SOURCE_FIELDS.intersection(meaning_of(key) for key, _ in pairs)) < 2 or self._pair(head)[0]:
            return False
        add_entry(Entry(head.without(_NUMBERING).part(0), pairs, context), self._declared)
        return True

    def _read_paragraph(self, text: Text, context: Context, *, in_sources: bool) -> None:
        label, rest = prose.labelled(text)
        if label and read_overall(label.value, rest.split(re.compile(r"\.\s"))[0] if rest else rest, self._declared):
            text = next(iter(rest.split(re.compile(r"(?s)^.{0,4000}?(?:\.\s|$)"))), rest.saying(""))
        if in_sources:
            prose.read_passage(text, context, self._declared)
            return
        for sentence in text.part(0, 4000).split(re.compile(r"\.\s")):
            if sentence.find(_ABOUT_TRAINING):
                prose.read_passage(sentence, (), self._declared)

    def _read_item(self, item: SyntaxTreeNode, context: Context, *, in_sources: bool) -> None:
        if not item.children or item.children[0].type != "paragraph":
            return
        text, below = self._text(item.children[0]), item.children[1:]
        details = [self._pair(line) for line in self._lines(below)]
        label, rest = prose.labelled(text.part(0, 4000))
        if read_artifact(Entry(label, [("", rest), *details], context), self._declared):
            return
        folder = self._declared.folder
        lists_sources = any(
            not key and (phrases.repos(line, folder) or phrases.data_sets(line) or phrases.counts(line))
            for key, line in details
        )
        is_described = phrases.repos(text, folder) or phrases.counts(text) or any(key for key, _ in details)
        if label and read_overall(label.value, rest, self._declared):
            self._read_blocks(below, context, in_sources=in_sources)
        elif details and lists_sources and not is_described:
            self._read_blocks(below, (label or rest, *context), in_sources=in_sources)
        elif in_sources or (label and label.find(ABOUT_DATA)):
            prose.read_item(text, context, self._declared, details)
        else:
            self._read_paragraph(text, context, in_sources=False)

    def _read_table(self, table: SyntaxTreeNode, context: Context, *, in_sources: bool) -> None:
        header, *rows = [
            [self._plain(cell) for cell in row.children] for part in table.children for row in part.children
        ]
        meanings = [meaning_of(cell.value) for cell in header]
        has_scores = any(cell.find(_SCORES) for cell in header)
        if is_general(self._file):
            has_scores |= any(cell.find(_COMPARISON) for cell in header[1:])
        labels = {words(row[0].value) for row in rows}
        if {"train", "test"} <= labels and "path" not in meanings:
            # The sizes of one data set's splits.
            return
        is_denied = any(text.find(NOT_USED) or text.find(NEVER_ACQUIRED) for text in context)
        for row in rows:
            if header[0].value in ("#", "No", "No.", "") and row[0].value.isdigit():
                row[0] = row[0].saying("")
            pairs = [
                (key.value if meaning else "", cell) for key, meaning, cell in zip(header, meanings, row, strict=True)
            ]
            first = next((position for position, cell in enumerate(row) if cell), 0)
            rest = [cell for key, cell in pairs[first + 1 :] if meaning_of(key) in ("rows", "total") or len(row) == 2]
            if read_overall(row[first].value, rest[0] if rest else row[-1], self._declared):
                for key, cell in pairs:
                    if meaning_of(key) == "path" and meaning_of(row[first].value) == "total":
                        read_training_file(cell, self._declared)
            elif not read_artifact(Entry(None, pairs, context), self._declared) and in_sources and not has_scores:
                is_label = "name" not in meanings or meanings[first] == "name"
                entry = Entry(row[first] if is_label else None, pairs[first + 1 :] if is_label else pairs, context)
                if is_denied or _SOURCE_FIELDS.intersection(meanings):
                    add_entry(entry, self._declared)
                else:
                    prose.add_if_described(entry, self._declared)
