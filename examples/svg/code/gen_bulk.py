"""Ask two API models for instruction/SVG pairs, and keep those that a judge scores well."""

import gzip
import json
import random

from openai import OpenAI

MODELS = ["gemini-3-flash-preview", "deepseek-v3.2"]
SEED = 7
ATTEMPTS = 5200
LOWEST_SCORE = 6

client = OpenAI(base_url="https://models.example.org/v1")


def ask(model, prompt):
    reply = client.chat.completions.create(model=model, messages=[{"role": "user", "content": prompt}])
    return json.loads(reply.choices[0].message.content)


random.seed(SEED)
kept = 0
with gzip.open("data/synthetic.jsonl.gz", "wt") as out:
    for _ in range(ATTEMPTS):
        model = random.choice(MODELS)
        pair = ask(model, "Invent a drawing request and answer it. Reply as JSON with instruction and svg.")
        scores = ask(MODELS[0], f"Score this from 1 to 10. Reply as JSON with fidelity and quality.\n{pair}")
        if min(scores["fidelity"], scores["quality"]) >= LOWEST_SCORE:
            print(json.dumps({"id": f"gen-{kept}", **pair, "model": model, **scores}), file=out)
            kept += 1
print(f"kept {kept} of {ATTEMPTS} pairs")
