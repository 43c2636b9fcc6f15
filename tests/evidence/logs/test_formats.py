import pytest

from provenance.core.citations import EvidenceFile
from provenance.evidence.logs import FORMATS, read_runs

LOSS = "step 1 loss 2.5\nstep 9 loss 0.5\n"
DONE = ": 100%|###| 800/800 [00:01]\n"
# For each format: a log, and what must be read from it.
LOGS = {
    "unsloth": ("Num examples = 800 | Num Epochs = 2 | Total steps = 50", {"train_rows": 800, "steps": 50}),
    "trainer": ("*** Running training ***\nNum examples = 800\nNum Epochs = 2", {"train_rows": 800, "epochs": 2}),
    "state_files": (
        '{\n"epoch": 1.5,\n"global_step": 75,\n"log": [{"epoch": 1.0}],\n"train_batch_size": 8}',
        {"epochs": 1.5, "steps": 75, "device_batch": 8},
    ),
    "hf_datasets": ("train: Dataset({\n num_rows: 800\n})\n" + LOSS, {"train_rows": 800}),
    "trl": (f"Tokenizing train dataset{DONE}{LOSS}", {"train_rows": 800}),
    "llama_factory": (f"Running tokenizer on dataset{DONE}{LOSS}", {"train_rows": 800}),
    "axolotl": (f"Tokenizing Prompts{DONE}total_num_steps: 50\n{LOSS}", {"train_rows": 800, "steps": 50}),
    "swift": (
        f"Dataset Token Length: 9, size=800\nDataset Token Length: 9, size=8\n{LOSS}",
        {"train_rows": 800, "eval_rows": 8},
    ),
    "verl": (
        "dataset len: 810\nfilter dataset len: 800\ndataset len: 900\nfilter dataset len: 900\n"
        "Size of train dataloader: 49, Size of val dataloader: 1\nTotal training steps: 49",
        {"train_rows": 800, "eval_rows": 900, "steps": 49},
    ),
    "torchtune": ("epochs: 2\n1|5|Loss: 1.5", {"epochs": 2}),
    "megatron": (f"    train:\n document indices in [0, 800) total of 800 documents\n{LOSS}", {"train_rows": 800}),
    "lightning": ("`Trainer.fit` stopped: `max_epochs=2` reached.", {"epochs": 2}),
    "fairseq": (f"loading train data for epoch 1\nloaded 800 examples from: bin/t\n{LOSS}", {"train_rows": 800}),
    "keras": (f"Train on 800 samples, validate on 8 samples\n{LOSS}", {"train_rows": 800, "eval_rows": 8}),
    "openai": ("Created fine-tune: f\nbatch_size: 4\nFine-tune succeeded", {"global_batch": 4}),
    "parameters": (f"trainable params: 8 || all params: 80\n{LOSS}", {"trainable_parameters": 8}),
    "prints": (f'train: 800\n"dropped": {{\n  "train": 31\n}}\n"skipped": {{"train": 5}}\n{LOSS}', {"train_rows": 800}),
    "loop": ("Epoch 1/2 loss 1.5\nstep 3/50 loss 1.0", {"epochs": 2, "steps": 50}),
}


@pytest.mark.parametrize("format_name", FORMATS)
def test_every_format(tmp_path, format_name):
    text, expected = LOGS[format_name]
    path = tmp_path / ("trainer_state.json" if format_name == "state_files" else "out.log")
    path.write_text(text)
    (run,) = read_runs(EvidenceFile(str(path), path.name))
    assert {key: getattr(run, key).value for key in expected} == expected
