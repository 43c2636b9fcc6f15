"""Following a script: variables, loops, functions, pipes, and code handed to another interpreter."""

import itertools
import re
from collections import ChainMap
from dataclasses import dataclass, field, replace

from provenance.evidence.kinds import kind_of_text
from provenance.evidence.launch import Launch
from provenance.evidence.ledger import Finding
from provenance.evidence.place import Place
from provenance.evidence.shell.arguments import after_options
from provenance.evidence.shell.git import Repositories
from provenance.evidence.shell.launches import Surroundings, launched
from provenance.evidence.shell.outside import note_dump, note_keys, outside_calls
from provenance.evidence.shell.programs import ASSIGNMENT, FILTERS, HOUSEKEEPING, PRINTS, SEARCHES, TALKS, unwrapped
from provenance.evidence.shell.syntax import Block, Command, Statement, parse, simple_commands
from provenance.evidence.shell.tools import TOOLS
from provenance.evidence.shell.words import WORDS, Expander
from provenance.evidence.targets import FETCHED, HOLE, is_prose

# Commands followed for one text beyond those that it spells out.
_STEPS = 50_000
# Combinations of values tried for one command whose variables were set in branches.
_CHOICES = 32
_POSITIONAL = ("@", *"123456789")
_DECLARES = {"export", "local", "readonly", "declare", "typeset"}
_SHELLS = {"bash", "sh", "zsh", "dash", "ksh", "su"}
_VARIABLE = re.compile(r"(?<!\\)\$\{?(\w+)")
_RUNS_VARIABLE = re.compile(r'(?:^|[;&|(]|\b(?:then|do|eval) )[ \t]*"?[\w-]*\$', re.M)
_SINGLE_QUOTED = re.compile(r"""("(?:[^"\\]|\\.)*+")|'[^']*+'""", re.S)


@dataclass
class _Pipe:
    """What the commands of a pipeline have done so far."""

    findings: list[Finding] = field(default_factory=list)
    inputs: list[Finding] = field(default_factory=list)
    upstream: list[Finding] = field(default_factory=list)
    """What the command at hand is fed. It is followed once for each value of its variables, and never feeds itself."""
    used: list[str] = field(default_factory=list)
    text: Place | None = None
    commands: list[Command] = field(default_factory=list)


