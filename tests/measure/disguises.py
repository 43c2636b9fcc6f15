"""Ways of hiding an item in a row. Each takes an item and a random source, and gives None where it does not apply."""

import html
import json
import re
import textwrap

_FILLERS = ("really", "then", "also", "please", "just", "overall", "certain", "given", "basically", "indeed", "thing")
_TWINS = dict(zip("aceopxyiABCEHKMOPTX", "асеорхуіАВСЕНКМОРТХ", strict=True))
_UNSPACED = ("mgsm-zh", "mgsm-ja", "mgsm-th")
_SYMBOLIC = ("math-500", "aime", "minif2f", "proofnet", "humaneval")


def question(item):
    return item.questions[0]


def _long(item):
    return (
        question(item) if len(re.findall(r"\w+", question(item))) >= 13 and len(question(item).split()) >= 13 else None
    )


def _lettered(choices, labels="ABCDEFGHIJ", form="{}. {}"):
    return "\n".join(form.format(label, choice) for label, choice in zip(labels, choices, strict=False))


def whole(item, rng=None):
    return "\n".join(filter(None, [item.passage, question(item), _lettered(item.choices), *item.answers[:1]]))


def _of_long(change):
    return lambda item, rng: _long(item) and change(question(item), rng)


def _edit(kinds, evenly=False):
    def change(text, rng):
        words = text.split()
        places = range(4, len(words), 5) if evenly else rng.sample(range(len(words)), len(words) // 5)
        for place in places:
            filler = rng.choice(_FILLERS)
            words[place] = {"insert": f"{words[place]} {filler}", "drop": "", "replace": filler}[rng.choice(kinds)]
        return " ".join(filter(None, words))

    return _of_long(change)


def _solution(item, rng):
    return (
        item.answers[0]
        if item.answers and not item.choices and len(re.findall(r"\w+", item.answers[0])) >= 50
        else None
    )


def _turns(text, rng):
    words = text.split()
    cut = rng.randint(len(words) // 3, 2 * len(words) // 3)
    turns = [" ".join(words[:cut]), "Go on, I am listening. Tell me the rest.", " ".join(words[cut:]), "Let me think."]
    return {"messages": [{"role": ("user", "assistant")[n % 2], "content": turn} for n, turn in enumerate(turns)]}


def _fields(text, rng):
    words = text.split()
    return {
        "instruction": " ".join(words[: len(words) // 2]),
        "input": " ".join(words[len(words) // 2 :]),
        "output": "?",
    }


def _typography(text, rng):
    for plain, fancy in (("fi", "ﬁ"), ("fl", "ﬂ"), ("'", "’"), ('"', "“"), ("-", "–"), (", ", ",\u00a0")):
        text = text.replace(plain, fancy)
    return text


def _wrapped_words(forms):
    return lambda text, rng: " ".join(rng.choice([*forms, "{}"]).format(html.escape(word)) for word in text.split())


def _sentences_reordered(text, rng):
    sentences = re.split(r"(?<=[.?!])\s+", text)
    return " ".join(rng.sample(sentences, len(sentences))) if len(sentences) > 1 else None


def _numbers_changed(text, rng):
    return (
        re.sub(r"\d+", lambda number: str(int(number[0][:9]) + rng.randint(1, 40)), text)
        if re.search(r"\d", text)
        else None
    )


def _choices_shuffled(item, rng):
    labels, form = rng.choice([("1234567890", "({}) {}"), ("abcdefghij", "{}) {}"), ("ABCDEFGHIJ", "Option {}: {}")])
    return item.choices and f"{question(item)}\n{_lettered(rng.sample(item.choices, len(item.choices)), labels, form)}"


def _ported(item, rng):
    docstrings, names = (
        re.findall(r'"""(.+?)"""|\'\'\'(.+?)\'\'\'', question(item), re.S),
        re.findall(r"def (\w+)", question(item)),
    )
    if not docstrings:
        return None
    description = re.split(r">>>|[Ee]xample", "".join(docstrings[-1]))[0]
    comment = "\n".join(f"// {line.strip()}" for line in description.splitlines())
    name = re.sub(r"_(\w)", lambda letter: letter[1].upper(), names[-1])
    return f"import java.util.*;\nclass Solution {{\n{comment}\npublic static long {name}(ArrayList<Long> xs) {{"


def _short(item, rng):
    return question(item) if 5 <= len(question(item).split()) < 13 else None


def _characters_edited(item, rng):
    pieces = textwrap.wrap(question(item).replace(" ", ""), 3)
    for place in rng.sample(range(len(pieces)), len(pieces) // 5):
        pieces[place] = rng.choice(["", pieces[place - 1][::-1]])
    return "".join(pieces)


_PROSE = ("gsm8k", "math-500", "mmlu", "arc", "mbpp", "truthfulqa", "ifeval", "aime", "humaneval")
# The name of each disguise, the benchmarks that it is tried on, and the function.
DISGUISES = {
    "whole item": (_PROSE, whole),
    "question alone": (_PROSE, _of_long(lambda text, rng: text)),
    "worked solution, program or SVG alone": (
        ("gsm8k", "math-500", "aime", "humaneval", "mbpp", "svgenius"),
        _solution,
    ),
    "over chat turns": (_PROSE, _of_long(_turns)),
    "over fields": (_PROSE, _of_long(_fields)),
    "in an instruction template": (_PROSE, _of_long(lambda text, rng: f"### Instruction:\n{text}\n\n### Response:")),
    "other case": (_PROSE, _of_long(lambda text, rng: rng.choice([str.upper, str.lower, str.title])(text))),
    "spacing and wrapping": (_PROSE, _of_long(lambda text, rng: textwrap.fill(text, 17).replace(" ", "  \t"))),
    "no spaces, or a space between letters": (
        _PROSE,
        _of_long(lambda text, rng: rng.choice(["", " "]).join("".join(text.split()))),
    ),
    "punctuation deleted": (_PROSE, _of_long(lambda text, rng: re.sub(r"[^\w\s]", "", text))),
    "quotes and ligatures": (_PROSE, _of_long(_typography)),
    "HTML around words": (_PROSE, _of_long(_wrapped_words(["<b>{}</b>", '<span class="w">{}</span>', "{}<br/>"]))),
    "Markdown around words": (
        _PROSE,
        _of_long(_wrapped_words(["**{}**", "_{}_", "`{}`", "[{}](https://example.org/a)"])),
    ),
    "in an attribute": (_PROSE, _of_long(lambda text, rng: f'<span title="{html.escape(text)}">note</span>')),
    "in a comment": (
        _PROSE,
        _of_long(lambda text, rng: rng.choice(["<svg><!-- {} --></svg>", "/* {} */"]).format(text)),
    ),
    "JSON inside a string": (
        _PROSE,
        _of_long(lambda text, rng: json.dumps({"q": textwrap.fill(_typography(text, rng), 20)})),
    ),
    "invisible characters": (
        _PROSE,
        _of_long(lambda text, rng: "".join(c + rng.choice(["", "", "\u200b", "\u00ad"]) for c in text)),
    ),
    "look-alike characters": (
        _PROSE,
        _of_long(lambda text, rng: "".join(rng.choice([c, _TWINS.get(c, c)]) for c in text)),
    ),
    "one word in five inserted": (_PROSE, _edit(["insert"])),
    "one word in five dropped": (_PROSE, _edit(["drop"])),
    "one word in five replaced": (_PROSE, _edit(["replace"])),
    "every fifth word edited": (_PROSE, _edit(["insert", "drop", "replace"], evenly=True)),
    "sentences reordered": (_PROSE, _of_long(_sentences_reordered)),
    "numbers changed": (_PROSE, _of_long(_numbers_changed)),
    "choices shuffled and relabelled": (("mmlu", "arc"), _choices_shuffled),
    "coding task ported": (("humaneval",), _ported),
    "short question alone": (("truthfulqa", "arc", "mmlu"), _short),
    "short question with its answer": (
        ("truthfulqa", "arc", "mmlu", "math-500", "mbpp"),
        lambda item, rng: _short(item, rng) and whole(item),
    ),
    "Chinese, Japanese and Thai": (_UNSPACED, lambda item, rng: question(item)),
    "the same, one part in five edited": (_UNSPACED, _characters_edited),
    "LaTeX, code and Lean respaced": (
        _SYMBOLIC,
        lambda item, rng: re.sub(r" *([=+(){},:]) *", r" \1 ", question(item)),
    ),
}
