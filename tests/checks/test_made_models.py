"""A model that the submission makes is not fetched, and one that is only run is no base model."""

import pytest

from tests.submissions import Folder

CREATE, RUN = "ollama create mine -f Modelfile\n", "ollama run mine Hello\n"
TEACHER = "large:70b"
OWN, TAUGHT = {"Modelfile": "FROM ./out/model.gguf\n"}, {"Modelfile": f"# FROM ./x.gguf\nfrom {TEACHER}\n"}


@pytest.fixture
def folder(tmp_path):
    """Nothing shows the base being fetched, so that any other model could be taken for it."""
    folder = Folder(tmp_path)
    folder.manifest["base_model"] = "acme/tiny-1b"
    folder.train()
    return folder


def undeclared(folder, files):
    for name, text in files.items():
        folder.write(name, f"```bash\n{text}```\n" if name.endswith(".md") else text)
    folder.verify()
    return set(folder.statuses("acquisition", "undeclared"))


@pytest.mark.parametrize(
    "files",
    [
        {"NOTES.md": CREATE + RUN},
        {"NOTES.md": RUN + CREATE} | OWN,
        {"a.sh": RUN, "b.sh": CREATE} | OWN,
        {"README.md": RUN, "b.sh": CREATE} | OWN,
        {"a.sh": CREATE + "ollama run --verbose Mine:latest"} | OWN,
        {"a.sh": "ollama create -q q4_K_M -f Modelfile mine:latest\n" + RUN} | OWN,
        {"a.sh": CREATE + "ollama cp mine team/mine:v2\nollama run team/mine:v2"} | OWN,
    ],
)
def test_a_model_that_is_made_is_not_fetched(folder, files):
    assert undeclared(folder, files) == set()
    assert folder.report.outcome == "pass"


@pytest.mark.parametrize(
    ("files", "fetched"),
    [
        ({"a.sh": f"ollama pull {TEACHER}"}, TEACHER),
        ({"a.sh": f"{CREATE}ollama run --format json {TEACHER}"} | OWN, TEACHER),
        ({"a.sh": CREATE + "ollama run mine:70b"} | OWN, "mine:70b"),
        ({"a.sh": CREATE + RUN * 4 + "ollama pull mine"} | OWN, "mine"),
        ({"a.sh": RUN + CREATE} | OWN, "mine"),
        ({"a.sh": f"unused() {{\n{CREATE}}}\npython train.py\n", "b.sh": RUN} | OWN, "mine"),
        ({"a.sh": CREATE + RUN} | TAUGHT, TEACHER),
        ({"NOTES.md": f"ollama create {TEACHER}\nollama run {TEACHER}\n"} | TAUGHT, TEACHER),
        ({"a.sh": f"ollama cp {TEACHER} mine\n{RUN}"}, TEACHER),
        ({"a.sh": "vllm serve acme/large-70b"}, "acme/large-70b"),
    ],
)
def test_a_model_that_is_fetched_to_be_run_is_a_download_and_no_base(folder, files, fetched):
    assert undeclared(folder, files) == {fetched}
    assert folder.statuses("base-model", "loaded") == {"acme/tiny-1b": "unverified"}
    folder.policy["forbidden_sources"] = [fetched]
    assert folder.failures() == {("acquisition", fetched)}


@pytest.mark.parametrize(
    ("before", "name", "files", "teacher"),
    [
        ("", TEACHER, {}, TEACHER),
        ("", "heron", {}, "heron"),
        (f"ollama cp {TEACHER} mine\n", "mine", {}, TEACHER),
        (f"ollama cp {TEACHER} small-7b\n", "small-7b", {}, TEACHER),
        (CREATE, "mine", TAUGHT, TEACHER),
        (CREATE, "mine", {"Modelfile": "FROM heron"}, "heron"),
        (CREATE, "mine", {"Modelfile": "FROM ./large-70b.gguf"}, "large-70b.gguf"),
        (f"cat > Modelfile <<END\nFROM {TEACHER}\nEND\n{CREATE}", "mine", OWN, TEACHER),
    ],
)
def test_an_undeclared_teacher_fails_under_any_name(folder, before, name, files, teacher):
    folder.sources[0]["generated"] = {"by": ["small-7b"]}
    undeclared(folder, {"gen.sh": f"{before}ollama run {name} Write > data/own.jsonl\n"} | files)
    assert [(check.kind, check.observed) for check in folder.report.reasons] == [("generation", teacher)]
    assert folder.report.outcome == "fail"


def test_a_declared_teacher_is_known_under_a_new_name(folder):
    folder.sources[0]["generated"] = {"by": [TEACHER]}
    assert undeclared(folder, {"gen.sh": f"{CREATE}ollama run mine Write > data/own.jsonl\n"} | TAUGHT) == set()
    assert folder.statuses("generation", "models") == {"own": "verified"}
    assert folder.report.outcome == "pass"


def test_another_base_still_fails_though_it_is_also_served(folder):
    folder.write("a.sh", "vllm serve acme/large-70b\n")
    folder.write("b.sh", "hf download acme/large-70b\n")
    assert folder.failures() == {("base-model", "acme/tiny-1b")}
    folder.write("b.sh", CREATE + RUN)
    folder.train(model='AutoModelForCausalLM.from_pretrained("acme/large-70b")')
    assert folder.failures() == {("base-model", "acme/tiny-1b")}
