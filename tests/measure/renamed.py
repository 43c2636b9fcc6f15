"""Recall of renamed solutions, false alarms on other Python, and the cost. docs/measurements.md has the method.

python -m tests.measure.renamed [--tuning] [--others FOLDER_OR_JSON ...] [--cost CORPUS_FOLDER ...]
"""

import argparse
import ast
import json
import random
import re
import statistics
import time
import warnings
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import numpy as np

from provenance.matching.interface import CONTAMINATED
from provenance.matching.matchers import index_items
from provenance.matching.renamed.matcher import RenamedMatcher
from provenance.matching.renamed.shapes import tokens_of
from provenance.matching.settings import Settings
from provenance.pipelines.stages import scan_rows
from tests.measure.real_items import items_of, path_of
from tests.measure.speed import scan_seconds
from tests.samples import resolve

NAMES = ("humaneval", "mbpp")
LENGTHS = ((0, 29), (30, 39), (40, 59), (60, 99), (100, 9999))
WORDS = "acc buf cur data entry flag head idx item k left node out pos q res seq tmp total v w x2 y_"


def new_names(tree, rng, share=1.0):
    """Other names for this share of those that the code binds."""
    bound = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            bound.add(node.name)
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.add(node.id)
    chosen = [name for name in sorted(bound) if not name.startswith("__") and rng.random() < share]
    return {name: f"{rng.choice(WORDS.split())}{number}" for number, name in enumerate(chosen)}


def unparsed(source, rng, share=1.0):
    """Renamed and written anew, with no comments or docstrings."""
    tree = ast.parse(source)
    names = new_names(tree, rng, share)
    for node in ast.walk(tree):
        for field in {ast.Name: ["id"], ast.arg: ["arg"], ast.FunctionDef: ["name"], ast.ClassDef: ["name"]}.get(
            type(node), []
        ):
            setattr(node, field, names.get(getattr(node, field), getattr(node, field)))
        if isinstance(node, ast.FunctionDef):
            kept = [
                each for each in node.body if not isinstance(each, ast.Expr) or not isinstance(each.value, ast.Constant)
            ]
            node.body = kept or node.body
    return ast.unparse(tree)


def in_place(source, rng):
    """Renamed as an editor does it, which keeps comments, tabs and line ends. Docstrings go."""
    names = new_names(ast.parse(source), rng)
    source = re.sub(r'(?s)""".*?"""|\'\'\'.*?\'\'\'', "", source)
    return re.sub(r"""(["']).*?\1|(?<![.\w])\w+""", lambda word: names.get(word[0], word[0]), source)


def commented(source, rng):
    lines = []
    for line in unparsed(source, rng).splitlines():
        indent = line[: -len(line.lstrip())]
        lines += [f"{indent}# Now it's time for the next step:"] * (rng.random() < 0.3)
        lines.append(line + rng.choice(["", "", "  # don't skip this", " # see (1)"]))
        lines += [f'{indent}    """Work it out, and return "it".\n\n    Args:\n        x: data\n    """'] * (
            "def " in line
        )
    return "\n".join(lines)


def in_chat(source, rng):
    return f"Sure! Here's one way to do it:\n\n```python\n{unparsed(source, rng)}\n```\n\nIt's linear, so it's fast."


def with_a_line_added(source, rng):
    lines = unparsed(source, rng).splitlines()
    place = rng.randrange(len(lines))
    lines.insert(place, re.match(" *", lines[place])[0] + "logger.debug('step %s', state)")
    return "\n".join(lines)


DISGUISES = {
    "ast.unparse": unparsed,
    "in place": in_place,
    "new comments": commented,
    "chat and fences": in_chat,
    "CRLF and tabs": lambda source, rng: unparsed(source, rng).replace("    ", "\t").replace("\n", " \r\n"),
    "a line added": with_a_line_added,
    "no first def line": lambda source, rng: re.sub(r"(?m)^def .*\n", "", unparsed(source, rng), count=1),
    "half the names": lambda source, rng: unparsed(source, rng, 0.5),
    "own names": lambda source, rng: unparsed(source, rng, 0),
}


