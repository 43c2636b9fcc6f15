"""The rules that turn a confirmed match into a severity. Information is counted in rare words.

Each rule only gains hits as a threshold falls. docs/matching.md gives the reasons behind them.
"""

from dataclasses import dataclass

import numpy as np

from provenance.compiled import Floats, Ints
from provenance.overlap import alignment, placement, support
from provenance.overlap.index import Catalogue
from provenance.overlap.parts import ANSWER, CHOICE, FULL_TEXT, NAME, PASSAGE, QUESTION
from provenance.overlap.settings import Settings

CLEAN, SUSPECT, CONTAMINATED = range(3)

# The information that makes a match no coincidence, for each kind of match.
_NGRAM, _WHOLE_QUESTION, _WITH_SUPPORT = 2.5, 1.5, 2.5
_FEW_EDITS, _RENUMBERED, _MANY_EDITS, _PIECE = 1.8, 2.4, 8.0, 12.0
_SOLUTION, _RENUMBERED_SOLUTION = 7.0, 14.0
# The same for a short question by itself: on a line of its own, asked within a line, or as words of a sentence. A
# multiple-choice stem needs more, since it was written to be completed by its choices.
_POSED, _ASKED, _EMBEDDED, _STEM_SURCHARGE = 2.0, 2.6, 4.5, 0.4
_SHORT_TOKENS = 5
# A question with less than this may be asked independently, so other choices after it make it another item.
_COMMONPLACE = 4.0
_ASK_SHARE = 0.5
# At the default threshold of 0.7, a piece or a lightly edited copy needs a share of 0.5, and edits are few up to 0.26.
_SHARE_ALLOWANCE, _EDIT_MARGIN = 0.2, 0.04
_RENUMBERED_EDITS = 0.08
# More words than this lost in one place are other content, not edits.
_SCATTERED_WORDS = 3
# With an edit every so many tokens, a missing last sentence is one more edit, and no sign of a quoted passage.
_EDITED_THROUGHOUT = 14


@dataclass(frozen=True)
class Matches:
    """Parallel arrays, one element for each match."""

    kind: Ints
    length: Ints
    distinctiveness: Floats
    is_whole: Ints
    measures: Floats
    supports: Floats
    placements: Ints


def is_worth_judging(measures: Floats, settings: Settings) -> Ints:
    is_close = measures[:, alignment.SHARE] >= min(settings.suspect_threshold, settings.threshold - _SHARE_ALLOWANCE)
    return np.asarray(is_close | (measures[:, alignment.NGRAM] >= _NGRAM))


def _backing(matches: Matches) -> Floats:
    """The information in the item's other parts, if enough of them are near."""
    near = matches.supports.T
    # A full set of choices is telling even if each is a bare number.
    choices = np.where(near[support.CHOICES] >= 0.7, near[support.CHOICE_INFORMATION], 0)
    return np.maximum(choices, near[support.ANSWER_INFORMATION]) + near[support.SETTING_INFORMATION]  # type: ignore[no-any-return]


def _is_other_item(matches: Matches) -> Ints:
    """Whether the match is followed by choices that are not the item's."""
    return np.asarray((matches.supports[:, support.LIST_FOLLOWS] > 0) & (matches.supports[:, support.CHOICES] < 0.7))


def _whole_question_is_leaked(matches: Matches, settings: Settings) -> Ints:
    near, information, backing = matches.supports.T, matches.distinctiveness, _backing(matches)
    places = matches.placements.T
    needed = np.where(places[placement.IS_POSED], _POSED, np.where(places[placement.IS_ASKED], _ASKED, _EMBEDDED))
    # The order of its words counts for a little too.
    held = information + 0.1 * (matches.length - _SHORT_TOKENS) - _STEM_SURCHARGE * (near[support.CHOICES] >= 0)
    is_short_but_telling = (held >= needed) & (matches.length >= _SHORT_TOKENS - places[placement.IS_ASKED])
    is_telling = np.where(matches.length < settings.ngram_size, is_short_but_telling, information >= _WHOLE_QUESTION)
    has_choices = (near[support.CHOICES] >= 0.7) & (near[support.CHOICE_INFORMATION] >= 0.8)
    is_backed = (backing > 0) & (information + backing >= _WITH_SUPPORT)
    is_other_item = _is_other_item(matches) & (information < _COMMONPLACE) & (matches.length < settings.ngram_size)
    return np.asarray(has_choices | ((is_telling | is_backed) & ~is_other_item))


