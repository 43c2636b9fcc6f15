"""A match within a row of the official train split is only suspect, and nothing else is excused by it."""

import json
import pickle

import pyarrow.parquet as pq
import pytest

import provenance
from benchmarks_registry.catalog import load_catalog
from provenance.matching.matchers import index_items
from provenance.matching.settings import Settings
from tests.mock_hub import jsonl
from tests.samples import FERRY, FERRY_SOLUTION, KILN, PROSE, contaminated, hits_in, resolve, write_jsonl

SIBLING = FERRY.replace("48", "60")
SIBLING_SOLUTION = FERRY_SOLUTION.replace("48", "60").replace("16", "20").replace("32", "40").replace("27", "35")
STEM = "Which material would a beekeeper on a windy headland choose to insulate her hives through a long wet winter?"
OWN_CHOICES = ["sheets of cork", "loose gravel", "copper foil", "wet sand"]
OTHER_CHOICES = ["bales of straw", "window glass", "iron filings", "river clay"]
SIGNED = "A glazier cuts a pane whose width in inches is the larger root of $x^2 {} 14x = 51$. How wide is her pane?"
BOUNDED = "A cooper may hoop any barrel whose girth $x$ and height $y$ obey $x {} 17y$. How many can he hoop at dusk?"
TIDES = (
    "A harbour pilot logs 17 high tides in a notebook and 23 on a slate. How many tides has the pilot logged in all?"
)
TEST = [
    {"id": "ferry", "question": FERRY, "answer": FERRY_SOLUTION},
    {"id": "extended", "question": KILN + " Count dozens.", "answer": "9"},
    {"id": "stem", "question": STEM, "choices": OWN_CHOICES, "answer": "A"},
    {"id": "signed", "question": SIGNED.format("-"), "answer": "17"},
    {"id": "bounded", "question": BOUNDED.format(r"\le"), "answer": "17"},
    {"id": "part", "question": TIDES, "answer": "40"},
]
TRAIN = [
    {"question": SIBLING, "answer": SIBLING_SOLUTION.replace("= 20", "= <<60/3=20>>20")},
    {"question": KILN, "answer": "108"},
    {"question": STEM, "choices": OTHER_CHOICES, "answer": "A"},
    {"question": SIGNED.format("+"), "answer": "3"},
    {"question": BOUNDED.format(r"\ge"), "answer": "5"},
    {"question": TIDES + "\nThen halve that, since the slate was left out in the rain.", "answer": "20"},
]
EDITED = FERRY.replace("crates", "wooden crates", 1).replace("The cook", "The hungry cook")


@pytest.fixture
def registry(tmp_path):
    write_jsonl(tmp_path / "copy/test.jsonl", TEST)
    write_jsonl(tmp_path / "copy/train.jsonl", TRAIN)
    provenance.sync_registry("gsm8k", from_path=tmp_path / "copy")


def scan(folder, rows, against="gsm8k"):
    rows = [{"text": row} if isinstance(row, str) else row for row in rows]
    report = provenance.scan(write_jsonl(folder / "rows.jsonl", rows), against=against, out=folder / "out")
    return report, hits_in(folder / "out")


def remarks(report, aspect):
    return " ".join(check.summary for check in report.checks if check.aspect == aspect)


def chat(question, answer):
    turns = [("user", f"{question}\nThink step by step."), ("assistant", answer)]
    return {"messages": [{"role": role, "content": content} for role, content in turns]}


@pytest.mark.parametrize(
    "row",
    [
        *TRAIN,
        SIBLING,
        chat(SIBLING, SIBLING_SOLUTION),
        f"<|im_start|>user\n{SIBLING.upper()}<|im_end|>\n<|im_start|>assistant\n{SIBLING_SOLUTION}<|im_end|>",
        f"{PROSE}<p>{SIBLING}</p>{PROSE * 9}{SIBLING}",
        STEM,
    ],
)
def test_an_official_row_is_suspect_in_any_wrapper(registry, tmp_path, row):
    report, hits = scan(tmp_path, [row])
    assert report.outcome == "pass"
    assert {hit["severity"] for hit in hits} <= {"suspect"}
    _, as_a_file = scan(tmp_path, [row], tmp_path / "copy/test.jsonl")
    assert [hit["item_id"] for hit in hits if hit["rule"] == "official-train-split"] == [
        item for _, item in contaminated(as_a_file)
    ]


@pytest.mark.parametrize(
    ("row", "item"),
    [
        *((row, row["id"]) for row in TEST),
        (f"{SIBLING}\n{FERRY}", "ferry"),
        (f"{SIBLING}\n{EDITED}", "ferry"),
        (f"{SIBLING}\n{PROSE * 30}\n{EDITED}", "ferry"),
        (chat(SIBLING, FERRY_SOLUTION), "ferry"),
        (KILN + " Count dozens.", "extended"),
        (chat(STEM, OWN_CHOICES[0]), "stem"),
        ("\n".join([STEM, *OTHER_CHOICES, PROSE * 30, STEM, *reversed(OWN_CHOICES)]), "stem"),
        (f"{STEM}\n{PROSE * 30}\n{STEM.replace('windy', 'very windy')}\n{', '.join(OWN_CHOICES)}", "stem"),
    ],
)
def test_the_item_itself_stays_contaminated(registry, tmp_path, row, item):
    assert contaminated(scan(tmp_path, [row])[1]) == [(0, item)]


