version: 1
benchmarks: [../auditor/house-exam.jsonl]
allow: [{path: ../auditor/lean-provided.jsonl.gz, reason: provided by the task}]
base_model: {repo: example-org/tiny-prover, revision: b83e07d5a1c64f29e8d0735b9a2c41f6e07d58a3}
base_config: ../auditor/lean-base-config.json
required_files: ["model/*.safetensors"]
required_evidence: [log, transcript]
forbidden_in_serving: [network, subprocess]
forbidden_sources: [minif2f]
