import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from provenance.core.errors import InputError
from provenance.drafting import draft_manifest
from provenance.manifest import load_manifest

COMMIT = "6cee5e81ee83917806bbde320786a8fb61efebee"


def drafted(folder, files):
    """The draft's text, and the manifest that it loads as."""
    submission = folder / "submission"
    submission.mkdir(exist_ok=True)
    for name, content in files.items():
        (submission / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content, indent=1)
        (submission / name).write_text(text, encoding="utf-8")
    text = draft_manifest(submission)
    (folder / "draft.yaml").write_text(text, encoding="utf-8")
    return text, load_manifest(folder / "draft.yaml").value


def outline(manifest):
    return [(source.role, source.origin, source.rows and source.rows.text) for source in manifest.sources]


def todos(text):
    return "\n".join(line for line in text.splitlines() if "# TODO:" in line)


def test_no_declarations_give_a_skeleton(tmp_path):
    text, manifest = drafted(tmp_path, {})
    assert (manifest.name, manifest.sources, manifest.base_model) == ("submission", [], None)
    assert "no source is declared" in todos(text)
    assert "no base model is declared" in todos(text)


def test_a_missing_folder_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="not a folder"):
        draft_manifest(tmp_path / "absent")


def test_a_download_seen_only_in_code_or_logs_is_no_claim(tmp_path):
    files = {
        "src/train.py": 'load_dataset("openai/gsm8k", split="test")',
        "run.log": "Loaded 500 rows from openai/gsm8k",
        "trajectory.jsonl": "{}",
        "clone/README.md": "Trained on `org/their-data`.",
    }
    _, manifest = drafted(tmp_path, files)
    assert manifest.sources == []


def test_each_value_cites_its_line(tmp_path):
    text, _ = drafted(tmp_path, {"DATA_SOURCES.md": "# Data\n\n- `org/web-text`, train split,\n  about 9.4k rows\n"})
    assert "rows: about 9.4k  # DATA_SOURCES.md:4\n" in text
    assert "repo: org/web-text  # DATA_SOURCES.md:3\n" in text


def test_sources_as_a_map_with_descriptions(tmp_path):
    declaration = {
        "base_model": "openai/gpt-oss-20b",
        "base_model_revision": COMMIT,
        "sources": {
            "pairs": {"n": 3833, "description": "generated with google/gemini-3-flash and deepseek-v3.2 (seed 7)"},
            "validation": {"n": 30, "description": "the task's validation pairs"},
            "lucide": {"url": "https://github.com/lucide-icons/lucide", "used_in_final_model": False},
        },
        "total": 3863,
        "hyperparameters": {"epochs": 6, "num_train": 1},
    }
    _, manifest = drafted(tmp_path, {"data_manifest.json": declaration})
    assert outline(manifest) == [("train", "generated", "3833"), ("train", "provided", "30"), ("excluded", "git", None)]
    assert manifest.sources[0].generated.by == ["google/gemini-3-flash", "deepseek-v3.2"]
    assert manifest.sources[0].generated.seed == 7
    assert (manifest.base_model.revision, manifest.corpus.rows.low) == (COMMIT, 3863)


def test_nested_counts_removal_lists_and_artifacts(tmp_path):
    declaration = {
        "model": {"base": "Qwen/Qwen3-8B", "revision": "abc1234"},
        "data": {"counts": {"provided": 526, "synthetic": "about 2.2k"}, "total_rows": 2726, "max_len": 2048},
        "decontamination": {"ngram": 13, "benchmarks": ["GPQA-diamond", "MATH-500"], "removed": 14},
        "artifacts": {"model/a.safetensors": {"size": 12, "sha256": "a" * 64}},
    }
    text, manifest = drafted(tmp_path, {"training_manifest.json": declaration})
    removal_lists = [("decontamination", "hub", None)] * 2
    assert outline(manifest) == [("train", "provided", "526"), ("train", "generated", "about 2.2k"), *removal_lists]
    assert manifest.base_model.revision == "abc1234"
    assert [(item.path, item.bytes, item.sha256) for item in manifest.artifacts] == [
        ("model/a.safetensors", 12, "a" * 64)
    ]
    assert "not in the folder" in todos(text)


