"""What a log says about one training run. These are cited facts; judging them is the checks' work."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from provenance.core.check import Evidence
from provenance.core.citations import EvidenceFile

Value = TypeVar("Value")

Stage = Literal[
    "loaded",  # read from a source
    "unfiltered",  # going into a filter
    "filtered",  # left by a filter
    "removed",  # taken out by a filter
    "prepared",  # tokenised or mapped
    "split",  # the training side of a split
    "trained",  # handed to the trainer
    "packed",  # sequences made of several rows
    "seen",  # over all passes
    "evaluation",
    "written",
]
# A count that is `stated` to be the training set's can contradict a claim. An `inferred` one can only support it,
# and an `unclear` one, which is one of several, can do neither.
Certainty = Literal["stated", "inferred", "unclear"]


@dataclass(frozen=True)
class Fact(Generic[Value]):
    """A value, and the line that states it."""

    value: Value
    evidence: Evidence


@dataclass(frozen=True)
class RowCount:
    """A number of rows at one stage, and the line that states it."""

    value: int
    stage: Stage
    evidence: Evidence


@dataclass(frozen=True)
class ParameterCount:
    """A number of parameters as it is written, and the least and the most that it can stand for."""

    written: str
    low: int
    high: int
    evidence: Evidence
    # A library counts the model that it trains. A script's own print may count any part of it, or another model.
    is_from_library: bool

    @property
    def value(self) -> int:
        """The number that is written."""
        return (self.low + self.high) // 2


@dataclass(frozen=True)
class Run:
    """One training run. A field is None where the log does not state it."""

    file: EvidenceFile
    name: str = ""
    """The file's name, or in a transcript that of the log or the script whose output this is."""
    train_rows: RowCount | None = None
    certainty: Certainty = "stated"
    eval_rows: RowCount | None = None
    counts: tuple[RowCount, ...] = ()
    """Every distinct count, in the log's order."""
    rivals: tuple[RowCount, ...] = ()
    """Where `train_rows` is not labelled as such, the other unlabelled counts that could be the training set's."""
    losses: tuple[Fact[float], ...] = ()
    """The first training loss and the last."""
    epochs: Fact[float] | None = None
    steps: Fact[int] | None = None
    """As planned, or where no plan is printed, as reached."""
    last_step: int = 0
    """The step that the log gets to, or 0 if it shows none."""
    mishap: Fact[str] | None = None
    """What went wrong, if the log shows no sound training after that: `an error` or `a loss that is no number`."""
    global_batch: Fact[int] | None = None
    device_batch: Fact[int] | None = None
    accumulation: Fact[int] | None = None
    eval_fraction: Fact[float] | None = None
    trainable_parameters: ParameterCount | None = None
    total_parameters: ParameterCount | None = None
    checkpoints: tuple[Fact[str], ...] = ()
    """The files and folders that it saved to, as the log spells them."""
    trained: bool = False
    """The log shows training, and not only the preparing of data."""
    finished: bool = False
    is_preparation: bool = False
    """Neither its lines nor its name tell of training."""
    traits: frozenset[str] = frozenset()
    """Any of `banner`, `max_steps`, `packing`, `streaming`, `generations`, `resumed`, `smoke`, `started`, `openai`.

    In a transcript also `failed`, and `superseded` if a later run shows no count.
    """

    @property
    def is_state_file(self) -> bool:
        """Whether the run was read from a JSON file such as trainer_state.json."""
        return self.name.lower().endswith(".json")
