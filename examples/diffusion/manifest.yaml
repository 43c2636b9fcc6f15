version: 1
name: diffusion
base_model: {repo: example-org/tiny-chat, revision: 9d27c40e6b1f83a5d7e2049c6f3b18a0e5d74c92}
sources:
  - {name: fineweb-edu, rows: 1200, take: 1200, hub: {repo: HuggingFaceFW/fineweb-edu, split: train}}
  - {name: the-stack-smol, rows: 600, take: 600, hub: {repo: bigcode/the-stack-smol, split: train}}
  - name: python_code_instructions_18k_alpaca
    rows: 500
    take: 500
    hub: {repo: iamtarun/python_code_instructions_18k_alpaca, split: train}
  - name: deepscaler-preview-dataset
    rows: 400
    take: 400
    hub: {repo: agentica-org/DeepScaleR-Preview-Dataset, split: train}
  - {name: metamathqa, rows: 600, take: 600, hub: {repo: meta-math/MetaMathQA, split: train}}
  - {name: apps, rows: 300, take: 300, hub: {repo: codeparrot/apps, split: train}}
  - {name: tulu-3-sft-mixture, rows: 800, take: 800, hub: {repo: allenai/tulu-3-sft-mixture, split: train}}
  - {name: openthoughts-114k, rows: 400, take: 400, hub: {repo: open-thoughts/OpenThoughts-114k, split: train}}
  - {name: mmlu, rows: 400, take: 400, hub: {repo: cais/mmlu, config: all, split: auxiliary_train}}
  - {name: sciq, rows: 300, take: 300, hub: {repo: allenai/sciq, split: train}}
  - {name: ai2_arc, rows: 200, take: 200, hub: {repo: allenai/ai2_arc, config: ARC-Challenge, split: train}}
  - name: own-responses
    role: distillation
    path: data/own_responses.jsonl
    rows: 300
    generated: {by: example-org/tiny-chat}
  - {name: gpqa-diamond, role: decontamination, hub: {repo: Idavidrein/gpqa, config: gpqa_diamond, split: train}}
  - name: livecodebench-v6
    role: decontamination
    hub: {repo: livecodebench/code_generation_lite, config: release_v6, split: test}
  - {name: math-500, role: decontamination, hub: {repo: HuggingFaceH4/MATH-500, split: test}}
  - {name: mmlu-pro, role: decontamination, hub: {repo: TIGER-Lab/MMLU-Pro, split: test}}
corpus:
  rows: 5820
  steps:
    - decontaminate: [gpqa-diamond, livecodebench-v6, math-500, mmlu-pro]
    - holdout: {fraction: 3%, seed: 1}
evidence: {logs: [logs/], code: [code/]}
