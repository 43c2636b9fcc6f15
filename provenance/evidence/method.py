"""How a run trains: all weights or adapters, for how many epochs, and where it saves."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from provenance.core.check import Evidence

Tuning = Literal["full", "LoRA"]

_NAMES_TUNING = {"adapter", "finetuning_type", "fine_tune_type", "train_type", "tuner_type", "sft_type"}
_SWITCHES_ADAPTERS = {"use_peft", "use_lora", "lora_enable", "lora_rank"}
_OFF = {"0", "false", "no", "none", "null"}
_CHOOSES_TUNING = re.compile(
    r"(?:(?:use|with|enable|apply|do|no|is)_?)?(?:q?lora|peft)(?:_(?:enabled?|r|rank))?|(?:use_)?full_?(?:fine\w+|ft)",
    re.I,
)
_EPOCHS = re.compile(r"(?:num_|n_|max_|total_)?(?:train_)?epochs")


@dataclass
class Method:
    """What a launch's code and settings have shown so far."""

    tuning: Tuning | None = None
    # Where the tuning is chosen, and whether a setting names it, which outweighs what the code suggests.
    tuned_at: Evidence | None = None
    is_named: bool = False
    # Whether the code chooses the tuning, or whether to merge, by a condition that could not be decided.
    is_tuning_open: bool = False
    is_merge_open: bool = False
    epochs: float | None = None
    merged_at: Evidence | None = None
    # The places that it saves a model in, in order.
    saves: dict[str, Evidence] = field(default_factory=dict)

    @property
    def known_tuning(self) -> Tuning | None:
        """The tuning, unless it rests on a switch that may be either way."""
        return self.tuning if self.is_named or not self.is_tuning_open else None

    @property
    def merges(self) -> bool:
        """Whether it is known to merge its adapters into the base."""
        return self.known_tuning == "LoRA" and self.merged_at is not None and not self.is_merge_open

    def note_undecided(self, names: Iterable[str]) -> None:
        """Note a condition on these names that could go either way."""
        for name in names:
            self.is_tuning_open |= _CHOOSES_TUNING.fullmatch(name) is not None
            self.is_merge_open |= "merge" in name.lower()

    def suggest(self, tuning: Tuning, evidence: Evidence) -> None:
        """Note what the code suggests. A sign of adapters outweighs the lack of one."""
        if not self.is_named and self.tuning != "LoRA":
            self.tuning, self.tuned_at = tuning, evidence

    def note_setting(self, name: str, value: str, evidence: Evidence) -> None:
        """Note a flag, a config's key or a keyword argument, if it tells of the method. Later ones replace earlier."""
        key, value = name.rpartition(".")[2], value.lower()
        if key in _NAMES_TUNING and value in ("full", "lora", "qlora"):
            self.tuning, self.tuned_at, self.is_named = "full" if value == "full" else "LoRA", evidence, True
        elif key in _SWITCHES_ADAPTERS and re.fullmatch(r"\w+", value) and value not in _OFF:
            self.suggest("LoRA", evidence)
            # A rank is often left in a config whose switch is off.
            self.is_named |= key != "lora_rank"
        elif _EPOCHS.fullmatch(key) and re.fullmatch(r"[0-9]{1,4}(?:\.[0-9]{1,3})?", value):
            self.epochs = float(value)


def tells_of_method(name: str) -> bool:
    """Whether `Method.note_setting` has any use for a setting of this name."""
    key = name.rpartition(".")[2]
    return key in _NAMES_TUNING or key in _SWITCHES_ADAPTERS or _EPOCHS.fullmatch(key) is not None
