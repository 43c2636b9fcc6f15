version: 1
name: mbpp-plus
title: MBPP+
hub:
  repo: evalplus/mbppplus
splits:
  test: {role: test, rows: 378}
fields:
  question: [prompt]
  answer: [code]
  tests: [test_list, test]
license: Apache-2.0
gated: false
aliases: [mbpp+]
parent: mbpp
suites: [code]
checked: false
unconfirmed: [fields.tests, splits.test.rows, license, gated]
