"""Precision and recall on labelled pairs of a training row and a benchmark item. docs/measurements.md has the method.

python -m tests.measure.pairs [FILE...] [--show LABEL]

A file is JSON Lines with `text`, `benchmark`, `item_id`, `item_question` and `label`.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

import provenance
from tests.measure.real_items import BENCHMARKS, DATA
from tests.samples import hits_in, resolve, write_jsonl

SHARED_PAIRS = DATA / "pairs" / "model-labelled.jsonl"
LABELS = ("same_problem", "same_template", "different_problem")
_FILES = BENCHMARKS | {
    "aime-2024": BENCHMARKS["aime"],
    "arc-challenge": "arc",
    "mmlu-pro": "mmlu-pro/test.jsonl.gz",
}


def hits_on_own_items(pairs, benchmark, item_ids):
    """For each pair, its row's hit on the item with that id, or None. The whole benchmark is searched for."""
    with tempfile.TemporaryDirectory() as scratch:
        rows = write_jsonl(Path(scratch) / "rows.jsonl", [{"text": pair["text"]} for pair in pairs])
        provenance.scan(rows, against=[benchmark], out=Path(scratch) / "out")
        hits = {(hit["row"], hit["item_id"]): hit for hit in hits_in(Path(scratch) / "out")}
    return [hits.get(key) for key in enumerate(item_ids)]


def judged(files):
    """Each pair, with its `hit`. An item is known by its id or, since copies number them apart, by its question."""
    pairs = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    for name in {pair["benchmark"] for pair in pairs}:
        own, path = [pair for pair in pairs if pair["benchmark"] == name], DATA / "benchmarks" / _FILES[name]
        items = list(resolve([str(path)], Path()).splits[0].items())
        ids = {item.questions[0].strip(): item.id for item in items} | {item.id: item.id for item in items}
        wanted = [ids.get(pair["item_id"]) or ids[pair["item_question"].strip()] for pair in own]
        for pair, hit in zip(own, hits_on_own_items(own, path, wanted), strict=True):
            pair["hit"] = hit
    return pairs


def tally(pairs):
    """How many pairs of each label there are, are of each severity, and are called a copy."""
    counts = Counter()
    for pair in pairs:
        hit = pair["hit"] or {}
        counts.update((pair["label"], key) for key in ("all", hit.get("severity"), hit.get("match")))
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=[SHARED_PAIRS])
    parser.add_argument("--show", choices=LABELS, help="print the pairs with this label that were judged wrongly")
    arguments = parser.parse_args()
    pairs = judged(arguments.files)
    counts = tally(pairs)
    print("| Label | Pairs | `contaminated` | `suspect` | Called a copy |\n|---|--:|--:|--:|--:|")
    for label in LABELS:
        print(f"| `{label}` |", *(f"{counts[label, key]} |" for key in ("all", "contaminated", "suspect", "copy")))
    right, flagged = counts["same_problem", "contaminated"], sum(counts[label, "contaminated"] for label in LABELS)
    print(f"\nRecall {right / counts['same_problem', 'all']:.1%}, precision {right / flagged:.1%}")
    for pair in (pair for pair in pairs if pair["label"] == arguments.show):
        hit = pair["hit"] or {}
        if (hit.get("severity") == "contaminated") != (pair["label"] == "same_problem"):
            print(f"\n{hit.get('rule')}\nItem: {pair['item_question'][:400]!r}\nRow:  {pair['text'][:400]!r}")


if __name__ == "__main__":
    main()
