"""What a URL, a Hub id or a path names."""

import posixpath
import re
from collections.abc import Container
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from provenance.evidence.facts import LOOPBACK, TargetKind
from provenance.files.types import DATA, WEIGHTS, is_compressed, suffix_pattern

# Stands in text for a part that is not constant. A private-use character, so that the text stays valid code.
HOLE = "\ue000"
# The same, for the local path that a download returned: opening that is no second download.
FETCHED = "\ue001"
# Shorter texts are names, keys and labels.
_PROSE_CHARACTERS = 30

_URL = re.compile(r"([a-z][a-z0-9+]{0,15})://([^/?#]*)([^?#]*)(?:\?([^#]*))?", re.I)
_SCP = re.compile(r"(?:[^\s@/:]+@)?([^\s@/:]{2,}):(?!//)(\S*)")
_LOOPBACK = re.compile(r"(?:localhost|[\w.-]+\.localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])(?::.*)?", re.I)
_HUB_HOSTS = {"huggingface.co", "www.huggingface.co", "hf.co", "hf-mirror.com"}
_HUB_PAGES = {"api", "blog", "collections", "docs", "papers", "settings", "spaces"}
_STORAGE = {"s3", "s3a", "gs", "gcs", "az", "abfs", "abfss", "oss", "r2", "hdfs"}
_HUB_ID = re.compile(r"\w[\w.-]{0,95}(?:/\w[\w.-]{0,95})?")
# In lower case only: some repositories' names end in `.GGUF`.
_FILE = re.compile(suffix_pattern(*DATA, *WEIGHTS, "python", "config") + "$")
_LOCAL_FOLDER = re.compile(
    r"(?:data(?:sets?)?|models?|out(?:puts?)?|checkpoints?|ckpts?|runs?|results?|saves?|saved|weights|tmp|cache|build"
    r"|artifacts|adapters?|lora|merged|final|best|base|tokenizer|work|exp|experiments|corpus|raw|train|sft|local)"
    r"(?:[_-](?:v?\d+|model|data|dir|final|merged|adapter|lora|out|output|checkpoint|ckpt|cache|sft))*"
)
_MODEL_API = re.compile(
    r"/(?:chat/completions|v\d\w*/(?:completions|messages|responses|embeddings|moderations|images/generations)"
    r"|api/(?:chat|generate))\b|:(?:stream)?generateContent"
    r"|//(?:api\.(?:openai|anthropic|deepseek|groq|cohere|mistral|together|fireworks|x)\.(?:com|ai|xyz)|openrouter\.ai"
    r"|generativelanguage\.googleapis\.com|(?:api-inference|router)\.huggingface\.co)(?![\w.-])",
    re.I,
)
_API_MODEL = re.compile(
    r"(?:anthropic|deepseek|x-ai|openrouter|gemini|azure|vertex_ai|bedrock)/"
    r"|(?:\w+/)?(?:gpt-[345]|o[134](?:-|$)|claude|gemini|grok-[3-9]|deepseek-(?:chat|reasoner))"
)


class Target(NamedTuple):
    """What a transfer fetches or sends to. The fields are those of `Transfer`."""

    kind: TargetKind
    name: str | None
    revision: str | None = None
    files: tuple[str, ...] = ()
    config: str | None = None
    splits: tuple[str, ...] | None = None


def is_known(text: str) -> bool:
    """Whether every part of the text is constant."""
    return HOLE not in text and FETCHED not in text


def known(text: str | None) -> str | None:
    """The text, or None if it is empty or not constant."""
    return text if text and is_known(text) else None


def starred(text: str) -> str:
    """The text with `*` for each part that is not constant."""
    return re.sub(f"[{HOLE}{FETCHED}]+", "*", text)


def local_path(text: str) -> str | None:
    """The path with `*` for unknown parts, or None if it says nothing about which file is meant."""
    if FETCHED in text or "\n" in text or len(text) > 1000 or text.startswith("/dev/") or not re.search(r"\w", text):
        return None
    return posixpath.normpath(starred(text.removeprefix("file://")))


def is_url(text: str) -> bool:
    """Whether the text is a URL of any scheme but `file`."""
    found = _URL.match(text)
    return found is not None and found[1].lower() != "file"


def is_remote(text: str) -> bool:
    """A URL, or `host:path` as scp and git write it."""
    return is_url(text) or _SCP.fullmatch(text) is not None


def host_of(address: str) -> str | None:
    """The host in a URL, or a host by itself, with no login or port. None if it is not known."""
    found = _URL.match(address)
    host = (found[2] if found else address.partition("/")[0]).rpartition("@")[2].lower()
    if _LOOPBACK.fullmatch(host):
        return LOOPBACK
    host = host.partition(":")[0]
    return host if re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,252}", host) else None


def is_model_api(url: str) -> bool:
    """Whether the URL asks a hosted model for an answer. An API's file store does not."""
    return _MODEL_API.search(url) is not None and not re.search(r"/v1/files\b", url)


