"""Parsing Python, and saving what can be saved of source that does not parse."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from provenance.evidence.place import Place

_STRING_OR_COMMENT = re.compile(
    r'#[^\n]*+|"""(?:[^"\\]|\\.|"(?!""))*+(?:""")?'
    r"|'''(?:[^'\\]|\\.|'(?!''))*+(?:''')?"
    r"""|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?""",
    re.S,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_STATEMENT_LINES = 60
_DECLARES = ast.Global | ast.Nonlocal
_BINDS_AFRESH = ast.For | ast.comprehension
_LOOPS = ast.For | ast.AsyncFor | ast.While
# Each run imports the same few modules again. What is worked out from a tree is kept for so many.
_PARSED_FILES = 512
# The source whose trees are kept. A tree takes 25 to 100 times its memory.
_PARSED_CHARACTERS = 4_000_000


class Tree(NamedTuple):
    """If the text does not parse, `body` has each statement that does by itself, and `problem` the reason."""

    body: list[ast.stmt]
    problem: str | None
    characters: int


def _parsed(text: str) -> list[ast.stmt] | str:
    """The statements, or what is wrong."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text).body
    except SyntaxError as error:
        return f"it is not valid Python ({error.msg}, line {error.lineno})"
    except (ValueError, RecursionError, MemoryError):
        return "it is not valid Python, or is nested too deeply"


@cached(LRUCache(_PARSED_CHARACTERS, getsizeof=attrgetter("characters")), lock=Lock())
def tree_of(text: str) -> Tree:
    """The statements of Python code, which may be indented as a whole."""
    body = _parsed(text)
    if isinstance(body, list):
        return Tree(body, None, len(text))
    if isinstance(dedented := _parsed(textwrap.dedent(text)), list):
        return Tree(dedented, None, len(text))
    return Tree(list(_salvaged(text)), body, len(text))


def children(node: ast.AST) -> list[ast.AST]:
    """What `ast.iter_child_nodes` gives, in half the time."""
    found: list[ast.AST] = []
    for name in node._fields:
        part = getattr(node, name, None)
        if isinstance(part, ast.AST):
            found.append(part)
        elif isinstance(part, list):
            found += [each for each in part if isinstance(each, ast.AST)]
    return found


def _masked(text: str) -> str:
    """The text with NULs in place of its strings and comments."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(r"[^\n]", "\0", found[0]), text)


def _salvaged(text: str) -> Iterator[ast.stmt]:
    lines, code = text.split("\n"), _masked(text).split("\n")
    start = 0
    while start < len(lines):
        end, closers = start, ""
        if code[start].strip("\0 \t\r"):
            end, closers = _statement_end(code, start)
            body = _repaired("\n".join(lines[start : end + 1]), closers)
            if body is None and end > start:
                _, closers = _statement_end([code[start]], 0)
                end, body = start, _repaired(lines[start], closers)
            for statement in body or ():
                yield ast.increment_lineno(statement, start)
        start = end + 1


def _statement_end(code: list[str], start: int) -> tuple[int, str]:
    """The last line of the statement that starts here, and the brackets that are then still open."""
    closers: list[str] = []
    end = start
    for end in range(start, min(len(code), start + _STATEMENT_LINES)):
        for bracket in re.findall(r"[][(){}]", code[end]):
            if bracket in _CLOSERS:
                closers.append(_CLOSERS[bracket])
            elif closers:
                closers.pop()
        if not closers and not code[end].endswith("\\"):
            break
    return end, "".join(reversed(closers))


def _repaired(text: str, closers: str) -> list[ast.stmt] | None:
    text = re.sub(r"^(?:el(?=if\b)|print\s+(?!\()|[)\]}]+,?)", "", text.strip())
    for candidate in (f"{text}\n{closers}", f"{text}\n pass", f"_({text}\n{closers})"):
        if isinstance(body := _parsed(candidate), list):
            return body
    return None


def note_code_uses(place: Place, code: str) -> None:
    """A forbidden pattern that starts outside every string and comment is a use."""
    mask = _masked(code) if place.search.ledger.patterns else ""
    for pattern in place.search.ledger.patterns:
        start, line = 0, 1
        while start < len(code) and (position := pattern.find(code, start)) is not None:
            line += code.count("\n", start, position)
            if mask[position : position + 1] != "\0":
                place.cite_use(pattern, line)
            line += code.count("\n", position, position + 1)
            start = position + 1


@lru_cache(maxsize=_PARSED_FILES)
def changing_names(text: str) -> frozenset[str]:
    """The names that are assigned in a loop's body, or from another scope, and with a dot the attributes that are."""
    names: set[str] = set()
    pending: list[tuple[ast.AST, bool]] = [(statement, False) for statement in tree_of(text).body]
    # Most of a tree is expressions that are only read, and `:=` alone assigns inside those.
    has_walrus = ":=" in text
    while pending:
        node, in_loop = pending.pop()
        if isinstance(node, ast.expr) and not (has_walrus or isinstance(getattr(node, "ctx", None), ast.Store)):
            continue
        if isinstance(node, _DECLARES):
            names.update(node.names)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            names.add(f".{node.attr}")
        elif in_loop and isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        # A loop's own variable is bound afresh in each turn.
        own = node.target if isinstance(node, _BINDS_AFRESH) else None
        is_loop = in_loop or isinstance(node, _LOOPS)
        pending += [(child, is_loop) for child in children(node) if child is not own]
    return frozenset(names)


@lru_cache(maxsize=_PARSED_FILES)
def result_names(text: str) -> dict[tuple[int, int], str]:
    """By a call's line and column, the nearest variable, keyword or dict key that its result is given to."""
    found = {}
    pending: list[tuple[ast.AST, str]] = [(statement, "") for statement in tree_of(text).body]
    while pending:
        node, name = pending.pop()
        if isinstance(node, ast.Assign):
            name = ast.unparse(node.targets[0])
        elif isinstance(node, ast.keyword):
            name = node.arg or name
        elif isinstance(node, ast.Call):
            found[node.lineno, node.col_offset] = name
        if isinstance(node, ast.Dict):
            keys = (str(getattr(key, "value", name)) for key in node.keys)
            pending += zip(node.values, keys, strict=True)
        else:
            pending += [(child, name) for child in children(node)]
    return found


def names_in(code: ast.AST) -> frozenset[str]:
    """The variables and attributes that code names. They are kept on the node: a cache would keep its tree alive."""
    if (known := getattr(code, "names_within", None)) is None:
        known = vars(code)["names_within"] = _names_in(code)
    return known


def _names_in(code: ast.AST) -> frozenset[str]:
    names, nodes = set(), [code]
    for node in nodes:
        if isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, ast.Attribute):
            names.add(node.attr)
            nodes.append(node.value)
        elif not isinstance(node, ast.Constant):
            nodes += children(node)
    return frozenset(names)
