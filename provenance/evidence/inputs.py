"""What each input of a trainer resolves to: shipped files, something that was fetched or written, or nothing."""

import posixpath
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath

from benchmarks_registry.entry import name_key
from provenance.evidence.facts import ANY_PATH, Facts, FileRead, Transfer
from provenance.evidence.reads import FileNames, is_written_out, leads_to
from provenance.evidence.references import place_of, reference_of
from provenance.evidence.submission import Submission
from provenance.evidence.uses import PathIndex, reaches, use_named
from provenance.evidence.weights import is_model_companion, is_weights
from provenance.files.locate import DataFile, files_in_submission
from provenance.files.types import is_data
from provenance.manifest.models import Manifest, Source

# A shorter name, such as `sft`, is in too many paths to tie one to a source.
_TELLING_NAME = 4


@dataclass(frozen=True)
class OpenInput:
    """Data that a run trains on and that cannot be found. `source` is the declared source that it is tied to."""

    fact: Transfer | FileRead
    source: Source | None = None
    # Whether it gets to the trainer only by way of a shipped file, which is scanned.
    is_upstream: bool = False

    @property
    def is_accounted_for(self) -> bool:
        """Whether a declared source or a scanned file stands for it. None does for data that is named as a test."""
        return bool(self.source) or (self.is_upstream and use_named(self.path or "") != "evaluation")

    @property
    def path(self) -> str | None:
        """Its path, if any of that is known."""
        return self.fact.path if isinstance(self.fact, FileRead) and self.fact.path != ANY_PATH else None


@dataclass(frozen=True)
class Inputs:
    """The inputs of all of a submission's runs."""

    # The shipped files that each read stands for.
    files: Mapping[FileRead, Sequence[DataFile]] = field(default_factory=dict)
    open: Sequence[OpenInput] = ()

    @cached_property
    def trained_on(self) -> dict[DataFile, FileRead]:
        """Each file that a run trains on, with the read that leads most directly to the trainer."""
        reads = sorted((read for read in self.files if read.use == "training"), key=lambda read: len(read.through))
        return {file: read for read in reversed(reads) for file in self.files[read]}


def _passed_over(read: FileRead, submission: Submission, skipped: FileNames) -> list[DataFile]:
    """Files that a listing leaves out for their names, and that the code opens all the same."""
    if read.path.rpartition("/")[2] == "*":
        names = [name for name in skipped.read_by(read) if (submission.root / name).is_file() and read.is_glob]
    else:
        parts = read.path.split("/")
        tails = ["/".join(parts[start:]) for start in range(len(parts)) if ".." not in parts[start:] and parts[start]]
        names = [tail for tail in tails if any(f"{tail}/".startswith(f"{name}/") for name in submission.passed_over)][
            :1
        ]
    return [file for name in names if ":" not in name for file in files_in_submission(name, submission.root).files]


def _narrowing(submission: Submission) -> Callable[[FileRead, list[str]], list[str]]:
    """Of the files that a path could mean, those that it is taken to."""
    trained_on = submission.trained_on
    kept_out = [each for each in submission.datasets if each.role in ("holdout", "evaluation", "decontamination")]
    spared = submission.ours.union(file.name for dataset in kept_out for file in dataset.listing.files)

    def narrowed(read: FileRead, names: list[str]) -> list[str]:
        base = PurePosixPath(read.path).name
        # Weights beside the data are not its rows, unless the code asks for that very file.
        names = [name for name in names if name.endswith(base) or not (is_weights(name) or is_model_companion(name))]
        if trained_on.isdisjoint(names):
            return names
        if not read.is_glob and {PurePosixPath(name).name for name in names} == {base}:
            return [name for name in names if name in trained_on]  # Namesakes, of which the declared one is meant.
        return names if is_written_out(read) else [name for name in names if name not in spared]

    return narrowed


