"""Reading a folder's declarations, the structured ones first."""

import posixpath
import re
from pathlib import PurePosixPath

from provenance.core.errors import UnavailableError
from provenance.drafting import phrases
from provenance.drafting.claims import Declared, Text
from provenance.drafting.folder import is_structured, read_declaration
from provenance.drafting.markdown import read_markdown
from provenance.drafting.structured import read_tree
from provenance.evidence.artifacts import ADAPTER_CONFIG
from provenance.evidence.targets import is_local
from provenance.manifest.syntax import LineError, Tree, parse_json, parse_toml
from provenance.manifest.yaml_loader import parse_yaml

_PARSERS = {".json": parse_json, ".toml": parse_toml}
_OF_TRAINING = re.compile(r"base|data_?sets?|train|rows|examples|samples", re.I)
_ABOUT_A_MODEL = re.compile(r"data|train|model|sft|.*(?:provenance|lineage)|architecture$")


def read_declarations(declared: Declared) -> list[Text]:
    """Add what each file declares, or a to-do if it cannot be read. Returns the documents in prose."""
    written: list[Text] = []
    adapters: list[tuple[Text, Text | None]] = []
    for file in declared.folder.declarations:
        if not is_structured(file.name):
            _state_adapters_base(adapters, declared)
        try:
            document = Text(read_declaration(file), file.name, 1)
            if not is_structured(file.name):
                written.append(document)
                read_markdown(document, declared)
            elif document:
                tree = _PARSERS.get(PurePosixPath(file.name.lower()).suffix, parse_yaml)(document.value)
                if posixpath.basename(file.name) == ADAPTER_CONFIG:
                    adapters += _adapters_base(tree, file.name, declared)
                elif _is_declaration(tree, document, declared):
                    declared.structured.add(file.name)
                    read_tree(tree, document.saying(""), declared)
        except LineError as error:
            declared.todos.append(f"{file.name}:{error.line} could not be read: {error}")
            # A plain `manifest.json` in another dialect is most likely a web app's or a cluster's.
            if _ABOUT_A_MODEL.search(PurePosixPath(file.name.lower()).stem) or _OF_TRAINING.search(document.value):
                declared.unread[file.name] = f"it cannot be parsed at line {error.line}"
        except UnavailableError as error:
            declared.todos.append(f"{file.name} could not be read to its end: {error}")
            declared.unread[file.name] = error.problem.cause
    _state_adapters_base(adapters, declared)
    return written


def _is_declaration(tree: Tree, document: Text, declared: Declared) -> bool:
    """A web app and a build have a `manifest.json` too, so one of so plain a name has to speak of a base or of data."""
    path = PurePosixPath(document.file.lower())
    if (
        path.stem.startswith("manifest")
        and path.suffix != ".json"
        and {("version",), ("sources",)} <= tree.lines.keys()
    ):
        # A manifest in our own format is what is being drafted.
        return False
    if _ABOUT_A_MODEL.match(path.stem):
        return True
    if not any(_OF_TRAINING.search(str(part)) for key in tree.lines for part in key[-1:]):
        return False
    trial = Declared(declared.folder, structured={document.file})
    read_tree(tree, document.saying(""), trial)
    has_data = any("rows" in claim.values or "repo" in claim.values or "by" in claim.lists for claim in trial.sources)
    return has_data or "/" in trial.values.get("base model", document.saying("")).value


def _adapters_base(tree: Tree, name: str, declared: Declared) -> list[tuple[Text, Text | None]]:
    """The base and its revision, as PEFT and MLX save them. A folder on the machine that trained is no Hub id."""
    settings = tree.value if isinstance(tree.value, dict) else {}
    texts = {
        key: Text(value, name, tree.lines.get((key,), 1)) for key, value in settings.items() if isinstance(value, str)
    }
    declared.training_paths += [texts["data"]] if "data" in texts else []
    base = texts.get("base_model_name_or_path") or texts.get("model")
    if base and phrases.REPO.fullmatch(base.value) and not is_local(base.value, declared.folder.folders):
        return [(base, texts.get("revision"))]
    return []


def _state_adapters_base(adapters: list[tuple[Text, Text | None]], declared: Declared) -> None:
    """Adapters of several bases are several experiments, and none of them speaks for the model."""
    if any(base.value.startswith("unsloth/") for base, _ in adapters):
        # Unsloth saves the id of its own copy, and not the one that the code asked for.
        declared.tuned_models += [base for base, _ in adapters]
    elif len({base.value for base, _ in adapters}) == 1:
        base, revision = adapters[0]
        declared.structured.add(base.file)
        declared.state("base model", base)
        if declared.values["base model"].value == base.value:
            declared.state("base revision", revision)
    adapters.clear()
