"""The statements of one run, and which of its counts is that of the training rows."""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NamedTuple

from provenance.core.citations import EvidenceFile
from provenance.evidence.lines import Line
from provenance.evidence.logs.run import Certainty, Fact, ParameterCount, RowCount, Run, Stage

Setting = Literal["epochs", "steps", "global_batch", "device_batch", "accumulation", "eval_fraction"]
Parameters = Literal["trainable", "total"]

_MOST_KEPT = 200
_TRAINING_NAME = re.compile(r"(?<![a-z])(train|sft|fine.?tun|pretrain(?!ed))", re.I)
_PREPARATION_NAME = re.compile(r"(?<![a-z])(prep|tokeni[sz]|build|make|assembl|convert|download|clean|dedup)", re.I)
_EVALUATION_NAME = re.compile(r"(?<![a-z])(eval|test|valid|infer|predict|bench)", re.I)


class Rank(IntEnum):
    """How directly a statement speaks of the training set."""

    NONE = 0
    SOURCE = 1
    BAR = 2
    PREPARED = 3
    MENTION = 4
    TOTAL = 5
    NAMED = 6
    TRAINER = 7
    POLICY = 8


class Tally(NamedTuple):
    """A count of rows that a line states."""

    value: int
    stage: Stage
    rank: Rank
    line: Line

    @property
    def statement(self) -> tuple[int, Stage, Rank]:
        """What is said, wherever it is said."""
        return self.value, self.stage, self.rank

    @property
    def is_from_trainer(self) -> bool:
        """Whether this is a trainer's own count of its training set."""
        return self.stage == "trained" and self.rank == Rank.TRAINER


@dataclass
class Draft:
    """A run whose log is still being read."""

    tallies: list[Tally] = field(default_factory=list)
    settings: dict[Setting, tuple[float, Rank, Line]] = field(default_factory=dict)
    checkpoints: dict[str, Line] = field(default_factory=dict)
    parameters: dict[Parameters, ParameterCount] = field(default_factory=dict)
    traits: set[str] = field(default_factory=set)
    losses: list[tuple[float, Line]] = field(default_factory=list)
    mishap: tuple[str, Line] | None = None
    position: tuple[float, int] = (0, 0)
    progressed: bool = False
    finished: bool = False

    def add(self, tally: Tally) -> None:
        """Each rank of a distributed run prints the same statement, which counts once."""
        if all(tally.statement != earlier.statement for earlier in self.tallies):
            self.tallies.append(tally)
            if len(self.tallies) > _MOST_KEPT:
                self.tallies.remove(min(self.tallies, key=lambda kept: kept.rank))

    def save(self, path: str, line: Line) -> None:
        """Note a checkpoint. Of very many, the latest are kept."""
        self.checkpoints.setdefault(path, line)
        if len(self.checkpoints) > _MOST_KEPT:
            del self.checkpoints[next(iter(self.checkpoints))]

    def values(self, least: Rank) -> set[int]:
        """The counts of at least this rank."""
        return {tally.value for tally in self.tallies if tally.rank >= least}

    @property
    def has_begun(self) -> bool:
        """Whether the log has shown the run's progress or its end."""
        return self.progressed or self.finished

    @property
    def trained(self) -> bool:
        """Whether the log shows training, and not only the preparing of data."""
        return self.has_begun or bool(self.traits & {"banner", "started"})

    def to_run(self, file: EvidenceFile, name: str) -> Run:
        """The finished record, with its training count chosen."""
        tallies = [self._restaged(tally) for tally in self.tallies]
        counts = {tally: RowCount(tally.value, tally.stage, file.cite(*tally.line)) for tally in tallies}
        is_training = self._is_about_training(name)
        chosen, certainty = _training_count(tallies, Rank.SOURCE if is_training else Rank.NAMED)
        if chosen and self._may_not_be_rows(chosen):
            certainty = "inferred"
        evaluations = [tally for tally in tallies if tally.stage == "evaluation"]
        facts = {key: Fact(value, file.cite(*line)) for key, (value, _, line) in self.settings.items()}
        whole = {key: Fact(int(fact.value), fact.evidence) for key, fact in facts.items()}
        return Run(
            file=file,
            name=name,
            train_rows=counts[chosen] if chosen else None,
            certainty=certainty,
            eval_rows=counts[max(evaluations, key=lambda tally: tally.rank)] if evaluations else None,
            counts=tuple(counts.values()),
            rivals=tuple(counts[tally] for tally in _rivals(chosen, tallies)) if chosen else (),
            losses=tuple(Fact(value, file.cite(*line)) for value, line in self.losses),
            epochs=facts.get("epochs"),
            steps=whole.get("steps"),
            mishap=Fact(self.mishap[0], file.cite(*self.mishap[1])) if self.mishap else None,
            last_step=self.position[1],
            global_batch=whole.get("global_batch"),
            device_batch=whole.get("device_batch"),
            accumulation=whole.get("accumulation"),
            eval_fraction=facts.get("eval_fraction"),
            trainable_parameters=self.parameters.get("trainable"),
            total_parameters=self.parameters.get("total"),
            checkpoints=tuple(Fact(path, file.cite(*line)) for path, line in self.checkpoints.items()),
            trained=self.trained,
            finished=self.finished,
            is_preparation=not (is_training or self.trained or (chosen and chosen.rank >= Rank.TRAINER)),
            traits=frozenset(self.traits),
        )

    def _is_about_training(self, path: str) -> bool:
        """Whether a count that names no split may be taken for the training set's. Evaluation prints a loss too."""
        name = path.rpartition("/")[2]
        if _PREPARATION_NAME.search(path) and not self.trained:
            return False
        if _TRAINING_NAME.search(name):
            return True
        if _EVALUATION_NAME.search(name) and self.position == (0, 0):
            return False
        return self.trained or "epochs" in self.settings

    def _restaged(self, tally: Tally) -> Tally:
        """A trainer counts whatever it is handed, be that packed sequences or a stream of no known length."""
        if tally.is_from_trainer and "banner" in self.traits:
            if "streaming" in self.traits:
                return tally._replace(stage="seen", rank=Rank.NONE)
            rows = [other.value for other in self.tallies if other.rank < Rank.TRAINER]
            if "packing" in self.traits and tally.value not in rows:
                return tally._replace(stage="packed", rank=Rank.NONE)
        return tally

    def _may_not_be_rows(self, chosen: Tally) -> bool:
        if chosen.rank != Rank.TRAINER:
            return False
        if "max_steps" in self.traits and {"steps", "global_batch"} <= self.settings.keys():
            return chosen.value == self.settings["steps"][0] * self.settings["global_batch"][0]
        # Older TRL packs without a word, by generating a second, smaller "train" split.
        generated = [tally.value for tally in self.tallies if tally.rank == Rank.SOURCE]
        return len(generated) > 1 and generated[-1] == chosen.value < generated[0] / 2


