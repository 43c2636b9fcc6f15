"""Logs, prose, and anything that could not be parsed: searched line by line, in bounded memory."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from provenance.evidence.ledger import CITATIONS, Finding
from provenance.evidence.lines import Block, Segments, blocks
from provenance.evidence.place import FileSearch, Place
from provenance.evidence.shell.script import Shell
from provenance.evidence.shell.syntax import group_end
from provenance.evidence.targets import is_model_api, locate
from provenance.evidence.traces import FAILURE, SUCCESS, TRACE_WORDS, note_traces
from provenance.files.text import decode

# RE2 syntax. Past the first few thousand commands of a file, only those that hold one of these are parsed.
COMMAND_WORDS = (
    r"curl|wget|aria2c|axel|gdown|\b(?:hf|gh|git|scp|rsync|aws|gsutil|gcloud|s5cmd|s3cmd|rclone|azcopy|cp|mv|ln|tar)\b"
    r"|huggingface|modelscope|kaggle|install|\badd\b|://|load|pretrained|push_to|vllm|ollama|lm[-_]eval|unzip|gunzip"
    r"|--[a-z_-]*(?:data|model|train|input)|open\(|read_|\.(?:jsonl|parquet|csv)\b"
    r"|(?:print|\b)env\b|environ\b|_(?:key|token|secret)\b|login|(?:keys?|token) create|export -p"
)
THOROUGH_COMMANDS = 20_000
_REMEMBERED = 100_000

_STAMP = r"(?:\[[^\]]{1,60}\] *|\d{4}-\d\d-\d\d[T ][\d:.,]+Z? +(?:- +)?|INFO:? +(?:- +)?){0,3}"
_PROMPT = (
    r"(?:\++ |(?:\([\w.-]+\) )?(?:[\w.-]+@[\w.-]+[: ][^$#]{0,200}[$#]|\$) |(?:#\d+ \[[^\]]*\] |Step \d+/\d+ : )RUN "
    r"|(?:[Rr]unning|[Ee]xecuting|RUN|CMD|[Cc]md|[Cc]ommand)(?: command)?: +)"
)
_BARE = (
    r"(?:(?:curl|wget|aria2c|gdown) +(?:-|['\x22]?https?://)|git +(?:clone|push|checkout) |(?:hf|huggingface-cli) +"
    r"(?:download|upload) |(?:uv +)?pip3? +(?:install|download) |aws +s3 |gsutil |kaggle +\w+ +download "
    r"|(?:python[\d.]*|torchrun|deepspeed|accelerate +launch) +(?:-|\S+\.py ))"
)
_ECHOED = re.compile(rf"{_STAMP}(?:{_PROMPT}|(?={_BARE}))")
_ECHOED_WORDS = rf"^{_STAMP}(?:{_PROMPT}|{_BARE})"
_CALL = r"(?:load_dataset|snapshot_download|hf_hub_download|from_pretrained|urlretrieve|push_to_hub)\("
_TOOL = r"(?:\b|\\n)(?:curl|wget|git clone|hf download|huggingface-cli download) "

_FOREIGN_COMMENT = re.compile(r"(?:^|(?<=\s))(?://|#|/?\*[ *]|-- ).*", re.M)
_FOREIGN_MESSAGE = re.compile(
    r"""(?:console\.\w+|print\w*!?|puts|message|Error|help)\W{1,4}["'`][^"'`$]*["'`]\W*$""", re.I
)
_FOREIGN_FETCH = re.compile(
    r"""\b(?:fetch|get|download[\w.]{0,20}|read[._]\w{1,9})\(\s*["'`](https?://[^\s"'`]+)""", re.I
)


def _note_mentions(search: FileSearch, block: Block) -> None:
    wanted = [pattern for pattern in search.ledger.patterns if search.may_cite(pattern, is_use=False)]
    text = decode(block.data) if wanted else ""
    for pattern in wanted:
        for line, quote in pattern.lines_in(text):
            search.mention(pattern, block.line + line - 1, quote)
            if not search.may_cite(pattern, is_use=False):
                break


def read_foreign_code(search: FileSearch) -> None:
    """A language that is not parsed. Outside its comments, a pattern is a use and a fetch of a URL a download."""
    search.note_unparsed("only Python and shell are parsed")
    for block in blocks(search.file):
        code = _FOREIGN_COMMENT.sub("", decode(block.data))
        place = _line_place(search, code, block.line)
        for pattern in search.ledger.patterns:
            for line, text in pattern.lines_in(code):
                if not _FOREIGN_MESSAGE.search(text):
                    place.cite_use(pattern, line)
        for line, text in enumerate(place.lines, 1):
            for url in _FOREIGN_FETCH.findall(text[:2000]):
                place.keep(place.at(line).transfer(None if is_model_api(url) else locate(url)))
    read_log(search, is_code=True)


def read_prose(search: FileSearch) -> None:
    """Search a document for mentions of forbidden patterns."""
    for block in blocks(search.file):
        _note_mentions(search, block)


