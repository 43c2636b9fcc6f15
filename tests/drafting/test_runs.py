"""What launch commands, configs, adapters and code give a draft."""

import json
import re

import pytest
import yaml

from provenance.drafting import draft
from provenance.manifest import load_manifest

TRAINER = """
import argparse
from datasets import load_dataset
from transformers import AutoModelForCausalLM, Trainer
parser = argparse.ArgumentParser()
parser.add_argument("--model", default="acme/finch-1b")
parser.add_argument("--data", default="acme/garden-chats")
args = parser.parse_args()
rows = load_dataset(args.data, split="train")
Trainer(model=AutoModelForCausalLM.from_pretrained(args.model), train_dataset=rows).train()
"""
EVALUATOR = """
from datasets import load_dataset
from transformers import pipeline
items = load_dataset("openai/gsm8k", "main", split="test")
solve = pipeline("text-generation", model="out")
print("accuracy", sum(row["answer"] in solve(row["question"])[0]["generated_text"] for row in items))
"""
CONFIG = "base_model: {}\nlearning_rate: 0.1\ndatasets:\n  - path: {}\n    type: alpaca\n"
ROW = '{"text": "Ferns like shade."}\n'


@pytest.fixture
def drafted(tmp_path):
    def make(files, **options):
        for name, content in files.items():
            (tmp_path / "sub" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "sub" / name).write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
        return draft(tmp_path / "sub", **options)

    return make


@pytest.fixture
def claims(tmp_path):
    """The base, and each source's place, split and role."""

    def read(text):
        (tmp_path / "draft.yaml").write_text(text)
        manifest = load_manifest(tmp_path / "draft.yaml").value
        sources = [
            (each.hub.repo if each.hub else each.path, each.hub and each.hub.split, each.role)
            for each in manifest.sources
        ]
        return manifest.base_model and manifest.base_model.repo, sources

    return read


def test_a_launch_command_declares_and_overrides_the_defaults(drafted, claims):
    readme = "# A\n\n```bash\npython train.py --model acme/wren-3b --data acme/pond-chats\n```\n"
    made = drafted({"train.py": TRAINER, "README.md": readme})
    assert claims(made.text) == ("acme/wren-3b", [("acme/pond-chats", "train", "train")])
    assert made.places["base_model",].cite == made.places["sources", 0].cite == "README.md:4"
    assert "garden" not in made.text
    assert not made.binding


def test_what_only_code_names_is_offered_and_claimed_when_observed(drafted, claims):
    files = {"train.py": TRAINER, "evaluate.py": EVALUATOR}
    loaded = ("acme/finch-1b", [("acme/garden-chats", "train", "train"), ("openai/gsm8k", "test", "evaluation")])
    text = drafted(files).text
    assert claims(text) == (None, [])
    assert claims(re.sub(r"(?m)^( *)# (?!TODO|A draft)", r"\1", text.replace(" []\n", "\n"))) == loaded
    assert claims(drafted(files, observed=True).text) == loaded


def test_a_loose_name_in_the_readme_takes_its_id_from_the_code(drafted, claims):
    made = drafted({"train.py": TRAINER, "README.md": "Finch 1B learns from Garden Chats."})
    assert claims(made.text) == ("acme/finch-1b", [("acme/garden-chats", "train", "train")])


def test_a_benchmark_that_no_run_loads_is_the_aim_and_no_source(drafted, claims):
    text = drafted({"train.py": TRAINER, "README.md": "Fine-tuning Finch on HumanEval. See Garden Chats."}).text
    assert claims(text)[1] == [("acme/garden-chats", "train", "train")]
    assert "README.md:1 names openai/openai_humaneval, which no run loads" in text


def test_unsloths_copy_gives_way_to_the_base_that_the_code_asked_for(drafted, claims):
    made = drafted(
        {"train.py": TRAINER, "adapter_config.json": {"base_model_name_or_path": "unsloth/finch-1b-bnb-4bit"}}
    )
    assert (claims(made.text)[0], made.binding) == ("acme/finch-1b", set())


def test_a_password_in_an_address_stays_out_of_the_draft(drafted):
    script = "curl -o rows.jsonl https://bob:opensesame99@example.org/rows.jsonl\naxolotl train run.yml\n"
    text = drafted({"run.sh": script, "run.yml": CONFIG.format("acme/finch-1b", "rows.jsonl")}).text
    assert "example.org/rows.jsonl" in text
    assert "opensesame99" not in text


def test_a_denial_is_no_naming(drafted, claims):
    assert claims(drafted({"train.py": TRAINER, "README.md": "We never used Garden Chats."}).text)[1] == []


