"""What a config.json says of a transformer's sizes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

# The vocabulary is not among them, since fine-tuning often adds tokens.
_DIMENSIONS = {
    "hidden_size": ("n_embd", "d_model"),
    "num_hidden_layers": ("n_layer", "num_layers", "n_layers"),
    "num_attention_heads": ("n_head", "num_heads", "n_heads"),
    "num_key_value_heads": (),
    "head_dim": (),
    "intermediate_size": ("n_inner", "ffn_dim"),
    "moe_intermediate_size": (),
    "num_local_experts": ("num_experts", "n_routed_experts"),
}
# The model types whose layers are all alike: attention, and an MLP or experts, with a gate or without.
_GATED = re.compile(
    r"llama|mistral|ministral3?|mixtral|qwen[23](?:_moe)?|qwen(?:2|2_5|3)_vl(?:_text)?|gemma[23]?(?:_text)?|phi3|gpt_oss"
    r"|olmo[23e]?|granite|cohere2?|smollm3|stablelm|minicpm|internlm[23]|glm4?|exaone4|seed_oss"
)
_UNGATED = re.compile(r"gpt2|gptj|gpt_neox|phi|starcoder2")
# In these, a head is not as wide as the model divided by its heads.
_OWN_HEAD_WIDTH = re.compile(r"qwen3.*|gemma.*|gpt_oss|glm4?|seed_oss")
_TOWER_CONFIG = re.compile(r"(?:vision|visual|audio)_config")
# No model has a dimension near this. It keeps the arithmetic on an untrusted config small.
_LARGEST = 1 << 32


def _is_size(value: Any) -> bool:
    return type(value) is int and 0 < value < _LARGEST


@dataclass(frozen=True)
class Architecture:
    """A size is 0 where the config does not give it."""

    config: Mapping[str, Any]

    @cached_property
    def values(self) -> dict[str, Any]:
        """The config's keys, with those of its language model on top."""
        inner = self.config.get("text_config")
        return {**self.config, **(inner if isinstance(inner, dict) else {})}

    @cached_property
    def dimensions(self) -> dict[str, int]:
        """The sizes that fine-tuning leaves as they are, under their usual names."""
        return {
            name: self.values[key]
            for name, synonyms in _DIMENSIONS.items()
            for key in (*synonyms, name)
            if _is_size(self.values.get(key))
        }

    def size(self, name: str) -> int:
        """A dimension by its usual name, or any other whole number by its key."""
        return self.dimensions.get(name) or (self.values[name] if _is_size(self.values.get(name)) else 0)

    def sizes_named(self, pattern: str) -> set[int]:
        """Every whole number whose key has a match of the pattern."""
        return {value for key, value in self.values.items() if _is_size(value) and re.search(pattern, key)}

    @property
    def model_type(self) -> str:
        """That of the language model."""
        return str(self.values.get("model_type") or "")

    @property
    def is_gated(self) -> bool:
        """Whether its MLP has a gate, as most have."""
        return not _UNGATED.fullmatch(self.model_type)

    @property
    def is_known(self) -> bool:
        """Whether the shapes of its layers follow from its dimensions in the usual way."""
        return not self.model_type or not self.is_gated or bool(_GATED.fullmatch(self.model_type))

    @property
    def has_towers(self) -> bool:
        """Whether it has a model for pictures or sound beside the language model."""
        return any(map(_TOWER_CONFIG.fullmatch, self.config)) or "text_config" in self.config

    @property
    def hidden(self) -> int:
        """The model's width."""
        return self.size("hidden_size")

    @property
    def head(self) -> int:
        """The width of one attention head."""
        heads = self.size("num_attention_heads")
        derived = self.hidden // heads if heads and not _OWN_HEAD_WIDTH.fullmatch(self.model_type) else 0
        return self.size("head_dim") or derived

    @property
    def queries(self) -> int:
        """The width of all query heads."""
        return self.size("num_attention_heads") * self.head

    @property
    def keys(self) -> int:
        """The width of all key heads, and of all value heads."""
        return self.size("num_key_value_heads") * self.head or self.queries

    @property
    def mlp(self) -> int:
        """The inner width of a dense MLP."""
        return self.size("intermediate_size") or (4 * self.hidden if self.model_type in ("gpt2", "gptj") else 0)

    @property
    def expert(self) -> int:
        """The inner width of one expert."""
        return self.size("moe_intermediate_size") or self.mlp
