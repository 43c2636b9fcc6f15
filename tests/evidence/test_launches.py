"""Runs: what a launch binds into the code that it starts, and what no run reaches."""

import gc
import json
import weakref

import pytest
from cachetools import LRUCache, cached

from provenance.core.citations import EvidenceFile, cite_file
from provenance.evidence.gather import gather, kind_of
from provenance.evidence.python import program, syntax
from provenance.evidence.trainers import TRAINERS

TRAIN = "Trainer(train_dataset=load_dataset({}, split={})).train()\n"
FIXED = TRAIN.format("'a/b'", "'train'")
ARGPARSE = (
    "p = argparse.ArgumentParser()\np.add_argument('--data', default='a/b')\n"
    "p.add_argument('-s', '--split', default='train')\na = p.parse_args()\n" + TRAIN.format("a.data", "a.split")
)
DATACLASS = (
    "@dataclass\nclass A:\n data: str = 'a/b'\n split: str = field(default='train')\n"
    "a, rest = HfArgumentParser((A, TrainingArguments)).parse_args_into_dataclasses()\n"
    + TRAIN.format("a.data", "a.split")
)
MAIN = "def main({}):\n " + TRAIN.format("data", "split")
FIRE = "import fire\n" + MAIN.format("data='a/b', split='train'") + "fire.Fire(main)\n"
CLICK = (
    "import click\n@click.command()\n@click.option('--data', default='a/b')\n"
    "@click.option('--split', default='train')\n" + MAIN.format("data, split") + "\nmain()\n"
)
HYDRA = {
    "t.py": "import hydra\n@hydra.main(config_path='conf', config_name='config')\ndef main(c):\n "
    + TRAIN.format("c.rows.repo", "c.rows.part")
    + "\nmain()\n",
    "conf/config.yaml": "defaults:\n- rows: small\n",
    "conf/rows/small.yaml": "repo: a/b\npart: train\n",
    "conf/rows/large.yaml": "repo: c/d\npart: test\n",
}
ENVIRONMENT = "import os\n" + TRAIN.format("os.environ.get('DATA', 'a/b')", "os.getenv('SPLIT', 'train')")
OVERRIDE = "t.py --data c/d --split test"
DEFAULT, GIVEN = {("a/b", "train")}, {("c/d", "test")}


@pytest.fixture
def search(write):
    def run(files, launches=()):
        listed = [EvidenceFile(str(write(name, content)), name) for name, content in files.items()]
        declared = [(command, cite_file("manifest.yaml")) for command in launches]
        return gather([(file, kind_of(file)) for file in listed], launches=declared)

    return run


def splits(facts):
    """Each data set and split that is trained on."""
    trained = [each for each in facts.transfers if each.use == "training"]
    return {(each.target, split) for each in trained for split in each.splits or [None]}


def used(facts, use, *, models=False):
    """The paths and ids of the data, or of the models, that are put to this use."""
    fetched = {each.target for each in facts.transfers if each.use == use and (each.kind == "model") == models}
    return fetched | {each.path for each in facts.reads if each.use == use and each.is_model == models}


def runs(facts):
    return {launch for fact in facts.loads for launch in fact.trained_by}


