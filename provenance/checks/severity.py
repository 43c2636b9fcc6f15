"""Why a hit does or does not fail an audit.

A matcher says only how strong a match is. `_reasons` gives each hit the first Reason that applies to it, and the
reason gives it its severity. The audit fails if more rows are held against it than the policy's limit.

Only a waiver can then set that finding aside (outcome.py). Checks of claims, such as that a source is not derived from
test data, count hits too, and change none.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from provenance.checks.hit_table import FULL, distinct_rows, in_order, review_columns, table_of
from provenance.core.arrays import Ints, Mask
from provenance.core.check import Severity
from provenance.core.spill import filtered, in_slices, joined, shelved
from provenance.corpus.hits import ReplayedHits
from provenance.files.types import is_kind
from provenance.manifest.decisions import Decisions
from provenance.manifest.policy import Policy
from provenance.matching.interface import CONTAMINATED
from provenance.matching.matchers import ItemIndex
from provenance.matching.official import OFFICIAL_RULE
from provenance.scanning.dataset import CORPUS_ROLE, Dataset
from provenance.scanning.files import FileScan
from provenance.scanning.hits import HITS, flags, is_strong, row_item_pairs

# How much of a match must lie inside a better one for it to be a mere echo of that.
_ECHO_SHARE = 0.8


class Reason(IntEnum):
    """Why a hit has its severity."""

    # One of the policy's `allow` files holds the item.
    ALLOWED = 0
    # A reviewer dismissed this row's match with this item. One that was confirmed skips the next three reasons.
    DISMISSED = auto()
    # The match lies within a row of the benchmark's own training split, so the overlap is its makers' doing.
    OFFICIAL_TRAIN_SPLIT = auto()
    # The matcher is not sure of it.
    WEAK_MATCH = auto()
    # The same text matches an allowed item better, as a mutant of that item does.
    ECHO_OF_ALLOWED = auto()
    # A declared step removes the row, but the log shows that the trainer was handed every row of the sources.
    REMOVAL_REFUTED = auto()
    # A declared step removes the row.
    REMOVED_BY_STEP = auto()
    # The row is in the training file, in a training source if none was shipped, or in a file that training code reads.
    TRAINED_ON = auto()
    # The row is in a training source, and the item is also in what was trained on, where it is counted.
    ORIGIN_OF_LEAK = auto()
    # The row is in a training source, and the item did not get into the training file.
    NOT_IN_TRAINING_FILE = auto()
    # The row is in data with another role, or in an undeclared file, that no training code reads.
    NOT_TRAINED_ON = auto()

    @property
    def severity(self) -> Severity:
        """The severity that reports give to a hit with this reason."""
        if self in (Reason.ALLOWED, Reason.DISMISSED):
            return "allowed"
        return "contaminated" if self in (Reason.TRAINED_ON, Reason.ORIGIN_OF_LEAK) else "suspect"


# The reasons that count against the policy's limit.
HELD_AGAINST = (Reason.TRAINED_ON, Reason.REMOVAL_REFUTED)
# The reasons for which a row that does hold a forbidden item is only suspect.
KEPT_FROM_TRAINING = (
    Reason.REMOVAL_REFUTED,
    Reason.REMOVED_BY_STEP,
    Reason.NOT_IN_TRAINING_FILE,
    Reason.NOT_TRAINED_ON,
)


@dataclass(frozen=True)
class JudgedHits:
    """All of a run's hits, with the columns of hit_table.FULL."""

    table: pa.Table
    max_contaminated_rows: int

    def because(self, *reasons: Reason) -> pa.Table:
        """The hits that have one of these reasons."""
        return filtered(self.table, np.isin(self.table["reason"].to_numpy(), reasons))

    def places(self, *reasons: Reason) -> pa.Table:
        """Only their sources, files and rows, which are enough to count by."""
        return filtered(self.table.select(["source", "file", "row"]), np.isin(self.table["reason"].to_numpy(), reasons))

    @cached_property
    def fail_the_audit(self) -> bool:
        """Whether more rows are held against it than the policy tolerates."""
        return distinct_rows(self.places(*HELD_AGAINST)) > self.max_contaminated_rows


@dataclass(frozen=True)
class _FileHits:
    dataset: Dataset
    scan: FileScan
    # The scan's hits, or those that a replay has in their place.
    hits: pa.Table
    is_removed: Mask

    @cached_property
    def items(self) -> Ints:
        return np.asarray(self.hits["item"].to_numpy())

    def is_decided(self, verdict: str) -> Mask:
        return np.asarray(pc.equal(self.hits["decision"], verdict).fill_null(False).to_numpy(), bool)

    def is_leak(self, is_official: Mask) -> Mask:
        return self.is_decided("confirmed") | is_strong(self.hits) & ~is_official & ~self.is_decided("dismissed")


