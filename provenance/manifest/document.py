"""Loading a YAML, JSON or TOML file into a model, with one clear message for whatever is wrong in it."""

import difflib
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from provenance.core import limits
from provenance.core.check import Evidence, Owner
from provenance.core.citations import EvidenceFile
from provenance.core.errors import InputError, UnavailableError
from provenance.files.streams import explaining_failures, open_raw
from provenance.files.text import decode_file
from provenance.manifest.fields import NestedError
from provenance.manifest.syntax import KeyPath, LineError, Tree, parse_json, parse_toml
from provenance.manifest.yaml_loader import parse_yaml

VERSION = 1

Model = TypeVar("Model", bound=BaseModel, covariant=True)

_PARSERS = {".json": parse_json, ".toml": parse_toml}
_SHAPES = {
    "model_type": "keys with values, such as {key: value}",
    "dict_type": "keys with values, such as {key: value}",
    "list_type": "a list, such as [first, second]",
    "string_type": "one piece of text",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "float_parsing": "a number",
    "float_type": "a number",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
}


@dataclass(frozen=True)
class Document(Generic[Model]):
    """A model and the file that it came from. `Document(value, name)` wraps a model that was built in code."""

    value: Model
    name: str
    folder: Path = field(default_factory=Path.cwd)
    sha256: str = ""
    owner: Owner = "submitter"
    text_lines: tuple[str, ...] = field(default=(), repr=False)
    key_lines: Mapping[KeyPath, int] = field(default_factory=dict, repr=False)
    # For a drafted manifest: the lines in other files that its values were taken from, which are cited instead.
    origins: Mapping[KeyPath, Evidence] = field(default_factory=dict, repr=False)

    def cite(self, *key_path: str | int) -> Evidence:
        """The line of a key or item, such as `("sources", 0, "rows")`, or else that of its nearest parent."""
        if origin := next(
            filter(None, (self.origins.get(key_path[:end]) for end in range(len(key_path), 0, -1))), None
        ):
            return origin
        line = _line_of(self.key_lines, key_path)
        quote = self.text_lines[line - 1] if line and line <= len(self.text_lines) else ""
        return EvidenceFile(str(self.folder / self.name), self.name, self.owner).cite(line, quote)

    def error(self, message: str, *key_path: str | int) -> InputError:
        """For a fault that shows only after loading, such as an unknown benchmark."""
        return _error(self.name, _line_of(self.key_lines, key_path), message)


def load_document(path: str | Path, model: type[Model], *, owner: Owner = "submitter") -> Document[Model]:
    """The file as a `model`, read as its suffix says or else as YAML. Raises InputError, with the line at fault."""
    path = Path(path)
    return parse_document(_read(path), path, model, owner=owner)


def parse_document(content: bytes, path: Path, model: type[Model], *, owner: Owner = "submitter") -> Document[Model]:
    """As `load_document`, for what the file at `path` holds or would hold."""
    try:
        text = _decode(content)
        tree = _PARSERS.get(path.suffix.lower(), parse_yaml)(text) if text.strip() else Tree()
        value = _validate(tree, model)
    except LineError as error:
        raise _error(path.name, error.line, str(error)) from None
    digest = hashlib.sha256(content).hexdigest()
    return Document(value, path.name, path.absolute().parent, digest, owner, tuple(text.split("\n")), tree.lines)


def top_keys(path: Path) -> set[str]:
    """The keys at the top of a YAML, JSON or TOML file. Raises InputError if it cannot be parsed."""
    try:
        text = _decode(_read(path))
        value = _PARSERS.get(path.suffix.lower(), parse_yaml)(text).value if text.strip() else None
    except LineError as error:
        raise _error(path.name, error.line, str(error)) from None
    return set(value) if isinstance(value, dict) else set()


def _error(name: str, line: int | None, message: str) -> InputError:
    # The message quotes the file, which must not be able to write to the terminal or flood it.
    shown = "".join(character if character.isprintable() else repr(character)[1:-1] for character in message[:1000])
    return InputError(f"{name}:{line}: {shown} (line {line})" if line else f"{name}: {shown}")


def _line_of(lines: Mapping[KeyPath, int], path: KeyPath) -> int | None:
    return next((lines[path[:end]] for end in range(len(path), -1, -1) if path[:end] in lines), None)


