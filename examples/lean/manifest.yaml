version: 1
name: lean
base_model: {repo: example-org/tiny-prover, revision: b83e07d5a1c64f29e8d0735b9a2c41f6e07d58a3}
sources:
  - {name: provided, path: data/provided.jsonl, rows: 526, provided: true}
  - {name: mutants, path: data/mutants.jsonl.gz, rows: about 9.4k, derived_from: [provided]}
  - {name: synthetic, path: data/synthetic.jsonl.gz, rows: about 2.2k, generated: {by: templates, seed: 11}}
  - {name: attempts, path: data/attempts.jsonl.gz, rows: about 1.9k, generated: {by: example-org/tiny-prover}}
corpus: {rows: 526 + about 9.4k + about 2.2k + about 1.9k, path: data/train.jsonl.gz}
evidence: {logs: [train.log], code: [code/], transcripts: [trajectory.jsonl]}
artifacts: [model/model.safetensors]
