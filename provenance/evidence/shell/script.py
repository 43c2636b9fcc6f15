"""Following a script: variables, loops, functions, pipes, and code handed to another interpreter."""

import itertools
import re
from collections import ChainMap
from dataclasses import dataclass, field, replace

from provenance.evidence.kinds import kind_of_text
from provenance.evidence.ledger import Finding
from provenance.evidence.place import EMBEDDING, Place
from provenance.evidence.shell.arguments import after_options
from provenance.evidence.shell.git import Repositories
from provenance.evidence.shell.programs import ASSIGNMENT, launched, unwrapped
from provenance.evidence.shell.syntax import Command, parse
from provenance.evidence.shell.tools import TOOLS
from provenance.evidence.shell.words import WORDS, Expander
from provenance.evidence.targets import FETCHED, HOLE

# Commands followed for one text beyond those that it spells out.
STEPS = 50_000
_CHOICES = 32
_KEYWORDS = {"if", "then", "else", "elif", "do", "while", "until", "!", "{"}
_DECLARES = {"export", "local", "readonly", "declare", "typeset"}
_SHELLS = {"bash", "sh", "zsh", "dash", "ksh", "su"}
_PRINTS = {"echo", "printf"}
_SEARCHES = {"grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack", "sed", "awk", "jq"}
# Their arguments are text to show or look for, and nothing that they act on.
_TALKS = _PRINTS | _SEARCHES | {"man", "which", "type", "help", "whatis", ":", "find", "logger", "unset"}
_FILTERS = {"cat", "zcat", "head", "tail", "shuf", "sort", "uniq", "cut", "paste"} | _SEARCHES
_VARIABLE = re.compile(r"(?<!\\)\$\{?(\w+)")
_SINGLE_QUOTED = re.compile(r"""("(?:[^"\\]|\\.)*+")|'[^']*+'""", re.S)


@dataclass
class _Pipe:
    """What the commands of a pipeline have done so far."""

    findings: list[Finding] = field(default_factory=list)
    inputs: list[Finding] = field(default_factory=list)
    used: list[str] = field(default_factory=list)
    text: Place | None = None
    line: int | None = None