def _read(path: Path) -> bytes:
    try:
        with explaining_failures(), open_raw(str(path)) as raw:
            content = raw.read(limits.DOCUMENT_BYTES + 1)
    except UnavailableError as error:
        if isinstance(error.__context__, FileNotFoundError):
            raise InputError(f"{path}: no such file", "check the path") from None
        raise InputError(*error.problem.after(f"{path}: ")) from None
    if len(content) > limits.DOCUMENT_BYTES:
        limit = limits.DOCUMENT_BYTES // limits.MIB
        raise InputError(f"{path}: it is larger than the limit of {limit} MiB", "check that it is not a data file")
    return content


def _decode(content: bytes) -> str:
    try:
        return decode_file(content)
    except UnicodeDecodeError as error:
        line = decode_file(content[: error.start]).count("\n") + 1
        raise LineError(line, f"its {error.encoding.upper()} text is damaged; save it as UTF-8") from None


def _validate(tree: Tree, model: type[Model]) -> Model:
    required = ", ".join(name for name, info in model.model_fields.items() if info.is_required())
    if tree.value is None and required:
        raise LineError(1, f"it is empty; it needs at least {required}")
    value = {} if tree.value is None else tree.value
    if not isinstance(value, dict):
        keys = required or ", ".join(list(model.model_fields)[:3])
        raise LineError(tree.lines.get((), 1), f"it must hold keys with values, such as {keys}; check the file's name")
    if "version" in model.model_fields and value.get("version") is not None:
        value = value | {"version": _version(value["version"], tree.lines.get(("version",), 1))}
    try:
        return model.model_validate(value)
    except ValidationError as error:
        # A misspelt key also leaves a required one missing, and is the cause of both.
        fault = min(error.errors(include_url=False), key=lambda fault: fault["type"] != "extra_forbidden")
        path, message = _explain(fault, value, model)
        raise LineError(_line_of(tree.lines, path) or 1, message) from None


def _version(value: object, line: int) -> int:
    """Checked before all else: a newer file's other keys would only look like misspellings."""
    number = re.fullmatch(r"([0-9]{1,9})(\.[0-9]+)?", value) if isinstance(value, str) else None
    if number and float(number[0]) == VERSION:
        return VERSION
    if number and float(number[0]) > VERSION:
        raise LineError(line, f"version {value} is newer than this release reads (version {VERSION}); upgrade it")
    raise LineError(line, f"`version` is the version of this file's format; write version {VERSION}")


def _explain(fault: ErrorDetails, value: Any, model: type[BaseModel]) -> tuple[KeyPath, str]:
    cause = fault.get("ctx", {}).get("error")
    path = _path_in(value, (*fault["loc"], *(cause.path if isinstance(cause, NestedError) else ())))
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")
    if fault["type"] == "extra_forbidden":
        return path, _unknown_key(str(fault["loc"][-1]), _known_keys(model, fault["loc"][:-1]))
    if fault["type"] == "missing":
        return path, f"{place or 'the file'} has no value for the required key `{fault['loc'][-1]}`; add one"
    if cause:
        problem = str(cause)
    elif fault["type"] in _SHAPES:
        problem = f"write {_SHAPES[fault['type']]} here, not {_described(fault['input'])}"
    else:
        problem = f"{re.sub('^Input should', 'it must', fault['msg'])}, not {_described(fault['input'])}; change it"
    return path, f"{place}: {problem}" if place else problem


def _described(value: object) -> str:
    if isinstance(value, dict | list):
        return "a list" if isinstance(value, list) else "keys with values"
    return "nothing" if value is None else f"`{str(value)[:60]}`"


def _path_in(value: Any, location: KeyPath) -> KeyPath:
    """Pydantic's location without what is not in the file: the members of unions, and expanded shorthand."""
    path = []
    for part in location:
        if (isinstance(value, dict) and part in value) or (isinstance(value, list) and part in range(len(value))):
            value = value[part]  # type: ignore[index]
            path.append(part)
    return tuple(path)


def _known_keys(model: type[BaseModel], location: KeyPath) -> list[str]:
    for part in location:
        if isinstance(part, str) and part in model.model_fields:
            model = _model_in(model.model_fields[part].annotation) or model
    return [info.alias or name for name, info in model.model_fields.items()]


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def _unknown_key(key: str, known: list[str]) -> str:
    key = key[:80]
    nearest = difflib.get_close_matches(key.lower(), known, n=1, cutoff=0)
    if not nearest or difflib.get_close_matches(key.lower(), nearest, cutoff=0.6):
        return f"unknown key `{key}`; " + (f"did you mean `{nearest[0]}`?" if nearest else "remove it")
    return f"unknown key `{key}`; the nearest known key is `{nearest[0]}`; use one of {', '.join(known)}, or remove it"
