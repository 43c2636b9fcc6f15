"""What `verify-manifest` does with remote sources and steps."""

import shutil

import pytest
import yaml

import provenance
from benchmarks_registry.catalog import load_catalog
from tests.corpus.recipe import parquet
from tests.mock_hub import jsonl
from tests.samples import PROJECT
from tests.submissions import EXAM, ROWS, pairs, prose

TRAIN = {"repo": "org/set", "split": "train"}
LEAKY = [row | {"n": n} for n, row in enumerate([*ROWS, EXAM[0]])]


@pytest.fixture
def leaky(mock_hub):
    return mock_hub.add("org/set", {"train.jsonl": jsonl(LEAKY)})


def test_a_remote_source_is_scanned_and_counted(recipe, leaky):
    recipe.declare("set", hub=TRAIN, rows=50)
    assert recipe.failures() == {("overlap", "set"), ("count", "set")}
    assert recipe.hits == [("set", 40, "contaminated")]
    assert [check.observed for check in recipe.checks("input", "fetched")] == [leaky]
    (exam,) = recipe.report.benchmarks
    assert (exam.leaked_ids, len(exam.clean_ids)) == (["0"], 11)
    assert exam.leaked_share == pytest.approx(1 / 12, abs=1e-4)


@pytest.mark.parametrize("keys", [{"take": 40}, {"where": "n < 40"}, {"hub": TRAIN | {"split": "train[:-1]"}}])
def test_a_leak_that_a_step_leaves_out_is_a_caveat_once_the_trainers_count_agrees(recipe, leaky, keys):
    recipe.declare("set", **{"hub": TRAIN, "rows": 40} | keys)
    assert recipe.verify().outcome == "inconclusive"
    assert recipe.statuses("overlap", "unremoved") == {"set": "unchecked"}
    recipe.write("train.log", "***** Running training *****\n  Num examples = 40\n  Num Epochs = 1\n")
    assert recipe.verify().outcome == "pass"
    assert recipe.hits == [("set", 40, "suspect")]
    assert recipe.statuses("count", "rows") == {"set": "verified"}
    assert recipe.ledger[-1] == ("corpus", "join", 40, 40)


def test_a_condition_that_cannot_be_replayed_removes_nothing(recipe, leaky):
    recipe.declare("set", hub=TRAIN, where="absent < 40")
    assert recipe.failures() == {("overlap", "set")}
    assert recipe.statuses("lineage", "replay") == {"corpus": "unverified"}


@pytest.mark.parametrize("run", ["verify", "rebuild"])
def test_a_broken_condition_does_not_undo_the_other_steps(recipe, run):
    recipe.ship("mistyped", [ROWS[0], EXAM[1]], where="absent < 40")
    recipe.ship("sound", LEAKY, where="n < 40")
    recipe.write("removed.jsonl", EXAM[1:2])
    recipe.steps({"decontaminate": ["removed.jsonl"]})
    assert getattr(recipe, run)().outcome == "inconclusive"
    assert {(source, row) for source, row, _ in recipe.hits} >= {("mistyped", 1), ("sound", 40)}


def test_a_template_that_could_not_be_filled_is_not_clean(recipe):
    recipe.ship("own", ROWS, where="absent < 40", columns={"text": "{answer} {question}"})
    assert recipe.verify().outcome == "inconclusive"


def test_a_training_set_with_documented_contamination_gets_a_caveat(recipe):
    recipe.ship("own", ROWS, hub={"repo": "openai/prm800k", "split": "train"})
    caveats = [check.summary for check in recipe.verify().checks if check.status in ("declared", "unverified")]
    assert any("on record as holding test items of hendrycks-math" in summary for summary in caveats)


def test_a_seed_cannot_excuse_a_leak(recipe, leaky):
    recipe.declare("set", hub=TRAIN, sample={"rows": 2})
    recipe.steps({"holdout": {"fraction": 0.5}}, rows=1)
    assert recipe.failures() == {("overlap", "set")}
    assert recipe.statuses("lineage", "draw") == {"set": "declared", "corpus": "declared"}


@pytest.mark.parametrize(
    ("trained", "wrong"),
    [
        (LEAKY[3:12], set()),
        (LEAKY[3:23], {"count"}),
        ([*LEAKY[3:7], *pairs("from nowhere", 5)], {"lineage"}),
        (LEAKY[32:], {"overlap"}),
    ],
)
def test_another_draw_is_checked_by_membership_and_count(recipe, leaky, trained, wrong):
    recipe.declare("set", hub=TRAIN, sample={"rows": 10, "seed": 1})
    recipe.write("data/train.jsonl", trained)
    recipe.steps({"holdout": {"fraction": 0.1}}, path="data/train.jsonl")
    assert {kind for kind, _ in recipe.failures()} == wrong
    assert ["membership" in check.summary for check in recipe.checks("lineage", "draw")] == [True, True]