def bash_call(command):
    call = {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": command}}
    return json.dumps({"type": "assistant", "message": {"role": "assistant", "content": [call]}}) + "\n"


@pytest.mark.parametrize("code", [ARGPARSE, DATACLASS, FIRE, CLICK], ids=["argparse", "dataclass", "fire", "click"])
@pytest.mark.parametrize(
    ("flags", "expected"),
    [("", DEFAULT), ("--split test", {("a/b", "test")}), ("--data=c/d --split=test", GIVEN)],
)
def test_flags_override_defaults(search, code, flags, expected):
    assert splits(search({"t.py": code, "run.sh": f"python t.py {flags}"})) == expected


@pytest.mark.parametrize(
    ("code", "command"),
    [
        (ARGPARSE, "python t.py --data c/d -s test"),
        (ARGPARSE, "python -m t --data c/d --split test"),
        (ARGPARSE, 'D=c/d\npython t.py --data "$D" \\\n --split ${PART:-test}'),
        (FIRE, "python t.py c/d test"),
        (ENVIRONMENT, "DATA=c/d SPLIT=test python t.py"),
        (ENVIRONMENT, "export DATA=c/d\nenv SPLIT=test python t.py"),
        ("import sys\n" + TRAIN.format("sys.argv[1]", "sys.argv[2]"), "python t.py c/d test"),
    ],
    ids=["short flag", "module", "variables", "operands", "prefix", "export", "argv"],
)
def test_other_ways_to_give_a_value(search, code, command):
    assert splits(search({"t.py": code, "run.sh": command})) == GIVEN


@pytest.mark.parametrize(
    ("flags", "expected"), [("", DEFAULT), ("rows.part=test", {("a/b", "test")}), ("rows=large", GIVEN)]
)
def test_hydra_composes_groups_and_overrides(search, flags, expected):
    assert splits(search({**HYDRA, "run.sh": f"python t.py {flags}"})) == expected


@pytest.mark.parametrize(
    ("suffix", "parser", "text"),
    [
        ("yaml", "yaml.safe_load", "repo: %s\npart: %s\n"),
        ("json", "json.load", '{"repo": "%s", "part": "%s"}'),
        ("toml", "tomllib.load", 'repo = "%s"\npart = "%s"\n'),
    ],
)
def test_only_the_settings_file_that_is_named_is_bound(search, suffix, parser, text):
    code = f"import json, sys, tomllib, yaml\nc = {parser}(open(sys.argv[1], 'rb'))\n"
    files = {f"old.{suffix}": text % ("a/b", "train"), f"new.{suffix}": text % ("c/d", "test")}
    files |= {"t.py": code + TRAIN.format("c['repo']", "c['part']"), "run.sh": f"python t.py new.{suffix}"}
    assert splits(search(files)) == GIVEN


@pytest.mark.parametrize("command", ["cat x.jsonl | python t.py", "python t.py < x.jsonl"])
def test_standard_input_is_an_input(search, command):
    code = "import json, sys\nTrainer(train_dataset=[json.loads(line) for line in sys.stdin]).train()\n"
    assert used(search({"t.py": code, "run.sh": command}), "training") == {"x.jsonl"}


@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        ("bash inner.sh c/d test", 'python t.py --data "$1" --split "$2"'),
        ("./inner.sh --data c/d --split test", 'python t.py "$@"'),
        ("D=c/d S=test sh inner.sh", "python t.py --data ${D:-a/b} --split ${S:-train}"),
        ("sbatch inner.sh c/d", "#SBATCH --nodes=1\nsrun python t.py --data $1 --split test"),
        ("source inner.sh\npython t.py --data $D --split $S", "D=c/d\nS=test"),
        (". ./inner.sh\npython t.py --data $D --split $S", "export D=c/d S=test"),
    ],
)
def test_shell_scripts_are_launched_and_sourced(search, outer, inner):
    assert splits(search({"inner.sh": inner, "run.sh": outer, "t.py": ARGPARSE})) == GIVEN


@pytest.mark.parametrize(
    "wrapper",
    [
        "srun --gpus 8 python",
        "accelerate launch --num_processes 2",
        "torchrun --nproc_per_node 2",
        "python -m torch.distributed.run --nproc_per_node 2",
        "deepspeed --num_gpus 2",
        "uv run",
        "uv run python",
        "nohup python -u",
        "acme compute ssh box -- python",
        "acme exec --gpu -- accelerate launch",
    ],
)
def test_a_launch_counts_behind_a_wrapper(search, wrapper):
    assert splits(search({"t.py": ARGPARSE, "run.sh": f"{wrapper} {OVERRIDE}"})) == GIVEN


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("# Use\n\n```bash\npython %s\n```\n", {4}),
        ("```console\n$ python %s\n```\n", {2}),
        ("Run:\n\n    python %s\n", {3}),
        ("First install it.\nThen run `python %s`.\n", {2}),
        ("```text\npython %s\n```\n", {2}),
        ("To train, run python %s\n", {1}),
        ("The flags of %s are explained below.\n", set()),
    ],
)
def test_commands_in_markdown(search, text, lines):
    facts = search({"t.py": ARGPARSE, "README.md": text % OVERRIDE})
    assert {launch.evidence.line for launch in runs(facts) if launch.known_from == "document"} == lines
    assert splits(facts) - DEFAULT == (GIVEN if lines else set())


