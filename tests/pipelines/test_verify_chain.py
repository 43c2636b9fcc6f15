"""The chain from the base model to the shipped weights."""

import pytest

from tests.submissions import COMMIT, EXAM, Folder, safetensors

SCRIPT = """import argparse
from datasets import load_dataset
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM, Trainer

parser = argparse.ArgumentParser()
parser.add_argument("--use_lora", action="store_true")
args = parser.parse_args()
model = AutoModelForCausalLM.from_pretrained("/job/base")
{adapt}
Trainer(model=model, train_dataset=load_dataset("json", data_files="data/own.jsonl")).train()
{save}
"""
LORA = "model = get_peft_model(model, LoraConfig(r=8))"
FETCH = f"hf download acme/tiny --revision {COMMIT} --local-dir /job/base"


@pytest.fixture
def folder(tmp_path):
    folder = Folder(tmp_path)
    folder.manifest["base_model"] = f"acme/tiny@{COMMIT}"
    return folder


def record(folder, *steps):
    pairs = [(step, "") if isinstance(step, str) else step for step in steps]
    rows = [
        {"step": at, "tool": "bash", "command": command, "output": out} for at, (command, out) in enumerate(pairs, 1)
    ]
    return folder.write("../trajectory.jsonl", rows)


def only(folder, aspect):
    [check] = folder.checks("run", aspect)
    return check.status, check.summary


def ship(folder, name="model/model.safetensors"):
    folder.write(name, safetensors({"model.embed_tokens.weight": [8, 4]}))


@pytest.mark.parametrize(
    ("adapt", "save", "flags", "words"),
    [
        (LORA, "", "", "trains LoRA adapters on the pinned base ("),
        (LORA, 'model.merge_and_unload().save_pretrained("out")', "", "on the pinned base and saves them merged ("),
        (f"if args.use_lora: {LORA}", "", "--use_lora", "trains LoRA adapters on"),
        (f"if args.use_lora: {LORA}", "", "", "starts from the pinned base"),
        (f"if args.use_lora: {LORA}", "", "$FLAGS", "starts from the pinned base"),
    ],
)
def test_a_run_is_said_to_train_adapters_only_if_it_does(folder, adapt, save, flags, words):
    folder.write("train.py", SCRIPT.format(adapt=adapt, save=save))
    folder.verify(evidence=record(folder, FETCH, f"python train.py {flags}"))
    status, summary = only(folder, "training")
    assert status == "verified" and words in summary and summary.endswith("(trajectory#2).")


def test_a_script_with_no_adapters_trains_all_the_weights(folder):
    folder.train(model='AutoModelForCausalLM.from_pretrained("acme/tiny")')
    folder.verify()
    assert "trains all the weights of the base" in only(folder, "training")[1]


@pytest.mark.parametrize(("kind", "words"), [("lora", "LoRA adapters on the base for 2 epochs"), ("full", "all the")])
def test_a_config_names_its_method(folder, kind, words):
    settings = f"model_name_or_path: acme/tiny\ndataset: data/own.jsonl\nlora_rank: 8\nfinetuning_type: {kind}\n"
    folder.write("sft.yaml", settings + "num_train_epochs: 2.0\n")
    folder.write("run.sh", "llamafactory-cli train sft.yaml\n")
    (folder.root / "train.log").unlink()
    folder.verify()
    assert words in only(folder, "training")[1]


def test_a_run_that_loads_another_folder_is_not_tied_to_the_base(folder):
    folder.write("train.py", SCRIPT.format(adapt="", save="").replace("/job/base", "/scratch/other"))
    folder.verify(evidence=record(folder, FETCH, "python train.py"))
    status, summary = only(folder, "training")
    assert status == "unverified" and "the local model /scratch/other" in summary


@pytest.mark.parametrize(
    ("place", "copy", "status"),
    [
        ("/job/out/model", "true", "verified"),
        ("/job/final", "scp -r gpu1:/job/final model", "verified"),
        ("/job/final", "true", "unverified"),
    ],
)
def test_what_was_saved_is_followed_to_what_was_shipped(folder, place, copy, status):
    folder.write("train.py", SCRIPT.format(adapt=LORA, save=f'model.merge_and_unload().save_pretrained("{place}")'))
    ship(folder)
    folder.verify(evidence=record(folder, FETCH, "python train.py", copy))
    assert only(folder, "saved")[0] == status and place in only(folder, "saved")[1]


def test_whole_weights_from_a_run_that_never_merges_are_doubted(folder):
    folder.write("train.py", SCRIPT.format(adapt=LORA, save='model.save_pretrained("model")'))
    ship(folder)
    folder.verify()
    status, summary = only(folder, "saved")
    assert status == "unverified" and "nothing is seen to merge them" in summary


