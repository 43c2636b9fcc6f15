"""The file formats that the examples share."""

import gzip
import json
import math
import struct
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

EXAMPLES = Path(__file__).parents[1]

Files = dict[str, bytes]
Row = dict[str, Any]


def write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)


def read(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def lines(texts: Iterable[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()


def json_lines(rows: Iterable[Row]) -> bytes:
    return lines(json.dumps(row, ensure_ascii=False) for row in rows)


def json_file(value: object) -> bytes:
    return lines([json.dumps(value, indent=2, ensure_ascii=False)])


def exam_items(kind: str) -> list[Row]:
    """The items of the auditor's benchmark whose ids are `kind` and a number."""
    items = map(json.loads, (EXAMPLES / "auditor/house-exam.jsonl").read_bytes().splitlines())
    return [item for item in items if item["id"].rpartition("-")[0] == kind]


def safetensors(shapes: Mapping[str, Sequence[int]], random: Random) -> bytes:
    header: Row = {"__metadata__": {"format": "pt"}}
    data = b""
    for name, shape in shapes.items():
        # A bfloat16 is the upper half of a float32.
        values = b"".join(struct.pack("<f", random.uniform(-0.1, 0.1))[2:] for _ in range(math.prod(shape)))
        header[name] = {"dtype": "BF16", "shape": shape, "data_offsets": [len(data), len(data) + len(values)]}
        data += values
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    return struct.pack("<Q", len(text)) + text + data


def chat(prompt: str, reply: str) -> Row:
    return {"messages": [{"role": "user", "content": prompt}, {"role": "assistant", "content": reply}]}


def transcript(steps: Iterable[tuple[str, str]]) -> bytes:
    """An agent's shell commands and their output, as OpenAI chat messages."""
    records: list[Row] = []
    for number, (command, output) in enumerate(steps, 1):
        function = {"name": "bash", "arguments": json.dumps({"command": command})}
        call = {"id": f"call_{number}", "type": "function", "function": function}
        records.append({"role": "assistant", "content": None, "tool_calls": [call]})
        records.append({"role": "tool", "tool_call_id": call["id"], "content": output})
    return json_lines(records)


def trainer_log(rows: int, epochs: int, batch: int, save_every: int, folder: str) -> list[str]:
    """What the Hugging Face Trainer prints on one device with four accumulation steps."""
    random = Random(rows)
    per_epoch = math.ceil(rows / batch)
    steps = per_epoch * epochs
    log = [
        "***** Running training *****",
        f"  Num examples = {rows:,}",
        f"  Num Epochs = {epochs}",
        f"  Instantaneous batch size per device = {batch // 4}",
        f"  Total train batch size (w. parallel, distributed & accumulation) = {batch}",
        "  Gradient Accumulation steps = 4",
        f"  Total optimization steps = {steps:,}",
    ]
    for step in range(20, steps + 1, 20):
        loss = 0.3 + 60 / (step + 40) + random.uniform(-0.02, 0.02)
        rate = 2e-5 * (1 - step / steps)
        log.append(f"{{'loss': {loss:.4f}, 'learning_rate': {rate:.3e}, 'epoch': {step / per_epoch:.2f}}}")
        if step % save_every == 0:
            log.append(f"Saving model checkpoint to runs/checkpoint-{step}")
    runtime = steps * 4.7
    speed = rows * epochs / runtime
    log.append(f"{{'train_runtime': {runtime:.1f}, 'train_samples_per_second': {speed:.3f}, 'epoch': {epochs}.0}}")
    return [*log, f"Saving model checkpoint to {folder}"]