def test_a_placeholder_in_markdown_names_nothing(search):
    facts = search({"t.py": ARGPARSE, "README.md": "```\npython t.py --data <org/name>\n```\n"})
    assert {target for target, _ in splits(facts)} - {None} == {"a/b"}


def test_a_declared_launch_only_adds(search):
    assert splits(search({"t.py": ARGPARSE}, [f"python {OVERRIDE}"])) == DEFAULT | GIVEN


# A command, its config, and whether the trainer has a setting for evaluation data.
LAUNCHES = {
    "Axolotl": (
        "axolotl train c.yaml",
        "base_model: m/base\ndatasets:\n- path: x.jsonl\ntest_datasets:\n- path: y.jsonl\noutput_dir: made\n",
        True,
    ),
    "LLaMA-Factory": (
        "llamafactory-cli train c.yaml",
        "model_name_or_path: m/base\ndataset: first\neval_dataset: second\ndataset_dir: .\noutput_dir: made\n",
        True,
    ),
    "TRL": ("trl sft --model_name_or_path m/base --dataset_name x.jsonl --output_dir made", "", False),
    "verl": (
        "python -m verl.trainer.main_ppo data.train_files=x.jsonl data.val_files=y.jsonl"
        " actor_rollout_ref.model.path=m/base trainer.default_local_dir=made",
        "",
        True,
    ),
    "OpenRLHF": (
        "deepspeed --module openrlhf.cli.train_sft --pretrain m/base --dataset x.jsonl --eval_dataset y.jsonl"
        " --save_path made",
        "",
        True,
    ),
    "torchtune": (
        "tune run lora_finetune_single_device --config c.yaml",
        "checkpointer:\n  checkpoint_dir: m/base\ndataset:\n  source: json\n  data_files: x.jsonl\n"
        "dataset_val:\n  source: json\n  data_files: y.jsonl\noutput_dir: made\n",
        True,
    ),
    "ms-swift": ("swift sft --model m/base --dataset x.jsonl --val_dataset y.jsonl --output_dir made", "", True),
    "MLX-LM": ("mlx_lm.lora --train --model m/base --data x.jsonl --adapter-path made", "", False),
    "LitGPT": ("litgpt finetune_lora m/base --data JSON --data.json_path x.jsonl --out_dir made", "", False),
}
ALIASES = {
    "first": {"file_name": "x.jsonl"},
    "second": {"file_name": "y.jsonl"},
    "remote": {"hf_hub_url": "c/d", "split": "test"},
}


def test_every_trainer_has_a_row():
    assert LAUNCHES.keys() == TRAINERS.keys()


@pytest.mark.parametrize("name", LAUNCHES)
def test_an_installed_trainer_s_settings(search, name):
    command, config, evaluates = LAUNCHES[name]
    aliases = {"dataset_info.json": json.dumps(ALIASES)} if name == "LLaMA-Factory" else {}
    facts = search({"run.sh": command, **({"c.yaml": config} if config else {}), **aliases})
    assert used(facts, "training") == {"x.jsonl"}
    assert used(facts, "evaluation") == ({"y.jsonl"} if evaluates else set())
    assert used(facts, "training", models=True) == {"m/base"}
    assert [launch.outputs for launch in runs(facts)] == [{"made"}]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [("", {"data/x.jsonl"}), ("dataset=remote", {"c/d"}), ("dataset=first,second", {"data/x.jsonl", "data/y.jsonl"})],
)
def test_only_the_aliases_that_a_run_names_are_inputs(search, flags, expected):
    files = {"data/dataset_info.json": json.dumps(ALIASES), "c.yaml": "stage: sft\ndataset: first\n"}
    assert used(search({**files, "run.sh": f"llamafactory-cli train c.yaml {flags}"}), "training") == expected


