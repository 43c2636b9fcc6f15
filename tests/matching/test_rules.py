"""A case for each rule, and a row beside it that the rule must leave alone."""

import pytest

from provenance.matching.lexical.rules import RULES
from tests.samples import FERRY, FERRY_SOLUTION, PROSE, contaminated, scan_rows

STEM = {"question": "Which gas is lightest?", "choices": ["Argon", "Helium", "Xenon", "Radon"]}
LADDER = "A ladder of length $13$ has its foot $5$ from a vertical wall. Find the height $h$ of its top on the wall."
TASK = "Write a python function to find the first repeated character in a given string."
FORMULA = r"a^2(b + c - a) + b^2(c + a - b) + c^2(a + b - c) \le 3abc + 2(a - b)^2"
INEQUALITY = f"Suppose that $a, b, c$ are the sides of a triangle. Prove that ${FORMULA}$."
TESTS = "assert ebb([3, 14, 9], 'north') == 27\nassert ebb([41, 8], 'south') == -6\nassert ebb([], 'east') == 0"
ROTA = (
    "Each morning Wanda spins a wheel with seven equal sectors. On blue she walks the terrier, on amber she waters the "
    "orchids, and on any other colour she spins again. In one fortnight, "
)
LONG = f"{PROSE} {FERRY}"