def _tied_source(path: str, sources: Sequence[Source]) -> Source | None:
    """The source whose name is in the path, or whose name holds the file's."""
    stem = name_key(posixpath.basename(path).partition(".")[0])
    for source in sources:
        reference = posixpath.basename(place_of(reference_of(source) or source.name)).partition(".")[0]
        for name in map(name_key, (source.name, reference)):
            if (_is_telling(name) and name in name_key(path)) or (_is_telling(stem) and stem in name):
                return source
    return None


def _is_telling(name: str) -> bool:
    return len(name) >= _TELLING_NAME and name not in ("train", "test", "data", "dataset", "extra")


def _generated_from(read: FileRead, generated: Sequence[Source]) -> Source | None:
    """The source whose declared script makes this read, or else one that was not shipped."""
    scripts = ((source, source.generated.script) for source in generated if source.generated)
    own = (source for source, script in scripts if script and f"/{read.evidence.path}".endswith(f"/{script}"))
    return next(own, None) or next((source for source in generated if not source.path), None)


def _unresolved(reads: Sequence[FileRead], facts: Facts, manifest: Manifest) -> Iterator[OpenInput]:
    fetched = {transfer.target for transfer in facts.transfers if transfer.use == "training"}
    writers = PathIndex(
        (path, fact)
        for fact in facts.loads
        for path in fact.written_to
        if fact.use == "training" and not getattr(fact, "failed", False)
    )
    declared = [each.path for each in (*manifest.training_sources, manifest.corpus) if each and each.path]
    # The code ran on its own copy of a source that was not shipped, or that was fetched from elsewhere.
    copied = [source for source in manifest.training_sources if not source.path or reference_of(source)]
    generated = [source for source in manifest.training_sources if source.generated]
    for read in reads:
        # Code often takes one name either as a Hub id or as a folder, which then has one for each split.
        if not fetched.isdisjoint((read.path, posixpath.dirname(read.path))) or any(
            leads_to(path, read.path) for path in declared
        ):
            continue
        if any(reaches(path, read.path) and writer is not read for path, writer in writers.near(read.path)):
            continue
        if not read.is_use_guessed or is_data(read.path):
            # What a script makes up by itself, such as prompts, is where generated data begins.
            is_composed = any(reaches(path, read.path) for path in facts.composed)
            seeded = _generated_from(read, generated) if is_composed else None
            yield OpenInput(read, _tied_source(read.path, copied) or seeded)


def resolve_inputs(submission: Submission, facts: Facts, manifest: Manifest, with_items: Container[str]) -> Inputs:
    """Find the files behind every read. Of the texts in code, only those `with_items` make their file an input."""
    by_name = {file.name: file for file in submission.files}
    names, skipped, narrowed = FileNames(by_name), FileNames(submission.passed_over), _narrowing(submission)
    files: dict[FileRead, list[DataFile]] = {}
    meant: dict[tuple[str, str, bool], list[str]] = {}
    for read in (read for read in facts.reads if not read.is_model):
        if (key := (read.path, read.evidence.path, read.is_glob)) not in meant:
            meant[key] = narrowed(read, names.read_by(read))
        files[read] = [by_name[name] for name in meant[key]]
        files[read] += _passed_over(read, submission, skipped) if read.use == "training" else []
    for literal in (literal for literal in facts.literals if literal.literal in with_items):
        is_shipped = literal.evidence.owner == "submitter" and literal.path in by_name
        files[literal] = [by_name[literal.path]] if is_shipped else []
    unfound = [read for read, found in files.items() if read.use == "training" and not found]
    nameless = [
        OpenInput(transfer)
        for transfer in facts.transfers
        if transfer.use == "training" and not (transfer.target or transfer.is_use_guessed or transfer.failed)
        if transfer.kind != "model" and transfer.direction == "download"
    ]
    shipped = {read.path for read, found in files.items() if found}
    opened = [*_unresolved(unfound, facts, manifest), *nameless]
    return Inputs(files, [replace(each, is_upstream=not shipped.isdisjoint(each.fact.through)) for each in opened])