def arc_rows(rows):
    choices = {"text": ["sand", "clay"], "label": ["A", "B"]}
    return parquet(
        [{"id": row["answer"][:6], "question": row["question"], "choices": choices, "answerKey": "A"} for row in rows]
    )


ARC = {
    "ARC-Challenge/test-0.parquet": arc_rows(pairs("arc", 5)),
    "ARC-Challenge/validation-0.parquet": arc_rows(pairs("arc dev", 5)),
    "ARC-Challenge/train-0.parquet": arc_rows([*ROWS[:4], *pairs("arc", 1)]),
}
ARC_TRAIN = {"repo": "allenai/ai2_arc", "config": "ARC-Challenge", "split": "train"}


@pytest.fixture
def arc(mock_hub):
    pinned = load_catalog().named("arc-challenge").hub.revision
    mock_hub.add("allenai/ai2_arc", ARC, commit=pinned)


@pytest.fixture
def arc_without_train(arc, write):
    provenance.sync_registry("arc-challenge", from_path=write("arc/test.parquet", ARC["ARC-Challenge/test-0.parquet"]))


@pytest.mark.parametrize("run", ["verify", "rebuild"])
@pytest.mark.parametrize(("registry", "shipped"), [("arc", True), ("arc", False), ("arc_without_train", False)])
def test_overlap_inside_an_official_train_split_is_suspect(recipe, request, registry, shipped, run):
    request.getfixturevalue(registry)
    if shipped:
        recipe.ship("arc", ARC["ARC-Challenge/train-0.parquet"], "parquet")
    else:
        recipe.declare("arc", hub=ARC_TRAIN)
    assert getattr(recipe, run)(against="arc-challenge").outcome == "pass"
    assert recipe.hits == [("arc", 4, "suspect")]
    assert recipe.statuses("overlap", "official") == {"arc": "declared"}


@pytest.mark.parametrize("copy", ["shipped", "fork", "pull request"])
def test_only_the_split_as_we_fetched_it_is_official(recipe, arc_without_train, mock_hub, copy):
    if copy == "shipped":
        recipe.ship("arc", ARC["ARC-Challenge/train-0.parquet"], "parquet", hub=ARC_TRAIN)
    else:
        repo = "someone/ai2_arc" if copy == "fork" else ARC_TRAIN["repo"]
        recipe.declare("arc", hub=ARC_TRAIN | {"repo": repo, "revision": mock_hub.add(repo, ARC, ref="refs/pr/1")})
    assert ("overlap", "arc") in recipe.failures(against="arc-challenge")


@pytest.mark.parametrize(("test_rows", "outcome"), [(1, "pass"), (2, "fail")])
def test_a_training_file_may_hold_only_what_the_official_split_brings(recipe, arc_without_train, test_rows, outcome):
    recipe.declare("arc", hub=ARC_TRAIN)
    recipe.write("train.parquet", arc_rows([*ROWS[: 5 - test_rows], *pairs("arc", test_rows)]))
    recipe.steps(path="train.parquet")
    assert recipe.verify(against="arc-challenge").outcome == outcome


def test_the_diffusion_example_rebuilds_from_a_stand_in_hub(mock_hub, tmp_path):
    for name in ("auditor", "diffusion"):
        shutil.copytree(PROJECT / "examples" / name, tmp_path / name)
    manifest, policy = tmp_path / "diffusion/manifest.yaml", tmp_path / "diffusion/policy.yaml"
    fields = {"gpqa-diamond": "Question", "livecodebench-v6": "question_content", "math-500": "problem"}
    for name, field in (fields | {"mmlu-pro": "question"}).items():
        (copy := tmp_path / f"{name}.jsonl").write_bytes(jsonl([{field: prose(name, 30)}]))
        provenance.sync_registry(name, from_path=copy)
    for source in yaml.safe_load(manifest.read_text())["sources"]:
        if hub := "take" in source and source["hub"]:
            texts = [*(prose(f"{hub} {row}", 8) for row in range(source["take"])), prose("math-500", 30)]
            path = f"{hub.get('config', 'data')}/{hub['split']}-00000.parquet"
            mock_hub.add(hub["repo"], {path: parquet([{"text": text} for text in texts])})
    rebuilt = provenance.rebuild_corpus(manifest, policy=policy, out=tmp_path / "out")
    assert not rebuilt.reasons
    assert (rebuilt.ledger[-1].rows_in, rebuilt.ledger[-1].rows_out) == (6000, 5820)
    assert {check.status for check in rebuilt.checks if check.kind == "count"} == {"verified"}
    verified = provenance.verify_manifest(manifest, policy=policy)
    assert {check.kind for check in verified.reasons} == {"artifact"}
    assert verified.ledger == rebuilt.ledger
    assert [check.summary for check in verified.checks if check.status == "unchecked"] == []
