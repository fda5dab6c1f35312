"""Extract an author's prompts from a Python file. The file is parsed, never run."""

import ast
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from realgain.errors import Refusal


@cache
def find_definitions(file: Path, *names: str) -> list[ast.AST]:
    """Return the nodes of `file` that are bound to the last of `names`, in source order.

    Each name is searched within the first match of the previous one. It is a function's name, a variable's
    name or a dict key. In an f-string key, a field keeps its braces.
    """
    nodes: list[ast.AST] = [ast.parse(file.read_bytes())]
    for name in names:
        bindings = (binding for node in ast.walk(nodes[0]) for binding in _iter_bindings(node))
        nodes = sorted((value for key, value in bindings if key == name), key=_get_position)
        if not nodes:
            raise Refusal(f"{file} has no '{name}'")
    return nodes


def find_f_strings(root: ast.AST, field: str) -> list[ast.AST]:
    """Return the f-strings below `root` that interpolate the expression `field`, in source order."""
    f_strings = (node for node in ast.walk(root) if isinstance(node, ast.JoinedStr))
    return sorted((node for node in f_strings if f"{{{field}}}" in _format_key(node)), key=_get_position)


def evaluate_string(node: ast.AST, fields: Mapping[str, str] = {}) -> str:
    """Return the value of the string or f-string `node`. `fields` holds values by expression source."""
    if isinstance(node, ast.FormattedValue):
        return fields[ast.unparse(node.value)]
    if isinstance(node, ast.JoinedStr):
        return "".join(evaluate_string(part, fields) for part in node.values)
    if not isinstance(node, ast.Constant):
        raise Refusal(f"expected a string literal, got `{ast.unparse(node)[:60]}`")
    return str(node.value)


def _iter_bindings(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    match node:
        case ast.FunctionDef(name=name):
            yield name, node
        case ast.Dict(keys=keys, values=values):
            yield from ((_format_key(key), value) for key, value in zip(keys, values, strict=True) if key)
        case (
            ast.Assign(targets=[target], value=value)
            | ast.AnnAssign(target=target, value=ast.expr() as value)
        ):
            yield _format_key(target.slice if isinstance(target, ast.Subscript) else target), value


def _format_key(node: ast.AST) -> str:
    if isinstance(node, ast.JoinedStr):
        return "".join(map(_format_key, node.values))
    return str(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)


def _get_position(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)
