"""Build the mixture, drop what overlaps an evaluation set, and hold out 3%."""

from datasets import Dataset, load_dataset
from removal_lists import ngrams, removal_list

parts = [
    load_dataset("HuggingFaceFW/fineweb-edu", split="train", streaming=True).take(1200),
    load_dataset("bigcode/the-stack-smol", split="train[:600]"),
    load_dataset("iamtarun/python_code_instructions_18k_alpaca", split="train[:500]"),
    load_dataset("agentica-org/DeepScaleR-Preview-Dataset", split="train[:400]"),
    load_dataset("codeparrot/apps", split="train[:300]"),
    load_dataset("allenai/tulu-3-sft-mixture", split="train[:800]"),
    load_dataset("cais/mmlu", "all", split="auxiliary_train[:400]"),
    load_dataset("allenai/sciq", split="train[:300]"),
    load_dataset("allenai/ai2_arc", "ARC-Challenge", split="train[:200]"),
    load_dataset("json", data_files="/scratch/math_qa.jsonl", split="train[:600]"),
    load_dataset("json", data_files="/scratch/thoughts.jsonl", split="train[:400]"),
    load_dataset("json", data_files="data/own_responses.jsonl", split="train"),
]
banned = removal_list()
texts = ["\n".join(map(str, row.values())) for part in parts for row in part]
mixture = Dataset.from_dict({"text": [text for text in texts if banned.isdisjoint(ngrams(text))]})
mixture.train_test_split(test_size=0.03, seed=1).save_to_disk("/scratch/mixture")