def test_a_trainer_s_missing_config_is_an_input(search):
    assert used(search({"run.sh": "axolotl train gone.yaml"}), "training") == {"gone.yaml"}


@pytest.mark.parametrize(
    ("files", "grade"),
    [
        ({"t.py": FIXED}, "reached"),
        ({"run.sh": "trl sft --dataset_name a/b"}, "reached"),
        ({"session.jsonl": bash_call("trl sft --dataset_name a/b")}, "ran"),
    ],
    ids=["defaults", "script", "transcript"],
)
def test_only_a_record_shows_that_code_ran(search, files, grade):
    assert [each.evidence.grade for each in search(files).transfers] == [grade]


@pytest.mark.parametrize(
    "files",
    [
        {"t.py": FIXED + "def old():\n load_dataset('c/d', split='test')\n"},
        {"t.py": FIXED + "if False:\n load_dataset('c/d', split='test')\n"},
        {"t.py": FIXED + "EXTRA = False\nif EXTRA:\n load_dataset('c/d', split='test')\n"},
        {"t.py": ARGPARSE + "if a.split == 'test':\n load_dataset('c/d')\n", "run.sh": "python t.py --split train"},
        {"t.py": FIXED, "spare.yaml": "dataset_name: c/d\n"},
    ],
    ids=["function", "branch", "constant", "flag", "config"],
)
def test_what_no_run_reaches_is_only_present(search, files):
    facts = search(files)
    assert [each.target for each in facts.transfers] == ["a/b"]
    assert [(each.target, each.evidence.grade) for each in facts.present] == [("c/d", "present")]


def test_a_branch_that_cannot_be_settled_is_reached(search):
    code = FIXED + "if input():\n " + TRAIN.format("'c/d'", "'test'")
    assert splits(search({"t.py": code})) == DEFAULT | GIVEN


@pytest.mark.parametrize("tree", ["vendor", "third_party", ".venv", "node_modules", ".ipynb_checkpoints", "lib"])
@pytest.mark.parametrize("is_launched", [False, True])
def test_a_borrowed_tree_counts_only_if_a_run_reaches_it(search, tree, is_launched):
    files = {"t.py": FIXED, f"{tree}/x.py": TRAIN.format("'c/d'", "'test'")}
    files |= {"lib/LICENSE": "MIT", "lib/setup.py": "setup()"} if tree == "lib" else {}
    facts = search({**files, "run.sh": f"python {tree}/x.py" if is_launched else "python t.py"})
    assert splits(facts) == (DEFAULT | GIVEN if is_launched else DEFAULT)
    assert is_launched or facts.borrowed == [tree]


def test_an_import_reaches_vendored_code(search):
    code = "from vendor.rows import get\nTrainer(train_dataset=get()).train()\n"
    facts = search({"t.py": code, "vendor/rows.py": "def get():\n return load_dataset('c/d', split='test')\n"})
    assert (splits(facts), facts.borrowed) == (GIVEN, [])


def test_what_looks_vendored_may_be_the_whole_project(search):
    assert splits(search({"third_party/t.py": FIXED})) == DEFAULT


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("frob --rows x.jsonl", {("x.jsonl", "unknown")}),
        ("./bin/frob x.parquet --out y.jsonl", {("x.parquet", "unknown")}),
        ("frob train x.csv", {("x.csv", "training")}),
        ("frob train --rows x.jsonl --eval_file y.jsonl", {("x.jsonl", "training"), ("y.jsonl", "evaluation")}),
        ("frob --level 3", set()),
    ],
)
def test_the_data_files_of_an_unknown_program_are_inputs(search, command, expected):
    assert {(read.path, read.use) for read in search({"run.sh": command}).reads} == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("frob https://example.org/x.jsonl", ["https://example.org/x.jsonl"]),
        ("frob https://huggingface.co/datasets/openai/gsm8k", ["openai/gsm8k"]),
        ("frob https://example.org/help", []),
    ],
)
def test_the_addresses_of_an_unknown_program_are_inputs(search, command, expected):
    assert [each.target for each in search({"run.sh": command}).transfers] == expected


