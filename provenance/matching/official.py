"""The rule that a match within a row of a benchmark's official train split is at most suspect against it.

It revises any matcher's findings. For a strong one on an item that has twins (twins.py), it looks for their texts in
the row, whole and by their letters. The finding is excused if it lies within them, and nothing that the item has and
they lack stands beside them. They are then blanked and the row is searched again, since they may have hidden a copy.
Weak findings on that item within them get the rule too, so that the row has it whichever finding is reported.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from provenance.core.arrays import Bytes, Ints, Records
from provenance.core.items import Item
from provenance.matching.interface import CONTAMINATED, SUSPECT, Matcher, Searcher
from provenance.matching.lexical.notation import IMPLIED, WRITTEN
from provenance.matching.lexical.operators import operators_in
from provenance.matching.lexical.tokens import Tokeniser
from provenance.matching.semantic.rules import OVER_BUDGET_RULE
from provenance.matching.twins import Twins

OFFICIAL_RULE = "official-train-split"

# A match may run on into a wrapper, of which so many words can be the item's by chance: "the answer is".
_STRAY_WORDS = 3
# In tokens: the longest run of a chat template between two texts of a row.
_WRAPPER = 16
# Phrases of this many words tell an item from its twin, and most of them outlast a light edit.
_PHRASE = 3
# The phrases that an answer or a passage needs to point to the item. Any solution may come across `\frac{1}{2}`.
_TELLING_PHRASES = 8
# What many copies strip: GSM8K's calculator notes and MATH's figure code.
_ASIDE = re.compile(r"<<[^<>\n]*>>|\[asy\].*?\[/asy\]", re.S)

_Phrase = tuple[bytes, ...]
# From one token up to another.
_Span = tuple[int, int]


class _Text:
    """A text as folded tokens."""

    def __init__(self, tokeniser: Tokeniser, content: bytes) -> None:
        data, ends = np.frombuffer(bytearray(content), np.uint8), np.array([len(content)])
        tokens = tokeniser(data, np.array([0]), ends)
        self.content, self.count = content, len(tokens.starts) - 1
        # A twin may differ from its item by one operator alone.
        self._operators = operators_in(tokeniser, tokens, data, ends) & (WRITTEN | IMPLIED)
        self._starts = tokens.starts.astype(np.int64)
        self.letters = tokens.letters[: self._starts[-1]].tobytes()
        # The byte at which each token starts, and then the text's end.
        self.origins = np.append(tokeniser.origins(slice(self.count)), len(content))

    def spans_of(self, findings: Records) -> list[_Span]:
        """The tokens of findings whose spans are bytes of this text."""
        firsts, ends = np.searchsorted(self.origins[:-1], [findings["start"], findings["end"]]).tolist()
        return list(zip(firsts, ends, strict=True))

    def word(self, token: int) -> bytes:
        return self.letters[self._starts[token] : self._starts[token + 1]]

    def words(self, first: int, end: int) -> list[bytes]:
        """These tokens, with the signs between them."""
        words: list[bytes] = []
        for token in range(first, end):
            sign = self._operators[token]
            words += [sign.tobytes(), self.word(token)] if sign else [self.word(token)]
        return words

    def places_of(self, letters: bytes, touching: _Span) -> Iterator[_Span]:
        """Where whole tokens spell these letters, with at least one token in that span."""
        low, high = max(self._starts[touching[0]] - len(letters) + 1, 0), self._starts[touching[1]] + len(letters) - 1
        start = self.letters.find(letters, low, high)
        while start >= 0:
            first, end = np.searchsorted(self._starts, [start, start + len(letters)]).tolist()
            if self._starts[first] == start and self._starts[end] == start + len(letters):
                yield first, end
            start = self.letters.find(letters, start + 1, high)


def _runs(words: Sequence[bytes], size: int) -> set[_Phrase]:
    return set(zip(*(words[offset:] for offset in range(size)), strict=False))


def _held_phrases(words: Sequence[bytes]) -> set[_Phrase]:
    """With the shorter ones, since a choice or an answer may be one word."""
    return {phrase for size in range(1, _PHRASE + 1) for phrase in _runs(words, size)}


def _phrases(texts: Iterable[_Text]) -> set[_Phrase]:
    every = (text.words(0, text.count) for text in texts)
    return {phrase for words in every for phrase in _runs(words, min(len(words), _PHRASE))}


@dataclass(frozen=True)
class _Twin:
    """An official row: the letters of its questions and of all its pieces, and every phrase in it."""

    questions: set[bytes]
    pieces: set[bytes]
    phrases: set[_Phrase]


class _Comparison:
    """An item and its twins, ready to be told apart in a row."""

    def __init__(self, tokeniser: Tokeniser, twins: Twins) -> None:
        self._tokeniser, item = tokeniser, twins.item
        questions, choices = self._read(item.questions), self._read(item.choices)
        others = self._read([item.passage, *item.answers, item.tests])
        self._asked = [question.letters for question in questions]
        self._questions = [_phrases([question]) for question in questions]
        # Each with the number of its own phrases that it needs to point to the item.
        self._rest = [(_phrases(choices), 2), *((_phrases([text]), _TELLING_PHRASES) for text in others)]
        texts = [*questions, *choices, *others]
        self._words = {text.word(token) for text in texts for token in range(text.count)}
        self._reach = sum(text.count for text in texts) + len(choices) + _WRAPPER
        self._twins = [self._twin(row) for row in twins.rows]

    def _read(self, texts: Iterable[str]) -> list[_Text]:
        read = (_Text(self._tokeniser, text.encode("utf-8", "replace")) for text in texts if text)
        return [text for text in read if text.count]

    def _twin(self, row: Item) -> _Twin:
        texts = self._read([row.passage, *row.questions, *row.choices, *row.answers, row.tests])
        # A copy of the item must not pass for a part of a longer text.
        divisible = [text.content.decode() for text in texts if not any(each in text.letters for each in self._asked)]
        stripped = [_ASIDE.sub("", text) for text in divisible]
        # A text file has a row for each line.
        lines = self._read({line for text in divisible + stripped for line in text.splitlines()})
        phrases = {phrase for text in texts for phrase in _held_phrases(text.words(0, text.count))}
        questions = {question.letters for question in self._read(row.questions)}
        return _Twin(questions, {piece.letters for piece in texts + lines}, phrases)

    def _own_parts(self, twins: Sequence[_Twin]) -> list[set[_Phrase]]:
        """For each part of the item that can tell it from these twins, the phrases that they lack."""

        def own(phrases: set[_Phrase]) -> set[_Phrase]:
            return phrases.difference(*(twin.phrases for twin in twins))

        questions = [own(question) for question in self._questions]
        # Where the question is the same, the shortest answer is all that tells them apart.
        is_shared = not all(questions)
        rest = [part for phrases, needed in self._rest if len(part := own(phrases)) >= needed or is_shared]
        return [part for part in questions + rest if part]

    def _lies_within(self, row: _Text, match: _Span, pieces: Iterable[_Span]) -> bool:
        """Whether a match is of these pieces, but for some tokens of a wrapper."""
        strays = set(range(*match)).difference(*(range(*piece) for piece in pieces))
        is_mostly_official = 2 * len(strays) < match[1] - match[0]
        return is_mostly_official and sum(row.word(token) in self._words for token in strays) <= _STRAY_WORDS

    def official_pieces(self, row: _Text, match: _Span) -> set[_Span]:
        """The pieces of twins within which a match lies. Empty if it does not, or the item's own text is near."""
        found = [{span for piece in twin.pieces for span in row.places_of(piece, match)} for twin in self._twins]
        pieces = set[_Span]().union(*found)
        if not self._lies_within(row, match, pieces):
            return set()
        around = max(match[0] - self._reach, 0), min(match[1] + self._reach, row.count)
        # What a twin has is not the item's own. But one whose question is absent only shares a line with this row.
        asked = [twin for twin in self._twins if any(any(row.places_of(each, around)) for each in twin.questions)]
        present = asked or [twin for twin, spans in zip(self._twins, found, strict=True) if spans]
        near = _held_phrases(row.words(*around))
        return set() if any(2 * len(part & near) > len(part) for part in self._own_parts(present)) else pieces