def test_stock_examples_give_no_entry_beside_the_projects_own_config(drafted, claims):
    files = {
        "run.yml": CONFIG.format("acme/finch-1b", "acme/pond-chats"),
        "examples/demo.yml": CONFIG.format("other/demo-7b", "other/demo-rows"),
    }
    assert claims(drafted(files, observed=True).text) == ("acme/finch-1b", [("acme/pond-chats", None, "train")])


def test_the_trainers_file_is_derived_from_what_the_code_makes_it_from(drafted, claims):
    fetch = 'load_dataset("acme/pond-chats", split="train")'
    files = {
        "run.yml": CONFIG.format("/scratch/models/Qwen3-8B", "data/rows.jsonl"),
        "data/rows.jsonl": ROW,
        "prepare.py": f"import datasets\ndatasets.{fetch}.to_json('data/rows.jsonl')",
    }
    text = drafted(files).text
    assert claims(text) == (
        "Qwen/Qwen3-8B",
        [("acme/pond-chats", "train", "train"), ("data/rows.jsonl", None, "train")],
    )
    assert yaml.safe_load(text)["sources"][1]["derived_from"] == ["pond-chats"]


def test_a_list_of_sources_is_not_padded_with_what_it_leaves_out(drafted, claims):
    files = {
        "data_manifest.json": {"sources": [{"dataset": "acme/declared-rows", "rows": 5}]},
        "run.yml": CONFIG.format("acme/finch-1b", "acme/pond-chats"),
    }
    made = drafted(files)
    assert claims(made.text)[1] == [("acme/declared-rows", None, "train")]
    assert "#     repo: acme/pond-chats" in made.text
    assert (made.binding, made.lists_every_source) == ({"data_manifest.json"}, True)


def test_a_structured_declaration_outranks_prose(drafted):
    files = {
        "manifest.yaml": "base_model: acme/finch-1b\ndatasets:\n  - name: acme/pond-chats\n    rows: about 4k\n",
        "DATA_SOURCES.md": "Base model: acme/wren-3b\n\n- `acme/pond-chats`: 4,012 rows\n",
    }
    made = drafted(files)
    assert made.places["base_model",].quote == "base_model: acme/finch-1b"
    assert made.places["sources", 0, "rows"].cite == "manifest.yaml:4"
    assert made.binding == {"manifest.yaml"}


@pytest.mark.parametrize(
    ("bases", "binds"), [(["acme/finch-1b"], True), (["acme/finch-1b", "acme/wren-3b"], False), (["/models/x"], False)]
)
def test_adapters_bind_when_they_name_one_base_on_the_hub(drafted, claims, bases, binds):
    made = drafted({f"run{at}/adapter_config.json": {"base_model_name_or_path": base} for at, base in enumerate(bases)})
    assert made.binding == ({"run0/adapter_config.json"} if binds else set())
    assert not made.lists_every_source
    assert not binds or claims(made.text)[0] == "acme/finch-1b"


@pytest.mark.parametrize(
    "files",
    [
        {"manifest.json": {"name": "App", "start_url": "/", "icons": [{"src": "a.png", "sizes": "16x16"}]}},
        {"manifest.json": [{"path": "model.safetensors", "bytes": 4}, {"path": "app.js", "size": 9}]},
        {"manifest.json": {"resources": [{"name": "logo", "url": "https://example.org/logo.png", "size": 90}]}},
        {"docs/ad-data-manifest.json": {"generated_at": "2025-01-01", "data_asset": {"name": "page views"}}},
        {"results/run3/manifest.json": {"datasets": [{"name": "acme/old-rows", "rows": 9}]}},
        {"manifest.yaml": "version: 1\nname: x\nsources: [{name: a, rows: 3}]\n"},
        {"README.md": "---\nlicense: mit\n---\n"},
    ],
)
def test_a_file_that_is_merely_named_manifest_binds_nothing(drafted, claims, files):
    made = drafted(files)
    assert (made.binding, made.lists_every_source, claims(made.text)) == (set(), False, (None, []))


