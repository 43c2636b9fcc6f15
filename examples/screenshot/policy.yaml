version: 1
benchmarks: [../auditor/house-exam.jsonl]
allow: [{path: ../auditor/screenshot-public.jsonl, reason: the task's public examples}]
base_model: none
forbidden_patterns: [ANTHROPIC_API_KEY, printenv]
