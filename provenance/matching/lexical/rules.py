"""The rules that give a match its severity. The first that applies decides, and the hit carries its name.

To change a judgement, change or add a rule here, give it a case in tests/matching/test_rules.py, and measure with
tests/measure/accuracy.py and pairs.py. A rule that condemns may only gain matches as `threshold` falls, and one that
spares must not read it, so that lowering a threshold never loses a hit.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from provenance.core.arrays import Bytes, Ints, Mask, Records
from provenance.matching.interface import CLEAN, CONTAMINATED, SUSPECT
from provenance.matching.lexical.features import Features
from provenance.matching.lexical.parts import ANSWER, FULL_TEXT, QUESTION, TESTS
from provenance.matching.settings import Settings

# The less a text says, the likelier it is that someone else wrote the same. So each rule asks for one of these amounts
# of information, counted in rare words.
PHRASE, CLAUSE, SENTENCE, TWO_SENTENCES, PARAGRAPH = 1.5, 2.5, 3.0, 6.0, 10.0
# What the choice of a number adds.
_A_NUMBER = 0.3
# Edits cost a text more of its share than of its meaning, so some rules go this far below the threshold.
_ALLOWANCE = 0.1
# The edits for each word beyond which another problem is not even suspect.
_NEAR_EDITS = 0.22


class Rule(NamedTuple):
    """A judgement, and the matches that it is for."""

    name: str
    severity: int
    applies: Callable[[Features], Mask]


RULES: list[Rule] = []


def _rule(severity: int) -> Callable[[Callable[[Features], Mask]], None]:
    return lambda applies: RULES.append(Rule(applies.__name__.strip("_").replace("_", "-"), severity, applies))


@_rule(CONTAMINATED)
def _any_ngram(match: Features) -> Mask:
    """The policy asked for the classic rule, by which one shared n-gram is enough."""
    return match.is_of(FULL_TEXT)


@_rule(CONTAMINATED)
def _supported_copy(match: Features) -> Mask:
    """A question that says too little by itself is known by the choices, answer or passage beside it."""
    # Four bare numbers are enough to tell a set of choices.
    with_choices = match.is_question & match.has_its_choices & (match.support("choice_information") >= PHRASE / 2)
    together = match.information * match.is_question + match.beside
    with_rest = (match.beside > 0) & (together >= CLAUSE) & ~match.has_other_choices
    return match.is_copy & (with_choices | (with_rest & (match.is_question | (match.support("question_near") > 0))))


@_rule(SUSPECT)
def _other_choices(match: Features) -> Mask:
    """A stem that others could have written, with other choices after it, is another item."""
    is_commonplace = ~match.is_copy | (~match.is_long & (match.information < PHRASE + CLAUSE))
    # Other numbers in the stem call for other choices.
    is_renumbered = (match.count("changed_terms") > 0) & (match.edits <= _ALLOWANCE)
    return match.is_question & match.has_other_choices & is_commonplace & ~is_renumbered


@_rule(CONTAMINATED)
def _whole_question(match: Features) -> Mask:
    """A copy of a long question, or of a short one that stands out. Inside a sentence it needs most."""
    needed = np.select([match.is_posed, match.is_asked], [2.0, 2.6], 4.5)
    # The order of words and the choice of numbers count too. A stem counts less: its choices were to complete it.
    held = match.information + 0.1 * (match.length - 5) + _A_NUMBER * match.numbers - 0.4 * match.item_has_choices
    stands_out = (held >= needed) & (match.length + match.numbers + match.is_asked >= 5)
    return match.is_question & match.is_copy & np.where(match.is_long, match.information >= PHRASE, stands_out)


@_rule(CONTAMINATED)
def _tests(match: Features) -> Mask:
    """Nobody picks a task's test values by chance."""
    is_distinctive = match.found >= np.where(match.is_copy, SENTENCE, PARAGRAPH)
    return match.is_of(TESTS) & (match.score >= match.threshold) & is_distinctive


