"""The models whose answers become training data, against the manifest's `generated.by`."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from provenance.checks.findings import finding
from provenance.checks.manifest_audit import SubmissionAudit
from provenance.core.aspects import Aspect
from provenance.core.check import CORPUS, Check, Evidence
from provenance.core.grouping import by_key
from provenance.core.wording import listed
from provenance.evidence.facts import LOOPBACK, CallKind, OutsideCall
from provenance.evidence.keys import WRITTEN_KEY
from provenance.evidence.model_names import is_model_name, likeness, means_base
from provenance.evidence.reads import leads_to
from provenance.evidence.targets import is_local
from provenance.evidence.uses import reaches
from provenance.manifest.fields import HubRepo
from provenance.manifest.models import Source

# `own` is the base or what a run made of it, where the manifest does not name that as a generator.
_Match = Literal["declared", "own", "vague", "unknown", "undeclared"]
_UNNAMED = "a model whose name cannot be worked out"
# Files between a script and a source, as raw answers, graded ones and the kept ones are.
_MOST_STEPS = 8


@dataclass(frozen=True)
class _Asked:
    """A call to a model, and the way by which its answers get into training."""

    call: OutsideCall
    model: str | None
    match: _Match
    # The files on that way, the first written by the script. None if no way is seen.
    way: tuple[str, ...] | None
    sources: tuple[Source, ...]


def _is_same_file(one: str, other: str) -> bool:
    return reaches(one, other) and ("." in posixpath.basename(one) or leads_to(one, other))


def _runs_script(call: OutsideCall, source: Source) -> bool:
    script = source.generated.script if source.generated else None
    names = [call.evidence.path, *(launch.program for launch in call.launches)]
    return bool(script) and any(f"/{name}".endswith(f"/{script}") for name in names)


def _live_calls(audit: SubmissionAudit, kind: CallKind) -> list[OutsideCall]:
    """Without dead code, and without the runs of a script that a better known launch overrides."""
    facts = audit.evidence.facts
    calls = [call for call in facts.calls if call.kind == kind and call.evidence.grade != "present"]
    known: dict[str, set[str]] = {}
    for launch in (launch for call in calls if call.name for launch in call.launches):
        known.setdefault(launch.program, set()).add(launch.known_from)

    def is_overridden(program: str, known_from: str) -> bool:
        others = known.get(program, set()) - {known_from}
        return bool(others) if known_from == "defaults" else known_from == "document" and "record" in others

    return [call for call in calls if not all(is_overridden(each.program, each.known_from) for each in call.launches)]


def _way(call: OutsideCall, audit: SubmissionAudit) -> tuple[str, ...] | None:
    """To a trainer, or else to a file that the manifest says was trained on."""
    if call.use == "training" and any(audit.books.runs.get(each) != "stale" for each in call.trained_by):
        return call.through
    manifest = audit.manifest.value
    declared = [each.path for each in (*manifest.training_sources, manifest.corpus) if each and each.path]
    writing = [read for read in audit.evidence.facts.reads if read.written_to and read.use != "removal"]
    ways: dict[str, tuple[str, ...]] = {path: (path,) for path in call.written_to}
    seen = set(ways)
    for _ in range(_MOST_STEPS):
        for path, way in ways.items():
            if any(_is_same_file(path, each) for each in declared):
                return way
        ways = {
            written: (*way, written)
            for path, way in ways.items()
            for read in writing
            if _is_same_file(path, read.path)
            for written in read.written_to
            if written not in seen
        }
        seen.update(ways)
    return None


class _Generators:
    """What the manifest declares, and the calls set beside it."""

    def __init__(self, audit: SubmissionAudit) -> None:
        self.audit, manifest = audit, audit.manifest.value
        self.base = manifest.base_model.repo if isinstance(manifest.base_model, HubRepo) else None
        self.sources = [each for each in manifest.sources if each.generated and each.role != "excluded"]
        self.calls = [self._asked(call) for call in _live_calls(audit, "model")]
        # A declared script that loads the declared model may sample from it in ways that are not known.
        seen = {each.model for each in self.calls if each.sources}
        loads = (replace(call, is_local=True) for call in _live_calls(audit, "weights"))
        loaded = (self._asked(call) for call in loads if any(_runs_script(call, each) for each in self.sources))
        self.calls += [each for each in loaded if each.match == "declared" and each.model not in seen]

    def makers(self, source: Source) -> list[str]:
        """The source's `by`, with the base model by its name."""
        by = source.generated.by if source.generated else []
        return [self.base if self.base and means_base(maker) else maker for maker in by]

    def cite(self, sources: Sequence[Source]) -> list[Evidence]:
        """Where the manifest says what generated these sources, or else where it lists all."""
        manifest = self.audit.manifest
        places = [manifest.cite("sources", manifest.value.sources.index(each), "generated", "by") for each in sources]
        return places or [manifest.cite("sources")]

    def _model(self, call: OutsideCall) -> str | None:
        """A local server's alias stands for the one model that is served, and a folder for its download."""
        name, calls = call.name, self.audit.evidence.facts.calls
        if call.host == LOOPBACK and not is_model_name(name or ""):
            starts = {each.evidence.cite for each in calls if each.kind == "listen"}
            served = {each.name for each in calls if each.kind == "weights" and each.evidence.cite in starts}
            name = served.pop() if len(served) == 1 else name
        for each in self.audit.downloads if name and (call.is_local or call.host == LOOPBACK) else ():
            if each.is_model and each.transfer.destination and reaches(each.transfer.destination, name or ""):
                return each.target
        return name

    def _is_own(self, model: str) -> bool:
        audit = self.audit
        made = [output for launch in audit.books.runs for output in launch.outputs]
        made += audit.own_weights
        trained = [each.target for each in audit.downloads if each.is_model and each.transfer.use == "training"]
        is_base = any(likeness(each, model) == "same" for each in filter(None, [self.base, *trained]))
        return is_base or any(reaches(path, model) for path in made)

    def _match(self, call: OutsideCall, model: str | None) -> _Match:
        if not model or "*" in posixpath.basename(model):
            return "unknown"
        found = {likeness(maker, model) for source in self.sources for maker in self.makers(source)}
        if "same" in found:
            return "declared"
        is_nearby = call.is_local or call.host == LOOPBACK
        if is_nearby and self._is_own(model):
            return "own"
        is_hub_id = "/" in model and not is_local(model, ())
        if is_nearby and not (is_model_name(model) or is_hub_id):
            return "unknown"
        return "vague" if "vague" in found else "undeclared"

    def _asked(self, call: OutsideCall) -> _Asked:
        model, way = self._model(call), _way(call, self.audit)
        sources = [
            source
            for source in self.sources
            if source.may_reach_model
            if _runs_script(call, source) or any(_is_same_file(path, source.path or "") for path in way or ())
        ]
        return _Asked(call, model, self._match(call, model), way, tuple(sources))