# For each rule: the item, a row that the rule decides with its severity and kind, and one that it does not.
CASES = {
    "supported-copy": (
        STEM,
        ("Which gas is lightest?\nA. Radon\nB. Helium\nC. Argon\nD. Xenon", "contaminated", "copy"),
        "Which gas is lightest?",
    ),
    "other-choices": (
        STEM,
        ("Which gas is lightest?\nA. Oxygen\nB. Methane\nC. Chlorine", "suspect", "copy"),
        "Which gas is lightest?",
    ),
    "whole-question": (
        r"Compute $\dbinom{31}{28}$.",
        (r"Compute \binom{31}{28}. Let's think step by step.", "contaminated", "copy"),
        "We had to compute binom(31, 28) by hand",
    ),
    "tests": (
        {"question": TASK, "test_list": TESTS.splitlines()},
        (TESTS, "contaminated", "copy"),
        "assert ebb([5, 2, 7], 'north') == 11\nassert ebb([1, 1], 'south') == -9\nassert ebb([], 'east') == 4",
    ),
    "solution": (
        {"question": TASK, "answer": FERRY_SOLUTION},
        (FERRY_SOLUTION.replace(" the ", " that ", 1), "contaminated", "edited"),
        FERRY_SOLUTION[: len(FERRY_SOLUTION) // 3],
    ),
    "renumbered": (
        {"question": LADDER, "answer": "12"},
        (LADDER.replace("13", "17").replace("$5$", "$8$"), "contaminated", "variant"),
        LADDER.replace("13", "17").replace("$5$", "$8$") + r" It is \boxed{15}.",
    ),
    "other-question": (
        ROTA + "what is the expected number of spins?",
        (ROTA + "what is the probability that the orchids stay dry throughout?", "suspect", "variant"),
        ROTA + "what is the expected number of spins? And what is the probability that the orchids stay dry?",
    ),
    "opposite": (
        TASK,
        (TASK.replace("repeated", "non-repeated"), "suspect", "variant"),
        TASK.replace("Write", "Create"),
    ),
    "own-wording": (
        FERRY,
        (FERRY.replace("48", "96").replace("lemons", "limes") + "\n#### 5", "contaminated", "variant"),
        FERRY,
    ),
    "same-formula": (
        INEQUALITY,
        (
            "theorem sides (a b c : ℝ) (h : IsTriangle a b c) : a^2 * (b + c - a) + b^2 * (c + a - b) "
            "+ c^2 * (a + b - c) ≤ 3 * a * b * c + 2 * (a - b)^2 := by",
            "contaminated",
            "edited",
        ),
        INEQUALITY.replace("(b + c - a)", "(b - c)").replace("3abc", "7abc"),
    ),
    "other-words": (
        TASK,
        (TASK.replace("character", "word"), "suspect", "variant"),
        TASK.replace("character", "characters"),
    ),
    "common-template": (
        r"What is the smallest positive integer $n$ such that $n^2 + 3n$ is divisible by 14?",
        (
            r"What is the smallest positive integer $n$ such that $n^2 - n + 2$ is divisible by 14?",
            "suspect",
            "variant",
        ),
        r"What is the smallest positive integer n such that n² + 3n is divisible by 14?",
    ),
    "same-content": (
        TASK,
        ("Create a JavaScript program to find the first repeated character in a string.", "contaminated", "edited"),
        "The first repeated character in a string is rarely worth knowing.",
    ),
    "few-edits": (
        FERRY,
        (" ".join(word for place, word in enumerate(FERRY.split()) if place % 5 != 4), "contaminated", "edited"),
        " ".join(FERRY.split()[::2]),
    ),
    "most-of-question": (
        LONG,
        (" ".join(LONG.split()[12:]), "contaminated", "edited"),
        " ".join(LONG.split()[:20]),
    ),
    "near": (
        FERRY,
        (PROSE + " ".join(FERRY.split()[2:15]), "suspect", "edited"),
        PROSE + " ".join(FERRY.split()[2:9]),
    ),
}


def test_every_rule_has_a_case():
    assert {rule.name for rule in RULES} == {*CASES, "any-ngram"}


@pytest.mark.parametrize("rule", CASES)
def test_a_rule_decides_its_case_and_not_the_one_beside_it(tmp_path, rule):
    item, (row, severity, match), other = CASES[rule]
    _, hits = scan_rows(tmp_path, [row, other], [{"question": item} if isinstance(item, str) else item])
    assert [(hit["rule"], hit["severity"], hit["match"]) for hit in hits if hit["row"] == 0] == [
        (rule, severity, match)
    ]
    assert rule not in [hit["rule"] for hit in hits if hit["row"] == 1]
    assert all((hit["score"] == 1) == (hit["match"] == "copy") for hit in hits)


def test_the_classic_rule_is_named_and_calls_nothing_a_copy(tmp_path):
    _, (hit,) = scan_rows(tmp_path, [" ".join(FERRY.split()[2:15])], policy={"rule": "any-13-gram"})
    assert (hit["rule"], hit["severity"], hit["match"]) == ("any-ngram", "contaminated", "edited")


def test_a_wording_that_the_benchmark_itself_repeats_is_no_item_s_own(tmp_path):
    siblings = [{"question": FERRY.replace("48", crates)} for crates in ("48", "60", "72")]
    row = FERRY.replace("48", "96")
    assert {hit["severity"] for hit in scan_rows(tmp_path, [row], siblings)[1]} == {"suspect"}
    assert {hit["severity"] for hit in scan_rows(tmp_path, [row], siblings[:1] * 3)[1]} == {"contaminated"}


def test_a_common_wording_with_other_numbers_is_condemned_by_the_item_s_solution(tmp_path):
    question = "What is the smallest positive integer $n$ such that $n^2 + 3n$ is divisible by 14?"
    solution = "Factorise, then chase residues modulo seven; parity takes care of itself."
    variant = question.replace("3n", "3n + 28")
    _, hits = scan_rows(tmp_path, [variant, f"{variant}\n{solution}"], [{"question": question, "solution": solution}])
    assert [(hit["match"], hit["severity"]) for hit in hits] == [("variant", "suspect"), ("variant", "contaminated")]


def test_a_hit_names_the_part_that_was_found(tmp_path):
    item = {"question": FERRY, "answer": FERRY_SOLUTION, "test": "METADATA = {'by': 'x'}\n" + TESTS}
    _, hits = scan_rows(tmp_path, [FERRY, FERRY_SOLUTION, TESTS], [item])
    assert [(hit["part"], hit["match"]) for hit in hits] == [
        ("question", "copy"),
        ("answer", "copy"),
        ("tests", "copy"),
    ]


@pytest.mark.parametrize(
    "after",
    [
        "",
        " Think carefully and explain your reasoning",
        ". The answer is 9",
        ". The answer is 41",
        ".\n\n#### 1. Set up\nComplete the square.",
        ".\nAnswer:\n1. First complete the square.",
    ],
)
def test_nothing_that_follows_a_lightly_edited_copy_spares_it(tmp_path, after):
    question = "Find the least value of $x^2 + 14x + 58$ as $x$ ranges over all of the real numbers"
    rows = [question.replace(*edit) + after for edit in (("all of the", "all"), ("ranges", "rnages"), ("Find", "Give"))]
    _, hits = scan_rows(tmp_path, rows, [{"question": question + ".", "answer": "9"}])
    assert [(hit["severity"], hit["match"]) for hit in hits] == [("contaminated", "edited")] * 3


def test_an_item_s_choices_show_that_a_reworded_stem_is_its_own(tmp_path):
    stem = "Which best explains why the Senate opposed the land reforms of Tiberius?"
    choices = ["They threatened aristocratic estates", "They taxed imported grain", "They disbanded the legions"]
    reworded = stem.replace("land reforms", "agrarian statutes")
    _, hits = scan_rows(tmp_path, [reworded, "\n".join([reworded, *choices])], [{"question": stem, "choices": choices}])
    assert [row for row, _ in contaminated(hits)] == [1]


def test_a_match_is_judged_alike_at_the_very_start_of_a_batch(tmp_path):
    row = INEQUALITY[INEQUALITY.index("b + c - a") :] + " for any triangle"
    first, second = scan_rows(tmp_path, [row, row], [{"question": INEQUALITY}])[1]
    assert first | {"row": 1, "line": 2} == second


def test_a_dictionary_s_phrase_beside_a_number_is_no_variant_of_a_short_stem(tmp_path):
    item = {"question": "Marsh fever is caused by deficiency of", "choices": ["Iodine", "Cobalt", "Selenium"]}
    assert not contaminated(scan_rows(tmp_path, ["staggers n 1: a fever caused by deficiency of zinc"], [item])[1])


def test_a_variant_is_not_pieced_together_from_a_problem_and_its_working(tmp_path):
    item = "Tessa picked 3 more figs than Dario and Dario picked 6 less than Nadia. If Nadia picked 17 figs, how many "
    row = (
        "Arlo picked 4 more figs than Piers did, but Olga picked 7 fewer figs than Arlo. If Olga picked 5 figs, how "
        "many figs did Piers pick?\nHow many figs did Arlo pick? If Olga picked 7 less than Arlo, Arlo picked 12 figs."
    )
    assert not contaminated(scan_rows(tmp_path, [row], [{"question": item + "figs did Tessa pick?"}])[1])
