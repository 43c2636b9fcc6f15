version: 1
name: commonsenseqa
title: CommonsenseQA
hub:
  repo: tau/commonsense_qa
  revision: 94630fe30dad47192a8546eb75f094926d47e155
splits:
  validation: {role: test, rows: 1221}
  test: {role: test, rows: 1140}
  train: {role: train, rows: 9741}
fields:
  question: [question]
  choices: [choices.text]
  answer: [answerKey]
license: MIT
gated: false
aliases: [csqa]
suites: [commonsense]
checked: false
unconfirmed: [gated]
note: The test split has no labels.
