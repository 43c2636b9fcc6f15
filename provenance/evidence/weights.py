"""What files of weights say about themselves. No tensor is loaded, and no pickle is opened."""

import json
import math
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from provenance.core.errors import Problem, UnavailableError
from provenance.files.streams import explaining_failures, open_raw
from provenance.files.types import is_compressed, is_kind

_MODEL_NAME = re.compile(r"model|weight|adapter|lora|ckpt|checkpoint|params|consolidated")
_DATA_NAME = re.compile(r"train|valid|(?<![a-z])val|test|data|token|corpus|shard|ids")
_COMPANION = re.compile(
    r"(?:optimizer|scheduler|scaler|rng_state|training_args|random_states)[\w-]*\.(?:pt|pth|bin|pkl)"
    r"|.*optim_states\.pt|(?:tokenizer|spiece|sentencepiece)[\w.]*\.model"
)
# The format's own limit, and the bits of an element of each of its types.
_HEADER_BYTES = 100_000_000
BITS = {
    "F4": 4,
    "F6_E2M3": 6,
    "F6_E3M2": 6,
    "BOOL": 8,
    "U8": 8,
    "I8": 8,
    "BF16": 16,
    "C64": 64,
    **{f"F8_{layout}": 8 for layout in ("E4M3", "E5M2", "E8M0", "E4M3FNUZ", "E5M2FNUZ")},
    **{f"{letter}{bits}": bits for letter in "FIU" for bits in (16, 32, 64)},
}
_MOST_DIMENSIONS = 32
# A parsed value takes up to 80 bytes. A tensor is about ten, and the largest models have a few hundred thousand.
_MOST_VALUES = 3_000_000


@dataclass(frozen=True)
class Tensor:
    """A tensor's type and shape, as a header gives them. An inventory may leave the type empty."""

    dtype: str
    shape: tuple[int, ...]

    @property
    def parameters(self) -> int:
        """The number of its elements."""
        return math.prod(self.shape)

    @property
    def bits(self) -> int:
        """What its elements take, or 0 if its type is not known."""
        return self.parameters * BITS.get(self.dtype, 0)


@dataclass(frozen=True)
class Header:
    """`fault` says what is wrong with the file, and `unread` why it could not be examined."""

    name: str
    tensors: dict[str, Tensor] = field(default_factory=dict)
    fault: str | None = None
    unread: Problem | None = None


def is_model_companion(name: str) -> bool:
    """A binary file that trainers and tokenizers save beside weights."""
    return bool(_COMPANION.fullmatch(PurePosixPath(name.lower()).name))


def is_weights(name: str) -> bool:
    """Whether the name is that of a file of a model's weights."""
    path = PurePosixPath(name.lower())
    if is_model_companion(name) or is_compressed(name):
        return False
    if is_kind(name, "tensors"):
        return bool(_MODEL_NAME.search(path.stem)) or not _DATA_NAME.search(path.stem)
    return is_kind(name, "weights") or (is_kind(name, "serialized") and bool(_MODEL_NAME.search(path.stem)))


def is_safetensors(name: str) -> bool:
    """Whether the name is that of a file with a header that can be read."""
    return name.lower().endswith(".safetensors")


def are_whole_numbers(values: Any) -> bool:
    """Whether this is a list that can be a shape, or a pair of offsets."""
    is_list = isinstance(values, list) and len(values) <= _MOST_DIMENSIONS
    return is_list and all(type(value) is int and 0 <= value < 1 << 63 for value in values)


def _tensor(name: str, entry: Any) -> tuple[Tensor, int, int]:
    members = entry if isinstance(entry, dict) else {}
    dtype, shape, span = members.get("dtype"), members.get("shape", ""), members.get("data_offsets", "")
    if not (isinstance(dtype, str) and are_whole_numbers(shape) and are_whole_numbers(span) and len(span) == 2):
        raise ValueError(f"its header does not describe the tensor {name[:100]}")
    tensor = Tensor(dtype[:20], tuple(shape))
    if dtype in BITS and tensor.bits != (span[1] - span[0]) * 8:
        raise ValueError(f"the shape of its tensor {name[:100]} does not fit that tensor's bytes")
    return tensor, span[0], span[1]


def _has_too_many_values(document: bytes) -> bool:
    return sum(map(document.count, b"{[,")) > _MOST_VALUES


def _parse(name: str, header: bytes, data_bytes: int) -> Header:
    if _has_too_many_values(header):
        return Header(
            name, unread=Problem(f"its header is over the limit of {_MOST_VALUES:,} values", "save it in more shards")
        )
    repeated: list[str] = []

    def noting_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(members := dict(pairs)) < len(pairs):
            repeated.append(Counter(key for key, _ in pairs).most_common(1)[0][0])
        return members

    try:
        entries = json.loads(header, object_pairs_hook=noting_repeats)
    except (ValueError, RecursionError):
        entries = None
    if not isinstance(entries, dict):
        return Header(name, fault="its header is not a JSON object")
    if repeated:
        return Header(name, fault=f"its header repeats the key {repeated[0][:100]}, which the format forbids")
    try:
        placed = {key: _tensor(key, entry) for key, entry in entries.items() if key != "__metadata__"}
    except ValueError as error:
        return Header(name, fault=str(error))
    tensors, end = {key: tensor for key, (tensor, _, _) in placed.items()}, 0
    for start, stop in sorted(place[1:] for place in placed.values()):
        if start != end:
            return Header(name, tensors, "its tensors overlap or leave gaps")
        end = stop
    if end > data_bytes:
        return Header(name, tensors, f"it is truncated, with {data_bytes:,} of its {end:,} bytes of tensors")
    return Header(
        name, tensors, f"it has {data_bytes - end:,} bytes after its last tensor" if end < data_bytes else None
    )


def read_header(location: str, name: str) -> Header:
    """The header of a safetensors file."""
    try:
        with explaining_failures(), open_raw(location) as raw:
            size = raw.seek(0, 2)
            raw.seek(0)
            head = raw.read(8)
            length = int.from_bytes(head, "little")
            if head == b"version ":
                return Header(name, unread=Problem("it is a Git LFS pointer, not the weights", "run `git lfs pull`"))
            if length > _HEADER_BYTES:
                limit = f"the format's limit of {_HEADER_BYTES:,} bytes"
                return Header(name, fault=f"it is no safetensors file, or its header is over {limit}")
            if 8 + length > size:
                return Header(name, fault="it is truncated inside its header")
            return _parse(name, raw.read(length), size - 8 - length)
    except UnavailableError as error:
        return Header(name, unread=error.problem)


def read_json_object(location: str) -> dict[str, Any] | None:
    """A config or a shard index, or None if the file holds no JSON object."""
    try:
        with explaining_failures(), open_raw(location) as raw:
            content = raw.read(_HEADER_BYTES)
        value = None if _has_too_many_values(content) else json.loads(content)
    except (UnavailableError, ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