READ = "def rows(path):\n return [json.loads(line) for line in open(path)]\n"
BOTH, ONLY_OWN = {"own.jsonl", "exam.jsonl"}, {"own.jsonl"}
MIXED = "data = rows('own.jsonl')\nif {}:\n data += rows('exam.jsonl')\nTrainer(train_dataset=data)\n"
OPTION = "p.add_argument('--mix')\na = p.parse_args()\n"
FIT = "Trainer(train_dataset=rows('own.jsonl') + {})\n"
SUBCOMMANDS = (
    "def fit(a): Trainer(train_dataset=rows(a.data))\ndef score(a): model.generate(rows(a.data))\n"
    "p = ArgumentParser()\ns = p.add_subparsers()\n"
    "for name, function in [('fit', fit), ('score', score)]:\n"
    " s.add_parser(name).add_argument('--data')\n s.add_parser(name).set_defaults(func=function)\n"
    "a = p.parse_args()\na.func(a)\n"
)


@pytest.mark.parametrize(
    ("code", "others", "trained"),
    [
        (OPTION + MIXED.format("a.mix == 'true'"), {"run.sh": "python t.py --mix true"}, BOTH),
        (OPTION + MIXED.format("a.mix"), {"run.sh": "python t.py --mix x"}, BOTH),
        (OPTION + MIXED.format("a.mix"), {}, ONLY_OWN),
        (OPTION + MIXED.format("a.mix"), {"training_args.json": '{"mix": true}'}, BOTH),
        (MIXED.format("os.environ.get('MIX')"), {"run.sh": "MIX=0 python t.py"}, BOTH),
        (FIT.format("rows(os.getenv('MORE'))"), {".env": "MORE=exam.jsonl"}, BOTH),
        (FIT.format("rows(os.getenv('MORE'))"), {"run.sh": "set -a\nMORE=exam.jsonl\npython t.py"}, BOTH),
        ("class C:\n mix = False\nc = C()\nC.mix = True\n" + MIXED.format("c.mix"), {}, BOTH),
        ("a = []\nb = a\nb.extend(rows('exam.jsonl'))\n" + FIT.format("a"), {}, BOTH),
        ("class C:\n @property\n def x(self): return rows('exam.jsonl')\n" + FIT.format("C().x"), {}, BOTH),
        ("class C:\n def __call__(self): return rows('exam.jsonl')\n" + FIT.format("C()()"), {}, BOTH),
        (
            "class A:\n def __init__(self): self.x = rows('exam.jsonl')\n"
            "class B(A):\n def __init__(self): super().__init__()\n" + FIT.format("B().x"),
            {},
            BOTH,
        ),
        ("import lib\n" + FIT.format("lib.more()"), {"lib.py": "def more(): return open('exam.jsonl')"}, BOTH),
        ("own, exam = accelerator.prepare(rows('own.jsonl'), rows('exam.jsonl'))\nf(own).backward()", {}, ONLY_OWN),
        (FIT.format("[]") + "sys.exit()\n" + FIT.format("rows('exam.jsonl')"), {}, ONLY_OWN),
        (SUBCOMMANDS, {"run.sh": "python t.py fit --data own.jsonl\npython t.py score --data exam.jsonl"}, ONLY_OWN),
    ],
)
def test_what_reaches_the_trainer(search, code, others, trained):
    assert used(search({"t.py": READ + code, **others}), "training") == trained


def test_a_list_that_rows_are_filtered_against_is_for_removal(search):
    code = "seen = rows('exam.jsonl')\nown = load_from_disk('own/x').filter(lambda row: not words(row) & words(seen))\n"
    assert used(search({"t.py": READ + code + "Trainer(train_dataset=own)"}), "removal") == {"exam.jsonl"}


def test_one_branch_of_a_command_is_not_the_input_of_another(search):
    script = (
        'JOB="evaluate.py --data test.jsonl"\n'
        'if [ "$1" = train ]; then JOB="absent.py --learning_rate 1e-5 --train_file train.jsonl"; fi\n'
        "python $JOB\n"
    )
    assert used(search({"run.sh": script}), "training") == {"train.jsonl"}


