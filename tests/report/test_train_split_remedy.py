"""The terminal and the verdict say how to get a train split, beside a failure that it may clear and nowhere else."""

import pytest

import provenance
from flows.terminal import show_report
from provenance.report.verdict import verdict_paragraphs
from tests.samples import FERRY, FERRY_SOLUTION, KILN, write_jsonl
from tests.submissions import EXAM, ROWS, Folder

ITEM = {"question": FERRY, "answer": FERRY_SOLUTION}
SIBLING = {"question": FERRY.replace("48", "60")}
REMEDY = "run `flow run sync-registry gsm8k:train`"


@pytest.fixture
def folder(tmp_path):
    provenance.sync_registry("gsm8k", from_path=write_jsonl(tmp_path / "test.jsonl", [ITEM]))
    return Folder(tmp_path)


def told(folder, capsys, rows):
    """The terminal's lines and the verdict's first paragraph."""
    folder.write("data/own.jsonl", [*rows, *ROWS[len(rows) :]])
    report = folder.verify(against=["gsm8k", folder.exam])
    show_report(report, "out", as_json=False, quiet=False)
    return capsys.readouterr().out.splitlines(), verdict_paragraphs(report)[0]


def test_the_remedy_follows_the_failure_that_it_may_clear(folder, capsys):
    folder.write("data/leak.jsonl", [ITEM])
    folder.sources.insert(0, {"name": "leak", "path": "data/leak.jsonl"})
    # More failures than the terminal shows.
    folder.policy["required_files"] = [f"notes-{number}.txt" for number in range(20)]
    lines, verdict = told(folder, capsys, [SIBLING])
    [place] = [place for place, line in enumerate(lines) if REMEDY in line]
    assert "1 row of own holds a variant" in lines[place - 1]
    assert "The hits in own would be only suspect" in lines[place]
    assert verdict.index("gsm8k test") < verdict.index(REMEDY) < verdict.index("notes-0.txt")


@pytest.mark.parametrize(
    ("rows", "policy", "outcome"),
    [
        ([ITEM], {}, "fail"),
        ([SIBLING, ITEM], {}, "fail"),
        ([SIBLING, EXAM[0]], {}, "fail"),
        ([SIBLING], {"max_contaminated_rows": 1}, "pass"),
        ([SIBLING], {"max_contaminated_rows": 1, "required_files": ["notes.txt"]}, "fail"),
        ([SIBLING], {"waive": [{"kind": "overlap", "subject": "own", "reason": "known"}]}, "pass"),
    ],
)
def test_it_is_not_offered_where_it_would_clear_no_failure(folder, capsys, rows, policy, outcome):
    folder.policy |= policy
    lines, verdict = told(folder, capsys, rows)
    assert folder.report.outcome == outcome
    assert "gsm8k:train" not in " ".join([verdict, *lines])
    assert any(REMEDY in check.summary for check in folder.checks("overlap", "benchmark"))


@pytest.mark.parametrize(("official", "outcome"), [(SIBLING, "pass"), ({"question": KILN}, "fail")])
def test_it_is_not_offered_once_the_split_is_there(folder, capsys, tmp_path, official, outcome):
    provenance.sync_registry("gsm8k:train", from_path=write_jsonl(tmp_path / "train.jsonl", [official]))
    lines, verdict = told(folder, capsys, [SIBLING])
    assert folder.report.outcome == outcome
    assert "gsm8k:train" not in " ".join([verdict, *lines])