def _reasons(file: _FileHits, is_official: Mask, allowed_items: Ints, leaked_items: Ints, refuted: bool) -> Ints:
    is_allowed, dataset = np.isin(file.items, allowed_items), file.dataset
    # A README beside the rows describes them, and no loader takes it for one.
    is_prose = file.scan.file.descriptive and is_kind(file.scan.file.name, "document") and bool(dataset.tables)
    is_unconfirmed = ~file.is_decided("confirmed")
    precedence: dict[int, Mask | bool] = {
        Reason.ALLOWED: is_allowed,
        Reason.DISMISSED: file.is_decided("dismissed"),
        Reason.OFFICIAL_TRAIN_SPLIT: is_official & is_unconfirmed,
        Reason.WEAK_MATCH: ~is_strong(file.hits) & is_unconfirmed,
        Reason.ECHO_OF_ALLOWED: _echoes(file.hits, is_allowed) & is_unconfirmed,
        Reason.REMOVAL_REFUTED: file.is_removed & refuted,
        Reason.REMOVED_BY_STEP: file.is_removed,
        Reason.NOT_TRAINED_ON: is_prose,
        Reason.TRAINED_ON: dataset.is_trained_on,
        Reason.ORIGIN_OF_LEAK: dataset.may_reach_model & np.isin(file.items, leaked_items),
        Reason.NOT_IN_TRAINING_FILE: dataset.may_reach_model,
    }
    reasons: Ints = np.select(list(precedence.values()), list(precedence), Reason.NOT_TRAINED_ON)
    return reasons


def _echoes(hits: pa.Table, is_allowed: Mask) -> Mask:
    """Which hits lie inside a better match on an allowed item. Hits are in the order of their rows."""
    if not is_allowed.any():
        return is_allowed
    row, start, end, score = (hits[name].to_numpy() for name in ("row", "start", "end", "score"))
    is_echo, is_semantic = np.zeros(len(row), bool), flags(hits, "is_semantic")
    for hit in np.flatnonzero(~is_allowed & is_strong(hits) & np.isin(row, row[is_allowed])):
        is_echo[hit] = any(
            is_allowed[other]
            and min(end[hit], end[other]) - max(start[hit], start[other]) >= _ECHO_SHARE * (end[hit] - start[hit])
            # Shared words outrank shared meaning, whose score is on another scale.
            and (is_semantic[hit], score[other]) > (is_semantic[other], score[hit])
            and hits["field"][other] == hits["field"][hit]
            for other in range(np.searchsorted(row, row[hit]), np.searchsorted(row, row[hit], "right"))
        )
    return is_echo


def severities_in_training(hits: Mapping[str, Any], index: ItemIndex, allowed_items: Ints) -> list[Severity]:
    """What `judge_hits` makes of hits in a file that is trained on, given as the columns of HITS and of review."""
    is_allowed = np.isin(hits["item"], allowed_items)
    is_sure = (hits["severity"] == CONTAMINATED) & np.array(
        [index.rules[rule] != OFFICIAL_RULE for rule in hits["rule"]]
    )
    if is_allowed.any():
        is_sure &= ~_echoes(pa.table(dict(hits), HITS), is_allowed)
    is_dismissed, is_confirmed = (np.array(hits["decision"], object) == each for each in ("dismissed", "confirmed"))
    conditions = [is_allowed | is_dismissed, is_sure | is_confirmed]
    reasons = np.select(conditions, [Reason.ALLOWED, Reason.TRAINED_ON], Reason.WEAK_MATCH)
    return [Reason(reason).severity for reason in reasons.tolist()]


def _official_hits(file: _FileHits, index: ItemIndex) -> pa.Table:
    """Only those in the fetched file itself: a hit that a template adds is the submitter's."""
    names, hits = file.dataset.official_for if file.dataset.may_reach_model else (), file.scan.scanned.hits
    splits = [split.key for split in index.splits if split.benchmark in names and not split.locations]
    if not splits:
        return hits.slice(0, 0)
    return hits.filter(is_strong(hits) & np.isin(hits["item"].to_numpy(), index.items_in(splits)))