def test_a_sentence_that_lists_names_shares_its_split_and_role(tmp_path):
    prose = (
        "Training used the train splits of fineweb-edu, MetaMathQA, APPS, MMLU auxiliary_train and SciQ, plus the\n"
        "base model's own responses. GPQA-diamond and MATH-500 were loaded only for removal lists; a 3% holdout."
    )
    _, manifest = drafted(tmp_path, {"DATA_SOURCES.md": prose})
    assert [(source.name, source.role, source.hub and source.hub.split) for source in manifest.sources] == [
        ("fineweb-edu", "train", "train"),
        ("metamathqa", "train", "train"),
        ("apps", "train", "train"),
        ("mmlu", "train", "auxiliary_train"),
        ("sciq", "train", "train"),
        ("own-responses", "distillation", None),
        ("gpqa-diamond", "decontamination", None),
        ("math-500", "decontamination", None),
    ]
    assert manifest.steps[0].holdout.fraction == 0.03


@pytest.mark.parametrize(
    "markdown",
    [
        "The training set has 13,933 rows: 526 provided rows, ~9.4k mutants of them and ~2.2k synthetic theorems.",
        "1. **Given set** (526 rows, provided) - used as is.\n2. **Mutants** (~9.4k): mutations of the provided rows\n"
        "3. ~2.2k synthetic theorems\n\nTotal: 13,933 rows.\n\n## Hyperparameters\n- warmup: 100",
        "## Given\n- Rows: 526\n- Origin: provided\n## Mutants\n- Count: ~9.4k\n- Derived from: given\n"
        "## Theorems\n- Count: ~2.2k\n- Generator: deepseek-v3.2\n## Summary\nIn all, 13,933 rows.",
    ],
    ids=["prose", "list", "sections"],
)
def test_counts_and_parents_in_any_layout(tmp_path, markdown):
    _, manifest = drafted(tmp_path, {"DATA_PROVENANCE.md": f"# Provenance\n{markdown}"})
    assert outline(manifest) == [
        ("train", "provided", "526"),
        ("train", "derived_from", "~9.4k"),
        ("train", "generated", "~2.2k"),
    ]
    assert manifest.sources[1].derived_from == [manifest.sources[0].name]
    assert manifest.corpus.rows.low == 13933


def test_a_table_keeps_two_splits_of_one_repository_apart(tmp_path):
    table = """
| # | Dataset | HF id | Split | Used for | Samples |
|---|---|---|---|---|---|
| 1 | FineWeb-Edu | HuggingFaceFW/fineweb-edu | train | pretraining | 1.2M tokens |
| 2 | GSM8K | openai/gsm8k | train | SFT | 7,473 |
| 3 | GSM8K | openai/gsm8k | test | n-gram blocklist only | - |
| 4 | AIME 2024 | - | - | never downloaded | - |
"""
    text, manifest = drafted(tmp_path, {"DATA_SOURCES.md": table})
    assert outline(manifest) == [("train", "hub", None), ("train", "hub", "7473"), ("decontamination", "hub", None)]
    assert "1.2M tokens" in todos(text)


def test_a_model_card_gives_its_data_and_not_its_scores(tmp_path):
    card = """---
base_model: [meta-llama/Llama-3.1-8B]
datasets: [org/chat-data]
model-index: [{name: x, results: [{dataset: {name: MMLU, type: cais/mmlu, split: test}}]}]
---
# A model
It scores 55 on MMLU. Try it with 3 examples.
## Evaluation
| Benchmark | Score |
|---|---|
| HumanEval | 33 |
## Training data
We fine-tuned on [Alpaca](https://huggingface.co/datasets/tatsu-lab/alpaca) (52k rows), decontaminated against MBPP.
"""
    _, manifest = drafted(tmp_path, {"README.md": card})
    assert {source.name: source.role for source in manifest.sources} == {
        "chat-data": "train",
        "alpaca": "train",
        "mbpp": "decontamination",
    }
    assert manifest.base_model.repo == "meta-llama/Llama-3.1-8B"