class OfficialSearcher:
    """A searcher whose strong findings within official rows are made suspect. Findings number the `rules`."""

    def __init__(self, searcher: Searcher, twins: Mapping[int, Twins], rules: Sequence[str]) -> None:
        self._searcher, self._twins, self._rule = searcher, twins, rules.index(OFFICIAL_RULE)
        # These mark a passage as unexamined, which the rule must never hide.
        self._markers = [number for number, rule in enumerate(rules) if rule == OVER_BUDGET_RULE]
        self.longest_part = searcher.longest_part
        self._items = np.array(list(twins))
        self._tokeniser = Tokeniser()
        self._comparisons: dict[int, _Comparison] = {}

    def _strong_on(self, item: int, content: Bytes) -> Records:
        found = self._searcher.search(content, np.array([0]), np.array([len(content)]))
        return found.compress((found["item"] == item) & (found["severity"] == CONTAMINATED))

    def _revised(self, row: _Text, item: int, found: Records) -> Records:
        """What takes the place of a row's findings on one item, some of them strong. Spans are bytes of the row."""
        if item not in self._comparisons:
            self._comparisons[item] = _Comparison(self._tokeniser, self._twins[item])
        comparison, excused = self._comparisons[item], []
        blanked = np.frombuffer(bytearray(row.content), np.uint8)
        blank: set[_Span] = set()
        findings, weak = found[found["severity"] == CONTAMINATED], found[found["severity"] != CONTAMINATED]
        # A matcher may report one of several copies at a time. Each round blanks more of the row, so they end.
        while len(findings):
            pieces = [comparison.official_pieces(row, span) - blank for span in row.spans_of(findings)]
            is_within = np.array([bool(each) for each in pieces])
            findings["severity"][is_within], findings["rule"][is_within] = SUSPECT, self._rule
            if not is_within.all():
                break
            excused.append(findings)
            blank = blank.union(*pieces)
            for first, end in blank:
                blanked[row.origins[first] : row.origins[end]] = ord("\n")
            findings = self._strong_on(item, blanked)
        if excused:
            # A row's hit on an item is its best finding, and a weak one may now outscore those that were lowered.
            is_official = np.array([bool(comparison.official_pieces(row, span)) for span in row.spans_of(weak)], bool)
            weak["rule"][is_official & ~np.isin(weak["rule"], self._markers)] = self._rule
        return np.concatenate([weak, *excused, findings])

    def search(self, data: Bytes, begins: Ints, ends: Ints) -> Records:
        """FINDING records for the texts `data[begins[i]:ends[i]]`, possibly several for one text and item."""
        findings = self._searcher.search(data, begins, ends)
        pairs = findings["text"] << 32 | findings["item"]
        is_strong = (findings["severity"] == CONTAMINATED) & np.isin(findings["item"], self._items)
        is_doubted = np.isin(pairs, pairs[is_strong])
        doubted, revised = findings[is_doubted], [findings[~is_doubted]]
        for text in np.unique(doubted["text"]).tolist():
            row = _Text(self._tokeniser, data[begins[text] : ends[text]].tobytes())
            in_row = _moved(doubted[doubted["text"] == text], 0, -begins[text])
            for item in np.unique(in_row["item"]).tolist():
                revised.append(_moved(self._revised(row, item, in_row[in_row["item"] == item]), text, begins[text]))
        return np.concatenate(revised)


def _moved(findings: Records, text: int, offset: int) -> Records:
    findings["text"] = text
    findings["start"] += offset
    findings["end"] += offset
    return findings


class OfficialMatcher:
    """A matcher under the rule."""

    def __init__(self, matcher: Matcher, twins: Mapping[int, Twins]) -> None:
        self._matcher, self._twins = matcher, twins
        self.methods, self.rules = matcher.methods, (*matcher.rules, OFFICIAL_RULE)
        self.cache_key = f"{matcher.cache_key} {hashlib.sha256(ascii(twins).encode()).hexdigest()}"

    def searcher(self) -> OfficialSearcher:
        """A searcher with scratch space of its own."""
        return OfficialSearcher(self._matcher.searcher(), self._twins, self.rules)
