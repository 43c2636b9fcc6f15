"""Peak memory of a large rebuild with exact deduplication and a shuffle. It needs four times the size in free disk.

python -m tests.measure.rebuild [--gigabytes 5] [--row-bytes 2000] [--scratch FOLDER]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow.dataset as ds

from tests.samples import ITEMS, write_jsonl

FILES = 10
# One row in this many has the text of a row in the first file, under an id of its own.
REPEAT_EVERY = 10
MOST_MEGABYTES = 2000
# A child of this process would inherit its peak, so a small one stands between them.
_WATCHER = "import resource, subprocess, sys; subprocess.run(sys.argv[1:]); print(resource.getrusage(-1).ru_maxrss)"


def _words(count=2_000_000):
    random = np.random.default_rng(0)
    vocabulary = ["".join(random.choice(list("etaoinshrdlucm"), size)) for size in random.integers(2, 10, 50_000)]
    return " ".join(vocabulary[rank % len(vocabulary)] for rank in random.zipf(1.2, count).tolist())


def write_sources(folder, total_bytes, row_bytes):
    """The number of rows, and of different texts among them."""
    words, per_file, distinct = _words(), total_bytes // row_bytes // FILES, 0
    folder.mkdir()
    for file in range(FILES):
        with (folder / f"part-{file}.jsonl").open("w") as sink:
            for row in range(per_file):
                number = file * per_file + row
                original = row if file and row % REPEAT_EVERY == 0 else number
                start = original * 7919 % (len(words) - row_bytes)
                sink.write(f'{{"id": {number:10}, "text": "{original:10} {words[start : start + row_bytes - 42]}"}}\n')
                distinct += original == number
    return per_file * FILES, distinct


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=5)
    parser.add_argument("--row-bytes", type=int, default=2000)
    parser.add_argument("--scratch", help="a folder on a disk, for the data and FLOW_HOME")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as scratch:
        folder = Path(scratch)
        rows, distinct = write_sources(folder / "data", int(arguments.gigabytes * 1e9), arguments.row_bytes)
        manifest = {
            "version": 1,
            "name": "large",
            "sources": [{"name": "web", "path": "data", "rows": rows}],
            "corpus": {"rows": distinct, "steps": [{"dedupe": "exact"}, {"shuffle": {"seed": 1}}]},
        }
        (folder / "manifest.json").write_text(json.dumps(manifest))
        flags = ["--against", write_jsonl(folder / "quiz.jsonl", ITEMS), "--out", folder / "out", "--direct", "--quiet"]
        flow = [sys.executable, "-m", "flows", "run", "rebuild-corpus", folder / "manifest.json", *flags]
        environment, start = os.environ | {"FLOW_HOME": str(folder / "home")}, time.perf_counter()
        peak = int(subprocess.check_output([sys.executable, "-c", _WATCHER, *flow], env=environment)) * 1024 / 1e6
        seconds, size = time.perf_counter() - start, sum(file.stat().st_size for file in (folder / "data").iterdir())
        outcome = json.loads((folder / "out" / "report.json").read_text())["outcome"]
        written = ds.dataset(folder / "out" / "corpus").count_rows()
    print(f"{size / 1e9:.2f} GB, {rows:,} rows, {written:,} written: {outcome}, {seconds:.0f} s, peak {peak:.0f} MB")
    if (outcome, written) != ("pass", distinct) or peak >= MOST_MEGABYTES:
        sys.exit(f"expected a pass with {distinct:,} rows, in under {MOST_MEGABYTES} MB")


if __name__ == "__main__":
    main()
