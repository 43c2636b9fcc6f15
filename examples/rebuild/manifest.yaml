version: 1
name: household-help
sources:
  - name: forum
    path: data/forum.jsonl
    generated: {by: example-org/tiny-chat}
    license: CC0-1.0
    where: score >= 6
    columns: {prompt: question, response: answer}
    rows: 8
  - name: glossary
    path: data/glossary.csv
    provided: true
    sample: {rows: 3, seed: 7}
    columns: {prompt: "In woodwork, what is a {term}?", response: meaning}
    rows: 3
corpus:
  rows: 8
  steps:
    - dedupe: exact
    - decontaminate: [data/exam.jsonl]
    - holdout: {fraction: 10%, seed: 1}
    - shuffle: {seed: 1}
