"""Which of a submission's launches serve the model, and what code each of them runs."""

import ast
import posixpath
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

from provenance.core.grouping import by_key
from provenance.evidence.facts import LOOPBACK, Facts, FileRead, OutsideCall, Server
from provenance.evidence.folder import Folder
from provenance.evidence.launch import Launch
from provenance.evidence.python.syntax import tree_of
from provenance.evidence.references import package_name
from provenance.evidence.scripts import Scripts
from provenance.evidence.shell.outside import is_inference_server
from provenance.evidence.targets import HOLE, is_prose, local_path

_SERVER_NAME = re.compile(
    r"(?:(?:run|start|launch|api|model|inference)[_-])?serv(?:e|er|ing)(?:[_-](?:model|main))?\.\w+"
)
_APP_NAME = re.compile(r"(?:app|main|api)\.py")
# A path with such a word is that of a tool for making or testing the model.
_TOOL_PATH = re.compile(
    r"(?<![a-z])(?:eval|bench|test|reward|judge|grader|teacher|view|visuali|annotat|label|dashboard|sandbox|mock)", re.I
)
_DEMO_LIBRARIES = ("gradio", "streamlit")
# Libraries that reach outside only through calls that are known here. Any other module may do anything.
_KNOWN_MODULES = re.compile(
    r"torch\w*|transformers|tokenizers|peft|accelerate|safetensors|bitsandbytes|vllm|sglang|unsloth|trl|datasets|numpy"
    r"|scipy|pandas|sklearn|PIL|cv2|onnx\w*|llama_cpp|mlx\w*|ctranslate2|sentencepiece|sentence_transformers|tiktoken"
    r"|einops|triton|flash_attn|huggingface_hub|fastapi|starlette|pydantic|uvicorn|flask\w*|waitress|aiohttp|requests"
    r"|httpx|openai|anthropic|litellm|ollama|yaml|tqdm|jinja2|regex|orjson|dotenv|typing_extensions|click|typer|fire"
    r"|loguru|rich|sympy|gradio|streamlit"
)
_HARMLESS_PROGRAMS = re.compile(
    r"sleep|wait|exit|trap|kill|true|false|date|pwd|dirname|basename|realpath|readlink|nproc|seq|tr|ulimit|umask|return"
    r"|break|continue|hostname|nvidia-smi|env|printenv|uname|id|mktemp|shopt|deactivate|done|"
)


def _tree(root: Launch, scripts: Scripts) -> frozenset[Launch]:
    """The launch, and all that it starts in turn."""
    found, pending = set(), [root]
    while pending:
        if (launch := pending.pop()) not in found:
            found.add(launch)
            pending += filter(None, [*scripts.started.get(launch, ()), scripts.same_as.get(launch)])
    return frozenset(found)


def _lookups(name: str, scripts: Scripts) -> Iterator[FileRead]:
    """The long texts that are a dict's keys, or that something is compared with."""
    search = scripts.searches.get(name)
    place = scripts.open(search) if search and search.kind == "python" else None
    for node in (each for body in tree_of(place.text if place else "").body for each in ast.walk(body)):
        compared = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
        for key in node.keys if isinstance(node, ast.Dict) else compared:
            if place and isinstance(key, ast.Constant) and isinstance(key.value, str) and is_prose(key.value):
                yield FileRead(name, "unknown", place.cite(key.lineno), literal=key.value)


def _server(roots: Sequence[Launch], name: str, facts: Facts, scripts: Scripts) -> Server:
    launches = frozenset(launch for root in roots for launch in _tree(root, scripts))
    code = frozenset(file for launch in launches for file in scripts.code.get(launch, ()) if file in scripts.searches)
    unfollowed = [launch for launch in launches if launch not in scripts.code and launch not in roots]
    unfollowed = [each for each in unfollowed if not is_inference_server([each.program, *each.arguments])]
    unfollowed.sort(key=str)
    unshipped = [each for each in unfollowed if each.program.endswith((".py", ".sh"))]
    programs = [each.program for each in unfollowed if each not in unshipped]
    modules = {module for launch in launches for module in scripts.unseen.get(launch, ())}
    installed = {package_name(each.target or "") for each in facts.transfers if each.kind == "package"}
    modules = {module for module in modules if package_name(module) not in installed}
    unknown = {local_path(each) or "a command" for each in programs if not _HARMLESS_PROGRAMS.fullmatch(each)}
    unknown |= {each for each in modules - sys.stdlib_module_names if not _KNOWN_MODULES.fullmatch(each)}
    unknown |= {file for file in code if scripts.searches[file].unparsed or scripts.searches[file].unread}
    calls = [call for call in facts.calls if call.launches & launches]
    is_page = any(call.kind == "listen" and call.name in _DEMO_LIBRARIES for call in calls)
    has_model = any(call.kind in ("weights", "model") for call in calls)
    return Server(
        name,
        scripts.searches[name].file.cite() if name in scripts.searches else roots[0].evidence,
        launches,
        is_demo=is_page or not (has_model or _is_named(name) or _APP_NAME.fullmatch(name)),
        code=code,
        unshipped=tuple(unshipped),
        unknown=tuple(sorted(unknown)),
        lookups=tuple(lookup for file in sorted(code) for lookup in _lookups(file, scripts)),
    )


