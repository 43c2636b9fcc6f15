import contextlib
import hashlib
import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from provenance.core.errors import InputError
from provenance.manifest import Manifest, Policy, load_manifest, load_policy

HEAD = "version: 1\nname: demo\nsources:\n"
YAML = HEAD + "  - name: café\n    rows: 3\n  - name: b\n    rows: 13,933\n"
JSON = """{"version": 1,
 "name": "demo",
 "sources": [
  {"name": "café",
   "rows": 3},
  {"name": "b",
   "rows": "13,933"}]}
"""
TOML = """version = 1 # [a comment]
name = "demo"
[[sources]]
name = "café"
rows = 3
[[sources]]
rows = 13_933
name = '''b'''
"""


@pytest.fixture
def write(tmp_path):
    def write(text, name="manifest.yaml", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(("name", "text"), [("m.yaml", YAML), ("m.JSON", JSON), ("m.toml", TOML)])
def test_every_format_and_encoding_loads_and_cites_its_lines(write, name, text, encoding):
    path = write(text.replace("\n", "\r\n"), name, encoding)
    document = load_manifest(path)
    assert [(source.name, source.rows.low) for source in document.value.sources] == [("café", 3), ("b", 13933)]
    cited = document.cite("sources", 1, "rows")
    assert (cited.cite, "933" in cited.quote) == (f"{name}:7", True)
    assert (document.folder, document.sha256) == (path.parent, hashlib.sha256(path.read_bytes()).hexdigest())


@pytest.mark.parametrize("typed", ["0012345", "no", "1e5", "1.10", "2024-01-02", "12:30", "true"])
def test_yaml_scalars_stay_as_typed(write, typed):
    text = f"version: 1\nname: {typed}\nsources: []\nbase_model: {{repo: a/b, revision: {typed}}}"
    manifest = load_manifest(write(text)).value
    assert manifest.name == manifest.base_model.revision == typed


def test_a_thousands_comma_inside_braces_does_not_end_the_count(write):
    source = load_manifest(write(HEAD + "- {name: a, rows: 1,003,833 + 30, provided: yes}")).value.sources[0]
    assert (source.rows.low, source.origin) == (1_003_863, "provided")


def test_no_base_model_differs_from_no_claim(write):
    lines = ["", "base_model: none", "base_model: None", "base_model: null"]
    assert [load_manifest(write(HEAD + line)).value.base_model for line in lines] == [None, "none", "none", "none"]


def test_shorthand_paths_and_merges(write):
    text = HEAD + (
        "- &first {name: a, hub: hf://datasets/org/set@007, path: .\\data\\x\\..\\a b.jsonl, role: Holdout}\n"
        "- {<<: *first, name: b, role: distillation}\n"
        "- {name: c, git: 'git@example.org:o/r@abcdef0', role: asset}\n"
        "- {name: d, derived_from: a}\n"
        "- {name: e, generated: {by: m, temperature: 0.7}, role: excluded}\n"
        "corpus: {steps: [dedupe: exact, holdout: {fraction: 3%}]}\n"
    )
    manifest = load_manifest(write(text)).value
    a, b, c, d, e = manifest.sources
    assert (a.hub.repo, a.hub.revision, a.path) == ("org/set", "007", "data/a b.jsonl")
    assert (b.hub, c.git.url, c.git.commit) == (a.hub, "git@example.org:o/r", "abcdef0")
    assert (d.derived_from, e.generated.by, manifest.steps[1].holdout.fraction) == (["a"], ["m"], 0.03)
    assert manifest.training_sources == [b, d]


BOMB = "".join(f"k{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("name", "text", "line", "message"),
    [
        ("m.yaml", HEAD + "- name: a\n  rowz: 3", 5, "unknown key `rowz`; did you mean `rows`"),
        ("m.yaml", "version: 1\nname: a\nsorces: []", 3, "did you mean `sources`"),
        ("m.yaml", HEAD + "- name: a\n  hub:\n    repo: x\n    spilt: y", 7, "did you mean `split`"),
        ("m.yaml", HEAD + "- name: a\n  rows: 13.930", 5, "ambiguous"),
        ("m.yaml", HEAD + "- name: a\n  rows: 013", 5, "leading zero"),
        ("m.yaml", HEAD + "- name: a\n  rows: 1\n  rows: 2", 6, "repeated"),
        ("m.yaml", HEAD + "- name: a\n- name: a", 5, "unique"),
        ("m.yaml", HEAD + "- rows: 3", 4, "required key `name`"),
        ("m.yaml", HEAD + "- name: a\n  role: training", 5, "'train'"),
        ("m.yaml", HEAD + "- name: a\n  url: x\n  provided: true", 6, "at most one origin"),
        ("m.yaml", HEAD + "- name: seed\n- name: b\n  derived_from: sead", 6, "did you mean `seed`"),
        ("m.yaml", HEAD + "- name: a\n  derived_from: a", 5, "cycle"),
        ("m.yaml", HEAD + "- name: a\n  path: data/../../x", 5, "outside"),
        ("m.yaml", HEAD + "- name: a\n  path: C:\\data\\x", 5, "absolute"),
        ("m.yaml", HEAD + '- name: a\n  path: "data\\train.jsonl"', 5, "write / instead"),
        ("m.yaml", HEAD + "evidence:\n  logs: /var/x.log", 5, "absolute"),
        ("m.yaml", HEAD + "corpus:\n  steps:\n  - {dedupe: near, shuffle: {seed: 1}}", 6, "exactly one"),
        ("m.yaml", HEAD + "\t- name: a", 4, "tabs"),
        ("m.yaml", HEAD + "- {name: a\n\n", 4, "not valid YAML"),
        ("m.yaml", HEAD + "- !!python/name:os.getcwd a", 4, "tag"),
        ("m.yaml", HEAD + "---\nname: b", 4, "second YAML document"),
        ("m.yaml", f"```yaml\n{HEAD}```", 1, "Markdown fence"),
        ("m.toml", TOML.replace(" = ", "\xa0= "), 1, "no-break space"),
        ("m.yaml", "novel: 1\nversion: 2", 2, "newer"),
        ("m.yaml", "# nothing", 1, "empty"),
        ("m.yaml", "- a", 1, "keys with values"),
        pytest.param("m.yaml", "k0: &a0 x\n" + BOMB, 7, "aliases", id="aliases"),
        pytest.param("m.yaml", "a: " + "[" * 5000, 1, "nested", id="deep-yaml"),
        pytest.param("m.json", "[" * 5000, 1, "nested", id="deep-json"),
        pytest.param("m.toml", "a" + ".a" * 5000 + " = 1", 1, "nested", id="deep-toml"),
        ("m.json", JSON.replace('"13,933"', "13.933"), 7, "ambiguous"),
        ("m.json", JSON.replace('"rows": 3', '"name": "x"'), 5, "repeated"),
        ("m.json", JSON.replace('"13,933"', "13,933"), 7, "in quotes"),
        ("m.toml", TOML.replace("13_933", "13.933"), 7, "ambiguous"),
        ("m.toml", TOML + "rows = 1\n", 9, "repeated"),
        ("m.toml", TOML + "[sources.hub]\nrepo = 'a'\nspilt = 'b'\n", 11, "did you mean `split`"),
    ],
)
def test_a_fault_gets_one_message_with_its_line(write, name, text, line, message):
    with pytest.raises(InputError, match=rf"^{name}:{line}: .*{message}.*\(line {line}\)$"):
        load_manifest(write(text, name))


def test_a_missing_file_a_pipe_and_a_huge_file_are_refused(tmp_path, write):
    os.mkfifo(tmp_path / "pipe")
    for path, message in [("absent", "no such file"), ("pipe", "is a pipe"), (write("#" * 2**25), "16 MiB")]:
        with pytest.raises(InputError, match=message):
            load_manifest(tmp_path / path)


@given(st.sampled_from([("m.yaml", YAML), ("m.json", JSON), ("m.toml", TOML)]), st.integers(0, 120), st.data())
def test_a_damaged_file_loads_or_raises_an_input_error(write, sample, place, data):
    name, text = sample
    damage = data.draw(st.text("[]{}:,=.\"'&*!<-#?\\\n\t\x00 a1", max_size=6))
    with contextlib.suppress(InputError):
        assert load_manifest(write(text[:place] + damage + text[place + 1 :], name)).value.version == 1


def test_policy_defaults_and_shorthand(write):
    assert load_policy(None).value == load_policy(write("")).value == Policy()
    text = "threshold: 0.4\nbase_model: none\nrequired_files: ['model\\*.bin']\nrequired_evidence: logs\nallow: [/a/b]"
    document = load_policy(write(text))
    policy = document.value
    assert (policy.suspect_threshold, policy.base_model, policy.required_evidence) == (0.4, "none", ["log"])
    assert (policy.required_files[0].path, policy.allow[0].path) == ("model/*.bin", "/a/b")
    assert document.cite("threshold").owner == "auditor"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("suspect_threshold: 0.9", "above `threshold`"),
        ("threshold: 0.1", "0.3"),
        ("failing_matches: [edited, variant]", "add `copy`"),
        ("failing_matches: []", "add `copy`"),
        ("failing_matches: [copy, variants]", "variant"),
        ("threshold: nan", "finite"),
        ("ngram_size: 4", "5"),
        ("forbidden_patterns: ['(']", "regular expression"),
        ("log_patterns: ['rows \\d+']", "captures nothing"),
        ("waive: [{kind: count, subject: a}]", "reason"),
    ],
)
def test_policy_faults(write, line, message):
    with pytest.raises(InputError, match=f"^policy.yaml:2: .*{message}"):
        load_policy(write(f"version: 1\n{line}", "policy.yaml"))


@pytest.mark.parametrize("model", [Manifest, Policy])
def test_every_key_is_described_in_the_schema(model):
    schema = json.loads(json.dumps(model.model_json_schema()))
    for section in [schema, *schema["$defs"].values()]:
        assert [key for key, value in section["properties"].items() if "description" not in value] == []


def test_loading_imports_nothing_heavy():
    code = "import sys, provenance.manifest; print(*{'numba', 'pyarrow', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
