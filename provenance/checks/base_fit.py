"""Whether the shipped config and tensor shapes fit the declared base model."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from provenance.checks.audit import SubmissionAudit
from provenance.checks.base_model import base_model_of
from provenance.checks.findings import finding
from provenance.core.aspects import Aspect
from provenance.core.check import Check, Status
from provenance.core.citations import cite_file
from provenance.core.errors import Problem
from provenance.core.wording import listed
from provenance.evidence.artifacts import ADAPTER_CONFIG, CONFIG, Artifacts
from provenance.evidence.own_weights import own_weights
from provenance.evidence.references import same_repo, same_short_name
from provenance.evidence.weights import Tensor
from provenance.manifest.fields import HubRepo

# The vocabulary is not among them, since fine-tuning often adds tokens.
_DIMENSIONS = {
    "hidden_size": ("n_embd", "d_model"),
    "num_hidden_layers": ("n_layer", "num_layers", "n_layers"),
    "num_attention_heads": ("n_head", "num_heads", "n_heads"),
    "num_key_value_heads": (),
    "intermediate_size": (),
    "num_local_experts": ("num_experts",),
}
_OTHER_TOWER = re.compile(r"vis(?:ion|ual)|audio|image|projector|mtp")
_EMBEDDING = re.compile(r"(?:^|\.)(?:embed_tokens|wte|word_embeddings|tok_embeddings|embed_in|embedding)\.weight$")
_READS_HIDDEN = re.compile(r"\.[qkv]_proj\.(?:lora_A\.(?:default\.)?)?weight$")
_QUANTISED = re.compile(r"(?:-(?:unsloth|bnb|[48]bit|bf16|fp8|awq|gptq))+$", re.I)
_LAYER = re.compile(r"(?:^|\.)(?:layers?|h|blocks?)\.(\d{1,6})\.")


def model_folders(artifacts: Artifacts, weights: Sequence[str]) -> list[str]:
    """Where the submission's own model lies: with its weights, or failing those, with its config."""
    configs = [
        name
        for name, config in artifacts.documents.items()
        if posixpath.basename(name) == ADAPTER_CONFIG or "model_type" in (config or {}) or _dimensions(config or {})
    ]
    return sorted(set(map(posixpath.dirname, weights or configs)))


def _dimensions(config: Mapping[str, Any]) -> dict[str, int]:
    inner = config.get("text_config")
    values = {**config, **inner} if isinstance(inner, dict) else config
    return {
        name: values[key]
        for name, synonyms in _DIMENSIONS.items()
        for key in (*synonyms, name)
        if type(values.get(key)) is int
    }


def _shape_comparisons(
    tensors: Mapping[str, Tensor], base: Mapping[str, int], is_whole: bool
) -> Iterator[tuple[str, int, int]]:
    own = {name: tensor for name, tensor in tensors.items() if not _OTHER_TOWER.search(name)}
    for name, tensor in own.items() if "hidden_size" in base else ():
        # Quantised tensors are packed into other shapes.
        is_plain = len(tensor.shape) == 2 and tensor.dtype in ("BF16", "F16", "F32", "F64")
        if is_plain and (_EMBEDDING.search(name) or _READS_HIDDEN.search(name)):
            yield f"the width of {name}", tensor.shape[1], base["hidden_size"]
    layers = {int(match[1]) for name in own if (match := _LAYER.search(name))}
    if layers and (expected := base.get("num_hidden_layers")):
        # Some models keep a layer for predicting further tokens after their last.
        found = max(layers) + 1
        if found > expected + 1 or (is_whole and any(map(_EMBEDDING.search, own)) and found <= expected):
            yield "the number of layers", found, expected


