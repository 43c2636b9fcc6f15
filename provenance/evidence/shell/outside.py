"""Commands that ask a model, start a server, reach a host, or use a key or the whole environment."""

import posixpath
import re

from provenance.evidence.keys import HUB_HOST, WRITTEN_KEY, is_environment_file, is_key_name
from provenance.evidence.launch import settings_of
from provenance.evidence.ledger import Finding
from provenance.evidence.model_apis import is_judging, model_in
from provenance.evidence.place import Place, Site
from provenance.evidence.shell.arguments import after_options
from provenance.evidence.shell.programs import ASSIGNMENT, SEARCHES
from provenance.evidence.shell.syntax import Command
from provenance.evidence.targets import HOLE, host_of, is_model_api, is_url, known, local_path

# A variable that the shell expands, or a stretch in single quotes, where it does not.
_VARIABLE = re.compile(r"""(?<!\\)\$\{?([A-Za-z_]\w*)(?::?[-=]([^}$]*)\})?|^'[^']*+'$""")
_WEB_CLIENTS = {"curl", "wget", "http", "https", "xh"}
_CONNECTS = {"ssh", "nc", "ncat", "netcat", "socat", "telnet", "ftp", "sftp", "ngrok", "cloudflared"}
_HOSTS = {"hf": HUB_HOST, "huggingface-cli": HUB_HOST, "wandb": "api.wandb.ai", "gh": "github.com"}
_MAKES_KEY = re.compile(
    r"\S+ (?:[\w-]+ ){0,3}?(?:(?:api-?)?(?:keys?|tokens?) (?:create|new|generate|issue|mint|add)"
    r"|(?:create|new|generate|issue)[ -](?:api-|access-)?(?:key|token)|auth (?:token|print-\w+-token))(?= |$)"
)
_KEY_IN_HEADER = re.compile(r"(?i)(?:authorization: *(?:bearer|token|basic)|[\w-]*api-key:) *(\S+)")
_MODEL_IN_BODY = re.compile(r'"model"\s*:\s*"([^"]+)"')
_INFERENCE_SERVER = re.compile(
    r"(?:vllm|ollama|trl|lmdeploy|transformers|litgpt) (?:vllm-)?serve\b|swift deploy|llamafactory-cli api"
    r"|(?:python -m )?(?:vllm\.entrypoints\.|sglang\.launch_server|llama_cpp\.server|mlx_lm\.server)"
    r"|text-generation-launcher|llama-server|tritonserver"
)
_APP_SERVERS = {"uvicorn", "gunicorn", "hypercorn", "granian", "waitress-serve", "flask", "fastapi", "streamlit"}
_WEIGHTS_FLAG = re.compile(
    r"m|(?:(?:base|lora)_)?(?:model|weights|ckpt|checkpoint|adapters?|lora)(?:_(?:path|dir|id|modules|name_or_path))?"
)


def served_module(words: list[str]) -> str | None:
    """The module or script whose app a web server such as uvicorn is started on."""
    words = words[2:] if words[1:2] == ["-m"] else words
    if not words or posixpath.basename(words[0]) not in _APP_SERVERS:
        return None
    apps = (re.fullmatch(r"([A-Za-z_][\w.]*):[A-Za-z_]\w*(?:\(\))?|(.+\.py)", word) for word in words[1:])
    named = next((found[1] or found[2] for found in apps if found), None)
    return named or ("".join(settings_of(words)[1].get("app", ["app"])[:1]) if "flask" in words[0] else None)


def is_inference_server(words: list[str]) -> bool:
    """Whether the command starts an installed program that serves the weights it is given."""
    return _INFERENCE_SERVER.match(" ".join(words[:3])) is not None


def weights_given(arguments: list[str]) -> list[str]:
    """The weights that a server's flags name."""
    flags = settings_of(arguments)[1]
    values = [value for flag, given in flags.items() if _WEIGHTS_FLAG.fullmatch(flag) for value in given]
    # vLLM takes an adapter as `name=path`, which reads as a setting of its own.
    values += [word.partition("=")[2] for word in arguments if "lora_modules" in flags and re.match(r"\w[\w-]*=", word)]
    return [local_path(value) or "" for value in values]


def note_dump(site: Site, command: Command) -> None:
    """Note a command that prints the whole environment."""
    name, *rest = [word for word in command.words if word != "sudo"] or [""]
    name = posixpath.basename(name)
    if name in ("env", "printenv"):
        is_dump = set(rest) <= {"-0", "--null"}
    elif name in ("set", "export", "declare", "typeset"):
        is_dump = not rest or (name != "set" and all(re.fullmatch(r"-[px]+", word) for word in rest))
    else:
        paths = [*rest, *(path for _, path in command.redirects)]
        is_dump = name != "echo" and any(map(is_environment_file, paths))
    if is_dump and not site.place.is_prose:
        site.note_call("dump")