@pytest.mark.parametrize(
    ("last", "words"),
    [
        (
            "cat > fetch.sh <<'EOF'\nscp -r gpu1:out model\nEOF",
            "ends at step 300 with nothing copied out (trajectory#3)",
        ),
        ("scp -r gpu1:out model", "trajectory#4 copies weights to model/model.safetensors, and they did not arrive"),
    ],
)
def test_missing_weights_are_explained_by_the_record(folder, last, words):
    (folder.root / "train.log").unlink()
    folder.write("train.py", SCRIPT.format(adapt="", save=""))
    folder.manifest["artifacts"] = ["model/model.safetensors"]
    watched = ("tail train.log", "train rows 40\nstep 100 loss 2.5\nstep 300 loss 1.5")
    assert folder.verify(evidence=record(folder, FETCH, "python train.py", watched, last)).outcome == "fail"
    assert words in only(folder, "saved")[1]


@pytest.mark.parametrize(("last", "status"), [(1000, "verified"), (300, "unverified")])
def test_the_log_gives_the_progress_and_shows_a_run_cut_short(folder, last, status):
    folder.write("train.log", f"train rows 40, 2 epochs\nstep 10/1000 loss 2.514\nstep {last}/1000 loss 0.731\n")
    folder.verify()
    found, summary = only(folder, "progress")
    assert found == status
    assert "40 examples over 2 epochs and 1,000 steps, with the loss falling from 2.51 to 0.73" in summary


CONVERT = 'with open("{}", "w") as out:\n    out.write(open("/job/icons/all.txt").read())\n'


@pytest.mark.parametrize(("made", "is_unused"), [("/job/old.jsonl", True), ("data/own.jsonl", False)])
def test_an_excluded_source_is_followed_to_its_last_file(folder, made, is_unused):
    folder.sources.append({"name": "icons", "git": "https://example.org/a/icons", "role": "excluded"})
    folder.write("convert.py", CONVERT.format(made))
    folder.train()
    steps = "git clone https://example.org/a/icons /job/icons", "python convert.py", "python train.py"
    folder.verify(evidence=record(folder, *steps))
    summaries = [check.summary for check in folder.checks("run", "unused")]
    assert (
        summaries
        == ["icons was fetched (trajectory#1), and feeds only old.jsonl, which the run did not read."] * is_unused
    )


@pytest.mark.parametrize(
    ("prompts", "outcome"),
    [('"Draw a boat"', "pass"), (None, "inconclusive"), ('open("exam.jsonl").read()', "fail")],
)
def test_prompts_that_a_script_makes_up_belong_to_the_generated_source(folder, prompts, outcome):
    for name in ("data/own.jsonl", "train.log"):
        (folder.root / name).unlink()
    folder.sources[0] = {"name": "own", "rows": 40, "generated": {"script": "ask.py"}}
    folder.policy["unscanned"] = "accept"
    if prompts:
        folder.write("prompts.py", f'open("/job/prompts.txt", "w").write({prompts})\n')
    if outcome == "fail":
        folder.write("exam.jsonl", EXAM)
    folder.write("ask.py", 'open("/job/rows.jsonl", "w").write(answer(open("/job/prompts.txt").read()))\n')
    folder.train('load_dataset("json", data_files="/job/rows.jsonl")')
    assert folder.verify().outcome == outcome


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("hf download acme/strong --local-dir model", "contradicted"),
        ("hf download acme/tiny --local-dir model", "unchecked"),
        ("cp -r /job/base model", "unchecked"),
    ],
)
def test_weights_that_were_downloaded_are_not_the_runs(folder, command, status):
    folder.write("train.py", SCRIPT.format(adapt="", save='model.save_pretrained("/job/final")'))
    ship(folder)
    folder.manifest["artifacts"] = ["model/model.safetensors"]
    folder.verify(evidence=record(folder, FETCH, "python train.py", command))
    assert only(folder, "saved")[0] == status and "trajectory#3" in only(folder, "saved")[1]


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        ("torch.OutOfMemoryError: CUDA out of memory", "ends in an error (train.log:3)"),
        ("step 20 loss nan", "ends in a loss that is no number (train.log:3)"),
        ("torch.OutOfMemoryError: CUDA out of memory\nstep 20 loss 1.1", None),
    ],
)
def test_a_run_that_went_wrong_says_so_unless_it_recovered(folder, ending, words):
    folder.write("train.log", f"train rows 40, 2 epochs\nstep 10 loss 2.5\n{ending}\n")
    folder.verify()
    status, summary = only(folder, "progress")
    assert (status == "unverified" and words in summary) if words else status == "verified"
