"""Words that give the sizes of several splits, as `7,473 train + 1,319 test samples` does."""

import re

from provenance.drafting import phrases
from provenance.drafting.claims import SourceClaim, Text
from provenance.drafting.vocabulary import ROW_NOUNS
from provenance.manifest.counts import parse_count

_SPLIT = r"(?P<split>train|test|val|dev)(?:ing|id|idation)?(?:[- ](?:set|split))?\b"
_COUNT = rf"(?P<count>{phrases.COUNT.pattern})"
_NOUN = rf"(?:\s(?:{ROW_NOUNS}|questions))?"
_COUNT_FIRST = re.compile(rf"{_COUNT}{_NOUN}\s(?:for\s|in\s(?:the\s)?|\()?{_SPLIT}{_NOUN}", re.I)
_SPLIT_FIRST = re.compile(rf"(?<![\w/.-]){_SPLIT}(?:\s?[:=]\s{{1,3}}|\s\(?){_COUNT}{_NOUN}", re.I)


def _kind(split: str) -> str:
    """`val`, `valid` and `validation` are one split, and so are `train` and `train_sft`."""
    return re.sub(r"^(train|test|val)[a-z_]{0,12}$", r"\1", split.lower())


def take_sizes(claim: SourceClaim, texts: list[Text]) -> list[Text]:
    """Note the size of each split where the texts give several. Returns the texts without those words."""
    for pattern in (_COUNT_FIRST, _SPLIT_FIRST):
        found = [
            (_kind(match["split"]), count)
            for text in texts
            for match in pattern.finditer(text.value)
            if (count := phrases.as_count(text.part(*match.span("count"))))
        ]
        if len(sizes := dict(found)) == len(found) > 1:
            claim.sizes = sizes
            return [text.without(pattern) for text in texts]
    return texts


def is_of_all_splits(count: Text, claim: SourceClaim) -> bool:
    """A count beside the sizes that is above each of them is their sum, and a smaller one is what was taken."""
    sizes = [parse_count(size.value).low for size in claim.sizes.values()]
    return bool(sizes) and parse_count(count.value).low > max(sizes)


def likeliest_size(claim: SourceClaim, split: str) -> Text | None:
    """The count that stands for a source until its split is settled."""
    return claim.sizes.get(_kind(split)) or claim.sizes.get("train") or next(iter(claim.sizes.values()), None)


def settle_size(claim: SourceClaim) -> None:
    """Give a source the size of its own split, which the code may have been the first to name."""
    rows = claim.values.get("rows")
    if rows is None or rows not in claim.sizes.values():
        return
    if size := claim.sizes.get(_kind(claim.get("split") or ("train" if claim.shapes_model else "test"))):
        claim.values["rows"] = size
    else:
        del claim.values["rows"]
        sizes = "; ".join(f"{split} {size.value}" for split, size in claim.sizes.items())
        claim.todos.append(f"{rows.cite} gives the sizes of several splits ({sizes}); set `rows` to what was used")
