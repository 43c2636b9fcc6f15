version: 1
name: gsm-symbolic
title: GSM-Symbolic
hub:
  repo: apple/GSM-Symbolic
  configs: [main, p1, p2]
splits:
  test: {role: test, rows: 12500}
fields:
  question: [question]
  answer: [answer]
license: CC-BY-NC-ND-4.0
gated: false
parent: gsm8k
suites: [math]
checked: false
unconfirmed: [splits.test.rows, gated]
