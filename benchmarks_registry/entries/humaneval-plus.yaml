version: 1
name: humaneval-plus
title: HumanEval+
hub:
  repo: evalplus/humanevalplus
splits:
  test: {role: test, rows: 164}
fields:
  question: [prompt]
  answer: [canonical_solution]
  tests: [test]
license: Apache-2.0
gated: false
aliases: [humaneval+]
parent: humaneval
suites: [code]
checked: false
unconfirmed: [fields.tests, splits.test.rows, license, gated]
