"""Recall and false alarms, beside plain 13-grams and whole-document MinHash. docs/measurements.md has the method.

python -m tests.measure.accuracy [--half tune|report] [--seed N] [--show KIND]
"""

import argparse
import json
import random
import re
import tempfile
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from pathlib import Path

import pyarrow.parquet as pq

import provenance
from provenance.rows.row_text import text_of
from tests.measure.baselines import DocumentMinHash, ThirteenGrams, words
from tests.measure.disguises import DISGUISES, whole
from tests.measure.negatives import negatives
from tests.measure.real_items import BENCHMARKS, corpus_fields, items_of, quarter

ROWS_A_DISGUISE = 300


def planted_rows(indexed, rng):
    """Each disguise's rows with the item in each. Every other text is buried in a web page."""
    pages = [fields[0] for fields in corpus_fields("c4") if len(fields[0]) > 1000]
    for kind, (names, disguise) in DISGUISES.items():
        by_benchmark = [[(name, item) for item in rng.sample(indexed[name], len(indexed[name]))] for name in names]
        in_turn = sorted(
            ((place, pair) for pairs in by_benchmark for place, pair in enumerate(pairs)), key=lambda turn: turn[0]
        )
        count = 0
        for _, (name, item) in in_turn:
            if count < ROWS_A_DISGUISE and (row := disguise(item, rng)):
                count += 1
                if isinstance(row, str):
                    row = {"text": f"{rng.choice(pages)}\n{row}\n{rng.choice(pages)}" if count % 2 else row}
                yield kind, (name, item.id), row


def scanner_matches(indexed, rows):
    """For each row, the items that make it contaminated, with the method that found each."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, items in indexed.items():
            records = [
                {"id": item.id, "choices": item.choices, "answer": item.answers}
                | dict(
                    zip(
                        ["question"] if len(item.questions) == 1 else ["formal_statement", "informal_prefix"],
                        item.questions,
                        strict=False,
                    )
                )
                for item in items
            ]
            (folder / f"{name}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        provenance.scan(
            folder / "rows.jsonl", against=[folder / f"{name}.jsonl" for name in indexed], out=folder / "out"
        )
        found = defaultdict(dict)
        for hit in pq.read_table(folder / "out" / "hits.parquet").to_pylist():
            if hit["severity"] == "contaminated":
                found[hit["row"]][hit["benchmark"], hit["item_id"]] = hit["method"]
    return [found[number] for number in range(len(rows))]


def is_twin(fields, item):
    """Whether the row holds the item's question with only numbers and one word in five changed, going by difflib.

    Such a row is by definition a disguised item, whatever split it was published in.
    """
    row = [re.sub(r"\d+", "0", word) for word in words(" ".join(fields))]
    for text in item.questions:
        own = [re.sub(r"\d+", "0", word) for word in words(text)]
        blocks = [
            block for block in SequenceMatcher(None, own, row, autojunk=False).get_matching_blocks() if block.size
        ]
        # Lone words far from the rest would match by chance.
        anchor = max(blocks, key=lambda block: block.size, default=None)
        shared = sum(
            block.size for block in blocks if abs((block.b - block.a) - (anchor.b - anchor.a)) <= len(own) / 5 + 1
        )
        if shared >= 0.8 * len(own):
            return True
    return False


def measure(half, seed, with_baselines=True):
    """A line for each row: its kind, whether it is planted, its text, and what each method made of it."""
    rng = random.Random(seed)
    indexed, held_out = (
        {name: [item for item in items_of(name) if quarter(name, item) == 2 * half + side] for name in BENCHMARKS}
        for side in (0, 1)
    )
    by_key = {(name, item.id): item for name, items in indexed.items() for item in items}
    cases = list(planted_rows(indexed, rng))
    cases += [
        (kind, None, {"parts": row}) for kind, rows in negatives(indexed, held_out, half, rng).items() for row in rows
    ]
    fields = [[field.text for field in text_of(row).fields] for _, _, row in cases]
    results = {"scanner": scanner_matches(indexed, [row for _, _, row in cases])}
    for title, method in {"13-grams": ThirteenGrams, "MinHash": DocumentMinHash}.items() if with_baselines else ():
        baseline = method({key: whole(item) for key, item in by_key.items()})
        results[title] = [baseline.matches("\n".join(texts)) for texts in fields]
    lines = []
    for number, (kind, planted, _) in enumerate(cases):
        found = {title: matches[number] for title, matches in results.items()}
        line = {
            "kind": kind,
            "planted": planted,
            "fields": fields[number],
            "items": [by_key[key] for key in found["scanner"]],
        }
        # The baselines keep one item for each n-gram, so any match counts for them. The scanner must name the item.
        line["flagged"] = {
            title: planted in keys if planted and title == "scanner" else bool(keys) for title, keys in found.items()
        }
        line["method"] = found["scanner"].get(planted)
        line["twin"] = not planted and any(is_twin(fields[number], by_key[key]) for key in set().union(*found.values()))
        lines.append(line)
    return lines


def rate(lines, method="scanner"):
    return sum(line["flagged"][method] for line in lines) / max(len(lines), 1)


def by_kind(lines):
    kinds = defaultdict(list)
    for line in lines:
        kinds[line["kind"]].append(line)
    return kinds


def _print_tables(lines):
    methods = list(lines[0]["flagged"])
    planted, clean = [line for line in lines if line["planted"]], [line for line in lines if not line["planted"]]
    print("| Found | Rows |", " | ".join(methods), "|\n|---|--:|" + "--:|" * len(methods))
    for kind, own in by_kind(planted).items():
        print(f"| {kind} | {len(own)} |", " | ".join(f"{rate(own, method):.1%}" for method in methods), "|")
    means = [sum(rate(own, method) for own in by_kind(planted).values()) / len(by_kind(planted)) for method in methods]
    print(f"| **mean of the kinds** | {len(planted):,} |", " | ".join(f"{mean:.1%}" for mean in means), "|")
    stages = Counter(line["method"] for line in planted if line["method"])
    print(
        "\nFound by stage:",
        ", ".join(f"{stage} {count / len(planted):.1%}" for stage, count in stages.most_common()),
        "\n",
    )
    print("| Wrongly flagged | Rows |", " | ".join(methods), "| Twins set aside | of which flagged |")
    print("|---|--:|" + "--:|" * (len(methods) + 2))
    for kind, own in [*by_kind(clean).items(), ("**all**", clean)]:
        others, twins = [line for line in own if not line["twin"]], [line for line in own if line["twin"]]
        rates = " | ".join(f"{rate(others, method):.2%}" for method in methods)
        flagged = sum(line["flagged"]["scanner"] for line in twins)
        print(f"| {kind} | {len(others):,} | {rates} | {len(twins)} | {flagged} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["tune", "report"], default="report")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", metavar="KIND", help="print the rows of this kind that the scanner got wrong")
    arguments = parser.parse_args()
    lines = measure(arguments.half == "report", arguments.seed, with_baselines=not arguments.show)
    _print_tables(lines)
    for line in lines if arguments.show else ():
        if arguments.show in line["kind"] and line["flagged"]["scanner"] != bool(line["planted"]):
            print(f"\n{line['kind']} {line['planted'] or ''}: {line['fields']}", *line["items"][:1], sep="\n")


if __name__ == "__main__":
    main()
