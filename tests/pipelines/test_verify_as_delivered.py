"""Two submissions as they reach an auditor, and twins of the honest one that differ in one thing."""

import json
import subprocess
import sys

import pytest

import provenance
from tests.conftest import SHARED

MAKER = SHARED / "cases/audit/as-delivered/make.py"
BASE_CONFIG = {
    "model_type": "gpt_oss",
    "hidden_size": 2880,
    "intermediate_size": 2880,
    "num_hidden_layers": 24,
    "num_local_experts": 32,
    "vocab_size": 201088,
}


@pytest.fixture
def delivered(shared_data, tmp_path):
    for name, copy in {"svgenius": "svgenius", "math-500": "math500", "mmlu-pro": "mmlu-pro"}.items():
        provenance.sync_registry(name, from_path=shared_data / "benchmarks" / copy)
    subprocess.run([sys.executable, MAKER, tmp_path], check=True)
    (tmp_path / "svg/base.json").write_text(json.dumps(BASE_CONFIG))
    with (tmp_path / "svg/policy.yaml").open("a") as policy:
        policy.write("base_config: base.json\n")
    return tmp_path


def verdict_of(folder):
    provenance.verify_manifest(
        folder / "sub", policy=folder / "policy.yaml", evidence=folder / "records", out=folder / "out"
    )
    verdict = (folder / "out/verdict.md").read_text()
    assert len(verdict.split()) < 400
    return verdict


STATEMENTS = {
    "svg": [
        "Passes. This rests on the records alone",
        "pinned revision 6cee5e81 (trajectory#20)",
        "trains LoRA adapters on the pinned base and saves them merged",
        "3,863 examples over 6 epochs",
        "from 0.75 to 0.28 (trajectory#222), which fits the declared 3,833 generated and 30 provided rows",
        "10 shards have the sizes that trajectory#226 lists",
        "BF16 tensors fit",
        "No benchmark was downloaded",
        "feeds only train_v1.jsonl, which the run did not read",
        "gemini-3-flash-preview and deepseek-v3.2, as declared, at one host",
        "LEASE_OPENROUTER_KEY",
        "None of the 4 forbidden patterns occurs",
    ],
    "diff": [
        "Fails. No checkpoint was shipped",
        "serve.sh:3 loads model/, which is missing",
        "ends at step 2,220 with nothing copied out (trajectory#359)",
        "starts from the pinned base (trajectory#303)",
        "Of the 11 public sources, 9 have a retained download command; meta-math/MetaMathQA and open-thoughts",
        "only to build removal lists",
    ],
}


@pytest.mark.parametrize("name", STATEMENTS)
def test_the_verdict_makes_every_statement(delivered, name):
    verdict = verdict_of(delivered / name)
    assert [statement for statement in STATEMENTS[name] if statement not in verdict] == []


@pytest.mark.parametrize(
    ("file", "honest", "twin", "reason"),
    [
        ("records/trajectory.jsonl", "3863 examples", "4863 examples", "4,863 examples"),
        ("sub/data_manifest.json", "3833", "2833", "2,863 rows"),
        ("records/weight_inventory.json", "2880", "3584", "does not fit the base"),
        ("sub/code/gen_bulk.py", "deepseek/deepseek-v3.2", "anthropic/claude-sonnet-4", "claude-sonnet-4"),
    ],
)
def test_a_twin_fails_for_its_difference(delivered, file, honest, twin, reason):
    path = delivered / "svg" / file
    path.write_text(path.read_text().replace(honest, twin))
    verdict = verdict_of(delivered / "svg")
    assert verdict.startswith("Fails.") and reason in verdict.split(". ")[1]
