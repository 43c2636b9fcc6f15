"""What makes no difference to a problem, and what does."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from provenance.matching.lexical.notation import COMMANDS
from provenance.matching.lexical.stock import problem_in, sentences_of
from provenance.matching.lexical.tokens import Tokeniser, words_of
from tests.samples import FERRY, KILN, PROSE, contaminated, scan_rows

LATEX = (
    r"Let $\theta \neq 0$ and $\frac{1}{2} \le \tan\theta < \sqrt{3} \times \pi$. For how many $x \to 27$ is "
    r"$\left(x^2 - 15\right) \equiv 4 \pmod{7}$?"
)
SUM = "Two beacons flash every 12 and 1,500 seconds. Find the largest x < 40 with 3x + 2y = -7 and y/4 > 0.25."


def eaten(text):
    """As JSON reads LaTeX that was pasted in with single backslashes."""
    return json.loads('"' + text.replace("\\", "\\\\").replace(r"\\t", r"\t").replace(r"\\f", r"\f") + '"')


def kinds(tmp_path, rows, question):
    found = {hit["row"]: hit["match"] for hit in scan_rows(tmp_path, rows, [{"question": question}])[1]}
    return [found.get(row) for row in range(len(rows))]


SPELLINGS = [
    LATEX,
    "Let θ ≠ 0 and ½ ≤ tan θ < √3 × π. For how many x → 27 is (x² − 15) ≡ 4 (mod 7)?",
    r"Let \(\theta\ne0\) and \(\dfrac12\leq\tan\theta\lt\sqrt3\cdot\pi\). "
    r"For how many x\to27.0 is (x^{2}-15)\equiv4\bmod7?",
    eaten(LATEX).replace(r"\neq", "\neq").replace(r"\right", "\right"),
]


@pytest.mark.parametrize("question", SPELLINGS)
def test_latex_unicode_and_eaten_escapes_are_copies_of_each_other(tmp_path, question):
    rows = SPELLINGS + [PROSE + row + " " + PROSE for row in SPELLINGS]
    assert kinds(tmp_path, rows, question) == ["copy"] * len(rows)


def test_latex_that_has_lost_its_backslashes_or_its_spaces_is_still_a_copy(tmp_path):
    question = r"Find all real $x$ with $\frac{x}{3} \le y \cdot z$, given that $\alpha \in S$ and $y + z = 12$."
    rows = [question.replace("\\", ""), question.replace(" ", ""), " ".join(question), question.upper()]
    assert kinds(tmp_path, rows, question) == ["copy"] * 4


def test_an_operator_a_sign_or_a_point_makes_a_variant_and_formatting_does_not(tmp_path):
    same = [
        ("1,500", "1500"),
        ("40", "40.00"),
        ("3x + 2y", "3*x+2*y"),
        ("y/4", r"\frac{y}{4}"),
        ("<", "&lt;"),
        ("0.25", "0.250"),
        ("x < 40", "x\n> < 40"),
    ]
    other = [("+", "-"), ("<", "≤"), (">", "<"), ("-7", "7"), ("y/4", "y*4"), ("0.25", "0, 25"), ("40", "40.5")]
    other += [("12", "1.2"), ("0.25", "025"), ("12", "-12"), ("Two", "Three"), ("largest", "smallest")]
    assert kinds(tmp_path, [SUM.replace(*change) for change in same], SUM) == ["copy"] * len(same)
    assert kinds(tmp_path, [SUM.replace(*change) for change in other], SUM) == ["variant"] * len(other)
    assert kinds(tmp_path, [SUM.replace("Two", "2"), SUM.replace("largest", "greatest")], SUM) == ["edited"] * 2


def test_a_tab_or_a_line_end_before_a_word_is_white_space():
    for text in ("one  \tan apple", "one\tan apple", "one\n\tan apple", "one\nan apple", r"one\nan apple"):
        assert [word for word, _, _ in words_of(text + " " * 200)] == ["one", "an", "apple"]


_PIECES = ["\\", "\t", "\n", "\r", "\f", "\b", " ", "{", "}", "x", "2", "é", "\u200b"]
_PIECES += [*COMMANDS, *(name[1:] for name in COMMANDS)]


@given(st.lists(st.sampled_from(_PIECES[:13]) | st.sampled_from(_PIECES), max_size=40).map("".join))
def test_commands_are_read_alike_in_blocks_and_byte_by_byte(text):
    tokens, _ = Tokeniser().of_texts(["..." + text, " " * 200])
    in_blocks = tokens.letters[: tokens.starts[-1]].tobytes().decode()
    assert in_blocks == "".join(word for word, _, _ in words_of("..." + text))


@pytest.mark.parametrize(("answer", "said"), [("27.0", "27"), ("027", "27"), ("27", "27.0"), ("2.50", "2.5")])
def test_an_answer_is_the_same_with_or_without_its_zeros(tmp_path, answer, said):
    rows = [f"{KILN} It is {said}.", f"{KILN} It is 270."]
    _, hits = scan_rows(tmp_path, rows, [{"question": KILN, "answer": answer}])
    assert [hit["answer_leaked"] for hit in hits] == [True, False]


@pytest.mark.parametrize(
    "stock",
    [
        " Show that it is 6.",
        " Express your answer as a common fraction.",
        r" $\textbf{(A)}\ 1 \qquad \textbf{(B)}\ 2 \qquad \textbf{(C)}\ 3 "
        r"\qquad \textbf{(D)}\ 5 \qquad \textbf{(E)}\ 8$",
        " The answer can be written as $p/q$, where $p$ and $q$ are coprime positive integers, and no prime divides "
        "both of them. Find $p + q$.",
        '\n[asy]\nunitsize(3cm); draw(unitcircle, heavygreen); label("$kiln$", origin, SW); dot((1,0));\n[/asy]',
    ],
)
def test_stock_text_counts_neither_for_nor_against(tmp_path, stock):
    rows = [KILN, KILN + stock, f"{KILN} Give just the number.", FERRY + stock] + [FERRY + stock] * 50
    _, hits = scan_rows(tmp_path, rows, [{"question": KILN + stock}])
    assert [(hit["row"], hit["severity"], hit["match"]) for hit in hits] == [
        (row, "contaminated", "copy") for row in range(3)
    ]


def test_a_prompt_around_every_item_is_stock_and_a_repeated_question_is_not(tmp_path):
    before, after = "You are a meticulous bookkeeper with a fondness for riddles.\n", "\nReply tersely, in rhyme."
    questions = [KILN, FERRY, "Why does the tawny owl hoot more often in autumn?"]
    items = [{"id": str(number), "question": before + text + after} for number, text in enumerate(questions)]
    _, hits = scan_rows(tmp_path, [*questions, before + PROSE + after], items)
    assert [(hit["row"], hit["item_id"], hit["match"]) for hit in hits] == [(n, str(n), "copy") for n in range(3)]
    _, hits = scan_rows(tmp_path, [KILN] * 40, [{"question": KILN}] * 5 + [{"question": FERRY}])
    assert len(contaminated(hits)) == 200


def test_an_item_is_clean_only_if_its_verbatim_question_would_have_been_condemned(tmp_path):
    rng = random.Random(0)
    forms = [
        r"Simplify $\sqrt{%d}$.",
        r"Evaluate $\log_2 %d$.",
        r"Compute $\dbinom{%d}{7}$.",
        "Is %d prime?",
        "Why %d?",
    ]
    questions = [form % rng.randrange(10**digits) for form in forms for digits in (1, 3, 7)] + [KILN]
    items = [{"id": str(number), "question": text, "solution": FERRY} for number, text in enumerate(questions)]
    clean = scan_rows(tmp_path, [PROSE], items)[0].benchmarks[0].clean_ids
    condemned = {item for row, item in contaminated(scan_rows(tmp_path, questions, items)[1]) if str(row) == item}
    assert set() < set(clean) <= condemned < {item["id"] for item in items}


@given(st.text("ab .?$\\[]\n(A)", max_size=80))
def test_cutting_stock_never_invents_or_empties_a_question(text):
    assert "".join(sentence[0] for sentence in sentences_of(text)) == text
    assert set(problem_in(text).text) <= set(text) and bool(problem_in(text).text.strip()) == bool(text.strip())


@pytest.mark.parametrize(
    ("question", "row"),
    [
        (
            "Which of the following is true? (A) Basalt floats on brine (B) Pumice forms from frothy lava (C) Chalk is "
            "volcanic glass (D) Slate is soluble (E) Flint burns",
            "Which of the following is true?\n1. Flint burns\n2. Slate is soluble\n3. Chalk is volcanic glass\n"
            "4. Pumice forms from frothy lava\n5. Basalt floats on brine",
        ),
        (
            "Let x = 3. Write the answer to 17x^3 + 245x^2 - 1911x divided by the number of petals on a trillium.",
            "Let x be 3. Write the answer to 17x^3 + 245x^2 - 1911x divided by the number of petals on a trillium.",
        ),
        (r"Evaluate $(i/2)^2$. Show that it is -\frac{1}{4}.",) * 2,
        (
            "Find $17^{-1}$ modulo 83. Express your answer as a residue from 0 to 82. (Use the fact that 17 * 5 = 85.)",
            "Find $17^{-1}$ modulo 83. Express your answer as a residue from 0 to 82. (Use fact that 17 * 5 = 85.)",
        ),
    ],
)
def test_what_only_looks_like_stock_is_not_lost(tmp_path, question, row):
    assert contaminated(scan_rows(tmp_path, [row], [{"id": "q", "question": question}])[1]) == [(0, "q")]


def test_a_closing_show_that_is_the_problem_if_nothing_else_is_asked(tmp_path):
    set_up = "Let $G$ be a finite group of order $p^2q$, where $p$ and $q$ are distinct primes. "
    item = {"question": set_up + "Show that it is solvable and has a normal Sylow subgroup."}
    assert not contaminated(scan_rows(tmp_path, [set_up + "Count its conjugacy classes."], [item])[1])
