version: 1
name: proofnet
title: ProofNet
hub:
  repo: hoskinson-center/proofnet
splits:
  test: {role: test, rows: 186}
  valid: {role: dev, rows: 185}
fields:
  question: [formal_statement, nl_statement, informal_prefix]
license: MIT
gated: false
mirrors:
  - {repo: github.com/deepseek-ai/DeepSeek-Prover-V1.5, path: datasets/proofnet.jsonl}
suites: [math, formal]
checked: true
unconfirmed: [hub.configs, hub.repo, fields.question, license, gated]
note: The Hub copy may be in Lean 3.
