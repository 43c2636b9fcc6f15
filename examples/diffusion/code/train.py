"""Teach the base model to fill in masked tokens."""

import json
from pathlib import Path

import torch
from datasets import load_from_disk
from transformers import AutoModelForCausalLM, AutoTokenizer

BASE = "example-org/tiny-chat"
REVISION = "9d27c40e6b1f83a5d7e2049c6f3b18a0e5d74c92"

tokenizer = AutoTokenizer.from_pretrained(BASE, revision=REVISION)
model = AutoModelForCausalLM.from_pretrained(BASE, revision=REVISION, is_causal=False)
mixture = load_from_disk("/scratch/mixture")
print(f"train={len(mixture['train'])} holdout={len(mixture['test'])}")

optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)
batches = list(mixture["train"].iter(batch_size=8))
for step, batch in enumerate(batches, 1):
    tokens = tokenizer(batch["text"], padding=True, truncation=True, return_tensors="pt").input_ids
    hidden = torch.rand(tokens.shape) < torch.rand(len(tokens), 1)
    logits = model(tokens.masked_fill(hidden, tokenizer.mask_token_id)).logits
    loss = torch.nn.functional.cross_entropy(logits[hidden], tokens[hidden])
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    if step % 28 == 0:
        print(f"step {step}/{len(batches)} loss {loss:.3f}")

model.save_pretrained("model")
Path("model/train_state.json").write_text(json.dumps({"step": len(batches)}))
print("saved to model/")
