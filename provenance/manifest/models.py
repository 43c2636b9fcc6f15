"""The manifest: what a submitter claims a model was made from."""

import graphlib
import re
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from provenance.manifest.counts import Count
from provenance.manifest.fields import (
    BaseModelClaim,
    Digest,
    HubRepo,
    Many,
    NestedError,
    RelativePath,
    Section,
    Share,
    Shorthand,
    Text,
    WholeNumber,
    lower_case,
)

Role = Literal[
    "train", "distillation", "calibration", "upstream", "holdout", "evaluation", "decontamination", "excluded", "asset"
]

SHAPING_ROLES = ("train", "distillation", "calibration")
# Rows that are said to be absent from training, and are looked for there.
KEPT_OUT_ROLES = ("holdout", "evaluation", "excluded")
# A source has at most one of these. `derived_from` may stand beside it.
_SOLE_ORIGINS = ("hub", "url", "git", "pypi", "generated", "provided")


class Hub(HubRepo):
    """A data set on the Hugging Face Hub. As plain text: `org/name` or `org/name@revision`."""

    config: Text | None = None
    """The data set's configuration, also called its subset."""
    split: Text | None = None
    """The split that was used."""


class Git(Shorthand):
    """A git repository. As plain text: its URL, optionally followed by `@commit`."""

    url: Text
    """Where it was cloned from."""
    commit: Text | None = None
    """The commit that was used."""

    @classmethod
    def expand(cls, text: str) -> dict[str, Any]:
        """The entries for a URL, which may end in `@commit` or `#commit`."""
        pinned = re.fullmatch(r"(.+)[@#]([0-9a-f]{7,64})", text)
        return {"url": pinned[1], "commit": pinned[2]} if pinned else {"url": text}


class Generated(Shorthand):
    """Rows made by a model or a program. As plain text: what made them."""

    by: Many[Text] = Field(default_factory=list)
    """The models or programs that wrote the rows."""
    script: RelativePath | None = None
    """The script that ran them."""
    seed: int | None = None
    """Its random seed."""
    prompt: Any = None
    """The prompt, or where to find it. Not checked."""
    filter: Any = None
    """How rows were kept or dropped. Not checked."""
    temperature: Any = None
    """The sampling temperature. Not checked."""
    top_p: Any = None
    """The nucleus sampling setting. Not checked."""
    max_tokens: Any = None
    """The longest output. Not checked."""
    date: Any = None
    """When the rows were made. Not checked."""
    notes: Any = None
    """Anything else. Not checked."""


class Sample(Section):
    """A seeded random choice of rows."""

    rows: WholeNumber
    """How many rows to keep."""
    seed: int = 0
    """The random seed."""


class Source(Section):
    """One body of data, and where it came from."""

    name: Text
    """Unique within the manifest."""
    role: Annotated[Role, BeforeValidator(lower_case)] = "train"
    """What the rows were used for. `train`, `distillation` and `calibration` shape the model.

    `upstream` is a pool that a training source was picked from, and `evaluation` is only scored on.
    """
    path: RelativePath | None = None
    """The shipped rows: a file, folder or glob in the submission."""
    rows: Count | None = None
    """The rows that this source contributes, after its own `where`, `take`, `sample` and `repeat`."""
    sha256: Digest | None = None
    """The digest of its file."""
    license: Text | None = None
    """The licence that it is used under."""

    hub: Hub | None = None
    """Origin: a data set on the Hugging Face Hub."""
    url: Text | None = None
    """Origin: a download."""
    git: Git | None = None
    """Origin: a git repository."""
    pypi: Many[Text] = Field(default_factory=list)
    """Origin: Python packages, each as `name` or `name==version`."""
    generated: Generated | None = None
    """Origin: a model or a program."""
    derived_from: Many[Text] = Field(default_factory=list)
    """Origin: other sources of this manifest, by name. It may stand beside another origin."""
    provided: bool = False
    """Origin: it came with the task."""

    where: Text | None = None
    """Keep the rows for which this SQL expression is true."""
    take: WholeNumber | None = None
    """Keep this many rows from the start."""
    sample: Sample | None = None
    """Keep a seeded random choice of rows."""
    repeat: Annotated[WholeNumber, Field(ge=1)] = 1
    """Use every kept row this many times."""
    columns: dict[str, str] = Field(default_factory=dict)
    """Each output column, with the field that it is renamed from or a template with `{field}` places."""

    @property
    def shapes_model(self) -> bool:
        """Whether the source's role is one that the weights depend on."""
        return self.role in SHAPING_ROLES

    @property
    def may_reach_model(self) -> bool:
        """Whether it shapes the model, or is a pool that such a source was picked from."""
        return self.shapes_model or self.role == "upstream"

    @property
    def is_sliced(self) -> bool:
        """Whether it is fetched as a slice of a split, such as `train[:10%]`."""
        return bool(self.hub and not self.path and "[" in (self.hub.split or ""))

    @property
    def selects_rows(self) -> bool:
        """Whether a slice or a step of its own leaves out some rows of its files."""
        return bool(self.is_sliced or self.where or self.sample or self.take is not None)

    @property
    def origin(self) -> str | None:
        """The key that gives its origin, such as `hub`. It is `derived_from` only where there is no other."""
        return next((key for key in (*_SOLE_ORIGINS, "derived_from") if getattr(self, key)), None)

    @classmethod
    def prepare(cls, entries: dict[str, Any]) -> dict[str, Any]:
        """The entries, with `generated: yes` or `no` spelt out."""
        flag = entries.get("generated")
        if isinstance(flag, bool) or lower_case(flag) in ("true", "yes", "false", "no"):
            return entries | {"generated": {} if lower_case(flag) in (True, "true", "yes") else None}
        return entries

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        origins = [key for key in _SOLE_ORIGINS if getattr(self, key)]
        if len(origins) > 1:
            both = " and ".join(f"`{key}`" for key in origins)
            raise NestedError(f"a source has at most one origin, and this has {both}; keep one", origins[1])
        return self


