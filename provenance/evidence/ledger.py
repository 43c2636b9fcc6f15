"""Where findings are kept until every file has been searched: few repeats, and uses carried from file to file."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from benchmarks_registry.catalog import Catalog, load_catalog
from provenance.core.check import Evidence
from provenance.core.errors import UnavailableError
from provenance.evidence.facts import ANY_PATH, FileRead, OutsideCall, PatternMatch, Transfer
from provenance.evidence.folder import Folder
from provenance.evidence.launch import Launch
from provenance.evidence.patterns import Pattern
from provenance.evidence.targets import local_path
from provenance.evidence.uses import PathIndex, reaches, strongest

# Of one fact in one file: a loop or a log can repeat it without end.
CITATIONS = 3
# Every finding is held in memory until all files have been searched.
_FACTS_PER_FILE = 50_000


@dataclass(eq=False)
class Finding:
    """A fact that later code can add to: where it is written, its revision, or that it failed."""

    fact: Transfer | FileRead | OutsideCall
    # The target could as well be a folder that some other code makes.
    may_be_local: bool = False
    launches: set[Launch] = field(default_factory=set)

    def change(self, **fields: Any) -> None:
        """Replace these fields of the fact."""
        self.fact = replace(self.fact, **fields)

    def write_to(self, text: str) -> None:
        """Note that the data is written to this path, unless the path is wholly unknown."""
        path = local_path(text)
        if path and path not in self.fact.written_to:
            self.change(written_to=(*self.fact.written_to, path))

    @property
    def name(self) -> str:
        """The path, the target or the model. It is empty if that could not be worked out."""
        if isinstance(self.fact, OutsideCall):
            return self.fact.name or ""
        return self.fact.path if isinstance(self.fact, FileRead) else self.fact.target or ""

    @property
    def has_failed(self) -> bool:
        """Whether this is a transfer whose recorded result shows that it did not go through."""
        return isinstance(self.fact, Transfer) and self.fact.failed

    @property
    def is_model(self) -> bool:
        """Whether what is fetched or read is a model."""
        if isinstance(self.fact, FileRead):
            return self.fact.is_model
        return isinstance(self.fact, Transfer) and self.fact.kind == "model"

    @property
    def is_call(self) -> bool:
        """Whether it is an outside call, and neither a transfer nor a read."""
        return isinstance(self.fact, OutsideCall)


def _identity(fact: Transfer | FileRead | OutsideCall | PatternMatch) -> tuple[Any, ...]:
    said = (value for name, value in vars(fact).items() if name not in ("evidence", "trained_by", "launches"))
    return fact.evidence.path, fact.evidence.owner, fact.evidence.grade == "present", *said


class Ledger:
    """The findings and pattern matches of all files."""

    def __init__(self, patterns: Sequence[Pattern], folder: Folder) -> None:
        self.patterns = patterns
        self.folder = folder
        # Folders that code saves a model or data in.
        self.outputs: set[str] = set()
        # As in `Facts`.
        self.composed: set[str] = set()
        self.merges: list[Evidence] = []
        self.matches: list[PatternMatch] = []
        self.secrets: set[str] = set()
        self._findings: dict[tuple[Any, ...], dict[str, Finding]] = {}
        self._matched: dict[tuple[Any, ...], set[str]] = {}
        self._counts: Counter[str] = Counter()

    @cached_property
    def catalog(self) -> Catalog:
        """The registry, read once for all files."""
        return load_catalog()

    def add(self, findings: Iterable[Finding]) -> None:
        """Keep the findings that are not yet cited enough. Raises UnavailableError if a file has too many."""
        for finding in findings:
            cited, same = finding.fact.evidence, self._findings.setdefault(_identity(finding.fact), {})
            if cited.cite in same or len(same) >= CITATIONS:
                (same.get(cited.cite) or next(iter(same.values()))).launches |= finding.launches
                continue
            same[cited.cite] = finding
            self._counts[cited.path] += 1
            if self._counts[cited.path] > _FACTS_PER_FILE:
                raise UnavailableError(f"it holds more than {_FACTS_PER_FILE:,} downloads and reads", "split it")

    def match(self, pattern: Pattern, is_use: bool, evidence: Evidence) -> None:
        """Keep a match of a forbidden pattern, unless it is cited enough."""
        cited = self._matched.setdefault((evidence.path, evidence.owner, pattern.source, is_use), set())
        if len(cited) < CITATIONS and evidence.cite not in cited:
            cited.add(evidence.cite)
            self.matches.append(PatternMatch(pattern.source, is_use, evidence))

    def has_enough(self, pattern: Pattern, is_use: bool, path: str, owner: str) -> bool:
        """Whether the file's uses, or its mentions, of the pattern have all their citations."""
        return len(self._matched.get((path, owner, pattern.source, is_use), ())) >= CITATIONS

    def _all(self) -> list[Finding]:
        return list(dict.fromkeys(finding for same in self._findings.values() for finding in same.values()))

    def _training_data(self) -> list[Finding]:
        reached = (each for each in self._all() if each.fact.evidence.grade != "present")
        return [each for each in reached if each.fact.use == "training" and not (each.is_model or each.is_call)]

    def has_training(self) -> bool:
        """Whether a run has been seen to train."""
        return bool(self._training_data())

    def has_traced_training(self) -> bool:
        """Whether a run has been seen to train on data that has a name."""
        return any(finding.name not in ("", ANY_PATH) for finding in self._training_data())

    def facts(self) -> list[Transfer | FileRead | OutsideCall]:
        """The distinct facts, with uses carried through the files that are written."""
        findings = self._all()
        self._settle_local_names(findings)
        _carry_uses([finding for finding in findings if finding.fact.evidence.grade != "present"])
        distinct: dict[tuple[Any, ...], Transfer | FileRead | OutsideCall] = {}
        for finding in findings:
            fact = finding.fact
            same = distinct.get(key := (_identity(fact), fact.evidence.cite), fact)
            launches = same.launches | finding.launches
            distinct[key] = replace(fact, trained_by=fact.trained_by | same.trained_by, launches=launches)
        return list(distinct.values())

    def _settle_local_names(self, findings: list[Finding]) -> None:
        made = self.outputs | {path for finding in findings for path in finding.fact.written_to}
        for finding in findings:
            fact = finding.fact
            if not (finding.may_be_local and isinstance(fact, Transfer) and fact.target):
                continue
            if fact.target in made or fact.target.partition("/")[0] in made:
                finding.fact = FileRead(fact.target, fact.use, fact.evidence, finding.is_model, fact.written_to)


