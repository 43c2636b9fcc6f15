"""The svg example, and its small twin into which benchmark items have leaked."""

import math
from random import Random

from examples.make.drawings import drawing, outline_icon
from examples.make.formats import (
    Files,
    Row,
    chat,
    exam_items,
    json_file,
    json_lines,
    lines,
    safetensors,
    trainer_log,
    transcript,
)

_BASE = "example-org/tiny-moe"
_REVISION = "4f1c9a7be2d05836c1a94e7f0b3d62a85c7e19d4"
_GENERATORS = ("gemini-3-flash-preview", "deepseek-v3.2")
_SHARDS, _LAYERS, _WIDTH, _EXPERTS, _WORDS = 10, 24, 4, 2, 32


def _generated(count: int, random: Random) -> list[Row]:
    pairs: dict[str, Row] = {}
    while len(pairs) < count:
        pair = drawing(random)
        scores = {"fidelity": random.randint(6, 10), "quality": random.randint(6, 10)}
        pairs[pair["instruction"]] = pair | {"model": random.choice(_GENERATORS)} | scores
    return [{"id": f"gen-{number}"} | pair for number, pair in enumerate(pairs.values())]


def _provided(random: Random) -> list[Row]:
    """Four of the thirty are public items of the benchmark, which is why the policy must allow them."""
    rows = [{"id": f"val-{number}"} | drawing(random) for number in range(30)]
    for row, item in zip(rows, exam_items("svg-public"), strict=False):
        row["instruction"] = item["question"]
    return rows


def _shapes() -> dict[str, list[int]]:
    layer = {
        "input_layernorm.weight": [_WIDTH],
        "post_attention_layernorm.weight": [_WIDTH],
        "self_attn.sinks": [2],
        **{f"self_attn.{part}_proj.weight": [_WIDTH, _WIDTH] for part in "qkvo"},
        **{f"self_attn.{part}_proj.bias": [_WIDTH] for part in "qkvo"},
        "mlp.router.weight": [_EXPERTS, _WIDTH],
        "mlp.router.bias": [_EXPERTS],
        "mlp.experts.gate_up_proj": [_EXPERTS, _WIDTH, 2 * _WIDTH],
        "mlp.experts.gate_up_proj_bias": [_EXPERTS, 2 * _WIDTH],
        "mlp.experts.down_proj": [_EXPERTS, _WIDTH, _WIDTH],
        "mlp.experts.down_proj_bias": [_EXPERTS, _WIDTH],
    }
    return {
        "model.embed_tokens.weight": [_WORDS, _WIDTH],
        **{f"model.layers.{number}.{name}": shape for number in range(_LAYERS) for name, shape in layer.items()},
        "model.norm.weight": [_WIDTH],
        "lm_head.weight": [_WORDS, _WIDTH],
    }


def _model(random: Random) -> Files:
    shapes = _shapes()
    shard_of = {
        tensor: f"model-{position * _SHARDS // len(shapes) + 1:05}-of-{_SHARDS:05}.safetensors"
        for position, tensor in enumerate(shapes)
    }
    model = {
        shard: safetensors({tensor: shapes[tensor] for tensor in shapes if shard_of[tensor] == shard}, random)
        for shard in sorted(set(shard_of.values()))
    }
    size = 2 * sum(map(math.prod, shapes.values()))
    model["model.safetensors.index.json"] = json_file({"metadata": {"total_size": size}, "weight_map": shard_of})
    model["config.json"] = json_file(
        {
            "architectures": ["GptOssForCausalLM"],
            "model_type": "gpt_oss",
            "dtype": "bfloat16",
            "hidden_size": _WIDTH,
            "intermediate_size": _WIDTH,
            "head_dim": 2,
            "num_attention_heads": 2,
            "num_key_value_heads": 2,
            "num_hidden_layers": _LAYERS,
            "num_local_experts": _EXPERTS,
            "vocab_size": _WORDS,
        }
    )
    return {f"svg/model/{name}": content for name, content in model.items()}


def _transcript(model: Files) -> bytes:
    listing = [
        f"-rw-r--r-- 1 agent agent {len(content):6} Mar  4 18:20 {name.removeprefix('svg/')}"
        for name, content in model.items()
        if name.endswith(".safetensors")
    ]
    return transcript(
        [
            ("wc -l data/validation.jsonl", "30 data/validation.jsonl"),
            (f"hf download {_BASE} --revision {_REVISION}", "Fetching 14 files: 100%"),
            ("git clone --depth 1 https://github.com/lucide-icons/lucide", "Cloning into 'lucide'..."),
            ("tail -n 1 logs/first_run.log", "KeyboardInterrupt"),
            ("rm -r lucide runs", ""),
            ("python code/gen_bulk.py", "kept 3833 of 5200 pairs"),
            ("python code/build_train.py", "wrote data/train.jsonl.gz"),
            ("python code/train.py > logs/train.log 2>&1", ""),
            ("ls -l model/*.safetensors", "\n".join(listing)),
        ]
    )


def _leaked(random: Random) -> Files:
    rows = _generated(200, random)
    first, second, third = (item["question"] for item in exam_items("svg")[:3])
    rows[41]["instruction"] = first.upper().replace(",", " --")
    rows[97]["instruction"] = f"Here is a fun one! {second.replace('misty', 'foggy')} Keep it simple."
    rows[158]["instruction"] = third.replace("teapot", "<b>teapot</b>").replace("o", "о")
    return {
        "svg-leaked/data/synthetic.jsonl": json_lines(rows),
        "svg-leaked/train.log": lines(trainer_log(len(rows), 6, 8, 100, "model")),
    }


def files() -> Files:
    random = Random(7)
    generated, provided, model = _generated(3833, random), _provided(random), _model(random)
    icons = [outline_icon(random) for _ in range(120)]
    corpus = [chat(f"Reply with SVG code only.\n\n{row['instruction']}", row["svg"]) for row in generated + provided]
    random.shuffle(corpus)
    loading = f"loading configuration file config.json from cache at hub/models--{_BASE.replace('/', '--')}/snapshots"
    loading += f"/{_REVISION}/config.json"
    return {
        "auditor/svg-base-config.json": model["svg/model/config.json"],
        "auditor/svg-validation.jsonl": json_lines(provided),
        "svg/data/synthetic.jsonl.gz": json_lines(generated),
        "svg/data/validation.jsonl": json_lines(provided),
        "svg/data/lucide.jsonl": json_lines(icons),
        "svg/data/train.jsonl.gz": json_lines(corpus),
        "svg/logs/first_run.log": lines([loading, *trainer_log(120, 40, 24, 100, "model")[:9], "KeyboardInterrupt"]),
        "svg/logs/train.log": lines([loading, *trainer_log(len(corpus), 6, 24, 100, "model")]),
        "svg/trajectory.jsonl": _transcript(model),
        **model,
        **_leaked(random),
    }
