"""All that is known of a confirmed match, in the terms that the rules use."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from provenance.core.arrays import Bytes, Floats, Ints, Mask, Records
from provenance.core.matches import ITEM_PARTS, MATCHES
from provenance.matching.lexical.alignment import MEASURES
from provenance.matching.lexical.index import Metadata
from provenance.matching.lexical.parts import ANSWER, FULL_TEXT, QUESTION, TESTS
from provenance.matching.settings import Settings

# The share of an item's choices that counts as its set of choices.
_MOST_CHOICES = 0.7
# With an edit every so many words, what is missing from a text is missing by chance.
_WORDS_AN_EDIT = 12
# Fewer tokens than this leave too little to tell an edited copy by.
_SENTENCE_TOKENS = 10
# In rare words: the new content that makes a sentence say something more, and the own wording that makes a story.
_CONDITION = 1.2
_STORY = 5.0
# Two items with one wording are twins, and more are a template.
_TWINS = 2
# The highest score of anything but a copy.
_NEARLY_ONE = 0.99


@dataclass(frozen=True)
class Features:
    """Parallel arrays, one element for each match. Information is counted in rare words."""

    settings: Settings
    metadata: Metadata
    parts: Ints
    # The part's tokens.
    length: Ints
    # Whether the window spells the part from end to end, whatever its operators.
    is_whole: Mask
    measures: Records
    differences: Records
    supports: Records
    answers: Records
    placements: Records

    def is_of(self, *kinds: int) -> Mask:
        """Whether the part is of one of these kinds."""
        return np.asarray(np.logical_or.reduce([self.kind == kind for kind in kinds]))

    def measure(self, name: str) -> Floats:
        """A field of MEASURES."""
        return self.measures[name]

    def count(self, name: str) -> Ints:
        """One of the counts in DIFFERENCES."""
        return self.differences[name]

    def has_no(self, *names: str) -> Mask:
        """Whether all these fields of DIFFERENCES are zero."""
        return np.asarray(~np.any([self.differences[name] for name in names], axis=0))

    def amount(self, name: str) -> Floats:
        """One of the amounts of content in DIFFERENCES."""
        return self.differences[name]

    def support(self, name: str) -> Floats:
        """A field of SUPPORTS."""
        return self.supports[name]

    def mostly_found(self, information: float | Floats) -> Mask:
        """Whether so much information was found, and twice as much as was not."""
        return np.asarray(self.found >= np.maximum(information, 2 * self.measures["missing"]))

    @property
    def threshold(self) -> float:
        """The policy's."""
        return self.settings.threshold

    @cached_property
    def kind(self) -> Bytes:
        """The part's."""
        return self.metadata.kind[self.parts]

    @cached_property
    def information(self) -> Floats:
        """In the whole part."""
        return self.metadata.distinctiveness[self.parts]

    @cached_property
    def numbers(self) -> Ints:
        """How many the part has."""
        return self.metadata.numbers[self.parts]

    @property
    def share(self) -> Floats:
        """Of the part that was found, with any number standing for any other."""
        return self.measures["share"]

    @property
    def found(self) -> Floats:
        """The information in what was found."""
        return self.measures["found"]

    @property
    def edits(self) -> Floats:
        """For each word, apart from numbers."""
        return self.measures["edits"]

    @property
    def own_wording(self) -> Floats:
        """The content found, other than the common stock of textbook exercises."""
        return self.differences["own_wording"]

    @cached_property
    def changed_share(self) -> Floats:
        """The share of the part's tokens that are other numbers, operators or formulas."""
        changed = np.maximum(self.count("changed_terms"), self.count("new_numbers"))
        return np.asarray(np.minimum(changed / self.length.clip(1), 1))

    @cached_property
    def beside(self) -> Floats:
        """The information in those of the item's other parts that are near."""
        choices = self.support("choice_information") * self.has_its_choices
        return np.maximum(choices, self.support("answer_information")) + self.support("setting_information")

    @cached_property
    def is_question(self) -> Mask:
        """Whether the part is a wording of the question."""
        return self.is_of(QUESTION)

    @cached_property
    def is_long(self) -> Mask:
        """Whether the part has an n-gram."""
        return np.asarray(self.length >= self.settings.ngram_size)

    @cached_property
    def is_sentence(self) -> Mask:
        """Whether the part can be known after edits. A number counts twice, and a short stem is only a phrase."""
        return self.is_long | ((self.length + self.numbers >= _SENTENCE_TOKENS) & ~self.item_has_choices)

    @property
    def is_posed(self) -> Mask:
        """Whether the match is a sentence that opens or ends its line."""
        return self.placements["is_posed"]

    @property
    def is_asked(self) -> Mask:
        """Whether a question mark ends the match."""
        return self.placements["is_asked"]

    @cached_property
    def is_templated(self) -> Mask:
        """Whether the benchmark itself has this wording with several sets of numbers."""
        return np.asarray(self.metadata.renumberings[self.parts] > _TWINS)

    @cached_property
    def is_copy(self) -> Mask:
        """Whether nothing but formatting differs."""
        return self.has_no("places") & ~self.is_of(FULL_TEXT)

    @property
    def is_fragment(self) -> Mask:
        """Whether too little was found to say how the rest differs."""
        return self.share < 0.5

    @cached_property
    def is_edited_throughout(self) -> Mask:
        """Whether words come and go all through the text, as they do in a disguised or a retold copy."""
        slips = (
            self.count("slips") + self.count("lost_terms") * (self.count("slips") > 0) + self.count("lost_negations")
        )
        edits = slips + self.count("swaps") + self.count("changed_names")
        needed = np.minimum(self.metadata.words[self.parts], self.length) // _WORDS_AN_EDIT
        return np.asarray((slips >= np.maximum(needed, 2)) | (edits >= np.maximum(needed + 1, 3)))

    @cached_property
    def is_retold_story(self) -> Mask:
        """Whether a story's set-up has other numbers, so that the row was made from it and is not its sequel."""
        return (self.count("other_givens") > 0) & (self.own_wording >= _STORY)

    @cached_property
    def has_other_terms(self) -> Mask:
        """Whether numbers, operators or formulas differ, or the answer does."""
        changes = self.count("changed_terms") + self.count("added_terms")
        is_changed = changes + self.count("lost_terms") > 0
        # Dropping words from a formula can leave another operator between two terms.
        is_chance = self.is_edited_throughout & (changes <= (self.count("slips") + 1) // 3)
        return (is_changed & ((self.count("new_numbers") > 0) | ~is_chance)) | self.has_other_answer

    @cached_property
    def says_the_opposite(self) -> Mask:
        """Whether a word such as "not" or "smallest" differs."""
        is_chance = self.is_edited_throughout & (self.count("places") > 2)
        return (self.count("opposites") > 0) | ((self.count("lost_negations") > 0) & ~is_chance)

    @cached_property
    def goes_on(self) -> Mask:
        """Whether the row's sentence says more where the item's has ended."""
        return self.amount("continuation") >= _CONDITION

    @property
    def has_its_answer(self) -> Mask:
        """Whether the row states the item's final answer."""
        return self.answers["is_same"]

    @cached_property
    def has_other_answer(self) -> Mask:
        """Whether the row states another final answer. Where the question says nothing new, that is a wrong one."""
        says_the_same = self.has_no("changed_terms", "added_terms", "lost_terms", "opposites", "swaps", "added")
        return np.asarray(self.answers["is_other"] & ~says_the_same)

    @cached_property
    def item_has_choices(self) -> Mask:
        """Whether the item is multiple-choice."""
        return self.support("choices") >= 0

    @cached_property
    def has_its_choices(self) -> Mask:
        """Whether the item's choices are near."""
        return self.support("choices") >= _MOST_CHOICES

    @cached_property
    def is_confirmed(self) -> Mask:
        """Whether the item's answer, or choices that could be no other question's, show which problem is meant."""
        return self.has_its_answer | (self.has_its_choices & (self.support("choice_information") >= _STORY))

    @cached_property
    def has_other_choices(self) -> Mask:
        """Whether a list follows that is not the item's choices."""
        return np.asarray(self.supports["list_follows"] & ~self.has_its_choices)

    def match(self, is_spared: Mask) -> Ints:
        """The kind of each match, as a place in MATCHES. One that a rule spared is not the same problem."""
        is_variant = is_spared | self.has_other_terms | self.says_the_opposite | (self.count("changed_names") > 0)
        edited = np.where(
            is_variant & ~self.is_fragment & ~self.is_of(FULL_TEXT), MATCHES.index("variant"), MATCHES.index("edited")
        )
        return np.where(self.is_copy, MATCHES.index("copy"), edited)

    @property
    def part(self) -> Ints:
        """What each match is of, as a place in ITEM_PARTS."""
        others = np.where(self.is_of(ANSWER), ITEM_PARTS.index("answer"), ITEM_PARTS.index("question"))
        return np.where(self.is_of(TESTS), ITEM_PARTS.index("tests"), others)

    @cached_property
    def score(self) -> Floats:
        """The share of the part that stands there unchanged. It is 1 for a copy alone."""
        return np.where(self.is_copy, 1.0, np.minimum(self.share * (1 - self.changed_share), _NEARLY_ONE)).round(4)


def whole_measures(information: Floats) -> Records:
    """The MEASURES of parts that were found whole, and hold so much information."""
    measures = np.zeros(len(information), MEASURES)
    measures["share"] = measures["ask_share"] = 1
    measures["found"] = information
    return measures
