"""What a name stands for: a well-known data set, a model, or a split that is kept for testing."""

import re
from functools import cache

from benchmarks_registry.catalog import Catalog, load_catalog
from benchmarks_registry.entry import Entry
from provenance.drafting.vocabulary import phrase, words

# Training sets that are often named without their owner. A name that is also a model's or a format's is left out.
_TRAINING_SETS = (
    "AI-MO/NuminaMath-CoT AI-MO/NuminaMath-TIR Anthropic/hh-rlhf BytedTsinghua-SIA/DAPO-Math-17k"
    " HuggingFaceFW/fineweb HuggingFaceFW/fineweb-edu HuggingFaceH4/no_robots HuggingFaceH4/ultrachat_200k"
    " HuggingFaceH4/ultrafeedback_binarized HuggingFaceTB/cosmopedia HuggingFaceTB/smoltalk Open-Orca/OpenOrca"
    " Open-Orca/SlimOrca OpenAssistant/oasst1 OpenAssistant/oasst2 Skylion007/openwebtext TIGER-Lab/MathInstruct"
    " allenai/tulu-3-sft-mixture bigcode/starcoderdata cerebras/SlimPajama-627B databricks/databricks-dolly-15k"
    " garage-bAInd/Open-Platypus ise-uiuc/Magicoder-OSS-Instruct-75K knkarthick/dialogsum meta-math/MetaMathQA"
    " microsoft/orca-math-word-problems-200k mlabonne/FineTome-100k nickrosh/Evol-Instruct-Code-80k-v1"
    " nvidia/OpenMathInstruct-1 nvidia/OpenMathInstruct-2 open-r1/OpenR1-Math-220k open-thoughts/OpenThoughts-114k"
    " open-web-math/open-web-math openbmb/UltraFeedback roneneldan/TinyStories sahil2801/CodeAlpaca-20k"
    " teknium/OpenHermes-2.5 timdettmers/openassistant-guanaco yahma/alpaca-cleaned"
)
_NICKNAMES = {
    "Alpaca dataset": "tatsu-lab/alpaca",
    "Anthropic HH": "Anthropic/hh-rlhf",
    "CodeAlpaca": "sahil2801/CodeAlpaca-20k",
    "Dolly 15k": "databricks/databricks-dolly-15k",
    "MATH dataset": "EleutherAI/hendrycks_math",
}
# Who publishes each family of models, for a model that is known only by its folder's name.
_PUBLISHERS = {
    "codellama": "codellama",
    "deepseek": "deepseek-ai",
    "flan-t5|gemma": "google",
    "gpt-oss": "openai",
    "(?:meta-)?llama": "meta-llama",
    "mi[sx]tral": "mistralai",
    "olmo": "allenai",
    "phi": "microsoft",
    "pythia|gpt-neo|gpt-j": "EleutherAI",
    "qwen|qwq": "Qwen",
    "smollm": "HuggingFaceTB",
}
_FAMILY = re.compile(
    rf"(?:{'|'.join(_PUBLISHERS)}|gpt|opt|bloomz?|falcon|tinyllama|(?:distil|ro)?berta?|t5|yi|glm|chatglm|internlm"
    r"|baichuan|starcoder|vicuna|zephyr|llava|minicpm|granite|whisper)(?![a-z])",
    re.I,
)
_SIZE = re.compile(r"(?<![a-z\d.])(?:\d{1,2}x)?\d{1,3}(?:\.\d{1,2})?[bm](?![a-z\d])", re.I)
_OF_DATA = phrase(r"data|datasets?|corpus|prompts|responses|preferences?|pairs|mix|mixture|\d{1,4}k(?! instruct)")
_TUNED = phrase(r"sft|dpo|grpo|ppo|q?lora|merged|final|ckpt|checkpoint|fine ?tuned|ft")
# A model as prose names it: a family, perhaps a version, a size and what follows.
MODEL_NAME = re.compile(
    rf"(?<![\w/-])(?:(?:{'|'.join(_PUBLISHERS)})[- ]?\d(?:\.\d)?|gemma|pythia|llama(?=[- ](?:7|13|30|65)b))"
    rf"[- ](?:(?:coder|math|vl)[- ])?{_SIZE.pattern}"
    r"(?:[- ](?:instruct|chat)\b|-(?:it|base|hf|\dbit|v\d\.\d)\b){0,3}(?![\w-])",
    re.I,
)
PLACEHOLDER = re.compile(r"(?<![a-z])(?:your|path[/_-]to|username|xxx)|\*", re.I)
NOT_INPUT = re.compile(
    r"(?<![a-z])(?:pred|result|generation|completion|output|response|score|metric|log|run|template)", re.I
)
DATA_FOLDER = re.compile(r"(?:^|/)(?:data|datasets?|corpus)/", re.I)
_TEST = re.compile(r"\b(?:test(?:ing|set)?|dev|val|valid|validation|eval|heldout|holdout)\b")


