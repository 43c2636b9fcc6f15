version: 1
name: stored
sources:
  - {name: notes, path: rows.jsonl, rows: 2, generated: a-model}