@_rule(CONTAMINATED)
def _solution(match: Features) -> Mask:
    """A long solution with the item's own numbers, or one in its own words whatever the numbers."""
    has_its_terms = (match.count("new_numbers") <= match.length // 100) & (match.changed_share <= 0.06)
    is_same = (match.score >= match.threshold) & match.mostly_found(TWO_SENTENCES) & has_its_terms
    is_reused = (match.share >= match.threshold) & (match.edits <= 0.08) & (match.own_wording >= PARAGRAPH)
    return match.is_of(ANSWER) & ((is_same & ~match.has_other_answer) | is_reused)


@_rule(CONTAMINATED)
def _renumbered(match: Features) -> Mask:
    """Word for word the question, with only numbers or operators changed, and not worked to another answer.

    Textbooks do share short sentences, so it takes more than one.
    """
    is_word_for_word = (match.share >= match.threshold) & (match.edits <= 0) & ~match.goes_on
    is_own = (match.found >= SENTENCE) & ~match.is_templated & ~match.has_other_answer
    return match.is_question & match.has_other_terms & is_word_for_word & is_own


@_rule(SUSPECT)
def _other_question(match: Features) -> Mask:
    """The passage or the set-up is there, and something else is asked about it, or nothing."""
    is_replaced = (match.amount("ask_lost") > match.amount("ask") / 4) & (match.amount("ask_added") >= PHRASE / 2)
    asks_otherwise = (match.measure("ask_share") < 0.5) | (is_replaced & ~match.is_retold_story & ~match.is_confirmed)
    return match.is_question & asks_otherwise & ~match.has_its_answer & ~match.is_edited_throughout


@_rule(SUSPECT)
def _opposite(match: Features) -> Mask:
    """One word such as "non-" or "smallest" makes it another problem, unless a whole story was taken with it."""
    return match.is_question & match.says_the_opposite & ~match.is_retold_story & (match.own_wording < PARAGRAPH)


@_rule(CONTAMINATED)
def _own_wording(match: Features) -> Mask:
    """Other numbers or formulas in wording that is the item's own, as a story's is, or with the item's solution."""
    is_close = (match.share >= match.threshold - _ALLOWANCE) & (match.edits <= 1 - match.threshold)
    # A phrase that prose shares with a short stem is no problem, whatever numbers stand beside it.
    is_close &= match.is_long | (match.is_sentence & match.mostly_found(CLAUSE))
    # A long text on the same subject has the pieces of any short problem somewhere.
    is_close &= match.count("moves") <= match.length // 15 + (match.share >= 0.85)
    # Prose is more likely to be someone's own than an exercise with variables is.
    is_own = (match.own_wording >= np.where(match.count("variables") > 0, SENTENCE, 2.0)) & ~match.is_templated
    with_solution = match.support("answer_information") >= TWO_SENTENCES
    return match.is_question & match.has_other_terms & is_close & (is_own | (with_solution & ~match.has_other_answer))


@_rule(CONTAMINATED)
def _same_formula(match: Features) -> Mask:
    """A long formula is the problem, whatever the words around it, as when it is stated in Lean."""
    terms, slack = match.count("terms"), match.count("terms") // 30
    is_formula = (match.count("terms_found") >= np.maximum(0.78 * terms, 14)) & (2 * terms >= match.length)
    is_kept = (match.count("new_numbers") <= slack) & (match.count("moves") <= 3) & ~match.has_other_answer
    # Where the words are the item's, a difference in the formula is no accident of notation.
    is_reworded = match.count("slips") + match.count("swaps") > 0
    is_kept &= is_reworded & (match.count("changed_terms") <= np.minimum(slack, match.count("slips")))
    return np.asarray(match.is_question & is_formula & is_kept & (match.share >= match.threshold))


@_rule(SUSPECT)
def _other_words(match: Features) -> Mask:
    """A short or common task with one thing swapped for another, or with a condition added, is another task."""
    is_common = match.own_wording < SENTENCE
    is_swapped = (match.count("swaps") > 0) & ~(match.is_edited_throughout & (match.count("places") >= 3))
    is_swapped &= match.amount("lost") >= np.where(is_common, 0.1, 0.18) * match.amount("content")
    # A story that asks the same of other things is still that story.
    is_swapped &= is_common | (match.amount("ask_lost") > 0) | match.has_no("ask")
    is_in_words = match.count("terms_found") < match.settings.ngram_size
    return match.is_question & is_in_words & (is_swapped | (match.goes_on & is_common)) & ~match.is_confirmed


@_rule(SUSPECT)
def _common_template(match: Features) -> Mask:
    """Other numbers, formulas or another answer, in wording that many problems share."""
    is_same_after_all = match.has_its_answer & match.has_no("new_numbers")
    return match.is_question & match.has_other_terms & ~is_same_after_all


@_rule(CONTAMINATED)
def _same_content(match: Features) -> Mask:
    """Only the words that frame the task differ, as "Write a function" and "Create a program" do."""
    is_same = match.has_no("lost", "added", "swaps") & (match.count("terms_found") >= match.count("terms"))
    is_close = (match.share >= match.threshold) & (match.edits <= 1 - match.threshold + _ALLOWANCE)
    says_enough = match.is_sentence & (match.amount("content") + _A_NUMBER * match.numbers > PHRASE)
    return match.is_question & ~match.is_copy & is_same & is_close & says_enough


@_rule(CONTAMINATED)
def _few_edits(match: Features) -> Mask:
    """Scattered edits to about one word in four. The less the question says, the closer the copy must be."""
    # More may be missing where nothing new is said.
    most_edits = 1 - match.threshold + np.where(match.has_no("added"), 0.04, -0.04)
    is_in_order = (match.count("moves") <= match.length // 30) | (match.share >= 0.85)
    is_scattered = (match.measure("widest_gap") <= 3) & (match.found >= 1.3 * match.measure("missing"))
    is_close = (match.share >= match.threshold - _ALLOWANCE) & (match.edits <= most_edits)
    is_closer = (match.share >= match.threshold - _ALLOWANCE / 2) & (match.edits <= 1 - match.threshold - 0.08)
    says_enough = (match.is_sentence & (match.found >= SENTENCE)) | (
        match.is_long & is_closer & (match.found >= PHRASE)
    )
    says_enough |= (match.beside >= SENTENCE) & (match.share >= match.threshold)
    return match.is_question & ~match.is_copy & is_in_order & is_scattered & is_close & says_enough


@_rule(CONTAMINATED)
def _most_of_question(match: Features) -> Mask:
    """Most of a question that says much or has its answer, or an unbroken half of one that says still more."""
    is_most = (match.share >= match.threshold) & match.mostly_found(np.where(match.has_its_answer, CLAUSE, 8.0))
    is_piece = (match.share >= match.threshold - 2 * _ALLOWANCE) & (match.measure("gaps") <= 2)
    is_piece &= (match.found >= PARAGRAPH) & (match.measure("ngram") >= CLAUSE) & ~match.item_has_choices
    return match.is_question & ~match.is_copy & (is_most | is_piece)


@_rule(SUSPECT)
def _near(match: Features) -> Mask:
    """Close to the item, or sharing an n-gram with it that is not stock. No other match is worth a reviewer's time."""
    is_telling = match.is_long | (match.is_sentence & (match.numbers > 0)) | (match.beside >= SENTENCE)
    is_close = is_telling & (match.score >= match.settings.suspect_threshold)
    is_close &= match.found >= np.maximum(match.measure("missing"), np.where(match.share >= 0.8, PHRASE, SENTENCE))
    # Letters and small numbers are so few that any formula has much of any other, so the words must agree too.
    has_its_words = (match.edits <= _NEAR_EDITS) & (match.amount("lost") <= 0.4 * match.amount("content"))
    is_close &= (has_its_words & (match.found >= CLAUSE)) | (match.is_question & ~match.has_other_terms)
    is_short_copy = match.is_question & match.is_copy & (match.length + match.numbers >= 4) & (match.information >= 1.2)
    return (match.is_of(QUESTION, ANSWER, TESTS) & (is_close | (match.measure("ngram") >= CLAUSE))) | is_short_copy


def is_worth_judging(measures: Records, kind: Bytes, settings: Settings) -> Mask:
    """Which matches are close enough for some rule to apply. Their other features are costly, and wait for this."""
    share, found, edits = measures["share"], measures["found"], measures["edits"]
    is_near = (share >= settings.suspect_threshold) & ((kind == QUESTION) | (edits <= _NEAR_EDITS))
    is_near &= found >= np.maximum(measures["missing"], np.where(share >= 0.8, PHRASE, SENTENCE))
    is_edited = (kind == QUESTION) & (edits <= 1 - settings.threshold + _ALLOWANCE) & (found >= 1)
    is_close = (share >= settings.threshold - _ALLOWANCE) & (is_edited | (found >= TWO_SENTENCES))
    return np.asarray(is_near | is_close | (edits == 0) | (measures["ngram"] >= CLAUSE))


class Judgements(NamedTuple):
    """For each match: its severity, its rule as a place in RULES, and its kind as a place in MATCHES."""

    severity: Ints
    rule: Ints
    match: Ints


def judge(matches: Features) -> Judgements:
    """A match that no rule condemns is suspect only if it is near, which is the last rule."""
    applies = np.array([rule.applies(matches) for rule in RULES])
    deciding, is_near = applies.argmax(axis=0), applies[-1]
    is_condemned = applies.any(axis=0) & np.array([rule.severity == CONTAMINATED for rule in RULES])[deciding]
    deciding[matches.is_fragment & ~is_condemned] = len(RULES) - 1
    severity = np.select([is_condemned, is_near], [CONTAMINATED, SUSPECT], CLEAN)
    return Judgements(severity, deciding, matches.match(~is_condemned & (deciding < len(RULES) - 1)))
