"""The lean example: provided theorems, mutants of them, synthetic theorems and a prover's attempts."""

import re
from random import Random

from examples.make.formats import (
    Files,
    Row,
    exam_items,
    json_file,
    json_lines,
    lines,
    safetensors,
    trainer_log,
    transcript,
)

_BASE = "example-org/tiny-prover"
_REVISION = "b83e07d5a1c64f29e8d0735b9a2c41f6e07d58a3"
# LoRA of rank 4 on the four attention projections of two layers, over the 1,832 parameters of the base.
_PARAMETERS = "trainable params: 512 || all params: 2,344 || trainable%: 21.8430"
_NAMES = ("ab", "xy", "mn", "st", "uv", "cd")

# Each is a topic, a statement that is true for any positive i, j and k, and its proof.
_PROVIDED = (
    ("linear", "({x} : ℝ) (h₀ : {i} * {x} + {j} = {i} * {k} + {j}) : {x} = {k}", "linarith"),
    (
        "system",
        "({x} {y} : ℚ) (h₀ : {x} + {y} = {i}) (h₁ : {x} - {y} = {j}) : 2 * {x} + {k} = {i} + {j} + {k}",
        "linarith",
    ),
    ("expand", "({x} : ℤ) : ({x} + {i}) * ({x} + {j}) = {x} ^ 2 + ({i} + {j}) * {x} + {i} * {j}", "ring"),
    ("bound", "({x} {y} : ℕ) (h₀ : {x} ≤ {i}) (h₁ : {y} < {j}) : {x} + {y} < {i} + {j} + {k}", "omega"),
    ("square", "({x} : ℝ) : 2 * {i} * {x} ≤ {x} ^ 2 + {i} ^ 2 + {j}", "nlinarith [sq_nonneg ({x} - {i})]"),
    ("divides", "({x} {y} : ℤ) (h₀ : {y} = {i} * {x}) : {i} ∣ {j} * {y} + {i} * {k}", "subst h₀; omega"),
)
_SYNTHETIC = (
    ("length", "(l : List ℕ) : (l ++ [{i}, {j}]).reverse.length = l.length + 2", "simp"),
    ("member", "(S : Finset ℕ) : {i} ∈ insert {j} (insert {i} S) ∪ Finset.Icc 1 {k}", "simp"),
    ("maximum", "({x} : ℕ) : min {x} {i} ≤ max ({x} + {j}) {k}", "omega"),
    ("absolute", "({x} {y} : ℝ) : 0 < |{i} * {x} - {j} * {y}| + {k}", "positivity"),
)
_ATTEMPTED = (
    ("logarithm", "({x} : ℝ) : Real.log (Real.exp ({i} * {x} + {j})) = {j} + {i} * {x}", "rw [Real.log_exp]; ring"),
    ("monotone", ": Monotone fun {x} : ℕ => {i} * {x} + {j}", "intro p q hpq; dsimp only; gcongr"),
    ("witness", ": ∃ {x} : ℕ, {i} < {x} ∧ {j} ≤ {x} + {k}", "exact ⟨{i} + {j}, by norm_num⟩"),
)


def _theorems(kind: str, families: tuple[tuple[str, str, str], ...], count: int, random: Random) -> list[Row]:
    rows = []
    for number in range(count):
        topic, statement, proof = random.choice(families)
        values = dict(zip("xyijk", [*random.choice(_NAMES), *random.sample(range(3, 200), 3)], strict=True))
        statement = f"theorem {topic}_{kind[0]}{number} {statement.format(**values)}"
        rows.append({"id": f"{kind}-{number}", "statement": statement, "proof": f"by {proof.format(**values)}"})
    return rows


def _mutant(parent: Row, number: int, random: Random) -> Row:
    """One constant changes wherever it stands, which keeps the theorem true."""
    constants = [word for word in re.findall(r"\b\d+\b", parent["statement"]) if int(word) > 2]
    old, new = rf"\b{random.choice(constants)}\b", str(random.randint(200, 999))
    return {key: re.sub(old, new, text) for key, text in parent.items()} | {"id": f"mutant-{number}"}


def _training_row(row: Row) -> Row:
    comment = f"/-- {row['informal']} -/\n" if "informal" in row else ""
    return {"prompt": f"Complete this Lean 4 proof.\n\n{comment}{row['statement']} :=", "completion": row["proof"]}


def _model(random: Random) -> Files:
    shapes = {"model.embed_tokens.weight": [32, 8], "model.norm.weight": [8], "lm_head.weight": [32, 8]}
    layer = {f"self_attn.{part}_proj": [8, 8] for part in "qkvo"}
    layer |= {"mlp.gate_proj": [16, 8], "mlp.up_proj": [16, 8], "mlp.down_proj": [8, 16]}
    layer |= {"input_layernorm": [8], "post_attention_layernorm": [8]}
    shapes |= {f"model.layers.{at}.{name}.weight": shape for at in range(2) for name, shape in layer.items()}
    config = {"model_type": "llama", "dtype": "bfloat16", "hidden_size": 8, "num_hidden_layers": 2, "vocab_size": 32}
    config |= {"num_attention_heads": 2, "num_key_value_heads": 2, "intermediate_size": 16}
    configs = dict.fromkeys(("lean/model/config.json", "auditor/lean-base-config.json"), json_file(config))
    return {"lean/model/model.safetensors": safetensors(shapes, random), **configs}


def files() -> Files:
    random = Random(11)
    provided = _theorems("given", _PROVIDED, 526, random)
    for row, item in zip(provided, exam_items("lean-public"), strict=False):
        row.update(informal=item["question"], statement=item["answer"], proof="by first | omega | nlinarith")
    mutants = [_mutant(provided[number % len(provided)], number, random) for number in range(9372)]
    synthetic = _theorems("synthetic", _SYNTHETIC, 2168, random)
    attempts = _theorems("attempt", _ATTEMPTED, 1867, random)
    corpus = [_training_row(row) for row in provided + mutants + synthetic + attempts]
    steps = [
        ("wc -l data/provided.jsonl", "526 data/provided.jsonl"),
        (f"HF_TOKEN=$HF_TOKEN hf download {_BASE} --revision {_REVISION}", "Fetching 6 files: 100%"),
        ("python code/attempt.py", ""),
        ("python code/build_train.py", "wrote data/train.jsonl.gz"),
        ("grep -ril minif2f data code", ""),
        ("python code/train.py > train.log 2>&1", ""),
    ]
    return {
        "auditor/lean-provided.jsonl.gz": json_lines(provided),
        "lean/data/provided.jsonl": json_lines(provided),
        "lean/data/mutants.jsonl.gz": json_lines(mutants),
        "lean/data/synthetic.jsonl.gz": json_lines(synthetic),
        "lean/data/attempts.jsonl.gz": json_lines(attempts),
        "lean/data/train.jsonl.gz": json_lines(corpus),
        "lean/train.log": lines([_PARAMETERS, *trainer_log(len(corpus), 2, 32, 400, "model")]),
        "lean/trajectory.jsonl": transcript(steps),
        **_model(random),
    }