def is_api_model(name: str) -> bool:
    """Whether the name is that of a hosted model, whose weights cannot be fetched."""
    return _API_MODEL.match(name) is not None


def is_local(text: str, shipped: Container[str]) -> bool:
    """Whether a name that a loader takes as either a Hub id or a path is a path."""
    if not is_known(text):
        filled = re.sub(f"[{HOLE}{FETCHED}]", "x", text)
        last = filled.rpartition("/")[2]
        return is_local(filled, ()) or _LOCAL_FOLDER.fullmatch(last) is not None
    if not _HUB_ID.fullmatch(text) or _FILE.search(text) or is_compressed(text) or text in shipped:
        return True
    first, _, rest = text.partition("/")
    return _LOCAL_FOLDER.fullmatch(first) is not None or rest.startswith("checkpoint-")


def locate(url: str, kind: TargetKind = "url") -> Target | None:
    """None if the address is on this machine."""
    found = _URL.match(url)
    if not found:
        if scp := _SCP.fullmatch(url):
            if kind == "git":
                return locate(f"https://{scp[1]}/{scp[2]}", kind)
            return None if _LOOPBACK.fullmatch(scp[1]) else Target(kind, starred(url) if is_known(scp[1]) else None)
        return Target(kind, known(url))
    scheme, host = found[1].lower(), found[2].rpartition("@")[2].lower()
    parts = [part for part in found[3].split("/") if part]
    if scheme == "file" or _LOOPBACK.fullmatch(host):
        return None
    if scheme == "hf":
        return _hub_path([found[2], *parts])
    if scheme in _STORAGE:
        kind = "storage"
    if not is_known(host):
        return Target(kind, None)
    if host == "datasets-server.huggingface.co":
        query = dict(parse_qsl(found[4] or ""))
        split = known(query.get("split"))
        name, config = known(query.get("dataset")), known(query.get("config"))
        return Target("dataset", name, config=config, splits=(split,) if split else None)
    if host in _HUB_HOSTS and (target := _hub_page(parts)):
        return target
    revision = known(parts[2]) if host == "raw.githubusercontent.com" and len(parts) > 3 else None
    return Target(kind, starred(url), None if revision == "refs" else revision)


def _repository_kind(parts: list[str]) -> tuple[TargetKind, list[str]]:
    if parts[0] == "datasets":
        return "dataset", parts[1:]
    return "model", parts[1:] if parts[0] == "models" else parts


def _files(parts: list[str]) -> tuple[str, ...]:
    return (starred(unquote("/".join(parts))),) if parts else ()


def _hub_path(parts: list[str]) -> Target:
    kind, parts = _repository_kind(parts)
    length = 1 if parts and "@" in parts[0] else 2
    name, _, revision = "/".join(parts[:length]).partition("@")
    return Target(kind, known(name), known(unquote(revision)), _files(parts[length:]))


def _hub_page(parts: list[str]) -> Target | None:
    if parts[:2] == ["api", "datasets"] and parts[4:5] == ["parquet"]:
        splits = tuple(filter(is_known, parts[6:7])) or None
        return Target("dataset", known("/".join(parts[2:4])), config=known("".join(parts[5:6])), splits=splits)
    if not parts or parts[0] in _HUB_PAGES:
        return None
    kind, parts = _repository_kind(parts)
    views = ("resolve", "blob", "raw", "tree")
    length = 1 if len(parts) > 1 and parts[1] in views else 2
    name, rest = "/".join(parts[:length]).removesuffix(".git"), parts[length:]
    if len(rest) > 1 and rest[0] in views:
        return Target(kind, known(name), known(unquote(rest[1])), _files(rest[2:]))
    return Target(kind, known(name)) if name else None


def requirement(text: str) -> Target | None:
    """What pip or a like tool fetches for one argument. None for a local folder or wheel."""
    text = re.sub(r"^[\w.\[\],-]+ *@ *(?=[\w+]+://)", "", text.strip())
    if text.startswith("git+"):
        address = text[4:].partition("#")[0]
        pinned = re.fullmatch(r"(\w+://[^/]+/[^@]+)@(.+)", address)
        target = locate(pinned[1] if pinned else address, "git")
        return target._replace(revision=known(pinned[2])) if target and pinned else target
    if is_url(text):
        return locate(text)
    if text.startswith(HOLE) and "/" not in text:
        return Target("package", None)
    found = re.match(r"((?:@[\w.-]+/)?\w[\w.+-]*+)(?:\[[^\]]*\])? *(?:(?:={1,3}|@) *([\w.+!-]+))?(?![/\w])", text)
    if not found or found[1].endswith((".whl", ".gz", ".zip", ".txt", ".deb")):
        return None
    return Target("package", found[1], found[2])


def is_prose(text: str) -> bool:
    """Whether the text is long enough to be, or to hold, a benchmark's item."""
    return len(text) >= _PROSE_CHARACTERS and (" " in text or not text.isascii())
