"""Rows that look like benchmark items and are not."""

# ruff: noqa: E501

import re

from tests.measure.disguises import question, whole
from tests.measure.real_items import BENCHMARKS, corpus_fields

_TRIVIAL_CODE = (
    "def {f}({a}, {b}):\n    return {a} + {b}",
    "for i in range(len({a})):\n    for j in range(i + 1, len({a})):\n        if {a}[i] > {a}[j]:\n            {b} += 1",
    "def {f}(n):\n    if n < 2:\n        return False\n    for i in range(2, n):\n        if n % i == 0:\n"
    "            return False\n    return True",
    "def {f}(n):\n    if n == 0:\n        return 0\n    if n == 1:\n        return 1\n    return {f}(n - 1) + {f}(n - 2)",
    "def {f}({a}, {b}):\n    while {b}:\n        {a}, {b} = {b}, {a} % {b}\n    return {a}",
    "from typing import List, Optional, Tuple\nimport math\n\n\ndef {f}({a}: List[int]) -> int:\n    return max({a})",
)


def _numbers(rng):
    start, step, mark = rng.choice([0, 1, 1, 2, 10]), rng.choice([1, 1, 2, 5, 10]), rng.choice([", ", " ", " + ", "\n"])
    return mark.join(str(start + step * place) for place in range(rng.randint(15, 120)))


def _code(rng):
    a, b = rng.choice([("a", "b"), ("x", "y"), ("numbers", "count"), ("arr", "result")])
    return rng.choice(_TRIVIAL_CODE).format(f=rng.choice(["solve", "add", "fib", "is_prime", "gcd"]), a=a, b=b)


def _passages(items):
    for item in items:
        lines = question(item).splitlines()
        if lines[0].startswith("This question refers") and len(lines) > 2:
            yield "\n".join(lines[1:-1])
        elif (quoted := re.search(r'"([^"]{80,})"', question(item))) and len(quoted[1]) < len(question(item)) - 20:
            yield quoted[1]


def _templates(indexed, rng, sentences):
    preamble = next(question(item) for item in indexed["mmlu"] if "Scenario 2 |" in question(item)).split("Scenario 1")[
        0
    ]
    header = "import Mathlib\nimport Aesop\n\nset_option maxHeartbeats 0\n\nopen BigOperators Real Nat Topology Rat\n\n"
    for _ in range(100):
        first, second = rng.sample(sentences, 2)
        yield f"{preamble}Scenario 1 | {first} Scenario 2 | {second}\nWrong, Wrong\nWrong, Not wrong\nNot wrong, Wrong"
        yield f"{header}theorem own_{rng.randint(1, 999)} (p q : Prop) (hp : p) (hq : q) : p ∧ q := by\n  exact ⟨hp, hq⟩"
        yield f"This question refers to the following information.\n{first}\nWhich of the following is true?"
        yield f"{first} Your entire response should be in English, and in all lowercase letters. No capital letters are allowed."
        yield f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1024 1024" width="200" height="200"><text>{first}</text></svg>'


def negatives(indexed, held_out, half, rng):
    """For each kind, its rows. A row is the list of its fields."""
    web = [fields[0] for fields in corpus_fields("c4")]
    sentences = [text for page in web for text in re.findall(r"[A-Z][^.\n]{30,90}\.", page)]
    unspaced, formal = [name for name in BENCHMARKS if name.startswith("mgsm")], ["minif2f", "proofnet"]
    groups = {"MMLU": ["mmlu"], "Chinese, Japanese, Thai": unspaced, "Lean": formal}
    groups["the other benchmarks"] = [name for name in BENCHMARKS if name not in ["mmlu", *unspaced, *formal]]
    kinds = {
        f"other items of {title}": [[whole(item)] for name in names for item in held_out[name]]
        for title, names in groups.items()
    }
    corpora = {"GSM8K train": "gsm8k-train", "MATH train": "math-train", "ARC train": "llm-adapters-arc"}
    kinds |= {title: corpus_fields(path)[half::2] for title, path in corpora.items()}
    kinds["web pages and chats"] = [
        row for path in ("c4", "sharegpt", "messages") for row in corpus_fields(path)[half::2]
    ]
    texts = {
        "shared instructions, templates and headers": _templates(indexed, rng, sentences),
        "passages and quotations without their question": _passages(indexed["mmlu"]),
        "runs of numbers": (_numbers(rng) for _ in range(300)),
        "trivial code": (_code(rng) for _ in range(300)),
        "empty texts": ["", " ", "\n\n", "...", "\u200b", "N/A"] * 10,
    }
    return kinds | {kind: [[text] for text in rows] for kind, rows in texts.items()}
