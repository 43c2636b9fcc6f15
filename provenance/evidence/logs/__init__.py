"""Training logs, read into cited facts. A new format is one module with RULES, and its line in FORMATS."""

from collections.abc import Sequence
from importlib import import_module

from provenance.core.citations import EvidenceFile
from provenance.evidence.logs.run import Fact, ParameterCount, RowCount, Run

__all__ = ["Fact", "ParameterCount", "RowCount", "Run", "read_runs"]

# A count that an earlier format reads from a line is not read again as a hand-written print.
FORMATS = (
    "unsloth",
    "trainer",
    "state_files",
    "hf_datasets",
    "trl",
    "llama_factory",
    "axolotl",
    "swift",
    "verl",
    "torchtune",
    "megatron",
    "lightning",
    "fairseq",
    "keras",
    "openai",
    "parameters",
    "prints",
    "loop",
)


def read_runs(file: EvidenceFile, extra_patterns: Sequence[str] = (), *, is_transcript: bool = False) -> list[Run]:
    """The runs in a log, notebook, state file or transcript, in order.

    Raises UnavailableError if the file cannot be read whole, and InputError if an extra pattern runs out of time.
    """
    # The checks import this package for its records alone, and should not pay for Arrow.
    from provenance.evidence.logs.sources import runs_in_file, runs_in_transcript

    rules = [rule for name in FORMATS for rule in import_module(f"{__name__}.{name}").RULES]
    return (runs_in_transcript if is_transcript else runs_in_file)(file, rules, extra_patterns)
