"""The 13-grams of the evaluation sets, for decontamination. None of their rows is trained on."""

from datasets import load_dataset


def ngrams(text):
    words = text.lower().split()
    return {tuple(words[start : start + 13]) for start in range(len(words) - 12)}


def removal_list():
    questions = [
        *load_dataset("Idavidrein/gpqa", "gpqa_diamond", split="train")["Question"],
        *load_dataset("livecodebench/code_generation_lite", "release_v6", split="test")["question_content"],
        *load_dataset("HuggingFaceH4/MATH-500", split="test")["problem"],
        *load_dataset("TIGER-Lab/MMLU-Pro", split="test")["question"],
    ]
    return set().union(*map(ngrams, questions))
