"""Artifacts and the base model, through the whole flow."""

import hashlib
import json

import pytest

from tests.mock_hub import mock_hub  # noqa: F401
from tests.submissions import COMMIT, LOG, OTHER_COMMIT, Folder, safetensors

NAME = "model/model.safetensors"
WEIGHTS = safetensors({"model.embed_tokens.weight": [10, 8], "model.layers.1.self_attn.q_proj.weight": [8, 8]})
SIZE, DIGEST = len(WEIGHTS), hashlib.sha256(WEIGHTS).hexdigest()


@pytest.fixture
def folder(tmp_path):
    folder = Folder(tmp_path)
    folder.write(NAME, WEIGHTS)
    folder.manifest["artifacts"] = [{"path": NAME, "bytes": SIZE, "sha256": DIGEST}]
    folder.manifest["base_model"] = f"org/base@{COMMIT}"
    load(folder, f'"org/base", revision="{COMMIT}"')
    return folder


def load(folder, arguments):
    folder.train(model=f"AutoModelForCausalLM.from_pretrained({arguments})")


def test_an_unreachable_hub_is_no_obstacle_even_to_a_strict_policy(folder):
    folder.policy["unverified"] = "inconclusive"
    assert folder.verify().outcome == "pass"
    assert folder.statuses("base-model", "fit") == {"org/base": "declared"}
    assert "2 tensors (bf16) with 144 parameters" in folder.checks("artifact", "tensors")[0].summary
    assert [each.sha256 for each in folder.report.inputs if each.role == "artifact"] == [DIGEST]


@pytest.mark.parametrize("content", [WEIGHTS[:-1] + b"\1", WEIGHTS + b"\0"])
def test_changed_weights_fail(folder, content):
    folder.write(NAME, content)
    assert folder.failures() == {("artifact", NAME)}


@pytest.mark.parametrize("content", [WEIGHTS[:-4], WEIGHTS[:20], b"", b"\2" + bytes(7) + b"[]", b"\xff" * 40])
def test_broken_weights_fail_though_nothing_is_declared_of_them(folder, content):
    del folder.manifest["artifacts"]
    folder.write(NAME, content)
    assert folder.failures() == {("artifact", NAME)}


def test_a_broken_leftover_checkpoint_is_a_caveat(folder):
    folder.write("old/model.safetensors", WEIGHTS[:-4])
    assert folder.verify().outcome == "pass"
    assert folder.statuses("artifact", "tensors")["old/model.safetensors"] == "unverified"


def test_an_index_that_names_a_missing_shard_fails(folder):
    folder.write(f"{NAME}.index.json", {"weight_map": {"lm_head.weight": "rest.safetensors"}})
    assert folder.failures() == {("artifact", f"{NAME}.index.json")}


@pytest.mark.parametrize(
    ("line", "status"),
    [
        (f"saved /run/{NAME} ({SIZE} bytes)", "verified"),
        (f"saved {NAME} (4.2 GB)", "contradicted"),
        (f"-rw-r--r-- 1 me me {SIZE + 1} Jan  5 10:00 model.safetensors", "contradicted"),
        ("model.safetensors: 100%|###| 4.2GB/4.2GB", None),
        ("saved other/model.safetensors (17 bytes)", None),
    ],
)
def test_sizes_are_compared_with_the_log(folder, line, status):
    folder.write("train.log", f"{LOG}{line}\n")
    folder.verify()
    assert folder.statuses("artifact", "log").get(NAME) == status


@pytest.mark.parametrize(
    ("inventory", "status"),
    [
        (json.dumps([{"path": NAME, "bytes": SIZE, "sha256": DIGEST}]), "verified"),
        (json.dumps({"path": f"/run/{NAME}", "bytes": SIZE, "sha256": DIGEST}) + "\n", "verified"),
        (f"path,bytes,sha256\n{NAME},{SIZE},{DIGEST}\n", "verified"),
        (f"{DIGEST}  ./{NAME}\n{SIZE} ./{NAME}\n", "verified"),
        (f"total 4\n-rw-r--r-- 1 me me {SIZE} Jan  5 10:00 model.safetensors\n", "unverified"),
        (f"{'0' * 64}  {NAME}\n", "contradicted"),
    ],
)
def test_the_auditors_inventory_stands_in_for_a_file(folder, inventory, status):
    (folder.root / NAME).unlink()
    folder.policy["required_files"] = ["model/*.safetensors"]
    folder.verify(evidence=[folder.write("../inventory.txt", inventory)])
    (check,) = folder.checks("artifact", "declared")
    assert (check.status, "inventory" in check.summary) == (status, True)
    assert folder.statuses("artifact", "required") == {"model/*.safetensors": "verified"}


def test_the_submitters_own_inventory_does_not(folder):
    (folder.root / NAME).unlink()
    folder.write("inventory.json", [{"path": NAME, "bytes": SIZE, "sha256": DIGEST}])
    assert folder.failures() == {("artifact", NAME)}


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (f'"org/base", revision="{COMMIT[:8]}"', "verified"),
        ('"org/base"', "unverified"),
        (f'"org/base", revision="{OTHER_COMMIT}"', "contradicted"),
        ('"org/bigger"', "contradicted"),
    ],
)
def test_the_base_model_is_the_one_that_training_loads(folder, arguments, status):
    load(folder, arguments)
    folder.verify()
    assert folder.statuses("base-model", "loaded") == {"org/base": status}


@pytest.mark.parametrize("demand", ["none", "org/other", f"org/base@{OTHER_COMMIT}"])
def test_the_policy_decides_the_base_model(folder, demand):
    folder.policy["base_model"] = demand
    assert folder.failures() == {("base-model", "org/base")}


def test_none_is_contradicted_by_weights_that_were_fetched(folder):
    folder.manifest["base_model"] = "none"
    assert folder.failures() == {("base-model", "org/base")}


def test_weights_that_nothing_ties_to_the_data_are_unchecked(folder):
    for name in ("train.log", "train.py"):
        (folder.root / name).unlink()
    assert folder.verify().outcome == "inconclusive"
    assert folder.statuses("overlap", "weights") == {"corpus": "unchecked"}


@pytest.mark.parametrize(
    ("width", "layers", "status"), [(8, 2, "verified"), (16, 2, "contradicted"), (8, 6, "contradicted")]
)
def test_tensor_shapes_are_compared_with_the_base_models_config(folder, mock_hub, width, layers, status):  # noqa: F811
    config = json.dumps({"hidden_size": width, "num_hidden_layers": layers})
    mock_hub.add("org/base", {"config.json": config}, commit=COMMIT, kind="model")
    folder.verify()
    assert folder.statuses("base-model", "fit") == {"org/base": status}


@pytest.mark.parametrize(
    ("name", "command", "status"),
    [
        ("NOTES.md", "ollama run mine Hello", "unchecked"),
        ("NOTES.md", "trl sft --model_name_or_path org/other --dataset_name data/own.jsonl", "contradicted"),
        ("fetch.sh", "hf download org/other", "contradicted"),
    ],
)
def test_advice_on_running_a_model_is_no_proof_of_another_base(folder, name, command, status):
    folder.manifest["base_model"] = "org/base"
    folder.train()
    folder.write(name, f"```bash\n{command}\n```\n" if name.endswith(".md") else command)
    folder.verify()
    assert folder.statuses("base-model", "loaded") == {"org/base": status}
