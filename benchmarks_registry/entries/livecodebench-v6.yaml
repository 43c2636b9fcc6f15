version: 1
name: livecodebench-v6
title: LiveCodeBench v6
hub:
  repo: livecodebench/code_generation_lite
  configs: [release_v6]
splits:
  test: {role: test, rows: 1055, files: [test.jsonl, 'test[2-6].jsonl']}
fields:
  id: [question_id]
  question: [question_content]
gated: false
aliases: [livecodebench, lcb]
mirrors:
  - {repo: lighteval/code_generation_lite}
  - {repo: livecodebench/code_generation}
suites: [code]
checked: false
unconfirmed: [splits.test.files, gated, mirrors.1]
note: Releases are cumulative, and the download may be several GB. The test cases can be pickles and are never decoded.
