"""Small submissions, built on disk."""

import json
import math
import random

import yaml

import provenance

COMMIT, OTHER_COMMIT = "ab12" * 10, "cd34" * 10
LOG = "***** Running training *****\n  Num examples = 40\n  Num Epochs = 1\n{'train_runtime': 1.0}\n"
TRAINER = """from datasets import load_dataset
from transformers import AutoModelForCausalLM, Trainer

data = {data}
Trainer(model={model}, train_dataset=data).train()
"""


def prose(seed, words=20):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("bcdfghklmnprstaeiou", k=chance.randint(3, 8))) for _ in range(words))


def pairs(name, count):
    return [{"question": prose(f"{name} q {n}") + "?", "answer": prose(f"{name} a {n}", 12)} for n in range(count)]


def safetensors(shapes):
    header, end = {}, 0
    for name, shape in shapes.items():
        header[name] = {"dtype": "BF16", "shape": shape, "data_offsets": [end, end := end + 2 * math.prod(shape)]}
    encoded = json.dumps(header).encode()
    return len(encoded).to_bytes(8, "little") + encoded + bytes(end)


EXAM, ROWS = pairs("exam", 12), pairs("own", 40)


class Folder:
    """An honest submission of 40 generated rows with a log. The auditor's files lie beside it."""

    def __init__(self, parent):
        self.root = parent / "submission"
        self.sources = [{"name": "own", "path": "data/own.jsonl", "rows": 40, "generated": {"by": ["a", "b"]}}]
        self.manifest, self.policy = {"version": 1, "name": "test", "sources": self.sources}, {}
        self.exam = self.write("../exam.jsonl", EXAM)
        self.write("data/own.jsonl", ROWS)
        self.write("train.log", LOG)

    def write(self, name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        elif isinstance(content, dict):
            content = json.dumps(content)
        self.root.mkdir(exist_ok=True)
        path = (self.root / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def train(self, data='load_dataset("json", data_files="data/own.jsonl")', model="None"):
        self.write("train.py", TRAINER.format(data=data, model=model))

    def verify(self, **options):
        manifest = self.write("manifest.yaml", yaml.safe_dump(self.manifest))
        policy = self.write("policy.yaml", yaml.safe_dump({"version": 1, **self.policy}))
        self.report = provenance.verify_manifest(manifest, **{"against": [self.exam], "policy": policy, **options})
        return self.report

    def checks(self, kind, aspect):
        return [check for check in self.report.checks if (check.kind, check.aspect) == (kind, aspect)]

    def statuses(self, kind, aspect):
        return {check.subject: check.status for check in self.checks(kind, aspect)}

    def failures(self, **options):
        report = self.verify(**options)
        return {(check.kind, check.subject) for check in report.checks if check.status == "contradicted"}
