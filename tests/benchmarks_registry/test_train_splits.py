"""Official train splits come with a benchmark, and their absence costs it nothing."""

import pytest

import provenance
from benchmarks_registry.catalog import load_catalog
from benchmarks_registry.status import statuses
from tests.corpus.recipe import parquet
from tests.mock_hub import jsonl
from tests.samples import resolve


def rows(*questions, **more):
    return jsonl({"question": question, "answer": "so", **more} for question in questions)


def official(selector, base):
    split = resolve([selector], base).splits[0]
    return {each.selector: [item.questions[0] for item in each.items()] for each in split.official}


def publish(hub, name, files):
    source = load_catalog().named(name).hub
    hub.add(source.repo, files, commit=source.revision)


def test_a_fetch_brings_it_and_lists_it_apart(mock_hub, tmp_path):
    publish(mock_hub, "gsm8k", {"main/test.jsonl": rows("test"), "main/train.jsonl": rows("train")})
    (result,) = provenance.sync_registry("gsm8k")
    assert [split.name for split in result.splits + result.train_splits] == ["test", "gsm8k:train"]
    (status,) = statuses(["gsm8k"])
    assert (list(status.synced), list(status.train_splits)) == (["test"], ["gsm8k:train"])
    assert official("gsm8k", tmp_path) == {"gsm8k:train": ["train"]}
    assert official("gsm8k:train", tmp_path) == {}


def test_first_use_brings_the_parents(mock_hub, tmp_path):
    subjects = load_catalog().named("hendrycks-math").hub.configs
    publish(mock_hub, "hendrycks-math", {f"{subject}/train.jsonl": rows(subject) for subject in subjects})
    publish(mock_hub, "math-500", {"test.jsonl": rows("test")})
    assert official("math-500", tmp_path) == {"hendrycks-math:train": list(subjects)}
    assert not statuses(["hendrycks-math"])[0].synced


def test_one_that_cannot_be_had_spoils_nothing_and_is_not_asked_for_again(mock_hub, monkeypatch, tmp_path):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    publish(mock_hub, "gsm8k", {"main/test.jsonl": rows("test"), "main/train.jsonl": rows("train")})
    publish(mock_hub, "math-500", {"test.jsonl": rows("test")})
    mock_hub.fail(503, path="train.jsonl")
    results = provenance.sync_registry(["gsm8k", "math-500"])
    assert [result.error for result in results] == [None, None]
    assert "sync-registry gsm8k:train" in results[0].warnings[-1]
    mock_hub.requests.clear()
    resolution = resolve(["gsm8k", "math-500"], tmp_path)
    assert resolution.absent_train_splits == {"gsm8k": ("gsm8k:train",), "math-500": ("hendrycks-math:train",)}
    assert not (resolution.unavailable or mock_hub.requests)


VERL = {
    "prompt": [{"role": "user", "content": "train Think step by step."}],
    "reward_model": {"ground_truth": "4"},
    "extra_info": {"question": "train"},
}
BY_ID = jsonl([{"task_id": 11, "text": "test"}, {"task_id": 601, "text": "train"}])


@pytest.mark.parametrize(
    ("name", "owner", "files"),
    [
        (
            "gsm8k",
            "gsm8k",
            {"test.jsonl": rows("test"), "train.jsonl": rows("train"), "train_socratic.jsonl": rows("x")},
        ),
        ("gsm8k", "gsm8k", {"all.jsonl": rows("test", split="test") + rows("train", split="train")}),
        ("mbpp", "mbpp", {"mbpp.jsonl": BY_ID}),
        ("math-500", "hendrycks-math", {"test.jsonl": rows("test"), "train.parquet": parquet([VERL])}),
        ("math-500", "hendrycks-math", {"problems.jsonl": rows("test"), "train/algebra.jsonl": rows("train")}),
        ("math-500", "hendrycks-math", {"math500/test.jsonl": rows("test"), "MATH/train.jsonl": rows("train")}),
    ],
)
def test_an_import_brings_it(write, tmp_path, name, owner, files):
    for path, content in files.items():
        write(f"copy/{path}", content)
    (result,) = provenance.sync_registry(name, from_path=tmp_path / "copy")
    assert [(split.name, split.rows) for split in result.splits] == [("test", 1)]
    assert official(name, tmp_path) == {f"{owner}:train": ["train"]}
    assert not any("not imported" in warning and "train.parquet" in warning for warning in result.warnings)


def test_one_can_be_added_by_name(write, tmp_path):
    provenance.sync_registry("math-500", from_path=write("test.jsonl", rows("test")))
    provenance.sync_registry("hendrycks-math:train", from_path=write("rows.jsonl", rows("train")))
    assert official("math-500", tmp_path) == {"hendrycks-math:train": ["train"]}


def test_a_file_beside_a_child_is_not_official_for_its_parent(write, tmp_path):
    write("copy/train.jsonl", rows("train"))
    provenance.sync_registry("math-500", from_path=write("copy/test.jsonl", rows("test")).parent)
    provenance.sync_registry("hendrycks-math", from_path=tmp_path / "copy/test.jsonl")
    assert official("hendrycks-math", tmp_path) == {}


@pytest.mark.parametrize(("name", "content"), [("math-500", rows("test", split="train")), ("mbpp-plus", BY_ID)])
def test_a_row_that_is_an_item_is_never_official(write, tmp_path, name, content):
    provenance.sync_registry(name, from_path=write("rows.jsonl", content))
    assert official(name, tmp_path) == {}


def test_a_train_file_that_holds_the_test_split_is_refused(write, tmp_path):
    test = rows(*(f"test {number}" for number in range(20)))
    write("copy/train.jsonl", rows("train") + test)
    (result,) = provenance.sync_registry("math-500", from_path=write("copy/test.jsonl", test).parent)
    assert "holds 20 of the 20 items" in result.warnings[-1]
    assert official("math-500", tmp_path) == {}


def test_a_broken_train_file_is_only_a_warning(write, tmp_path):
    write("copy/train.jsonl", rows("train") + b'{"question')
    (result,) = provenance.sync_registry("gsm8k", from_path=write("copy/test.jsonl", rows("test")).parent)
    assert not result.error
    assert "gsm8k:train was not stored" in result.warnings[-1]
    assert official("gsm8k", tmp_path) == {}


def test_a_team_entry_follows_its_own_train_file(write, monkeypatch, tmp_path):
    write("team/own.yaml", "{version: 1, name: own, path: own, splits: {test: {role: test}, train: {role: train}}}")
    monkeypatch.setenv("FLOW_REGISTRY", str(tmp_path / "team"))
    write("team/own/test.jsonl", rows("test"))
    for text in ("first", "second"):
        file = write("team/own/train.jsonl", rows(text))
        assert official("own", tmp_path) == {"own:train": [text]}
    file.unlink()
    assert official("own", tmp_path) == {}
