"""What each character counts as, and the table of it that the compiled tokeniser reads.

Folding works on one code point at a time. It decomposes (NFKD) and drops accents, so any two spellings that NFKC
makes equal fold alike, with no need to see their neighbours.
"""

import html.entities
import re
import string
import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from provenance.core.arrays import Ints, Uints
from provenance.matching.lexical.array_cache import Arrays, cached_arrays
from provenance.matching.lexical.notation import COMMANDS, MARK, OPERATORS, SPELLED_OUT

SEPARATOR, LETTER, DIGIT, STANDALONE = range(4)
# Each LaTeX command has a code point of its own, from here on, beyond Unicode's.
FIRST_COMMAND = 0x110000

_UNSPACED_SCRIPT = re.compile(r"CJK|HIRAGANA|KATAKANA|THAI|LAO|KHMER|MYANMAR|TIBETAN|YI |BOPOMOFO|IDEOGRAPHIC")
_INVISIBLE_CATEGORIES = {"Mn", "Me", "Cf"}
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"
_APOSTROPHES = "\u02b9\u02ba\u02bb\u02bc\u02bd\u02c8"
_LATIN_VARIANT = re.compile(
    r"LATIN (?:(?:SMALL |CAPITAL )?LETTER )(?:SMALL CAPITAL |DOTLESS |SCRIPT )?([A-Z])(?: WITH .*)?"
)
# Unicode's list files the capital I under l, and lacks a few pairs that are used in practice. Nu and upsilon look like
# one Latin letter as capitals and another in lower case, so for them appearance wins over case folding.
_LOOK_ALIKES = {
    twin: latin
    for latin, twins in map(str.split, ["n Νп", "v ν", "y Υ", "u υ", "i ΙιІі", "l Ӏӏ", "h η", "k κк", "e ε", "ss ß"])
    for twin in twins
}

_FORMATTING_TAGS = (
    "a abbr b bdi big cite code del em font i ins kbd mark q s samp small span strike strong sub sup tt u var wbr"
)
_BLOCK_TAGS = (
    "article blockquote body br center dd div dl dt h1 h2 h3 h4 h5 h6 hr html li ol p pre section table tbody td th "
    "thead tr ul"
)


class Folding(NamedTuple):
    """A step packs UTF-8 bytes (bits 0-31), their number (32-34), their kind (36-37) and whether more follow (40)."""

    first_step: Ints
    steps: Ints
    entity_names: Ints
    entity_codes: Ints
    tag_names: Ints
    tag_is_inline: Ints
    command_names: Ints
    # For each code point, its bits of notation.py.
    operators: Uints


@cache
def _look_alikes() -> dict[str, str]:
    from confusable_homoglyphs.confusables import confusables_data

    found: dict[str, str] = {}
    for latin in "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ":
        for twin in confusables_data.get(latin, ()):
            character = twin["c"].strip("\u200e")
            if len(character) == 1 and not character.isascii() and character.isalpha():
                found.setdefault(character.casefold(), latin.lower())
    return found | _LOOK_ALIKES


def _fold_part(character: str) -> list[tuple[int, str]]:
    category = unicodedata.category(character)
    is_control = category == "Cc" and not character.isspace()
    if category in _INVISIBLE_CATEGORIES or is_control or character in _BLANK_LETTERS:
        return []
    if category == "Nd":
        return [(DIGIT, str(unicodedata.decimal(character)))]
    if (category[0] != "L" and category not in ("Mc", "Nl")) or character in _APOSTROPHES:
        return [(SEPARATOR, "")]
    name = unicodedata.name(character, "")
    if _UNSPACED_SCRIPT.match(name):
        return [(STANDALONE, character)]
    if variant := _LATIN_VARIANT.fullmatch(name):
        return [(LETTER, variant[1].lower())]
    lower = character.casefold()
    return [(LETTER, letter) for letter in _look_alikes().get(character) or _look_alikes().get(lower, lower)]


def fold(character: str) -> list[tuple[int, str]]:
    """The character as kinds and letters: none if it is invisible, several if it is a ligature."""
    parts = "".join(SPELLED_OUT.get(part.lower(), part) for part in unicodedata.normalize("NFKD", character))
    return [step for part in parts for step in _fold_part(part)]


def name_code(name: str) -> int:
    """An entity's, a tag's or a command's name as a number. Exact up to eight letters, and a hash beyond."""
    code = 0
    for byte in name.encode():
        code = ((code << 7) ^ (code >> 49) ^ byte) & ((1 << 56) - 1)
    return code


def _packed(steps: list[tuple[int, str]]) -> list[int]:
    encoded = [(kind, letter.encode()) for kind, letter in steps]
    words = [int.from_bytes(data, "little") | len(data) << 32 | kind << 36 | 1 << 40 for kind, data in encoded]
    return [*words[:-1], words[-1] ^ 1 << 40]


def _build() -> Arrays:
    # Step 0 is a separator, which is what unassigned and private characters count as. -1 marks the invisible ones.
    first_step, steps = np.zeros(FIRST_COMMAND + len(COMMANDS), np.int32), [0]
    operators = np.zeros(len(first_step), np.uint16)
    operators[[ord(mark) for mark in string.punctuation]] = MARK
    operators[[ord(symbol) for symbol in OPERATORS]] = [bits | MARK for bits in OPERATORS.values()]
    for code in [*range(0x40000), *range(0xE0000, 0xE1000)]:
        if unicodedata.category(chr(code)) not in ("Cn", "Co", "Cs"):
            folded = fold(chr(code))
            if not folded:
                first_step[code] = -1
            elif folded != [(SEPARATOR, "")]:
                first_step[code] = len(steps)
                steps += _packed(folded)
    commands = sorted(COMMANDS, key=name_code)
    for code, name in enumerate(commands, FIRST_COMMAND):
        first_step[code], operators[code] = len(steps), OPERATORS.get(COMMANDS[name], 0) | MARK
        steps += _packed([step for character in f" {COMMANDS[name]} " for step in fold(character)])
    named = html.entities.html5.items()
    entities = sorted((name_code(name[:-1]), ord(text[0])) for name, text in named if ";" in name)
    inline_tags = _FORMATTING_TAGS.split()
    tags = sorted((name_code(tag), tag in inline_tags) for tag in inline_tags + _BLOCK_TAGS.split())
    columns = [first_step, steps, *zip(*entities, strict=True), *zip(*tags, strict=True)]
    columns += [list(map(name_code, commands)), operators]
    return {name: np.array(column) for name, column in zip(Folding._fields, columns, strict=True)}


@cache
def folding() -> Folding:
    """The tokeniser's tables for this Python's version of Unicode."""
    return Folding(**cached_arrays("folding", unicodedata.unidata_version, _build))
