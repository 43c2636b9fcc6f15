"""Calls that start a command, and the strings that a call acts on."""

import itertools
import re
import shlex
from collections.abc import Mapping
from dataclasses import replace

from provenance.evidence.python.values import Call, Value
from provenance.evidence.targets import HOLE

_COMMANDS = re.compile(
    r"subprocess\.(?:run|call|check_call|check_output|Popen|getoutput|getstatusoutput)|os\.(?:system|popen|exec[lv]p?)"
    r"|asyncio\.create_subprocess_(?:shell|exec)|get_ipython\.(?:system|getoutput)|check_call|check_output|Popen"
)
_MESSAGES = re.compile(
    r"p?print|debug|info|warn|warning|error|exception|critical|log|echo|exit|write|\w*(?:Error|Exception|Warning)"
)
_SEARCHES = re.compile(r"startswith|endswith|find|count|index|replace|split|contains|join|append|add")
_PROSE_KEYWORDS = {"help", "description", "epilog", "usage", "desc", "metavar"}


def is_message(call: Call) -> bool:
    """Whether the call only prints, logs or makes an exception."""
    if not _MESSAGES.fullmatch(call.method):
        return False
    return not (call.receiver.writes or any(value.writes for value in call.arguments))


def note_strings(call: Call) -> None:
    """A short string that is handed to unseen code is a use. Prose, messages and search patterns are not."""
    place = call.module.place
    if not place.search.ledger.patterns or _MESSAGES.fullmatch(call.method) or _SEARCHES.fullmatch(call.method):
        return
    if call.name.startswith(("re.", "regex.", "fnmatch.")) or call.method in ("add_argument", "ArgumentParser"):
        return
    values = [*call.positional, *(value for name, value in call.keywords.items() if name not in _PROSE_KEYWORDS)]
    texts = [text for value in values for text in (*value.strings(), *(value.entries or ()))]
    place.note_use("\n".join(text for text in texts if not re.search(r"\s", text)), call.line, call.last)


def starts_command(call: Call) -> bool:
    """Whether the call starts another program."""
    return _COMMANDS.fullmatch(call.name) is not None


def run_command(call: Call, variables: Mapping[str, Value]) -> bool:
    """Search what a call runs in a shell, if it runs anything."""
    if not starts_command(call):
        return False
    command = call.get(0, "args", "cmd", "command")
    items = call.positional if call.name.endswith("_exec") else command.items
    if items is None:
        texts = list(command.texts)
    else:
        choices = itertools.product(*(item.candidates for item in items))
        texts = [shlex.join(words) for words in itertools.islice(choices, 64)]
    place = call.module.place
    for text in texts:
        if call.name.startswith("get_ipython"):
            text = _interpolated(text, variables)
        folder = call.get(None, "cwd").texts
        text = f"cd {shlex.quote(folder[0])}; {text}" if folder else text
        inner = replace(place.inner(text, call.line), quote=place.source(call.line, call.last), name="")
        call.module.shell.run(inner)
    _cover_lines(call)
    return True


def _cover_lines(call: Call) -> None:
    """A use is cited at the call's first line, so its other lines are no mention."""
    place = call.module.place
    for pattern in place.search.ledger.patterns:
        if (pattern.source, place.file_line(call.line), place.step) in place.search.used:
            lines = range(call.line, call.last + 1)
            place.search.used.update((pattern.source, place.file_line(line), place.step) for line in lines)


def _interpolated(text: str, variables: Mapping[str, Value]) -> str:
    """IPython puts Python's variables into a `!` line."""

    def value_of(found: re.Match[str]) -> str:
        value = variables.get(found[1] or found[2])
        if value:
            return value.candidates[0]
        return found[0] if found[2] else HOLE

    return re.sub(r"(?<!\$)\{([A-Za-z_][\w.]*)\}|\$(\w+)", value_of, text)