class Shell:
    """The state that lasts from one command to the next."""

    def __init__(self, launch: Launch | None = None) -> None:
        self.variables: dict[str, list[str]] = {}
        self._exported: set[str] = set()
        self._exports_all = self._has_launched = False
        # Earlier values of a variable that a branch may or may not have replaced.
        self._earlier: dict[str, list[list[str]]] = {}
        self._functions: dict[str, tuple[Place, Block]] = {}
        self._uncalled: dict[Block, Place] = {}
        self._running: list[str] = []
        self._repositories = Repositories()
        self._folder = ""
        self._branches = self._steps = 0
        if launch and launch.evidence.line:
            self._folder, self._exported = launch.folder, set(launch.environment)
            self.variables = {name: [value] for name, value in launch.environment.items()}
            self.variables |= _positional(list(launch.arguments))

    def run(self, place: Place) -> None:
        """Search the place's text, and then the functions in it that nothing calls."""
        self._steps = self._branches = 0
        self._text(place)
        while self._uncalled:
            for function in list(self._uncalled):
                if function in self._uncalled:
                    variables = dict(self.variables)
                    home = self._uncalled[function]
                    self._call(home.unreached() if self._is_dead(home, function) else home, function, None)
                    self.variables = variables
                    self._earlier = {name: values for name, values in self._earlier.items() if name in variables}

    def _is_dead(self, place: Place, function: Block) -> bool:
        """Whether a script that launches something has no way to call this function of its own."""
        is_named = len(re.findall(rf"(?<![\w.-]){re.escape(function.head.words[0])}(?![\w.-])", place.text)) > 1
        return self._has_launched and not (place.depth or is_named or _RUNS_VARIABLE.search(place.text))

    def _text(self, place: Place) -> None:
        if not place.may_descend():
            return
        statements, problem = parse(place.text)
        if problem and not place.depth:
            place.search.note_unparsed(problem)
        self._statements(place, statements)

    def _may_repeat(self, place: Place, cost: int) -> bool:
        self._steps += cost
        if self._steps > _STEPS:
            place.search.note_unparsed(f"its loops and functions run more than {_STEPS:,} commands")
        return self._steps <= _STEPS

    def _statements(self, place: Place, statements: list[Statement]) -> None:
        pipe, follows_test = _Pipe(), False
        for statement in statements:
            if isinstance(statement, Block):
                self._block(place, statement)
                continue
            pipe.commands.append(statement)
            self._branches += follows_test
            pipe.upstream = [*pipe.findings, *pipe.inputs]
            for variables in self._choices(place, statement):
                self._simple(place, statement, self._expander(place, statement, variables), pipe)
            self._branches -= follows_test
            follows_test = statement.end in ("&&", "||")
            if statement.end not in ("|", "|&"):
                _finish(place, pipe)
                pipe = _Pipe()
        _finish(place, pipe)

    def _block(self, place: Place, block: Block) -> None:
        if block.kind == "loop":
            self._loop(place, block)
        elif block.kind == "function":
            self._functions[block.head.words[0]] = place, block
            self._uncalled[block] = place
        else:
            self._branches += 1
            self._statements(place, block.body)
            self._branches -= 1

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
            self._text(replace(place.inner(text, command.line), keep=found.extend))
            self._folder = folder
            place.keep(found)
            if listed := re.fullmatch(r"\s*ls (?:-\w+ )*([\w./*-]+\*[\w./*-]*)\s*", text):
                return listed[1]
            return FETCHED if found and re.match(r"\s*(?:hf|huggingface-cli) ", text) else HOLE

        return Expander(ChainMap(chosen, self.variables), substitute)

    def _loop(self, place: Place, loop: Block) -> None:
        _, name, _, *words = loop.head.words
        expander = self._expander(place, loop.head, {})
        values = [value for word in words for value in expander.fields(word)] or [HOLE]
        for turn, value in enumerate(values):
            if turn and not self._may_repeat(place, loop.size):
                break
            self.variables[name] = [value]
            self._earlier.pop(name, None)
            self._statements(place, loop.body)

    def _call(self, place: Place, function: Block, arguments: list[str] | None) -> None:
        self._uncalled.pop(function, None)
        outer = {key: self.variables.pop(key) for key in _POSITIONAL if key in self.variables}
        if arguments is not None:
            self.variables |= _positional(arguments)
        self._running.append(function.head.words[0])
        self._statements(place, function.body)
        self._running.pop()
        for key in _POSITIONAL:
            self.variables.pop(key, None)
        self.variables |= outer

    def _assign(self, word: str, expander: Expander, keeps_earlier: bool) -> str:
        found = ASSIGNMENT.fullmatch(word)
        if not found:
            return word
        name, appends, text = found.groups()
        if text.startswith("("):
            words = [word for command in simple_commands(text[1:-1]) for word in command.words]
            items = [item for word in words for item in expander.fields(word)]
            value = self.variables.get(name, []) + items if appends else items
        else:
            value = [expander.text(f"${{{name}}}{text}" if appends else text)]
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
        site = place.at(command.line, command.last)
        note_dump(site, command)
        if place.search.ledger.patterns:
            live = _SINGLE_QUOTED.sub(lambda found: found[1] or "", " ".join(typed))
            live += command.heredoc.text if command.heredoc and command.heredoc.expands else ""
            place.note_use("\n".join(f"${name}" for name in _VARIABLE.findall(live)), command.line, command.last)
        if typed and (typed[0] in _DECLARES or all(map(ASSIGNMENT.match, typed))):
            is_optional = self._branches > 0 or any(
                name in self._earlier for name in _VARIABLE.findall(" ".join(typed))
            )
            assigned = [self._assign(word, expander, is_optional) for word in typed]
            pipe.used.append(" ".join(assigned))
            note_keys(site, command, [], assigned)
            if typed[0] == "export" or place.name.endswith(".env") or self._exports_all:
                self._exported.update(word.partition("=")[0] for word in typed)
            return
        expanded = [value for word in typed for value in expander.fields(word)]
        words = unwrapped(expanded, (pipe.text.text.split() if pipe.text else None) or [HOLE]) or [""]
        redirects = [(sign, expander.text(word)) for sign, word in command.redirects]
        if heredoc := command.heredoc:
            body = expander.heredoc(heredoc.text) if heredoc.expands else heredoc.text
            pipe.text = place.inner(body, heredoc.line, in_place=True)
        for text in (text for sign, text in redirects if sign == "<<<"):
            pipe.text = place.inner(text, command.line)
        if "--help" in words or words[-1] == "--version" or words[1:] == ["-h"] or words[1:2] == ["help"]:
            return
        keys = note_keys(site, command, words, expanded)
        pipe.findings += outside_calls(site, words, keys, pipe.text)
        redirected = [finding for sign, path in redirects if sign == "<" for finding in site.read(path)]
        pipe.inputs += redirected
        pipe.upstream += redirected
        prefix = expanded[: max(0, len(expanded) - len(words))]
        if words[0] == "cat" and len(words) == 1 and heredoc and is_prose(heredoc.text):
            pipe.inputs.append(site.literal(heredoc.text))
        acted_on = self._program(place, command, words, pipe, expanded)
        pipe.used.append(" ".join([*prefix, *acted_on, *(f"{sign} {to}" for sign, to in redirects if sign != "<<<")]))
        outputs = [path for sign, path in redirects if sign.startswith(">")]
        outputs += after_options(words[1:], "") if words[0] == "tee" else []
        for path in outputs:
            _write(pipe, path)

    def _program(self, place: Place, command: Command, words: list[str], pipe: _Pipe, typed: list[str]) -> list[str]:
        """Returns the words that the program acts on: no prose, search pattern or code that is read by itself."""
        name, rest, site = words[0], words[1:], place.at(command.line, command.last)
        if name in self._functions and name not in self._running:
            home, function = self._functions[name]
            if self._may_repeat(place, function.size):
                self._call(home, function, rest)
            return words[:1]
        if name in ("sed", "yq", "perl") and any(re.match(r"-\w*i|--in-?place", word) for word in rest):
            place.folder.edited.update(filter(None, map(place.find, rest)))
        if name in FILTERS:
            operands = after_options(rest, "-n -c -k -f -d")
            paths = [word for word in (operands[1:] if name in SEARCHES else operands) if "." in word]
            pipe.inputs += [finding for path in paths if not path.startswith("-") for finding in site.read(path)]
            return [name, *paths] if name in SEARCHES else words
        if name in PRINTS:
            pipe.text = place.inner(" ".join(after_options(rest, "")).replace("\\n", "\n"), command.line)
            pipe.inputs += [site.literal(pipe.text.text)] if is_prose(pipe.text.text) else []
        if name in TALKS or (name == "git" and not {"commit", "grep", "log", "tag"}.isdisjoint(rest[:3])):
            return words[:2] if name == "git" else words[:1]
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
        elif name == "set":
            self._exports_all |= "allexport" in rest or any(re.fullmatch(r"-\w*a\w*", word) for word in rest)
        elif name in ("source", "."):
            self._source(place, "".join(rest[:1]))
        elif name == "shift" and "@" in self.variables:
            count = int(rest[0]) if re.fullmatch(r"[0-9]", "".join(rest[:1])) else 1
            # In a loop or a branch, it cannot be told how many arguments are gone.
            self.variables |= _positional(self.variables["@"][count:]) | {
                key: [HOLE] for key in _POSITIONAL[1:] if self._branches
            }
        elif name == "read":
            self.variables |= {word: [HOLE] for word in rest}
        elif name == "git":
            pipe.findings += self._repositories.run(site, rest, self._folder)
        elif name == "gh":
            pipe.findings += self._repositories.remember(TOOLS[name](site, rest))
        elif name in TOOLS:
            pipe.findings += TOOLS[name](site, rest)
        elif name not in HOUSEKEEPING:
            program = next((word for word in typed if word.endswith(f"/{name}")), name)
            self._has_launched |= name == "python" and not self._running
            around = self._surroundings(typed[: len(typed) - len(words)], pipe)
            pipe.findings += launched(site, [program if "." in name else name, *rest], around)
        return words

    def _surroundings(self, prefix: list[str], pipe: _Pipe) -> Surroundings:
        environment = {name: " ".join(self.variables[name]) for name in sorted(self._exported & self.variables.keys())}
        environment |= {found[1]: found[3] for word in prefix if (found := ASSIGNMENT.fullmatch(word))}
        return Surroundings(environment, self._folder, tuple(pipe.upstream))

    def _source(self, place: Place, path: str) -> None:
        script = place.search.scripts.find(place, path, "shell")
        if script and script.name not in self._running:
            self._running.append(script.name)
            place.search.scripts.code.setdefault(place.launch, set()).add(script.name)
            self._text(replace(script, started_by=place.launch))
            self._running.pop()


def _positional(arguments: list[str]) -> dict[str, list[str]]:
    return {"@": arguments} | {str(at): arguments[at - 1 : at] for at in range(1, 10)}


def _finish(place: Place, pipe: _Pipe) -> None:
    if pipe.commands:
        place.note_use(" | ".join(pipe.used), pipe.commands[0].line, pipe.commands[-1].last)
        place.keep(pipe.findings)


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
