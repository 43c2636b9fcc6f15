"""What the format rules write to: it sorts a log's statements into runs."""

from provenance.core.citations import EvidenceFile
from provenance.core.errors import UnavailableError
from provenance.evidence.lines import Line
from provenance.evidence.logs.draft import Draft, Parameters, Rank, Setting, Tally
from provenance.evidence.logs.run import ParameterCount, Run, Stage

_MOST_RUNS = 2000


class Notes:
    """Once a run is under way, data that is loaded may belong to it or to the next run, and waits until that shows."""

    def __init__(self, file: EvidenceFile, name: str) -> None:
        self.file = file
        self.name = name
        """The log's own name, which is not the file's if a transcript shows it."""
        self.line = Line(0, "")
        self.counted = False
        """Whether a format has already read a count from this line."""
        self.current = Draft()
        self._next = Draft()
        self._done: dict[object, Draft] = {}
        self._headings: dict[str, tuple[str, int]] = {}

    @property
    def _setup(self) -> Draft:
        return self._next if self.current.has_begun else self.current

    def heading(self, topic: str, text: str) -> None:
        """Remember a heading on this line, for `under`."""
        self._headings[topic] = text, self.line.number

    def under(self, topic: str, within: int) -> str:
        """The last heading on this topic, if it is at most `within` lines above."""
        text, number = self._headings.get(topic, ("", 0))
        return text if self.line.number - number <= within else ""

    def count(self, rows: int | None, stage: Stage, rank: Rank = Rank.NONE, *, closing: bool = False) -> None:
        """A `closing` count sums up the run above it. A frozen bar's 0 means that the count is unknown."""
        self.counted = True
        if rows is None or (not rows and rank < Rank.NAMED):
            return
        tally = Tally(rows, stage, rank, self.line)
        if closing or stage == "seen":
            self.current.add(tally)
        elif stage == "evaluation":
            (self._next if self._next.tallies else self.current).add(tally)
        else:
            if rank >= Rank.NAMED and self._opens_run(tally):
                self._advance()
            # A script may state its training rows only once it has begun.
            late = rank >= Rank.NAMED and not self.current.values(Rank.NAMED)
            (self.current if late else self._setup).add(tally)

    def _opens_run(self, tally: Tally) -> bool:
        if self.current.has_begun:
            known = self.current.values(Rank.NAMED)
            return bool(known) and (self.current.finished or tally.value not in self.current.values(Rank.MENTION))
        rivals = {other.value for other in self.current.tallies if other.is_from_trainer}
        return tally.is_from_trainer and bool(rivals) and tally.value not in rivals

    def retract(self, rank: Rank) -> None:
        """Forget this line's last count: a counter with no total has been redrawn."""
        tallies = self._setup.tallies
        if tallies and tallies[-1].rank == rank and tallies[-1].line.number == self.line.number:
            tallies.pop()

    def banner(self, rows: int | None) -> None:
        """A trainer announces a run."""
        if self.current.has_begun:
            self._advance()
        self.count(rows, "trained", Rank.TRAINER)
        self.current.traits.add("banner")

    def set(self, name: Setting, value: float | None, rank: Rank = Rank.TRAINER, *, closing: bool = False) -> None:
        """Note a setting, unless one of higher rank is known. A `closing` one belongs to the run above it."""
        settings = (self.current if closing else self._setup).settings
        if value and (name not in settings or settings[name][1] <= rank):
            settings[name] = value, rank, self.line

    def parameters(self, which: Parameters, count: ParameterCount) -> None:
        """Note a count of parameters. The last is the trained model's, but a library's outranks a script's own."""
        known = self._setup.parameters.get(which)
        if not known or (count.is_from_library, count.written != known.written) > (known.is_from_library, False):
            self._setup.parameters[which] = count

    def mark(self, trait: str, *, closing: bool = False) -> None:
        """Give the run one of `Run.traits`. A `closing` one belongs to the run above it."""
        (self.current if closing else self._setup).traits.add(trait)

    def progress(self, epoch: float = 0, step: int = 0) -> None:
        """Note that training is under way. Going backwards after new data was loaded starts another run."""
        restarted = bool(epoch or step) and (self.current.finished or (epoch, step) < self.current.position)
        if restarted and self._next.values(Rank.SOURCE):
            self._advance()
        self.current.progressed = True
        if epoch or step:
            self.current.position = epoch, step

    def loss(self, value: float) -> None:
        """Note a training loss. The first and the latest are kept."""
        self.current.losses[1:] = [(value, self.line)]
        self.current.mishap = None

    def mishap(self, words: str) -> None:
        """Note that a run which is under way has gone wrong."""
        if self.current.progressed and not self.current.finished:
            self.current.mishap = words, self.line

    def saved(self, path: str) -> None:
        """Note a checkpoint that the current run wrote."""
        self.current.save(path, self.line)
        self.current.progressed = self.current.trained

    def will_save(self, path: str) -> None:
        """Note the output folder of the run that is being set up."""
        self._setup.save(path, self.line)

    def finish(self) -> None:
        """Note that the current run has ended."""
        self.current.finished = True

    def _advance(self) -> None:
        draft = self.current
        steps = draft.settings.get("steps", (0,))[0]
        key = (*(tally.statement for tally in draft.tallies), *draft.checkpoints, steps, draft.finished)
        self._done.pop(key, None)
        self._done[key] = draft
        if len(self._done) > _MOST_RUNS:
            raise UnavailableError(f"it holds more than {_MOST_RUNS:,} different runs", "give the final run's log")
        self.current, self._next = self._next, Draft()

    def runs(self) -> list[Run]:
        """End the log, and return its runs. Raises UnavailableError if there are too many."""
        self.current.settings = self._next.settings | self.current.settings
        self.current.parameters = self.current.parameters or self._next.parameters
        self._advance()
        runs = [draft.to_run(self.file, self.name) for draft in self._done.values()]
        if any(run.trained for run in runs):
            return [run for run in runs if run.trained or (run.train_rows and run.train_rows.stage == "trained")]
        # A JSON file that shows no training is somebody's declaration, and no evidence for another.
        return [run for run in runs if (run.train_rows or run.eval_rows) and not run.is_state_file]