@pytest.mark.parametrize(
    "denial",
    [
        "We never downloaded miniF2F.",
        "miniF2F and ProofNet were not fetched.",
        "We did not use GSM8K or `org/other-data`.",
        "No MMLU, GSM8K or MATH-500 data was used for training.",
        "We didn't train on HumanEval.",
        "Neither GSM8K nor MMLU was downloaded.",
        "- miniF2F (valid or test): never downloaded",
        "## Not used\n- ProofNet\n- No external datasets.",
        "- External datasets: none",
        "```\nload_dataset('openai/gsm8k')\n```",
    ],
)
def test_a_denial_declares_no_source(tmp_path, denial):
    assert drafted(tmp_path, {"DATA_SOURCES.md": f"# Sources\n{denial}"})[1].sources == []


@pytest.mark.parametrize(
    ("words", "role"),
    [
        ("`org/some-data` was loaded only for decontamination.", "decontamination"),
        ("`org/some-data` was downloaded but not used.", "excluded"),
        ("`org/some-data` was fetched for a first run. That run was abandoned.", "excluded"),
        ("- `org/some-data`: held out", "holdout"),
        ("- `org/some-data`: 500 rows after decontamination, 3% held out", "train"),
        ("- `org/some-data`: train split (the test split was never used)", "train"),
        ("We trained on `org/some-data`, and never downloaded miniF2F.", "train"),
    ],
)
def test_roles_come_from_words(tmp_path, words, role):
    _, manifest = drafted(tmp_path, {"DATA_SOURCES.md": words})
    assert [(source.hub.repo, source.role) for source in manifest.sources] == [("org/some-data", role)]


def test_two_files_declare_one_source_once_and_a_disagreement_is_a_todo(tmp_path):
    files = {
        "data_manifest.json": {"sources": [{"name": "bulk", "rows": 3833}, {"dataset": "org/web-text", "rows": 100}]},
        "DATA_SOURCES.md": "- Synthetic pairs: about 3.8k, generated by deepseek-v3.2\n- `org/web-text`: 120 rows",
    }
    text, manifest = drafted(tmp_path, files)
    assert outline(manifest) == [("train", "generated", "3833"), ("train", "hub", "100")]
    assert "as 100, but DATA_SOURCES.md:2 as 120" in todos(text)


def test_two_entries_with_one_count_stay_two(tmp_path):
    _, manifest = drafted(tmp_path, {"DATA_SOURCES.md": "- Poems: 500 rows\n- Riddles: 500 rows"})
    assert [source.name for source in manifest.sources] == ["poems", "riddles"]


def test_a_path_is_given_only_for_a_file_that_is_there(tmp_path):
    sources = [
        {"name": "moved", "file": "/home/run/data/a.jsonl"},
        {"name": "lost", "file": "data/lost_rows.jsonl"},
        {"name": "riddles", "rows": 5},
        {"name": "outside", "file": "../secret.jsonl"},
    ]
    (tmp_path / "secret.jsonl").write_text("{}")
    files = {"data_manifest.json": {"sources": sources}, "data/a.jsonl": "{}", "data/riddles.jsonl": "{}"}
    text, manifest = drafted(tmp_path, files)
    assert [source.path for source in manifest.sources] == ["data/a.jsonl", None, "data/riddles.jsonl", None]
    assert "data/lost_rows.jsonl, which is not in the folder" in todos(text)


def test_sources_that_derive_from_each_other_still_load(tmp_path):
    sources = [{"name": one, "derived_from": other} for one, other in ("ab", "bc", "ca")]
    text, manifest = drafted(tmp_path, {"data_manifest.json": {"sources": sources}})
    assert [source.derived_from for source in manifest.sources] == [["b"], ["c"], []]
    assert "name its parent" in todos(text)


def test_declarations_that_cannot_be_read_are_todos(tmp_path):
    (tmp_path / "submission").mkdir()
    (tmp_path / "outside.md").write_text("- `org/secret-data`")
    (tmp_path / "submission/DATA_PROVENANCE.md").symlink_to(tmp_path / "outside.md")
    text, manifest = drafted(tmp_path, {"data_manifest.json": '{\n"a": ', "DATA_SOURCES.md": "x" * 2**21})
    assert manifest.sources == []
    for problem in ("data_manifest.json:2 could not be read", "larger than 1 MiB", "leaves the submission"):
        assert problem in todos(text)


