"""The report's account of what was read and what was found in it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks_registry.resolution import Resolution
from provenance.core.inputs import InputFile
from provenance.evidence.references import reference_of
from provenance.matching.matchers import ItemIndex
from provenance.report.model import BenchmarkUsed, HitSummary, Overlap, ShownHit, SourceSeen
from provenance.scanning.dataset import Dataset
from provenance.scanning.hits import quoted, where

_SHOWN = {"contaminated": 200, "suspect": 100, "allowed": 50}


def input_files(datasets: Sequence[Dataset]) -> list[InputFile]:
    """Every file of these data sets."""
    return [
        InputFile(
            path=scan.file.name,
            source=dataset.name,
            role=dataset.role,
            format=scan.layout.format if scan.layout else None,
            bytes=scan.size,
            sha256=scan.sha256,
            rows=0 if scan.file.descriptive else scan.scanned.rows,
            unreadable_rows=scan.scanned.unreadable_rows,
            problem=str(scan.scanned.problem) if scan.scanned.problem else None,
        )
        for dataset in datasets
        for scan in dataset.scans
    ]


def benchmarks_used(index: ItemIndex, hits: pa.Table, datasets: Sequence[Dataset]) -> list[BenchmarkUsed]:
    """Each split, with the items that got into training and those that did not."""
    trained_on = pa.array([dataset.name for dataset in datasets if dataset.is_trained_on], pa.string())
    leaks = hits.filter(pc.and_(pc.is_in(hits["source"], trained_on), pc.not_equal(hits["severity"], "suspect")))
    is_leaked, is_checkable = np.zeros(len(index.ids), bool), index.is_checkable
    is_leaked[leaks["item"].to_numpy()] = True
    used = []
    for number, split in enumerate(index.splits):
        is_own = index.split_of == number
        leaked, clean, uncheckable = (
            index.ids.filter(is_own & chosen).to_pylist()
            for chosen in (is_leaked, is_checkable & ~is_leaked, ~is_checkable)
        )
        used.append(
            BenchmarkUsed(
                name=split.benchmark,
                split=split.split,
                revision=split.revision,
                digest=split.digest,
                gated=split.gated,
                items=int(is_own.sum()),
                uncheckable_items=uncheckable,
                leaked_items=len(leaked),
                leaked_share=round(len(leaked) / is_own.sum(), 6),
                leaked_ids=leaked,
                clean_ids=clean,
            )
        )
    return used


def sources_seen(datasets: Sequence[Dataset], hits: pa.Table, benchmarks: Resolution) -> list[SourceSeen]:
    """Each data set, with its rows of each severity for each benchmark."""
    keys = ["source", "benchmark", "severity"]
    rows = hits.group_by([*keys, "file", "row"]).aggregate([]).group_by(keys).aggregate([([], "count_all")]).to_pylist()
    counts = {tuple(group[key] for key in keys): group["count_all"] for group in rows}
    available = {split.benchmark: True for split in benchmarks.splits} | dict.fromkeys(benchmarks.unavailable, False)
    return [
        SourceSeen(
            name=dataset.name,
            role=dataset.role,
            origin=dataset.source.origin if dataset.source else None,
            reference=reference_of(dataset.source) if dataset.source else None,
            declared_rows=str(dataset.source.rows) if dataset.source and dataset.source.rows else None,
            rows=dataset.rows if dataset.is_read_whole else None,
            trained_on=dataset.is_trained_on,
            overlap=[
                Overlap(
                    benchmark=name,
                    checked=is_available and dataset.is_read_whole and dataset.has_text and not dataset.unreadable_rows,
                    **{f"{severity}_rows": counts.get((dataset.name, name, severity), 0) for severity in _SHOWN},
                )
                for name, is_available in available.items()
            ],
        )
        for dataset in datasets
    ]


def _sample(hits: pa.Table, most: int) -> list[dict[str, Any]]:
    """The first hits of each source and benchmark in turn, so that one large leak does not crowd out the rest."""
    kept = hits.filter(pc.is_valid(hits["excerpt"]))
    seen: Counter[tuple[str, str]] = Counter()
    turns = []
    for group in zip(kept["source"].to_pylist(), kept["benchmark"].to_pylist(), strict=True):
        seen[group] += 1
        turns.append(seen[group])
    return list(kept.take(np.sort(np.argsort(turns, kind="stable")[:most])).to_pylist())


def hit_summary(hits: pa.Table, index: ItemIndex) -> HitSummary:
    """The hits' counts, and a sample of them with their texts."""
    by_severity = {severity: where(hits, severity=severity) for severity in _SHOWN}
    sample = [hit for severity, found in by_severity.items() for hit in _sample(found, _SHOWN[severity])]
    gated = index.gated_benchmarks
    quotes = index.texts_of(hit["item"] for hit in sample)
    for hit in sample:
        is_gated = hit["benchmark"] in gated
        hit["item_text"], hit["excerpt"] = (None, None) if is_gated else (quotes[hit["item"]], quoted(hit["excerpt"]))
    shown = [ShownHit.model_validate({name: hit[name] for name in ShownHit.model_fields}) for hit in sample]
    return HitSummary(total=hits.num_rows, shown=shown, **{name: found.num_rows for name, found in by_severity.items()})
