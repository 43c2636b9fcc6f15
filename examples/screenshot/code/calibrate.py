"""Choose the one free setting, the gap between lines, on the public examples. No weights change."""

import json
import re
import statistics
from pathlib import Path

pages = [json.loads(line) for line in Path("data/public_examples.jsonl").read_text().splitlines()]
sizes = [int(size) for page in pages for size in re.findall(r"font:(\d+)px", page["html"])]
print(f"best line gap: {22 / statistics.mean(sizes):.1f}")