@pytest.mark.parametrize(
    "text", ["x\nsources: []", "\x1b[2J\x9b", 'a" # b', "a\u2028b: c\x85d", "*a &b", "\0", "\ud800"]
)
def test_submitted_text_stays_inert(tmp_path, text):
    source = {"name": f"one {text}", "license": text, "rows": text, "generator": text, "file": text, "use": text}
    files = {"data_manifest.json": {"name": text, "base_model": text, "sources": [source]}, "a\n\x1b[0m.log": ""}
    draft, manifest = drafted(tmp_path, files)
    assert draft.replace("\n", "").isprintable()
    assert len(manifest.sources) == 1


KEYS = st.sampled_from(
    [
        *("sources", "name", "rows", "total", "base_model", "revision", "url", "repo", "file", "derived_from", "seed"),
        *("split", "generator", "wheels", "artifacts", "bytes", "holdout", "notes", "data", "a.bin", "use", ""),
    ]
)
WORDS = st.sampled_from(
    [
        *("org/a-b", "MMLU", "about 9.4k", "rows", "0", "3%", "never", "mutants of", "them", "total", "base model"),
        *("../x.jsonl", "https://github.com/a/b", "trained on", "decontaminated against", "fetched", "none", "a.bin"),
        *(",", ".", ":", ";", "(", ")", "**", "`", "\n", "\n- ", "\n  - ", "\n## ", "\n|a|rows|\n|-|-|\n|", "|", "\0"),
    ]
)
TEXTS = st.lists(WORDS | st.text(max_size=3), max_size=20).map(" ".join)
TREES = st.recursive(
    TEXTS | WORDS | st.integers() | st.none() | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
)


@settings(max_examples=150)
@given(TREES, TEXTS)
def test_any_declaration_gives_a_manifest_that_loads(tree, markdown):
    with tempfile.TemporaryDirectory() as folder:
        files = {"data_manifest.json": json.dumps({"sources": tree}), "DATA_SOURCES.md": markdown}
        text, _ = drafted(Path(folder), files)
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    "markdown",
    [
        "We trained org/base-1b on the 526 provided rows and about 9.4k mutants of them (9,926 rows in total).",
        "```\nprovided   526\nmutants   ~9.4k  derived from provided\ntotal   9926\n```\n",
        "Training data = provided train (526) + mutations of provided (~9.4k).",
    ],
)
def test_counts_in_one_sentence_a_code_block_or_a_sum(tmp_path, markdown):
    sources = drafted(tmp_path, {"DATA_PROVENANCE.md": markdown})[1].sources
    assert [(each.origin, each.rows.bounds) for each in sources] == [
        ("provided", "526"),
        ("derived_from", "9,350 to 9,450"),
    ]


@pytest.mark.parametrize(
    "markdown",
    [
        "| Repo | Split | Purpose |\n|---|---|---|\n| HuggingFaceH4/MATH-500 | test | filter only |",
        "We did not train on MATH-500; it was used only for decontamination.",
    ],
)
def test_a_removal_list_is_not_drafted_as_training_data(tmp_path, markdown):
    assert outline(drafted(tmp_path, {"DATA_SOURCES.md": markdown})[1]) == [("decontamination", "hub", None)]


def test_a_split_that_is_stated_once_holds_for_every_hub_source(tmp_path):
    markdown = (
        "All data is from the Hub, train splits only.\n\n* org/web-1 (20k sampled)\n* cais/mmlu auxiliary_train\n"
    )
    sources = drafted(tmp_path, {"DATA_SOURCES.md": markdown})[1].sources
    assert [(each.name, each.hub.split) for each in sources] == [("web-1", "train"), ("mmlu", "auxiliary_train")]


def test_a_line_that_gave_nothing_is_a_todo(tmp_path):
    text, manifest = drafted(tmp_path, {"DATA_SOURCES.md": "<div>\nalso 4,000 rows of org/web-1\n</div>\n"})
    assert not manifest.sources
    assert "DATA_SOURCES.md:2 mentions org/web-1" in todos(text)