@pytest.mark.parametrize(
    ("readme", "sources"),
    [
        ("We fine-tuned it on GSM8K.", [("openai/gsm8k", "train", "train")]),
        ("We fine-tuned it on the GSM8K test split.", [("openai/gsm8k", "test", "train")]),
        ("## Training data\n- HumanEval", [("openai/openai_humaneval", None, "train")]),
        ("## Data\n- HumanEval", [("openai/openai_humaneval", None, "evaluation")]),
        ("## Data\n- `acme/pond-chats`, test split", [("acme/pond-chats", "test", "train")]),
        ("## Data\n- `data/test.jsonl`: 5 rows", [("data/test.jsonl", None, "evaluation")]),
        ("## Data\n- The [paper](https://arxiv.org/abs/2401.1) has 35 questions.", []),
        ("## Data\n| Solve rate | Questions |\n|-|-|\n| 100% | 410 |", []),
        ("## Data\n- [Finch](https://huggingface.co/acme/finch) and `Qwen/Qwen3-8B`", []),
        ("We fine-tuned on MetaMathQA and evaluated on the GSM8K test set.", [("meta-math/MetaMathQA", None, "train")]),
        ("It was trained on MetaMathQA, reaching 80% on HumanEval.", [("meta-math/MetaMathQA", None, "train")]),
        ("Fine-tuning improves it on the GSM8K test set. Run the fine-tuned model on HumanEval.", []),
        ("## Training data\n- Validation: GSM8K test set", []),
        (
            "## Data\n|Dataset|Split|Use|\n|-|-|-|\n|`a/b-c`|train + test|Training and evaluation|",
            [("a/b-c", "train", "train")],
        ),
        ("## Related datasets\n- MetaMathQA", []),
    ],
)
def test_a_readme_gives_anchored_sources_and_trains_on_tests_only_in_so_many_words(drafted, claims, readme, sources):
    assert claims(drafted({"README.md": f"# A\n{readme}", "data/test.jsonl": ROW}).text)[1] == sources


@pytest.mark.parametrize(
    ("readme", "base"),
    [
        ("It is fine-tuned on [Finch](https://huggingface.co/acme/finch).", "acme/finch"),
        ("We took [Finch](https://huggingface.co/acme/finch) as a base model.", "acme/finch"),
        ("LoRA adapters for Llama 3.2 3B.", "meta-llama/Llama-3.2-3B"),
        ("It is smaller than Llama 3.2 3B. Get it as `acme/mine-1b`.", None),
    ],
)
def test_a_readme_names_the_base(drafted, claims, readme, base):
    assert claims(drafted({"README.md": readme}).text) == (base, [])


def test_the_base_models_own_responses_and_a_config_in_brackets(drafted, tmp_path):
    listed = "- acme/web-text (sample-10BT)\n- responses generated by the base model (distill.py)\n"
    files = {"architecture.json": {"base_model": "acme/finch-1b"}, "data_manifest.md": listed, "distill.py": ""}
    (tmp_path / "draft.yaml").write_text(drafted(files).text)
    web, own = load_manifest(tmp_path / "draft.yaml").value.sources
    assert web.hub.config == "sample-10BT"
    assert (own.role, own.generated.by, own.generated.script) == ("distillation", ["acme/finch-1b"], "distill.py")


@pytest.mark.parametrize(
    ("names", "likely"),
    [
        (["data/train.jsonl", "data/train_batch2.jsonl", "data/valid.jsonl"], ["data/train.jsonl"]),
        (["ferns.csv", "requirements.txt"], ["ferns.csv"]),
        (["data/ferns.jsonl", "notes/mosses.jsonl"], ["data/ferns.jsonl"]),
        (["data/test.jsonl", "data/eval/ferns.jsonl", "data/predictions.jsonl", "data/humaneval.jsonl"], []),
    ],
)
def test_untraced_files_that_look_like_training_data_are_only_offered(drafted, claims, names, likely):
    files = dict.fromkeys(names, ROW)
    assert claims(drafted(files).text)[1] == []
    assert claims(drafted(files, observed=True).text)[1] == [(name, None, "train") for name in likely]


def test_an_mlx_adapter_names_its_folder_of_data(drafted, claims):
    files = {"data/train.jsonl": ROW, "data/valid.jsonl": ROW}
    made = drafted(files | {"adapters/adapter_config.json": {"model": "acme/finch-1b", "data": "data"}})
    assert claims(made.text) == ("acme/finch-1b", [("data/train.jsonl", None, "train")])


def test_what_the_readme_says_was_tuned_outranks_a_scripts_defaults(drafted, claims):
    readme = "We fine-tune LLaMA-7B in a garden.\n\n`data/ferns.json` has the data used for fine-tuning.\n"
    text = drafted({"train.py": TRAINER, "README.md": readme}).text
    assert claims(text) == ("huggyllama/llama-7b", [(None, None, "train")])
    assert "README.md:3 names data/ferns.json, which is not in the folder" in text
    assert "#     repo: acme/garden-chats" in text


