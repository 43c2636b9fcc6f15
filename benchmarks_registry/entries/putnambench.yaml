version: 1
name: putnambench
title: PutnamBench
hub:
  repo: amitayusht/PutnamBench
splits:
  test: {role: test, rows: 673, files: ['**']}
fields:
  id: [problem_name]
  question: [informal_statement, lean4_statement]
  answer: [informal_solution]
license: Apache-2.0 (Lean 4, Isabelle); MIT (Coq); informal text by permission of the MAA
gated: false
mirrors:
  - {repo: github.com/trishullab/PutnamBench}
suites: [math, formal]
checked: false
unconfirmed: [hub.repo, splits.test, splits.test.files, fields.question, gated]
note: It has no splits and grows each year. The count is of informal statements.
