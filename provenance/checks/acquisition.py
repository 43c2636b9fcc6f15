"""Downloads against the manifest, both ways."""

from collections import Counter
from collections.abc import Iterator, Sequence

from benchmarks_registry.catalog import Catalog
from provenance.checks.audit import SubmissionAudit
from provenance.checks.findings import ASK_FOR_LOG, Judgement, by_way_of, chain_of, finding, folded
from provenance.core.aspects import Aspect
from provenance.core.check import CORPUS, Check, Evidence, Status
from provenance.core.grouping import by_key
from provenance.core.wording import counted, listed
from provenance.evidence.books import Books
from provenance.evidence.downloads import Download
from provenance.evidence.facts import Facts, Transfer
from provenance.evidence.references import forbidding, other_commit, package_name, reference_of, revision_of, spelled
from provenance.manifest import Document, Manifest, Source
from provenance.manifest.fields import HubRepo
from provenance.manifest.policy import Policy

_NOUNS = {
    "python": "Python file",
    "shell": "shell script",
    "code": "other code file",
    "config": "config file",
    "other": "other file",
}


def searched_in(facts: Facts) -> str:
    """`2 Python files and 1 log`."""
    kinds = Counter(searched.kind for searched in facts.searched if not searched.unread)
    return listed([counted(count, _NOUNS.get(kind, kind)) for kind, count in sorted(kinds.items())], 8) or "no file"


def has_commands(facts: Facts) -> bool:
    """Whether anything was searched that could hold a command."""
    return any(each.kind not in ("document", "other") and not each.unread for each in facts.searched)


def _search_check(facts: Facts) -> Check:
    found = Counter(
        transfer.direction for transfer in facts.transfers if not transfer.failed and transfer.kind != "package"
    )
    downloads, uploads = (counted(found[way], way) if found[way] else f"no {way}" for way in ("download", "upload"))
    if has_commands(facts):
        summary = f"A search of {searched_in(facts)} found {downloads} and {uploads}"
    else:
        summary = (
            f"The submission has no code, log or transcript to search for downloads ({searched_in(facts)} searched)"
        )
    cited = [each.file.cite() for each in facts.searched if each.kind not in ("document", "other")]
    status: Status = "verified" if has_commands(facts) else "declared"
    return finding(Aspect.ACQUISITION_SEARCH, CORPUS, status, summary, cited, observed=found["download"])


def _fetched(source: Source, origin: str, own: Sequence[Download]) -> tuple[Status, str, Sequence[Download]]:
    commands = [download for download in own if download.transfer.is_command]
    if not own:
        return "unverified", f"No command that fetches {source.name} from {origin} was retained", own
    declared = revision_of(source)
    others = [download for download in own if other_commit(declared, download.transfer.revision)]
    if others and len(others) == sum(bool(download.transfer.revision) for download in own):
        found = f"{others[0].evidence.cite} fetches {others[0].transfer.revision}"
        return "contradicted", f"{source.name} is declared at revision {declared}, but {found}", others
    if others:
        return "unverified", f"{source.name} is fetched at the declared revision and also at another", others
    if not commands:
        return "unverified", f"{own[0].evidence.cite} shows a trace of {origin}, but no command was retained", own
    fed = [download for download in commands if download.feeds_training and not download.is_model]
    if fed and source.role not in ("holdout", "evaluation") and not any(other.shapes_model for other in fed[0].sources):
        summary = f"{source.name} is declared as {source.role}, but training code loads it at {fed[0].evidence.cite}"
        return "unverified", summary, fed
    split = source.hub.split if source.hub else None
    taken = [each.partition("[")[0] for download in commands for each in download.transfer.splits or ("",)]
    if split and all(taken) and split.partition("[")[0] not in "+".join(taken):
        summary = f"{source.name} is declared as the {split} split, but the retained commands take {listed(taken)}"
        return "unverified", summary, commands
    return "verified", f"{source.name} is fetched from {origin} at {commands[0].evidence.cite}, as declared", commands


