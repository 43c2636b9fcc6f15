"""JSON Schemas of the files that people write and that programs read."""

from importlib import import_module
from typing import Any

from provenance.errors import InputError

_MODELS = {
    "manifest": ("provenance.manifest.models", "Manifest"),
    "policy": ("provenance.manifest.policy", "Policy"),
    "report": ("provenance.report.model", "Report"),
    "benchmark": ("benchmarks_registry.entry", "Entry"),
    "watch": ("flows.watch.watchfile", "Watchfile"),
}


def schema_of(name: str) -> dict[str, Any]:
    if name not in _MODELS:
        raise InputError(f"there is no schema named {name}; choose one of {', '.join(_MODELS)}")
    module, model = _MODELS[name]
    described = getattr(import_module(module), model).model_json_schema()
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **described}
