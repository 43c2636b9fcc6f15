"""The use of each load, once a run has been followed to its end."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from provenance.evidence.facts import ANY_PATH, FileRead, Transfer, Use
from provenance.evidence.ledger import Finding
from provenance.evidence.python.values import Load, Module, data_loads
from provenance.evidence.uses import first_use, strongest, use_named

# Such a script trains, though it may do so through code that was not shipped.
_TRAINING_SCRIPT = re.compile(
    r"(?:run[_-])?(?:(?:pre)?train(?:ing|er)?|fine[_-]?tune|sft|dpo|grpo)(?:[_-]?(?:v?\d+|sft|lora|model|final))*\.py"
)


@dataclass(frozen=True)
class _Training:
    """What is known of a run's training. Where its data or its model is not traced, any load could be that."""

    trains: bool
    is_data_traced: bool
    is_model_traced: bool
    # What the name of a script that does not train suggests, for the loads of the modules that it imports.
    purpose: Use


def _use(load: Load, hints: list[Use], training: _Training) -> Use:
    if load.is_answer:
        return "training" if "training" in load.flows else "unknown"
    if load.flows:
        return strongest(load.flows)
    if load.is_tentative or load.is_literal or load.is_settings or load.is_hashed or not load.finding:
        return "unknown"
    fact, hints = load.finding.fact, [*hints, first_use((use_named(load.module.place.base_name), training.purpose))]
    if isinstance(fact, FileRead) and not load.is_model:
        hints.insert(-1, use_named(posixpath.basename(fact.path)))
    # A variable's name can clear a load of suspicion, but cannot make it training.
    clearing = [] if first_use(hints) == "training" else [hint for hint in hints[:-1] if hint != "training"]
    named = first_use((strongest(clearing), "unknown" if "training" in hints else hints[-1]))
    if load.is_model:
        is_only = load.is_trainable and training.trains and not training.is_model_traced and named == "unknown"
        return "training" if is_only else "evaluation" if named == "evaluation" else "unknown"
    if named != "unknown":
        # What a cleaning script writes out again is the corpus, not the list of rows to remove.
        is_corpus = named == "removal" and load.written and "removal" not in hints[:1]
        return "unknown" if is_corpus else named
    return "training" if training.trains and not training.is_data_traced else "unknown"


def _finished(finding: Finding, use: Use, written: Iterable[str], splits: tuple[str, ...], is_seen: bool) -> Finding:
    fact = replace(finding.fact, use=use, is_use_guessed=use == "training" and not is_seen)
    finished = Finding(fact, finding.may_be_local, set(finding.launches))
    if splits and isinstance(fact, Transfer):
        finished.change(splits=splits)
    for path in written:
        finished.write_to(path)
    return finished


def _findings(load: Load, finding: Finding, training: _Training) -> Iterator[Finding]:
    if isinstance(finding.fact, Transfer) and finding.fact.direction == "upload":
        yield finding
        return
    taken: dict[tuple[Use, tuple[str, ...]], list[str]] = {}
    for split, part in load.parts.items():
        taken.setdefault((_use(part, [*part.hints, *load.hints], training), tuple(part.written)), []).append(split)
    for (use, written), splits in taken.items():
        is_seen = any(load.parts[split].flows or load.parts[split].is_batched for split in splits)
        yield _finished(finding, use, written, tuple(splits), is_seen)
    if load.is_used_whole or not load.parts:
        # Handing all splits to unseen code shows no use of the ones that are never taken.
        use = "unknown" if load.parts and not load.flows else _use(load, load.hints, training)
        is_unnamed = isinstance(finding.fact, FileRead) and finding.fact.path == ANY_PATH
        if not (load.is_tentative or load.is_literal or is_unnamed) or load.flows or load.written:
            yield _finished(finding, use, load.written, (), bool(load.flows) or load.is_batched)


def settle(loads: list[Load], script: Module) -> Iterator[tuple[Module, Finding]]:
    """Each finding with its use, and a read of unknown data if the run trains on none that could be found."""
    every, sinks = [part for load in loads for part in (load, *load.parts.values())], script.command.sinks
    trained = [load for load in every if "training" in load.flows]
    training = _Training(
        trains=bool(sinks or _TRAINING_SCRIPT.fullmatch(script.place.base_name)),
        is_data_traced=bool(data_loads(trained)),
        is_model_traced=any(load.is_model for load in trained),
        purpose="unknown" if sinks else use_named(script.place.base_name),
    )
    has_data = any(not (load.is_model or load.is_answer) for load in trained)
    for load in loads:
        for finding in _findings(load, load.finding, training) if load.finding else ():
            is_explained = load.is_model or load.is_hashed or load.is_settings or load.is_literal or load.is_answer
            if training.trains and finding.fact.use == "unknown" and not is_explained:
                finding.change(is_stray=True)
            has_data |= finding.fact.use == "training" and not (finding.is_model or load.is_answer)
            yield load.module, finding
    if not has_data and (call := next((call for call, takes_data in sinks if takes_data), None)):
        yield call.module, call.module.place.at(call.line, call.last).unknown_read("training")