class Repeats:
    """Counts texts, so that one which has been cited enough is not parsed again."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}

    def is_exhausted(self, text: str) -> bool:
        """Count the text, and return whether parsing it again could add no citation."""
        if len(self._counts) > _REMEMBERED:
            self._counts.clear()
        key = hash(text)
        self._counts[key] = self._counts.get(key, 0) + 1
        # With a variable in it, or after another clone, the same text can mean something else.
        return self._counts[key] > CITATIONS and not re.search(r"\$|checkout|^cd ", text)

    def has(self, text: str) -> bool:
        """Whether the text has been counted."""
        return hash(text) in self._counts

    def forget(self, text: str) -> None:
        """Drop the text's count, so that a retry after a failure is parsed."""
        self._counts.pop(hash(text), None)


def mark_failures(findings: list[Finding], output: str) -> None:
    """Only where the output leaves no doubt about which transfer failed."""
    transfers = [finding for finding in findings if hasattr(finding.fact, "failed")]
    if not transfers or not FAILURE.search(output):
        return
    errors = "\n".join(line for line in output.split("\n") if FAILURE.search(line))
    targets = {finding: getattr(finding.fact, "target", None) for finding in transfers}
    for finding, target in targets.items():
        is_alone = len(set(targets.values())) == 1
        if not SUCCESS.search(output) and (is_alone or (target and target in errors)):
            finding.change(failed=True)


def _line_place(search: FileSearch, text: str, line: int) -> Place:
    return replace(search.whole(text), name="", file_line=lambda at: line + at - 1, depth=1)


class _Log:
    def __init__(self, search: FileSearch, is_code: bool) -> None:
        self.search = search
        self.is_code = is_code
        self.shell = Shell()
        self.repeats = Repeats()
        self.commands = 0

    def read(self, block: Block) -> None:
        batch = Segments.of_block(block)
        self._commands(batch)
        for line, text in batch.where(batch.matching(TRACE_WORDS)).lines():
            if re.search(r"s--|___|://", text) and not self.repeats.is_exhausted(text):
                note_traces(_line_place(self.search, text, line).at(1), text)
        if self.is_code:
            for line, text in batch.where(batch.matching(f"{_CALL}|{_TOOL}")).lines():
                self._fragments(line, text)
        _note_mentions(self.search, block)

    def _commands(self, batch: Segments) -> None:
        mask = batch.matching(_ECHOED_WORDS)
        positions, echoed = np.flatnonzero(mask), batch.where(mask)
        texts = echoed.decoded()
        self.commands += len(texts)
        chosen: Iterable[int] = range(len(texts))
        if self.commands > THOROUGH_COMMANDS:
            wanted = set(np.flatnonzero(echoed.matching(COMMAND_WORDS)).tolist())
            for pattern in self.search.ledger.patterns:
                if self.search.may_cite(pattern, is_use=True):
                    wanted.update(line - 1 for line, _ in pattern.lines_in("\n".join(texts)))
            chosen = sorted(wanted)
        for at in chosen:
            if (prompt := _ECHOED.match(texts[at])) and not self.repeats.is_exhausted(texts[at][prompt.end() :]):
                self._command(batch, int(positions[at]), texts[at][prompt.end() :])

    def _command(self, batch: Segments, position: int, first: str) -> None:
        def following(count: int) -> list[str]:
            rest = batch.texts.slice(position + 1, count).to_pylist()
            return [decode(text).rstrip("\r\n") for text in rest]

        lines = [first]
        for text in following(200) if first.endswith("\\") else ():
            if text and lines[-1].endswith("\\"):
                lines.append(text.removeprefix("> "))
        found: list[Finding] = []
        place = _line_place(self.search, "\n".join(lines), int(batch.numbers[position]))
        self.shell.run(replace(place, keep=found.extend))
        if found:
            output = itertools.takewhile(lambda text: not _ECHOED.match(text), following(30)[len(lines) - 1 :])
            mark_failures(found, "\n".join(output))
        if any(finding.has_failed for finding in found):
            self.repeats.forget(first)
        place.keep(found)

    def _fragments(self, line: int, text: str) -> None:
        """Calls and commands in text of unknown structure, which may be inside JSON strings."""
        for piece in text.replace('\\"', '"').split("\\n"):
            found = re.search(rf"({_CALL})|{_TOOL}", piece)
            if found and not re.search(r"#|(?<!:)//|\b(?:echo|grep|rg|print)\b", piece[: found.start()]):
                code = piece[found.start() :][:2000]
                code = re.sub(r'"\s*(?:[}\]]|,\s*"\w+"\s*:).*', "", code) if not found[1] else _call_only(code)
                # A command that was a string in code ends with that string.
                quote = piece[found.start() - 1 : found.start()]
                code = code.partition(quote)[0] if not found[1] and quote in ("'", '"', "`") else code
                if not self.repeats.is_exhausted(code):
                    _line_place(self.search, code, line).read_as("python" if found[1] else "shell")


def _call_only(code: str) -> str:
    return code[: group_end(code, code.index("("))]


def read_log(search: FileSearch, *, is_code: bool = False, only: Iterable[Block] | None = None) -> None:
    """`is_code` is for code or a transcript that could not be parsed, where a call counts wherever it stands."""
    log = _Log(search, is_code)
    for block in blocks(search.file) if only is None else only:
        log.read(block)
