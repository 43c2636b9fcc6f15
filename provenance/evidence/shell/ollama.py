"""Ollama's commands: those that fetch a model, and those that make one under a new name."""

import posixpath
import re

from provenance.evidence.ledger import Finding
from provenance.evidence.made_models import starting_point
from provenance.evidence.model_names import is_model_name
from provenance.evidence.place import Site
from provenance.evidence.shell.arguments import Arguments, split_arguments
from provenance.evidence.targets import Target, is_local, known

_VALUED = "-f --file -q --quantize --format --keepalive"
# A model in a registry, as in `llama3:8b` and `hf.co/org/name:Q4_K_M`. It is no Hub id, and yet no path.
_IN_REGISTRY = re.compile(r"\w[\w./-]*:[\w.-]+|(?:hf|huggingface)\.co/.+")


def _arguments(words: list[str]) -> Arguments:
    return split_arguments(words, _VALUED)


def model_run(words: list[str]) -> str | None:
    """The model that `ollama` is told to run with these arguments, if it is."""
    action, name, *_ = [*_arguments(words).operands, "", ""]
    return name if action == "run" and name else None


def _use(site: Site, name: str) -> list[Finding]:
    """A download, unless the name turns out to be one that the submission makes."""
    # A document may well show how to use a model before it shows how to make it.
    if not site.place.is_prose:
        site.place.search.ledger.made_models.note_use(name, site.place.launch)
    return site.transfer(Target("model", known(name)), is_for_inference=True)


def _start_of(site: Site, modelfile: str) -> str | None:
    place = site.place
    if written := place.search.ledger.made_models.written.get(posixpath.normpath(modelfile)):
        return known(written)
    return starting_point(place.folder.text(place.find(modelfile) or "") or "")


def _make(site: Site, name: str, source: str | None, *, is_path: bool = False) -> list[Finding]:
    findings = _use(site, source) if source and not is_path else []
    if known(name) and site.evidence.grade != "present":
        # A path such as `model.gguf` says less about the model than its new name may.
        telling = known(source) if findings or is_model_name(source or "") else None
        site.place.search.ledger.made_models.note_making(name, telling, site.place.launch)
    return findings


def ollama(site: Site, words: list[str]) -> list[Finding]:
    """The model that a command fetches, or that it needs in order to run or to make one."""
    given = _arguments(words)
    action, name, other, *_ = [*given.operands, "", "", ""]
    if action == "create" and name:
        source = _start_of(site, given.last("-f", "--file") or "Modelfile") or ""
        is_path = not _IN_REGISTRY.fullmatch(source) and is_local(source, site.place.folder.folders)
        return _make(site, name, source, is_path=is_path)
    if action == "cp" and other:
        return _make(site, other, name)
    if action == "pull" and site.evidence.grade != "present":
        site.place.search.ledger.made_models.note_fetch(name)
    return _use(site, name) if action in ("pull", "run") and name else []
