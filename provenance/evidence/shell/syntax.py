"""Shell text as a flat list of simple commands. Any text is accepted, in linear time."""

import re
from dataclasses import dataclass, field

_OPERATOR = re.compile(r"&&|\|\||\|&|;;|[;|&()\n]")
_REDIRECT = re.compile(r"(\d?|&)(<<<|<<-?|>>|>&|<&|>\||>|<)(?!\()")
_PLAIN = re.compile(r"""[^\s;|&()<>'"`\\$]+""")
_SPACE = re.compile(r"(?:[^\S\n]|\\\r?\n)+")
_SPECIAL = re.compile(r"""[\\'"`(){}$]""")
_ARRAY_START = re.compile(r"\w+\+?=")
_CLOSERS = {"(": ")", "{": "}", '"': '"', "`": "`"}


@dataclass
class Heredoc:
    text: str
    line: int
    expands: bool


@dataclass
class Command:
    """Words are as typed, quotes included. `end` is the operator that follows."""

    line: int
    last: int
    words: list[str] = field(default_factory=list)
    redirects: list[tuple[str, str]] = field(default_factory=list)
    heredoc: Heredoc | None = None
    end: str = "\n"


def group_end(text: str, start: int) -> int:
    """The position after the quote or bracket that closes the one at `start`; past the text's end if none does."""
    if text[start] == "'":
        return text.find("'", start + 1) + 1 or len(text) + 1
    closers, position = [_CLOSERS[text[start]]], start + 1
    while closers and (found := _SPECIAL.search(text, position)):
        character, position = found[0], found.end()
        if character == "\\":
            position += 1
        elif character == closers[-1]:
            closers.pop()
        elif character == "$" and text[position : position + 1] in ("(", "{"):
            closers.append(_CLOSERS[text[position]])
            position += 1
        elif character in '"`' or (character == "(" and closers[-1] == ")"):
            closers.append(_CLOSERS[character])
        elif character == "'" and closers[-1] == ")":
            position = text.find("'", position) + 1 or len(text)
    return len(text) + 1 if closers else position


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.line = 1
        self.commands: list[Command] = []
        self.problem: str | None = None
        self._current = Command(1, 1)
        self._heredocs: list[tuple[Command, str]] = []
        self._unclosed = 0

    def parse(self) -> None:
        text = self.text
        while self.position < len(text):
            if found := _SPACE.match(text, self.position):
                self._advance(found.end())
            elif text[self.position] == "#":
                self._advance(self._line_end(self.position))
            elif found := _REDIRECT.match(text, self.position):
                self._redirect(found)
            elif found := _OPERATOR.match(text, self.position):
                self._finish(found[0])
                self._advance(found.end())
                if found[0] == "\n":
                    self._read_heredocs()
            else:
                if not self._current.words:
                    self._current.line = self.line
                self._current.words.append(self._word())
        self._finish("\n")

    def _line_end(self, start: int) -> int:
        end = self.text.find("\n", start)
        return len(self.text) if end < 0 else end

    def _advance(self, end: int) -> str:
        passed = self.text[self.position : end]
        self.line += passed.count("\n")
        self.position = end
        return passed

    def _finish(self, end: str) -> None:
        command = self._current
        command.end, command.last = end, self.line
        if command.words or command.redirects or command.heredoc or end == ")":
            self.commands.append(command)
        self._current = Command(self.line, self.line)

    def _group(self, start: int) -> int:
        """An unclosed quote is taken as a plain character, so that it hides nothing after it."""
        # Each failed search costs the rest of the text, so after a few only the line is searched.
        if self._unclosed < 8:
            end = group_end(self.text, start)
            if end <= len(self.text):
                return end
            self._unclosed += 1
            self.problem = self.problem or f"a quote or bracket on line {self.line} is never closed"
            return start + 1
        rest = self.text[start : start + 500].partition("\n")[0]
        end = group_end(rest, 0)
        return start + (end if end <= len(rest) else 1)

    def _word(self) -> str:
        text, end = self.text, self.position
        while end < len(text):
            character = text[end]
            if found := _PLAIN.match(text, end):
                end = found.end()
            elif character == "\\":
                end += 2
            elif character in "'\"`" or (character == "(" and _ARRAY_START.fullmatch(text, self.position, end)):
                end = self._group(end)
            elif text[end : end + 2] in ("$(", "${", "<(", ">("):
                end = self._group(end + 1)
            elif character == "$":
                end += 1
            else:
                break
        return self._advance(min(end, len(text)))

    def _redirect(self, found: re.Match[str]) -> None:
        self._advance(found.end())
        if space := _SPACE.match(self.text, self.position):
            self._advance(space.end())
        word = self._word()
        if found[2] in ("<<", "<<-"):
            # `$((1 << 4))` never gets here, but `((1 << 4))` does.
            if not word.isdigit():
                self._current.heredoc = Heredoc("", self.line, not re.search(r"""['"\\]""", word))
                self._heredocs.append((self._current, re.sub(r"""['"\\]""", "", word)))
        elif found[1] != "2" and "&" not in found[2]:
            self._current.redirects.append((found[2], word))

    def _read_heredocs(self) -> None:
        for command, delimiter in self._heredocs:
            line, body = self.line, []
            while self.position < len(self.text):
                text = self._advance(self._line_end(self.position) + 1)
                if text.strip() == delimiter:
                    break
                body.append(text)
            else:
                self.problem = self.problem or f"the heredoc on line {command.line} is never closed"
            assert command.heredoc is not None
            command.heredoc.text, command.heredoc.line = "".join(body), line
        self._heredocs.clear()


def parse(text: str) -> tuple[list[Command], str | None]:
    """The commands, and what is wrong with the text if anything is."""
    parser = _Parser(text)
    parser.parse()
    return parser.commands, parser.problem
