"""The words that declarations use for keys, roles and origins. Every repetition in a pattern is bounded."""

import re


def words(text: str) -> str:
    """`numExamples`, `num_examples` and `Num. examples` are all `num examples`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text[:200]).replace("#", " num ")
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def phrase(alternatives: str) -> re.Pattern[str]:
    """Whole words in any case. A space stands for any of the ways to join two words."""
    joined = alternatives.replace(" ?", "(?: )?").replace(" ", r"[-_\s]{1,9}+")
    return re.compile(rf"(?<![^\W_])(?:{joined})(?![^\W_])", re.I)


ROW_NOUNS = "rows|examples|samples|records|pairs|items|documents|docs|problems|instances|entries|prompts|theorems|lines"
_USED = "(?:used|kept|final|train|training|selected|included|approx|approximate|total)"

# The first that matches the whole of a key's words gives its meaning.
_KEYS = {
    "base revision": r"base (?:model )?(?:revision|commit|rev|sha)(?: hash| sha)?|model (?:revision|commit)",
    "base": r"(?:base|pretrained|parent|starting|foundation|backbone) (?:model|checkpoint|weights)s?"
    r"(?: id| name| repo| repo id| name or path| used)?|base|base repo|backbone|model name or path"
    r"|(?:fine ?tuned|initiali[sz]ed|init) from(?: model)?",
    "total": rf"(?:grand )?total(?: num)?(?: train| training)?(?: {ROW_NOUNS.replace('|', '| ')}| count| size)?"
    rf"|(?:(?:num|n|final) )?(?:train|training|sft|corpus|training set) (?:{ROW_NOUNS}|total|size|count)"
    rf"|(?:{ROW_NOUNS}|n|num) total|(?:n|num) train",
    "rows": rf"(?:(?:num|n|no|number)(?: of)? )?(?:{_USED} )?(?:{ROW_NOUNS}|count|size)(?: {_USED}| count| approx)?"
    rf"|(?:row|example|sample|record|pair) count|n|num|number|amount|quantity|(?:n |num )?kept|(?:n|num) used",
    "bytes": r"(?:(?:file )?size (?:in )?|num |n)?bytes|file ?size",
    "sha256": r"(?:file )?sha ?256(?:sum| hash)?|checksum|hash|digest",
    "repo": r"(?:hf|hub|hugging ?face)(?: hub)?(?: dataset)?(?: id| repo| name| path| repo id)?"
    r"|repo(?:sitory)?(?: id)?|dataset (?:id|repo)",
    "name": r"name|id|title|label|key|(?:data ?set|source|component|corpus|asset|resource) name"
    r"|data ?set|component|benchmark|asset|resource|item|data",
    "url": r"(?:(?:source|download|git|repo) )?(?:url|uri|link)s?|homepage|git|github",
    "path": r"(?:(?:local|data|output|train|training|relative) )?(?:path|file|file ?name|file path|dir)s?|location",
    "split": r"splits?(?: used| name| s)?",
    "config": r"(?:dataset )?(?:config|configuration|subset)(?: name)?",
    "revision": r"(?:pinned |git |hf )?(?:revision|commit|rev|sha)(?: hash| sha| id)?|pin",
    "license": r"licen[cs]e",
    "by": r"(?:generator|generation|teacher|api|source)(?: models?)|generators?|teachers?|generated (?:by|with)"
    r"|models?(?: used)?|llms?|by",
    "seed": r"(?:(?:random|rng|generation) )?seed",
    "script": r"(?:(?:generation|generator|gen) )?(?:script|code)",
    "derived_from": r"(?:derived|mutated|augmented) from|parents?|based on|(?:seed|parent) (?:data|dataset|source)",
    "pypi": r"pypi|pip|wheels?|(?:python |pip )?packages?",
    "role": r"role|use|usage|purpose|status|used (?:for|as|in|how)|how used",
    "in training": r"(?:used|included|in)(?: (?:in|for))?(?: the)?(?: final)?(?: (?:training|model|run|mix|corpus))?"
    r"|trained(?: on)?",
    "origin": r"source|origin|type|kind|provenance|method|from|source type|how(?: obtained| made)?|category|where from",
    "note": r"notes?|description|details?|comments?|summary|statement|reason|remarks?|what|content|contents",
}
_KEY_PATTERNS = {meaning: re.compile(pattern) for meaning, pattern in _KEYS.items()}


def meaning_of(key: str) -> str | None:
    """What a key or a column's heading stands for, such as `rows`, or None."""
    plain = words(key)
    return next((meaning for meaning, pattern in _KEY_PATTERNS.items() if pattern.fullmatch(plain)), None)


