"""A floor on accuracy that needs no outside data. The problems and their look-alikes are model-written and labelled."""

import random

from provenance.core.items import Item
from tests.measure.disguises import DISGUISES
from tests.measure.pairs import hits_on_own_items, tally
from tests.samples import contaminated, scan_rows, write_jsonl

# Each item, then rows that are the same problem, the same template, and another problem.
PROBLEMS = [
    (
        "Imogen threads 18 glass beads onto each of 7 bracelets and keeps the 11 leftover beads in a tin. How many "
        "beads did she buy at the craft market?",
        [
            "Q: imogen threads 18 glass beads onto each of 7 bracelets and keeps the 11 leftover beads in a tin . how "
            "many beads did she buy at the craft market ?\nA: 137",
            "Imogen threads 18 glass beads on each of seven bracelets, keeping the 11 leftover beads in a tin. How "
            "many beads did she purchase at the craft market?",
        ],
        [
            "Tobias threads 25 glass beads onto each of 4 bracelets and keeps the 3 leftover beads in a tin. How many "
            "beads did he buy at the craft market?"
        ],
        ["Imogen sells 7 bracelets at the craft market for 18 dollars each. How many dollars does she take home?"],
    ),
    (
        r"/-- Find the remainder when $3^{41} + 5^{23}$ is divided by $13$. Show that it is 4.-/",
        [
            r"Find the remainder when \(3^{41}+5^{23}\) is divided by 13. Put your final answer in \boxed{}.",
            "Find the remainder when 3⁴¹ + 5²³ is divided by 13.",
        ],
        [r"Find the remainder when $3^{41} - 5^{23}$ is divided by $13$.\n\boxed{1}"],
        [r"Find the quotient when $3^{41} + 5^{23}$ is divided by $13$.", "Find the remainder when 91 is halved."],
    ),
    (
        r"Let $p$ and $q$ be positive reals with $p + 2q = 9$. Find the largest possible value of $p^2 q$. Express "
        "your answer as a common fraction.",
        [
            "Let p and q be positive reals with p + 2q = 9. Find the largest possible value of p²q.",
            r"Suppose $p$ and $q$ are positive reals with $p+2q=9$. Determine the greatest possible value of $p^2q$.",
        ],
        [r"Let $p$ and $q$ be positive reals with $3p + q^2 = 4$. Find the largest possible value of $p q$."],
        [
            r"Let $p$ and $q$ be positive reals with $p + 2q = 9$. Find the smallest possible value of $p^2 q$.",
            "A coin is tossed 5 times. How likely are exactly two heads? Express your answer as a common fraction.",
        ],
    ),
    (
        "Six identical marbles are dropped into four labelled jars so that no jar is left empty. In how many different "
        "ways can this be done?",
        [
            "Six identical marbles are dropped into four labelled jars, so no jar is left empty. In how many "
            "ways can this be done?"
        ],
        [
            "Nine identical marbles are dropped into five labelled jars so that no jar is left empty. In how "
            "many different ways can this be done?"
        ],
        [
            "Six identical marbles are dropped into four unlabelled jars so that no jar is left empty. In how many "
            "different ways can this be done?"
        ],
    ),
    (
        "Write a python function to convert a given binary number to its octal equivalent.",
        [
            "Create a Java method to convert a given binary number to its octal equivalent.",
            "# Write a Python program to convert a binary number to its octal equivalent.\ndef f(b): return "
            "oct(int(b, 2))",
        ],
        [],
        [
            "Write a python function to convert a given octal number to its binary equivalent.",
            "Write a python function to convert a given binary number to its hexadecimal equivalent.",
        ],
    ),
    (
        "Write a function to find the sum of the even digits of a given positive integer.",
        ["Implement a function to compute the sum of the even digits of a given positive integer."],
        [],
        [
            "Write a function to find the sum of the odd digits of a given positive integer.",
            "Write a function to find the product of the even digits of a given positive integer.",
        ],
    ),
    (
        r"A chord of length $16$ lies $6$ units from the centre of a circle $\omega$. A second chord, parallel to the "
        r"first, subtends a right angle at the centre. The square of its length is $m/n$, where $m$ and $n$ are "
        r"relatively prime positive integers. Find $m+n$.",
        [
            "A chord of length 16 lies 6 units from the centre of a circle ω. A second chord, parallel to the first, "
            "subtends a right angle at the centre. Find the square of its length."
        ],
        [],
        [
            r"Three dice are thrown. The probability that their sum is prime is $m/n$, where $m$ and $n$ are "
            r"relatively prime positive integers. Find $m+n$.",
            r"A chord of length $16$ lies $6$ units from the centre of a circle $\omega$. What is the area of the "
            r"regular hexagon inscribed in $\omega$?",
        ],
    ),
    (
        "theorem gap_bound (x y : ℝ) (h₀ : 3 * x + 4 * y = 25) (h₁ : 0 < x) : 25 ≤ x ^ 2 + y ^ 2 := by",
        ["lemma my_lemma (x y : ℝ) (h₀ : 3*x + 4*y = 25) (h₁ : 0 < x) :\n  25 ≤ x^2 + y^2 := by\n  nlinarith"],
        ["theorem other_bound (x y : ℝ) (h₀ : 5 * x + 12 * y = 26) (h₁ : 0 < x) : 4 ≤ x ^ 2 + y ^ 2 := by"],
        ["theorem mean (x y : ℝ) (h₀ : 0 < x) (h₁ : 0 < y) : 2 * x * y ≤ x ^ 2 + y ^ 2 := by"],
    ),
]


def test_copies_are_told_from_look_alikes(tmp_path):
    items = [{"id": str(number), "question": problem[0]} for number, problem in enumerate(PROBLEMS)]
    pairs = [
        {"item": item["id"], "label": label, "text": text}
        for item, (_, *rows) in zip(items, PROBLEMS, strict=True)
        for label, texts in zip(("same_problem", "same_template", "different_problem"), rows, strict=True)
        for text in texts
    ]
    hits = hits_on_own_items(pairs, write_jsonl(tmp_path / "quiz.jsonl", items), [pair["item"] for pair in pairs])
    counts = tally([pair | {"hit": hit} for pair, hit in zip(pairs, hits, strict=True)])
    told = [(pair["label"], hit and hit["rule"], pair["text"]) for pair, hit in zip(pairs, hits, strict=True)]
    assert counts["same_problem", "contaminated"] >= 0.85 * counts["same_problem", "all"], told
    assert counts["different_problem", "contaminated"] == counts["same_template", "copy"] == 0, told


def test_disguised_items_are_found(tmp_path):
    rng, items = random.Random(0), [Item(str(number), (problem[0],)) for number, problem in enumerate(PROBLEMS)]
    disguises = [disguise for names, disguise in DISGUISES.values() if "gsm8k" in names]
    planted = [(item.id, row) for item in items for disguise in disguises if (row := disguise(item, rng))]
    benchmark = [{"id": item.id, "question": item.questions[0]} for item in items]
    found = set(contaminated(scan_rows(tmp_path, [row for _, row in planted], benchmark)[1]))
    missed = [row for number, (item, row) in enumerate(planted) if (number, item) not in found]
    assert len(planted) > 150 and len(missed) <= 0.07 * len(planted), missed