def _carry_uses(findings: list[Finding]) -> None:
    """What is written to a file has the use of whatever reads that file."""
    writers = PathIndex((path, finding) for finding in findings for path in finding.fact.written_to)
    for finding in findings:
        if finding.fact.use == "training":
            finding.change(trained_by=frozenset(finding.launches))
    pending = [finding for finding in findings if finding.fact.use != "unknown"]
    while pending:
        read = pending.pop().fact
        if not isinstance(read, FileRead) or read.literal:
            continue
        near = [(path, writer) for path, writer in writers.near(read.path) if reaches(path, read.path)]
        parts = Counter((path, writer.name) for path, writer in near)
        for path, writer in near:
            # A model's files hold no training rows, and a file of rows makes no model the trained one.
            fits = writer.is_model == read.is_model or (read.is_model and _is_plain_download(writer))
            # A name that is made at run time may not be this file's. And of a file that keeps several splits, the
            # one that is evaluated on may never be taken.
            is_unsure = ("*" in posixpath.basename(read.path) and not read.is_glob and "*" not in path) or (
                writer.fact.use == "evaluation" and parts[path, writer.name] > 1
            )
            if fits and _inherit(writer, read, is_unsure):
                pending.append(writer)


def _inherit(writer: Finding, read: FileRead, is_unsure: bool) -> bool:
    """Whether the writer has gained a use or a launch from the read."""
    before = writer.fact
    writer.change(use=strongest((before.use, read.use)), trained_by=before.trained_by | read.trained_by)
    if read.use == "training" and (before.use != "training" or (before.is_use_guessed and not before.through)):
        writer.change(is_use_guessed=is_unsure, through=(read.path, *read.through))
    return (writer.fact.use, writer.fact.trained_by) != (before.use, before.trained_by)


def _is_plain_download(finding: Finding) -> bool:
    return isinstance(finding.fact, Transfer) and finding.fact.kind in ("url", "storage", "git")