def _origin_check(source: Source, downloads: Sequence[Download], declaration: Evidence) -> Iterator[Check]:
    own: Sequence[Download] = [download for download in downloads if source in download.sources]
    status: Status = "declared"
    origin = reference_of(source) or listed(source.pypi) or None
    if source.generated:
        makers = f" by {listed(source.generated.by)}" if source.generated.by else ""
        summary = f"The text of {source.name}, generated{makers}, cannot be verified"
    elif source.provided:
        summary = f"{source.name} is declared to have come with the task, which the submission cannot show"
    elif origin:
        status, summary, own = _fetched(source, origin, own)
    elif source.may_reach_model and not source.derived_from:
        summary = f"The manifest does not say where {source.name} came from"
    else:
        return
    cited = [*(download.evidence for download in own), declaration]
    commands = sum(download.transfer.is_command for download in own) if origin else None
    yield finding(Aspect.ACQUISITION_SOURCE, source.name, status, summary, cited, origin, commands)


def _record_checks(catalog: Catalog, source: Source, declaration: Evidence) -> Iterator[Check]:
    reference, hub = reference_of(source), source.hub
    if not reference or not source.may_reach_model:
        return
    for known in catalog.known_contamination(reference, hub.config if hub else None, hub.split if hub else None):
        if known.touches_test_split:
            what = "test items" if known.relation == "overlap" else "rewordings of test items"
            summary = (
                f"{source.name} is on record as holding {what} of {listed(list(known.benchmarks))} ({known.source})"
            )
            yield finding(Aspect.ACQUISITION_KNOWN_CONTAMINATION, source.name, "declared", summary, [declaration])


def _forbidden_claims(catalog: Catalog, manifest: Document[Manifest], policy: Policy) -> Iterator[Check]:
    claims = []
    for position, source in enumerate(manifest.value.sources):
        makers = source.generated.by if source.generated else []
        names = [reference_of(source), *map(package_name, source.pypi), *makers, source.name]
        claims.append((source.name, names, manifest.cite("sources", position)))
    if isinstance(base := manifest.value.base_model, HubRepo):
        claims.append((base.repo, [base.repo], manifest.cite("base_model")))
    for subject, names, cited in claims:
        if entry := next(
            filter(None, (forbidding(catalog, name, policy.forbidden_sources) for name in names if name)), None
        ):
            summary = f"The manifest declares {subject}, and the policy forbids {entry}"
            yield finding(Aspect.ACQUISITION_FORBIDDEN, subject, "contradicted", summary, [cited])


def _gravity(download: Download, books: Books) -> tuple[int, Judgement]:
    """How grave an undeclared download is, with the end of a sentence that says why."""
    transfer, splits, standing = download.transfer, spelled(download.splits), books.standing(download.transfer)
    if download.feeds_training and not download.is_model:
        if books.is_surmised(transfer) and (splits or standing != "stale"):
            ask = f"whether the trainer was handed {splits or download.target}"
            return 2, Judgement("unchecked", f" and may feed training{by_way_of(transfer)}", ask)
        if download.is_namesake and not splits:
            ask = f"whether {download.target} is a copy of the declared file of that name"
            return 2, Judgement("unchecked", " and feeds training", ask)
        if standing == "counts" or (splits and not download.splits_are_assumed):
            held = f" with {splits}" if splits else ""
            return 0, Judgement("contradicted", f" and feeds training{held}{by_way_of(transfer)}")
        if standing == "doubtful":
            return 2, Judgement("unchecked", " and feeds one of several runs", ASK_FOR_LOG)
    elif splits and transfer.use in ("evaluation", "removal"):
        deed, role = (
            ("evaluated on", "evaluation") if transfer.use == "evaluation" else ("filtered against", "decontamination")
        )
        return 3, Judgement("unverified", f" and holds {splits}, which is only {deed}; declare it with `role: {role}`")
    elif splits and transfer.is_stray and not transfer.is_command:
        ask = f"what the program at {download.evidence.cite} does with {splits}"
        return 2, Judgement("unchecked", f", and an unknown program is given {splits}", ask)
    elif splits and (transfer.is_command or not download.splits_are_assumed):
        return 1, Judgement("contradicted", f" and holds {splits}")
    return (4, Judgement("unverified", f" and may hold {splits}")) if splits else (5, Judgement("unverified", ""))


def _undeclared_checks(downloads: Sequence[Download], books: Books) -> list[Check]:
    grave: list[Check] = []
    plain: list[Check] = []
    for target, same in by_key(downloads, lambda download: download.target).items():
        ordered = sorted(same, key=lambda download: _gravity(download, books)[0])
        _, (status, clause, ask) = _gravity(ordered[0], books)
        summary = f"The download of {target} at {ordered[0].evidence.cite} is not declared{clause}"
        cited = [step for each in ordered for step in chain_of(each.transfer)]
        check = finding(Aspect.ACQUISITION_UNDECLARED, target, status, summary, cited, ask=ask)
        (grave if clause else plain).append(check)
    return grave + folded(
        plain,
        CORPUS,
        lambda names: f"{len(names):,} downloads are not declared, none seen to feed training: {listed(names)}",
    )


