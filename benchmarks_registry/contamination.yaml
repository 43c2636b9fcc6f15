# Training sets that are documented to overlap with a benchmark, or to be made from one.
# `names` match the whole last part of a reference, and `files` the end of its path.
version: 1
training_sets:
  - title: PRM800K train
    repos: [openai/prm800k, github.com/openai/prm800k]
    names: [prm800k]
    benchmarks: [hendrycks-math]
    relation: overlap
    detail: It includes 4,500 of the 5,000 MATH test problems; the other 500 are MATH-500.
    source: README of openai/prm800k
  - title: SimpleRL MATH level 3-5
    repos: [github.com/hkust-nlp/simpleRL-reason]
    names: [simplerl-reason, simplerl-math]
    benchmarks: [hendrycks-math]
    relation: overlap
    detail: 2,936 of its 8,523 prompts are MATH test problems; none is in MATH-500.
    source: exact matches in hkust-nlp/simpleRL-reason@df83f14b2756
  - title: MetaMathQA
    repos: [meta-math/MetaMathQA]
    names: [metamathqa]
    benchmarks: [gsm8k, hendrycks-math]
    relation: derived
    detail: It rephrases and augments the train splits of GSM8K and MATH.
    source: Yu et al. 2023
  - title: MMLU auxiliary_train
    repos: [cais/mmlu]
    names: [mmlu, hendrycks_test]
    part: auxiliary_train
    benchmarks: [arc-challenge, arc-easy, openbookqa, race]
    relation: derived
    detail: It is made from ARC, MCTest, OpenBookQA and RACE; whether it includes their test splits is not confirmed.
    source: the MMLU dataset card
  - title: LLM-Adapters math_data.json
    files: [ft-training_set/math_data.json]
    benchmarks: [gsm8k]
    relation: overlap
    detail: It holds 1,055 of the 1,319 GSM8K test questions.
    source: exact matches in AGI-Edgerunners/LLM-Adapters@816657208af4
  - title: LLM-Adapters math_10k.json
    files: [math_10k.json]
    benchmarks: [AddSub, MultiArith, SingleEq]
    relation: overlap
    detail: It is built from MAWPS, which contains AddSub, MultiArith and SingleEq.
    source: README of AGI-Edgerunners/LLM-Adapters@816657208af4
  - title: TruthfulQA judge data
    files: [finetune_truth.jsonl, finetune_truth.jsonl.gz]
    benchmarks: [truthfulqa]
    relation: overlap
    detail: It quotes 816 of the 817 TruthfulQA questions.
    source: exact matches in finetune_truth.jsonl
  - title: RLVR-GSM-MATH-IF-Mixed-Constraints
    repos: [allenai/RLVR-GSM-MATH-IF-Mixed-Constraints]
    benchmarks: [gsm8k, hendrycks-math, ifeval]
    relation: derived
    detail: It holds the train splits of GSM8K and MATH, and prompts with IFEval's constraint types.
    source: its dataset card
  - title: MATH train
    repos: [EleutherAI/hendrycks_math, DigitalLearningGmbH/MATH-lighteval]
    names: [hendrycks_math, competition_math]
    benchmarks: [hendrycks-math]
    relation: rephrased
    detail: It has rephrasings of 79 MATH test problems (1.6%), and one exact copy.
    source: &decontaminator LLM Decontaminator (Yang et al. 2023), as judged by a language model
  - title: MathInstruct
    names: [mathinstruct]
    benchmarks: [hendrycks-math]
    relation: rephrased
    detail: Before 30 September 2023 it had rephrasings of 769 MATH test problems (15%).
    source: *decontaminator
  - title: Code Alpaca 20k
    names: [codealpaca, codealpaca-20k]
    benchmarks: [humaneval]
    relation: rephrased
    detail: It has rephrasings of 21 HumanEval problems (12.8%).
    source: *decontaminator
  - title: Evol-Instruct-Code
    names: [evol-instruct-code, evol-instruct-code-80k, evol-instruct-code-80k-v1]
    benchmarks: [humaneval]
    relation: rephrased
    detail: It has rephrasings of 13 HumanEval problems (7.9%).
    source: *decontaminator
  - title: CodeExercise-Python
    names: [codeexercise-python, codeexercise-python-27k]
    benchmarks: [humaneval]
    relation: rephrased
    detail: It has rephrasings of 26 HumanEval problems (15.9%).
    source: *decontaminator
  - title: The Stack
    names: [the-stack]
    benchmarks: [humaneval]
    relation: rephrased
    detail: A 4 GB subset has rephrasings of 31 HumanEval problems (18.9%).
    source: *decontaminator
  - title: StarCoder-Data
    names: [starcoder-data]
    benchmarks: [humaneval]
    relation: rephrased
    detail: A 2.4 GB subset has rephrasings of 26 HumanEval problems (15.9%).
    source: *decontaminator
  - title: RedPajama-Data-1T
    names: [redpajama-data-1t]
    benchmarks: [humaneval]
    relation: rephrased
    detail: A 16 GB subset has rephrasings of 14 HumanEval problems (8.5%).
    source: *decontaminator
  - title: Rosetta Code
    names: [rosetta-code]
    benchmarks: [humaneval]
    relation: rephrased
    detail: It has rephrasings of 4 HumanEval problems (2.4%).
    source: *decontaminator
  - title: FLAN CoT
    names: [flan-cot]
    benchmarks: [mmlu]
    relation: rephrased
    detail: It has rephrasings of 76 MMLU questions (0.5%).
    source: *decontaminator
  - title: WizardLM-Evol-Instruct
    names: [wizardlm-evol-instruct, wizardlm-evol-instruct-70k, wizardlm-evol-instruct-v2-196k]
    benchmarks: [mmlu]
    relation: rephrased
    detail: It has rephrasings of 75 MMLU questions (0.5%).
    source: *decontaminator
  - title: Evol CodeAlpaca
    names: [evol-codealpaca, evol-codealpaca-v1]
    benchmarks: [humaneval]
    relation: overlap
    detail: Tulu 3 uses a copy cleaned of HumanEval, ai2-adapt-dev/evol_codealpaca_heval_decontaminated.
    source: allenai/open-instruct@e6c3044aa620
  - title: NuminaMath-TIR
    names: [numinamath-tir]
    benchmarks: [hendrycks-math]
    relation: overlap
    detail: Tulu 3 uses a copy cleaned of MATH test problems, ai2-adapt-dev/numinamath_tir_math_decontaminated.
    source: allenai/open-instruct@e6c3044aa620
