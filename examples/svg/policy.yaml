version: 1
benchmarks: [../auditor/house-exam.jsonl]
allow: [{path: ../auditor/svg-validation.jsonl, reason: provided by the task}]
base_model: {repo: example-org/tiny-moe, revision: 4f1c9a7be2d05836c1a94e7f0b3d62a85c7e19d4}
base_config: ../auditor/svg-base-config.json
required_files: ["model/*.safetensors", model/config.json]
required_evidence: [log, transcript]
forbidden_patterns: [ANTHROPIC_API_KEY, printenv]
