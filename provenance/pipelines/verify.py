"""Verifying a submission against its manifest."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from provenance.checks.audit import SubmissionAudit
from provenance.checks.base_fit import model_folders
from provenance.checks.base_model import base_model_of, own_weights
from provenance.checks.lists import SUBMISSION_CHECKS, run_checks
from provenance.checks.severity import judge_hits
from provenance.checks.training_data import count_of_every_row
from provenance.core.errors import Problem, UnavailableError
from provenance.core.inputs import InputFile
from provenance.core.scratch import scratch_in_cache
from provenance.corpus.expressions import check_conditions
from provenance.corpus.fetching import Fetcher
from provenance.corpus.removals import RemovalClaim, removal_claims, removal_of
from provenance.corpus.replay import Recipe, has_steps, replay_steps
from provenance.evidence.artifacts import Artifacts, inspect_artifacts, shipped_names
from provenance.evidence.books import keep_books, with_stock_spared
from provenance.evidence.downloads import Download, downloads_in
from provenance.evidence.inputs import resolve_inputs
from provenance.evidence.reading import read_evidence
from provenance.evidence.submission import Submission, list_submission
from provenance.evidence.undeclared import datasets_to_report, datasets_to_scan, with_filtered_spared
from provenance.evidence.weights import read_json_object
from provenance.files.digest import sha256_of
from provenance.lineage.tracing import trace_lineage
from provenance.manifest import Document, Manifest, Policy, load_manifest
from provenance.manifest.fields import HubRepo
from provenance.pipelines.reporting import Particulars, write_report
from provenance.pipelines.runtime import Runtime
from provenance.pipelines.setup import Options, Setup, set_up
from provenance.pipelines.stages import load_benchmarks, open_scanner, scan_rows
from provenance.remote.hub import Hub
from provenance.report.context import Citable
from provenance.report.outputs import Findings, is_output


@dataclass(frozen=True)
class VerifyPlan:
    """`base_config` is the auditor's copy of the base model's config.json, if the policy names one."""

    setup: Setup
    name: str
    manifest: Document[Manifest]
    submission: Submission
    removals: Sequence[RemovalClaim]
    base_config: Mapping[str, Any] | None


def _auditors_base_config(policy: Document[Policy]) -> dict[str, Any] | None:
    if not (path := policy.value.base_config):
        return None
    if config := read_json_object(str(policy.folder / path)):
        return config
    message = f"{path} is missing or holds no JSON object; give the path of a config.json, relative to the policy"
    raise policy.error(message, "base_config")


def plan_verification(manifest: str, root: str | None, evidence: Sequence[str], options: Options) -> VerifyPlan:
    """Load the manifest, and list the submission's folder. Raises InputError."""
    document = load_manifest(manifest)
    setup = set_up("verify-manifest", options, manifest=manifest, root=root, evidence=list(evidence))
    check_conditions(document)
    auditors_files = [file for benchmark in setup.selection().files for file in benchmark.files]
    auditors_files += [file for dataset in setup.allowances for file in dataset.listing.files]
    named = [manifest, *filter(None, [options.policy]), *(file.location for file in auditors_files)]
    ours = set(map(os.path.realpath, named))
    submission = list_submission(
        document,
        Path(root) if root else document.folder,
        evidence,
        lambda location: os.path.realpath(location) in ours or is_output(location, options.out),
    )
    removals = removal_claims(setup.catalog, document, submission.root)
    return VerifyPlan(setup, document.value.name, document, submission, removals, _auditors_base_config(setup.policy))


def fetch_base_config(
    plan: VerifyPlan, artifacts: Artifacts, downloads: Sequence[Download], hub: Hub
) -> Mapping[str, Any] | Problem | None:
    """The base model's config.json, or why it could not be had. None if no model was shipped to compare with it."""
    base = base_model_of(plan.manifest.value, plan.setup.policy.value)
    if not (
        isinstance(base, HubRepo) and model_folders(artifacts, own_weights(plan.manifest.value, artifacts, downloads))
    ):
        return None
    try:
        return plan.base_config or hub.model_config(base.repo, base.revision)
    except UnavailableError as error:
        return error.problem


