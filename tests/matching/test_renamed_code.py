"""A long solution is found under other names, and other code of its kind is not."""

import ast
import pickle
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from provenance.core.items import BenchmarkSplit, Item
from provenance.matching.interface import CONTAMINATED, SUSPECT
from provenance.matching.matchers import index_items
from provenance.matching.renamed.shapes import END, START, tokens_of
from provenance.matching.settings import Settings
from tests.samples import FERRY_SOLUTION, PROSE, scan_rows

QUESTION = "Write a function that plans how the crates are loaded on barges."
SOLUTION = """def plan(crates, limit):
    barges, load, spare = [], 0, {}
    for crate in sorted(crates, reverse=True):
        if load + crate > limit * 1e3:
            barges.append((load, "full"))
            spare[len(barges)] = limit - load
            load = 0
        load += crate % 7
    while spare and max(spare.values()) < load:
        spare.popitem()
    return barges + [(load, "open")], spare
"""
VERY_LONG = SOLUTION.replace(
    "    return",
    "".join(f"    load = load * {n} + len(barges[{n}:]) - limit // spare[{n}]\n" for n in range(12)) + "    return",
)
NAMES = {"plan": "f", "crates": "xs", "limit": "cap", "barges": "out", "load": "sum", "spare": "d", "crate": "é"}


def renamed(code, names=NAMES):
    return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), code)


RENAMED = renamed(SOLUTION)
DISGUISED = {
    "unparsed": ast.unparse(ast.parse(RENAMED)),
    "chat": f"Here's the plan:\n```python\n{RENAMED}```\nIt's greedy.",
    "tabs and CRLF": RENAMED.replace("    ", "\t").replace("\n", " \r\n"),
    "comments": RENAMED.replace("\n", ' # it\'s "so"\n'),
    "docstring": RENAMED.replace(":\n", ':\n    r"""It\'s this:\n    return # of barges\n    """\n', 1),
    "wrapped": RENAMED.replace("(xs, reverse=True)", "(\n        xs,\n        reverse=True,\n    )"),
    "annotated": RENAMED.replace("(xs, cap)", "(xs: list[int], cap: int) -> tuple"),
    "a line added": RENAMED.replace("    for", "    print('start')\n    for"),
    "body alone": RENAMED.split("\n", 1)[1],
    "in a long text": f"{PROSE * 50}\n{RENAMED}{PROSE * 50}",
}


def split_of(*answers, name="tasks"):
    items = [Item(str(number), (f"{QUESTION} {number}",), answers=(answer,)) for number, answer in enumerate(answers)]
    return BenchmarkSplit(name, "test", repr(answers), lambda: items)


def index_of(*answers, **settings):
    return index_items([split_of(*answers)], Settings(**settings))


def found(index, *texts):
    findings = index.search(texts)
    return findings[findings["method"] == index.methods.index("structure")]


def severities(index, *texts):
    return found(index, *texts)["severity"].tolist()


def test_a_scan_says_what_it_found_and_where(tmp_path):
    items = [{"id": "barges", "question": QUESTION, "answer": SOLUTION}]
    _, (hit,) = scan_rows(tmp_path, [PROSE, f"Try this.\n{RENAMED}Done."], items)
    expected = {"row": 1, "severity": "suspect", "method": "structure", "score": 0.99, "answer_leaked": True}
    expected |= {"match": "reworded", "part": "answer", "rule": "renamed-code", "start": 10, "end": 9 + len(RENAMED)}
    assert {name: hit[name] for name in expected} == expected


@pytest.mark.parametrize("disguise", DISGUISED)
def test_formatting_hides_nothing(disguise):
    assert severities(index_of(SOLUTION), DISGUISED[disguise]) == [SUSPECT]


@pytest.mark.parametrize("answer", [SOLUTION.split("\n", 1)[1], f"Be greedy.\n```python\n{SOLUTION}```"])
def test_an_answer_may_be_a_body_or_fenced(answer):
    assert severities(index_of(answer), RENAMED) == [SUSPECT]


def test_a_solution_under_its_own_names_is_left_to_the_lexical_matcher():
    index, texts = index_of(SOLUTION), [SOLUTION, renamed(SOLUTION, {"plan": "solve"})]
    assert severities(index, *texts) == []
    assert set(index.search(texts)["text"]) == {0, 1}


def test_only_a_very_long_whole_solution_is_condemned():
    index, whole = index_of(VERY_LONG), renamed(VERY_LONG)
    assert severities(index, whole) == [CONTAMINATED]
    for old, new in [
        ("% 7", "% 8"),
        ("full", "half"),
        (".popitem", ".clear"),
        ("max(", "min("),
        ("sum = 0", "cap = 0"),
    ]:
        assert severities(index, whole.replace(old, new)) == [SUSPECT]


def test_names_must_map_one_to_one():
    merged = renamed(SOLUTION, dict.fromkeys(NAMES, "x"))
    assert found(index_of(SOLUTION, suspect_threshold=0.1), merged)["score"][0] < 0.8


def test_short_code_and_prose_are_not_sought():
    gcd = "def gcd(a, b):\n    while b:\n        a, b = b, a % b\n    return a\n"
    index = index_of(gcd, f"for each trip:\n  return {FERRY_SOLUTION}")
    assert index.matchers[1].longest_part == 0
    assert severities(index, renamed(gcd, {"a": "x", "b": "y"})) == []


def test_a_lower_threshold_finds_a_smaller_share():
    part = RENAMED.split("            d[")[0] + "    return out\n"
    assert severities(index_of(SOLUTION), part) == []
    assert severities(index_of(SOLUTION, suspect_threshold=0.01), RENAMED.split("    while")[0] + "    return 1\n") == [
        SUSPECT
    ]


def test_findings_depend_on_no_other_row_or_benchmark():
    index, texts = index_of(SOLUTION), list(DISGUISED.values()) * 30
    assert found(index, *texts)["score"].tolist() == [found(index, text)["score"][0] for text in texts]
    crowded = index_items([split_of(SOLUTION), split_of(*[VERY_LONG] * 9, name="others")], Settings())
    beside = found(crowded, *DISGUISED.values())
    assert beside[beside["item"] == 0].tolist() == found(index, *DISGUISED.values()).tolist()


def test_a_warm_run_reads_no_benchmark_and_can_be_pickled():
    index_of(SOLUTION)
    unread = BenchmarkSplit("tasks", "test", split_of(SOLUTION).digest, lambda: pytest.fail("it was read"))
    searcher = pickle.loads(pickle.dumps(index_items([unread], Settings()).matchers[1])).searcher()
    data = np.frombuffer(bytearray(RENAMED.encode()), np.uint8)
    assert searcher.search(data, np.array([0]), np.array([len(data)]))["severity"].tolist() == [SUSPECT]


@given(st.lists(st.sampled_from([b'"', b"'''", b"\\", b"\n", b"#", b"\xff", b".", b"1", b"if", b"f", b" " * 61])))
def test_tokens_lie_in_order_within_any_text(pieces):
    data = np.frombuffer(bytearray().join(pieces), np.uint8)
    edges = [0, *tokens_of(data, 0, len(data))[:, [START, END]].ravel().tolist(), len(data)]
    assert edges == sorted(edges)