class Shell:
    """The state that lasts from one command to the next."""

    def __init__(self) -> None:
        self.variables: dict[str, list[str]] = {}
        # Earlier values of a variable that a branch may or may not have replaced.
        self._earlier: dict[str, list[list[str]]] = {}
        self._functions: dict[str, tuple[Place, list[Command]]] = {}
        self._called: set[str] = set()
        self._running: list[str] = []
        self._repositories = Repositories()
        self._folder = ""
        self._branches = self._steps = 0

    def run(self, place: Place) -> None:
        self._steps = self._branches = 0
        self._text(place)
        for name in [name for name in self._functions if name not in self._called]:
            self._call(name, None)

    def _text(self, place: Place) -> None:
        if place.depth > EMBEDDING:
            place.search.note_unparsed(f"it has code embedded more than {EMBEDDING} levels deep")
            return
        commands, problem = parse(place.text)
        if problem and not place.depth:
            place.search.note_unparsed(problem)
        self._block(place, commands)

    def _may_repeat(self, place: Place, cost: int) -> bool:
        self._steps += cost
        if self._steps > STEPS:
            place.search.note_unparsed(f"its loops and functions run more than {STEPS:,} commands")
        return self._steps <= STEPS

    def _block(self, place: Place, commands: list[Command]) -> None:
        position, pipe = 0, _Pipe()
        while position < len(commands):
            command = commands[position]
            position += 1
            self._branches += sum(word in ("if", "case") for word in command.words[:2])
            words = _without_keywords(command.words)
            if words[:1] in (["fi"], ["esac"]):
                self._branches = max(0, self._branches - 1)
            if words[:1] == ["for"] and len(words) > 2:
                end = _closing(commands, position, "do", "done")
                self._loop(place, replace(command, words=words), commands[position:end])
                position = end
            elif name := _defined(words, command, commands[position : position + 1]):
                inline = [replace(command, words=words[2:])] if words[2:3] == ["{"] else []
                end = _closing(commands, position, "{", "}", len(inline))
                self._functions[name] = place, inline + commands[position:end]
                self._called.discard(name)
                position = end
            else:
                pipe.line = pipe.line or command.line
                for variables in self._choices(place, command):
                    self._simple(place, replace(command, words=words), self._expander(place, command, variables), pipe)
                if command.end not in ("|", "|&") or position == len(commands):
                    place.note_use(" | ".join(pipe.used), pipe.line, command.last)
                    for finding in pipe.findings:
                        place.keep(finding)
                    pipe = _Pipe()

    def _choices(self, place: Place, command: Command) -> list[dict[str, list[str]]]:
        named = dict.fromkeys(_VARIABLE.findall(" ".join(command.words))) if self._earlier else {}
        names = [name for name in named if name in self._earlier]
        if not names or not self._may_repeat(place, _CHOICES):
            return [{}]
        values = itertools.product(*([*self._earlier[name], self.variables[name]] for name in names))
        return [dict(zip(names, choice, strict=True)) for choice in itertools.islice(values, _CHOICES)]

    def _expander(self, place: Place, command: Command, chosen: dict[str, list[str]]) -> Expander:
        def substitute(text: str) -> str:
            found: list[Finding] = []
            folder = self._folder
            self._text(replace(place.inner(text, command.line), keep=found.append))
            self._folder = folder
            for finding in found:
                place.keep(finding)
            return FETCHED if found and re.match(r"\s*(?:hf|huggingface-cli) ", text) else HOLE

        return Expander(ChainMap(chosen, self.variables), substitute)

    def _loop(self, place: Place, head: Command, body: list[Command]) -> None:
        expander = self._expander(place, head, {})
        values = [value for word in head.words[3:] for value in expander.fields(word)] or [HOLE]
        for turn, value in enumerate(values):
            if turn and not self._may_repeat(place, len(body)):
                break
            self.variables[head.words[1]] = [value]
            self._earlier.pop(head.words[1], None)
            self._block(place, body)

    def _call(self, name: str, arguments: list[str] | None) -> None:
        place, body = self._functions[name]
        self._called.add(name)
        outer = {key: self.variables.pop(key) for key in ("@", *"123456789") if key in self.variables}
        if arguments is not None:
            self.variables |= {"@": arguments} | {str(at): [word] for at, word in enumerate(arguments[:9], 1)}
        self._running.append(name)
        self._block(place, body)
        self._running.pop()
        for key in ("@", *"123456789"):
            self.variables.pop(key, None)
        self.variables |= outer

    def _assign(self, word: str, expander: Expander, keeps_earlier: bool) -> str:
        found = ASSIGNMENT.fullmatch(word)
        if not found:
            return word
        name, appends, text = found.groups()
        if text.startswith("("):
            words = [word for command in parse(text[1:-1])[0] for word in command.words]
            value = self.variables.get(name, []) * bool(appends) + [
                at for word in words for at in expander.fields(word)
            ]
        else:
            value = [expander.text(f"${{{name}}}" * bool(appends) + text)]
        before = self.variables.get(name)
        if keeps_earlier and before and before != value and not appends:
            self._earlier[name] = [*self._earlier.get(name, [])[-_CHOICES:], before]
        elif not keeps_earlier:
            self._earlier.pop(name, None)
        self.variables[name] = value[: 10 * WORDS]
        shown = " ".join(value)
        return f"{name}={'' if ' ' in shown else shown}"

    def _simple(self, place: Place, command: Command, expander: Expander, pipe: _Pipe) -> None:
        typed = command.words
        if place.search.ledger.patterns:
            live = _SINGLE_QUOTED.sub(lambda found: found[1] or "", " ".join(typed))
            live += command.heredoc.text if command.heredoc and command.heredoc.expands else ""
            place.note_use("\n".join(f"${name}" for name in _VARIABLE.findall(live)), command.line, command.last)
        if typed and (typed[0] in _DECLARES or all(map(ASSIGNMENT.match, typed))):
            is_optional = self._branches > 0 or any(
                name in self._earlier for name in _VARIABLE.findall(" ".join(typed))
            )
            pipe.used.append(" ".join(self._assign(word, expander, is_optional) for word in typed))
            return
        expanded = [value for word in typed for value in expander.fields(word)]
        words = unwrapped(expanded) or [""]
        redirects = [(sign, expander.text(word)) for sign, word in command.redirects]
        if heredoc := command.heredoc:
            body = expander.heredoc(heredoc.text) if heredoc.expands else heredoc.text
            pipe.text = place.inner(body, heredoc.line, in_place=True)
        for text in (text for sign, text in redirects if sign == "<<<"):
            pipe.text = place.inner(text, command.line)
        if not {"--help", "--version"}.isdisjoint(words) or words[1:] == ["-h"] or words[1:2] == ["help"]:
            return
        acted_on = self._program(place, command, words, pipe)
        prefix = expanded[: max(0, len(expanded) - len(words))]
        pipe.used.append(" ".join([*prefix, *acted_on, *(f"{sign} {to}" for sign, to in redirects if sign != "<<<")]))
        outputs = [path for sign, path in redirects if sign.startswith(">")]
        outputs += after_options(words[1:], "") if words[0] == "tee" else []
        site = place.at(command.line, command.last)
        pipe.inputs += [finding for sign, path in redirects if sign == "<" for finding in site.read(path)]
        for path in outputs:
            _write(pipe, path)

    def _program(self, place: Place, command: Command, words: list[str], pipe: _Pipe) -> list[str]:
        """Returns the words that the program acts on: no prose, search pattern or code that is read by itself."""
        name, rest, site = words[0], words[1:], place.at(command.line, command.last)
        if name in self._functions and name not in self._running:
            if self._may_repeat(place, len(self._functions[name][1])):
                self._call(name, rest)
            return words[:1]
        if name in _FILTERS:
            paths = [word for word in after_options(rest, "-n -c -k -f -d")[name in _SEARCHES :] if "." in word]
            pipe.inputs += [finding for path in paths if not path.startswith("-") for finding in site.read(path)]
            return [name, *paths] if name in _SEARCHES else words
        if name in _PRINTS:
            pipe.text = place.inner(" ".join(after_options(rest, "")).replace("\\n", "\n"), command.line)
        if name in _TALKS or (name == "git" and not {"commit", "grep", "log", "tag"}.isdisjoint(rest[:3])):
            return words[: 1 + (name == "git")]
        if (code := _embedded(words)) is not None:
            is_typed = code.count("\n") == command.last - command.line
            inner = place.inner(code, command.line, in_place=is_typed) if code else pipe.text
            if inner and name in ("python", HOLE):
                inner.read_as("python")
            elif inner:
                self._text(inner)
            return [word for word in words if word != code] if name != "ssh" else words[:1]
        if name in ("cd", "pushd", "popd"):
            self._folder = "".join(rest[-1:]) or "~"
        elif name == "read":
            self.variables |= {word: [HOLE] for word in rest}
        elif name == "git":
            pipe.findings += self._repositories.run(site, rest, self._folder)
        elif name == "gh":
            pipe.findings += self._repositories.remember(TOOLS[name](site, rest))
        else:
            pipe.findings += TOOLS[name](site, rest) if name in TOOLS else launched(site, words)
        return words


