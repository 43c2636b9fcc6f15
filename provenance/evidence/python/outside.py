"""Calls that reach outside the program: to a model, a host, another program or the environment."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from provenance.evidence.keys import HUB_HOST, WRITTEN_KEY, is_environment_file
from provenance.evidence.model_apis import HOST_KEYWORDS, Provider, is_judging, model_in, provider_of
from provenance.evidence.place import Site
from provenance.evidence.python.effects import starts_command
from provenance.evidence.python.environment import environment_dumps, with_key
from provenance.evidence.python.loaders import loads_weights
from provenance.evidence.python.options import environment_value
from provenance.evidence.python.syntax import names_in, result_names
from provenance.evidence.python.values import (
    NONE,
    UNKNOWN,
    Access,
    Call,
    Load,
    Value,
    access_of,
    by_name,
    either,
    loads_of,
    text_value,
)
from provenance.evidence.targets import HOLE, host_of, is_model_api, is_url, known, local_path
from provenance.evidence.weights import is_weights

if TYPE_CHECKING:
    from provenance.evidence.python.program import Program

_READS_VARIABLE = ("environ.get", "getenv", "environ.setdefault", "environ.pop", "userdata.get", ".get_secret")
_MODEL_KEYWORDS = ("model", "model_name", "engine", "modelId", "model_id", "repo_id")
_KEY_KEYWORD = re.compile(
    r"(?:\w+[_-])?api[_-]?key|(?:use_auth_|hf_|hub_|auth_|access_)?token|authorization"
    r"|x-[\w-]*(?:auth|key|token|secret)[\w-]*",
    re.I,
)
# Whatever client these are called on, they ask a hosted model.
_ASKS = re.compile(
    r"(?:.*\.)?(?:(?:completions|responses|ChatCompletion|Completion|embeddings)\.(?:a?create|parse|stream)"
    r"|generate_content\w*|invoke_model\w*)|litellm\.(?:a|a?text_|batch_)?completion|replicate\.run"
)
_CLIENT_METHODS = re.compile(
    r"(?:a|_)?(?:chat|generate|invoke|batch|stream|complete|converse|predict)(?:_async|_stream)?"
    r"|create|create_(?:chat_)?completion|chat_completion|text_generation|send_message\w*"
)
_GENERATES = {"generate", "chat", "batch_generate", "fast_generate", "stream_generate"}
_WRITES_TEXT = re.compile(r"generation|translation|summarization|-to-text")
# Inference engines that `loaders` does not know, which are given their weights first.
_ENGINES = re.compile(r"llama_cpp\.Llama|mlx_lm\.(?:utils\.)?load|sglang\.Engine|vllm\..*EngineArgs|ctranslate2\.\w+")
_WEIGHTS_KEYWORD = re.compile(r"\w*model_(?:path|dir|file)|(?:lora|adapter)_(?:local_)?path|checkpoint(?:_path)?")
_HTTP_LIBRARIES = ("requests.", "httpx.", "aiohttp.", "urllib3.", "curl_cffi.")
_HTTP_VERBS = {"get", "post", "put", "patch", "delete", "head", "request", "stream", "urlopen", "urlretrieve"}
_CONNECTS = re.compile(
    r"socket\.(?:create_connection|socket\.(?:connect|connect_ex|sendto))|http\.client\.HTTPS?Connection|smtplib\.SMTP\w*"
    r"|ftplib\.FTP\w*|paramiko\..*connect|websockets?\..*connect\w*|grpc\..*secure_channel|redis\.(?:\w*Redis|from_url)"
    r"|pymongo\.MongoClient|(?:psycopg2?|pymysql|asyncpg)\.connect|xmlrpc\.client\.ServerProxy|gradio_client\.Client"
    r"|asyncio\.open_connection|boto3\.(?:client|resource)|elasticsearch\.Elasticsearch"
)
_RUNS_TEXT = {"exec", "eval", "__import__", "importlib.import_module", "runpy.run_path", "ctypes.CDLL"}
# An argument that says what a model is asked for, and is not the text that it is asked about.
_NAMES_ROLE = re.compile(r"model|client|prompt|(?:judge|grader|critic)\W*$", re.I)
_HUB_CALLS = {"snapshot_download", "hf_hub_download"}
_LISTENS = re.compile(
    r"fastapi\.FastAPI|flask\.Flask|(?:uvicorn|bottle)\.run|(?:http\.server|socketserver)\.\w*Server|sanic\.Sanic"
    r"|(?:aiohttp|tornado)\.web\.Application|starlette\..*Starlette|quart\.Quart|litserve\.LitServer|grpc\.(?:aio\.)?server"
    r"|waitress\.serve|wsgiref\..*make_server|gradio\.(?:Blocks|\w*Interface)|streamlit\.chat_input"
)
_LOGINS = {"huggingface_hub": HUB_HOST, "wandb": "api.wandb.ai"}
# A request's body and headers are nested no deeper.
_DEPTH = 3
_HTTP, _HOSTED, _LOCAL = "http", "hosted", "local"


def _within(value: Value, depth: int = _DEPTH) -> Iterator[Value]:
    yield value
    if depth and not value.is_object:
        for part in (*(value.items or ()), *(value.entries or {}).values()):
            yield from _within(part, depth - 1)


def _said(access: Access, kind: str) -> list[str]:
    return sorted(text for each, text in access if each == kind) if access else []


@by_name
def _may_ask(name: str) -> bool:
    """Whether a call of this name can ask a hosted model without a client that was seen to be made."""
    return bool(_ASKS.fullmatch(name)) or name.endswith("messages.create") or name.partition(".")[0] == "ollama"


class Outside:
    """Notes what one call into unseen code does outside the program."""

    def __init__(self, call: Call, node: ast.Call, program: "Program") -> None:
        self.call, self.node, self.program = call, node, program

    @cached_property
    def site(self) -> Site:
        """Where the call stands."""
        self.program.note_effect()
        return self.call.module.place.at(self.call.line, self.call.last)

    def result(self, value: Value) -> Value:
        """The call's value, with the model's answer or the client's settings that it holds."""
        call = self.call
        place = call.module.place
        is_dump = (self.node.lineno, self.node.col_offset) in environment_dumps(place.text)
        if is_dump or (call.method in ("open", "Path") and any(map(is_environment_file, call.get(0).texts))):
            self.site.note_call("dump")
        if call.name in _RUNS_TEXT and not call.get(0).constant:
            place.search.scripts.unseen.setdefault(place.launch, set()).add(f"what {call.name} is given")
        if call.name in ("print", "sys.stdout.write") and "file" not in call.keywords:
            answers = (load.finding for load in loads_of(call.arguments) if load.is_answer)
            call.module.command.printed.update(filter(None, answers))
        if call.name.endswith(_READS_VARIABLE):
            return with_key(self.site, call.get(0, "key"), value)
        if starts_command(call):
            command = "".join(call.get(0, "args", "cmd", "command").strings()[:1]).split()
            self.site.note_call("subprocess", known("".join(command[:1])))
        elif _LISTENS.fullmatch(call.name):
            self.site.note_call("listen", call.name.partition(".")[0])
        elif _CONNECTS.fullmatch(call.name):
            address = call.get(0, "host", "address").strings()[:1] if not call.name.startswith("boto3") else []
            is_default = not call.arguments and call.name.startswith(("redis", "pymongo"))
            self._connect([host_of("localhost" if is_default else "".join(address))])
        elif call.method == "login" and (host := _LOGINS.get(call.name.partition(".")[0])):
            self._send_keys(self._keys(call.get(0, "key")) or [None], [host])
        else:
            return self._client(value) or self._ask(value) or self._http(value) or self._other(value)
        return value

    def _keys(self, *secrets: Value) -> list[str | None]:
        """The keys that the call is given. `secrets` are arguments that can be nothing else."""
        parts = [part for each in self.call.arguments for part in _within(each)]
        tables = [self.call.keywords, *(part.entries or {} for part in parts if not part.is_object)]
        named = [each for table in tables for name, each in table.items() if _KEY_KEYWORD.fullmatch(name)]
        # `auth` is a user's name and a password.
        named += (self.call.get(None, "auth").items or ())[1:]
        texts = [
            re.sub(r"(?i)^(?:bearer|token|basic) ", "", text) for each in (*secrets, *named) for text in each.texts
        ]
        written = [WRITTEN_KEY for text in texts if self.site.note_secret(text)]
        return [*_said(self.call.access | access_of([*parts, *secrets]), "key"), *written[:1]]

    def _send_keys(self, keys: Iterable[str | None], hosts: list[str | None]) -> None:
        for key in keys:
            for host in hosts:
                self.site.note_call("key", key, host=host)

    def _connect(self, hosts: list[str | None]) -> None:
        self._send_keys(self._keys(), hosts)
        for host in hosts:
            self.site.note_call("network", host=host)

    def _settings(self, provider: Provider, given: Value, *secrets: Value) -> tuple[list[str | None], list[str | None]]:
        """A client's hosts and keys: those that it is given, else the environment's, else its provider's."""
        variables = [environment_value(self.call.module, text_value(name), NONE) for name in provider.variables]
        addresses = given.texts or [text for each in variables for text in each.texts if known(text)]
        keys = self._keys(*secrets)
        if not (keys or self.call.get(None, "api_key").texts) and provider.key:
            keys = [provider.key]
        return list(dict.fromkeys(map(host_of, addresses))) or [provider.host], keys

    def _client(self, value: Value) -> Value | None:
        call = self.call
        if call.name.startswith(_HTTP_LIBRARIES) and call.method.endswith(("Client", "Session", "session", "Manager")):
            kind, provider, models = _HTTP, Provider(None), NONE
        elif found := provider_of(call.name):
            is_first = call.method.endswith(("GenerativeModel", "InferenceClient", "LM", "init_chat_model"))
            kind, provider, models = _HOSTED, found, call.get(0 if is_first else None, *_MODEL_KEYWORDS)
        else:
            return None
        at_address = "Inference" in call.method and any(is_url(text) or text.startswith(HOLE) for text in models.texts)
        # Some clients take the key first. No key has the shape of an address or of a model's id.
        first = call.get(0) if kind == _HOSTED and call.get(0) is not models else NONE
        secrets = [first] if first.texts and not any("/" in text or ":" in text for text in first.texts) else []
        hosts, keys = self._settings(provider, models if at_address else call.get(None, *HOST_KEYWORDS), *secrets)
        self._send_keys(keys, hosts)
        access: Access = frozenset([("client", kind), *(("model", text) for text in models.texts if not at_address)])
        access |= {("host", host or HOLE) for host in hosts}
        return replace(value, access=access | {("key", key) for key in keys if key})

    def _names_around(self) -> list[str]:
        """What the call is named for, and the call of the helper that it stands in: client, model and result."""
        names = self.program.running_names[-2:]
        for module, node in [*self.program.callers[-1:], (self.call.module, self.node)]:
            given = [*node.args, *(each.value for each in node.keywords)]
            written = (
                ast.unparse(each) for each in given if isinstance(each, ast.Name | ast.Attribute | ast.Subscript)
            )
            names += filter(_NAMES_ROLE.search, written)
            place = getattr(node, "lineno", 0), getattr(node, "col_offset", 0)
            names += [*names_in(node.func), result_names(module.place.text).get(place, "")]
        return names

    def _answer(self, value: Value, models: Value, hosts: list[str | None], keys: list[str | None]) -> Value:
        """`hosts` is empty for a model that runs in the process."""
        call, launch = self.call, self.call.module.place.launch
        outer = [*self.program.running_names, call.module.place.base_name]
        prompts = [text for each in call.arguments for text in each.strings(4)]
        is_open = launch.known_from != "record" or call.module.command.is_open
        is_choice = self.program.open_choices > 0 or (models.is_default and len(models.texts) > 1)
        findings = [
            self.site.call(
                "model",
                local_path(name) if not hosts and name != HOLE else known(name),
                host=host,
                keys=tuple(filter(None, keys)),
                is_local=not hosts,
                is_judge="embeddings" in call.name or is_judging(self._names_around(), outer, prompts),
                is_optional=is_open and is_choice,
            )
            for name in models.candidates
            for host in hosts or [None]
        ]
        self._send_keys(keys, hosts)
        return value.carrying(frozenset(self.program.register(Load(each, call.module)) for each in findings))

    def _ask(self, value: Value) -> Value | None:
        call = self.call
        if not (call.access or call.method in _GENERATES or _may_ask(call.name)):
            return None
        clients = _said(call.access, "client")
        # An engine or a pipeline is called itself, or by one of its methods.
        is_engine = _LOCAL in clients and (not call.receiver.access or _CLIENT_METHODS.fullmatch(call.method))
        if (is_engine or call.method in _GENERATES) and (local := self._local_models(clients)):
            return self._answer(value, local, [], [])
        library = call.name.partition(".")[0]
        is_asking = _ASKS.fullmatch(call.name) or (call.name.endswith("messages.create") and "model" in call.keywords)
        is_client = _HOSTED in clients or library == "ollama"
        is_method = _CLIENT_METHODS.fullmatch(call.method) and not re.search(r"\.(?:files|jobs|chats)\.", call.name)
        if not (is_asking or (is_client and is_method)):
            # A chat is opened with its model, and asked later.
            is_opened = is_client and "model" in call.keywords
            named: Access = frozenset(("model", text) for text in call.get(None, "model").texts)
            return replace(value, access=call.access | named) if is_opened else None
        models = call.get(0 if library in ("litellm", "ollama", "replicate") else None, *_MODEL_KEYWORDS)
        hosts, keys = [known(host) for host in _said(call.access, "host")], self._keys()
        if not hosts:
            # The module is the client, and its attributes are the settings.
            modules = [each for each in call.module.variables.values() if library and each.name == library]
            settings = {**(either(modules).entries or {}), **call.keywords}
            given = either(settings.get(name, NONE) for name in HOST_KEYWORDS)
            hosts, keys = self._settings(provider_of(library) or Provider(None), given)
            keys = self._keys(settings.get("api_key", NONE)) or keys
        return self._answer(value, models if models.texts else Value(tuple(_said(call.access, "model"))), hosts, keys)

    def _local_models(self, clients: list[str]) -> Value | None:
        call = self.call
        if call.name.startswith("mlx_lm.") and call.method in _GENERATES:
            return Value(tuple(_said(call.get(0, "model").access, "model")))
        if re.search(r"tokenizer|processor|^mlx_lm", call.name, re.I):
            return None
        models = [each.finding for each in call.receiver.loads if each.is_trainable or each.is_engine]
        names = sorted({each.name or HOLE for each in models if each})
        names = names or (_said(call.access, "model") if _LOCAL in clients else [])
        return Value(tuple(names), is_default=True) if names else None

    def _http(self, value: Value) -> Value | None:
        call = self.call
        if call.method not in _HTTP_VERBS:
            return None
        urls = call.get(1 if call.method in ("request", "stream") else 0, "url")
        is_library = call.name.startswith(_HTTP_LIBRARIES) and call.name.count(".") == 1
        is_client = _HTTP in _said(call.access, "client") or call.method.startswith("url")
        is_address = call.receiver.entries is None and any(
            is_url(text) or (text.startswith(HOLE) and is_model_api(text)) for text in urls.texts
        )
        if not (is_library or is_client or is_address):
            return None
        bases = [known(host) for host in _said(call.access, "host")] or [None]
        hosts = list(dict.fromkeys(at for url in urls.candidates for at in ([host_of(url)] if is_url(url) else bases)))
        bodies = [urls, call.get(1, "data", "content"), call.get(None, "json")]
        models = either((body.entries or {}).get("model", NONE) for body in bodies)
        named = _said(access_of(bodies), "model") or list(filter(None, map(model_in, urls.texts)))
        models = models if models.texts else Value(tuple(named))
        if call.method != "get" and (any(map(is_model_api, urls.texts)) or (models.texts and self._has_prompt(bodies))):
            return self._answer(value, models, hosts, self._keys())
        self._connect(hosts)
        return value

    @staticmethod
    def _has_prompt(bodies: list[Value]) -> bool:
        return any(
            body.access or {"messages", "prompt", "input", "inputs"} & {*(body.entries or ())} for body in bodies
        )

    def _weights(self, value: Value) -> Value | None:
        call = self.call
        if loads_weights(call):
            models = [load for load in value.loads if load.is_model]
            for load in models:
                load.is_engine |= call.method in ("LLM", "pipeline")
            names = {load.finding.name for load in models if load.finding}
            if "ipeline" in call.method and any(map(_WRITES_TEXT.search, call.get(0, "task").texts)):
                value = replace(value, access=frozenset([("client", _LOCAL)]))
        elif _ENGINES.fullmatch(call.name):
            names = {local_path(text) or "" for text in call.get(0, "model", "model_path").candidates}
            names |= {local_path(text) or "" for text in call.get(None, "adapter_path").texts}
            engine: Access = frozenset([("client", _LOCAL), *(("model", name or HOLE) for name in names)])
            value = replace(value, access=engine)
            value = Value(items=(value, UNKNOWN)) if call.method == "load" else value
        elif not (call.keywords or call.method.startswith(("load", "read", "LoRARequest"))):
            return None
        else:
            given = [each for name, each in call.keywords.items() if _WEIGHTS_KEYWORD.fullmatch(name)]
            given += [call.get(2)] if call.method == "LoRARequest" else []
            names = {path for each in given for text in each.texts if (path := local_path(text))}
            if call.method.startswith(("load", "read")):
                names |= {path for text in call.get(0).texts if (path := local_path(text)) and is_weights(path)}
            if not names:
                return None
        for name in sorted(names) or [""]:
            self.site.note_call("weights", name or None)
        return value

    def _other(self, value: Value) -> Value:
        """Weights and the Hub, and calls that pass on a client, a key or a request's body."""
        call = self.call
        if call.method in _HUB_CALLS:
            self._connect([HUB_HOST])
        elif not {"token", "use_auth_token", "hub_token"}.isdisjoint(call.keywords):
            is_hub = call.name.startswith(("transformers", "datasets", "huggingface_hub", "peft", "unsloth", "trl"))
            self._send_keys(self._keys() if is_hub or "hub" in call.method else [], [HUB_HOST])
        if loaded := self._weights(value):
            return loaded
        access = call.access
        if call.method in ("dumps", "Request"):
            access = access_of(part for each in call.arguments for part in _within(each))
            access |= {("model", text) for text in (call.get(0).entries or {}).get("model", NONE).texts}
            access |= {("key", key) for key in (self._keys() if call.method == "Request" else ()) if key}
        elif wrapped := [each for each in call.arguments if each.access and _said(each.access, "client")]:
            access |= access_of(wrapped) if re.match(r"from_|patch|wrap|\w*Chain$", call.method) else frozenset()
        return replace(value, access=value.access | access) if access else value
