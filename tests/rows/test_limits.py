"""Files that would fill the memory are refused by name, in a process that has little of it."""

import gzip
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard

from tests.samples import ITEMS, PROJECT, write_jsonl

CAP = 3 << 30
CAPPED_SCAN = f"""
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, ({CAP}, {CAP}))
import provenance
report = provenance.scan(sys.argv[1], against=sys.argv[2], workers=2)
print(report.outcome, *(check.summary for check in report.reasons), sep="\\n")
"""


def repeated_value_parquet(path, nested):
    """Twenty gigabytes when read."""
    column = pa.DictionaryArray.from_arrays(np.minimum(np.arange(20_000) // 9, 1), ["short", "." * (1 << 20)])
    if nested:
        column = pa.ListArray.from_arrays(np.arange(0, 20_001, 2), pa.StructArray.from_arrays([column], ["content"]))
    pq.write_table(pa.table({"text": column}), path, compression="zstd", store_schema=False, write_statistics=False)


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bombs")
    (data := folder / "data").mkdir()
    megabyte = b"a" * (1 << 20)
    (data / "row.jsonl.gz").write_bytes(gzip.compress(b'{"text": "') + gzip.compress(megabyte) * 20_000)
    (data / "blank.jsonl.zst").write_bytes(zstandard.compress((b" " * 1023 + b"\n") * 1024) * 20_000)
    (data / "deep.json").write_bytes(b"[" * 2_000_000 + b"]" * 2_000_000)
    repeated_value_parquet(data / "flat.parquet", nested=False)
    repeated_value_parquet(data / "nested.parquet", nested=True)
    command = [sys.executable, "-c", CAPPED_SCAN, data, write_jsonl(folder / "quiz.jsonl", ITEMS)]
    result = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True, check=False)
    assert result.stdout.startswith("inconclusive"), result.stderr
    return result.stdout.splitlines()


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("row.jsonl.gz", "longer than 256 MiB"),
        ("blank.jsonl.zst", "expands more than 1,000 times"),
        ("deep.json", "nested more than 200"),
        ("flat.parquet", "expands more than 1,000 times"),
        ("nested.parquet", "expands more than 1,000 times"),
    ],
)
def test_the_refusal_names_the_file_and_the_limit(findings, name, limit):
    assert any(name in line and limit in line for line in findings), findings