def _package_checks(catalog: Catalog, packages: Sequence[Download]) -> Iterator[Check]:
    by_name = by_key(packages, lambda download: package_name(download.target))
    for name in [name for name in by_name if catalog.entries_for(name)]:
        summary = f"The package {name} is installed, is not declared, and may carry the benchmark of that name"
        yield finding(
            Aspect.ACQUISITION_UNDECLARED, name, "unverified", summary, [d.evidence for d in by_name.pop(name)]
        )
    if by_name:
        summary = f"The manifest does not declare {counted(len(by_name), 'installed package')}: {listed(list(by_name))}"
        cited = [same[0].evidence for same in by_name.values()]
        yield finding(Aspect.ACQUISITION_PACKAGES, CORPUS, "unverified", summary, cited, observed=len(by_name))


def _loose_ends(transfers: Sequence[Transfer]) -> Iterator[Check]:
    made = [transfer for transfer in transfers if not transfer.failed]
    unknown = [each for each in made if each.direction == "download" and not each.target and each.is_command]
    groups: list[tuple[Aspect, Status, str, list[Transfer]]] = [
        (Aspect.ACQUISITION_UNKNOWN_TARGET, "unverified", "The target of {} could not be worked out", unknown),
        (
            Aspect.ACQUISITION_UPLOAD,
            "unverified",
            "The evidence shows {}",
            [each for each in made if each.direction == "upload"],
        ),
        (
            Aspect.ACQUISITION_FAILED,
            "declared",
            "The evidence shows {} that failed",
            [each for each in transfers if each.failed],
        ),
    ]
    for aspect, status, words, group in groups:
        if group:
            targets = list(dict.fromkeys(each.target for each in group if each.target))
            summary = words.format(counted(len(group), group[0].direction)) + (
                f" ({listed(targets)})" if targets else ""
            )
            summary += f", {'the first ' if len(group) > 1 else ''}at {group[0].evidence.cite}"
            subject = targets[0] if len(targets) == 1 else CORPUS
            yield finding(aspect, subject, status, summary, [t.evidence for t in group], None, len(group))


def _forbidden_transfers(catalog: Catalog, transfers: Sequence[Transfer], policy: Policy) -> Iterator[Check]:
    for target, same in by_key([each for each in transfers if each.target], lambda each: each.target or "").items():
        name = package_name(target) if same[0].kind == "package" else target
        if entry := forbidding(catalog, name, policy.forbidden_sources):
            made = [transfer for transfer in same if not transfer.failed]
            first = (made or same)[0]
            deed = f"{'shows a' if made else 'shows a failed'} transfer of {target}"
            summary = f"{first.evidence.cite} {deed}, and the policy forbids {entry}"
            status: Status = "contradicted" if made else "unverified"
            yield finding(
                Aspect.ACQUISITION_FORBIDDEN, target, status, summary, [each.evidence for each in made or same]
            )


def acquisition_checks(audit: SubmissionAudit) -> list[Check]:
    """Whether each source was fetched as declared, and each transfer is declared and permitted."""
    manifest, policy, catalog = audit.manifest, audit.policy.value, audit.benchmarks.catalog
    facts, downloads = audit.evidence.facts, audit.downloads
    checks = [_search_check(facts), *_forbidden_claims(catalog, manifest, policy)]
    for position, source in enumerate(manifest.value.sources):
        declaration = manifest.cite("sources", position)
        checks += [*_origin_check(source, downloads, declaration), *_record_checks(catalog, source, declaration)]
    forbidden = list(_forbidden_transfers(catalog, facts.transfers, policy))
    reported = {check.subject for check in forbidden if check.status == "contradicted"}
    undeclared = [each for each in downloads if not each.is_declared and each.target not in reported]
    return [
        *checks,
        *forbidden,
        *_undeclared_checks([each for each in undeclared if each.transfer.kind != "package"], audit.books),
        *_package_checks(catalog, [each for each in undeclared if each.transfer.kind == "package"]),
        *_loose_ends(facts.transfers),
    ]
