"""A new matcher is one class and one entry in the list."""

import numpy as np

from provenance.matching import matchers
from provenance.matching.interface import CONTAMINATED, FINDING
from tests.samples import KILN, PROSE, scan_rows


class CodeWord:
    """Takes a word for the first item."""

    methods, rules, longest_part, word = ("code-word",), ("said",), 1, b"lemonade"

    def __init__(self, index, splits, settings):
        self.cache_key = self.word.hex()

    def searcher(self):
        return self

    def search(self, data, begins, ends):
        starts = [data.tobytes().find(self.word, begin, end) for begin, end in zip(begins, ends, strict=True)]
        found = [
            (text, 0, at, at + len(self.word), 0, CONTAMINATED, 1, False, 0, 0, 0)
            for text, at in enumerate(starts)
            if at >= 0
        ]
        return np.array(found, FINDING)


def test_its_hits_join_the_others_and_its_key_governs_the_cache(tmp_path, monkeypatch):
    def found():
        _, hits = scan_rows(tmp_path, [KILN, "Fresh lemonade.", PROSE])
        return [(hit["row"], hit["item_id"], hit["method"]) for hit in hits]

    assert found() == [(0, "kiln", "ngram13")]
    monkeypatch.setattr(matchers, "MATCHERS", [*matchers.MATCHERS, CodeWord])
    assert found() == [(0, "kiln", "ngram13"), (1, "ferry", "code-word")]
    monkeypatch.setattr(CodeWord, "word", b"gravel")
    assert found() == [(0, "kiln", "ngram13"), (2, "ferry", "code-word")]
