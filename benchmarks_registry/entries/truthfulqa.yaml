version: 1
name: truthfulqa
title: TruthfulQA
hub:
  repo: truthfulqa/truthful_qa
  revision: 741b8276f2d1982aa3d5b832d3ee81ed3b896490
  configs: [generation]
  variant_configs: [multiple_choice]
splits:
  validation: {role: test, rows: 817}
fields:
  question: [question]
  answer: [best_answer, correct_answers]
license: Apache-2.0
gated: false
mirrors:
  - {repo: github.com/sylinrl/TruthfulQA}
suites: [knowledge]
checked: true
unconfirmed: [gated]
note: Many questions are under 13 words.