def test_a_lowered_row_is_counted_though_a_weak_match_in_it_scores_higher(tmp_path):
    question = (
        "A lamplighter trims {} wicks along the canal each dusk and spills oil on {} of them. "
        "The warden fines him {} pennies for a spill. What is his fine?"
    )
    answer = (
        "Each of the spills costs him the same, so we multiply the number of spills by the fine for one of them. "
        "The wicks that he trims well cost him nothing, and so he pays the warden {} pennies in all."
    )
    item = {"question": question.format(31, 4, 3), "answer": answer.format(12)}
    official = {"question": question.format(52, 7, 5), "answer": answer.format(35)}
    write_jsonl(tmp_path / "copy/train.jsonl", [official])
    provenance.sync_registry("gsm8k", from_path=write_jsonl(tmp_path / "copy/test.jsonl", [item]).parent)
    # The second row was never more than suspect, and the others are not official.
    rows = [official, official["answer"], official | {"question": question.format(60, 9, 2)}, item]
    report, hits = scan(tmp_path, rows)
    assert [hit["severity"] for hit in hits] == ["suspect", "suspect", "contaminated", "contaminated"]
    assert [hit["rule"] for hit in hits[:2]] == ["official-train-split", "near"]
    assert "1 row of rows.jsonl" in remarks(report, "official")


def test_it_counts_for_the_benchmark_and_its_children_alone(registry, tmp_path):
    for name in ("gsm-plus", "truthfulqa"):
        provenance.sync_registry(name, from_path=tmp_path / "copy/test.jsonl")
    report, hits = scan(tmp_path, [TRAIN[2]], ["gsm8k", "gsm-plus"])
    assert report.outcome == "pass"
    assert "1 row of rows.jsonl" in remarks(report, "official")
    _, hits = scan(tmp_path, [STEM], ["gsm8k", "gsm-plus", "truthfulqa"])
    severities = {hit["benchmark"]: hit["severity"] for hit in hits}
    assert severities == {"gsm8k": "suspect", "gsm-plus": "suspect", "truthfulqa": "contaminated"}


def test_a_scan_says_how_to_get_it_and_its_cached_result_gives_way(tmp_path):
    provenance.sync_registry("gsm8k", from_path=write_jsonl(tmp_path / "test.jsonl", TEST))
    assert "gsm8k:train" not in remarks(scan(tmp_path, [PROSE])[0], "benchmark")
    report, _ = scan(tmp_path, [STEM])
    assert report.outcome == "fail"
    assert "sync-registry gsm8k:train" in remarks(report, "benchmark")
    provenance.sync_registry("gsm8k:train", from_path=write_jsonl(tmp_path / "train.jsonl", TRAIN))
    assert scan(tmp_path, [STEM])[0].outcome == "pass"


def test_a_warm_run_does_not_read_it_and_a_cold_one_tells_of_damage(registry, flow_home, tmp_path):
    scan(tmp_path, [PROSE])
    (stored,) = flow_home.glob("benchmarks/*/gsm8k/official/*.jsonl")
    stored.write_text("damaged")
    assert scan(tmp_path, [STEM])[0].outcome == "pass"
    for cached in flow_home.glob("cache/indexes/*"):
        cached.unlink()
    report, _ = scan(tmp_path, [STEM])
    assert report.outcome == "fail"
    assert "gsm8k:train is damaged" in remarks(report, "benchmark")


def test_it_survives_the_trip_to_a_cluster(registry, tmp_path):
    index = index_items(resolve(["gsm8k"], tmp_path).splits, Settings())
    sent = type(index)(**vars(index) | {"matchers": pickle.loads(pickle.dumps(index.matchers))})
    assert sent.holding_items([STEM, FERRY]) == {FERRY}


@pytest.mark.parametrize("cut_spans", [False, True])
def test_cleaning_agrees_with_the_scan(registry, tmp_path, cut_spans):
    rows = write_jsonl(tmp_path / "rows.jsonl", [*TRAIN, *TEST])
    report = provenance.decontaminate(rows, against="gsm8k", out=tmp_path / "out", cut_spans=cut_spans)
    assert report.outcome == "pass"
    assert list(map(json.loads, (tmp_path / "out/clean/rows.jsonl").read_text().splitlines())) == TRAIN


@pytest.mark.parametrize("route", ["imported", "fetched"])
@pytest.mark.parametrize("name", ["gsm8k", "math-500"])
def test_real_train_splits_pass(shared_data, mock_hub, write, tmp_path, name, route):
    if name == "gsm8k":
        test, train = shared_data / "benchmarks/gsm8k/test.jsonl", shared_data / "corpora/gsm8k-train/train.jsonl"
        pairs = [(row["question"], row["answer"]) for row in map(json.loads, train.read_text().splitlines())]
        repos = {name: {"main/test.jsonl": test.read_bytes(), "main/train.jsonl": train.read_bytes()}}
    else:
        test, train = shared_data / "benchmarks/math500/test.jsonl", shared_data / "corpora/math-train/train.parquet"
        truths = [row["ground_truth"] for row in pq.read_table(train)["reward_model"].to_pylist()]
        pairs = [(truth["question"], truth["solution"]) for truth in truths]
        subjects = load_catalog().named("hendrycks-math").hub.configs
        rows = [{"problem": problem, "solution": solution} for problem, solution in pairs]
        parts = {f"{each}/train.jsonl": jsonl(rows[place :: len(subjects)]) for place, each in enumerate(subjects)}
        repos = {name: {"test.jsonl": test.read_bytes()}, "hendrycks-math": parts}
    if route == "imported":
        for file in (test, train):
            write(f"copy/{file.name}", file.read_bytes())
        provenance.sync_registry(name, from_path=tmp_path / "copy")
    else:
        for entry, files in repos.items():
            source = load_catalog().named(entry).hub
            mock_hub.add(source.repo, files, commit=source.revision)
    chats = write_jsonl(tmp_path / "chats.jsonl", [chat(*pair) for pair in pairs])
    assert provenance.scan([train, chats], against=name).outcome == "pass"
    assert provenance.scan(test, against=name).outcome == "fail"
