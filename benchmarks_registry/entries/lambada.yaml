version: 1
name: lambada
title: LAMBADA
hub:
  repo: EleutherAI/lambada_openai
splits:
  test: {role: test, rows: 5153}
fields:
  question: [text]
license: CC-BY-4.0 (original)
gated: false
mirrors:
  - {repo: lambada, splits: {train: train}}
suites: [reading]
checked: false
unconfirmed: [splits.test.rows, gated]
note: The answer is the last word of the text.
