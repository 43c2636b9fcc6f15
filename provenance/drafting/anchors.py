"""Which of the things that prose mentions are sources, and whether one that is kept for testing was trained on."""

import re

from provenance.drafting.claims import SourceClaim, Text
from provenance.drafting.names import benchmark_at, is_test
from provenance.drafting.vocabulary import ACQUIRED, NOT_USED, TRAINING, phrase
from provenance.files.types import is_data

_DATA_HOST = re.compile(r"//[^/]*(?:zenodo|figshare|dataverse|physionet)|/datasets?/|^(?:s3|gs)://", re.I)
# `training set` and `train split` name a part of a data set, and do not say that anything was trained on it.
_TRAINS = r"(?:train(?:s|ed|ing)?|(?:fine ?|pre ?|post ?)(?:tun|train)(?:e|es|ed|ing)?|tuned|sft)"
_TRAINED = phrase(
    rf"(?<!the\s)(?<!our\s)(?<!fine[-\s]){_TRAINS}(?! (?:sets?|splits?|examples|and test)\b)"
    rf"(?:[\s,]{{1,3}}\S{{1,160}}){{0,7}}? (?:on|over)"
    rf"|(?:trained|tuned) (?:with|using)|{_TRAINS} (?:data|datasets?|corpus|mix|mixture|use[sd])"
    rf"|(?:used?|data|datasets?|sets?|splits?) (?:\w{{1,12}} ){{0,2}}(?:for|in|to) {_TRAINS}"
    rf"|^\W{{0,4}}(?:\w{{1,12}} ){{0,3}}\(?{_TRAINS}\W{{0,3}}$|^{_TRAINS} (?:sets?|details|setup)$"
)
_DATA_HEADING = re.compile(
    r"\W{0,6}(?:the |our )?(?:data|data ?sets?|data sources?|sources|corpus)(?: used)?\W{0,3}", re.I
)
EVALUATED = phrase(
    r"evals?|evaluat\w{1,4}|benchmarked|tested|testing|accuracy|scor\w{1,3}|results?|performance|reach\w{0,3}"
    r"|achiev\w{1,3}|improv\w{1,6}|^benchmarks?\W?$"
)
_TEST_LABEL = phrase(r"(?:validation|val|test)(?: sets?| data)?\W?")


def is_anchored(claim: SourceClaim) -> bool:
    """Whether a README's words point to data, and not to a paper, a script or a number in a table."""
    url = claim.get("url") or claim.get("git")
    if url and (is_data(url.partition("?")[0]) or _DATA_HOST.search(url) or benchmark_at(url)):
        return True
    has_maker = "by" in claim.lists or not claim.values.keys().isdisjoint(("provided", "parent"))
    has_maker |= {"generated", "script"} <= claim.values.keys()
    return not claim.values.keys().isdisjoint(("repo", "path", "unshipped")) or (has_maker and "rows" in claim.values)


def is_described(claim: SourceClaim, words: list[Text]) -> bool:
    """In a declaration of data, a count or an origin is enough. A mere link is as often to a paper or an author."""
    if is_anchored(claim) or not claim.values.keys().isdisjoint(("rows", "role", "derived")):
        return True
    if claim.origin in ("url", "git"):
        return any(text.find(ACQUIRED) or text.find(_TRAINED) for text in words) or _is_under_data(words)
    return claim.origin is not None and (claim.is_listed or "script" in claim.values or "by" in claim.lists)


def _is_under_data(words: list[Text]) -> bool:
    return any(_DATA_HEADING.fullmatch(text.value) for text in words)


def _is_for_testing(claim: SourceClaim) -> bool:
    if part := claim.get("split") or claim.get("path") or claim.get("unshipped"):
        return is_test(part)
    benchmark = benchmark_at(claim.address, claim.get("config"))
    return bool(benchmark and all(split.role != "train" for split in benchmark.splits.values()))


def says_trained(text: Text) -> bool:
    """Whether the words say that something was trained on. Not `evaluate the trained model on`."""
    cue = _TRAINED.search(text.value)
    return bool(cue and not EVALUATED.search(text.value[: cue.end()]) and not text.find(NOT_USED))


def settle_role(claim: SourceClaim, own: list[Text], context: list[Text]) -> None:
    """Test data shapes the model only where its own sentence, list item or heading says that it was trained on."""
    labels = [text for text in (*own[:1], *context[:1]) if _TEST_LABEL.fullmatch(text.value)]
    cues = (text for text in (*own, *context) if text.find(_TRAINED) or text.find(EVALUATED) or text in labels)
    nearest = next(cues, None)
    claim.is_said_to_train = nearest is not None and says_trained(nearest)
    claim.is_under_data = _is_under_data([*own[:1], *context[:3]])
    if claim.is_in_readme and not (claim.is_said_to_train or claim.is_under_data):
        # A count in passing is the size of the whole data set, or of its test split.
        claim.values.pop("rows", None)
    trained = [split for split in claim.get("split").split("+") if split and not is_test(split)]
    if trained and any(text.find(EVALUATED) for text in own):
        # `train + test`, for `training and evaluation`.
        claim.values["split"] = claim.values["split"].saying("+".join(trained))
    if claim.is_said_to_train or claim.get("role") not in ("", "train", "distillation"):
        return
    is_scored_on = nearest is not None and claim.is_in_readme and not trained and not nearest.find(TRAINING)
    # What came with the task under the name `validation` is the submitter's to train on.
    if (_is_for_testing(claim) and "provided" not in claim.values) or is_scored_on:
        claim.values["role"] = claim.place.saying("evaluation", "nothing there says that it was trained on")


def take_as_training(sources: list[SourceClaim]) -> None:
    """With no run to go by, the one split that a README gives under a heading such as `Dataset` is the model's."""
    for source in sources if len(sources) == 1 else ():
        if source.is_role_assumed and source.is_under_data and source.get("repo") and source.get("split"):
            del source.values["role"]


def assume_split(claim: SourceClaim) -> None:
    """`Fine-tuned on GSM8K` means its training split, as does a trainer's setting that names none."""
    benchmark = benchmark_at(claim.get("repo"), claim.get("config"))
    if benchmark and claim.shapes_model and not claim.is_structured and "split" not in claim.values:
        for name in [name for name, split in benchmark.splits.items() if split.role == "train"][:1]:
            claim.offer("split", claim.values["repo"].saying(name, "assumed, since no split is named"))
