version: 1
name: arc-challenge
title: ARC-Challenge
hub:
  repo: allenai/ai2_arc
  revision: 210d026faf9955653af8916fad021475a3f00453
  configs: [ARC-Challenge]
  unrelated_configs: [ARC-Easy]
splits:
  test: {role: test, rows: 1172}
  validation: {role: dev, rows: 299}
  train: {role: train, rows: 1119}
fields:
  question: [question]
  choices: [choices.text]
  answer: [answerKey]
license: CC-BY-SA-4.0
gated: false
aliases: [arc, arc-c]
suites: [science]
checked: true
unconfirmed: [gated]
note: Six train rows share a stem with the test split.