def _models(asked: Sequence[_Asked]) -> str:
    names = (each.model.rpartition("/")[2] if each.model and each.match != "unknown" else _UNNAMED for each in asked)
    return listed(list(dict.fromkeys(names)), 4)


def _reached(asked: Sequence[_Asked]) -> str:
    """` at one host (api.example.org) with the key API_KEY`."""
    hosts = list(dict.fromkeys(each.call.host for each in asked if not each.call.is_local))
    keys = list(dict.fromkeys(key for each in asked for key in each.call.keys if key != WRITTEN_KEY))
    named = [host for host in hosts if host]
    if not hosts or hosts == [LOOPBACK]:
        return " on the same machine"
    where = f" at {listed([*named, *['a host that cannot be worked out'] * (None in hosts)])}"
    where = f" at one host ({named[0]})" if len(hosts) == len(named) == 1 else where
    return where + (f" with the key{'s' * (len(keys) > 1)} {listed(keys)}" if keys else "")


def _chain(asked: Sequence[_Asked], audit: SubmissionAudit) -> list[Evidence]:
    """The calls, the reads by which their answers go on, and the launches that train on them."""
    paths = {path for each in asked for path in each.way or ()}
    reads = [read.evidence for read in audit.evidence.facts.reads if read.path in paths]
    trainers = sorted({launch for each in asked for launch in each.call.trained_by if launch.evidence.line}, key=str)
    return [*(each.call.evidence for each in asked), *reads, *(launch.evidence for launch in trainers)]


def _feeding(asked: list[_Asked]) -> list[_Asked]:
    """Of one script's calls, those that make training data. In a declared script, the likeliest do."""
    traced = [each for each in asked if each.way is not None]
    writers = [each for each in asked if each.sources and not each.call.is_judge]
    if any(not each.call.is_judge for each in traced):
        return traced
    return traced + ([each for each in writers if each.call.written_to] or writers)


def _is_policy(each: _Asked) -> bool:
    """Whether a run samples from the model that it trains, as reinforcement learning does, which has no generator."""
    is_in_run = not each.call.launches.isdisjoint(each.call.trained_by)
    return each.match in ("own", "unknown") and is_in_run and not each.sources and each.call.host in (None, LOOPBACK)


def _doubt(each: _Asked, has_declared: bool, generators: _Generators) -> str | None:
    """Why a model that is not declared is a question, and no accusation."""
    call, books = each.call, generators.audit.books
    if each.match != "undeclared":
        return {
            "own": "which is the base or was trained from it, and is not declared as a generator",
            "vague": "which is not declared by its exact name",
        }.get(each.match, "so it was not compared with the declared ones")
    if call.is_judge:
        return "which is not declared and seems only to grade, though its answers are kept with the training data"
    if any(not generators.makers(source) for source in each.sources or generators.sources if source.may_reach_model):
        return "and nothing declares which model generated the data"
    if has_declared and (call.is_optional or all(launch.known_from == "document" for launch in call.launches)):
        return "which is not declared, but only under a setting that no record shows"
    is_doubtful = call.trained_by and all(books.runs.get(launch) == "doubtful" for launch in call.trained_by)
    if not each.sources and (call.is_use_guessed or is_doubtful):
        return "which is not declared, and whose answers may have been trained on"
    return None


