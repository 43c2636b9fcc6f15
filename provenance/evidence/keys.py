"""Telling the name of a key from those of other variables, and its value from a placeholder."""

import re

from provenance.evidence.targets import is_known

# Stands for the name of a key whose value is written in the code.
WRITTEN_KEY = "(written in the code)"
HUB_HOST = "huggingface.co"

_KEY_NAME = re.compile(r"(?:[A-Z]\w{0,80}_)?(?:(?:API)?KEY|TOKEN|SECRET|PASSWORD|PAT|CREDENTIALS)(?:_ID|S?_\d+)?", re.I)
# A tokenizer's tokens, a table's columns and a store's entries are named like keys.
_OTHER_NAME = re.compile(
    r"(?:^|_)(?:(?:[EB]OS|PAD|UNK|SEP|CLS|MASK|STOP|START|END|NEXT|PER|SPECIAL|IMAGE|MAX|MIN|NUM|NEW)_TOKEN(?:_ID)?"
    r"|(?:INPUT|OUTPUT|LABEL|PROMPT|TEXT|ANSWER|QUESTION|RESPONSE|CHOSEN|REJECTED|MESSAGES?|CACHE|SORT|DATA|DATASET"
    r"|METRIC|MODEL|CONFIG|TASK|OBJECT|S3|PUBLIC|JSON|REWARD)_KEY)$",
    re.I,
)
_PLACEHOLDER = re.compile(r"your|dummy|placeholder|not.?needed|no.?key|change.?me|x{4}|\.\.\.|^[<{$/~]|://|\s", re.I)
# Local servers are given a word such as `EMPTY`.
_SHORTEST_SECRET = 8


def is_key_name(name: str) -> bool:
    """Whether an environment variable of this name holds a key, a token or a password."""
    return _KEY_NAME.fullmatch(name) is not None and not _OTHER_NAME.search(name)


def is_environment_file(path: str) -> bool:
    """Whether the path is that of a process's whole environment."""
    return re.fullmatch(r'"?/proc/[^/\s]+/environ"?', path) is not None


def may_be_secret(text: str) -> bool:
    """Whether a text that stands where a key's value belongs could be one."""
    is_name = text.isupper() and "_" in text and is_key_name(text)
    return len(text) >= _SHORTEST_SECRET and is_known(text) and not (is_name or _PLACEHOLDER.search(text))
