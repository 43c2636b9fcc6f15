version: 1
name: race
title: RACE
hub:
  repo: ehovy/race
  revision: 2fec9fd81f1dc971569a9b729c43f2f0e6436637
  configs: [all]
splits:
  test: {role: test, rows: 4934}
  validation: {role: dev, rows: 4887}
  train: {role: train, rows: 87866}
fields:
  question: [question]
  passage: [article]
  choices: [options]
  answer: [answer]
license: non-commercial research only
gated: false
mirrors:
  - {repo: EleutherAI/race}
suites: [reading]
checked: false
unconfirmed: [gated]
