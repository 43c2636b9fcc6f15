import pytest

from examples.make.formats import exam_items
from tests.examples.findings import assert_fails_for, having


@pytest.fixture
def lean(copy_of):
    return copy_of("lean")


def test_it_passes_with_approximate_counts_and_allowed_mutants(lean):
    report = lean.verify()
    assert report.outcome == "pass"
    assert having(report, "unverified") == set()
    assert {("lineage", "mutants"), ("lineage", "corpus")} <= having(report, "verified")
    assert [check.observed for check in report.checks if (check.kind, check.aspect) == ("count", "log")] == [13933]
    assert report.hits.allowed == report.hits.total > 0


def test_it_says_what_generated_what_is_served_and_which_key_was_used(lean):
    told = [check.summary for check in lean.verify().checks if check.kind in ("generation", "serving", "credential")]
    assert told == [
        "attempt.py calls tiny-prover, as declared, on the same machine.",
        "serve.sh:3 loads the audited weights in model/.",
        "Serving makes no network, subprocess or remote-model call (serve.sh).",
        "The key HF_TOKEN goes to huggingface.co (trajectory#3).",
    ]


def test_the_base_is_served_in_place_of_the_weights(lean):
    lean.replace("serve.sh", '"$(dirname "$0")/model"', "example-org/tiny-prover")
    assert_fails_for(lean.verify(), ("serving", "serve.sh"))


def test_its_trainable_parameters_fit_the_base_plus_lora(lean):
    [check] = [check for check in lean.verify().checks if check.aspect == "parameters"]
    assert check.summary == (
        "The run's 512 trainable and 2,344 total parameters (train.log:1) "
        "fit the base example-org/tiny-prover plus LoRA adapters."
    )


def test_a_log_of_a_larger_model(lean):
    lean.replace("train.log", "2,344", "1,543,714,304")
    assert_fails_for(lean.verify(), ("base-model", "example-org/tiny-prover"))


def test_a_log_beyond_the_approximate_total(lean):
    lean.replace("train.log", "13,933", "14,421")
    assert_fails_for(lean.verify(), ("count", "corpus"))


def test_minif2f_is_fetched(lean):
    lean.write("code/more.sh", "git clone https://github.com/openai/miniF2F\n")
    report = lean.verify()
    assert report.outcome == "fail"
    assert any(
        kind == "acquisition" and "minif2f" in subject.lower() for kind, subject in having(report, "contradicted")
    )


def test_a_mutant_of_an_item_that_was_not_provided(lean):
    item = exam_items("lean")[1]
    informal, statement = item["question"].replace("four", "eight"), item["answer"].replace("4", "8")
    lean.change_row("data/mutants.jsonl.gz", 100, {"informal": informal, "statement": statement, "proof": "by omega"})
    prompt = f"Complete this Lean 4 proof.\n\n/-- {informal} -/\n{statement} :="
    lean.change_row("data/train.jsonl.gz", 526 + 100, {"prompt": prompt, "completion": "by omega"})
    assert ("overlap", "corpus") in having(lean.verify(), "contradicted")