def _is_named(name: str) -> bool:
    return _SERVER_NAME.fullmatch(posixpath.basename(name)) is not None


def _answers_of(facts: Facts) -> list[OutsideCall]:
    """The calls whose answers are kept as data."""
    return [call for call in facts.calls if call.kind == "model" and (call.written_to or call.use == "training")]


def _plain_servers(facts: Facts, scripts: Scripts, folder: Folder) -> list[Launch]:
    """The outermost launches of shipped scripts that are named as a server or start one, and do so for no run."""
    own = [launch for launch in scripts.code if launch.program in scripts.searches and launch.known_from != "nothing"]
    own = [launch for launch in own if scripts.searches[launch.program].kind in ("python", "shell")]
    listening = {launch for call in facts.calls if call.kind == "listen" for launch in call.launches}
    trees = (
        {launch: _tree(launch, scripts) for launch in own}
        if listening or any(_is_named(each.program) for each in own)
        else {}
    )
    working = {launch for fact in facts.loads for launch in fact.trained_by}
    working |= {launch for call in _answers_of(facts) for launch in call.launches - listening}

    def only_serves(tree: frozenset[Launch]) -> bool:
        """A shell script that goes on to run a client has started the server for that."""
        scripts_run = (each for each in tree if re.search(r"\.py$|^lm[-_]eval", each.program))
        return not tree & working and all(scripts.same_as.get(each, each) in listening for each in scripts_run)

    found = {
        launch
        for launch, tree in trees.items()
        if not (folder.borrowed_tree(launch.program) or _TOOL_PATH.search(launch.program))
        if _is_named(launch.program) or (scripts.same_as.get(launch, launch) in listening and only_serves(tree))
    }
    for launch, tree in trees.items():
        if launch not in found and tree & working:
            # The script that is named as the server stays one, even if a script that trains also tries it out.
            found -= {each for each in tree if not each.program.startswith("serve.")}
    inner = {each for launch in found for each in trees[launch] if each.program != launch.program}
    return [launch for launch in own if launch in found - inner]


def _serves_generator(server: Server, facts: Facts) -> bool:
    """Whether it serves a model that a script on the same machine asks for data."""
    asked = {call.name for call in _answers_of(facts) if call.host == LOOPBACK and not call.launches & server.launches}
    return any(
        call.kind == "weights" and call.name and call.name in asked and call.launches & server.launches
        for call in facts.calls
    )


def _name_of(declared: Launch, scripts: Scripts) -> str:
    started = [launch.program for launch in scripts.started.get(declared, ()) if launch.program != HOLE]
    shipped = [program for program in started if program in scripts.searches]
    return "".join(shipped[-1:]) or declared.evidence.cite


def find_servers(facts: Facts, scripts: Scripts, folder: Folder, declared: Sequence[Launch]) -> list[Server]:
    """`declared` are the manifest's `serve` commands, which add to the servers that the folder shows."""
    roots = by_key(declared, lambda launch: _name_of(launch, scripts))
    named = set(roots)
    for launch in _plain_servers(facts, scripts, folder):
        roots.setdefault(launch.program, []).append(launch)
    servers = [_server(same, name, facts, scripts) for name, same in roots.items()]
    servers = [
        server
        for server in servers
        if server.name in named
        or not (_serves_generator(server, facts) or any(server.code < other.code for other in servers))
    ]
    plain = [server.name for server in servers if not server.is_demo]
    entry = plain if len(plain) == 1 else [name for name in plain if name == "serve.sh"]
    return [
        replace(server, is_declared=server.name in named, is_entry_point=server.name in named or server.name in entry)
        for server in servers
    ]
