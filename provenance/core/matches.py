"""What a hit says of itself besides its severity: the kind of match, and the part of the item that was found."""

from collections.abc import Collection
from typing import Literal, get_args

Match = Literal["copy", "edited", "variant", "reworded", "translated"]
ItemPart = Literal["question", "answer", "tests"]

MATCHES: tuple[Match, ...] = get_args(Match)
ITEM_PARTS: tuple[ItemPart, ...] = get_args(ItemPart)

# The kinds of which a sentence may simply say that the row holds the item.
ITEM_ITSELF: tuple[Match, ...] = ("copy", "edited")
_NOUNS: dict[Match, tuple[str, str]] = {
    "copy": ("a copy", "copies"),
    "edited": ("an edited copy", "edited copies"),
    "variant": ("a variant", "variants"),
    "reworded": ("a rewording", "rewordings"),
    "translated": ("a translation", "translations"),
}


def in_words(matches: Collection[str], *, plural: bool = True, joint: str = "or") -> str:
    """`a variant`, or `edited copies or variants`."""
    nouns = [_NOUNS[match][plural] for match in MATCHES if match in matches]
    return f" {joint} ".join(filter(None, [", ".join(nouns[:-1]), *nouns[-1:]]))
