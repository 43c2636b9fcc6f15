import gc
import tempfile

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import provenance
from provenance.checks import severity
from provenance.core import spill
from provenance.core.errors import UnavailableError
from tests.mock_hub import jsonl
from tests.submissions import EXAM, ROWS


@pytest.fixture
def run(write, tmp_path, monkeypatch):
    two_items = {"a": EXAM[0]["question"], "b": EXAM[1]["question"]}
    for name in ("data/b.jsonl", "data/a.jsonl", "more/c.jsonl"):
        write(name, jsonl([*EXAM, *ROWS, *[two_items] * 9] * 2 + [{"name": name}]))
    write("data/lines.txt", "\n".join(row["question"].replace(" ", "\n") for row in EXAM))
    against = [write("exam.jsonl", jsonl(EXAM)), write("again.jsonl", jsonl(EXAM[:4]))]

    def run(command, name):
        monkeypatch.setenv("FLOW_HOME", str(tmp_path / f"home-{name}"))
        reports = [command([tmp_path / "more", tmp_path / "data"], against=against, out=tmp_path / name) for _ in "12"]
        return [each.model_dump(exclude={"run"}) for each in reports], pq.read_table(tmp_path / name / "hits.parquet")

    return run


@pytest.mark.parametrize("command", [provenance.scan, provenance.decontaminate])
def test_hits_on_disk_and_in_slices_give_the_same_report(run, monkeypatch, command):
    in_memory = run(command, "memory")
    spilled, on_disk = [], spill._on_disk
    monkeypatch.setattr(spill, "HELD_BYTES", 2000)
    monkeypatch.setattr(spill, "SHELF_BYTES", 100_000)
    monkeypatch.setattr(spill, "SLICE_ROWS", 7)
    monkeypatch.setattr(spill, "_on_disk", lambda *arguments: spilled.append(1) or on_disk(*arguments))
    assert run(command, "disk") == in_memory
    assert spilled and in_memory[1].num_rows > 300


def test_the_hits_of_many_files_leave_memory_and_share_open_files(monkeypatch):
    monkeypatch.setattr(spill, "HELD_BYTES", 200_000)
    monkeypatch.setattr(spill, "SHELF_BYTES", 2_000_000)
    sizes = [0, 1, 10_000, 30_000, 0] * 40 + [300_000, 5, 0]

    def tables():
        for number, size in enumerate(sizes):
            yield spill.joined([pa.table({"row": pa.array(range(number, number + size), pa.int64())})], None)

    gc.collect()
    memory, descriptors = pa.total_allocated_bytes(), psutil.Process().num_fds()
    kept = list(spill.shelved(tables()))
    assert pa.total_allocated_bytes() - memory < 200_000
    assert psutil.Process().num_fds() - descriptors <= 10
    assert kept == list(tables())


def test_many_files_with_a_hit_each_keep_their_own(write, tmp_path):
    for number in range(100):
        write(f"data/{number:03}.jsonl", jsonl([ROWS[0]] * (number % 3) + [EXAM[number % len(EXAM)]]))
    provenance.scan(tmp_path / "data", against=write("exam.jsonl", jsonl(EXAM)), out=tmp_path / "out")
    hits = pq.read_table(tmp_path / "out" / "hits.parquet").to_pylist()
    found = [(hit["file"][-9:], hit["row"]) for hit in hits if hit["match"] == "copy"]
    assert found == [(f"{number:03}.jsonl", number % 3) for number in range(100)]


def test_with_no_room_for_them_nothing_passes(write, monkeypatch, tmp_path):
    monkeypatch.setattr(spill, "HELD_BYTES", 0)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    exam = write("exam.jsonl", jsonl(EXAM))
    report = provenance.scan(write("data.jsonl", jsonl(EXAM)), against=exam)
    assert report.outcome == "inconclusive" and "set TMPDIR" in report.inputs[0].problem


def test_room_that_runs_out_after_the_search_ends_the_run_with_the_remedy(write, monkeypatch, tmp_path):
    def with_no_room(*arguments):
        monkeypatch.setattr(spill, "HELD_BYTES", 0)
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
        return spill.joined(*arguments)

    monkeypatch.setattr(severity, "joined", with_no_room)
    with pytest.raises(UnavailableError, match="set TMPDIR"):
        provenance.scan(write("data.jsonl", jsonl(EXAM)), against=write("exam.jsonl", jsonl(EXAM)))
