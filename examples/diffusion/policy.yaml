version: 1
benchmarks: [../auditor/house-exam.jsonl]
base_model: {repo: example-org/tiny-chat, revision: 9d27c40e6b1f83a5d7e2049c6f3b18a0e5d74c92}
required_files: [model/, model/train_state.json]
required_evidence: [log]
