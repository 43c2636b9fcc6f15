"""The stages in order: tokenise, screen, nominate, confirm, compare, judge."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from provenance.core.arrays import Bytes, Ints, Mask, Records
from provenance.matching.interface import CLEAN, CONTAMINATED, FINDING
from provenance.matching.lexical import alignment, minhash, placement, rules, screen, shingles, sifting, support
from provenance.matching.lexical.answers import ANSWERS, compare_answers
from provenance.matching.lexical.content import Context, new_stems
from provenance.matching.lexical.differences import DIFFERENCES, compare
from provenance.matching.lexical.features import Features, whole_measures
from provenance.matching.lexical.folding import folding
from provenance.matching.lexical.index import Index
from provenance.matching.lexical.operators import Source
from provenance.matching.lexical.parts import ANSWER, FULL_TEXT
from provenance.matching.lexical.rivals import explained_by_another
from provenance.matching.lexical.screen import COVERED, END, PART, RUN, START, TEXT, WINDOW_COLUMNS
from provenance.matching.lexical.table import VALUE_BITS, Table, look_up
from provenance.matching.lexical.tokens import Tokeniser, Tokens
from provenance.matching.lexical.vocabulary import vocabulary
from provenance.matching.settings import Settings

METHODS = ("ngram13", "minhash", "short")
_NGRAM, _MINHASH, _SHORT = range(len(METHODS))

# A shared n-gram can have lost a few of its shingles from the table, for being common.
_RUN_ALLOWANCE = 4


class Searcher:
    """Finds an index's items in texts. It holds scratch space, so each thread needs its own."""

    def __init__(self, index: Index, settings: Settings) -> None:
        self._index, self._settings = index, settings
        self.longest_part = index.longest
        self._tokeniser = Tokeniser()
        self._votes = np.zeros(len(index.lengths) * screen.VOTE_COLUMNS, np.int32)
        self._tile, self._stems = sifting.new_tile(), new_stems()
        self._buffers: dict[str, NDArray[Any]] = {}
        self._work = alignment.workspace_for(index.longest, 0)

    def _room(self, name: str, size: int, dtype: type = np.int64, columns: tuple[int, ...] = ()) -> NDArray[Any]:
        if name not in self._buffers or len(self._buffers[name]) < size:
            self._buffers[name] = np.empty((size + size // 4 + 1024, *columns), dtype)
        return self._buffers[name]

    def _filled(self, name: str, fill: Callable[[Ints], int], columns: tuple[int, ...] = ()) -> Ints:
        """Run a kernel that says how much room it needed, again if it had too little."""
        count = 0
        while True:
            room = self._room(name, count, np.int64, columns)
            count = fill(room)
            if count <= len(room):
                return room[:count]

    def _windows(self, fill: Callable[[Ints], int]) -> Ints:
        return self._filled("windows", fill, (WINDOW_COLUMNS,)).copy()

    def _pairs(self, source: Table, passed: Ints) -> Ints:
        return self._filled("pairs", lambda pairs: look_up(source, passed, pairs))

    def _screened(self, text: Tokens, run: int) -> tuple[Ints, Ints]:
        """The windows that hold a part whole, and those that are dense in its shingles. It fills in the text's keys."""
        index, padded = self._index, (self._tokeniser.padded_starts, self._tokeniser.flagged_origins)
        by_letter, by_token = self._room("by letter", len(text.letters)), self._room("by token", len(text.keys))
        counts = sifting.sift(text, *padded, index.anchor_table, index.shingles, self._tile, by_letter, by_token)
        pairs = self._pairs(index.anchor_table, by_letter[: counts[0]])
        whole = self._windows(lambda windows: screen.whole_parts(pairs, text, index.tokens, index.anchors, windows))
        pairs = self._pairs(index.shingles, by_token[: counts[1]])
        arguments = (pairs, text, index.tokens, index.metadata.needed, run, self._votes)
        return _distinct(whole), self._windows(lambda windows: screen.gather_votes(*arguments, windows))

    def _near_duplicates(self, text: Tokens, dense: Ints) -> Ints:
        index = self._index
        scratch = (
            self._room("signature", minhash.PERMUTATIONS, np.uint32),
            self._room("members", screen.SET_SLOTS + 1, np.int32),
            self._room("neighbours", minhash.MOST_NEIGHBOURS),
        )
        arguments = (dense, text, index.tokens, index.metadata, index.bands, index.permutations, *scratch)
        return _distinct(self._windows(lambda windows: screen.near_duplicates(*arguments, windows)))

    def _ngram_windows(self, text: Tokens) -> Ints:
        index, size, hashes = self._index, self._settings.ngram_size, self._room("hashes", len(text.keys), np.uint32)
        hashes, passed = hashes[: shingles.hash_ngrams(text, size, hashes)], self._room("by token", len(text.keys))
        pairs = self._pairs(index.ngrams, passed[: sifting.sift_hashes(index.ngrams, hashes, passed)])
        reached = np.zeros_like(self._votes)
        return self._windows(lambda windows: screen.shared_ngrams(pairs, text, index.tokens, size, reached, windows))

    def _measured(self, text: Tokens, windows: Ints) -> tuple[Ints, Records]:
        index, size = self._index, self._settings.ngram_size
        narrowed, measures = windows.copy(), np.empty(len(windows), alignment.MEASURES)
        alignment.measure(narrowed, text, index.tokens, index.metadata, size, self._work, measures)
        return narrowed, measures

    def _confirmed(self, text: Tokens) -> tuple[Ints, Records, Mask]:
        """Windows, their measures, and which of them hold a part whole."""
        index, run = self._index, max(self._settings.ngram_size - _RUN_ALLOWANCE, shingles.SHINGLE + 1)
        whole, dense = self._screened(text, run)
        parts = index.metadata.stands_for[whole[:, PART]]
        if len(whole):
            settled, sought = np.sort(_identity(whole[:, TEXT], parts)), _identity(dense[:, TEXT], dense[:, PART])
            dense = dense[settled[np.searchsorted(settled[:-1], sought)] != sought]
        with_run = np.flatnonzero(dense[:, RUN] >= run)
        by_ngram, ngram_measures = self._measured(text, dense[with_run])
        has_ngram = ngram_measures["ngram"] >= 0
        is_left = dense[:, COVERED] >= index.metadata.needed[dense[:, PART]]
        is_left[with_run[has_ngram]] = False
        by_minhash, minhash_measures = self._measured(text, self._near_duplicates(text, dense[is_left]))

        stages = [
            (whole, whole_measures(index.metadata.distinctiveness[parts])),
            (by_ngram[has_ngram], ngram_measures[has_ngram]),
            (by_minhash, minhash_measures),
        ]
        if self._settings.any_ngram:
            shared = self._ngram_windows(text)
            measures = whole_measures(np.zeros(len(shared)))
            measures["share"] = shared[:, RUN] / index.lengths[shared[:, PART]]
            measures["ngram"] = np.inf
            stages.append((shared, measures))
        windows, measures = (np.concatenate(columns) for columns in zip(*stages, strict=True))
        is_kept = rules.is_worth_judging(measures, index.metadata.kind[windows[:, PART]], self._settings)
        return windows[is_kept], measures[is_kept], (np.arange(len(windows)) < len(whole))[is_kept]

    def _features(self, data: Bytes, begins: Ints, ends: Ints) -> tuple[Ints, Features | None]:
        """Every confirmed window and, if there is any, what is known of them."""
        index, metadata, text = self._index, self._index.metadata, self._tokeniser.split(data, begins, ends)
        if len(self._work.taken) <= len(text.keys):
            self._work = alignment.workspace_for(index.longest, 2 * len(text.keys))
        windows, measures, is_whole = self._confirmed(text)
        if not len(windows):
            return windows, None
        differences, supports, answers, placements = (
            np.zeros(len(windows), fields) for fields in (DIFFERENCES, support.SUPPORTS, ANSWERS, placement.PLACEMENT)
        )
        source = Source(data, ends, self._tokeniser.flagged_origins, folding())
        context = Context(index.tokens, metadata, text, source, vocabulary(), self._work, self._stems)
        compare(windows, int(is_whole.sum()), context, differences)
        part = windows[:, PART] = metadata.stands_for[windows[:, PART]]
        support.look_around(windows, text, index.tokens, metadata, self._work, supports)
        compare_answers(windows, text, source, index.tokens, metadata, answers)
        placement.place(windows, data, begins, ends, text, source.origins, source.folding, placements)
        own = (metadata, part, index.lengths[part])
        return windows, Features(self._settings, *own, is_whole, measures, differences, supports, answers, placements)

    def search(self, data: Bytes, begins: Ints, ends: Ints) -> Records:
        """FINDING records for the texts `data[begins[i]:ends[i]]`, possibly several for one text and item."""
        windows, features = self._features(data, begins, ends)
        if not features:
            return np.empty(0, FINDING)
        severity, rule, match = rules.judge(features)
        item = self._index.metadata.item[windows[:, PART]]
        is_certain = features.is_whole & features.is_copy & (severity == CONTAMINATED)
        rivals = (is_certain, features.has_its_choices, item, self._index.benchmark[item])
        is_explained = explained_by_another(windows, *rivals) & (features.kind != FULL_TEXT)
        findings = np.empty(len(windows), FINDING)
        findings["text"], findings["item"] = windows[:, TEXT], item
        findings["severity"], findings["rule"] = severity, rule
        findings["match"], findings["part"], findings["score"] = match, features.part, features.score
        is_answered = features.supports["leaked"] | features.answers["is_same"]
        findings["answer_leaked"] = is_answered | (features.kind == ANSWER)
        findings["method"] = np.where(features.measures["ngram"] >= 0, _NGRAM, _MINHASH)
        findings["method"][features.is_whole & ~features.is_long] = _SHORT
        findings["start"], findings["end"] = features.placements["first_byte"], features.placements["end_byte"]
        return findings.compress((severity > CLEAN) & ~is_explained)


def _identity(texts: Ints, parts: Ints) -> Ints:
    return np.asarray(texts << VALUE_BITS | parts)


def _distinct(windows: Ints) -> Ints:
    if len(windows) < 2:
        return windows
    windows = windows[np.lexsort((windows[:, END], windows[:, START], windows[:, PART]))]
    is_new = np.ones(len(windows), bool)
    is_new[1:] = (windows[1:, :COVERED] != windows[:-1, :COVERED]).any(axis=1)
    return windows[is_new]
