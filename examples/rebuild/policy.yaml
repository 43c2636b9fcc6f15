version: 1
benchmarks: [../auditor/house-exam.jsonl]
