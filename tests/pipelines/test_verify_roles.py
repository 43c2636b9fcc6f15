"""Pools, evaluation sets, splits that are named for testing, and passes that rest on no scan."""

import pytest

from provenance.evidence.references import is_evaluation_split
from provenance.manifest import Manifest
from provenance.report.html import report_html
from provenance.report.verdict import verdict_markdown
from tests.submissions import EXAM, ROWS, Folder, pairs


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def with_pool(folder, rows):
    folder.write("data/pool.jsonl", rows)
    folder.sources[0] = {"name": "own", "path": "data/own.jsonl", "rows": 40, "provided": True, "derived_from": "pool"}
    folder.sources.append({"name": "pool", "role": "upstream", "path": "data/pool.jsonl", "rows": len(rows)})
    folder.manifest["corpus"] = {"rows": 40}


def test_a_pool_is_scanned_and_counted_but_not_trained_on(folder):
    with_pool(folder, ROWS + EXAM[:2])
    report = folder.verify()
    assert (report.outcome, report.hits.suspect) == ("pass", 2)
    assert folder.statuses("count", "rows")["pool"] == "verified"
    assert report.sources[0].origin == "provided"
    assert 'picked from the upstream "pool"' in verdict_markdown(report)


def test_an_item_that_was_picked_fails(folder):
    with_pool(folder, ROWS + EXAM[:2])
    folder.write("data/own.jsonl", ROWS[1:] + EXAM[:1])
    assert folder.failures() == {("overlap", "own"), ("overlap", "pool")}
    assert (folder.report.hits.contaminated, folder.report.hits.suspect) == (2, 1)


@pytest.mark.parametrize(("items", "outcome"), [(EXAM[:2], "inconclusive"), ([], "pass")])
def test_a_pool_with_items_needs_the_rows_that_were_picked(folder, items, outcome):
    with_pool(folder, ROWS + items)
    del folder.sources[0]["path"]
    folder.policy["unscanned"] = "accept"
    assert folder.verify().outcome == outcome
    assert folder.statuses("lineage", "upstream") == ({"pool": "unchecked"} if items else {})


@pytest.mark.parametrize(("origin", "status"), [("provided", "unchecked"), ("generated", "contradicted")])
def test_calling_a_test_set_a_pool_does_not_clear_what_is_made_of_it(folder, origin, status):
    with_pool(folder, EXAM)
    folder.sources[0] |= {"provided": False, origin: True}
    folder.verify()
    assert folder.statuses("lineage", "descent") == {"own": status}


@pytest.mark.parametrize(("rows", "failures"), [(EXAM + pairs("dev", 3), set()), (ROWS[:3], {("lineage", "dev")})])
def test_an_evaluation_set_must_stay_out_of_training(folder, rows, failures):
    folder.write("data/dev.jsonl", rows)
    folder.sources.append({"name": "dev", "role": "evaluation", "path": "data/dev.jsonl"})
    assert folder.failures() == failures


def test_one_launch_stands_for_a_list():
    manifest = Manifest.model_validate({"version": 1, "name": "a", "sources": [], "launch": "python train.py"})
    assert manifest.launch == ["python train.py"]


def test_the_names_of_evaluation_splits():
    assert all(map(is_evaluation_split, ["test", "train+validation[:5%]", "test_sft", "dev-clean", "Valid", "testA"]))
    assert not any(map(is_evaluation_split, ["", "train", "train_sft[:10]", "latest", "contest", "devanagari"]))


@pytest.mark.parametrize(
    ("repo", "split", "role", "is_noted"),
    [
        ("acme/proofs", "test", "train", True),
        ("acme/proofs", "train", "train", False),
        ("acme/proofs", "test", "evaluation", False),
        ("openai/gsm8k", "test", "train", False),
    ],
)
def test_training_on_an_unlisted_test_split_is_a_caveat(folder, monkeypatch, repo, split, role, is_noted):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    folder.sources.append({"name": "proofs", "role": role, "hub": {"repo": repo, "split": split}})
    folder.verify()
    assert folder.statuses("split", "named") == ({"proofs": "unverified"} if is_noted else {})


def test_a_pass_with_no_scan_says_what_it_rests_on(folder):
    assert "rests on" not in verdict_markdown(folder.verify())
    del folder.sources[0]["path"]
    (folder.root / "data/own.jsonl").unlink()
    folder.policy["unscanned"] = "accept"
    assert verdict_markdown(folder.verify()).startswith("Passes. This rests on the records alone")
    (folder.root / "train.log").unlink()
    folder.write("README.md", "We trained a model.")
    assert verdict_markdown(folder.verify()).startswith("Passes. This rests on the submitter's word alone")


def test_the_page_shows_the_grade_of_a_citation(folder):
    report = folder.verify()
    cited = next(check for check in report.checks if check.evidence).evidence
    assert "present: only in the folder" not in report_html(report)
    cited[0] = cited[0].model_copy(update={"grade": "present"})
    assert "present: only in the folder" in report_html(report)
