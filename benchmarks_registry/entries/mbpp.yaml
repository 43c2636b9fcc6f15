version: 1
name: mbpp
title: MBPP
hub:
  repo: google-research-datasets/mbpp
  revision: 4bb6404fdc6cacfda99d4ac4205087b89d32030c
  configs: [full]
  variant_configs: [sanitized]
splits:
  test: {role: test, rows: 500, ids: [11, 510]}
  validation: {role: dev, rows: 90, ids: [511, 600]}
  prompt: {role: dev, rows: 10, ids: [1, 10]}
  train: {role: train, rows: 374, ids: [601, 974]}
fields:
  id: [task_id]
  question: [text, prompt]
  answer: [code]
  tests: [test_list, challenge_test_list]
license: CC-BY-4.0
gated: false
mirrors:
  - {repo: Muennighoff/mbpp}
  - {repo: github.com/google-research/google-research, path: mbpp}
suites: [code]
checked: true
unconfirmed: [gated, mirrors.0]
