version: 1
name: humaneval
title: HumanEval
hub:
  repo: openai/openai_humaneval
  revision: 7dce6050a7d6d172f3cc5c32aa97f52fa1a2e544
  configs: [openai_humaneval]
splits:
  test: {role: test, rows: 164}
fields:
  id: [task_id]
  question: [prompt]
  answer: [canonical_solution]
  tests: [test]
license: MIT
gated: false
aliases: [openai_humaneval]
mirrors:
  - {repo: github.com/openai/human-eval}
suites: [core, code]
checked: true
unconfirmed: [gated]
