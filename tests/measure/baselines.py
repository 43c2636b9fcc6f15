"""The usual methods, in plain Python, to be measured beside the scanner."""

import json
import re

_WORD = re.compile(r"\w+")


def words(text):
    return _WORD.findall(text.lower())


def ngrams(tokens, size=13):
    return zip(*(tokens[start:] for start in range(size)), strict=False)


class ThirteenGrams:
    def __init__(self, texts):
        self.owners = {gram: key for key, text in texts.items() for gram in ngrams(words(text))}
        self.grams = set(self.owners)

    def matches(self, text):
        return {self.owners[gram] for gram in self.grams.intersection(ngrams(words(text)))}

    def flagged_rows(self, path):
        with path.open("rb") as lines:
            return sum(not self.grams.isdisjoint(ngrams(words(json.loads(line)["text"]))) for line in lines)


class DocumentMinHash:
    """Whole documents, as sets of word 5-grams, at a Jaccard similarity of 0.5."""

    def __init__(self, texts):
        from datasketch import MinHash, MinHashLSH

        self._empty, self._index = MinHash(), MinHashLSH(threshold=0.5)
        for key, text in texts.items():
            if sketch := self._sketch(text):
                self._index.insert(key, sketch)

    def _sketch(self, text):
        shingles = [" ".join(gram).encode() for gram in ngrams(words(text), 5)]
        sketch = self._empty.copy()
        sketch.update_batch(shingles)
        return sketch if shingles else None

    def matches(self, text):
        sketch = self._sketch(text)
        return set(self._index.query(sketch)) if sketch else set()
