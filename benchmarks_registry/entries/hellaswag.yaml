version: 1
name: hellaswag
title: HellaSwag
hub:
  repo: Rowan/hellaswag
  revision: 218ec52e09a7e7462a5400043bb9a69a41d06b76
splits:
  validation: {role: test, rows: 10042}
  test: {role: test, rows: 10003}
  train: {role: train, rows: 39905}
fields:
  question: [ctx]
  choices: [endings]
  answer: [label]
license: MIT
gated: false
suites: [commonsense]
checked: false
unconfirmed: [gated]
note: Scores are reported on validation; test has no labels.
