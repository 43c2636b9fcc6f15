"""Verifying a submission against its manifest."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from provenance.checks.counts import count_checks
from provenance.checks.record import Check
from provenance.evidence.logs import read_runs
from provenance.jobs.job import Job, Options, document_read
from provenance.jobs.submission import take_stock
from provenance.manifest import load_manifest
from provenance.progress import Progress
from provenance.report.model import InputFile
from provenance.scanning.body import CORPUS_ROLE


class Verification(Job):
    FLOW = "verify-manifest"
    STAGES = ("load_benchmarks", "scan_rows", "read_evidence", "write_report")

    def __init__(
        self, manifest: str, root: str | None, evidence: Sequence[str], options: Options, progress: Progress
    ) -> None:
        self.manifest = load_manifest(manifest)
        super().__init__(options, progress)
        self._request = {"manifest": manifest, "root": root, "evidence": list(evidence)}
        self.name = self.manifest.value.name
        self.submission = take_stock(self.manifest, Path(root) if root else self.manifest.folder, evidence, ())
        self.bodies = self.submission.bodies

    def parameters(self) -> dict[str, Any]:
        return super().parameters() | self._request

    def read_evidence(self) -> None:
        self.progress.begin("Reading the evidence")
        self._runs = [run for log in self.submission.logs for run in read_runs(log, self.policy.log_patterns)]

    def documents(self) -> list[InputFile]:
        return [document_read(self.manifest, "manifest"), *super().documents()]

    def own_checks(self) -> list[Check]:
        rows = {
            body.name: body.rows if body.is_read_whole else None
            for body in self.bodies
            if body.source and not body.missing
        }
        corpus_rows = next((body.rows for body in self.bodies if body.role == CORPUS_ROLE and body.is_read_whole), None)
        return count_checks(self.manifest, rows, corpus_rows, self._runs, [file.name for file in self.submission.files])
