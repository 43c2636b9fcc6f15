import json

import pytest

import provenance
from tests.measure import accuracy, pairs
from tests.samples import hits_in, write_jsonl


def scanned(shared_data, corpus, *benchmarks, **options):
    return provenance.scan(
        shared_data / corpus, against=[shared_data / "benchmarks" / name for name in benchmarks], **options
    )


def test_the_gsm8k_questions_in_a_published_training_set_are_all_named(shared_data, tmp_path):
    corpus = "corpora/llm-adapters-math/math_data.json"
    held = {" ".join(row["instruction"].split()) for row in json.loads((shared_data / corpus).read_text())}
    questions = [json.loads(line)["question"] for line in (shared_data / "benchmarks/gsm8k/test.jsonl").open()]
    leaked = {str(number) for number, question in enumerate(questions) if " ".join(question.split()) in held}
    report = scanned(shared_data, corpus, "gsm8k/test.jsonl", out=tmp_path)
    assert (report.outcome, len(leaked)) == ("fail", 1055)
    assert leaked <= {hit["item_id"] for hit in hits_in(tmp_path) if hit["severity"] == "contaminated"}

    (tmp_path / "manifest.yaml").write_text("version: 1\nname: m\nsources: [{name: maths, path: math_data.json}]")
    root, against = (shared_data / corpus).parent, shared_data / "benchmarks/gsm8k/test.jsonl"
    verified = provenance.verify_manifest(tmp_path / "manifest.yaml", root=root, against=against)
    assert [(check.kind, check.subject) for check in verified.reasons] == [("overlap", "maths")]


def test_web_pages_and_chats_pass(shared_data):
    for corpus in ("c4", "sharegpt", "messages"):
        benchmarks = ("gsm8k/test.jsonl", "math500", "humaneval", "mmlu/test", "truthfulqa", "mgsm")
        assert scanned(shared_data, f"corpora/{corpus}", *benchmarks).outcome == "pass"


def test_short_truthfulqa_questions_are_found_in_the_judge_data(shared_data):
    assert scanned(shared_data, "corpora/truthfulqa-judge", "truthfulqa").benchmarks[0].leaked_items >= 810


def test_mmlu_is_found_inside_mmlu_pro(shared_data):
    report = scanned(shared_data, "benchmarks/mmlu-pro", "mmlu/test")
    assert report.sources[0].overlap[0].contaminated_rows >= 6750


def test_recall_and_false_alarms_meet_their_targets(shared_data):
    lines = accuracy.measure(half=1, seed=0, with_baselines=False)
    recalls = [accuracy.rate(own) for own in accuracy.by_kind(line for line in lines if line["planted"]).values()]
    negatives = [line for line in lines if not line["planted"] and not line["twin"]]
    assert sum(recalls) / len(recalls) >= 0.99 and min(recalls) >= 0.93
    assert accuracy.rate(negatives) <= 0.001


def test_labelled_pairs_meet_their_targets(shared_data):
    counts = pairs.tally(pairs.judged([pairs.SHARED_PAIRS]))
    assert counts["same_problem", "contaminated"] >= 0.85 * counts["same_problem", "all"] > 0
    assert counts["different_problem", "contaminated"] < 0.05 * counts["different_problem", "all"]
    assert counts["same_template", "copy"] == 0


def test_few_rows_of_math_train_are_flagged_even_without_knowing_that_it_is_official(shared_data):
    (overlap,) = scanned(shared_data, "corpora/math-train", "math500").sources[0].overlap
    assert overlap.contaminated_rows <= 25 and overlap.suspect_rows <= 225


def test_sets_made_from_test_items_fail(shared_data, tmp_path):
    made = [json.loads(line) for line in (shared_data / "reworded/gsm-plus.jsonl").open()]
    for kind, share in (("numerical substitution", 0.9), ("reversing operation", 0.4), ("distraction insertion", 0.85)):
        rows = [{"text": row["question"]} for row in made if row["perturbation_type"] == kind]
        report = scanned(shared_data, write_jsonl(tmp_path / "rows.jsonl", rows), "gsm8k/test.jsonl")
        assert report.sources[0].overlap[0].contaminated_rows >= share * len(rows) > 0


@pytest.mark.parametrize(
    ("case", "rows", "expected"),
    [
        ("answer-27.0-not-seen", "train", ["contaminated"]),
        ("answer-format-boilerplate", "train", []),
        ("code-renamed", "renamed", ["suspect"] * 3),
        ("decisive-word-flipped", "train", ["suspect"] * 3),
        ("figure-item-stock-opening", "train", []),
        ("suspect-noise-from-format-sentence", "train", []),
        ("unit-tests-only", "train", ["contaminated"] * 3),
        ("verbatim-problem-only-suspect", "train", ["contaminated"] * 3),
    ],
)
def test_the_cases_on_matching(shared_data, tmp_path, case, rows, expected):
    folder = shared_data.parent / "cases" / "matching" / case
    provenance.scan(folder / f"{rows}.jsonl", against=list(folder.glob("bench.*")), out=tmp_path)
    assert [hit["severity"] for hit in hits_in(tmp_path)] == expected
