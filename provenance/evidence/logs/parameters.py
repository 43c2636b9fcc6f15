"""The trainable and total parameters, as PEFT, Trainer, Unsloth, swift, MLX, Lightning and scripts print them."""

import re
from decimal import Decimal

from provenance.evidence.logs.draft import Parameters
from provenance.evidence.logs.notes import Notes
from provenance.evidence.logs.rule import Match, Rule
from provenance.evidence.logs.run import ParameterCount

_FIGURE = r"(?:\d{1,3}(?:[,_]\d{3}){1,5}|\d{1,15})(?:\.\d{1,12})?(?: ?(?:[KMB]|[mb]illion)\b)?"
_TRAINABLE, _TOTAL = rf"(?P<trainable>{_FIGURE})", rf"(?P<total>{_FIGURE})"
_PARAMETERS = r"[ _](?:model[ _])?param(?:eter)?s?(?:[ _]count)?"
_IS = r"""["']? {0,40}(?:[:=|]|is|are)? {0,40}"""
_OF_TOTAL = rf"(?:(?: ?/ ?| of | out of ){_TOTAL})?"
_UNITS = {"k": 10**3, "m": 10**6, "b": 10**9}
_LIBRARY = re.compile(
    r"\|\| all params: |Number of trainable parameters = |% trained\)|Trainable \[|Trainable parameters: [\d.]+% \("
)
_OTHER_MODEL = re.compile(
    r"(?<![a-z])(?:teacher|reward|ref|reference|critic|judge|vision|encoder|discriminator|non|frozen|lora|adapter)"
    r"[ _-](?:model[ _:]{1,2})?$",
    re.I,
)
_NO_COUNT = re.compile(r" ?%|\w|[.,]\d| (?:tensors|groups|layers|modules|[KMG]i?B)\b")
# Unsloth may print digits from the model's name as its total: 5,000,000,000 for one of 1.5 billion.
_FROM_NAME = re.compile(r",000,000,000 \([\d.]+% trained\)")
# A count that ends in eight zeros was rounded.
_ROUND = 10**8


def _span(written: str) -> tuple[int, int] | None:
    digits = written.rstrip("KkMmBbilon ").replace(",", "").replace("_", "")
    unit = _UNITS.get(written.lstrip("0123456789,_. ")[:1].lower(), 1)
    value = int(Decimal(digits) * unit)
    if not value or (unit == 1 and value != Decimal(digits)):
        return None
    error = unit // 10 ** len(digits.partition(".")[2]) if unit > 1 else 0
    if unit == 1 and value % _ROUND == 0:
        error = _ROUND // 2
    return value - error, value + error


def _counts(notes: Notes, match: Match) -> None:
    if _OTHER_MODEL.search(match.string[max(0, match.start() - 30) : match.start()]):
        return
    is_from_library = bool(_LIBRARY.search(notes.line.text))
    kinds: tuple[Parameters, ...] = ("trainable",) if _FROM_NAME.search(notes.line.text) else ("trainable", "total")
    for which in kinds:
        written = match.groupdict().get(which)
        if written and not _NO_COUNT.match(match.string, match.end(which)) and (span := _span(written)):
            shown = f"{int(written):,}" if written.isdigit() else written
            notes.parameters(which, ParameterCount(shown, *span, notes.file.cite(*notes.line), is_from_library))


RULES = [
    Rule(rf"\b(?:trainable|learnable){_PARAMETERS}{_IS}{_TRAINABLE}{_OF_TOTAL}", _counts),
    Rule(rf"\b(?:total|all|total number of){_PARAMETERS}{_IS}{_TOTAL}", _counts),
    Rule(rf"\bTrainable parameters: [\d.]{{1,12}}% \({_TRAINABLE}/{_TOTAL}\)", _counts),
    Rule(rf"\b{_TOTAL} Params \({_TRAINABLE} Trainable", _counts),
    Rule(rf"(?:^|with |has ) {{0,8}}{_TRAINABLE} {{1,12}}trainable param(?:eter)?s(?:[^:=\w]{{0,9}}$|,| \()", _counts),
    Rule(rf"(?:^|with |has ) {{0,8}}{_TOTAL} {{1,12}}total param(?:eter)?s(?:[^:=\w]{{0,9}}$|,| \()", _counts),
    Rule(rf"\bparam(?:eter)?s:? trainable{_IS}{_TRAINABLE}(?: ?/ ?| of |[ ,|/]{{1,4}}total{_IS}){_TOTAL}", _counts),
]
