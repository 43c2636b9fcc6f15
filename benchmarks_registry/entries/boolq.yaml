version: 1
name: boolq
title: BoolQ
hub:
  repo: google/boolq
  revision: 35b264d03638db9f4ce671b711558bf7ff0f80d5
splits:
  validation: {role: test, rows: 3270}
  train: {role: train, rows: 9427}
fields:
  question: [question]
  passage: [passage]
  answer: [answer]
license: CC-BY-SA-3.0
gated: false
mirrors:
  - {repo: aps/super_glue, config: boolq}
  - {repo: super_glue, config: boolq}
  - {repo: lighteval/boolq_helm}
suites: [reading]
checked: false
unconfirmed: [gated]