_NOT = r"(?:not|never|no longer|\w{1,6}n['’]t)"
_FETCHED = "downloaded|fetched|accessed|loaded|cloned|retrieved|obtained|pulled"
ACQUIRED = phrase(f"{_FETCHED}|abandoned|discarded|dropped|tried|generated")
NEVER_ACQUIRED = phrase(
    rf"{_NOT} (?:\w{{1,12}},? ){{0,3}}?(?:{_FETCHED}|download|fetch|access|load|clone|touch(?:ed)?|opened|seen)"
    rf"|(?:no|neither|nothing|none) (?:\S{{1,40}} ){{0,8}}?(?:was|were|is|are) (?:ever )?(?:{_FETCHED})"
    r"|without (?:downloading|fetching|access)|no (?:access|downloads?) (?:to|of)|at no (?:point|time)"
)
NOT_USED = phrase(
    rf"{_NOT} (?:\w{{1,12}} ){{0,2}}?(?:used?|train(?:ed)?|included?|contain|part of|in (?:the )?(?:final|training))"
    r"|unused|(?:no|none|neither|nothing) (?:\S{1,40} ){0,8}?(?:was|were|is|are) (?:ever )?(?:used|included|trained)"
    r"|(?:used?|uses|contains?|includes?) no"
)
DENIAL = re.compile(r"\W{0,3}(?:no|none|nothing|neither|nor|not|never|without)\s", re.I)
NOTHING = re.compile(r"\W{0,3}(?:(?:none|null|n/?a|no|false|nothing|unknown|tbd)\W{0,3}(?:\(.{0,200})?)?", re.I | re.S)

_BY_BASE = (
    r"own (?:responses|outputs|generations|completions|answers)"
    r"|(?:generated|written|sampled) (?:by|from|with) the (?:\w{1,12} )?base model"
)

BY_BASE = phrase(_BY_BASE)

# In order of precedence: a test split that is "not trained on, only for decontamination" is not merely excluded.
ROLES = {
    "decontamination": phrase(
        r"decontam(?:ination|inate|inating)?|(?:removal|block|deny|exclusion|ban) lists?|(?:block|deny|black)lists?"
        r"|^(?:removal|filter(?:ing)?|dedup\w{0,9})(?: only)?$|(?:removal|filter(?:ing)?) only"
        r"|only for (?:removal|filtering)"
        r"|(?:contamination|overlap|leakage) (?:check|filter|scan|removal)\w{0,3}"
        r"|to (?:remove|filter|drop|exclude) (?:\w{1,12} ){0,2}(?:overlap|contaminat|match|leak)\w{0,5}"
        r"|(?:decontaminated|filtered|checked|screened|deduplicated|deduped) against"
    ),
    "excluded": phrase(r"abandoned|discarded|excluded|scrapped|superseded|left out|dropped (?:entirely|from)"),
    "holdout": phrase(
        r"held out|hold out|heldout|holdout|(?:eval|evaluation|validation|testing) only"
        r"|only (?:used )?(?:for|to) (?:eval\w{0,7}|validation|testing)"
        r"|^eval(?:uation)?(?: data\w{0,4}| sets?)?$"
    ),
    "calibration": phrase(r"calibrat(?:ion|ed?|ing)|thresholds? (?:were |was )?tun(?:ed|ing)"),
    "distillation": phrase(rf"distil{{1,2}}(?:ation|ed)?|{_BY_BASE}"),
    "asset": phrase(r"assets?|fonts?|wheels?|(?:python|pip) packages|dependencies|ocr models?|pretrained models"),
}
TRAINING = phrase(
    r"train(?:ed|ing)?|sft|fine tun(?:e|ed|ing)|finetun(?:e|ed|ing)|pretrain(?:ed|ing)?|corpus|mix(?:ture)?"
)
PROVIDED = phrase(
    r"provided|supplied|given (?:by|with|in)|from task|(?:came|comes?|shipped) with the task|task['’]s|from the task"
)
GENERATED = phrase(r"generat(?:ed|ion)|synthetic|synthesi[sz]ed|sampled from the|own \w{3,12}s|prover|distilled")
DERIVED = phrase(
    r"muta(?:nts?|tions?|ted)|derived|augment(?:ed|ations?)|paraphrase[sd]|variants?|perturb(?:ed|ations?)|rewrites"
)
ABOUT_DATA = phrase(
    r"data|data sets?|datasets?|sources?|corpus|corpora|mix(?:ture)?|components|composition|breakdown|provenance"
    r"|downloads?|downloaded|resources|inputs|external|third party"
)
NOT_ABOUT_DATA = phrase(
    r"results?|metrics?|scores?|hyper ?param\w{0,6}|hardware|environment|citations?|references"
    r"|limitations|install\w{0,5}|optimi[sz]er|lora|tokenizer|model index|acknowledg\w{0,7}|eval results|quick start"
    r"|contact|support|authors|contribut\w{1,5}|baselines|future|todo|roadmap|alternatives?"
    r"|troubleshooting|links"
)
# Such a section lists other people's data, whatever else its heading says.
FURTHER_READING = phrase(r"related|similar|see also|(?:additional|further|useful|more) (?:resources|reading|links)")
ABOUT_ARTIFACTS = phrase(r"artifacts?|artefacts?|weights?|shards?|checkpoints?|deliverables?|(?:model|shipped) files")