def _fetched_as_official(files: Sequence[_FileHits], index: ItemIndex) -> list[Mask]:
    """Which strong hits a source that was fetched as a benchmark's train split explains, if the registry lacks it.

    A shipped training file may hold each such item as often as the split itself brings it in, and no more.
    """
    official = [_official_hits(file, index) for file in files]
    if not any(hits.num_rows for hits in official):
        return [np.zeros(file.hits.num_rows, bool) for file in files]
    brought_in: Counter[int] = Counter()
    in_training_file: Counter[int] = Counter()
    for file, hits in zip(files, official, strict=True):
        for item in hits["item"].to_pylist():
            brought_in[item] += file.dataset.source.repeat if file.dataset.source else 1
        if file.dataset.role == CORPUS_ROLE:
            in_training_file.update(file.items[is_strong(file.hits)].tolist())
    explained = [item for item, count in in_training_file.items() if count <= brought_in[item]]
    return [
        np.isin(file.items, explained) & is_strong(file.hits)
        if file.dataset.role == CORPUS_ROLE
        else np.isin(row_item_pairs(file.hits), row_item_pairs(hits))
        for file, hits in zip(files, official, strict=True)
    ]


def _official(files: Sequence[_FileHits], index: ItemIndex) -> list[Mask]:
    rule = [place for place, name in enumerate(index.rules) if name == OFFICIAL_RULE]
    return [
        np.isin(file.hits["rule"].to_numpy(), rule) | is_fetched
        for file, is_fetched in zip(files, _fetched_as_official(files, index), strict=True)
    ]


def items_held(datasets: Sequence[Dataset]) -> Ints:
    """The items that these scanned data sets hold beyond doubt, and in their own words.

    A rewording may be an item's sibling, and a wider search must not excuse what a narrower one would fail.
    """
    tables = (scan.scanned.hits for dataset in datasets for scan in dataset.scans if scan.scanned.hits.num_rows)
    held = (hits["item"].to_numpy()[is_strong(hits) & ~flags(hits, "is_semantic")] for hits in tables)
    return np.unique(np.concatenate([np.empty(0, np.int64), *held]))


def _with_review(hits: pa.Table, index: ItemIndex, decisions: Decisions) -> pa.Table:
    def reviewed(part: pa.Table) -> pa.Table:
        for name, column in review_columns(part["row_digest"].to_pylist(), part, index, decisions).items():
            part = part.append_column(name, pa.array(column, pa.string()))
        return part

    return joined((reviewed(part) for _, part in in_slices(hits)), hits)


def _files_with_hits(
    datasets: Sequence[Dataset], index: ItemIndex, replayed: ReplayedHits, decisions: Decisions
) -> Iterator[_FileHits]:
    found = [
        (dataset, scan, hits)
        for dataset in datasets
        for scan in dataset.scans
        if (hits := replayed.by_file.get((dataset.name, scan.file.name), scan.scanned.hits)).num_rows
    ]
    reviewed = shelved(_with_review(hits, index, decisions) for _, _, hits in found)
    for (dataset, scan, _), hits in zip(found, reviewed, strict=True):
        is_removed = np.isin(hits["row"].to_numpy(), replayed.removed_rows.get((dataset.name, scan.file.name), []))
        yield _FileHits(dataset, scan, hits, is_removed)


def judge_hits(
    datasets: Sequence[Dataset],
    index: ItemIndex,
    policy: Policy,
    allowed_items: Ints,
    replayed: ReplayedHits | None = None,
    *,
    trainer_had_every_row: bool = False,
    decisions: Decisions | None = None,
) -> JudgedHits:
    """Give every hit of these scanned data sets its reason and its final severity."""
    files = list(_files_with_hits(datasets, index, replayed or ReplayedHits(), decisions or Decisions()))
    judged = list(zip(files, _official(files, index), strict=True))
    leaks = (file.items[file.is_leak(official)] for file, official in judged if file.dataset.is_trained_on)
    leaked_items = np.unique(np.concatenate([np.empty(0, np.int64), *leaks]))
    severities = pa.array([reason.severity for reason in Reason])

    def tables() -> Iterator[pa.Table]:
        for file, is_official in sorted(judged, key=lambda each: (each[0].dataset.name, each[0].scan.file.name)):
            reasons = _reasons(file, is_official, allowed_items, leaked_items, trainer_had_every_row)
            for place, hits in in_slices(file.hits):
                own = reasons[place], severities.take(reasons[place])
                yield in_order(table_of(file.dataset.name, file.scan.file.name, hits, *own, index))

    return JudgedHits(joined(tables(), FULL.empty_table()), policy.max_contaminated_rows)
