"""Values that hold for the whole submission: the base model, the total, the training file and the holdout."""

import re

from provenance.drafting import phrases
from provenance.drafting.claims import Declared, Text
from provenance.drafting.folder import is_general
from provenance.drafting.names import MODEL_NAME
from provenance.drafting.vocabulary import NOT_USED, meaning_of, phrase
from provenance.files.types import holds_rows

# The words come just before the model's name, which may be a link's text.
_TUNED = re.compile(
    r"\b(?:fine[- ]?tun(?:e|es|ed|ing)|(?:post-)?train(?:s|ed|ing)?|base model|based on|built on|starting from)\W{1,6}"
    r"(?:(?:of|on|from|the|a|is|version)\W{1,4}){0,3}(?:[^\[\]]{1,80}\]\()?(?:https://[\w.]{1,30}/)?$",
    re.I,
)
_CODE_BLOCK = re.compile(r"```[^`]*```")
_AS_BASE = re.compile(r"\W{1,6}(?:model )?(?:as|is|was) (?:a|the|our) (?:base|backbone|starting)", re.I)


def read_base(text: Text, declared: Declared) -> None:
    """`text` is known to speak of the base model."""
    plain = text.without(phrases.URL)
    if repo := text.find(phrases.HUB_URL) or plain.without(phrases.FILE).find(phrases.REPO):
        declared.state("base model", repo)
        declared.state("base revision", text.find(phrases.REVISION))
    elif re.match(r"\W{0,3}(?:none|null|false|n/a|no base|from scratch)\b", text.value, re.I):
        declared.state("base model", text.saying("none"))
    elif text and not is_general(text.file):
        declared.todos.append(f"{text.cite} gives the base model as {text.value}, which is no Hub id")


def read_models(document: Text, declared: Declared) -> None:
    """Note the models that a document names, and which of them a sentence says were fine-tuned."""
    plain = document.without(_CODE_BLOCK)
    for name in MODEL_NAME.finditer(plain.value):
        declared.model_names.append(plain.part(*name.span()))
        if _TUNED.search(plain.value[max(0, name.start() - 100) : name.start()]):
            declared.tuned_names.append(declared.model_names[-1])
    for found in re.finditer(r"(?m)^[^/\n]*/.*", document.value):
        for sentence in document.part(*found.span()).part(0, 2000).split(re.compile(r"\.\s")):
            for model in phrases.models(sentence, declared.folder):
                before, _, after = sentence.value.partition(model.value)
                declared.models.append(model)
                if (_TUNED.search(before) or _AS_BASE.match(after)) and not sentence.find(NOT_USED):
                    declared.tuned_models.append(model)


def read_training_file(text: Text, declared: Declared) -> None:
    """State the first data file that the words name as the training file, or add a to-do if it is not shipped."""
    named = next((file for file in text.find_all(phrases.FILE) if holds_rows(file.value)), None)
    if named and (path := declared.folder.find(named.value, named.file)):
        declared.state("training file", named.saying(path))
    elif named:
        declared.todos.append(f"{named.cite} names the training file {named.value}, which is not in the folder")


def read_overall(key: str, text: Text, declared: Declared) -> bool:
    """Takes a value that is about the whole submission, and says whether this was one."""
    meaning = meaning_of(key)
    if meaning == "base":
        read_base(text, declared)
    elif meaning == "base revision":
        declared.state("base revision", text.saying(text.value.strip("`. ")))
    elif meaning == "total":
        found = [count for count, _ in phrases.counts(text)]
        declared.state("total", phrases.as_count(text) or next(iter(found), None))
        read_training_file(text, declared)
    elif phrase(r"(?:final )?(?:train|training|corpus) (?:data )?(?:file|path)").fullmatch(key):
        read_training_file(text, declared)
    elif phrase(r"h[oe]ld ?out(?: frac\w{0,4}| ratio| share)?").fullmatch(key) and (
        share := text.find(re.compile(r"^(?:0\.\d{1,6}|\d{1,2}(?:\.\d{1,3})?\s?%)"))
    ):
        declared.state("holdout", share)
    else:
        return False
    return True