@pytest.mark.parametrize(
    ("loading", "trained"), [("get_datasets(a.dataset_mixer)", {"a/b", "c/d", "*"}), ("load_dataset('e/f')", {"e/f"})]
)
def test_a_config_is_read_by_its_keys_if_the_script_hands_its_data_to_a_library(search, loading, trained):
    script = "from alignment import get_datasets\na, = TrlParser([A]).parse_args_and_config()\n"
    files = {
        "t.py": f"{script}Trainer(train_dataset={loading}).train()\n",
        "c.yaml": "learning_rate: 1\ndataset_mixer:\n  a/b: 1.0\n  c/d: 0.5\n",
        "run.sh": "python t.py c.yaml\n",
    }
    assert used(search(files), "training") == trained


@pytest.mark.parametrize(("parameter", "rest"), [("rows", ", open('own.jsonl')"), ("rows=open('own.jsonl')", "")])
def test_unpacked_options_take_the_place_of_no_other_argument(search, parameter, rest):
    parsed = "HfArgumentParser(TrainingArguments).parse_args_into_dataclasses()"
    code = f"def train(options, {parameter}):\n Trainer(train_dataset=rows)\ntrain(*{parsed}{rest})\n"
    assert used(search({"t.py": code, "run.sh": "python t.py --output_dir out"}), "training") == {"own.jsonl"}


def test_a_parameter_that_an_unpacked_list_does_not_fill_stays_unknown(search):
    code = "def train(own, path):\n Trainer(train_dataset=open(path))\ntrain(*['own.jsonl'], **library.settings())\n"
    assert used(search({"t.py": code}), "training") == {"*"}


def test_a_later_stage_of_trl_starts_from_the_earlier_one_at_its_revision(search):
    code = (
        "from trl import SFTConfig, SFTTrainer\n"
        "first, other = (SFTConfig('stage', model_init_kwargs={'revision': at}) for at in ('v2', 'v3'))\n"
        "SFTTrainer('e/f', args=first).train()\n"
        "SFTTrainer('stage', train_dataset=open('own.jsonl')).train()\n"
    )
    assert [(each.target, each.revision) for each in search({"t.py": code}).transfers] == [("e/f", "v2")]


@pytest.mark.parametrize("model", ["'e/f'", "model='e/f'", "model=AutoModel.from_pretrained('e/f')"])
def test_a_trainer_of_trl_loads_a_model_by_its_name(search, model):
    code = f"from trl import GRPOTrainer\nGRPOTrainer({model}, train_dataset=load_dataset('a/b')).train()\n"
    facts = search({"t.py": code})
    assert (used(facts, "training", models=True), used(facts, "training")) == ({"e/f"}, {"a/b"})


def test_each_version_of_a_written_script_has_its_dead_code_listed(search):
    def written(name):
        return f"cat > t.py <<'END'\nif False:\n load_dataset('{name}')\nEND\npython t.py\npython t.py --again\n"

    facts = search({"run.sh": written("a/b") + written("c/d"), "t.py": "if False:\n load_dataset('e/f')\n"})
    assert {each.target for each in facts.present} == {"a/b", "c/d", "e/f"}


def test_a_search_does_not_keep_every_syntax_tree(search, monkeypatch):
    kept = LRUCache(1000, getsizeof=lambda tree: tree.characters)
    monkeypatch.setattr(program, "tree_of", cached(kept)(syntax.tree_of.__wrapped__))
    functions = []
    define = program.Program.define

    def noting(self, function):
        functions.append(weakref.ref(function.node))
        if len(functions) == 100:
            gc.collect()
            assert sum(each() is not None for each in functions) < 50
        return define(self, function)

    monkeypatch.setattr(program.Program, "define", noting)
    search({f"t{at}.py": f"def f{at}(x):\n if x:\n  return open(x)\nf{at}('{at}.csv')\n" for at in range(100)})
    assert len(functions) == 100


def test_a_reward_model_is_no_base(search):
    code = "import trl\ntrl.RewardTrainer('e/f').train()\ntrl.GRPOTrainer('g/h').train()\n"
    assert used(search({"t.py": code}), "training", models=True) == {"g/h"}
