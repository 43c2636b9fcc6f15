version: 1
name: svgenius
title: SVGenius
hub:
  repo: xiaoooobai/SVGenius
splits:
  test: {role: test, files: ['**']}
fields:
  question: [question, bug_svg, origin_svg, description]
  answer: [answer, ground_truth, opti_svg, code]
license: Apache-2.0 (repository)
gated: false
mirrors:
  - {repo: github.com/ZJU-REAL/SVGenius}
suites: [svg]
checked: true
unconfirmed: [splits.test, splits.test.files, fields.question, fields.answer, gated]
note: Each task has its own fields. The Hub's splits are unknown, so every data file is read as test data.