def _fit(folder: str, artifacts: Artifacts, base: Mapping[str, Any]) -> tuple[Status, str]:
    config = artifacts.documents.get(posixpath.join(folder, CONFIG)) or {}
    headers = [header for header in artifacts.headers if posixpath.dirname(header.name) == folder]
    tensors = {name: tensor for header in headers for name, tensor in header.tensors.items()}
    is_whole = len(headers) == sum(posixpath.dirname(file.name) == folder for file in artifacts.weights)
    is_whole &= not any(header.fault or header.unread for header in headers) and not any("lora" in n for n in tensors)
    theirs = _dimensions(base)
    compared = [(name, value, theirs[name]) for name, value in _dimensions(config).items() if name in theirs]
    compared += _shape_comparisons(tensors, theirs, is_whole)
    if misfits := [f"{name} is {found:,} and not {wanted:,}" for name, found, wanted in compared if found != wanted]:
        return "contradicted", f"does not fit it: {listed(misfits, 2)}"
    ours, its = config.get("model_type"), base.get("model_type")
    if isinstance(ours, str) and isinstance(its, str) and not (ours.startswith(its) or its.startswith(ours)):
        return "unverified" if compared else "contradicted", f"is of type {ours[:100]} and not {its[:100]}"
    if not compared:
        return "declared", "has no dimension that can be compared with it"
    return "verified", "fits its dimensions"


def _adapter_checks(base: HubRepo, folders: Sequence[str], artifacts: Artifacts) -> Iterator[Check]:
    keys = ((ADAPTER_CONFIG, "base_model_name_or_path"), (CONFIG, "_name_or_path"))
    for name, key in ((posixpath.join(folder, file), key) for file, key in keys for folder in folders):
        named = (artifacts.documents.get(name) or {}).get(key)
        is_repo = isinstance(named, str) and re.fullmatch(
            r"(?!(?:models?|checkpoints?|outputs?|runs?)/)\w[\w.-]*/[\w.-]+", named
        )
        if is_repo and not same_repo(is_repo[0], base.repo):
            # A full model's config may name a local folder, or keep the name that its base's config had.
            is_doubtful = key == "_name_or_path" or same_short_name(_QUANTISED.sub("", is_repo[0]), base.repo)
            status: Status = "unverified" if is_doubtful else "contradicted"
            summary = f"The declared base model is {base.repo}, but {name} is for {named}"
            yield finding(
                Aspect.BASE_MODEL_ADAPTER, base.repo, status, summary, [cite_file(name, is_repo[0])], base.repo, named
            )
            return


def fit_checks(audit: SubmissionAudit) -> list[Check]:
    """The shipped model's configs and tensor shapes, against the config of the base model."""
    base, config, artifacts = (
        base_model_of(audit.manifest.value, audit.policy.value),
        audit.base_config,
        audit.artifacts,
    )
    if not isinstance(base, HubRepo) or config is None:
        return []
    folders = model_folders(artifacts, own_weights(audit.manifest.value, artifacts, audit.downloads))
    checks = list(_adapter_checks(base, folders, artifacts))
    if isinstance(config, Problem):
        # Its own remedy is one for a data set. An auditor who is offline on purpose needs another.
        problem = Problem(config.cause, "give a copy as `base_config` in the policy")
        summary = f"The shipped model was not compared with the config of {base.repo}"
        return [*checks, finding(Aspect.BASE_MODEL_FIT, base.repo, "declared", summary, problem=problem)]
    verdicts = {folder: _fit(folder, artifacts, config) for folder in folders}
    order = ("contradicted", "unverified", "verified", "declared")
    folder = min(verdicts, key=lambda folder: order.index(verdicts[folder][0]))
    status, clause = verdicts[folder]
    names = [*artifacts.documents, *(header.name for header in artifacts.headers)]
    # A second model, such as a reward model, may lie beside the one that was tuned.
    if status == "contradicted" and any(
        verdict[0] == "verified" and any(posixpath.dirname(file.name) == other for file in artifacts.weights)
        for other, verdict in verdicts.items()
    ):
        status = "unverified"
    summary = f"Compared with the config of {base.repo}, the model in {folder or 'the top folder'} {clause}"
    cited = [cite_file(name) for name in names if posixpath.dirname(name) == folder]
    return [*checks, finding(Aspect.BASE_MODEL_FIT, base.repo, status, summary, cited)]