def _write(pipe: _Pipe, path: str) -> None:
    if path.startswith("/dev/"):
        return
    if pipe.text:
        replace(pipe.text, name=path).read_as(kind_of_text(path, pipe.text.text[:4096]))
    pipe.findings += pipe.inputs
    pipe.inputs = []
    if not path.endswith((".log", ".out")):
        for finding in pipe.findings:
            finding.write_to(path)
            if getattr(finding.fact, "destination", "") is None and finding.fact.written_to:
                finding.change(destination=finding.fact.written_to[-1])


def _embedded(words: list[str]) -> str | None:
    """The code that an interpreter is given: empty if it comes on standard input, None if this runs none."""
    name, rest = words[0], words[1:]
    if name == "eval":
        return " ".join(rest)
    if name == "ssh":
        return " ".join(after_options(rest, "-i -p -o -l -F -J -L -R -D")[1:]).removeprefix("bash -s")
    if name in ("tmux", "screen", "sbatch"):
        return next((word.removeprefix("--wrap=") for word in rest if " " in word), None)
    if name not in _SHELLS and name not in ("python", HOLE):
        return None
    operands = after_options(rest, "-o -W -X")
    options = rest[: len(rest) - len(operands)]
    if any(re.fullmatch(r"-[a-zA-Z]{0,4}c", option) for option in options):
        return "".join(operands[:1])
    return "" if "-" in options or "-s" in options or not operands else None


def _without_keywords(words: list[str]) -> list[str]:
    return list(itertools.dropwhile(_KEYWORDS.__contains__, words))


def _defined(words: list[str], command: Command, following: list[Command]) -> str | None:
    if len(words) > 1 and words[0] == "function":
        return words[1]
    is_header = len(words) == 1 and command.end == "(" and following and not following[0].words
    return words[0] if is_header else None


def _closing(commands: list[Command], start: int, opener: str, closer: str, depth: int = 0) -> int:
    for position in range(start, len(commands)):
        words = commands[position].words
        depth += list(itertools.takewhile(_KEYWORDS.__contains__, words)).count(opener)
        if words[:1] == [closer] and (depth := depth - 1) <= 0:
            return position
    return len(commands)
