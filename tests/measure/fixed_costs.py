"""What a run costs whatever its bytes: the start, the first compile, each file and each hit.

python -m tests.measure.fixed_costs CORPUS_FOLDER [start] [prefect] [install] [files] [hits] [spread]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

from flows.server import LocalServer
from tests.measure.disguises import whole
from tests.measure.real_items import items_of
from tests.measure.speed import NAMES, command, in_turn, write_jsonl

FILES, FILE_CHARACTERS, ROWS_WITH_HITS = 50_000, 1000, (1_000_000, 3_000_000)
FILES_OF_HITS = ((600, 5000), (10_000, 1))
EMPTY_FLOW = "import flows.prefect_setup; from prefect import flow; flow(name='empty')(lambda: None)()"


def python_seconds(program, **variables):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", program], env=os.environ | variables, capture_output=True, check=True)
    return time.perf_counter() - start


def scan_seconds(path, *mode):
    return command(path, mode=mode)[0]


def one_row(folder):
    return write_jsonl(folder / "one.jsonl", [{"text": "One row."}])[0]


def leaks():
    return [whole(item)[:2000] for name in NAMES for item in items_of(name)]


def start(folder, _):
    imports = partial(python_seconds, "import numba, pyarrow, pydantic")
    baseline, seconds = in_turn(imports, partial(scan_seconds, one_row(folder), "--direct"), rounds=9)
    print(f"one row, --direct: {seconds:.2f} s, {seconds / baseline:.1f} times the three imports ({baseline:.2f} s)")


def prefect(folder, _):
    home = {"PREFECT_HOME": str(folder / "prefect"), "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "120"}
    timers = partial(python_seconds, EMPTY_FLOW, **home), partial(scan_seconds, one_row(folder))
    print("on a temporary server: an empty flow {:.1f} s, one row {:.1f} s".format(*in_turn(*timers, rounds=3)))
    with patch.dict(os.environ), closing(LocalServer(temporary=False)) as server:
        server.wait()
        print("on a running server: an empty flow {:.1f} s, one row {:.1f} s".format(*in_turn(*timers, rounds=3)))


def install(folder, _):
    """With nothing compiled or indexed, on rows that reach every stage of the search."""
    rows, _ = write_jsonl(folder / "few.jsonl", [{"text": text} for text in leaks()[:50]])
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / "kernels"), FLOW_HOME=str(folder / "new")):
        print(f"the first scan after an install: {scan_seconds(rows, '--direct'):.0f} s")
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / "kernels"), FLOW_HOME=str(folder / "newer")):
        print(f"of which not compiling, but for the most part indexing: {scan_seconds(rows, '--direct'):.0f} s")


def files(folder, corpus):
    texts = (json.loads(line)["text"] for file in sorted(corpus.glob("*.jsonl")) for line in file.open())
    pieces = (text[at : at + FILE_CHARACTERS] for text in texts for at in range(0, len(text), FILE_CHARACTERS))
    for number, (piece, suffix) in enumerate(islice(zip(pieces, cycle(["txt", "jsonl", "md", "json"])), FILES)):
        (path := folder / "small" / str(number // 500) / f"{number}.{suffix}").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"text": piece}) + "\n" if suffix.startswith("json") else piece)
    command(folder / "small" / "0")
    for title, mode in (("threads", ["--direct"]), ("Dask", ["--direct", "--dask", "local"])):
        (seconds, peak), fixed = command(folder / "small", mode=mode), scan_seconds(one_row(folder), *mode)
        each = 1000 * (seconds - fixed) / FILES
        print(
            f"{FILES:,} small files on {title}: {seconds:.1f} s, {each:.2f} ms each beyond one row, peak {peak:.0f} MB"
        )


def hits(folder, _):
    for count in ROWS_WITH_HITS:
        rows = ({"id": f"r{number}", "text": text} for number, text in enumerate(islice(cycle(leaks()), count)))
        path, size = write_jsonl(folder / "leaks.jsonl", rows)
        seconds, peak = command(path)
        print(f"{count:,} rows that are hits: {seconds:.0f} s, {size / 1e6 / seconds:.0f} MB/s, peak {peak:.0f} MB")


def spread(folder, _):
    for count, rows in FILES_OF_HITS:
        texts, home = cycle(leaks()), folder / f"{count}-files"
        home.mkdir()
        for number in range(count):
            write_jsonl(home / f"{number}.jsonl", ({"text": text} for text in islice(texts, rows)))
        seconds, peak = command(home)
        print(f"{count:,} files in which each of {rows:,} rows is a hit: {seconds:.0f} s, peak {peak:.0f} MB")


def main():
    parts = {part.__name__: part for part in (start, prefect, install, files, hits, spread)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of JSON Lines files with a `text` field")
    parser.add_argument("parts", nargs="*", help="those to measure (default: all)")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FLOW_HOME"] = str(Path(scratch) / "home")
        command(one_row(Path(scratch)))
        for name in arguments.parts or parts:
            parts[name](Path(scratch), arguments.corpus)


if __name__ == "__main__":
    main()
