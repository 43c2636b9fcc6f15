"""The diffusion example. Its public sources are on the Hub, so only the base model's responses are shipped."""

from random import Random

from examples.make.formats import Files, json_lines, lines

_TOPICS = ("compost", "tides", "yeast", "rainbows", "magnets", "glaciers", "batteries", "echoes", "rust", "pollen")
_READERS = ("a child", "a new colleague", "a sceptic", "a journalist", "an engineer", "a tourist")
_FORMS = ("one paragraph", "three bullet points", "a short dialogue", "a plain analogy", "two sentences")
_SENTENCES = (
    "Begin with what can be seen of {topic} on an ordinary day.",
    "The cause is simpler than it looks, and works the same way at every scale.",
    "A small experiment at home makes the idea of {topic} concrete.",
    "People often mistake the effect for its cause here.",
    "Temperature and time matter more than anything else.",
    "Once that is clear, the rest of the story of {topic} follows.",
    "It helps to ask what would change if one ingredient were missing.",
)


def files() -> Files:
    random = Random(3)
    responses = [
        {
            "prompt": f"Explain {topic} to {reader} in {form}.",
            "response": " ".join(random.sample(_SENTENCES, 3)).format(topic=topic),
        }
        for topic in _TOPICS
        for reader in _READERS
        for form in _FORMS
    ]
    log = ["train=5820 holdout=180"]
    log += [f"step {step}/728 loss {2.1 + 90 / (step + 30) + random.random() / 20:.3f}" for step in range(28, 729, 28)]
    return {
        "diffusion/data/own_responses.jsonl": json_lines(responses),
        "diffusion/logs/train.log": lines([*log, "saved to model/"]),
    }
