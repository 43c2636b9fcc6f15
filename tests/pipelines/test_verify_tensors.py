"""Tensors in headers and inventories, and the parameters in a log, through the whole flow."""

import json
import math

import pytest

from provenance.core.errors import InputError
from provenance.evidence.inventory import inventory_of
from tests.samples import flow
from tests.submissions import COMMIT, LOG, Folder, safetensors

NAME = "model/model.safetensors"
CONFIG = {"model_type": "llama", "hidden_size": 64, "num_hidden_layers": 2, "vocab_size": 1000}
CONFIG |= {"num_attention_heads": 4, "num_key_value_heads": 2, "intermediate_size": 160}
LAYER = {"self_attn.q_proj": [64, 64], "self_attn.k_proj": [32, 64], "self_attn.v_proj": [32, 64]}
LAYER |= {"self_attn.o_proj": [64, 64], "mlp.gate_proj": [160, 64], "mlp.up_proj": [160, 64]}
LAYER |= {"mlp.down_proj": [64, 160], "input_layernorm": [64], "post_attention_layernorm": [64]}
SHAPES = {"model.embed_tokens.weight": [1000, 64], "lm_head.weight": [1000, 64], "model.norm.weight": [64]}
SHAPES |= {f"model.layers.{at}.{name}.weight": shape for at in range(2) for name, shape in LAYER.items()}
TOTAL = sum(map(math.prod, SHAPES.values()))
QUERY = "base_model.model.model.layers.{}.self_attn.q_proj"
ADAPTER = {f"{QUERY.format(at)}.lora_A.weight": [8, 64] for at in range(2)}
ADAPTER |= {f"{QUERY.format(at)}.lora_B.weight": [64, 8] for at in range(2)}


@pytest.fixture
def folder(tmp_path):
    folder = Folder(tmp_path)
    folder.manifest["base_model"] = f"org/base@{COMMIT}"
    folder.train(model=f'AutoModelForCausalLM.from_pretrained("org/base", revision="{COMMIT}")')
    folder.write("../base.json", CONFIG)
    folder.policy["base_config"] = "../base.json"
    return folder


def verify_listed(folder, shapes, size=10**6):
    tensors = [{"name": name, "dtype": "BF16", "shape": shape} for name, shape in shapes.items()]
    inventory = json.dumps([{"path": NAME, "bytes": size, "tensors": tensors}])
    return folder.verify(evidence=[folder.write("../inventory.json", inventory)])


def only(folder, kind, aspect):
    [check] = folder.checks(kind, aspect)
    return check.status, check.summary


def test_listed_tensors_fit_the_base(folder):
    assert verify_listed(folder, SHAPES).outcome == "pass"
    fit = "The shipped BF16 tensors fit the dimensions of the base org/base (inventory.json)."
    assert only(folder, "base-model", "fit") == ("verified", fit)
    assert only(folder, "artifact", "adapters")[0] == "verified"


def test_listed_tensors_of_another_model_fail(folder):
    assert verify_listed(folder, {"model.layers.1.mlp.up_proj.weight": [256, 64]}).outcome == "fail"
    assert "is 256 × 64 and not 160 × 64 (inventory.json)" in only(folder, "base-model", "fit")[1]


def test_without_a_base_config_the_tensors_are_told_and_held_against_the_shipped_one(folder):
    del folder.policy["base_config"]
    verify_listed(folder, SHAPES)
    status, summary = only(folder, "base-model", "fit")
    assert status == "declared" and "21 BF16 tensors in inventory.json were not compared" in summary
    verify_listed(folder, SHAPES | {"lm_head.weight": [1000, 128]})
    assert only(folder, "base-model", "fit")[0] == "contradicted"
    folder.write("model/config.json", CONFIG | {"hidden_size": 128})
    assert verify_listed(folder, SHAPES).outcome == "fail"


def test_listed_tensors_must_fit_in_their_file_and_agree_with_its_header(folder):
    verify_listed(folder, SHAPES, size=1000)
    assert folder.statuses("artifact", "tensors") == {NAME: "contradicted"}
    size = folder.write(NAME, safetensors(SHAPES)).stat().st_size
    assert verify_listed(folder, SHAPES, size).outcome == "pass"
    for other in ({"lm_head.weight": [1001, 64]}, {"score.weight": [1, 64]}):
        assert [check.aspect for check in verify_listed(folder, other, size).reasons] == ["tensors"]


@pytest.mark.parametrize("left", [ADAPTER, {f"{QUERY.format(0)}.base_layer.weight": [64, 64]}])
def test_leftover_adapters_fail_in_an_inventory_and_in_a_header(folder, left):
    assert [check.aspect for check in verify_listed(folder, SHAPES | left).reasons] == ["adapters"]
    folder.write(NAME, safetensors(SHAPES | left))
    assert [check.aspect for check in folder.verify().reasons] == ["adapters"]


@pytest.mark.parametrize("name", ["adapter_model.safetensors", "model.safetensors"])
def test_an_adapter_folder_is_fine(folder, name):
    folder.write(f"model/{name}", safetensors(ADAPTER))
    folder.write("model/adapter_config.json", {"r": 8})
    folder.verify()
    assert only(folder, "artifact", "adapters")[0] == only(folder, "base-model", "fit")[0] == "verified"


