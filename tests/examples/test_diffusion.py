from random import Random

import pytest

import provenance
from examples.make.formats import json_lines
from tests.examples.findings import assert_fails_for, having

NEVER_SHIPPED = {("artifact", "model"), ("artifact", "model/train_state.json")}
NO_COMMAND = {("acquisition", "metamathqa"), ("acquisition", "openthoughts-114k")}
# Each removal list, with the name of its question field.
BENCHMARKS = {
    "gpqa-diamond": "Question",
    "livecodebench-v6": "question_content",
    "math-500": "problem",
    "mmlu-pro": "question",
}


def made_up_text(seed):
    random = Random(seed)
    return " ".join("".join(random.choices("aeioubdklmnrst", k=6)) for _ in range(25))


@pytest.fixture
def diffusion(copy_of):
    return copy_of("diffusion")


@pytest.fixture
def with_stand_ins(diffusion, tmp_path):
    """Every Hub training source gets a local file, and every benchmark is imported from one."""

    def add_paths(sources):
        for source in sources:
            if "take" in source:
                source["path"] = f"data/{source['name']}.jsonl"
                rows = [{"text": made_up_text(f"{source['name']} {row}")} for row in range(source["take"])]
                diffusion.write_rows(source["path"], rows)

    diffusion.change_sources(add_paths)
    for name, field in BENCHMARKS.items():
        copy = tmp_path / f"{name}.jsonl"
        copy.write_bytes(json_lines({field: made_up_text(f"{name} {item}")} for item in range(10)))
        assert [result.error for result in provenance.sync_registry(name, from_path=copy)] == [None]
    return diffusion


def ship_the_model(diffusion):
    diffusion.write("model/train_state.json", '{"step": 728}')


def test_offline_it_fails_only_for_the_missing_model(diffusion):
    report = diffusion.verify()
    assert_fails_for(report, *NEVER_SHIPPED)
    assert {check for check in having(report, "unverified") if check[0] == "acquisition"} >= NO_COMMAND
    assert {"fineweb-edu", "sciq", *BENCHMARKS} <= {subject for _, subject in having(report, "unchecked")}


def test_offline_it_is_inconclusive_once_the_model_is_shipped(diffusion):
    ship_the_model(diffusion)
    assert diffusion.verify().outcome == "inconclusive"


def test_with_stand_ins_everything_is_checked(with_stand_ins):
    report = with_stand_ins.verify()
    assert_fails_for(report, *NEVER_SHIPPED)
    assert having(report, "unchecked") == set()
    assert having(report, "unverified") >= NO_COMMAND
    assert {benchmark.name for benchmark in report.benchmarks} >= set(BENCHMARKS)


def test_with_stand_ins_it_passes_once_the_model_is_shipped(with_stand_ins):
    ship_the_model(with_stand_ins)
    assert with_stand_ins.verify().outcome == "pass"


def test_a_test_split_is_declared_for_training(diffusion):
    diffusion.replace("manifest.yaml", "allenai/sciq, split: train", "allenai/sciq, split: test")
    assert ("split", "sciq") in having(diffusion.verify(), "contradicted")


def test_gpqa_is_trained_on_although_its_split_is_named_train(diffusion):
    diffusion.replace("manifest.yaml", "gpqa-diamond, role: decontamination", "gpqa-diamond, role: train")
    assert ("split", "gpqa-diamond") in having(diffusion.verify(), "contradicted")


def test_the_code_loads_a_test_split_where_the_manifest_says_train(diffusion):
    diffusion.replace("code/prepare.py", '"allenai/sciq", split="train', '"allenai/sciq", split="test')
    assert any("sciq" in subject for _, subject in having(diffusion.verify(), "contradicted"))


def test_an_item_of_a_removal_list_stays_in(with_stand_ins):
    with_stand_ins.replace("manifest.yaml", "    - gpqa-diamond\n", "")
    with_stand_ins.change_row("data/metamathqa.jsonl", 7, {"text": made_up_text("gpqa-diamond 3")})
    assert_fails_for(with_stand_ins.verify(), ("overlap", "metamathqa"), ("split", "gpqa-diamond"), *NEVER_SHIPPED)
