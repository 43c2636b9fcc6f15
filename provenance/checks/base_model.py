"""The base model: the manifest's claim against the policy, and against what was fetched and loaded."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from benchmarks_registry.entry import name_key
from provenance.checks.findings import ASK_FOR_LOG, finding
from provenance.checks.manifest_audit import SubmissionAudit
from provenance.core.aspects import Aspect
from provenance.core.check import Check, Evidence, Status
from provenance.core.citations import cite_file
from provenance.core.grouping import by_key
from provenance.core.wording import listed
from provenance.evidence.artifacts import Artifacts
from provenance.evidence.books import Books
from provenance.evidence.downloads import Download
from provenance.evidence.facts import Facts
from provenance.evidence.references import is_commit, other_commit, same_repo, same_revision
from provenance.manifest import Document, Manifest
from provenance.manifest.fields import HubRepo
from provenance.manifest.policy import Policy

_NONE = "none"
# Models that are fetched to prepare or to score data.
TOOL_MODEL = re.compile(
    r"sentence-transformers|embed|minilm|bge-|e5-|clip|siglip|dino|reward|guard|ocr|classifier|fasttext", re.I
)


def _spelled(claim: HubRepo | str | None) -> str:
    if isinstance(claim, HubRepo):
        return claim.repo + (f"@{claim.revision}" if claim.revision else "")
    return claim or "no stated base model"


def _cited(downloads: Sequence[Download]) -> list[Evidence]:
    return [download.evidence for download in downloads]


def _breach(demand: HubRepo | str | None, claim: HubRepo | str | None, models: Sequence[Download]) -> str | None:
    """How the submission departs from the policy's demand, as the end of a sentence."""
    declared = f"the submission declares {_spelled(claim) if isinstance(claim, HubRepo) else 'that it has none'}"
    if not isinstance(demand, HubRepo):
        return declared if isinstance(claim, HubRepo) else None
    if claim and not (isinstance(claim, HubRepo) and same_repo(claim.repo, demand.repo)):
        return declared
    seen = [each for each in models if same_repo(each.target, demand.repo)]
    if not (claim or seen):
        return "nothing shows that it was used"
    if not demand.revision:
        return None
    if isinstance(claim, HubRepo) and claim.revision:
        return None if same_revision(claim.revision, demand.revision) else declared
    revisions = list(dict.fromkeys(each.transfer.revision for each in seen if each.transfer.revision))
    if others := [each for each in revisions if not same_revision(each, demand.revision)]:
        return f"it is fetched at revision {listed(others)}"
    return None if revisions else "nothing shows that this revision was used"


def _policy_check(manifest: Document[Manifest], policy: Document[Policy], models: Sequence[Download]) -> Check:
    demand, claim = policy.value.base_model, manifest.value.base_model
    breach = _breach(demand, claim, models)
    demanded = f"the base model {_spelled(demand)}" if isinstance(demand, HubRepo) else "that there be no base model"
    summary = f"The policy demands {demanded}, {f'but {breach}' if breach else 'and the submission agrees'}"
    subject = claim.repo if isinstance(claim, HubRepo) else demand.repo if isinstance(demand, HubRepo) else _NONE
    cited = [policy.cite("base_model"), manifest.cite("base_model")]
    status: Status = "contradicted" if breach else "verified"
    return finding(Aspect.BASE_MODEL_POLICY, subject, status, summary, cited, _spelled(demand), _spelled(claim))


def _revision(base: HubRepo, own: Sequence[Download]) -> tuple[Status, str, Sequence[Download]]:
    own = sorted(
        own, key=lambda each: (not each.transfer.is_command, each.evidence.grade != "ran", not each.feeds_training)
    )
    same = [each for each in own if same_revision(each.transfer.revision, base.revision)]
    if others := [each for each in own if other_commit(each.transfer.revision, base.revision)]:
        is_stray = bool(same) and not any(each.feeds_training for each in others)
        found = f"{others[0].evidence.cite} fetches {others[0].transfer.revision}"
        summary = f"{base.repo} should be at revision {base.revision}, but {found}"
        return "unverified" if is_stray else "contradicted", summary, others
    if not is_commit(base.revision) and (pinned := [each for each in own if is_commit(each.transfer.revision)]):
        found = f"at revision {pinned[0].transfer.revision} ({pinned[0].evidence.cite})"
        return "unverified", f"{base.repo} was fetched {found}, which no declaration pins", pinned
    if not is_commit(base.revision):
        return "unverified", f"{base.repo} is fetched at {own[0].evidence.cite}, with no pinned commit", own
    loose = [each for each in own if each not in same and each.feeds_training]
    if not same or (loose and all(each.transfer.is_command for each in same)):
        summary = f"{(loose or own)[0].evidence.cite} fetches {base.repo} without pinning its revision"
        return "unverified", summary, loose or own
    return "verified", f"{base.repo} was fetched at the pinned revision {base.revision} ({same[0].evidence.cite})", same


def _is_loaded(model: Download) -> bool:
    return model.transfer.is_command or "loading weights" in model.evidence.quote.lower()


def _is_only_advised(model: Download) -> bool:
    """A document's command that does not train is as often advice on running the finished model."""
    sources = {launch.known_from for launch in model.transfer.launches}
    return sources == {"document"} and not model.feeds_training


