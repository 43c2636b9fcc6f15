"""Finding counts, places, names and pins in free text."""

import re
from functools import cache

from provenance.drafting.claims import Text
from provenance.drafting.folder import Folder, is_general
from provenance.drafting.names import is_model, known_sets, squeezed
from provenance.drafting.vocabulary import ROW_NOUNS, phrase
from provenance.files.types import DATA, WEIGHTS, suffix_pattern
from provenance.manifest.counts import parse_count

# Other languages' suffixes are left out, since in prose `Node.js` is no file.
_SUFFIX = suffix_pattern(*DATA, *WEIGHTS, "python", "shell", "config", "log", "document", "asset")
URL = re.compile(
    r"(?:(?:https?|hf|s3|gs)://|(?<![\w./])(?:github\.com|huggingface\.co)/)[^\s<>()`\"'|]{1,500}(?<![.,;:])"
)
FILE = re.compile(rf"(?<![\w./*~-])[\w./*~-]{{1,200}}(?:{_SUFFIX}|\.lean)(?![\w/-]|\.\w)")
REPO = re.compile(r"(?<![\w./:@-])[A-Za-z0-9][\w.-]{0,60}/[A-Za-z0-9][\w.-]{0,95}(?<![.-])(?![\w/-]|\.\w)")
_HUB = r"(?:hf://|(?:huggingface|hf)\.co/)(?!(?:api|blog|collections|docs|learn|papers|settings|spaces)/)"
HUB_URL = re.compile(rf"{_HUB}(?:datasets/)?+([\w.-]{{1,96}}/[\w.-]{{1,96}})(?<!\.)")
MODEL_URL = re.compile(rf"{_HUB}(?!datasets/)([\w.-]{{1,96}}/[\w.-]{{1,96}})(?<!\.)")
SHA256 = re.compile(r"(?<!\w)[0-9a-fA-F]{64}(?!\w)")
REVISION = re.compile(
    r"(?:@|\b(?:revision|commit|rev|pinned (?:at|to)))[\s:=`]{0,4}([0-9a-f]{7,40})\b|\b([0-9a-f]{40})\b", re.I
)
SEED = re.compile(r"\bseed[\s:=`]{1,4}(?:of )?(\d{1,10})\b(?![,.]\d)", re.I)
LICENCE = re.compile(r"\b(?:MIT|Apache[- ]2\.0|CC0|CC-BY[\w.-]{0,12}\w|ODC-By|OFL(?:-1\.1)?|ISC|BSD-\d-Clause)\b")
PIN = re.compile(r"(?<![\w.-])[A-Za-z][\w.-]{0,60}==\d[\w.+]{0,30}(?<!\.)")
_SPLIT_NAME = r"(?:auxiliary_train|train(?:_[a-z]{2,8})?|test|validation|valid|dev)"
SPLIT = re.compile(
    rf"\bsplits?(?:\s?[:=]\s?[`\"']?|\s[`\"'])([\w+\[\]:%-]{{1,40}})|\b({_SPLIT_NAME})[`\"']?[\s-]splits?\b"
    rf"|(?-i:(?<=[A-Z\dk]\s))(train|test)(?=[,;]|\.?$|\s(?:\(|sets?\b|data\b|and\b))"
    rf"|\b(auxiliary_train)\b|(?:[(\[`]|,\s|\bsplit\s)({_SPLIT_NAME})(?=[)\],;`]|\sonly|\.?$)|^({_SPLIT_NAME})$",
    re.I,
)
CONFIG = re.compile(
    r"\b(?:config|subset)(?:\s?[:=]\s?[`\"']?|\s[`\"'])([\w.-]{1,60})|`([\w.-]{1,60})`\s(?:config|subset)"
    r"|\w/[\w.-]{1,96}`?\s\(`?(?!train|test|valid|dev\b)([A-Za-z][\w.]{0,30}[-_][\w.-]{1,30}|main|en|default)`?[,)]"
)
MODEL = re.compile(
    r"(?<![\w./-])(?:[\w.-]{1,40}/)?(?:gpt|gemini|claude|deepseek|llama|qwen|mi[sx]tral|gemma|phi|grok|kimi|glm|o[134]\b)"
    r"(?:[\w.-]{0,60}\w)?(?:\s\d(?:\.\d)?(?![\d,.k]))?(?:\s(?:flash|pro|sonnet|opus|haiku|mini)\b)?",
    re.I,
)
GENERATED_BY = re.compile(
    r"\b(?:generated|written|produced|synthesi[sz]ed|sampled|distilled|responses|outputs|completions|attempts)"
    r"\s(?:\w{1,15}\s){0,2}?(?:by|with|using|via|from)\s",
    re.I,
)

_ABOUT = r"(?:(?:about|around|approximately|approx\.?|roughly|at least|at most|up to|over|more than)\s|[~≈]\s?)"
_NUMBER = r"(?:\d{1,3}(?:[,_]\d{3}){1,4}|\d{1,12})(?:(?:\.\d{1,3})?(?:[km]|\s(?:thousand|million)))?"
# Before another word, this is not the benchmark MultiPL-E.
_ADJECTIVE = re.compile(r"\b[Mm]ultiple(?=[ -][a-z])")
COUNT = re.compile(rf"(?<![\w.,/@:<>-])(?<!>=){_ABOUT}?{_NUMBER}(?![\w%/×-]|[.,]\d|\s%)", re.I)
_UNITS = phrase(
    r"tokens?|epochs?|steps?|[kmgt]i?b|bytes|param\w{0,6}|shards?|tensors?|layers?|gpus?|hours?|minutes?|seconds?|days?"
    r"|times|grams?|words|char\w{0,7}|models?|runs?|datasets?|sources?|splits?|seeds|rounds|passes|percent"
    r"|or|and|of|per|to|in|for|with|from|is|was|as|has|were|are|each|at|by|on|plus|this|its"
)
_NOT_A_COUNT_AFTER = re.compile(
    r"(?:\b(?:seed|step|epoch|version|lean|python|stage|phase|round|run|length|rank|batch size|score|in|top|of)"
    r"|[<>≥≤]=?)[\s:=]{1,3}$",
    re.I,
)
_KEPT = phrase(r"kept|retained|remain\w{0,3}|leaving|final|survived|used|sampled|took")
_PLAIN_WORDS = phrase(
    r"data|code|src|logs?|model|models|scripts|outputs?|runs|task|train|test|val|validation|dev|and|input|instruction"
    r"|prompt|question|html|python|linux|mit|q?lora|sft|dpo|grpo|peft|trl|n|tokens|\d{1,9}"
)
_NOT_ITS_ROWS = r"\s(?:paper|leaderboard|style|format|results?|scores?|acc|accuracy|authors|creators)\b"


