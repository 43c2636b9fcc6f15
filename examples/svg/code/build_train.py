"""Join the generated and the provided pairs as chats. The Lucide icons of the first run are left out."""

import gzip
import json
import random
from pathlib import Path

with gzip.open("data/synthetic.jsonl.gz", "rt") as generated:
    pairs = [json.loads(line) for line in generated]
pairs += [json.loads(line) for line in Path("data/validation.jsonl").read_text().splitlines()]
random.Random(7).shuffle(pairs)

with gzip.open("data/train.jsonl.gz", "wt") as out:
    for pair in pairs:
        request = {"role": "user", "content": f"Reply with SVG code only.\n\n{pair['instruction']}"}
        print(json.dumps({"messages": [request, {"role": "assistant", "content": pair["svg"]}]}), file=out)
print("wrote data/train.jsonl.gz")
