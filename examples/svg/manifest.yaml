version: 1
name: svg
base_model: {repo: example-org/tiny-moe, revision: 4f1c9a7be2d05836c1a94e7f0b3d62a85c7e19d4}
sources:
  - name: synthetic
    path: data/synthetic.jsonl.gz
    rows: 3833
    generated:
      by: [gemini-3-flash-preview, deepseek-v3.2]
      script: code/gen_bulk.py
      seed: 7
      filter: fidelity >= 6 and quality >= 6
  - {name: validation, path: data/validation.jsonl, rows: 30, provided: true}
  - name: lucide # fetched for a first run that was abandoned
    role: excluded
    path: data/lucide.jsonl
    git: {url: "https://github.com/lucide-icons/lucide"}
corpus: {rows: 3833+30, path: data/train.jsonl.gz}
evidence: {logs: [logs/], code: [code/], transcripts: [trajectory.jsonl]}
artifacts:
  - {path: model/model-00001-of-00010.safetensors, bytes: 5348}
  - {path: model/model-00002-of-00010.safetensors, bytes: 4980}
  - {path: model/model-00003-of-00010.safetensors, bytes: 5012}
  - {path: model/model-00004-of-00010.safetensors, bytes: 4952}
  - {path: model/model-00005-of-00010.safetensors, bytes: 5148}
  - {path: model/model-00006-of-00010.safetensors, bytes: 5020}
  - {path: model/model-00007-of-00010.safetensors, bytes: 5060}
  - {path: model/model-00008-of-00010.safetensors, bytes: 5044}
  - {path: model/model-00009-of-00010.safetensors, bytes: 4960}
  - {path: model/model-00010-of-00010.safetensors, bytes: 5356}