def _declared_checks(
    base: HubRepo, models: Sequence[Download], facts: Facts, books: Books, declaration: Evidence
) -> Iterator[Check]:
    own = [each for each in models if same_repo(each.target, base.repo)]
    short = name_key(base.repo.rpartition("/")[2])
    local = [read.evidence for read in facts.reads if read.is_model and short in name_key(read.path)]
    strangers = [each for each in models if not each.is_declared and each not in own and _is_loaded(each)]
    generic = [each for each in strangers if not TOOL_MODEL.search(each.target)]
    rivals = [each for each in (generic if own or local else strangers) if each.feeds_training]
    # A model that training loads from a folder may be the declared one, as the task provided it.
    if not (own or local or rivals or any(read.is_model and read.use == "training" for read in facts.reads)):
        rivals = [each for each in generic if each.transfer.use == "unknown"]
    for target, same in by_key(rivals, lambda each: each.target).items():
        deed = f"loads {target} for training" if same[0].feeds_training else f"fetches {target} instead"
        summary = f"The base model should be {base.repo}, but {same[0].evidence.cite} {deed}"
        cited = [*_cited(same), declaration]
        status: Status = "contradicted"
        ask = None
        if all(books.standing(each.transfer) == "doubtful" for each in same):
            status = "unverified" if any(each.feeds_training for each in own) else "unchecked"
            summary, ask = f"{summary} in one of several runs", ASK_FOR_LOG
        elif all(map(_is_only_advised, same)):
            status, ask = "unchecked", ASK_FOR_LOG
            summary = (
                f"The base model should be {base.repo}, but only {target} is seen, in the commands at {cited[0].cite}"
            )
        yield finding(Aspect.BASE_MODEL_LOADED, base.repo, status, summary, cited, base.repo, target, ask=ask)
    if own:
        status, summary, shown = _revision(base, own)
        if not rivals or status != "verified":
            cited, seen = [*_cited(shown), declaration], shown[0].transfer.revision
            yield finding(Aspect.BASE_MODEL_LOADED, base.repo, status, summary, cited, base.revision, seen)
    elif not rivals:
        copy = f", though {local[0].cite} loads a local copy of that name" if local else ""
        summary = f"No command that fetches the base model {base.repo} was retained{copy}"
        yield finding(Aspect.BASE_MODEL_LOADED, base.repo, "unverified", summary, [*local, declaration])


def _none_checks(
    manifest: Document[Manifest],
    models: Sequence[Download],
    artifacts: Artifacts,
    weights: Sequence[str],
    trained: bool,
) -> Iterator[Check]:
    cited = manifest.cite("base_model")
    declared = {file.name for each in manifest.value.artifacts for file in artifacts.at.get(each.path, ())}
    declared |= {file.name for each in manifest.value.sources for file in artifacts.at.get(each.path or "", ())}
    short = {PurePosixPath(name.lower()).name for name in declared}
    fetched = [each for each in models if not each.is_declared and short.isdisjoint(each.file_names)]
    # A source can declare weights as a tool, and not as what training starts from.
    tuned = [each for each in models if each.feeds_training and each not in fetched and trained]
    for target, same in by_key([*fetched, *tuned], lambda each: each.target).items():
        is_certain = same[0] in fetched and any(each.transfer.is_command for each in same)
        deed = f"fetches the undeclared weights {target}" if same[0] in fetched else f"loads {target} in training code"
        summary = f"There is to be no base model, but {same[0].evidence.cite} {deed}"
        status: Status = "contradicted" if is_certain else "unverified"
        yield finding(Aspect.BASE_MODEL_NONE, target, status, summary, [*_cited(same), cited], _NONE, target)
    if shipped := [name for name in weights if name not in declared]:
        summary = f"There is to be no base model, and the weights {listed(shipped)} are not declared"
        summary += ", though a log shows training that may have made them" if trained else ""
        status = "unverified" if trained else "contradicted"
        yield finding(Aspect.BASE_MODEL_NONE, shipped[0], status, summary, [*map(cite_file, shipped), cited], _NONE)
    if not (fetched or tuned or shipped):
        summary = "No base model is claimed, and no undeclared weights were fetched or shipped"
        yield finding(Aspect.BASE_MODEL_NONE, _NONE, "verified", summary, [cited])


def base_model_of(manifest: Manifest, policy: Policy) -> HubRepo | str | None:
    """The base model that is declared, or else demanded. The policy's revision stands in for none."""
    claim, demand = manifest.base_model, policy.base_model
    is_same = isinstance(claim, HubRepo) and isinstance(demand, HubRepo) and same_repo(claim.repo, demand.repo)
    return demand if not claim or (is_same and not getattr(claim, "revision", None)) else claim


def base_model_checks(audit: SubmissionAudit) -> list[Check]:
    """The claim of a base model, or of none, against the policy and against what was fetched and shipped."""
    manifest, policy, downloads, artifacts = audit.manifest, audit.policy, audit.downloads, audit.artifacts
    models = [
        download
        for download in downloads
        if download.holds_weights and audit.books.standing(download.transfer) != "stale"
    ]
    weights = audit.own_weights
    checks = [_policy_check(manifest, policy, models)] if policy.value.base_model else []
    base = base_model_of(manifest.value, policy.value)
    if isinstance(base, HubRepo):
        stated = (manifest if manifest.value.base_model else policy).cite("base_model")
        checks += _declared_checks(base, models, audit.evidence.facts, audit.books, stated)
    elif base:
        checks += _none_checks(manifest, models, artifacts, weights, any(run.trained for run in audit.evidence.runs))
    elif names := list(dict.fromkeys([each.target for each in models if not each.is_declared] + weights)):
        tuned = [each for each in models if each.feeds_training and not each.is_declared]
        summary = "No base model is declared"
        summary += f", though {tuned[0].evidence.cite} loads {tuned[0].target} for training" if tuned else ""
        cited = [*_cited(models), *map(cite_file, weights)]
        checks.append(finding(Aspect.BASE_MODEL_UNSTATED, names[0], "unverified", summary, cited))
    return checks
