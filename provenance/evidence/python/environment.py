"""What Python code takes from the environment: single keys, or all of it."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from provenance.evidence.keys import is_key_name
from provenance.evidence.place import Site
from provenance.evidence.python.syntax import tree_of
from provenance.evidence.python.values import Value

_SHOWS = re.compile(r"p?print|debug|info|warn(?:ing)?|error|log\w*|echo|write\w*|(?:safe_)?dump|post|put|send\w*")
# These make a text or a copy of all that they are given.
_KEEPS = re.compile(r"dict|list|sorted|str|repr|p?format|dumps|copy|deepcopy|items|values|join|encode")
_Span = tuple[int, int]


def with_key(site: Site, name: Value, value: Value) -> Value:
    """The value of an environment variable. That of a key is noted, and stands for the key's name from then on."""
    keys = [text for text in name.texts if is_key_name(text)]
    if not keys:
        return value
    for key in keys:
        site.note_call("key", key)
    for text in value.texts:
        site.note_secret(text)
    return Value(access=value.access | {("key", key) for key in keys})


def _is_whole(node: ast.AST, names: set[str]) -> bool:
    """Whether the expression holds the values of all variables, or of each in turn."""
    if isinstance(node, ast.Name | ast.Attribute):
        name = node.id if isinstance(node, ast.Name) else node.attr
        return name == "environ" or (isinstance(node, ast.Name) and name in names)
    if isinstance(node, ast.Call):
        method = getattr(node.func, "attr", "") or getattr(node.func, "id", "")
        parts = [*node.args, *([node.func.value] if isinstance(node.func, ast.Attribute) else [])]
        return bool(_KEEPS.fullmatch(method)) and any(_is_whole(part, names) for part in parts)
    if isinstance(node, ast.ListComp | ast.DictComp | ast.GeneratorExp):
        return any(not each.ifs and _is_pairs(each, names) for each in node.generators)
    holds_parts = isinstance(node, ast.Dict | ast.List | ast.Tuple | ast.JoinedStr | ast.FormattedValue | ast.BinOp)
    return holds_parts and any(_is_whole(part, names) for part in ast.iter_child_nodes(node))


def _is_pairs(loop: ast.For | ast.comprehension, names: set[str]) -> bool:
    return isinstance(loop.target, ast.Tuple) and _is_whole(loop.iter, names)


def _shows(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    return _SHOWS.fullmatch(getattr(node.func, "attr", "") or getattr(node.func, "id", "")) is not None


def _dumps(nodes: list[ast.AST], names: set[str]) -> Iterator[ast.AST]:
    for node in nodes:
        if isinstance(node, ast.For) and _is_pairs(node, names):
            # Under a condition, only chosen variables are shown.
            yield from (each.value for each in node.body if isinstance(each, ast.Expr) and _shows(each.value))
        elif isinstance(node, ast.Call) and _shows(node):
            given = [*node.args, *(keyword.value for keyword in node.keywords)]
            yield from [node] if any(_is_whole(each, names) for each in given) else []


@lru_cache(maxsize=512)
def environment_dumps(code: str) -> frozenset[_Span]:
    """The line and column of each call that prints, writes or sends the whole environment."""
    if not re.search(r"environ\b(?!\[|\.(?:get|setdefault|pop)\b)", code):
        return frozenset()
    nodes = [node for statement in tree_of(code).body for node in ast.walk(statement)]
    names: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Assign) and _is_whole(node.value, names):
            names.update(target.id for target in node.targets if isinstance(target, ast.Name))
    return frozenset((each.lineno, each.col_offset) for each in _dumps(nodes, names) if isinstance(each, ast.Call))