def as_count(text: Text) -> Text | None:
    """The whole text as a count, in the form that a manifest takes."""
    try:
        count = parse_count(text.value.strip("`*. "))
    except ValueError:
        return None
    return text.saying(str(count.low) if count.is_exact and "+" not in count.text else count.text)


def _counted_noun(text: Text, end: int) -> str | None:
    """The words for what is counted, as in `3,833 synthetic SVG pairs`."""
    following = re.match(r"(?:\s{1,9}[\w/`'’+-]{1,40}){1,5}", text.value[end:])
    taken: list[str] = []
    for word in following[0].split() if following else []:
        # `10,000 Python files` are rows, and `3 files` are where rows are kept.
        if _UNITS.fullmatch(word) or (word.lower() in ("file", "files") and not taken):
            break
        taken.append(word)
        if re.fullmatch(rf"{ROW_NOUNS}|[a-z/-]{{2,30}}[^su'’]s", word, re.I):
            return " ".join(taken)
    return None


def counts(text: Text) -> list[tuple[Text, str]]:
    """Each number of rows, with its noun. A number with no noun counts only where it stands by itself."""
    found = []
    for match in COUNT.finditer(text.value):
        before, after = text.value[max(0, match.start() - 40) : match.start()], text.value[match.end() :]
        noun = _counted_noun(text, match.end())
        if _NOT_A_COUNT_AFTER.search(before) and not (noun and re.search(r"\b(?:of|in)\s$", before)):
            continue
        opens = re.search(
            r"(?:^|[(:—–]|\bn\s?=|\bkept|\b(?:down|reduced|filtered|subsampled) to|\btotal(?: of| is)?)\s{0,3}$",
            before,
            re.I,
        )
        is_alone = opens and re.match(r"\s{0,3}(?:$|[).,;]|kept|sampled|used|total|in total|of\s\d)", after)
        if (noun or is_alone or re.match(r"\s(?:were\s)?kept", after)) and (
            count := as_count(text.part(*match.span()))
        ):
            found.append((count, noun or ""))
    return found


def final_count(text: Text) -> Text | None:
    """Of several counts, the only one that is said to have been kept."""
    clauses = text.split(re.compile(r"[,;.]\s|\s(?:and|of which|from|out of|of)\s(?=\D{0,12}\d)|→|->"))
    kept = [count for clause in clauses if clause.find(_KEPT) for count, _ in counts(clause)]
    return kept[0] if len(kept) == 1 else None


def repos(text: Text, folder: Folder) -> list[Text]:
    """Hub ids, told apart from paths and from pairs of words such as `input/output`."""
    found = []
    for repo in text.without(URL).without(FILE).find_all(REPO):
        owner, name = repo.value.split("/")
        if owner in folder.folders or _PLAIN_WORDS.fullmatch(owner) or _PLAIN_WORDS.fullmatch(name):
            continue
        is_marked = f"`{repo.value}" in text.value or repo.value == text.value.strip()
        if is_marked or re.search(r"[\d_-]|[a-z][A-Z]|ai/", repo.value) or squeezed(name) in _known()[1]:
            found.append(repo)
    return found


def names_model(repo: Text) -> bool:
    """Whether an id in prose is a model's. In a declaration of data, `10B` is a count of tokens."""
    return is_model(repo.value, by_size=is_general(repo.file))


def models(text: Text, folder: Folder) -> list[Text]:
    """The ids of models, known by their address or by their name."""
    return [*text.find_all(MODEL_URL), *(repo for repo in repos(text, folder) if names_model(repo))]


@cache
def _known() -> tuple[re.Pattern[str], dict[str, str]]:
    """A pattern for every known data set's names, longest first, and the Hub id for each name."""
    spellings = [
        r"[-_.\s]?".join(map(re.escape, re.findall(r"[a-z]+|[0-9]+|\+", name.lower())))
        for name in sorted(known_sets(), key=len, reverse=True)
    ]
    pattern = re.compile(rf"(?<![\w/-])(?:{'|'.join(spellings)})(?![\w/+]|-(?!test|valid|train)|{_NOT_ITS_ROWS})", re.I)
    return pattern, {squeezed(name): repo for name, repo in known_sets().items()}


def data_sets(text: Text) -> list[tuple[Text, str]]:
    """Known data sets by name, with their Hub ids. Names that are plain words too, such as DROP, need capitals."""
    pattern, ids = _known()
    return [
        (name, ids[squeezed(name.value)])
        for name in text.without(URL).without(FILE).without(_ADJECTIVE).find_all(pattern)
        if not re.fullmatch("[A-Za-z][a-z]{1,4}(?: [Dd]ataset)?", name.value) and squeezed(name.value) in ids
    ]
