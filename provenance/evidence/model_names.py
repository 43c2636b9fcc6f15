"""Comparing the names of models as people write them."""

import re
from typing import Literal

# `vague` is a name that leaves open which of a family's models is meant.
Likeness = Literal["same", "vague", "other"]

_DATE = re.compile(r"[-_@ ](?:20\d\d-?\d\d-?\d\d|[01]\d-?[0-3]\d|0[1-9]-20\d\d|2\d[01]\d|00\d|v\d:\d)(?![\w.])")
_BUILD = re.compile(r"(?<![a-z])(?:[48] ?-?bit|fp\d+|bf16|int[48]|q\d\w*|bnb)(?![a-z])")
# Makers, hosts and builds, which are written or left out at will.
_NOISE = {"openai", "anthropic", "google", "meta", "microsoft", "alibaba", "ai", "openrouter", "azure", "us", "v"}
_NOISE |= {"instruct", "it", "chat", "hf", "preview", "latest", "exp", "free", "awq", "gptq", "gguf", "mlx", "unsloth"}
_NOISE |= {"the", "model", "models", "api", "s"}
_FAMILY = re.compile(r"gpt|claude|gemini|gemma|deepseek|llama|qwen|mi[sx]tral|grok|kimi|glm|davinci|\bo[134]\b", re.I)
_SEPARATOR = re.compile(r"[,;()+]| (?:and|or|via|with|through|on|at|using) ")
_BASE = re.compile(r"\bbase\b(?![-_])|\b(?:itself|self|own|policy|same) model|^(?:it)?self$", re.I)


def _parts(name: str) -> tuple[frozenset[str], tuple[str, ...]]:
    """The words of a name in any order, and its numbers in theirs."""
    text = _BUILD.sub("", _DATE.sub("", name.lower().rstrip("/").rpartition("/")[2]))
    numbers = re.findall(r"\d+", re.sub(r"(?<=\d)\.0(?!\d)", "", text))
    return frozenset(re.findall(r"[a-z]+", text)) - _NOISE, tuple(numbers)


def is_model_name(text: str) -> bool:
    """Whether the text names a model, and not a program, a folder or a server's alias."""
    if re.search(r"\.(?:py|sh)$", text):
        return False
    last = text.rstrip("/").rpartition("/")[2]
    return bool(_FAMILY.search(last) or re.search(r"\d[bm](?![a-z])", last, re.I))


def means_base(text: str) -> bool:
    """Whether a manifest's words for a generator mean the base model."""
    return "/" not in text and not is_model_name(text) and _BASE.search(text) is not None


def likeness(declared: str, called: str) -> Likeness:
    """How a declared name, which may stand among other words, compares with one in code."""
    words, numbers = _parts(called)
    written = [_parts(text) for text in (declared, *_SEPARATOR.split(declared))]
    if (words or numbers) and (words, numbers) in written:
        return "same"
    for its_words, its_numbers in written:
        is_shorter = its_words <= words and its_numbers == numbers[: len(its_numbers)]
        # Claude 3.5 Sonnet may be written without its size or version, but gpt-4o is not gpt-4o-mini.
        is_family = is_shorter and (not its_numbers or its_numbers != numbers or its_words == {"claude"})
        is_alias = not numbers and words and words - {"reasoner"} <= its_words
        is_in_prose = " " in declared and words and words <= its_words and " ".join(numbers) in " ".join(its_numbers)
        if its_words and (is_family or is_alias or (is_in_prose and len(its_words - words) > 1)):
            return "vague"
    return "other"
