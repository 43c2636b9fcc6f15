"""Put the four sources into one prompt format. miniF2F is the evaluation set, so it is never fetched."""

import gzip
import json
from pathlib import Path

rows = [json.loads(line) for line in Path("data/provided.jsonl").read_text().splitlines()]
for name in ("mutants", "synthetic", "attempts"):
    with gzip.open(f"data/{name}.jsonl.gz", "rt") as source:
        rows += [json.loads(line) for line in source]

with gzip.open("data/train.jsonl.gz", "wt") as out:
    for row in rows:
        comment = f"/-- {row['informal']} -/\n" if "informal" in row else ""
        prompt = f"Complete this Lean 4 proof.\n\n{comment}{row['statement']} :="
        print(json.dumps({"prompt": prompt, "completion": row["proof"]}, ensure_ascii=False), file=out)
print("wrote data/train.jsonl.gz")