def _training_count(tallies: list[Tally], least: Rank) -> tuple[Tally | None, Certainty]:
    evaluated = {tally.value for tally in tallies if tally.stage == "evaluation"}
    candidates = [
        tally
        for tally in tallies
        if tally.rank >= least
        and tally.stage != "evaluation"
        and (tally.rank > Rank.MENTION or tally.value not in evaluated)
    ]
    if not candidates:
        return None, "unclear"
    rank = max(tally.rank for tally in candidates)
    peers = [tally for tally in candidates if tally.rank == rank]
    # A bar does not name its split, and the training split is the larger.
    chosen = max(peers, key=lambda tally: tally.value) if rank <= Rank.PREPARED else peers[-1]
    if rank >= Rank.TRAINER:
        return chosen, "stated"
    later = tallies[tallies.index(chosen) + 1 :]
    for index, tally in enumerate(later):
        if tally.stage == "filtered" and max(evaluated, default=0) < tally.value < chosen.value:
            chosen = tally
        if tally.stage == "unfiltered" and tally.value == chosen.value:
            after = [other for other in later[index + 1 :] if other.value <= chosen.value]
            result = _training_count(after, Rank.SOURCE)
            return result if result[0] else (chosen, "inferred")
    if chosen.stage == "filtered":
        return chosen, "stated"
    others = {tally.value for tally in later if tally.rank and tally.stage != "evaluation"} - evaluated - {chosen.value}
    return chosen, _certainty(chosen, [peer.value for peer in peers if peer.value != chosen.value], bool(others))


def _rivals(chosen: Tally, tallies: list[Tally]) -> list[Tally]:
    """The other sets of rows that the log counts, if nothing says that the chosen one is the training set."""
    if chosen.rank >= Rank.NAMED:
        return []
    known = {tally.value for tally in tallies if tally.stage == "evaluation"}
    sets: dict[int, Tally] = {}
    own = None
    for tally in tallies:
        if tally.stage == "filtered":
            # What a filter leaves is no new set, but the one that was counted last.
            known.add(tally.value)
            own = next(reversed(sets), None) if tally == chosen else own
        elif (tally.rank or tally.stage == "unfiltered") and tally.value not in known:
            sets.setdefault(tally.value, tally)
    if own is None:
        filtered = [tally.value for tally in tallies if tally.stage == "unfiltered" and tally.value > chosen.value]
        own = filtered[0] if len(filtered) == 1 and chosen.stage == "prepared" else chosen.value
    others = [tally for value, tally in sets.items() if value not in (own, chosen.value)]
    return [] if sum(tally.value for tally in others) in (own, chosen.value) else others


def _certainty(chosen: Tally, rivals: list[int], changed_later: bool) -> Certainty:
    if rivals and sum(rivals) != chosen.value and chosen.stage != "split":
        return "unclear" if chosen.rank in (Rank.SOURCE, Rank.MENTION) else "inferred"
    if chosen.rank <= Rank.BAR or (changed_later and chosen.stage != "trained"):
        return "inferred"
    return "stated"
