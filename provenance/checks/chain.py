"""The chain from the base model to the shipped weights: what a run starts from, how it trains and where it saves."""

import posixpath
from collections.abc import Iterator, Sequence

from benchmarks_registry.entry import name_key
from provenance.checks.audit import SubmissionAudit
from provenance.checks.base_model import base_model_of
from provenance.checks.findings import finding
from provenance.core.aspects import Aspect
from provenance.core.check import CORPUS, Check, Evidence, Status
from provenance.core.grouping import by_key
from provenance.core.wording import counted, listed
from provenance.evidence.artifacts import ADAPTER_CONFIG
from provenance.evidence.downloads import Download
from provenance.evidence.launch import Launch
from provenance.evidence.reads import leads_to
from provenance.evidence.references import is_commit, same_repo, same_revision
from provenance.evidence.trails import trail_from
from provenance.evidence.uses import reaches
from provenance.files.types import is_data
from provenance.manifest.fields import HubRepo

# A folder with more ways to train than this is a collection of recipes. The `model` check counts them all.
_MOST_TOLD = 5
_TRAINS = {"LoRA": "trains LoRA adapters on", "full": "trains all the weights of", None: "starts from"}


def _runs(audit: SubmissionAudit) -> list[Launch]:
    """The runs that count, with an earlier stage before a later one."""
    counting = [launch for launch, standing in audit.books.runs.items() if standing == "counts"]
    return sorted(counting, key=lambda launch: _earlier_stage(launch, audit) is not None)


def _saves(launch: Launch) -> list[str]:
    return list(launch.method.saves) or sorted(path for path in launch.outputs if not is_data(path))


def _models_read(launch: Launch, audit: SubmissionAudit) -> list[str]:
    return [read.path for read in audit.evidence.facts.reads if read.is_model and launch in read.trained_by]


def _earlier_stage(launch: Launch, audit: SubmissionAudit) -> Launch | None:
    read = _models_read(launch, audit)
    others = (other for other in audit.books.runs if other is not launch)
    return next(
        (other for other in others if any(reaches(saved, path) for saved in _saves(other) for path in read)), None
    )


def _models_fetched(launch: Launch, audit: SubmissionAudit) -> list[Download]:
    """Those that it trains, or whose folder it is handed where its code loads that in a way that is not known."""
    models = [each for each in audit.downloads if each.holds_weights]
    traced = [each for each in models if launch in each.transfer.trained_by]
    words = [word.rpartition("=")[2] for word in launch.arguments]
    handed = [each for each in models if any(leads_to(each.transfer.destination or "", word) for word in words)]
    return sorted(traced or handed, key=lambda each: each.evidence.grade != "ran")


def _start(launch: Launch, audit: SubmissionAudit) -> tuple[Status, str | None, list[Evidence]]:
    """The words for the model that a run starts from, or None if that cannot be told."""
    base, fetched = base_model_of(audit.manifest.value, audit.policy.value), _models_fetched(launch, audit)
    if isinstance(base, HubRepo) and (own := [each for each in fetched if same_repo(each.target, base.repo)]):
        pinned = [
            each for each in own if is_commit(base.revision) and same_revision(each.transfer.revision, base.revision)
        ]
        return "verified", "the pinned base" if pinned else "the base", [each.evidence for each in pinned or own]
    if earlier := _earlier_stage(launch, audit):
        return "verified", f"the model that {earlier.program} saved", [earlier.evidence]
    status: Status = "unverified" if isinstance(base, HubRepo) else "declared"
    if fetched:
        return status, fetched[0].target, [fetched[0].evidence]
    if not (paths := [path for path in _models_read(launch, audit) if "*" not in path]):
        return "declared", None, []
    is_namesake = isinstance(base, HubRepo) and name_key(base.repo.rpartition("/")[2]) in name_key(paths[0])
    return "declared" if is_namesake else status, f"the local model {paths[0]}", []


def _training_check(same: Sequence[Launch], audit: SubmissionAudit) -> Check:
    """One check for the launches of one program that train in the same way."""
    launch, method = same[0], same[0].method
    (status, start, fetches), tuning = _start(launch, audit), method.known_tuning
    cited = [*(each.evidence for each in same), *filter(None, [method.tuned_at, method.merged_at]), *fetches]
    places = (each.cite for each in cited if each.path == launch.evidence.path and each.cite != launch.program)
    # A notebook's name is not repeated before its cell.
    at = next((f" ({place.removeprefix(f'{launch.program} ')})" for place in places), "")
    name = launch.program if launch.known_from != "config" else f"The run that {launch.program} sets up"
    is_planned = method.epochs and all(each.method.epochs == method.epochs for each in same)
    # A log's own count of epochs outweighs the plan.
    is_logged = any(run.epochs for run in audit.logged_runs)
    epochs = f" for {counted(method.epochs or 0, 'epoch')}" if tuning and is_planned and not is_logged else ""
    merged = " and saves them merged" if method.merges else ""
    if start or tuning:
        summary = f"{name} {_TRAINS[tuning]} {start or 'an unidentified model'}{epochs}{merged}{at}"
    else:
        summary = f"It cannot be told what model {launch.program} starts from{at}"
    ask = f"for the command that fetched the model which {launch.program} trains" if status == "unverified" else None
    manner = tuning and tuning + (", merged" if merged else "")
    return finding(Aspect.RUN_TRAINING, launch.program, status, summary, cited, start, manner, ask=ask)