def _accusation(script: str, wrong: list[_Asked], generators: _Generators) -> Check:
    first = wrong[0]
    sources = first.sources or [each for each in generators.sources if each.may_reach_model]
    makers = list(dict.fromkeys(maker for source in sources for maker in generators.makers(source)))
    claim = f"the submission names only {listed(makers)}" if makers else "no generated data is declared"
    way = f" by way of {listed(list(first.way))}" if first.way else ""
    fate = f"the answers reach training{way}" if first.way is not None else f"it is the script of {sources[0].name}"
    summary = f"{first.call.evidence.cite} calls {_models(wrong)} and {fate}, but {claim}"
    chain = _chain(wrong, generators.audit)
    cited = [chain[0], *generators.cite(sources)[:3], *chain[1:]]
    subject = first.sources[0].name if first.sources else script
    return finding(Aspect.GENERATION_MODELS, subject, "contradicted", summary, cited, listed(makers), _models(wrong))


def _script_checks(script: str, asked: list[_Asked], generators: _Generators) -> Iterator[Check]:
    feeding = [each for each in _feeding(asked) if not _is_policy(each)]
    declared = [each for each in asked if each.match == "declared"]
    subject = next((each.sources[0].name for each in asked if each.sources), script)
    name = posixpath.basename(script)
    doubts = by_key(
        [each for each in feeding if each.match != "declared"], lambda each: _doubt(each, bool(declared), generators)
    )
    if wrong := doubts.pop(None, None):
        yield _accusation(script, wrong, generators)
    elif declared:
        verb = "calls" if declared[0].call.kind == "model" else "loads"
        graders = [each for each in asked if each.call.is_judge and each.match == "undeclared" and each not in feeding]
        summary = f"{name} {verb} {_models(declared)}, as declared,{_reached(declared)}"
        summary += f", and {_models(graders)} only to grade" if graders else ""
        cited = [each.call.evidence for each in declared + graders] + generators.cite(declared[0].sources)
        yield finding(Aspect.GENERATION_MODELS, subject, "verified", summary, cited, observed=_models(declared))
    aside = [each for each in asked if each.sources and each.match == "undeclared" and not each.call.is_judge]
    if aside := [each for each in aside if each.model not in {fed.model for fed in feeding}]:
        doubts["which is not declared, and whose answers are not seen to reach training"] = aside
    for doubt, same in doubts.items():
        summary = f"{same[0].call.evidence.cite} calls {_models(same)}, {doubt}"
        cited = [*_chain(same, generators.audit), *generators.cite(same[0].sources)]
        yield finding(Aspect.GENERATION_MODELS, subject, "unverified", summary, cited, observed=_models(same))


def _unseen_checks(generators: _Generators, questioned: set[str]) -> Iterator[Check]:
    called = [each.model for each in generators.calls if each.model]
    sources = [each for each in generators.sources if each.may_reach_model and each.name not in questioned]
    unseen = {
        maker: source
        for source in sources
        for maker in generators.makers(source)
        if is_model_name(maker) or re.fullmatch(r"[\w.-]+/[\w.-]+(?<!\.py)(?<!\.sh)", maker)
        if all(likeness(maker, model) == "other" for model in called)
    }
    if unseen:
        sources = list({source.name: source for source in unseen.values()}.values())
        names = listed([source.name for source in sources])
        summary = f"No code is seen to call {listed(list(unseen))}, which is declared to have generated {names}"
        subject = sources[0].name if len(sources) == 1 else CORPUS
        yield finding(Aspect.GENERATION_MODELS, subject, "declared", summary, generators.cite(sources))


def _script_of(asked: _Asked) -> str:
    """The script that was started, which may call the model through a module of its own."""
    programs = sorted(launch.program for launch in asked.call.launches)
    return asked.call.evidence.path if asked.call.evidence.path in programs or not programs else programs[0]


def generation_checks(audit: SubmissionAudit) -> list[Check]:
    """For each script that asks a model for training data, whether the manifest declares that model."""
    generators = _Generators(audit)
    tied = [each for each in generators.calls if each.sources or each.way is not None]
    # A declared model that no such script calls may be called by one whose answers could not be followed.
    seen = {each.model for each in tied}
    tied += [each for each in generators.calls if each.match == "declared" and each.model not in seen]
    scripts = set(map(_script_of, tied))
    found = (
        check
        for script, asked in by_key(generators.calls, _script_of).items()
        if script in scripts
        for check in _script_checks(script, asked, generators)
    )
    checks = list({check.summary: check for check in found}.values())
    return [*checks, *_unseen_checks(generators, {check.subject for check in checks if check.status != "verified"})]
