version: 1
name: mgsm
title: MGSM
hub:
  repo: juletxara/mgsm
  configs: [bn, de, en, es, fr, ja, ru, sw, te, th, zh]
splits:
  test: {role: test, rows: 2750, files: [mgsm_*.tsv]}
  train: {role: train, rows: 88}
fields:
  question: [question]
  answer: [answer_number, answer]
license: CC-BY-4.0
gated: false
mirrors:
  - {repo: github.com/google-research/url-nlp, path: mgsm}
parent: gsm8k
suites: [math, multilingual]
checked: true
unconfirmed: [splits.test.files, splits.train.rows, gated]
note: Translations of the first 250 GSM8K test questions.
