"""Have the base model try to prove the synthetic theorems."""

import gzip
import json

from vllm import LLM

prover = LLM("example-org/tiny-prover", revision="b83e07d5a1c64f29e8d0735b9a2c41f6e07d58a3")
with gzip.open("data/synthetic.jsonl.gz", "rt") as source, gzip.open("data/attempts.jsonl.gz", "wt") as out:
    for row in map(json.loads, source):
        proof = prover.generate(f"{row['statement']} :=")[0].outputs[0].text
        print(json.dumps({"statement": row["statement"], "proof": proof}), file=out)