def length_of(code):
    data = np.frombuffer(bytearray(code.encode()), np.uint8)
    return len(tokens_of(data, 0, len(data)))


def structural(index, findings):
    return findings[findings["method"] == index.methods.index("structure")]


def recall(index, tasks):
    """For each length: how many this matcher finds, how many of them it condemns, and how many any matcher finds."""
    groups = [[task for task in tasks if low <= length_of(task[1].answers[0]) <= high] for low, high in LENGTHS]
    print(
        "tokens",
        *(f"{low}-{high}: {len(group)}" for (low, high), group in zip(LENGTHS, groups, strict=True)),
        sep=" | ",
    )
    for title, disguise in DISGUISES.items():
        cells = []
        for group in groups:
            found = index.search([disguise(source, random.Random(item.id)) for _, item, source in group])
            found = found[found["item"] == np.array([number for number, _, _ in group], int)[found["text"]]]
            own = structural(index, found)
            counts = (len(set(each["text"])) for each in (own, own[own["severity"] == CONTAMINATED], found))
            cells.append("{} ({}), {}".format(*counts))
        print(title, *cells, sep=" | ")


def texts_at(path):
    """The Python files of a folder, or the outputs of a JSON file in Alpaca's format."""
    if path.is_dir():
        return {str(file): file.read_text("utf-8", "replace") for file in sorted(path.rglob("*.py")) if file.is_file()}
    return {f"{path}:{number}": row["output"] for number, row in enumerate(json.loads(path.read_bytes()))}


def false_alarms(index, wanted, path):
    texts = texts_at(path)
    names, rows = list(texts), {}
    for first in range(0, len(names), 200):
        for finding in structural(index, index.search([texts[name] for name in names[first : first + 200]])):
            if finding["item"] in wanted:
                name, severity = names[first + finding["text"]], int(finding["severity"])
                rows[name] = max(rows.get(name, 0), severity)
                length = length_of(wanted[finding["item"]].answers[0])
                print(f"  {name}: {index.ids[finding['item']]}, {length} tokens, score {finding['score']}")
    size, condemned = sum(map(len, texts.values())) / 1e6, Counter(rows.values())[CONTAMINATED]
    print(f"{path}: {len(texts):,} texts, {size:.0f} MB, {len(rows) - condemned} suspect, {condemned} contaminated")


def cost(corpus):
    """This matcher's share of the processor time of a scan."""
    spent, search, shares = [], RenamedMatcher.search, []

    def timed(*arguments):
        start = time.thread_time()
        findings = search(*arguments)
        spent.append(time.thread_time() - start)
        return findings

    def scan(*arguments):
        start = time.process_time()
        scan_rows(*arguments)
        whole = time.process_time() - start
        shares.append((sum(spent) / (whole - sum(spent)), whole))
        spent.clear()

    with patch.object(RenamedMatcher, "search", timed), patch("tests.measure.speed.scan_rows", scan):
        for _ in range(6):
            scan_seconds(corpus / "*.jsonl")
    share, whole = map(statistics.median, zip(*shares[1:], strict=True))
    print(f"{corpus}: adds {share:.1%} to a scan, which takes {whole:.2f} s of processor time")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="the even-numbered tasks, and not the odd")
    parser.add_argument("--others", type=Path, nargs="+", default=[], help="Python that is not from the benchmarks")
    parser.add_argument("--cost", type=Path, nargs="+", default=[], help="folders of JSON Lines; needs a FLOW_HOME")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    index = index_items(resolve([str(path_of(name)) for name in NAMES], Path()).splits, Settings())
    items = [(item, item.questions[0] * (name == "humaneval")) for name in NAMES for item in items_of(name)]
    tasks = [
        (number, item, prompt + item.answers[0])
        for number, (item, prompt) in enumerate(items)
        if int(item.id.split("/")[-1]) % 2 != arguments.tuning
    ]
    recall(index, tasks)
    for path in arguments.others:
        false_alarms(index, {number: item for number, item, _ in tasks}, path)
    for corpus in arguments.cost:
        cost(corpus)


if __name__ == "__main__":
    main()
