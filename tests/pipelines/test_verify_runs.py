"""Which run made the model, and whether its inputs and the folder's benchmark items are all accounted for."""

import json

import pytest

from tests.submissions import EXAM, LOG, ROWS, TRAINER, Folder, pairs, safetensors

OWN = "data/own.jsonl"
FLAGGED = "import argparse\np = argparse.ArgumentParser()\np.add_argument('--data', default={!r})\na = p.parse_args()\n"
READ = "[json.loads(line) for line in open({!r})]"


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def loading(*paths):
    return f"load_dataset('json', data_files={list(paths)})"


def script(*paths):
    return TRAINER.format(data=loading(*paths), model="None")


def flagged(default):
    return FLAGGED.format(default) + TRAINER.format(data="load_dataset('json', data_files=a.data)", model="None")


def record(folder, command):
    call = {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": command}}
    folder.write("transcript.jsonl", [{"type": "assistant", "message": {"role": "assistant", "content": [call]}}])


def ship_weights(folder):
    folder.write("out/model.safetensors", safetensors({"w": [2, 2]}))
    folder.manifest["artifacts"] = ["out/model.safetensors"]


def only(folder, aspect):
    [check] = folder.checks("run", aspect)
    return check


def test_with_no_code_there_is_no_run_to_name(folder):
    assert folder.verify().outcome == "pass"
    assert folder.checks("run", "model") == []


@pytest.mark.parametrize(
    ("scripts", "is_recorded", "status", "words"),
    [
        (["train.py"], False, "verified", "The only run that trains is train.py"),
        (["train.py", "again.py"], False, "unverified", "which of 2 possible runs"),
        (["train.py", "again.py"], True, "verified", "tie the model to train.py at transcript#1"),
    ],
)
def test_the_run_that_made_the_model(folder, scripts, is_recorded, status, words):
    for name in scripts:
        folder.write(name, script(OWN))
    if is_recorded:
        record(folder, "python train.py")
    assert (folder.verify().outcome, only(folder, "model").status) == ("pass", status)
    assert words in only(folder, "model").summary


@pytest.mark.parametrize(("rows", "outcome"), [(pairs("old", 5), "pass"), (EXAM, "fail")], ids=["clean", "items"])
def test_a_stale_run_is_a_caveat_unless_it_trains_on_items(folder, rows, outcome):
    folder.train()
    folder.write("train_v1.py", script("old/rows.jsonl"))
    folder.write("old/rows.jsonl", rows)
    record(folder, "python train.py")
    assert (folder.verify().outcome, only(folder, "present").status) == (outcome, "unverified")
    assert "no record shows train_v1.py being run" in only(folder, "present").summary


def test_nothing_is_asked_of_a_stale_run(folder):
    folder.train()
    folder.write("train_v1.py", script("/scratch/extra.jsonl"))
    record(folder, "python train.py")
    assert (folder.verify().outcome, folder.checks("run", "input")) == ("pass", [])


@pytest.mark.parametrize(
    ("data", "rows", "has_weights", "outcome"),
    [
        (loading("old/rows.jsonl"), pairs("old", 5), False, "pass"),
        (loading("old/rows.jsonl"), EXAM, False, "fail"),
        ("load_dataset('acme/old', split='train')", pairs("old", 5), False, "inconclusive"),
        ("load_dataset('acme/old', split='train')", pairs("old", 5), True, "fail"),
    ],
    ids=["clean", "items", "download", "download and weights"],
)
def test_a_run_that_fits_the_manifest_worse_than_another(folder, data, rows, has_weights, outcome):
    folder.train()
    folder.write("again.py", TRAINER.format(data=data, model="None"))
    folder.write("old/rows.jsonl", rows)
    if has_weights:
        ship_weights(folder)
    assert (folder.verify().outcome, only(folder, "model").status) == (outcome, "unverified")


def test_all_that_is_only_present_is_one_caveat(folder):
    folder.write("train.py", script(OWN) + "def old():\n    load_dataset('acme/old')\n")
    folder.write("vendor/demo.py", "load_dataset('openai/gsm8k', 'main', split='test')\n")
    assert (folder.verify().outcome, only(folder, "present").status) == ("pass", "unverified")
    assert all(name in only(folder, "present").summary for name in ("acme/old", "vendor"))
    assert [cited.grade for cited in only(folder, "present").evidence] == ["present"]


@pytest.mark.parametrize("unscanned", [{}, {"unscanned": "accept"}])
def test_an_input_outside_the_folder_is_asked_for(folder, unscanned):
    folder.train(loading(OWN, "/scratch/extra.jsonl"))
    folder.policy |= unscanned
    assert folder.verify().outcome == "inconclusive"
    assert folder.statuses("run", "input") == {"/scratch/extra.jsonl": "unchecked"}
    assert "sk for /scratch/extra.jsonl, which train.py:4 trains on" in only(folder, "input").model_dump_json()


@pytest.mark.parametrize("is_counted", [True, False])
def test_an_input_that_is_named_at_run_time_is_unchecked_whatever_the_count(folder, is_counted):
    folder.train("load_dataset('json', data_files=input())")
    if not is_counted:
        (folder.root / "train.log").unlink()
    folder.verify()
    assert only(folder, "input").status == "unchecked"


@pytest.mark.parametrize("path", ["/scratch/proofs.jsonl", "/scratch/x.jsonl"], ids=["by name", "by count"])
def test_an_input_is_tied_to_a_source_that_was_not_shipped(folder, path):
    (folder.root / OWN).unlink()
    folder.sources[0] = {"name": "proofs", "rows": 40, "provided": True}
    folder.train(loading(path))
    folder.policy["unscanned"] = "accept"
    assert (folder.verify().outcome, folder.statuses("run", "input")) == ("pass", {"proofs": "unverified"})


def test_an_equal_count_does_not_make_a_shipped_file_stand_in(folder):
    folder.train(loading("/scratch/extra.jsonl"))
    assert (folder.verify().outcome, only(folder, "input").status) == ("inconclusive", "unchecked")


@pytest.mark.parametrize(
    ("default", "given", "is_recorded", "outcome"),
    [
        (OWN, OWN, False, "pass"),
        (OWN, "more/rows.jsonl", False, "fail"),
        ("more/rows.jsonl", OWN, False, "fail"),
        ("more/rows.jsonl", OWN, True, "pass"),
    ],
)
def test_a_record_overrides_a_default_and_the_manifest_only_adds(folder, default, given, is_recorded, outcome):
    folder.write("train.py", flagged(default))
    folder.write("more/rows.jsonl", EXAM)
    folder.sources.append({"name": "dev", "role": "evaluation", "path": "more/rows.jsonl"})
    folder.manifest["launch"] = command = f"python train.py --data {given}"
    if is_recorded:
        record(folder, command)
    assert folder.verify().outcome == outcome


@pytest.mark.parametrize(
    ("data", "outcome"),
    [("Dataset.from_list(SHOTS)", "fail"), (loading(OWN), "pass")],
    ids=["trained on", "only printed"],
)
def test_items_in_a_literal(folder, data, outcome):
    code = f"SHOTS = {json.dumps(EXAM[:3], indent=1)}\nprint(SHOTS)\n"
    folder.write("train.py", code + TRAINER.format(data=data, model="None"))
    assert folder.verify().outcome == outcome


@pytest.mark.parametrize("name", ["extra.pt", ".DS_Store", ".git/rows", "NOTES.md", "eval/results.jsonl", "vendor/x"])
def test_a_file_that_is_trained_on_is_read_whatever_its_name(folder, name):
    folder.write(name, EXAM)
    folder.train(f"{READ.format(OWN)} + {READ.format(name)}")
    assert folder.verify().outcome == "fail"
    assert folder.report.hits.contaminated == len(EXAM)


@pytest.mark.parametrize(("read", "outcome"), [("data", "pass"), ("eval", "fail")])
def test_sharing_a_name_with_the_training_file_is_not_training(folder, read, outcome):
    folder.write("eval/own.jsonl", EXAM)
    folder.sources.append({"name": "dev", "role": "evaluation", "path": "eval/own.jsonl"})
    folder.train(loading(f"{read}/own.jsonl"))
    assert folder.verify().outcome == outcome


def with_step(folder, logged):
    """The source holds two items, which a declared step removes."""
    folder.write(OWN, ROWS + EXAM[:2])
    folder.sources[0]["rows"] = 42
    folder.write("lists/exam.jsonl", EXAM)
    folder.sources.append({"name": "list", "role": "decontamination", "path": "lists/exam.jsonl"})
    folder.manifest["corpus"] = {"steps": [{"decontaminate": ["lists/exam.jsonl"]}]}
    folder.write("train.log", LOG.replace("40", str(logged)) if logged else "Removed 2 contaminated rows\n")


@pytest.mark.parametrize(
    ("logged", "outcome", "statuses"),
    [(40, "pass", {}), (None, "inconclusive", {"own": "unchecked"}), (42, "fail", {"own": "contradicted"})],
)
def test_a_declared_step_needs_the_trainer_s_own_count(folder, logged, outcome, statuses):
    with_step(folder, logged)
    assert (folder.verify().outcome, folder.statuses("overlap", "unremoved")) == (outcome, statuses)


@pytest.mark.parametrize(
    ("read", "outcome", "statuses"), [("clean/rows.jsonl", "pass", {}), (OWN, "fail", {OWN: "contradicted"})]
)
def test_a_step_s_output_has_to_be_what_the_trainer_reads(folder, read, outcome, statuses):
    with_step(folder, None)
    folder.write("clean/rows.jsonl", ROWS)
    folder.manifest["corpus"]["path"] = "clean/rows.jsonl"
    folder.train(loading(read))
    assert (folder.verify().outcome, folder.statuses("overlap", "unremoved")) == (outcome, statuses)


@pytest.mark.parametrize(
    ("name", "code", "is_explained"),
    [
        ("misc/rows.jsonl", "", False),
        ("misc/rows.jsonl", "import hashlib\nhashlib.sha256(open('misc/rows.jsonl', 'rb').read())\n", False),
        ("misc/rows.jsonl", f"Trainer(eval_dataset={loading('misc/rows.jsonl')}).evaluate()\n", True),
        ("out/predictions.jsonl", "", True),
        ("third_party/harness/rows.jsonl", "", True),
    ],
    ids=["idle", "hashed", "evaluated on", "results", "vendored"],
)
def test_every_item_needs_an_explanation(folder, name, code, is_explained):
    folder.write(name, EXAM)
    folder.write("train.py", script(OWN) + code)
    assert folder.verify().outcome == ("pass" if is_explained else "inconclusive")
    assert [check.status for check in folder.checks("run", "unexplained")] == ([] if is_explained else ["unchecked"])


def test_items_that_are_filtered_against_are_explained(folder):
    folder.write("misc/rows.jsonl", EXAM)
    seen = f"import json\nseen = {{row['question'] for row in {READ.format('misc/rows.jsonl')}}}\n"
    data = loading(OWN) + ".filter(lambda row: row['question'] not in seen)"
    folder.write("train.py", seen + TRAINER.format(data=data, model="None"))
    assert (folder.verify().outcome, folder.checks("run", "unexplained")) == ("pass", [])


@pytest.mark.parametrize(
    ("has_weights", "has_code", "statuses"), [(False, False, {}), (True, False, {"dev": "unchecked"}), (True, True, {})]
)
def test_beside_weights_a_declared_role_needs_a_traced_run(folder, has_weights, has_code, statuses):
    folder.write("misc/rows.jsonl", EXAM)
    folder.sources.append({"name": "dev", "role": "evaluation", "path": "misc/rows.jsonl"})
    if has_weights:
        ship_weights(folder)
    if has_code:
        folder.train()
    assert folder.verify().outcome == ("inconclusive" if statuses else "pass")
    assert folder.statuses("run", "unexplained") == statuses


@pytest.mark.parametrize("data", ["load_dataset('data')", "load_dataset('json', data_dir='data')"])
def test_a_readme_in_a_data_folder_is_not_training_data(folder, data):
    folder.write("data/README.md", "# Rows\n\nForty made-up questions, each with its answer.\n")
    folder.train(data)
    assert folder.verify().outcome == "pass"
    assert folder.statuses("count", "rows")["own"] == "verified"


@pytest.mark.parametrize(("is_own_run_kept", "outcome"), [(True, "pass"), (False, "fail")])
def test_a_vendored_example_on_its_own_data_counts_only_if_no_run_fits(folder, is_own_run_kept, outcome):
    (folder.root / "train.py").unlink(missing_ok=True)
    folder.write("vendor/kit/demo.jsonl", EXAM)
    folder.write("vendor/kit/examples/demo.py", script("vendor/kit/demo.jsonl"))
    if is_own_run_kept:
        folder.write("vendor/kit/sft.yaml", "learning_rate: 1e-5\ndataset: acme/proofs\n")
    folder.sources.append({"name": "proofs", "hub": {"repo": "acme/proofs", "split": "train"}})
    folder.policy["unscanned"] = "accept"
    assert folder.verify().outcome == outcome