def squeezed(name: str) -> str:
    """The name without case, spaces or punctuation, for comparing it with others."""
    return words(name.replace("+", "plus")).replace(" ", "")


@cache
def catalog() -> Catalog:
    """The registry, read once."""
    return load_catalog()


@cache
def known_sets() -> dict[str, str]:
    """The Hub id for each name of a benchmark or a well-known training set. It is empty for one that has none."""
    named = {repo.partition("/")[2]: repo for repo in _TRAINING_SETS.split()} | _NICKNAMES
    for entry in catalog().entries:
        repo = entry.hub.repo if entry.hub else ""
        named |= {name: repo for name in (*entry.aliases, entry.title, entry.name) if name}
    return named


def benchmark_at(reference: str, config: str = "") -> Entry | None:
    """The benchmark that a Hub id or a URL holds."""
    return next(iter(catalog().entries_for(reference, config or None)), None) if reference else None


def full_id(repo: str) -> str:
    """An old id with no owner, such as `gsm8k`, as the Hub has it today."""
    entry = None if "/" in repo else benchmark_at(repo)
    return entry.hub.repo if entry and entry.hub else repo


def is_model(repo: str, *, by_size: bool = True) -> bool:
    """Whether an id or a folder is named as models are: by a family, or by a size in billions of parameters."""
    name = repo.rpartition("/")[2]
    if _OF_DATA.search(name) or repo in known_sets().values():
        return False
    size = _SIZE.search(name) if by_size else None
    return bool(_FAMILY.match(name) or (size and size[0][-1] in "bB" and not _FAMILY.search(name, 4)))


def published_as(name: str) -> str | None:
    """The Hub id of a model of a well-known family, from a name such as `Qwen3-8B` or `Llama 3.2 3B`."""
    name = re.sub(r"(?i)^llama[- ]?(?=\d(?![\db]))", "Llama-", re.sub(r"(?i)^qwen[- ](?=\d(?![\db]))", "Qwen", name))
    name = re.sub(r"(?i)^(Llama-2-\d+)b(-chat)?(?:-hf)?$", r"\1b\2-hf", name.replace(" ", "-"))
    if first := re.fullmatch(r"(?i)llama-(7|13|30|65)b", name):
        # Meta never put the first LLaMA on the Hub.
        return f"huggyllama/llama-{first[1]}b"
    owner = next((owner for family, owner in _PUBLISHERS.items() if re.match(f"(?:{family})(?![a-z])", name, re.I)), "")
    if not owner or not _SIZE.search(name) or _TUNED.search(name):
        return None
    # Only MLX's conversions are named for their bits alone.
    return f"{'mlx-community' if re.search('(?<!bnb)-[2-8]bit$', name) else owner}/{name}"


def is_test(name: str) -> bool:
    """Whether a split or a file is named as one that is kept for testing."""
    said = words(name.rpartition("/")[2])
    return bool(_TEST.search(said)) and "train" not in said
