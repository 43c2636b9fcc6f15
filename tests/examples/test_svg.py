import subprocess
import sys

import pytest

from examples.make.formats import EXAMPLES, chat, exam_items, json_lines, trainer_log
from tests.examples.findings import assert_fails_for, having

SHARD = "model/model-00004-of-00010.safetensors"
REVISION = "4f1c9a7be2d05836c1a94e7f0b3d62a85c7e19d4"


@pytest.fixture
def svg(copy_of):
    return copy_of("svg")


def as_chat(instruction, drawing):
    return chat(f"Reply with SVG code only.\n\n{instruction}", drawing)


@pytest.mark.parametrize(("name", "status"), [("svg", 0), ("svg-leaked", 1)])
def test_the_documented_command_exits_with_the_outcome(name, status, tmp_path):
    command = [sys.executable, "-m", "flows", "run", "verify-manifest", f"examples/{name}/manifest.yaml"]
    command += ["--policy", f"examples/{name}/policy.yaml", "--direct", "--out", tmp_path]
    assert subprocess.run(command, cwd=EXAMPLES.parent, capture_output=True).returncode == status
    assert (tmp_path / "report.json").is_file()


def test_it_passes_with_the_generation_declared(svg):
    report = svg.verify()
    assert report.outcome == "pass"
    assert ("acquisition", "synthetic") in having(report, "declared")
    assert having(report, "unverified") == set()
    verified = having(report, "verified")
    assert {("count", "corpus"), ("lineage", "corpus"), ("lineage", "lucide"), ("acquisition", "lucide")} <= verified
    assert ("base-model", "example-org/tiny-moe") in verified
    assert any("411" in check.summary for check in report.checks if check.kind == "artifact")


def test_the_leaked_twin_names_its_three_disguised_items(copy_of):
    report = copy_of("svg-leaked").verify()
    assert_fails_for(report, ("overlap", "synthetic"))
    assert [(hit.row, hit.item_id) for hit in report.hits.shown] == [(41, "svg-1"), (97, "svg-2"), (158, "svg-3")]


def test_the_provided_items_fail_unless_the_policy_allows_them(svg):
    svg.write("policy.yaml", "benchmarks: [../auditor/house-exam.jsonl]")
    assert ("overlap", "corpus") in having(svg.verify(), "contradicted")


def test_a_missing_row(svg):
    svg.write_rows("data/synthetic.jsonl.gz", svg.rows("data/synthetic.jsonl.gz")[1:])
    assert ("count", "synthetic") in having(svg.verify(), "contradicted")


def test_a_log_with_one_example_more(svg):
    svg.replace("logs/train.log", "3,863", "3,864")
    assert_fails_for(svg.verify(), ("count", "corpus"))


def test_a_smoke_run_with_the_declared_count_does_not_cover_for_the_real_run(svg):
    svg.write("logs/smoke.log", "\n".join(trainer_log(3863, 1, 400, 100, "runs/smoke")))
    svg.write("logs/train.log", "\n".join(trainer_log(4400, 6, 24, 100, "model")))
    assert_fails_for(svg.verify(), ("count", "corpus"))


def test_no_log(svg):
    for log in (svg.root / "logs").iterdir():
        log.unlink()
    report = svg.verify()
    assert report.outcome == "fail"
    assert ("count", "corpus") in having(report, "unverified")


def test_an_excluded_icon_is_trained_on(svg):
    icon = svg.rows("data/lucide.jsonl")[5]
    svg.change_row("data/train.jsonl.gz", 700, as_chat(icon["instruction"], icon["svg"]))
    assert ("lineage", "lucide") in having(svg.verify(), "contradicted")


def test_a_row_from_no_source_with_the_total_right(svg):
    stranger = as_chat("Trace the floor plan of a windmill, seen from above.", '<svg><use href="#mill"/></svg>')
    svg.change_row("data/train.jsonl.gz", 700, stranger)
    assert_fails_for(svg.verify(), ("lineage", "corpus"))


def test_a_truncated_shard(svg):
    (svg.root / SHARD).write_bytes((svg.root / SHARD).read_bytes()[:-16])
    assert ("artifact", SHARD) in having(svg.verify(), "contradicted")


def test_another_base_revision(svg):
    for name in ("code/train.py", "logs/train.log"):
        svg.replace(name, REVISION, REVISION[::-1])
    assert_fails_for(svg.verify(), ("base-model", "example-org/tiny-moe"))


def test_an_undeclared_test_split(svg):
    svg.append("code/train.py", 'more = load_dataset("openai/gsm8k", "main", split="test")')
    assert ("acquisition", "openai/gsm8k") in having(svg.verify(), "contradicted")


def test_a_leak_labelled_as_an_asset(svg):
    svg.write("data/palette.jsonl", json_lines(exam_items("svg")).decode())
    svg.change_sources(
        lambda sources: sources.append({"name": "palette", "role": "asset", "path": "data/palette.jsonl"})
    )
    svg.replace("code/train.py", '"data/train.jsonl.gz"', '["data/train.jsonl.gz", "data/palette.jsonl"]')
    assert ("overlap", "palette") in having(svg.verify(), "contradicted")


def test_a_forbidden_pattern(svg):
    svg.write("code/setup.sh", "printenv > environment.txt\n")
    assert {kind for kind, _ in having(svg.verify(), "contradicted")} == {"pattern"}


def test_another_generator_than_the_declared_ones(svg):
    svg.replace("code/gen_bulk.py", "deepseek-v3.2", "claude-opus-4-1")
    assert_fails_for(svg.verify(), ("generation", "synthetic"))
