"""Which items say enough to be found at all."""

import numpy as np

from provenance.core.arrays import Bytes, Floats, Ints, Mask
from provenance.matching.interface import CONTAMINATED
from provenance.matching.lexical.answers import ANSWERS
from provenance.matching.lexical.differences import DIFFERENCES
from provenance.matching.lexical.features import Features, whole_measures
from provenance.matching.lexical.index import Metadata
from provenance.matching.lexical.parts import ANSWER, CHOICE, FULL_TEXT, NAME, PASSAGE, QUESTION, TESTS
from provenance.matching.lexical.placement import PLACEMENT
from provenance.matching.lexical.rules import judge
from provenance.matching.lexical.support import SUPPORTS
from provenance.matching.settings import Settings


def checkable_items(metadata: Metadata, lengths: Ints, sought: Ints, settings: Settings) -> Bytes:
    """Whether each item would be `contaminated` if a row put it as a model is asked it: unchanged, with no answer."""
    items, kind, information = len(metadata.first_part) - 1, metadata.kind, metadata.distinctiveness
    has_question = np.bincount(metadata.item[(kind == QUESTION) & (lengths > 0)], minlength=items) > 0
    sought = sought[~(np.isin(kind[sought], (ANSWER, TESTS)) & has_question[metadata.item[sought]])]

    def for_each_item(is_counted: Mask, values: Floats | None = None) -> Ints | Floats:
        weights = None if values is None else values[is_counted]
        return np.bincount(metadata.item[is_counted], weights, minlength=items)[metadata.item[sought]]

    supports, differences, answers, placements = (
        np.zeros(len(sought), fields) for fields in (SUPPORTS, DIFFERENCES, ANSWERS, PLACEMENT)
    )
    choices = for_each_item(kind == CHOICE)
    supports["choices"] = np.where(
        choices, for_each_item((kind == CHOICE) & (lengths > 0)) / np.maximum(choices, 1), -1
    )
    supports["choice_information"] = for_each_item(kind == CHOICE, information)
    supports["setting_information"] = for_each_item((kind == PASSAGE) | (kind == NAME), information)
    supports["question_near"] = has_question[metadata.item[sought]]
    placements["is_posed"] = True
    own = (metadata, sought, lengths[sought], np.ones(len(sought), bool))
    features = Features(settings, *own, whole_measures(information[sought]), differences, supports, answers, placements)
    is_checkable = np.zeros(items, np.uint8)
    is_checkable[metadata.item[sought[judge(features).severity == CONTAMINATED]]] = 1
    is_checkable[metadata.item[(kind == FULL_TEXT) & (lengths >= settings.ngram_size)]] = 1
    return is_checkable
