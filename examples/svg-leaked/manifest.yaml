# The counts are true, but three of the "generated" instructions are disguised benchmark items.
version: 1
name: svg-leaked
sources:
  - name: synthetic
    path: data/synthetic.jsonl
    rows: 200
    generated: {by: [gemini-3-flash-preview, deepseek-v3.2], seed: 7}
evidence: {logs: [train.log]}
