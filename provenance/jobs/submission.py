"""Taking stock of a submission's folder: which files are whose data, and which are evidence."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from provenance.checks.record import CORPUS
from provenance.errors import InputError
from provenance.evidence.files import EvidenceFile
from provenance.manifest.document import Document
from provenance.manifest.models import Manifest
from provenance.rows.layout import DATA_SUFFIXES, data_suffix
from provenance.rows.locate import DataFile, Listing, files_at, files_in_submission
from provenance.scanning.body import CORPUS_ROLE, UNDECLARED, Body

_LOG_SUFFIXES = {".log", ".out", ".err", ".txt", ".ipynb"}
_STATE_FILES = ("trainer_state.json", "train_results.json", "all_results.json")


@dataclass(frozen=True)
class Submission:
    root: Path
    files: list[DataFile]
    bodies: list[Body]
    logs: list[EvidenceFile]


def _declared_files(manifest: Document[Manifest], root: Path, body: Body, path: str) -> Body:
    listing = files_in_submission(path, root)
    if not listing.files and not listing.problems:
        listing.problems.append((path, "no such file is in the submission; ship it, or correct the manifest"))
    return replace(body, listing=listing)


def _declared_bodies(manifest: Document[Manifest], root: Path) -> Iterator[Body]:
    corpus_path = manifest.value.corpus.path if manifest.value.corpus else None
    for position, source in enumerate(manifest.value.sources):
        body = Body(source.name, source.role, Listing(), source=source, declaration=manifest.cite("sources", position))
        body.is_decisive = source.shapes_model and not corpus_path
        if source.shapes_model:
            body.why_hits_are_suspect = "the training file does not"
        if source.path:
            yield _declared_files(manifest, root, body, source.path)
        else:
            yield replace(body, missing="its rows were not shipped; give it a `path`")
    if corpus_path:
        body = Body(CORPUS, CORPUS_ROLE, Listing(), declaration=manifest.cite("corpus", "path"))
        yield _declared_files(manifest, root, body, corpus_path)


def take_stock(manifest: Document[Manifest], root: Path, evidence: Sequence[str], ours: Collection[str]) -> Submission:
    """`ours` holds the locations of the auditor's own files, should they lie inside the folder."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder; check --root")
    bodies = list(_declared_bodies(manifest, root))
    declared = {file.name for body in bodies for file in body.listing.files}
    files = files_in_submission(".", root).files
    others = [file for file in files if file.name not in declared and file.location not in ours]
    named = {file.name for path in manifest.value.evidence.logs for file in files_in_submission(path, root).files}
    logs = [
        EvidenceFile(file.location, file.name)
        for file in others
        if file.name in named or data_suffix(file.name) in _LOG_SUFFIXES or file.name.endswith(_STATE_FILES)
    ]
    logs += [EvidenceFile(file.location, file.name, "auditor") for path in evidence for file in files_at(path).files]
    undeclared = [file for file in others if data_suffix(file.name) in DATA_SUFFIXES]
    bodies += [Body(file.name, UNDECLARED, Listing([file]), is_decisive=False) for file in undeclared]
    return Submission(root, files, bodies, logs)
