version: 1
name: cmmlu
title: CMMLU
hub:
  repo: haonan-li/cmmlu
  configs: ['*']
splits:
  test: {role: test, rows: 11582}
  dev: {role: dev, rows: 335}
fields:
  question: [Question]
  choices: [A, B, C, D]
  answer: [Answer]
license: CC-BY-NC-SA-4.0
gated: false
mirrors:
  - {repo: lmlmcat/cmmlu}
suites: [knowledge, multilingual]
checked: false
unconfirmed: [gated, mirrors.0]
note: The Hub copy may be a ZIP archive; if so, unpack it and import the folder.