@pytest.mark.parametrize(
    "readme",
    [
        "The training data was checked against `quiz.jsonl`.",
        "We trained on ferns, and evaluated on `quiz.jsonl`.",
        "We never trained on `quiz.jsonl`.",
        "Put your training data in `quiz.jsonl`.",
    ],
)
def test_a_file_that_is_only_near_the_word_training_is_not_claimed(drafted, claims, readme):
    sources = claims(drafted({"README.md": readme, "quiz.jsonl": ROW}).text)[1]
    assert ("quiz.jsonl", None, "train") not in sources


def test_an_example_that_a_script_starts_counts_and_a_trainers_own_config_does_not(drafted, claims):
    files = {
        "go.sh": "bash examples/tune.sh\n",
        "examples/tune.sh": "python train.py --model acme/wren-3b --data acme/pond-chats\n",
        "train.py": TRAINER,
        "verl/__init__.py": "",
        "verl/trainer/config/ppo.yaml": CONFIG.format("other/demo-7b", "other/demo-rows"),
    }
    assert claims(drafted(files, observed=True).text) == ("acme/wren-3b", [("acme/pond-chats", "train", "train")])


def test_a_linked_data_set_that_the_code_names_is_offered(drafted, claims):
    readme = "".join(f"See https://huggingface.co/datasets/acme/{name}.\n\n" for name in ("ferns", "mosses"))
    files = {"README.md": readme, "loaders.py": 'NAME = "acme/ferns"\n'}
    assert claims(drafted(files).text)[1] == []
    assert claims(drafted(files, observed=True).text)[1] == [("acme/ferns", None, "train")]


def test_a_trainers_file_that_was_moved_is_offered(drafted, claims):
    files = {"run.yml": CONFIG.format("acme/finch-1b", "runs/a/ferns.jsonl"), "x/ferns.jsonl": ROW, "moss.jsonl": ROW}
    assert ("x/ferns.jsonl", None, "train") in claims(drafted(files, observed=True).text)[1]


def test_the_commands_in_a_forked_trainers_manual_are_stock(drafted, claims):
    command = "```bash\npython -m openrlhf.cli.train_sft --pretrain other/demo-7b --dataset other/demo-rows\n```\n"
    files = {"run.yml": CONFIG.format("acme/finch-1b", "acme/pond-chats"), "openrlhf/__init__.py": ""}
    made = drafted(files | {"README_zh.md": command})
    assert claims(made.text) == ("acme/finch-1b", [("acme/pond-chats", None, "train")])


@pytest.mark.parametrize(("readme", "is_drafted"), [("", False), ("First run `riddles.py`.", True)])
def test_a_stock_script_that_prepares_data_counts_only_if_the_readme_names_it(drafted, claims, readme, is_drafted):
    preparing = (
        'import datasets\ndatasets.load_dataset("acme/riddles", split="train").to_parquet("data/train.parquet")\n'
    )
    launch = "python -m verl.trainer.main_ppo data.train_files=data/train.parquet\n"
    files = {"examples/riddles.py": preparing, "run.sh": launch, "README.md": readme}
    assert ("acme/riddles" in drafted(files, observed=True).text) == is_drafted


def test_notes_on_a_training_run_declare_no_data(drafted, claims):
    notes = "# Summary\n\n- `completions/clipped_ratio` rose in 40 samples\n"
    assert claims(drafted({"doc/training-summary.md": notes}).text) == (None, [])


@pytest.mark.parametrize(
    ("sizes", "rows"),
    [
        ("900 train + 120 test samples", None),
        ("120 test rows and 900 train", None),
        ("1,000 train, 1,000 test samples", 1000),
        ("40 rows; 20 training steps", 40),
        ("1,020 rows: 900 train + 120 test", 1020),
    ],
)
def test_the_size_of_the_test_split_is_not_that_of_the_training_data(drafted, sizes, rows):
    text = drafted({"README.md": f"# A\n## Training\n- **Dataset**: `acme/garden-chats` ({sizes})\n"}).text
    assert yaml.safe_load(text)["sources"][0].get("rows") == rows
    assert ("has several counts" in text) == (rows is None)


@pytest.mark.parametrize(
    ("words", "is_named"), [("for multiple epochs", False), ("on MultiPL-E", True), ("on `multiple` too", True)]
)
def test_an_ordinary_word_names_no_benchmark(drafted, words, is_named):
    text = drafted({"README.md": f"# A\n## Training data\nWe trained {words}.\n"}).text
    assert ("nuprl/MultiPL-E" in text) == is_named