def test_many_shards_that_only_the_inventory_has_are_one_check(folder):
    shards = [{"path": f"model/model-{at:05}-of-00010.safetensors", "bytes": 5000 + at} for at in range(1, 11)]
    folder.manifest["artifacts"] = shards
    folder.write("train.log", LOG + "".join(f"wrote {each['path']} ({each['bytes']} bytes)\n" for each in shards))
    folder.verify(evidence=[folder.write("../inventory.jsonl", shards)])
    assert only(folder, "artifact", "declared")[1] == (
        "The 10 declared shards were not handed over, and have their declared sizes in the auditor's inventory."
    )
    assert only(folder, "artifact", "log")[1] == "The 10 shards have the sizes that train.log lists."


@pytest.mark.parametrize(("cut", "outcome"), [(0, "pass"), (4, "fail")])
def test_the_commands_inventory_is_read_back(folder, cut, outcome):
    weights = safetensors(SHAPES)
    path = folder.write(NAME, weights[: len(weights) - cut])
    folder.manifest["artifacts"] = [{"path": NAME, "bytes": len(weights) - cut}]
    printed = flow("inventory", str(path.parent)).stdout
    assert json.loads(printed)["version"] == 1
    path.unlink()
    assert folder.verify(evidence=[folder.write("../inventory.json", printed)]).outcome == outcome
    assert only(folder, "base-model", "fit")[0] == "verified"


def test_an_inventory_of_nothing_is_refused(tmp_path):
    for path in (tmp_path, tmp_path / "absent"):
        with pytest.raises(InputError):
            inventory_of(path)


def peft(trainable, total):
    return f"trainable params: {trainable:,} || all params: {total:,} || trainable%: 1.0\n"


@pytest.mark.parametrize(
    ("line", "status"),
    [
        (peft(3584, TOTAL + 3584), "verified"),
        (peft(3584 + 128_000, TOTAL + 3584 + 128_000), "verified"),  # modules_to_save
        (peft(3584, TOTAL + 3584 - 43_008), "verified"),  # Matrices in 4 bits count half.
        (peft(TOTAL, TOTAL), "verified"),
        (peft(3583, TOTAL + 3583), "unverified"),
        (peft(3584, 5 * TOTAL), "contradicted"),
        (peft(TOTAL // 5 * 2, TOTAL // 5 * 2), "contradicted"),
        (peft(TOTAL // 8, TOTAL // 8), "unverified"),  # One process's shard.
        ("Total parameters: 1,234\n", "unverified"),  # A script may count any part.
    ],
)
def test_parameters_in_the_log_fit_the_base_plus_lora(folder, line, status):
    folder.write("train.log", line + LOG)
    folder.verify()
    assert only(folder, "base-model", "parameters")[0] == status


@pytest.mark.parametrize("has_tensors", [True, False])
@pytest.mark.parametrize(("trainable", "status"), [(2048, "verified"), (8192, "contradicted"), (2113, "unverified")])
def test_trainable_parameters_fit_the_shipped_adapter(folder, has_tensors, trainable, status):
    folder.write("model/adapter_config.json", {"r": 8, "target_modules": ["q_proj"]})
    if has_tensors:
        folder.write("model/adapter_model.safetensors", safetensors(ADAPTER))
    folder.write("train.log", peft(trainable, TOTAL + trainable) + LOG)
    folder.verify()
    assert only(folder, "base-model", "parameters")[0] == status


def test_an_architecture_that_cannot_be_counted_is_counted_from_whole_weights_or_not_at_all(folder):
    folder.write("../base.json", CONFIG | {"model_type": "novel"})
    folder.write("train.log", peft(3584, TOTAL + 3584) + LOG)
    folder.verify()
    assert only(folder, "base-model", "parameters")[0] == "declared"
    folder.write(NAME, safetensors(SHAPES))
    folder.verify()
    assert only(folder, "base-model", "parameters")[1].endswith("fit the shipped model plus LoRA adapters.")


def test_a_run_that_may_have_made_another_model_is_not_accused(folder):
    folder.write("reward.log", peft(3584, 9 * TOTAL) + LOG.replace("40", "17"))
    folder.verify()
    assert only(folder, "base-model", "parameters")[0] == "unverified"


def test_a_file_named_for_lora_is_no_adapter_if_it_holds_the_model(folder):
    folder.write("model/lora_merged.safetensors", safetensors(SHAPES | ADAPTER))
    assert [check.aspect for check in folder.verify().reasons] == ["adapters"]


def test_only_the_run_that_made_the_model_is_compared(folder):
    folder.write(NAME, safetensors(SHAPES))
    folder.write("train.log", peft(3584, TOTAL + 3584) + LOG + "Saving model checkpoint to model\n")
    folder.write("other.log", peft(3584, 9 * TOTAL) + LOG + "Saving model checkpoint to elsewhere\n")
    folder.verify()
    assert only(folder, "base-model", "parameters")[0] == "verified"