def training_checks(audit: SubmissionAudit) -> list[Check]:
    """What each run that counts starts from, and how it trains."""

    def manner(launch: Launch) -> tuple[object, ...]:
        return launch.program, _start(launch, audit)[1], launch.method.known_tuning, launch.method.merges

    return [_training_check(same, audit) for same in list(by_key(_runs(audit), manner).values())[:_MOST_TOLD]]


def _folder_of(weights: Sequence[str]) -> str:
    folder = posixpath.commonpath([name.lstrip("/") for name in weights])
    return folder if folder and len(weights) == 1 else f"{folder}/" if folder else listed(list(weights), 2)


def _form_mismatch(launch: Launch, audit: SubmissionAudit, steps: Sequence[Evidence]) -> str | None:
    """How the shipped weights differ in kind from what the run saves."""
    names = [*audit.own_weights, *audit.artifacts.documents]
    is_adapter = any("adapter" in posixpath.basename(name) or name.endswith(ADAPTER_CONFIG) for name in names)
    if launch.method.known_tuning == "full" and is_adapter:
        return "it trains all the weights, and adapters were shipped"
    is_whole = any(posixpath.basename(name).startswith(("model", "pytorch_model")) for name in audit.own_weights)
    if launch.method.known_tuning == "LoRA" and is_whole and not (is_adapter or audit.evidence.facts.merges or steps):
        return "it trains adapters, whole weights were shipped, and nothing is seen to merge them"
    return None


def _shipped_check(runs: Sequence[Launch], audit: SubmissionAudit) -> Check | None:
    weights, shipped = audit.own_weights, _folder_of(audit.own_weights)
    for launch in reversed(runs):
        for saved in reversed(_saves(launch)):
            trail = trail_from([saved], audit.evidence.facts)
            if stop := next((each for each in trail if any(reaches(each.path, name) for name in weights)), None):
                cited = [launch.method.saves.get(saved, launch.evidence), *stop.steps]
                if mismatch := _form_mismatch(launch, audit, stop.steps):
                    summary = f"{launch.program} saves to {saved}, but {mismatch}"
                    ask = f"for the commands that made {shipped} from what the run saved"
                    return finding(Aspect.RUN_SAVED, shipped, "unverified", summary, cited, ask=ask)
                way = f", which {stop.steps[-1].cite} turns into" if stop.steps else ", which fits"
                summary = f"The run saves to {saved}{way} the shipped {shipped}"
                if not stop.steps and shipped.startswith(saved):
                    summary = f"The run saves to the shipped {shipped}"
                return finding(Aspect.RUN_SAVED, shipped, "verified", summary, cited)
    logged = [saved for run in audit.logged_runs for saved in run.checkpoints]
    if same := [each for each in logged if any(reaches(each.value, name) for name in weights)]:
        summary = f"The run saved to {same[-1].value} ({same[-1].evidence.cite}), which fits the shipped {shipped}"
        return finding(Aspect.RUN_SAVED, shipped, "verified", summary, [same[-1].evidence])
    if not (runs or audit.logged_runs):
        return None
    places = [*(path for launch in runs for path in _saves(launch)[-1:]), *(each.value for each in logged[-1:])]
    summary = f"Nothing shows that the run saved the shipped {shipped}"
    summary += f": it saves to {listed(list(dict.fromkeys(places)), 2)}" if places else ""
    cited = [*(launch.evidence for launch in runs), *(each.evidence for each in logged[-1:])]
    ask = f"for the commands that made {shipped} from what the run saved"
    # A run that does not say where it saves casts no doubt on the weights.
    status: Status = "unverified" if places else "declared"
    return finding(Aspect.RUN_SAVED, shipped, status, summary, cited, ask=ask if places else None)


def _unshipped_check(runs: Sequence[Launch], audit: SubmissionAudit) -> Check | None:
    """What the records show of weights that should be there. That they are missing is an `artifact` finding."""
    facts, missing = audit.evidence.facts, audit.missing_weights
    if not missing:
        summary = "No weights were handed over"
        return finding(Aspect.RUN_SAVED, CORPUS, "declared", summary) if runs else None
    copies = [
        fact.evidence
        for fact in facts.loads
        if fact.evidence.grade == "ran" and any(reaches(path, name) for path in fact.written_to for name in missing)
    ]
    run = next((run for run in reversed(audit.logged_runs) if run.losses), None)
    if copies:
        summary, cited = f"{copies[-1].cite} copies weights to {missing[0]}, and they did not arrive", copies
    elif run and run.last_step and not run.finished:
        record = "transcript" if run.name != run.file.name else "log"
        cited = [run.losses[-1].evidence]
        summary = f"The {record} ends at step {run.last_step:,} with nothing copied out ({cited[0].cite})"
    elif runs or audit.logged_runs:
        summary, cited = f"No record shows the weights being copied to {missing[0]}", [each.evidence for each in runs]
    else:
        return None
    return finding(Aspect.RUN_SAVED, missing[0], "unverified", summary, cited, ask="for the weights that the run saved")


def saved_checks(audit: SubmissionAudit) -> Iterator[Check]:
    """Whether what the run saved is what was shipped."""
    if check := (_shipped_check if audit.own_weights else _unshipped_check)(_runs(audit), audit):
        yield check