def _hosts(words: list[str]) -> list[str | None]:
    if words and words[0] in _HOSTS:
        return [_HOSTS[words[0]]]
    is_client = words and (words[0] in _WEB_CLIENTS or words[0] == "git")
    return list(dict.fromkeys(host_of(word) for word in words if is_client and is_url(word))) or [None]


def _is_key(name: str, words: list[str]) -> bool:
    """A bare `KEY` or `TOKEN` is as often a loop's variable, unless it is sent."""
    return name.isupper() and is_key_name(name) and ("_" in name or not _WEB_CLIENTS.isdisjoint(words[:1]))


def note_keys(site: Site, command: Command, words: list[str], assigned: list[str]) -> tuple[str, ...]:
    """Note and return the keys that a command sets or uses. `words` is empty for one that only assigns.

    `assigned` are its words with their variables expanded.
    """
    used = [found for word in command.words if "$" in word for found in _VARIABLE.finditer(word)]
    keys = [found[1] for found in used if found[1] and _is_key(found[1], words)]
    secrets = [found[2] for found in used if found[1] in keys and found[2]]
    for word in command.words if words[:1] != ["echo"] and not SEARCHES.intersection(words[:1]) else ():
        if (found := ASSIGNMENT.fullmatch(word)) and _is_key(found[1], words):
            keys.append(found[1])
            secrets += [each.partition("=")[2] for each in assigned if each.startswith(f"{found[1]}=")]
    keys += filter(is_key_name, words[1:]) if words[:1] == ["printenv"] else ()
    is_login = "login" in words[1:3] and words[0] in _HOSTS
    given = words[words.index("login") + 1 :] if is_login else []
    if words and words[0] in _WEB_CLIENTS:
        given = [found[1] for word in words if (found := _KEY_IN_HEADER.match(word))]
    is_written = [site.note_secret(text) for text in given if not text.startswith("-")]
    for text in secrets:
        site.note_secret(text)
    # A document tells its reader which key to set, and shows no use of one.
    if site.place.is_prose:
        return ()
    names = tuple(dict.fromkeys(keys or [WRITTEN_KEY] * any(is_written)))
    for name in names or ([None] if is_login else []):
        for host in _hosts(words):
            site.note_call("key", name, host=host)
    if (
        words
        and words[0] not in ("echo", "printf", "git", *SEARCHES)
        and (made := _MAKES_KEY.match(" ".join(words[:6])))
    ):
        site.note_call("new-key", known(made[0]))
    return names


def _request(site: Site, words: list[str], keys: tuple[str, ...], piped: Place | None) -> list[Finding]:
    urls = [word for word in words if is_url(word) or re.match(rf"{HOLE}[/:]|localhost\b|127\.", word)]
    body = " ".join([*words, piped.text if piped else ""])
    asked = [url for url in urls if is_model_api(url) and not url.endswith(("/models", "/key", "/credits"))]
    for url in (url for url in urls or [HOLE] if url not in asked):
        site.note_call("network", host=host_of(url))
    is_judge = is_judging([], [site.place.base_name], re.findall(r'"(?:content|prompt)"\s*:\s*"([^"]+)', body))
    return [
        site.call("model", known(model), host=host_of(url), keys=keys, is_judge=is_judge)
        for url in asked
        for model in _MODEL_IN_BODY.findall(body) or [model_in(url)]
    ]


def outside_calls(site: Site, words: list[str], keys: tuple[str, ...], piped: Place | None) -> list[Finding]:
    """Note what the command does outside, and return the calls to models, whose answers it prints."""
    name, rest = words[0], words[1:]
    if name in _WEB_CLIENTS:
        return _request(site, words, keys, piped)
    if name == "ollama" and rest[:1] == ["run"] and rest[1:]:
        return [site.call("model", known(rest[1]), is_local=True)]
    if name in _CONNECTS:
        operands = after_options(rest, "-i -p -o -l -F -J -L -R -D -w")
        site.note_call("network", name, host=host_of("".join(operands[:1])) if name in ("ssh", "nc", "sftp") else None)
    elif name in ("hf", "huggingface-cli") and rest[:1] in (["download"], ["upload"]):
        site.note_call("network", name, host=HUB_HOST)
    elif is_inference_server(words):
        site.note_call("listen", name)
        arguments = rest[2:] if name == "python" else rest
        first = [local_path(word) or "" for word in rest[1:2] if name == "vllm" and not word.startswith("-")]
        for weights in first + weights_given(arguments) or [""]:
            site.note_call("weights", weights or None)
    return []