def _particulars(audit: SubmissionAudit) -> Particulars:
    scanned = [file for dataset in audit.datasets for file in dataset.listing.files]
    names, locations = {file.name for file in scanned}, {file.location for file in scanned}
    inputs = audit.evidence.inputs + [
        InputFile(
            path=file.name,
            role="artifact",
            bytes=file.size,
            sha256=file.sha256,
            problem=str(file.problem) if file.problem else None,
        )
        for file in audit.artifacts.files
        if file.is_present and file.name not in names
    ]
    if path := audit.policy.value.base_config:
        config = audit.policy.folder / path
        inputs.append(InputFile(path=config.name, role="base-config", sha256=sha256_of(str(config))))
    searched = (each.file for each in audit.evidence.facts.searched if each.file.location not in locations)
    citable: list[Citable] = [audit.manifest, *searched]
    ledger = audit.replay.ledger if audit.replay else []
    own = Particulars(audit.manifest.value.name, audit.manifest, inputs, citable, audit.submission.passed_over, ledger)
    return replace(own, secrets=audit.evidence.facts.secrets)


def run_verification(plan: VerifyPlan, runtime: Runtime) -> Findings:
    """Check the submission against its manifest."""
    step, setup, submission, hub = runtime.step, plan.setup, plan.submission, Hub()
    manifest, policy = plan.manifest.value, setup.policy.value
    benchmarks = step(load_benchmarks, setup, hub, runtime, plan.removals)
    removals = [removal_of(claim, setup.catalog, benchmarks.resolution) for claim in plan.removals]

    # The evidence comes before the scan, since it says which files training code reads.
    evidence = step(read_evidence, submission, policy, plan.manifest)
    removed = {name for removal in removals for name in removal.benchmarks}
    downloads = downloads_in(setup.catalog, evidence.facts, manifest, removed)
    with_items = benchmarks.index.holding_items(list({each.literal for each in evidence.facts.literals}))
    inputs = resolve_inputs(submission, evidence.facts, manifest, with_items)

    with (
        closing(Fetcher(hub, setup.catalog, policy.allowed_hosts)) as fetcher,
        open_scanner(setup, benchmarks, runtime) as scanner,
    ):
        fetched = step(fetcher.fetch_sources, datasets_to_scan(submission, evidence, inputs))
        datasets = datasets_to_report(with_filtered_spared(step(scan_rows, scanner, fetched), inputs), evidence)
        replay = None
        if has_steps(manifest) and not (manifest.corpus and manifest.corpus.path):
            recipe = Recipe(manifest, [each for each in datasets if each.source and each.shapes_model], removals)
            with scratch_in_cache() as folder:
                replay = step(
                    replay_steps, recipe, benchmarks.index, scanner, folder, runtime.progress, keeps_rows=False
                )
        unscanned_removals = [removal.claim.subject for removal in removals if not removal.benchmarks]
        comparisons = step(trace_lineage, datasets, unscanned_removals)

    artifacts = step(inspect_artifacts, submission, manifest, policy, evidence, datasets, setup.workers)
    base_config = step(fetch_base_config, plan, artifacts, downloads, hub)
    books = keep_books(submission, evidence, inputs, downloads, own_weights(manifest, artifacts, downloads))
    datasets = with_stock_spared(datasets, submission, inputs, books)
    hits = step(
        judge_hits,
        datasets,
        benchmarks.index,
        policy,
        benchmarks.allowed_items,
        replay.hits if replay else None,
        trainer_had_every_row=bool(count_of_every_row(datasets, evidence.runs, shipped_names(submission, artifacts))),
    )
    audit = SubmissionAudit(
        policy=setup.policy,
        benchmarks=benchmarks,
        datasets=datasets,
        hits=hits,
        manifest=plan.manifest,
        submission=submission,
        evidence=evidence,
        replay=replay,
        removals=removals,
        downloads=downloads,
        inputs=inputs,
        books=books,
        comparisons=comparisons,
        artifacts=artifacts,
        base_config=base_config,
    )
    checks = step(run_checks, audit, SUBMISSION_CHECKS)
    return step(write_report, setup, audit, checks, _particulars(audit), runtime.flow_run)
