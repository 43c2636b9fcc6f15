version: 1
name: arc-easy
title: ARC-Easy
hub:
  repo: allenai/ai2_arc
  revision: 210d026faf9955653af8916fad021475a3f00453
  configs: [ARC-Easy]
  unrelated_configs: [ARC-Challenge]
splits:
  test: {role: test, rows: 2376}
  validation: {role: dev, rows: 570}
  train: {role: train, rows: 2251}
fields:
  question: [question]
  choices: [choices.text]
  answer: [answerKey]
license: CC-BY-SA-4.0
gated: false
aliases: [arc-e]
suites: [science]
checked: false
unconfirmed: [gated]
