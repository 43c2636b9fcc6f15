"""The rules that turn a confirmed match into a severity. Information is counted in rare words.

Each rule only gains hits as a threshold falls. docs/matching.md gives the reasons behind them.
"""

from dataclasses import dataclass

import numpy as np

from provenance.compiled import Floats, Ints
from provenance.overlap import alignment, support
from provenance.overlap.index import Catalogue
from provenance.overlap.parts import ANSWER, CHOICE, FULL_TEXT, NAME, PASSAGE, QUESTION
from provenance.overlap.settings import Settings

CLEAN, SUSPECT, CONTAMINATED = range(3)

# Information that makes a match no coincidence: an n-gram; a whole question; a short whole question; a question with
# edits; an answer alone; a large piece of a question; a question together with what stands near it.
_NGRAM, _WHOLE, _SHORT, _EDITED, _SOLUTION, _PIECE, _TOGETHER = 2.5, 1.5, 2.0, 3.0, 7.0, 12.0, 2.5
_SHORT_TOKENS = 5
# A question with less than this may be asked independently, so other choices after it make it another item.
_COMMONPLACE = 8.0
_ASK_SHARE = 0.5
_PIECE_ALLOWANCE = 0.15


@dataclass(frozen=True)
class Matches:
    """Parallel arrays, one element for each match."""

    kind: Ints
    length: Ints
    distinctiveness: Floats
    is_whole: Ints
    measures: Floats
    supports: Floats


def is_worth_judging(measures: Floats, settings: Settings) -> Ints:
    is_close = measures[:, alignment.SHARE] >= min(settings.suspect_threshold, settings.threshold - _PIECE_ALLOWANCE)
    return np.asarray(is_close | (measures[:, alignment.NGRAM] >= _NGRAM))


def _backing(matches: Matches) -> Floats:
    """The information in the item's other parts, if enough of them are near."""
    near = matches.supports.T
    # A full set of choices is telling even if each is a bare number.
    choices = np.where(near[support.CHOICES] >= 0.7, near[support.CHOICE_INFORMATION], 0)
    return np.maximum(choices, near[support.ANSWER_INFORMATION]) + near[support.SETTING_INFORMATION]  # type: ignore[no-any-return]


def _question_is_leaked(matches: Matches, settings: Settings) -> Ints:
    share, ask, found, missing, ngram, changed = matches.measures.T
    near, is_short, backing = matches.supports.T, matches.length < settings.ngram_size, _backing(matches)
    has_choices = (near[support.CHOICES] >= 0.7) & (near[support.CHOICE_INFORMATION] >= 0.8)
    is_other_item = (near[support.LIST_FOLLOWS] > 0) & (near[support.CHOICES] < 0.5)

    alone = np.where(
        is_short,
        (matches.distinctiveness >= _SHORT) & (matches.length >= _SHORT_TOKENS),
        matches.distinctiveness >= _WHOLE,
    )
    whole = matches.is_whole & alone & ~(is_other_item & (matches.distinctiveness < _COMMONPLACE))
    backed = matches.is_whole & (
        has_choices | ((backing > 0) & (matches.distinctiveness + backing >= _TOGETHER) & ~is_other_item)
    )

    is_asked = ~is_short & (ask >= min(_ASK_SHARE, settings.threshold)) & ~(is_other_item & (changed == 0))
    edited = is_asked & (share >= settings.threshold) & (found >= _EDITED)
    piece = is_asked & (share >= settings.threshold - _PIECE_ALLOWANCE) & (found >= _PIECE) & (ngram >= _NGRAM)
    edited_and_backed = (share >= settings.threshold - _PIECE_ALLOWANCE * ~is_short) & (backing >= 3) & (found >= 1)
    return np.asarray(whole | backed | (~matches.is_whole & (edited | piece | edited_and_backed)))


def severities(matches: Matches, settings: Settings) -> Ints:
    share, _, found, _, ngram, _ = matches.measures.T
    kind, is_long = matches.kind, matches.length >= settings.ngram_size
    solution = (kind == ANSWER) & (share >= settings.threshold) & (found >= _SOLUTION)
    beside_question = np.isin(kind, (ANSWER, CHOICE, PASSAGE)) & matches.is_whole
    beside_question &= (matches.supports[:, support.QUESTION_NEAR] > 0) & (_backing(matches) >= _TOGETHER)
    is_leaked = ((kind == QUESTION) & _question_is_leaked(matches, settings)) | solution | beside_question

    is_close = (share >= settings.suspect_threshold) & (found >= _EDITED) & is_long
    is_short_and_whole = (
        (kind == QUESTION) & matches.is_whole & (matches.length >= 4) & (matches.distinctiveness >= 1.2)
    )
    is_doubtful = (np.isin(kind, (QUESTION, ANSWER)) & (is_close | (ngram >= _NGRAM))) | is_short_and_whole
    return np.where(is_leaked | (kind == FULL_TEXT), CONTAMINATED, np.where(is_doubtful, SUSPECT, CLEAN))


def checkable_items(catalogue: Catalogue, lengths: Ints, sought: Ints, settings: Settings) -> Ints:
    """Whether each item would be found `contaminated` if it stood in a row unchanged, with all its parts."""
    items, kind, information = len(catalogue.first_part) - 1, catalogue.kind, catalogue.distinctiveness

    def for_each_item(is_counted: Ints, values: Floats | None = None) -> Floats:
        weights = None if values is None else values[is_counted]
        return np.bincount(catalogue.item[is_counted], weights, minlength=items)[catalogue.item[sought]]

    supports = np.zeros((len(sought), support.SUPPORTS), np.float32)
    supports[:, support.CHOICES] = for_each_item((kind == CHOICE) & (lengths > 0)) / np.maximum(
        for_each_item(kind == CHOICE), 1
    )
    supports[:, support.CHOICE_INFORMATION] = for_each_item(kind == CHOICE, information)
    best_answer = np.zeros(items, np.float32)
    is_answer = (kind == ANSWER) | (catalogue.is_right_choice > 0)
    np.maximum.at(best_answer, catalogue.item[is_answer], information[is_answer])
    supports[:, support.ANSWER_INFORMATION] = best_answer[catalogue.item[sought]]
    supports[:, support.SETTING_INFORMATION] = for_each_item((kind == PASSAGE) | (kind == NAME), information)
    supports[:, support.QUESTION_NEAR] = for_each_item((kind == QUESTION) & (lengths > 0))
    measures = whole_measures(information[sought])
    matches = Matches(
        kind[sought], lengths[sought], information[sought], np.ones(len(sought), bool), measures, supports
    )
    is_checkable = np.zeros(items, np.uint8)
    is_checkable[catalogue.item[sought[severities(matches, settings) == CONTAMINATED]]] = 1
    is_checkable[catalogue.item[(kind == FULL_TEXT) & (lengths >= settings.ngram_size)]] = 1
    return is_checkable


def whole_measures(information: Floats) -> Floats:
    measures = np.zeros((len(information), alignment.MEASURES), np.float32)
    measures[:, [alignment.SHARE, alignment.ASK_SHARE]] = 1
    measures[:, alignment.FOUND] = information
    return measures
