"""What a hit says of itself besides its severity: the kind of match, and the part of the item that was found."""

from typing import Literal, get_args

Match = Literal["copy", "edited", "variant", "reworded", "translated"]
ItemPart = Literal["question", "answer", "tests"]

MATCHES: tuple[Match, ...] = get_args(Match)
ITEM_PARTS: tuple[ItemPart, ...] = get_args(ItemPart)
