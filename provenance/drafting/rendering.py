"""The draft as YAML. A value is written only if the manifest's models accept it, and text is kept inert."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml
from pydantic import BaseModel, ValidationError

from provenance.core.secrets import mask
from provenance.drafting.claims import Declared, SourceClaim, Text
from provenance.manifest.fields import HubRepo
from provenance.manifest.models import Artifact, Corpus, Holdout, Source

_PLAIN = re.compile(r"(?!(?:null|true|false|yes|no|on|off)$)(?:[A-Za-z][\w./+ -]*[\w/]|[1-9][0-9]*)", re.A | re.I)
_LONGEST_COMMENT = 400
_MOST_TODOS = 100
_MOST_OFFERS = 20


class Line(NamedTuple):
    """A line of the draft, and the words that its value came from."""

    text: str
    place: Text | None = None

    @property
    def is_comment(self) -> bool:
        """Whether it holds no value."""
        return self.text.lstrip().startswith("#")

    def after(self, lead: str) -> "Line":
        """The line with an indent or a dash in front."""
        return self._replace(text=lead + self.text)


def _scalar(value: str) -> str:
    value = mask(value)
    return value if _PLAIN.fullmatch(value) else yaml.safe_dump(value, default_style='"', width=math.inf).strip()


def _comment(text: str) -> str:
    line = " ".join(mask(text).split())
    line = line if len(line) <= _LONGEST_COMMENT else f"{line[:_LONGEST_COMMENT]}..."
    return "# " + "".join(character if character.isprintable() else ascii(character)[1:-1] for character in line)


def _todo(text: str) -> Line:
    return Line(_comment(f"TODO: {text}"))


def _cited(lead: str, text: Text) -> Line:
    note = _comment(f"{text.cite}, {text.remark}" if text.remark else text.cite)
    return Line(f"{lead} {_scalar(text.value)}  {note}", text)


def _flag(key: str, text: Text) -> Line:
    return Line(f"{key}: true  {_comment(text.cite)}", text)


def _accepts(model: type[BaseModel], values: dict[str, Any]) -> bool:
    try:
        model.model_validate(values)
    except ValidationError:
        return False
    return True


def _field(key: str, text: Text | None, model: type[BaseModel] = Source, checked_as: str = "") -> Iterator[Line]:
    if text is None:
        return
    required = {name: "x" for name, declared in model.model_fields.items() if declared.is_required()}
    if _accepts(model, required | {checked_as or key: text.value}):
        yield _cited(f"{key}:", text)
    else:
        yield _todo(f"{text.cite} gives `{key}` as {text.value}, which a manifest cannot hold")


def _nested(key: str, lines: list[Line]) -> list[Line]:
    first = next((line for line in lines if not line.is_comment), None)
    return [Line(f"{key}:", first.place), *(line.after("  ") for line in lines)] if first else lines


def _item(lines: list[Line]) -> list[Line]:
    return lines[:1] if lines[0].is_comment else [lines[0].after("- "), *(line.after("  ") for line in lines[1:])]


def _texts(key: str, texts: list[Text]) -> list[Line]:
    return _nested(key, [_cited("-", text) for text in texts if _accepts(Source, {"name": text.value})])


def _origin(source: SourceClaim) -> Iterator[Line]:
    values, origin = source.values, source.origin

    def text(key: str, held_as: str = "") -> Iterator[Line]:
        return _field(key, values.get(held_as or key), checked_as="name")

    if origin == "repo":
        yield from _nested("hub", [line for key in ("repo", "config", "split", "revision") for line in text(key)])
        if "split" not in values and source.shapes_model:
            yield _todo("no split is declared; add `split` under `hub`")
    elif origin == "git":
        lines = list(text("url", "git"))
        yield from lines if lines[0].is_comment else _nested("git", [*lines, *text("commit", "revision")])
    elif origin == "url":
        yield from text("url")
    elif origin in ("pypi", "derived_from"):
        yield from _texts(origin, source.lists[origin])
    elif origin == "generated":
        script = _field("script", values.get("script"), checked_as="path")
        details = [*_texts("by", source.lists.get("by", [])), *script, *text("seed")]
        yield from _nested("generated", details) or [_flag("generated", values["generated"])]
        if "by" not in source.lists:
            yield _todo("no generator is named; give the model or program as `by` under `generated`")
    elif origin == "provided":
        yield _flag("provided", values["provided"])
    else:
        split = f" (its split is {source.get('split')})" if "split" in values else ""
        yield _todo(f"no origin is declared; add hub, url, git, pypi, generated, derived_from or provided{split}")


def _source(source: SourceClaim) -> list[Line]:
    keys = ("name", "role", "path", "rows", "sha256", "license")
    lines = [*(line for key in keys for line in _field(key, source.values.get(key))), *_origin(source)]
    if source.shapes_model:
        if "rows" not in source.values:
            lines.append(_todo("no count is declared; add `rows`"))
        if "path" not in source.values and source.origin not in ("repo", "git", "url"):
            lines.append(_todo("no file of its rows was found; add `path`, or they cannot be scanned"))
    return _item([*lines, *map(_todo, dict.fromkeys(source.todos))])


def _base_model(values: dict[str, Text], offered: Text | None) -> list[Line]:
    if offered:
        question = _todo("no base model is declared; uncomment the one that the code loads, if it was used")
        return [question, *_offer(_nested("base_model", [_cited("repo:", offered)]))]
    if "base model" not in values:
        return [_todo("no base model is declared; add `base_model: {repo: ..., revision: ...}` or `base_model: none`")]
    if values["base model"].value == "none":
        return [_cited("base_model:", values["base model"])]
    revision = list(_field("revision", values.get("base revision"), HubRepo))
    unpinned = [_todo("no revision is declared; add the commit that was used")]
    return _nested("base_model", [_cited("repo:", values["base model"]), *(revision or unpinned)])


def _corpus(values: dict[str, Text], sources: list[SourceClaim]) -> list[Line]:
    lines = [*_field("rows", values.get("total"), Corpus), *_field("path", values.get("training file"), Corpus)]
    if share := values.get("holdout"):
        step = _nested("holdout", list(_field("fraction", share, Holdout)))
        lines += _nested("steps", _item(step))
    if any(source.get("role") == "decontamination" for source in sources):
        lines.append(_todo("if the removal lists dropped rows, add a `decontaminate` step to the corpus"))
    return _nested("corpus", lines)


def _offer(lines: list[Line]) -> list[Line]:
    """Lines that are valid once the `# ` in front is taken away."""
    return [Line(f"# {line.text}") for line in lines if not line.is_comment]


def _sources(sources: list[SourceClaim], offered: list[SourceClaim]) -> list[Line]:
    lines = [line for source in sources for line in _source(source)]
    if not sources:
        lines.append(_todo("no source is declared; list every body of data that was used or fetched"))
    if offered:
        how = "uncomment those that were used" if sources else "remove the [] and uncomment those that were used"
        lines.append(_todo(f"the code loads these, or only prose names them; {how}, or draft with --observed"))
        lines += [line for source in offered[:_MOST_OFFERS] for line in _offer(_source(source))]
    if offered[_MOST_OFFERS:]:
        lines.append(_todo(f"{len(offered) - _MOST_OFFERS:,} more are not shown"))
    first = next((line.place for line in lines if not line.is_comment), None)
    return [Line("sources:" if sources else "sources: []", first), *(line.after("  ") for line in lines)]


def _artifact(artifact: dict[str, Text], declared: Declared) -> list[Line]:
    lines = [line for key in ("path", "bytes", "sha256") for line in _field(key, artifact.get(key), Artifact)]
    if not declared.folder.find(artifact["path"].value, ""):
        lines.append(
            _todo("it is declared, but is not in the folder; ship it, or audit with an inventory that lists it")
        )
    return _item(lines)


def _name(declared: Declared) -> Line:
    name = declared.values.get("name")
    if name and _accepts(Source, {"name": name.value}):
        return _cited("name:", name)
    return Line(f"name: {_scalar(ascii(declared.folder.name.strip() or 'submission')[1:-1])}  # the folder's name")


def render(declared: Declared, sources: list[SourceClaim]) -> list[Line]:
    """The draft as YAML, with a comment for each value's place and each to-do."""
    todos = list(dict.fromkeys(declared.todos))
    return [
        Line("# A draft. Check every value against the line that it cites."),
        Line("version: 1"),
        _name(declared),
        *_base_model(declared.values, declared.offered_base),
        *_sources(sources, declared.offered),
        *_corpus(declared.values, sources),
        *_nested("artifacts", [line for item in declared.artifacts.values() for line in _artifact(item, declared)]),
        *map(_todo, todos[:_MOST_TODOS]),
        *([_todo(f"{len(todos) - _MOST_TODOS:,} more to-dos are not shown")] if todos[_MOST_TODOS:] else []),
    ]