def _edited_question_is_leaked(matches: Matches, settings: Settings) -> Ints:
    """The less a question says, the closer a copy of it must be, for others will have asked much the same."""
    share, ask, found, missing, ngram, edits, numbers, gaps, widest = matches.measures.T
    has_most, most_edits = share >= settings.threshold - _SHARE_ALLOWANCE, 1 - settings.threshold - _EDIT_MARGIN
    is_scattered = (widest <= _SCATTERED_WORDS) & (found >= 1.3 * missing)
    is_slight = (share >= settings.threshold - _SHARE_ALLOWANCE / 4) & (edits + numbers <= most_edits - _EDIT_MARGIN)
    is_moderate = has_most & (np.where(found >= _MANY_EDITS, edits, edits + numbers) <= most_edits)
    few_edits = is_scattered & np.where(found >= _COMMONPLACE, is_moderate, is_slight & (found >= _FEW_EDITS))
    renumbered = (
        (share >= settings.threshold) & (edits <= _RENUMBERED_EDITS * (found >= _COMMONPLACE)) & (found >= _RENUMBERED)
    )
    many_edits = (share >= settings.threshold) & (found >= _MANY_EDITS) & (found >= 2 * missing)
    has_no_choices = matches.supports[:, support.CHOICES] < 0
    piece = has_most & (gaps <= 2) & (found >= _PIECE) & (ngram >= _NGRAM) & has_no_choices
    is_same_item = ~_is_other_item(matches)
    is_asked = (ask >= min(_ASK_SHARE, settings.threshold)) | (
        (gaps >= matches.length / _EDITED_THROUGHOUT) & (edits <= most_edits)
    )
    alone = (matches.length >= settings.ngram_size) & is_asked
    alone &= ((few_edits | many_edits | piece) & is_same_item) | (renumbered & (is_same_item | (numbers > 0)))
    is_close = (share >= settings.threshold) & (edits <= most_edits - _EDIT_MARGIN) & (found >= 2 * missing)
    return np.asarray(alone | (is_close & (_backing(matches) >= 3) & is_same_item))


def severities(matches: Matches, settings: Settings) -> Ints:
    share, _, found, missing, ngram, edits, numbers, *_ = matches.measures.T
    kind, is_long = matches.kind, matches.length >= settings.ngram_size
    question = np.where(
        matches.is_whole, _whole_question_is_leaked(matches, settings), _edited_question_is_leaked(matches, settings)
    )
    is_copy = (share - numbers >= settings.threshold) & (found >= _SOLUTION) & (found >= 2 * missing)
    is_renumbered = (share >= settings.threshold) & (edits <= _RENUMBERED_EDITS) & (found >= _RENUMBERED_SOLUTION)
    solution = (kind == ANSWER) & (is_copy | is_renumbered)
    beside_question = np.isin(kind, (ANSWER, CHOICE, PASSAGE)) & matches.is_whole
    beside_question &= (matches.supports[:, support.QUESTION_NEAR] > 0) & (_backing(matches) >= _WITH_SUPPORT)
    is_leaked = ((kind == QUESTION) & question) | solution | beside_question

    is_close = (
        (share >= settings.suspect_threshold) & (found >= np.where(share >= 0.8, 1.5, 3)) & (found >= missing) & is_long
    )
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
    placements = np.ones((len(sought), placement.PLACEMENTS), np.int64)
    measures = whole_measures(information[sought])
    matches = Matches(
        kind[sought], lengths[sought], information[sought], np.ones(len(sought), bool), measures, supports, placements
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