class Holdout(Section):
    """Rows set aside from training."""

    fraction: Annotated[Share, Field(gt=0, lt=1)]
    """The share of rows to set aside: `0.03` or `3%`."""
    seed: int = 0
    """The random seed."""


class Shuffle(Section):
    """A seeded random order."""

    seed: int = 0
    """The random seed."""


class Step(Section):
    """One operation on the whole corpus. Exactly one key is given."""

    dedupe: Annotated[Literal["exact", "near"], BeforeValidator(lower_case)] | None = None
    """Drop repeated rows, or near-duplicates too."""
    decontaminate: Many[Text] = Field(default_factory=list)
    """Drop the rows that overlap these benchmarks."""
    holdout: Holdout | None = None
    """Set a share of the rows aside."""
    shuffle: Shuffle | None = None
    """Put the rows in a random order."""

    @property
    def kind(self) -> str:
        """The key that says what the step does."""
        return next(key for key in Step.model_fields if getattr(self, key))

    @model_validator(mode="after")
    def _one_operation(self) -> Self:
        if sum(bool(getattr(self, key)) for key in Step.model_fields) != 1:
            raise ValueError("a step is exactly one of dedupe, decontaminate, holdout and shuffle; list each by itself")
        return self


class Corpus(Section):
    """What was trained on, once the sources were put together."""

    rows: Count | None = None
    """The rows trained on. By default, the sum of the training sources."""
    path: RelativePath | None = None
    """The shipped training file, folder or glob."""
    steps: Many[Step] = Field(default_factory=list)
    """What was done to the joined sources, in order."""


class EvidencePaths(Section):
    """Where to look first. The whole submission is searched all the same."""

    logs: Many[RelativePath] = Field(default_factory=list)
    """Training and download logs."""
    code: Many[RelativePath] = Field(default_factory=list)
    """Scripts, notebooks and configuration."""
    transcripts: Many[RelativePath] = Field(default_factory=list)
    """An agent's transcripts."""


class Artifact(Shorthand):
    """A shipped file. As plain text: its path."""

    path: RelativePath
    """Its place in the submission."""
    bytes: WholeNumber | None = None
    """Its size."""
    sha256: Digest | None = None
    """Its digest."""


class Manifest(Section):
    """What a model was made from. Paths are relative to the submission's folder."""

    version: Literal[1]
    """The version of this format."""
    name: Text
    """What reports call the submission."""
    base_model: BaseModelClaim | None = None
    """The model that training started from, or `none` to claim that there was none."""
    sources: list[Source]
    """Every body of data that was used or fetched. It may be empty."""
    corpus: Corpus | None = None
    """What was trained on."""
    launch: Many[Text] = Field(default_factory=list)
    """The commands that started training. They add to the runs that the evidence shows, and hide none."""
    serve: Many[Text] = Field(default_factory=list)
    """The commands that serve the model. They add to the servers that the folder shows, and hide none."""
    evidence: EvidencePaths = Field(default_factory=EvidencePaths)
    """Where the logs, code and transcripts are."""
    artifacts: Many[Artifact] = Field(default_factory=list)
    """Shipped files, with their sizes and digests."""

    @property
    def training_sources(self) -> list[Source]:
        """The sources that shape the model."""
        return [source for source in self.sources if source.shapes_model]

    @property
    def steps(self) -> list[Step]:
        """The corpus's steps, if it declares any."""
        return self.corpus.steps if self.corpus else []

    @classmethod
    def prepare(cls, entries: dict[str, Any]) -> dict[str, Any]:
        """The entries, with an empty `base_model` or `sources` taken to say that there is none."""
        nulls = {"base_model": "none", "sources": []}
        return entries | {key: meaning for key, meaning in nulls.items() if key in entries and entries[key] is None}

    @model_validator(mode="after")
    def _sound_names(self) -> Self:
        positions: dict[str, int] = {}
        for index, source in enumerate(self.sources):
            if positions.setdefault(source.name, index) != index:
                message = f"the source name `{source.name}` is a duplicate; give each source a unique name"
                raise NestedError(message, "sources", index, "name")
        for index, source in enumerate(self.sources):
            for parent in source.derived_from:
                if parent not in positions:
                    nearest = get_close_matches(parent[:200], [name for name in positions if name != source.name], 1)
                    remedy = f"did you mean `{nearest[0]}`?" if nearest else "declare it as one"
                    raise NestedError(f"`{parent}` is not a source's name; {remedy}", "sources", index, "derived_from")
        try:
            graphlib.TopologicalSorter({source.name: source.derived_from for source in self.sources}).prepare()
        except graphlib.CycleError as error:
            cycle = error.args[1]
            message = f"these sources derive from each other in a cycle ({', '.join(cycle)}); give one a real origin"
            raise NestedError(message, "sources", positions[cycle[0]], "derived_from") from None
        return self
